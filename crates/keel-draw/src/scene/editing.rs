//! Changes to cells and to resources, and the sections that they make stale.

use std::{mem, sync::Arc};

use keel_assets::Assets;
use keel_voxel::{BlockPos, SectionPos};

use super::{EVERYWHERE, Scene, all_of, meshing::Section};
use crate::{Block, Blocks, Body, Mesh, looks::Looks, mesh::neighbours, renderer::address};

impl Scene {
    /// Sets cells, to load a section of terrain or to change one block. It is fastest with each
    /// section's cells together. A cell that looks as it did makes nothing stale.
    pub fn edit<'a>(
        &mut self,
        body: Body,
        cells: impl IntoIterator<Item = Block<'a>>,
        blocks: &dyn Blocks,
    ) {
        if matches!(body, Body::Moving(uuid) if !self.moving.contains_key(&uuid)) {
            return;
        }
        let mut cells = cells.into_iter().peekable();
        while let Some(at) = cells.peek().map(|cell| cell.pos.section()) {
            let section =
                self.sections.entry((body, at)).or_insert_with(|| Section::new(self.serial));
            let own = Arc::make_mut(&mut section.cells);
            let mut reached = 0;
            while let Some(cell) = cells.next_if(|cell| cell.pos.section() == at) {
                let mut known = cell.state.and_then(|state| self.looks.state(state, blocks));
                let model = known.as_mut().map(|known| known.look.model_at(cell.pos));
                if own.set(cell.pos.index_in_section(), cell.state.zip(model)) {
                    reached |= sections_reached(cell.pos);
                }
                self.contexts.set(body, &cell, known);
            }
            if own.is_empty() {
                self.drop_section(body, at);
            }
            self.make_stale(body, at, reached);
        }
        self.erase_closed();
    }

    /// Frees a section of terrain that has left the view.
    pub fn remove_terrain(&mut self, section: SectionPos) {
        if self.drop_section(Body::Terrain, section) {
            self.make_stale(Body::Terrain, section, u32::MAX);
            self.erase_closed();
        }
    }

    /// Takes new resources. Every mesh and renderer context is freed, and is made anew from the
    /// cells that the scene has. Jobs that are still running will be refused.
    pub fn reload(&mut self, assets: Assets, blocks: &dyn Blocks) {
        let entities = self.contexts.open.clone();
        let sections =
            Vec::from_iter(self.sections.iter().map(|(&key, it)| (key, it.cells.clone())));
        let uuids = Vec::from_iter(self.moving.keys().copied());
        for body in uuids.iter().copied().map(Body::Moving).chain([Body::Terrain]) {
            self.unload(body);
        }
        self.looks = Looks::new(assets);
        for ((body, at), cells) in sections {
            let cells = cells.states().map(|(index, state)| {
                let block = Block::new(at.block(index), state);
                entities.get(&address(body, block.pos)).map_or(block, |(_, entity)| Block {
                    payload: entity.payload.as_ref(),
                    epoch: entity.epoch,
                    ..block
                })
            });
            self.edit(body, cells, blocks);
        }
        for uuid in uuids {
            let figure = self.moving.get_mut(&uuid).map(|it| mem::take(&mut it.figure));
            // It was accepted before. If its blocks now have too many faces, it is left out.
            _ = self.set_figure(uuid, &figure.unwrap_or_default(), blocks);
        }
    }

    /// Frees all that a body has but its pose.
    pub(super) fn unload(&mut self, body: Body) {
        self.geometry.remove_batches(body);
        self.contexts.close_sections(body, EVERYWHERE);
        while let Some((&(_, at), _)) = self.sections.range(all_of(body)).next() {
            self.drop_section(body, at);
        }
        self.erase_closed();
    }

    fn drop_section(&mut self, body: Body, at: SectionPos) -> bool {
        let Some(mut section) = self.sections.remove(&(body, at)) else { return false };
        self.stale.remove(&(body, at));
        self.geometry.set_mesh(body, at, &mut section.data, &Mesh::default());
        self.contexts.close_sections(body, [at; 2]);
        true
    }

    /// `reached` has one bit for each of the section's [`neighbours`].
    fn make_stale(&mut self, body: Body, at: SectionPos, reached: u32) {
        for (index, section) in neighbours(at).into_iter().enumerate() {
            if reached >> index & 1 == 1 && self.sections.contains_key(&(body, section)) {
                self.stale.insert((body, section));
            }
        }
    }

    fn erase_closed(&mut self) {
        for (body, section, index) in mem::take(&mut self.contexts.closed) {
            self.geometry.set_block_entity(body, section.block(index), &Default::default());
        }
    }
}

/// The sections within one cell of `pos`, as far as culling, occlusion and slopes look.
fn sections_reached(pos: BlockPos) -> u32 {
    let axes = pos.to_array().into_iter().zip([9, 3, 1]);
    axes.fold(1 << 13, |reached, (value, stride)| match value & 15 {
        0 => reached | reached >> stride,
        15 => reached | reached << stride,
        _ => reached,
    })
}

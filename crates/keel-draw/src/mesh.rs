//! Meshing one section, apart from the scene and on any thread.

mod bits;
mod fluid;
mod rects;

use std::{array, sync::Arc};

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, prelude::*};
use keel_assets::{Model, Pass};
use keel_voxel::{BlockPos, SectionPos};

use crate::{
    Body, Quad, Rect, SectionData,
    cells::{Cells, Mask},
};
use bits::Planes;
use rects::Rects;

/// A snapshot of a section and its 26 neighbours. It shares their memory, so it is cheap to make
/// and to send, and later edits do not reach it.
#[derive(Clone)]
pub struct MeshJob {
    pub(crate) ticket: Ticket,
    pub(crate) level: Level,
    /// By [`neighbour_index`].
    pub(crate) around: [Option<Arc<Cells>>; 27],
}

/// What a mesh is of. Each job of a scene has a later `serial` than the one before.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ticket {
    pub body: Body,
    pub section: SectionPos,
    pub serial: u64,
}

/// A section's faces, in its own coordinates, for [`Scene::install`](crate::Scene::install).
#[derive(Clone, Debug)]
pub struct Mesh {
    pub(crate) ticket: Ticket,
    rects: Rects,
    /// By [`Pass`].
    pub(crate) quads: [Vec<Quad>; 3],
    pub(crate) data: SectionData,
}

impl Default for Mesh {
    fn default() -> Self {
        let (ticket, rects, quads) = Default::default();
        Self { ticket, rects, quads, data: SectionData::zeroed() }
    }
}

impl Mesh {
    /// The merged faces of solid cubes.
    pub fn rects(&self) -> &[Rect] {
        self.rects.as_slice()
    }

    /// The other faces of one pass.
    pub fn quads(&self, pass: Pass) -> &[Quad] {
        &self.quads[pass as usize]
    }

    /// Whether it has no faces.
    pub fn is_empty(&self) -> bool {
        self.rects().is_empty() && self.quads.iter().all(Vec::is_empty)
    }
}

#[inline(always)]
pub(crate) const fn neighbour_index([x, y, z]: [i32; 3]) -> usize {
    (9 * x + 3 * y + z + 13) as usize
}

pub(crate) fn neighbours(section: SectionPos) -> [SectionPos; 27] {
    array::from_fn(|index| {
        let offset = [index / 9, index / 3 % 3, index % 3].map(|step| step as i32 - 1);
        let BlockPos { x, y, z } = BlockPos::from(section.to_array()).moved(offset);
        SectionPos::new(x, y, z)
    })
}

impl MeshJob {
    /// Whose section it meshes.
    pub fn body(&self) -> Body {
        self.ticket.body
    }

    /// Which section it meshes.
    pub fn section(&self) -> SectionPos {
        self.ticket.section
    }

    /// Builds the mesh.
    pub fn run(&self) -> Mesh {
        let mut mesh = Mesh::default();
        self.run_into(&mut mesh);
        mesh
    }

    /// Builds the mesh in the memory of an earlier one.
    pub fn run_into(&self, mesh: &mut Mesh) {
        mesh.ticket = self.ticket;
        mesh.rects.clear();
        mesh.quads.iter_mut().for_each(Vec::clear);
        if let Some(cells) = &self.around[neighbour_index([0; 3])] {
            dispatch!(self.level, simd => self.build(simd, cells, mesh));
        }
    }

    #[inline(always)]
    fn build<S: Simd>(&self, simd: S, cells: &Cells, mesh: &mut Mesh) {
        let solid = self.masks(|cells| &cells.solid);
        let open = bits::open_sides(simd, &solid);
        let exposed = bits::union(&open);
        rects::merge(simd, cells, &open, &exposed, &mut mesh.rects);
        if cells.wet != cells.solid || cells.modelled != *Cells::NO_CELLS {
            self.add_quads(simd, cells, &exposed, mesh);
        }
        if !mesh.is_empty() {
            bits::pad(&solid, &mut mesh.data.solid);
        }
    }

    #[inline(always)]
    fn add_quads<S: Simd>(&self, simd: S, cells: &Cells, exposed: &Planes<S>, mesh: &mut Mesh) {
        let shore = bits::union(&bits::open_sides(simd, &self.masks(|cells| &cells.wet)));
        for x in 0..16 {
            let solid = bits::load(simd, &cells.solid[x]);
            let modelled = bits::load(simd, &cells.modelled[x]) & (exposed[x] | !solid);
            bits::for_each(modelled | (shore[x] & !solid), |at| {
                self.add_cell(SectionPos::default().block((x << 8 | at) as u16), &mut mesh.quads);
            });
        }
    }

    fn add_cell(&self, pos: BlockPos, quads: &mut [Vec<Quad>; 3]) {
        let Some(model) = self.model(pos) else { return };
        let corner = [pos.x as f32, pos.y as f32, pos.z as f32];
        for face in model.faces() {
            let neighbour = face.cull.and_then(|side| self.model(pos.neighbour(side)));
            if !neighbour.is_some_and(|neighbour| neighbour.hides(face, model)) {
                quads[face.pass as usize].push(Quad::of_face(face).moved(corner));
            }
        }
        if let Some(fluid) = model.fluid() {
            let quads = &mut quads[fluid.pass as usize];
            fluid::faces(self, pos, model, fluid, |quad| quads.push(quad.moved(corner)));
        }
    }

    /// `pos` is from the section's origin, and at most one cell outside it.
    #[inline]
    fn model(&self, pos: BlockPos) -> Option<&Model> {
        let cells = self.around[neighbour_index(pos.section().to_array())].as_ref()?;
        cells.model(pos.index_in_section().into())
    }

    #[inline(always)]
    fn masks(&self, pick: impl Fn(&Cells) -> &Mask) -> [&Mask; 27] {
        let mut masks = [Cells::NO_CELLS; 27];
        for (mask, cells) in masks.iter_mut().zip(&self.around) {
            *mask = cells.as_deref().map_or(*mask, &pick);
        }
        masks
    }
}

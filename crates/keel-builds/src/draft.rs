//! What a format's reader collects, and the steps common to all that make a build of it.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use keel_voxel::{BlockPos, StateId};

use crate::{
    BlockTable, Bound, Build, Error, Format, Omission, Report,
    build::{Entity, block_at, keep_last_in_order},
    nbt::{self, Compound},
    neighbours, payload,
    spelling::Spelling,
};

/// A state's number in a [`Draft`], or `None` for air.
pub(crate) type Entry = Option<u32>;

#[derive(Default)]
pub(crate) struct Draft<'a> {
    pub data_version: Option<i32>,
    /// As the file spells them, each once.
    states: HashMap<Spelling, u32>,
    palette_entries: usize,
    blocks: Vec<(BlockPos, u32)>,
    /// Those with a position. The others are only counted.
    block_entities: Vec<(BlockPos, Compound<'a>)>,
    listed_block_entities: usize,
    item_total: i64,
    entities: Vec<Entity>,
    omissions: BTreeMap<Omission, usize>,
}

impl<'a> Draft<'a> {
    pub fn add_state(&mut self, state: Spelling) -> Result<Entry, Error> {
        self.palette_entries += 1;
        Bound::PaletteEntries.admit(self.palette_entries)?;
        let next = self.states.len() as u32;
        Ok((!state.is_air()).then(|| *self.states.entry(state).or_insert(next)))
    }

    #[inline]
    pub fn add_block(&mut self, pos: [i32; 3], entry: Entry) -> Result<(), Error> {
        if let Some(state) = entry {
            Bound::Cells.admit(self.blocks.len() + 1)?;
            self.blocks.push((pos.into(), state));
        }
        Ok(())
    }

    pub fn add_block_entity(&mut self, pos: Option<[i32; 3]>, data: Compound<'a>) {
        self.listed_block_entities += 1;
        self.item_total += payload::item_total(&data);
        self.block_entities.extend(pos.map(|pos| (pos.into(), data)));
    }

    pub fn add_entity(&mut self, pos: Option<[f64; 3]>, data: &Compound) -> Result<(), Error> {
        match pos.filter(|pos| pos.iter().all(|coordinate| coordinate.is_finite())) {
            Some(pos) if data.get::<&str>("id").is_some() => {
                let data = nbt::encode_payload(&data.lend_without(&["Pos"]))?;
                self.entities.push(Entity { pos, data });
            }
            _ => self.omit(Omission::Entities, 1),
        }
        Ok(())
    }

    pub fn omit(&mut self, what: Omission, count: usize) {
        if count > 0 {
            *self.omissions.entry(what).or_default() += count;
        }
    }

    /// `translate` turns a state as the file spells it into a Java one.
    pub fn finish(
        mut self,
        format: Format,
        table: &mut BlockTable,
        translate: impl Fn(&mut Spelling),
    ) -> Result<(Build, Report), Error> {
        let listed = self.blocks.len();
        keep_last_in_order(&mut self.blocks);
        self.omit(Omission::OverlappedBlocks, listed - self.blocks.len());
        let mut report = Report {
            format,
            distinct_states: 0,
            block_entities: self.listed_block_entities,
            item_total: self.item_total,
            unknown_blocks: BTreeMap::new(),
            ignored_properties: BTreeSet::new(),
            omissions: BTreeMap::new(),
        };

        // The caller's table changes only once nothing more can fail.
        let mut grown = table.clone();
        let states = self.intern_states(&mut grown, translate, &mut report);
        let blocks = std::mem::take(&mut self.blocks).into_iter();
        let blocks: Vec<_> = blocks.map(|(pos, state)| (pos, states[state as usize])).collect();

        let mut payloads = BTreeMap::new();
        for &(pos, ref data) in &self.block_entities {
            if let Some(name) = block_at(&blocks, pos).and_then(|it| grown.block_name(it)) {
                payloads.insert(pos, payload::encode(data, name)?);
            }
        }
        self.omit(Omission::StrayBlockEntities, report.block_entities - payloads.len());
        report.omissions = self.omissions;

        let data_version = self.data_version.unwrap_or(grown.data_version());
        let mut build =
            Build { blocks, payloads, entities: self.entities, data_version, size: [0; 3] }
                .moved_to_origin()?;
        if matches!(format, Format::McEdit | Format::McStructure) {
            neighbours::derive_states(&mut build.blocks, &grown);
        }
        *table = grown;
        Ok((build, report))
    }

    /// The table's id for each of the draft's states. Those that no cell uses are not added.
    fn intern_states(
        &mut self,
        table: &mut BlockTable,
        translate: impl Fn(&mut Spelling),
        report: &mut Report,
    ) -> Vec<StateId> {
        let mut cells = vec![0; self.states.len()];
        self.blocks.iter().for_each(|&(_, state)| cells[state as usize] += 1);
        let mut ids = vec![StateId(0); cells.len()];
        let mut in_file_order: Vec<_> = self.states.drain().collect();
        in_file_order.sort_unstable_by_key(|&(_, number)| number);
        for (((mut spelling, _), cells), id) in in_file_order.into_iter().zip(cells).zip(&mut ids) {
            if cells > 0 {
                report.distinct_states += 1;
                translate(&mut spelling);
                let block = spelling.block.clone();
                *id = table.intern_spelling(spelling, |ignored| {
                    report.ignored_properties.insert(ignored);
                });
                if !table.is_vanilla(*id) {
                    *report.unknown_blocks.entry(block).or_default() += cells;
                }
            }
        }
        ids
    }
}

//! Random edits under tight limits, against plain maps that are copied and recounted every time.

use std::collections::{BTreeMap, BTreeSet};

use keel_model::{
    Attachment, Bytes, Carrier, CarrierError, Cell, Epoch, Limits, ScheduledTick, Site,
};
use keel_voxel::{BlockPos, Key, StateId};
use proptest::prelude::*;

use crate::support::*;

#[derive(Clone, Debug)]
enum Edit {
    Place(BlockPos, Cell),
    Remove(BlockPos),
    SetState(BlockPos, StateId),
    SetPayload(BlockPos, Option<Bytes>),
    Attach(Site, Attachment),
    Detach(Site, Key),
    Schedule(ScheduledTick),
    AdvanceClock,
}

impl Edit {
    fn apply(self, carrier: &mut Carrier, limits: &Limits) -> Result<Output, CarrierError> {
        match self {
            Self::Place(pos, cell) => carrier.place(pos, cell, limits, &*BLOCKS).map(drop),
            Self::Remove(pos) => return carrier.remove(pos).map(Output::Removed),
            Self::SetState(pos, state) => carrier.set_state(pos, state, &*BLOCKS),
            Self::SetPayload(pos, payload) => carrier.set_payload(pos, payload, limits),
            Self::Attach(holder, attachment) => carrier.set_attachment(holder, attachment, limits),
            Self::Detach(holder, key) => carrier.remove_attachment(holder, &key),
            Self::Schedule(tick) => carrier.schedule(tick, limits),
            Self::AdvanceClock => return carrier.advance_clock().map(Output::Due),
        }
        .map(|()| Output::Done)
    }
}

#[derive(Debug, PartialEq)]
enum Output {
    Done,
    Removed(Cell),
    Due(Vec<ScheduledTick>),
}

#[derive(Clone, Default)]
struct Model {
    cells: BTreeMap<BlockPos, Cell>,
    attachments: Vec<Attachment>,
    ticks: Vec<ScheduledTick>,
    revision: u64,
}

impl Model {
    fn after(mut self, edit: Edit, limits: &Limits) -> Option<(Self, Output)> {
        let mut output = Output::Done;
        let idle = matches!(edit, Edit::AdvanceClock) && self.ticks.is_empty();
        self.revision += u64::from(!idle);
        match edit {
            Edit::Place(pos, cell) => self.cells.insert(pos, cell).is_none().then_some(())?,
            Edit::Remove(pos) => {
                output = Output::Removed(self.cells.remove(&pos)?);
                self.ticks.retain(|tick| tick.pos != pos);
            }
            Edit::SetState(pos, state) => self.cells.get_mut(&pos)?.state = state,
            Edit::SetPayload(pos, payload) => self.cells.get_mut(&pos)?.payload = payload,
            Edit::Attach(holder, attachment) => {
                let list = self.held_by(holder)?;
                list.retain(|held| held.key != attachment.key);
                list.push(attachment);
                list.sort_by_key(|held| held.key.clone());
            }
            Edit::Detach(holder, key) => {
                let list = self.held_by(holder)?;
                list.remove(list.iter().position(|held| held.key == key)?);
            }
            Edit::Schedule(tick) => {
                self.cells.get(&tick.pos)?;
                self.ticks.push(tick);
                self.ticks.sort_by_key(|tick| (tick.delay, tick.priority));
            }
            Edit::AdvanceClock => {
                self.ticks.iter_mut().for_each(|tick| tick.delay = tick.delay.saturating_sub(1));
                output = Output::Due(self.ticks.extract_if(.., |tick| tick.delay == 0).collect());
            }
        }
        self.is_within(limits).then_some((self, output))
    }

    fn held_by(&mut self, holder: Site) -> Option<&mut Vec<Attachment>> {
        match holder {
            Site::Carrier => Some(&mut self.attachments),
            Site::Cell(pos) => Some(&mut self.cells.get_mut(&pos)?.attachments),
        }
    }

    fn is_within(&self, limits: &Limits) -> bool {
        let extent = -(limits.extent as i32)..limits.extent as i32;
        self.cells.len() <= limits.cells
            && self.ticks.len() <= limits.scheduled_ticks
            && self.data_bytes() <= limits.carrier_bytes
            && self.cells.iter().all(|(pos, cell)| {
                cell.state != AIR
                    && cell_bytes(cell) <= limits.cell_bytes
                    && pos.to_array().iter().all(|value| extent.contains(value))
            })
    }

    fn data_bytes(&self) -> usize {
        let cell = |cell: &Cell| {
            24 + cell_bytes(cell) + 64 * cell.payload.iter().len() + 128 * cell.attachments.len()
        };
        self.cells.values().map(cell).sum::<usize>()
            + self.attachments.iter().map(|held| 128 + attachment_bytes(held)).sum::<usize>()
            + self.ticks.iter().map(|tick| 128 + tick.kind.as_str().len()).sum::<usize>()
    }

    fn assert_describes(&self, carrier: &Carrier) {
        let mut cells: Vec<_> = self.cells.clone().into_iter().collect();
        cells.sort_by_key(|(pos, _)| pos.section());
        let found: Vec<_> = carrier.cells().map(|cell| (cell.pos, cell.to_cell())).collect();
        assert_eq!(found, cells);
        for cell in carrier.cells() {
            assert_eq!(carrier.cell(cell.pos), Some(cell));
            let ticks = self.ticks.iter().filter(|tick| tick.pos == cell.pos);
            assert!(carrier.scheduled_ticks_at(cell.pos).eq(ticks.cloned()));
        }
        assert_eq!(carrier.state(ORIGIN), self.cells.get(&ORIGIN).map(|cell| cell.state));
        assert_eq!(carrier.attachments(), self.attachments);
        assert_eq!(carrier.scheduled_ticks().collect::<Vec<_>>(), self.ticks);
        assert_eq!(carrier.cell_count(), self.cells.len());
        assert_eq!(carrier.data_bytes(), self.data_bytes());
        assert_eq!(carrier.revision(), self.revision);
    }
}

fn attachment_bytes(attachment: &Attachment) -> usize {
    attachment.key.as_str().len() + attachment.data.len()
}

fn cell_bytes(cell: &Cell) -> usize {
    let payload = cell.payload.as_ref().map_or(0, Bytes::len);
    payload + cell.attachments.iter().map(attachment_bytes).sum::<usize>()
}

fn edit() -> impl Strategy<Value = Edit> {
    let pos = || {
        let along = prop::sample::select(vec![-18, -17, -1, 0, 1, 16, 17]);
        (along, 0..2).prop_map(|(x, y)| BlockPos::new(x, y, 0))
    };
    let state = || (0..8u32).prop_map(StateId);
    let payload =
        || prop::option::of(prop::collection::vec(any::<u8>(), 0..12).prop_map(Bytes::from));
    let name = || prop::sample::select(vec!["t:a", "t:bb", "t:c"]);
    let held = || (name(), 0..6usize, any::<bool>()).prop_map(|(n, b, r)| attachment(n, b, r));
    let holder = || prop_oneof![1 => Just(Site::Carrier), 4 => pos().prop_map(Site::Cell)];
    let cell = (state(), payload(), prop::collection::vec(held(), 0..2))
        .prop_map(|(state, payload, attachments)| Cell { state, payload, attachments });
    prop_oneof![
        4 => (pos(), cell).prop_map(|(pos, cell)| Edit::Place(pos, cell)),
        2 => pos().prop_map(Edit::Remove),
        1 => (pos(), state()).prop_map(|(pos, state)| Edit::SetState(pos, state)),
        2 => (pos(), payload()).prop_map(|(pos, payload)| Edit::SetPayload(pos, payload)),
        2 => (holder(), held()).prop_map(|(holder, held)| Edit::Attach(holder, held)),
        2 => (holder(), name()).prop_map(|(holder, name)| Edit::Detach(holder, key(name))),
        4 => (pos(), name(), 0..4u32, -3..=3i8)
            .prop_map(|(pos, kind, delay, rank)| Edit::Schedule(tick(pos, kind, delay, rank))),
        1 => Just(Edit::AdvanceClock),
    ]
}

fn limits() -> impl Strategy<Value = Limits> {
    (1..14usize, 15..20usize, 100..3000usize, 4..30usize, 0..8usize).prop_map(
        |(cells, extent, carrier_bytes, cell_bytes, scheduled_ticks)| Limits {
            cells,
            extent,
            carrier_bytes,
            cell_bytes,
            scheduled_ticks,
            ..*LIMITS
        },
    )
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn nested_savepoints_undo_exactly_their_own_changes(
        edits in prop::collection::vec((edit(), 0..12u8), 0..200),
    ) {
        let (mut carrier, mut model) = (build([], LIMITS).unwrap(), Model::default());
        let mut saved = Vec::new();
        for (edit, action) in edits {
            match action {
                0 | 1 => {
                    carrier.begin();
                    saved.push(model.clone());
                }
                2 => {
                    carrier.keep();
                    saved.pop();
                }
                3 => {
                    carrier.roll_back();
                    model = saved.pop().unwrap_or(model);
                }
                _ => {
                    _ = edit.clone().apply(&mut carrier, LIMITS);
                    model = model.clone().after(edit, LIMITS).map_or(model, |(after, _)| after);
                }
            }
            model.assert_describes(&carrier);
            assert_eq!(carrier.open_savepoints(), saved.len());
            if let Some(start) = saved.last() {
                let changed = BTreeSet::from_iter(carrier.changed_cells().map(|(pos, _)| pos));
                let mut all = start.cells.keys().chain(model.cells.keys());
                assert!(all.all(|pos| start.cells.get(pos) == model.cells.get(pos) || changed.contains(pos)));
            }
        }
    }

    #[test]
    fn any_history_matches_the_model_and_saves_under_its_own_limits(
        limits in limits(),
        edits in prop::collection::vec((edit(), prop::bool::weighted(0.1)), 0..200),
    ) {
        let (mut carrier, mut model) = (build([], &limits).unwrap(), Model::default());
        let mut issued = BTreeSet::new();
        for (edit, restart) in edits {
            let before = carrier.clone();
            let output = edit.clone().apply(&mut carrier, &limits);
            let expected = model.clone().after(edit, &limits);
            assert_eq!(output.as_ref().ok(), expected.as_ref().map(|(_, output)| output));
            match expected {
                Some((changed, _)) => model = changed,
                None => assert_eq!(carrier, before),
            }
            model.assert_describes(&carrier);
            for cell in carrier.cells() {
                let kept: Option<Epoch> = before.cell(cell.pos).map(|old| old.epoch);
                assert!(kept.map_or_else(|| issued.insert(cell.epoch), |kept| kept == cell.epoch));
            }

            // The byte limit is at its very edge for every save.
            let loaded = reloaded(&carrier, &Limits { carrier_bytes: model.data_bytes(), ..limits });
            model.assert_describes(&loaded);
            assert_eq!(loaded, carrier);
            if restart {
                carrier = loaded;
            }
        }
    }
}

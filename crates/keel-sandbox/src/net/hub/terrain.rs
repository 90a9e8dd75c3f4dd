//! Streams chunks, nearest first, and their edits. Each is encoded once for all clients.

use std::{cell::OnceCell, collections::BTreeMap};

use foldhash::HashMap;
use keel_model::Bytes;
use keel_server::World;
use keel_tracking::{Backlog, Viewpoint};
use keel_voxel::{BlockPos, ChunkArea, ChunkPos, Key, Registry, SectionPos, StateId};

use super::peer::Outbox;
use crate::{
    Catalog, Error, Sandbox,
    content::AIR,
    net::wire::{self, Update},
    players::block_at,
    world::{Chunk, Section},
};

/// A chunk with more edits is sent whole.
const MOST_EDITS: usize = 2048;
const TIDY_TICKS: u64 = 100;

/// The chunks as they were last sent to anyone.
#[derive(Default)]
pub(super) struct Atlas(BTreeMap<Key, HashMap<ChunkPos, Edition>>);

struct Edition {
    revision: u64,
    /// It shares its blocks with the world until they change.
    chunk: Chunk,
    whole: OnceCell<Vec<Bytes>>,
    /// The revision of the edition before, and what leads from it to this one.
    edits: Option<(u64, Vec<Bytes>)>,
}

/// The terrain that a client has.
#[derive(Default)]
pub(super) struct View {
    dimension: Option<Key>,
    revisions: BTreeMap<ChunkPos, u64>,
    /// The centre, the dimension's revision and whether it was parked, when nothing was owed.
    complete_at: Option<(ChunkPos, u64, bool)>,
}

impl Atlas {
    pub fn tidy(&mut self, sandbox: &Sandbox) {
        for (key, editions) in
            self.0.iter_mut().filter(|_| sandbox.ticks().is_multiple_of(TIDY_TICKS))
        {
            editions.retain(|&pos, _| {
                sandbox.game.running(key).is_ok_and(|it| it.chunk(pos).is_some())
            });
        }
    }

    pub fn stream(
        &mut self,
        sandbox: &Sandbox,
        Viewpoint { dimension: key, position, .. }: &Viewpoint,
        view: &mut View,
        outbox: &mut Outbox,
        (backlog, bytes_per_tick): (&Backlog, usize),
    ) -> Result<(), Error> {
        let (dimension, centre) = (sandbox.game.dimension(key)?, block_at(*position).chunk());
        if view.dimension.as_ref() != Some(key) {
            *view = View { dimension: Some(key.clone()), ..View::default() };
            let heights = (dimension.heights().start, dimension.heights().end);
            outbox.push(&Update::Dimension { key: key.clone(), heights });
        }
        let now = Some((centre, dimension.revision(), dimension.parked));
        if std::mem::replace(&mut view.complete_at, now) == now {
            return Ok(());
        }
        let radius = i32::from(sandbox.view_chunks) + 1;
        let around = |radius: i32| ChunkArea {
            min: ChunkPos::new(centre.x - radius, centre.z - radius),
            max: ChunkPos::new(centre.x + radius, centre.z + radius),
        };
        let revision = |pos| dimension.chunk_revision(pos).filter(|_| !dimension.parked);
        let is_gone =
            |&pos: &ChunkPos, _: &mut u64| !around(radius).contains(pos) || revision(pos).is_none();
        view.revisions
            .extract_if(.., is_gone)
            .for_each(|(pos, _)| outbox.push(&Update::Forget(pos)));

        let owed = around(radius).chunks().filter_map(|pos| {
            let (known, latest) = (view.revisions.get(&pos).copied(), revision(pos)?);
            let distance = (pos.x - centre.x).pow(2) + (pos.z - centre.z).pow(2);
            (known != Some(latest)).then_some((known.is_none(), distance, pos, known, latest))
        });
        let mut owed = Vec::from_iter(owed);
        owed.sort_unstable();
        let (editions, catalog) = (self.0.entry(key.clone()).or_default(), sandbox.game.catalog());
        for (is_new, _, pos, known, revision) in owed {
            // New chunks wait for a short queue, so that courses and answers do not wait for them.
            if !outbox.has_room(backlog)
                || is_new && outbox.bytes + backlog.queued_bytes > bytes_per_tick / 3
            {
                view.complete_at = None;
                break;
            }
            let Some(chunk) = dimension.chunk(pos) else { continue };
            let last = editions.get(&pos);
            if last.is_none_or(|last| last.revision != revision) {
                let edits =
                    last.and_then(|it| Some((it.revision, edits(pos, &it.chunk, chunk, catalog)?)));
                let chunk =
                    Chunk { data: Default::default(), ticks: Default::default(), ..chunk.clone() };
                editions.insert(pos, Edition { revision, chunk, whole: OnceCell::new(), edits });
            }
            let updates = match &editions[&pos] {
                Edition { edits: Some((from, edits)), .. } if known == Some(*from) => edits,
                edition => edition.whole.get_or_init(|| whole(pos, chunk, catalog)),
            };
            updates.iter().for_each(|update| outbox.push_encoded(update.clone()));
            view.revisions.insert(pos, revision);
        }
        Ok(())
    }
}

fn name(catalog: &Catalog, state: StateId) -> String {
    catalog.name(state).unwrap_or_default().into_owned()
}

fn whole(pos: ChunkPos, chunk: &Chunk, catalog: &Catalog) -> Vec<Bytes> {
    let sections = chunk.sections.iter().zip(chunk.bottom..).filter_map(|(section, y)| {
        let (mut states, mut runs) = (Vec::new(), Vec::new());
        section.for_each_run(|state, run| {
            let index = states.iter().take_while(|&&other| other != state).count();
            states.extend((index == states.len()).then_some(state));
            runs.push((index as u16, run.len() as u16));
        });
        let palette = states.iter().map(|&state| name(catalog, state));
        (states != [AIR]).then(|| Update::Section { y, palette: palette.collect(), runs })
    });
    sections.chain([Update::Chunk(pos)]).map(|update| wire::encode(&update).into()).collect()
}

/// `None` if there are too many.
fn edits(pos: ChunkPos, old: &Chunk, new: &Chunk, catalog: &Catalog) -> Option<Vec<Bytes>> {
    let (mut by_state, mut count) = (BTreeMap::<StateId, Vec<BlockPos>>::new(), 0);
    for ((old, new), y) in old.sections.iter().zip(&new.sections).zip(new.bottom..) {
        let indices =
            if Section::is_shared(old, new) { 0..0 } else { 0..SectionPos::VOLUME as u16 };
        for index in indices.filter(|&index| old.get(index) != new.get(index)) {
            let block = SectionPos::new(pos.x, y, pos.z).block(index);
            by_state.entry(new.get(index)).or_default().push(block);
            count += 1;
        }
        if count > MOST_EDITS {
            return None;
        }
    }
    let update = |(state, positions)| Update::Blocks { state: name(catalog, state), positions };
    Some(by_state.into_iter().map(|it| wire::encode(&update(it)).into()).collect())
}

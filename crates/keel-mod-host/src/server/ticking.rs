//! The callbacks of each tick.

use std::{collections::VecDeque, sync::atomic::Ordering::Relaxed};

use keel_mod_api::{self as api, wire::Calls};
use keel_server::{
    End, Life, Server, Tended, TickReport,
    inside::{Contact, Shapes, Space},
    model::Uuid,
};

use super::{
    Agenda, ModHost, Roles, ServerMods,
    call::{Call, Game, Undone, level},
};
use crate::{
    convert::{ToEngine, ToMod},
    guest::{Callback, Missed},
    log::locked,
    shapes::PartId,
};

/// A mod that has no fuel left to hear of events loses the oldest beyond these.
const MOST_UNHEARD: usize = 1 << 16;

/// Tells a mod its events in order, for as long as it has fuel.
pub(super) fn tell_each<T: Copy>(
    unheard: &mut VecDeque<T>,
    mut tell: impl FnMut(T) -> Result<(), Undone>,
) {
    while let Some(&event) = unheard.front() {
        match tell(event) {
            Err(Undone::Missed(Missed::Spent)) if unheard.len() <= MOST_UNHEARD => break,
            _ => _ = unheard.pop_front(),
        }
    }
}

/// The first place in a list whose mod had no fuel left. It goes first in the next tick, so that
/// all blocks slow down alike.
#[derive(Default)]
struct Turns(Option<usize>);

impl Turns {
    #[inline]
    fn note<T>(&mut self, at: usize, outcome: Result<T, Undone>) -> Option<T> {
        if let Err(Undone::Missed(Missed::Spent)) = outcome {
            self.0.get_or_insert(at);
        }
        outcome.ok()
    }

    fn next_first(self) -> usize {
        self.0.unwrap_or(0)
    }
}

impl ServerMods {
    /// Renews each mod's fuel, tells it what has happened, and asks motion Parts for the steps of
    /// the carriers that nothing drives yet. While a savepoint is open it does nothing.
    pub fn before_tick(&self, server: &mut Server, host: &mut dyn ModHost) {
        if self.is_empty() || server.check_no_savepoint(host).is_err() {
            return;
        }
        self.guests.iter().for_each(|guest| guest.next_tick());
        self.soundings.iter().for_each(|soundings| locked(soundings).next_tick());
        let (game, agenda) = (&mut Game { server, host }, &mut *locked(&self.agenda));
        self.tell_lives(game, agenda);
        self.tell_passages(game);
        self.list_tended(game, agenda);
        let (drives, mut turns) = (self.drives.load(Relaxed), Turns::default());
        let first = agenda.first_step;
        let is_mate = |a: &Tended, b: &Tended| a.cell.carrier == b.cell.carrier;
        // The list may have changed since, so the turn goes to the first cell of that carrier.
        let first = agenda.tended.get(first).map_or(0, |own| {
            agenda.tended[..first].iter().rposition(|it| !is_mate(it, own)).map_or(0, |at| at + 1)
        });
        agenda.tended.rotate_left(first);
        let mut at = first;
        for cells in agenda.tended.chunk_by(is_mate) {
            game.server.set_tending(Some(cells[0].cell.carrier));
            for tended in cells {
                let is_driven = match self.drives.load(Relaxed) == drives {
                    true => tended.is_driven,
                    false => game.server.next_step(tended.cell.carrier) != Ok(None),
                };
                if is_driven || turns.note(at, self.ask_for_step(game, tended)) == Some(true) {
                    break;
                }
            }
            at = (at + cells.len()) % agenda.tended.len();
        }
        game.server.set_tending(None);
        agenda.first_step = turns.next_first();
    }

    /// Tells whether the cell has given its carrier a step.
    #[inline]
    fn ask_for_step(&self, game: &mut Game, tended: &Tended) -> Result<bool, Undone> {
        let Some(Roles { part: (guest, part), steers: true, .. }) = self.roles(tended.state) else {
            return Ok(false);
        };
        let cell = tended.cell.to_mod();
        let call =
            Call { place: Some(cell.into()), ..self.call(game, guest, Callback::Step(part)) };
        let steered = call.fire_and_log(
            |it, calls| it.desired_step(calls, part, cell),
            |call, step| step.map(|step| call.steer(tended.cell.carrier, step)).transpose(),
        );
        steered.map(|steered| steered.is_some())
    }

    /// Runs the bridges and ticks of the mods' blocks: on the carriers that were not paused, and
    /// then in the world.
    pub fn after_tick(&self, server: &mut Server, host: &mut dyn ModHost, report: &TickReport) {
        if self.is_empty() {
            return;
        }
        self.note_ends(report);
        let (game, agenda) = (&mut Game { server, host }, &mut *locked(&self.agenda));
        self.tell_lives(game, agenda);
        self.list_tended(game, agenda);
        let carried = agenda.tended.iter().filter(|tended| tended.ran);
        let mut due = Vec::from_iter(
            carried.filter_map(|it| Some((it.cell.to_mod().into(), self.roles(it.state)?))),
        );
        if self.has_tended {
            self.list_world(game, &mut due);
        }
        due.retain(|(_, roles)| roles.ticks || roles.bridges);
        let (first, mut turns) = (agenda.first_tick.min(due.len()), Turns::default());
        for at in (first..due.len()).chain(0..first) {
            let (block, Roles { part: (guest, part), ticks, bridges, .. }) = due[at];
            let cell = if let api::BlockRef::Carried(cell) = block { Some(cell) } else { None };
            game.server.set_tending(cell.map(|cell| cell.structure.to_engine()));
            if let Some(cell) = cell.filter(|_| bridges) {
                turns.note(at, self.cross_bridge(game, (guest, part), cell));
            }
            let call = Call { place: Some(block), ..self.call(game, guest, Callback::Tick(part)) };
            // An earlier callback may have broken it, lifted it or set it down.
            if ticks && call.exists(block) {
                turns.note(
                    at,
                    call.fire_and_log(|it, calls| it.tick(calls, part, block), |_, ()| Ok(())),
                );
            }
        }
        game.server.set_tending(None);
        agenda.first_tick = turns.next_first();
    }

    fn list_world(&self, game: &mut Game, due: &mut Vec<(api::BlockRef, Roles)>) {
        for (index, dimension) in (0..).zip(game.host.dimensions().to_vec()) {
            let (level, positions) = (api::LevelRef { index }, game.host.tended_blocks(&dimension));
            let Some(world) = game.host.world(&dimension) else { continue };
            due.extend(positions.into_iter().filter_map(|pos| {
                let block = world.block(pos).ok()??;
                let handle =
                    api::LevelBlockRef { level, position: pos.to_mod(), epoch: block.data?.epoch };
                Some((api::BlockRef::Placed(handle), self.roles(block.state)?))
            }));
        }
    }

    fn cross_bridge(
        &self,
        game: &mut Game,
        (guest, part): PartId,
        cell: api::StructureCellRef,
    ) -> Result<(), Undone> {
        let mut call =
            Call { place: Some(cell.into()), ..self.call(game, guest, Callback::Bridge(part)) };
        let mut look = || {
            let (level, centre) = call.centre(cell.into())?;
            let outside =
                call.view(api::Space::Level(level), |view| view.power(centre.block().to_engine()))?;
            let inside = call.view_block(cell.into(), |view, pos| view.bridge_output(pos))?;
            api::Result::<_>::Ok(api::Crossing { level, position: centre.block(), outside, inside })
        };
        // Beside a chunk that is not loaded, it keeps the power that it had.
        let Ok(crossing) = look() else { return Ok(()) };
        call.fire_and_log(
            |it, calls| it.cross_bridge(calls, part, cell, crossing),
            |call, power| call.feed_bridge(cell.into(), power),
        )
    }

    /// Tells the listening inside Parts of a tick's contacts, once all entities have moved. `shapes`
    /// is what the sweeps used.
    pub fn entities_inside(
        &self,
        server: &mut Server,
        host: &mut dyn ModHost,
        contacts: &[(Uuid, Contact)],
        shapes: &Shapes,
    ) {
        if self.is_empty() {
            return;
        }
        self.insides.log_diagnostics(&self.guests, shapes);
        let game = &mut Game { server, host };
        for (entity, contact) in contacts {
            let listeners = contact.block.and_then(|state| self.insides.listeners.get(&state));
            for &(guest, part) in listeners.into_iter().flatten() {
                let dimension = game.host.actor(*entity).map(|(dimension, _)| dimension);
                let space = dimension.and_then(|dimension| match contact.space {
                    Space::World => Some(api::Space::Level(level(game.host, dimension))),
                    Space::Carrier(uuid) => {
                        Some(api::Space::Structure(game.server.id(Uuid::from_u128(uuid))?.to_mod()))
                    }
                });
                let Some(space) = space else { continue };
                let contact = api::InsideContact {
                    entity: entity.to_mod(),
                    space,
                    position: contact.pos.to_mod(),
                };
                let call = self.call(game, guest, Callback::Inside(part));
                _ = call.fire_and_log(
                    |it, calls| it.entity_inside(calls, part, contact),
                    |_, ()| Ok(()),
                );
            }
        }
    }

    fn list_tended(&self, game: &mut Game, agenda: &mut Agenda) {
        agenda.tended.clear();
        if self.has_tended {
            game.server.tended(&mut agenda.tended);
        }
    }

    fn note_ends<'a>(&self, report: &'a TickReport) {
        // A carriage's step ends as that of the one that held its train back.
        let cause = |end: &'a End| match end {
            End::Coupled(id) => report
                .motions
                .binary_search_by_key(&id.uuid.as_u128(), |it| it.carrier.uuid.as_u128())
                .map_or(end, |at| &report.motions[at].end),
            _ => end,
        };
        let end = |end| match cause(end) {
            End::Clear => api::StepEnd::Clear,
            End::Blocked(_) | End::Refused(_) => api::StepEnd::Blocked,
            End::Crushing(_) => api::StepEnd::Crushing,
            _ => api::StepEnd::Waiting,
        };
        let mut ends = locked(&self.ends);
        ends.clear();
        ends.extend(report.motions.iter().map(|motion| (motion.carrier.uuid, end(&motion.end))));
    }

    /// The events that these callbacks cause wait for the next round, so a chain of them cannot
    /// hold up a tick.
    fn tell_lives(&self, game: &mut Game, agenda: &mut Agenda) {
        if agenda.lives.is_empty() {
            return;
        }
        let new = game.server.take_lives();
        for (guest, unheard) in &mut agenda.lives {
            unheard.extend(&new);
            tell_each(unheard, |(id, life)| {
                let event = match life {
                    Life::Assembled => api::LifecycleEvent::Assembled,
                    Life::Loaded => api::LifecycleEvent::Loaded,
                    Life::Transferred => api::LifecycleEvent::Transferred,
                    Life::Unloaded => api::LifecycleEvent::Unloaded,
                    Life::Removed => api::LifecycleEvent::Removed,
                };
                let call = self.call(game, *guest, Callback::Lifecycle);
                call.fire_and_log(
                    |it, calls| it.lifecycle(calls, id.to_mod(), event),
                    |_, ()| Ok(()),
                )
            });
        }
    }
}

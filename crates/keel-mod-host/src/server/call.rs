//! One callback on the server: decide, fire, revalidate, apply.

use keel_mod_api::{self as api, RefusalKind, wire::Calls};
use keel_server::{
    Bearer, BlockId, Caller, CartOrder, Savepoint, Server, Target, model::Uuid, store::Holder,
    voxel::Key,
};
use keel_terrain::Reader;

use super::{Effect, ModHost, ServerMods};
use crate::{
    convert::ToEngine,
    guest::{Callback, Guest, Missed},
    instance::{Failure, Instance},
    log::locked,
    refusals::{invalid, over_limit, position, refused},
};

const MOST_EFFECTS: usize = 256;
/// A write takes about as long as so many instructions.
const WRITE_FUEL: u64 = 4000;

/// The server and its host.
pub(super) struct Game<'a> {
    pub server: &'a mut Server,
    pub host: &'a mut dyn ModHost,
}

/// All that a callback can reach, and what it has done.
pub(super) struct Call<'a> {
    pub server: &'a mut Server,
    pub host: &'a mut dyn ModHost,
    pub mods: &'a ServerMods,
    pub guest: &'a Guest,
    pub index: usize,
    pub callback: Callback,
    pub caller: Caller,
    /// The block around which it may read terrain.
    pub place: Option<api::BlockRef>,
    pub cost: u64,
    /// Most callbacks need none of this.
    pub traces: Option<Box<Traces>>,
}

#[derive(Default)]
pub(super) struct Traces {
    savepoint: Option<Savepoint>,
    /// Those that it has written without linking them.
    written: Vec<Holder>,
    /// Carts and their new speeds. In a savepoint, an order would cost a copy of all the rails.
    pub speeds: Vec<(Uuid, f64)>,
    has_transferred: bool,
    effects: usize,
    pub reader: Option<Reader>,
}

/// Why a callback's writes do not stand.
pub(super) enum Undone {
    Missed(Missed),
    Refused(api::Refusal),
}

impl ServerMods {
    #[inline]
    pub(super) fn call<'a>(
        &'a self,
        game: &'a mut Game,
        index: usize,
        callback: Callback,
    ) -> Call<'a> {
        let (server, host, guest) = (&mut *game.server, &mut *game.host, &self.guests[index]);
        Call {
            server,
            host,
            mods: self,
            guest,
            index,
            callback,
            caller: Caller::Game,
            place: None,
            cost: 0,
            traces: None,
        }
    }
}

impl Call<'_> {
    /// Makes the callback, and then has `apply` check and act on its answer. If either fails, all
    /// that both wrote is rolled back.
    #[inline]
    pub fn fire<Answer, T>(
        mut self,
        fire: impl FnOnce(&mut dyn Instance, &mut dyn Calls) -> Result<api::Result<Answer>, Failure>,
        apply: impl FnOnce(&mut Self, Answer) -> api::Result<T>,
    ) -> Result<T, Undone> {
        let outcome = match self.guest.call(self.callback, &mut self, fire) {
            Ok(answer) => {
                answer.and_then(|answer| apply(&mut self, answer)).map_err(Undone::Refused)
            }
            Err(missed) => Err(Undone::Missed(missed)),
        };
        if let Some(traces) = self.traces.take() {
            self.finish(*traces, outcome.is_ok());
        }
        outcome
    }

    /// The same, for a callback whose error nobody waits for.
    #[inline]
    pub fn fire_and_log<Answer, T>(
        self,
        fire: impl FnOnce(&mut dyn Instance, &mut dyn Calls) -> Result<api::Result<Answer>, Failure>,
        apply: impl FnOnce(&mut Self, Answer) -> api::Result<T>,
    ) -> Result<T, Undone> {
        let (guest, callback) = (self.guest, self.callback);
        self.fire(fire, apply).inspect_err(|undone| {
            if let Undone::Refused(refusal) = undone {
                guest.note_error(callback, refusal);
            }
        })
    }

    fn finish(&mut self, traces: Traces, stands: bool) {
        if let Some((reader, place)) = traces.reader.zip(self.place) {
            locked(&self.mods.soundings[self.index]).put_back((self.callback, place), reader);
        }
        let Some(savepoint) = traces.savepoint else { return };
        if !stands {
            return self.server.roll_back(self.host, savepoint);
        }
        // What it wrote in one holder may stand for what left another, so all are saved as one.
        if traces.has_transferred || traces.written.len() > 1 || self.callback == Callback::Review {
            traces.written.into_iter().for_each(|holder| self.server.store_mut().link(holder));
        }
        self.server.keep(self.host, savepoint);
        for (cart, speed) in traces.speeds {
            // Both have been checked, but the callback may have gone on to derail the cart.
            _ = self.server.order_cart(self.host, self.caller, cart, CartOrder::Speed(speed));
        }
    }

    /// Comes before each write.
    pub fn begin(&mut self) -> api::Result<&mut Traces> {
        self.cost += WRITE_FUEL;
        let traces = self.traces.get_or_insert_default();
        if traces.savepoint.is_none() {
            traces.savepoint = Some(self.server.begin().map_err(refused)?);
        }
        Ok(traces)
    }

    /// Makes a request that may move something between holders.
    pub fn request<T>(
        &mut self,
        work: impl FnOnce(&mut Server, &mut dyn ModHost, Caller) -> Result<T, keel_server::Refusal>,
    ) -> api::Result<T> {
        self.begin()?;
        let value = work(self.server, self.host, self.caller).map_err(refused)?;
        self.traces.get_or_insert_default().has_transferred = true;
        Ok(value)
    }

    /// Comes before each write that does not link its holder.
    pub fn begin_in(&mut self, holder: Holder) -> api::Result<()> {
        let written = &mut self.begin()?.written;
        if written.last() != Some(&holder) {
            written.push(holder);
        }
        Ok(())
    }

    /// Comes before each thing that is put off until the callback's writes stand.
    pub fn begin_effect(&mut self) -> api::Result<&mut Traces> {
        let traces = self.begin()?;
        if traces.effects == MOST_EFFECTS {
            return Err(over_limit(format_args!(
                "a callback may tell, push or set a speed {MOST_EFFECTS} times"
            )));
        }
        traces.effects += 1;
        Ok(traces)
    }

    pub fn defer(&mut self, effect: Effect) -> api::Result<()> {
        self.begin_effect()?;
        self.after_commit(effect);
        Ok(())
    }

    pub fn after_commit(&mut self, effect: Effect) {
        let effects = self.mods.effects.clone();
        self.server.after_commit(move || locked(&effects).push(effect));
    }

    pub fn dimension(&self, level: api::LevelRef) -> api::Result<Key> {
        let key = self.host.dimensions().get(level.index as usize);
        key.cloned().ok_or_else(|| api::Refusal::new(RefusalKind::Stale, "there is no such level"))
    }

    pub fn target(&self, block: api::BlockRef) -> api::Result<Target> {
        Ok(match block {
            api::BlockRef::Carried(cell) => Target::Cell(cell.to_engine()),
            api::BlockRef::Placed(api::LevelBlockRef { level, position: at, epoch }) => {
                Target::Block(BlockId {
                    dimension: self.dimension(level)?,
                    pos: position(at)?,
                    epoch,
                })
            }
        })
    }

    pub fn bearer(&self, holder: api::Holder) -> api::Result<Bearer> {
        match holder {
            api::Holder::Structure(structure) => Ok(Bearer::Carrier(structure.to_engine())),
            api::Holder::Block(block) => self.target(block).map(Bearer::Block),
            _ => Err(invalid("only blocks and structures have attachments")),
        }
    }
}

#[inline]
pub(super) fn level(host: &dyn ModHost, dimension: &Key) -> api::LevelRef {
    api::LevelRef {
        index: host.dimensions().iter().take_while(|&it| it != dimension).count() as u32,
    }
}

impl std::fmt::Display for Undone {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Missed(missed) => write!(f, "the mod could not answer: {missed}"),
            Self::Refused(refusal) => f.write_str(&crate::log::one_line(&refusal.message, 256)),
        }
    }
}

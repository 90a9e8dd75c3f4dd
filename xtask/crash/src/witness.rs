//! Plays steps, and learns from the sandbox's protocol which versions have become durable.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
};

use keel_sandbox::{Error, Options, Protocol, Sandbox, Save};
use keel_store::{self as store, Disk, Gate, Holder, Image, Loaded, Stamp, Store};

use crate::{Action, arena, ledger::Ledger};

/// One life of the game's process.
pub(crate) struct Process {
    pub sandbox: Sandbox,
    events: Receiver<(Holder, Event)>,
    /// The versions in the commit in flight.
    captured: Vec<(Holder, usize)>,
    /// The versions in each holder's saves that are not yet synced, oldest first.
    queued: BTreeMap<Holder, VecDeque<usize>>,
}

enum Event {
    Captured,
    /// As it is in memory, or else as an earlier commit captured it.
    Queued {
        is_current: bool,
    },
    Synced,
}

impl Process {
    pub fn start(disk: Arc<dyn Disk>, mut options: Options) -> Result<Self, Error> {
        let (sender, events) = mpsc::channel();
        options.protocol = Arc::new(Witness { protocol: options.protocol, events: sender });
        let mut sandbox = Sandbox::open(disk, options)?;
        arena::enter(&mut sandbox)?;
        Ok(Self { sandbox, events, captured: Vec::new(), queued: BTreeMap::new() })
    }

    /// Gives the refusal or the disk error that stopped the step, if one did. Play can go on after
    /// those, but not after an `Err`.
    pub fn step(&mut self, action: Action, ledger: &mut Ledger) -> Result<Option<Error>, Error> {
        let sequence = self.sandbox.server.store().sequence();
        let outcome = action.apply(&mut self.sandbox);
        if self.sandbox.server.store().sequence() > sequence {
            self.captured.drain(..).for_each(|(holder, version)| ledger.raise(holder, version));
        }
        // A tick captures its commit before the world changes, and queues its saves after.
        let events = Vec::from_iter(self.events.try_iter());
        let captures = events.iter().filter(|(_, event)| matches!(event, Event::Captured));
        self.captured.extend(captures.map(|(holder, _)| (holder.clone(), ledger.latest(holder))));
        ledger.follow(&self.sandbox);
        for (holder, event) in events {
            let queue = self.queued.entry(holder.clone()).or_default();
            match event {
                Event::Captured => {}
                Event::Queued { is_current: true } => queue.push_back(ledger.latest(&holder)),
                Event::Queued { is_current: false } => queue.push_back(0),
                Event::Synced => ledger.raise(holder, queue.pop_front().expect("it was queued")),
            }
        }
        if outcome.is_ok() && action.saves_all() {
            ledger.raise_all();
        }
        match outcome.err() {
            Some(error) if !is_refusal(&error) && !is_disk_error(&error) => Err(error),
            stopped => Ok(stopped),
        }
    }
}

pub(crate) fn is_refusal(error: &Error) -> bool {
    matches!(error, Error::Refused(_) | Error::NoPlayer(_) | Error::NoBlockEntity(_))
}

pub(crate) fn is_disk_error(error: &Error) -> bool {
    matches!(error, Error::Io { .. } | Error::Store(store::Error::Io { .. }))
}

/// Leaves every decision to `protocol`.
struct Witness {
    protocol: Arc<dyn Protocol>,
    events: Sender<(Holder, Event)>,
}

impl Witness {
    fn note(&self, holder: &Holder, event: Event) {
        _ = self.events.send((holder.clone(), event));
    }
}

impl Protocol for Witness {
    fn report(&self, store: &mut Store, ends: [Holder; 2]) {
        self.protocol.report(store, ends);
    }

    fn supply(&self, holder: &Holder, current: Image) -> Image {
        self.note(holder, Event::Captured);
        self.protocol.supply(holder, current)
    }

    fn gate(&self, store: &mut Store, holder: &Holder) -> Gate {
        let gate = self.protocol.gate(store, holder);
        if gate != Gate::Shut {
            self.note(holder, Event::Queued { is_current: matches!(gate, Gate::Open { .. }) });
        }
        gate
    }

    fn order(&self, saves: &mut [Save]) {
        self.protocol.order(saves);
    }

    fn written(&self, store: &mut Store, holder: &Holder, stamp: Stamp) {
        self.protocol.written(store, holder, stamp);
    }

    fn synced(&self, store: &mut Store, holder: &Holder, stamp: Stamp) {
        self.note(holder, Event::Synced);
        self.protocol.synced(store, holder, stamp);
    }

    fn load(
        &self,
        store: &mut Store,
        holder: &Holder,
        file: Option<Stamp>,
    ) -> Result<Loaded, store::Error> {
        self.protocol.load(store, holder, file)
    }
}

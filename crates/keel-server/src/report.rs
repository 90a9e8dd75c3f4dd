use keel_adapters::Fault;
use keel_contact::{Halt, Hit, Work};
use keel_model::{CarrierError, Uuid};
use keel_rails::Event;
use keel_residency::Pause;
use keel_voxel::Key;

use crate::CarrierId;

/// What happened in one tick.
#[derive(Debug, Default)]
pub struct TickReport {
    /// What became of each step that was asked for, in UUID order.
    pub motions: Vec<Motion>,
    /// Carriers that had something to do, and did none of it.
    pub paused: Vec<(CarrierId, Pause)>,
    /// Machines whose callbacks failed.
    pub faults: Vec<(CarrierId, Fault)>,
    /// What [`Host::cart_event`](crate::Host::cart_event) was told, each with its dimension.
    pub cart_events: Vec<(Key, Event)>,
    /// Carriers that could not be loaded; [`Server::status`](crate::Server::status) says why.
    pub quarantined: Vec<Uuid>,
    /// Why the store could not be written. Nothing is lost: the write is tried again, and the
    /// holders in it stay unsettled until it lands.
    pub save_error: Option<keel_store::Error>,
    /// How much work the tick was.
    pub counters: Counters,
}

/// How much work a tick was. All are zero when no carrier has anything to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Carriers that were looked at.
    pub visited: usize,
    /// Carriers that became resident.
    pub arrived: usize,
    /// Carriers that were dropped from memory.
    pub unloaded: usize,
    /// Carriers that were handed to the store because they had moved or ticked.
    pub saved: usize,
    /// Pairs of carriers that came near enough to be tested.
    pub pairs: usize,
    /// Actors that could have been carried or pushed.
    pub riders: usize,
    /// Boxes that contact queries tested.
    pub boxes: usize,
}

/// What one carrier has cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Ticks in which it was asked to move.
    pub steps: u64,
    /// Boxes that its steps and their riders tested.
    pub boxes: u64,
    /// Iterations that its turns needed.
    pub iterations: u64,
    /// Ticks in which its machines ran.
    pub machine_ticks: u64,
}

impl Cost {
    pub(crate) fn add_step(&mut self, work: Work) {
        self.steps += 1;
        self.boxes += work.boxes as u64;
        self.iterations += work.iterations as u64;
    }
}

/// What became of a step.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    /// Whose step it was.
    pub carrier: CarrierId,
    /// The share of it that was taken.
    pub fraction: f64,
    /// Why no more was.
    pub end: End,
}

/// How a step ended.
#[derive(Clone, Debug, PartialEq)]
pub enum End {
    /// All of it was taken.
    Clear,
    /// It stopped at this contact.
    Blocked(Hit),
    /// It stopped rather than crush this actor.
    Crushing(Uuid),
    /// Its chunks are not ready.
    Paused(Pause),
    /// A contact query had no answer.
    Halted(Halt),
    /// The tick's quota of contact work was spent.
    Deferred,
    /// It would have ended beyond the world border.
    Refused(CarrierError),
    /// It is a carriage, and went no further than this other one of its train.
    Coupled(CarrierId),
}

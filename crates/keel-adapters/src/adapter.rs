use keel_voxel::{BlockPos, Direction};

use crate::{Block, Holdings, Level, LevelError, Stack, StateName, View};

/// How one kind of block behaves. It keeps no state: all that lasts is in the level.
///
/// A callback is made only if the block's [`Abilities`] ask for it. One that takes a [`Level`]
/// runs in a savepoint, which an error rolls back.
#[expect(unused_variables, reason = "the defaults name their arguments for the documentation")]
pub trait Adapter: Send + Sync {
    /// What a block in this state can do. The answer is asked for once and kept.
    fn abilities(&self, state: StateName) -> Abilities {
        Abilities::NONE
    }

    /// One active tick.
    fn tick(&self, level: &mut Level, block: Block) -> Result<Activity, LevelError> {
        Ok(Activity::Settled)
    }

    /// A tick from [`Level::schedule`] has come due.
    fn scheduled_tick(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        Ok(())
    }

    /// A block at most two steps away, or this one, may have changed its state or its signal.
    fn neighbour_changed(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        Ok(())
    }

    /// A player uses the block.
    fn used(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        Ok(())
    }

    /// The signal that the block gives to its neighbour in the direction `towards`.
    fn signal(&self, view: View, block: Block, towards: Direction) -> Signal {
        Signal::NONE
    }

    /// Whether wire that lies in the direction `towards` turns to meet the block, which emits.
    fn joins_wire(&self, block: Block, towards: Direction) -> bool {
        true
    }

    /// The blocks whose slots make up this one's inventory, in a menu's order.
    fn inventory(&self, view: View, block: Block) -> Result<Vec<BlockPos>, LevelError> {
        Ok(vec![block.pos])
    }

    /// The slots that a face reaches, in order; or `None` if it reaches them all.
    fn slots_on(&self, block: Block, face: Direction) -> Option<&[usize]> {
        None
    }

    /// Whether these items may be put in a slot.
    fn admits(&self, view: View, slot: usize, stack: &Stack) -> bool {
        true
    }

    /// Whether these items may be taken from a slot through a face.
    fn yields(&self, view: View, slot: usize, stack: &Stack, face: Direction) -> bool {
        true
    }

    /// Items are about to be put in an empty slot.
    fn filling(&self, slot: usize, holdings: &mut Holdings) {}
}

/// What a block state can do. As an [`Adapter`], it is a block that only stores things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Abilities {
    /// It gets [`Adapter::tick`].
    pub ticks: bool,
    /// It gets [`Adapter::scheduled_tick`].
    pub timed: bool,
    /// It gets [`Adapter::neighbour_changed`].
    pub listens: bool,
    /// It gets [`Adapter::used`].
    pub usable: bool,
    /// It is asked for its [`Adapter::signal`] and whether it [joins wire](Adapter::joins_wire).
    pub emits: bool,
    /// It is one of the [`Machinery::bridges`](crate::Machinery::bridges).
    pub bridge: bool,
    /// The host runs it in each active tick, as one of the [`Machinery::tended`](crate::Machinery::tended).
    pub tended: bool,
    /// It may not board a carrier.
    pub stays_ashore: bool,
    /// How many item slots it has.
    pub slots: u16,
    /// The most fluid that it takes.
    pub fluid_capacity: u64,
    /// The most energy that it takes.
    pub energy_capacity: u64,
}

impl Abilities {
    /// Nothing at all.
    pub const NONE: Self = Self::slots(0);

    /// So many item slots, and nothing else.
    pub const fn slots(slots: u16) -> Self {
        Self {
            ticks: false,
            timed: false,
            listens: false,
            usable: false,
            emits: false,
            bridge: false,
            tended: false,
            stays_ashore: false,
            slots,
            fluid_capacity: 0,
            energy_capacity: 0,
        }
    }

    pub(crate) fn storage_only(self) -> Self {
        let Self { stays_ashore, slots, fluid_capacity, energy_capacity, .. } = self;
        Self { stays_ashore, slots, fluid_capacity, energy_capacity, ..Self::NONE }
    }
}

impl Adapter for Abilities {
    fn abilities(&self, _: StateName) -> Abilities {
        *self
    }
}

/// A block that may board, and is carried as it is.
#[derive(Clone, Copy, Debug)]
pub struct Passive;

impl Adapter for Passive {}

/// Whether a ticker may sleep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// The tick depended only on blocks at most two steps away, so it need not run again until
    /// one of them changes. A change that the tick itself made counts.
    Settled,
    /// It must run again in any case.
    Restless,
}

/// A redstone signal that leaves a block by one face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal {
    /// From 0 to 15.
    pub power: u8,
    /// Whether a conducting block passes it on.
    pub strong: bool,
}

impl Signal {
    /// No signal.
    pub const NONE: Self = Self { power: 0, strong: false };
    /// The greatest power.
    pub const FULL_POWER: u8 = 15;

    /// What a bridge gives: the power that it was last [fed](Level::feed_bridge).
    pub fn fed(view: View, bridge: Block) -> Self {
        Self { power: view.holdings(bridge.pos).map_or(0, |held| held.signal), strong: false }
    }
}

use std::ops::ControlFlow;

use keel_voxel::StateId;

use crate::{Contact, Fluid};

/// An effect that happens at most once a step. Within a step they apply in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    /// The actor is in powder snow.
    Freeze,
    /// It thaws.
    ClearFreeze,
    /// Fire sets it alight.
    FireIgnite,
    /// Lava sets it alight.
    LavaIgnite,
    /// It stops burning.
    Extinguish,
}

impl Effect {
    /// Every effect, in order.
    pub const ALL: [Self; 5] =
        [Self::Freeze, Self::ClearFreeze, Self::FireIgnite, Self::LavaIgnite, Self::Extinguish];
}

/// Something for the host to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queued<Action> {
    /// Apply this effect.
    Effect(Effect),
    /// Run this action, which a block tied to an effect.
    Action(Action),
}

/// The part of a contact that is to act.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Touch {
    /// The block.
    Block(StateId),
    /// The fluid.
    Fluid(Fluid),
}

/// Puts the effects of one actor's tick in vanilla's order. `Action` is the host's own type.
#[derive(Clone, Debug)]
pub struct Collector<Action> {
    step: Option<u8>,
    /// A bit for each slot in use this step. An effect has three: before, itself and after.
    slots: u16,
    actions: Vec<(u32, Action)>,
    ordered: Vec<Queued<Action>>,
}

impl<Action> Default for Collector<Action> {
    fn default() -> Self {
        Self { step: None, slots: 0, actions: Vec::new(), ordered: Vec::new() }
    }
}

impl<Action> Collector<Action> {
    /// An empty collector, which can serve any number of actors in turn.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls `touch` for the block and then the fluid of each contact, at that contact's step.
    /// Break when the actor dies: that contact is still finished, and no later one is begun.
    #[inline]
    pub fn gather(
        &mut self,
        contacts: &[Contact],
        mut touch: impl FnMut(&Contact, Touch, &mut Self) -> ControlFlow<()>,
    ) {
        for contact in contacts {
            self.advance(contact.step);
            let block = contact.block.map(|state| touch(contact, Touch::Block(state), self));
            let fluid = contact.fluid.map(|fluid| touch(contact, Touch::Fluid(fluid), self));
            if [block, fluid].contains(&Some(ControlFlow::Break(()))) {
                return;
            }
        }
    }

    /// Starts a new group of effects, unless `step` is the number of the current one.
    #[inline]
    pub fn advance(&mut self, step: u8) {
        if self.step.replace(step) != Some(step) {
            self.flush();
        }
    }

    /// Has `effect` apply once in this step.
    #[inline]
    pub fn queue(&mut self, effect: Effect) {
        self.slots |= 1 << (3 * effect as u32 + 1);
    }

    /// Has `action` run just before the place of `effect`, whether or not that is queued.
    #[inline]
    pub fn before(&mut self, effect: Effect, action: Action) {
        self.hold(3 * effect as u32, action);
    }

    /// Has `action` run just after the place of `effect`, whether or not that is queued.
    #[inline]
    pub fn after(&mut self, effect: Effect, action: Action) {
        self.hold(3 * effect as u32 + 2, action);
    }

    /// Ends the tick, and gives out everything in order. Drop the iterator once the actor is dead,
    /// or at once to abandon the tick: the collector is empty either way.
    #[inline]
    pub fn finish(&mut self) -> impl Iterator<Item = Queued<Action>> {
        self.flush();
        self.step = None;
        self.ordered.drain(..)
    }

    #[inline]
    fn hold(&mut self, slot: u32, action: Action) {
        self.slots |= 1 << slot;
        self.actions.push((slot, action));
    }

    #[inline]
    fn flush(&mut self) {
        while let Some(slot) = self.slots.lowest_one() {
            self.slots &= self.slots - 1;
            if slot % 3 == 1 {
                self.ordered.push(Queued::Effect(Effect::ALL[slot as usize / 3]));
            } else {
                self.release(slot);
            }
        }
    }

    #[inline(never)]
    fn release(&mut self, slot: u32) {
        let actions = self.actions.extract_if(.., |(held, _)| *held == slot);
        self.ordered.extend(actions.map(|(_, action)| Queued::Action(action)));
    }
}

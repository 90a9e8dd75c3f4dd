//! Moves items, fluid and energy between holders. What leaves one arrives in the other, in the
//! same transaction and the same save.

use keel_adapters::{Reach, Stack};
use keel_model::Uuid;
use keel_store::Holder;

use crate::{BlockId, Caller, CellId, Host, Refusal, Server, Target, transaction::Undo};

/// Slots that items can be moved to or from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Endpoint {
    /// Of a carried block.
    Cell(CellId, Reach),
    /// Of a block of the world.
    Block(BlockId, Reach),
    /// Of a cart, wherever it is.
    Cart(Uuid, Reach),
    /// All those of a player or entity. Keel checks no permission for these: the host must, before
    /// it asks.
    Inventory(Holder),
}

enum Slots<'a> {
    OfBlock(Target, Reach),
    Listed(List<'a>),
}

/// Slots that no adapter governs.
enum List<'a> {
    OfCart(Uuid, Reach),
    OfHolder(&'a Holder),
}

impl Endpoint {
    fn slots(&self) -> Slots<'_> {
        match self {
            Self::Cell(cell, reach) => Slots::OfBlock((*cell).into(), *reach),
            Self::Block(block, reach) => Slots::OfBlock(block.clone().into(), *reach),
            Self::Cart(cart, reach) => Slots::Listed(List::OfCart(*cart, *reach)),
            Self::Inventory(holder) => Slots::Listed(List::OfHolder(holder)),
        }
    }
}

impl Server {
    /// What each slot holds.
    pub fn items(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        endpoint: &Endpoint,
    ) -> Result<Vec<Option<Stack>>, Refusal> {
        match endpoint.slots() {
            Slots::OfBlock(target, reach) => {
                self.view(host, caller, &target, |view, pos| view.items(pos, reach))
            }
            Slots::Listed(List::OfCart(cart, reach)) => {
                self.cart_slots(host, caller, (cart, reach))
            }
            Slots::Listed(List::OfHolder(holder)) => inventory(host, holder),
        }
    }

    /// Puts in as much of `stack` as fits, and tells how many items went in.
    pub fn insert_items(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        endpoint: &Endpoint,
        stack: &Stack,
    ) -> Result<u32, Refusal> {
        let list = match endpoint.slots() {
            Slots::Listed(list) => list,
            Slots::OfBlock(target, reach) => {
                return self
                    .edit(host, caller, &target, |level, pos| level.insert(pos, reach, stack));
            }
        };
        let limit = host.content().stack_limit(stack);
        self.edit_inventory(host, caller, list, |slots| {
            let mut left = stack.count;
            for held in slots.iter_mut().flatten().filter(|held| held.merges_with(stack)) {
                let added = left.min(limit.saturating_sub(held.count));
                (held.count, left) = (held.count + added, left - added);
            }
            for slot in slots.iter_mut().filter(|slot| slot.is_none()) {
                let added = left.min(limit);
                (*slot, left) = ((added > 0).then(|| stack.with_count(added)), left - added);
            }
            stack.count - left
        })
    }

    /// Takes out up to `stack.count` items like `stack`, and tells how many came out.
    pub fn extract_items(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        endpoint: &Endpoint,
        stack: &Stack,
    ) -> Result<u32, Refusal> {
        match endpoint.slots() {
            Slots::OfBlock(target, reach) => self.edit(host, caller, &target, |level, pos| {
                let taken =
                    level.extract(pos, reach, stack.count, |held| held.merges_with(stack))?;
                Ok(taken.map_or(0, |taken| taken.count))
            }),
            Slots::Listed(list) => self.edit_inventory(host, caller, list, |slots| {
                let mut left = stack.count;
                for slot in slots {
                    let Some(held) = slot.as_mut().filter(|it| it.merges_with(stack)) else {
                        continue;
                    };
                    let taken = left.min(held.count);
                    (held.count, left) = (held.count - taken, left - taken);
                    slot.take_if(|held| held.count == 0);
                }
                stack.count - left
            }),
        }
    }

    /// Moves up to `most` items of any kinds, first slots first, and tells how many moved.
    pub fn move_items(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        from: &Endpoint,
        to: &Endpoint,
        most: u32,
    ) -> Result<u32, Refusal> {
        self.transaction(host, |server, host| {
            // A stale destination is refused even when there is nothing to move.
            server.items(host, caller, to)?;
            let mut moved = 0;
            for offered in server.items(host, caller, from)?.into_iter().flatten() {
                let wanted = offered.count.min(most - moved);
                let attempt = |server: &mut Self, host: &mut dyn Host, count: u64| {
                    let stack = offered.with_count(count as u32);
                    let taken = server.extract_items(host, caller, from, &stack)?;
                    let put = server.insert_items(host, caller, to, &stack.with_count(taken))?;
                    Ok((taken.into(), put.into()))
                };
                moved += server.shift(host, wanted.into(), attempt)? as u32;
            }
            Ok(moved)
        })
    }

    /// Moves up to `most` fluid, and tells how much moved.
    pub fn move_fluid(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        from: &Target,
        to: &Target,
        most: u64,
    ) -> Result<u64, Refusal> {
        self.shift(host, most, |server, host, amount| {
            let drawn =
                server.edit(host, caller, from, |level, pos| level.extract_fluid(pos, amount))?;
            server.edit(host, caller, to, |level, pos| match &drawn {
                Some(fluid) => Ok((fluid.amount, level.insert_fluid(pos, fluid)?)),
                None => Ok((0, 0)),
            })
        })
    }

    /// Moves up to `most` energy, and tells how much moved.
    pub fn move_energy(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        from: &Target,
        to: &Target,
        most: u64,
    ) -> Result<u64, Refusal> {
        self.shift(host, most, |server, host, amount| {
            let drawn =
                server.edit(host, caller, from, |it, pos| it.extract_energy(pos, amount))?;
            server
                .edit(host, caller, to, |level, pos| Ok((drawn, level.insert_energy(pos, drawn)?)))
        })
    }

    /// `attempt` tells how much it took and how much of that it put. If any is left over, it is
    /// undone and tried again with what fitted.
    fn shift(
        &mut self,
        host: &mut dyn Host,
        mut amount: u64,
        attempt: impl Fn(&mut Self, &mut dyn Host, u64) -> Result<(u64, u64), Refusal>,
    ) -> Result<u64, Refusal> {
        self.roll_back_dropped(host);
        while amount > 0 {
            let savepoint = self.begin()?;
            match attempt(self, host, amount) {
                Ok((taken, put)) if taken == put => {
                    self.keep(host, savepoint);
                    return Ok(put);
                }
                outcome => {
                    self.roll_back(host, savepoint);
                    amount = outcome?.1.min(amount - 1);
                }
            }
        }
        Ok(0)
    }

    /// `edit` tells how many items it moved.
    fn edit_inventory(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        list: List,
        edit: impl FnOnce(&mut [Option<Stack>]) -> u32,
    ) -> Result<u32, Refusal> {
        let holder = match list {
            List::OfHolder(holder) => holder,
            List::OfCart(cart, reach) => {
                return self.edit_cart_slots(host, caller, (cart, reach), edit);
            }
        };
        self.transaction(host, |server, host| {
            let before = inventory(host, holder)?;
            let mut after = before.clone();
            let moved = edit(&mut after);
            if moved > 0 {
                host.set_inventory(holder, after);
                // A host that shows slots but does not write them would gain or lose the items.
                if inventory(host, holder).is_ok_and(|slots| slots == before) {
                    return Err(Refusal::NoInventory(holder.clone()));
                }
                server.log.undo.push(Undo::Inventory(holder.clone(), before));
                server.store.link(holder.clone());
            }
            Ok(moved)
        })
    }
}

fn inventory(host: &dyn Host, holder: &Holder) -> Result<Vec<Option<Stack>>, Refusal> {
    host.inventory(holder).ok_or_else(|| Refusal::NoInventory(holder.clone()))
}

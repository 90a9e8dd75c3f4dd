//! Items, fluid and energy, for a callback.

use keel_mod_api::{self as api, wire::Calls};
use keel_server::{
    Endpoint, Target,
    adapters::{Fluid, Holdings, Level, LevelError, Reach},
    store::Holder,
    voxel::BlockPos,
};

use super::call::Call;
use crate::{
    convert::ToEngine,
    refusals::{invalid, refused},
};

/// Reading and writing a payload takes about as long as so many instructions.
const PAYLOAD_FUEL: u64 = 40_000;
/// A move does that a few times for each stack.
const MOVE_FUEL: u64 = 20 * PAYLOAD_FUEL;

fn block(holder: api::Holder) -> api::Result<api::BlockRef> {
    match holder {
        api::Holder::Block(block) => Ok(block),
        _ => Err(invalid("only a block holds fluid or energy")),
    }
}

pub(super) fn fluid(Fluid { kind, amount }: Fluid) -> api::Fluid {
    api::Fluid { kind: kind.to_string(), amount }
}

impl Call<'_> {
    pub fn endpoint(&mut self, holder: api::Holder) -> api::Result<Endpoint> {
        self.cost += PAYLOAD_FUEL;
        Ok(match holder {
            api::Holder::Structure(_) => {
                return Err(invalid("a structure's items are in its cells"));
            }
            api::Holder::Entity(entity) => {
                self.entity_now(entity)?;
                Endpoint::Inventory(Holder::Player(entity.to_engine()))
            }
            api::Holder::Cart(cart) => Endpoint::Cart(cart.to_engine(), Reach::All),
            api::Holder::Block(block) => match self.target(block)? {
                Target::Cell(cell) => Endpoint::Cell(cell, Reach::All),
                Target::Block(block) => Endpoint::Block(block, Reach::All),
            },
        })
    }

    pub fn slots(&mut self, holder: api::Holder) -> api::Result<Vec<Option<api::Stack>>> {
        let slots = match (holder, self.endpoint(holder)?) {
            (api::Holder::Block(block), _) => {
                self.view_block(block, |view, pos| view.items(pos, Reach::All))?
            }
            (_, endpoint) => {
                self.server.items(self.host, self.caller, &endpoint).map_err(refused)?
            }
        };
        let shown = |it: keel_server::adapters::Stack| api::Stack {
            item: it.item.to_string(),
            count: it.count,
            plain: it.extra.is_empty(),
        };
        Ok(slots.into_iter().map(|slot| slot.map(shown)).collect())
    }

    pub fn holdings(&mut self, holder: api::Holder) -> api::Result<Holdings> {
        self.cost += PAYLOAD_FUEL;
        self.view_block(block(holder)?, |view, pos| view.holdings(pos))
    }

    pub fn edit<T>(
        &mut self,
        holder: api::Holder,
        work: impl FnOnce(&mut Level, BlockPos) -> Result<T, LevelError>,
    ) -> api::Result<T> {
        self.cost += PAYLOAD_FUEL;
        match self.target(block(holder)?)? {
            Target::Cell(cell) => {
                self.begin_in(Holder::Carrier(cell.carrier.uuid))?;
                self.server.work_aboard(self.host, self.caller, cell, work).map_err(refused)
            }
            // A double chest may lie in two chunks.
            target => self.request(|server, host, caller| server.edit(host, caller, &target, work)),
        }
    }

    pub fn shift(
        &mut self,
        goods: api::Goods,
        [from, to]: [api::Holder; 2],
        most: u64,
    ) -> api::Result<u64> {
        if goods == api::Goods::Items {
            self.cost += MOVE_FUEL;
            let (from, to, most) =
                (self.endpoint(from)?, self.endpoint(to)?, most.try_into().unwrap_or(u32::MAX));
            return self
                .request(|it, host, caller| it.move_items(host, caller, &from, &to, most))
                .map(u64::from);
        }
        self.cost += 4 * PAYLOAD_FUEL;
        let (from, to) = (self.target(block(from)?)?, self.target(block(to)?)?);
        self.request(|server, host, caller| match goods {
            api::Goods::Fluid => server.move_fluid(host, caller, &from, &to, most),
            _ => server.move_energy(host, caller, &from, &to, most),
        })
    }
}

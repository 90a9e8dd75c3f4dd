//! Items, fluid and energy, for a callback.

use keel_mod_api::{self as api, wire::Calls};
use keel_server::{
    Bearer, Endpoint, Target,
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
const PAYLOAD_FUEL: u64 = 15_000;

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
        let target = self.target(block(holder)?)?;
        self.begin_in(Bearer::Block(target.clone()).holder())?;
        self.server.work(self.host, self.caller, &target, work).map_err(refused)
    }

    pub fn shift(
        &mut self,
        goods: api::Goods,
        [from, to]: [api::Holder; 2],
        most: u64,
    ) -> api::Result<u64> {
        if goods == api::Goods::Items {
            let (from, to, most) =
                (self.endpoint(from)?, self.endpoint(to)?, most.try_into().unwrap_or(u32::MAX));
            let offered = self.server.items(self.host, self.caller, &from).map_err(refused)?;
            let moved =
                self.request(|it, host, caller| it.move_items(host, caller, &from, &to, most))?;
            // Each stack is tried until enough have moved, which takes an item of each at the least.
            let tried = offered.iter().flatten().count().min(if moved == most {
                most as usize
            } else {
                usize::MAX
            });
            self.cost += 2 * PAYLOAD_FUEL * tried as u64;
            return Ok(moved.into());
        }
        self.cost += 4 * PAYLOAD_FUEL;
        let (from, to) = (self.target(block(from)?)?, self.target(block(to)?)?);
        self.request(|server, host, caller| match goods {
            api::Goods::Fluid => server.move_fluid(host, caller, &from, &to, most),
            _ => server.move_energy(host, caller, &from, &to, most),
        })
    }
}

//! What a game lends: a registry, and payloads in NBT.

use std::{cell::Cell, sync::LazyLock};

use keel_adapters::{Contents, Fluid, Fuel, Holdings, Oven, PayloadError, Stack};
use keel_builds::{BlockEntity, BlockTable, Item};
use keel_model::Bytes;
use keel_voxel::{Key, ShapeKind, StateId};
use proptest::test_runner::{Config, RngSeed};

pub static TABLE: LazyLock<BlockTable> = LazyLock::new(BlockTable::vanilla);

pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn key(path: &str) -> Key {
    Key::new(&format!("minecraft:{path}")).unwrap()
}

pub fn stack(path: &str, count: u32) -> Stack {
    Stack::new(key(path), count)
}

#[derive(Default)]
pub struct Nbt {
    /// How many payloads have been read.
    pub reads: Cell<usize>,
}

fn damaged(cause: impl ToString) -> PayloadError {
    PayloadError(cause.to_string())
}

impl Contents for Nbt {
    fn read(&self, _: StateId, payload: &[u8]) -> Result<Holdings, PayloadError> {
        self.reads.update(|reads| reads + 1);
        let entity = BlockEntity::parse(payload).map_err(damaged)?;
        let int = |name| entity.int(name).unwrap_or(0);
        let items = entity.items().map_err(damaged)?.into_iter().map(|item| {
            let Item { slot, id, count, extra } = item;
            (slot.into(), Stack { item: Key::new(&id).unwrap(), count, extra })
        });
        let kind = entity.string("fluid").and_then(|kind| Key::new(kind).ok());
        Ok(Holdings {
            items: items.collect(),
            fluid: kind.map(|kind| Fluid { kind, amount: int("amount") as u64 }),
            energy: int("energy") as u64,
            count: int("count").into(),
            cooldown: int("cooldown"),
            burn_left: int("burn_left"),
            burn_total: int("burn_total"),
            cooked: int("cooked"),
            cook_total: int("cook_total"),
            signal: int("OutputSignal") as u8,
        })
    }

    fn write(&self, _: StateId, old: Option<&[u8]>, new: &Holdings) -> Result<Bytes, PayloadError> {
        let empty = Ok(BlockEntity::empty("game:block"));
        let mut entity = old.map_or(empty, BlockEntity::parse).map_err(damaged)?;
        let items = new.items.iter().map(|(slot, stack)| Item {
            extra: stack.extra.clone(),
            ..Item::new(*slot as u8, stack.item.as_str(), stack.count)
        });
        entity.set_items(&Vec::from_iter(items)).map_err(damaged)?;
        let fluid = new.fluid.as_ref();
        entity.set_string("fluid", fluid.map_or("", |it| it.kind.as_str())).map_err(damaged)?;
        for (name, value) in [
            ("amount", fluid.map_or(0, |it| it.amount as i32)),
            ("energy", new.energy as i32),
            ("count", new.count as i32),
            ("cooldown", new.cooldown),
            ("burn_left", new.burn_left),
            ("burn_total", new.burn_total),
            ("cooked", new.cooked),
            ("cook_total", new.cook_total),
            ("OutputSignal", new.signal.into()),
        ] {
            entity.set_int(name, value);
        }
        entity.encode().map_err(damaged)
    }

    fn stack_limit(&self, stack: &Stack) -> u32 {
        if stack.item.as_str().ends_with("bucket") { 1 } else { 64 }
    }

    fn fuel(&self, fuel: &Stack) -> Option<Fuel> {
        match fuel.item.as_str() {
            "minecraft:coal" => Some(Fuel { ticks: 1600, remainder: None }),
            "minecraft:stick" => Some(Fuel { ticks: 100, remainder: None }),
            "minecraft:lava_bucket" => {
                Some(Fuel { ticks: 20_000, remainder: Some(stack("bucket", 1)) })
            }
            _ => None,
        }
    }

    fn smelted(&self, oven: Oven, input: &Stack) -> Option<Stack> {
        (oven != Oven::Smoker && input.item == key("raw_iron")).then(|| stack("iron_ingot", 1))
    }

    fn conducts(&self, state: StateId) -> bool {
        let name = TABLE.block_name(state).unwrap_or_default();
        let insulates =
            ["glass", "redstone_block", "observer", "piston"].iter().any(|end| name.ends_with(end));
        TABLE.shape(state, ShapeKind::Collision).is_cube() && !insulates
    }
}

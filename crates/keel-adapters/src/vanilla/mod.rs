//! The built-in adapters, and the blocks that have them.

mod chest;
mod devices;
mod door;
mod furnace;
mod held;
mod hopper;
mod switches;
mod wire;

use crate::{Abilities, Adapters, Oven, Passive};
use held::Held;

/// Block entities that are carried as they are. `*` stands for any start of a name.
const DECORATIONS: &[&str] = &[
    "*_banner",
    "*_bed",
    "*_head",
    "*_shelf",
    "*_sign",
    "*_skull",
    "*copper_golem_statue",
    "bell",
    "chiseled_bookshelf",
    "decorated_pot",
    "enchanting_table",
    "ender_chest",
    "jukebox",
    "lectern",
    "suspicious_gravel",
    "suspicious_sand",
];

impl Adapters {
    /// Every built-in adapter: vanilla's inventories, decorations, hoppers, furnaces, doors and
    /// simple redstone, with `keel:counter`, `keel:bridge`, `keel:tank` and `keel:battery`.
    pub fn vanilla() -> Self {
        let mut table = Self::default();
        table.register_matching(named(DECORATIONS), Passive);
        table.register_matching(named(&["chest", "trapped_chest", "*copper_chest"]), chest::Chest);
        table.register_matching(named(&["*shulker_box"]), chest::ShulkerBox);
        table.register_matching(named(&["dispenser", "dropper"]), Abilities::slots(9));
        table.register("minecraft:barrel", Abilities::slots(27));

        table.register("minecraft:hopper", hopper::Hopper);
        table.register("minecraft:furnace", furnace::Furnace(Oven::Furnace));
        table.register("minecraft:smoker", furnace::Furnace(Oven::Smoker));
        table.register("minecraft:blast_furnace", furnace::Furnace(Oven::BlastFurnace));

        table.register_matching(named(&["*_door", "*_trapdoor", "*_fence_gate"]), door::Door);
        table.register_matching(named(&["*_button"]), switches::Button);
        table.register("minecraft:lever", switches::Lever);
        table.register("minecraft:redstone_block", switches::RedstoneBlock);
        table.register("minecraft:redstone_lamp", switches::Lamp);
        table.register("minecraft:redstone_wire", wire::Wire);

        table.register_matching(named(&["redstone_torch", "redstone_wall_torch"]), Held::Torch);
        table.register("minecraft:repeater", Held::Repeater);
        table.register("minecraft:comparator", Held::Comparator);
        table.register("minecraft:observer", Held::Observer);
        let sensors = &["*_pressure_plate", "detector_rail", "target", "tripwire_hook"];
        table.register_matching(named(sensors), Held::Sensor);

        table.register("keel:counter", devices::Counter);
        table.register("keel:bridge", devices::Bridge);
        table.register("keel:tank", Abilities { fluid_capacity: 16_000, ..Abilities::NONE });
        table.register("keel:battery", Abilities { energy_capacity: 100_000, ..Abilities::NONE });
        table
    }
}

/// Matches vanilla's blocks only, since a mod's `_door` may be any kind of machine.
fn named(patterns: &'static [&str]) -> impl Fn(&str) -> bool + Send + Sync {
    move |block| {
        block.strip_prefix("minecraft:").is_some_and(|path| {
            patterns.iter().any(|pattern| match pattern.strip_prefix('*') {
                Some(end) => path.ends_with(end),
                None => path == *pattern,
            })
        })
    }
}

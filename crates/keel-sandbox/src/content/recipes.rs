//! The few facts about items that machines need.

use keel_adapters::{Fuel, Oven, Stack};
use keel_voxel::Key;

#[rustfmt::skip]
const UNSTACKABLE: &[&str] = &[
    "*_axe", "*_bed", "*_boat", "*_boots", "*_bucket", "*_chestplate", "*_helmet", "*_hoe",
    "*_leggings", "*_pickaxe", "*_shovel", "*_sword", "*bow", "*minecart", "*potion",
    "*shulker_box",
];
const IN_SIXTEENS: &[&str] = &["*_banner", "*_sign", "bucket", "egg", "ender_pearl", "snowball"];

const BURN_TICKS: &[(&[&str], u32)] = &[
    (&["lava_bucket"], 20_000),
    (&["coal_block"], 16_000),
    (&["coal", "charcoal"], 1_600),
    (&["*_log", "*_planks"], 300),
    (&["stick"], 100),
];

/// Input, output, and the oven that makes it besides the furnace.
const RECIPES: &[(&str, &str, Oven)] = &[
    ("cobblestone", "stone", Oven::Furnace),
    ("sand", "glass", Oven::Furnace),
    ("*_log", "charcoal", Oven::Furnace),
    ("raw_iron", "iron_ingot", Oven::BlastFurnace),
    ("iron_ore", "iron_ingot", Oven::BlastFurnace),
    ("raw_gold", "gold_ingot", Oven::BlastFurnace),
    ("beef", "cooked_beef", Oven::Smoker),
    ("cod", "cooked_cod", Oven::Smoker),
    ("potato", "baked_potato", Oven::Smoker),
];

/// Whether `name` is vanilla's and fits a pattern, in which `*` stands for any start.
pub(super) fn is_one_of(name: &str, patterns: &[&str]) -> bool {
    let Some(path) = name.strip_prefix("minecraft:") else { return false };
    let fits = |pattern: &&str| pattern.strip_prefix('*').is_some_and(|end| path.ends_with(end));
    patterns.contains(&path) || patterns.iter().any(fits)
}

pub(super) fn item_name(block: &str) -> String {
    match block {
        "minecraft:redstone_wire" => "minecraft:redstone".into(),
        crate::rails::JUNCTION => "minecraft:rail".into(),
        _ if block.starts_with("minecraft:") => block.replacen("wall_", "", 1),
        _ => block.into(),
    }
}

pub(super) fn stack_limit(stack: &Stack) -> u32 {
    match stack.item.as_str() {
        item if is_one_of(item, UNSTACKABLE) => 1,
        item if is_one_of(item, IN_SIXTEENS) => 16,
        _ => 64,
    }
}

pub(super) fn fuel(stack: &Stack) -> Option<Fuel> {
    let item = stack.item.as_str();
    let &(_, ticks) = BURN_TICKS.iter().find(|(patterns, _)| is_one_of(item, patterns))?;
    Some(Fuel { ticks, remainder: item.ends_with("_bucket").then(|| one("bucket")).flatten() })
}

pub(super) fn smelted(oven: Oven, stack: &Stack) -> Option<Stack> {
    let &(_, output, special) =
        RECIPES.iter().find(|it| is_one_of(stack.item.as_str(), &[it.0]))?;
    one(output).filter(|_| oven == Oven::Furnace || oven == special)
}

fn one(path: &str) -> Option<Stack> {
    Some(Stack::new(Key::new(&format!("minecraft:{path}")).ok()?, 1))
}

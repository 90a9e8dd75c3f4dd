//! What the game does with a block beyond storing it. The source of the table does not say.

use crate::payload::shared_block_entity_id;

#[derive(Clone, Copy)]
pub(super) enum Role {
    Plain,
    Fluid,
    /// Has a block entity that does nothing by itself.
    Holder,
    Ticker,
    /// A ticker, except while this property has this value.
    TickerUnless(&'static str, &'static str),
}

impl Role {
    pub fn of(block_name: &str) -> Self {
        let shared_id = shared_block_entity_id(block_name);
        match shared_id.unwrap_or(block_name).trim_start_matches("minecraft:") {
            "water" | "lava" | "bubble_column" => Self::Fluid,
            "jukebox" => Self::TickerUnless("has_record", "false"),
            "creaking_heart" => Self::TickerUnless("creaking_heart_state", "uprooted"),
            "piston" if shared_id.is_some() => Self::Ticker,
            id if TICKERS.contains(&id) => Self::Ticker,
            id if shared_id.is_some() || HOLDERS.contains(&id) => Self::Holder,
            _ => Self::Plain,
        }
    }
}

#[rustfmt::skip]
const TICKERS: &[&str] = &[
    "beacon", "beehive", "blast_furnace", "brewing_stand", "calibrated_sculk_sensor", "campfire",
    "conduit", "crafter", "daylight_detector", "end_gateway", "furnace", "hopper", "mob_spawner",
    "sculk_catalyst", "sculk_sensor", "sculk_shrieker", "smoker", "trial_spawner", "vault",
];

#[rustfmt::skip]
const HOLDERS: &[&str] = &[
    "barrel", "bell", "chest", "chiseled_bookshelf", "command_block", "comparator", "decorated_pot",
    "dispenser", "dropper", "enchanting_table", "end_portal", "ender_chest", "jigsaw", "lectern",
    "shulker_box", "structure_block", "test_block", "test_instance_block", "trapped_chest",
];

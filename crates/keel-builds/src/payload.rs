//! Block entities, in the one form that every format is read to.

use bytes::Bytes;

use crate::{
    Error,
    nbt::{self, Compound, FromTag, Tag},
};

/// The sum of the stack sizes in `Items`.
pub(crate) fn item_total(data: &Compound) -> i64 {
    let stacks = data.get::<&[Tag]>("Items").unwrap_or_default().iter();
    let size = |stack: &Compound| stack.get::<i32>("Count").or_else(|| stack.get("count"));
    stacks.filter_map(FromTag::from_tag).filter_map(size).map(i64::from).sum()
}

/// Encodes `data` without its position, and with an `id`, which Sponge files require.
pub(crate) fn encode(data: &Compound, block_name: &str) -> Result<Bytes, Error> {
    let mut data = data.lend_without(&["x", "y", "z"]);
    if !data.contains("id") {
        data.insert("id", Tag::string(block_entity_id(block_name).to_owned()));
    }
    nbt::encode_payload(&data)
}

/// Most block entities are named after their block.
pub(crate) fn block_entity_id(block_name: &str) -> &str {
    shared_block_entity_id(block_name).unwrap_or(block_name)
}

/// The id of a block entity that a family of blocks shares. The first matching ending gives it.
pub(crate) fn shared_block_entity_id(block_name: &str) -> Option<&'static str> {
    const BY_ENDING: [(&str, &str); 17] = [
        ("_hanging_sign", "minecraft:hanging_sign"),
        ("_sign", "minecraft:sign"),
        ("_banner", "minecraft:banner"),
        ("_bed", "minecraft:bed"),
        ("_head", "minecraft:skull"),
        ("_skull", "minecraft:skull"),
        ("_shelf", "minecraft:shelf"),
        ("_shulker_box", "minecraft:shulker_box"),
        ("_command_block", "minecraft:command_block"),
        ("_campfire", "minecraft:campfire"),
        ("copper_chest", "minecraft:chest"),
        ("copper_golem_statue", "minecraft:copper_golem_statue"),
        (":bee_nest", "minecraft:beehive"),
        (":moving_piston", "minecraft:piston"),
        (":spawner", "minecraft:mob_spawner"),
        (":suspicious_sand", "minecraft:brushable_block"),
        (":suspicious_gravel", "minecraft:brushable_block"),
    ];
    if !block_name.starts_with("minecraft:") || block_name == "minecraft:piston_head" {
        return None;
    }
    BY_ENDING.iter().find(|(ending, _)| block_name.ends_with(ending)).map(|&(_, id)| id)
}

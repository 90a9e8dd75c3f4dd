use keel_adapters::{Adapters, Boarding, Passive, Unsupported};
use keel_voxel::StateId;

use crate::{
    host::{TABLE, key, stack},
    scene::Scene,
};

/// For a host that ticks what vanilla does. A foreign block is a block entity that does not tick.
fn board(adapters: &Adapters, text: &str) -> Result<(), Unsupported> {
    let mut table = TABLE.clone();
    let state = table.intern(text).unwrap();
    let has_payload = table.has_block_entity(state) || !table.is_vanilla(state);
    adapters.support(Boarding { state, has_payload, ticks: table.ticks(state) }, &table)
}

#[test]
fn plain_blocks_inventories_decorations_and_adapted_machines_board() {
    let adapters = Adapters::vanilla();
    let blocks = "stone water piston chest trapped_chest waxed_copper_chest barrel shulker_box \
        red_shulker_box dispenser oak_sign oak_wall_hanging_sign blue_wall_banner red_bed \
        skeleton_skull player_wall_head lectern bell hopper furnace smoker keel:counter";
    for block in blocks.split(' ') {
        assert_eq!(board(&adapters, block), Ok(()), "{block}");
    }
}

#[test]
fn a_ticker_with_no_adapter_is_refused_by_name_in_every_set() {
    for adapters in [Adapters::vanilla(), Adapters::passive(), Adapters::default()] {
        let refusal = board(&adapters, "spawner").unwrap_err();
        assert_eq!(refusal.to_string(), "minecraft:spawner ticks and has no adapter");
    }
    let hopper = Unsupported::Ticker("minecraft:hopper".into());
    assert_eq!(board(&Adapters::default(), "hopper[facing=east]"), Err(hopper));
}

#[test]
fn an_unknown_block_entity_boards_only_where_unticked_ones_are_carried() {
    for block in ["ships:iron_door", "minecraft:command_block"] {
        assert_eq!(board(&Adapters::vanilla(), block), Err(Unsupported::BlockEntity(block.into())));
        assert_eq!(board(&Adapters::vanilla().carrying_unticked(), block), Ok(()));
        assert_eq!(board(&Adapters::passive(), block), Ok(()));
    }
}

#[test]
fn a_later_registration_opts_a_block_in_but_never_a_moving_piston_or_a_nameless_state() {
    let mut adapters = Adapters::vanilla();
    assert!(board(&adapters, "beacon").is_err());
    adapters.register_matching(|_| true, Passive);
    assert_eq!(board(&adapters, "beacon"), Ok(()));
    assert_eq!(board(&adapters, "moving_piston"), Err(Unsupported::MovingPiston));
    let nameless = Boarding { state: StateId(u32::MAX), has_payload: false, ticks: false };
    assert_eq!(adapters.support(nameless, &*TABLE), Err(Unsupported::Unnamed(nameless.state)));
}

#[test]
fn only_registered_attachments_are_known() {
    let mut adapters = Adapters::vanilla();
    adapters.register_attachment(key("owner"));
    assert!(adapters.knows_attachment(&key("owner")) && !adapters.knows_attachment(&key("paint")));
}

#[test]
fn in_the_passive_set_nothing_runs_but_inventories_open() {
    let blocks = [
        ([0, 1, 0], "hopper"),
        ([0, 0, 0], "furnace"),
        ([1, 0, 0], "keel:counter"),
        ([2, 0, 0], "lever"),
        ([5, 0, 0], "redstone_lamp[lit=true]"),
    ];
    let mut scene = Scene::with(Adapters::passive(), &blocks);
    assert!(scene.machinery.is_idle());
    scene.fill([0, 1, 0], 0, stack("raw_iron", 3));
    scene.fill([0, 0, 0], 1, stack("coal", 3));
    scene.set([4, 0, 0], "stone");
    let before = scene.carrier.clone();
    assert!(!scene.use_block([2, 0, 0]));
    scene.tick(20);
    assert_eq!(scene.carrier, before);
}

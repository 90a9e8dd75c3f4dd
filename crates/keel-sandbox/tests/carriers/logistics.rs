//! Items, fluid and energy that cross between carriers, the world and players.

use std::assert_matches;

use keel_adapters::Fluid;

use crate::yard::*;

fn yard() -> Yard {
    let mut yard = Yard::new().around([0; 3]);
    yard.join(PLAYER, &overworld(), vec(0.0, 70.0, 0.0)).unwrap();
    yard
}

fn pocket(yard: &Yard) -> u32 {
    yard.game.player(PLAYER).unwrap().slots.iter().flatten().map(|stack| stack.count).sum()
}

#[test]
fn a_menu_does_not_outlive_assembly_or_disassembly() {
    let mut yard = yard();
    yard.stock([0, 64, 0], "chest", [stack("coal", 64)]);
    let ashore = yard.game.block_id(&overworld(), BlockPos::new(0, 64, 0)).unwrap();
    yard.open_menu(PLAYER, ashore.clone()).unwrap();
    let id = yard.lift([0, 64, 0], [0, 64, 0]);
    yard.save().unwrap();
    let stale = Error::from(Refusal::StaleBlock(ashore.pos));
    assert_eq!(
        (yard.take_from_menu(PLAYER, 0, 32), yard.has_written()),
        (Err(stale.clone()), false)
    );

    let aboard = yard.cell_id(id, [0; 3]);
    yard.open_menu(PLAYER, aboard).unwrap();
    assert_eq!(yard.take_from_menu(PLAYER, 0, 4), Ok(4));
    yard.land(id).unwrap();
    assert_eq!(yard.take_from_menu(PLAYER, 0, 32), Err(Refusal::StaleCarrier.into()));
    // The chest is back where it was, but is not the same one.
    assert_eq!(yard.open_menu(PLAYER, ashore), Err(stale));
    assert_eq!((pocket(&yard), yard.items()), (4, 64));
}

#[test]
fn a_cell_that_is_mined_and_placed_again_is_another_cell() {
    let mut yard = yard();
    yard.set([1, 64, 0], "stone");
    yard.stock([0, 64, 0], "barrel", [stack("coal", 9)]);
    let id = yard.lift([0, 64, 0], [1, 64, 0]);
    let (old, barrel) = (yard.cell_id(id, [0; 3]), yard.cell("barrel", None));
    yard.ask(|server, host| {
        server.mine(host, GAME, old, Spoils::Drop).unwrap();
        let new = server.place(host, GAME, id, old.pos, &barrel).unwrap();
        assert_ne!(new.epoch, old.epoch);
        assert_eq!(server.mine(host, GAME, old, Spoils::Drop), Err(Refusal::StaleBlock(old.pos)));
        assert_eq!(server.use_cell(host, GAME, old), Err(Refusal::StaleBlock(old.pos)));
    });
}

#[test]
fn only_what_fits_leaves_the_source() {
    let mut yard = yard();
    yard.stock([0, 64, 0], "chest", [stack("coal", 64), stack("apple", 10), stack("coal", 64)]);
    let full = [
        stack("coal", 60),
        stack("stone", 64),
        stack("stone", 64),
        stack("stone", 64),
        stack("apple", 61),
    ];
    yard.stock([8, 64, 0], "hopper", full);
    let id = yard.lift([0, 64, 0], [0, 64, 0]);
    let chest = Endpoint::Cell(yard.cell_id(id, [0; 3]), Reach::All);
    let hopper = yard.game.block_id(&overworld(), BlockPos::new(8, 64, 0)).unwrap();
    let (hopper, before) = (Endpoint::Block(hopper, Reach::All), yard.items());
    assert_eq!(yard.ask(|server, host| server.move_items(host, GAME, &chest, &hopper, 500)), Ok(7));
    assert_eq!(yard.ask(|server, host| server.move_items(host, GAME, &chest, &hopper, 500)), Ok(0));
    yard.restart();
    assert_eq!(yard.items(), before);
}

#[test]
fn random_moves_between_every_kind_of_holder_keep_every_item() {
    let (mut yard, mut rng) = (yard(), fastrand::Rng::with_seed(3));
    let mut ends = vec![Endpoint::Inventory(Holder::Player(PLAYER))];
    for (x, block) in (0..).step_by(9).zip(["chest", "dropper", "barrel", "dispenser"]) {
        let stacks =
            [stack("stone", 64), stack("egg", 16), stack("iron_sword", 1), stack("stone", 33)];
        yard.stock([x, 64, 0], block, stacks);
        for reach in [Reach::All, Reach::Slot(1)] {
            ends.push(match yard.game.block_id(&overworld(), BlockPos::new(x, 64, 0)) {
                Ok(block) if x > 9 => Endpoint::Block(block, reach),
                _ => {
                    let id = yard.try_lift([x, 64, 0], [x, 64, 0]);
                    let id = id.unwrap_or_else(|_| *yard.server.carriers().last().unwrap());
                    Endpoint::Cell(yard.cell_id(id, [0; 3]), reach)
                }
            });
        }
    }
    let (before, mut total) = (yard.census().unwrap(), 0);
    for _ in 0..400 {
        let (from, to, most) =
            (rng.choice(&ends).unwrap(), rng.choice(&ends).unwrap(), rng.u32(..90));
        let moved = yard.ask(|server, host| server.move_items(host, GAME, from, to, most)).unwrap();
        assert!(moved <= most);
        total += moved;
        assert_eq!(yard.census().unwrap(), before);
    }
    assert!(total > 2000, "only {total} items moved");
}

#[test]
fn fluid_and_energy_cross_under_one_transaction() {
    let mut yard = yard();
    let water = |amount| Some(Fluid { kind: key("minecraft:water"), amount });
    for (x, amount, energy) in [(0, 9000, 700), (4, 15_000, 99_900)] {
        let tank =
            yard.cell("keel:tank", Some(Holdings { fluid: water(amount), ..Holdings::default() }));
        let battery = yard.cell("keel:battery", Some(Holdings { energy, ..Holdings::default() }));
        yard.put([x, 64, 0], tank);
        yard.put([x, 64, 1], battery);
    }
    let id = yard.lift([0, 64, 0], [0, 64, 1]);
    let aboard = [0, 1].map(|z| Target::from(yard.cell_id(id, [0, 0, z])));
    let ashore = [0, 1]
        .map(|z| Target::from(yard.game.block_id(&overworld(), BlockPos::new(4, 64, z)).unwrap()));
    let unload = |server: &mut Server, host: &mut dyn Host| {
        let fluid = server.move_fluid(host, GAME, &aboard[0], &ashore[0], u64::MAX)?;
        Ok((fluid, server.move_energy(host, GAME, &aboard[1], &ashore[1], 500)?))
    };
    let abandoned = yard.ask(|server, host| {
        server.transaction(host, |server, host| {
            unload(server, host).and(Err::<(), _>(Refusal::NoRoom))
        })
    });
    assert_matches!(abandoned, Err(Refusal::NoRoom));
    assert_eq!(yard.ask(unload), Ok((1000, 100)));
    assert_eq!(
        (yard.holdings(id, [0; 3]).fluid, yard.holdings(id, [0, 0, 1]).energy),
        (water(8000), 600)
    );
}

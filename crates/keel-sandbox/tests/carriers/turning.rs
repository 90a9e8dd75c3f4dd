//! Carriers that are set down turned.

use std::assert_matches;

use crate::yard::*;

fn turn_and_land(yard: &mut Yard, min: [i32; 3], max: [i32; 3]) {
    let id = yard.lift(min, max);
    let states = |yard: &Yard| Vec::from_iter(yard.carrier(id).cells().map(|cell| cell.state));
    let carried = states(yard);
    yard.quarter_turn(id);
    assert_eq!(states(yard), carried);
    yard.land(id).unwrap();
}

#[track_caller]
fn assert_has(yard: &mut Yard, pos: [i32; 3], parts: &[&str]) {
    let name = yard.name_at(pos);
    assert!(parts.iter().all(|part| name.contains(part)), "{name} at {pos:?} lacks {parts:?}");
}

#[test]
fn twenty_stairs_land_in_one_line_across_a_chunk_border() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([-3, 64, 5], [16, 64, 5], "oak_stairs[facing=east,half=top,shape=outer_left]");
    turn_and_land(&mut yard, [-3, 64, 5], [16, 64, 5]);
    assert_eq!(yard.blocks([-4, 63, -15], [17, 65, 6]).len(), 20);
    for n in 0..20 {
        assert_has(&mut yard, [-3, 64, 5 - n], &["facing=north", "half=top", "shape=outer_left"]);
    }
}

#[test]
fn rails_keep_their_layout_and_four_turns_restore_them() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([0, 64, 0], [5, 64, 0], "stone");
    let shapes = [(0, "north_south"), (1, "north_south"), (3, "south_east"), (5, "ascending_east")];
    shapes.iter().for_each(|(x, shape)| yard.set([*x, 65, 0], &format!("rail[shape={shape}]")));
    let before = yard.blocks([-5, 64, -5], [5, 65, 5]);

    turn_and_land(&mut yard, [0, 64, 0], [5, 65, 0]);
    for (z, shape) in
        [(0, "east_west"), (-1, "east_west"), (-3, "north_east"), (-5, "ascending_north")]
    {
        assert_has(&mut yard, [0, 65, z], &[&format!("shape={shape}")]);
    }
    for _ in 0..3 {
        let all = Selection::Box(BlockPos::new(-5, 64, -5), BlockPos::new(5, 65, 5));
        let assembly =
            Assembly { origin: Some(BlockPos::new(0, 64, 0)), ..Assembly::new(overworld(), all) };
        let id = yard.ask(|server, host| server.assemble(host, GAME, &assembly)).unwrap();
        yard.quarter_turn(id);
        yard.land(id).unwrap();
    }
    assert_eq!(yard.blocks([-5, 64, -5], [5, 65, 5]), before);
}

#[test]
fn signs_turn_and_keep_their_text() {
    let mut yard = Yard::new().around([0; 3]);
    let mut text = keel_builds::BlockEntity::empty("minecraft:oak_sign");
    text.set_string("Text1", "All aboard").unwrap();
    let text = text.encode().unwrap();
    for (x, state) in
        (0..).zip(["oak_sign[rotation=0]", "oak_sign[rotation=5]", "oak_wall_sign[facing=north]"])
    {
        let sign = yard.cell(state, None).with_payload(text.clone());
        yard.put([x, 64, 0], sign);
    }
    turn_and_land(&mut yard, [0, 64, 0], [2, 64, 0]);
    for (z, heading) in [(0, "rotation=12,"), (-1, "rotation=1,"), (-2, "facing=west")] {
        assert_has(&mut yard, [0, 64, z], &[heading]);
        assert_eq!(yard.at([0, 64, z]).unwrap().payload, Some(text.clone()));
    }
}

#[test]
fn a_double_chest_keeps_each_stack_in_its_slot() {
    let mut yard = Yard::new().around([0; 3]);
    yard.stock([0, 64, 0], "chest[facing=north,type=left]", (1..=27).map(|n| stack("coal", n)));
    yard.stock([1, 64, 0], "chest[facing=north,type=right]", (28..=54).map(|n| stack("coal", n)));
    let slots = |yard: &mut Yard| {
        let chest = yard.game.block_id(&overworld(), BlockPos::new(0, 64, 0)).unwrap();
        yard.ask(|server, host| server.items(host, GAME, &Endpoint::Block(chest, Reach::All)))
            .unwrap()
    };
    let before = slots(&mut yard);
    assert_eq!(before.iter().flatten().count(), 54);
    turn_and_land(&mut yard, [0, 64, 0], [1, 64, 0]);
    assert_has(&mut yard, [0, 64, 0], &["facing=west", "type=left"]);
    assert_has(&mut yard, [0, 64, -1], &["facing=west", "type=right"]);
    assert_eq!(slots(&mut yard), before);
}

#[test]
fn a_door_and_a_bed_turn_about_the_vertical_and_refuse_to_lie_on_their_sides() {
    let mut yard = Yard::new().around([0; 3]);
    yard.set([0, 64, 0], "oak_door[facing=east,half=lower,hinge=right]");
    yard.set([0, 65, 0], "oak_door[facing=east,half=upper,hinge=right]");
    yard.set([2, 64, 0], "red_bed[facing=east,part=foot]");
    yard.set([3, 64, 0], "red_bed[facing=east,part=head]");
    let id = yard.lift([0, 64, 0], [3, 65, 0]);
    let roll =
        |degrees: f64| Step::new(Vec3::zeros(), Vec3::x() * degrees.to_radians(), &Limits::DEFAULT);
    yard.sail(id, roll(5.0).unwrap(), 18);
    assert_matches!(yard.land(id), Err(Refusal::Unturnable(..)));
    assert_eq!((yard.blocks([-4, 60, -4], [4, 68, 4]), yard.world().drops()), (vec![], vec![]));

    yard.sail(id, roll(-5.0).unwrap(), 18);
    yard.quarter_turn(id);
    yard.land(id).unwrap();
    assert_has(&mut yard, [0, 64, 0], &["facing=north", "half=lower", "hinge=right"]);
    assert_has(&mut yard, [0, 65, 0], &["facing=north", "half=upper", "hinge=right"]);
    assert_has(&mut yard, [0, 64, -2], &["facing=north", "part=foot"]);
    assert_has(&mut yard, [0, 64, -3], &["facing=north", "part=head"]);
}

#[test]
fn docking_reaches_the_nearest_grid_pose_from_any_pose_and_pivot() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = |size: f64| Vec3::from_fn(|_, _| (rng.f64() - 0.5) * size);
    for trial in 0..40 {
        let x = if trial % 2 == 0 { 0 } else { 29_999_000 };
        let mut yard = Yard::new().around([x, 0, 0]);
        let id = yard.raft([x, 64, 0], [x + 9, 65, 2]);
        let start = vec(x.into(), 100.0, 0.0) + random(4.0);
        let pose =
            Pose::new(start, random(8.0), Rotation::from_turn(random(6.0)).unwrap()).unwrap();
        yard.send(id, &overworld(), pose).unwrap();
        let mut ticks = 0;
        while let Some(step) = docking_step(yard.carrier(id), &Limits::DEFAULT).unwrap() {
            yard.sail(id, step, 1);
            ticks += 1;
            // No orientation is more than 63° from a cube rotation.
            assert!(ticks <= 13, "trial {trial}");
        }
        assert!((yard.position(id) - start).amax() <= 0.5 + 1e-6, "trial {trial}");
        assert_eq!(yard.land(id), Ok(()), "trial {trial}");
    }
}

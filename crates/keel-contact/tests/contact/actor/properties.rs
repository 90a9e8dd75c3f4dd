//! Random scenes, judged by the oracle, at the origin and at the world border.

use fastrand::Rng;
use keel_contact::Obstacle;
use proptest::prelude::*;

use super::*;
use crate::random::*;

fn anywhere(rng: &mut Rng) -> ([i32; 3], Vec3) {
    let offset = [[0; 3], [FAR, 100, -FAR]][rng.usize(..2)];
    (offset, offset.map(f64::from).into())
}

fn any_size(rng: &mut Rng, feet: Vec3) -> Aabb {
    let (width, height) =
        [(0.6, 1.8), (0.6, 1.8), (0.25, 0.25), (1.4, 0.9), (1.0, 1.0)][rng.usize(..5)];
    Aabb::standing(feet, width, height).unwrap()
}

/// Terrain and two ships in a jumble, and an actor that is clear of them.
fn jumble(rng: &mut Rng) -> (World, Aabb) {
    loop {
        let (offset, origin) = anywhere(rng);
        let mut world = World::of(&clumps(rng, 20, 4).moved_by(offset));
        for _ in 0..2 {
            world = world.with(&clumps(rng, 25, 4), any_pose(rng, origin), any_step(rng));
        }
        let feet = origin + direction(rng) * 2.0;
        let actor = any_size(rng, feet);
        if world.separation(&actor) >= 0.0 {
            return (world, actor);
        }
    }
}

fn check_support(world: &World, actor: &Aabb, support: &Support) {
    let (blocks, pose) = match support.obstacle {
        Obstacle::Terrain => (&world.terrain_blocks, Pose::IDENTITY),
        Obstacle::Body(id) => {
            let ship = &world.ships[id.as_u128() as usize];
            (&ship.blocks, ship.pose)
        }
    };
    let (body, point) = (oracle_body(blocks, &pose, &Step::STILL), support.point);
    assert!(keel_oracle::distance_to_cell(body, support.cell.to_array(), 0.0, point.into()) < 1e-6);
    let resting = moved_by(actor, Vec3::y() * -support.gap);
    assert_near(point, point.sup(&resting.min()).inf(&resting.max()), 2e-5);
    assert!(support.normal.y > 0.707 && (support.normal.norm() - 1.0).abs() < 1e-12);
    assert!(world.separation(&resting).abs() < 1e-6);
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_move_ends_in_nothing_and_stops_only_at_something(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (mut world, mut actor) = jumble(rng);
        for _ in 0..30 {
            let wish = (direction(rng) - Vec3::y() * 0.3) * [0.1, 0.4, 3.0][rng.usize(..3)];
            let stepping = if rng.bool() { WALKING } else { Stepping::NEVER };
            let moved = world.move_box(&actor, wish, stepping);
            if (moved.displacement - wish).amax() > 1e-6 {
                prop_assert!(world.separation(&actor) <= wish.abs().sum().min(1.0));
            }
            actor = moved_by(&actor, moved.displacement);
            prop_assert!(world.separation(&actor) > -1e-6);
            for support in moved.support.iter().chain(&world.support(&actor, 2.0)) {
                check_support(&world, &actor, support);
            }
        }
    }

    #[test]
    fn a_move_is_whole_if_its_path_is_clear_and_never_if_it_is_blocked(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (mut world, actor) = jumble(rng);
        world.ships.iter_mut().for_each(|ship| ship.step = Step::STILL);
        for _ in 0..10 {
            let wish = direction(rng) * between(rng, 0.0, 3.0);
            let [x, y, z] = [0, 1, 2].map(|axis| Vec3::ith(axis, wish[axis]));
            let corner = if wish.x.abs() < wish.z.abs() { z } else { x };
            // Whether the straight path meets something, and whether vanilla's does.
            let meets = |depth: f64| {
                let leg = |from: Vec3, to: Vec3| world.meets(&moved_by(&actor, from), to - from, depth);
                let vertical = leg(Vec3::zeros(), y);
                [vertical || leg(y, wish), vertical || leg(y, y + corner) || leg(y + corner, wish)]
            };
            let (is_clear, is_blocked) = (meets(1e-8) == [false; 2], meets(1e-5) == [true; 2]);
            let moved = world.move_box(&actor, wish, Stepping::NEVER);
            let is_whole = (moved.displacement - wish).amax() < 1e-12;
            prop_assert!(if is_whole { !is_blocked } else { !is_clear }, "{wish:?} {moved:?}");
        }
    }

    #[test]
    fn an_actor_is_pushed_if_and_only_if_something_moves_into_it(seed: u64) {
        let (mut world, actor) = jumble(&mut Rng::with_seed(seed));
        let is_left_alone = world.carry(&actor, None, &[]) == Carry::Free(Carried::default());
        // A corner may graze an actor between two strides.
        let depth = if is_left_alone { (actor.max() - actor.min()).min() / 16.0 } else { 1e-8 };
        prop_assert_eq!(world.meets(&actor, Vec3::zeros(), depth), !is_left_alone);
    }

    #[test]
    fn a_lone_pane_at_the_hard_caps_neither_crushes_nor_passes_an_actor(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (_, origin) = anywhere(rng);
        let pane = Cells::of(cuboid([-40, -1, -40], [40, -1, 40]), &shape(&[[0.0, 0.9375, 0.0, 1.0, 1.0, 1.0]]));
        let pose = any_pose(rng, origin);
        let mut world = World::of_ship(&pane, pose, Step::STILL);
        let over = pose.world_from_local(direction(rng) * 6.0 + Vec3::y() * 8.0);
        let mut actor = any_size(rng, over);
        for _ in 0..2 {
            let up = world.ships[0].pose.rotation().matrix() * Vec3::y();
            let turn = direction(rng) * 45f64.to_radians();
            world.ships[0].step = step((up + direction(rng) * 0.7).normalize() * 8.0, turn);
            let (carried, fractions) = world.sail(&actor, rng.bool().then_some(DECK));
            actor = moved_by(&actor, carried.displacement);
            prop_assert_eq!(fractions, [1.0]);
            prop_assert!(world.on_deck((actor.min() + actor.max()) / 2.0).y > 0.0);
            prop_assert!(world.separation(&actor) > -1e-6);
        }
    }

    #[test]
    fn a_rider_that_nothing_touches_goes_where_its_deck_takes_its_feet(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (_, origin) = anywhere(rng);
        let mut world = World::of_ship(&floor(1), any_pose(rng, origin), any_step(rng));
        let local = direction(rng) * between(rng, 6.0, 200.0);
        let mut walker = Walker::new(world.ships[0].pose.world_from_local(local));
        world.ride(&mut walker, Some(DECK));
        assert_near(world.on_deck(walker.feet), local, 2e-8);
    }

    #[test]
    fn a_fall_agrees_with_a_sweep_up_to_the_first_contact(seed: u64) {
        let (mut world, actor) = jumble(&mut Rng::with_seed(seed));
        world.ships.iter_mut().for_each(|ship| ship.step = Step::STILL);
        let fall = Vec3::y() * -6.0;
        let sweep = world.ask(|it, scene| it.sweep_box(&MovingBox::new(actor, fall).unwrap(), scene));
        let moved = world.move_box(&actor, fall, WALKING);
        match sweep {
            keel_contact::Sweep::Blocked(hit) if hit.normal.y < std::f64::consts::FRAC_1_SQRT_2 => {
                prop_assert!(moved.displacement.y <= fall.y * hit.fraction + 1e-6);
            }
            _ => assert_near(moved.displacement, fall * sweep.fraction(), 1e-6),
        }
    }

    #[test]
    fn carrying_leaves_an_actor_in_nothing(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (mut world, mut actor) = jumble(rng);
        let deck = rng.bool().then_some(DECK);
        for _ in 0..8 {
            actor = moved_by(&actor, world.sail(&actor, deck).0.displacement);
            prop_assert!(world.separation(&actor) > -1e-6);
            actor = moved_by(&actor, world.move_box(&actor, direction(rng), WALKING).displacement);
            world.ships.iter_mut().for_each(|ship| ship.step = any_step(rng));
        }
    }

    #[test]
    fn nothing_leaves_a_cage_of_thin_panes(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (offset, origin) = anywhere(rng);
        // The cage is no obstacle to the terrain or the other ship here, so they cut through it.
        let mut world = World::of(&clumps(rng, 30, 9).moved_by(offset))
            .with(&cage(2, 4), any_pose(rng, origin), Step::STILL)
            .with(&clumps(rng, 10, 5), any_pose(rng, origin), Step::STILL);
        let middle = world.ships[0].pose.world_from_local(Vec3::y() * 2.0);
        let mut actor = any_size(rng, middle - Vec3::y() * 0.5);
        for _ in 0..10 {
            world.ships.iter_mut().for_each(|ship| ship.step = any_step(rng));
            actor = moved_by(&actor, world.sail(&actor, rng.bool().then_some(DECK)).0.displacement);
            let wish = direction(rng) * [0.5, 20.0][rng.usize(..2)];
            actor = moved_by(&actor, world.move_box(&actor, wish, WALKING).displacement);
            let centre = world.on_deck((actor.min() + actor.max()) / 2.0);
            prop_assert!((centre - Vec3::y() * 2.0).amax() < 2.0, "{centre:?}");
        }
    }

    #[test]
    fn answers_do_not_depend_on_the_order_of_bodies(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (mut world, actor) = jumble(rng);
        let moving = MovingBox::new(actor, direction(rng) * 3.0).unwrap();
        world.ask(|collider, scene| {
            let bodies = [scene.bodies[1], scene.bodies[0]];
            let [first, second] = [*scene, Scene { bodies: &bodies, ..*scene }].map(|scene| {
                (collider.move_box(&moving, WALKING, &scene), collider.carry_box(&actor, Some(DECK), &scene, &[]))
            });
            assert_eq!(first, second);
        });
    }

    #[test]
    fn every_instruction_set_moves_and_carries_alike(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (mut world, actor) = jumble(rng);
        let wish = direction(rng) - Vec3::y() * 3.0;
        let mut answers = Vec::from_iter(crate::oracle::levels().map(|level| {
            world.collider = Collider::with_simd(level);
            (world.move_box(&actor, wish, WALKING), world.carry(&actor, Some(DECK), &[]))
        }));
        answers.dedup();
        prop_assert_eq!(answers.len(), 1);
    }

    #[test]
    fn the_cells_within_a_radius_are_the_oracles(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (mut world, actor) = jumble(rng);
        let (centre, radius) = (actor.min(), between(rng, 0.0, 4.0));
        let found = world.ask(|it, scene| it.cells_within(centre, radius, scene).unwrap().to_vec());
        let ships = world.ships.iter().zip(0..).map(|(it, id)| (Obstacle::Body(Uuid::from_u128(id)), &it.blocks, it.pose));
        let mut expected = Vec::new();
        for (obstacle, blocks, pose) in [(Obstacle::Terrain, &world.terrain_blocks, Pose::IDENTITY)].into_iter().chain(ships) {
            for cell in blocks.chunk_by(|a, b| a.cell == b.cell) {
                let body = oracle_body(cell, &pose, &Step::STILL);
                let distance = keel_oracle::distance_to_cell(body, cell[0].cell, 0.0, centre.into());
                expected.extend((distance <= radius).then_some((obstacle, cell[0].cell, distance)));
            }
        }
        prop_assert_eq!(found.len(), expected.len());
        for (near, (obstacle, cell, distance)) in found.iter().zip(expected) {
            prop_assert_eq!((near.obstacle, near.cell.to_array()), (obstacle, cell));
            prop_assert!((near.distance - distance).abs() < 1e-8);
        }
    }
}

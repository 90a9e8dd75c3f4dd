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
    assert!(separation(&resting, blocks, &pose).abs() < 1e-6);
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
    fn a_fall_agrees_with_a_sweep_up_to_the_first_contact(seed: u64) {
        let (mut world, actor) = jumble(&mut Rng::with_seed(seed));
        world.ships.iter_mut().for_each(|ship| ship.step = Step::STILL);
        let fall = Vec3::y() * -6.0;
        let sweep = world.ask(|it, scene| it.sweep_box(&MovingBox::new(actor, fall).unwrap(), scene));
        let moved = world.move_box(&actor, fall, WALKING);
        match sweep {
            keel_contact::Sweep::Blocked(hit) if hit.normal.y < 0.7 => {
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

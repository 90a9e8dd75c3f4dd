//! Unavailable terrain, budgets, bad values and allocation.

use keel_contact::{GeometryError, Halt, WalkError, Work};
use keel_voxel::Unavailable;

use super::*;

#[test]
fn unavailable_terrain_stops_a_walker_and_a_rider_before_they_reach_it() {
    let mut world = World::of(&floor(20)).with(&floor(1), at(8.0, 4.0, 8.0), slide(8.0, 0.0, 0.0));
    let section = pos(16, 0, 8).section();
    world.terrain.set_available(section, false);
    let halt = Halt::Unavailable(Unavailable(section));

    let before = Walker { velocity: Vec3::x(), ..Walker::new(vec(15.0, 0.0, 8.0)) };
    let mut walker = before;
    let tick = world.ask(|collider, scene| walker.tick(&towards(Vec3::x()), 0.6, collider, scene));
    assert_eq!((tick, walker), (Err(WalkError::Halted(halt)), before));

    let rider = player(vec(8.5, 4.0, 8.5));
    world.ask(|collider, scene| {
        assert_eq!(collider.carry_box(&rider, Some(DECK), scene, &[]), Err(halt));
        assert!(collider.carry_box(&rider, Some(DECK), scene, &[0.5]).is_ok());
    });
}

#[test]
fn a_budget_one_short_gives_no_answer() {
    let mut world =
        World::of(&patchwork(9)).with(&cage(1, 3), Pose::IDENTITY, slide(4.0, 0.0, 0.0));
    let actor = moving_box(Vec3::zeros(), vec(0.6, 1.8, 0.6), vec(1.0, -0.1, 0.3));
    let inside = player(Vec3::zeros());
    world.ask(|collider, scene| {
        let mut needs_all_it_spent = |query: &dyn Fn(&mut Collider) -> Option<Halt>| {
            collider.budget = Work::DEFAULT_BUDGET;
            assert_eq!(query(collider), None);
            let spent = collider.spent();
            collider.budget = spent;
            assert_eq!(query(collider), None);
            collider.budget.boxes -= 1;
            assert_eq!(query(collider), Some(Halt::BoxBudget));
        };
        needs_all_it_spent(&|it| it.move_box(&actor, WALKING, scene).err());
        needs_all_it_spent(&|it| it.carry_box(&inside, None, scene, &[]).err());
        needs_all_it_spent(&|it| it.support(&inside, 1.0, scene).err());
        needs_all_it_spent(&|it| it.cells_within(Vec3::zeros(), 3.0, scene).err());
        collider.budget = Work { iterations: 5, ..Work::DEFAULT_BUDGET };
        assert_eq!(collider.carry_box(&inside, None, scene, &[]), Err(Halt::IterationBudget));
    });
}

#[test]
fn a_walker_refuses_bad_values() {
    let (still, input) = (Walker::new(Vec3::zeros()), towards(Vec3::z()));
    let refusal = |mut walker: Walker, input, friction| {
        walker.tick(&input, friction, &mut Collider::new(), &Scene::default()).unwrap_err()
    };
    let nowhere = Vec3::repeat(f64::NAN);
    assert_eq!(
        refusal(still, WalkInput { yaw_degrees: f32::NAN, ..input }, 0.6),
        WalkError::BadYaw
    );
    assert_eq!(refusal(still, input, f32::NAN), WalkError::BadFriction);
    assert_eq!(refusal(Walker::new(nowhere), input, 0.6), GeometryError::OutsideWorld.into());
    assert_eq!(
        refusal(Walker { velocity: nowhere, ..still }, input, 0.6),
        GeometryError::BadLength.into()
    );
}

#[test]
fn riding_an_open_level_deck_takes_one_search() {
    let mut world =
        World::of_ship(&floor(9), at(0.0, 64.0, 0.0), step(vec(0.6, 0.3, 0.0), yaw(5.0)));
    assert!(matches!(world.carry(&player(vec(5.0, 64.0, 5.0)), Some(DECK), &[]), Carry::Free(_)));
    let spent = world.collider.spent();
    assert!(spent.iterations == 1 && spent.boxes < 32, "{spent:?}");
}

#[test]
fn walking_riding_and_being_pushed_allocate_nothing_once_warm() {
    let pose = turned(vec(0.0, 1.0, 0.0), Vec3::zeros(), vec(0.1, 0.5, 0.0));
    let mut world =
        World::of(&patchwork(9)).with(&cage(2, 4), pose, step(Vec3::x(), vec(0.05, 0.05, 0.0)));
    let start = world.board(Vec3::zeros());
    world.ask(|collider, scene| {
        let mut run = || {
            let mut walker = start;
            for _ in 0..30 {
                walker.tick(&towards(vec(1.0, 0.0, 0.4)), 0.6, collider, scene).unwrap();
                for deck in [None, Some(DECK)] {
                    let carry = collider.carry_box(&walker.bounds().unwrap(), deck, scene, &[]);
                    assert!(matches!(carry, Ok(Carry::Free(_))));
                }
            }
        };
        run();
        assert_eq!(allocation_counter::measure(run).count_total, 0);
    });
}

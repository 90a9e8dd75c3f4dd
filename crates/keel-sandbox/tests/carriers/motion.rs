//! Carriers that step together.

use std::assert_matches;

use keel_model::CarrierError;
use keel_server::contact::{Obstacle, Work};

use crate::yard::*;

fn fractions(motions: Vec<Motion>) -> Vec<f64> {
    motions.into_iter().map(|motion| (motion.fraction * 1e6).round() / 1e6).collect()
}

/// Single blocks along X, in UUID order.
fn row<const N: usize>(xs: [i32; N]) -> (Yard, [CarrierId; N]) {
    let mut yard = Yard::new().around([0; 3]);
    let ids = xs.map(|x| yard.raft([x, 64, 0], [x, 64, 0]));
    (yard, ids)
}

#[test]
fn thin_shapes_do_not_pass_and_a_step_over_the_limit_is_refused() {
    let mut yard = Yard::new().around([0; 3]);
    yard.set([12, 64, 0], "oak_trapdoor[facing=west,open=true]");
    yard.set([13, 64, 0], "glass_pane[north=true,south=true]");
    let id = yard.lift([12, 64, 0], [12, 64, 0]);
    let excess = yard.ask(|server, host| server.drive(host, GAME, id, slide(1.01, 0.0, 0.0)));
    assert_matches!(excess, Err(Refusal::Carrier(CarrierError::Motion(_))));
    assert_eq!(yard.tick().unwrap().motions, []);
    assert_eq!(yard.drive(id, slide(1.0, 0.0, 0.0)).fraction, 0.4375);
}

#[test]
fn a_platform_slides_along_the_floor_and_wall_that_it_touches() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([-2, 63, -2], [40, 63, 9], "stone");
    yard.fill([-2, 64, -1], [40, 66, -1], "stone");
    let id = yard.raft([0, 64, 0], [3, 64, 3]);
    yard.sail(id, slide(0.25, 0.0, 0.0), 100);
    yard.sail(id, slide(0.0, 0.0, 0.25), 1);
    assert_eq!(yard.drive(id, slide(0.0, -0.25, 0.0)).fraction, 0.0);
    assert_eq!(yard.position(id), vec(25.0, 64.0, 0.25));
}

#[test]
fn a_pair_stops_at_its_first_contact_and_each_names_the_other() {
    let (mut yard, [west, east]) = row([0, 2]);
    let motions = yard.drive_all(&[(east, slide(-1.0, 0.0, 0.0)), (west, slide(0.25, 0.0, 0.0))]);
    let struck = |motion: &Motion| match motion.end {
        End::Blocked(hit) => (motion.carrier, hit.obstacle, hit.normal.x),
        _ => panic!("{motion:?}"),
    };
    assert_eq!(struck(&motions[0]), (west, Obstacle::Body(east.uuid), -1.0));
    assert_eq!(struck(&motions[1]), (east, Obstacle::Body(west.uuid), 1.0));
    assert_eq!(fractions(motions), [0.8, 0.8]);
}

#[test]
fn a_train_of_touching_carriers_moves_and_stops_as_one() {
    let (mut yard, ids) = row([2, 0, 1]);
    yard.set([5, 64, 0], "stone");
    let steps = ids.map(|id| (id, slide(0.8, 0.0, 0.0)));
    for expected in [1.0, 1.0, 0.5, 0.0] {
        assert_eq!(fractions(yard.drive_all(&steps)), [expected; 3]);
    }
}

#[test]
fn one_that_pushes_does_not_pin_one_that_leaves() {
    for xs in [[0, 1], [1, 0]] {
        let (mut yard, ids) = row(xs);
        let speeds = xs.map(|x| if x == 0 { 1.0 } else { 0.5 });
        let motions = yard.drive_all(&[0, 1].map(|it| (ids[it], slide(speeds[it], 0.0, 0.0))));
        assert_eq!(fractions(motions), xs.map(f64::from));
    }
}

#[test]
fn a_contact_that_an_earlier_stop_prevents_does_not_count() {
    let mut yard = Yard::new().around([0; 3]);
    yard.set([0, 64, 0], "stone_slab");
    yard.set([0, 64, 1], "stone_slab");
    let lid = yard.lift([0, 64, 0], [0, 64, 1]);
    let passer = yard.raft([-1, 65, 0], [-1, 65, 0]);
    let steps = [(lid, slide(0.0, 1.0, 0.0)), (passer, slide(1.0, 0.0, 0.0))];
    // The rising lid would strike the passer half way, but a ceiling stops it a little sooner.
    yard.sail(passer, slide(0.0, 0.25, 0.0), 1);
    yard.set([0, 65, 1], "stone");
    assert_eq!(fractions(yard.drive_all(&steps)), [0.5, 1.0]);
}

#[test]
fn touching_carriers_with_different_pivots_make_the_same_turn() {
    for x in [0, 29_999_000] {
        let mut yard = Yard::new().around([x, 0, 0]);
        let ids = [x, x + 6].map(|x| yard.raft([x, 64, 0], [x + 5, 64, 3]));
        let rigid = |yard: &Yard| {
            let (lead, ahead) = (yard.carrier(ids[0]).pose(), step(vec(0.1, 0.0, 0.0), 4.0));
            let pivot = yard.position(ids[1]).add_scalar(0.5);
            let carried =
                lead.advanced(&ahead, 1.0).unwrap().world_from_local(lead.local_from_world(pivot));
            [(ids[0], ahead), (ids[1], step(carried - pivot, 4.0))]
        };
        for tick in 0..200 {
            let steps = rigid(&yard);
            assert_eq!(fractions(yard.drive_all(&steps)), [1.0; 2], "tick {tick} at {x}");
        }
    }
}

#[test]
fn the_border_refuses_a_step_and_holds_back_what_follows() {
    let edge = keel_voxel::WORLD_BORDER;
    let mut yard = Yard::new().around([edge - 80, 0, 0]).around([edge, 0, 0]);
    let ids = [edge - 1, edge - 2].map(|x| yard.raft([x, 64, 0], [x, 64, 0]));
    let motions = yard.drive_all(&ids.map(|id| (id, slide(0.25, 0.0, 0.0))));
    assert_matches!(motions[0].end, End::Refused(_));
    assert_eq!(fractions(motions), [0.0; 2]);
    assert_eq!(fractions(yard.drive_all(&ids.map(|id| (id, slide(-1.0, 0.0, 0.0))))), [1.0; 2]);
}

#[test]
fn a_spent_quota_refuses_steps_and_every_carrier_has_its_turn() {
    let starved =
        |options: &mut Options| options.server.tick_work = Work { boxes: 1, iterations: 1 };
    let mut yard = Yard::with(starved).around([0; 3]);
    let ids = Vec::from_iter(
        cuboid([0; 3], [7, 0, 7])
            .map(|[x, _, z]| yard.raft([x * 6, 64, z * 6], [x * 6, 64, z * 6])),
    );
    let steps = Vec::from_iter(ids.iter().map(|&id| (id, slide(0.0, 1.0, 0.0))));
    for _ in 0..12 {
        let motions = yard.drive_all(&steps);
        assert_eq!(
            motions.iter().filter(|it| (it.fraction, &it.end) == (0.0, &End::Deferred)).count(),
            48
        );
    }
    assert!(ids.iter().all(|&id| yard.position(id).y == 67.0));
}

#[test]
fn a_query_that_runs_out_of_work_moves_nothing() {
    let mut yard = Yard::with(|options| options.server.query_work = Work::NONE).around([0; 3]);
    let id = yard.raft([0, 64, 0], [0, 64, 0]);
    assert_matches!(
        yard.drive(id, slide(1.0, 0.0, 0.0)),
        Motion { fraction: 0.0, end: End::Halted(_), .. }
    );
}

#[test]
fn a_pathfinder_is_warned_of_cells_and_of_where_they_are_going() {
    let mut yard = Yard::new().around([0; 3]);
    yard.set([0, 64, 0], "stone");
    yard.set([0, 64, 2], "stone");
    let id = yard.lift([0, 64, 0], [0, 64, 2]);
    let ask = |yard: &mut Yard, x: f64, z: f64, ticks| {
        let space = contact::Aabb::new(vec(x, 64.0, z), vec(x + 1.0, 66.0, z + 1.0)).unwrap();
        yard.ask(|server, host| server.carrier_in_the_way(host, &overworld(), space, ticks))
            .unwrap()
    };
    assert_eq!([ask(&mut yard, 0.0, 0.0, 0), ask(&mut yard, 0.0, 1.0, 9)], [Some(id), None]);
    yard.sail(id, slide(1.0, 0.0, 0.0), 1);
    let ahead = [(0.0, 25), (0.0, 35), (1.0, 35)].map(|(z, ticks)| ask(&mut yard, 32.0, z, ticks));
    assert_eq!(ahead, [None, Some(id), None]);
    yard.run(1);
    assert_eq!(ask(&mut yard, 32.0, 0.0, 35), None);
}

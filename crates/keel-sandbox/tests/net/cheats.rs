//! Claims that no honest client makes.

use std::assert_matches;

use keel_server::{CellHit, CellId, Claim, Pilot};

use crate::{harbour::*, raw::Raw};

fn aboard() -> (Harbour, CarrierId, Raw) {
    let mut harbour = Harbour::new();
    let barge = harbour.barge(3);
    harbour.underway.push((barge, step(vec(0.1, 0.0, 0.0), 0.0)));
    let raw = Raw::join(&mut harbour, vec(0.5, 71.0, 0.5));
    harbour.underway[0].1 = step(vec(0.5, 0.0, 0.0), 0.0);
    (harbour, barge, raw)
}

#[test]
fn a_move_through_a_carried_wall_is_refused_however_the_carrier_is_named() {
    for naming in 0..4 {
        let (mut harbour, barge, mut raw) = aboard();
        let mut end = harbour.footing(raw.id);
        for tick in 0..60 {
            end.feet.z += 0.2;
            let latest = raw.inner.carrier(barge.uuid).unwrap().pose_tick();
            let named = [Some(latest), None, Some(latest - tick % 2 * 15), Some(u64::MAX)][naming];
            let seen = Vec::from_iter(named.map(|tick| (barge.uuid, tick)));
            raw.claim(Claim { controls: WALK, seen, end });
            raw.run(&mut harbour, 1);
        }
        assert_matches!(harbour.member(raw.id).last_dispute, Some(Dispute::Elsewhere(8.0..)));
        let told = Footing::of(&raw.courses().last().unwrap().actor);
        for footing in [harbour.footing(raw.id), told] {
            assert!(
                footing.deck == Some(barge.uuid) && (footing.feet.z - 3.7).abs() < 1e-3,
                "{footing:?}"
            );
        }
    }
}

#[test]
fn strides_that_come_faster_than_ticks_gain_a_second_at_most() {
    let [honest, hasty] = [1, 10].map(|strides_per_tick| {
        let mut harbour = Harbour::new();
        let mut raw = Raw::join(&mut harbour, vec(0.5, 60.0, 0.5));
        for _ in 0..100 {
            (0..strides_per_tick).for_each(|_| raw.stride(WALK, harbour.footing(raw.id)));
            raw.run(&mut harbour, 1);
        }
        let is_too_fast = harbour.member(raw.id).last_dispute == Some(Dispute::TooFast);
        assert_eq!(is_too_fast, strides_per_tick > 1);
        harbour.footing(raw.id).feet.z
    });
    assert!(honest > 21.0 && hasty - honest <= 0.22 * f64::from(Pilot::PATIENCE_TICKS), "{hasty}");
}

#[test]
fn a_claimed_leap_moves_nobody() {
    let (mut harbour, _, mut raw) = aboard();
    let start = harbour.footing(raw.id);
    raw.stride(Controls::default(), Footing { feet: start.feet + vec(0.0, 0.0, 2.0), ..start });
    raw.run(&mut harbour, 1);
    assert_matches!(harbour.member(raw.id).last_dispute, Some(Dispute::Elsewhere(1.99..2.01)));
    assert_near(harbour.footing(raw.id).feet, start.feet, 1e-6);
}

#[test]
fn a_forged_support_holds_nobody_up() {
    let mut harbour = Harbour::new();
    let barge = harbour.barge(3);
    let mut raw = Raw::join(&mut harbour, vec(9.5, 60.0, 0.5));
    let (uuid, in_the_air) = (harbour.member(raw.id).uuid, vec(9.5, 71.0, 0.5));
    harbour.world().game.teleport(uuid, &overworld(), in_the_air).unwrap();
    for _ in 0..25 {
        let end = Footing { deck: Some(barge.uuid), feet: vec(9.5, 1.0, 0.5), on_ground: true };
        raw.stride(Controls::default(), end);
        raw.run(&mut harbour, 1);
    }
    assert_eq!(harbour.member(raw.id).last_dispute, Some(Dispute::Support));
    assert_eq!(
        harbour.footing(raw.id),
        Footing { deck: None, feet: vec(9.5, 60.0, 0.5), on_ground: true }
    );
}

#[test]
fn nobody_hangs_in_the_air_by_striding_seldom_or_never() {
    for ticks_between in [10, 70] {
        let mut harbour = Harbour::new();
        let mut raw = Raw::join(&mut harbour, vec(0.5, 60.0, 0.5));
        let uuid = harbour.member(raw.id).uuid;
        harbour.world().game.teleport(uuid, &overworld(), vec(0.5, 80.0, 0.5)).unwrap();
        for _ in 0..70 / ticks_between {
            raw.stride(Controls::default(), harbour.footing(raw.id));
            raw.run(&mut harbour, ticks_between);
        }
        assert_eq!(harbour.footing(raw.id).feet.y, 60.0);
    }
}

#[test]
fn ignoring_a_hull_does_not_let_it_pass_over_a_player() {
    let mut harbour = Harbour::new();
    harbour.fill([-16, 60, -3], [-11, 63, 3], "oak_planks");
    harbour.fill([-15, 60, -2], [-12, 62, 2], "air");
    let shed = harbour.lift([-16, 60, -3], [-11, 63, 3]);
    let mut raw = Raw::join(&mut harbour, vec(0.5, 60.0, 0.5));
    let end = harbour.footing(raw.id);
    harbour.underway.push((shed, step(Vec3::x(), 0.0)));
    for _ in 0..3 {
        raw.run(&mut harbour, 13);
        raw.claim(Claim { controls: Controls::default(), seen: Vec::new(), end });
    }
    raw.run(&mut harbour, 1);
    let wall = harbour.pose(shed).translation().x - 10.0;
    assert_near(harbour.footing(raw.id).feet, vec(wall + 0.3, 60.0, 0.5), 1e-3);
}

#[test]
fn a_hit_that_is_too_far_hidden_or_stale_is_refused() {
    let mut harbour = Harbour::new();
    harbour.build_barge(8);
    harbour.fill([-1, 71, 2], [1, 73, 2], "stone");
    harbour.chest([0, 71, 3], stack("diamond", 9));
    harbour.chest([7, 71, 0], stack("diamond", 9));
    harbour.chest([-2, 71, 0], stack("apple", 9));
    let barge = harbour.lift_barge(8);
    let id = harbour.join("Ada", Trust::Host, vec(0.5, 71.0, 0.5), lag(4, 1));
    harbour.underway.push((barge, step(Vec3::x(), 2.0)));
    harbour.run(30);
    let lid = |harbour: &Harbour, x, z| {
        let (carrier, pos) =
            (harbour.hub.sandbox.server.carrier(barge).unwrap(), BlockPos::new(x, 1, z));
        let point_local = keel_model::centre(pos) + vec(0.0, 0.375, 0.0);
        let (cell, revision) = (CellId::of(carrier, pos).unwrap(), carrier.revision());
        CellHit { cell, revision, point_local, face: Direction::Up }
    };
    let near = lid(&harbour, -2, 0);
    let forgeries = [
        (lid(&harbour, 7, 0), "out of reach"),
        (lid(&harbour, 0, 3), "in the way"),
        (CellHit { point_local: near.point_local, ..lid(&harbour, 7, 0) }, "out of reach"),
        (CellHit { face: Direction::West, ..near }, "out of reach"),
        (CellHit { revision: u64::MAX, ..near }, "has changed"),
        (
            CellHit { cell: CellId { epoch: keel_model::Epoch(77), ..near.cell }, ..near },
            "no longer",
        ),
    ];
    for (hit, words) in forgeries {
        assert_refused(harbour.ask(id, Request::Use(Spot::Cell(hit))), words);
    }
    assert_eq!(harbour.client(id).menu(), None);
    assert_eq!(harbour.ask(id, Request::Use(Spot::Cell(near))), Ok(Reply::Done));
}

#[test]
fn a_block_that_is_too_far_or_buried_is_not_mined() {
    let mut harbour = Harbour::new();
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 60.0, 0.5), lag(1, 0));
    let mine = |pos: [i32; 3], point| Request::Mine(Spot::Block(pos.into(), point, Direction::Up));
    assert_refused(harbour.ask(id, mine([7, 59, 0], vec(7.5, 60.0, 0.5))), "out of reach");
    assert_refused(harbour.ask(id, mine([7, 59, 0], vec(1.5, 60.0, 0.5))), "out of reach");
    assert_refused(harbour.ask(id, mine([1, 58, 0], vec(1.5, 59.0, 0.5))), "in the way");
    assert_refused(harbour.ask(id, mine([1, 60, 0], vec(1.5, 61.0, 0.5))), "no longer");
    assert_eq!(harbour.world().census().unwrap().total(), 0);
}

#[test]
fn a_passing_ship_is_hit_where_it_was_seen() {
    let mut harbour = Harbour::new();
    harbour.fill([-30, 61, 3], [-30, 61, 3], "gold_block");
    let target = harbour.lift([-30, 61, 3], [-30, 61, 3]);
    let id = harbour.join("Ada", Trust::Host, vec(0.5, 60.0, 0.5), lag(4, 0));
    harbour.underway.push((target, step(Vec3::x(), 0.0)));
    harbour.until(|it| matches!(it.client(id).aim(Vec3::z()), Some(Spot::Cell(_))));
    let spot = harbour.client(id).aim(Vec3::z()).unwrap();
    let number = harbour.client(id).request(Request::Mine(spot)).unwrap();
    harbour.run(4);
    assert!(harbour.pose(target).translation().x - 30.0 > 8.0, "it is out of reach by now");
    harbour.underway.clear();
    harbour.run(10);
    assert!(harbour.seat(id).events.contains(&Event::Answer(number, Ok(Reply::Done))));
}

#[test]
fn sitting_down_is_no_way_into_a_wall() {
    let mut harbour = Harbour::new();
    let barge = harbour.barge(2);
    let id = harbour.join("Ada", Trust::Guest, vec(0.5, 71.0, 0.5), lag(1, 0));
    let wall = harbour.aim(id, Some(barge), vec(3.0, 1.5, 0.5));
    assert_refused(harbour.ask(id, Request::Sit(wall)), "in the way");
}

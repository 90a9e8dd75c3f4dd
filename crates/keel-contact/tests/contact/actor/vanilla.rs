//! On terrain, and on a deck at a grid pose, movement is vanilla's.

use fastrand::Rng;
use keel_model::Rotation;
use proptest::prelude::*;

use super::*;
use crate::random::*;

const E: f64 = 1e-7;
type Corners = [Vec3; 2];

/// Vanilla's collision, written plainly over every cell's own boxes. It gathers those within
/// `slack` of its path, which is 0 in vanilla.
fn collide(boxes: &[Corners], actor: &Aabb, wish: Vec3, stepping: Stepping, slack: f64) -> Vec3 {
    let actor = [actor.min(), actor.max()];
    let touched = |[min, max]: Corners, stretch: Vec3, below: f64| {
        let min = min + stretch.inf(&Vec3::zeros()) - Vec3::y() * below;
        let max = max + stretch.sup(&Vec3::zeros());
        let (min, max) = (min.add_scalar(-slack), max.add_scalar(slack));
        Vec::from_iter(boxes.iter().copied().filter(|[lo, hi]| *lo < max && min < *hi))
    };
    let plain = slide_by_axes(&touched(actor, wish, 0.0), actor, wish);
    let landed = wish.y < 0.0 && plain.y != wish.y;
    if plain.xz() == wish.xz() || !(landed || stepping.on_ground) {
        return plain;
    }
    let drop = Vec3::y() * if landed { plain.y } else { 0.0 };
    let base = actor.map(|corner| corner + drop);
    let below = if landed { 0.0 } else { f64::from(1e-5_f32) };
    let near = touched(base, vec(wish.x, stepping.height.into(), wish.z), below);
    let mut heights = Vec::from_iter(near.iter().flatten().map(|at| (at.y - base[0].y) as f32));
    heights.retain(|&height| (0.0..=stepping.height).contains(&height) && height != plain.y as f32);
    heights.sort_by(f32::total_cmp);
    let mut steps =
        heights.iter().map(|&up| slide_by_axes(&near, base, vec(wish.x, up.into(), wish.z)));
    let further = steps.find(|step| step.xz().norm_squared() > plain.xz().norm_squared());
    further.map_or(plain, |step| step + drop)
}

fn slide_by_axes(boxes: &[Corners], actor: Corners, wish: Vec3) -> Vec3 {
    let mut done = Vec3::zeros();
    for axis in if wish.x.abs() < wish.z.abs() { [1, 2, 0] } else { [1, 0, 2] } {
        let ([min, max], mut distance) = (actor.map(|corner| corner + done), wish[axis]);
        for [lo, hi] in boxes {
            let beside = |other: usize| max[other] - E > lo[other] && min[other] + E < hi[other];
            let gap = if wish[axis] > 0.0 { lo[axis] - max[axis] } else { min[axis] - hi[axis] };
            if beside((axis + 1) % 3) && beside((axis + 2) % 3) && gap > -E && gap < distance.abs()
            {
                distance = if gap < E { 0.0 } else { gap.copysign(wish[axis]) };
            }
        }
        done[axis] = distance;
    }
    done
}

fn corners(cells: &Cells) -> Vec<Corners> {
    let place = |cell: [i32; 3], at: [f64; 3]| Vec3::from(cell.map(f64::from)) + Vec3::from(at);
    cells.blocks().iter().map(|it| [place(it.cell, it.min), place(it.cell, it.max)]).collect()
}

/// Runs random moves in rough country, each from where the last ended. Checks those whose answer
/// does not hang on whether a box within `rounding` of the path is gathered.
fn wander(seed: u64, rounding: f64, mut check: impl FnMut(&Cells, &Aabb, Vec3, Stepping, Vec3)) {
    let rng = &mut Rng::with_seed(seed);
    let offset = [[0; 3], [FAR, 64, -FAR]][rng.usize(..2)];
    let mut cells = floor(6).and(clumps(rng, 60, 4)).moved_by(offset);
    // As in vanilla's shapes, a corner is a binary fraction, so that placing it does not round.
    for own in cells.0.values_mut() {
        let boxes = own.boxes().iter().map(|part| {
            let ([a, b, c], [d, e, f]) = (part.min(), part.max());
            [a, b, c, d, e, f].map(|value| (value * 1024.0).round() / 1024.0)
        });
        *own = shape(&Vec::from_iter(boxes));
    }
    let boxes = corners(&cells);
    // Some start inside a block, which lets them pass while its neighbours do not.
    let mut feet = Vec3::from(offset.map(f64::from)) + direction(rng) * 2.0 + Vec3::y() * 2.0;
    for _ in 0..60 {
        let mut wish = direction(rng) * [0.1, 0.4, 1.5][rng.usize(..3)];
        match rng.u32(..6) {
            0 => wish[rng.usize(..3)] = 0.0,
            1..4 => wish.y = -0.0784,
            _ => {}
        }
        let stepping = Stepping { height: [0.6, 0.6, 1.0][rng.usize(..3)], on_ground: rng.bool() };
        let actor = player(feet);
        let [expected, least, most] =
            [0.0, -rounding, rounding].map(|slack| collide(&boxes, &actor, wish, stepping, slack));
        if least == most {
            check(&cells, &actor, wish, stepping, expected);
        }
        feet += expected;
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn a_move_on_terrain_has_the_bits_of_vanillas(seed: u64) {
        let mut world = None;
        wander(seed, 0.0, |cells, actor, wish, stepping, expected| {
            let moved = world.get_or_insert_with(|| World::of(cells)).move_box(actor, wish, stepping);
            assert_eq!(moved.displacement.xz(), expected.xz(), "{actor:?} {wish:?}");
            // A step that starts with a landing rounds in another order.
            assert_near(moved.displacement, expected, 1e-13);
            assert_eq!(moved.on_ground, wish.y < 0.0 && expected.y != wish.y);
            assert_eq!(moved.stopped[0], (expected.x - wish.x).abs() >= f64::from(1e-5_f32));
        });
    }

    #[test]
    fn a_deck_at_a_grid_pose_is_as_terrain(seed: u64) {
        let mut world = None;
        wander(seed, 1e-8, |cells, actor, wish, stepping, expected| {
            let world = world.get_or_insert_with(|| {
                // The same boxes, upside down on a ship that is upside down.
                let origin = *cells.0.keys().next().unwrap();
                let flipped = cells.0.iter().map(|(cell, own)| {
                    let boxes = own.boxes().iter().map(|part| {
                        let ([a, b, c], [d, e, f]) = (part.min(), part.max());
                        [a, 1.0 - e, 1.0 - f, d, 1.0 - b, 1.0 - c]
                    });
                    let local = pos(cell.x - origin.x, origin.y - cell.y - 1, origin.z - cell.z - 1);
                    (local, shape(&Vec::from_iter(boxes)))
                });
                let rotation = Rotation::from_turn(Vec3::x() * std::f64::consts::PI).unwrap();
                let pose = Pose::new(origin.to_array().map(f64::from).into(), Vec3::zeros(), rotation);
                World::of_ship(&Cells(flipped.collect()), pose.unwrap(), Step::STILL)
            });
            assert_near(world.move_box(actor, wish, stepping).displacement, expected, E);
        });
    }
}

fn on_a_plain(ticks: usize, input: WalkInput) -> Vec<Walker> {
    let mut world = World::of(&floor(20));
    let resting = vec(0.0, -0.0784000015258789, 0.0);
    let mut walker = Walker { on_ground: true, velocity: resting, ..Walker::new(Vec3::zeros()) };
    let mut tick = || {
        world.walk(&mut walker, &input);
        walker
    };
    (0..ticks).map(|_| tick()).collect()
}

#[test]
fn a_player_walks_sprints_and_cuts_corners_at_vanillas_speeds() {
    let ahead = towards(Vec3::z());
    let inputs = [ahead, WalkInput { sprint: true, ..ahead }, WalkInput { strafe: 1, ..ahead }];
    for (input, per_second) in inputs.into_iter().zip([4.317, 5.612, 4.405]) {
        let path = on_a_plain(40, input);
        let speed = (path[39].feet - path[38].feet).norm() * 20.0;
        assert!((speed - per_second).abs() < 5e-4, "{speed}");
    }
}

#[test]
fn a_jump_peaks_on_the_sixth_tick_and_lands_on_the_twelfth() {
    let path = on_a_plain(13, WalkInput { jump: true, ..WalkInput::default() });
    assert_eq!(path[0].feet.y, f64::from(0.42_f32));
    assert!((path[5].feet.y - 1.2522).abs() < 1e-4);
    assert_eq!(path.iter().position(|walker| walker.on_ground), Some(11));
    assert_eq!(path[12].feet.y, path[0].feet.y, "the held key jumps again");
}

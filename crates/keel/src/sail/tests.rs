//! Claims about voyages that need the steps and the terrain, which the command does not print.

use keel_builds::{BlockTable, Build, Cell};
use keel_contact::{Body, Collider, Scene};
use keel_model::{Limits, Quat, Step, Vec3};
use keel_oracle::{Block, Placement};
use keel_voxel::{BlockPos, MemoryTerrain, Shape, ShapeKind, StateId};

use super::{
    BuildFile, Canyon, Course, OWN_SHIP, Ship, Voyage,
    ship::position,
    voyage::{Log, Tick},
};

fn own_ship() -> (Ship, BlockTable) {
    let BuildFile { build, table, .. } = BuildFile::parse(OWN_SHIP).unwrap();
    (Ship::new(&build, &table).unwrap(), table)
}

fn stones(cells: impl IntoIterator<Item = [i32; 3]>) -> (Ship, BlockTable) {
    let mut table = BlockTable::vanilla();
    let state = table.intern("stone").unwrap();
    let cells = cells.into_iter().map(|pos| Cell { pos: pos.into(), state, payload: None });
    (Ship::new(&Build::new(cells, &table).unwrap(), &table).unwrap(), table)
}

fn cuboid(min: [i32; 3], max: [i32; 3]) -> impl Iterator<Item = [i32; 3]> {
    let span = move |axis: usize| min[axis]..=max[axis];
    span(0).flat_map(move |x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z])))
}

fn sail<'a>(ship: &mut Ship, table: &'a BlockTable, seed: u64, ticks: u32) -> (Log, Canyon<'a>) {
    let course = Course::new(&ship.plan, seed);
    let canyon = Canyon::new(course, table).unwrap();
    let log = Voyage::launch(ship, course, &canyon).unwrap().sail(0..ticks).unwrap();
    (log, canyon)
}

fn blocks(cells: impl Iterator<Item = (BlockPos, StateId)>, table: &BlockTable) -> Vec<Block> {
    let blocks = cells.flat_map(|(pos, state)| {
        let boxes = table.shape(state, ShapeKind::Collision).boxes().iter();
        boxes.map(move |it| Block { cell: pos.to_array(), min: it.min(), max: it.max() })
    });
    blocks.collect()
}

fn placement(Tick { start, step, .. }: &Tick) -> Placement {
    let Quat { w, x, y, z } = start.rotation().quat();
    Placement {
        translation: start.translation().into(),
        pivot: start.pivot().into(),
        rotation_wxyz: [w, x, y, z],
        step: step.translation().into(),
        turn: step.turn().into(),
    }
}

#[test]
fn the_oracle_finds_every_step_safe_and_tight() {
    let (mut ship, table) = own_ship();
    let (log, canyon) = sail(&mut ship, &table, 1, 360);
    assert!(log.ticks.iter().filter(|tick| tick.hit.is_some()).count() >= 2);
    let hull = blocks(ship.carrier.cells().map(|cell| (cell.pos, cell.state)), &table);
    let radius = ship.plan.radius() + 3.0;

    for (number, tick) in log.ticks.iter().enumerate() {
        let corner =
            |x, y| (position(&tick.start) + Vec3::new(x, y, x)).map(|it| it.floor() as i32);
        let (min, max) = (corner(-radius, -2.0), corner(radius, ship.plan.height + 1.0));
        let mut rock = Vec::new();
        for x in min.x..=max.x {
            let slice = canyon.slice(x);
            for z in min.z..=max.z {
                let column = slice.column(z);
                let state = |y| Some((BlockPos::new(x, y, z), canyon.state_in(&column, y)?));
                rock.extend((min.y..=max.y).map_while(state));
            }
        }
        let rock = blocks(rock.into_iter(), &table);
        let mover = keel_oracle::Body { blocks: &hull, placement: placement(tick) };
        let terrain = keel_oracle::Body { blocks: &rock, placement: Placement::WORLD };
        assert_eq!(keel_oracle::judge(mover, &[terrain], tick.fraction()), Ok(()), "tick {number}");
    }
    for [tick, next] in log.ticks.array_windows() {
        assert_eq!(tick.start.advanced(&tick.step, tick.fraction()), Ok(next.start));
    }
}

#[test]
fn the_ship_skims_between_half_a_block_and_two_blocks_over_the_floor() {
    let (mut ship, table) = own_ship();
    let (log, canyon) = sail(&mut ship, &table, 1, 2400);
    let drop = Step::new(Vec3::y() * -4.0, Vec3::zeros(), &Limits::HARD_CAPS).unwrap();
    let (mut collider, scene) = (Collider::new(), Scene::of_terrain(&canyon));
    let skims = |tick: &&Tick| {
        let body = Body { pose: tick.start, step: drop, ..ship.body() };
        (0.5..=2.0).contains(&(4.0 * collider.sweep(&body, &scene).fraction()))
    };
    let skimming = log.ticks.iter().filter(skims).count();
    assert!(skimming > 2400 * 95 / 100, "{skimming} of 2400 ticks");
}

#[test]
fn every_kind_of_build_hits_something_and_gets_on_in_every_canyon() {
    let umbrella = cuboid([0, 0, 0], [0, 30, 0]).chain(cuboid([-20, 31, -20], [20, 31, 20]));
    let kinds: [(&str, Vec<_>); 6] = [
        ("block", vec![[0; 3]]),
        ("raft", cuboid([0; 3], [59, 0, 59]).collect()),
        ("spar", cuboid([0; 3], [0, 0, 599]).collect()),
        ("pole", cuboid([0; 3], [0, 399, 0]).collect()),
        ("umbrella", umbrella.collect()),
        ("two corners", vec![[0; 3], [90, 90, 90]]),
    ];
    for (kind, cells) in kinds {
        let (mut ship, table) = stones(cells);
        for seed in 0..3 {
            let (log, _) = sail(&mut ship, &table, seed, 1200);
            let blocked = log.ticks.iter().filter(|tick| tick.hit.is_some()).count();
            let east = position(ship.carrier.pose()).x;
            let is_good = (1..60).contains(&blocked) && east > 300.0;
            assert!(is_good, "{kind} with seed {seed}: {blocked} contacts, {east} blocks east");
        }
    }
}

#[test]
fn the_lighter_end_of_the_longer_side_goes_first() {
    for [x, z] in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
        let (mut ship, _) = stones(cuboid([-1; 3], [1; 3]).chain([[9 * x, 0, 9 * z]]));
        ship.place(Vec3::zeros(), 0.0).unwrap();
        let bow = ship.carrier.pose().rotation().matrix() * Vec3::new(x.into(), 0.0, z.into());
        assert!((bow - Vec3::x()).norm() < 1e-12, "{bow}");
        assert!((ship.forward() - Vec3::x()).norm() < 1e-12);
    }
}

fn terrain_of(blocks: impl Iterator<Item = [i32; 3]>) -> MemoryTerrain {
    blocks.map(|pos| (pos.into(), Shape::CUBE)).collect()
}

#[test]
fn a_ship_that_cannot_get_round_a_dam_goes_over_it() {
    let (mut ship, _) = stones(cuboid([0; 3], [8, 2, 2]));
    let floor = cuboid([-20, 61, -80], [60, 61, 80]);
    let dam = terrain_of(floor.chain(cuboid([40, 62, -80], [44, 90, 80])));
    let course = Course::new(&ship.plan, 1);
    Voyage::launch(&mut ship, course, &dam).unwrap().sail(0..600).unwrap();
    assert!(position(ship.carrier.pose()).x > 60.0);
}

#[test]
fn a_voyage_fails_if_the_ship_is_in_the_rock() {
    let (mut ship, _) = stones([[0; 3]]);
    let rock = terrain_of(cuboid([-3, 60, -40], [3, 68, 40]));
    let course = Course::new(&ship.plan, 1);
    let error = Voyage::launch(&mut ship, course, &rock).unwrap().sail(0..1).err().unwrap();
    assert!(format!("{error:#}").contains("blocks deep in the terrain"), "{error:#}");
}

//! Claims about voyages that need the steps and the terrain, which the command does not print.

mod riders;

use anyhow::Result;
use keel_builds::{BlockTable, Build, Cell};
use keel_model::{Limits, Pose, Quat, Step, Vec3};
use keel_oracle::{Block, Placement};
use keel_sandbox::{Canvas, Generator, overworld};
use keel_voxel::{BlockPos, ChunkPos, Registry, ShapeKind, StateId};
use tempfile::TempDir;

use super::{
    BuildFile, Canyon, Course, Manifest, OWN_SHIP, Pilot, Ship, Slipway, Voyage, World, dock,
    manifest::check_empty, riders::Riders, ship::position, voyage::Tick, world::Land,
};

struct Yard {
    build: Build,
    table: BlockTable,
    ship: Ship,
    folder: TempDir,
}

impl Yard {
    fn new(build: Build, table: BlockTable) -> Self {
        let ship = Ship::new(&build, &table).unwrap();
        Self { build, table, ship, folder: TempDir::new().unwrap() }
    }

    fn own_ship() -> Self {
        let BuildFile { build, table, .. } = BuildFile::parse(OWN_SHIP).unwrap();
        Self::new(build, table)
    }

    fn stones(cells: impl IntoIterator<Item = [i32; 3]>) -> Self {
        Self::of(cells.into_iter().map(|pos| (pos, "stone")))
    }

    fn of(cells: impl Iterator<Item = ([i32; 3], &'static str)>) -> Self {
        let mut table = BlockTable::vanilla();
        let cell = |(pos, name): ([i32; 3], _)| Cell {
            pos: pos.into(),
            state: table.intern(name).unwrap(),
            payload: None,
        };
        let cells = Vec::from_iter(cells.map(cell));
        Self::new(Build::new(cells, &table).unwrap(), table)
    }

    fn canyon(&self, seed: u64) -> Canyon {
        Canyon::new(Course::new(&self.ship.plan, seed), &self.table).unwrap()
    }

    fn paste(&self, land: impl Land, seed: u64) -> (World, Slipway) {
        let folder = self.folder.path().join(seed.to_string());
        let mut world = World::create(&folder, land, &self.ship).unwrap();
        let slipway = Slipway::paste(&mut world, &self.build, &self.table).unwrap();
        (world, slipway)
    }

    fn launch_over(&self, land: impl Land, seed: u64) -> Result<Voyage<'_>> {
        self.launch_at(land, seed, None)
    }

    fn launch_at(&self, land: impl Land, seed: u64, pose: Option<Pose>) -> Result<Voyage<'_>> {
        let (mut world, slipway) = self.paste(land, seed);
        let pilot = Pilot::new(&self.ship, Course::new(&self.ship.plan, seed));
        let id = slipway.launch(&mut world, &self.build, pose.unwrap_or(pilot.first_pose()?))?;
        let riders = Riders::board(&mut world, id, &self.ship)?;
        Voyage::new(world, id, pilot, riders)
    }

    fn launch(&self, seed: u64) -> Voyage<'_> {
        self.launch_over(self.canyon(seed), seed).unwrap()
    }
}

fn contacts(voyage: &Voyage) -> usize {
    voyage.log.ticks.iter().filter(|tick| tick.passage.hit.is_some()).count()
}

fn cuboid(min: [i32; 3], max: [i32; 3]) -> impl Iterator<Item = [i32; 3]> {
    let span = move |axis: usize| min[axis]..=max[axis];
    span(0).flat_map(move |x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z])))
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
    let yard = Yard::own_ship();
    let mut voyage = yard.launch(1);
    voyage.sail(0..180).unwrap();
    let mut voyage = voyage.restart().unwrap();
    voyage.sail(180..360).unwrap();
    assert!(contacts(&voyage) >= 2);
    let (Yard { build, table, ship, .. }, log, canyon) = (&yard, &voyage.log, yard.canyon(1));
    let hull = blocks(build.cells().map(|cell| (cell.pos, cell.state)), table);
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
        let rock = blocks(rock.into_iter(), table);
        let mover = keel_oracle::Body { blocks: &hull, placement: placement(tick) };
        let terrain = keel_oracle::Body { blocks: &rock, placement: Placement::WORLD };
        assert_eq!(
            keel_oracle::judge(mover, &[terrain], tick.passage.fraction),
            Ok(()),
            "tick {number}"
        );
    }
    for [tick, next] in log.ticks.array_windows() {
        assert_eq!(tick.start.advanced(&tick.step, tick.passage.fraction), Ok(next.start));
    }
}

#[test]
fn the_chunks_hold_the_canyon_and_nothing_reaches_the_sky() {
    let yard = Yard::stones([[0; 3]]);
    let canyon = yard.canyon(1);
    let (mut world, _) = yard.paste(canyon.clone(), 1);
    for ChunkPos { x, z } in (-5..5).map(|z| ChunkPos::new(3, z)) {
        for [x, _, z] in cuboid([16 * x, 0, 16 * z], [16 * x + 15, 0, 16 * z + 15]) {
            let column = canyon.slice(x).column(z);
            assert!(column.height + 2 <= world.sky);
            for pos in (0..world.sky).map(|y| BlockPos::new(x, y, z)) {
                let block = world.sandbox.block(&overworld(), pos).unwrap();
                assert_eq!(block.map(|it| it.state), canyon.state_in(&column, pos.y), "at {pos}");
            }
        }
    }
}

#[test]
fn the_ship_skims_between_half_a_block_and_two_blocks_over_the_floor() {
    let yard = Yard::own_ship();
    let mut voyage = yard.launch(1);
    let drop = Step::new(Vec3::y() * -4.0, Vec3::zeros(), &Limits::HARD_CAPS).unwrap();
    let skims = |&number: &u32| {
        voyage.sail(number..number + 1).unwrap();
        let depth = voyage.world.look(voyage.id, |collider, terrain, ship| {
            Ok(4.0 * collider.sweep(&ship.stepping(drop), terrain).fraction())
        });
        (0.5..=2.0).contains(&depth.unwrap())
    };
    let skimming = (0..2400).filter(skims).count();
    assert!(skimming > 2400 * 95 / 100, "{skimming} of 2400 ticks");
}

#[test]
fn every_kind_of_build_hits_something_gets_on_and_lands() {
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
        let yard = Yard::stones(cells);
        for seed in 0..3 {
            let mut voyage = yard.launch(seed);
            voyage.sail(0..1200).unwrap();
            let (blocked, east) = (contacts(&voyage), position(&voyage.log.end).x);
            let is_good = (1..60).contains(&blocked) && east > 300.0;
            assert!(is_good, "{kind} with seed {seed}: {blocked} contacts, {east} blocks east");

            let corners = dock::land(&mut voyage).unwrap().corners(yard.ship.size);
            let aboard = dock::settle(&mut voyage, corners).unwrap();
            assert_eq!(aboard.total(), 8, "{kind} with seed {seed}: {aboard:?}");
            let landed = voyage.world.sandbox.copy(&overworld(), corners[0], corners[1]).unwrap();
            let turn = |it: Cell| Cell { pos: [it.pos.z, it.pos.y, -it.pos.x].into(), ..it };
            let turned = Build::new(yard.build.cells().map(turn), &yard.table).unwrap();
            assert!(landed == turned, "{kind} with seed {seed}");
        }
    }
}

#[test]
fn the_lighter_end_of_the_longer_side_goes_first() {
    for [x, z] in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
        let ship = Yard::stones(cuboid([-1; 3], [1; 3]).chain([[9 * x, 0, 9 * z]])).ship;
        let pose = ship.pose(Vec3::zeros(), 0.0).unwrap();
        let bow = pose.rotation().matrix() * Vec3::new(x.into(), 0.0, z.into());
        assert!((bow - Vec3::x()).norm() < 1e-12, "{bow}");
        assert!((ship.forward(&pose) - Vec3::x()).norm() < 1e-12);
    }
}

/// Stone up to the height that a function gives for each X.
struct Profile(fn(i32) -> i32);

impl Generator for Profile {
    fn generate(&self, canvas: &mut Canvas) {
        let stone = canvas.table().state("minecraft:stone").unwrap();
        canvas.columns(stone, |x, _| 0..self.0(x));
    }
}

impl Land for Profile {
    fn sky(&self) -> i32 {
        100
    }
}

#[test]
fn a_ship_that_cannot_get_round_a_dam_goes_over_it() {
    let yard = Yard::stones(cuboid([0; 3], [8, 2, 2]));
    let dam = Profile(|x| if (40..45).contains(&x) { 91 } else { 62 });
    let mut voyage = yard.launch_over(dam, 1).unwrap();
    voyage.sail(0..600).unwrap();
    assert!(position(&voyage.log.end).x > 60.0);
}

#[test]
fn a_voyage_fails_if_the_ship_is_in_the_rock() {
    let yard = Yard::stones([[0; 3]]);
    let error = yard.launch_over(Profile(|_| 70), 1).err().unwrap();
    assert!(format!("{error:#}").contains("the terrain is in the way"), "{error:#}");

    let mut voyage = yard.launch(2);
    let (sandbox, inside) = (&mut voyage.world.sandbox, voyage.log.end.block_of([0; 3].into()));
    let stone = keel_model::Cell::new(sandbox.state("stone").unwrap());
    sandbox.set_block(&overworld(), inside, Some(stone)).unwrap();
    let error = voyage.sail(0..1).unwrap_err();
    assert!(format!("{error:#}").contains("blocks deep in the terrain"), "{error:#}");
}

#[test]
fn a_lost_cell_a_lost_item_and_a_block_left_behind_are_errors() {
    let yard = Yard::own_ship();
    let (mut world, slipway) = yard.paste(yard.canyon(1), 1);
    assert!(check_empty(&mut world, slipway).unwrap_err().to_string().contains("still where"));
    let count = |world: &mut World| Manifest::of_blocks(world, [slipway.min, slipway.max]).unwrap();
    let before = count(&mut world);
    before.check_same(&count(&mut world)).unwrap();

    let empty = |cell: Cell| Some(keel_model::Cell::new(cell.state));
    for (replace, complaint) in [(empty as fn(_) -> _, "items, and now has 0"), (|_| None, "cells")]
    {
        for cell in yard.build.cells().filter(|cell| cell.payload.is_some()) {
            let pos = slipway.min.moved(cell.pos.to_array());
            world.sandbox.set_block(&overworld(), pos, replace(cell)).unwrap();
        }
        let error = before.check_same(&count(&mut world)).unwrap_err();
        assert!(error.to_string().contains(complaint), "{error}");
    }
}

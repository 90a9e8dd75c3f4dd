//! The fleet, in the sandbox's world.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use keel_builds::{BlockTable, Build, Cell};
use keel_model::{Limits, Pose, Step, Uuid, Vec3};
use keel_residency::{ChunkStatus, Place};
use keel_sandbox::{Behaviour, Canvas, Entity, Generator, Kind, Options, Sandbox, overworld};
use keel_server::{
    ActorMove, Assembly, Caller, CarrierId, End, Intent, Selection, World, rayon::ThreadPoolBuilder,
};
use keel_store::SimulatedDisk;
use keel_voxel::{BlockPos, ChunkArea, ChunkPos, Shape, ShapeKind, StateId};

pub(super) const RIDERS: usize = 4;
/// Each carrier circles in a square of this side, and passes within a few blocks of the next.
const BERTH: i32 = 32;
const BED: i32 = 64;
const KEEL: i32 = BED + 4;
/// The boat's cell that it turns about.
const MIDDLE: [i32; 3] = [8, 0, 3];

/// The ground is from half a block to over two below the keels.
fn ground_height(x: i32, z: i32) -> i32 {
    let patch = (x >> 2) as u64 ^ ((z >> 2) as u64) << 32;
    BED + fastrand::Rng::with_seed(patch).i32(2..=4)
}

struct Shoals(StateId);

impl Generator for Shoals {
    fn generate(&self, canvas: &mut Canvas) {
        canvas.columns(self.0, |x, z| BED..ground_height(x, z));
    }
}

/// A decked boat with a rail, a cabin with steps, a mast and a sail.
fn boat(table: &mut BlockTable) -> Result<Build> {
    let mut cells = Vec::new();
    for [x, y, z] in (0..17 * 13 * 7).map(|index| [index / 91, index / 7 % 13, index % 7]) {
        let (is_side, is_end) = (z == 0 || z == 6, x == 0 || x == 16);
        let state = match y {
            0 if !is_side && !is_end => "dark_oak_planks",
            1 | 2 if is_side || is_end => "spruce_planks",
            3 => "oak_planks",
            4 if is_side => "oak_fence[east=true,west=true]",
            4 if is_end => "oak_fence[north=true,south=true]",
            4 if (3..=5).contains(&x) && z == 3 => "oak_slab",
            4 if x == 12 && (2..=4).contains(&z) => "barrel",
            4.. if x == 9 && z == 3 => "oak_log",
            7.. if x == 10 => "white_wool",
            1 if (3..14).contains(&x) => "cobblestone",
            2 if x % 4 == 0 => "oak_stairs[half=top]",
            _ => continue,
        };
        cells.push(Cell { pos: [x, y, z].into(), state: table.intern(state)?, payload: None });
    }
    Ok(Build::new(cells, table)?)
}

/// Ahead and to one side, on a circle of radius 4.
pub(super) fn step_of(carrier: usize, pose: &Pose) -> Result<Step> {
    let turn = (3.0 + (carrier % 5) as f64 * 0.5).to_radians();
    let ahead = pose.rotation().matrix() * Vec3::x() * (4.0 * turn);
    Ok(Step::new(ahead, Vec3::y() * turn, &Limits::DEFAULT)?)
}

/// A walking pace, in a direction that changes every half second.
pub(super) fn wish_of(rider: usize, tick: usize) -> Vec3 {
    const HEADINGS: [[f64; 2]; 5] =
        [[1.0, 0.0], [-0.8, 0.6], [0.28, -0.96], [0.28, 0.96], [-0.8, -0.6]];
    let [x, z] = HEADINGS[(rider + (tick + rider) / 10 * (1 + rider % 4)) % 5];
    Vec3::new(0.216 * x, -0.0784, 0.216 * z)
}

pub(super) struct Harbour {
    pub sandbox: Sandbox,
    pub cells: Vec<Cell>,
    pub ticks: usize,
    area: ChunkArea,
    carriers: Vec<CarrierId>,
    moves: Vec<ActorMove>,
}

impl Harbour {
    pub fn new(count: usize, threads: usize) -> Result<Self> {
        let mut table = BlockTable::vanilla();
        let (build, mut options) =
            (boat(&mut table)?, Options::with_terrain(Shoals(table.intern("stone")?)));
        (options.behaviour, options.server.quotas.chunks) = (Behaviour::Passive, 1 << 20);
        options.server.quotas.arrivals_per_tick = count;
        if threads > 1 {
            options.server.helpers =
                Some(Arc::new(ThreadPoolBuilder::new().num_threads(threads - 1).build()?));
        }
        let mut sandbox = Sandbox::open(Arc::new(SimulatedDisk::new(1)), options)?;
        let rows = (count as f64).sqrt().ceil() as i32;
        let area = ChunkArea {
            min: ChunkPos::new(-2, -2),
            max: BlockPos::new(rows * BERTH + 32, 0, rows * BERTH + 32).chunk(),
        };
        sandbox.force(&overworld(), area, ChunkStatus::Ticking)?;
        sandbox.server.watch(Uuid::nil(), Some(Place { dimension: overworld(), area }));

        let mut carriers = Vec::new();
        for index in 0..count as i32 {
            let corner = BlockPos::new(index / rows * BERTH + 8, KEEL, index % rows * BERTH + 17);
            sandbox.paste(&build, &table, &overworld(), corner)?;
            let selection = Selection::Box(corner, corner.moved(build.size()));
            let assembly = Assembly {
                origin: Some(corner.moved(MIDDLE)),
                ..Assembly::new(overworld(), selection)
            };
            let Sandbox { server, game, .. } = &mut sandbox;
            let id = server.assemble(game, Caller::Game, &assembly)?;
            server.drive(
                game,
                Caller::Game,
                id,
                Step::new(Vec3::y() / 2.0, Vec3::zeros(), &Limits::DEFAULT)?,
            )?;
            for [x, z] in [[2.0, 2.0], [7.0, 5.0], [11.0, 2.0], [14.5, 4.0]] {
                let feet = Vec3::from(corner.to_array().map(f64::from)) + Vec3::new(x, 4.0, z);
                game.spawn(&overworld(), Kind::Mob { wanders: false }, feet, Vec3::zeros())?;
            }
            carriers.push(id);
        }
        sandbox.tick()?;
        sandbox.save()?;
        let local = |cell: Cell| Cell { pos: cell.pos.moved(MIDDLE.map(|it| -it)), ..cell };
        Ok(Self {
            sandbox,
            cells: build.cells().map(local).collect(),
            ticks: 0,
            area,
            carriers,
            moves: Vec::new(),
        })
    }

    /// All that a host does for its carriers and their riders in a tick.
    pub fn tick(&mut self) -> Result<()> {
        let (Sandbox { server, game, .. }, dimension) = (&mut self.sandbox, overworld());
        for (index, &id) in self.carriers.iter().enumerate() {
            server.drive(game, Caller::Game, id, step_of(index, server.carrier(id)?.pose())?)?;
        }
        let motions = server.tick(game)?.motions;
        let stopped = motions.iter().find(|motion| motion.end != End::Clear);
        ensure!(
            motions.len() == self.carriers.len() && stopped.is_none(),
            "a carrier stopped: {stopped:?}"
        );

        self.moves.clear();
        self.moves.extend(game.dimension(&dimension)?.entities().iter().enumerate().map(
            |(rider, entity)| {
                let mut one = ActorMove::new(entity.actor, Intent::Coast);
                one.actor.walker.velocity = wish_of(rider, self.ticks);
                one
            },
        ));
        server.move_actors(game, &dimension, &mut self.moves)?;
        let world = game.dimension_mut(&dimension)?;
        self.moves.iter().for_each(|one| world.update_actor(&one.actor));
        self.ticks += 1;
        Ok(())
    }

    pub fn poses(&self) -> Result<Vec<Pose>> {
        self.carriers.iter().map(|&id| Ok(*self.sandbox.server.carrier(id)?.pose())).collect()
    }

    pub fn riders(&self) -> Result<&[Entity]> {
        Ok(self.sandbox.game.dimension(&overworld()).context("there is no world")?.entities())
    }

    pub fn feet(&self) -> Result<Vec<Vec3>> {
        Ok(self.riders()?.iter().map(Entity::feet).collect())
    }

    pub fn shapes(&self) -> Vec<(BlockPos, &Shape)> {
        let table = self.sandbox.game.catalog().table();
        self.cells
            .iter()
            .map(|cell| (cell.pos, table.shape(cell.state, ShapeKind::Collision)))
            .collect()
    }

    pub fn ground(&self) -> Vec<(BlockPos, &'static Shape)> {
        let side = self.area.min.x * 16..(self.area.max.x + 1) * 16;
        let columns = side.clone().flat_map(|x| side.clone().map(move |z| (x, z)));
        columns
            .flat_map(|(x, z)| {
                (BED..ground_height(x, z)).map(move |y| (BlockPos::new(x, y, z), Shape::CUBE))
            })
            .collect()
    }
}

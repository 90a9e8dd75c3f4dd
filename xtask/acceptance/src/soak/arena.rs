//! A closed box of stone with pillars, with the ships afloat in it and the actors on its floor.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use keel_builds::{BlockTable, Build};
use keel_sandbox::{Behaviour, Canvas, Entity, Generator, Kind, Options, Sandbox, overworld};
use keel_server::{
    Assembly, Caller, CarrierId, Selection,
    model::{Limits, Uuid, Vec3},
    rayon::ThreadPoolBuilder,
    residency::{ChunkStatus, Place},
    store::SimulatedDisk,
    voxel::{BlockPos, ChunkArea, StateId, WORLD_BORDER},
};

use super::Settings;

const WALL: i32 = 3;
/// A player outside the arena, through whose pockets mined blocks vanish.
pub(super) const MINER: Uuid = Uuid::max();

/// Blocks from the first corner up to, and not including, the second.
pub(super) type Slab = [[i32; 3]; 2];

pub(super) struct Arena {
    pub sandbox: Sandbox,
    pub slabs: Vec<Slab>,
    pub hollow: Slab,
    pub ships: Vec<CarrierId>,
    pub mobs: Vec<Uuid>,
}

struct Masonry(Vec<Slab>, StateId);

impl Generator for Masonry {
    fn generate(&self, canvas: &mut Canvas) {
        for [min, max] in &self.0 {
            let covers = |x, z| (min[0]..max[0]).contains(&x) && (min[2]..max[2]).contains(&z);
            canvas.columns(self.1, |x, z| if covers(x, z) { min[1]..max[1] } else { 0..0 });
        }
    }
}

impl Arena {
    pub fn new(settings: &Settings) -> Result<Self> {
        ensure!((1..=1000).contains(&settings.ships), "there must be from 1 to 1000 ships");
        let mut table = BlockTable::vanilla();
        let read = |path| std::fs::read(path).with_context(|| format!("cannot read {path:?}"));
        let mut files = settings.builds.iter().map(read).collect::<Result<Vec<_>>>()?;
        files.extend(settings.builds.is_empty().then(|| keel_builds::OWN_SHIP.to_vec()));
        let builds = files
            .iter()
            .map(|file| Ok(Build::read(file, &mut table)?.0))
            .collect::<Result<Vec<_>>>()?;
        let longest = |axes: &[usize]| {
            builds.iter().flat_map(|it| axes.iter().map(|&axis| it.size()[axis])).max()
        };
        let (berth, height) = (longest(&[0, 2]).unwrap_or(0) + 5, longest(&[1]).unwrap_or(0) + 12);
        let rows = (settings.ships as f64).sqrt().ceil() as i32;
        let side = rows * berth;
        let west = if settings.border { WORLD_BORDER - side - WALL } else { -side / 2 };

        let hollow = [[west, 0, west], [west + side, height, west + side]];
        let mut slabs = Vec::from_iter((0..6).map(|face| {
            let (mut slab, axis) =
                ([hollow[0].map(|it| it - WALL), hollow[1].map(|it| it + WALL)], face / 2);
            slab[1 - face % 2][axis] = hollow[face % 2][axis];
            slab
        }));
        let berths = (0..rows * rows)
            .map(|index| [west + index / rows * berth, west + index % rows * berth]);
        slabs.extend(berths.clone().map(|[x, z]| [[x, 0, z], [x + 2, height / 2, z + 2]]));

        let mut options = Options::with_terrain(Masonry(slabs.clone(), table.intern("stone")?));
        (options.threads, options.behaviour, options.view_chunks) = (false, Behaviour::Passive, 0);
        options.server.limits = Limits { step_blocks: 1.0, step_degrees: 5.0, ..Limits::HARD_CAPS };
        (options.server.quotas.chunks_per_carrier, options.server.quotas.chunks) = (4096, 1 << 20);
        if settings.threads > 1 {
            options.server.helpers =
                Some(Arc::new(ThreadPoolBuilder::new().num_threads(settings.threads - 1).build()?));
        }
        let mut sandbox = Sandbox::open(Arc::new(SimulatedDisk::new(1)), options)?;
        let [min, max] = [west - 40, west + side + 40].map(|it| BlockPos::new(it, 0, it).chunk());
        sandbox.force(&overworld(), ChunkArea { min, max }, ChunkStatus::Ticking)?;
        sandbox.server.watch(
            Uuid::nil(),
            Some(Place { dimension: overworld(), area: ChunkArea { min, max } }),
        );
        sandbox.join(MINER, &overworld(), [west, height + WALL, west].map(f64::from).into())?;

        let mut ships = Vec::new();
        for (build, [x, z]) in builds.iter().cycle().zip(berths).take(settings.ships) {
            let corner = BlockPos::new(x + 3, 4, z + 3);
            sandbox.paste(build, &table, &overworld(), corner)?;
            let blocks = build.cells().map(|cell| corner.moved(cell.pos.to_array()));
            let assembly = Assembly::new(overworld(), Selection::List(blocks.collect()));
            ships.push(sandbox.server.assemble(&mut sandbox.game, Caller::Game, &assembly)?);
        }
        let mut spawn = |index: usize| {
            let x =
                f64::from(west) + 0.5 + f64::from(side - 1) * index as f64 / settings.actors as f64;
            let kind = Kind::Mob { wanders: index.is_multiple_of(2) };
            sandbox.game.spawn(
                &overworld(),
                kind,
                Vec3::new(x, 0.0, f64::from(west) + 3.5),
                Vec3::zeros(),
            )
        };
        let mobs = (0..settings.actors).map(&mut spawn).collect::<Result<_, _>>()?;
        Ok(Self { sandbox, slabs, hollow, ships, mobs })
    }

    pub fn actors(&self) -> impl Iterator<Item = &Entity> {
        self.mobs.iter().filter_map(|&id| Some(self.sandbox.game.entity(id)?.1))
    }
}

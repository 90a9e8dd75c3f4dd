//! An endless canyon around a [`Course`].
//!
//! It has no overhangs, so the way up is always free.

use std::array;

use anyhow::Result;
use keel_builds::BlockTable;
use keel_sandbox::{Canvas, Generator};
use keel_voxel::{BlockPos, StateId};

use super::{
    course::{Course, Station},
    noise::{Noise, ease},
    world::Land,
};

/// The rock, in bands of this thickness.
const BAND: i32 = 3;
const STRATA: [&str; 6] = [
    "terracotta",
    "orange_terracotta",
    "red_sandstone",
    "white_terracotta",
    "terracotta",
    "red_terracotta",
];
/// What stands here and there between the fairway and the walls.
const CLUTTER: [&str; 3] = ["cactus", "red_sandstone_wall", "pointed_dripstone"];
/// Each cliff's distance behind the foot of the wall and its width, roughly in lengths of the
/// ship, and its share of the wall's height.
const CLIFFS: [(f64, f64, f64); 3] = [(0.0, 0.07, 0.5), (0.17, 0.07, 0.28), (0.38, 0.08, 0.22)];
/// How high the hills behind the cliffs rise, as a share of the wall's height.
const HILLS: f64 = 0.4;
/// The lowest block of the rock, well under the floor.
const BOTTOM: i32 = 48;

#[derive(Clone)]
pub(super) struct Canyon {
    pub course: Course,
    states: States,
    bays: Noise,
    crags: Noise,
    pillars: Noise,
    scatter: Noise,
}

#[derive(Clone)]
struct States {
    strata: Vec<StateId>,
    clutter: Vec<StateId>,
    sand: StateId,
    sand_slab: StateId,
    rock_slab: StateId,
    pillar: StateId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ground {
    Floor,
    Wall,
    Pillar,
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub ground: Ground,
    /// Cubes fill the column below this height.
    pub height: i32,
    /// The partial block on top of them.
    pub cap: Option<StateId>,
}

/// All that the columns at one X have in common.
pub(super) struct Slice<'a> {
    canyon: &'a Canyon,
    x: i32,
    station: Station,
    floor: f64,
    /// To port and to starboard.
    banks: [Bank; 2],
}

struct Bank {
    /// From the line to the foot of the wall.
    distance: f64,
    /// The nearest pillar.
    pillar: Pillar,
}

struct Pillar {
    x: f64,
    z: f64,
    radius: f64,
    height: f64,
}

impl Canyon {
    pub fn new(course: Course, table: &BlockTable) -> Result<Self> {
        // Vanilla states have the same ids in every table, so a copy can look them up.
        let mut names = table.clone();
        let mut all =
            |list: &[&str]| list.iter().map(|it| names.intern(it)).collect::<Result<_, _>>();
        let states = States {
            strata: all(&STRATA)?,
            clutter: all(&CLUTTER)?,
            sand: names.intern("sand")?,
            sand_slab: names.intern("sandstone_slab")?,
            rock_slab: names.intern("red_sandstone_slab")?,
            pillar: names.intern("basalt")?,
        };
        let [bays, crags, pillars, scatter] =
            ["bays", "crags", "pillars", "scatter"].map(|name| course.noise.fork(name));
        Ok(Self { course, states, bays, crags, pillars, scatter })
    }

    pub fn slice(&self, x: i32) -> Slice<'_> {
        let middle = f64::from(x) + 0.5;
        Slice {
            canyon: self,
            x,
            station: self.course.station(middle),
            floor: self.course.floor(middle),
            banks: [-1, 1].map(|side| self.bank(middle, side)),
        }
    }

    pub fn state(&self, pos: BlockPos) -> Option<StateId> {
        self.state_in(&self.slice(pos.x).column(pos.z), pos.y)
    }

    pub fn state_in(&self, column: &Column, y: i32) -> Option<StateId> {
        let States { sand, pillar, .. } = &self.states;
        match column.ground {
            _ if y == column.height => column.cap,
            _ if !(BOTTOM..column.height).contains(&y) => None,
            Ground::Floor => Some(*sand),
            Ground::Pillar => Some(*pillar),
            Ground::Wall => Some(self.stratum(y)),
        }
    }

    fn stratum(&self, y: i32) -> StateId {
        self.states.strata[(y / BAND) as usize % STRATA.len()]
    }

    fn bank(&self, x: f64, side: i32) -> Bank {
        let Course { scale, fairway, depth, .. } = self.course;
        let margin = (0.45 * scale).min(40.0);
        let bay = self.bays.smooth(x / (1.3 * scale), side.into());

        // Each stretch of the bank has one pillar, which stays inside it. Some are in the rock.
        let spacing = 2.6 * scale;
        let stretch = (x / spacing).floor();
        let roll = |which: i32| self.pillars.at(stretch as i32, side * which);
        let radius = 1.5 + scale * (0.03 + 0.04 * roll(1));
        let pillar_x = (stretch + 0.1 + 0.8 * roll(2)) * spacing;
        let station = self.course.station(pillar_x);
        let offset = fairway + radius + 0.2 * margin * roll(3);
        let pillar = Pillar {
            x: pillar_x,
            z: station.z + f64::from(side) * offset * station.stretch(),
            radius,
            height: depth * (0.45 + 0.4 * roll(4)),
        };
        Bank { distance: fairway + margin * (0.2 + 0.8 * bay), pillar }
    }
}

impl Slice<'_> {
    pub fn column(&self, block_z: i32) -> Column {
        let Canyon { course, states, crags, scatter, .. } = self.canyon;
        let (x, z) = (f64::from(self.x) + 0.5, f64::from(block_z) + 0.5);
        let offset = self.station.offset(z);
        let Bank { distance, pillar } = &self.banks[usize::from(offset > 0.0)];
        let is_fairway = offset.abs() < course.fairway;
        let rough = crags.smooth(x / 5.0, z / 5.0) - 0.5;

        let (mut ground, mut rise) = (Ground::Floor, 0.0);
        if !is_fairway {
            let wall = self.wall_rise(x, z, offset.abs() - distance + 3.0 * rough);
            let from_axis =
                ((x - pillar.x) * (x - pillar.x) + (z - pillar.z) * (z - pillar.z)).sqrt();
            let spire = pillar.height * ease((pillar.radius - from_axis + rough) / 1.5);
            rise = wall.max(spire);
            if rise >= 1.0 {
                ground = if spire > wall { Ground::Pillar } else { Ground::Wall };
            }
        }
        let half_blocks = (2.0 * (self.floor + rise) + rough).round() as i32;
        let kinds = states.clutter.len() as f64;
        let cap = match ground {
            Ground::Floor if half_blocks % 2 == 1 => Some(states.sand_slab),
            Ground::Wall if half_blocks % 2 == 1 => Some(states.rock_slab),
            Ground::Floor if !is_fairway => {
                // One column in eighty draws an index that is in the list.
                states.clutter.get((scatter.at(self.x, block_z) * 80.0 * kinds) as usize).copied()
            }
            _ => None,
        };
        Column { ground, height: half_blocks / 2, cap }
    }

    /// The height of the wall over the floor, `behind` blocks in from its foot.
    fn wall_rise(&self, x: f64, z: f64, behind: f64) -> f64 {
        let Canyon { course: Course { scale, depth, .. }, bays, .. } = self.canyon;
        // A long, low ship must still meet cliffs, and not slopes that it would skim up.
        let behind = behind / scale.min(3.0 * depth);
        // Gullies cut the upper cliffs back, and leave the lowest where it is.
        let gully = bays.smooth(x / (0.4 * scale), z / (0.4 * scale));
        let behind = behind - 0.3 * gully * ease(behind / 0.45);
        let cliffs = CLIFFS.map(|(start, width, share)| share * ease((behind - start) / width));
        let hills = 0.7 * bays.smooth(z / (0.9 * scale), x / (0.9 * scale)) + 0.3 * gully;
        depth * (cliffs.iter().sum::<f64>() + HILLS * hills * ease(behind - 0.2))
    }
}

impl Generator for Canyon {
    fn generate(&self, canvas: &mut Canvas) {
        let (west, north) = (canvas.chunk().x * 16, canvas.chunk().z * 16);
        let columns: [[Column; 16]; 16] = array::from_fn(|x| {
            let slice = self.slice(west + x as i32);
            array::from_fn(|z| slice.column(north + z as i32))
        });
        let column = |x: i32, z: i32| &columns[(x - west) as usize][(z - north) as usize];
        let mut fill = |ground, state, bottom, top: i32| {
            canvas.columns(state, |x, z| match column(x, z) {
                column if column.ground == ground => bottom..top.min(column.height),
                _ => bottom..bottom,
            });
        };
        fill(Ground::Floor, self.states.sand, BOTTOM, i32::MAX);
        fill(Ground::Pillar, self.states.pillar, BOTTOM, i32::MAX);
        let walls = columns.as_flattened().iter().filter(|column| column.ground == Ground::Wall);
        let top = walls.map(|column| column.height).fold(BOTTOM, i32::max);
        for y in (BOTTOM..top).step_by(BAND as usize) {
            fill(Ground::Wall, self.stratum(y), y, y + BAND);
        }
        for (x, row) in (west..).zip(&columns) {
            for (z, column) in (north..).zip(row) {
                column.cap.inspect(|&cap| canvas.set(BlockPos::new(x, column.height, z), cap));
            }
        }
    }
}

impl Land for Canyon {
    fn sky(&self) -> i32 {
        // The margin is for rounding and for a cap.
        (Course::HIGHEST_FLOOR + (1.0 + HILLS) * self.course.depth) as i32 + 4
    }
}

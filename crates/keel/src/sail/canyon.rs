//! An endless canyon around a [`Course`], generated as it is read.
//!
//! It has no overhangs, so the way up is always free.

use std::{array, cell::RefCell};

use anyhow::Result;
use keel_builds::BlockTable;
use keel_voxel::{
    BlockPos, ChangeLog, SectionPos, Shape, ShapeKind, StateId, Terrain, Unavailable,
};

use super::{
    course::{Course, Station},
    noise::{Noise, ease},
};

/// The rock, in bands three blocks thick.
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
/// The world's lowest block.
const BOTTOM: i32 = 0;

pub(super) struct Canyon<'a> {
    pub course: Course,
    table: &'a BlockTable,
    states: States,
    bays: Noise,
    crags: Noise,
    pillars: Noise,
    scatter: Noise,
    changes: ChangeLog,
    /// The sections of a stack are read one after another, and share their columns.
    latest_stack: RefCell<Option<Stack>>,
}

struct States {
    strata: Vec<StateId>,
    clutter: Vec<StateId>,
    sand: StateId,
    sand_slab: StateId,
    rock_slab: StateId,
    pillar: StateId,
}

struct Stack {
    x_and_z: [i32; 2],
    columns: [[Column; 16]; 16],
    top: i32,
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
    canyon: &'a Canyon<'a>,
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

impl<'a> Canyon<'a> {
    pub fn new(course: Course, table: &'a BlockTable) -> Result<Self> {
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
        let (changes, latest_stack) = Default::default();
        Ok(Self { course, table, states, bays, crags, pillars, scatter, changes, latest_stack })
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
        let States { strata, sand, pillar, .. } = &self.states;
        match column.ground {
            _ if y == column.height => column.cap,
            _ if !(BOTTOM..column.height).contains(&y) => None,
            Ground::Floor => Some(*sand),
            Ground::Pillar => Some(*pillar),
            Ground::Wall => Some(strata[(y - BOTTOM) as usize / 3 % strata.len()]),
        }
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

    fn stack(&self, section: SectionPos) -> Stack {
        let origin = section.origin();
        let columns: [[Column; 16]; 16] = array::from_fn(|x| {
            let slice = self.slice(origin.x + x as i32);
            array::from_fn(|z| slice.column(origin.z + z as i32))
        });
        let top = columns.as_flattened().iter().map(|column| column.height).fold(BOTTOM, i32::max);
        Stack { x_and_z: [section.x, section.z], columns, top }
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
        depth * (cliffs.iter().sum::<f64>() + 0.4 * hills * ease(behind - 0.2))
    }
}

impl Terrain for Canyon<'_> {
    fn read_section(
        &self,
        section: SectionPos,
        kind: ShapeKind,
        visit: &mut dyn FnMut(BlockPos, &Shape),
    ) -> Result<(), Unavailable> {
        let mut latest = self.latest_stack.borrow_mut();
        latest.take_if(|stack| stack.x_and_z != [section.x, section.z]);
        let stack = latest.get_or_insert_with(|| self.stack(section));
        if section.origin().y > stack.top {
            return Ok(());
        }
        for pos in section.blocks() {
            let column = &stack.columns[pos.x as usize % 16][pos.z as usize % 16];
            if (BOTTOM..column.height).contains(&pos.y) {
                visit(pos, Shape::CUBE);
            } else if let Some(cap) = self.state_in(column, pos.y) {
                visit(pos, self.table.shape(cap, kind));
            }
        }
        Ok(())
    }

    fn changes(&self) -> &ChangeLog {
        &self.changes
    }
}

//! The small world in which every history is played.
//!
//! It lies astride X = 512, where chunks and regions meet. Every block and stack of its cargo is of
//! a kind of its own, so that a loss cannot hide behind a duplicate.

use std::{
    ops::RangeInclusive,
    sync::{Arc, LazyLock},
};

use anyhow::Result;
use keel_adapters::{Holdings, Stack};
use keel_model::{Cell, Uuid, Vec3};
use keel_residency::{ChunkStatus, Place};
use keel_sandbox::{DimensionOptions, Error, Flat, Options, Sandbox};
use keel_server::Caller;
use keel_store::{Disk, Holder};
use keel_voxel::{BlockPos, ChunkArea, ChunkPos, Key};

use crate::Spot;

pub const OVERWORLD: &str = "minecraft:overworld";
pub const NETHER: &str = "minecraft:the_nether";
pub const DIMENSIONS: [&str; 2] = [OVERWORLD, NETHER];
pub const PLAYERS: [Uuid; 2] = [Uuid::from_u128(1), Uuid::from_u128(2)];

const GROUND: i32 = 4;
const DECK: i32 = 8;
/// Every block that is not terrain stays in these chunks and layers.
pub const AREA: ChunkArea = ChunkArea { min: ChunkPos::new(31, 0), max: ChunkPos::new(33, 0) };
pub const LAYERS: RangeInclusive<i32> = DECK - 1..=DECK + 1;
/// Where a carrier's origin may sail without leaving the area.
pub const FAIRWAY: RangeInclusive<f64> = 500.0..=532.0;

/// A block's place in the arena.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    pub dimension: &'static str,
    pub pos: BlockPos,
}

const fn site(dimension: &'static str, x: i32, z: i32) -> Site {
    Site { dimension, pos: BlockPos::new(x, DECK, z) }
}

impl Site {
    pub const fn moved(self, x: i32, y: i32, z: i32) -> Self {
        Self { pos: BlockPos::new(self.pos.x + x, self.pos.y + y, self.pos.z + z), ..self }
    }

    pub fn key(self) -> Key {
        key(self.dimension)
    }

    pub fn holder(self) -> Holder {
        Holder::Chunk { dimension: self.key(), pos: self.pos.chunk() }
    }
}

/// 40 cells in two chunks. The first is a chest of 64 items.
pub const SHIP: Site = site(OVERWORLD, 508, 2);
/// A hopper that feeds a barrel, in two chunks.
pub const BARGE: Site = site(NETHER, 527, 8);
pub const EMPTY_BERTH: Site = site(NETHER, 506, 2);
/// The corners of the boxes that are assembled, and that carriers are sent to.
pub const BERTHS: [Site; 5] =
    [SHIP, BARGE, EMPTY_BERTH, site(OVERWORLD, 524, 8), site(OVERWORLD, 500, 8)];
/// From a berth's corner to its far corner.
pub const BERTH_SPAN: [i32; 3] = [7, 0, 4];

pub const WEST_CHEST: Site = site(OVERWORLD, 502, 14);
pub const EAST_CHEST: Site = site(OVERWORLD, 520, 14);
/// Empty. It feeds [`SINK`], which is in the next chunk.
pub const HOPPER: Site = site(OVERWORLD, 527, 14);
pub const SINK: Site = HOPPER.moved(1, 0, 0);
/// Empty, in two chunks, over a hopper. They face opposite ways, so one fills its far half first.
pub const DOUBLE_CHESTS: [Site; 2] =
    [site(OVERWORLD, 511, 0).moved(0, 1, 0), site(OVERWORLD, 511, 14).moved(0, 1, 0)];

/// The west end of a line across two chunks, between two buffers. A hopper lies under its last rail.
pub const TRACK: Site = site(OVERWORLD, 508, 13);
pub const RAILS: usize = 8;
/// Stocked, and over the first rail.
pub const LOADING_CHEST: Site = TRACK.moved(0, 1, 0);
/// Has an item for each of the [`CARTS`], and lies in a chunk with no track.
pub const DEPOT: Site = site(OVERWORLD, 534, 14);
pub const CARTS: [&str; 2] = ["minecraft:chest_minecart", "minecraft:hopper_minecart"];

/// One in each chunk. Its number only grows, by edits that are no transfer.
pub const LOGBOOKS: [Site; 6] = [
    site(OVERWORLD, 500, 0),
    site(OVERWORLD, 516, 0),
    site(OVERWORLD, 532, 0),
    site(NETHER, 500, 0),
    site(NETHER, 516, 0),
    site(NETHER, 532, 0),
];

pub fn key(text: &str) -> Key {
    Key::new(text).expect("the arena's keys are well formed")
}

/// No threads and no autosave. Carriers are saved and put to sleep within a few ticks.
pub fn options() -> Options {
    static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
        let ground = Flat { surface: GROUND };
        let dimension = DimensionOptions { heights: 0..16, ..DimensionOptions::new(ground) };
        let mut options = Options::with_terrain(ground);
        options.dimensions = DIMENSIONS.map(|name| (key(name), dimension.clone())).into();
        (options.threads, options.autosave_ticks, options.view_chunks) = (false, 0, 0);
        (options.server.save_interval_ticks, options.server.quotas.linger_ticks) = (4, 3);
        options
    });
    OPTIONS.clone()
}

/// Creates the world, and saves it.
pub fn build(disk: Arc<dyn Disk>) -> Result<()> {
    let mut sandbox = Sandbox::open(disk, options())?;
    let mut kinds = 0..;
    let mut put = |site: Site, block: &str, counts: &[u32]| -> Result<()> {
        let stack = |(&count, kind)| Stack::new(key(&format!("crash:cargo_{kind}")), count);
        let items = (0..).zip(counts.iter().zip(&mut kinds).map(stack)).collect();
        let (state, holdings) = (sandbox.state(block)?, Holdings { items, ..Holdings::default() });
        let payload =
            (!counts.is_empty()).then(|| sandbox.game.catalog().payload(state, &holdings));
        let cell = Cell { payload: payload.transpose()?, ..Cell::new(state) };
        Ok(sandbox.set_block(&site.key(), site.pos, Some(cell))?)
    };

    const COLOURS: &str =
        "white orange magenta yellow lime pink gray cyan purple blue brown red black";
    let planking = ["wool", "concrete", "terracotta"]
        .into_iter()
        .flat_map(|stuff| COLOURS.split(' ').map(move |colour| format!("{colour}_{stuff}")));
    put(SHIP, "chest", &[64])?;
    for (cell, block) in (1..).zip(planking) {
        put(SHIP.moved(cell % 8, 0, cell / 8), &block, &[])?;
    }
    put(BARGE, "hopper[facing=east]", &[1; 3])?;
    put(BARGE.moved(1, 0, 0), "barrel", &[1; 3])?;
    put(WEST_CHEST, "chest", &[1; 10])?;
    put(EAST_CHEST, "chest", &[1; 10])?;
    put(HOPPER, "hopper[facing=east]", &[])?;
    put(SINK, "barrel", &[])?;
    let halves = [("north", "left", "right"), ("south", "right", "left")];
    for (chest, (facing, west, east)) in DOUBLE_CHESTS.into_iter().zip(halves) {
        put(chest, &format!("chest[facing={facing},type={west}]"), &[])?;
        put(chest.moved(1, 0, 0), &format!("chest[facing={facing},type={east}]"), &[])?;
        put(chest.moved(0, -1, 0), "hopper[facing=down]", &[])?;
    }
    LOGBOOKS.into_iter().try_for_each(|site| put(site, "keel:battery", &[]))?;
    let last = RAILS as i32 - 1;
    (0..=last).try_for_each(|x| put(TRACK.moved(x, 0, 0), "rail[shape=east_west]", &[]))?;
    put(TRACK.moved(-1, 0, 0), "iron_block", &[])?;
    put(TRACK.moved(last + 1, 0, 0), "gold_block", &[])?;
    put(TRACK.moved(last, -1, 0), "hopper", &[])?;
    put(LOADING_CHEST, "chest", &[1; 3])?;
    put(DEPOT, "barrel", &[])?;
    enter(&mut sandbox)?;
    let depot = Spot::Block(DEPOT).endpoint(&sandbox)?;
    for item in CARTS.map(|cart| Stack::new(key(cart), 1)) {
        sandbox.server.insert_items(&mut sandbox.game, Caller::Game, &depot, &item)?;
    }
    Ok(sandbox.close()?)
}

/// Has all of the arena tick, with its players in it.
pub fn enter(sandbox: &mut Sandbox) -> Result<(), Error> {
    DIMENSIONS.into_iter().try_for_each(|dimension| attend(sandbox, dimension, true))?;
    PLAYERS.into_iter().try_for_each(|player| join(sandbox, player))
}

/// Keeps a dimension's chunks and carriers running, or lets them go.
pub fn attend(sandbox: &mut Sandbox, dimension: &str, attended: bool) -> Result<(), Error> {
    let watcher = Uuid::from_u64_pair(1, u64::from(dimension == NETHER));
    let place = Place { dimension: key(dimension), area: AREA };
    sandbox.server.watch(watcher, attended.then_some(place));
    let status = if attended { ChunkStatus::Ticking } else { ChunkStatus::Absent };
    sandbox.force(&key(dimension), AREA, status)
}

/// Players start on the ground under the ship.
pub fn join(sandbox: &mut Sandbox, player: Uuid) -> Result<(), Error> {
    sandbox.join(player, &SHIP.key(), Vec3::new(509.5, GROUND.into(), 3.5))
}

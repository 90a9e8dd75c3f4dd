//! The world: rafts and chests on flat ground, posts that keep the rafts in, and a loop of track.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use keel_builds::BlockTable;
use keel_mod_host::{ModSet, Package};
use keel_sandbox::{Flat, Options, Sandbox, overworld};
use keel_server::{
    Assembly, Caller, CartOrder, NewCart, Selection,
    adapters::{Holdings, Stack},
    model::Cell,
    rails::Side,
    residency::ChunkStatus,
    store::Folder,
    voxel::{BlockPos, ChunkArea},
};

/// The lowest Y above the ground, which is that of the decks.
pub(crate) const GROUND: i32 = 64;
/// The posts stand so far from the origin, closer together than a raft is wide.
pub(crate) const FENCE: i32 = 20;
/// No block is ever put further out.
pub(crate) const SURVEYED: i32 = 31;
/// The middle of each deck.
pub(crate) const KEYSTONE: &str = "minecraft:gold_block";
pub(crate) const CHEST: &str = "minecraft:chest";
pub(crate) const MODS: [&str; 2] = ["juggler", "counter"];

const TRACK: i32 = FENCE + 3;
const CARGO: [&str; 4] = ["diamond", "coal", "apple", "ender_pearl"];
/// Short saves make a short life count, and put more of them in the way of a kill.
const SETTINGS: &str = "address = '127.0.0.1:0'\nspawn = [0.5, 67, 0.5]\nautosave_ticks = 50\n";

pub(crate) struct Arena<'a> {
    pub home: &'a Path,
    options: Options,
}

/// The blocks of the raft with this keystone, and whatever stands on them.
pub(crate) fn raft(keystone: BlockPos) -> Selection {
    Selection::Box(keystone.moved([-2, 0, -2]), keystone.moved([2, 3, 2]))
}

impl<'a> Arena<'a> {
    pub fn build(home: &'a Path) -> Result<Self> {
        // Copies, as a build during the run would replace the originals.
        for name in MODS {
            fs::copy(keel_guests::wasm(name)?, home.join(format!("{name}.wasm")))?;
        }
        // They only name their blocks here, as this program never runs a tick.
        let mods =
            ModSet::new([Package::native(juggler_mod::MOD)?, Package::native(counter_mod::MOD)?])?;
        let options =
            Options { mods, threads: false, ..Options::with_terrain(Flat { surface: GROUND }) };
        let arena = Self { home, options };
        let mut builder = Builder(arena.open(&arena.world())?);
        builder.furnish()?;
        builder.0.close()?;
        fs::write(
            arena.world().join("served.toml"),
            "seed = 0\nterrain = 'flat'\noperators = []\n",
        )?;
        fs::write(home.join("keel.toml"), SETTINGS)?;
        Ok(arena)
    }

    pub fn world(&self) -> PathBuf {
        self.home.join("world")
    }

    pub fn table(&self) -> BlockTable {
        self.options.table.clone()
    }

    pub fn open(&self, world: &Path) -> Result<Sandbox> {
        Ok(Sandbox::open(Arc::new(Folder::new(world)?), self.options.clone())?)
    }
}

struct Builder(Sandbox);

impl Builder {
    fn furnish(&mut self) -> Result<()> {
        let [min, max] = [-SURVEYED, SURVEYED].map(|it| BlockPos::new(it, 0, it).chunk());
        self.0.force(&overworld(), ChunkArea { min, max }, ChunkStatus::Ticking)?;
        for side in 0..4 {
            // The same furniture, turned to each side.
            let at = |x: i32, y, z: i32| {
                let (x, z) = (0..side).fold((x, z), |(x, z), _| (-z, x));
                BlockPos::new(x, GROUND + y, z)
            };
            for x in (-FENCE..FENCE).step_by(4) {
                self.put(at(x, 0, FENCE), "stone")?;
            }
            self.chest(at(3, 0, 0))?;
            self.chest(at(16, 0, 16))?;
            self.raft(at(6, 0, 6), side)?;
            let shape = ["east_west", "north_south"][side as usize % 2];
            for x in 1 - TRACK..TRACK {
                if x % 12 == 0 {
                    self.chest(at(x, -1, TRACK))?;
                    self.put(
                        at(x, 0, TRACK),
                        &format!("juggler:swap_rail[powered=false,shape={shape}]"),
                    )?;
                } else {
                    self.put(at(x, 0, TRACK), &format!("rail[shape={shape}]"))?;
                }
            }
            let corner = ["north_west", "north_east", "south_east", "south_west"][side as usize];
            self.put(at(TRACK, 0, TRACK), &format!("rail[shape={corner}]"))?;
        }
        // Two carts go round, and two stand between posts.
        for z in [FENCE, -FENCE] {
            self.put(BlockPos::new(1, GROUND, z), "rail[shape=east_west]")?;
        }
        let Sandbox { server, game, .. } = &mut self.0;
        for z in [TRACK, -TRACK, FENCE, -FENCE] {
            let facing = if z > 0 { Side::East } else { Side::West };
            let (rail, kind) = (BlockPos::new(1, GROUND, z), "minecraft:chest_minecart".parse()?);
            let cart = server.add_cart(
                game,
                Caller::Game,
                &NewCart::new(overworld(), rail, kind, facing),
            )?;
            let speed = if z.abs() == TRACK { 8.0 } else { 0.0 };
            server.order_cart(game, Caller::Game, cart, CartOrder::Speed(speed))?;
        }
        Ok(())
    }

    /// Every other one starts as a carrier.
    fn raft(&mut self, keystone: BlockPos, number: u32) -> Result<()> {
        let at = |x, y, z| keystone.moved([x, y, z]);
        (0..25).try_for_each(|it| self.put(at(it / 5 - 2, 0, it % 5 - 2), "oak_planks"))?;
        self.put(keystone, KEYSTONE)?;
        self.put(at(0, 1, 0), &format!("juggler:hands_{}", number % juggler_mod::HANDS))?;
        self.put(at(0, 0, 1), "counter:counter")?;
        [at(1, 1, 0), at(-1, 1, 0), at(-2, 0, 0)].into_iter().try_for_each(|it| self.chest(it))?;
        self.put(at(-1, 0, 0), "hopper[facing=west]")?;
        if number.is_multiple_of(2) {
            let Sandbox { server, game, .. } = &mut self.0;
            server.assemble(game, Caller::Game, &Assembly::new(overworld(), raft(keystone)))?;
        }
        Ok(())
    }

    fn put(&mut self, pos: BlockPos, state: &str) -> Result<()> {
        let cell = Cell::new(self.0.state(state)?);
        Ok(self.0.set_block(&overworld(), pos, Some(cell))?)
    }

    fn chest(&mut self, pos: BlockPos) -> Result<()> {
        let mut holdings = Holdings::default();
        for (slot, item) in (0..12).zip(CARGO.iter().cycle()) {
            holdings.items.push((slot, Stack::new(format!("minecraft:{item}").parse()?, 16)));
        }
        let state = self.0.state(CHEST)?;
        let payload = Some(self.0.game.catalog().payload(state, &holdings)?);
        Ok(self.0.set_block(&overworld(), pos, Some(Cell { payload, ..Cell::new(state) }))?)
    }
}

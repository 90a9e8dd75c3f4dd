//! Carriers that stay where they are, in an empty world.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use keel_mod_host::{ModSet, Package, api};
use keel_model::{Cell, Limits, Step, Uuid, Vec3};
use keel_residency::{ChunkStatus, Place};
use keel_sandbox::{Options, Sandbox, Void, overworld};
use keel_server::{Assembly, Caller, CarrierId, CellId, Selection, Tended};
use keel_store::SimulatedDisk;
use keel_voxel::{BlockPos, ChunkArea, ChunkPos};

use super::Rudder;

const AREA: ChunkArea = ChunkArea { min: ChunkPos::new(-1, -1), max: ChunkPos::new(5, 5) };

pub(super) struct Fleet {
    pub sandbox: Sandbox,
    tended: Vec<Tended>,
}

impl Fleet {
    pub fn new(package: Option<&Package>) -> Result<Self> {
        let options = Options {
            mods: ModSet::new(package.cloned())?,
            threads: false,
            ..Options::with_terrain(Void)
        };
        let mut sandbox = Sandbox::open(Arc::new(SimulatedDisk::new(1)), options)?;
        sandbox.force(&overworld(), AREA, ChunkStatus::Ticking)?;
        sandbox.server.watch(Uuid::nil(), Some(Place { dimension: overworld(), area: AREA }));
        Ok(Self { sandbox, tended: Vec::new() })
    }

    pub fn of_rudders(package: &Package, count: usize) -> Result<Self> {
        let mut fleet = Self::new(Some(package))?;
        fleet.launch(&["timed:rudder"], count)?;
        // Saving them is not what is timed.
        fleet.sandbox.save()?;
        Ok(fleet)
    }

    /// Makes carriers of these states, each in up to 16 by 16 by 16 cells.
    pub fn launch(&mut self, states: &[&str], count: usize) -> Result<Vec<CarrierId>> {
        let launch = |index: i32| {
            let corner = BlockPos::new(index / 16 * 4, 64, index % 16 * 4);
            let blocks = Vec::from_iter(
                (0..states.len() as i32).map(|at| corner.moved([at / 256, at / 16 % 16, at % 16])),
            );
            for (&pos, state) in blocks.iter().zip(states) {
                let cell = Cell::new(self.sandbox.state(state)?);
                self.sandbox.set_block(&overworld(), pos, Some(cell))?;
            }
            let assembly = Assembly::new(overworld(), Selection::List(blocks));
            Ok(self.sandbox.server.assemble(&mut self.sandbox.game, Caller::Game, &assembly)?)
        };
        (0..count as i32).map(launch).collect()
    }

    pub fn cells(&mut self) -> Vec<api::StructureCellRef> {
        self.list();
        self.tended.iter().map(|tended| handle(tended.cell)).collect()
    }

    fn list(&mut self) {
        self.tended.clear();
        self.sandbox.server.tended(&mut self.tended);
    }

    /// Times the asking, checks every step, and has the carriers stay still instead.
    pub fn time(&mut self, ask: impl FnOnce(&mut Self) -> Result<()>) -> Result<Duration> {
        let start = Instant::now();
        ask(self)?;
        let time = start.elapsed();
        self.list();
        ensure!(self.tended.len() == super::CARRIERS, "some carriers are not resident");
        let Sandbox { server, game, .. } = &mut self.sandbox;
        for &Tended { cell, .. } in &self.tended {
            let expected = checked(timed_mod::course(handle(cell)))?;
            ensure!(server.next_step(cell.carrier)? == Some(expected), "a step is wrong");
            server.drive(game, Caller::Game, cell.carrier, Step::STILL)?;
        }
        server.tick(game)?;
        Ok(time)
    }

    pub fn ask_mods(&mut self) -> Result<()> {
        self.sandbox.mods().clone().before_tick(&mut self.sandbox.server, &mut self.sandbox.game);
        Ok(())
    }

    pub fn ask(&mut self, rudder: &mut dyn Rudder) -> Result<()> {
        self.list();
        let Sandbox { server, game, .. } = &mut self.sandbox;
        for &Tended { cell, .. } in &self.tended {
            if let Some(step) = rudder.step(handle(cell)) {
                server.drive(game, Caller::Game, cell.carrier, checked(step)?)?;
            }
        }
        Ok(())
    }

    pub fn time_command(&mut self, name: &str, words: &[&str], expected: &str) -> Result<Duration> {
        let start = Instant::now();
        let answer = self.sandbox.mod_command(name, words)?;
        let time = start.elapsed();
        ensure!(answer == [expected], "{name} answers {answer:?}");
        Ok(time)
    }
}

#[inline]
fn handle(CellId { carrier, pos, epoch }: CellId) -> api::StructureCellRef {
    let structure =
        api::StructureRef { uuid: carrier.uuid.as_u128().into(), generation: carrier.generation };
    api::StructureCellRef {
        structure,
        position: api::Position::new(pos.x, pos.y, pos.z),
        epoch: epoch.0,
    }
}

#[inline]
fn checked(api::Step { translation, turn }: api::Step) -> Result<Step> {
    let [translation, turn] = [translation, turn].map(|it| Vec3::new(it.x, it.y, it.z));
    Ok(Step::new(translation, turn, &Limits::DEFAULT)?)
}

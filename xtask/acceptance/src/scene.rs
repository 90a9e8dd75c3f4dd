//! Two cells at (10, 64, 10), one of them a counter, and what a captain can do with them.
//!
//! Each scenario is played by a mod, and again under `requests/` by the captain's client.

mod calls;
mod mishaps;
mod motion;

use anyhow::Result;
use keel_sandbox::{
    net::{Helm, Reply},
    overworld,
};
use keel_server::{
    CarrierId, End, Refusal,
    model::{Carrier, Cell, Vec3},
};

use crate::{
    checks::{expect, expect_near},
    matrix::Scenario,
    puppet::PUPPET,
    run::Run,
    stage::Stage,
};

const HOME: [[i32; 3]; 2] = [[10, 64, 10], [11, 64, 10]];
const TURNED: [[i32; 3]; 2] = [[10, 64, 9], [10, 64, 8]];
const ABOARD: [f64; 3] = [10.5, 65.0, 10.5];
const EAST: Helm = helm(1.0, 0.0);
const FIVE_DEGREES: Helm = helm(0.0, 5.0);

/// Plays a scenario, and leaves the stage for its clients to be compared with the server.
type Play = fn(&Run) -> Result<Stage>;

pub(crate) fn scenarios() -> Vec<Scenario> {
    let scenarios: [(&str, Play); 13] = [
        ("quarter-turn", motion::quarter_turn),
        ("counter", motion::counter),
        ("restart", mishaps::restart),
        ("late-join", mishaps::late_join),
        ("wall", motion::wall),
        ("ray-through-gap", motion::ray_through_gap),
        ("obstacle-in-mid-turn", motion::obstacle_in_mid_turn),
        ("disassembly", |run| Scene::new(run)?.refuse_then_land()),
        ("ticket-refusal", mishaps::ticket_refusal),
        ("disconnect", mishaps::disconnect),
        ("parked-dimension", mishaps::parked_dimension),
        ("crash-recovery", mishaps::crash_recovery),
        ("invalid-motion", motion::invalid_motion),
    ];
    let both = |(name, play): (&str, Play)| {
        let play = move |run: &Run| play(run)?.agree();
        [Scenario::new(name, play).with(PUPPET), Scenario::new(format!("requests/{name}"), play)]
    };
    let (by_mod, by_client): (Vec<_>, Vec<_>) =
        scenarios.map(both).map(Into::into).into_iter().unzip();
    by_mod.into_iter().chain(by_client).collect()
}

struct Scene {
    stage: Stage,
    id: CarrierId,
}

const fn helm(east: f64, turn_degrees: f64) -> Helm {
    Helm { velocity: Vec3::new(east, 0.0, 0.0), in_world_axes: true, turn_degrees }
}

fn world_cells(stage: &mut Stage, blocks: &[[i32; 3]]) -> Result<Vec<Cell>> {
    let cells = blocks.iter().map(|&pos| stage.sandbox().block(&overworld(), pos.into()));
    Ok(cells.filter_map(Result::transpose).collect::<Result<_, _>>()?)
}

impl Scene {
    /// After the carrier's first tick.
    fn new(run: &Run) -> Result<Self> {
        let mut stage = Stage::new(run)?;
        calls::build(&mut stage)?;
        Self::assemble(stage, &HOME)
    }

    fn assemble(stage: Stage, blocks: &[[i32; 3]]) -> Result<Self> {
        let (mut scene, call) = Self::begin(stage, blocks)?;
        expect(scene.finish(call)?, Ok(Reply::Assembled(scene.id)))?;
        Ok(scene)
    }

    fn carrier(&self) -> Result<&Carrier> {
        Ok(self.stage.hub().sandbox.server.carrier(self.id)?)
    }

    fn expect_origins(&mut self, origins: [[i32; 3]; 2]) -> Result<()> {
        expect(self.carrier()?.cell_count(), 2)?;
        expect_near(self.locate(Vec3::zeros())?, origins[0].map(f64::from))?;
        expect_near(self.locate(Vec3::x())?, origins[1].map(f64::from))
    }

    fn sail(&mut self, helm: Helm, steps: usize) -> Result<()> {
        (0..steps).try_for_each(|_| expect(self.step(helm)?.end, End::Clear))
    }

    fn turn(&mut self) -> Result<()> {
        self.sail(FIVE_DEGREES, 18)
    }

    /// Asks for a disassembly that must be refused, and write nothing.
    fn expect_refusal(&mut self, refusal: Refusal) -> Result<()> {
        self.stage.sandbox().save()?;
        let before = (self.carrier().ok().cloned(), world_cells(&mut self.stage, &TURNED)?);
        let call = self.disassemble()?;
        expect((self.carrier().ok().cloned(), world_cells(&mut self.stage, &TURNED)?), before)?;
        expect(self.stage.sandbox().server.store().has_work(), false)?;
        expect(self.finish(call)?, Err(refusal.to_string()))
    }

    /// How every mishap ends: the scene must still work.
    fn refuse_then_land(mut self) -> Result<Stage> {
        self.turn()?;
        self.stage.set(TURNED[1], "dirt")?;
        self.expect_refusal(Refusal::Occupied(TURNED[1].into()))?;
        self.stage.agree()?;

        self.stage.sandbox().set_block(&overworld(), TURNED[1].into(), None)?;
        let count = self.count()?;
        let call = self.disassemble()?;
        expect(world_cells(&mut self.stage, &TURNED)?.len(), 2)?;
        expect(self.stage.sandbox().server.carriers(), vec![])?;
        self.stage.tick()?;
        expect(self.count_ashore(TURNED[0])?, count + 1)?;
        expect(self.finish(call)?, Ok(Reply::Done))?;

        self.expect_refusal(Refusal::StaleCarrier)?;
        Ok(self.stage)
    }
}

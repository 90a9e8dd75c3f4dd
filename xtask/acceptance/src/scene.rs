//! Two cells at (10, 64, 10), one of them a counter, and what a captain can do with them.

mod mishaps;
mod motion;

use anyhow::{Context, Result};
use keel_sandbox::{
    net::{Helm, Reply, Request, RequestId},
    overworld,
};
use keel_server::{
    CarrierId, Content, End, Motion, Refusal, Selection,
    adapters::{Contents, Holdings},
    model::{Carrier, Cell, Vec3},
    voxel::BlockPos,
};

use crate::{
    Mode,
    checks::{expect, expect_near},
    matrix::Scenario,
    stage::Stage,
};

const HOME: [[i32; 3]; 2] = [[10, 64, 10], [11, 64, 10]];
const TURNED: [[i32; 3]; 2] = [[10, 64, 9], [10, 64, 8]];
const ABOARD: [f64; 3] = [10.5, 65.0, 10.5];
const EAST: Helm = helm(1.0, 0.0);
const FIVE_DEGREES: Helm = helm(0.0, 5.0);

/// Plays a scenario, and leaves the stage for its clients to be compared with the server.
type Play = fn(Mode) -> Result<Stage>;

pub(crate) fn scenarios() -> Vec<Scenario> {
    let scenarios: [(&str, Play); 13] = [
        ("quarter-turn", motion::quarter_turn),
        ("counter", motion::counter),
        ("restart", mishaps::restart),
        ("late-join", mishaps::late_join),
        ("wall", motion::wall),
        ("ray-through-gap", motion::ray_through_gap),
        ("obstacle-in-mid-turn", motion::obstacle_in_mid_turn),
        ("disassembly", |mode| Scene::new(mode)?.refuse_then_land()),
        ("ticket-refusal", mishaps::ticket_refusal),
        ("disconnect", mishaps::disconnect),
        ("parked-dimension", mishaps::parked_dimension),
        ("crash-recovery", mishaps::crash_recovery),
        ("invalid-motion", motion::invalid_motion),
    ];
    scenarios.map(|(name, play)| Scenario::new(name, move |mode| play(mode)?.agree())).into()
}

struct Scene {
    stage: Stage,
    id: CarrierId,
}

const fn helm(east: f64, turn_degrees: f64) -> Helm {
    Helm { velocity: Vec3::new(east, 0.0, 0.0), in_world_axes: true, turn_degrees }
}

fn build(stage: &mut Stage) -> Result<()> {
    let (sandbox, holdings) = (stage.sandbox(), Holdings { count: 40, ..Holdings::default() });
    let counter = sandbox.state("keel:counter")?;
    let cell = Cell::new(counter).with_payload(sandbox.game.catalog().payload(counter, &holdings)?);
    sandbox.set_block(&overworld(), HOME[0].into(), Some(cell))?;
    stage.set(HOME[1], "stone")
}

fn world_cells(stage: &mut Stage, blocks: &[[i32; 3]]) -> Result<Vec<Cell>> {
    let cells = blocks.iter().map(|&pos| stage.sandbox().block(&overworld(), pos.into()));
    Ok(cells.filter_map(Result::transpose).collect::<Result<_, _>>()?)
}

fn world_count(stage: &mut Stage, pos: [i32; 3]) -> Result<i64> {
    let cell = world_cells(stage, &[pos])?.pop().context("there is no counter")?;
    Ok(stage.sandbox().game.catalog().read(cell.state, &cell.payload.unwrap_or_default())?.count)
}

impl Scene {
    /// After the carrier's first tick.
    fn new(mode: Mode) -> Result<Self> {
        let mut stage = Stage::new(mode)?;
        build(&mut stage)?;
        Self::assemble(stage, &HOME)
    }

    fn assemble(stage: Stage, blocks: &[[i32; 3]]) -> Result<Self> {
        let (mut scene, request) = Self::begin(stage, blocks)?;
        expect(scene.stage.answer(request)?, Ok(Reply::Assembled(scene.id)))?;
        Ok(scene)
    }

    /// Before the carrier's first tick, which brings the answer to the request.
    fn begin(mut stage: Stage, blocks: &[[i32; 3]]) -> Result<(Self, RequestId)> {
        let selection = Selection::List(blocks.iter().map(|&pos| pos.into()).collect());
        let (origin, pivot) = (Some(blocks[0].into()), Some(Vec3::zeros()));
        let request = stage.deliver(Request::Assemble { selection, origin, pivot })?;
        let id = stage.sandbox().server.carriers().pop().context("nothing was assembled")?;
        Ok((Self { stage, id }, request))
    }

    fn carrier(&self) -> Result<&Carrier> {
        Ok(self.stage.hub().sandbox.server.carrier(self.id)?)
    }

    fn count(&self) -> Result<i64> {
        self.count_of(self.carrier()?)
    }

    fn count_of(&self, carrier: &Carrier) -> Result<i64> {
        let rules = <dyn Content>::rules(self.stage.hub().sandbox.game.catalog());
        Ok(rules.view(carrier).holdings(BlockPos::default())?.count)
    }

    fn expect_origins(&self, origins: [[i32; 3]; 2]) -> Result<()> {
        let pose = self.carrier()?.pose();
        expect(self.carrier()?.cell_count(), 2)?;
        expect_near(pose.world_from_local(Vec3::zeros()), origins[0].map(f64::from))?;
        expect_near(pose.world_from_local(Vec3::x()), origins[1].map(f64::from))
    }

    /// The captain holds the helm for one tick.
    fn step(&mut self, helm: Helm) -> Result<Motion> {
        self.stage.request(Request::Steer(self.id, helm))?;
        let motion = self.stage.tick()?.motions.pop().context("the step has no report")?;
        self.stage.request(Request::ReleaseHelm)?;
        Ok(motion)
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
        let request = self.stage.deliver(Request::Disassemble(self.id))?;
        expect((self.carrier().ok().cloned(), world_cells(&mut self.stage, &TURNED)?), before)?;
        expect(self.stage.sandbox().server.store().has_work(), false)?;
        expect(self.stage.answer(request)?, Err(refusal.to_string()))
    }

    /// How every mishap ends: the scene must still work.
    fn refuse_then_land(mut self) -> Result<Stage> {
        self.turn()?;
        self.stage.set(TURNED[1], "dirt")?;
        self.expect_refusal(Refusal::Occupied(TURNED[1].into()))?;
        self.stage.agree()?;

        self.stage.sandbox().set_block(&overworld(), TURNED[1].into(), None)?;
        let count = self.count()?;
        let request = self.stage.deliver(Request::Disassemble(self.id))?;
        expect(world_cells(&mut self.stage, &TURNED)?.len(), 2)?;
        expect(self.stage.sandbox().server.carriers(), vec![])?;
        self.stage.tick()?;
        expect(world_count(&mut self.stage, TURNED[0])?, count + 1)?;
        expect(self.stage.answer(request)?, Ok(Reply::Done))?;

        self.expect_refusal(Refusal::StaleCarrier)?;
        Ok(self.stage)
    }
}

//! A stage on which the puppet has something of each kind to act on.

use anyhow::{Context, Result, ensure};
use keel_sandbox::{
    net::{Helm, Reply, Request},
    overworld,
};
use keel_server::{CarrierId, End, model::Vec3};

use crate::{
    checks::expect,
    puppet::{Strings, at},
    run::Run,
    stage::{Role, Stage},
};

/// The counter is the mod that nothing may disturb.
pub(crate) const MODS: &[&str] = &["puppet", "counter"];
/// A box in the world, within reach of the pier.
pub(crate) const SHED: [i32; 3] = [-8, 66, 10];
/// Stones in the world.
pub(crate) const LOOSE: [[i32; 3]; 2] = [[0, 70, 0], [3, 70, 0]];
const OTHERS_COUNTER: [i32; 3] = [-9, 70, 0];

/// A write of each kind.
pub(crate) const WRITES: &str = "move-items SHED HOLD 3; move-items SHED CAPTAIN 2; \
    move-fluid SHED HOLD 100; move-energy SHED HOLD 50; set SHED note after; set HOLD note after; \
    set ship note after; assemble 0,0,0 0,70,0; place ship 0,1,0 minecraft:stone; \
    drive ship 0,0.5,0 0,0,0; tell CAPTAIN hello; push CAPTAIN 0,0.5,0";
/// Each of which those change.
const READS: &str = "items SHED; items HOLD; items CAPTAIN; fluid SHED; fluid HOLD; energy SHED; \
    energy HOLD; get SHED note; get HOLD note; get ship note; structures; block level 0,70,0; \
    cells ship; locate ship 0,0,0";

/// Its scripts may say `SHED`, `HOLD` for the box aboard, and `CAPTAIN`.
pub(crate) struct Dock {
    pub stage: Stage,
    /// A box, a counter and a bridge, from (10, 64, 10) eastwards.
    pub ship: CarrierId,
    before: Vec<String>,
}

impl Strings for Dock {
    fn server(&mut self) -> (&Run, &mut keel_sandbox::Sandbox) {
        self.stage.server()
    }

    fn expand(&self, script: &str) -> String {
        let captain = Role::Captain.uuid().as_u128().to_string();
        script.replace("SHED", &at(SHED)).replace("HOLD", "ship@0,0,0").replace("CAPTAIN", &captain)
    }
}

impl Dock {
    pub fn new(run: &Run) -> Result<Self> {
        let (mut stage, cells) = (Stage::new(run)?, [10, 11, 12].map(|x| [x, 64, 10]));
        let ship = cells.into_iter().zip(["puppet:box", "puppet:counter", "puppet:bridge"]);
        let ashore = [(SHED, "puppet:box"), (OTHERS_COUNTER, "counter:counter")];
        for (pos, state) in ship.chain(ashore).chain(LOOSE.map(|pos| (pos, "stone"))) {
            stage.set(pos, state)?;
        }
        let mut dock = Self { ship: stage.assemble(&cells)?, stage, before: Vec::new() };
        dock.order("give SHED minecraft:apple 10; pour SHED minecraft:water 900; charge SHED 400")?;
        dock.order("set SHED note before; set ship note before")?;
        dock.stage.agree()?;
        dock.stage.run(2)?;
        dock.before = dock.survey()?;
        Ok(dock)
    }

    /// Has another server take the place of this one, and waits for the ship.
    pub fn resume(self, reopen: impl FnOnce(Stage) -> Result<Stage>) -> Result<Self> {
        let mut stage = reopen(self.stage)?;
        stage.gather()?;
        stage.agree()?;
        Ok(Self { stage, ..self })
    }

    pub fn survey(&mut self) -> Result<Vec<String>> {
        Ok(self.order(READS)?.split("; ").map(String::from).collect())
    }

    /// How many of the things that [`WRITES`] change are as they were, and how many are not.
    pub fn changes(&mut self) -> Result<(usize, usize)> {
        let now = self.survey()?;
        let kept = now.iter().zip(&self.before).filter(|(now, before)| now == before).count();
        Ok((kept, now.len() - kept))
    }

    pub fn others_count(&mut self) -> Result<u64> {
        let cell = self.stage.sandbox().block(&overworld(), OTHERS_COUNTER.into())?;
        let count = cell.context("it is gone")?.attachments.pop().context("it has no count")?;
        Ok(u64::from_le_bytes(count.data[..].try_into()?))
    }

    /// Checks that nothing was written or logged, and that the puppet's other callbacks, another
    /// mod and the game's own helm all work.
    pub fn expect_unharmed(&mut self) -> Result<()> {
        let counts = (self.number("get ship@1,0,0 count")?, self.others_count()?);
        for east in [1.0, -1.0] {
            let helm = Helm { velocity: Vec3::x() * east, in_world_axes: true, turn_degrees: 0.0 };
            let request = self.stage.request(Request::Steer(self.ship, helm))?;
            let motion = self.stage.tick()?.motions.pop().context("the ship stood still")?;
            expect((motion.end, self.stage.answer(request)?), (End::Clear, Ok(Reply::Done)))?;
        }
        expect(self.stage.ask(Request::ReleaseHelm)?, Ok(Reply::Done))?;
        let now = (self.number("get ship@1,0,0 count")?, self.others_count()?);
        expect(now, (counts.0 + 3, counts.1 + 3))?;
        expect(self.survey()?, self.before.clone())?;
        let feet = self.stage.feet(Role::Captain)?;
        ensure!(feet.y == 65.0, "the captain was pushed to {feet:?}");
        expect(
            (self.stage.notices(Role::Captain)?, self.stage.run.take_warnings()),
            (vec![], vec![]),
        )
    }
}

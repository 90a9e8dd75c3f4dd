//! What is asked of the scene: by the puppet mod if the run has it, and else by the captain's client.

use anyhow::{Context, Result};
use keel_mod_host::ModHost;
use keel_sandbox::{
    net::{Answer, Helm, Reply, Request, RequestId},
    overworld,
};
use keel_server::{
    Content, Motion, Selection,
    adapters::{Contents, Holdings},
    model::{Attachment, Carrier, Cell, Vec3},
    voxel::BlockPos,
};

use super::{HOME, Scene, world_cells};
use crate::{
    checks::expect,
    puppet::{Strings, at, handle, spelled},
    stage::Stage,
};

/// Something that the server has acted on.
pub(super) enum Call {
    Requested(RequestId),
    Ordered(Answer),
}

pub(super) fn build(stage: &mut Stage) -> Result<()> {
    stage.set(HOME[1], "stone")?;
    if stage.run.has_mods() {
        stage.set(HOME[0], "puppet:counter")?;
        return stage.check(&format!("set {} count 40", at(HOME[0])), "");
    }
    let (sandbox, holdings) = (stage.sandbox(), Holdings { count: 40, ..Holdings::default() });
    let counter = sandbox.state("keel:counter")?;
    let cell = Cell::new(counter).with_payload(sandbox.game.catalog().payload(counter, &holdings)?);
    Ok(sandbox.set_block(&overworld(), HOME[0].into(), Some(cell))?)
}

/// Those of mods.
pub(super) fn tickers_ashore(stage: &mut Stage) -> usize {
    stage.sandbox().game.tended_blocks(&overworld()).len()
}

fn attached_count(attachments: &[Attachment]) -> Result<i64> {
    let count = attachments.iter().find(|it| it.key.as_str() == "puppet:count");
    Ok(str::from_utf8(&count.context("there is no count")?.data)?.parse()?)
}

impl Scene {
    /// Before the carrier's first tick.
    pub(super) fn begin(mut stage: Stage, blocks: &[[i32; 3]]) -> Result<(Self, Call)> {
        if stage.run.has_mods() {
            let id = stage.assemble(blocks)?;
            return Ok((Self { stage, id }, Call::Ordered(Ok(Reply::Assembled(id)))));
        }
        let selection = Selection::List(blocks.iter().map(|&pos| pos.into()).collect());
        let (origin, pivot) = (Some(blocks[0].into()), Some(Vec3::zeros()));
        let request = stage.deliver(Request::Assemble { selection, origin, pivot })?;
        let id = stage.sandbox().server.carriers().pop().context("nothing was assembled")?;
        Ok((Self { stage, id }, Call::Requested(request)))
    }

    /// It runs no tick.
    pub(super) fn disassemble(&mut self) -> Result<Call> {
        if !self.stage.run.has_mods() {
            return Ok(Call::Requested(self.stage.deliver(Request::Disassemble(self.id))?));
        }
        let answer = self.stage.command("do", &[&format!("disassemble {}", handle(self.id))]);
        Ok(Call::Ordered(answer.map(|_| Reply::Done)))
    }

    /// It takes the tick that brings a client its answer, whoever called.
    pub(super) fn finish(&mut self, call: Call) -> Result<Answer> {
        self.stage.tick()?;
        match call {
            Call::Requested(request) => self.stage.answer(request),
            Call::Ordered(answer) => Ok(answer),
        }
    }

    pub(super) fn hold_helm(&mut self, helm: Helm) -> Result<Option<RequestId>> {
        if !self.stage.run.has_mods() {
            return self.stage.request(Request::Steer(self.id, helm)).map(Some);
        }
        let turn = spelled([0.0, helm.turn_degrees.to_radians(), 0.0]);
        self.stage.on("step", &format!("answer {} {turn}", spelled(helm.velocity))).map(|()| None)
    }

    pub(super) fn release_helm(&mut self) -> Result<()> {
        match self.stage.run.has_mods() {
            true => self.stage.on("step", ""),
            false => self.stage.request(Request::ReleaseHelm).map(drop),
        }
    }

    /// Holds the helm for one tick.
    pub(super) fn step(&mut self, helm: Helm) -> Result<Motion> {
        self.hold_helm(helm)?;
        let motion = self.stage.tick()?.motions.pop().context("the step has no report")?;
        if self.stage.run.has_mods() {
            let end = self.stage.order(&format!("end {}", handle(self.id)))?;
            let expected = format!("{:?}", motion.end).replace("Paused", "Waiting");
            expect(Some(&*end), expected.split('(').next())?;
        }
        self.release_helm().map(|()| motion)
    }

    pub(super) fn locate(&mut self, local: Vec3) -> Result<Vec3> {
        if !self.stage.run.has_mods() {
            return Ok(self.carrier()?.pose().world_from_local(local));
        }
        let point = self.stage.order(&format!("locate {} {}", handle(self.id), spelled(local)))?;
        Ok(Vec3::from_vec(point.split(',').map(str::parse).collect::<Result<_, _>>()?))
    }

    pub(super) fn count(&mut self) -> Result<i64> {
        let count = self.count_of(self.carrier()?)?;
        if self.stage.run.has_mods() {
            self.stage
                .check(&format!("get {}@0,0,0 count", handle(self.id)), &count.to_string())?;
        }
        Ok(count)
    }

    pub(super) fn count_of(&self, carrier: &Carrier) -> Result<i64> {
        if self.stage.run.has_mods() {
            return attached_count(
                carrier.cell(BlockPos::default()).context("no cell")?.attachments,
            );
        }
        let rules = <dyn Content>::rules(self.stage.hub().sandbox.game.catalog());
        Ok(rules.view(carrier).holdings(BlockPos::default())?.count)
    }

    /// That of the one counter in the world.
    pub(super) fn count_ashore(&mut self, pos: [i32; 3]) -> Result<i64> {
        let cell = world_cells(&mut self.stage, &[pos])?.pop().context("there is no counter")?;
        if self.stage.run.has_mods() {
            expect(tickers_ashore(&mut self.stage), 1)?;
            return self.stage.number(&format!("get {} count", at(pos)));
        }
        let catalog = self.stage.sandbox().game.catalog();
        Ok(catalog.read(cell.state, &cell.payload.unwrap_or_default())?.count)
    }
}

//! One entity at rest beside one block.

use anyhow::{Context, Result};
use keel_sandbox::{Entity, Kind, Sandbox, overworld};
use keel_server::{
    Assembly, Caller, Selection,
    model::{Pose, Rotation, Uuid, Vec3},
    store::SimulatedDisk,
};

use crate::{checks::expect, puppet::Strings, run::Run, world};

pub(super) const CENTRE: [f64; 3] = [0.5, 0.25, 0.5];
pub(super) const BLOCK: (bool, bool) = (true, false);
pub(super) const FLUID: (bool, bool) = (false, true);

#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub run: &'a Run,
    pub kind: &'a Kind,
    pub is_aboard: bool,
}

pub(super) struct Trial {
    run: Run,
    pub sandbox: Sandbox,
    pub id: Uuid,
    /// Of the block's grid.
    pose: Pose,
    /// Whether `entity_inside` must hear of each contact with the block.
    pub is_heard: bool,
    /// What the shape's script gave in the last tick.
    pub queries: Vec<String>,
}

impl Case<'_> {
    pub fn trial(self, block: &str, shape: &str, feet: [f64; 3]) -> Result<Trial> {
        let mut sandbox = world::open(self.run, &SimulatedDisk::new(1))?;
        world::set(&mut sandbox, [0; 3], block)?;
        let mut pose = Pose::IDENTITY;
        if self.is_aboard {
            let (Sandbox { server, game, .. }, origin) = (&mut sandbox, [0; 3].into());
            let assembly = Assembly::new(overworld(), Selection::List(vec![origin]));
            let id = server.assemble(game, Caller::Game, &assembly)?;
            let turn = Rotation::from_turn(Vec3::y() * 30_f64.to_radians())?;
            pose = Pose::new(Vec3::new(6.25, 7.0, 5.75), Vec3::zeros(), turn)?;
            server.transfer(game, Caller::Game, id, &overworld(), pose)?;
            sandbox.tick()?;
        }
        let feet = pose.world_from_local(feet.into());
        let id = match self.kind {
            Kind::Player => sandbox.join(Uuid::max(), &overworld(), feet).map(|()| Uuid::max())?,
            kind => sandbox.game.spawn(&overworld(), kind.clone(), feet, Vec3::zeros())?,
        };
        let (run, is_heard) = (self.run.clone(), ["cobweb", "seagrass"].contains(&block));
        let mut trial = Trial { run, sandbox, id, pose, is_heard, queries: Vec::new() };
        if self.run.has_mods() {
            trial.on("inside", "event")?;
            trial.answer(shape)?;
        }
        Ok(trial)
    }

    /// A tick has two movements, the ride and the entity's own, so each cell is offered twice.
    pub fn touches(
        self,
        block: &str,
        shape: &str,
        feet: [f64; 3],
        contacts: &[(bool, bool)],
    ) -> Result<()> {
        let mut trial = self.trial(block, shape, feet)?;
        expect((&trial.tick()?[..], trial.queries.is_empty()), (contacts, false))
    }
}

impl Trial {
    pub fn answer(&mut self, shape: &str) -> Result<()> {
        match self.run.has_mods() {
            true => self.on("shape", &format!("event; answer {shape}")),
            false => Ok(()),
        }
    }

    /// Whether each of the tick's contacts was with the block, and with the fluid.
    pub fn tick(&mut self) -> Result<Vec<(bool, bool)>> {
        let report = self.sandbox.tick()?;
        self.run.watch(&self.sandbox, &report);
        let contacts = self.sandbox.inside.contacts().iter();
        let contacts =
            Vec::from_iter(contacts.map(|(_, it)| (it.block.is_some(), it.fluid.is_some())));
        if self.run.has_mods() {
            let heard = self.heard()?;
            let given = |cue| heard.iter().filter_map(move |it| it.strip_prefix(cue));
            self.queries = given("shape: ").map(String::from).collect();
            let due = contacts.iter().filter(|(block, _)| *block && self.is_heard);
            expect(given("inside: ").count(), due.count())?;
        }
        Ok(contacts)
    }

    pub fn entity(&self) -> Result<&Entity> {
        Ok(self.sandbox.game.entity(self.id).context("the entity is gone")?.1)
    }

    pub fn put_at(&mut self, feet: [f64; 3]) -> Result<()> {
        self.put_in_world(self.pose.world_from_local(feet.into()))
    }

    pub fn put_in_world(&mut self, feet: Vec3) -> Result<()> {
        Ok(self.sandbox.game.teleport(self.id, &overworld(), feet)?)
    }
}

impl Strings for Trial {
    fn server(&mut self) -> (&Run, &mut Sandbox) {
        (&self.run, &mut self.sandbox)
    }
}

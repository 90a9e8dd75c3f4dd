//! What a player does and sees, through its own client.

use anyhow::{Context, Result};
use keel_sandbox::{
    net::{Answer, Event, Request},
    overworld,
};
use keel_server::model::Vec3;

use super::{Role, Stage};

impl Stage {
    /// Sets all blocks between two corners.
    pub fn fill(&mut self, min: [i32; 3], max: [i32; 3], state: &str) -> Result<()> {
        for (x, y) in (min[0]..=max[0]).flat_map(|x| (min[1]..=max[1]).map(move |y| (x, y))) {
            (min[2]..=max[2]).try_for_each(|z| self.set([x, y, z], state))?;
        }
        Ok(())
    }

    pub fn clear(&mut self, pos: [i32; 3]) -> Result<()> {
        Ok(self.sandbox().set_block(&overworld(), pos.into(), None)?)
    }

    /// Puts a player there, and lets its client hear of it.
    pub fn put(&mut self, role: Role, feet: [f64; 3]) -> Result<()> {
        self.sandbox().game.teleport(role.uuid(), &overworld(), feet.into())?;
        self.run(3)
    }

    /// Where its client has it.
    pub fn feet(&mut self, role: Role) -> Result<Vec3> {
        Ok(self.seat(role)?.client.course().context("it is nowhere")?.actor.walker.feet)
    }

    /// Uses whatever it sees towards a point.
    pub fn use_at(&mut self, role: Role, point: Vec3) -> Result<Answer> {
        let client = &mut self.seat(role)?.client;
        let direction = (point - client.eye().context("it is nowhere")?).normalize();
        let spot =
            client.aim(direction).with_context(|| format!("it sees nothing at {point:?}"))?;
        let request = client.request(Request::Use(spot))?;
        self.answer_to(role, request)
    }

    /// What it has been told since the last call.
    pub fn notices(&mut self, role: Role) -> Result<Vec<String>> {
        let said = self.seat(role)?.events.extract_if(.., |it| matches!(it, Event::Notice(_)));
        Ok(said
            .filter_map(|it| if let Event::Notice(text) = it { Some(text) } else { None })
            .collect())
    }

    /// Stops the server in good order, and starts one with this run's mods. Nobody has joined it.
    pub fn restart(self, run: &crate::run::Run) -> Result<Self> {
        let disk = self.disk.clone();
        self.stop()?.close()?;
        Self::open(run, disk.power_cut())
    }
}

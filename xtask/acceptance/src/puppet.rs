//! Gives the puppet mod its scripts, which its own crate describes.

use anyhow::{Context, Result, anyhow, ensure};
use keel_sandbox::Sandbox;
use keel_server::{CarrierId, model::Vec3};

use crate::{run::Run, stage::Stage};

pub(crate) const PUPPET: &[&str] = &["puppet"];

pub(crate) fn handle(id: CarrierId) -> String {
    format!("{}/{}", id.uuid.as_u128(), id.generation)
}

pub(crate) fn spelled(vector: impl Into<Vec3>) -> String {
    let vector = vector.into();
    format!("{},{},{}", vector.x, vector.y, vector.z)
}

pub(crate) fn at([x, y, z]: [i32; 3]) -> String {
    format!("{x},{y},{z}")
}

/// A server that runs the puppet. Each order and its answer go into the trace.
pub(crate) trait Strings {
    fn server(&mut self) -> (&Run, &mut Sandbox);

    /// Spells out the shorthands of a script.
    fn expand(&self, script: &str) -> String {
        script.into()
    }

    fn command(&mut self, name: &str, words: &[&str]) -> Result<Vec<String>, String> {
        let words = Vec::from_iter(words.iter().map(|word| self.expand(word)));
        let words = &Vec::from_iter(words.iter().map(String::as_str));
        let (run, sandbox) = self.server();
        let answer = sandbox.mod_command(&format!("puppet:{name}"), words);
        let answer = answer.map_err(|error| error.to_string());
        run.note((name, words, &answer));
        run.note_log(sandbox.mods().take_log());
        answer
    }

    /// Runs a script that must succeed.
    fn order(&mut self, script: &str) -> Result<String> {
        let answer = self.command("do", &[script]).map_err(|cause| anyhow!("{script}: {cause}"));
        Ok(answer?.join("\n"))
    }

    /// Runs a script that must give this.
    fn check(&mut self, script: &str, expected: &str) -> Result<()> {
        let found = self.order(script)?;
        ensure!(found == expected, "{script}: found {found:?}, and expected {expected:?}");
        Ok(())
    }

    /// Runs a script whose last verb must be refused, with this kind.
    fn check_refused(&mut self, script: &str, kind: &str) -> Result<()> {
        let (first, last) = script.rsplit_once("; ").unwrap_or(("", script));
        let found = self.order(&format!("{first}; try {last}"))?;
        ensure!(found.starts_with(&format!("{kind}: ")), "{script}: {found:?} is not {kind}");
        Ok(())
    }

    fn number(&mut self, script: &str) -> Result<i64> {
        let found = self.order(script)?;
        found.parse().with_context(|| format!("{script}: {found:?} is no number"))
    }

    fn on(&mut self, cue: &str, script: &str) -> Result<()> {
        self.command("on", &[cue, script]).map(drop).map_err(|cause| anyhow!(cause))
    }

    fn heard(&mut self) -> Result<Vec<String>> {
        self.command("heard", &[]).map_err(|cause| anyhow!(cause))
    }

    /// Has it assemble blocks about the first one's lowest corner.
    fn assemble(&mut self, blocks: &[[i32; 3]]) -> Result<CarrierId> {
        let blocks = Vec::from_iter(blocks.iter().copied().map(at)).join(" ");
        let made = self.order(&format!("assemble 0,0,0 {blocks}"))?;
        let mut carriers = self.server().1.server.carriers().into_iter();
        carriers.find(|&id| handle(id) == made).context("the mod has another handle")
    }
}

impl Strings for Stage {
    fn server(&mut self) -> (&Run, &mut Sandbox) {
        (&self.run, &mut self.service.hub.sandbox)
    }
}

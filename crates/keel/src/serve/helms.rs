//! The carriers that the console steers.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use keel_model::{Step, Uuid, Vec3};
use keel_sandbox::Sandbox;
use keel_server::{Caller, CarrierId, End, Motion, Refusal, Server, docking_step};

use super::{console::Steer, log::Log};

/// Chunks are often a tick or two late, which is not worth a word.
const PATIENCE_TICKS: u32 = 10;

#[derive(Default)]
pub(super) struct Helms(BTreeMap<Uuid, Helm>);

struct Helm {
    id: CarrierId,
    /// In the carrier's axes. Without one, it docks and lands.
    step: Option<Step>,
    hindered_ticks: u32,
}

impl Helms {
    pub fn hold(&mut self, server: &Server, steer: &Steer) -> Result<String> {
        let id = find(server, &steer.carrier)?;
        let (velocity, turn) = (Vec3::from_row_slice(&steer.velocity), steer.turn.to_radians());
        let step = Step::new(velocity, Vec3::y() * turn, &server.config().limits)?;
        self.0.insert(id.uuid, Helm { id, step: Some(step), hindered_ticks: 0 });
        Ok(format!("steering carrier {}", id.generation))
    }

    pub fn park(&mut self, server: &Server, carrier: &str, land: bool) -> Result<String> {
        let id = find(server, carrier)?;
        if land {
            self.0.insert(id.uuid, Helm { id, step: None, hindered_ticks: 0 });
            return Ok(format!("docking carrier {}", id.generation));
        }
        self.0.remove(&id.uuid).context("the console does not steer it")?;
        Ok(format!("parked carrier {}", id.generation))
    }

    /// Asks for the next tick's steps.
    pub fn steer(&mut self, sandbox: &mut Sandbox, log: &Log) {
        self.0.retain(|_, helm| {
            let ending = match helm.drive(sandbox) {
                Ok(true) => return true,
                Err(Refusal::Paused(pause)) => {
                    sandbox.server.wake(helm.id);
                    helm.wait(&pause.to_string(), log);
                    return true;
                }
                Ok(false) => "has landed".into(),
                Err(refusal) => format!("has stopped: {refusal}"),
            };
            log.say(format!("carrier {} {ending}", helm.id.generation));
            false
        });
    }

    /// Lets go of each carrier that has run into something.
    pub fn follow(&mut self, motions: &[Motion], log: &Log) {
        for Motion { carrier, end, .. } in motions {
            let Some(helm) = self.0.get_mut(&carrier.uuid) else { continue };
            let (cause, may_pass) = match end {
                End::Clear => {
                    helm.hindered_ticks = 0;
                    continue;
                }
                End::Paused(pause) => (pause.to_string(), true),
                End::Crushing(_) => ("someone is in its way".into(), true),
                End::Deferred => ("the server is busy".into(), true),
                End::Blocked(hit) => {
                    (Refusal::Obstructed(hit.obstacle, hit.obstacle_cell).to_string(), false)
                }
                End::Halted(halt) => (halt.to_string(), false),
                End::Refused(error) => (error.to_string(), false),
                End::Coupled(_) => ("its train has stopped".into(), false),
            };
            if may_pass {
                helm.wait(&cause, log);
            } else {
                log.say(format!("carrier {} has stopped: {cause}", carrier.generation));
                self.0.remove(&carrier.uuid);
            }
        }
    }
}

impl Helm {
    /// Tells whether it is still a carrier.
    fn drive(&self, Sandbox { server, game, .. }: &mut Sandbox) -> Result<bool, Refusal> {
        let (carrier, limits) = (server.carrier(self.id)?, &server.config().limits);
        let ahead = |step: Step| carrier.pose().rotation().matrix() * step.translation();
        let step = match self.step {
            Some(step) => Some(Step::new(ahead(step), step.turn(), limits)?),
            None => docking_step(carrier, limits)?,
        };
        match step {
            Some(step) => server.drive(game, Caller::Game, self.id, step).map(|()| true),
            None => server.disassemble(game, Caller::Game, self.id).map(|_| false),
        }
    }

    fn wait(&mut self, cause: &str, log: &Log) {
        self.hindered_ticks = self.hindered_ticks.saturating_add(1);
        if self.hindered_ticks == PATIENCE_TICKS {
            log.say(format!("carrier {} waits: {cause}", self.id.generation));
        }
    }
}

/// A carrier's number is its generation, which no other in the world has.
pub(super) fn find(server: &Server, name: &str) -> Result<CarrierId> {
    let is_meant =
        |id: &CarrierId| name.parse() == Ok(id.generation) || name.parse() == Ok(id.uuid);
    server
        .carriers()
        .into_iter()
        .find(is_meant)
        .with_context(|| format!("there is no carrier {name:?}"))
}

//! Carriers that players steer.

use keel_model::{Step, Vec3};
use keel_server::{Action, Caller, CarrierId, End, Host, Motion, Refusal, docking_step};
use keel_tracking::ClientId;

use super::{Hub, requests::Words};
use crate::net::{Helm, Reply, RequestId, wire::Update};

/// How long docking may wait for chunks.
const DOCKING_TICKS: u32 = 200;
/// Long enough for a client to hear that its carrier has docked, and ask to set it down.
const MOORING_TICKS: u32 = 40;

/// What a player has a carrier do.
#[derive(Clone)]
pub(super) struct Order {
    carrier: CarrierId,
    task: Task,
    /// Ticks in a row in which it has not taken a whole step.
    hindered_ticks: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Task {
    Hold(Helm),
    Dock(RequestId),
}

impl Hub {
    pub(super) fn take_helm(
        &mut self,
        id: ClientId,
        carrier: CarrierId,
        task: Task,
    ) -> Result<(), Words> {
        let uuid = self.player(id).ok_or("the player has left")?.member.uuid;
        if !self.sandbox.game.permits(Caller::Actor(uuid), Action::Steer, carrier) {
            Err(Refusal::Forbidden(Action::Steer))?
        } else if self.helmsmen.get(&carrier.uuid).is_some_and(|&other| other != id) {
            Err("another player is at the helm")?
        }
        match self.step(carrier, task) {
            Ok(_) | Err(Refusal::Paused(_)) => {}
            Err(refusal) => Err(refusal)?,
        }
        let last = self.player(id).and_then(|player| player.order.clone());
        let hindered_ticks =
            last.filter(|it| it.carrier == carrier).map_or(0, |it| it.hindered_ticks.min(1));
        self.release_helm(id);
        self.helmsmen.insert(carrier.uuid, id);
        self.player(id).ok_or("the player has left")?.order =
            Some(Order { carrier, task, hindered_ticks });
        Ok(())
    }

    pub(super) fn release_helm(&mut self, id: ClientId) {
        if let Some(Task::Dock(number)) = self.drop_order(id) {
            self.send(id, &Update::Answer(number, Err("the docking was called off".into())));
        }
    }

    fn drop_order(&mut self, id: ClientId) -> Option<Task> {
        let order = self.player(id)?.order.take()?;
        self.helmsmen.remove(&order.carrier.uuid);
        Some(order.task)
    }

    /// `None` once it has docked.
    fn step(&mut self, id: CarrierId, task: Task) -> Result<Option<Step>, Refusal> {
        let server = &mut self.sandbox.server;
        let limits = server.config().limits;
        if let Task::Hold(helm) = task {
            Step::new(helm.velocity, Vec3::y() * helm.turn_degrees.to_radians(), &limits)?;
        }
        if let Err(Refusal::Paused(_)) = server.carrier(id) {
            server.wake(id);
        }
        let carrier = server.carrier(id)?;
        let Task::Hold(Helm { mut velocity, in_world_axes, turn_degrees }) = task else {
            return Ok(docking_step(carrier, &limits)?);
        };
        if !in_world_axes {
            velocity = carrier.pose().rotation().matrix() * velocity;
        }
        Ok(Some(Step::new(velocity, Vec3::y() * turn_degrees.to_radians(), &limits)?))
    }

    pub(super) fn steer(&mut self) {
        for id in Vec::from_iter(self.helmsmen.values().copied()) {
            let Some(player) = self.player(id) else { continue };
            let (uuid, Some(order)) = (player.member.uuid, player.order.clone()) else { continue };
            _ = self.rank(id, uuid);
            let step = self.step(order.carrier, order.task);
            let (server, game) = (&mut self.sandbox.server, &self.sandbox.game);
            let drive = |step| server.drive(game, Caller::Actor(uuid), order.carrier, step);
            match step.and_then(|step| step.map(drive).transpose()) {
                Ok(Some(())) => {}
                Ok(None) => {
                    self.moored.insert(order.carrier, MOORING_TICKS);
                    self.finish(id, Ok(Reply::Done))
                }
                Err(Refusal::Paused(pause)) => self.hinder(id, pause.to_string(), true),
                Err(Refusal::StaleCarrier) if let Task::Hold(_) = order.task => {
                    self.release_helm(id)
                }
                Err(refusal) => self.finish(id, Err(refusal.to_string())),
            }
        }
        self.hold_moored();
    }

    /// Whatever else steers a carrier, be it the game or a mod, would take it off the grid again.
    fn hold_moored(&mut self) {
        let (server, game) = (&mut self.sandbox.server, &self.sandbox.game);
        self.moored.retain(|&carrier, ticks_left| {
            *ticks_left -= 1;
            *ticks_left > 0
                && !self.helmsmen.contains_key(&carrier.uuid)
                && server.drive(game, Caller::Game, carrier, Step::STILL).is_ok()
        });
    }

    /// Tells each helmsman what has stopped its carrier.
    pub(super) fn follow_helms(&mut self, motions: &[Motion]) {
        for Motion { carrier, end, .. } in motions {
            let Some(&id) = self.helmsmen.get(&carrier.uuid) else { continue };
            let cause = match end {
                End::Clear => {
                    let order = self.player(id).and_then(|player| player.order.as_mut());
                    order.into_iter().for_each(|order| order.hindered_ticks = 0);
                    continue;
                }
                End::Blocked(hit) => {
                    Refusal::Obstructed(hit.obstacle, hit.obstacle_cell).to_string()
                }
                End::Crushing(_) => "the carrier would crush someone".into(),
                End::Paused(pause) => pause.to_string(),
                End::Halted(halt) => halt.to_string(),
                End::Deferred => "the server is too busy to move the carrier".into(),
                End::Refused(error) => error.to_string(),
                End::Coupled(_) => "its train has stopped".into(),
            };
            self.hinder(id, cause, matches!(end, End::Paused(_) | End::Deferred));
        }
    }

    fn hinder(&mut self, id: ClientId, cause: String, may_pass: bool) {
        let Some(order) = self.player(id).and_then(|player| player.order.as_mut()) else { return };
        order.hindered_ticks = order.hindered_ticks.saturating_add(1);
        match (order.task, order.hindered_ticks, may_pass) {
            (Task::Dock(_), _, false) | (Task::Dock(_), DOCKING_TICKS.., _) => {
                self.finish(id, Err(cause))
            }
            // Chunks are often a tick or two late, which is not worth a word.
            (Task::Hold(_), 1, false) | (Task::Hold(_), 10, true) => {
                self.send(id, &Update::Notice(cause))
            }
            _ => {}
        }
    }

    fn finish(&mut self, id: ClientId, answer: Result<Reply, String>) {
        match (self.drop_order(id), answer) {
            (Some(Task::Dock(number)), answer) => self.send(id, &Update::Answer(number, answer)),
            (_, Err(cause)) => self.send(id, &Update::Notice(format!("the helm is lost: {cause}"))),
            _ => {}
        }
    }
}

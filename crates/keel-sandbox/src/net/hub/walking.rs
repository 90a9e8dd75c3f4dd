//! Keeps a player's entity and its client's prediction together.

use std::collections::BTreeSet;

use keel_model::{Pose, Uuid};
use keel_server::{Claim, Dispute, Path, PoseHistory};
use keel_tracking::{Tracker, Viewpoint};

use super::peer::{Outbox, Player};
use crate::{
    Error, Sandbox,
    net::{NetError, error::require, wire::Update},
};

/// While the server moves a player, its client is told where to so often.
const REMINDER_TICKS: u64 = 10;

struct Sent<'a>(&'a Tracker);

impl PoseHistory for Sent<'_> {
    fn now(&self) -> u64 {
        self.0.now()
    }

    fn pose(&self, carrier: Uuid, tick: u64) -> Option<Pose> {
        self.0.pose_seen(carrier, tick)
    }
}

impl Player {
    pub fn stride(
        &mut self,
        sandbox: &mut Sandbox,
        tracker: &Tracker,
        (number, corrections): (u64, u64),
        claim: &Claim,
    ) -> Result<(), NetError> {
        require(number == self.strides + 1, "a stride is out of turn")?;
        self.strides = number;
        self.take_over(sandbox, tracker.now())?;
        if self.ride(sandbox, claim)? {
            return Ok(());
        }
        self.is_owed_correction |= std::mem::take(&mut self.unled_ticks) > 0;

        let (Sandbox { server, game, inside, .. }, uuid) = (sandbox, self.member.uuid);
        let actor = game.entity(uuid).ok_or(Error::NoPlayer(uuid))?.1.actor;
        let (catalog, mods) = (game.catalog.clone(), game.mods.clone());
        let providers = &mut mods.shapes(&*catalog);
        let mut feel = |path: &Path| inside.slowing(path, &catalog, providers, &BTreeSet::new());
        let ruling = server.replay(game, &mut self.pilot, &actor, claim, &Sent(tracker), &mut feel);
        let fall_distance = self.pilot.course().fall_distance;
        if ruling.actor != actor {
            game.edit_entity(uuid, |entity| {
                entity.ridden_from.get_or_insert(entity.feet());
                (entity.actor, entity.fall_distance) = (ruling.actor, fall_distance);
            })?;
        }
        // A claim that was made before the last correction arrived is bound to differ.
        let is_informed = corrections == self.corrections && !self.is_owed_correction;
        match ruling.dispute {
            Some(Dispute::Support | Dispute::Elsewhere(_)) if !is_informed => {}
            Some(dispute) => {
                self.member.disputes += 1;
                (self.member.last_dispute, self.is_owed_correction) = (Some(dispute), true);
            }
            None => {}
        }
        Ok(())
    }

    /// Leaves the player to the server for this tick, if its client has fallen behind.
    pub fn keep_time(&mut self, sandbox: &mut Sandbox) {
        match self.drive(sandbox) || self.pilot.tick() {
            true => self.unled_ticks = 0,
            false => {
                self.unled_ticks += 1;
                self.let_go(sandbox);
            }
        }
    }

    /// Starts afresh if the player has seen a carrier that has since jumped.
    pub fn forget(&self, sandbox: &mut Sandbox, carrier: Uuid) {
        if self.pilot.course().sighting(carrier).is_some() {
            self.let_go(sandbox);
        }
    }

    /// Follows what the tick did to the player, and tells where it now is.
    pub fn settle(&mut self, sandbox: &mut Sandbox, now: u64) -> Result<Viewpoint, Error> {
        if self.ride.is_none() && sandbox.server.is_outdated(&sandbox.game, &self.pilot) {
            self.let_go(sandbox);
            self.is_owed_correction = true;
        }
        self.take_over(sandbox, now)?;
        let uuid = self.member.uuid;
        let (dimension, entity) = sandbox.game.entity(uuid).ok_or(Error::NoPlayer(uuid))?;
        Ok(Viewpoint::new(dimension.clone(), entity.feet()))
    }

    pub fn correct(&mut self, outbox: &mut Outbox) {
        if std::mem::take(&mut self.is_owed_correction) {
            let course = self.pilot.course().clone().into();
            let seat = self.ride.as_ref().map(|ride| ride.seat);
            outbox.push(&Update::Course { strides: self.strides, course, seat });
            self.corrections += 1;
        }
    }

    fn let_go(&self, sandbox: &mut Sandbox) {
        sandbox.game.set_led(self.member.uuid, false);
    }

    /// Has the course go on from the entity, if anything but a stride has moved that.
    pub fn take_over(&mut self, sandbox: &mut Sandbox, now: u64) -> Result<(), Error> {
        if self.follow_cart(sandbox, now)? {
            return Ok(());
        }
        let (Sandbox { server, game, .. }, uuid) = (sandbox, self.member.uuid);
        let (dimension, entity) = game.entity(uuid).ok_or(Error::NoPlayer(uuid))?;
        if !entity.is_led {
            let was_elsewhere = dimension != self.pilot.dimension();
            server.overrule(game, &mut self.pilot, dimension, &entity.actor, now);
            self.is_owed_correction |=
                was_elsewhere || self.unled_ticks.is_multiple_of(REMINDER_TICKS);
            game.set_led(uuid, true);
        }
        Ok(())
    }
}

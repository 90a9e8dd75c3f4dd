//! Carries out the console's commands, and logs what happens in the world.

use std::{
    collections::{BTreeSet, VecDeque},
    ops::ControlFlow,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use keel_mod_host::ModSet;
use keel_model::Uuid;
use keel_sandbox::net::{Hub, Member, NetError, Round, Service};

use super::{
    blocks,
    console::{Command, Order},
    helms::{self, Helms},
    listings,
    log::Log,
    placing,
    register::Register,
    settings::Settings,
    values::PlayerId,
    watches::Watches,
};

/// `status` looks back so far.
const TIMED_TICKS: usize = 200;

pub(super) struct Station<'a> {
    pub helms: Helms,
    log: &'a Log,
    settings: &'a Settings,
    register: Register,
    mods: ModSet,
    watches: Watches,
    tick_times: VecDeque<Duration>,
    /// What has gone wrong of late. A failing disk says the same in every tick.
    troubles: BTreeSet<String>,
}

impl<'a> Station<'a> {
    pub fn new(log: &'a Log, settings: &'a Settings, register: Register, mods: ModSet) -> Self {
        let (helms, watches, tick_times, troubles) = Default::default();
        Self { helms, log, settings, register, mods, watches, tick_times, troubles }
    }

    pub fn follow(&mut self, service: &Service, Round { report, joined, ended, .. }: Round) {
        self.tick_times.truncate(TIMED_TICKS - 1);
        self.tick_times.push_front(service.tick_time());
        joined.iter().for_each(|member| self.log.say(format!("joined: {}", who(member))));
        for (_, member, cause) in ended {
            match (member, cause) {
                (Some(it), NetError::Dismissed(why)) => {
                    self.log.say(format!("left: {}: {why}", who(&it)))
                }
                (Some(it), cause) => self.log.say(format!("left: {}: {cause}", who(&it))),
                (None, NetError::Closed) => {}
                (None, cause) => self.log.say(format!("turned away: {cause}")),
            }
        }
        let sandbox = &service.hub.sandbox;
        sandbox.mods().take_log().iter().for_each(|line| self.log.say(line.to_string()));
        let mut troubles = Vec::from_iter(sandbox.faults().iter().map(|it| it.to_string()));
        match report {
            Err(error) => troubles.push(error.to_string()),
            Ok(report) => {
                self.helms.follow(&report.motions, self.log);
                troubles.extend(report.save_error.map(|error| format!("cannot save: {error}")));
                troubles.extend(
                    report
                        .quarantined
                        .iter()
                        .map(|uuid| listings::quarantined(&sandbox.server, *uuid)),
                );
                troubles.extend(
                    report
                        .faults
                        .iter()
                        .map(|(id, fault)| format!("on carrier {}, {fault}", id.generation)),
                );
            }
        }
        if sandbox.ticks().is_multiple_of(TIMED_TICKS as u64) {
            self.troubles.clear();
        }
        let news = troubles.into_iter().filter(|it| self.troubles.insert(it.clone()));
        news.for_each(|trouble| self.log.say(format!("warning: {trouble}")));
    }

    pub fn obey(&mut self, service: &mut Service, order: Order) -> ControlFlow<()> {
        let is_stop = matches!(order, Ok(Command::Stop));
        match order.map(|command| self.perform(&mut service.hub, command)) {
            Ok(Ok(_)) if is_stop => return ControlFlow::Break(()),
            Ok(Ok(lines)) => self.log.say_all(lines),
            Ok(Err(error)) => self.log.say(format!("error: {error:#}")),
            Err(text) => self.log.say_all(text.lines().filter(|line| !line.is_empty())),
        }
        ControlFlow::Continue(())
    }

    fn perform(&mut self, hub: &mut Hub, command: Command) -> Result<Vec<String>> {
        let line = match command {
            Command::Players => return Ok(listings::players(hub)),
            Command::Carriers => return Ok(listings::carriers(&hub.sandbox.server)),
            Command::Put(put) => return placing::put(&mut hub.sandbox, &self.watches, &put),
            Command::Assemble { corners } => {
                placing::assemble(&mut hub.sandbox, &self.watches, &corners)?
            }
            Command::Block { at, state } => {
                if let Some(state) = state {
                    blocks::set(&mut hub.sandbox, &self.mods, at.block(), &state)?;
                }
                return blocks::read(&mut hub.sandbox, at.block());
            }
            Command::Watch(at) => self.watches.start(&mut hub.sandbox, at.block())?,
            Command::Unwatch => self.watches.end_all(&mut hub.sandbox)?,
            Command::Spawn { at, .. } => blocks::spawn_mob(&mut hub.sandbox, at.block())?,
            Command::Mods => return Ok(listings::mods(hub.sandbox.mods())),
            Command::Attachments { carrier } => {
                let id = helms::find(&hub.sandbox.server, &carrier)?;
                return Ok(blocks::attachments(&mut hub.sandbox, id)?);
            }
            Command::OfMod(name, words) => {
                let words = Vec::from_iter(words.iter().map(String::as_str));
                return Ok(hub.sandbox.mod_command(&name, &words)?);
            }
            Command::Status => listings::status(hub, self.tick_times.iter().copied().collect()),
            // A server that cannot save goes on, so that the operator can mend the disk.
            Command::Save | Command::Stop => {
                hub.sandbox.save().context("cannot save the world")?;
                "saved".into()
            }
            Command::Op { player } => self.rank(hub, &player, true)?,
            Command::Deop { player } => self.rank(hub, &player, false)?,
            Command::Kick { player, reason } => {
                let member = member(hub, &player)?.clone();
                let reason = if reason.is_empty() { "kicked".into() } else { reason.join(" ") };
                hub.dismiss(member.client, &reason);
                format!("kicked {}", who(&member))
            }
            Command::Steer(steer) => self.helms.hold(&hub.sandbox.server, &steer)?,
            Command::Park { carrier, land } => {
                self.helms.park(&hub.sandbox.server, &carrier, land)?
            }
        };
        Ok(vec![line])
    }

    fn rank(&mut self, hub: &mut Hub, player: &str, is_operator: bool) -> Result<String> {
        let uuid = player.parse().or_else(|_| member(hub, player).map(|it| it.uuid))?;
        let mut register = self.register.clone();
        if is_operator {
            register.operators.insert(PlayerId(uuid));
        } else {
            ensure!(hub.options.operators.contains(&uuid), "{uuid} is not an operator");
            register.operators.remove(&PlayerId(uuid));
        }
        register.write(&self.settings.world)?;
        self.register = register;
        hub.options.operators.retain(|&other| other != uuid);
        hub.options.operators.extend(is_operator.then_some(uuid));
        Ok(match (is_operator, self.settings.operators.contains(&PlayerId(uuid))) {
            (true, _) => format!("{uuid} is an operator"),
            (false, false) => format!("{uuid} is a guest"),
            (false, true) => format!("{uuid} is a guest until a restart, as the settings name it"),
        })
    }
}

/// A guest chooses its name, so a UUID is never taken for one.
fn member<'h>(hub: &'h Hub, player: &str) -> Result<&'h Member> {
    let uuid = player.parse::<Uuid>().ok();
    let is_meant = |it: &&Member| uuid.map_or(it.name == player, |uuid| it.uuid == uuid);
    hub.members().find(is_meant).with_context(|| format!("{player:?} is not connected"))
}

pub(crate) fn who(member: &Member) -> String {
    format!("{} {:?}", member.uuid, member.name)
}

//! The server behind a player's own world, and what its host is told of it.

use std::{
    fmt::Display,
    io::{self, Write},
    net::SocketAddr,
};

use anyhow::{Context, Result};
use keel_sandbox::net::{Connection, Hub, Member, Mode, Round, Service};

use crate::serve::{log::plain, station::who};

/// Writes one line to the terminal, if there still is one.
pub(super) fn say(line: impl Display) {
    _ = writeln!(io::stderr(), "{}", plain(&line.to_string()));
}

/// Gives the host's connection too.
pub(super) fn start(hub: Hub, lan: Option<SocketAddr>) -> Result<(Service, Connection)> {
    let (service, connection) = match lan {
        None => Service::start(hub, Mode::Integrated)?,
        Some(address) => Service::start(hub, Mode::Lan(address))
            .with_context(|| format!("cannot listen on {address}"))?,
    };
    if let Some(address) = service.address() {
        say(format!("listening on {address}"));
        if !address.ip().is_loopback() {
            say("other machines can join, and the traffic is not encrypted");
        }
    }
    Ok((service, connection.context("the world has no place for its host")?))
}

pub(super) fn follow(service: &mut Service, Round { report, joined, ended, .. }: Round) {
    let unsaved = report.map(|report| report.save_error.map(|it| it.to_string()));
    if let Some(cause) = unsaved.unwrap_or_else(|cause| Some(cause.to_string())) {
        service.hub.announce(&format!("The world has a fault: {cause}"));
    }
    service.hub.sandbox.mods().take_log().iter().for_each(|line| say(format!("server: {line}")));
    let is_guest = |it: &&Member| Some(it.uuid) != service.hub.options.host;
    for member in joined.iter().filter(is_guest) {
        say(format!("joined: {}", who(member)));
    }
    for (_, member, cause) in ended {
        member.iter().filter(is_guest).for_each(|it| say(format!("left: {}: {cause}", who(it))));
    }
}

//! What the console tells of a running server.

use std::{cmp::Reverse, time::Duration};

use keel_mod_host::{ServerMods, Standing};
use keel_model::{Pose, Uuid, Vec3};
use keel_sandbox::net::{Hub, TICK};
use keel_server::{Cost, Server, Status};

use super::station::who;

pub(super) fn status(hub: &Hub, mut tick_times: Vec<Duration>) -> String {
    let (sandbox, server) = (&hub.sandbox, &hub.sandbox.server);
    tick_times.sort_unstable();
    let [median, worst, budget] =
        [tick_times.get(tick_times.len() / 2), tick_times.last(), Some(&TICK)]
            .map(|time| time.map_or(0.0, |it| it.as_secs_f64() * 1e3));
    let carriers = server.carriers();
    format!(
        "tick {}: median {median:.2} ms, worst {worst:.2} ms of {budget} over the last {}; \
         players {}; carriers {}, in memory {}",
        sandbox.ticks(),
        tick_times.len(),
        hub.members().count(),
        carriers.len(),
        carriers.iter().filter(|&&id| server.carrier(id).is_ok()).count(),
    )
}

pub(super) fn players(hub: &Hub) -> Vec<String> {
    let rows = hub.members().filter_map(|member| {
        let (entity, backlog) =
            (hub.sandbox.game.entity(member.uuid)?.1, hub.backlog(member.client)?);
        let rank = if hub.options.operators.contains(&member.uuid) { "operator" } else { "guest" };
        let deck = entity.actor.berth.map(|it| format!(" on carrier {}", it.carrier.generation));
        Some(format!(
            "  {}: {rank} at {}{}; {} bytes behind, {} moves disputed",
            who(member),
            place(entity.feet()),
            deck.unwrap_or_default(),
            backlog.queued_bytes + backlog.unacknowledged_bytes,
            member.disputes,
        ))
    });
    [format!("players: {}", hub.members().count())].into_iter().chain(rows).collect()
}

pub(super) fn carriers(server: &Server) -> Vec<String> {
    let mut ids = server.carriers();
    ids.sort_by_cached_key(|&id| {
        Reverse(server.cost(id).ok().map(|it| (it.boxes, it.machine_ticks)))
    });
    let mut lines = vec![format!("carriers: {}", ids.len())];
    for id in ids {
        let state = match server.carrier(id).ok().zip(server.cost(id).ok()) {
            Some((carrier, Cost { steps, boxes, iterations, machine_ticks })) => format!(
                "{} cells at {}; cost: {steps} steps, {boxes} boxes, {iterations} iterations, \
                 {machine_ticks} machine ticks",
                carrier.cell_count(),
                pivot(carrier.pose()),
            ),
            None => {
                let saved = server.store().carrier(id.uuid).and_then(|it| it.summary());
                let at =
                    saved.map(|it| format!("{} cells at {}; ", it.cell_count, pivot(&it.pose)));
                at.unwrap_or_default() + "dormant, at no cost"
            }
        };
        lines.push(format!("  {} {}: {state}", id.generation, id.uuid));
    }
    let set_aside = server.store().carriers().map(|it| it.uuid());
    let set_aside =
        set_aside.filter(|&it| matches!(server.status(it), Some(Status::Quarantined(_))));
    lines.extend(set_aside.map(|uuid| format!("  {}", quarantined(server, uuid))));
    lines
}

pub(super) fn mods(mods: &ServerMods) -> Vec<String> {
    let standings = mods.standings();
    let mut lines = vec![format!("mods: {}", standings.len())];
    for Standing { name, callbacks, fuel, disabled } in standings {
        let disabled = if disabled.is_empty() { "none".into() } else { disabled.join(", ") };
        lines.push(format!("  {name}: {callbacks} callbacks, {fuel} fuel; disabled: {disabled}"));
    }
    lines
}

pub(super) fn quarantined(server: &Server, uuid: Uuid) -> String {
    match server.status(uuid) {
        Some(Status::Quarantined(cause)) => format!("{uuid} is in quarantine: {cause}"),
        _ => format!("{uuid} is in quarantine"),
    }
}

fn pivot(pose: &Pose) -> String {
    place(pose.translation() + pose.pivot())
}

fn place(point: Vec3) -> String {
    format!("{:.1} {:.1} {:.1}", point.x, point.y, point.z)
}

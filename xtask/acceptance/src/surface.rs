//! What a mod that behaves can do, besides the scene.

mod blocks;
mod client;
mod lasting;
mod terrain;

use anyhow::Result;

use crate::{dock::MODS, matrix::Scenario, run::Run};

pub(crate) use client::View;

type Play = fn(&Run) -> Result<()>;

pub(crate) fn scenarios() -> Vec<Scenario> {
    let plays: [(&str, Play); 16] = [
        ("goods", blocks::goods),
        ("goods-and-a-crash", lasting::goods_and_a_crash),
        ("bridge", blocks::bridge),
        ("lifecycle", lasting::lifecycle),
        ("turning", blocks::turning),
        ("stays-ashore", blocks::stays_ashore),
        ("used-by-a-guest", blocks::used_by_a_guest),
        ("tell-and-push", client::tell_and_push),
        ("terrain-on-server", |run| terrain::reads(run, terrain::Side::Server)),
        ("terrain-on-client", |run| terrain::reads(run, terrain::Side::Client)),
        ("terrain-denied", terrain::denied),
        ("client-tick", client::tick),
        ("drawing", client::drawing),
        ("attachments-last", lasting::attachments),
        ("absent-mod", lasting::absent_mod),
        ("idle", lasting::idle),
    ];
    plays.map(|(name, play)| Scenario::new(format!("mods/{name}"), play).with(MODS)).into()
}

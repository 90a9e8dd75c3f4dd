//! A fuzz target for each parser that Keel wrote. A target seals its input with whatever checksums
//! the format has, so that mutations get past them, and goes on to use what was parsed.

mod assets;
mod builds;
mod commands;
mod mods;
mod records;
mod world;

// The crates' own tests mutate these too.
#[path = "../../../crates/keel-tracking/tests/tracking/forge.rs"]
#[allow(dead_code)]
mod forge;
#[path = "../../../crates/keel-sandbox/tests/net/targets.rs"]
mod sandbox_wire;
#[path = "../../../crates/keel-tracking/tests/tracking/targets.rs"]
mod tracking_wire;

use std::{fs, path::Path};

/// Tells whether the input was accepted whole. A fault is a panic.
pub type Run = Box<dyn Fn(&[u8]) -> bool + Send + Sync>;

/// One parser.
pub struct Target {
    /// What `cargo xtask fuzz` calls it.
    pub name: &'static str,
    /// Puts one input to it.
    pub run: Run,
    /// Inputs that it accepts.
    pub seeds: Box<dyn Fn() -> Vec<Vec<u8>> + Send + Sync>,
}

/// All of them.
pub fn targets() -> Vec<Target> {
    let mut all = vec![
        target("carrier", records::carrier, records::carrier_seeds),
        target("rail_records", records::rails, records::rail_seeds),
        target("store_records", world::store_record, world::store_seeds),
        target("sandbox_files", world::file, world::file_seeds),
        target("structure_files", builds::file, builds::file_seeds),
        target("block_entities", builds::payload, builds::payload_seeds),
        target("state_names", builds::state, builds::state_seeds),
        target("pack_models", assets::models, assets::model_seeds),
        target("pack_sprites", assets::sprite, assets::sprite_seeds),
        target("mod_manifests", mods::manifest, mods::manifest_seeds),
        target("shown_attachments", mods::attachments, mods::attachment_seeds),
        target("console", commands::console, commands::console_seeds),
        target("settings", commands::settings, commands::settings_seeds),
        target("probe_sweep", |it| commands::probe("sweep", it), || lines_of("sweeps.jsonl")),
        target("probe_walk", |it| commands::probe("walk", it), || lines_of("walking.jsonl")),
        target("probe_inside", |it| commands::probe("inside", it), commands::inside_seeds),
    ];
    all.extend(sandbox_wire::TARGETS.map(|it| target(it.name, it.run, move || vec![(it.seed)()])));
    all.extend(tracking_wire::TARGETS.map(|tracking_wire::Target { name, run, seed }| {
        // These do not tell what became of an input.
        let run = move |input: &[u8]| {
            run(input);
            true
        };
        target(name, run, move || vec![seed()])
    }));
    all
}

fn target(
    name: &'static str,
    run: impl Fn(&[u8]) -> bool + Send + Sync + 'static,
    seeds: impl Fn() -> Vec<Vec<u8>> + Send + Sync + 'static,
) -> Target {
    Target { name, run: Box::new(run), seeds: Box::new(seeds) }
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)).unwrap()
}

/// The short ones, as a fuzzer gets nowhere with the others.
fn lines_of(name: &str) -> Vec<Vec<u8>> {
    let text = fixture(name);
    let mut lines = Vec::from_iter(text.trim_ascii().split(|&it| it == b'\n').map(Vec::from));
    lines.sort_by_key(Vec::len);
    lines.truncate(8);
    lines
}

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|it| it.as_bytes().into()).collect()
}

/// An input that names what it replaces: a length, that name, and the contents.
fn named(name: &[u8], contents: &[u8]) -> Vec<u8> {
    [&[name.len() as u8], name, contents].concat()
}

fn split_named(input: &[u8]) -> Option<(&[u8], &[u8])> {
    let (&length, rest) = input.split_first()?;
    rest.split_at_checked(length.into())
}

//! Checks what a mod registers.

use std::{collections::BTreeSet, sync::Arc};

use keel_mod_api::{CubeTurn, ShapeCapability, Turned, terrain, wire::Manifest};
use keel_server::{
    inside::{Capability, Shapes},
    rails,
    voxel::Key,
};

use super::Block;
use crate::{LoadError, log::one_line};

pub(super) const CAPABILITIES: [&str; 1] = [terrain::CAPABILITY];
const RESERVED: [&str; 2] = ["keel", "minecraft"];
/// Of each kind of thing.
const MOST_REGISTERED: usize = 256;
const MOST_STATES: usize = 4096;
const NAME_BYTES: usize = 64;

/// A manifest that is known to be sound.
pub(crate) struct Declared {
    pub name: Arc<str>,
    pub manifest: Manifest,
    pub blocks: Vec<Block>,
    pub attachments: Vec<AttachmentKind>,
    pub carts: Vec<(Key, rails::CartType)>,
    pub rails: Vec<(Key, rails::RailBehaviour)>,
}

pub(crate) struct AttachmentKind {
    /// Without the namespace.
    pub name: String,
    pub key: Key,
    pub required: bool,
    pub shown: bool,
}

impl Declared {
    pub(super) fn check(manifest: Manifest) -> Result<Self, LoadError> {
        let Manifest { name, capabilities, blocks, attachments, insides, drawn, commands, .. } =
            &manifest;
        check_names("mod", [name])?;
        if RESERVED.contains(&name.as_str()) {
            return Err(LoadError::Invalid(format!("no mod may be named {name}")));
        }
        if let Some(unknown) = capabilities.iter().find(|it| !CAPABILITIES.contains(&it.as_str())) {
            return Err(LoadError::UnsupportedCapability(one_line(unknown, NAME_BYTES)));
        }
        let rails = manifest.rails.iter().map(|rail| &rail.name);
        check_names("block", blocks.iter().map(|block| &block.name).chain(rails))?;
        check_names("attachment", attachments.iter().map(|attachment| &attachment.name))?;
        check_names("command", commands)?;
        check_blocks("inside Part", insides.iter().map(|inside| &inside.block))?;
        check_blocks("draw Part", drawn)?;
        let own = Vec::from_iter(
            blocks.iter().map(|it| &it.name).chain(manifest.rails.iter().map(|it| &it.name)),
        );
        let is_unknown = |block: &&String| {
            block
                .split_once(':')
                .is_some_and(|(space, path)| space == name && own.iter().all(|it| *it != path))
        };
        if let Some(unknown) = drawn.iter().find(is_unknown) {
            return Err(LoadError::UnknownBlock(name.clone(), unknown.clone()));
        }
        for shape in insides.iter().filter_map(|inside| inside.support.shape) {
            Shapes::default().register(capability(shape), &[])?;
        }

        let mut states_left = MOST_STATES;
        let blocks = blocks.iter().map(|spec| Block::new(name, spec, &mut states_left));
        let attachments = attachments.iter().map(|spec| AttachmentKind {
            name: spec.name.clone(),
            key: own_key(&manifest, &spec.name),
            required: spec.required,
            shown: spec.shown,
        });
        Ok(Self {
            name: name.as_str().into(),
            blocks: blocks.collect::<Result<_, _>>()?,
            attachments: attachments.collect(),
            carts: super::rails::carts(&manifest)?,
            rails: super::rails::rails(&manifest)?,
            manifest,
        })
    }

    /// Resolves every turn of every state now, so that no disassembly calls the mod.
    pub(super) fn ask_for_turns(
        &mut self,
        mut ask: impl FnMut(u32, &str, CubeTurn) -> Result<Turned, LoadError>,
    ) -> Result<(), LoadError> {
        let mut with_parts = (0..).zip(&mut self.blocks).filter(|(_, it)| it.spec.cell.is_some());
        with_parts
            .try_for_each(|(part, block)| block.ask_for_turns(|state, turn| ask(part, state, turn)))
    }
}

/// Both names must have been checked.
pub(super) fn own_key(manifest: &Manifest, name: &str) -> Key {
    Key::new(&format!("{}:{name}", manifest.name)).expect("two short names make a key")
}

pub(crate) fn capability(shape: ShapeCapability) -> Capability {
    Capability { max_boxes: shape.max_boxes as usize, max_coordinate: shape.max_coordinate }
}

pub(super) fn check_names<'a>(
    kind: &str,
    names: impl IntoIterator<Item = &'a String>,
) -> Result<(), LoadError> {
    let is_allowed = |it: u8| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.');
    let is_name =
        |name: &str| (1..=NAME_BYTES).contains(&name.len()) && name.bytes().all(is_allowed);
    check_each(kind, names, is_name, "must be 1 to 64 of a-z, 0-9, `_`, `-` and `.`")
}

fn check_blocks<'a>(
    kind: &str,
    names: impl IntoIterator<Item = &'a String>,
) -> Result<(), LoadError> {
    let is_key = |name: &str| name.contains(':') && Key::check(name).is_ok();
    check_each(kind, names, is_key, "must name a block as `namespace:path`")
}

fn check_each<'a>(
    kind: &str,
    names: impl IntoIterator<Item = &'a String>,
    is_sound: impl Fn(&str) -> bool,
    rule: &str,
) -> Result<(), LoadError> {
    let mut seen = BTreeSet::new();
    for name in names {
        let fault = match () {
            () if !is_sound(name) => rule.into(),
            () if !seen.insert(name) => "is registered twice".into(),
            () if seen.len() > MOST_REGISTERED => {
                format!("is one more than the {MOST_REGISTERED} allowed")
            }
            () => continue,
        };
        return Err(LoadError::Invalid(format!(
            "the {kind} {:?} {fault}",
            one_line(name, 2 * NAME_BYTES)
        )));
    }
    Ok(())
}

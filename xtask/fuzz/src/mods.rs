//! What a mod registers, and the attachments that a server shows to clients.

#[path = "../../../crates/keel-mod-host/src/shown.rs"]
mod shown;

use std::{
    cell::RefCell,
    sync::{Arc, LazyLock},
};

use keel_mod_host::{ModSet, Package, api::prelude::*};
use keel_model::Attachment;
use keel_sandbox::{Options, Sandbox, Void};
use keel_store::SimulatedDisk;

use crate::texts;

thread_local! {
    /// A mod's `register` takes no argument that could carry it.
    static SCRIPT: RefCell<String> = const { RefCell::new(String::new()) };
}

static OPTIONS: LazyLock<Options> =
    LazyLock::new(|| Options { threads: false, ..Options::with_terrain(Void) });

/// Each line registers one thing. A native mod passes the same checks as one in wasm.
pub fn manifest(input: &[u8]) -> bool {
    SCRIPT.set(String::from_utf8_lossy(input).into());
    let package = Package::native(Mod { name: "m", register });
    let Ok(mods) = package.and_then(|it| ModSet::new([it])) else { return false };
    SCRIPT.with_borrow(|script| script.split(['\n', ' ']).for_each(|it| _ = mods.complete(it)));
    Sandbox::open(Arc::new(SimulatedDisk::new(1)), Options { mods, ..OPTIONS.clone() }).is_ok()
}

fn register(registrar: &mut Registrar) -> Result<()> {
    for line in SCRIPT.with_borrow(String::clone).lines() {
        let words = Vec::from_iter(line.split(' '));
        let number = |at: usize| words.get(at).and_then(|it| it.parse().ok()).unwrap_or(0.0_f64);
        match words[..] {
            ["require", capability] => registrar.require(capability),
            ["attachment", name] => _ = registrar.attachment(name).shown(),
            ["command", name] => registrar.command(name, Part::default()),
            ["block", name, _, turned, ref properties @ ..] => {
                let part = Part { numbers: [number(2); 2], turned: turned.into() };
                properties.iter().fold(registrar.block(name).cell(part), |block, property| {
                    let parts = Vec::from_iter(property.split('/'));
                    block.property(parts[0], &parts[1..])
                });
            }
            ["inside", block, ..] => {
                registrar.inside(block, Part { numbers: [number(2), number(3)], ..Part::default() })
            }
            ["cart", name, ..] => registrar.cart_type(
                name,
                CartType { mass: number(2), slots: number(3) as _, ..CartType::BOGIE },
            ),
            ["rail", name, ..] => {
                let drive = Drive { acceleration: number(2), below_speed: number(3) };
                registrar
                    .rail(name, RailBehaviour { on: drive, off: drive, bends: number(4) > 0.0 })
            }
            _ => return Err("no such line".into()),
        }
    }
    Ok(())
}

#[derive(Default)]
struct Part {
    numbers: [f64; 2],
    turned: String,
}

impl StructureCellPart for Part {
    fn support(&self) -> CellSupport {
        CellSupport { slots: self.numbers[0] as u16, ..CellSupport::CARRIED }
    }

    fn turn(&self, _: &str, _: CubeTurn) -> Turned {
        if self.turned == "-" { Turned::LikeVanilla } else { Turned::Into(self.turned.clone()) }
    }
}

impl InsidePart for Part {
    fn support(&self) -> InsideSupport {
        let shape =
            ShapeCapability { max_boxes: self.numbers[0] as u32, max_coordinate: self.numbers[1] };
        InsideSupport { shape: Some(shape), listens: true }
    }
}

impl CommandPart for Part {
    fn run(&mut self, _: &mut ServerHost, _: &[String]) -> Result<String> {
        Ok(String::new())
    }
}

pub fn manifest_seeds() -> Vec<Vec<u8>> {
    texts(&[
        "require terrain\nattachment a\ncommand c\nblock b 9 - facing/north/east lit/true/false",
        "block b 0 m:b[a=1] a/1/2\ninside m:b 4 1.5\ninside minecraft:vine 1 16",
        "cart c 3.5 54\nrail r_rail 16 8 1",
    ])
}

pub fn attachments(input: &[u8]) -> bool {
    let bytes = shown::decode(input).map(|(key, data)| 8 + key.len() + data.len()).sum::<usize>();
    assert!(bytes <= input.len());
    bytes == input.len()
}

pub fn attachment_seeds() -> Vec<Vec<u8>> {
    let one = Attachment { key: "m:a".parse().unwrap(), data: "data".into(), required: false };
    Vec::from_iter(shown::encode([&one, &one].into_iter()).map(Vec::from))
}

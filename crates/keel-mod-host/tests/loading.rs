//! What loads as a mod, and what is refused. The acceptance matrix runs mods in a game.

use std::{
    fs,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use keel_mod_host::{ClientMods, Limits, LoadError, ModSet, Package, api::prelude::*};
use keel_server::inside::Shapes;

fn native(register: fn(&mut Registrar) -> Result<()>) -> Result<Package, LoadError> {
    Package::native(Mod { name: "test", register })
}

/// A mod that does one thing to its registrar.
macro_rules! refusal {
    (|$it:ident| $body:expr) => {
        native(|$it| Ok(_ = $body)).unwrap_err().to_string()
    };
}

fn sample(name: &str) -> Vec<u8> {
    fs::read(keel_guests::wasm(name).unwrap()).unwrap()
}

fn wasm_refusal(bytes: &[u8]) -> String {
    Package::wasm(bytes, Limits::DEFAULT).unwrap_err().to_string()
}

struct Shaped(ShapeCapability);

impl InsidePart for Shaped {
    fn support(&self) -> InsideSupport {
        InsideSupport { shape: Some(self.0), listens: false }
    }
}

struct TurnsToStone;

impl StructureCellPart for TurnsToStone {
    fn support(&self) -> CellSupport {
        CellSupport::CARRIED
    }

    fn turn(&self, _: &str, _: CubeTurn) -> Turned {
        Turned::Into("minecraft:stone".into())
    }
}

#[test]
fn each_fault_of_a_registration_is_named() {
    const TEN: &[&str] = &["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];
    let far = "UnsupportedInsideContactShapeCapability: 1 boxes within ±NaN";
    let faults = [
        (refusal!(|it| it.require("network")), "UnsupportedCapability: \"network\""),
        (
            refusal!(|it| it.inside("a:b", Shaped(ShapeCapability::boxes(257)))),
            "UnsupportedInsideContactShapeCapability: 257",
        ),
        (
            refusal!(|it| it
                .inside("a:b", Shaped(ShapeCapability { max_boxes: 1, max_coordinate: f64::NAN }))),
            far,
        ),
        (
            refusal!(|it| it.inside("cobweb", Shaped(ShapeCapability::boxes(1)))),
            "must name a block as",
        ),
        (refusal!(|it| it.block("Helm\n")), "the block \"Helm \" must be 1 to 64 of"),
        (
            refusal!(|it| ["a", "a"].map(|name| _ = it.attachment(name))),
            "\"a\" is registered twice",
        ),
        (
            refusal!(|it| (0..257).for_each(|n| _ = it.block(&n.to_string()))),
            "one more than the 256",
        ),
        (refusal!(|it| it.block("a").property("b", &[])), "has a property with no value"),
        (refusal!(|it| it.block("a").property("b", &["x,y=z"])), "the value \"x,y=z\" must be"),
        (
            refusal!(|it| ["b", "c", "d", "e"]
                .iter()
                .fold(it.block("a"), |it, name| it.property(name, TEN))),
            "past 4,096 states",
        ),
        (
            refusal!(|it| it.block("a").cell(CellSupport { slots: 257, ..CellSupport::CARRIED })),
            "more than 256 slots",
        ),
        (refusal!(|it| it.block("a").cell(TurnsToStone)), "which is not a state of that block"),
        (
            native(|_| Err("not today".into())).unwrap_err().to_string(),
            "it declined to load: \"not today\"",
        ),
        (
            native(|_| panic!("oh\nno")).unwrap_err().to_string(),
            "it failed to start: it panicked: \"oh no\"",
        ),
    ];
    for (found, expected) in faults {
        assert!(found.contains(expected), "{found:?} lacks {expected:?}");
    }
    for name in ["minecraft", "keel", "", "A", "a:b"] {
        assert!(Package::native(Mod { name, register: |_| Ok(()) }).is_err(), "{name:?}");
    }
}

#[test]
fn states_are_canonical_and_take_their_first_values_by_default() {
    let flag = native(|it| {
        Ok(_ = it.block("flag").property("up", &["no", "yes"]).property("at", &["b", "a"]))
    });
    let mods = ModSet::new([flag.unwrap()]).unwrap();
    assert_eq!(mods.states().count(), 4);
    assert_eq!(mods.complete("test:flag"), Some("test:flag[at=b,up=no]"));
    assert_eq!(mods.complete("test:flag[up=yes]"), Some("test:flag[at=b,up=yes]"));
    assert_eq!(mods.complete("test:flag[up=maybe]"), None);
}

#[test]
fn mods_that_clash_are_refused_by_name() {
    let register = |it: &mut Registrar| {
        it.inside("minecraft:cobweb", Shaped(ShapeCapability::boxes(1)));
        Ok(())
    };
    let [first, second] =
        ["first", "second"].map(|name| Package::native(Mod { name, register }).unwrap());
    let clash =
        |mods: [&Package; 2]| ModSet::new(mods.map(Package::clone)).unwrap_err().to_string();
    assert_eq!(clash([&first, &first]), "two mods are named first");
    assert_eq!(
        clash([&first, &second]),
        "the mods first and second both choose the inside shape of minecraft:cobweb"
    );
}

#[test]
fn a_mod_that_registers_something_else_the_next_time_does_not_start() {
    static STARTS: AtomicUsize = AtomicUsize::new(0);
    let fickle = native(|it| Ok(_ = it.block(&STARTS.fetch_add(1, Relaxed).to_string()))).unwrap();
    let started = ClientMods::new(
        &ModSet::new([fickle]).unwrap(),
        &|_| Vec::new(),
        &mut Shapes::default(),
        0,
    );
    assert_eq!(started.err().unwrap().to_string(), "it does not register the same each time");
}

#[test]
fn the_terrain_grant_needs_both_the_mod_and_the_operator() {
    let asking = Package::wasm(&sample("sounder"), Limits::DEFAULT).unwrap();
    assert!(asking.asks_for_terrain() && !asking.reads_terrain());
    assert!(asking.granting_terrain().reads_terrain());
    assert!(!native(|_| Ok(())).unwrap().granting_terrain().reads_terrain());
}

#[test]
fn a_module_and_the_component_made_of_it_are_one_mod_within_its_limits() {
    let module = sample("counter");
    let component =
        wit_component::ComponentEncoder::default().module(&module).unwrap().encode().unwrap();
    let mods = ModSet::new([Package::wasm(&component, Limits::DEFAULT).unwrap()]).unwrap();
    assert_eq!(Vec::from_iter(mods.states()), ["counter:counter"]);

    let refusal = |limits| Package::wasm(&module, limits).unwrap_err().to_string();
    assert!(
        refusal(Limits { memory_bytes: 1 << 16, ..Limits::DEFAULT }).contains("ran out of memory")
    );
    assert!(refusal(Limits { fuel_per_call: 100, ..Limits::DEFAULT }).contains("ran out of fuel"));
}

#[test]
fn a_guest_can_import_nothing_but_the_catalog() {
    let clock = r#"(component (import "wasi:clocks/monotonic-clock@0.2.0" (instance (export "now" (func (result u64))))))"#;
    let files = r#"(module (import "wasi_snapshot_preview1" "fd_write" (func)))"#;
    for (text, name) in [(clock, "wasi:clocks"), (files, "wasi_snapshot_preview1")] {
        let refusal = wasm_refusal(&wat::parse_str(text).unwrap());
        assert!(refusal.contains(name), "{refusal}");
    }
}

#[test]
fn a_guest_that_misbehaves_as_it_starts_is_refused() {
    let cases = [
        ("", "export_mod!"),
        ("(func $spin (loop br 0)) (start $spin)", "ran out of fuel"),
        ("(func $deep call $deep) (start $deep)", "ran out of stack"),
        ("(memory 65536)", "ran out of memory"),
        ("(memory 1000) (memory 1000)", "ran out of memory"),
        ("(table 100000000 funcref)", "ran out of memory"),
        // Were a fill one unit of fuel whatever its length, this would take hours.
        (
            "(memory 1000) (func $fill (loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 65536000)) br 0)) (start $fill)",
            "ran out of fuel",
        ),
    ];
    for (fields, expected) in cases {
        let text =
            format!("(component (core module $it {fields}) (core instance (instantiate $it)))");
        let refusal = wasm_refusal(&wat::parse_str(text).unwrap());
        assert!(refusal.contains(expected), "{fields}: {refusal}");
    }
}

#[test]
fn a_file_that_is_too_long_cut_short_or_no_wasm_is_refused() {
    assert!(wasm_refusal(&vec![0; Package::MAX_BYTES + 1]).contains("16777217 bytes"));
    assert!(wasm_refusal(b"\x7fELF").contains("does not start as a wasm file does"));
    let (whole, mut random) = (sample("counter"), fastrand::Rng::with_seed(1));
    for length in (0..40).map(|_| random.usize(..whole.len() / 2)) {
        assert!(
            wasm_refusal(&whole[..length]).starts_with("it is not a Keel wasm mod"),
            "{length}"
        );
    }
}

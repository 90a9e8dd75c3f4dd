//! Keel's layers: what each crate builds on, and which libraries it must leave out.

pub(super) struct Layer {
    pub name: &'static str,
    builds_on: BuildsOn,
    pub shuns: &'static [Family],
}

enum BuildsOn {
    /// These crates, and all that they build on.
    Crates(&'static [&'static str]),
    /// Every earlier row.
    AllAbove,
}

/// Libraries of one kind. A name also covers its satellites, as `wgpu` covers `wgpu-types`.
pub(super) struct Family {
    pub kind: &'static str,
    names: &'static [&'static str],
}

const ASYNC: Family = Family {
    kind: "an async runtime",
    names: &[
        "tokio",
        "async-std",
        "smol",
        "async-executor",
        "futures-executor",
        "actix",
        "glommio",
    ],
};
const WASM_RUNTIME: Family =
    Family { kind: "a wasm runtime", names: &["wasmtime", "wasmer", "wasmi"] };
const WASM_TOOLS: Family = Family { kind: "a wasm library", names: &["wasm", "wasmparser", "wit"] };
const GPU: Family =
    Family { kind: "a GPU library", names: &["wgpu", "naga", "ash", "vulkano", "glow", "winit"] };
const STORE: Family =
    Family { kind: "a store", names: &["redb", "sled", "rusqlite", "rocksdb", "heed", "fjall"] };
const NETWORK: Family = Family {
    kind: "a network library",
    names: &["mio", "socket2", "quinn", "hyper", "reqwest", "ureq", "tungstenite", "renet"],
};

/// What a game takes into its own engine must bring no runtime or renderer along.
const ENGINE: &[Family] = &[ASYNC, WASM_RUNTIME, GPU];
const GEOMETRY: &[Family] = &[ASYNC, WASM_RUNTIME, WASM_TOOLS, GPU, STORE, NETWORK];

pub(super) const ORACLE: &str = "keel-oracle";

/// What any crate may use in its tests: the reference geometry, the vanilla block table, the
/// mods as wasm, and the endurance test.
pub(super) const FOR_TESTS: &[&str] = &[ORACLE, "keel-builds", "keel-guests", "keel-endure"];

pub(super) const LAYERS: &[Layer] = &[
    layer("keel-voxel", &[], ENGINE),
    layer("keel-model", &["keel-voxel"], ENGINE),
    layer("keel-store", &["keel-model"], ENGINE),
    layer("keel-residency", &["keel-store"], ENGINE),
    layer("keel-adapters", &["keel-store"], ENGINE),
    layer("keel-contact", &["keel-model"], GEOMETRY),
    layer("keel-inside", &["keel-voxel"], ENGINE),
    layer("keel-terrain", &["keel-voxel"], ENGINE),
    layer("keel-rails", &["keel-model", "keel-store"], ENGINE),
    layer(
        "keel-server",
        &["keel-residency", "keel-adapters", "keel-contact", "keel-inside", "keel-rails"],
        ENGINE,
    ),
    layer("keel-tracking", &["keel-model"], ENGINE),
    layer("keel-assets", &["keel-voxel"], ENGINE),
    layer("keel-draw", &["keel-tracking", "keel-assets"], ENGINE),
    layer("keel-mod-catalog", &[], ENGINE),
    layer("keel-mod-api", &["keel-mod-catalog"], ENGINE),
    layer("keel-mod-host", &["keel-server", "keel-terrain", "keel-draw", "keel-mod-api"], &[GPU]),
    layer("keel-builds", &["keel-model"], ENGINE),
    a_mod("airship-mod"),
    a_mod("counter-mod"),
    a_mod("depot-mod"),
    a_mod("lift-mod"),
    a_mod("sounder-mod"),
    a_mod("trampoline-mod"),
    a_mod("juggler-mod"),
    a_mod("busy-mod"),
    a_mod("timed-mod"),
    a_mod("puppet-mod"),
    a_mod("rival-mod"),
    a_mod("greedy-mod"),
    a_mod("nosy-mod"),
    layer("keel-guests", &[], &[]),
    application("keel-sandbox"),
    layer("keel-client", &["keel-draw", "keel-sandbox"], &[]),
    application("keel"),
    layer("punt", &["keel-server", "keel-tracking"], ENGINE),
    layer("keel-crash", &["keel-sandbox"], &[]),
    // Below the applications, which may use every row above them but must not ship the oracle.
    layer(ORACLE, &[], &[]),
    application("keel-acceptance"),
    layer("keel-endure", &["keel-sandbox"], &[]),
    layer("keel-conformance", &["keel-sandbox"], &[]),
    layer("keel-generate", &["keel-builds"], &[]),
    application("keel-bench"),
    application("keel-fuzz"),
    layer("xtask", &[], &[]),
];

const fn layer(
    name: &'static str,
    builds_on: &'static [&'static str],
    shuns: &'static [Family],
) -> Layer {
    Layer { name, builds_on: BuildsOn::Crates(builds_on), shuns }
}

const fn a_mod(name: &'static str) -> Layer {
    layer(name, &["keel-mod-api"], ENGINE)
}

const fn application(name: &'static str) -> Layer {
    Layer { name, builds_on: BuildsOn::AllAbove, shuns: &[] }
}

impl Layer {
    pub fn named(name: &str) -> Option<&'static Self> {
        LAYERS.iter().find(|layer| layer.name == name)
    }

    pub fn may_use(&self, other: &str) -> bool {
        LAYERS
            .iter()
            .take_while(|above| above.name != self.name)
            .filter(|above| match self.builds_on {
                BuildsOn::Crates(names) => names.contains(&above.name),
                BuildsOn::AllAbove => true,
            })
            .any(|base| base.name == other || base.may_use(other))
    }
}

impl Family {
    pub fn includes(&self, library: &str) -> bool {
        let mut rests = self.names.iter().filter_map(|name| library.strip_prefix(name));
        rests.any(|rest| rest.is_empty() || rest.starts_with('-'))
    }
}

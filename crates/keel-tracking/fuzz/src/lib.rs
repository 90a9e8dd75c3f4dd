//! The targets that the crate's own tests mutate, for libFuzzer.

#[path = "../../tests/tracking/forge.rs"]
pub mod forge;
#[cfg(feature = "sandbox")]
#[path = "../../../keel-sandbox/tests/net/targets.rs"]
pub mod sandbox;
#[path = "../../tests/tracking/targets.rs"]
pub mod targets;

/// Defines the entry point of the target that has the binary's name. Before the first input, it
/// puts the target's valid seed in the corpus.
#[macro_export]
macro_rules! target {
    () => {
        $crate::target!(targets);
    };
    ($module:ident) => {
        const NAME: &str = env!("CARGO_BIN_NAME");

        fn target() -> $crate::$module::Target {
            $crate::$module::TARGETS.into_iter().find(|target| target.name == NAME).unwrap()
        }

        libfuzzer_sys::fuzz_target!(
            init: {
                let corpus = format!("{}/corpus/{NAME}", env!("CARGO_MANIFEST_DIR"));
                std::fs::create_dir_all(&corpus).unwrap();
                std::fs::write(format!("{corpus}/seed"), (target().seed)()).unwrap();
            },
            |input: &[u8]| {
                _ = (target().run)(input);
            }
        );
    };
}

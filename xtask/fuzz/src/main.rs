//! libFuzzer, on the target that `KEEL_FUZZ_TARGET` names. `cargo xtask fuzz` runs it.
//!
//! With `KEEL_FUZZ_SEEDS` instead, it fills a folder in there for each target, and ends.
#![no_main]

use std::{env, fs, path::Path, process, sync::LazyLock};

use keel_fuzz::{Target, targets};

/// For one input. Without a sanitizer, libFuzzer would notice only the memory that is touched.
const MOST_HEAP_BYTES: u64 = 128 << 20;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = env::var("KEEL_FUZZ_TARGET").expect("KEEL_FUZZ_TARGET names a target");
    targets().into_iter().find(|it| it.name == name).expect("there is such a target")
});

fn write_seeds(corpora: &Path) {
    for Target { name, seeds, .. } in targets() {
        fs::create_dir_all(corpora.join(name)).unwrap();
        for (number, seed) in seeds().into_iter().enumerate() {
            fs::write(corpora.join(format!("{name}/seed-{number}")), seed).unwrap();
        }
        println!("{name}");
    }
}

libfuzzer_sys::fuzz_target!(
    init: {
        if let Some(corpora) = env::var_os("KEEL_FUZZ_SEEDS") {
            write_seeds(corpora.as_ref());
            process::exit(0);
        }
    },
    |input: &[u8]| {
        let heap = allocation_counter::measure(|| _ = (TARGET.run)(input));
        assert!(heap.bytes_max <= MOST_HEAP_BYTES, "the input took {} bytes", heap.bytes_max);
    }
);

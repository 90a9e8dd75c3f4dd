//! Builds the repository's mods as wasm, from the sources that are also linked natively.
//!
//! It uses Rust's `wasm32-unknown-unknown` target if that is installed. If not, it has micromamba
//! fetch conda-forge's toolchain into `KEEL_GUEST_RUST`, which is `target/guest-rust` by default.
//! With neither, it fails and says what to run.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

use anyhow::{Context, Result, anyhow, ensure};

const TARGET: &str = "wasm32-unknown-unknown";
/// The newest that conda-forge has for that target. Whatever a guest links must build with it.
const FALLBACK_RUST: &str = "1.96.0";
/// The folders whose crates are mods.
const HOMES: [&str; 2] = ["examples/mods", "xtask/mods"];

/// The wasm file of the mod in the folder with this name, such as `airship`. The first call builds
/// them all.
pub fn wasm(name: &str) -> Result<PathBuf> {
    static BUILT: OnceLock<Result<PathBuf>> = OnceLock::new();
    let folder = BUILT.get_or_init(build).as_ref().map_err(|error| anyhow!("{error:#}"))?;
    let path = folder.join(format!("{name}_mod.wasm"));
    ensure!(path.exists(), "no mod is named {name}");
    Ok(path)
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("it lies in the workspace")
}

fn build() -> Result<PathBuf> {
    let target = root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let output = target.join("guests");
    fs::create_dir_all(&output)?;
    // Several test programs may come here at once.
    let turn = File::create(output.join("turn"))?;
    turn.lock()?;

    let mut cargo = cargo(&target)?;
    cargo.current_dir(root()).args([
        "build",
        "--release",
        "--locked",
        "--ignore-rust-version",
        "--target",
        TARGET,
    ]);
    for home in HOMES {
        for folder in fs::read_dir(root().join(home))? {
            cargo.arg(format!("--package={}-mod", folder?.file_name().display()));
        }
    }
    run(cargo.arg("--target-dir").arg(&output)).context("cannot build the mods as wasm")?;
    Ok(output.join(TARGET).join("release"))
}

fn cargo(target: &Path) -> Result<Command> {
    let libraries = run(Command::new("rustc").current_dir(root()).args([
        "--print=target-libdir",
        "--target",
        TARGET,
    ]))?;
    if Path::new(libraries.trim()).exists() {
        return Ok(Command::new(env!("CARGO")));
    }
    let home = env::var_os("KEEL_GUEST_RUST").map_or(target.join("guest-rust"), PathBuf::from);
    if !home.join("lib/rustlib").join(TARGET).exists() {
        let packages =
            [format!("rust={FALLBACK_RUST}"), format!("rust-std-{TARGET}={FALLBACK_RUST}")];
        let mut create = Command::new("micromamba");
        create
            .args(["create", "--yes", "--quiet", "--channel=conda-forge", "--prefix"])
            .arg(&home)
            .args(packages);
        run(&mut create).with_context(|| {
            format!("Rust's wasm target is missing: run `rustup target add {TARGET}`")
        })?;
    }
    let (bin, path) = (home.join("bin"), env::var_os("PATH").unwrap_or_default());
    let mut cargo = Command::new(bin.join("cargo"));
    cargo.env("PATH", env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?);
    // Those of the Cargo that runs this program would lead its compiler to another's libraries.
    cargo.env_remove("LD_LIBRARY_PATH").env_remove("RUSTC").env_remove("CARGO");
    Ok(cargo)
}

fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {program}"))?;
    ensure!(
        output.status.success(),
        "{program} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

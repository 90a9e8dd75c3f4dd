//! Installs `keel` in the two ways that users do, and tries each copy in an empty folder.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::{cargo, manifests, workspace_root};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Build in the workspace's dev profile, which is quicker, and not in release
    #[arg(long)]
    dev: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [packaged, cloned] = ["packaged", "cloned"].map(|name| scratch.path().join(name));
    install_packaged(args, &packaged)?;
    try_out(&packaged)?;

    // This takes the last commit, and not the working tree.
    let url = format!("file://{}", workspace_root().display());
    cargo::run(install(args, &cloned).args(["--locked", "--git", &url, "keel"]))?;
    try_out(&cloned)?;
    println!("install: keel sails, serves and renders, from the packages and from git");
    Ok(())
}

/// Both installs share the workspace's target folder, so libraries are compiled once.
fn install(args: &Args, root: &Path) -> Command {
    let mut command = cargo::command(&["install", "--target-dir=target", "--root"]);
    command.arg(root);
    if args.dev {
        // A package has no profiles, so the workspace's are lent to it.
        command.args(["--debug", "--config=Cargo.toml"]);
    }
    command
}

fn install_packaged(args: &Args, root: &Path) -> Result<()> {
    let mut published = manifests::packages()?;
    published.retain(manifests::is_published);
    // Installing compiles the packages, so `--no-verify` only spares doing that once for each.
    let mut package =
        cargo::command(&["package", "--allow-dirty", "--no-verify", "--target-dir=target"]);
    cargo::run(package.args(published.iter().map(|it| format!("--package={}", it.name))))?;

    fs::create_dir(root)?;
    let mut install = install(args, root);
    for package in &published {
        let name = format!("{}-{}", package.name, package.version);
        let archive = workspace_root().join(format!("target/package/{name}.crate"));
        // With the archive's fixed dates, Cargo could take an older build for a fresh one.
        cargo::run_quietly(Command::new("tar").arg("-xmzf").arg(archive).current_dir(root))?;
        let folder = root.join(name);
        if *package.name == "keel" {
            install.arg("--path").arg(folder);
        } else {
            // The unpacked crates stand in for the registry's.
            install.arg(format!("--config=patch.crates-io.{}.path={folder:?}", package.name));
        }
    }
    cargo::run_quietly(&mut install).map(drop)
}

fn try_out(root: &Path) -> Result<()> {
    let (folder, typed) = (root.join("empty"), root.join("typed"));
    fs::create_dir(&folder)?;
    fs::write(&typed, "stop\n")?;
    let keel = |arguments: &[&str]| -> Result<String> {
        let mut keel = Command::new(root.join("bin/keel"));
        keel.args(arguments).current_dir(&folder).stdin(File::open(&typed)?).stdout(Stdio::piped());
        Ok(String::from_utf8(cargo::run(&mut keel)?)?)
    };

    let voyage = keel(&["sail", "--json"])?;
    ensure!(voyage.contains("\"items_after\""), "`keel sail` did not report: {voyage}");
    let log = keel(&["serve", "world", "--address=127.0.0.1:0"])?;
    ensure!(log.contains("listening on 127.0.0.1:"), "`keel serve` did not listen: {log}");
    ensure!(folder.join("world/keel.redb").exists(), "`keel serve` saved no world");
    keel(&["render", "-o", "ship.png"])?;
    ensure!(
        fs::read(folder.join("ship.png"))?.starts_with(b"\x89PNG"),
        "`keel render` drew no PNG"
    );
    Ok(())
}

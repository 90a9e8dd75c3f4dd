//! Calls to Cargo, from the workspace's root.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;

pub(crate) fn command(arguments: &[&str]) -> Command {
    // Run directly, only rustup's `cargo` pins the toolchain. Without that, a dependency that ships a
    // toolchain file would be compiled by another.
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(crate::workspace_root()).args(arguments);
    command
}

/// Runs a command to its end, showing its errors, and returns whatever output was piped.
pub(crate) fn run(command: &mut Command) -> Result<Vec<u8>> {
    eprintln!("$ {}", line(command));
    run_quietly(command)
}

/// Like [`run`], but does not show the command.
pub(crate) fn run_quietly(command: &mut Command) -> Result<Vec<u8>> {
    let line = line(command);
    let child = command.spawn().with_context(|| format!("cannot start `{line}`"))?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "`{line}` failed with {}", output.status);
    Ok(output.stdout)
}

fn line(command: &Command) -> String {
    let words = Path::new(command.get_program()).file_name().into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// Runs `cargo build`, and returns the paths of the programs that it made.
pub(crate) fn build_programs(arguments: &[&str]) -> Result<Vec<PathBuf>> {
    programs_of(&mut build(arguments))
}

pub(crate) fn build(arguments: &[&str]) -> Command {
    command(&[&["build", "--message-format=json-render-diagnostics"], arguments].concat())
}

/// Runs a [`build`].
pub(crate) fn programs_of(build: &mut Command) -> Result<Vec<PathBuf>> {
    let messages = run(build.stdout(Stdio::piped()))?;
    let mut programs = Vec::new();
    for message in Message::parse_stream(&messages[..]) {
        if let Message::CompilerArtifact(artifact) = message? {
            programs.extend(artifact.executable.map(PathBuf::from));
        }
    }
    programs.sort();
    Ok(programs)
}

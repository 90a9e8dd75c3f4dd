//! The gates that a change must pass, for one crate built alone or for the whole workspace.

mod features;

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::{cargo, layering, manifests};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The crate to check [default: all of them]
    #[arg(value_name = "CRATE")]
    package: Option<String>,
    /// Leave out the tests, for a caller that has just run them
    #[arg(long)]
    no_tests: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let members = layering::members()?;
    let mut names: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
    let (scope, format_scope) = match args.package.as_deref() {
        Some(name) => {
            ensure!(names.contains(&name), "no crate {name:?}; choose from {}", names.join(", "));
            names = vec![name];
            (&*format!("--package={name}"), &*format!("--package={name}"))
        }
        None => ("--workspace", "--all"),
    };

    layering::check(&members)?;
    manifests::check()?;
    cargo::run(&mut cargo::command(&["fmt", format_scope, "--check"]))?;
    // Unlike `-Dwarnings`, this covers Cargo's own lints, such as that for unused dependencies.
    let mut clippy = cargo::command(&["clippy", scope, "--all-targets"]);
    cargo::run(clippy.env("CARGO_BUILD_WARNINGS", "deny"))?;
    features::check_alone(scope, &names)?;
    cargo::run(cargo::command(&["doc", scope, "--no-deps"]).env("RUSTDOCFLAGS", "-Dwarnings"))?;
    if !args.no_tests {
        cargo::run(&mut cargo::command(&["test", scope]))?;
    }
    for example in cargo::build_programs(&[scope, "--examples"])? {
        cargo::run(
            Command::new(example).current_dir(crate::workspace_root()).stdin(Stdio::null()),
        )?;
    }
    println!("ci: {} passed", names.join(", "));
    Ok(())
}

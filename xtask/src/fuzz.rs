//! Builds the fuzz targets with coverage, and runs each under libFuzzer.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::cargo;

/// An input that passes one of these is a fault.
const CAPS: [&str; 2] = ["-rss_limit_mb=512", "-timeout=20"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The parser to fuzz [default: all of them]
    target: Option<String>,
    /// How long to run each
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut build = cargo::build(&["--package=keel-fuzz", "--features=libfuzzer"]);
    build.env("RUSTC_WORKSPACE_WRAPPER", crate::workspace_root().join("xtask/fuzz/instrument"));
    let program = cargo::programs_of(&mut build)?.pop().context("Cargo built no fuzzer")?;
    let home = program.with_file_name("fuzz");
    let mut seed = Command::new(&program);
    let listed = cargo::run_quietly(seed.env("KEEL_FUZZ_SEEDS", &home).stdout(Stdio::piped()))?;
    let mut names = Vec::from_iter(str::from_utf8(&listed)?.lines());
    if let Some(name) = args.target.as_deref() {
        ensure!(names.contains(&name), "no target {name:?}; choose from {}", names.join(", "));
        names = vec![name];
    }
    println!("{:20}{:>12}{:>8}{:>10}", "target", "executions", "edges", "peak MiB");
    let mut faults = 0;
    for name in names {
        faults += usize::from(!fuzz(&program, &home, name, args.seconds)?);
    }
    ensure!(faults == 0, "{faults} targets found a fault");
    Ok(())
}

/// Tells whether it found nothing. The corpus is kept for the next run.
fn fuzz(program: &Path, home: &Path, name: &str, seconds: u32) -> Result<bool> {
    let path = home.join(format!("{name}.log"));
    let mut fuzzer = Command::new(program);
    fuzzer.current_dir(home).env("KEEL_FUZZ_TARGET", name).arg(name).args(CAPS);
    fuzzer.args([format!("-max_total_time={seconds}"), format!("-artifact_prefix={name}-")]);
    fuzzer.arg(format!("-dict={}/xtask/fuzz/extremes.dict", crate::workspace_root().display()));
    let status = fuzzer.arg("-print_final_stats=1").stderr(File::create(&path)?).status()?;
    let log = String::from_utf8_lossy_owned(fs::read(&path)?);
    let [executions, edges, peak] =
        ["number_of_executed_units:", " cov:", "peak_rss_mb:"].map(|label| {
            log.rsplit_once(label).and_then(|it| it.1.split_whitespace().next()).unwrap_or("?")
        });
    println!("{name:20}{executions:>12}{edges:>8}{peak:>10}");
    if !status.success() {
        println!("  FAULT: see {}, and the input beside it", path.display());
    }
    Ok(status.success())
}

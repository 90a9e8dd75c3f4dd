//! One process of `keel serve`.

use std::{
    fs::File,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, Command, ExitStatus, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
};

use anyhow::{Context, Result, ensure};

use crate::{
    arena::{Arena, MODS},
    player,
};

/// Dropping it kills the process.
pub(crate) struct Server {
    process: Child,
    /// Its standard output, which goes to `server.log` too.
    pub lines: Receiver<String>,
}

impl Server {
    pub fn start(keel: &Path, arena: &Arena) -> Result<Self> {
        let mut command = Command::new(keel.canonicalize()?);
        command.current_dir(arena.home).args(["serve", "--config", "keel.toml"]);
        for name in MODS {
            command.arg("--mod").arg(format!("{name}.wasm"));
        }
        for seat in 0..player::REGULARS {
            command.arg("--op").arg(player::secret(seat).player().to_string());
        }
        let mut log = File::create(arena.home.join("server.log"))?;
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (output, (sender, lines)) = (process.stdout.take(), mpsc::channel());
        let output = BufReader::new(output.context("the server has no output")?);
        thread::spawn(move || {
            for line in output.lines().map_while(Result::ok) {
                _ = writeln!(log, "{line}");
                _ = sender.send(line);
            }
        });
        Ok(Self { process, lines })
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// If it has ended, [`status`](Self::status) says more than the broken pipe would.
    pub fn order(&mut self, command: &str) {
        self.process
            .stdin
            .iter()
            .for_each(|mut it| _ = it.write_all(format!("{command}\n").as_bytes()));
    }

    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.process.try_wait()?)
    }

    pub fn terminate(&self) -> Result<()> {
        let status = Command::new("sh").arg("-c").arg(format!("kill {}", self.id())).status()?;
        ensure!(status.success(), "cannot send SIGTERM");
        Ok(())
    }

    pub fn kill(&mut self) -> Result<ExitStatus> {
        self.process.kill()?;
        Ok(self.process.wait()?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.kill();
    }
}

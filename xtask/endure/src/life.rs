//! One life of the server, from its start to its end, with the players who visit it.

use std::{
    fmt,
    net::SocketAddr,
    sync::atomic::{AtomicBool, Ordering::SeqCst},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use fastrand::Rng;

use crate::{
    Deed, Plan, Sabotage, Tally,
    arena::Arena,
    memory::Memory,
    player::{self, Venue},
    server::Server,
};

const BEAT: Duration = Duration::from_millis(100);
/// A server that says nothing for so long has hung.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Kill,
    KillWhileStarting,
    KillWhileStopping,
    Stop,
    Terminate,
}

impl Ending {
    pub fn choose(rng: &mut Rng, tally: &Tally, must_serve: bool) -> Self {
        match rng.u32(u32::from(must_serve)..10) {
            _ if tally.count(Deed::Stop) == 0 => Self::Stop,
            0 => Self::KillWhileStarting,
            1 => Self::KillWhileStopping,
            2 => Self::Stop,
            3 => Self::Terminate,
            _ => Self::Kill,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Kill => "SIGKILL",
            Self::KillWhileStarting => "SIGKILL while starting",
            Self::KillWhileStopping => "SIGKILL while stopping",
            Self::Stop => "`stop`",
            Self::Terminate => "SIGTERM",
        })
    }
}

pub(crate) struct Life<'a> {
    pub plan: &'a Plan,
    pub arena: &'a Arena<'a>,
    pub tally: &'a Tally,
    /// How long it serves.
    pub span: Duration,
    pub ending: Ending,
}

impl Life<'_> {
    pub fn live(&self, rng: &mut Rng) -> Result<Memory> {
        let mut server = Server::start(&self.plan.keel, self.arena)?;
        if self.ending == Ending::KillWhileStarting {
            // Compiling the mods comes first, and the store is opened only after that.
            let store = self.arena.world().join(keel_server::store::FILE_NAME);
            let (before, began) = (store.metadata()?.modified()?, Instant::now());
            while store.metadata()?.modified()? == before {
                check_running(&mut server, began)?;
                thread::sleep(Duration::from_millis(1));
            }
            thread::sleep(Duration::from_micros(rng.u64(..20_000)));
            return self.end(&mut server, rng).map(|()| Memory::default());
        }
        let (address, is_over) = (address(&mut server)?, AtomicBool::new(false));
        let venue =
            &Venue { address, table: self.arena.table(), tally: self.tally, is_over: &is_over };
        thread::scope(|scope| {
            let players = Vec::from_iter((0..player::SEATS).map(|seat| {
                let rng = rng.fork();
                scope.spawn(move || venue.attend(seat, rng))
            }));
            let served = self.serve(&mut server, rng, || players.iter().any(|it| it.is_finished()));
            // Those who are connected play on into the end.
            is_over.store(true, SeqCst);
            let memory = served.and_then(|memory| self.end(&mut server, rng).map(|()| memory));
            drop(server);
            let mut visits =
                players.into_iter().map(|it| it.join().expect("a client has panicked"));
            let visited = visits.try_for_each(|it| it);
            memory.and_then(|memory| visited.map(|()| memory))
        })
    }

    fn serve(
        &self,
        server: &mut Server,
        rng: &mut Rng,
        has_fault: impl Fn() -> bool,
    ) -> Result<Memory> {
        let (began, mut heard, mut memory) = (Instant::now(), Instant::now(), Memory::default());
        // A command that has trapped is spent, so they are spread over the whole life.
        let (mut trick, pause) = (0, (self.span / juggler_mod::TRICKS).max(BEAT * 5));
        loop {
            thread::sleep(BEAT);
            check_running(server, heard)?;
            memory.sample(server.id())?;
            for line in server.lines.try_iter() {
                heard = Instant::now();
                self.read(&line)?;
            }
            if has_fault() {
                // Clients notice a crash first.
                thread::sleep(BEAT * 10);
                return check_running(server, heard).map(|()| memory);
            } else if began.elapsed() >= self.span {
                return Ok(memory);
            }
            match self.plan.sabotage {
                Some(Sabotage::Theft) => server.order("juggler:steal"),
                Some(Sabotage::Leak) => server.order("juggler:hoard"),
                Some(Sabotage::Death) => _ = server.kill()?,
                None if began.elapsed() >= pause * trick => {
                    server.order(&format!(
                        "juggler:trick_{} {}",
                        trick % juggler_mod::TRICKS,
                        rng.u64(..)
                    ));
                    server.order(["status", "players", "carriers", "mods", "save"][rng.usize(..5)]);
                    trick += 1;
                }
                None => {}
            }
        }
    }

    fn read(&self, line: &str) -> Result<()> {
        if line.contains("is disabled until a restart") {
            self.tally.note(Deed::Trap);
        } else if line.ends_with("juggled") {
            self.tally.note(Deed::Trick);
        } else if line.starts_with("warning: ") && !line.contains("juggler") {
            self.tally.note(Deed::Warning);
            println!("the server says: {line}");
        }
        ensure!(!line.contains("cannot save"), "the server says: {line}");
        Ok(())
    }

    fn end(&self, server: &mut Server, rng: &mut Rng) -> Result<()> {
        let began = Instant::now();
        match self.ending {
            Ending::Stop | Ending::KillWhileStopping => server.order("stop"),
            Ending::Terminate => server.terminate()?,
            Ending::Kill | Ending::KillWhileStarting => check_running(server, began)?,
        }
        if self.ending == Ending::KillWhileStopping {
            thread::sleep(Duration::from_millis(rng.u64(..150)));
        }
        if !matches!(self.ending, Ending::Stop | Ending::Terminate) {
            // A stop may have won the race.
            self.tally.note(if server.kill()?.success() { Deed::Stop } else { Deed::Kill });
            return Ok(());
        }
        loop {
            match server.status()? {
                Some(status) if status.success() => break self.tally.note(Deed::Stop),
                Some(status) => bail!("the server stopped with {status}"),
                None => ensure!(began.elapsed() < PATIENCE, "the server does not stop"),
            }
            thread::sleep(BEAT / 10);
        }
        Ok(())
    }
}

fn check_running(server: &mut Server, last_heard: Instant) -> Result<()> {
    if let Some(status) = server.status()? {
        bail!("the server ended by itself, with {status}");
    }
    ensure!(last_heard.elapsed() < PATIENCE, "the server hangs");
    Ok(())
}

fn address(server: &mut Server) -> Result<SocketAddr> {
    let began = Instant::now();
    loop {
        check_running(server, began)?;
        let line = server.lines.recv_timeout(BEAT).unwrap_or_default();
        if let Some(address) = line.strip_prefix("listening on ") {
            return Ok(address.parse()?);
        }
    }
}

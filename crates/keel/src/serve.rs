//! `keel serve`: a dedicated server of a saved world.

mod blocks;
mod console;
mod helms;
mod listings;
pub(crate) mod log;
mod placing;
pub(crate) mod register;
mod settings;
pub(crate) mod station;
mod values;
mod watches;

use std::{
    net::SocketAddr,
    ops::ControlFlow,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use anyhow::{Context, Result};
use keel_mod_host::ModSet;
use keel_model::Uuid;
use keel_sandbox::{
    Options, Sandbox,
    net::{Hub, Mode, Service},
};
use keel_store::Folder;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::mods;
use log::Log;
use register::{Register, Terrain};
use settings::Settings;
use station::Station;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The world's folder, which is created if it is absent [default: world]
    world: Option<PathBuf>,
    /// A TOML file of settings; flags win over it
    #[arg(long, short, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where to listen; port 0 picks a free one [default: 127.0.0.1:25600]
    #[arg(long, value_name = "IP:PORT")]
    address: Option<SocketAddr>,
    /// The seed of a new world [default: 0]
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<i64>,
    /// The terrain of a new world [default: hills]
    #[arg(long)]
    terrain: Option<Terrain>,
    /// A player who may do anything; may be repeated
    #[arg(long = "op", value_name = "UUID")]
    operators: Vec<Uuid>,
    #[command(flatten)]
    mods: mods::Flags,
    /// Print the settings that would be used, check the mods, and start nothing
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let settings = Settings::gather(args)?;
    let mods = settings.mods.load()?;
    if args.check {
        mods.notes.iter().for_each(|note| eprintln!("{note}"));
        return settings.print();
    }
    let is_interrupted = Arc::<AtomicBool>::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, is_interrupted.clone())?;
    }
    let (sandbox, register) = open(&settings, &mods.set)
        .with_context(|| format!("cannot open the world {:?}", settings.world))?;
    let (stranded, mod_commands) = (mods::stranded(&sandbox), sandbox.mods().commands());
    let mut options = settings.hub_options();
    options.operators.extend(register.operators.iter().map(|it| it.0));
    let address = settings.address.0;
    let (mut service, _) = Service::start(Hub::new(sandbox, options)?, Mode::Dedicated(address))
        .with_context(|| format!("cannot listen on {address}"))?;

    let (log, orders) = (Log::start()?, console::listen(mod_commands)?);
    log.say(format!("listening on {}", service.address().unwrap_or(address)));
    if !address.ip().is_loopback() {
        log.say("other machines can join, and the traffic is not encrypted");
    }
    log.say_all(mods.notes);
    // The server reports each as it fails to load.
    stranded.into_iter().for_each(|(id, _)| service.hub.sandbox.server.wake(id));
    log.say(format!("serving {:?}; type `help` for the commands", settings.world));
    let mut station = Station::new(&log, &settings, register, mods.set);
    service.run(|service, round| {
        station.follow(service, round);
        orders
            .try_iter()
            .take(console::MOST_WAITING)
            .try_for_each(|it| station.obey(service, it))?;
        station.helms.steer(&mut service.hub.sandbox, &log);
        if is_interrupted.load(Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    service.stop("the server has stopped").close().context("cannot save the world")?;
    log.say("saved and stopped");
    Ok(())
}

fn open(settings: &Settings, mods: &ModSet) -> Result<(Sandbox, Register)> {
    let folder = Folder::new(&settings.world)?;
    let register = Register::read(settings)?;
    let options = Options { mods: mods.clone(), ..settings.sandbox_options(&register) };
    let sandbox = Sandbox::open(Arc::new(folder), options)?;
    // Only now is the folder locked against another server.
    register.write(&settings.world)?;
    Ok((sandbox, register))
}

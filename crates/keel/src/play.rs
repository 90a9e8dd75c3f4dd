//! `keel play`: a window on a world of the player's own, or on a server's.

mod harbour;
mod hosting;
mod islet;

use std::{
    env, fs,
    io::{ErrorKind, Write},
    net::{SocketAddr, ToSocketAddrs},
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, Result};
use keel_client::{Session, Settings};
use keel_mod_host::{Limits, ModSet};
use keel_sandbox::{
    net::{Client, ClientOptions, Connection, DEFAULT_ADDRESS, Secret},
    overworld,
};
use signal_hook::{consts::TERM_SIGNALS, flag};

use crate::{mods, render::Subject};
use hosting::say;

/// The same in every run, and known to all. The hub takes it only from this process.
const HOST: Secret = Secret([0; 32]);

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Join the server at HOST or HOST:PORT
    #[arg(long, value_name = "ADDR", conflicts_with_all = ["build", "gallery", "world", "lan"])]
    connect: Option<String>,
    /// Keep the world in this folder, or return to the one there [default: forget it on exit]
    #[arg(long, value_name = "DIR")]
    world: Option<PathBuf>,
    /// Let others join your world, at this address [default: 0.0.0.0:25600]
    #[arg(long, value_name = "IP:PORT")]
    lan: Option<Option<SocketAddr>>,
    #[command(flatten)]
    mods: mods::Flags,
    /// Your name on a server [default: Sailor, and the start of your UUID]
    #[arg(long)]
    name: Option<String>,
    /// The secret that servers know you by, made if absent [default: ~/.keel-identity]
    #[arg(long, value_name = "FILE", requires = "connect")]
    identity: Option<PathBuf>,
    /// How many chunks you see in each direction
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..=16))]
    radius: u8,
    /// Write key, button and focus events to standard error
    #[arg(long)]
    trace_input: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let assets = args.subject.assets()?;
    let mods = mods::load(&args.mods.files, &args.mods.grants, Limits::DEFAULT)?;
    mods.notes.iter().for_each(say);
    let log = Box::new(|line: &str| say(format!("client: {line}")));
    let settings = Settings { assets, radius_chunks: args.radius, log, ..Settings::default() };
    match &args.connect {
        Some(server) => join(args, server, settings, mods.set),
        None => host(args, settings, mods.set),
    }
}

fn join(args: &Args, server: &str, settings: Settings, mods: ModSet) -> Result<()> {
    let (address, connection) = (|| {
        let with_port = |_| (server, DEFAULT_ADDRESS.port()).to_socket_addrs();
        let attempts = server.to_socket_addrs().or_else(with_port)?;
        let mut attempts = attempts.map(|it| anyhow::Ok((it, Connection::open(it)?)));
        let first = attempts.next().context("it has no address")?;
        first.or_else(|cause| attempts.find_map(Result::ok).ok_or(cause))
    })()
    .with_context(|| format!("cannot connect to {server}"))?;
    let path = args.identity.clone().or_else(|| Some(env::home_dir()?.join(".keel-identity")));
    let path = path.context("there is no home folder, so give --identity")?;
    let secret = identity(&path).with_context(|| format!("cannot use the identity {path:?}"))?;
    // Naming the usual port, or leaving it out, must not make another player.
    let name = server.strip_suffix(&format!(":{}", address.port())).unwrap_or(server);
    let secret = secret.for_server(&format!("{} {}", name.to_ascii_lowercase(), address.port()));
    eprintln!("Joining as player {}", secret.player());
    let client = client(args, secret, mods)?;
    Ok(keel_client::play(Session::new(client, connection, settings)?, args.trace_input)?)
}

fn client(args: &Args, secret: Secret, mods: ModSet) -> Result<Client> {
    let usual = format!("Sailor-{:.4}", secret.player().to_string());
    let options = ClientOptions::new(args.name.as_ref().unwrap_or(&usual), secret);
    Ok(Client::new(ClientOptions { mods, ..options })?)
}

fn identity(path: &Path) -> Result<Secret> {
    match fs::metadata(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            // A temporary file is readable by its owner alone.
            let whole = std::path::absolute(path)?;
            let mut file = tempfile::NamedTempFile::new_in(whole.parent().unwrap_or(&whole))?;
            file.write_all(&Secret::random()?.0)?;
            file.as_file().sync_all()?;
            file.persist_noclobber(path)?;
        }
        found => anyhow::ensure!(found?.len() == 32, "it is not a file of 32 bytes"),
    }
    Ok(Secret(fs::read(path)?.as_slice().try_into()?))
}

fn host(args: &Args, settings: Settings, mods: ModSet) -> Result<()> {
    // The first signal closes the world as quitting does. A second does not wait for that.
    for &signal in TERM_SIGNALS {
        flag::register_conditional_default(signal, settings.must_quit.clone())?;
        flag::register(signal, settings.must_quit.clone())?;
    }
    // A terminal that closes may send this more than once.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGHUP, settings.must_quit.clone())?;
    let scratch = tempfile::tempdir()?;
    let folder = args.world.as_deref().unwrap_or(scratch.path());
    let (mut hub, corners) = harbour::open(folder, &args.subject, args.radius, &mods)?;
    hub.options.host = Some(HOST.player());
    for (id, cause) in mods::stranded(&hub.sandbox) {
        say(format!("warning: {} is in quarantine: {cause}", id.uuid));
    }
    let client = client(args, HOST, mods)?;
    let everywhere = SocketAddr::from(([0, 0, 0, 0], DEFAULT_ADDRESS.port()));
    let (service, connection) = hosting::start(hub, args.lan.map(|it| it.unwrap_or(everywhere)))?;
    let server = Rc::new(service.spawn(hosting::follow)?);

    let shared = server.clone();
    let teleport = move |player, feet| {
        let moved = shared.call(move |it| it.hub.sandbox.game.teleport(player, &overworld(), feet));
        moved.map_err(|it| it.to_string())?.map_err(|it| it.to_string())
    };
    let settings = Settings { corners, teleport: Some(Box::new(teleport)), ..settings };
    let played = Session::new(client, connection, settings)
        .and_then(|session| keel_client::play(session, args.trace_input));
    let server = Rc::into_inner(server).context("the session has outlived its window")?;
    server.join().stop("the host has left").close().context("cannot save the world")?;
    Ok(played?)
}

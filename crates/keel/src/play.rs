//! `keel play`: a window on a world of the player's own, or on a server's.

mod harbour;

use std::{
    env, fs,
    io::{ErrorKind, Write},
    net::ToSocketAddrs,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, Result};
use keel_client::{Session, Settings};
use keel_sandbox::{
    net::{Client, ClientOptions, Connection, DEFAULT_ADDRESS, Mode, Secret, Service},
    overworld,
};

use crate::render::Subject;

/// Nothing listens in a world of one's own, so its player needs no proof.
const HOST: Secret = Secret([0; 32]);

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Join the server at HOST or HOST:PORT
    #[arg(long, value_name = "ADDR", conflicts_with_all = ["build", "gallery", "world"])]
    connect: Option<String>,
    /// Keep the world in this folder, or return to the one there [default: forget it on exit]
    #[arg(long, value_name = "DIR")]
    world: Option<PathBuf>,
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
    let settings = Settings { assets, radius_chunks: args.radius, ..Settings::default() };
    match &args.connect {
        Some(server) => join(args, server, settings),
        None => host(args, settings),
    }
}

fn join(args: &Args, server: &str, settings: Settings) -> Result<()> {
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
    let client = client(args, secret)?;
    Ok(keel_client::play(Session::new(client, connection, settings)?, args.trace_input)?)
}

fn client(args: &Args, secret: Secret) -> Result<Client> {
    let usual = format!("Sailor-{:.4}", secret.player().to_string());
    Ok(Client::new(ClientOptions::new(args.name.as_ref().unwrap_or(&usual), secret))?)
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

fn host(args: &Args, settings: Settings) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder = args.world.as_deref().unwrap_or(scratch.path());
    let (hub, corners) = harbour::open(folder, &args.subject, args.radius)?;
    let client = client(args, HOST)?;
    let (service, connection) = Service::start(hub, Mode::Integrated)?;
    let connection = connection.context("the world has no place for its host")?;
    let server = Rc::new(service.spawn(|service, round| {
        let unsaved = round.report.map(|report| report.save_error.map(|it| it.to_string()));
        if let Some(cause) = unsaved.unwrap_or_else(|cause| Some(cause.to_string())) {
            service.hub.announce(&format!("The world has a fault: {cause}"));
        }
    })?);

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

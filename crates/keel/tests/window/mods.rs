//! `keel play` with mods, guests and signals.

use std::{fs, net::SocketAddr, process::Command, thread};

use keel_builds::{BlockTable, Build, Cell, OutputFormat};
use keel_sandbox::net::{Client, ClientOptions, Connection, Controls, NetError, Secret, TICK};

use super::{Game, keel, refusal, until};

#[test]
fn a_bad_mod_is_named_before_a_world_or_a_window_is_made() {
    let folder = tempfile::tempdir().unwrap();
    let said = refusal(keel(&["play", "--world=w", "--mod=absent.wasm"]).current_dir(&folder));
    assert!(said.starts_with("error: cannot load the mod \"absent.wasm\""), "{said}");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver: run .ci/window"]
fn a_player_casts_off_and_climbs_with_the_airship_mods_helm() {
    // The player starts at the middle of the raft and faces +Z, where the helm is at eye level.
    let (folder, mut table) = (tempfile::tempdir().unwrap(), BlockTable::vanilla());
    let raft = (0..49).map(|n| ([n / 7, 0, n % 7], "oak_planks"));
    let blocks = raft.chain([([3, 1, 6], "oak_log"), ([3, 2, 6], "airship:helm")]);
    let cell = |(pos, name): ([i32; 3], _)| Cell {
        pos: pos.into(),
        state: table.intern(name).unwrap(),
        payload: None,
    };
    let build = Build::new(Vec::from_iter(blocks.map(cell)), &table).unwrap();
    let file = folder.path().join("raft.schem");
    fs::write(&file, build.write(OutputFormat::Sponge, &table).unwrap()).unwrap();

    let airship = keel_guests::wasm("airship").unwrap();
    let mut game = Game::start(keel(&["play", "--mod"]).args([airship, file]));
    assert!(game.said().contains("loaded the mod airship from"), "{}", game.said());
    until("the helm's wheel", || game.read("drawn by mods").filter(|it| it[0] == 1.0));
    game.desktop.xdotool("key e");
    until("a deck to stand on", || game.read("deck"));
    let moored = game.read("eye").unwrap();
    game.desktop.xdotool("key e");
    until("the ship to climb", || game.read("eye").filter(|it| it[1] > moored[1] + 3.0));
    assert_eq!(game.read("drawn by mods"), Some(vec![1.0]));
    game.desktop.xdotool("key ctrl+q");
    game.await_exit();
    assert!(
        !game.said().contains("server: ") && !game.said().contains("client: "),
        "{}",
        game.said()
    );
}

fn join(address: SocketAddr, secret: Secret) -> Result<(), NetError> {
    let mut client = Client::new(ClientOptions::new("Ada", secret))?;
    let mut connection = Connection::open(address)?;
    while !client.is_ready() {
        client.exchange(&mut connection, Controls::default())?;
        thread::sleep(TICK);
    }
    Ok(())
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver: run .ci/window"]
fn a_guest_joins_but_not_as_the_host_and_a_signal_leaves_no_world_behind() {
    let scratch = tempfile::tempdir().unwrap();
    let mut game = Game::start(keel(&["play", "--lan=127.0.0.1:0"]).env("TMPDIR", scratch.path()));
    let said = game.said();
    let address = said.lines().find_map(|it| it.strip_prefix("listening on ")).unwrap();
    let address = address.parse().unwrap();
    let refusal = join(address, Secret([0; 32])).unwrap_err();
    assert!(refusal.to_string().contains("only the host may be that player"), "{refusal}");
    join(address, Secret([1; 32])).unwrap();
    until("the guest to be logged", || game.said().contains("\"Ada\"").then_some(()));

    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 1);
    let kill = format!("kill -TERM {}", game.process.0.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    game.await_exit();
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 0);
}

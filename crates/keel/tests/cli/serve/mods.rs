//! `keel serve` with the sample mods, as wasm files.

use std::{
    fs::{self, File},
    thread,
    time::Instant,
};

use keel_sandbox::net::TICK;
use tempfile::TempDir;

use super::{PATIENCE, SETTINGS, Server, home, keel_serve, refusal};

/// A home that has `NAME.wasm` for each of these mods.
fn home_with(names: &[&str], settings: &str) -> TempDir {
    let home = home(&format!("{SETTINGS}{settings}"));
    for name in names {
        let copy = home.path().join(format!("{name}.wasm"));
        fs::copy(keel_guests::wasm(name).unwrap(), copy).unwrap();
    }
    home
}

impl Server {
    /// Every line that a command is answered with, and whatever else is logged meanwhile.
    fn answer(&mut self, command: &str) -> String {
        // Nothing else says this, so it marks the end.
        self.tell(&format!("{command}\nplayers"));
        let lines = std::iter::from_fn(|| Some(self.lines.recv_timeout(PATIENCE).unwrap()));
        Vec::from_iter(lines.take_while(|line| !line.starts_with("players: "))).join("\n")
    }

    /// The number in the attachment with this key, once a command shows one that `fits`.
    #[track_caller]
    fn number(&mut self, command: &str, key: &str, fits: impl Fn(u64) -> bool) -> u64 {
        let began = Instant::now();
        loop {
            let answer = self.answer(command);
            let number = || {
                let row = answer.split_once(&format!("{key} = "))?.1;
                row.split(['(', ')']).nth(1)?.parse().ok()
            };
            match number() {
                Some(number) if fits(number) => return number,
                _ => assert!(began.elapsed() < PATIENCE, "{answer}"),
            }
            thread::sleep(TICK);
        }
    }
}

#[test]
fn a_count_goes_aboard_waits_in_quarantine_without_its_mod_and_comes_back_with_it() {
    const COUNT: &str = "counter:count";
    let (home, with_mod) = (home_with(&["counter"], ""), ["--mod", "counter.wasm"]);
    let mut server = Server::start_with(&home, &with_mod);
    assert_eq!(server.line("loaded the mod "), "counter from \"counter.wasm\"");
    server.ask("watch 0 70 0", "watching");
    server.ask("block 0 70 0 counter:counter", "block (0, 70, 0) is counter:counter");
    server.ask("block 5 70 0 counter:counter", "block (5, 70, 0) is counter:counter");
    let ashore = server.number("block 0 70 0", COUNT, |count| count >= 20);
    let ship = server.ask("assemble 1 71 1 -1 69 -1", "assembled carrier ");
    server.ask("block 0 70 0", "block (0, 70, 0) is minecraft:air");
    let ask_ship = format!("attachments {ship}");
    assert!(server.number(&ask_ship, COUNT, |_| true) >= ashore);
    let aboard = server.number(&ask_ship, COUNT, |count| count >= ashore + 20);
    let standing = server.ask("mods", "  counter: ");
    assert!(!standing.starts_with("0 ") && standing.ends_with("disabled: none"), "{standing}");
    let row = server.ask("carriers", &format!("  {ship} "));
    let (uuid, _) = row.split_once(':').unwrap();
    server.stop();

    // Nobody comes near it.
    let mut server = Server::start(&home);
    let cause = server.line(&format!("warning: {uuid} is in quarantine: "));
    assert_eq!(cause, "the required attachment counter:count is unknown");
    assert_eq!(server.ask("carriers", &format!("  {uuid} is in quarantine: ")), cause);
    server.ask("watch 0 70 0", "watching");
    let left_ashore = server.number("block 5 70 0", COUNT, |_| true);
    // This has its chunk written again.
    server.ask("block 6 70 0 stone", "block ");
    thread::sleep(5 * TICK);
    server.stop();

    let mut server = Server::start_with(&home, &with_mod);
    assert_eq!(server.number("block 5 70 0", COUNT, |_| true), left_ashore);
    let found = server.number(&ask_ship, COUNT, |_| true);
    assert!(found >= aboard && left_ashore >= 20, "{found} after {aboard}, and {left_ashore}");
    server.number(&ask_ship, COUNT, |count| count > found);
}

#[test]
fn a_block_ticks_only_while_its_place_is_watched() {
    let home = home_with(&["counter"], "mods.files = ['counter.wasm']\nquotas.linger_ticks = 0");
    let mut server = Server::start(&home);
    server.ask("block 0 70 0 counter:counter", "block ");
    thread::sleep(5 * TICK);
    assert_eq!(server.answer("block 0 70 0"), "block (0, 70, 0) is counter:counter");
    server.ask("watch 0 0 0", "watching");
    // An assembly lets go of the chunks that it has needed, but not of these.
    server.ask("block 0 80 0 stone\nassemble 0 80 0 0 80 0", "assembled carrier ");
    server.number("block 0 70 0", "counter:count", |count| count > 10);
    server.ask("unwatch", "watches ended: 1");
    // The new carrier keeps the chunk ticking until it is saved.
    while !server.answer("status").ends_with("in memory 0") {
        thread::sleep(TICK);
    }
    let count = server.number("block 0 70 0", "counter:count", |_| true);
    thread::sleep(5 * TICK);
    assert_eq!(server.number("block 0 70 0", "counter:count", |_| true), count);
}

#[test]
fn a_file_that_cannot_be_a_mod_is_named_before_a_world_is_made() {
    let home = home_with(&["counter", "sounder"], "");
    let (path, whole) = (home.path(), fs::read(keel_guests::wasm("counter").unwrap()).unwrap());
    fs::write(path.join("cut.wasm"), &whole[..whole.len() / 2]).unwrap();
    fs::write(path.join("twin.wasm"), &whole).unwrap();
    fs::write(path.join("other.wasm"), b"\0asm\x01\0\0\0").unwrap();
    File::create(path.join("huge.wasm")).unwrap().set_len(64 << 20).unwrap();
    for (flags, expected) in [
        ("--mod absent.wasm", r#"cannot load the mod "absent.wasm": "#),
        ("--mod .", r#"the mod ".": it is not a file"#),
        ("--mod huge.wasm", r#""huge.wasm": it has 67108864 bytes"#),
        ("--mod keel.toml", r#""keel.toml": it is not a Keel wasm mod"#),
        ("--mod cut.wasm", r#""cut.wasm": it is not a Keel wasm mod"#),
        ("--mod other.wasm", r#""other.wasm": it is not a Keel wasm mod"#),
        (
            "--mod counter.wasm --mod sounder.wasm --mod twin.wasm",
            r#"["counter.wasm", "twin.wasm"] together: two mods are named counter"#,
        ),
        ("--grant sounder=terrain", r#"cannot grant "sounder=terrain": no mod is loaded"#),
        ("--mod sounder.wasm --grant sonar=terrain", "these are loaded: sounder"),
        ("--mod counter.wasm --grant counter=terrain", "does not ask to read terrain"),
    ] {
        let found = refusal(keel_serve(path).args(flags.split(' ')));
        assert!(found.contains(expected), "{flags}: {found}");
        assert!(!path.join("world").exists(), "{flags}");
    }
}

#[test]
fn a_mod_reads_terrain_only_with_the_grant_and_the_log_says_how_to_give_it() {
    let home = home_with(&["sounder"], "mods.files = ['sounder.wasm']");
    let mut server = Server::start(&home);
    assert!(server.line("warning: the mod sounder ").ends_with("--grant sounder=terrain"));
    server.ask("watch 0 74 0", "watching");
    server.ask("block 0 74 0 sounder:sounder", "mod sounder: `tick` of sounder:sounder was rolled");
    assert!(!server.answer("block 0 74 0").contains("sounder:depth"));
    server.ask("block 0 66 0 stone", "block ");
    server.stop();

    let mut server = Server::start_with(&home, &["--grant", "sounder=terrain"]);
    assert!(server.line("loaded the mod ").ends_with("which may read terrain"));
    server.ask("watch 0 74 0", "watching");
    assert_eq!(server.number("block 0 74 0", "sounder:depth", |_| true), 7);
}

#[test]
fn a_mods_command_is_listed_run_and_disabled_once_it_burns_the_fuel_that_the_settings_give() {
    let home = home_with(&["timed"], "[mods]\nfiles = ['timed.wasm']\nfuel_per_call = 500_000");
    let mut server = Server::start(&home);
    server.ask("help", "  timed:spin ");
    server.ask("timed:spin 0", "1");
    assert_eq!(server.ask("timed:spin --help", "error: "), "no count");
    assert!(server.ask("timed:spun", "error: ").contains("unrecognized"));
    // The default would pay for this.
    assert!(server.ask("timed:spin 200000", "error: ").contains("ran out of fuel"));
    server.line("mod timed: the command spin is disabled until a restart");
    assert!(server.ask("mods", "  timed: ").ends_with("disabled: the command spin"));
}

#[test]
fn the_settings_name_mods_from_their_own_folder_and_flags_add_more() {
    let home = home_with(&["counter", "sounder"], "");
    let settings = "[mods]\nfiles = ['../sounder.wasm']\ngrants = ['sounder = terrain']";
    fs::create_dir(home.path().join("etc")).unwrap();
    fs::write(home.path().join("etc/keel.toml"), settings).unwrap();
    let mut check = std::process::Command::new(env!("CARGO_BIN_EXE_keel"));
    check.current_dir(&home).args("serve --check -c etc/keel.toml --mod counter.wasm".split(' '));
    let shown: toml::Table = toml::from_slice(&check.output().unwrap().stdout).unwrap();
    let first = std::path::Path::new("etc").join("../sounder.wasm");
    assert_eq!(shown["mods"]["files"], vec![first.to_str().unwrap(), "counter.wasm"].into());
    assert_eq!(shown["mods"]["grants"], vec!["sounder=terrain"].into());
    assert!(!home.path().join("etc/world").exists());
}

//! `keel serve` as a process, with real clients on loopback.

mod mods;

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::SocketAddr,
    path::Path,
    process::{Child, Command, Output, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use keel_builds::{BlockTable, Build, Cell, OutputFormat};
use keel_sandbox::net::{
    Answer, Client, ClientOptions, Connection, Controls, Event, NetError, Request, Secret, TICK,
};
use keel_server::Berth;
use tempfile::TempDir;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const SETTINGS: &str = "address = '127.0.0.1:0'\nterrain = 'flat'\nspawn = [0.5, 73, 0.5]\n";

/// A folder with `keel.toml`, and a raft of 25 by 25 blocks.
fn home(settings: &str) -> TempDir {
    let (home, mut table) = (TempDir::new().unwrap(), BlockTable::vanilla());
    let state = table.intern("oak_planks").unwrap();
    let cells = (0..625).map(|it| Cell { pos: [it / 25, 0, it % 25].into(), state, payload: None });
    let raft = Build::new(cells, &table).unwrap().write(OutputFormat::Sponge, &table).unwrap();
    fs::write(home.path().join("my raft.schem"), raft).unwrap();
    fs::write(home.path().join("keel.toml"), settings).unwrap();
    home
}

fn keel_serve(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
    command.current_dir(home).args(["serve", "--config", "keel.toml"]);
    command
}

fn refusal(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    assert_eq!(status.code(), Some(1));
    String::from_utf8(stderr).unwrap()
}

struct Server {
    process: Child,
    lines: Receiver<String>,
    address: Option<SocketAddr>,
}

impl Server {
    fn start(home: &TempDir) -> Self {
        Self::start_with(home, &[])
    }

    fn start_with(home: &TempDir, flags: &[&str]) -> Self {
        let mut command = keel_serve(home.path());
        command.args(flags);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (process.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            BufReader::new(output).lines().try_for_each(|it| sender.send(it.unwrap()))
        });
        let mut server = Self { process, lines, address: None };
        server.address = Some(server.line("listening on ").parse().unwrap());
        server
    }

    /// The rest of the next line that starts so.
    #[track_caller]
    fn line(&self, start: &str) -> String {
        let mut others = Vec::new();
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            if let Some(rest) = line.strip_prefix(start) {
                return rest.into();
            }
            others.push(line);
        }
        panic!("no line starts with {start:?}: {others:#?}")
    }

    fn tell(&mut self, command: &str) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{command}").unwrap();
    }

    #[track_caller]
    fn ask(&mut self, command: &str, start: &str) -> String {
        self.tell(command);
        self.line(start)
    }

    /// The raft lies under the spawn. Gives its number.
    fn launch(&mut self) -> String {
        self.ask("put 'my raft.schem' -12 70 -12 --assemble", "assembled carrier ")
    }

    fn join(&self, name: &str) -> Guest {
        let client = Client::new(ClientOptions::new(name, Secret([name.len() as u8; 32]))).unwrap();
        let mut guest =
            Guest { client, connection: Connection::open(self.address.unwrap()).unwrap() };
        guest.until(|client, _| client.is_ready().then_some(())).unwrap();
        guest
    }

    fn stop(&mut self) {
        self.ask("stop", "saved and stopped");
        assert!(self.process.wait().unwrap().success());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

struct Guest {
    client: Client,
    connection: Connection,
}

impl Guest {
    fn until<T>(
        &mut self,
        found: impl Fn(&Client, Vec<Event>) -> Option<T>,
    ) -> Result<T, NetError> {
        let began = Instant::now();
        loop {
            let events = self.client.exchange(&mut self.connection, Controls::default())?;
            if let Some(value) = found(&self.client, events) {
                return Ok(value);
            }
            assert!(began.elapsed() < PATIENCE, "it never happened");
            thread::sleep(TICK);
        }
    }

    fn ask(&mut self, request: Request) -> Answer {
        self.client.request(request).unwrap();
        let answer = |it| if let Event::Answer(_, answer) = it { Some(answer) } else { None };
        self.until(|_, events| events.into_iter().find_map(answer)).unwrap()
    }

    /// Where it comes to rest on the deck. One who drops onto a moving deck slides at first.
    fn berth(&mut self) -> Berth {
        let stands = |it: &Berth| (it.local.y - 1.0).abs() < 1e-6;
        let strides = |client: &Client| Some(client.own_figure()?.tick);
        let landed = self.until(|it, _| it.course()?.actor.berth.filter(stands).and(strides(it)));
        let rested = landed.unwrap() + 15;
        self.until(|it, _| it.course()?.actor.berth.filter(|_| strides(it) > Some(rested))).unwrap()
    }

    /// Waits until the deck has carried it a block.
    fn ride(&mut self) -> Berth {
        let (berth, start) = (self.berth(), self.client.eye().unwrap());
        self.until(|client, _| ((client.eye()? - start).norm() > 1.0).then_some(())).unwrap();
        // The answer shows that the server has had every stride before it.
        self.ask(Request::CloseMenu).unwrap();
        assert_same_place(self.client.course().unwrap().actor.berth.unwrap(), berth);
        berth
    }

    fn farewell(&mut self) -> NetError {
        self.until(|_, _| None::<()>).unwrap_err()
    }
}

#[track_caller]
fn assert_same_place(found: Berth, expected: Berth) {
    let is_same = found.carrier == expected.carrier && (found.local - expected.local).norm() < 0.01;
    assert!(is_same, "{found:?} is not {expected:?}");
}

#[test]
fn a_client_boards_a_moving_ship_leaves_and_comes_back_even_after_a_restart() {
    let home = home(SETTINGS);
    let mut server = Server::start(&home);
    let raft = server.launch();
    // Its circle is so tight that some of the deck is always under the spawn.
    server.ask(&format!("steer {raft} 0.2 0 0 --turn -4"), "steering");
    let berth = server.join("Ada").ride();
    assert!(server.line("left: ").contains("\"Ada\""));

    let mut ada = server.join("Ada");
    assert_same_place(ada.ride(), berth);
    assert!(server.ask("players", "  ").contains(&format!("on carrier {raft};")));
    let row = server.ask("carriers", &format!("  {raft} "));
    assert!(row.contains("625 cells") && !row.contains("cost: 0 steps"), "{row}");
    assert!(server.ask("status", "tick ").ends_with("players 1; carriers 1, in memory 1"));
    server.ask(&format!("park {raft}"), "parked");
    server.stop();

    let mut server = Server::start(&home);
    assert_same_place(server.join("Ada").berth(), berth);
    server.ask(&format!("park {raft} --land"), &format!("carrier {raft} has landed"));
    assert_eq!(server.ask("carriers", "carriers: "), "0");
}

#[test]
fn a_player_sets_down_a_ship_that_the_console_steers() {
    let home = home(SETTINGS);
    let mut server = Server::start(&home);
    let raft = server.launch();
    let mut ada = server.join("Ada");
    let ship = ada.berth().carrier;
    server.ask("op Ada", &ada.client.uuid().to_string());
    server.ask(&format!("steer {raft} 0.03 0 0 --turn 0.7"), "steering");
    ada.ask(Request::Dock(ship)).unwrap();
    ada.ask(Request::Disassemble(ship)).unwrap();
    server.line(&format!("carrier {raft} has stopped: the carrier no longer exists"));
}

#[cfg(unix)]
#[test]
fn the_end_of_input_stops_nothing_and_a_signal_saves_the_world() {
    for signal in ["INT", "TERM"] {
        let home = home(&format!("{SETTINGS}autosave_ticks = 0"));
        let mut server = Server::start(&home);
        // Nothing but a save makes these blocks durable.
        server.ask("put 'my raft.schem' -12 70 -12", "put 625 blocks");
        server.process.stdin = None;
        let _guest = server.join("Ada");
        let kill = format!("kill -{signal} {}", server.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        server.line("saved and stopped");
        assert!(server.process.wait().unwrap().success());
        let refusal = Server::start(&home).ask("put 'my raft.schem' -12 70 -12", "error: ");
        assert!(refusal.contains("is in the way"), "{refusal}");
    }
}

#[test]
fn an_operator_stays_one_across_a_restart_until_it_is_made_a_guest() {
    let (home, gift) = (home(SETTINGS), || Request::Give("minecraft:apple".parse().unwrap(), 1));
    let mut server = Server::start(&home);
    let mut ada = server.join("Ada");
    assert!(ada.ask(gift()).is_err());
    server.ask("op Ada", &format!("{} is an operator", ada.client.uuid()));
    assert!(ada.ask(gift()).is_ok());
    server.stop();

    let mut server = Server::start(&home);
    let mut ada = server.join("Ada");
    assert!(ada.ask(gift()).is_ok());
    server.ask("deop Ada", &format!("{} is a guest", ada.client.uuid()));
    assert!(ada.ask(gift()).is_err());
    server.ask("kick Ada no apples", "kicked");
    // The socket may be reset before the reason is read.
    assert!(!matches!(ada.farewell(), NetError::TimedOut));
    assert!(server.line("left: ").ends_with("\"Ada\": no apples"));
}

#[test]
fn a_name_cannot_forge_a_line_or_reverse_one() {
    let home = home(SETTINGS);
    let server = Server::start(&home);
    let guest = server.join("a\"\u{2028}saved\u{202e}");
    let expected = format!(r#"{} "a\"\u{{2028}}saved\u{{202e}}""#, guest.client.uuid());
    assert_eq!(server.line("joined: "), expected);
}

#[test]
fn a_bad_command_is_refused_with_its_cause_and_the_server_goes_on() {
    let home = home(&format!("{SETTINGS}[limits]\ncells = 625\nstep_blocks = 0.5"));
    let mut server = Server::start(&home);
    let raft = server.launch();
    for (command, cause) in [
        ("sail", "unrecognized"),
        ("kick 'Ada", "quotation mark"),
        ("op Ada", "not connected"),
        ("put absent.nbt 0 70 0", "cannot read"),
        ("put 'my raft.schem' 0 63 0", "in the way"),
        ("put 'my raft.schem' 0 400 0", "outside the world"),
        ("put 'my raft.schem' 2147483647 70 0", "is not in"),
        ("block 0 70 0 stoen", "neither the game nor a mod"),
        ("block 0 400 0 stone", "outside the world"),
        ("assemble -29000000 70 0 29000000 70 0", "wider than"),
        ("spawn cow 0 70 0", "invalid value"),
        ("steer 0 0 0 0x", "invalid"),
        ("park everything", "no carrier"),
        (&format!("steer {raft} 0.6 0 0"), "limit of 0.5"),
        (&format!("steer {raft} nan 0 0"), ""),
        (&"x".repeat(10_000), "at most 4096 bytes"),
    ] {
        let found = server.ask(command, "error: ");
        assert!(found.contains(cause), "{command}: {found}");
    }
    server.ask(&format!("steer {raft} 0 -0.5 0"), &format!("carrier {raft} has stopped"));
    server.ask("help", "  kick ");
    server.ask("save", "saved");
}

#[test]
fn bad_settings_are_refused_with_their_line_and_cause_before_a_world_is_made() {
    for (settings, cause) in [
        ("adress = '127.0.0.1:0'", "unknown field `adress`"),
        ("address = 'localhost'", "an IP and a port"),
        ("seed = 'abc'", "invalid type"),
        ("terrain = 'moon'", "unknown variant"),
        ("operators = ['Ada']", "not a player's UUID"),
        ("spawn = [0, nan, 0]", "NaN is not from"),
        ("limits.cells = 0", "0 is not from 1 to 4194304"),
        ("limits.step_blocks = 8.5", "8.5 is not from 0 to 8"),
        ("quotas.chunks = -1", "-1 is not from 1"),
        ("quotas.chunk = 1", "unknown field `chunk`"),
        ("mods.grants = ['sounder']", "written MOD=terrain"),
        ("mods.fuel_per_call = 0", "0 is not from 100000"),
        ("view_chunks = 3 4", ""),
    ] {
        let home = TempDir::new().unwrap();
        fs::write(home.path().join("keel.toml"), format!("# Mine\n\n{settings}\n")).unwrap();
        let found = refusal(keel_serve(home.path()).args(["--address", "127.0.0.1:0"]));
        assert!(
            found.contains(&format!("line 3, `{settings}`")) && found.contains(cause),
            "{found}"
        );
        assert!(!home.path().join("world").exists());
    }
}

#[test]
fn the_manual_lists_the_defaults_and_flags_win_over_the_file() {
    let manual = include_str!("../../../../docs/operating.md");
    let (_, listed) = manual.split_once("```toml\n").unwrap();
    let check = |settings: &str, flags: &[&str]| {
        let output = keel_serve(home(settings).path()).arg("--check").args(flags).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let defaults = check("", &[]);
    assert!(defaults.starts_with("address = \"127.0.0.1:25600\"\n"), "{defaults}");
    assert_eq!(check(listed.split_once("```").unwrap().0, &[]), defaults);
    assert_eq!(check(&defaults, &[]), defaults);
    let found =
        check("\u{feff}seed = 1\r\nworld = 'a'\r\nterrain = 'void'", &["b", "--seed", "-2"]);
    assert!(found.contains("world = \"b\"\nseed = -2\nterrain = \"void\""), "{found}");
}

#[test]
fn a_world_refuses_a_second_server_and_another_seed() {
    let home = home(SETTINGS);
    let server = Server::start(&home);
    assert!(refusal(&mut keel_serve(home.path())).contains("cannot open the world"));
    let taken = server.address.unwrap().to_string();
    let found = refusal(keel_serve(home.path()).args(["other", "--address", &taken]));
    assert!(found.contains("cannot listen on"), "{found}");
    drop(server);
    let found = refusal(keel_serve(home.path()).args(["--seed", "7"]));
    assert!(found.contains("made with seed 0 and terrain \"flat\""), "{found}");
}

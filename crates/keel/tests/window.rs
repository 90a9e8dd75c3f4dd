//! `keel play` and `keel render`. The ignored tests need Xvfb, xdotool and a Vulkan driver, and
//! `.ci/window` runs them.
#![cfg(target_os = "linux")]

#[path = "window/mods.rs"]
mod mods;
#[path = "window/rails.rs"]
mod rails;

use std::{
    fs,
    io::{BufRead, BufReader, Cursor},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

fn keel(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
    command.args(args).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn with_no_display_play_says_so() {
    assert!(refusal(&mut keel(&["play"])).starts_with("error: cannot open a window"));
}

#[test]
fn with_no_adapter_render_says_so_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut render = keel(&["render", "-o", "ship.png"]);
    let said = refusal(render.current_dir(&folder).env("WGPU_BACKEND", "metal"));
    assert!(said.contains("error: no usable graphics adapter"), "{said}");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
#[ignore = "needs a Vulkan driver: run .ci/window"]
fn a_picture_has_sky_sails_hull_and_sea() {
    let folder = tempfile::tempdir().unwrap();
    let mut render = keel(&["render", "-o", "ship.png", "--width=333", "--height=200"]);
    assert!(render.current_dir(&folder).status().unwrap().success());
    let file = Cursor::new(fs::read(folder.path().join("ship.png")).unwrap());
    let mut bytes = vec![0; 333 * 200 * 3];
    png::Decoder::new(file).read_info().unwrap().next_frame(&mut bytes).unwrap();

    let pixels = Vec::from_iter(bytes.as_chunks::<3>().0.iter().map(|it| it.map(i32::from)));
    let count = |rows: std::ops::Range<usize>, fits: fn([i32; 3]) -> bool| {
        pixels[333 * rows.start..333 * rows.end].iter().filter(|it| fits(**it)).count()
    };
    assert!(count(0..2, |[r, _, b]| r > 150 && b > 230) > 500, "sky");
    assert!(count(30..120, |[r, _, b]| r > 130 && (r - b).abs() < 12) > 1000, "sails");
    assert!(count(110..190, |[r, g, b]| r > g + 10 && g > b + 10) > 1000, "hull");
    assert!(count(196..200, |[r, _, b]| r < 130 && b > r + 40) > 1000, "sea");
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Desktop {
    _server: Process,
    display: String,
}

impl Desktop {
    fn start() -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            "1280x720x24",
            "-nolisten",
            "tcp",
            "-noreset",
        ]);
        let mut server = Process(xvfb.stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        Self { _server: server, display: format!(":{}", number.unwrap().unwrap()) }
    }

    fn xdotool(&self, words: &str) -> String {
        let mut xdotool = Command::new("xdotool");
        let output = xdotool.args(words.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("xdotool is installed").stdout).unwrap().trim().into()
    }
}

/// `keel play` on a desktop of its own.
struct Game {
    process: Process,
    desktop: Desktop,
    window: String,
    log: tempfile::NamedTempFile,
}

impl Game {
    /// Waits until it has the keyboard and the world, and shows its diagnostics.
    fn start(play: &mut Command) -> Self {
        let (desktop, log) = (Desktop::start(), tempfile::NamedTempFile::new().unwrap());
        play.args(["--radius=2", "--trace-input"]);
        play.env("DISPLAY", &desktop.display).stderr(log.reopen().unwrap());
        let mut process = Process(play.spawn().unwrap());
        let window = until("the window", || {
            assert!(
                process.0.try_wait().unwrap().is_none(),
                "{}",
                fs::read_to_string(&log).unwrap()
            );
            Some(desktop.xdotool("search --onlyvisible --name ^Keel")).filter(|it| !it.is_empty())
        });
        desktop.xdotool(&format!("windowsize {window} 480 270 windowfocus {window}"));
        let game = Self { process, desktop, window, log };
        until("the focus", || game.said().contains("Focused(true)").then_some(()));
        game.desktop.xdotool("key F3");
        until("the world", || game.read("chunks").filter(|it| it[0] >= 25.0));
        game
    }

    fn said(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// The numbers of a field of the diagnostics in the window's title.
    fn read(&self, field: &str) -> Option<Vec<f64>> {
        let title = self.desktop.xdotool(&format!("getwindowname {}", self.window));
        let numbers = title.split(" | ").find_map(|it| it.strip_prefix(field))?;
        numbers.split_whitespace().map(|it| it.parse().ok()).collect()
    }

    fn await_exit(&mut self) {
        let status = until("the exit", || self.process.0.try_wait().unwrap());
        assert!(status.success(), "{}", self.said());
    }
}

fn until<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(began.elapsed() < Duration::from_secs(90), "waited in vain for {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver: run .ci/window"]
fn a_player_walks_a_turning_deck_in_a_real_window_and_quits() {
    let mut game = Game::start(&mut keel(&["play"]));
    let (desktop, read) = (&game.desktop, |field| game.read(field));
    desktop.xdotool("key r");
    let stood = until("a deck to stand on", || read("deck"));
    let moored = read("eye").unwrap();
    desktop.xdotool("key h w w a a a a h");
    until("the ship to move", || read("eye").filter(|it| distance(it, &moored) > 3.0));
    let heading = read("yaw").unwrap();
    until("the ship to turn", || read("yaw").filter(|it| distance(it, &heading) > 20.0));
    assert!(distance(&read("deck").unwrap(), &stood) < 0.05, "a rider does not slip");

    let walked = until("a walk", || {
        desktop.xdotool("keydown a sleep 0.1 keyup a sleep 0.5");
        read("deck").filter(|it| distance(it, &stood) > 1.0)
    });
    assert!((walked[1] - stood[1]).abs() < 1.1, "from {stood:?} to {walked:?}");
    let there = read("eye").unwrap();
    until("the ship to sail on", || read("eye").filter(|it| distance(it, &there) > 3.0));
    assert!(read("deck").is_some() && read("meshes").unwrap()[0] > 0.0);

    desktop.xdotool("key ctrl+q");
    game.await_exit();
    assert!(game.said().contains("input: Press(KeyH)"), "{}", game.said());
}

//! `keel play` with track and carts.

use std::fs;

use keel_builds::{BlockTable, Build, Cell, OutputFormat};

use super::{Game, keel, until};

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver: run .ci/window"]
fn a_player_lays_track_and_rides_it_in_a_real_window() {
    let (folder, mut table) = (tempfile::tempdir().unwrap(), BlockTable::vanilla());
    let state = table.intern("oak_planks").unwrap();
    let quay = (0..5 * 60).map(|n| Cell { pos: [n / 60, 0, n % 60].into(), state, payload: None });
    let (build, file) = (Build::new(quay, &table).unwrap(), folder.path().join("quay.schem"));
    fs::write(&file, build.write(OutputFormat::Sponge, &table).unwrap()).unwrap();
    let mut game = Game::start(keel(&["play"]).arg(file));
    let (desktop, read) = (&game.desktop, |field| game.read(field));
    let (eye, carts) = (|| read("eye").unwrap(), || read("carts").unwrap()[0]);

    // The player faces +Z and looks at its feet. It steps back a block for each rail.
    let (start, others) = (eye(), carts());
    desktop.xdotool("key Tab mousemove 240 135 click 1 keydown Down");
    until("the player to look down", || read("pitch").filter(|it| it[0] < -89.0));
    desktop.xdotool("keyup Down click 3");
    for rails in 1..5 {
        let mut last = Vec::new();
        until("a step back", || {
            // The title lags, and a slow frame makes a long step.
            desktop.xdotool("sleep 0.6");
            (std::mem::replace(&mut last, eye()) == last).then_some(())?;
            let key = match last[2] - (start[2] - f64::from(rails)) {
                0.4.. => "s",
                ..-0.4 => "w",
                _ => return Some(()),
            };
            desktop.xdotool(&format!("keydown {key} sleep 0.15 keyup {key}"));
            last.clear();
            None
        });
        desktop.xdotool("click 3");
    }
    desktop.xdotool("sleep 1 key c click 3");
    until("a cart", || (carts() == others + 1.0).then_some(()));
    desktop.xdotool("key e");
    until("a seat", || read("riding"));

    desktop.xdotool("keydown w");
    until("the ride", || (eye()[2] > start[2]).then_some(()));
    assert!(read("riding").is_some() && (eye()[0] - start[0]).abs() < 0.01);
    desktop.xdotool("keyup w key Shift_L");
    until("the player to get out", || read("riding").is_none().then_some(()));
    desktop.xdotool("key ctrl+q");
    game.await_exit();
}

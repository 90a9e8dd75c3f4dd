//! The player's mods: their drawings, their blocks and their log.

use std::collections::BTreeSet;

use keel_sandbox::net::Client;
use keel_voxel::{Registry, StateId};

use super::Session;
use crate::view::View;

/// A cause may differ in each frame, so the memory of them is bounded.
const MOST_REFUSALS: usize = 256;

/// Takes each line that a session has for a terminal. It has no control characters.
pub type Log = Box<dyn FnMut(&str)>;

pub(super) struct Mods {
    log: Log,
    /// The default state of each of their blocks.
    blocks: Vec<StateId>,
    /// The states whose drawings have been refused, and why.
    refusals: BTreeSet<(StateId, String)>,
}

impl Mods {
    /// Before the view has any cells.
    pub fn start(client: &Client, view: &mut View, log: Log) -> Self {
        // It has the mods' states already, and a state keeps its number.
        let table = view.table.clone();
        let blocks = client.mods().blocks().filter_map(|name| table.state(name)).collect();
        if let Some(renderer) = client.mods().renderer(move |name| table.state(name)) {
            view.scene.add_renderer(renderer);
        }
        Self { log, blocks, refusals: BTreeSet::new() }
    }

    pub fn help(&self) -> Option<&'static str> {
        (!self.blocks.is_empty()).then_some("M choose the next of the mods' blocks")
    }
}

impl Session {
    pub(super) fn hear_mods(&mut self) {
        let Mods { log, refusals, .. } = &mut self.mods;
        self.client.mods().take_log().iter().for_each(|line| log(&line.to_string()));
        for (cell, cause) in self.view.scene.take_faults() {
            if refusals.len() < MOST_REFUSALS && refusals.insert((cell.state, cause.to_string())) {
                log(&format!("cannot draw {:?} at {}: {cause}", cell.name, cell.pos));
            }
        }
    }

    /// Puts a mod's block in the chosen slot: the one after the block that is there.
    pub(super) fn choose_mod_block(&mut self) {
        let (blocks, held) = (&self.mods.blocks, &mut self.hand.palette[self.hand.slot]);
        let next = blocks.iter().position(|it| it == held).map_or(0, |at| (at + 1) % blocks.len());
        match blocks.get(next) {
            Some(&state) => (*held, self.hand.cart) = (state, None),
            None => self.hud.warn("No mod of yours adds a block."),
        }
    }
}

/// Only a window asks for frames, so this cannot be seen from outside the crate without one.
#[cfg(test)]
mod tests {
    use keel_mod_host::{
        ModSet, Package,
        api::{Mod, prelude::*},
    };
    use keel_sandbox::net::{Client, ClientOptions, Connection, Secret};
    use keel_voxel::{BlockPos, Registry};

    use crate::{Session, Settings};

    struct Smudge;

    impl DrawPart for Smudge {
        fn draw(
            &mut self,
            host: &ClientHost,
            _: &DrawnCell,
            out: &mut DrawContext,
        ) -> Result<Redraw> {
            host.log("drawing");
            out.cuboid(Aabb::new([0.0; 3], [f64::NAN; 3]), Paint::rgb(0, 0, 0));
            Ok(Redraw::EveryFrame)
        }
    }

    #[test]
    fn what_a_mod_logs_is_heard_and_a_refused_drawing_is_told_once() {
        let register = |registrar: &mut Registrar| {
            registrar.draw("minecraft:stone", Smudge);
            Ok(())
        };
        let mods =
            ModSet::new([Package::native(Mod { name: "smudge", register }).unwrap()]).unwrap();
        let client =
            Client::new(ClientOptions { mods, ..ClientOptions::new("Ada", Secret([1; 32])) });
        let silent_server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let connection = Connection::open(silent_server.local_addr().unwrap()).unwrap();
        let (lines, heard) = std::sync::mpsc::channel();
        let log = Box::new(move |line: &str| lines.send(line.to_owned()).unwrap());
        let mut session =
            Session::new(client.unwrap(), connection, Settings { log, ..Settings::default() })
                .unwrap();

        let (stone, camera) = (session.view.table.state("minecraft:stone"), session.camera(1.0));
        session.view.set_terrain(&[0, 1].map(|x| (BlockPos::new(x, 0, 0), stone)));
        session.view.fill(&camera, 0.0, &mut Default::default());
        session.advance(keel_sandbox::net::TICK).unwrap();
        let heard = Vec::from_iter(heard.try_iter());
        let [first, second, refusal] = &heard[..] else { panic!("{heard:?}") };
        assert_eq!([first, second], ["mod smudge says: drawing"; 2]);
        assert!(refusal.starts_with("cannot draw \"minecraft:stone\" at (0, 0, 0): "), "{refusal}");
        assert!(refusal.contains("not finite"), "{refusal}");
    }
}

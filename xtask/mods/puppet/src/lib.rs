//! A mod that does as it is told, so that one source can play every scenario on both targets.
//!
//! A *script* is verbs with their arguments, parted by `;`. It gives what its verbs gave, parted
//! likewise, or the first error. `try VERB ..` gives the kind and words of a refusal instead.
//!
//! | Command | Does |
//! |---|---|
//! | `do SCRIPT`, `risk SCRIPT` | Runs it. There are two, as a failure disables one. |
//! | `on CUE SCRIPT` | Runs it in each `tick`, `used`, `step`, `bridge`, `review`, `life`, `shape` or `inside` callback |
//! | `heard` | Gives what those runs have given since it was last asked |
//!
//! A client has no commands, so it runs the scripts in the shown attachments `cue` and `sketch`.

mod client;
mod parts;
mod reads;
mod script;
mod words;
mod writes;

use std::sync::{Arc, Mutex, MutexGuard};

use keel_mod_api::prelude::*;

use parts::{Counter, Inside, Vane};
use script::Memory;

keel_mod_api::export_mod!("puppet", register);

/// Its clones share one instance's memory.
#[derive(Clone, Default)]
struct Puppet(Arc<Mutex<Memory>>);

fn register(registrar: &mut Registrar) -> Result<()> {
    let puppet = Puppet::default();
    registrar.require(terrain::CAPABILITY);
    registrar.attachment("count").required();
    registrar.attachment("note");
    registrar.attachment("cue").shown();
    registrar.attachment("sketch").shown();

    registrar.block("counter").cell(Counter).motion(puppet.clone());
    registrar.block("box").cell(puppet.clone());
    registrar.block("bridge").bridge(puppet.clone());
    registrar.block("anchor").cell(CellSupport { transfers: false, ..CellSupport::CARRIED });
    registrar
        .block("vane")
        .property("facing", &["north", "east", "south", "west"])
        .property("turns", &["vanilla", "not", "south", "never"])
        .cell(Vane);

    registrar.block("arrow").property("facing", &["north", "east", "south", "west"]).cell(Vane);

    let heard = ["cobweb", "seagrass"];
    let unheard = ["fire", "cactus", "lava_cauldron", "powder_snow", "end_portal", "tripwire"];
    for block in heard.into_iter().chain(unheard) {
        let part = Inside { puppet: puppet.clone(), listens: heard.contains(&block) };
        registrar.inside(&format!("minecraft:{block}"), part);
    }
    registrar.review(puppet.clone());
    registrar.lifecycle(puppet.clone());
    registrar.client(puppet.clone());
    registrar.draw("puppet:box", puppet.clone());

    registrar.command("do", puppet.clone());
    registrar.command("risk", puppet.clone());
    registrar.command("on", On(puppet.clone()));
    registrar.command("heard", Heard(puppet));
    Ok(())
}

impl Puppet {
    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.0.lock().expect("an instance that has panicked is never called again")
    }
}

impl CommandPart for Puppet {
    fn run(&mut self, host: &mut ServerHost, words: &[String]) -> Result<String> {
        let mut context = script::Context::new(&());
        self.memory().play(&words.join(" "), &mut context, &mut |it| writes::act(host, it))
    }
}

struct On(Puppet);

impl CommandPart for On {
    fn run(&mut self, _: &mut ServerHost, words: &[String]) -> Result<String> {
        let [cue, script] = words else { return Err("it takes a cue and a script".into()) };
        self.0.memory().cues.insert(cue.clone(), script.clone());
        Ok(String::new())
    }
}

struct Heard(Puppet);

impl CommandPart for Heard {
    fn run(&mut self, _: &mut ServerHost, _: &[String]) -> Result<String> {
        Ok(std::mem::take(&mut self.0.memory().heard).join("\n"))
    }
}

//! Runs scripts, and knows the verbs that need no host.

use std::{collections::BTreeMap, fmt::Debug, hint::black_box};

use keel_mod_api::{prelude::*, terrain::Stamp};

use crate::words::Words;

/// All that a failure loses.
#[derive(Default)]
pub struct Memory {
    pub cues: BTreeMap<String, String>,
    pub heard: Vec<String>,
    /// Of the latest region.
    stamp: Option<Stamp>,
}

/// What a script knows of its callback.
pub struct Context<'a> {
    event: &'a dyn Debug,
    pub level: LevelRef,
    pub this: Option<Holder>,
    pub who: Option<EntityRef>,
    /// What the callback is to answer, in words.
    pub answer: String,
}

impl<'a> Context<'a> {
    pub fn new(event: &'a dyn Debug) -> Self {
        Self { event, level: LevelRef { index: 0 }, this: None, who: None, answer: String::new() }
    }

    pub fn at(block: impl Into<BlockRef>, event: &'a dyn Debug) -> Self {
        Self { this: Some(Holder::Block(block.into())), ..Self::new(event) }
    }
}

/// One verb that needs a host.
pub struct Order<'a> {
    pub verb: &'a str,
    pub words: Words<'a>,
    pub stamp: &'a mut Option<Stamp>,
}

pub type Act<'a> = &'a mut dyn FnMut(Order) -> Result<String>;

impl Memory {
    /// Runs a cue's script, if it has one, and gives what that says to answer. One that starts with
    /// `once;` is then forgotten.
    pub fn cue(&mut self, cue: &str, mut context: Context, act: Act) -> Result<String> {
        let script = self.cues.get(cue).cloned().unwrap_or_default();
        if script.starts_with("once;") {
            self.cues.remove(cue);
        }
        let given = self.play(&script, &mut context, act)?;
        self.heard.extend((!given.is_empty()).then(|| format!("{cue}: {given}")));
        Ok(context.answer)
    }

    pub fn play(&mut self, script: &str, context: &mut Context, act: Act) -> Result<String> {
        let mut given = Vec::new();
        for line in script.split(';').map(str::trim).filter(|line| !line.is_empty()) {
            given.push(match line.strip_prefix("try ") {
                None => self.line(line, context, act)?,
                Some(line) => (self.line(line, context, act))
                    .unwrap_or_else(|it| format!("{:?}: {}", it.kind, it.message)),
            });
        }
        given.retain(|it| !it.is_empty());
        Ok(given.join("; "))
    }

    fn line(&mut self, line: &str, context: &mut Context, act: Act) -> Result<String> {
        let (verb, rest) = line.split_once(' ').unwrap_or((line, ""));
        let mut words = Words::new(rest, context);
        match verb {
            "once" => {}
            "event" => return Ok(format!("{:?}", context.event)),
            "echo" => return Ok(words.text()),
            "answer" => context.answer = words.text(),
            "level" => context.level.index = words.parse()?,
            "refuse" => return Err(words.text().into()),
            "panic" => panic!("as it was told to"),
            "abort" => std::process::abort(),
            "burn" => (0..words.parse::<u64>()?).for_each(|round| _ = black_box(round)),
            "hog" => loop {
                std::mem::forget(black_box(Vec::<u8>::with_capacity(1 << 20)));
            },
            "recurse" => _ = recurse(u64::MAX),
            _ => return act(Order { verb, words, stamp: &mut self.stamp }),
        }
        Ok(String::new())
    }
}

fn recurse(depth: u64) -> u64 {
    if depth == 0 { 0 } else { black_box(recurse as fn(u64) -> u64)(depth - 1).rotate_left(1) }
}

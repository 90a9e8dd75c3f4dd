//! `keel probe walk`.

mod ground;

use anyhow::{Context, Result, ensure};
use keel_contact::{Collider, Scene, WalkInput, Walker};
use serde::{Deserialize, Serialize};

use ground::Ground;

#[derive(Deserialize)]
struct Question {
    friction: f64,
    terrain: Vec<[f64; 6]>,
    start: Start,
    inputs: Vec<Controls>,
}

#[derive(Deserialize)]
struct Start {
    pos: [f64; 3],
    vel: [f64; 3],
    on_ground: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Controls {
    forward: f64,
    strafe: f64,
    jump: bool,
    sprint: bool,
    yaw: f64,
}

#[derive(Serialize)]
struct Answer {
    positions: Vec<Position>,
}

#[derive(Serialize)]
struct Position {
    pos: [f64; 3],
    on_ground: bool,
}

pub(super) fn run(lines: super::Lines) -> Result<()> {
    let mut collider = Collider::new();
    super::lines::answer_each(lines, |question| answer(question, &mut collider))
}

fn answer(question: Question, collider: &mut Collider) -> Result<Answer> {
    let Question { friction, terrain, start: Start { pos, vel, on_ground }, inputs } = question;
    let ground = Ground::new(terrain)?;
    let scene = Scene::of_terrain(&ground);
    let mut walker = Walker { velocity: vel.into(), on_ground, ..Walker::new(pos.into()) };
    let mut tick = |controls: &Controls| {
        let moved = walker.tick(&controls.input()?, friction as f32, collider, &scene);
        ground.take_fault()?;
        moved?;
        anyhow::Ok(Position { pos: walker.feet.into(), on_ground: walker.on_ground })
    };
    let inputs = inputs.iter().enumerate();
    let positions = inputs.map(|(at, input)| tick(input).with_context(|| format!("inputs[{at}]")));
    Ok(Answer { positions: positions.collect::<Result<_>>()? })
}

impl Controls {
    fn input(&self) -> Result<WalkInput> {
        let key = |name: &str, value: f64| {
            ensure!([-1.0, 0.0, 1.0].contains(&value), "{name} is {value}, and not -1, 0 or 1");
            Ok(value as i8)
        };
        Ok(WalkInput {
            forward: key("forward", self.forward)?,
            strafe: key("strafe", self.strafe)?,
            jump: self.jump,
            sprint: self.sprint,
            yaw_degrees: self.yaw as f32,
        })
    }
}

//! What reaches a player's client, and what a mod does there.

use anyhow::{Context, Result, ensure};
use keel_draw::{Camera, DrawError, Frame, Scene, assets::Assets};
use keel_mod_host::Severity;
use keel_sandbox::{Kind, net::Event, overworld};
use keel_server::{
    contact::WalkInput,
    model::Vec3,
    voxel::{Registry, ShapeKind},
};

use crate::{
    checks::expect,
    dock::Dock,
    puppet::Strings,
    run::Run,
    stage::{Role, Stage},
};

pub(super) fn tell_and_push(run: &Run) -> Result<()> {
    let mut dock = Dock::new(run)?;
    dock.stage.join(Role::Guest)?;
    let (game, keys) =
        (&mut dock.stage.sandbox().game, WalkInput { forward: 1, ..Default::default() });
    let mob =
        game.spawn(&overworld(), Kind::Mob { wanders: false }, Vec3::y() * 200.0, Vec3::zeros())?;
    game.steer(mob, keys)?;
    dock.order(&format!("push {} 0,1,0", mob.as_u128()))?;
    let (_, pushed) = dock.stage.sandbox().game.entity(mob).context("the mob is gone")?;
    expect((pushed.actor.walker.velocity.y, pushed.controls), (1.0, keys))?;

    dock.order("tell CAPTAIN one; tell CAPTAIN two; push CAPTAIN 0,0.8,0")?;
    let mut highest = 0_f64;
    for _ in 0..30 {
        dock.stage.tick()?;
        highest = highest.max(dock.stage.feet(Role::Captain)?.y);
    }
    ensure!((67.0..70.0).contains(&highest), "it rose to {highest}");
    expect(dock.stage.feet(Role::Captain)?.y, 65.0)?;
    expect(dock.stage.notices(Role::Captain)?, vec!["one".into(), "two".into()])?;
    expect(dock.stage.notices(Role::Guest)?, vec![])?;
    expect(dock.stage.hub().members().map(|it| it.disputes).sum::<u64>(), 0)
}

/// What the captain's client shows, once it has a script.
fn shown(dock: &mut Dock, script: &str) -> Result<String> {
    dock.order(&format!("set HOLD cue {script}"))?;
    dock.stage.run(2)?;
    Ok(dock.stage.seat(Role::Captain)?.client.mod_lines().concat())
}

/// Each client logs for itself.
fn on_each_client(stage: &Stage, lines: Vec<String>, words: &str) -> Result<()> {
    let is_each = lines.len() == stage.seats.len() && lines.iter().all(|it| it.contains(words));
    ensure!(is_each, "{lines:?} is not {words:?} for each client");
    Ok(())
}

pub(super) fn tick(run: &Run) -> Result<()> {
    let mut dock = Dock::new(run)?;
    dock.order("set HOLD note secret; set HOLD sketch echo; drive ship 0,0.5,0 0,0.05,0")?;
    dock.stage.tick()?;
    for script in ["structures", "cells ship", "locate ship 1,2,3", "get HOLD sketch", "level-name"]
    {
        let known = dock.order(script)?;
        expect(shown(&mut dock, script)?, known)?;
    }
    for script in ["get HOLD note", "get ship cue", "items HOLD", "riders ship", "entity 0"] {
        let line = shown(&mut dock, &format!("try {script}"))?;
        ensure!(line.starts_with("Unavailable: "), "{script}: {line}");
    }
    let tracking = dock.stage.seat(Role::Captain)?.client.tracking();
    let replica = tracking.carrier(dock.ship.uuid).context("the ship is not there")?;
    let sent =
        Vec::from_iter(replica.cells().filter_map(|it| it.payload).flat_map(|it| it.to_vec()));
    let sent = String::from_utf8_lossy(&sent);
    ensure!(sent.contains("echo") && !sent.contains("secret") && !sent.contains("count"), "{sent}");
    expect(shown(&mut dock, "echo ^ *300")?.len(), 254)?;

    shown(&mut dock, "smuggle this")?;
    on_each_client(&dock.stage, run.take_log(Severity::Info), "Err(Unavailable)")?;
    dock.check("get HOLD note", "secret")?;
    expect(shown(&mut dock, "panic")?, String::new())?;
    expect(shown(&mut dock, "echo again")?, String::new())?;
    on_each_client(&dock.stage, run.take_warnings(), "the client's `tick` is disabled")?;
    dock.stage.agree()
}

/// The captain's own view of the carriers.
pub(crate) struct View(Scene);

impl View {
    pub fn new(stage: &mut Stage) -> Result<Self> {
        let (client, mut scene) =
            (&stage.seat(Role::Captain)?.client, Scene::new(Assets::default()));
        let catalog = client.catalog().clone();
        scene.add_renderer(
            client.mods().renderer(move |name| catalog.state(name)).context("no mod draws")?,
        );
        Ok(Self(scene))
    }

    /// How many faces the mods have drawn in a frame, and what they were refused.
    pub fn faces(&mut self, stage: &mut Stage) -> Result<(usize, Vec<DrawError>)> {
        stage.run(2)?;
        let (run, scene) = (stage.run.clone(), &mut self.0);
        let seat = stage.seat(Role::Captain)?;
        let (client, table) = (&seat.client, seat.client.catalog().table());
        let blocks = |state| {
            Some((
                table.name(state)?.into_owned(),
                table.shape(state, ShapeKind::Selection).clone(),
            ))
        };
        for event in seat.events.extract_if(.., |it| matches!(it, Event::Tracking(_))) {
            if let Event::Tracking(event) = event {
                scene.follow(client.tracking(), &event, &blocks);
            }
        }
        scene.mesh_now();
        let (camera, mut frame) =
            (Camera::new(Vec3::new(5.0, 66.0, 45.0), 0.0, 0.0, 1.5, 1.0), Frame::default());
        scene.draw(&camera, 0.0, &blocks, &mut frame);
        // The cubes of the cells themselves are rectangles, and not among these.
        let drawn = frame.draws.iter().flat_map(|it| it.opaque.clone().chain(it.cutout.clone()));
        let quads = Vec::from_iter(drawn.map(|at| scene.buffers().quads.items()[at as usize]));
        let faults = Vec::from_iter(scene.take_faults().into_iter().map(|(_, fault)| fault));
        run.note((&quads, &faults));
        run.note_log(client.mods().take_log());
        Ok((quads.len(), faults))
    }
}

pub(super) fn drawing(run: &Run) -> Result<()> {
    let mut dock = Dock::new(run)?;
    let mut view = View::new(&mut dock.stage)?;
    let mut draw = |dock: &mut Dock, sketch: &str| {
        dock.order(&format!("set HOLD sketch {sketch}"))?;
        view.faces(&mut dock.stage)
    };
    let cuboid = "0,1,0 1,1.5,1";
    expect(draw(&mut dock, "event")?, (0, vec![]))?;
    expect(run.take_log(Severity::Info), vec!["[\"sketch\"]".into()])?;
    expect(draw(&mut dock, &format!("cuboids 3 {cuboid}"))?, (18, vec![]))?;
    expect(draw(&mut dock, "model minecraft:stone")?, (6, vec![]))?;

    let refused = [
        &*format!("cuboids 1025 {cuboid}"),
        "cuboids 1 0,0,0 NaN,1,1",
        "cuboids 1 0,0,0 1e300,1,1",
        "cuboids 1 0,0,0 300,1,1",
        "transform 0,0,0 0,0,0 0,0,0,0 1",
        "transform 0,0,0 0,0,0 1,0,0,0 -1",
        "model no:such",
    ]
    .map(String::from);
    for sketch in refused {
        let (faces, faults) = draw(&mut dock, &sketch)?;
        expect((&sketch, faces, faults.len()), (&sketch, 0, 1))?;
    }
    run.expect_warning("there is no block state")?;
    expect(draw(&mut dock, &format!("cuboids 1 {cuboid}"))?, (6, vec![]))?;
    for sketch in ["panic", &format!("cuboids 1 {cuboid}")] {
        expect(draw(&mut dock, sketch)?.0, 0)?;
    }
    run.expect_warning("`draw` of puppet:box is disabled")?;
    expect(shown(&mut dock, "echo still here")?, "still here".into())?;
    dock.expect_unharmed()
}

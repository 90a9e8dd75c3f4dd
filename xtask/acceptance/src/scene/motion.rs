//! The scene while nothing goes wrong with its server.

use anyhow::{Context, Result, ensure};
use keel_sandbox::{
    net::{Reply, Request, Spot},
    overworld,
};
use keel_server::{
    Caller, End,
    model::{Limits, Pose, Rotation, Step, Vec3},
    voxel::{ChunkPos, ShapeKind},
};

use super::{
    ABOARD, EAST, FIVE_DEGREES, HOME, Scene,
    calls::{build, tickers_ashore},
    helm,
};
use crate::{
    checks::expect,
    run::Run,
    stage::{Role, Stage},
};

pub(super) fn quarter_turn(run: &Run) -> Result<Stage> {
    let mut scene = Scene::new(run)?;
    scene.expect_origins(HOME)?;
    scene.turn()?;
    scene.expect_origins([[10, 64, 10], [10, 64, 9]])?;
    Ok(scene.stage)
}

pub(super) fn counter(run: &Run) -> Result<Stage> {
    let reads_in_a_tick = |stage: &mut Stage| -> Result<u64> {
        let before = stage.sandbox().game.dimension(&overworld())?.reads().cells;
        stage.tick()?;
        Ok(stage.sandbox().game.dimension(&overworld())?.reads().cells - before)
    };
    let mut stage = Stage::new(run)?;
    stage.run(10)?;
    // As in the assembly's tick, the players' strides come before the reads are counted.
    stage.deliver(Request::CloseMenu)?;
    let for_the_players = reads_in_a_tick(&mut stage)?;
    build(&mut stage)?;
    let (mut scene, call) = Scene::begin(stage, &HOME)?;
    expect((scene.count()?, tickers_ashore(&mut scene.stage)), (40, 0))?;
    // A mod has read the world without a turn of the clients.
    scene.stage.speak()?;
    // A ticker that was left in the world would have read its block.
    expect((reads_in_a_tick(&mut scene.stage)?, scene.count()?), (for_the_players, 41))?;
    scene.stage.sandbox().game.dimension_mut(&overworld())?.halt(ChunkPos::new(0, 0), true);
    scene.stage.tick()?;
    expect(scene.finish(call)?, Ok(Reply::Assembled(scene.id)))?;
    expect(scene.count()?, 41)?;
    Ok(scene.stage)
}

pub(super) fn wall(run: &Run) -> Result<Stage> {
    let mut scene = Scene::new(run)?;
    scene.stage.set([13, 64, 10], "stone")?;
    scene.stage.teleport(ABOARD)?;
    scene.stage.run(5)?;
    for fraction in [1.0, 0.0] {
        let motion = scene.step(EAST)?;
        expect(
            (motion.fraction, matches!(motion.end, End::Blocked(_))),
            (fraction, fraction == 0.0),
        )?;
        expect(scene.carrier()?.pose().world_from_local(Vec3::x() * 2.0).x, 13.0)?;
        let captain = scene.stage.sandbox().game.entity(Role::Captain.uuid());
        expect(captain.context("the captain is gone")?.1.feet(), Vec3::new(11.5, 65.0, 10.5))?;
    }
    Ok(scene.stage)
}

pub(super) fn ray_through_gap(run: &Run) -> Result<Stage> {
    let (mut stage, ends) = (Stage::new(run)?, [[0, 64, 0], [2, 64, 0]]);
    ends.into_iter().try_for_each(|pos| stage.set(pos, "stone"))?;
    let Scene { mut stage, .. } = Scene::assemble(stage, &ends)?;
    stage.teleport([0.5, 65.0, 0.5])?;
    stage.run(5)?;
    for (x, cell) in [(0.5, Some(0)), (1.5, None), (2.5, Some(2))] {
        let (from, to, sandbox) =
            (Vec3::new(x, 66.0, 0.5), Vec3::new(x, 60.0, 0.5), stage.sandbox());
        let aim =
            sandbox.server.cast_ray(&sandbox.game, &overworld(), from, to, ShapeKind::Collision)?;
        expect(aim.map(|aim| aim.hit.cell.x), cell)?;
        let spot = stage.seat(Role::Captain)?.client.aim_from(from, -Vec3::y(), |_| None);
        let seen =
            spot.map(|it| if let Spot::Cell(hit) = it { Ok(hit.cell.pos.x) } else { Err(it) });
        expect(seen, cell.map(Ok))?;
    }
    Ok(stage)
}

/// The far corner swings out furthest half way through the step, and there a wall is.
pub(super) fn obstacle_in_mid_turn(run: &Run) -> Result<Stage> {
    let mut scene = Scene::new(run)?;
    let (radius, heading) = (5_f64.sqrt(), 0.5_f64.atan() - 2.5_f64.to_radians());
    let rotation = Rotation::from_turn(Vec3::y() * heading)?;
    let start = Pose::new(Vec3::new(13.0 - radius + 1e-3, 64.0, 10.5), Vec3::zeros(), rotation)?;
    let step = Step::new(Vec3::zeros(), Vec3::y() * 5_f64.to_radians(), &Limits::DEFAULT)?;
    scene.stage.set([13, 64, 10], "stone")?;
    // A transfer is refused where there is overlap, so these show that both ends are clear.
    for pose in [start.advanced(&step, 1.0)?, start] {
        let sandbox = scene.stage.sandbox();
        sandbox.server.transfer(&mut sandbox.game, Caller::Game, scene.id, &overworld(), pose)?;
    }
    let motion = scene.step(FIVE_DEGREES)?;
    ensure!(matches!(motion.end, End::Blocked(_)) && motion.fraction < 0.5, "{motion:?}");
    Ok(scene.stage)
}

pub(super) fn invalid_motion(run: &Run) -> Result<Stage> {
    let mut scene = Scene::new(run)?;
    for helm in [helm(f64::NAN, 0.0), helm(0.0, f64::INFINITY), helm(1.01, 0.0), helm(0.0, 5.1)] {
        // The client itself refuses what the wire cannot hold.
        if let Ok(Some(request)) = scene.hold_helm(helm) {
            ensure!(scene.stage.answer(request)?.is_err(), "{helm:?} was accepted");
        }
        scene.stage.tick()?;
        scene.expect_origins(HOME)?;
    }
    expect(scene.stage.run.take_warnings().len(), run.has_mods().into())?;
    // The game's own helm overrules a motion Part that is still wrong.
    expect(scene.stage.ask(Request::Steer(scene.id, EAST))?, Ok(Reply::Done))?;
    scene.stage.request(Request::ReleaseHelm)?;
    scene.expect_origins([[11, 64, 10], [12, 64, 10]])?;
    scene.sail(EAST, 1)?;
    scene.expect_origins([[12, 64, 10], [13, 64, 10]])?;
    Ok(scene.stage)
}

//! The scene while players, chunks and the server come and go.

use anyhow::{Context, Result, ensure};
use keel_sandbox::{net::Request, overworld};
use keel_server::{Action, End, Refusal, model::Carrier, residency::Pause, voxel::ChunkPos};

use super::{ABOARD, EAST, FIVE_DEGREES, HOME, Scene, calls::build, helm, world_cells};
use crate::{
    checks::{expect, expect_near},
    run::Run,
    stage::{PIER, Role, Stage},
};

impl Scene {
    /// Checks that a server that has just started has this carrier, and lets the players back in.
    fn resume(mut stage: Stage, saved: &Carrier) -> Result<Self> {
        let (uuid, sandbox) = (saved.identity().uuid, stage.sandbox());
        expect(
            &sandbox.server.store().load_carrier(uuid, sandbox.game.catalog(), &|_| true)?,
            saved,
        )?;
        let mut scene = Self { id: sandbox.server.id(uuid).context("it is gone")?, stage };
        scene.stage.tick()?;
        expect(
            (scene.count()?, scene.carrier()?.pose()),
            (scene.count_of(saved)? + 1, saved.pose()),
        )?;
        scene.stage.gather()?;
        scene.stage.agree()?;
        Ok(scene)
    }

    fn revision_for(&mut self, role: Role) -> Result<Option<u64>> {
        Ok(self.stage.seat(role)?.client.tracking().carrier(self.id.uuid).map(|it| it.revision()))
    }
}

pub(super) fn restart(run: &Run) -> Result<Stage> {
    let mut scene = Scene::new(run)?;
    scene.turn()?;
    let disk = scene.stage.disk.clone();
    let sandbox = scene.stage.stop()?;
    let saved = sandbox.server.carrier(scene.id)?.clone();
    sandbox.close()?;
    let mut scene = Scene::resume(Stage::open(run, disk.power_cut())?, &saved)?;
    // The ticks of the assembly, of the turn and of the farewell.
    expect(scene.count_of(&saved)?, 40 + 1 + 18 + 1)?;
    scene.expect_origins([[10, 64, 10], [10, 64, 9]])?;
    Ok(scene.stage)
}

/// The guest comes while the carrier turns a full circle, and is refused its helm.
pub(super) fn late_join(run: &Run) -> Result<Stage> {
    let mut scene = Scene::new(run)?;
    scene.turn()?;
    scene.stage.connect(Role::Guest)?;
    scene.turn()?;
    for _ in 0..36 {
        scene.sail(FIVE_DEGREES, 1)?;
        let revision = Some(scene.carrier()?.revision());
        expect(
            [scene.revision_for(Role::Captain)?, scene.revision_for(Role::Guest)?],
            [revision; 2],
        )?;
    }
    let request = scene.stage.seat(Role::Guest)?.client.request(Request::Steer(scene.id, EAST))?;
    let forbidden = Refusal::Forbidden(Action::Steer).to_string();
    expect(scene.stage.answer_to(Role::Guest, request)?, Err(forbidden))?;
    scene.stage.agree()?;
    scene.expect_origins(HOME)?;
    scene.refuse_then_land()
}

pub(super) fn ticket_refusal(run: &Run) -> Result<Stage> {
    let (mut scene, next) = (Scene::new(run)?, ChunkPos::new(1, 0));
    scene.stage.sandbox().game.dimension_mut(&overworld())?.refuse_tickets([next.into()]);
    scene.sail(EAST, 2)?;
    let before = scene.carrier()?.clone();
    expect(scene.step(EAST)?.end, End::Paused(Pause::TicketRefused(next)))?;
    expect(scene.carrier()?, &before)?;
    scene.stage.agree()?;
    scene.stage.sandbox().game.dimension_mut(&overworld())?.refuse_tickets([]);
    scene.sail(helm(-1.0, 0.0), 2)?;
    scene.refuse_then_land()
}

/// The captain's connection drops while it is aboard and at the helm.
pub(super) fn disconnect(run: &Run) -> Result<Stage> {
    let mut scene = Scene::new(run)?;
    scene.stage.teleport(ABOARD)?;
    scene.stage.run(5)?;
    scene.hold_helm(EAST)?;
    expect(scene.stage.tick()?.motions.len(), 1)?;
    // A client's helm ends with its connection, and a mod's does not.
    if scene.stage.run.has_mods() {
        scene.release_helm()?;
    }
    let count = scene.count()?;
    scene.stage.hang_up(Role::Captain)?;
    scene.stage.run(199)?;
    expect(scene.count()?, count + 200)?;
    scene.expect_origins([[11, 64, 10], [12, 64, 10]])?;

    scene.stage.join(Role::Captain)?;
    scene.sail(helm(-1.0, 0.0), 1)?;
    scene.stage.run(5)?;
    let course = scene.stage.seat(Role::Captain)?.client.course();
    expect_near(course.context("the captain is nowhere")?.actor.walker.feet, ABOARD)?;
    scene.stage.teleport(PIER)?;
    scene.refuse_then_land()
}

/// It is parked under the players twice: to be unparked, and to lose power.
pub(super) fn parked_dimension(run: &Run) -> Result<Stage> {
    let park = |scene: &mut Scene| -> Result<Carrier> {
        let parked = scene.carrier()?.clone();
        scene.stage.sandbox().park(&overworld())?;
        scene.stage.run(20)?;
        let call = scene.disassemble()?;
        ensure!(scene.finish(call)?.is_err(), "it landed while parked");
        for seat in scene.stage.seats.values() {
            expect(seat.client.chunks(), vec![])?;
            // The request has woken it, so clients may see it, but only as it was.
            let mut seen = seat.client.tracking().carriers();
            seen.try_for_each(|replica| expect(replica.revision(), parked.revision()))?;
        }
        Ok(parked)
    };
    let mut scene = Scene::new(run)?;
    let parked = park(&mut scene)?;
    scene.stage.sandbox().unpark(&overworld())?;
    let id = scene.id;
    scene.stage.until(|stage| {
        ensure!(stage.sandbox().server.carrier(id)? != &parked, "it never ran again");
        Ok(())
    })?;
    expect(scene.count()?, scene.count_of(&parked)? + 1)?;
    scene.stage.agree()?;

    let parked = park(&mut scene)?;
    Scene::resume(scene.stage.crash()?, &parked)?.refuse_then_land()
}

/// Cuts the power after each tick of the assembly's way to the disk.
pub(super) fn crash_recovery(run: &Run) -> Result<Stage> {
    let (mut outcomes, mut last) = ([0; 2], None);
    for ticks in 0..8 {
        let mut stage = Stage::new(run)?;
        build(&mut stage)?;
        stage.sandbox().save()?;
        let (Scene { mut stage, id }, _) = Scene::begin(stage, &HOME)?;
        stage.run(ticks)?;

        let mut stage = stage.crash()?;
        let (ashore, aboard) =
            (world_cells(&mut stage, &HOME)?.len(), stage.sandbox().server.carriers());
        let is_aboard = !aboard.is_empty();
        outcomes[usize::from(is_aboard)] += 1;
        expect((ashore, aboard), if is_aboard { (0, vec![id]) } else { (2, vec![]) })?;
        stage.gather()?;
        stage.agree()?;
        let scene = if is_aboard { Scene { stage, id } } else { Scene::assemble(stage, &HOME)? };
        last.insert(scene.refuse_then_land()?).agree()?;
    }
    ensure!(!outcomes.contains(&0), "the cuts all fell on one side of the commit: {outcomes:?}");
    last.context("the power was never cut")
}

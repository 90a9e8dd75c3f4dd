//! Two cells at (10, 64, 10), one of them a counter, and all that is done to them.

use anyhow::{Context, Result, ensure};
use keel_sandbox::overworld;
use keel_server::{
    Assembly, Caller, CarrierId, Content, End, Refusal, Selection,
    adapters::{Contents, Holdings},
    model::{Carrier, Cell, Limits, Pose, Step, Uuid, Vec3},
    residency::Pause,
    voxel::{BlockPos, ChunkPos, ShapeKind},
};

use crate::{
    matrix::Scenario,
    stage::{Stage, expect, expect_near},
};

const HOME: [[i32; 3]; 2] = [[10, 64, 10], [11, 64, 10]];
const TURNED: [[i32; 3]; 2] = [[10, 64, 9], [10, 64, 8]];
const PLAYER: Uuid = Uuid::from_u128(1);

pub(crate) fn scenarios() -> Vec<Scenario> {
    let scenarios: [(&str, fn(Scene) -> Result<()>); 12] = [
        ("quarter-turn", quarter_turn),
        ("counter", counter),
        ("restart", restart),
        ("wall", wall),
        ("ray-through-gap", ray_through_gap),
        ("obstacle-in-mid-turn", obstacle_in_mid_turn),
        ("disassembly", |scene| scene.refuse_then_land()),
        ("ticket-refusal", ticket_refusal),
        ("disconnect", disconnect),
        ("parked-dimension", parked_dimension),
        ("crash-recovery", crash_recovery),
        ("invalid-motion", invalid_motion),
    ];
    scenarios.map(|(name, play)| Scenario::new(name, move || play(Scene::new()?))).into()
}

struct Scene {
    stage: Stage,
    id: CarrierId,
}

fn east() -> Result<Step> {
    Ok(Step::new(Vec3::x(), Vec3::zeros(), &Limits::DEFAULT)?)
}

fn five_degrees() -> Result<Step> {
    Ok(Step::new(Vec3::zeros(), Vec3::y() * 5_f64.to_radians(), &Limits::DEFAULT)?)
}

fn assemble(stage: &mut Stage, blocks: &[[i32; 3]]) -> Result<CarrierId> {
    let selection = Selection::List(blocks.iter().map(|&pos| pos.into()).collect());
    let (origin, pivot) = (Some(blocks[0].into()), Some(Vec3::zeros()));
    let assembly = Assembly { origin, pivot, ..Assembly::new(overworld(), selection) };
    Ok(stage.sandbox.server.assemble(&mut stage.sandbox.game, Caller::Game, &assembly)?)
}

fn build(stage: &mut Stage) -> Result<()> {
    let counter = stage.sandbox.state("keel:counter")?;
    let payload = stage
        .sandbox
        .game
        .catalog()
        .payload(counter, &Holdings { count: 40, ..Holdings::default() })?;
    stage.sandbox.set_block(
        &overworld(),
        HOME[0].into(),
        Some(Cell::new(counter).with_payload(payload)),
    )?;
    stage.set(HOME[1], "stone")
}

fn world_cells(stage: &mut Stage, blocks: &[[i32; 3]]) -> Result<Vec<Cell>> {
    let cells = blocks.iter().map(|&pos| stage.sandbox.block(&overworld(), pos.into()));
    Ok(cells.filter_map(Result::transpose).collect::<Result<_, _>>()?)
}

fn world_count(stage: &mut Stage, pos: [i32; 3]) -> Result<i64> {
    let cell = world_cells(stage, &[pos])?.pop().context("there is no counter")?;
    Ok(stage.sandbox.game.catalog().read(cell.state, &cell.payload.unwrap_or_default())?.count)
}

impl Scene {
    fn new() -> Result<Self> {
        let mut stage = Stage::new()?;
        build(&mut stage)?;
        Ok(Self { id: assemble(&mut stage, &HOME)?, stage })
    }

    fn carrier(&self) -> Result<&Carrier> {
        Ok(self.stage.sandbox.server.carrier(self.id)?)
    }

    fn count(&self) -> Result<i64> {
        let rules = <dyn Content>::rules(self.stage.sandbox.game.catalog());
        Ok(rules.view(self.carrier()?).holdings(BlockPos::default())?.count)
    }

    fn expect_origins(&self, origins: [[i32; 3]; 2]) -> Result<()> {
        let pose = self.carrier()?.pose();
        expect(self.carrier()?.cell_count(), 2)?;
        expect_near(pose.world_from_local(Vec3::zeros()), origins[0].map(f64::from))?;
        expect_near(pose.world_from_local(Vec3::x()), origins[1].map(f64::from))
    }

    fn turn(&mut self) -> Result<()> {
        (0..18)
            .try_for_each(|_| expect(self.stage.drive(self.id, five_degrees()?)?.end, End::Clear))
    }

    fn land(&mut self) -> Result<(), Refusal> {
        let sandbox = &mut self.stage.sandbox;
        sandbox.server.disassemble(&mut sandbox.game, Caller::Game, self.id).map(drop)
    }

    fn tick(&mut self) -> Result<()> {
        Ok(self.stage.sandbox.tick().map(drop)?)
    }

    /// How every mishap ends: the scene must still work.
    fn refuse_then_land(mut self) -> Result<()> {
        self.turn()?;
        self.stage.set(TURNED[1], "dirt")?;
        self.stage.sandbox.save()?;
        let (carried, dirt) = (self.carrier()?.clone(), world_cells(&mut self.stage, &TURNED)?);
        expect(self.land(), Err(Refusal::Occupied(TURNED[1].into())))?;
        expect((self.carrier()?, self.stage.sandbox.server.store().has_work()), (&carried, false))?;
        expect(world_cells(&mut self.stage, &TURNED)?, dirt)?;

        self.stage.sandbox.set_block(&overworld(), TURNED[1].into(), None)?;
        let count = self.count()?;
        self.land()?;
        expect(
            (world_cells(&mut self.stage, &TURNED)?.len(), self.stage.sandbox.server.carriers()),
            (2, vec![]),
        )?;
        self.tick()?;
        expect(world_count(&mut self.stage, TURNED[0])?, count + 1)?;

        self.stage.sandbox.save()?;
        expect(self.land(), Err(Refusal::StaleCarrier))?;
        expect(self.stage.sandbox.server.store().has_work(), false)
    }
}

fn quarter_turn(mut scene: Scene) -> Result<()> {
    scene.expect_origins(HOME)?;
    scene.turn()?;
    scene.expect_origins([[10, 64, 10], [10, 64, 9]])
}

fn counter(mut scene: Scene) -> Result<()> {
    let reads =
        |scene: &Scene| scene.stage.sandbox.game.dimension(&overworld()).map(|it| it.reads());
    let before = reads(&scene)?;
    scene.tick()?;
    // A ticker that was left in the world would have read its block.
    expect((scene.count()?, reads(&scene)?), (41, before))?;
    scene.stage.sandbox.game.dimension_mut(&overworld())?.halt(ChunkPos::new(0, 0), true);
    scene.tick()?;
    expect(scene.count()?, 41)
}

fn restart(mut scene: Scene) -> Result<()> {
    scene.turn()?;
    let (saved, Scene { stage, id }) = (scene.carrier()?.clone(), scene);
    stage.sandbox.close()?;
    let stage = Stage::open(stage.disk.power_cut())?;
    let sandbox = &stage.sandbox;
    expect(
        sandbox.server.store().load_carrier(id.uuid, sandbox.game.catalog(), &|_| true)?,
        saved.clone(),
    )?;
    let mut scene = Scene { stage, id };
    scene.tick()?;
    expect((scene.count()?, scene.carrier()?.pose()), (40 + 18 + 1, saved.pose()))
}

fn wall(mut scene: Scene) -> Result<()> {
    scene.stage.set([13, 64, 10], "stone")?;
    scene.stage.sandbox.join(PLAYER, &overworld(), Vec3::new(10.5, 65.0, 10.5))?;
    for fraction in [1.0, 0.0] {
        let motion = scene.stage.drive(scene.id, east()?)?;
        expect(
            (motion.fraction, matches!(motion.end, End::Blocked(_))),
            (fraction, fraction == 0.0),
        )?;
        expect(scene.carrier()?.pose().world_from_local(Vec3::x() * 2.0).x, 13.0)?;
        let (_, player) = scene.stage.sandbox.game.entity(PLAYER).context("the player is gone")?;
        expect(player.feet(), Vec3::new(11.5, 65.0, 10.5))?;
    }
    Ok(())
}

fn ray_through_gap(Scene { mut stage, .. }: Scene) -> Result<()> {
    let ends = [[0, 64, 0], [2, 64, 0]];
    ends.into_iter().try_for_each(|pos| stage.set(pos, "stone"))?;
    assemble(&mut stage, &ends)?;
    for (x, cell) in [(0.5, Some(0)), (1.5, None), (2.5, Some(2))] {
        let (from, to, sandbox) =
            (Vec3::new(x, 66.0, 0.5), Vec3::new(x, 60.0, 0.5), &mut stage.sandbox);
        let aim =
            sandbox.server.cast_ray(&sandbox.game, &overworld(), from, to, ShapeKind::Collision)?;
        expect(aim.map(|aim| aim.hit.cell.x), cell)?;
    }
    Ok(())
}

/// The far corner swings out furthest half way through the step, and there a wall is.
fn obstacle_in_mid_turn(Scene { mut stage, id }: Scene) -> Result<()> {
    let (radius, heading) = (5_f64.sqrt(), 0.5_f64.atan() - 2.5_f64.to_radians());
    let rotation = keel_server::model::Rotation::from_turn(Vec3::y() * heading)?;
    let start = Pose::new(Vec3::new(13.0 - radius + 1e-3, 64.0, 10.5), Vec3::zeros(), rotation)?;
    stage.set([13, 64, 10], "stone")?;
    // A transfer is refused where there is overlap, so these show that both ends are clear.
    for pose in [start.advanced(&five_degrees()?, 1.0)?, start] {
        stage.sandbox.server.transfer(
            &mut stage.sandbox.game,
            Caller::Game,
            id,
            &overworld(),
            pose,
        )?;
    }
    let motion = stage.drive(id, five_degrees()?)?;
    ensure!(matches!(motion.end, End::Blocked(_)) && motion.fraction < 0.5, "{motion:?}");
    Ok(())
}

fn ticket_refusal(mut scene: Scene) -> Result<()> {
    let next = ChunkPos::new(1, 0);
    scene.stage.sandbox.game.dimension_mut(&overworld())?.refuse_tickets([next.into()]);
    (0..2).try_for_each(|_| expect(scene.stage.drive(scene.id, east()?)?.end, End::Clear))?;
    let before = scene.carrier()?.clone();
    expect(scene.stage.drive(scene.id, east()?)?.end, End::Paused(Pause::TicketRefused(next)))?;
    expect(scene.carrier()?, &before)?;
    scene.stage.sandbox.game.dimension_mut(&overworld())?.refuse_tickets([]);
    let west = Step::new(-Vec3::x(), Vec3::zeros(), &Limits::DEFAULT)?;
    (0..2).try_for_each(|_| expect(scene.stage.drive(scene.id, west)?.end, End::Clear))?;
    scene.refuse_then_land()
}

fn disconnect(mut scene: Scene) -> Result<()> {
    let sandbox = &mut scene.stage.sandbox;
    sandbox.join(PLAYER, &overworld(), Vec3::new(10.5, 65.0, 10.5))?;
    sandbox.server.drive(&sandbox.game, Caller::Actor(PLAYER), scene.id, Step::STILL)?;
    sandbox.leave(PLAYER)?;
    (0..200).try_for_each(|_| scene.tick())?;
    expect(scene.count()?, 240)?;
    scene.expect_origins(HOME)?;
    scene.refuse_then_land()
}

fn parked_dimension(mut scene: Scene) -> Result<()> {
    scene.tick()?;
    scene.stage.sandbox.park(&overworld())?;
    (0..20).try_for_each(|_| scene.tick())?;
    ensure!(scene.land().is_err(), "it landed in a parked dimension");
    let mut scene = Scene { stage: Stage::open(scene.stage.disk.power_cut())?, ..scene };
    scene.tick()?;
    expect(scene.count()?, 42)?;
    scene.refuse_then_land()
}

/// Cuts the power after each tick of the assembly's way to the disk.
fn crash_recovery(_: Scene) -> Result<()> {
    let mut outcomes = [0; 2];
    for ticks in 0..8 {
        let mut stage = Stage::new()?;
        build(&mut stage)?;
        stage.sandbox.save()?;
        let id = assemble(&mut stage, &HOME)?;
        (0..ticks).try_for_each(|_| stage.sandbox.tick().map(drop))?;

        let mut stage = Stage::open(stage.disk.power_cut())?;
        let (ashore, aboard) =
            (world_cells(&mut stage, &HOME)?.len(), stage.sandbox.server.carriers());
        outcomes[aboard.len().min(1)] += 1;
        expect(
            (ashore, aboard.clone()),
            if aboard.is_empty() { (2, vec![]) } else { (0, vec![id]) },
        )?;
        let id = if aboard.is_empty() { assemble(&mut stage, &HOME)? } else { id };
        let mut scene = Scene { stage, id };
        scene.tick()?;
        scene.refuse_then_land()?;
    }
    ensure!(!outcomes.contains(&0), "the cuts all fell on one side of the commit: {outcomes:?}");
    Ok(())
}

fn invalid_motion(mut scene: Scene) -> Result<()> {
    let (nowhere, raised) = (Vec3::zeros(), &Limits::HARD_CAPS);
    ensure!(Step::new(Vec3::repeat(f64::NAN), nowhere, raised).is_err(), "NaN made a step");
    for (translation, turn) in
        [(Vec3::x() * 1.01, nowhere), (nowhere, Vec3::y() * 5.1_f64.to_radians())]
    {
        let driven = scene.stage.drive(scene.id, Step::new(translation, turn, raised)?);
        ensure!(driven.is_err(), "a step over the limit was taken");
        scene.tick()?;
        scene.expect_origins(HOME)?;
    }
    expect(scene.stage.drive(scene.id, east()?)?.end, End::Clear)?;
    scene.expect_origins([[11, 64, 10], [12, 64, 10]])
}

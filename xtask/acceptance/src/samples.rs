//! Each sample mod does what its documentation says, for a guest at a real client.

use anyhow::{Context, Result, ensure};
use keel_mod_host::ModSet;
use keel_sandbox::{
    net::{Helm, Reply, Request},
    overworld,
};
use keel_server::{
    CarrierId, Dispute, Selection,
    model::{Vec3, centre},
};

use crate::{
    checks::expect,
    matrix::Scenario,
    mods,
    run::Run,
    stage::{Role, Role::Guest, Stage},
    surface::View,
};

pub(crate) fn scenarios() -> Vec<Scenario> {
    vec![
        Scenario::new("samples/airship", airship).with(&["airship"]),
        Scenario::new("samples/lift", lift).with(&["lift"]),
        Scenario::new("samples/counter", counter).with(&["counter"]),
        Scenario::new("samples/sounder", sounder).with(&["sounder"]),
        Scenario::new("samples/trampoline", trampoline).with(&["trampoline"]),
    ]
}

/// The guest stands in the middle of a platform of 3 by 3 around (0, 64, 0).
fn platform(run: &Run) -> Result<Stage> {
    let mut stage = Stage::new(run)?;
    stage.fill([-1, 64, -1], [1, 64, 1], "oak_planks")?;
    stage.join(Guest)?;
    stage.put(Guest, [0.5, 65.0, 0.5]).map(|()| stage)
}

impl Stage {
    /// What the guest is told when it uses the block that is so far from its feet.
    fn use_near(&mut self, offset: Vec3) -> Result<String> {
        let point = self.feet(Guest)? + offset;
        Ok(match self.use_at(Guest, point)? {
            Ok(_) => self.notices(Guest)?.concat(),
            Err(refusal) => refusal,
        })
    }

    /// Each player's latest, but for those that a deck causes by appearing or going.
    fn disputes(&self) -> Vec<Dispute> {
        let latest = self.hub().members().filter_map(|it| it.last_dispute);
        latest.filter(|&it| it != Dispute::Outdated).collect()
    }

    fn ship(&mut self) -> Result<CarrierId> {
        self.sandbox().server.carriers().pop().context("there is no ship")
    }

    fn lift_platform(&mut self, top: i32) -> Result<CarrierId> {
        let selection = Selection::Box([-1, 64, -1].into(), [1, top, 1].into());
        self.ask(Request::assemble(selection))?.map_err(anyhow::Error::msg)?;
        self.ship()
    }

    fn sail(&mut self, ship: CarrierId, velocity: Vec3) -> Result<()> {
        let helm = Helm { velocity, in_world_axes: true, turn_degrees: 0.0 };
        expect(self.ask(Request::Steer(ship, helm))?, Ok(Reply::Done))
    }

    fn wait_for_landing(&mut self) -> Result<Vec3> {
        self.until(|stage| expect(stage.sandbox().server.carriers(), vec![]))?;
        self.run(5)?;
        self.feet(Guest)
    }

    fn look_right(&mut self, degrees: f32) -> Result<()> {
        self.seat(Guest)?.controls.turn_degrees = degrees;
        self.tick()?;
        self.seat(Guest)?.controls.turn_degrees = 0.0;
        Ok(())
    }
}

/// It climbs, flies south, turns right, flies west into a cliff, lands and casts off again.
fn airship(run: &Run) -> Result<()> {
    let mut stage = platform(run)?;
    stage.set([0, 65, 1], "airship:helm")?;
    stage.fill([-24, 60, 4], [-12, 60, 18], "stone")?;
    stage.fill([-21, 66, 4], [-21, 70, 18], "stone")?;
    stage.tick()?;
    let (south, west) = (Vec3::new(0.0, 0.5, 1.0), Vec3::new(-1.0, 0.5, 0.0));
    expect(&*stage.use_near(south)?, "Cast off! Use the helm again to climb.")?;
    expect(View::new(&mut stage)?.faces(&mut stage)?, (5 * 6, vec![]))?;
    expect(&*stage.use_near(south)?, "Climb!")?;
    stage.run(11)?;
    expect(&*stage.use_near(south)?, "Ahead!")?;
    stage.run(6)?;
    let feet = stage.feet(Guest)?;
    ensure!((feet - Vec3::new(0.5, 68.0, 2.25)).norm() < 0.3, "it has flown to {feet:?}");

    stage.look_right(30.0)?;
    stage.run(59)?;
    stage.look_right(-30.0)?;
    stage.run(50)?;
    let ship = stage.ship()?;
    let bow = stage.sandbox().server.carrier(ship)?.pose().rotation().matrix() * Vec3::z();
    ensure!((bow + Vec3::x()).norm() < 0.05, "its bow points to {bow:?}");

    expect(&*stage.use_near(west)?, "Land!")?;
    let feet = stage.wait_for_landing()?;
    ensure!(feet.y == 63.0 && feet.x < -17.0, "it has landed at {feet:?}");

    expect(&*stage.use_near(west)?, "Cast off! Use the helm again to climb.")?;
    let ship = stage.ship()?;
    expect(stage.sandbox().server.carrier(ship)?.cell_count(), 10)?;

    expect(&*stage.use_near(west)?, "Climb!")?;
    expect(stage.disputes(), vec![])?;
    stage.hang_up(Guest)?;
    expect(stage.tick()?.motions.len(), 0)
}

fn lift(run: &Run) -> Result<()> {
    let (mut stage, down) = (platform(run)?, -Vec3::y());
    stage.set([0, 64, 0], "lift:car")?;
    stage.tick()?;
    expect(&*stage.use_near(down)?, "There is no lift:floor two blocks east of this shaft")?;
    [64, 68, 73].into_iter().try_for_each(|y| stage.set([2, y, 0], "lift:floor"))?;
    for (floor, y) in [(2, 68), (3, 73), (1, 64)] {
        expect(stage.use_near(down)?, format!("Going to floor {floor} of 3"))?;
        let feet = stage.wait_for_landing()?;
        ensure!((feet - Vec3::new(0.5, f64::from(y + 1), 0.5)).norm() < 1e-6, "it is at {feet:?}");
        let corner = stage.sandbox().block(&overworld(), [1, y, 1].into())?;
        ensure!(corner.is_some(), "the platform is not at floor {floor}");
        stage.agree()?;
    }
    expect(stage.disputes(), vec![])
}

fn counter(run: &Run) -> Result<()> {
    let (mut stage, down) = (platform(run)?, -Vec3::y());
    stage.set([0, 64, 0], "counter:counter")?;
    stage.run(40)?;
    expect(&*stage.use_near(down)?, "The count is 40")?;
    let ship = stage.lift_platform(64)?;
    stage.sail(ship, Vec3::x() * 0.25)?;
    stage.run(7)?;
    expect(&*stage.use_near(down)?, "The count is 50")?;
    stage.agree()
}

fn sounder(run: &Run) -> Result<()> {
    let down = -Vec3::y();
    let harbour = |run: &Run| -> Result<Stage> {
        let mut stage = platform(run)?;
        stage.set([0, 64, 0], "sounder:sounder")?;
        stage.fill([0, 40, 0], [4, 40, 0], "stone")?;
        stage.set([0, 41, 0], "water")?;
        stage.fill([5, 58, 0], [30, 58, 0], "stone")?;
        stage.run(5).map(|()| stage)
    };
    let mut stage = harbour(run)?;
    expect(&*stage.use_near(down)?, "23 blocks clear below")?;
    expect(stage.seat(Guest)?.client.mod_lines(), &[][..])?;
    let ship = stage.lift_platform(64)?;
    stage.sail(ship, Vec3::x())?;
    stage.run(12)?;
    expect(&*stage.use_near(down)?, "5 blocks clear below")?;
    expect(stage.seat(Guest)?.client.mod_lines(), &["Depth: 6".to_owned()][..])?;
    expect(View::new(&mut stage)?.faces(&mut stage)?, (6, vec![]))?;

    let mut stage = harbour(&run.with(ModSet::new([mods::load("sounder", run.target)?])?))?;
    expect(&*stage.use_near(down)?, "The sounder has read nothing. Has it the terrain grant?")?;
    run.expect_warning("the mod lacks the terrain grant")
}

/// The string is strung over the platform's middle, on which one that misses it comes to rest.
fn trampoline(run: &Run) -> Result<()> {
    let mut stage = platform(run)?;
    stage.set([0, 67, 0], "tripwire")?;
    stage.set([-1, 67, 0], "stone")?;
    let rebound = |stage: &mut Stage, from: f64| -> Result<f64> {
        stage.put(Guest, (centre([0, 67, 0].into()) + Vec3::y() * from).into())?;
        let mut heights = Vec::new();
        for _ in 0..60 {
            stage.tick()?;
            heights.push(stage.feet(Role::Guest)?.y);
        }
        Ok(heights.into_iter().skip_while(|&y| y > 67.5).fold(0.0, f64::max) - 67.0)
    };
    ensure!(rebound(&mut stage, 3.0)? <= 0.5, "string that is held on one side bounced");
    stage.set([1, 67, 0], "stone")?;
    for is_aboard in [false, true] {
        for from in [1.5, 10.0] {
            let height = rebound(&mut stage, from)?;
            ensure!((2.5..5.5).contains(&height), "from {from} it bounced {height}; {is_aboard}");
        }
        stage.put(Guest, crate::stage::PIER)?;
        if !is_aboard {
            stage.lift_platform(67)?;
        }
    }
    Ok(())
}

//! A train built of blocks, with a player standing on it.

use anyhow::{Context, Result, bail, ensure};
use keel_sandbox::{
    Sandbox,
    net::{Event, Request},
    overworld,
};
use keel_server::{
    Assembly, Caller, CarrierId, CartOrder, End, Hold, NewCart, RailContent, Selection,
    model::{Cell, Uuid, Vec3},
    rails::{Control, Rail, RailKind, RailShape, Side, Spacing},
    voxel::BlockPos,
};

use crate::{
    checks::expect,
    matrix::Scenario,
    run::Run,
    stage::{Role, Stage},
};

/// The mod's tee, which sends only its own wagons round the loop.
const SORTER: [i32; 3] = [28, 64, -12];
/// A standard tee, which keeps a train on the loop only while its lever is on.
const POINTS: [i32; 3] = [-13, 64, 28];
const LEVER: [i32; 3] = [-14, 64, 28];
/// Where the captain stands, on the leading carriage.
const DECK: [f64; 3] = [2.7, 66.0, -11.1];
const MOST_TICKS: usize = 1500;

/// Lines of rail, clockwise from the north-west corner. Each tee has a dead end beyond it.
const LOOP: [([i32; 3], [i32; 3], RailShape); 13] = [
    ([-13, 64, -12], [-13, 64, -12], RailShape::Corner(Side::East)),
    ([-12, 64, -12], [27, 64, -12], RailShape::EastWest),
    ([28, 64, -15], [28, 64, 27], RailShape::NorthSouth),
    (SORTER, SORTER, RailShape::Tee(Side::West)),
    ([28, 64, 28], [28, 64, 28], RailShape::Corner(Side::West)),
    ([27, 64, 28], [19, 64, 28], RailShape::EastWest),
    ([18, 64, 28], [15, 67, 28], RailShape::Slope(Side::West)),
    ([14, 68, 28], [5, 68, 28], RailShape::EastWest),
    ([4, 67, 28], [1, 64, 28], RailShape::Slope(Side::East)),
    ([0, 64, 28], [-12, 64, 28], RailShape::EastWest),
    ([-13, 64, 31], [-13, 64, 29], RailShape::NorthSouth),
    (POINTS, POINTS, RailShape::Tee(Side::East)),
    ([-13, 64, 27], [-13, 64, -11], RailShape::NorthSouth),
];

pub(crate) fn scenarios() -> Vec<Scenario> {
    vec![Scenario::new("train-loop", lap).with(&["depot"])]
}

fn lap(run: &Run) -> Result<()> {
    let mut stage = Stage::new(run)?;
    lay_track(&mut stage)?;
    let train = [Coach::build(&mut stage, 0)?, Coach::build(&mut stage, -9)?];
    let [front, rear] = &train;
    order(&mut stage, front.bogies[0], CartOrder::Couple(rear.bogies[1], Spacing::Present))?;
    stage.teleport(DECK)?;
    let place = stage.until(|stage| standing(stage, front.id))?;
    let heard = stage.seat(Role::Captain)?.events.len();
    drive(&mut stage, front.id, Control::Forward)?;

    let (mut steepest, mut is_switched) = (0.0, false);
    for tick in 0.. {
        ensure!(tick < MOST_TICKS, "the train is stuck at {:?}", rear.middle(stage.sandbox())?);
        let is_free = |end: &End| matches!(end, End::Clear | End::Paused(_) | End::Coupled(_));
        expect(stage.tick()?.motions.into_iter().find(|it| !is_free(&it.end)), None)?;
        let strayed = (standing(&mut stage, front.id)? - place).xz().norm();
        ensure!(strayed < 0.5, "the rider has slid {strayed} blocks");
        let [at, last] = [front.middle(stage.sandbox())?, rear.middle(stage.sandbox())?];
        let rotation = stage.sandbox().server.carrier(front.id)?.pose().rotation();
        steepest = (rotation.matrix() * Vec3::x()).y.asin().to_degrees().max(steepest);
        if at.y == 68.0 && !is_switched {
            is_switched = stage.sandbox().game.use_block(&overworld(), LEVER.into())?;
            stage.connect(Role::Guest)?;
        }
        if is_switched && last.z == -11.5 && last.x > -6.5 {
            break;
        }
    }
    ensure!(steepest > 44.0, "it has pitched by only {steepest}°");

    drive(&mut stage, front.id, Control::Brake)?;
    order(&mut stage, front.bogies[0], CartOrder::Speed(0.0))?;
    stage.agree()?;
    for seat in stage.seats.values() {
        let borne = rear.bogies.map(|cart| seat.client.carts().get(&cart)?.carriage);
        expect(borne, [Some(rear.id.uuid); 2])?;
    }
    let strayed = (standing(&mut stage, front.id)? - place).norm();
    ensure!(strayed < 0.05, "the rider has ended {strayed} blocks from its place");
    let events = stage.seat(Role::Captain)?.events[heard..].iter();
    expect(events.filter(|event| matches!(event, Event::Corrected(_))).count(), 0)
}

fn lay_track(stage: &mut Stage) -> Result<()> {
    for (from, to, shape) in LOOP {
        let offset = [0, 1, 2].map(|axis| to[axis] - from[axis]);
        for along in 0..=offset[0].abs().max(offset[2].abs()) {
            let pos = BlockPos::from(from).moved(offset.map(|it| it.signum() * along));
            let kind = match shape {
                RailShape::Tee(_) if from == SORTER => {
                    RailKind::Custom("depot:sorter_rail".parse()?)
                }
                _ => RailKind::Standard,
            };
            let state = RailContent::state(stage.sandbox().game.catalog(), &Rail::new(kind, shape));
            let rail = Cell::new(state.context("the game has no such rail")?);
            stage.set(pos.moved([0, -1, 0]).to_array(), "stone")?;
            stage.sandbox().set_block(&overworld(), pos, Some(rail))?;
        }
    }
    stage.set([LEVER[0], 63, LEVER[2]], "stone")?;
    stage.set(LEVER, "lever[face=floor]")
}

/// A deck of five blocks by three, on two of the mod's wagons.
struct Coach {
    id: CarrierId,
    bogies: [Uuid; 2],
}

impl Coach {
    fn build(stage: &mut Stage, x: i32) -> Result<Self> {
        for cell in 0..15 {
            stage.set([x + cell % 5, 65, cell / 5 - 13], "oak_planks")?;
        }
        let Sandbox { server, game, .. } = stage.sandbox();
        let deck = Selection::Box([x, 65, -13].into(), [x + 4, 65, -11].into());
        let id = server.assemble(game, Caller::Game, &Assembly::new(overworld(), deck))?;
        let mut wagon = |x| -> Result<_> {
            let new =
                NewCart::new(overworld(), [x, 64, -12].into(), "depot:wagon".parse()?, Side::East);
            Ok(server.add_cart(game, Caller::Game, &new)?)
        };
        let bogies = [wagon(x)?, wagon(x + 4)?];
        server.mount(game, Caller::Game, id, &bogies)?;
        Ok(Self { id, bogies })
    }

    /// The point midway between its bogies, which the middle of its deck must be over.
    fn middle(&self, Sandbox { server, .. }: &Sandbox) -> Result<Vec3> {
        let [first, second] = self.bogies.map(|cart| server.cart(cart));
        let middle = (first?.position() + second?.position()) / 2.0;
        let local = server.carrier(self.id)?.pose().local_from_world(middle);
        let is_seated = (local - Vec3::new(0.5, -1.0, 0.5)).norm() < 1e-6;
        ensure!(is_seated, "a carriage's bogies are at {local:?}");
        Ok(middle)
    }
}

fn order(stage: &mut Stage, cart: Uuid, order: CartOrder) -> Result<()> {
    let Sandbox { server, game, .. } = stage.sandbox();
    Ok(server.order_cart(game, Caller::Actor(Role::Captain.uuid()), cart, order)?)
}

fn drive(stage: &mut Stage, carriage: CarrierId, control: Control) -> Result<()> {
    expect(stage.ask(Request::Drive(carriage, control))?.err(), None)
}

/// Where the captain is on a deck, on which its own client and the server must both have it.
fn standing(stage: &mut Stage, deck: CarrierId) -> Result<Vec3> {
    let figure = stage.seat(Role::Captain)?.client.own_figure().context("it has no figure")?;
    expect(figure.stance.deck, Some(deck.uuid))?;
    let (_, entity) = stage.sandbox().game.entity(Role::Captain.uuid()).context("it is gone")?;
    match entity.actor.berth {
        Some(berth) if (berth.carrier, berth.hold) == (deck, Hold::Standing) => Ok(berth.local),
        other => bail!("the rider does not stand on its carriage: {other:?}"),
    }
}

//! The fixtures of inside-block shapes, each on every kind of entity, at block (0, 0, 0).
//!
//! They are single ticks of the server's sweep, which no mode changes. What a client adds to them
//! is in [`predicted`].

mod predicted;

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use anyhow::{Context, Result, ensure};
use keel_sandbox::{Entity, Kind, Sandbox, overworld};
use keel_server::{
    adapters::Stack,
    inside::{
        self, Block, BlockView, Capability, Fault, InsideShape, LocalBox, Movement, NoProviders,
        ProviderId, Providers, Query, ReadRefused, Reader, Shapes, Stale, Sweep,
    },
    model::{Uuid, Vec3},
    store::SimulatedDisk,
    voxel::{BlockPos, StateId, Unavailable},
};

use crate::{checks::expect, matrix::Scenario, world};

const CENTRE: [f64; 3] = [0.5, 0.25, 0.5];
const BLOCK: (bool, bool) = (true, false);
const FLUID: (bool, bool) = (false, true);

type Fixture = fn(&Kind) -> Result<()>;

pub(crate) fn scenarios() -> Vec<Scenario> {
    let fixtures: [(&str, Fixture); 15] = [
        ("empty", |kind| touches(kind, "cobweb", Answer::Empty, CENTRE, &[])),
        ("full-block", |kind| touches(kind, "cobweb", Answer::FullBlock, CENTRE, &[BLOCK])),
        ("unit-cube", |kind| touches(kind, "cobweb", boxes([0.0; 3], [1.0; 3]), CENTRE, &[BLOCK])),
        ("above-half-box", |kind| touches(kind, "cobweb", half_box(), [0.5, 0.6, 0.5], &[])),
        ("in-half-box", |kind| touches(kind, "cobweb", half_box(), CENTRE, &[BLOCK])),
        ("fluid-only", |kind| touches(kind, "seagrass", Answer::Empty, CENTRE, &[FLUID])),
        ("block-and-fluid-once", |kind| {
            touches(kind, "seagrass", Answer::Default, CENTRE, &[(true, true)])
        }),
        ("fluid-on-second-segment", fluid_on_second_segment),
        ("invalid-shapes", invalid_shapes),
        ("broken-provider", broken_provider),
        ("unavailable-read", unavailable_read),
        ("stale-decision", stale_decision),
        ("default-shapes", default_shapes),
        ("effects-and-empty", effects_and_empty),
        ("neighbour-not-asked", neighbour_not_asked),
    ];
    let apple = Stack::new("minecraft:apple".parse().expect("it is a key"), 1);
    let kinds = [
        ("player", Kind::Player),
        ("mob", Kind::Mob { wanders: false }),
        ("arrow", Kind::Arrow { stuck: false }),
        ("item", Kind::Item(apple)),
        ("snowball", Kind::Snowball),
    ];
    let each = |(fixture, play): (&'static str, Fixture)| {
        kinds.clone().map(|(name, kind)| {
            Scenario::direct(format!("inside/{fixture}/{name}"), move || play(&kind))
        })
    };
    fixtures.into_iter().flat_map(each).chain(predicted::scenarios()).collect()
}

#[derive(Clone)]
enum Answer {
    Default,
    Empty,
    FullBlock,
    Boxes(Vec<LocalBox>),
    Broken,
    /// A full block only if it is refused a block that is not loaded, and shown air that is.
    AfterReading,
}

fn boxes(min: [f64; 3], max: [f64; 3]) -> Answer {
    Answer::Boxes(vec![std::array::from_fn(|index| [min, max][index / 3][index % 3])])
}

fn half_box() -> Answer {
    boxes([0.0; 3], [1.0, 0.5, 1.0])
}

struct Provider(Answer, Arc<AtomicUsize>);

impl Providers for Provider {
    fn shape(
        &mut self,
        _: ProviderId,
        _: &Query,
        reader: &mut Reader,
    ) -> Result<InsideShape<'_>, Fault> {
        self.1.fetch_add(1, Relaxed);
        Ok(match &self.0 {
            Answer::Default => InsideShape::Default,
            Answer::Empty => InsideShape::Empty,
            Answer::FullBlock => InsideShape::FullBlock,
            Answer::Boxes(boxes) => InsideShape::Boxes(boxes),
            Answer::Broken => return Err(Fault::Broken("it trapped".into())),
            Answer::AfterReading => match [900, 5].map(|x| reader.block(BlockPos::new(x, 0, 0))) {
                [Err(ReadRefused::Unavailable(_)), Ok(None)] => InsideShape::FullBlock,
                _ => InsideShape::Empty,
            },
        })
    }
}

/// Has a provider give this answer for a block, and counts its queries.
fn provide(sandbox: &mut Sandbox, block: &str, answer: Answer) -> Result<Arc<AtomicUsize>> {
    let queries = Arc::<AtomicUsize>::default();
    if !matches!(answer, Answer::Default) {
        let state = sandbox.state(block)?;
        sandbox.inside.shapes.register(Capability::SUPPORTED, &[state])?;
        sandbox.inside.providers = Box::new(Provider(answer, queries.clone()));
    }
    Ok(queries)
}

/// One entity at rest beside one block.
struct Trial {
    sandbox: Sandbox,
    id: Uuid,
    queries: Arc<AtomicUsize>,
}

impl Trial {
    fn new(kind: &Kind, block: &str, answer: Answer, feet: [f64; 3]) -> Result<Self> {
        let mut sandbox = world::open(&SimulatedDisk::new(1))?;
        world::set(&mut sandbox, [0; 3], block)?;
        let queries = provide(&mut sandbox, block, answer)?;
        let id = match kind {
            Kind::Player => {
                sandbox.join(Uuid::max(), &overworld(), feet.into()).map(|()| Uuid::max())?
            }
            _ => sandbox.game.spawn(&overworld(), kind.clone(), feet.into(), Vec3::zeros())?,
        };
        Ok(Self { sandbox, id, queries })
    }

    /// Whether each of the tick's contacts was with the block, and with the fluid.
    fn tick(&mut self) -> Result<Vec<(bool, bool)>> {
        self.sandbox.tick()?;
        let contacts = self.sandbox.inside.contacts().iter();
        Ok(contacts.map(|(_, it)| (it.block.is_some(), it.fluid.is_some())).collect())
    }

    fn entity(&self) -> Result<&Entity> {
        Ok(self.sandbox.game.entity(self.id).context("the entity is gone")?.1)
    }

    fn put_at(&mut self, feet: [f64; 3]) -> Result<()> {
        Ok(self.sandbox.game.teleport(self.id, &overworld(), feet.into())?)
    }
}

/// A tick has two movements, the ride and the entity's own, so each cell is offered twice.
fn touches(
    kind: &Kind,
    block: &str,
    answer: Answer,
    feet: [f64; 3],
    contacts: &[(bool, bool)],
) -> Result<()> {
    expect(&Trial::new(kind, block, answer, feet)?.tick()?[..], contacts)
}

/// It starts its second tick in the cell but over the water, and falls in.
fn fluid_on_second_segment(kind: &Kind) -> Result<()> {
    let mut trial = Trial::new(kind, "seagrass", Answer::Empty, [0.5, 0.9, 0.5])?;
    expect([trial.tick()?, trial.tick()?], [vec![], vec![FLUID]])
}

fn invalid_shapes(kind: &Kind) -> Result<()> {
    let far = [5.0, 5.0, 5.0, 6.0, 6.0, 6.0];
    touches(kind, "cobweb", Answer::Boxes(vec![far; 256]), CENTRE, &[])?;
    touches(kind, "cobweb", Answer::Boxes(vec![far; 257]), CENTRE, &[BLOCK])?;
    for bad in [f64::NAN, f64::INFINITY, 4.0, 5.0, 16.5] {
        let answer = Answer::Boxes(vec![far, [5.0, 5.0, 5.0, 6.0, bad, 6.0]]);
        touches(kind, "cobweb", answer, CENTRE, &[BLOCK])?;
    }
    Ok(())
}

fn broken_provider(kind: &Kind) -> Result<()> {
    let mut trial = Trial::new(kind, "cobweb", Answer::Broken, CENTRE)?;
    expect([trial.tick()?, trial.tick()?], [vec![BLOCK], vec![BLOCK]])?;
    expect(trial.queries.load(Relaxed), 1)
}

fn unavailable_read(kind: &Kind) -> Result<()> {
    touches(kind, "cobweb", Answer::AfterReading, CENTRE, &[BLOCK])
}

struct OneBlock(StateId, u64);

impl BlockView for OneBlock {
    fn block(&self, pos: BlockPos) -> Result<Option<Block>, Unavailable> {
        Ok((pos == BlockPos::default()).then_some(Block::dry(self.0)))
    }

    fn revision(&self) -> u64 {
        self.1
    }
}

/// The sandbox lets nothing change during a sweep, so this drives one by hand, with the kind's body.
fn stale_decision(kind: &Kind) -> Result<()> {
    let gait = Trial::new(kind, "cobweb", Answer::Default, CENTRE)?.entity()?.actor.walker.gait;
    let actor = inside::Actor::new(1, inside::Body::new(gait.width, gait.height)?);
    let (before, still) = (OneBlock(StateId(1), 0), [Movement::straight(CENTRE, CENTRE)?]);
    let changes = [
        (None, OneBlock(StateId(1), 0), Stale::Actor),
        (Some(&actor), OneBlock(StateId(2), 0), Stale::Block),
        (Some(&actor), OneBlock(StateId(1), 1), Stale::Revision),
    ];
    for (now, after, stale) in changes {
        let mut sweep = Sweep::new();
        let mut tick = sweep.begin(&actor, &still);
        let mut candidates = tick.candidates(None);
        let candidate = candidates.next(&actor, &before)?.context("the block was not offered")?;
        let decision = candidate.decide(&before, &mut Shapes::default(), &mut NoProviders);
        expect(candidates.apply(decision, now, &after).err(), Some(stale))?;
        expect(tick.contacts().len(), 0)?;
    }
    Ok(())
}

fn default_shapes(kind: &Kind) -> Result<()> {
    let tops = [
        ("end_portal", 0.75),
        ("tripwire[attached=true]", 2.5 / 16.0),
        ("tripwire[attached=false]", 0.5),
        ("lava_cauldron", 15.0 / 16.0),
    ];
    tops.into_iter().try_for_each(|(block, top)| {
        touches(kind, block, Answer::Default, [0.5, top - 0.01, 0.5], &[BLOCK])?;
        touches(kind, block, Answer::Default, [0.5, top + 0.01, 0.5], &[]).context(block)
    })
}

fn effects_and_empty(kind: &Kind) -> Result<()> {
    let condition = |it: &Entity| (it.damage, it.fire_ticks, it.frozen_ticks, it.slowed.is_some());
    let effects = [
        ("fire", 0.25, (1.0, 160, 0, false)),
        ("cactus", 0.95, (1.0, 0, 0, false)),
        ("lava_cauldron", 0.5, (4.0, 300, 0, false)),
        ("cobweb", 0.25, (0.0, 0, 0, true)),
        ("powder_snow", 0.25, (0.0, 0, 1, true)),
    ];
    for (block, y, effect) in effects {
        for (answer, expected) in [(Answer::Default, effect), (Answer::Empty, (0.0, 0, 0, false))] {
            let mut trial = Trial::new(kind, block, answer, [0.5, y, 0.5])?;
            trial.tick()?;
            expect(condition(trial.entity()?), expected).context(block)?;
        }
    }
    // Neither fluids nor a fire that already burns depend on a block's shape.
    let mut trial = Trial::new(kind, "powder_snow", Answer::Empty, [4.5, 0.25, 0.5])?;
    world::set(&mut trial.sandbox, [4, 0, 0], "lava")?;
    world::set(&mut trial.sandbox, [8, 0, 0], "water")?;
    for (x, fire_ticks) in [(4.5, 300), (0.5, 299), (8.5, 0)] {
        trial.put_at([x, 0.25, 0.5])?;
        trial.tick()?;
        expect(trial.entity()?.fire_ticks, fire_ticks)?;
    }
    Ok(())
}

fn neighbour_not_asked(kind: &Kind) -> Result<()> {
    let mut trial =
        Trial::new(kind, "cobweb", boxes([-1.0, 0.0, 0.0], [0.0, 1.0, 1.0]), [-0.5, 0.25, 0.5])?;
    expect((trial.tick()?, trial.queries.load(Relaxed)), (vec![], 0))?;
    trial.put_at([-0.02, 0.25, 0.5])?;
    ensure!(trial.tick()? == [BLOCK], "a body that reaches into the cell misses its shape");
    Ok(())
}

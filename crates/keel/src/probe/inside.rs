//! `keel probe inside`.

use std::{collections::BTreeMap, ops::ControlFlow};

use anyhow::{Context, Result, ensure};
use keel_inside::{
    Actor, Block, BlockView, Body, Budget, Capability, Fault, Fluid, HostSide, InsideShape,
    LocalBox, Movement, ProviderId, Providers, Query, Reader, Shapes, Sweep, traverse,
};
use keel_voxel::{BlockPos, StateId, Unavailable};
use serde::{Deserialize, Serialize};

/// Bounds time and memory, since a few bytes of input can move a huge body through a fill.
const MAX_OFFERS: usize = 1 << 22;
const FILLED: StateId = StateId(0);
/// The state of every entry of `blocks`, whose shapes come from a provider.
const LISTED: StateId = StateId(1);

#[derive(Deserialize)]
struct Question {
    size: [f64; 2],
    moves: Vec<Move>,
    fill: Option<Fill>,
    #[serde(default)]
    blocks: Vec<Entry>,
}

#[derive(Deserialize)]
struct Move {
    from: [f64; 3],
    to: [f64; 3],
    by_axis: Option<[f64; 3]>,
}

#[derive(Deserialize)]
struct Fill {
    min: [i32; 3],
    max: [i32; 3],
}

#[derive(Deserialize)]
struct Entry {
    at: [i32; 3],
    shape: Shape,
    fluid: Option<f64>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = r#"a shape is "full", "empty" or a list of boxes of six numbers"#)]
enum Shape {
    Named(Name),
    Boxes(Vec<LocalBox>),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Name {
    Full,
    Empty,
}

#[derive(Serialize)]
struct Answer {
    contacts: Vec<Contact>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostic: Option<String>,
}

#[derive(Serialize)]
struct Contact {
    at: [i32; 3],
    step: u8,
    block: bool,
    fluid: bool,
    precise: bool,
}

pub(super) fn run(lines: super::Lines) -> Result<()> {
    let mut sweep = Sweep::new();
    super::lines::answer_each(lines, |question| answer(question, &mut sweep))
}

fn answer(Question { size, moves, fill, blocks }: Question, sweep: &mut Sweep) -> Result<Answer> {
    let actor = Actor::new(0, Body::new(size[0] as f32, size[1] as f32)?);
    let movements = moves.iter().enumerate().map(|(index, &Move { from, to, by_axis })| {
        let movement = match by_axis {
            Some(requested) => Movement::by_axis(from, to, requested),
            None => Movement::straight(from, to),
        };
        movement.with_context(|| format!("moves[{index}]"))
    });
    let movements = movements.collect::<Result<Vec<_>>>()?;
    let mut offers = 0;
    _ = traverse(actor.body, &movements, None, |_| {
        offers += 1;
        if offers > MAX_OFFERS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    ensure!(offers <= MAX_OFFERS, "the moves pass more than {MAX_OFFERS} cells");

    let scene = Scene::new(fill, blocks)?;
    let mut shapes = Shapes::new(HostSide::Server, Budget::UNLIMITED);
    shapes.register(Capability::SUPPORTED, &[LISTED])?;
    let mut tick = sweep.begin(&actor, &movements);
    tick.world(&scene, &mut shapes, &mut &scene)?;
    let contacts = tick.contacts().iter().map(|contact| Contact {
        at: contact.pos.to_array(),
        step: contact.step,
        block: contact.block.is_some(),
        fluid: contact.fluid.is_some(),
        precise: contact.precise,
    });
    let diagnostic = shapes.diagnostics().first().map(|it| format!("{}: {}", it.pos, it.problem));
    Ok(Answer { contacts: contacts.collect(), diagnostic })
}

struct Scene {
    fill: Option<Fill>,
    entries: BTreeMap<BlockPos, Entry>,
}

impl Scene {
    /// A later entry replaces an earlier one, as any entry replaces the fill.
    fn new(fill: Option<Fill>, blocks: Vec<Entry>) -> Result<Self> {
        let mut entries = BTreeMap::new();
        for entry in blocks {
            let (pos, height) = (BlockPos::from(entry.at), entry.fluid.unwrap_or_default());
            ensure!((0.0..=1.0).contains(&height), "the fluid height at {pos} is not from 0 to 1");
            entries.insert(pos, entry);
        }
        Ok(Self { fill, entries })
    }
}

impl BlockView for Scene {
    fn block(&self, pos: BlockPos) -> Result<Option<Block>, Unavailable> {
        if let Some(entry) = self.entries.get(&pos) {
            let fluid = entry.fluid.map(|height| Fluid { kind: 0, height: height as f32 });
            return Ok(Some(Block { state: LISTED, fluid }));
        }
        let holds = |Fill { min, max }: &Fill| {
            (0..3).all(|axis| (min[axis]..=max[axis]).contains(&pos.to_array()[axis]))
        };
        Ok(self.fill.as_ref().is_some_and(holds).then_some(Block::dry(FILLED)))
    }

    fn revision(&self) -> u64 {
        0
    }
}

impl Providers for &Scene {
    fn shape(
        &mut self,
        _: ProviderId,
        query: &Query,
        _: &mut Reader,
    ) -> Result<InsideShape<'_>, Fault> {
        Ok(match &self.entries[&query.pos].shape {
            Shape::Named(Name::Full) => InsideShape::FullBlock,
            Shape::Named(Name::Empty) => InsideShape::Empty,
            Shape::Boxes(boxes) => InsideShape::Boxes(boxes),
        })
    }
}

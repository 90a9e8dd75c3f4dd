//! `keel probe sweep`.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use keel_contact::{Body, Collider, Hit, Hull, Obstacle, Scene, Sweep};
use keel_model::{Carrier, Cell, Identity, Limits, Pose, Quat, Rotation, Step, Uuid};
use keel_voxel::{BlockBox, BlockPos, MemoryTerrain, Registry, Shape, StateId};
use serde::{Deserialize, Serialize};

/// Bounds memory, since a few bytes of input can ask for a shape's every box again.
const MAX_BOXES: usize = 1 << 24;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The longest step to accept, in blocks, up to 8
    #[arg(long, value_name = "BLOCKS", default_value_t = Limits::DEFAULT.step_blocks)]
    step_blocks: f64,
    /// The largest turn to accept, in degrees, up to 45
    #[arg(long, value_name = "DEGREES", default_value_t = Limits::DEFAULT.step_degrees)]
    step_degrees: f64,
}

/// X, Y, Z and the index of a shape.
type Block = (i32, i32, i32, i64);

#[derive(Deserialize)]
struct Question {
    shapes: Vec<Vec<[f64; 6]>>,
    cells: Vec<Block>,
    terrain: Vec<Block>,
    pivot: [f64; 3],
    translation: [f64; 3],
    rotation: NamedQuat,
    step: Motion,
    others: Option<Vec<Placed>>,
}

#[derive(Deserialize)]
struct Placed {
    cells: Vec<Block>,
    pivot: [f64; 3],
    translation: [f64; 3],
    rotation: NamedQuat,
}

/// Flattening refuses a bare list, in which `w` could be first or last.
#[derive(Deserialize)]
#[serde(expecting = "a rotation with the fields w, x, y and z")]
struct NamedQuat {
    #[serde(flatten, with = "QuatFields")]
    quat: Quat,
}

#[derive(Deserialize)]
#[serde(remote = "Quat")]
struct QuatFields {
    w: f64,
    x: f64,
    y: f64,
    z: f64,
}

#[derive(Deserialize)]
struct Motion {
    translation: [f64; 3],
    turn: [f64; 3],
}

#[derive(Serialize)]
struct Answer {
    fraction: f64,
    outcome: &'static str,
    #[serde(flatten)]
    contact: Option<Contact>,
}

#[derive(Serialize)]
struct Contact {
    cell: [i32; 3],
    /// An index into `others`. The terrain has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    other: Option<usize>,
    obstacle_cell: [i32; 3],
    point: [f64; 3],
    normal: [f64; 3],
}

pub(super) fn run(&Args { step_blocks, step_degrees }: &Args, lines: super::Lines) -> Result<()> {
    let limits = Limits { step_blocks, step_degrees, ..Limits::HARD_CAPS };
    limits.check()?;
    let mut collider = Collider::new();
    super::lines::answer_each(lines, |question| answer(question, &limits, &mut collider))
}

fn answer(question: Question, limits: &Limits, collider: &mut Collider) -> Result<Answer> {
    let Question { shapes, cells, terrain, pivot, translation, rotation, step, others } = question;
    let step = Step::new(step.translation.into(), step.turn.into(), limits).context("step")?;
    let others = others.unwrap_or_default();
    let shapes = Shapes::new(&shapes)?;
    shapes.admit(others.iter().flat_map(|other| &other.cells).chain(&cells).chain(&terrain))?;

    // A body's id is its index in `others`, and the mover comes after them.
    let mover = Placed { cells, pivot, translation, rotation };
    let (mut carrier, hull) = mover.build(others.len(), &shapes, limits).context("carrier")?;
    let mover = body(&carrier, &hull).stepping(step);
    carrier.advance(&step, 1.0).context("at the end of the step")?;
    let others = others.iter().enumerate().map(|(index, other)| {
        other.build(index, &shapes, limits).with_context(|| format!("others[{index}]"))
    });
    let others = others.collect::<Result<Vec<_>>>()?;
    let bodies: Vec<_> = others.iter().map(|(carrier, hull)| body(carrier, hull)).collect();
    let terrain = build_terrain(terrain, &shapes).context("terrain")?;

    let sweep = collider.sweep(&mover, &Scene { bodies: &bodies, ..Scene::of_terrain(&terrain) });
    let (outcome, contact) = match sweep {
        Sweep::Clear => ("clear", None),
        Sweep::Blocked(hit) => ("blocked", Some(hit.into())),
        Sweep::Halted(halt) => return Err(halt.into()),
    };
    Ok(Answer { fraction: sweep.fraction(), outcome, contact })
}

fn body<'a>(carrier: &Carrier, hull: &'a Hull) -> Body<'a> {
    Body::new(carrier.identity().uuid, hull, *carrier.pose())
}

fn build_terrain(mut blocks: Vec<Block>, shapes: &Shapes) -> Result<MemoryTerrain> {
    blocks.sort_unstable();
    for [first, second] in blocks.array_windows() {
        ensure!(position(first) != position(second), "block {} is given twice", position(first));
    }
    blocks.iter().map(|block| shapes.placed(block)).collect()
}

fn position(&(x, y, z, _): &Block) -> BlockPos {
    BlockPos::new(x, y, z)
}

impl Placed {
    fn build(&self, id: usize, shapes: &Shapes, limits: &Limits) -> Result<(Carrier, Hull)> {
        let rotation = Rotation::new(self.rotation.quat)?;
        let pose = Pose::new(self.translation.into(), self.pivot.into(), rotation)?;
        let uuid = Uuid::from_u128(id as u128);
        let identity = Identity { uuid, generation: 1, dimension: "keel:probe".parse()? };
        let cells = self.cells.iter().map(|block| (position(block), Cell::new(OneState::ID)));
        let carrier = Carrier::new(identity, pose, cells, limits, &OneState)?;
        let cells = self.cells.iter().map(|block| shapes.placed(block));
        Ok((carrier, Hull::new(cells.collect::<Result<Vec<_>>>()?)?))
    }
}

struct Shapes(Vec<Shape>);

impl Shapes {
    fn new(shapes: &[Vec<[f64; 6]>]) -> Result<Self> {
        let shape = |boxes: &[[f64; 6]]| {
            let boxes = boxes.iter().map(|&[x, y, z, max @ ..]| BlockBox::new([x, y, z], max));
            Shape::new(boxes.collect::<Result<Vec<_>, _>>()?)
        };
        let shapes = shapes.iter().enumerate();
        let shapes =
            shapes.map(|(at, boxes)| shape(boxes).with_context(|| format!("shapes[{at}]")));
        Ok(Self(shapes.collect::<Result<_>>()?))
    }

    fn placed(&self, block @ &(.., index): &Block) -> Result<(BlockPos, &Shape)> {
        let shape = usize::try_from(index).ok().and_then(|index| self.0.get(index));
        let pos = position(block);
        Ok((pos, shape.with_context(|| format!("there is no shape {index}, as {pos} needs"))?))
    }

    fn admit<'a>(&self, blocks: impl Iterator<Item = &'a Block>) -> Result<()> {
        let mut boxes = 0;
        for block in blocks {
            boxes += self.placed(block)?.1.boxes().len();
            ensure!(boxes <= MAX_BOXES, "the scene has more than {MAX_BOXES} boxes");
        }
        Ok(())
    }
}

impl From<Hit> for Contact {
    fn from(hit: Hit) -> Self {
        Self {
            cell: hit.cell.to_array(),
            other: match hit.obstacle {
                Obstacle::Terrain => None,
                Obstacle::Body(id) => Some(id.as_u128() as usize),
            },
            obstacle_cell: hit.obstacle_cell.to_array(),
            point: hit.point.into(),
            normal: hit.normal.into(),
        }
    }
}

/// A question's cells have shapes and no states, so all of them get the same one.
struct OneState;

impl OneState {
    const ID: StateId = StateId(0);
    const NAME: &str = "keel:cell";
}

impl Registry for OneState {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        (state == Self::ID).then_some(Self::NAME.into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        (name == Self::NAME).then_some(Self::ID)
    }

    fn is_air(&self, _: StateId) -> bool {
        false
    }
}

//! A small world, and a provider that gives whatever shape a test chooses.

use std::{
    collections::{BTreeMap, BTreeSet},
    marker::PhantomData,
};

use keel_inside::{
    Actor, Block, BlockView, Body, Budget, Capability, Contact, Fault, Fluid, HostSide,
    InsideShape, LocalBox, Movement, ProviderId, Providers, Query, Reader, Shapes, Sweep,
};
use keel_voxel::{BlockPos, SectionPos, StateId, Unavailable};

pub const PLAIN: StateId = StateId(1);
/// The state that has a provider in [`shapes`].
pub const CUSTOM: StateId = StateId(2);
pub const WATER: Fluid = Fluid { kind: 1, height: 8.0 / 9.0 };
pub const CUBE: LocalBox = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0];
pub const ORIGIN: BlockPos = BlockPos::new(0, 0, 0);
/// The feet of a half-block body in the middle of [`ORIGIN`].
pub const MIDDLE: [f64; 3] = [0.5, 0.25, 0.5];

#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub blocks: BTreeMap<BlockPos, Block>,
    /// What every other cell holds.
    pub fill: Option<Block>,
    pub unloaded: BTreeSet<SectionPos>,
    pub revision: u64,
}

impl Grid {
    pub fn of(state: StateId, cells: impl IntoIterator<Item = [i32; 3]>) -> Self {
        let blocks = cells.into_iter().map(|cell| (cell.into(), Block::dry(state))).collect();
        Self { blocks, ..Self::default() }
    }

    pub fn filled(state: StateId) -> Self {
        Self { fill: Some(Block::dry(state)), ..Self::default() }
    }

    pub fn soaked(mut self, fluid: Fluid) -> Self {
        self.blocks.values_mut().for_each(|block| block.fluid = Some(fluid));
        self
    }
}

impl BlockView for Grid {
    fn block(&self, pos: BlockPos) -> Result<Option<Block>, Unavailable> {
        if self.unloaded.contains(&pos.section()) {
            return Err(Unavailable(pos.section()));
        }
        Ok(self.blocks.get(&pos).copied().or(self.fill))
    }

    fn revision(&self) -> u64 {
        self.revision
    }
}

pub type Reply<'a> = Result<InsideShape<'a>, Fault>;

struct Script<'a, Answer>(Answer, PhantomData<&'a [LocalBox]>);

impl<'a, Answer: FnMut(&Query, &mut Reader) -> Reply<'a>> Providers for Script<'a, Answer> {
    fn shape(&mut self, _: ProviderId, query: &Query, reader: &mut Reader) -> Reply<'_> {
        self.0(query, reader)
    }
}

pub fn script<'a>(answer: impl FnMut(&Query, &mut Reader) -> Reply<'a>) -> impl Providers {
    Script(answer, PhantomData)
}

pub fn always(shape: InsideShape<'_>) -> impl Providers {
    script(move |_, _| Ok(shape))
}

pub fn shapes_within(budget: Budget) -> Shapes {
    let mut shapes = Shapes::new(HostSide::Server, budget);
    shapes.register(Capability::SUPPORTED, &[CUSTOM]).unwrap();
    shapes
}

pub fn shapes() -> Shapes {
    shapes_within(Budget::UNLIMITED)
}

pub fn actor(width: f32, height: f32) -> Actor {
    Actor::new(7, Body::new(width, height).unwrap())
}

pub fn go(from: [f64; 3], to: [f64; 3]) -> Movement {
    Movement::straight(from, to).unwrap()
}

pub fn stand(at: [f64; 3]) -> Movement {
    go(at, at)
}

pub fn sweep_world(
    actor: &Actor,
    movements: &[Movement],
    grid: &impl BlockView,
    shapes: &mut Shapes,
    providers: &mut dyn Providers,
) -> Vec<Contact> {
    let mut sweep = Sweep::new();
    let mut tick = sweep.begin(actor, movements);
    tick.world(grid, shapes, providers).unwrap();
    tick.contacts().to_vec()
}

pub fn cells(contacts: &[Contact]) -> Vec<[i32; 3]> {
    contacts.iter().map(|contact| contact.pos.to_array()).collect()
}

use std::ops::ControlFlow;

use keel_voxel::Unavailable;

use crate::{
    Aabb, Actor, Block, BlockView, Candidates, Contact, Frame, Movement, Offer, Providers, Segment,
    Shapes, Space, candidates::Queue, contact::Hits, traverse, visited::Visited,
};

/// The memory that sweeps work in. One serves any number of actors in turn, and allocates nothing
/// once it has grown to fit them.
#[derive(Debug, Default)]
pub struct Sweep {
    pub(crate) visited: Visited,
    pub(crate) queue: Queue,
    contacts: Vec<Contact>,
}

impl Sweep {
    /// A sweep that holds no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts one actor's tick. Sweep the world and each nearby carrier once, in any order.
    #[inline]
    pub fn begin<'a>(&'a mut self, actor: &'a Actor, movements: &'a [Movement]) -> Tick<'a> {
        self.contacts.clear();
        Tick { sweep: self, actor, movements, spaces: 0 }
    }

    /// A cell with no hit stays unvisited, so that a later segment may hit it.
    #[inline]
    pub(crate) fn admit(&mut self, space: Space, offer: Offer, hits: Hits) -> Option<&Contact> {
        let (Offer { segment, pos, step }, Hits { block, fluid }) = (offer, hits);
        if block.is_none() && fluid.is_none() {
            return None;
        }
        self.visited.insert(pos);
        let (precise, segment_ordinal) = (segment.is_precise(pos), segment.ordinal);
        let sequence = self.contacts.len();
        let contact =
            Contact { space, pos, block, fluid, step, precise, segment_ordinal, sequence };
        Some(self.contacts.push_mut(contact))
    }
}

/// One actor's tick. It only gathers contacts, so dropping it abandons the tick with no effect.
#[derive(Debug)]
pub struct Tick<'a> {
    sweep: &'a mut Sweep,
    actor: &'a Actor,
    movements: &'a [Movement],
    spaces: usize,
}

impl<'a> Tick<'a> {
    /// Bounds the body over all its movements, in the world. Only a carrier that reaches into them
    /// during its step needs sweeping. `None` if there is no movement.
    pub fn bounds(&self) -> Option<Aabb> {
        let ends = self.movements.iter().flat_map(|movement| [movement.from, movement.to]);
        ends.map(|feet| self.actor.body.extent().moved(feet)).reduce(|all, one| Aabb {
            min: std::array::from_fn(|axis| all.min[axis].min(one.min[axis])),
            max: std::array::from_fn(|axis| all.max[axis].max(one.max[axis])),
        })
    }

    /// Adds the contacts with the world's blocks.
    ///
    /// An error names the first section that could not be read. The contacts with every other cell
    /// are still added, and the host decides whether to act on them.
    #[inline]
    pub fn world(
        &mut self,
        blocks: &(impl BlockView + ?Sized),
        shapes: &mut Shapes,
        providers: &mut dyn Providers,
    ) -> Result<(), Unavailable> {
        self.pass(None, blocks, shapes, providers)
    }

    /// Adds the contacts with a carrier's `cells`, as [`world`](Self::world) does.
    pub fn carrier(
        &mut self,
        frame: &Frame,
        cells: &(impl BlockView + ?Sized),
        shapes: &mut Shapes,
        providers: &mut dyn Providers,
    ) -> Result<(), Unavailable> {
        self.pass(Some(frame), cells, shapes, providers)
    }

    /// Sweeps the world, or the carrier of `frame`, one candidate at a time.
    pub fn candidates<'b>(&'b mut self, frame: Option<&'b Frame>) -> Candidates<'b> {
        self.enter_space();
        Candidates::new(self.sweep, self.actor, self.movements, frame)
    }

    /// Ends the tick. Contacts of several spaces are merged by segment and step, so that effects
    /// keep the order of the path. Within a step the world comes first, then carriers by UUID.
    #[inline]
    pub fn contacts(self) -> &'a [Contact] {
        let contacts = &mut self.sweep.contacts;
        if self.spaces > 1 {
            contacts
                .sort_unstable_by_key(|it| (it.segment_ordinal, it.step, it.space, it.sequence));
        }
        contacts
    }

    #[inline]
    fn enter_space(&mut self) {
        self.sweep.visited.clear();
        self.spaces += 1;
    }

    #[inline(always)]
    fn pass<View: BlockView + ?Sized>(
        &mut self,
        frame: Option<&Frame>,
        view: &View,
        shapes: &mut Shapes,
        providers: &mut dyn Providers,
    ) -> Result<(), Unavailable> {
        self.enter_space();
        let (sweep, actor, space) = (&mut *self.sweep, self.actor, Space::of(frame));
        let mut pass = Pass { sweep, actor, space, view, shapes, providers };
        let mut outcome = Ok(());
        _ = traverse(actor.body, self.movements, frame, |Offer { segment, pos, step }| {
            match view.block(pos) {
                Ok(None) => {}
                Ok(Some(block)) => pass.examine(pos.x, pos.y, pos.z, step, segment, block),
                Err(unavailable) => outcome = outcome.and(Err(unavailable)),
            }
            ControlFlow::Continue(())
        });
        outcome
    }
}

struct Pass<'a, 'p, View: ?Sized> {
    sweep: &'a mut Sweep,
    actor: &'a Actor,
    space: Space,
    view: &'a View,
    shapes: &'a mut Shapes,
    providers: &'a mut (dyn Providers + 'p),
}

impl<View: BlockView + ?Sized> Pass<'_, '_, View> {
    /// Kept out of line, so that the loops over air stay small. The offer comes in pieces to stay
    /// in registers: reading it back from memory stalls.
    #[inline(never)]
    fn examine(&mut self, x: i32, y: i32, z: i32, step: u8, segment: &Segment, block: Block) {
        let offer = Offer { segment, pos: [x, y, z].into(), step };
        // Vanilla asks for the shape first, but a visited cell's answer is never used.
        if !self.sweep.visited.contains(offer.pos) {
            let query = self.shapes.query(self.actor, self.space, offer, block);
            let hits = self.shapes.hits(&query, &self.view, self.providers);
            self.sweep.admit(self.space, offer, hits);
        }
    }
}

//! A sweep that the host drives: take a candidate, decide its shape, apply the decision.

use std::ops::{ControlFlow, Range};

use keel_voxel::{BlockPos, Unavailable};

use crate::{
    Actor, Block, BlockView, Contact, Frame, Movement, Offer, Providers, Segment, Shapes, Space,
    Sweep, contact::Hits, traversal::Route,
};

/// The cells that the current movement has yet to offer.
#[derive(Debug, Default)]
pub(crate) struct Queue {
    segments: Vec<Segment>,
    /// Each with its step and an index into `segments`, last first.
    cells: Vec<(BlockPos, u8, u8)>,
    /// Numbers every candidate that this sweep has given out.
    serial: u64,
}

impl Queue {
    fn refill(&mut self, route: &Route, stage: usize) {
        self.segments.clear();
        _ = route.offer(stage, &mut |Offer { segment, pos, step }: Offer| {
            if self.segments.last().is_none_or(|last| last.ordinal != segment.ordinal) {
                self.segments.push(*segment);
            }
            self.cells.push((pos, step, self.segments.len() as u8 - 1));
            ControlFlow::Continue(())
        });
        self.cells.reverse();
    }
}

/// The unvisited blocks on an actor's path through one space. It borrows no world, so the host may
/// change anything between calls. Stop when the actor dies.
pub struct Candidates<'a> {
    sweep: &'a mut Sweep,
    actor: &'a Actor,
    space: Space,
    route: Route<'a>,
    stages: Range<usize>,
    awaited: Option<Place>,
}

/// Tells a candidate from all others, even those of another sweep.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Place {
    serial: u64,
    space: Space,
    segment: Segment,
    pos: BlockPos,
    step: u8,
}

impl Place {
    fn offer(&self) -> Offer<'_> {
        Offer { segment: &self.segment, pos: self.pos, step: self.step }
    }
}

/// A block that the actor may be inside, with the facts as they were when it was read.
#[derive(Clone, Debug)]
pub struct Candidate {
    place: Place,
    actor: Actor,
    block: Block,
    revision: u64,
}

/// Whether a candidate's block and fluid are hit. It counts for nothing until it is applied.
#[derive(Clone, Debug)]
#[must_use]
pub struct Decision {
    candidate: Candidate,
    hits: Hits,
}

/// Why a decision was refused. The cell stays unvisited, and no contact is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stale {
    /// It was applied already, or the sweep has moved on.
    #[error("the decision is not about the current candidate")]
    Superseded,
    /// The entity is gone, or another has taken its place.
    #[error("the actor was retired")]
    Actor,
    /// The cell holds something else now.
    #[error("the block has changed")]
    Block,
    /// The view's revision is another.
    #[error("the world has changed")]
    Revision,
    /// The cell can no longer be read.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

impl<'a> Candidates<'a> {
    pub(crate) fn new(
        sweep: &'a mut Sweep,
        actor: &'a Actor,
        movements: &'a [Movement],
        frame: Option<&'a Frame>,
    ) -> Self {
        sweep.queue.cells.clear();
        let route = Route::new(actor.body, movements, frame);
        Self { sweep, actor, space: Space::of(frame), stages: route.stages(), route, awaited: None }
    }

    /// Reads on to the next block. `actor` gives its facts as they are now, since an earlier
    /// contact may have changed them; the body stays as it began. After an error, the next call
    /// goes on with the next cell.
    pub fn next(
        &mut self,
        actor: &Actor,
        view: &(impl BlockView + ?Sized),
    ) -> Result<Option<Candidate>, Unavailable> {
        self.awaited = None;
        let Sweep { queue, visited, .. } = self.sweep;
        loop {
            let Some((pos, step, segment)) = queue.cells.pop() else {
                let Some(stage) = self.stages.next() else { return Ok(None) };
                queue.refill(&self.route, stage);
                continue;
            };
            let Some(block) = view.block(pos)?.filter(|_| !visited.contains(pos)) else { continue };
            queue.serial += 1;
            let segment = queue.segments[usize::from(segment)];
            let place = Place { serial: queue.serial, space: self.space, segment, pos, step };
            self.awaited = Some(place);
            let actor = Actor { body: self.actor.body, ..*actor };
            return Ok(Some(Candidate { place, actor, block, revision: view.revision() }));
        }
    }

    /// Checks that what `decision` rests on still holds, and makes its contact if anything is hit.
    /// `actor` is the entity as it is now, or `None` if it is gone. A candidate gets one try.
    pub fn apply(
        &mut self,
        decision: Decision,
        actor: Option<&Actor>,
        view: &(impl BlockView + ?Sized),
    ) -> Result<Option<Contact>, Stale> {
        let Decision { candidate, hits } = decision;
        let place = self.awaited.take_if(|it| *it == candidate.place).ok_or(Stale::Superseded)?;
        if !actor.is_some_and(|actor| actor.is(self.actor) && actor.is(&candidate.actor)) {
            Err(Stale::Actor)
        } else if view.block(place.pos)? != Some(candidate.block) {
            Err(Stale::Block)
        } else if view.revision() != candidate.revision {
            Err(Stale::Revision)
        } else {
            Ok(self.sweep.admit(place.space, place.offer(), hits).copied())
        }
    }
}

impl Candidate {
    /// The cell, its step and its segment.
    pub fn offer(&self) -> Offer<'_> {
        self.place.offer()
    }

    /// What the cell held.
    pub fn block(&self) -> Block {
        self.block
    }

    /// Finds the block's shape, asking its provider if it has one, and tests it and the fluid.
    pub fn decide(
        self,
        view: &(impl BlockView + ?Sized),
        shapes: &mut Shapes,
        providers: &mut dyn Providers,
    ) -> Decision {
        let query = shapes.query(&self.actor, self.place.space, self.offer(), self.block);
        Decision { hits: shapes.hits(&query, &view, providers), candidate: self }
    }
}

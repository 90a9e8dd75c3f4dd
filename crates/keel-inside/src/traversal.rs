//! Splits a tick's movements into segments, in the world or in a carrier's frame.

use std::ops::ControlFlow;

use keel_voxel::BlockPos;

use crate::{
    Body, Frame, Movement, Segment,
    geometry::{Vector, add, dot, sub},
    movement::Kind,
    segment::Figure,
    walk::{STEP_BUDGET, walk},
};

/// A leg for each axis, and the check of the destination.
const SEGMENTS_PER_MOVEMENT: usize = 4;

/// A cell to examine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offer<'a> {
    /// The part of the path that offers it.
    pub segment: &'a Segment,
    /// The cell.
    pub pos: BlockPos,
    /// The step within the segment, from 0 to 15.
    pub step: u8,
}

/// Offers the cells that `movements` pass, in vanilla's order, until `visit` breaks. They are the
/// world's cells, or with a `frame`, that carrier's.
///
/// A segment offers no cell twice, but a later one may offer it again.
#[inline]
pub fn traverse(
    body: Body,
    movements: &[Movement],
    frame: Option<&Frame>,
    mut visit: impl FnMut(Offer) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let route = Route::new(body, movements, frame);
    for stage in route.stages() {
        route.offer(stage, &mut visit)?;
    }
    ControlFlow::Continue(())
}

/// A tick's path through one space. Stage `n` is the `n`th movement, counted from 1, and stage 0
/// is the wait of an actor without a ride while a carrier steps.
pub(crate) struct Route<'a> {
    body: Body,
    movements: &'a [Movement],
    frame: Option<&'a Frame>,
    ride_stage: usize,
}

impl<'a> Route<'a> {
    #[inline]
    pub fn new(body: Body, movements: &'a [Movement], frame: Option<&'a Frame>) -> Self {
        let ride = frame.and_then(|_| movements.iter().position(|it| it.kind == Kind::Ride));
        Self { body, movements, frame, ride_stage: ride.map_or(0, |index| index + 1) }
    }

    #[inline]
    pub fn stages(&self) -> std::ops::Range<usize> {
        let waits = self.frame.is_some_and(|frame| frame.before != frame.after)
            && self.ride_stage == 0
            && !self.movements.is_empty();
        usize::from(!waits)..self.movements.len() + 1
    }

    #[inline(always)]
    pub fn offer(
        &self,
        stage: usize,
        visit: &mut impl FnMut(Offer) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut movement = self.movements[stage.saturating_sub(1)];
        if stage == 0 {
            movement = Movement { to: movement.from, kind: Kind::Ride, ..movement };
        }
        let Some(Frame { before, after, .. }) = self.frame else {
            let figure = Figure { extent: self.body.extent(), turned: None };
            return split(&movement, stage, figure, movement.from, |point| point, visit);
        };
        let former = if stage <= self.ride_stage { before } else { after };
        let placement = if stage < self.ride_stage { before } else { after };
        let figure = placement.figure(self.body, former);
        // The figure has its final attitude from the start, so its centre is what must match.
        let lean = sub(former.centre_from_feet(self.body), placement.centre_from_feet(self.body));
        let start = add(former.local_from_world(movement.from), lean);
        split(&movement, stage, figure, start, |point| placement.local_from_world(point), visit)
    }
}

/// The path is split along the world's axes, since that is the way the actor went.
#[inline(always)]
fn split(
    movement: &Movement,
    stage: usize,
    figure: Figure,
    start_local: Vector,
    local_from_world: impl Fn(Vector) -> Vector,
    visit: &mut impl FnMut(Offer) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (first, end_local) = (stage * SEGMENTS_PER_MOVEMENT, local_from_world(movement.to));
    let mut segment = Segment { from: start_local, to: end_local, figure, ordinal: first };
    let delta = sub(movement.to, movement.from);
    let mut left = STEP_BUDGET;
    match movement.kind {
        Kind::ByAxis { z_before_x } if dot(delta, delta) > 0.0 => {
            let mut feet = movement.from;
            for axis in if z_before_x { [1, 2, 0] } else { [1, 0, 2] } {
                if delta[axis] != 0.0 && left > 0 {
                    feet[axis] += delta[axis];
                    segment.to = local_from_world(feet);
                    left -= walk(&segment, left, visit)?;
                    segment.from = segment.to;
                }
                segment.ordinal += 1;
            }
        }
        _ => left -= walk(&segment, left, visit)?,
    }
    if left == 0 {
        (segment.from, segment.to) = (end_local, end_local);
        segment.ordinal = first + SEGMENTS_PER_MOVEMENT - 1;
        walk(&segment, 1, visit)?;
    }
    ControlFlow::Continue(())
}

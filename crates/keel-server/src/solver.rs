//! Finds how far each carrier gets when all step at once.
//!
//! Each is first swept against the others as if none will stop. Stops are then taken in order of
//! time, and the neighbours of one that stops are swept again from that moment.

use std::{cmp::Reverse, collections::BinaryHeap};

use keel_contact::{Body, Collider, Hit, Obstacle, Scene, Sweep, Work};
use keel_model::{Limits, Step};
use keel_voxel::Terrain;

use crate::{
    End,
    lanes::{LANES, Workshop},
};

/// A contact this early in a sweep was there when it began.
const AT_ONCE: f64 = 1e-7;

/// A carrier that moves in this tick, or stands near something that does.
pub(crate) struct Member<'a> {
    pub body: Body<'a>,
    /// The members that it could touch.
    pub neighbours: Vec<usize>,
    pub ticks_deferred: u32,
    /// It is swept even if the quota is spent.
    pub is_owed: bool,
}

/// Where a member stops, as far as is known.
#[derive(Clone, Debug)]
pub(crate) struct Stop {
    pub fraction: f64,
    pub end: End,
}

impl Stop {
    pub const CLEAR: Self = Self { fraction: 1.0, end: End::Clear };

    fn earlier(&self, other: &Self) -> Self {
        let first = if other.fraction < self.fraction { other } else { self };
        first.clone()
    }
}

/// A mover's first sweep, and all the work that it has needed.
#[derive(Clone)]
struct Attempt {
    stop: Stop,
    spent: Work,
}

/// The movers come first among the members, in UUID order.
pub(crate) struct Solver<'a> {
    pub members: Vec<Member<'a>>,
    attempts: Vec<Attempt>,
    /// Where each must stop at the latest, for a reason other than contact.
    caps: Vec<Stop>,
    /// What may still be spent on sweeping again.
    allowance: Work,
}

impl<'a> Solver<'a> {
    /// Makes the first sweeps, under a quota. Each lane begins with those that have waited longest
    /// and always makes one, so none starves.
    pub fn new(members: Vec<Member<'a>>, movers: usize, quota: Work, shop: &mut Workshop) -> Self {
        let deferred = Stop { fraction: 0.0, end: End::Deferred };
        let mut attempts = vec![Attempt { stop: deferred, spent: Work::NONE }; movers];
        let lanes = movers.clamp(1, LANES);
        shop.run(&mut attempts, |collider, terrain, first, attempts| {
            let mut left =
                Work { boxes: quota.boxes / lanes, iterations: quota.iterations / lanes };
            let mut order = Vec::from_iter(first..first + attempts.len());
            order.sort_by_key(|&index| Reverse(members[index].ticks_deferred));
            let (mut bodies, mut may_go_on) = (Vec::new(), true);
            for index in order {
                let Member { body, neighbours, is_owed, .. } = &members[index];
                if !may_go_on && !is_owed {
                    continue;
                }
                bodies.clear();
                bodies.extend(neighbours.iter().map(|&other| members[other].body));
                let stop = sweep(collider, terrain, body, &bodies, 0.0);
                attempts[index - first] = Attempt { stop, spent: collider.spent() };
                may_go_on = spend(&mut left, collider.spent());
            }
        });
        Self { members, attempts, caps: vec![Stop::CLEAR; movers], allowance: quota }
    }

    pub fn spent(&self, mover: usize) -> Work {
        self.attempts[mover].spent
    }

    /// Has a mover stop no later than this.
    pub fn cap(&mut self, mover: usize, stop: Stop) {
        self.caps[mover] = self.caps[mover].earlier(&stop);
    }

    /// Makes two movers neighbours, which were not.
    pub fn introduce(&mut self, pair: [usize; 2], shop: &mut Workshop) {
        for [own, other] in [pair, [pair[1], pair[0]]] {
            self.members[own].neighbours.push(other);
            let (terrain, others) = (shop.world, [self.members[other].body]);
            let stop = sweep(shop.collider(), terrain, &self.members[own].body, &others, 0.0);
            self.attempts[own].stop = self.attempts[own].stop.earlier(&stop);
        }
    }

    /// Where each mover stops.
    pub fn solve(&mut self, shop: &mut Workshop) -> Vec<Stop> {
        let stops =
            self.attempts.iter().zip(&self.caps).map(|(first, cap)| first.stop.earlier(cap));
        let stops = Vec::from_iter(stops);
        let mut run = Run { is_final: vec![false; stops.len()], stops, queue: BinaryHeap::new() };
        (0..run.stops.len()).for_each(|mover| run.enqueue(mover));
        while let Some(Reverse((time, mover))) = run.queue.pop() {
            if run.is_final[mover] || run.stops[mover].fraction.to_bits() != time {
                continue;
            }
            let stopped = self.settle(&mut run, mover, shop);
            stopped.iter().flatten().for_each(|&mover| run.is_final[mover] = true);
            for mover in stopped.into_iter().flatten() {
                for other in self.members[mover].neighbours.clone() {
                    if run.is_moving(other) {
                        run.stops[other] =
                            self.sweep_again(&run, other, f64::from_bits(time), shop);
                        run.enqueue(other);
                    }
                }
            }
        }
        run.stops
    }

    /// Decides who stops, now that `mover` is the first to have cause.
    fn settle(&mut self, run: &mut Run, mover: usize, shop: &mut Workshop) -> [Option<usize>; 2] {
        let Stop { fraction, end: End::Blocked(hit) } = run.stops[mover] else {
            return [Some(mover), None];
        };
        let Member { body, neighbours, .. } = &self.members[mover];
        let is_struck =
            |&other: &usize| hit.obstacle == Obstacle::Body(self.members[other].body.id);
        let Some(other) =
            neighbours.iter().copied().find(is_struck).filter(|&it| run.is_moving(it))
        else {
            return [Some(mover), None];
        };
        let seen_by_other = Stop { fraction, end: End::Blocked(mirrored(hit, body)) };
        if fraction > AT_ONCE {
            run.stops[other] = seen_by_other;
            return [Some(mover), Some(other)];
        }
        // They touched already. Were both to stop, one that pushes would pin one that leaves.
        let held = [self.members[other].body.stepping(Step::STILL)];
        if shop.collider().sweep(body, &Scene::of_bodies(&held)).fraction() <= AT_ONCE {
            return [Some(mover), None];
        }
        run.stops[other] = seen_by_other;
        [Some(other), None]
    }

    fn sweep_again(&mut self, run: &Run, mover: usize, time: f64, shop: &mut Workshop) -> Stop {
        if self.attempts[mover].stop.end == End::Deferred || !spend(&mut self.allowance, Work::NONE)
        {
            return Stop { fraction: time, end: End::Deferred };
        }
        let body = |index: usize| match run.stops.get(index).filter(|_| run.is_final[index]) {
            Some(stop) => from(&self.members[index].body, stop.fraction).stepping(Step::STILL),
            None => from(&self.members[index].body, time),
        };
        let others = Vec::from_iter(self.members[mover].neighbours.iter().copied().map(body));
        let (terrain, collider) = (shop.world, shop.collider());
        let stop = sweep(collider, terrain, &body(mover), &others, time).earlier(&self.caps[mover]);
        let (spent, total) = (collider.spent(), &mut self.attempts[mover].spent);
        (total.boxes, total.iterations) =
            (total.boxes + spent.boxes, total.iterations + spent.iterations);
        spend(&mut self.allowance, spent);
        stop
    }
}

struct Run {
    stops: Vec<Stop>,
    is_final: Vec<bool>,
    /// By the bits of the time, which order as it does, and then by UUID.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Run {
    fn enqueue(&mut self, mover: usize) {
        if self.stops[mover].end != End::Clear {
            self.queue.push(Reverse((self.stops[mover].fraction.to_bits(), mover)));
        }
    }

    fn is_moving(&self, member: usize) -> bool {
        self.is_final.get(member) == Some(&false)
    }
}

/// Sweeps the part of a step that is left after `time`.
#[inline]
fn sweep(
    collider: &mut Collider,
    terrain: &dyn Terrain,
    body: &Body,
    bodies: &[Body],
    time: f64,
) -> Stop {
    match collider.sweep(body, &Scene { bodies, ..Scene::of_terrain(terrain) }) {
        Sweep::Clear => Stop::CLEAR,
        Sweep::Halted(halt) => Stop { fraction: time, end: End::Halted(halt) },
        Sweep::Blocked(hit) => {
            let fraction = time + (1.0 - time) * hit.fraction;
            Stop { fraction, end: End::Blocked(Hit { fraction, ..hit }) }
        }
    }
}

/// The body at `time`, with the rest of its step. A pivot beyond the border stays where it is, as
/// such a step is refused in the end.
pub(crate) fn from<'a>(body: &Body<'a>, time: f64) -> Body<'a> {
    let pose = body.pose.advanced(&body.step, time).unwrap_or(body.pose);
    Body { pose, step: scaled(&body.step, 1.0 - time), ..*body }
}

pub(crate) fn scaled(step: &Step, share: f64) -> Step {
    Step::new(step.translation() * share, step.turn() * share, &Limits::HARD_CAPS)
        .expect("a share of a valid step is valid")
}

fn mirrored(hit: Hit, striker: &Body) -> Hit {
    let (cell, obstacle_cell) = (hit.obstacle_cell, hit.cell);
    Hit { cell, obstacle: Obstacle::Body(striker.id), obstacle_cell, normal: -hit.normal, ..hit }
}

/// Tells whether anything is left.
fn spend(left: &mut Work, spent: Work) -> bool {
    left.boxes = left.boxes.saturating_sub(spent.boxes);
    left.iterations = left.iterations.saturating_sub(spent.iterations);
    left.boxes > 0 && left.iterations > 0
}

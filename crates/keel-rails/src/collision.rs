//! Foreseeing when trains meet, and what they do then.

use crate::{
    EventKind, Rails,
    routes::Refusal,
    track::Claim,
    train::{Train, TrainId},
    units::{BLOCK, Length, Nanos, blocks},
};

/// Trains part at least this fast after a collision, and ones that meet slower do not bounce.
/// Without it, a train that pushes another would strike it infinitely often.
const PARTING_SPEED: f64 = 0.05;
/// The speed that a still train gets from one that presses on it.
const SHOVE: f64 = 2.0 * PARTING_SPEED;
/// A train that strikes more often than this in one tick is wedged, and stops.
const MAX_JOLTS: u8 = 32;
const TICK: Nanos = 50_000_000;

/// A train that lies ahead of another's nose, in the same segment.
#[derive(Clone, Copy)]
pub struct Ahead {
    pub gap: Length,
    /// Which of its pieces is that segment.
    pub piece: usize,
    /// Whether their axes agree, so that its tail is the nearer end.
    pub same_way: bool,
}

impl Train {
    pub fn ahead(&self, other: &Train, now: Nanos) -> Option<Ahead> {
        let head = self.head();
        let (nose, (other_tail, other_nose)) = (self.body(now).1 - head.start, other.body(now));
        let pieces = other.pieces.iter().enumerate();
        let shared =
            pieces.filter(|&(_, piece)| piece.shares_way(head) && !std::ptr::eq(piece, head));
        shared
            .filter_map(|(index, piece)| {
                let same_way = piece.against == head.against;
                let (near, car) = if same_way {
                    (other_tail - piece.start, &other.cars[0])
                } else {
                    (piece.end() - other_nose, other.lead())
                };
                // Centres decide which is ahead, as overhangs can overlap where a train was parted.
                let gap = near - nose;
                (gap + car.overhang + self.lead().overhang > 0).then_some(Ahead {
                    gap,
                    piece: index,
                    same_way,
                })
            })
            .min_by_key(|ahead| ahead.gap)
    }

    /// What turns its speed into that of the nearer end, along the axis of a train behind.
    fn near_rate(&self, same_way: bool) -> f64 {
        if same_way { self.tail_rate() } else { -1.0 }
    }

    /// When its nose meets `other`, if that is before either plan ends. It depends only on the two
    /// trains, not on when it is asked.
    fn contact(&self, other: &Train) -> Option<Nanos> {
        let from = self.since.max(other.since);
        let ahead = self.ahead(other, from)?;
        let rate = if other.is_free() { other.near_rate(ahead.same_way) } else { 0.0 };
        let closing =
            self.speed_after(self.elapsed(from)) - rate * other.speed_after(other.elapsed(from));
        let gaining = self.plan.acceleration - rate * other.plan.acceleration;
        let gap = blocks(ahead.gap.max(0));
        let discriminant = closing * closing + 2.0 * gaining * gap;
        // Equal speeds that were reached by different sums differ by less than this.
        let wait = if closing > 1e-12 && discriminant >= 0.0 {
            2.0 * gap / (closing + discriminant.sqrt())
        } else if gaining > 0.0 {
            (discriminant.sqrt() - closing) / gaining
        } else {
            return None;
        };
        Some(from.saturating_add((wait * 1e9) as Nanos))
            .filter(|&time| time <= self.due().min(other.due()))
    }

    /// Counts a collision, and says whether there have been too many.
    fn is_wedged(&mut self, now: Nanos) -> bool {
        let earlier = if self.jolts.0 == now / TICK { self.jolts.1 } else { 0 };
        self.jolts = (now / TICK, earlier.saturating_add(1));
        earlier >= MAX_JOLTS
    }

    fn lean(&mut self) {
        (self.speed, self.leaning) = (0.0, self.is_free());
    }
}

impl Rails {
    /// Puts on the agenda each contact that a train's new plan leads to.
    pub(crate) fn foresee_contacts(&mut self, id: TrainId) {
        let train = &self.trains[id];
        for piece in &train.pieces {
            let claims = &mut self.track.segments[piece.segment].claims;
            let laps = train.pieces.iter().filter(|other| other.segment == piece.segment).count();
            let [low, high] = piece.on_segment(train.tail(), train.nose() + train.plan.distance);
            let bounds = if laps > 1 {
                Claim::EVERYWHERE
            } else {
                [(low / BLOCK - 1) as i32, (high / BLOCK + 1) as i32]
            };
            for claim in claims {
                let other = claim.train();
                if other == id {
                    claim.bounds = bounds;
                }
                if (other == id && laps == 1)
                    || claim.bounds[0] > bounds[1]
                    || claim.bounds[1] < bounds[0]
                {
                    continue;
                }
                for (striker, target) in [(id, other), (other, id)] {
                    let train = &self.trains[striker];
                    if train.plan.rolling
                        && train.is_free()
                        && train.head().segment == piece.segment
                        && let Some(time) = train.contact(&self.trains[target])
                    {
                        self.agenda.add_contact(&self.trains, time, striker, target);
                    }
                }
            }
        }
    }

    /// Rails hold a train that is struck from the side, so the striker takes the whole blow.
    pub(crate) fn rebound(&mut self, id: TrainId, refusal: Refusal) {
        let train = &mut self.trains[id];
        if train.speed < PARTING_SPEED || train.is_wedged(self.now) {
            return train.lean();
        }
        let cart = train.lead().cart;
        train.reverse();
        if let Refusal::Crossed(other) = refusal {
            self.report(cart, EventKind::Collided(self.trains[other].lead().cart));
        }
    }

    /// The nose of train `id` has met train `target`.
    pub(crate) fn collide(&mut self, id: TrainId, target: TrainId) {
        self.catch_up(id);
        let (striker, other) = (&self.trains[id], &self.trains[target]);
        let Some(Ahead { same_way, .. }) = striker.ahead(other, self.now) else {
            return self.replan(id);
        };
        let other_speed =
            if other.is_held() { 0.0 } else { other.speed_after(other.elapsed(self.now)) };
        if id != target && other_speed == 0.0 && self.couples_on_contact(striker, other) {
            return self.couple_on_contact(id, target);
        }
        let closing = striker.speed - other_speed * other.near_rate(same_way);
        // Between its steps, a stepped train stands still for those that the clock moves.
        let yields = other.is_free() || !striker.is_free();
        let receding = if yields { striker.speed - closing } else { 0.0 };
        let presses = id == target || (closing < PARTING_SPEED && receding <= PARTING_SPEED);
        if presses && id != target && other_speed == 0.0 {
            self.shove(id, target, same_way);
        }
        if presses || self.trains[id].is_wedged(self.now) {
            self.trains[id].lean();
        } else if closing < PARTING_SPEED {
            let striker = &mut self.trains[id];
            striker.speed = striker.speed.min(receding - PARTING_SPEED);
        } else {
            self.exchange(id, target, same_way, yields);
        }
        self.replan(id);
    }

    /// Starts a still train that another presses on, if the two would move as one.
    fn shove(&mut self, id: TrainId, target: TrainId, same_way: bool) {
        let (striker, other) = (&self.trains[id], &self.trains[target]);
        let force = striker.plan.acceleration * striker.mass();
        if force <= 0.0 || other.is_held() || other.leaning || other.plan.rolling {
            return;
        }
        let (rules, velocity) = (self.track.rules, if same_way { SHOVE } else { -SHOVE });
        let mut moved = self.draft(target);
        moved.set_velocity(velocity, &rules);
        if force + moved.resistance(&self.track) > 0.0 {
            self.catch_up(target);
            self.trains[target].set_velocity(velocity, &rules);
            self.replan(target);
        }
    }

    /// An elastic collision along the striker's axis.
    fn exchange(&mut self, id: TrainId, target: TrainId, same_way: bool, yields: bool) {
        let other = &self.trains[target];
        let struck = if same_way { &other.cars[0] } else { other.lead() };
        self.report(self.trains[id].lead().cart, EventKind::Collided(struck.cart));
        let (rules, speed, mass) =
            (self.track.rules, self.trains[id].speed, self.trains[id].mass());
        let (mut after, mut receding) = (-speed, 0.0);
        if !self.trains[target].is_held() {
            self.catch_up(target);
            let (other, sign) = (&mut self.trains[target], if same_way { 1.0 } else { -1.0 });
            let (other_speed, other_mass) = (sign * other.speed, other.mass());
            let total = mass + other_mass;
            after = ((mass - other_mass) * speed + 2.0 * other_mass * other_speed) / total;
            let other_after = ((other_mass - mass) * other_speed + 2.0 * mass * speed) / total;
            other.set_velocity(sign * other_after, &rules);
            if yields {
                receding = other.speed * other.near_rate(other_after > 0.0);
            }
            self.replan(target);
        }
        // Speed limits and slack can leave the two ends closing still.
        let (striker, most) = (&mut self.trains[id], receding - PARTING_SPEED);
        striker.set_velocity(after.min(most), &rules);
        if most < 0.0 {
            striker.speed = striker.speed.max(-most / striker.tail_rate());
        }
    }
}

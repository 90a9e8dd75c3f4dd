//! The room that a carriage takes on the track, and keeps from its neighbours in the train.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use keel_model::{Uuid, Vec3};
use keel_rails::{MAX_OVERHANG, MAX_SPACING, RailError, Rails};
use keel_voxel::ShapeKind;

use super::seat::Seat;
use crate::{Bounds, Content, vessel::Vessel};

/// How far a bare cart reaches from its centre.
pub(super) const CART_OVERHANG: f64 = 0.5;
/// Half of the least gap between two bodies of a train.
const MARGIN: f64 = 0.2;
/// Lengths are whole numbers of these, so that rounding does not keep changing them.
const GRAIN: f64 = 1.0 / 64.0;

/// A carriage's end over one bogie, measured from that bogie's centre.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    bogie: Uuid,
    /// How far the body reaches on straight track.
    overhang: f64,
    /// Its share of the link to its neighbour.
    clearance: f64,
}

impl Fit {
    pub fn of(
        vessel: &Vessel,
        seat: &Seat,
        bogies: &[Uuid],
        rails: &Rails,
        content: &dyn Content,
    ) -> Vec<Self> {
        let solid = vessel.body(ShapeKind::Collision, content).hull.bounds();
        let Bounds { min, max } =
            solid.map_or(Bounds::of_point(Vec3::zeros()), |it| Bounds::from(it).placed(&seat.0));
        let (wheelbase, ends) = match *bogies {
            [first, second] => (rails.spacing(first, second).unwrap_or(0.0), [-min.x, max.x]),
            _ => (0.0, [max.x.max(-min.x); 2]),
        };
        // Two bodies that meet at a corner each need their half width, and at the foot of a slope
        // their height times tan 22.5°.
        let swing = max.z.max(-min.z).max(max.y.max(-min.y) * (SQRT_2 - 1.0));
        // Across a corner the bogies are nearer each other, so each end reaches further.
        let slide = wheelbase * (1.0 - FRAC_1_SQRT_2) / 2.0;
        let fit = |(&bogie, end): (&Uuid, f64)| {
            let overhang = (end - wheelbase / 2.0).max(CART_OVERHANG);
            let reach = (overhang + swing).max(libm::hypot(overhang + slide, swing));
            let overhang = rounded(overhang).min(MAX_OVERHANG);
            Self { bogie, overhang, clearance: rounded(reach + MARGIN) }
        };
        bogies.iter().zip(ends).map(fit).collect()
    }
}

fn rounded(length: f64) -> f64 {
    (length / GRAIN).round() * GRAIN
}

/// Lengthens each link of a train that is too short for these ends, and has other trains and walls
/// meet them where they are. That last is refused if another train is within one already.
pub(super) fn fit_train(rails: &mut Rails, train: &[Uuid], ends: &[Fit]) -> Result<(), RailError> {
    for &[front, rear] in train.array_windows() {
        let [first, second] = [front, rear].map(|it| rails.record(it).and_then(|it| it.carrier()));
        if first == second {
            continue;
        }
        let share = |cart| {
            let end = ends.iter().find(|end| end.bogie == cart);
            end.map_or(CART_OVERHANG + MARGIN, |end| end.clearance)
        };
        let needed = (share(front) + share(rear)).min(MAX_SPACING);
        if rails.spacing(front, rear)? < needed - GRAIN {
            rails.set_spacing(front, rear, needed)?;
        }
    }
    ends.iter().map(|end| rails.set_overhang(end.bogie, end.overhang)).fold(Ok(()), Result::and)
}

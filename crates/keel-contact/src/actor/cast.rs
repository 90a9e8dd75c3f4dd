//! A straight move among solids.

use keel_model::Vec3;

use super::{
    EPSILON, face_rank,
    solids::{Solid, Solids},
    supports,
};
use crate::{Halt, budget::Meter};

/// More than the rounding of a gap.
const NOISE: f64 = 1e-9;

/// Where a straight move meets a solid.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    /// How far it goes before it touches the face.
    pub distance: f64,
    pub normal: Vec3,
    /// How far it would go before it was too deep. Stops are ordered by this, as the hidden faces
    /// at a seam are then never first.
    entry: f64,
}

/// Moves a point among solids.
pub(super) struct Caster<'a> {
    pub solids: &'a Solids,
    pub meter: &'a mut Meter,
    /// A move that stays this shallow in a solid only touches it.
    pub tolerance: f64,
}

impl<'a> Caster<'a> {
    /// A caster that allows the overlaps that the actor starts in, and no deeper ones.
    #[inline]
    pub fn new(solids: &'a Solids, meter: &'a mut Meter) -> Self {
        Self { solids, meter, tolerance: EPSILON.max(solids.start_depth + 1e-12) }
    }

    /// The first stop within `length` along the unit `direction`.
    pub fn cast(&mut self, from: Vec3, direction: Vec3, length: f64) -> Result<Option<Stop>, Halt> {
        let order = |stop: &Stop| (stop.entry, face_rank(stop.normal), stop.distance);
        let mut first = None;
        self.solids.each(self.meter, |solid| {
            if let Some(stop) = solid.stop(from, direction, length, self.tolerance)
                && first.is_none_or(|first| order(&stop) < order(&first))
            {
                first = Some(stop);
            }
        })?;
        Ok(first)
    }

    /// How far below `from` a face supports the actor, if that is the first within `reach`.
    pub fn drop_to_support(&mut self, from: Vec3, reach: f64) -> Result<Option<f64>, Halt> {
        let stop = self.cast(from, -Vec3::y(), reach)?;
        Ok(stop.filter(|stop| supports(stop.normal)).map(|stop| stop.distance))
    }
}

impl Solid<'_> {
    /// The slab test (Kay and Kajiya, 1986) against this solid shrunk by `tolerance`.
    #[inline(always)]
    pub fn stop(&self, from: Vec3, direction: Vec3, length: f64, tolerance: f64) -> Option<Stop> {
        // The extra length makes up for the shrinking, so a square face stops all that passes it.
        let length = length + EPSILON;
        let (mut entry, mut exit, mut face) = (f64::MIN, length, None);
        for (axis, &[lo, hi]) in self.axes.iter().zip(self.spans) {
            let (start, rate) = (axis.normal.dot(&from), axis.normal.dot(&direction));
            let (gap, far) =
                if rate > 0.0 { (lo - start, hi - start) } else { (start - hi, start - lo) };
            let speed = rate.abs();
            if gap + tolerance >= speed * length || far <= tolerance {
                return None;
            }
            if speed > 0.0 {
                let (enters, leaves) = ((gap + tolerance) / speed, (far - tolerance) / speed);
                exit = if leaves < exit { leaves } else { exit };
                if enters > entry {
                    (entry, face) = (enters, Some((axis, gap, rate)));
                }
            }
        }
        // A face far behind is the last one entered only if the move leaves a face it started on.
        let (axis, gap, rate) =
            face.filter(|&(_, gap, _)| entry < exit && gap + tolerance > -NOISE)?;
        let distance = gap / rate.abs();
        let distance = if distance < EPSILON { 0.0 } else { distance };
        Some(Stop { distance, normal: (axis.normal * -rate.signum()).add_scalar(0.0), entry })
    }
}

//! The geometry of one rail.

use keel_model::Vec3;
use keel_voxel::BlockPos;

use super::Track;
use crate::{
    RailShape, Side,
    units::{BLOCK, DIAGONAL, Length, SLOPE},
};

/// One way through one rail, from the middle of an edge to the middle of another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passage {
    pub pos: BlockPos,
    pub from: Side,
    pub to: Side,
    /// 1 uphill, -1 downhill.
    pub rise: i8,
    /// A corner in a staircase of corners is cut. Any other turn goes by the centre.
    pub cut: bool,
}

impl Passage {
    pub fn length(&self) -> Length {
        match (self.rise, self.cut) {
            (0, false) => BLOCK,
            (0, true) => DIAGONAL,
            _ => SLOPE,
        }
    }

    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, rise: -self.rise, ..self }
    }

    /// The point so far along, and the unit direction there. Beyond its ends it goes straight on.
    pub fn point(&self, along: Length) -> (Vec3, Vec3) {
        let floor = Vec3::from(self.pos.to_array().map(f64::from)) + Vec3::new(0.5, 0.0, 0.5);
        let edge = |side: Side, high: bool| side.vector() / 2.0 + Vec3::y() * f64::from(high);
        let (start, end) = (edge(self.from, self.rise < 0), edge(self.to, self.rise > 0));
        let fraction = along as f64 / self.length() as f64;
        if self.cut || self.rise != 0 {
            return (floor + (start + (end - start) * fraction), (end - start).normalize());
        }
        let direction = if fraction < 0.5 { self.from.opposite() } else { self.to }.vector();
        (floor + direction * (fraction - 0.5), direction)
    }
}

impl Track {
    /// `None` unless there is a rail at `pos` that leads to both sides.
    pub fn passage(&self, pos: BlockPos, from: Side, to: Side) -> Option<Passage> {
        let rail = &self.cell(pos)?.rail;
        let shape = rail.shape;
        if from == to || !shape.leads_to(from) || !shape.leads_to(to) {
            return None;
        }
        let cut = match shape {
            RailShape::Corner(first) if !rail.is_junction() => [from, to].iter().any(|side| {
                self.cell(side.beyond(pos, 0)).is_some_and(|next| {
                    next.rail.shape == RailShape::Corner(first.opposite())
                        && !next.rail.is_junction()
                })
            }),
            _ => false,
        };
        let rise = (shape.height_at(to) - shape.height_at(from)) as i8;
        Some(Passage { pos, from, to, rise, cut })
    }
}

//! The shape that a newly placed rail takes.

use keel_voxel::BlockPos;

use super::Track;
use crate::{Rail, RailKind, RailShape, Side};

/// What lies to one side of the new rail.
#[derive(Clone, Copy, PartialEq)]
enum Neighbour {
    None,
    /// A rail that does not lead here.
    Passing,
    /// One that leads here at this height.
    Level,
    /// A straight one block down, which will lead here once it is a slope.
    Lower,
    /// One that leads here one block up.
    Higher,
}

impl Track {
    pub fn placement(&self, pos: BlockPos, kind: RailKind, facing: Side) -> Vec<(BlockPos, Rail)> {
        let bends = match &kind {
            RailKind::Custom(key) => self.catalog.rail(key).is_none_or(|custom| custom.bends),
            kind => *kind == RailKind::Standard,
        };
        let around = Side::ALL.map(|side| self.neighbour(pos, side));
        let shape =
            bends.then(|| bent(around)).flatten().unwrap_or_else(|| straight(around, facing));
        let raised =
            shape.sides().filter(|&side| around[side as usize] == Neighbour::Lower).map(|side| {
                let lower = side.beyond(pos, -1);
                let shape = RailShape::Slope(side.opposite());
                (lower, Rail { shape, ..self.cells[&lower].rail.clone() })
            });
        std::iter::once((pos, Rail::new(kind, shape))).chain(raised).collect()
    }

    fn neighbour(&self, pos: BlockPos, side: Side) -> Neighbour {
        let meets = |up| self.meeting(side.beyond(pos, up), side.opposite()).is_some();
        if meets(0) {
            Neighbour::Level
        } else if meets(1) {
            Neighbour::Higher
        } else if self.shape(side.beyond(pos, -1)) == Some(RailShape::straight(side)) {
            Neighbour::Lower
        } else if (-1..=1).any(|up| self.cell(side.beyond(pos, up)).is_some()) {
            Neighbour::Passing
        } else {
            Neighbour::None
        }
    }
}

/// A corner, tee or cross, which are level.
fn bent(around: [Neighbour; 4]) -> Option<RailShape> {
    let joins = |side: &Side| matches!(around[*side as usize], Neighbour::Level | Neighbour::Lower);
    let climbs = |side: Side| around[side.opposite() as usize] == Neighbour::Higher;
    match Side::ALL.into_iter().filter(joins).collect::<Vec<_>>()[..] {
        [first, second] if second != first.opposite() && !climbs(first) && !climbs(second) => {
            RailShape::joining(first, second)
        }
        [_, _, _] => {
            Side::ALL.into_iter().find(|side| !joins(&side.opposite())).map(RailShape::Tee)
        }
        [_, _, _, _] => Some(RailShape::Cross),
        _ => None,
    }
}

/// The straight or slope that joins the most, and failing that points at the most.
fn straight(around: [Neighbour; 4], facing: Side) -> RailShape {
    let score = |side: Side| -> u8 {
        let worth = |side: Side| match around[side as usize] {
            Neighbour::None => 0,
            Neighbour::Passing => 1,
            _ => 3,
        };
        worth(side) + worth(side.opposite())
    };
    let along = if score(facing.right()) > score(facing) { facing.right() } else { facing };
    [along, along.opposite()]
        .into_iter()
        .find(|&side| around[side as usize] == Neighbour::Higher)
        .map_or(RailShape::straight(along), RailShape::Slope)
}

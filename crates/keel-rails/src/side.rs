use keel_model::Vec3;
use keel_voxel::{BlockPos, Direction};

/// A side of a block, or the compass direction that leads to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// -Z.
    North,
    /// +X.
    East,
    /// +Z.
    South,
    /// -X.
    West,
}

impl Side {
    /// All four, clockwise from above. `side as usize` is a side's place here.
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    /// A quarter turn clockwise.
    pub const fn right(self) -> Self {
        Self::ALL[(self as usize + 1) % 4]
    }

    /// A half turn.
    pub const fn opposite(self) -> Self {
        self.right().right()
    }

    /// A quarter turn anticlockwise.
    pub const fn left(self) -> Self {
        self.opposite().right()
    }

    /// The same direction among all six.
    pub const fn direction(self) -> Direction {
        [Direction::North, Direction::East, Direction::South, Direction::West][self as usize]
    }

    /// `None` for up and down.
    pub fn of(direction: Direction) -> Option<Self> {
        Self::ALL.into_iter().find(|side| side.direction() == direction)
    }

    /// The side towards which `vector` points most.
    pub fn nearest(vector: Vec3) -> Self {
        match (vector.x.abs() >= vector.z.abs(), vector.x >= 0.0, vector.z >= 0.0) {
            (true, true, _) => Self::East,
            (true, false, _) => Self::West,
            (false, _, true) => Self::South,
            (false, _, false) => Self::North,
        }
    }

    /// The unit vector.
    pub fn vector(self) -> Vec3 {
        Vec3::from(self.direction().offset().map(f64::from))
    }

    /// The block on this side of `pos`, and so much higher.
    pub(crate) const fn beyond(self, pos: BlockPos, up: i32) -> BlockPos {
        pos.neighbour(self.direction()).moved([0, up, 0])
    }
}

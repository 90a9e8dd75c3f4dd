use std::ops::Mul;

/// One of the six ways along the axes, in the order in which vanilla lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    /// -Y.
    Down,
    /// +Y.
    Up,
    /// -Z.
    North,
    /// +Z.
    South,
    /// -X.
    West,
    /// +X.
    East,
}

impl Direction {
    /// All six.
    pub const ALL: [Self; 6] =
        [Self::Down, Self::Up, Self::North, Self::South, Self::West, Self::East];

    /// The step to the next block.
    #[inline]
    pub const fn offset(self) -> [i32; 3] {
        [[0, -1, 0], [0, 1, 0], [0, 0, -1], [0, 0, 1], [-1, 0, 0], [1, 0, 0]][self as usize]
    }

    /// The direction whose [`offset`](Self::offset) this is.
    pub fn from_offset(offset: [i32; 3]) -> Option<Self> {
        Self::ALL.into_iter().find(|direction| direction.offset() == offset)
    }

    /// The other way along the same axis.
    #[inline]
    pub const fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// As block states spell it.
    pub const fn name(self) -> &'static str {
        ["down", "up", "north", "south", "west", "east"][self as usize]
    }

    /// The direction with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|direction| direction.name() == name)
    }
}

/// One of the 24 rotations that take the block grid onto itself.
///
/// `second * first` is `first` followed by `second`, and `rotation * direction` turns a direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CubeRotation {
    /// Where +X, +Y and +Z go.
    axes: [Direction; 3],
}

impl CubeRotation {
    /// No rotation.
    pub const IDENTITY: Self = Self { axes: [Direction::East, Direction::Up, Direction::South] };

    /// The rotation that takes east and up to these, if they are at right angles.
    pub fn new(east: Direction, up: Direction) -> Option<Self> {
        let ([a, b, c], [x, y, z]) = (east.offset(), up.offset());
        let south = Direction::from_offset([b * z - c * y, c * x - a * z, a * y - b * x])?;
        Some(Self { axes: [east, up, south] })
    }

    /// All 24.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let with_up = |up| Direction::ALL.into_iter().filter_map(move |east| Self::new(east, up));
        Direction::ALL.into_iter().flat_map(with_up)
    }

    /// So many quarter turns about +Y. One takes east to north.
    pub fn yaw(quarters: i32) -> Self {
        let quarter = Self { axes: [Direction::North, Direction::Up, Direction::East] };
        (0..quarters.rem_euclid(4)).fold(Self::IDENTITY, |turned, _| quarter * turned)
    }

    /// The rotation that undoes this one.
    pub fn inverse(self) -> Self {
        // Every order of a cube rotation divides twelve.
        (1..11).fold(self, |power, _| power * self)
    }

    /// Turns a whole-number vector. Coordinates wrap at the ends of `i32`.
    #[inline]
    pub fn turn(self, vector: [i32; 3]) -> [i32; 3] {
        let mut turned = [0; 3];
        for (direction, length) in self.axes.into_iter().zip(vector) {
            for (sum, unit) in turned.iter_mut().zip(direction.offset()) {
                *sum += length.wrapping_mul(unit);
            }
        }
        turned
    }
}

impl Mul<Direction> for CubeRotation {
    type Output = Direction;

    #[inline]
    fn mul(self, direction: Direction) -> Direction {
        let turned = self.axes[[1, 2, 0][direction as usize / 2]];
        if direction as usize % 2 == 1 { turned } else { turned.opposite() }
    }
}

impl Mul for CubeRotation {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        Self { axes: first.axes.map(|direction| self * direction) }
    }
}

use keel_voxel::Key;

use crate::Side;

/// One block of track.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rail {
    /// What it does to a cart.
    pub kind: RailKind,
    /// Where it leads.
    pub shape: RailShape,
    /// Whether it has redstone power.
    pub powered: bool,
}

impl Rail {
    /// A rail without power.
    pub const fn new(kind: RailKind, shape: RailShape) -> Self {
        Self { kind, shape, powered: false }
    }

    /// Whether a cart's way through is decided as it arrives.
    pub(crate) fn is_junction(&self) -> bool {
        matches!(self.shape, RailShape::Tee(_) | RailShape::Cross)
            || matches!(self.kind, RailKind::Custom(_))
    }
}

/// What a rail does to a cart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RailKind {
    /// Nothing.
    Standard,
    /// Drives it when on, and brakes it when off.
    Powered,
    /// Reports it, for the host to give a signal.
    Detector,
    /// Reports it, for the host to act on it.
    Activator,
    /// Reports it, asks the [`RailHook`](crate::RailHook) where it goes, and drives it as the
    /// [`Catalog`](crate::Catalog) says.
    Custom(Key),
}

/// Which sides of its block a rail leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RailShape {
    /// Straight and level.
    NorthSouth,
    /// Straight and level.
    EastWest,
    /// Straight, and one block higher at this side.
    Slope(Side),
    /// Joins this side to the next one clockwise: `Corner(North)` joins north and east.
    Corner(Side),
    /// Has its stem at this side. A cart from the stem turns left, or right if the rail has power.
    Tee(Side),
    /// Two straights.
    Cross,
}

impl RailShape {
    /// The level straight that leads to `side`.
    pub const fn straight(side: Side) -> Self {
        match side {
            Side::North | Side::South => Self::NorthSouth,
            Side::East | Side::West => Self::EastWest,
        }
    }

    /// The straight or corner that joins two sides, if they differ.
    pub fn joining(first: Side, second: Side) -> Option<Self> {
        match second {
            _ if second == first => None,
            _ if second == first.right() => Some(Self::Corner(first)),
            _ if second == first.left() => Some(Self::Corner(second)),
            _ => Some(Self::straight(first)),
        }
    }

    /// Whether a cart can enter and leave by `side`.
    pub fn leads_to(self, side: Side) -> bool {
        match self {
            Self::NorthSouth | Self::EastWest => self == Self::straight(side),
            Self::Slope(high) => side == high || side == high.opposite(),
            Self::Corner(first) => side == first || side == first.right(),
            Self::Tee(stem) => side != stem.opposite(),
            Self::Cross => true,
        }
    }

    /// The sides that it leads to, in the order of [`Side::ALL`].
    pub fn sides(self) -> impl Iterator<Item = Side> {
        Side::ALL.into_iter().filter(move |&side| self.leads_to(side))
    }

    /// Where a cart leaves that came in by `entry`, which must be one of the [`sides`](Self::sides).
    pub fn exit(self, entry: Side, powered: bool) -> Side {
        match self {
            Self::Corner(first) if entry == first => first.right(),
            Self::Corner(first) => first,
            Self::Tee(stem) => {
                let heading = stem.opposite();
                let selected = if powered { heading.right() } else { heading.left() };
                match entry {
                    _ if entry == stem => selected,
                    _ if entry == selected => stem,
                    _ => entry.opposite(),
                }
            }
            _ => entry.opposite(),
        }
    }

    /// How far above its block's floor the rail meets `side`.
    pub(crate) fn height_at(self, side: Side) -> i32 {
        i32::from(self == Self::Slope(side))
    }

    pub(crate) fn first_side(self) -> Side {
        self.sides().next().expect("every shape has two sides or more")
    }
}

use keel_voxel::{Key, Registry, Shape, ShapeKind, StateId};

/// What a registry knows of a state besides its name. Whatever it does not supply is reported as
/// missing, never guessed. When an answer changes, so must [`Frame::registry`](crate::Frame).
pub trait BlockFacts: Registry {
    /// The tags that the state's block has.
    fn tags(&self, _state: StateId) -> &[Key] {
        &[]
    }

    /// How the state affects movement. One with a number that is not finite counts as `None`.
    fn physics(&self, _state: StateId) -> Option<Physics> {
        None
    }

    /// One of the state's two shapes.
    fn state_shape(&self, _state: StateId, _kind: ShapeKind) -> StateShape<'_> {
        StateShape::Unavailable
    }
}

/// What a state alone says of a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StateShape<'a> {
    /// The host does not know it.
    Unavailable,
    /// Every block of the state has this one.
    Fixed(&'a Shape),
    /// [`Source::shape_at`](crate::Source::shape_at) has it.
    PerCell,
}

/// How a state affects what moves on it or through it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Physics {
    /// The share of its speed that something sliding on it keeps.
    pub friction: f64,
    /// Multiplies speed along X and Z.
    pub horizontal_speed_factor: f64,
    /// Multiplies speed along Y.
    pub vertical_speed_factor: f64,
    /// How high its fluid stands in the block; 0 with none.
    pub fluid_height: f64,
    /// What it is to something inside it.
    pub flags: PhysicsFlags,
    /// What it does to something that touches it.
    pub surface: SurfaceResponse,
}

impl Physics {
    pub(crate) fn is_finite(&self) -> bool {
        [self.friction, self.horizontal_speed_factor, self.vertical_speed_factor, self.fluid_height]
            .into_iter()
            .all(f64::is_finite)
    }
}

/// What a block is to something inside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct PhysicsFlags {
    pub climbable: bool,
    pub water: bool,
    pub lava: bool,
    pub cobweb: bool,
    pub powder_snow: bool,
    pub scaffolding: bool,
    pub passable: bool,
}

/// Which special surface a block has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum SurfaceResponse {
    #[default]
    None,
    Slime,
    Bed,
    Honey,
    SoulSand,
    BubbleUp,
    BubbleDown,
}

/// A canonical name without its properties.
pub(crate) fn identifier(name: &str) -> &str {
    name.split_once('[').map_or(name, |(block, _)| block)
}

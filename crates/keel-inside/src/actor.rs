use crate::{Aabb, InputError, geometry::DEFLATION};

/// The size of an actor's box, which stands upright on its position and is centred on X and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    width: f32,
    height: f32,
}

impl Body {
    /// The largest width or height. It bounds the cells that one movement can offer.
    pub const MAX_SIDE: f32 = 64.0;

    /// A body of this size, in blocks.
    #[inline]
    pub fn new(width: f32, height: f32) -> Result<Self, InputError> {
        let fits = |side: f32| f64::from(side) > 2.0 * DEFLATION && side <= Self::MAX_SIDE;
        match [width, height].into_iter().find(|&side| !fits(side)) {
            Some(side) => Err(InputError::Size(side)),
            None => Ok(Self { width, height }),
        }
    }

    /// The size along X and along Z.
    #[inline]
    pub fn width(self) -> f32 {
        self.width
    }

    /// The size along Y.
    #[inline]
    pub fn height(self) -> f32 {
        self.height
    }

    /// The box, relative to the feet.
    #[inline]
    pub(crate) fn extent(self) -> Aabb {
        let radius = f64::from(self.width / 2.0);
        Aabb { min: [-radius, 0.0, -radius], max: [radius, self.height.into(), radius] }
    }
}

/// All that a sweep, and so a shape provider, knows of the entity that moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Actor {
    /// The host's name for the entity, such as its UUID.
    pub id: u128,
    /// The host's own count of that name's lives, if it reuses names.
    pub generation: u64,
    /// The entity's type, as the host numbers it.
    pub kind: u32,
    /// Its size.
    pub body: Body,
    /// How far it has fallen, which decides the shape of powder snow.
    pub fall_distance: f64,
    /// Whether it crouches.
    pub sneaking: bool,
}

impl Actor {
    /// An actor whose other facts are zero.
    #[inline]
    pub fn new(id: u128, body: Body) -> Self {
        Self { id, generation: 0, kind: 0, body, fall_distance: 0.0, sneaking: false }
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        (self.id, self.generation) == (other.id, other.generation)
    }
}

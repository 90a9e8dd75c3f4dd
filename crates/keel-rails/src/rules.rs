use keel_model::Vec3;

use crate::{MAX_CARS, MAX_SPACING, RailError, error::in_range};

/// An acceleration that takes the place of friction while a cart is slower than some speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drive {
    /// In blocks/s² along the way that the cart is going, so a brake is negative. Within ±1,000.
    pub acceleration: f64,
    /// In blocks/s, up to 1,000.
    pub below_speed: f64,
}

impl Drive {
    /// Leaves a cart to friction.
    pub const NONE: Self = Self { acceleration: 0.0, below_speed: 0.0 };

    pub(crate) fn check(self) -> Result<(), RailError> {
        in_range("an acceleration", self.acceleration, -Rules::MOST, Rules::MOST)?;
        in_range("a drive's speed", self.below_speed, 0.0, Rules::MOST)
    }
}

/// The numbers of motion, in blocks and seconds. None is negative or over 1,000.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    /// The top speed on rail.
    pub max_speed: f64,
    /// A cart that slows to this on the level stops. At least 0.001.
    pub rest_speed: f64,
    /// How fast a coasting cart slows.
    pub friction: f64,
    /// What a slope adds downhill, and takes uphill.
    pub slope: f64,
    /// The acceleration under [`Control::Forward`](crate::Control::Forward).
    pub rider_forward: f64,
    /// The deceleration under [`Control::Brake`](crate::Control::Brake).
    pub rider_brake: f64,
    /// What burning fuel does to every car of its train.
    pub furnace: Drive,
    /// Powered rail with power.
    pub powered_on: Drive,
    /// Powered rail without.
    pub powered_off: Drive,
    /// A train slower than this couples to a still one that it meets.
    pub coupling_speed: f64,
    /// The most cars that such a meeting may join.
    pub coupling_cars: usize,
    /// From centre to centre of coupled cars, once the slack is drawn out. At least 1.
    pub spacing: f64,
    /// Off rail.
    pub gravity: f64,
    /// Off rail and on the ground, the deceleration for each block/s of level speed.
    pub ground_drag: f64,
}

impl Rules {
    /// The numbers that `docs/rails.md` lists.
    pub const DEFAULT: Self = Self {
        max_speed: 10.0,
        rest_speed: 0.025,
        friction: 0.4,
        slope: 2.45,
        rider_forward: 4.0,
        rider_brake: 1.5,
        furnace: Drive { acceleration: 0.6, below_speed: 4.0 },
        powered_on: Drive { acceleration: 16.0, below_speed: 8.0 },
        powered_off: Drive { acceleration: -12.0, below_speed: 8.0 },
        coupling_speed: 4.0,
        coupling_cars: 4,
        spacing: 1.4,
        gravity: 9.81,
        ground_drag: 1.2,
    };

    /// How long one coal burns.
    pub const COAL: std::time::Duration = std::time::Duration::from_secs(180);

    pub(crate) const MOST: f64 = 1000.0;

    /// How far a derailed cart would go in `seconds` if nothing were in its way, and its velocity
    /// by then. The host cuts both short at what the cart hits, the ground included.
    pub fn fall(&self, velocity: Vec3, on_ground: bool, seconds: f64) -> (Vec3, Vec3) {
        let drag = if on_ground { self.ground_drag } else { 0.0 };
        let lost = -libm::expm1(-drag * seconds);
        let glide = if drag > 0.0 { lost / drag } else { seconds };
        let (mut moved, mut after) = (velocity * glide, velocity * (1.0 - lost));
        after.y = velocity.y - self.gravity * seconds;
        moved.y = (velocity.y + after.y) / 2.0 * seconds;
        (moved, after)
    }

    pub(crate) fn check(&self) -> Result<(), RailError> {
        for (name, value) in [
            ("max_speed", self.max_speed),
            ("friction", self.friction),
            ("slope", self.slope),
            ("rider_forward", self.rider_forward),
            ("rider_brake", self.rider_brake),
            ("coupling_speed", self.coupling_speed),
            ("gravity", self.gravity),
            ("ground_drag", self.ground_drag),
        ] {
            in_range(name, value, 0.0, Self::MOST)?;
        }
        in_range("rest_speed", self.rest_speed, 0.001, Self::MOST)?;
        in_range("spacing", self.spacing, 1.0, MAX_SPACING)?;
        in_range("coupling_cars", self.coupling_cars as f64, 0.0, MAX_CARS as f64)?;
        [self.furnace, self.powered_on, self.powered_off].into_iter().try_for_each(Drive::check)
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::DEFAULT
    }
}

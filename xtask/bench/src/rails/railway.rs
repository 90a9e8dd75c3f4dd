//! A grid of linked circuits, built alike for Keel and for the plain stepper.

use anyhow::Result;
use fastrand::Rng;
use keel_model::Uuid;
use keel_oracle::rails::{self as plain, Kind, Pos, Shape, Stepper, step};
use keel_rails::{CartType, Catalog, Rail, RailKind, RailShape, Rails, Rules, Side};
use keel_voxel::{BlockPos, Key};

/// A circuit's sides, clockwise from its north-west corner.
const SIDES: [i32; 4] = [160, 96, 160, 96];
const GAP: i32 = 9;
const CARTS_PER_CIRCUIT: usize = 8;
/// Two powered rails in this many keep a cart between 5 and 8 blocks/s.
const BOOST_EVERY: i32 = 48;

pub struct Railway {
    rails: Vec<(Pos, plain::Rail)>,
    /// Where each cart starts, the side behind it, and its speed.
    carts: Vec<(Pos, usize, f64)>,
}

impl Railway {
    pub fn new(seed: u64, carts: usize, moving: bool) -> Self {
        let mut railway = Self { rails: Vec::new(), carts: Vec::new() };
        let (mut rng, circuits) = (Rng::with_seed(seed), carts / CARTS_PER_CIRCUIT);
        for circuit in 0..circuits {
            let [x, z] =
                [circuit % circuits.isqrt(), circuit / circuits.isqrt()].map(|at| at as i32);
            railway.circuit([x * (SIDES[0] + GAP), 64, z * (SIDES[1] + GAP)], &mut rng);
        }
        railway.carts.iter_mut().for_each(|(_, _, speed)| *speed *= f64::from(moving));
        railway
    }

    /// Four corners, a hill, two detectors, a cross, and two tees on a link to the next circuit.
    fn circuit(&mut self, mut pos: Pos, rng: &mut Rng) {
        let mut next_cart = rng.i32(8..40);
        let (mut travelled, mut carts) = (0, 0);
        for (side, length) in [1_u8, 2, 3, 0].into_iter().zip(SIDES) {
            for along in 0..length {
                let shape = match (side, along) {
                    (_, 0) => Shape::Corner(side),
                    (1, 52..55) => Shape::Slope(1),
                    (1, 70..73) => Shape::Slope(3),
                    (2, 40) => Shape::Tee(1),
                    (0, 56) => Shape::Tee(3),
                    (3, 60) => Shape::Cross,
                    _ => Shape::Straight(side),
                };
                let kind = match (side, along % BOOST_EVERY) {
                    (_, 2 | 3) => Kind::Powered,
                    (0 | 2, 20) if along == 20 => Kind::Detector,
                    _ => Kind::Standard,
                };
                pos[1] -= i32::from(shape == Shape::Slope(3));
                // The tees' points lie so that carts keep to the circuit.
                self.rails.push((pos, plain::Rail { kind, shape, powered: kind == Kind::Powered }));
                if (side, along) == (2, 40) {
                    let link = plain::Rail {
                        kind: Kind::Standard,
                        shape: Shape::Straight(1),
                        powered: false,
                    };
                    self.rails.extend((1..GAP).map(|x| ([pos[0] + x, pos[1], pos[2]], link)));
                }
                let is_plain = shape == Shape::Straight(side) && kind == Kind::Standard;
                if is_plain && travelled >= next_cart && carts < CARTS_PER_CIRCUIT {
                    self.carts.push((pos, usize::from(side + 2) % 4, 7.0 + rng.f64()));
                    (carts, next_cart) = (carts + 1, next_cart + rng.i32(60..66));
                }
                pos = step(pos, side.into(), i32::from(shape == Shape::Slope(1)));
                travelled += 1;
            }
        }
    }

    pub fn rail_count(&self) -> usize {
        self.rails.len()
    }

    /// Cart `n` has the UUID `n`.
    pub fn for_keel(&self) -> Result<Rails> {
        let (mut catalog, minecart) = (Catalog::default(), Key::new("bench:minecart")?);
        catalog.add_cart_type(minecart.clone(), CartType::PLAIN)?;
        let mut rails = Rails::new(Rules::DEFAULT, catalog)?;
        let (block, side) =
            (|[x, y, z]: Pos| BlockPos::new(x, y, z), |side: u8| Side::ALL[usize::from(side)]);
        for &(pos, plain::Rail { kind, shape, powered }) in &self.rails {
            let shape = match shape {
                Shape::Straight(along) => RailShape::straight(side(along)),
                Shape::Slope(high) => RailShape::Slope(side(high)),
                Shape::Corner(first) => RailShape::Corner(side(first)),
                Shape::Tee(stem) => RailShape::Tee(side(stem)),
                Shape::Cross => RailShape::Cross,
            };
            let kind = match kind {
                Kind::Standard => RailKind::Standard,
                Kind::Powered => RailKind::Powered,
                Kind::Detector => RailKind::Detector,
            };
            rails.set_rail(block(pos), Rail { kind, shape, powered }, |_| false)?;
        }
        for (cart, &(pos, behind, speed)) in (0..).map(Uuid::from_u128).zip(&self.carts) {
            rails.add_cart(cart, &minecart, block(pos), Side::ALL[behind].opposite())?;
            rails.set_speed(cart, speed)?;
        }
        Ok(rails)
    }

    pub fn for_stepper(&self) -> Stepper {
        let mut stepper = Stepper::default();
        stepper.network.rails.extend(self.rails.iter().copied());
        self.carts.iter().for_each(|&(pos, behind, speed)| stepper.add(pos, behind, speed, false));
        stepper
    }
}

//! Random networks, and random things to do to them.

use fastrand::Rng;
use keel_model::{Bytes, Uuid, Vec3};
use keel_oracle::rails::{self as oracle, Kind, Network, Shape, step};
use keel_rails::{
    Approach, CartEnd, Control, NoHook, Pace, Rail, RailHook, RailKind, RailShape, Rails, Side,
    Spacing,
};
use keel_voxel::BlockPos;

use crate::scene::*;

/// A grid with some of its lines missing, and humps and dips in others. It lies across the
/// origin, where segments end.
pub fn network(rng: &mut Rng) -> Network {
    let (nodes, pitch) = [(8, 1), (6, 2), (4, 5), (4, 9), (3, 40)][rng.usize(..5)];
    let (mut network, mut sides) = (Network::default(), std::collections::BTreeMap::new());
    let walled = [0.8, 1.0][rng.usize(..2)];
    for [x, z] in (0..nodes * nodes).map(|node| [node / nodes, node % nodes]) {
        for side in [1, 2].into_iter().filter(|&side| [x, z][side - 1] + 1 < nodes) {
            if rng.f64() < 0.3 {
                continue;
            }
            let mut pos = [(x - 1) * pitch, 0, (z - 1) * pitch];
            sides.entry(pos).or_insert([false; 4])[side] = true;
            let bump = if pitch >= 5 { rng.i32(-1..=1) } else { 0 };
            let (first, last) =
                (rng.i32(1..=1.max(pitch / 2)), rng.i32(pitch / 2..pitch).max(pitch / 2 + 1));
            for along in 1..pitch {
                pos = step(pos, side, 0);
                let (shape, y) = match bump {
                    _ if bump == 0 || along < first || along > last => {
                        (Shape::Straight(side as u8), 0)
                    }
                    _ if along > first && along < last => (Shape::Straight(side as u8), bump),
                    _ if (along == first) == (bump == 1) => (Shape::Slope(side as u8), bump.min(0)),
                    _ => (Shape::Slope((side as u8 + 2) % 4), bump.min(0)),
                };
                network.rails.insert([pos[0], y, pos[2]], straight(rng, shape));
            }
            sides.entry(step(pos, side, 0)).or_insert([false; 4])[(side + 2) % 4] = true;
        }
    }
    for (pos, used) in sides {
        let has = |side: u8| used[usize::from(side % 4)];
        let first = (0..4).find(|&side| has(side) && !has(side + 3)).unwrap_or(0);
        let shape = match used.iter().filter(|&&used| used).count() {
            4 => Shape::Cross,
            3 => Shape::Tee((first + 1) % 4),
            2 if has(first + 1) => Shape::Corner(first),
            _ => Shape::Straight(first),
        };
        let rail = oracle::Rail { kind: Kind::Standard, shape, powered: rng.bool() };
        network
            .rails
            .insert(pos, if shape == Shape::Straight(first) { straight(rng, shape) } else { rail });
        if shape == Shape::Straight(first) && !has(first + 2) && pitch > 1 && rng.f64() < walled {
            network.walls.insert(step(pos, usize::from(first + 2) % 4, 0));
        }
    }
    network
}

fn straight(rng: &mut Rng, shape: Shape) -> oracle::Rail {
    let kind =
        [Kind::Powered, Kind::Detector].get(rng.usize(..7)).copied().unwrap_or(Kind::Standard);
    oracle::Rail { kind, shape, powered: rng.f64() < 0.93 }
}

pub fn places(network: &Network) -> Vec<BlockPos> {
    let mut places: Vec<_> =
        network.rails.keys().map(|&[x, y, z]| BlockPos::new(x, y, z)).collect();
    places.sort();
    places
}

pub fn build(network: &Network) -> Rails {
    let mut rails = empty();
    for pos in places(network) {
        let (rail, side) =
            (network.rails[&pos.to_array()], |side: u8| Side::ALL[usize::from(side)]);
        let shape = match rail.shape {
            Shape::Straight(along) => RailShape::straight(side(along)),
            Shape::Slope(high) => RailShape::Slope(side(high)),
            Shape::Corner(first) => RailShape::Corner(side(first)),
            Shape::Tee(stem) => RailShape::Tee(side(stem)),
            Shape::Cross => RailShape::Cross,
        };
        let kind =
            [RailKind::Standard, RailKind::Powered, RailKind::Detector][rail.kind as usize].clone();
        let is_solid = |pos: BlockPos| network.walls.contains(&pos.to_array());
        rails.set_rail(pos, Rail { kind, shape, powered: rail.powered }, is_solid).unwrap();
    }
    rails
}

/// Sends carts every way, impossible ones included.
pub struct Scatter;

impl RailHook for Scatter {
    fn next_direction(&mut self, approach: &Approach<'_>) -> Option<Side> {
        Side::ALL.get((approach.cart.as_u128() as usize + approach.entry as usize) % 6).copied()
    }
}

/// A busy network, and a source of things to do to it.
#[derive(Clone)]
pub struct Yard {
    pub rails: Rails,
    pub places: Vec<BlockPos>,
    pub rng: Rng,
}

impl Yard {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let network = network(&mut rng);
        let mut yard = Self { rails: build(&network), places: places(&network), rng };
        yard.places.push(at(0));
        for _ in 0..3 {
            let pos = yard.place();
            if let Some(rail) = yard.rails.rail(pos).cloned() {
                let custom = Rail { kind: RailKind::Custom(key("booster")), ..rail };
                yard.rails
                    .set_rail(pos, custom, |pos| network.walls.contains(&pos.to_array()))
                    .unwrap();
            }
        }
        for number in 0..yard.rng.u128(4..24) {
            yard.add_cart(Uuid::from_u128(number));
            yard.handle_cart();
        }
        yard
    }

    fn place(&mut self) -> BlockPos {
        self.places[self.rng.usize(..self.places.len())]
    }

    fn cart(&mut self) -> Uuid {
        self.rng.choice(self.rails.carts()).unwrap_or_default()
    }

    fn add_cart(&mut self, cart: Uuid) {
        let (pos, other) = (self.place(), self.cart());
        let (rails, rng) = (&mut self.rails, &mut self.rng);
        let kind = key(["cart", "cart", "furnace", "heavy"][rng.usize(..4)]);
        let added = match rng.u8(..5) {
            0 => rails.add_coupled(cart, &kind, other, CartEnd::Back, 1.0 + 2.0 * rng.f64()),
            _ => rails.add_cart(cart, &kind, pos, Side::ALL[rng.usize(..4)]),
        };
        if added.is_ok() {
            rails.set_payload(cart, Bytes::copy_from_slice(cart.as_bytes())).unwrap();
            rails.set_speed(cart, f64::from(rng.u8(..3).min(1)) * rng.f64() * 10.0).unwrap();
        }
    }

    /// Does something to a cart. Many such requests are refused.
    pub fn handle_cart(&mut self) {
        let (cart, other, pos) = (self.cart(), self.cart(), self.place());
        let (rails, rng) = (&mut self.rails, &mut self.rng);
        let velocity = Vec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 10.0;
        _ = match rng.u8(..12) {
            0 | 1 => rails.set_control(
                cart,
                [Control::Forward, Control::Coast, Control::Brake][rng.usize(..3)],
            ),
            2 => rails.set_control(cart, Control::Forward),
            3 | 4 => rails.add_fuel(cart, TICK * rng.u32(..900)),
            5 => rails.push(cart, velocity),
            6 => rails.couple(cart, other, Spacing::Blocks(1.0 + 3.0 * rng.f64())),
            7 => rails.uncouple(cart, rails.train(cart).first().copied().unwrap_or(other)),
            8 => rails.set_pace(cart, [Pace::Free, Pace::Stepped, Pace::Paused][rng.usize(..3)]),
            9 => rails.set_power(pos, rng.bool()),
            _ => {
                let position = Vec3::from(pos.to_array().map(f64::from))
                    + Vec3::new(rng.f64(), 0.0, rng.f64());
                rails
                    .move_derailed(cart, position, velocity)
                    .and_then(|()| rails.rejoin(cart).map(drop))
            }
        };
    }

    /// Changes the track, as often as not at a cart.
    pub fn edit_track(&mut self) {
        let (cart, pos) = (self.cart(), self.place());
        let (rails, rng) = (&mut self.rails, &mut self.rng);
        let pos = rails.cart(cart).filter(|_| rng.bool()).map_or(pos, |state| state.place.block());
        let side = Side::ALL[rng.usize(..4)];
        let beside = pos.neighbour(side.direction()).moved([0, rng.i32(-1..=1), 0]);
        let shape = [RailShape::Corner, RailShape::Slope, RailShape::Tee, RailShape::straight]
            [rng.usize(..4)](side);
        match rng.u8(..6) {
            0 => drop(rails.remove_rail(pos)),
            1 => drop(rails.place_rail(pos, RailKind::Standard, side, |_| false)),
            2 => drop(rails.place_rail(beside, RailKind::Detector, side, |_| true)),
            3 => rails.set_rail(pos, Rail::new(RailKind::Standard, shape), |_| true).unwrap(),
            4 => rails.set_solid(beside, rng.bool()),
            _ => drop(rails.set_watched(pos, rng.bool())),
        }
    }

    /// Lets a tick pass, and steps each stepped train.
    pub fn tick(&mut self) {
        self.rails.advance(TICK, &mut Scatter);
        let rails = &self.rails;
        let leads =
            |&cart: &Uuid| state(rails, cart).pace == Pace::Stepped && rails.train(cart)[0] == cart;
        for cart in Vec::from_iter(rails.carts().into_iter().filter(leads)) {
            self.rails.preview(cart, 1.0, &mut NoHook).unwrap();
            let stride = self.rails.stride(cart, TICK, &mut Scatter).unwrap();
            assert_eq!(self.rails.commit(cart, TICK, 1.0, &mut Scatter), Ok(stride));
        }
    }
}

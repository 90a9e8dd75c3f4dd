//! Small worlds, built briefly.

use std::{collections::BTreeMap, ops::Range, time::Duration};

use keel_model::{Uuid, Vec3};
use keel_rails::{
    CartState, CartType, Catalog, Drive, Event, EventKind, NoHook, Rail, RailBehaviour, RailKind,
    RailShape, Rails, RecordKey, Rules, Side,
};
use keel_voxel::{BlockPos, Key};

pub const TICK: Duration = Duration::from_millis(50);
pub const A: Uuid = Uuid::from_u128(1);
pub const B: Uuid = Uuid::from_u128(2);
pub const C: Uuid = Uuid::from_u128(3);

pub fn key(path: &str) -> Key {
    Key::new(&format!("game:{path}")).unwrap()
}

pub fn catalog() -> Catalog {
    let mut catalog = Catalog::default();
    let heavy = CartType { mass: 3.0, ..CartType::CHEST };
    for (name, kind) in
        [("cart", CartType::PLAIN), ("furnace", CartType::FURNACE), ("heavy", heavy)]
    {
        catalog.add_cart_type(key(name), kind).unwrap();
    }
    let on = Drive { acceleration: 5.0, below_speed: 9.0 };
    catalog.add_rail(key("booster"), RailBehaviour { on, off: Drive::NONE, bends: false }).unwrap();
    catalog
}

pub fn empty() -> Rails {
    Rails::new(Rules::DEFAULT, catalog()).unwrap()
}

pub fn at(x: i32) -> BlockPos {
    BlockPos::new(x, 0, 0)
}

pub fn set(rails: &mut Rails, [x, y, z]: [i32; 3], shape: RailShape) {
    rails
        .set_rail(BlockPos::new(x, y, z), Rail::new(RailKind::Standard, shape), |_| false)
        .unwrap();
}

pub fn lay(rails: &mut Rails, along: Range<i32>, kind: RailKind, powered: bool) {
    for x in along {
        let rail = Rail { kind: kind.clone(), shape: RailShape::EastWest, powered };
        rails.set_rail(at(x), rail, |_| false).unwrap();
    }
}

/// Standard rail along X, with open ends.
pub fn line(along: Range<i32>) -> Rails {
    let mut rails = empty();
    lay(&mut rails, along, RailKind::Standard, false);
    rails
}

/// A ring with corners at the origin and at `[side, 0, side]`.
pub fn ring(side: i32) -> Rails {
    let mut rails = line(1..side);
    for along in 1..side {
        set(&mut rails, [along, 0, side], RailShape::EastWest);
        set(&mut rails, [0, 0, along], RailShape::NorthSouth);
        set(&mut rails, [side, 0, along], RailShape::NorthSouth);
    }
    let corners = [[0, 0, side], [0, 0, 0], [side, 0, 0], [side, 0, side]];
    for (pos, first) in corners.into_iter().zip(Side::ALL) {
        set(&mut rails, pos, RailShape::Corner(first));
    }
    rails
}

/// Lines along X and Z, of 20 blocks each way, that meet in `shape` at the origin.
pub fn junction(shape: RailShape) -> Rails {
    let mut rails = line(-20..21);
    (-20..21).for_each(|z| set(&mut rails, [0, 0, z], RailShape::NorthSouth));
    set(&mut rails, [0, 0, 0], shape);
    rails
}

pub fn launch(rails: &mut Rails, cart: Uuid, pos: BlockPos, facing: Side, speed: f64) {
    rails.add_cart(cart, &key("cart"), pos, facing).unwrap();
    rails.set_speed(cart, speed).unwrap();
}

/// Adds a cart that faces east.
pub fn add(rails: &mut Rails, cart: Uuid, x: i32, speed: f64) {
    launch(rails, cart, at(x), Side::East, speed);
}

pub fn run_to(rails: &mut Rails, seconds: f64) {
    rails.advance(Duration::from_secs_f64(seconds) - rails.now(), &mut NoHook);
}

pub fn state(rails: &Rails, cart: Uuid) -> CartState {
    rails.cart(cart).unwrap()
}

pub fn position(rails: &Rails, cart: Uuid) -> Vec3 {
    state(rails, cart).place.position
}

/// How far east of the middle of block 0 a cart is.
pub fn east(rails: &Rails, cart: Uuid) -> f64 {
    position(rails, cart).x - 0.5
}

pub fn events(rails: &mut Rails) -> Vec<Event> {
    rails.take_events(|_| true)
}

pub fn kinds(rails: &mut Rails) -> Vec<EventKind> {
    events(rails).into_iter().map(|event| event.kind).collect()
}

#[track_caller]
pub fn near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-6, "{found} is not {expected}");
}

/// A store's table of records.
#[derive(Clone, Default)]
pub struct Disk(pub BTreeMap<RecordKey, Vec<u8>>);

impl Disk {
    pub fn save(&mut self, rails: &mut Rails) -> &mut Self {
        for change in rails.take_changes() {
            assert_eq!(RecordKey::from_bytes(&change.key.to_bytes()), Some(change.key));
            match change.record {
                Some(record) => self.0.insert(change.key, record),
                None => self.0.remove(&change.key),
            };
        }
        self
    }

    pub fn load(&self, catalog: Catalog) -> Rails {
        let loaded = Rails::load(Rules::DEFAULT, catalog, self.0.clone()).unwrap();
        assert_eq!(loaded.damaged, []);
        loaded.rails
    }
}

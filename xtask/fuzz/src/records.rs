//! The records of carriers and of rails, each read by its own crate.

use std::{borrow::Cow, collections::BTreeMap, sync::LazyLock, time::Duration};

use keel_model::{Carrier, Limits, Summary, Uuid};
use keel_rails::{CartEnd, CartType, Catalog, NoHook, RailKind, Rails, RecordKey, Rules, Side};
use keel_voxel::{BlockPos, Key, Registry, StateId};

use crate::{fixture, named, split_named};

pub const CARRIER_HEADER_BYTES: usize = 20;
pub const RAIL_HEADER_BYTES: usize = 16;

pub fn seal_carrier(body: &[u8]) -> Vec<u8> {
    let numbers = [keel_model::FORMAT_VERSION, body.len() as u32].map(u32::to_le_bytes);
    let covered = [numbers.as_flattened(), body].concat();
    [&b"KEELCARR"[..], &crc32fast::hash(&covered).to_le_bytes(), &covered].concat()
}

pub fn seal_rail(key: &[u8], body: &[u8]) -> Vec<u8> {
    let covered = [&keel_rails::FORMAT_VERSION.to_le_bytes(), body].concat();
    let checksum = crc32fast::hash(&[key, &covered].concat());
    [&b"KEELRAIL"[..], &checksum.to_le_bytes(), &covered].concat()
}

/// Knows every name, and tells them apart by their lengths alone.
struct ByLength;

impl Registry for ByLength {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        Some("a".repeat(state.0 as usize).into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        Some(StateId(name.len() as u32))
    }

    fn is_air(&self, state: StateId) -> bool {
        state.0 < 2
    }
}

pub fn carrier(body: &[u8]) -> bool {
    let record = seal_carrier(body);
    let summary = Summary::read(&record);
    let Ok(carrier) = Carrier::decode(&record, &Limits::HARD_CAPS, &ByLength) else { return false };
    assert_eq!(summary.unwrap().pose, *carrier.pose());
    let written = carrier.encode(&ByLength).unwrap();
    let again = Carrier::decode(&written, &Limits::HARD_CAPS, &ByLength).unwrap();
    assert_eq!(again.encode(&ByLength).unwrap(), written);
    true
}

pub fn carrier_seeds() -> Vec<Vec<u8>> {
    vec![fixture("carrier-v1.bin")[CARRIER_HEADER_BYTES..].into()]
}

fn cart_type() -> Key {
    Key::new("a:cart").unwrap()
}

fn catalog() -> Catalog {
    let mut catalog = Catalog::default();
    catalog.add_cart_type(cart_type(), CartType::PLAIN).unwrap();
    catalog
}

/// A loop across two chunks with a spur, a train, a cart, a derailed cart and kept events.
static RAILWAY: LazyLock<BTreeMap<RecordKey, Vec<u8>>> = LazyLock::new(|| {
    let (mut rails, id) = (Rails::new(Rules::DEFAULT, catalog()).unwrap(), Uuid::from_u128);
    let sides =
        (10..22).flat_map(|x| [(x, 0), (x, 4)]).chain((1..4).flat_map(|z| [(10, z), (21, z)]));
    for (x, z) in sides.chain([(15, 5), (15, 6), (30, 30)]) {
        let kind = if x == 18 { RailKind::Detector } else { RailKind::Standard };
        rails.place_rail(BlockPos::new(x, 64, z), kind, Side::East, |_| false).unwrap();
    }
    for (cart, x, z) in [(1, 16, 0), (2, 13, 4), (3, 30, 30)] {
        rails.add_cart(id(cart), &cart_type(), BlockPos::new(x, 64, z), Side::East).unwrap();
    }
    rails.add_coupled(id(4), &cart_type(), id(1), CartEnd::Back, 1.5).unwrap();
    rails.set_payload(id(4), "cargo".into()).unwrap();
    rails.set_speed(id(1), 8.0).unwrap();
    rails.remove_rail(BlockPos::new(30, 64, 30));
    rails.advance(Duration::from_millis(600), &mut NoHook);
    rails.take_events(|_| false);
    rails.advance(Duration::from_millis(300), &mut NoHook);
    rails.records().into_iter().collect()
});

/// Replaces one record of the railway, and runs that.
pub fn rails(input: &[u8]) -> bool {
    let Some((name, body)) = split_named(input) else { return false };
    let Some(key) = RecordKey::from_bytes(name) else { return false };
    let mut records = RAILWAY.clone();
    records.insert(key, seal_rail(name, body));
    let keel_rails::Loaded { mut rails, damaged } =
        Rails::load(Rules::DEFAULT, catalog(), records).unwrap();
    for step in 0..4 {
        rails.advance(Duration::from_millis(50 << (2 * step)), &mut NoHook);
        for cart in rails.carts() {
            let place = rails.cart(cart).unwrap().place;
            _ = (place.rotation(), rails.carts_near(place.position, 2.0), rails.respawn(cart));
            _ = rails.set_speed(cart, f64::from(step) - 2.5);
        }
        rails.take_events(|_| step > 1);
        rails.take_changes();
    }
    Vec::from_iter(rails.kept_chunks()).into_iter().for_each(|it| _ = rails.take_kept(it));
    let again = Rails::load(Rules::DEFAULT, catalog(), rails.records()).unwrap();
    assert_eq!((again.damaged, again.rails.carts()), (Vec::new(), rails.carts()));
    damaged.is_empty()
}

pub fn rail_seeds() -> Vec<Vec<u8>> {
    RAILWAY
        .iter()
        .map(|(key, record)| named(&key.to_bytes(), &record[RAIL_HEADER_BYTES..]))
        .collect()
}

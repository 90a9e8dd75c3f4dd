use std::time::Duration;

use keel_model::{Bytes, Uuid, Vec3};
use keel_rails::{
    CartEnd, CartType, Catalog, Control, DecodeError, Loaded, Pace, Rail, RailKind, RailShape,
    Rails, RecordKey, Rules, Side,
};

use crate::{networks::Scatter, scene::*};

const GOLDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/rails-v1.bin");
const D: Uuid = Uuid::from_u128(4);

/// A world with a record of every kind.
fn world() -> Rails {
    let mut rails = ring(20);
    lay(&mut rails, 8..9, RailKind::Detector, false);
    lay(&mut rails, 9..10, RailKind::Activator, true);
    lay(&mut rails, 12..13, RailKind::Powered, true);
    lay(&mut rails, 17..18, RailKind::Custom(key("booster")), true);
    let ramp = Rail::new(RailKind::Standard, RailShape::Slope(Side::East));
    rails.set_rail(at(40), ramp, |_| true).unwrap();
    lay(&mut rails, 50..51, RailKind::Standard, false);
    rails.add_cart(A, &key("furnace"), at(5), Side::East).unwrap();
    rails.add_coupled(B, &key("cart"), A, CartEnd::Back, 1.4).unwrap();
    rails.add_fuel(A, Rules::COAL).unwrap();
    rails.set_rider(B, Some(Uuid::max())).unwrap();
    rails.set_control(B, Control::Forward).unwrap();
    rails.add_cart(C, &key("heavy"), at(40), Side::East).unwrap();
    rails.set_payload(C, Bytes::from_static(b"64 diamonds")).unwrap();
    rails.set_carrier(C, Some(Uuid::max())).unwrap();
    rails.set_pace(C, Pace::Paused).unwrap();
    add(&mut rails, D, 50, 3.0);
    rails.respawn(D).unwrap();
    run_to(&mut rails, 2.5);
    rails.take_events(|_| false);
    run_to(&mut rails, 4.0);
    rails
}

fn load(records: Vec<(RecordKey, Vec<u8>)>) -> Result<Loaded, DecodeError> {
    Rails::load(Rules::DEFAULT, catalog(), records)
}

/// Gives a changed record the checksum that it needs.
fn reseal(key: RecordKey, record: &mut [u8]) {
    let checksum = crc32fast::hash(&[&key.to_bytes()[..], &record[12..]].concat());
    record[8..12].copy_from_slice(&checksum.to_le_bytes());
}

#[test]
#[ignore = "writes the fixture, which is done once for each format"]
fn write_the_golden_records() {
    let entries = world().records().into_iter().map(|(key, record)| {
        [&key.to_bytes()[..], &(record.len() as u32).to_le_bytes(), &record].concat()
    });
    let mut file = std::fs::File::create_new(GOLDEN).unwrap();
    std::io::Write::write_all(&mut file, &entries.collect::<Vec<_>>().concat()).unwrap();
}

#[test]
fn format_1_still_loads_and_is_still_written() {
    let (file, mut records) = (std::fs::read(GOLDEN).unwrap(), Vec::new());
    let mut rest = &file[..];
    while let Some(key) = rest.split_off(..17) {
        let length = u32::from_le_bytes(rest.split_off(..4).unwrap().try_into().unwrap());
        let record = rest.split_off(..length as usize).unwrap();
        records.push((RecordKey::from_bytes(key).unwrap(), record.to_vec()));
    }
    assert!(records == world().records());
    let Loaded { mut rails, damaged } = load(records).unwrap();
    assert_eq!(
        (damaged, rails.now(), rails.train(A)),
        (vec![], Duration::from_secs(4), vec![A, B])
    );
    assert_eq!(rails.record(C).unwrap().payload(), "64 diamonds");
    assert_eq!(state(&rails, A).fuel, Duration::from_secs(176));
    assert_eq!((state(&rails, D).rail, rails.record(D).unwrap().sequence()), (None, 1));
    let mut original = world();
    assert_eq!(events(&mut rails), events(&mut original));
}

#[test]
fn a_save_holds_only_what_changed() {
    let mut rails = line(0..100);
    add(&mut rails, A, 0, 8.0);
    add(&mut rails, B, 99, 0.0);
    let mut rails = Disk::default().save(&mut rails).load(catalog());
    let changed =
        |rails: &mut Rails| Vec::from_iter(rails.take_changes().iter().map(|change| change.key));
    run_to(&mut rails, 5.0);
    assert_eq!(changed(&mut rails), [RecordKey::Clock]);
    rails.set_payload(B, Bytes::from_static(b"coal")).unwrap();
    lay(&mut rails, 0..100, RailKind::Standard, false);
    lay(&mut rails, 200..201, RailKind::Standard, false);
    assert_eq!(
        changed(&mut rails),
        [RecordKey::Clock, RecordKey::Track(at(200).chunk()), RecordKey::Cart(B)]
    );
}

#[test]
fn a_cart_of_an_unknown_type_waits_whole_until_its_type_returns() {
    let (mut rails, mut disk) = (line(0..100), Disk::default());
    rails.add_cart(A, &key("furnace"), at(0), Side::East).unwrap();
    rails.set_payload(A, Bytes::from_static(b"coal")).unwrap();
    rails.add_fuel(A, Rules::COAL).unwrap();
    run_to(&mut rails, 2.0);
    let mut without = Catalog::default();
    without.add_cart_type(key("cart"), CartType::PLAIN).unwrap();
    let mut rails = disk.save(&mut rails).load(without);
    run_to(&mut rails, 50.0);
    assert!(state(&rails, A).dormant);
    near(east(&rails, A), 1.2);
    let mut rails = disk.save(&mut rails).load(catalog());
    run_to(&mut rails, 53.0);
    near(east(&rails, A), 7.5);
    assert_eq!(state(&rails, A).fuel, Duration::from_secs(175));
    assert_eq!(rails.record(A).unwrap().payload(), "coal");
}

#[test]
fn a_damaged_record_is_named_and_costs_no_other_cart() {
    let records = world().records();
    for (index, (key, record)) in records.iter().enumerate() {
        let mut flipped = record.clone();
        flipped[record.len() / 2] ^= 1;
        let misfiled = records[(index + 1) % records.len()].1.clone();
        for bad in [flipped, misfiled, record[..record.len() - 1].to_vec(), Vec::new()] {
            let mut records = records.clone();
            records[index].1 = bad;
            let Loaded { mut rails, damaged } = load(records.clone()).unwrap();
            assert_eq!(Vec::from_iter(damaged.iter().map(|damage| damage.key)), [*key]);
            let kept = Vec::from_iter(
                [A, B, C, D].into_iter().filter(|&cart| *key != RecordKey::Cart(cart)),
            );
            assert_eq!(
                (rails.carts(), rails.carts_near(Vec3::zeros(), 100.0)),
                (kept.clone(), kept.clone())
            );
            run_to(&mut rails, 30.0);
            records.remove(index);
            assert_eq!(
                Disk(records.into_iter().collect()).save(&mut rails).load(catalog()).carts(),
                kept
            );
        }
    }
}

#[test]
fn a_newer_format_fails_the_load() {
    let mut records = world().records();
    let (key, record) = &mut records[3];
    record[12] = 2;
    reseal(*key, record);
    assert_eq!(load(records).unwrap_err(), DecodeError::UnsupportedVersion(2));
}

#[test]
fn no_byte_under_a_good_checksum_can_make_a_load_or_a_run_panic() {
    let (records, mut refused) = (world().records(), 0);
    for (index, (key, record)) in records.iter().enumerate() {
        for (place, mask) in
            (16..record.len().min(400)).flat_map(|place| [(place, 1), (place, 0x40), (place, 0xff)])
        {
            let mut records = records.clone();
            records[index].1[place] ^= mask;
            reseal(*key, &mut records[index].1);
            let Loaded { mut rails, damaged } = load(records).unwrap();
            refused += damaged.len();
            rails.advance(Duration::from_secs(20), &mut Scatter);
            rails.carts_near(Vec3::zeros(), 100.0);
            rails.records();
        }
    }
    assert!(refused > 1000);
}

use std::assert_matches;

use fastnbt::{IntArray, Value, nbt};
use keel_builds::{BlockEntity, Bound, Error, Item};
use proptest::{collection::vec, prelude::*};

use crate::{Loaded, cases, files::*};

/// The payload that a build gives for this block entity.
fn payload(data: Value) -> Vec<u8> {
    let blocks = nbt!([{"pos": [0, 0, 0], "state": 0, "nbt": data}]);
    let file = java(&nbt!({"palette": [{"Name": "chest"}], "blocks": blocks}));
    Loaded::new(&file).cell([0; 3]).payload.unwrap().into()
}

fn tree(entity: &BlockEntity) -> Value {
    fastnbt::from_bytes(&entity.encode().unwrap()).unwrap()
}

fn chest_of(stacks: Value) -> Value {
    nbt!({"id": "minecraft:chest", "Items": stacks})
}

fn jumble() -> Vec<u8> {
    let stacks = nbt!([
        {"Slot": 9_i8, "id": "minecraft:bow", "count": 1, "components": {"minecraft:damage": 3}},
        {"Slot": 2_i8, "Name": "minecraft:apple", "Count": 7_i8},
        {"Slot": 1, "id": 276_i16, "Count": 2_i16, "Damage": 40_i16},
        {"id": "minecraft:stick", "count": 10},
        {"Slot": 4_i8, "id": "minecraft:coal", "count": 20},
        {"Slot": 4_i8, "id": "minecraft:coal", "count": 30},
        {"Slot": 5_i8, "id": "minecraft:air", "Count": 0_i8},
        {"Slot": (-56_i8), "id": "minecraft:flint", "Count": 64_i8},
    ]);
    payload(with(chest_of(stacks), nbt!({"Lock": "⚓", "Owner": IntArray::new(vec![1, 2])})))
}

#[test]
fn a_payload_keeps_its_bytes_even_when_its_items_are_put_back() {
    for bytes in [jumble(), payload(chest()), payload(nbt!({})), payload(nbt!({"Items": ["a"]}))] {
        let mut entity = BlockEntity::parse(&bytes).unwrap();
        assert_eq!(entity.encode().unwrap(), bytes);
        entity.set_items(&entity.items().unwrap()).unwrap();
        assert_eq!(entity.encode().unwrap(), bytes);
    }
}

#[test]
fn stacks_that_are_not_understood_are_counted_and_kept_in_their_slots() {
    let bytes = jumble();
    let mut chest = BlockEntity::parse(&bytes).unwrap();
    let items = chest.items().unwrap();
    let read: Vec<_> = items.iter().map(|it| (it.slot, it.id.as_str(), it.count)).collect();
    assert_eq!(read, [(9, "minecraft:bow", 1), (1, "legacy:276", 2), (200, "minecraft:flint", 64)]);
    assert_eq!(chest.item_total(), 134);
    chest.set_items(&[]).unwrap();
    assert_eq!((chest.item_total(), chest.reserved_slots()), (67, vec![2, 4, 5]));
}

#[test]
fn a_stack_moves_with_its_extra_tags_and_the_spelling_that_they_need() {
    let bytes = jumble();
    let mut items = BlockEntity::parse(&bytes).unwrap().items().unwrap();
    items.iter_mut().zip([2, 1, 0]).for_each(|(item, slot)| item.slot = slot);
    let mut chest = BlockEntity::empty("minecraft:copper_chest");
    chest.set_items(&items).unwrap();
    let stacks = nbt!([
        {"Slot": 0_i8, "id": "minecraft:flint", "count": 64},
        {"Slot": 1_i8, "id": 276_i16, "Count": 2_i8, "Damage": 40_i16},
        {"Slot": 2_i8, "id": "minecraft:bow", "count": 1, "components": {"minecraft:damage": 3}},
    ]);
    assert_eq!(tree(&chest), chest_of(stacks));
}

#[test]
fn plain_stacks_follow_the_spelling_of_an_old_container() {
    let bytes = payload(chest_of(nbt!([{"Slot": 3_i8, "id": "a:b", "Count": 5_i8}])));
    let mut chest = BlockEntity::parse(&bytes).unwrap();
    let items = [Item::new(3, "a:b", 4), Item::new(0, "a:c", 200), Item::new(1, "a:d", 0)];
    chest.set_items(&items).unwrap();
    let stacks = nbt!([
        {"Slot": 0_i8, "id": "a:c", "Count": 200},
        {"Slot": 3_i8, "id": "a:b", "Count": 4_i8},
    ]);
    assert_eq!(tree(&chest), chest_of(stacks));
}

#[test]
fn refused_items_change_nothing() {
    let bytes = jumble();
    let mut chest = BlockEntity::parse(&bytes).unwrap();
    let coal = |slot| Item::new(slot, "minecraft:coal", 1);
    let deep = java(&(0..Bound::Depth.max() - 1).fold(nbt!(1), |inner, _| nbt!({"a": inner})));
    assert_matches!(BlockEntity::parse(&deep), Ok(_));
    for (item, refusal) in [
        (coal(0), Error::SlotTaken(0)),
        (coal(2), Error::SlotTaken(2)),
        (Item { count: u32::MAX, ..coal(1) }, Error::InvalidTag("count")),
        (Item { extra: vec![10, 0].into(), ..coal(1) }, Error::Truncated),
        (Item { extra: deep.into(), ..coal(1) }, Error::TooLarge(Bound::Depth)),
    ] {
        assert_eq!(chest.set_items(&[coal(0), item]), Err(refusal));
    }
    assert_matches!(chest.set_items(&[Item::new(0, "a".repeat(1 << 16), 1)]), Err(_));
    assert_matches!(chest.set_string("Lock", &"\0".repeat(1 << 15)), Err(_));
    assert_eq!(chest.encode().unwrap(), bytes);

    for foreign in [nbt!("text"), nbt!(["text"]), nbt!([1, 2])] {
        let bytes = payload(chest_of(foreign));
        let outcome = BlockEntity::parse(&bytes).unwrap().set_items(&[coal(0)]);
        assert_eq!(outcome, Err(Error::InvalidTag("Items")));
    }
}

#[test]
fn integers_keep_their_width_while_they_fit() {
    let bytes = java(&nbt!({"a": 1_i16, "b": 1_i8, "c": 1_i64, "name": "old"}));
    let mut entity = BlockEntity::parse(&bytes).unwrap();
    ["a", "b", "c", "d"].into_iter().for_each(|name| entity.set_int(name, 300));
    entity.set_string("name", "new").unwrap();
    assert_eq!(
        tree(&entity),
        nbt!({"a": 300_i16, "b": 300, "c": 300_i64, "d": 300, "name": "new"})
    );
    assert_eq!((entity.int("a"), entity.int("name")), (Some(300), None));
    assert_eq!((entity.string("name"), entity.string("a")), (Some("new"), None));
}

proptest! {
    #![proptest_config(cases(2000))]

    #[test]
    fn a_damaged_payload_is_refused_or_keeps_its_items(damage in vec(any::<(usize, u8)>(), 1..4)) {
        let mut bytes = jumble();
        let length = bytes.len();
        damage.into_iter().for_each(|(at, byte)| bytes[at % length] = byte);
        if let Ok(mut entity) = BlockEntity::parse(&bytes) && let Ok(items) = entity.items() {
            let total = entity.item_total();
            entity.set_items(&[]).unwrap();
            entity.set_items(&items).unwrap();
            let encoded = entity.encode().unwrap();
            prop_assert_eq!(BlockEntity::parse(&encoded).unwrap().item_total(), total);
        }
    }
}

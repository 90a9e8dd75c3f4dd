//! Holdings as NBT, under vanilla's tag names where it has any.

use std::fmt::Display;

use keel_adapters::{Fluid, Holdings, PayloadError, Stack};
use keel_builds::{BlockEntity, Item};
use keel_model::Bytes;
use keel_voxel::Key;

const FLUID_KIND: &str = "fluid";

/// A number's tag, and its tag in older files.
type Names = (&'static str, Option<&'static str>);

const NUMBERS: [Names; 9] = [
    ("amount", None),
    ("energy", None),
    ("count", None),
    ("signal", None),
    ("TransferCooldown", None),
    ("lit_time_remaining", Some("BurnTime")),
    ("lit_total_time", None),
    ("cooking_time_spent", Some("CookTime")),
    ("cooking_total_time", Some("CookTimeTotal")),
];

/// In the order of [`NUMBERS`].
fn numbers(it: &Holdings) -> [i128; 9] {
    [
        it.fluid.as_ref().map_or(0, |fluid| fluid.amount).into(),
        it.energy.into(),
        it.count.into(),
        it.signal.into(),
        it.cooldown.into(),
        it.burn_left.into(),
        it.burn_total.into(),
        it.cooked.into(),
        it.cook_total.into(),
    ]
}

fn tag_name(entity: &BlockEntity, (new, old): Names) -> &'static str {
    old.filter(|old| entity.int(new).is_none() && entity.int(old).is_some()).unwrap_or(new)
}

fn unusable(cause: impl Display) -> PayloadError {
    PayloadError(cause.to_string())
}

pub(super) fn read(payload: &[u8]) -> Result<Holdings, PayloadError> {
    holdings(&BlockEntity::parse(payload).map_err(unusable)?)
}

fn holdings(entity: &BlockEntity) -> Result<Holdings, PayloadError> {
    let stack = |Item { slot, id, count, extra }| {
        Some((i32::from(slot), Stack { item: Key::new(&id).ok()?, count, extra }))
    };
    let [amount, energy, count, signal, cooldown, burn_left, burn_total, cooked, cook_total] =
        NUMBERS.map(|names| entity.int(tag_name(entity, names)).unwrap_or(0));
    let kind = entity.string(FLUID_KIND).and_then(|kind| Key::new(kind).ok());
    let amount = u64::try_from(amount).ok().filter(|&amount| amount > 0);
    Ok(Holdings {
        items: entity.items().map_err(unusable)?.into_iter().filter_map(stack).collect(),
        fluid: kind.zip(amount).map(|(kind, amount)| Fluid { kind, amount }),
        energy: energy.try_into().unwrap_or(0),
        count: count.into(),
        signal: signal.clamp(0, 15) as u8,
        cooldown,
        burn_left,
        burn_total,
        cooked,
        cook_total,
    })
}

/// Touches only the tags whose values change.
pub(super) fn write(
    block: &str,
    old: Option<&[u8]>,
    new: &Holdings,
) -> Result<Bytes, PayloadError> {
    let entity = old.map_or_else(|| Ok(BlockEntity::empty(block)), BlockEntity::parse);
    let mut entity = entity.map_err(unusable)?;
    let old = holdings(&entity)?;
    if old.items != new.items {
        let mut items = entity.items().map_err(unusable)?;
        items.retain(|item| Key::check(&item.id).is_err());
        for (slot, Stack { item, count, extra }) in &new.items {
            let slot = u8::try_from(*slot).map_err(|_| unusable(format!("no slot is {slot}")))?;
            items.push(Item { extra: extra.clone(), ..Item::new(slot, item.as_str(), *count) });
        }
        entity.set_items(&items).map_err(unusable)?;
    }
    if let Some(fluid) = new.fluid.as_ref().filter(|_| old.fluid != new.fluid) {
        entity.set_string(FLUID_KIND, fluid.kind.as_str()).map_err(unusable)?;
    }
    for ((names, before), after) in NUMBERS.into_iter().zip(numbers(&old)).zip(numbers(new)) {
        if before != after {
            let name = tag_name(&entity, names);
            let too_large = |_| unusable(format!("`{name}` cannot be as large as {after}"));
            entity.set_int(name, after.try_into().map_err(too_large)?);
        }
    }
    entity.encode().map_err(unusable)
}

/// Refuses a payload that has a stack which could not be given back.
pub(super) fn all_stacks(payload: &[u8]) -> Result<Vec<Stack>, PayloadError> {
    let entity = BlockEntity::parse(payload).map_err(unusable)?;
    let stacks = Vec::from_iter(holdings(&entity)?.items.into_iter().map(|(_, stack)| stack));
    let understood: i64 = stacks.iter().map(|stack| i64::from(stack.count)).sum();
    if understood != entity.item_total() || !entity.reserved_slots().is_empty() {
        return Err(unusable("it holds a stack that is not understood, which would be lost"));
    }
    Ok(stacks)
}

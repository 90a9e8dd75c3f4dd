//! The stacks of an `Items` list, in the spellings of every Java version.

use std::borrow::Cow;

use bytes::Bytes;

use crate::{
    Error,
    nbt::{self, Compound, FromTag, Tag},
};

pub(crate) const ITEMS: &str = "Items";
const OLD_COUNT: &str = "Count";
const NEW_COUNT: &str = "count";
/// The tags of a stack that are not in [`Item::extra`].
const OWN_TAGS: [&str; 4] = ["Slot", "id", OLD_COUNT, NEW_COUNT];
const NUMERIC_ID: &str = "legacy:";
/// A stack lies in a list, in the block entity.
const STACK_DEPTH: usize = 2;
const SLOTS: usize = 1 << u8::BITS;

/// A stack in a [`BlockEntity`](crate::BlockEntity). Two may merge if `id` and `extra` are equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// Where it lies in its container.
    pub slot: u8,
    /// As the payload spells it. The numeric id 276 of an old file is `legacy:276`.
    pub id: String,
    /// How many there are.
    pub count: u32,
    /// The rest of the stack, such as `components`, `tag` or `Damage`, as an NBT compound. It is
    /// empty if there is no more.
    pub extra: Bytes,
}

impl Item {
    /// A stack with nothing extra.
    pub fn new(slot: u8, id: impl Into<String>, count: u32) -> Self {
        Self { slot, id: id.into(), count, extra: Bytes::new() }
    }

    /// `neighbour` is a stack of the same list, whose spelling is followed where the item's own
    /// tags do not show its age.
    fn to_tag(&self, neighbour: Option<&Compound>) -> Result<Tag<'static>, Error> {
        let count = self.count.try_into().map_err(|_| Error::InvalidTag(NEW_COUNT))?;
        nbt::admit_string(&self.id)?;
        let mut stack = match &self.extra[..] {
            [] => Compound::default(),
            extra => nbt::parse_nested(extra, STACK_DEPTH)?.without(&OWN_TAGS).into_owned(),
        };
        let number = self
            .id
            .strip_prefix(NUMERIC_ID)
            .and_then(|text| text.parse().ok().filter(|number: &i32| number.to_string() == text));
        let is_old = number.is_some()
            || ["tag", "Damage"].iter().any(|name| stack.contains(name))
            || !stack.contains("components") && neighbour.is_some_and(|it| it.contains(OLD_COUNT));
        match is_old {
            true => stack.insert(OLD_COUNT, Tag::integer_like(Some(&Tag::Byte(0)), count)),
            false => stack.insert(NEW_COUNT, Tag::Int(count)),
        }
        let id = number.map(|number| Tag::integer_like(Some(&Tag::Short(0)), number));
        stack.insert("id", id.unwrap_or_else(|| Tag::string(self.id.clone())));
        stack.insert("Slot", Tag::Byte(self.slot.cast_signed()));
        Ok(Tag::Compound(stack))
    }
}

/// A stack that is understood, where it lies.
struct Stack<'t, 'a> {
    slot: u8,
    id: Cow<'t, str>,
    count: u32,
    tags: &'t Compound<'a>,
}

impl<'t, 'a> Stack<'t, 'a> {
    fn of(tag: &'t Tag<'a>) -> Option<Self> {
        let tags = <&Compound>::from_tag(tag)?;
        let count = tags.get::<&Tag>(OLD_COUNT).xor(tags.get(NEW_COUNT))?;
        let count = u32::try_from(i32::from_tag(count)?).ok().filter(|&count| count > 0)?;
        let id = match tags.get::<&str>("id") {
            Some(name) => name.into(),
            None => format!("{NUMERIC_ID}{}", tags.get::<i32>("id")?).into(),
        };
        Some(Self { slot: slot_of(tag)?, id, count, tags })
    }

    fn extra(&self) -> Result<Bytes, Error> {
        let rest = self.tags.without(&OWN_TAGS);
        if rest.iter().len() == 0 { Ok(Bytes::new()) } else { nbt::encode(&rest) }
    }

    fn is(&self, item: &Item) -> Result<bool, Error> {
        Ok(self.count == item.count && self.id == item.id && self.extra()? == item.extra)
    }
}

fn slot_of(stack: &Tag) -> Option<u8> {
    match <&Compound>::from_tag(stack)?.get::<&Tag>("Slot")? {
        Tag::Byte(slot) => Some(slot.cast_unsigned()),
        wider => i32::from_tag(wider)?.try_into().ok(),
    }
}

/// Each member of the list, with its reading if it is understood.
fn survey<'t, 'a>(
    list: &'t [Tag<'a>],
) -> impl Iterator<Item = (&'t Tag<'a>, Option<Stack<'t, 'a>>)> {
    let mut claims = [0_u32; SLOTS];
    list.iter().filter_map(slot_of).for_each(|slot| claims[usize::from(slot)] += 1);
    list.iter().map(move |tag| (tag, Stack::of(tag).filter(|it| claims[usize::from(it.slot)] == 1)))
}

pub(crate) fn read(list: &[Tag]) -> Result<Vec<Item>, Error> {
    let item = |it: Stack| Ok(Item { extra: it.extra()?, ..Item::new(it.slot, it.id, it.count) });
    survey(list).filter_map(|(_, stack)| stack).map(item).collect()
}

pub(crate) fn reserved_slots(list: &[Tag]) -> Vec<u8> {
    let unread = survey(list).filter(|(_, stack)| stack.is_none());
    let mut slots: Vec<_> = unread.filter_map(|(tag, _)| slot_of(tag)).collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// `list` with `items` in place of the stacks that are understood. An unchanged stack keeps its
/// exact tags.
pub(crate) fn replace<'a>(list: &[Tag<'a>], items: &[Item]) -> Result<Vec<Tag<'a>>, Error> {
    let mut unplaced = [None; SLOTS];
    for item in items.iter().filter(|item| item.count > 0) {
        if unplaced[usize::from(item.slot)].replace(item).is_some() {
            return Err(Error::SlotTaken(item.slot));
        }
    }
    let mut replaced = Vec::with_capacity(items.len());
    for (tag, stack) in survey(list) {
        let item = slot_of(tag).and_then(|slot| unplaced[usize::from(slot)].take());
        match (stack, item) {
            (None, Some(item)) => return Err(Error::SlotTaken(item.slot)),
            (Some(_), None) => {}
            (Some(old), Some(new)) if !old.is(new)? => replaced.push(new.to_tag(Some(old.tags))?),
            _ => replaced.push(tag.clone()),
        }
    }
    let kept = replaced.len();
    let neighbour = list.first().and_then(FromTag::from_tag);
    for item in items.iter().filter_map(|item| unplaced[usize::from(item.slot)].take()) {
        // All the members of an NBT list have one type.
        if !list.is_empty() && neighbour.is_none() {
            return Err(Error::InvalidTag(ITEMS));
        }
        replaced.push(item.to_tag(neighbour)?);
    }
    if replaced.len() > kept {
        replaced.sort_by_cached_key(slot_of);
    }
    Ok(replaced)
}

use bytes::Bytes;

use crate::{
    Error, Item,
    item::{self, ITEMS},
    nbt::{self, Compound, Tag},
    payload,
};

/// A [payload](crate::Cell::payload), opened to be read and changed. Tags that are not changed
/// are kept.
///
/// ```
/// use keel_builds::{BlockEntity, Item};
///
/// let mut hopper = BlockEntity::empty("minecraft:hopper");
/// hopper.set_items(&[Item::new(0, "minecraft:coal", 5)])?;
/// hopper.set_int("TransferCooldown", 8);
/// let payload = hopper.encode()?;
///
/// let hopper = BlockEntity::parse(&payload)?;
/// assert_eq!((hopper.item_total(), hopper.int("TransferCooldown")), (5, Some(8)));
/// # Ok::<(), keel_builds::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct BlockEntity<'a>(Compound<'a>);

impl<'a> BlockEntity<'a> {
    /// Reads untrusted bytes, within the same limits as a file.
    pub fn parse(payload: &'a [u8]) -> Result<Self, Error> {
        nbt::parse_java(payload).map(Self)
    }

    /// One with only an `id`, for the block with this [name](crate::BlockTable::block_name).
    pub fn empty(block_name: &'a str) -> Self {
        Self(Compound::from_iter([("id", Tag::string(payload::block_entity_id(block_name)))]))
    }

    /// The payload. One from a [`Build`](crate::Build) that was read gives its own bytes again.
    pub fn encode(&self) -> Result<Bytes, Error> {
        nbt::encode(&self.0)
    }

    /// The sum of the stack sizes in `Items`, understood or not, as in
    /// [`Report::item_total`](crate::Report::item_total).
    pub fn item_total(&self) -> i64 {
        payload::item_total(&self.0)
    }

    /// The stacks in `Items` that are understood: those with an id, a positive count and a slot
    /// that no other stack claims.
    pub fn items(&self) -> Result<Vec<Item>, Error> {
        item::read(self.stacks()?)
    }

    /// The slots, in order, of the stacks that are not understood. Nothing can be put in them.
    pub fn reserved_slots(&self) -> Vec<u8> {
        item::reserved_slots(self.stacks().unwrap_or_default())
    }

    /// Replaces what [`items`](Self::items) gives, and keeps the other stacks. An item with a
    /// count of 0 is left out. A refusal changes nothing.
    pub fn set_items(&mut self, items: &[Item]) -> Result<(), Error> {
        let stacks = item::replace(self.stacks()?, items)?;
        if !stacks.is_empty() || self.0.contains(ITEMS) {
            self.0.insert(ITEMS, Tag::List(stacks));
        }
        Ok(())
    }

    /// The integer with this name, of any width, if it fits.
    pub fn int(&self, name: &str) -> Option<i32> {
        self.0.get(name)
    }

    /// Sets an integer. It keeps the width that it has if the value fits, and is otherwise an int.
    pub fn set_int(&mut self, name: &'a str, value: i32) {
        self.0.insert(name, Tag::integer_like(self.0.get(name), value));
    }

    /// The string with this name.
    pub fn string(&self, name: &str) -> Option<&str> {
        self.0.get(name)
    }

    /// Sets a string, unless it is too long for NBT.
    pub fn set_string(&mut self, name: &'a str, value: &str) -> Result<(), Error> {
        nbt::admit_string(value)?;
        self.0.insert(name, Tag::string(value.to_owned()));
        Ok(())
    }

    fn stacks(&self) -> Result<&[Tag<'a>], Error> {
        Ok(self.0.optional(ITEMS)?.unwrap_or_default())
    }
}

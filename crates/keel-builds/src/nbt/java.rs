//! Big-endian NBT, through fastnbt.

use std::{borrow::Cow, fmt};

use bytes::Bytes;
use serde::{
    Deserialize, Serialize, Serializer,
    de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor},
};

use super::{Budget, Compound, Tag};
use crate::{Bound, Error};

pub(crate) fn parse_java(bytes: &[u8]) -> Result<Compound<'_>, Error> {
    parse_nested(bytes, 0)
}

/// Parses a compound that will lie `depth` levels down in another.
pub(crate) fn parse_nested(bytes: &[u8], depth: usize) -> Result<Compound<'_>, Error> {
    Bound::Bytes.admit(bytes.len())?;
    let options = fastnbt::DeOpts::new().max_seq_len(Bound::Bytes.max());
    let mut deserializer = fastnbt::de::Deserializer::from_bytes(bytes, options);
    let mut progress = Progress::default();
    match (Seed { progress: &mut progress, depth }).deserialize(&mut deserializer) {
        Ok(Tag::Compound(root)) => Ok(root),
        Ok(_) => Err(Error::UnknownFormat),
        Err(error) => Err(progress.refusal.unwrap_or_else(|| describe(&error))),
    }
}

/// The bytes of `root` as an unnamed compound.
pub(crate) fn encode(root: &Compound) -> Result<Bytes, Error> {
    fastnbt::to_bytes(root).map(Bytes::from).map_err(|error| describe(&error))
}

/// The same for an entity or a block entity, which is measured before it is copied.
pub(crate) fn encode_payload(root: &Compound) -> Result<Bytes, Error> {
    Bound::PayloadBytes.admit(root.least_bytes())?;
    let bytes = encode(root)?;
    Bound::PayloadBytes.admit(bytes.len()).map(|()| bytes)
}

/// Refuses text that overflows its length field. Modified UTF-8 is longer than UTF-8 for NUL and
/// beyond the basic plane.
pub(crate) fn admit_string(text: &str) -> Result<(), Error> {
    let java_bytes = |unit| match unit {
        0x1..0x80 => 1,
        0 | 0x80..0x800 => 2,
        _ => 3,
    };
    if text.encode_utf16().map(java_bytes).sum::<usize>() > usize::from(u16::MAX) {
        return Err(Error::Corrupt("a string is too long for Java NBT".into()));
    }
    Ok(())
}

/// fastnbt's errors are bare text, which can quote a whole string of the file.
fn describe(error: &fastnbt::error::Error) -> Error {
    let text = error.to_string();
    if text.starts_with("eof") {
        Error::Truncated
    } else {
        Error::Corrupt(text.chars().take(100).collect())
    }
}

#[derive(Default)]
struct Progress {
    budget: Budget,
    /// Carries the typed error past serde, which only passes text.
    refusal: Option<Error>,
}

struct Seed<'p> {
    progress: &'p mut Progress,
    depth: usize,
}

impl Seed<'_> {
    fn child(&mut self) -> Seed<'_> {
        Seed { progress: self.progress, depth: self.depth + 1 }
    }

    fn spend<E: de::Error>(&mut self) -> Result<(), E> {
        self.progress.budget.spend(self.depth).map_err(|refusal| {
            self.progress.refusal = Some(refusal);
            E::custom("refused")
        })
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Tag<'de>;

    fn deserialize<D: Deserializer<'de>>(mut self, deserializer: D) -> Result<Tag<'de>, D::Error> {
        self.spend()?;
        deserializer.deserialize_any(self)
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

macro_rules! visit_scalars {
    ($($method:ident: $input:ty => $tag:expr;)+) => {$(
        fn $method<E>(self, value: $input) -> Result<Tag<'de>, E> {
            Ok($tag(value))
        }
    )+};
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Tag<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an NBT tag")
    }

    visit_scalars! {
        visit_i8: i8 => Tag::Byte;
        visit_i16: i16 => Tag::Short;
        visit_i32: i32 => Tag::Int;
        visit_i64: i64 => Tag::Long;
        visit_f32: f32 => Tag::Float;
        visit_f64: f64 => Tag::Double;
        visit_borrowed_str: &'de str => Tag::string;
        visit_str: &str => |text: &str| Tag::string(text.to_owned());
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Tag<'de>, A::Error> {
        let mut tags = Vec::new();
        while let Some(tag) = list.next_element_seed(self.child())? {
            if let Tag::Int(first) = tag {
                let mut ints = Vec::with_capacity(3);
                ints.push(first);
                while let Some(int) = list.next_element()? {
                    ints.push(int);
                }
                return Ok(Tag::IntList(ints));
            }
            push_tightly(&mut tags, tag);
        }
        Ok(Tag::List(tags))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Tag<'de>, A::Error> {
        let mut entries = Vec::new();
        while let Some(Name(name)) = map.next_key()? {
            // fastnbt presents an array as a map with one reserved key.
            match name.as_ref() {
                "__fastnbt_byte_array" => {
                    return Ok(Tag::ByteArray(map.next_value::<&[u8]>()?.into()));
                }
                "__fastnbt_int_array" => {
                    return Ok(Tag::IntArray(words(map.next_value()?, i32::from_be_bytes)));
                }
                "__fastnbt_long_array" => {
                    return Ok(Tag::LongArray(words(map.next_value()?, i64::from_be_bytes)));
                }
                _ => push_tightly(&mut entries, (name, map.next_value_seed(self.child())?)),
            }
        }
        Ok(Tag::Compound(Compound::from_entries(entries)))
    }
}

/// Most lists and compounds are tiny, and there are millions: doubling would waste half the tree.
fn push_tightly<T>(items: &mut Vec<T>, item: T) {
    if items.len() == items.capacity() {
        items.reserve_exact((items.len() / 4).max(1));
    }
    items.push(item);
}

fn words<T, const N: usize>(bytes: &[u8], word: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(word).collect()
}

impl Serialize for Compound<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl Serialize for Tag<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Tag::Byte(value) => value.serialize(serializer),
            Tag::Short(value) => value.serialize(serializer),
            Tag::Int(value) => value.serialize(serializer),
            Tag::Long(value) => value.serialize(serializer),
            Tag::Float(value) => value.serialize(serializer),
            Tag::Double(value) => value.serialize(serializer),
            Tag::String(text) => text.serialize(serializer),
            Tag::ByteArray(bytes) => {
                let signed = bytes.iter().map(|byte| byte.cast_signed()).collect();
                fastnbt::ByteArray::new(signed).serialize(serializer)
            }
            Tag::IntArray(ints) => fastnbt::IntArray::new(ints.clone()).serialize(serializer),
            Tag::LongArray(longs) => fastnbt::LongArray::new(longs.clone()).serialize(serializer),
            Tag::IntList(ints) => ints.serialize(serializer),
            Tag::List(tags) => tags.serialize(serializer),
            Tag::Compound(compound) => compound.serialize(serializer),
            Tag::Lent(tag) => tag.serialize(serializer),
        }
    }
}

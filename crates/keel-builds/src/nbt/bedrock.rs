//! Little-endian NBT, through na_nbt. It accepts the raw bytes that Bedrock puts in some strings.

use na_nbt::{CompoundRef, LE, ListBase, ListRef, MapRef, TagID, ValueRef, read_borrowed};

use super::{Budget, Compound, Tag, admit_string};
use crate::{Bound, Error};

pub(crate) fn parse_bedrock(bytes: &[u8]) -> Result<Compound<'static>, Error> {
    // The parser indexes the whole file before the budget can count any of it.
    Bound::BedrockBytes.admit(bytes.len())?;
    let document = match read_borrowed::<LE>(bytes) {
        Ok(document) => document,
        Err(na_nbt::Error::REMAIN(padding)) => {
            return parse_bedrock(&bytes[..bytes.len() - padding]);
        }
        Err(na_nbt::Error::EOF) => return Err(Error::Truncated),
        Err(error) => return Err(Error::Corrupt(error.to_string())),
    };
    match convert(document.root(), &mut Budget::default(), 0)? {
        Tag::Compound(root) => Ok(root),
        _ => Err(Error::UnknownFormat),
    }
}

fn convert<'s>(
    value: impl ValueRef<'s>,
    budget: &mut Budget,
    depth: usize,
) -> Result<Tag<'static>, Error> {
    budget.spend(depth)?;
    Ok(match value.map(|typed| typed) {
        MapRef::End(()) => return Err(Error::Corrupt("a list holds end tags".into())),
        MapRef::Byte(value) => Tag::Byte(value),
        MapRef::Short(value) => Tag::Short(value),
        MapRef::Int(value) => Tag::Int(value),
        MapRef::Long(value) => Tag::Long(value),
        MapRef::Float(value) => Tag::Float(value),
        MapRef::Double(value) => Tag::Double(value),
        MapRef::String(string) => Tag::string(text(string.as_bytes())?),
        MapRef::ByteArray(bytes) => {
            Tag::ByteArray(bytes.iter().map(|it| it.cast_unsigned()).collect())
        }
        MapRef::IntArray(ints) => Tag::IntArray(ints.iter().map(|int| int.get()).collect()),
        MapRef::LongArray(longs) => Tag::LongArray(longs.iter().map(|long| long.get()).collect()),
        MapRef::List(list) if list.element_tag_id() == TagID::Int && !list.is_empty() => {
            Tag::IntList(list.iter().filter_map(|it| it.into_::<na_nbt::tag::Int>()).collect())
        }
        MapRef::List(list) => {
            let tags = list.iter().map(|value| convert(value, budget, depth + 1));
            Tag::List(tags.collect::<Result<_, _>>()?)
        }
        MapRef::Compound(compound) => {
            let entries = compound.iter().map(|(name, value)| {
                Ok((text(name.as_bytes())?, convert(value, budget, depth + 1)?))
            });
            Tag::Compound(entries.collect::<Result<_, Error>>()?)
        }
    })
}

/// Payloads are Java NBT, so the text must fit there too.
fn text(bytes: &[u8]) -> Result<String, Error> {
    let text = String::from_utf8_lossy(bytes);
    admit_string(&text)?;
    Ok(text.into_owned())
}

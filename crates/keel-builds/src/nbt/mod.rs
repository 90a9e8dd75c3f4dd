//! The NBT tree that every format is read from and written to.
//!
//! The libraries' own trees will not do: they nest without limit, cost many times their input
//! without a budget, and keep compounds in hash order.

mod bedrock;
mod java;

use std::borrow::Cow;

use crate::{Bound, Error};
pub(crate) use bedrock::parse_bedrock;
pub(crate) use java::{admit_string, encode, encode_payload, parse_java, parse_nested};

#[derive(Clone, Debug)]
pub(crate) enum Tag<'a> {
    Byte(i8),
    Short(i16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(Cow<'a, str>),
    ByteArray(Cow<'a, [u8]>),
    IntArray(Vec<i32>),
    LongArray(Vec<i64>),
    /// A list of ints. Positions and Bedrock's blocks come this way, by the million.
    IntList(Vec<i32>),
    List(Vec<Tag<'a>>),
    Compound(Compound<'a>),
    /// A tag of another tree, which may be far too large to copy.
    Lent(&'a Tag<'a>),
}

/// Named tags in name order, so that equal data encodes to equal bytes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Compound<'a>(Vec<(Cow<'a, str>, Tag<'a>)>);

/// A type that a tag can be read as. Tools disagree on the width of integers and on lists versus
/// arrays, so any that holds the value is accepted.
pub(crate) trait FromTag<'t, 'a>: Sized {
    fn from_tag(tag: &'t Tag<'a>) -> Option<Self>;
}

macro_rules! from_tag {
    ($($target:ty { $($pattern:pat => $value:expr),+ })+) => {$(
        impl<'t, 'a> FromTag<'t, 'a> for $target {
            fn from_tag(tag: &'t Tag<'a>) -> Option<Self> {
                #[allow(unreachable_patterns)]
                match tag {
                    Tag::Lent(tag) => Self::from_tag(tag),
                    $($pattern => $value,)+
                    _ => None,
                }
            }
        }
    )+};
}

from_tag! {
    &'t Tag<'a> { tag => Some(tag) }
    i32 {
        Tag::Byte(value) => Some((*value).into()),
        Tag::Short(value) => Some((*value).into()),
        Tag::Int(value) => Some(*value),
        Tag::Long(value) => (*value).try_into().ok()
    }
    &'t str { Tag::String(text) => Some(text) }
    &'t [u8] { Tag::ByteArray(bytes) => Some(bytes) }
    &'t [i32] {
        Tag::IntArray(ints) | Tag::IntList(ints) => Some(ints),
        Tag::List(tags) => tags.is_empty().then_some(&[])
    }
    &'t [i64] { Tag::LongArray(longs) => Some(longs) }
    &'t [Tag<'a>] { Tag::List(tags) => Some(tags) }
    &'t Compound<'a> { Tag::Compound(compound) => Some(compound) }
    [i32; 3] {
        Tag::IntArray(ints) | Tag::IntList(ints) => ints[..].try_into().ok(),
        Tag::List(tags) => {
            let [x, y, z] = tags.as_array()?.each_ref().map(i32::from_tag);
            Some([x?, y?, z?])
        },
        Tag::Compound(compound) => compound.xyz()
    }
    [f64; 3] {
        Tag::List(tags) => match tags[..] {
            [Tag::Double(x), Tag::Double(y), Tag::Double(z)] => Some([x, y, z]),
            _ => None,
        }
    }
}

impl<'a> Compound<'a> {
    pub const EMPTY: &'static Compound<'static> = &Compound(Vec::new());

    /// Of entries with the same name, the last is kept.
    fn from_entries(mut entries: Vec<(Cow<'a, str>, Tag<'a>)>) -> Self {
        if !entries.is_sorted_by(|(a, _), (b, _)| a < b) {
            entries.reverse();
            entries.sort_by(|(a, _), (b, _)| a.cmp(b));
            entries.dedup_by(|(a, _), (b, _)| a == b);
        }
        Self(entries)
    }

    fn find(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(known, _)| known.as_ref().cmp(name))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.find(name).is_ok()
    }

    /// The tag, if it is there and of this type.
    pub fn get<'t, T: FromTag<'t, 'a>>(&'t self, name: &str) -> Option<T> {
        // Callers ask for a few fixed names, and a scan dismisses most others by their length.
        T::from_tag(&self.0.iter().find(|(known, _)| known == name)?.1)
    }

    /// The tag if it is there. One of another type is an error, since it would be lost.
    pub fn optional<'t, T: FromTag<'t, 'a>>(
        &'t self,
        name: &'static str,
    ) -> Result<Option<T>, Error> {
        self.get(name).map(|tag| T::from_tag(tag).ok_or(Error::InvalidTag(name))).transpose()
    }

    pub fn required<'t, T: FromTag<'t, 'a>>(&'t self, name: &'static str) -> Result<T, Error> {
        self.optional(name)?.ok_or(Error::MissingTag(name))
    }

    /// The members of a list of compounds. A missing list has none.
    pub fn compounds(&self, name: &'static str) -> Result<Vec<&Self>, Error> {
        self.get(name).map_or(Ok(Vec::new()), |list: &Tag| list.compounds(name))
    }

    /// The length of a list, or 0 if there is none.
    pub fn list_len(&self, name: &str) -> usize {
        self.get::<&[Tag]>(name).map_or(0, <[_]>::len)
    }

    /// The tags `x`, `y` and `z`.
    pub fn xyz(&self) -> Option<[i32; 3]> {
        Some([self.get("x")?, self.get("y")?, self.get("z")?])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Tag<'a>)> {
        self.0.iter().map(|(name, tag)| (name.as_ref(), tag))
    }

    pub fn insert(&mut self, name: &'a str, tag: Tag<'a>) {
        match self.find(name) {
            Ok(at) => self.0[at].1 = tag,
            Err(at) => self.0.insert(at, (name.into(), tag)),
        }
    }

    /// A copy without these tags.
    pub fn without(&self, names: &[&str]) -> Self {
        Self(self.0.iter().filter(|(name, _)| !names.contains(&name.as_ref())).cloned().collect())
    }

    /// A view without these tags, which copies none of the others.
    pub fn lend_without(&'a self, names: &[&str]) -> Self {
        let kept = self.iter().filter(|(name, _)| !names.contains(name));
        Self(kept.map(|(name, tag)| (name.into(), Tag::Lent(tag))).collect())
    }

    /// It encodes to no fewer, and its arrays and text count in full.
    fn least_bytes(&self) -> usize {
        self.iter().map(|(name, tag)| name.len() + tag.least_bytes()).sum()
    }

    pub fn into_owned(self) -> Compound<'static> {
        let owned = |(name, tag): (Cow<str>, Tag)| (name.into_owned().into(), tag.into_owned());
        Compound(self.0.into_iter().map(owned).collect())
    }
}

impl<'a, Name: Into<Cow<'a, str>>> FromIterator<(Name, Tag<'a>)> for Compound<'a> {
    fn from_iter<I: IntoIterator<Item = (Name, Tag<'a>)>>(entries: I) -> Self {
        Self::from_entries(entries.into_iter().map(|(name, tag)| (name.into(), tag)).collect())
    }
}

impl<'a> Tag<'a> {
    pub fn compound<Name: Into<Cow<'a, str>>>(
        entries: impl IntoIterator<Item = (Name, Self)>,
    ) -> Self {
        Self::Compound(entries.into_iter().collect())
    }

    pub fn string(text: impl Into<Cow<'a, str>>) -> Self {
        Self::String(text.into())
    }

    /// `value` in the width of `model` if it fits there, or else as an int.
    pub fn integer_like(model: Option<&Tag>, value: i32) -> Self {
        match model {
            Some(Tag::Byte(_)) if let Ok(value) = value.try_into() => Self::Byte(value),
            Some(Tag::Short(_)) if let Ok(value) = value.try_into() => Self::Short(value),
            Some(Tag::Long(_)) => Self::Long(value.into()),
            _ => Self::Int(value),
        }
    }

    fn into_owned(self) -> Tag<'static> {
        match self {
            Self::Byte(value) => Tag::Byte(value),
            Self::Short(value) => Tag::Short(value),
            Self::Int(value) => Tag::Int(value),
            Self::Long(value) => Tag::Long(value),
            Self::Float(value) => Tag::Float(value),
            Self::Double(value) => Tag::Double(value),
            Self::String(text) => Tag::string(text.into_owned()),
            Self::ByteArray(bytes) => Tag::ByteArray(bytes.into_owned().into()),
            Self::IntArray(ints) => Tag::IntArray(ints),
            Self::LongArray(longs) => Tag::LongArray(longs),
            Self::IntList(ints) => Tag::IntList(ints),
            Self::List(tags) => Tag::List(tags.into_iter().map(Tag::into_owned).collect()),
            Self::Compound(compound) => Tag::Compound(compound.into_owned()),
            Self::Lent(tag) => tag.clone().into_owned(),
        }
    }

    fn least_bytes(&self) -> usize {
        match self {
            Self::String(text) => text.len(),
            Self::ByteArray(bytes) => bytes.len(),
            Self::IntArray(ints) | Self::IntList(ints) => size_of_val(&ints[..]),
            Self::LongArray(longs) => size_of_val(&longs[..]),
            Self::List(tags) => tags.iter().map(Self::least_bytes).sum(),
            Self::Compound(compound) => compound.least_bytes(),
            Self::Lent(tag) => tag.least_bytes(),
            _ => 1,
        }
    }

    pub fn doubles(values: [f64; 3]) -> Self {
        Self::List(values.map(Self::Double).into())
    }

    /// The members of this list of compounds, which errors call `name`.
    pub fn compounds(&self, name: &'static str) -> Result<Vec<&Compound<'a>>, Error> {
        let tags = <&[Tag]>::from_tag(self);
        tags.and_then(|tags| tags.iter().map(FromTag::from_tag).collect())
            .ok_or(Error::InvalidTag(name))
    }
}

/// Counts the tags of one tree as it grows.
#[derive(Default)]
struct Budget {
    tags: usize,
}

impl Budget {
    #[inline]
    fn spend(&mut self, depth: usize) -> Result<(), Error> {
        self.tags += 1;
        Bound::Tags.admit(self.tags)?;
        Bound::Depth.admit(depth)
    }
}

use crate::{
    DrawnCell, EntityRef, Holder, Host, Position, Refusal, RefusalKind, Result, ServerHost,
    StructureRef, Uuid, Vec3,
};

/// What a mod keeps on a block or a structure. It is saved, and outlasts the mod's absence.
///
/// Each name must have been [registered](crate::Registrar::attachment). A mod sees only its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachments(pub(crate) Holder);

impl Attachments {
    /// The value under a name, if there is one. Bytes that are not a `T` are refused.
    pub fn get<T: Stored>(self, host: &impl Host, name: &str) -> Result<Option<T>> {
        let bytes = host.call(|calls| calls.attachment(self.0, name))?;
        bytes.map(|bytes| decode(name, &bytes)).transpose()
    }

    /// Keeps a value under a name. All that one block holds may take 64 KiB by default.
    pub fn set<T: Stored>(self, host: &mut ServerHost, name: &str, value: &T) -> Result<()> {
        host.call(|calls| calls.attach(self.0, name, value.to_bytes().as_ref()))
    }

    /// Removes the value under a name, if there is one.
    pub fn remove(self, host: &mut ServerHost, name: &str) -> Result<()> {
        host.call(|calls| calls.detach(self.0, name))
    }
}

impl DrawnCell {
    /// The value of one of the mod's [shown](crate::AttachmentBuilder::shown) attachments.
    pub fn attachment<T: Stored>(&self, name: &str) -> Result<Option<T>> {
        let found = self.attachments.iter().find(|attachment| attachment.name == name);
        found.map(|attachment| decode(name, &attachment.data)).transpose()
    }
}

fn decode<T: Stored>(name: &str, bytes: &[u8]) -> Result<T> {
    let message = format_args!("the attachment `{name}` holds another type of value");
    T::from_bytes(bytes).ok_or_else(|| Refusal::new(RefusalKind::Invalid, message))
}

/// A value that an attachment can hold. Implement it for your own, with any format that you like.
pub trait Stored: Sized {
    /// The bytes to save.
    fn to_bytes(&self) -> impl AsRef<[u8]>;

    /// The value, unless the bytes are not one. An older version of the mod may have saved them.
    fn from_bytes(bytes: &[u8]) -> Option<Self>;
}

macro_rules! little_endian {
    ($($number:ty),*) => {$(
        impl Stored for $number {
            fn to_bytes(&self) -> impl AsRef<[u8]> {
                self.to_le_bytes()
            }

            fn from_bytes(bytes: &[u8]) -> Option<Self> {
                bytes.try_into().ok().map(Self::from_le_bytes)
            }
        }
    )*};
}

little_endian!(u8, u16, u32, u64, u128, i8, i16, i32, i64, f32, f64);

impl Stored for bool {
    fn to_bytes(&self) -> impl AsRef<[u8]> {
        [u8::from(*self)]
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        u8::from_bytes(bytes)?.try_into().ok()
    }
}

impl Stored for Vec<u8> {
    fn to_bytes(&self) -> impl AsRef<[u8]> {
        self
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Some(bytes.into())
    }
}

impl Stored for String {
    fn to_bytes(&self) -> impl AsRef<[u8]> {
        self
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Self::from_utf8(bytes.into()).ok()
    }
}

/// Each is stored as its numbers in turn, and a list of them as each in turn.
macro_rules! numbers {
    ($($value:ty: [$number:ty; $count:literal], $split:expr, $join:expr;)*) => {$(
        impl Stored for $value {
            fn to_bytes(&self) -> impl AsRef<[u8]> {
                let split: fn(Self) -> [$number; $count] = $split;
                split(*self).map(<$number>::to_le_bytes).concat()
            }

            fn from_bytes(bytes: &[u8]) -> Option<Self> {
                let (numbers, []) = bytes.as_chunks() else { return None };
                let join: fn([$number; $count]) -> Self = $join;
                Some(join(<[_; $count]>::try_from(numbers).ok()?.map(<$number>::from_le_bytes)))
            }
        }

        impl Stored for Vec<$value> {
            fn to_bytes(&self) -> impl AsRef<[u8]> {
                let mut bytes = Vec::new();
                self.iter().for_each(|value| bytes.extend(value.to_bytes().as_ref()));
                bytes
            }

            fn from_bytes(bytes: &[u8]) -> Option<Self> {
                bytes.chunks(size_of::<[$number; $count]>()).map(Stored::from_bytes).collect()
            }
        }
    )*};
}

numbers! {
    Position: [i32; 3], |it| [it.x, it.y, it.z], |[x, y, z]| Self::new(x, y, z);
    Vec3: [f64; 3], |it| [it.x, it.y, it.z], |[x, y, z]| Self::new(x, y, z);
    EntityRef: [u128; 1], |it| [it.uuid.into()], |[bits]| Self { uuid: bits.into() };
    StructureRef: [u64; 3],
        |it| [it.uuid.high, it.uuid.low, it.generation],
        |[high, low, generation]| Self { uuid: Uuid { high, low }, generation };
}

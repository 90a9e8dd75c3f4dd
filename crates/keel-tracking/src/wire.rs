//! How each kind of value is spelled. Reading never allocates more than the bytes that it reads.

use keel_model::{Uuid, Vec3};
use keel_voxel::{BlockPos, Key};

use crate::Malformed;

/// A value with one spelling on the wire. One that is read may borrow from the input.
pub(crate) trait Wire<'a>: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take(input: &mut &'a [u8]) -> Result<Self, Malformed>;
}

#[inline]
pub(crate) fn take<'a, T: Wire<'a>>(input: &mut &'a [u8]) -> Result<T, Malformed> {
    T::take(input)
}

pub(crate) fn valid(is_valid: bool, what: &'static str) -> Result<(), Malformed> {
    if is_valid { Ok(()) } else { Err(Malformed::Invalid(what)) }
}

/// Spells a struct as these fields, in this order.
macro_rules! fields {
    ($type:ty: $($field:ident),+) => {
        impl<'a> $crate::wire::Wire<'a> for $type {
            fn put(&self, out: &mut Vec<u8>) {
                $($crate::wire::Wire::put(&self.$field, out);)+
            }

            fn take(input: &mut &'a [u8]) -> Result<Self, $crate::Malformed> {
                Ok(Self { $($field: $crate::wire::take(input)?),+ })
            }
        }
    };
}
pub(crate) use fields;

/// Spells a type as another, into which it converts.
macro_rules! spelled_as {
    ($type:ty, $spelling:ty, $into:expr, $from:expr) => {
        impl<'a> $crate::wire::Wire<'a> for $type {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                let into: fn(&Self) -> $spelling = $into;
                $crate::wire::Wire::put(&into(self), out);
            }

            #[inline]
            fn take(input: &mut &'a [u8]) -> Result<Self, $crate::Malformed> {
                let from: fn($spelling) -> Result<Self, $crate::Malformed> = $from;
                from($crate::wire::take(input)?)
            }
        }
    };
}
pub(crate) use spelled_as;

/// Seven bits to a byte, lowest first.
impl Wire<'_> for u64 {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline]
    fn take(input: &mut &[u8]) -> Result<Self, Malformed> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = *input.split_off_first().ok_or(Malformed::CutShort)?;
            valid(shift < 63 || byte <= 1, "number")?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        Ok(value)
    }
}

fn narrow<T: TryFrom<u64>>(value: u64) -> Result<T, Malformed> {
    value.try_into().map_err(|_| Malformed::Invalid("number"))
}

spelled_as!(u32, u64, |&value| value.into(), narrow);
spelled_as!(usize, u64, |&value| value as u64, narrow);
spelled_as!(bool, u64, |&value| value.into(), |value| valid(value < 2, "flag").map(|()| value > 0));
spelled_as!(i32, u32, |value| (value << 1 ^ value >> 31) as u32, |zigzag| {
    Ok((zigzag >> 1) as i32 ^ -((zigzag & 1) as i32))
});
// With its bytes reversed, a round number is a small one.
spelled_as!(f64, u64, |value| value.to_bits().swap_bytes(), |bits| {
    Ok(f64::from_bits(bits.swap_bytes()))
});
spelled_as!(Vec3, [f64; 3], |&vector| vector.into(), |array| Ok(array.into()));
fields!(BlockPos: x, y, z);

impl<'a, T: Wire<'a> + Copy + Default, const N: usize> Wire<'a> for [T; N] {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|value| value.put(out));
    }

    #[inline]
    fn take(input: &mut &'a [u8]) -> Result<Self, Malformed> {
        let mut array = [T::default(); N];
        for value in &mut array {
            *value = take(input)?;
        }
        Ok(array)
    }
}

impl<'a, T: Wire<'a>> Wire<'a> for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut &'a [u8]) -> Result<Self, Malformed> {
        bool::take(input)?.then(|| take(input)).transpose()
    }
}

impl<'a> Wire<'a> for &'a [u8] {
    fn put(&self, out: &mut Vec<u8>) {
        self.len().put(out);
        out.extend_from_slice(self);
    }

    fn take(input: &mut &'a [u8]) -> Result<Self, Malformed> {
        let len = usize::take(input)?;
        input.split_off(..len).ok_or(Malformed::CutShort)
    }
}

impl<'a> Wire<'a> for &'a str {
    fn put(&self, out: &mut Vec<u8>) {
        self.as_bytes().put(out);
    }

    fn take(input: &mut &'a [u8]) -> Result<Self, Malformed> {
        str::from_utf8(take(input)?).map_err(|_| Malformed::Invalid("text"))
    }
}

impl Wire<'_> for Key {
    fn put(&self, out: &mut Vec<u8>) {
        self.as_str().put(out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, Malformed> {
        Ok(Self::new(take(input)?)?)
    }
}

impl Wire<'_> for Uuid {
    fn put(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.as_bytes());
    }

    fn take(input: &mut &[u8]) -> Result<Self, Malformed> {
        let (bytes, rest) = input.split_first_chunk().ok_or(Malformed::CutShort)?;
        *input = rest;
        Ok(Self::from_bytes(*bytes))
    }
}

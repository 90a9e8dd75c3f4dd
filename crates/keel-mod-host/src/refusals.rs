//! The engine's refusals as a mod sees them, and the checks of a mod's own values.

use std::fmt::Display;

use keel_mod_api::{self as api, RefusalKind as Kind};
use keel_server::{
    Refusal,
    adapters::LevelError,
    model::{CarrierError, MotionError},
    rails::RailError,
    voxel::{BlockPos, Key},
};

use crate::convert::ToEngine;

/// Beyond any world, and far enough inside `i32` for the engine's sums.
const MOST_COORDINATE: u32 = 1 << 28;

#[cold]
pub(crate) fn refused(refusal: impl Into<Refusal>) -> api::Refusal {
    use Refusal::*;
    let refusal = refusal.into();
    let kind = match &refusal {
        StaleCarrier | StaleBlock(_) | StaleHit => Kind::Stale,
        Rails(RailError::NoCart(_)) => Kind::Stale,
        Rails(RailError::NoRoom) => Kind::Obstructed,
        Paused(keel_server::residency::Pause::TooManyChunks(_)) => Kind::OverLimit,
        Paused(_) | Unavailable(_) | NoDimension(_) | Quarantined(_) | Contact(_) => Kind::NotReady,
        Level(LevelError::Unavailable(_)) => Kind::NotReady,
        Forbidden(_) | Protected(_) | OutOfReach => Kind::Forbidden,
        Vetoed(_) | Changed => Kind::Vetoed,
        Occupied(_) | OutOfHeight(_) | Obstructed(..) | ActorInTheWay(_) | NoRoom => {
            Kind::Obstructed
        }
        OffGrid => Kind::OffGrid,
        Fixed(_) | Unsupported(..) | UnknownAttachment(..) | Unturnable(..) | Payload(..) => {
            Kind::Unsupported
        }
        SelectionTooLarge(_) | Grounded(_) | TooDeep => Kind::OverLimit,
        Carrier(error) | Level(LevelError::Carrier(error)) if is_over_limit(error) => {
            Kind::OverLimit
        }
        _ => Kind::Invalid,
    };
    api::Refusal::new(kind, refusal)
}

fn is_over_limit(error: &CarrierError) -> bool {
    matches!(error, CarrierError::OverLimit(_) | CarrierError::Motion(MotionError::OverLimit(_)))
}

#[cold]
pub(crate) fn invalid(message: impl Display) -> api::Refusal {
    api::Refusal::new(Kind::Invalid, message)
}

#[cold]
pub(crate) fn over_limit(message: impl Display) -> api::Refusal {
    api::Refusal::new(Kind::OverLimit, message)
}

#[inline]
pub(crate) fn position(position: api::Position) -> api::Result<BlockPos> {
    let pos = position.to_engine();
    let is_near = pos.to_array().iter().all(|it| it.unsigned_abs() <= MOST_COORDINATE);
    is_near.then_some(pos).ok_or_else(|| invalid(format_args!("{pos} is beyond any world")))
}

pub(crate) fn key(text: &str) -> api::Result<Key> {
    Key::new(short(text)?).map_err(invalid)
}

/// A name that is short enough to look up, and to quote in an error.
pub(crate) fn short(text: &str) -> api::Result<&str> {
    (text.len() <= 4096)
        .then_some(text)
        .ok_or_else(|| over_limit("a name has more than 4,096 bytes"))
}

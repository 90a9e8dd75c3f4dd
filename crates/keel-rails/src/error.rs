use keel_model::Uuid;
use keel_voxel::{BlockPos, Key};

/// Why a request was refused. A refusal changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum RailError {
    #[error("{name} must be from {least} to {most}, not {found}")]
    OutOfRange { name: &'static str, found: f64, least: f64, most: f64 },
    #[error("{0} is already registered")]
    AlreadyRegistered(Key),
    #[error("no cart type is registered as {0}")]
    UnknownType(Key),
    #[error("there is no rail at {:?}", .0.to_array())]
    NoRail(BlockPos),
    #[error("there is already a rail at {:?}", .0.to_array())]
    RailExists(BlockPos),
    #[error("there is no cart {0}")]
    NoCart(Uuid),
    #[error("there is already a cart {0}")]
    CartExists(Uuid),
    #[error("cart {0} is off the rails")]
    Derailed(Uuid),
    #[error("cart {0} is on the rails")]
    OnRail(Uuid),
    #[error("another cart is in the way, or the track is too short")]
    NoRoom,
    #[error("cart {0} has no seat")]
    NoSeat(Uuid),
    #[error("cart {0} burns no fuel")]
    NoFurnace(Uuid),
    #[error("the carts are not free ends of two trains, within reach along clear track")]
    CannotCouple,
    #[error("the carts are not coupled to each other")]
    NotCoupled,
    #[error("the train of cart {0} is not stepped by the caller")]
    NotStepped(Uuid),
}

pub fn in_range(name: &'static str, found: f64, least: f64, most: f64) -> Result<(), RailError> {
    if (least..=most).contains(&found) {
        Ok(())
    } else {
        Err(RailError::OutOfRange { name, found, least, most })
    }
}

/// Heights have the same bound, which keeps every sum of coordinates far from overflow.
pub fn in_world(point: [f64; 3]) -> Result<(), RailError> {
    let border = f64::from(keel_voxel::WORLD_BORDER);
    point.into_iter().try_for_each(|along| in_range("a coordinate", along, -border, border))
}

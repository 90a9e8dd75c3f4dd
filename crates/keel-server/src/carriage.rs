//! Carriers that sit on carts.
//!
//! The carts are the truth. In each tick a train is asked how far it would go, its carriages are
//! given the ordinary steps that take them there, and the carts then go as far as the steps did.

mod fitting;
mod hauling;
mod mounting;
mod roster;
mod seat;
mod stepping;
mod ties;

use keel_model::Uuid;
use keel_voxel::Key;

pub(crate) use self::{roster::Roster, seat::SEAT, ties::Ties};
use crate::{Action, Caller, CartOrder, Host, Refusal, Server, railway::Railway};

/// A carrier on its bogies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Carriage {
    /// The carrier, which may be dormant or in quarantine.
    pub carrier: Uuid,
    /// Where it is.
    pub dimension: Key,
    /// One or two carts, in UUID order. An order to either acts on the whole train.
    pub bogies: Vec<Uuid>,
}

impl Carriage {
    /// How far above a cart's rail a cell may begin for the cart to be under it, in blocks.
    pub const HEADROOM: f64 = 2.0;
    /// The furthest apart that two bogies may be, in blocks along the track.
    pub const MAX_WHEELBASE: f64 = 64.0;
}

/// Why a request about a carriage was refused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum CarriageError {
    #[error("a carriage needs one cart, or two different ones")]
    BogieCount,
    #[error("the carrier sits on bogies: drive its train, or unmount it")]
    Mounted,
    #[error("the carrier sits on no bogies")]
    NotMounted,
    #[error("cart {0} bears a carriage")]
    Bogie(Uuid),
    #[error("cart {0} is not under the carrier")]
    NotUnder(Uuid),
    #[error("the carrier does not lie square to its bogies")]
    Askew,
    #[error("the bogies are more than {} blocks apart", Carriage::MAX_WHEELBASE)]
    TooLong,
    #[error("the attachment {SEAT} is Keel's own")]
    Reserved,
}

impl Server {
    /// The carriage that a carrier is, if it sits on bogies.
    pub fn carriage(&self, carrier: Uuid) -> Option<Carriage> {
        self.railways.0.iter().find_map(|(dimension, railway)| {
            let bogies = railway.roster.carriages.get(&carrier)?.bogies.clone();
            Some(Carriage { carrier, dimension: dimension.clone(), bogies })
        })
    }

    /// The carriage that a cart bears, if any.
    pub fn carriage_on(&self, cart: Uuid) -> Option<Carriage> {
        self.carriage(self.railways.of(cart).ok()?.1.rails.record(cart)?.carrier()?)
    }

    /// The carriers of all carriages, by dimension and then by UUID.
    pub fn carriages(&self) -> Vec<Uuid> {
        self.railways.0.values().flat_map(|it| it.roster.carriages.keys().copied()).collect()
    }

    /// Refuses a carrier that only its train may move.
    #[inline]
    pub(crate) fn check_unmounted(&self, carrier: Uuid) -> Result<(), CarriageError> {
        match self.railways.0.values().any(|it| it.roster.carriages.contains_key(&carrier)) {
            true => Err(CarriageError::Mounted),
            false => Ok(()),
        }
    }

    /// Refuses a cart that bears a carriage.
    pub(crate) fn check_unladen(&self, cart: Uuid) -> Result<(), CarriageError> {
        self.carriage_on(cart).map_or(Ok(()), |_| Err(CarriageError::Bogie(cart)))
    }

    /// Refuses an order that would part a carriage's bogies, or move a carriage that the caller may
    /// not steer.
    pub(crate) fn check_order(
        &self,
        host: &dyn Host,
        caller: Caller,
        cart: Uuid,
        order: CartOrder,
    ) -> Result<(), Refusal> {
        let Railway { rails, roster, .. } = self.railways.of(cart)?.1;
        if roster.carriages.is_empty() {
            return Ok(());
        }
        let borne = |cart| rails.record(cart)?.carrier();
        let other = match order {
            CartOrder::Uncouple(other) if borne(cart).is_some() && borne(cart) == borne(other) => {
                return Err(CarriageError::Bogie(cart).into());
            }
            CartOrder::Couple(other, _) => Some(other),
            _ => None,
        };
        let carts = [cart].into_iter().chain(other).flat_map(|cart| rails.train(cart));
        let mut carriers = carts.filter_map(|cart| self.id(borne(cart)?));
        match carriers.all(|id| host.permits(caller, Action::Steer, id)) {
            true => Ok(()),
            false => Err(Refusal::Forbidden(Action::Steer)),
        }
    }
}

//! The length of a link that has already been made.

use keel_model::Uuid;

use crate::{RailError, Rails, coupling::checked_spacing, units::blocks};

impl Rails {
    /// How far apart two carts that are coupled to each other belong, in blocks along the track.
    pub fn spacing(&self, cart: Uuid, other: Uuid) -> Result<f64, RailError> {
        let link = self.link(cart, other)?;
        Ok(blocks(self.trains[self.train_of(cart)?].cars[link].spacing))
    }

    /// Changes that, within the bounds of [`Spacing::Blocks`](crate::Spacing::Blocks). The link is
    /// drawn to length as the train moves.
    pub fn set_spacing(&mut self, cart: Uuid, other: Uuid, blocks: f64) -> Result<(), RailError> {
        let (link, spacing) = (self.link(cart, other)?, checked_spacing(blocks)?);
        self.edit_train(cart, |train, _, _| train.cars[link].spacing = spacing)
    }

    /// The place in its train of whichever of the two is behind.
    pub(crate) fn link(&self, cart: Uuid, other: Uuid) -> Result<usize, RailError> {
        let id = self.train_of(cart)?;
        if self.train_of(other)? != id {
            return Err(RailError::NotCoupled);
        }
        let [first, second] = [cart, other].map(|cart| self.trains[id].index_of(cart));
        (first.abs_diff(second) == 1).then_some(first.min(second)).ok_or(RailError::NotCoupled)
    }
}

//! What players do with carriages.

use keel_model::Uuid;
use keel_server::{Caller, CarriageError, CarrierId, Refusal, rails::Control};

use crate::{Error, Sandbox};

impl Sandbox {
    /// Has a player put a carrier within its reach on these carts. With none named, they are the
    /// one or two that are under it.
    pub fn mount(&mut self, player: Uuid, carrier: CarrierId, carts: &[Uuid]) -> Result<(), Error> {
        self.reach_carrier(player, carrier)?;
        let carts = match carts {
            // A carriage has no free cart under it, and is told that it is one.
            [] => self.server.carriage(carrier.uuid).map(|it| Ok(it.bogies)),
            named => Some(Ok(named.to_vec())),
        };
        let carts = carts.unwrap_or_else(|| self.server.carts_under(carrier))?;
        Ok(self.server.mount(&mut self.game, Caller::Actor(player), carrier, &carts)?)
    }

    /// Has a player take a carriage within its reach off its bogies.
    pub fn unmount(&mut self, player: Uuid, carrier: CarrierId) -> Result<(), Error> {
        self.reach_carrier(player, carrier)?;
        Ok(self.server.unmount(&mut self.game, Caller::Actor(player), carrier)?)
    }

    /// Has a player set the control of a carriage within its reach. Like a lever, that stays as it
    /// is set. A still train is driven the way that the player faces.
    pub fn control_carriage(
        &mut self,
        player: Uuid,
        carrier: CarrierId,
        control: Control,
    ) -> Result<(), Error> {
        self.reach_carrier(player, carrier)?;
        let carriage = self.server.carriage(carrier.uuid).ok_or(CarriageError::NotMounted);
        let bogies = carriage.map_err(Refusal::from)?.bogies;
        bogies.into_iter().try_for_each(|cart| self.hold_control(player, cart, control))
    }

    fn reach_carrier(&mut self, player: Uuid, carrier: CarrierId) -> Result<(), Error> {
        let (key, entity) = self.game.entity(player).ok_or(Error::NoPlayer(player))?;
        let (key, eye) = (key.clone(), entity.eye());
        let cells = self.server.cells_within(&self.game, &key, eye, Self::REACH)?;
        match cells.iter().any(|hit| hit.cell.carrier == carrier) {
            true => Ok(()),
            false => Err(self.server.carrier(carrier).err().unwrap_or(Refusal::OutOfReach).into()),
        }
    }
}

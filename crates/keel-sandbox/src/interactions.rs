//! What players and blasts do to carriers and entities. Each goes through a validated hit.

use keel_model::{Cell, Uuid, Vec3, centre};
use keel_server::{Action, Aim, Bounds, Caller, CellHit, CellId, Endpoint, Refusal, Spoils};
use keel_store::Holder;
use keel_voxel::{Key, ShapeKind, StateId};

use crate::{Entity, Error, Kind, Sandbox};

/// What a player does to a block or a carried cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interaction {
    /// Opens its menu, or works it like a door.
    Use,
    /// Breaks it, and drops its items.
    Mine,
    /// Puts a block against it, at the cost of one of the player's items.
    Place(StateId),
    /// Sits on it.
    Sit,
}

impl Interaction {
    pub(crate) fn action(self) -> Action {
        match self {
            Self::Use | Self::Sit => Action::Use,
            Self::Mine | Self::Place(_) => Action::Build,
        }
    }
}

impl Sandbox {
    /// How far a player reaches from its eye, for blocks and for melee.
    pub const REACH: f64 = 4.5;

    /// What an entity would touch in a direction.
    pub fn aim(&mut self, id: Uuid, direction: Vec3) -> Result<Option<Aim>, Error> {
        let (dimension, eye) = self.viewpoint(id)?;
        let end = eye + direction.normalize() * Self::REACH;
        Ok(self.server.cast_ray(&self.game, &dimension, eye, end, ShapeKind::Selection)?)
    }

    /// Acts on a cell that a player says it sees.
    pub fn interact(
        &mut self,
        player: Uuid,
        hit: &CellHit,
        interaction: Interaction,
    ) -> Result<(), Error> {
        let ((dimension, eye), caller) = (self.viewpoint(player)?, Caller::Actor(player));
        let (Self { server, game, .. }, action) = (&mut *self, interaction.action());
        server.validate(game, caller, action, hit, &dimension, eye, Self::REACH)?;
        self.act_on_cell(player, hit, interaction)
    }

    /// The hit must have been validated.
    pub(crate) fn act_on_cell(
        &mut self,
        player: Uuid,
        hit: &CellHit,
        interaction: Interaction,
    ) -> Result<(), Error> {
        if interaction == Interaction::Use && self.use_mod_block(player, hit.cell.into())? {
            return Ok(());
        }
        let (Self { server, game, .. }, caller, cell) =
            (&mut *self, Caller::Actor(player), hit.cell);
        match interaction {
            Interaction::Use if server.use_cell(game, caller, cell)? => Ok(()),
            Interaction::Use => self.open_menu(player, cell).map(drop),
            Interaction::Sit => {
                self.check_way_to_seat(player, cell)?;
                self.seat(player, cell)
            }
            Interaction::Mine => Ok(server.mine(game, caller, cell, Spoils::Drop)?),
            Interaction::Place(state) => {
                let price = game.catalog().price(state).ok_or(Error::NoItem)?;
                let pocket = Endpoint::Inventory(Holder::Player(player));
                game.check_means(player, &price)?;
                Ok(server.transaction(game, |server, host| {
                    server.extract_items(host, caller, &pocket, &price)?;
                    server
                        .place(host, caller, cell.carrier, hit.beside(), &Cell::new(state))
                        .map(drop)
                })?)
            }
        }
    }

    /// Sitting down must not take a player into a wall, or past one.
    fn check_way_to_seat(&mut self, player: Uuid, cell: CellId) -> Result<(), Error> {
        let (dimension, eye) = self.viewpoint(player)?;
        let pose = self.server.carrier(cell.carrier)?.pose();
        let feet = pose.world_from_local(centre(cell.pos) + Vec3::y() * 0.5);
        let [hips, head] = [0.5, 1.7].map(|height| feet + Vec3::y() * height);
        for (from, to) in [(eye, head), (head, hips)] {
            let first =
                self.server.cast_ray(&self.game, &dimension, from, to, ShapeKind::Collision)?;
            if let Some(Aim { hit, .. }) = first {
                return Err(Refusal::Obstructed(hit.obstacle, hit.cell).into());
            }
        }
        Ok(())
    }

    /// Strikes an entity for one point of damage, unless it is too far or a block or cell is between.
    pub fn attack(&mut self, attacker: Uuid, target: Uuid) -> Result<(), Error> {
        let (dimension, eye) = self.viewpoint(attacker)?;
        let (there, entity) = self.game.entity(target).ok_or(Error::NoEntity(target))?;
        let Bounds { min, max } = entity.actor.bounds();
        let nearest = eye.sup(&min).inf(&max);
        if *there != dimension || (nearest - eye).norm() > Self::REACH {
            return Err(Refusal::OutOfReach.into());
        }
        match self.server.cast_ray(&self.game, &dimension, eye, nearest, ShapeKind::Collision)? {
            Some(Aim { hit, .. }) if hit.distance < (nearest - eye).norm() - 1e-6 => {
                Err(Refusal::Obstructed(hit.obstacle, hit.cell).into())
            }
            _ => self.game.edit_entity(target, |entity| entity.damage += 1.0),
        }
    }

    /// Breaks the carried cells within `radius` of a blast, nearest first, and tells how many. What
    /// the caller may not break stays, and shields what is behind it.
    pub fn explode(
        &mut self,
        caller: Caller,
        dimension: &Key,
        centre: Vec3,
        radius: f64,
    ) -> Result<usize, Error> {
        let Self { server, game, .. } = self;
        let hits = server.cells_within(game, dimension, centre, radius)?;
        let mut breaks = |hit: &CellHit| {
            let cell =
                server.validate(game, caller, Action::Build, hit, dimension, centre, radius)?;
            server.mine(game, caller, cell, Spoils::Drop)
        };
        Ok(hits.iter().filter(|hit| breaks(hit).is_ok()).count())
    }

    /// Has a player pick up what fits of the items within a block of it, and tells how many.
    pub fn pick_up(&mut self, player: Uuid) -> Result<u32, Error> {
        let (dimension, entity) = self.game.entity(player).ok_or(Error::NoPlayer(player))?;
        let (dimension, Bounds { min, max }) = (dimension.clone(), entity.actor.bounds());
        let around = Bounds { min: min.add_scalar(-1.0), max: max.add_scalar(1.0) };
        let pocket = Endpoint::Inventory(Holder::Player(player));
        self.collect_items(&dimension, around, Caller::Actor(player), &pocket)
    }

    /// Puts what fits of the items that lie within a box `into` some slots, and tells how many.
    pub(crate) fn collect_items(
        &mut self,
        dimension: &Key,
        within: Bounds,
        caller: Caller,
        into: &Endpoint,
    ) -> Result<u32, Error> {
        let mut near = Vec::new();
        self.game.dimension(dimension)?.crowd.within(within, |entity| {
            if let Entity { kind: Kind::Item(stack), actor, home, .. } = entity {
                near.push((actor.id, stack.clone(), home.clone()));
            }
        });
        let mut total = 0;
        for (id, stack, home) in near {
            match self.server.insert_items(&mut self.game, caller, into, &stack)? {
                0 => continue,
                taken if taken == stack.count => (_, total) = (self.game.take(id), total + taken),
                taken => {
                    let left = Kind::Item(stack.with_count(stack.count - taken));
                    self.game.edit_entity(id, |entity| entity.kind = left)?;
                    total += taken;
                }
            }
            self.server.store_mut().link(home);
        }
        Ok(total)
    }

    fn viewpoint(&self, id: Uuid) -> Result<(Key, Vec3), Error> {
        let (dimension, entity) = self.game.entity(id).ok_or(Error::NoEntity(id))?;
        Ok((dimension.clone(), entity.eye()))
    }
}

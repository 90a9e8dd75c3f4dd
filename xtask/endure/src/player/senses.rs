//! What a player finds in its client's copy of the world.

use keel_sandbox::net::{Client, Spot};
use keel_server::{
    CarrierId,
    model::{Uuid, Vec3, centre},
    voxel::{BlockPos, StateId},
};

use super::Player;
use crate::arena::{CHEST, FENCE, GROUND};

/// A block of the terrain, or a cell of a carrier.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub deck: Option<Uuid>,
    pub pos: BlockPos,
}

impl Site {
    pub fn point(self, client: &Client) -> Option<Vec3> {
        let Some(deck) = self.deck else { return Some(centre(self.pos)) };
        Some(client.tracking().carrier(deck)?.pose().world_from_local(centre(self.pos)))
    }

    fn is_at(self, spot: &Spot) -> bool {
        match spot {
            Spot::Block(pos, ..) => (None, *pos) == (self.deck, self.pos),
            Spot::Cell(hit) => (Some(hit.cell.carrier.uuid), hit.cell.pos) == (self.deck, self.pos),
        }
    }
}

impl Player<'_> {
    pub(super) fn feet(&self) -> Vec3 {
        self.client.course().map_or(Vec3::zeros(), |it| it.actor.walker.feet)
    }

    pub(super) fn has_chest(&self) -> bool {
        self.client.inventory().iter().flatten().any(|it| it.item.as_str() == CHEST)
    }

    /// The nearer of two of the blocks with this name, within the fence or aboard.
    pub(super) fn find(&mut self, block: &str, aboard: bool) -> Option<Site> {
        let (client, mut sites) = (&self.client, Vec::new());
        let is_meant = |state: StateId| client.catalog().table().block_name(state) == Some(block);
        if aboard {
            for carrier in client.tracking().carriers() {
                let (deck, cells) = (Some(carrier.identity().uuid), carrier.cells());
                sites.extend(
                    cells.filter(|it| is_meant(it.state)).map(|it| Site { deck, pos: it.pos }),
                );
            }
        } else {
            let columns = (-FENCE..=FENCE).flat_map(|x| (-FENCE..=FENCE).map(move |z| (x, z)));
            let blocks =
                columns.flat_map(|(x, z)| (0..4).map(move |y| BlockPos::new(x, GROUND + y, z)));
            let found =
                blocks.filter(|&pos| client.block(pos).is_ok_and(|it| it.is_some_and(is_meant)));
            sites.extend(found.map(|pos| Site { deck: None, pos }));
        }
        let feet = self.feet();
        let distance = |site: &Site| site.point(client).map(|it| (it - feet).norm() as u32);
        [(); 2]
            .map(|()| self.rng.choice(&sites).copied())
            .into_iter()
            .flatten()
            .min_by_key(distance)
    }

    pub(super) fn any_carrier(&mut self) -> Option<CarrierId> {
        let identities = self.client.tracking().carriers().map(|it| it.identity());
        self.rng.choice(Vec::from_iter(
            identities.map(|it| CarrierId { uuid: it.uuid, generation: it.generation }),
        ))
    }

    /// `None` if something else is in the way.
    pub(super) fn aim_at(&mut self, site: Site) -> Option<Spot> {
        let way = site.point(&self.client)? + Vec3::y() * 0.3 - self.client.eye()?;
        self.client.aim(way).filter(|spot| site.is_at(spot))
    }
}

//! The client as the host of its player's mods.

use keel_mod_host::{ClientMods, ClientWorld, ModSet, Terrain, Viewer};
use keel_tracking::Replica;
use keel_voxel::Registry;

use super::{Client, world::World};
use crate::{Error, Inside, net::NetError};

pub(super) fn start(
    set: &ModSet,
    world: &mut World,
    inside: &mut Inside,
) -> Result<ClientMods, NetError> {
    for state in set.states() {
        world.catalog.register(state).map_err(Error::from)?;
    }
    let states_of = |block: &str| world.catalog.states_of(block);
    // A mod starts anew with each client, so it has no earlier stamps.
    Ok(ClientMods::new(set, &states_of, &mut inside.shapes, 0).map_err(Error::from)?)
}

impl ClientWorld for World {
    fn registry(&self) -> &dyn Registry {
        &self.catalog
    }

    fn replicas(&self) -> Vec<&Replica> {
        let all = self.shapes.keys().filter_map(|&uuid| self.carriers.carrier(uuid));
        all.filter(|it| Some(&it.identity().dimension) == self.dimension.as_ref()).collect()
    }

    fn terrain(&self) -> Terrain<'_> {
        Terrain { source: &self.terrain, facts: &self.catalog, registry: 0 }
    }
}

impl Client {
    /// The mods that it runs: their log, their standings and their renderer.
    pub fn mods(&self) -> &ClientMods {
        &self.mods
    }

    /// What its mods gave for the screen in the last tick.
    pub fn mod_lines(&self) -> &[String] {
        &self.mod_lines
    }

    pub(super) fn tick_mods(&mut self) {
        if let Some((actor, dimension)) =
            self.course().map(|it| it.actor).zip(self.world.dimension.as_ref())
        {
            let viewer = Viewer { dimension, actor: &actor };
            self.mod_lines = self.mods.tick(&self.world, viewer, &self.inside.shapes);
        }
    }
}

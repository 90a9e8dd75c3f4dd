//! Whether the clients hold what the server does. States are compared by name, as each end numbers
//! its own.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use keel_sandbox::{Catalog, Kind, Sandbox, net::Client, overworld};
use keel_server::{
    model::CellRef,
    voxel::{Registry, SectionPos, StateId},
};

use super::Stage;
use crate::{checks::expect, world::AREA};

impl Stage {
    /// Ticks until every client equals the server, and fails if that does not come to pass.
    pub fn agree(&mut self) -> Result<()> {
        ensure!(!self.seats.is_empty(), "nobody is there");
        self.until(|Self { seats, service, .. }| {
            seats.iter().try_for_each(|(role, seat)| {
                let (client, sandbox) = (&seat.client, &service.hub.sandbox);
                same_carriers(client, sandbox)
                    .and_then(|()| same_players(client, sandbox))
                    .and_then(|()| same_terrain(client, sandbox))
                    .with_context(|| format!("{role:?} differs from the server"))
            })
        })
    }
}

fn name(catalog: &Catalog, state: StateId) -> Option<String> {
    catalog.name(state).map(String::from)
}

fn same_carriers(client: &Client, Sandbox { server, game, .. }: &Sandbox) -> Result<()> {
    expect(client.tracking().carriers().count(), server.carriers().len())?;
    for id in server.carriers() {
        let real = server.carrier(id)?;
        let seen = client.tracking().carrier(id.uuid).context("a carrier is missing")?;
        expect(
            (seen.identity(), seen.revision(), seen.pose()),
            (real.identity(), real.revision(), real.pose()),
        )?;
        let shown = |catalog, cell: CellRef| (cell.pos, cell.epoch, name(catalog, cell.state));
        expect(
            Vec::from_iter(seen.cells().map(|cell| shown(client.catalog(), cell))),
            Vec::from_iter(real.cells().map(|cell| shown(game.catalog(), cell))),
        )?;
    }
    Ok(())
}

fn same_players(client: &Client, Sandbox { game, .. }: &Sandbox) -> Result<()> {
    let entities = game.dimension(&overworld())?.entities();
    let walkers = entities.iter().filter(|entity| !matches!(entity.kind, Kind::Cart { .. }));
    expect(client.figures().len() + 1, walkers.clone().count())?;
    for actor in walkers.map(|entity| entity.actor) {
        let own = client.own_figure().filter(|_| actor.id == client.uuid());
        let figure = own.as_ref().or(client.figures().get(&actor.id)).context("one is missing")?;
        let poses = |uuid| Some(*client.tracking().carrier(uuid)?.pose());
        let (feet, _) = figure.stance.in_world(poses).context("a deck is missing")?;
        expect(figure.stance.deck, actor.berth.map(|berth| berth.carrier.uuid))?;
        // Others are sent to the nearest 1/4,096 of a block.
        let tolerance = if own.is_some() { 1e-9 } else { 1e-3 };
        let real = actor.walker.feet;
        ensure!((feet - real).norm() < tolerance, "a player is at {feet:?}, and not at {real:?}");
    }
    Ok(())
}

fn same_terrain(client: &Client, Sandbox { game, .. }: &Sandbox) -> Result<()> {
    // Every scenario keeps to the layer of sections from Y 64.
    let (mut seen, mut real, key) = (BTreeSet::new(), BTreeSet::new(), overworld());
    for chunk in AREA.chunks() {
        let section = SectionPos::new(chunk.x, 4, chunk.z);
        client.block(section.block(0))?;
        client.for_each_block(section, |pos, state| {
            _ = seen.insert((pos, name(client.catalog(), state)))
        });
        for pos in (0..SectionPos::VOLUME as u16).map(|index| section.block(index)) {
            real.extend(game.block(&key, pos)?.map(|cell| (pos, name(game.catalog(), cell.state))));
        }
    }
    expect(seen, real)
}

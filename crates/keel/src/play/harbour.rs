//! The world of a lone player: islands, with a build on the sea between them.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use keel_builds::{BlockTable, Build};
use keel_client::Scenery;
use keel_mod_host::ModSet;
use keel_model::{Limits, Vec3, centre};
use keel_residency::Quotas;
use keel_sandbox::{
    DimensionOptions, Options, Sandbox,
    net::{Hub, HubOptions},
    overworld,
};
use keel_server::Config;
use keel_store::Folder;
use keel_voxel::{BlockPos, ShapeKind};

use super::islet;
use crate::render::Subject;

const SCENERY: Scenery = Scenery { has_sea: true, clearing: 40.0 };
const CEILING: i32 = 512;

/// Opens the world in `folder`. A new one gets the subject, whose corners are given too.
pub(super) fn open(
    folder: &Path,
    subject: &Subject,
    view_chunks: u8,
    mods: &ModSet,
) -> Result<(Hub, Option<[BlockPos; 2]>)> {
    let is_served = folder.join(crate::serve::register::FILE_NAME).exists();
    ensure!(
        !is_served,
        "{folder:?} is a server's world: run `keel serve`, and join with --connect"
    );
    let is_new = !folder.join(keel_store::FILE_NAME).exists();
    let is_named = subject.build.is_some() || subject.gallery;
    ensure!(is_new || !is_named, "{folder:?} already holds a world; leave out the build to return");
    let subject = is_new.then(|| subject.load()).transpose()?;

    let heights = Scenery::FLOOR..CEILING;
    let dimensions =
        [(overworld(), DimensionOptions { heights, ..DimensionOptions::new(SCENERY) })];
    let options = Options {
        server: config(),
        dimensions: dimensions.into(),
        view_chunks,
        mods: mods.clone(),
        ..Options::default()
    };
    let open = || anyhow::Ok(Sandbox::open(Arc::new(Folder::new(folder)?), options)?);
    let mut sandbox = open().with_context(|| format!("cannot open the world in {folder:?}"))?;
    let (mut hub, mut corners) = (HubOptions::default(), None);
    if let Some((build, table)) = subject {
        let [x, y, z] = build.size();
        let is_clear = f64::from(x).hypot(f64::from(z)) / 2.0 <= SCENERY.clearing;
        let min =
            BlockPos::new(-x / 2, if is_clear { Scenery::LEVEL } else { Scenery::SKY }, -z / 2);
        sandbox.paste(&build, &table, &overworld(), min).context("cannot place the build")?;
        if !is_clear || min.z + z < islet::NORTH_SHORE {
            islet::raise(&mut sandbox).context("cannot lay the islet's track")?;
        }
        hub.spawn =
            deck(&build, &table).map(|it| centre(min.moved(it.to_array())) + Vec3::y() * 0.5);
        corners = Some([min, min.moved([x - 1, y - 1, z - 1])]);
    }
    Ok((Hub::new(sandbox, hub)?, corners))
}

/// A lone player may assemble whatever fits.
fn config() -> Config {
    let (usual, Limits { step_blocks, step_degrees, .. }) = (Config::default(), Limits::DEFAULT);
    Config {
        limits: Limits { step_blocks, step_degrees, ..Limits::HARD_CAPS },
        quotas: Quotas { chunks_per_carrier: 1 << 13, chunks: 1 << 15, ..usual.quotas },
        selection_volume: 1 << 26,
        ..usual
    }
}

/// A cube under the open sky: of the height with the most floor, the one nearest the middle.
fn deck(build: &Build, table: &BlockTable) -> Option<BlockPos> {
    let mut tops = BTreeMap::new();
    for cell in build.cells() {
        let shape = table.shape(cell.state, ShapeKind::Collision);
        if !shape.is_empty() {
            let top = tops.entry((cell.pos.x, cell.pos.z)).or_insert((cell.pos, shape.is_cube()));
            *top = (cell.pos, shape.is_cube()).max(*top);
        }
    }
    let mut levels = BTreeMap::<i32, Vec<BlockPos>>::new();
    for &(pos, _) in tops.values().filter(|&&(_, is_cube)| is_cube) {
        levels.entry(pos.y).or_default().push(pos);
    }
    let [x, _, z] = build.size();
    // A yard or a wall is long, but no floor.
    let is_floor = |pos: &&BlockPos| {
        let beside = [(pos.x + 1, pos.z), (pos.x, pos.z + 1)];
        beside.iter().all(|column| tops.get(column).is_some_and(|(top, _)| top.y == pos.y))
    };
    let widest = levels.into_values().max_by_key(|it| it.iter().filter(is_floor).count())?;
    widest.into_iter().min_by_key(|pos| (pos.x - x / 2).pow(2) + (pos.z - z / 2).pow(2))
}

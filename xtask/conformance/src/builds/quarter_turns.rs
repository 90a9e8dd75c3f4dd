//! Real ships come back identical after four quarter turns, with a disassembly at each.

use std::{fs, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use keel_builds::{BlockTable, Build, Cell};
use keel_model::{Step, Vec3};
use keel_residency::ChunkStatus;
use keel_sandbox::{Behaviour, Options, Sandbox, Void, overworld};
use keel_server::{Assembly, Caller, End, Selection};
use keel_store::SimulatedDisk;
use keel_voxel::{BlockPos, ChunkArea, Registry};

use crate::Tally;

const SHIPS: [&str; 4] = ["dory.nbt", "sloop.nbt", "brigantine.nbt", "galleon.nbt"];
/// Each is a quarter turn from the one before.
const FACINGS: [&str; 5] = ["east", "north", "west", "south", "east"];

pub(super) fn run(folder: &Path, tally: &mut Tally) {
    for file in SHIPS {
        for behaviour in [Behaviour::Vanilla, Behaviour::Passive] {
            let turned = fs::read(folder.join(file)).context("cannot read it");
            let turned = turned.and_then(|bytes| turn_four_times(&bytes, behaviour));
            tally.record(&format!("turn {file} four times as {behaviour:?}"), turned);
        }
    }
}

fn turn_four_times(file: &[u8], behaviour: Behaviour) -> Result<()> {
    let options = Options { behaviour, threads: false, ..Options::with_terrain(Void) };
    let mut table = options.table.clone();
    let (build, _) = Build::read(file, &mut table)?;
    let mut sandbox = Sandbox::open(Arc::new(SimulatedDisk::new(1)), options)?;

    // The ship turns about the middle of this box, and so stays inside it.
    let [width, height, depth] = build.size();
    let reach = width.max(depth);
    let yard = [BlockPos::new(-reach, 0, -reach), BlockPos::new(reach, height, reach)];
    let area = ChunkArea { min: yard[0].chunk(), max: yard[1].chunk() };
    sandbox.force(&overworld(), area, ChunkStatus::Ticking)?;
    sandbox.paste(&build, &table, &overworld(), BlockPos::new(-width / 2, 0, -depth / 2))?;

    let mut latest = sandbox.copy(&overworld(), yard[0], yard[1])?;
    for quarter in 1..=4 {
        let failed = || format!("in quarter turn {quarter}");
        turn(&mut sandbox, yard).with_context(failed)?;
        let turned = sandbox.copy(&overworld(), yard[0], yard[1])?;
        check_turned(&latest, &turned, sandbox.game.catalog().table()).with_context(failed)?;
        latest = turned;
    }
    let own_table = sandbox.game.catalog().table();
    compare(&build, &latest, |before, after| {
        table.name(before.state) == own_table.name(after.state)
    })?;
    let dropped = sandbox.census()?.dropped;
    ensure!(dropped == 0, "{dropped} items were dropped");
    Ok(())
}

fn turn(sandbox: &mut Sandbox, [min, max]: [BlockPos; 2]) -> Result<()> {
    let assembly = Assembly::new(overworld(), Selection::Box(min, max));
    let assembly = Assembly { origin: Some(BlockPos::default()), ..assembly };
    let id = sandbox.server.assemble(&mut sandbox.game, Caller::Game, &assembly)?;
    let limits = sandbox.server.config().limits;
    let step = Step::new(Vec3::zeros(), Vec3::y() * 5_f64.to_radians(), &limits)?;
    for _ in 0..18 {
        sandbox.server.drive(&sandbox.game, Caller::Game, id, step)?;
        let motions = sandbox.tick()?.motions;
        ensure!(matches!(&motions[..], [it] if it.end == End::Clear), "a step gave {motions:?}");
    }
    sandbox.server.disassemble(&mut sandbox.game, Caller::Game, id)?;
    Ok(())
}

/// Without this, leaving every block as it was would pass.
fn check_turned(before: &Build, after: &Build, table: &BlockTable) -> Result<()> {
    let moved = |cell: Cell| Cell { pos: [cell.pos.z, cell.pos.y, -cell.pos.x].into(), ..cell };
    compare(&Build::new(before.cells().map(moved), table)?, after, |before, after| {
        let [old, new] = [before, after].map(|cell| table.property(cell.state, "facing"));
        let turned = FACINGS.array_windows().find(|[from, _]| old == Some(from));
        table.block_name(before.state) == table.block_name(after.state)
            && new == turned.map(|&[_, to]| to).or(old)
    })
}

fn compare(
    wanted: &Build,
    found: &Build,
    states_agree: impl Fn(&Cell, &Cell) -> bool,
) -> Result<()> {
    let [before, after] = [wanted, found].map(|build| build.cells().len());
    ensure!(before == after, "there are {after} cells, not {before}");
    for (wanted, found) in wanted.cells().zip(found.cells()) {
        let difference = match () {
            () if wanted.pos != found.pos => "position",
            () if !states_agree(&wanted, &found) => "state",
            () if wanted.payload != found.payload => "payload",
            () => continue,
        };
        bail!("the cell at {} has the wrong {difference}", wanted.pos);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keels_own_ship_comes_back_identical() {
        turn_four_times(keel_builds::OWN_SHIP, Behaviour::Vanilla).unwrap();
    }

    #[test]
    fn a_block_that_keeps_its_facing_or_loses_its_payload_is_not_turned() {
        let mut table = BlockTable::vanilla();
        let mut chest = |facing, payload: Option<&'static [u8]>| {
            let state = table.intern(&format!("chest[facing={facing}]")).unwrap();
            let cell = Cell { pos: BlockPos::default(), state, payload: payload.map(Into::into) };
            Build::new([cell], &table).unwrap()
        };
        let before = chest("east", Some(b"tea"));
        let after = [chest("north", Some(b"tea")), before.clone(), chest("north", None)];
        assert_eq!(
            after.map(|it| check_turned(&before, &it, &table).is_ok()),
            [true, false, false]
        );
    }
}

//! The console's commands for single blocks and mobs, with which to try a mod.

use anyhow::{Result, ensure};
use keel_mod_host::ModSet;
use keel_model::{Attachment, Cell, Vec3, centre};
use keel_sandbox::{Kind, Sandbox, overworld};
use keel_server::{CarrierId, Refusal};
use keel_voxel::{BlockPos, Registry, StateId};

/// Of an attachment.
const SHOWN_BYTES: usize = 32;

pub(super) fn read(sandbox: &mut Sandbox, pos: BlockPos) -> Result<Vec<String>> {
    let Some(cell) = sandbox.block(&overworld(), pos)? else {
        return Ok(vec![format!("block {pos} is minecraft:air")]);
    };
    let heading = format!("block {pos} is {}", name(sandbox, cell.state));
    let rows = cell.attachments.iter().map(|it| format!("  {}", spell(it)));
    Ok([heading].into_iter().chain(rows).collect())
}

pub(super) fn set(sandbox: &mut Sandbox, mods: &ModSet, pos: BlockPos, text: &str) -> Result<()> {
    // In a copy of the table, as a slip must not become a block of this world for ever.
    let catalog = sandbox.game.catalog();
    let state = catalog.table().clone().intern(mods.complete(text).unwrap_or(text))?;
    ensure!(catalog.name(state).is_some(), "neither the game nor a mod has the state {text:?}");
    let cell = (!catalog.is_air(state)).then(|| Cell::new(state));
    Ok(sandbox.set_block(&overworld(), pos, cell)?)
}

/// Those of a carrier and of its cells.
pub(super) fn attachments(sandbox: &mut Sandbox, id: CarrierId) -> Result<Vec<String>, Refusal> {
    sandbox.server.wake(id);
    let carrier = sandbox.server.carrier(id)?;
    let mut rows =
        Vec::from_iter(carrier.attachments().iter().map(|it| format!("  {}", spell(it))));
    for cell in carrier.cells() {
        let row = |it| format!("  {} at {}: {}", name(sandbox, cell.state), cell.pos, spell(it));
        rows.extend(cell.attachments.iter().map(row));
    }
    rows.insert(0, format!("attachments: {}", rows.len()));
    Ok(rows)
}

pub(super) fn spawn_mob(sandbox: &mut Sandbox, pos: BlockPos) -> Result<String> {
    let (kind, feet) = (Kind::Mob { wanders: false }, centre(pos) - Vec3::y() * 0.5);
    let mob = sandbox.game.spawn(&overworld(), kind, feet, Vec3::zeros())?;
    Ok(format!("spawned the mob {mob} at {pos}"))
}

fn name(sandbox: &Sandbox, state: StateId) -> String {
    sandbox.game.catalog().name(state).unwrap_or_default().into()
}

/// Only its mod knows what the bytes mean. Mods store numbers little-endian.
fn spell(Attachment { key, data, .. }: &Attachment) -> String {
    let mut hex = Vec::from_iter(data.iter().take(SHOWN_BYTES).map(|it| format!("{it:02x}")));
    match data.len() {
        1 | 2 | 4 | 8 => {
            let number = data.iter().rfold(0_u64, |number, &byte| number << 8 | u64::from(byte));
            hex.push(format!("({number})"));
        }
        length if length == 0 || length > SHOWN_BYTES => hex.push(format!("({length} bytes)")),
        _ => {}
    }
    format!("{key} = {}", hex.join(" "))
}

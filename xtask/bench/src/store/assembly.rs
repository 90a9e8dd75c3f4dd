//! What assembling 4,096 cells costs the tick thread, beside the sandbox reading and clearing them.

use std::{hint::black_box, time::Duration};

use anyhow::{Result, ensure};
use keel_sandbox::{Behaviour, overworld};
use keel_server::{Host, World, WorldBlock};
use keel_store::Holder;

use super::{
    SUITE, timed,
    yard::{Yard, positions},
};
use crate::{
    Subject,
    report::{Report, Row},
    timing::race_parts,
};

const SIZE: [i32; 3] = [16; 3];

pub(super) fn run(subject: &Subject, report: &mut Report) -> Result<()> {
    // A passive sandbox ignores notifications, so there neither side pays for them.
    for (case, behaviour, peer) in [
        ("assemble", Behaviour::Vanilla, "read, clear and notify"),
        ("assemble-quiet", Behaviour::Passive, "read and clear"),
    ] {
        report.case(case, |rounds| {
            let yard = || Yard::new(subject, behaviour, SIZE, 1);
            let (mut keel, mut bare) = (yard()?, yard()?);
            let [keel_ns, peer_ns] =
                race_parts(rounds, [&mut || assemble(&mut keel), &mut || clear(&mut bare)])?;
            let note = format!("{:.2}× the sandbox's time to {peer}", keel_ns / peer_ns);
            Ok(Row { note, ..Row::alone(SUITE, case, keel_ns).beside(peer, peer_ns) })
        })?;
    }
    Ok(())
}

fn assemble(yard: &mut Yard) -> Result<Duration> {
    let (ids, time) = timed(|| yard.assemble())?;
    yard.settle()?;
    yard.check_cleared()?;
    let stored = yard.sandbox.server.store().carrier(ids[0].uuid).and_then(|it| it.summary());
    let cells = stored.map(|summary| summary.cell_count);
    ensure!(cells == Some(yard.block.cells().len()), "the store has {cells:?} cells");
    yard.disassemble(&ids)?;
    yard.settle()?;
    Ok(time)
}

/// Calls the sandbox's world directly, where Keel has a `dyn World`.
fn clear(yard: &mut Yard) -> Result<Duration> {
    let (key, game) = (overworld(), &mut yard.sandbox.game);
    let all = Vec::from_iter(positions(yard.corners[0], SIZE));
    let mut taken = Vec::with_capacity(all.len());
    let ((), time) = timed(|| {
        let world = game.dimension_mut(&key)?;
        for &pos in &all {
            black_box(world.block(pos)?);
            taken.push(world.swap(pos, None).map(|WorldBlock { state, data }| (state, data)));
        }
        game.blocks_changed(&key, &all);
        Ok(())
    })?;
    yard.check_cleared()?;
    ensure!(taken.iter().all(Option::is_some), "the sandbox cleared air");
    let world = yard.sandbox.game.dimension_mut(&key)?;
    for (&pos, block) in all.iter().zip(taken) {
        world.swap(pos, block.map(|(state, data)| WorldBlock { state, data }));
    }
    yard.sandbox.game.blocks_changed(&key, &all);
    // Keel's turn also starts after a wait for the disk, which leaves the caches cool.
    yard.sandbox.server.store_mut().link(Holder::Chunk { dimension: key, pos: all[0].chunk() });
    yard.settle()?;
    Ok(time)
}

//! A carrier goes east over chunks that take three ticks to load, and pauses where it must.

use std::collections::BTreeMap;

use keel_residency::{ChunkStatus, Place, Quotas, Residency, Tickets, Uuid};
use keel_voxel::{ChunkPos, Key};

/// The ticks left until each chunk is ready.
#[derive(Default)]
struct Loader(BTreeMap<ChunkPos, u32>);

impl Tickets for Loader {
    fn acquire(&mut self, _: &Key, chunk: ChunkPos) -> bool {
        self.0.insert(chunk, 3);
        true
    }

    fn release(&mut self, _: &Key, chunk: ChunkPos) {
        self.0.remove(&chunk);
    }

    fn status(&self, _: &Key, chunk: ChunkPos) -> ChunkStatus {
        if self.0.get(&chunk) == Some(&0) { ChunkStatus::Ticking } else { ChunkStatus::Absent }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (ship, sea): (_, Key) = (Uuid::from_u128(1), "game:sea".parse()?);
    let at = |x| Place { dimension: sea.clone(), area: ChunkPos::new(x, 0).into() };
    let (mut residency, mut loader) = (Residency::new(Quotas::default()), Loader::default());
    residency.place(ship, at(0));
    residency.wake(ship);

    let mut x = 0;
    for tick in 1..=10 {
        loader.0.values_mut().for_each(|left| *left = left.saturating_sub(1));
        residency.tick(&mut loader);
        let swept = Place { area: at(x).area.union(at(x + 1).area), ..at(x) };
        match residency.cover(ship, &swept, at(x + 2).area, &mut loader) {
            Ok(()) => {
                x += 1;
                residency.place(ship, at(x));
                println!("tick {tick}: sails into chunk {x}");
            }
            Err(pause) => println!("tick {tick}: waits, as {pause}"),
        }
    }
    Ok(())
}

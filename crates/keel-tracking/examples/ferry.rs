//! A ferry crosses a passenger's view, over a link that loses a fifth of all messages.

use std::{borrow::Cow, error::Error};

use keel_tracking::{
    ClientConfig, ClientId, Config, Event, Viewpoint,
    model::{Carrier, Cell, Identity, Limits, Pose, Step, Uuid, Vec3},
    rig::{Conditions, Fleet, Rig, difference},
    voxel::{BlockPos, Key, Registry, StateId},
};

const NAMES: [&str; 3] = ["game:air", "game:planks", "game:lamp"];

struct Blocks;

impl Registry for Blocks {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        NAMES.get(state.0 as usize).map(|&name| name.into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        NAMES.iter().position(|&known| known == name).map(|id| StateId(id as u32))
    }

    fn is_air(&self, state: StateId) -> bool {
        state.0 == 0
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (uuid, sea, limits) = (Uuid::from_u128(1), Key::new("game:sea")?, Limits::DEFAULT);
    let identity = Identity { uuid, generation: 1, dimension: sea.clone() };
    let deck = (0..200).map(|n| (BlockPos::new(n / 10, 0, n % 10), Cell::new(StateId(1))));
    let start = Pose::at(Vec3::new(-400.0, 62.0, 0.0))?;
    let mut fleet = Fleet::new(Blocks);
    fleet.insert(Carrier::new(identity, start, deck, &limits, &Blocks)?);

    let (mut rig, passenger) = (Rig::new(Config::default(), 1)?, ClientId(1));
    let link = Conditions { loss: 0.2, duplication: 0.05, delay_ticks: 2, jitter_ticks: 2 };
    rig.connect(passenger, ClientConfig::default(), Viewpoint::new(sea, Vec3::zeros()), link)?;

    let step = Step::new(Vec3::x(), Vec3::y() * 0.003, &limits)?;
    for tick in 0..400 {
        let ferry = fleet.carriers.get_mut(&uuid).ok_or("the ferry is gone")?;
        ferry.advance(&step, 1.0)?;
        rig.tracker.carrier_changed(uuid);
        if tick == 300 {
            let pos = BlockPos::new(0, 1, 0);
            ferry.place(pos, Cell::new(StateId(2)), &limits, &Blocks)?;
            rig.tracker.cells_changed(uuid, [pos]);
        }
        rig.tick(&fleet)?;
        for event in rig.seats.values_mut().flat_map(|seat| seat.events.drain(..)) {
            match event {
                Event::Shown(_) => println!("tick {tick}: the ferry comes into view"),
                Event::Edited(_, cells) => println!("tick {tick}: a lamp appears at {}", cells[0]),
                _ => {}
            }
        }
    }

    rig.settle(&fleet, 200)?;
    let seat = &rig.seats[&passenger];
    let replica = seat.client.carrier(uuid).ok_or("the ferry never arrived")?;
    if let Some(difference) = difference(replica, &fleet) {
        return Err(difference.into());
    }
    println!("equal at revision {}, after {} bytes", replica.revision(), seat.down.bytes_sent);
    Ok(())
}

//! A small host that keeps every promise. A holder is a count of edits and then its items, one
//! byte each.

use std::{collections::BTreeMap, error::Error};

use fastrand::Rng;
use keel_store::{Disk, Gate, Holder, Loaded, SimulatedDisk, Stamp, Store};

use crate::support::*;

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

pub const ITEMS: [u8; 6] = [1, 2, 3, 4, 5, 6];
const SHIP: u128 = 9;

fn holders() -> [Holder; 3] {
    [chunk(0), chunk(1), Holder::Player(uuid(1))]
}

fn file_name(holder: &Holder) -> String {
    holder.to_string().replace(':', "_")
}

/// What the game has been told is durable, and so must find after any crash.
#[derive(Clone, Default)]
pub struct Promised {
    sequence: Stamp,
    opening: u64,
    edits: BTreeMap<Holder, u8>,
}

pub struct Game {
    disk: SimulatedDisk,
    pub store: Store,
    pub world: World,
    /// Serialised and not yet written, oldest first.
    queued: Vec<(Holder, Stamp, Vec<u8>)>,
    /// Written, under a name that is not yet synced.
    written: Vec<(Holder, Stamp, u8)>,
    pub promised: Promised,
}

impl Game {
    /// Loads the world, and checks it against `promised`.
    pub fn start(disk: &SimulatedDisk, promised: Promised) -> Outcome<Self> {
        let (disk, store) = (disk.clone(), try_open(disk)?);
        assert!(store.sequence() >= promised.sequence, "a durable commit was undone");
        assert!(store.opening() > promised.opening, "an opening's number came again");
        let promised =
            Promised { sequence: store.sequence(), opening: store.opening(), ..promised };
        let (world, queued, written) = Default::default();
        let mut game = Self { disk, store, world, queued, written, promised };
        holders().iter().try_for_each(|holder| game.load(holder))?;
        if game.store.carrier(uuid(SHIP)).is_some() {
            game.world.carriers.insert(uuid(SHIP), load(&game.store, SHIP)?);
        }
        let mut items = game.cargo();
        items.extend(game.world.images.values().flat_map(|image| &image[1..]));
        items.sort_unstable();
        assert_eq!(items, ITEMS, "an item was lost or duplicated");
        Ok(game)
    }

    pub fn play(&mut self, rng: &mut Rng) -> Outcome {
        let [holder, other] = [(); 2].map(|()| holders()[rng.usize(..3)].clone());
        match rng.u8(..13) {
            0 => self.hand_over(&holder, &other),
            1 => self.trade_with_ship(&holder, rng.bool()),
            2 => self.world.images.get_mut(&holder).unwrap()[0] += 1,
            3 if self.world.carriers.contains_key(&uuid(SHIP)) => {
                sail(self.world.ship(SHIP));
                self.store.mark_changed(uuid(SHIP));
            }
            3..=5 => _ = self.store.commit(&mut self.world)?,
            6 | 7 => self.promised.sequence = self.store.poll()?.unwrap_or(self.promised.sequence),
            8 | 9 => self.save(&holder),
            10 => self.write()?,
            11 => self.write().and_then(|()| self.sync())?,
            _ => self.unload_and_load(&holder)?,
        }
        Ok(())
    }

    fn hand_over(&mut self, from: &Holder, to: &Holder) {
        let image = self.world.images.get_mut(from).unwrap();
        let item = image.split_off(image.len().max(2) - 1);
        self.world.images.get_mut(to).unwrap().extend(item);
        [from, to].into_iter().for_each(|holder| self.store.link(holder.clone()));
    }

    /// Assembles all that `holder` has into the ship, or disassembles the ship into it.
    fn trade_with_ship(&mut self, holder: &Holder, assemble: bool) {
        let mut cargo = self.cargo();
        let image = self.world.images.get_mut(holder).unwrap();
        if assemble {
            cargo.extend(image.drain(1..));
            self.world.carriers.insert(uuid(SHIP), ship(SHIP, 39, &cargo));
        } else {
            image.extend(cargo);
            self.world.carriers.clear();
        }
        self.store.link(holder.clone());
        self.store.link(Holder::Carrier(uuid(SHIP)));
    }

    fn cargo(&self) -> Vec<u8> {
        let ship = self.world.carriers.get(&uuid(SHIP));
        ship.map_or_default(|ship| ship.cell(HOLD).unwrap().payload.unwrap().to_vec())
    }

    fn save(&mut self, holder: &Holder) {
        let (stamp, image) = match self.store.gate(holder) {
            Gate::Open { stamp } => (stamp, self.world.images[holder].clone()),
            Gate::Committed { stamp, image } => (stamp, image.into()),
            Gate::Shut => return,
        };
        self.queued.push((holder.clone(), stamp, image));
    }

    fn write(&mut self) -> Outcome {
        while let Some((holder, stamp, image)) = self.queued.first() {
            self.disk
                .replace(&file_name(holder), &[&stamp.0.to_le_bytes(), &image[..]].concat())?;
            self.written.push((holder.clone(), *stamp, image[0]));
            self.queued.remove(0);
        }
        Ok(())
    }

    fn sync(&mut self) -> Outcome {
        self.disk.sync()?;
        for (holder, stamp, edits) in self.written.drain(..) {
            let promised = self.promised.edits.entry(holder.clone()).or_default();
            *promised = edits.max(*promised);
            self.store.acknowledge(holder, stamp);
        }
        Ok(())
    }

    fn unload_and_load(&mut self, holder: &Holder) -> Outcome {
        if !self.store.is_settled(holder) {
            return Ok(());
        }
        self.save(holder);
        self.write()?;
        assert!(self.store.forget(holder));
        let before = self.world.images[holder].clone();
        self.load(holder)?;
        assert_eq!(self.world.images[holder], before);
        Ok(())
    }

    fn load(&mut self, holder: &Holder) -> Outcome {
        let file = self.disk.read(&file_name(holder), 64)?;
        let file = file.as_ref().map(|file| file.split_first_chunk().unwrap());
        let file_stamp = file.map(|(stamp, _)| Stamp(u64::from_le_bytes(*stamp)));
        let image = match (self.store.load(holder, file_stamp)?, file) {
            (Loaded::Journal { image, .. }, _) => image.into(),
            (Loaded::File, Some((_, image))) => image.into(),
            (Loaded::File, None) if *holder == chunk(0) => [&[0], &ITEMS[..]].concat(),
            (Loaded::File, None) => vec![0],
        };
        let edits = self.promised.edits.get(holder).copied().unwrap_or(0);
        assert!(image[0] >= edits, "a synced save of {holder} was undone");
        self.world.images.insert(holder.clone(), image);
        Ok(())
    }
}

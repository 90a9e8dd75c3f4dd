//! The terrain readers of one mod: one for each callback of each block that reads.

use foldhash::HashMap;
use keel_mod_api::{BlockRef, terrain::ReadError};
use keel_terrain::Reader;

use super::call::Call;
use crate::{convert::ToEngine, guest::Callback, log::locked, terrain::new_reader};

const MOST_READERS: usize = 256;
const IDLE_TICKS: u32 = 100;
/// Sampling a cell takes about as long as so many instructions.
const CELL_FUEL: u64 = 8;

type Owner = (Callback, BlockRef);

#[derive(Default)]
pub(super) struct Soundings {
    /// Each with the ticks since it was used.
    readers: HashMap<Owner, (Reader, u32)>,
    made: u64,
}

impl Soundings {
    fn take(&mut self, owner: Owner, opening: u64) -> Result<Reader, ReadError> {
        match self.readers.remove(&owner) {
            Some((reader, _)) => Ok(reader),
            None if self.readers.len() >= MOST_READERS => Err(ReadError::BudgetExhausted),
            None => {
                self.made += 1;
                Ok(new_reader((opening << 36) + self.made))
            }
        }
    }

    pub fn put_back(&mut self, owner: Owner, mut reader: Reader) {
        reader.end_callback();
        self.readers.insert(owner, (reader, 0));
    }

    pub fn next_tick(&mut self) {
        self.readers.retain(|_, (_, idle)| {
            *idle += 1;
            *idle <= IDLE_TICKS
        });
    }
}

impl Call<'_> {
    /// The callback's reader. Its first read starts the frame, so one that reads nothing costs nothing.
    pub fn reader(&mut self) -> Result<&mut Reader, ReadError> {
        if !self.guest.package.reads_terrain() {
            return Err(ReadError::Denied);
        }
        let reader = match self.traces.as_mut().and_then(|traces| traces.reader.take()) {
            Some(reader) => reader,
            None => self.start_frame()?,
        };
        Ok(self.traces.get_or_insert_default().reader.insert(reader))
    }

    fn start_frame(&mut self) -> Result<Reader, ReadError> {
        let place = self.place.ok_or(ReadError::Unavailable)?;
        let (level, origin) = self.centre(place).map_err(|_| ReadError::Unavailable)?;
        let terrain = self.dimension(level).ok().and_then(|it| self.host.terrain(&it));
        let terrain = terrain.ok_or(ReadError::Unavailable)?;
        let opening = self.server.store().opening();
        let mut reader =
            locked(&self.mods.soundings[self.index]).take((self.callback, place), opening)?;
        self.cost +=
            CELL_FUEL * terrain.sample(&mut reader, level.index, origin.to_engine().into()) as u64;
        Ok(reader)
    }
}

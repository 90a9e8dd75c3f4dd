//! Brings chunks into memory and lets them go, as their claims ask.

use std::mem;

use keel_residency::ChunkStatus;
use keel_store::Holder;
use keel_voxel::{ChunkArea, ChunkPos, Key};

use crate::{Error, Sandbox, editing::check_count};

impl Sandbox {
    /// Keeps chunks loaded or ticking until they are forced to [`ChunkStatus::Absent`]. They arrive
    /// at once, unless they are [delayed](crate::Dimension::delay_arrival).
    pub fn force(&mut self, key: &Key, area: ChunkArea, level: ChunkStatus) -> Result<(), Error> {
        check_count(area.count())?;
        let claims = &mut self.game.dimension_mut(key)?.claims;
        area.chunks().for_each(|pos| claims.force(pos, level));
        let due = Vec::from_iter(area.chunks().filter(|&pos| !claims.is_delayed(pos)));
        due.into_iter().try_for_each(|pos| self.follow_claims(key, pos))
    }

    /// Saves a dimension and takes it out of memory, with its carriers. Its claims wait.
    pub fn park(&mut self, key: &Key) -> Result<(), Error> {
        self.game.dimension(key)?;
        self.server.save(&mut self.game)?;
        self.set_parked(key, true)?;
        self.server.park(&mut self.game, key)?;
        self.save()?;
        self.follow_all_claims(key)
    }

    /// Lets a parked dimension run again. Its chunks arrive in the next tick.
    pub fn unpark(&mut self, key: &Key) -> Result<(), Error> {
        self.set_parked(key, false)
    }

    fn set_parked(&mut self, key: &Key, parked: bool) -> Result<(), Error> {
        let dimension = self.game.dimension_mut(key)?;
        dimension.parked = parked;
        dimension.claims.stoppages += 1;
        dimension.claims.review_all();
        let views = self.game.sessions.iter().map(|(&uuid, session)| (uuid, session.view.clone()));
        Vec::from_iter(views).into_iter().for_each(|(uuid, view)| self.set_view(uuid, view));
        Ok(())
    }

    /// A chunk that cannot be loaded stays absent until its claims change. Only the first such
    /// error is given.
    pub(crate) fn follow_all_claims(&mut self, key: &Key) -> Result<(), Error> {
        let pending = mem::take(&mut self.game.dimension_mut(key)?.claims.pending);
        pending.into_iter().map(|pos| self.follow_claims(key, pos)).fold(Ok(()), Result::and)
    }

    fn follow_claims(&mut self, key: &Key, pos: ChunkPos) -> Result<(), Error> {
        let dimension = self.game.dimension_mut(key)?;
        let (wanted, is_loaded) = (dimension.wanted(pos), dimension.chunk(pos).is_some());
        let is_late = !is_loaded && wanted != ChunkStatus::Absent && dimension.claims.wait(pos);
        let mut is_unfinished = is_late;
        if wanted != ChunkStatus::Absent && !is_late {
            self.load(key, pos)?;
        } else if is_loaded {
            is_unfinished = !self.let_go(&Holder::Chunk { dimension: key.clone(), pos });
        }
        let dimension = self.game.dimensions.get_mut(key).expect("it was found above");
        dimension.set_ticking(pos, wanted == ChunkStatus::Ticking, &self.game.catalog);
        if is_unfinished {
            dimension.claims.pending.insert(pos);
        } else if wanted == ChunkStatus::Absent {
            dimension.remove(pos);
        }
        Ok(())
    }

    /// Loads a chunk now, if it is not in memory.
    pub(crate) fn load(&mut self, key: &Key, pos: ChunkPos) -> Result<(), Error> {
        if self.game.running(key)?.chunk(pos).is_some() {
            return Ok(());
        }
        let saved = self.read_chunk(key, pos)?;
        let dimension = self.game.dimension_mut(key)?;
        dimension.insert(pos, saved.unwrap_or_else(|| dimension.generate(pos)));
        if dimension.wanted(pos) != ChunkStatus::Loaded {
            dimension.claims.pending.insert(pos);
        }
        let holder = Holder::Chunk { dimension: key.clone(), pos };
        if self.server.store().has_image(&holder) {
            self.game.mark_unsaved(&holder);
        }
        Ok(())
    }
}

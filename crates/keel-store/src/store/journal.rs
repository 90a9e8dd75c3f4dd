//! The host's own holders: when they may be saved, which copy loads, and when an image can go.

use bytes::Bytes;

use super::Store;
use crate::{
    Error, Holder, Stamp,
    record::{self, IMAGE_OFFSET, Subject},
};

/// What the host may save of a holder now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gate {
    /// The holder as it is in memory.
    Open {
        /// To be saved atomically with it.
        stamp: Stamp,
    },
    /// Not what is in memory, but this earlier image. The holder itself is still unsaved.
    Committed {
        /// To be saved atomically with the image.
        stamp: Stamp,
        /// What the host supplied for that commit.
        image: Bytes,
    },
    /// Nothing. Keep the holder in memory and ask again after the next commit.
    Shut,
}

/// Which copy of a holder is the true one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Loaded {
    /// The host's file; or, if it has none, a new holder.
    File,
    /// The journal's image, which is newer than the file.
    Journal {
        /// The commit that captured it.
        stamp: Stamp,
        /// What the host supplied for that commit.
        image: Bytes,
    },
}

pub(super) struct Resident {
    pub stamp: Stamp,
    /// The image with that stamp, for as long as no save of the host's can be newer.
    pub image: Option<Bytes>,
}

impl Store {
    /// Says what may be saved of `holder`. Ask just before each save is serialised, on unloading
    /// and shutdown too.
    ///
    /// It is shut to a holder that has a journal image and has not been through
    /// [`load`](Self::load), as the host may hold a stale copy.
    pub fn gate(&mut self, holder: &Holder) -> Gate {
        match (self.is_settled(holder), self.resident.get_mut(holder)) {
            (true, Some(resident)) => {
                // This save can hold later edits under the same stamp, which the image would undo.
                resident.image = None;
                Gate::Open { stamp: resident.stamp }
            }
            (true, None) if !self.journal.contains_key(holder) => Gate::Open { stamp: Stamp(0) },
            (false, Some(Resident { stamp, image: Some(image) })) => {
                Gate::Committed { stamp: *stamp, image: image.clone() }
            }
            _ => Gate::Shut,
        }
    }

    /// Chooses between the host's file, which has `file_stamp` or does not exist, and the journal.
    /// Every holder but a carrier passes through here as it enters memory. If it
    /// [has an image](Self::has_image), save it again, whichever copy won.
    pub fn load(&mut self, holder: &Holder, file_stamp: Option<Stamp>) -> Result<Loaded, Error> {
        self.require_settled(holder)?;
        let (file, sequence) = (file_stamp.unwrap_or_default(), self.sequence);
        if file > sequence {
            return Err(Error::RolledBack { holder: holder.clone(), file, sequence });
        }
        let (loaded, resident) = match self.journal.get(holder) {
            Some(&stamp) if stamp > file => {
                let image = self.read_image(holder, stamp)?;
                let resident = Resident { stamp, image: Some(image.clone()) };
                (Loaded::Journal { stamp, image }, resident)
            }
            _ => (Loaded::File, Resident { stamp: file, image: None }),
        };
        if resident.stamp > Stamp(0) {
            self.resident.insert(holder.clone(), resident);
        } else {
            self.resident.remove(holder);
        }
        Ok(loaded)
    }

    /// Reports that a save of `holder` with `stamp` has been synced, its name included. A later
    /// commit drops the journal's image, unless that is newer.
    pub fn acknowledge(&mut self, holder: Holder, stamp: Stamp) {
        if stamp > self.sequence {
            tracing::warn!("ignoring a save of {holder} with stamp {stamp}, which no gate gave");
        } else if self.journal.get(&holder).is_some_and(|&image| image <= stamp) {
            if let Some(resident) = self.resident.get_mut(&holder) {
                resident.image = None;
            }
            self.next.acknowledged.insert(holder, stamp);
        }
    }

    /// Frees what is remembered of a holder that is leaving memory, and returns true; or, if it
    /// must stay because it is not [settled](Self::is_settled), returns false. Its saves can still
    /// be acknowledged afterwards.
    pub fn forget(&mut self, holder: &Holder) -> bool {
        let settled = self.is_settled(holder);
        if settled {
            self.resident.remove(holder);
        }
        settled
    }

    /// Whether the journal has an image of `holder`.
    pub fn has_image(&self, holder: &Holder) -> bool {
        self.journal.contains_key(holder)
    }

    /// The holders that have an image, in order, each with the image's stamp.
    pub fn journal(&self) -> impl ExactSizeIterator<Item = (&Holder, Stamp)> {
        self.journal.iter().map(|(holder, &stamp)| (holder, stamp))
    }

    fn read_image(&self, holder: &Holder, stamp: Stamp) -> Result<Bytes, Error> {
        self.file
            .read(&Subject::Image(holder.clone()))?
            .filter(|body| stamp <= self.sequence && record::image_stamp(body) == stamp)
            .map(|body| body.slice(IMAGE_OFFSET..))
            .ok_or_else(|| Error::DamagedImage(holder.clone()))
    }
}

//! Data that the host or a mod keeps on carriers and blocks.

use keel_model::{Attachment, Site};
use keel_store::Holder;
use keel_voxel::Key;

use crate::{
    Action, Caller, CarriageError, CarrierId, Host, Refusal, Server, Target, carriage::SEAT,
    transaction::Saving,
};

/// What an attachment is on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Bearer {
    /// A carrier as a whole. Its attachments end with it.
    Carrier(CarrierId),
    /// A cell, or a block entity of the world.
    Block(Target),
}

impl Bearer {
    /// What it is saved with.
    pub fn holder(&self) -> Holder {
        match self {
            Self::Carrier(id) => Holder::Carrier(id.uuid),
            Self::Block(Target::Cell(cell)) => Holder::Carrier(cell.carrier.uuid),
            Self::Block(Target::Block(block)) => {
                Holder::Chunk { dimension: block.dimension.clone(), pos: block.pos.chunk() }
            }
        }
    }
}

impl Server {
    /// Adds an attachment, or replaces the one with its key.
    ///
    /// It is saved in due course, as a machine's work is. If it stands for something that has left
    /// another holder, [link](keel_store::Store::link) its [holder](Bearer::holder) too.
    pub fn attach(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        bearer: &Bearer,
        attachment: Attachment,
    ) -> Result<(), Refusal> {
        self.set_attachment(host, caller, bearer, &attachment.key.clone(), Some(attachment))
    }

    /// Removes the attachment named `key`, if there is one. It is saved as [`attach`](Self::attach) is.
    pub fn detach(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        bearer: &Bearer,
        key: &Key,
    ) -> Result<(), Refusal> {
        self.set_attachment(host, caller, bearer, key, None)
    }

    fn set_attachment(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        bearer: &Bearer,
        key: &Key,
        new: Option<Attachment>,
    ) -> Result<(), Refusal> {
        match bearer {
            Bearer::Block(target) => self.work(host, caller, target, |level, pos| match new {
                Some(attachment) => level.attach(pos, attachment),
                None => level.detach(pos, key),
            }),
            Bearer::Carrier(_) if key.as_str() == SEAT => Err(CarriageError::Reserved.into()),
            &Bearer::Carrier(id) => self.transaction(host, |server, host| {
                let old = server.active(host, caller, Action::Use, id)?.carrier.attachments();
                if old.iter().find(|old| old.key == *key) == new.as_ref() {
                    return Ok(());
                }
                server.change_saving(
                    id.uuid,
                    &*host.content(),
                    Saving::InDueCourse,
                    |vessel, limits| {
                        Ok(match new {
                            Some(attachment) => {
                                vessel.carrier.set_attachment(Site::Carrier, attachment, limits)
                            }
                            None => vessel.carrier.remove_attachment(Site::Carrier, key),
                        }?)
                    },
                )
            }),
        }
    }
}

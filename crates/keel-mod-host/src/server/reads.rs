//! Looks at the game for a callback. No read needs its carrier to be running.

use keel_mod_api as api;
use keel_server::{
    Bearer, Refusal, Target, WorldLevel,
    adapters::{LevelError, View},
    model::{Attachment, Carrier},
    voxel::BlockPos,
};

use super::call::{Call, level};
use crate::{
    convert::{self, ToEngine, ToMod},
    package::AttachmentKind,
    refusals::{invalid, position, refused, short},
};

impl<'a> Call<'a> {
    #[inline]
    pub fn carrier(&self, structure: api::StructureRef) -> api::Result<&Carrier> {
        self.server.carrier(structure.to_engine()).map_err(refused)
    }

    pub fn view<T>(
        &mut self,
        space: api::Space,
        read: impl FnOnce(View) -> Result<T, LevelError>,
    ) -> api::Result<T> {
        let content = self.host.content();
        match space {
            api::Space::Structure(structure) => {
                read(content.rules().view(self.carrier(structure)?))
            }
            api::Space::Level(level) => {
                let dimension = self.dimension(level)?;
                let world = self.host.world_mut(&dimension).ok_or(Refusal::NoDimension(dimension));
                read(content.rules().view(&WorldLevel::new(world.map_err(refused)?)))
            }
        }
        .map_err(refused)
    }

    pub fn exists(&self, block: api::BlockRef) -> bool {
        self.target(block).is_ok_and(|target| self.attachments(&Bearer::Block(target)).is_ok())
    }

    /// Reads a block, unless its handle is stale.
    pub fn view_block<T>(
        &mut self,
        block: api::BlockRef,
        read: impl FnOnce(View, BlockPos) -> Result<T, LevelError>,
    ) -> api::Result<T> {
        self.attachments(&Bearer::Block(self.target(block)?))?;
        self.view(block.space(), |view| read(view, block.position().to_engine()))
    }

    pub fn attachments(&self, bearer: &Bearer) -> api::Result<&[Attachment]> {
        let find = || match bearer {
            &Bearer::Carrier(id) => Ok(self.server.carrier(id)?.attachments()),
            Bearer::Block(Target::Cell(id)) => {
                Ok(id.find(self.server.carrier(id.carrier)?)?.attachments)
            }
            Bearer::Block(Target::Block(id)) => {
                Ok::<_, Refusal>(&id.find(self.host)?.1.attachments[..])
            }
        };
        find().map_err(refused)
    }

    pub fn attachment_kind(&self, name: &str) -> api::Result<&'a AttachmentKind> {
        let (name, kinds) = (short(name)?, &self.guest.package.declared.attachments);
        let unknown = || invalid(format_args!("the mod has not registered an attachment {name:?}"));
        kinds.iter().find(|kind| kind.name == name).ok_or_else(unknown)
    }

    pub fn block(&self, space: api::Space, at: api::Position) -> api::Result<Option<api::Block>> {
        let (pos, content) = (position(at)?, &*self.host.content());
        let level = match space {
            api::Space::Level(level) => level,
            api::Space::Structure(it) => {
                return Ok(self
                    .carrier(it)?
                    .cell(pos)
                    .map(|cell| convert::carried(it, cell, content)));
            }
        };
        let dimension = self.dimension(level)?;
        let world =
            self.host.world(&dimension).ok_or(Refusal::NoDimension(dimension)).map_err(refused)?;
        Ok(world.block(pos).map_err(refused)?.map(|block| {
            let handle =
                block.data.map(|it| api::LevelBlockRef { level, position: at, epoch: it.epoch });
            api::Block {
                state: convert::state_name(content, block.state),
                handle: handle.map(api::BlockRef::Placed),
            }
        }))
    }

    /// A block's level, and where its centre is there.
    pub fn centre(&self, block: api::BlockRef) -> api::Result<(api::LevelRef, api::Vec3)> {
        Ok(match block {
            api::BlockRef::Placed(block) => (block.level, block.position.centre()),
            api::BlockRef::Carried(cell) => {
                let carrier = self.carrier(cell.structure)?;
                let centre = carrier.pose().world_from_local(cell.position.centre().to_engine());
                (level(self.host, &carrier.identity().dimension), centre.to_mod())
            }
        })
    }
}

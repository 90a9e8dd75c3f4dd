use keel_model::Attachment;
use keel_voxel::{BlockPos, Direction, Key};

use crate::{Block, Cells, Holdings, LevelError, Rules};

/// Reads a level. [`Rules::view`] and [`Level::view`](crate::Level::view) make one.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// What it reads by.
    pub rules: Rules<'a>,
    pub(crate) cells: &'a dyn Cells,
}

impl<'a> View<'a> {
    /// The block at a position, or `None` for air.
    pub fn block(self, pos: BlockPos) -> Result<Option<Block<'a>>, LevelError> {
        self.rules.block(self.cells, pos)
    }

    /// What the block at a position holds. With no payload, that is nothing.
    pub fn holdings(self, pos: BlockPos) -> Result<Holdings, LevelError> {
        let state = self.cells.state_at(pos)?.ok_or(LevelError::NoBlock(pos))?;
        let Some(payload) = self.cells.payload_at(pos)? else { return Ok(Holdings::default()) };
        self.rules.contents.read(state, payload).map_err(|cause| LevelError::Payload(pos, cause))
    }

    /// The block's attachment named `key`.
    pub fn attachment(
        self,
        pos: BlockPos,
        key: &Key,
    ) -> Result<Option<&'a Attachment>, LevelError> {
        Ok(self.cells.attachments_at(pos)?.iter().find(|attachment| attachment.key == *key))
    }

    /// The other half of a door, bed or tall plant, if it is there. A host mines both together.
    pub fn other_half(self, pos: BlockPos) -> Result<Option<BlockPos>, LevelError> {
        let Some(name) = self.block(pos)?.map(Block::name) else { return Ok(None) };
        let (towards, property, value) = match (name.get("half"), name.get("part"), name.facing()) {
            (Some("lower"), ..) => (Direction::Up, "half", "upper"),
            (Some("upper"), ..) => (Direction::Down, "half", "lower"),
            (_, Some("foot"), Some(facing)) => (facing, "part", "head"),
            (_, Some("head"), Some(facing)) => (facing.opposite(), "part", "foot"),
            _ => return Ok(None),
        };
        let other = self.block(pos.neighbour(towards))?.filter(|other| {
            let other = other.name();
            (other.block(), other.facing(), other.get(property))
                == (name.block(), name.facing(), Some(value))
        });
        Ok(other.map(|other| other.pos))
    }
}

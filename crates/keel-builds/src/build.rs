use std::collections::BTreeMap;

use bytes::Bytes;
use keel_voxel::{BlockPos, Registry, StateId};

use crate::{BlockTable, Bound, Error, OutputFormat, Report, formats};

/// One block of a [`Build`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// Where it is.
    pub pos: BlockPos,
    /// Its state in the build's [`BlockTable`].
    pub state: StateId,
    /// Its block entity: an unnamed, uncompressed Java NBT compound. One read from a file has its
    /// tags in name order, an `id`, and no position.
    pub payload: Option<Bytes>,
}

/// The blocks of a structure, without its air. The lowest coordinate on each axis is 0.
///
/// State ids are those of the [`BlockTable`] that it was read or made with.
#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    /// In position order.
    pub(crate) blocks: Vec<(BlockPos, StateId)>,
    pub(crate) payloads: BTreeMap<BlockPos, Bytes>,
    pub(crate) entities: Vec<Entity>,
    /// The game version that the payloads and entities are written for.
    pub(crate) data_version: i32,
    pub(crate) size: [i32; 3],
}

/// A mob, painting or the like, carried only from one file to another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entity {
    pub pos: [f64; 3],
    pub data: Bytes,
}

impl Build {
    /// A build of these cells, moved to the origin. Air is skipped, and of several cells at one
    /// position the last is kept.
    pub fn new(cells: impl IntoIterator<Item = Cell>, table: &BlockTable) -> Result<Self, Error> {
        let mut blocks = Vec::new();
        let mut payloads = BTreeMap::new();
        for Cell { pos, state, payload } in cells {
            table.block_name(state).ok_or(Error::ForeignState(state.0))?;
            if !table.is_air(state) {
                Bound::Cells.admit(blocks.len() + 1)?;
                blocks.push((pos, state));
                match payload {
                    Some(payload) => payloads.insert(pos, payload),
                    None => payloads.remove(&pos),
                };
            }
        }
        keep_last_in_order(&mut blocks);
        let data_version = table.data_version();
        Self { blocks, payloads, entities: Vec::new(), data_version, size: [0; 3] }
            .moved_to_origin()
    }

    /// Reads a file of any [`Format`](crate::Format), told by its content.
    ///
    /// Blocks that are not vanilla are added to `table`, unless reading fails.
    pub fn read(file: &[u8], table: &mut BlockTable) -> Result<(Self, Report), Error> {
        formats::read(file, table)
    }

    /// The bytes of a file that reads back as this build. Equal builds give equal bytes.
    pub fn write(&self, format: OutputFormat, table: &BlockTable) -> Result<Vec<u8>, Error> {
        formats::write(self, format, table)
    }

    /// The cells, in position order.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell> + Clone {
        let payload = |pos| self.payloads.get(&pos).cloned();
        self.blocks.iter().map(move |&(pos, state)| Cell { pos, state, payload: payload(pos) })
    }

    /// The tight size along X, Y and Z. It is zero if there are no cells.
    pub fn size(&self) -> [i32; 3] {
        self.size
    }

    /// How many entities the build holds. They are written to files, but board no carrier.
    pub fn entity_count(&self) -> usize {
        self.entities.len()
    }

    pub(crate) fn moved_to_origin(mut self) -> Result<Self, Error> {
        let mut min = [0; 3];
        for (axis, lowest) in min.iter_mut().enumerate() {
            let along = self.blocks.iter().map(|(pos, _)| pos.to_array()[axis]);
            if let Some((low, high)) = along.clone().min().zip(along.max()) {
                Bound::Side.admit(u64::from(high.abs_diff(low)) + 1)?;
                (*lowest, self.size[axis]) = (low, high - low + 1);
            }
        }
        let moved = |pos: BlockPos| BlockPos::new(pos.x - min[0], pos.y - min[1], pos.z - min[2]);
        self.blocks.iter_mut().for_each(|(pos, _)| *pos = moved(*pos));
        self.payloads = self.payloads.into_iter().map(|(pos, data)| (moved(pos), data)).collect();
        for Entity { pos, .. } in &mut self.entities {
            *pos = std::array::from_fn(|axis| pos[axis] - f64::from(min[axis]));
        }
        Ok(self)
    }
}

/// Sorts by position, and keeps the last block at each.
pub(crate) fn keep_last_in_order<T>(blocks: &mut Vec<(BlockPos, T)>) {
    blocks.sort_by_key(|(pos, _)| *pos);
    blocks.dedup_by(|later, kept| {
        let repeats = later.0 == kept.0;
        if repeats {
            std::mem::swap(later, kept);
        }
        repeats
    });
}

/// What `blocks`, in position order, hold at `pos`.
pub(crate) fn block_at<T: Copy>(blocks: &[(BlockPos, T)], pos: BlockPos) -> Option<T> {
    blocks.binary_search_by_key(&pos, |(pos, _)| *pos).ok().map(|at| blocks[at].1)
}

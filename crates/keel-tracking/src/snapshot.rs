//! All of a carrier's cells, compressed.

use keel_model::{Bytes, Cell, Limit, Limits, OverLimit};
use keel_voxel::{BlockPos, StateId};
use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec_with_limit};

use crate::{
    CarrierFault, Malformed,
    wire::{Wire, fields, take, valid},
};

const MAX_PALETTE: usize = 1 << 20;
/// What a body may hold beyond the carrier's byte limit, which does not count state names.
const NAME_ALLOWANCE: usize = 4 << 20;
/// A larger body is compressed for speed rather than size.
const THOROUGH_BYTES: usize = 1 << 20;

/// Turns a canonical name into one of the client's states.
pub(crate) type States<'a> = &'a mut dyn FnMut(&str) -> Option<StateId>;

#[derive(Clone, Copy)]
pub(crate) struct Manifest {
    pub revision: u64,
    /// How many of the carrier's edits the snapshot includes.
    pub edits: u64,
    pub cells: usize,
    pub body_bytes: usize,
    pub packed_bytes: usize,
    /// Of the packed bytes.
    pub checksum: u32,
}

fields!(Manifest: revision, edits, cells, body_bytes, packed_bytes, checksum);

#[derive(Clone)]
pub(crate) struct Snapshot {
    pub manifest: Manifest,
    pub packed: Bytes,
}

/// A cell as a client may see it.
#[derive(Clone, PartialEq)]
pub(crate) struct Shown {
    /// A place in the carrier's palette.
    pub state: usize,
    pub epoch: u32,
    pub payload: Option<Bytes>,
}

/// Numbers the blocks of a box, with its longest side innermost, where runs compress best.
struct Grid {
    min: [i32; 3],
    size: [u32; 3],
}

fields!(Grid: min, size);

impl Grid {
    fn around(positions: impl Iterator<Item = [i32; 3]> + Clone) -> Self {
        let along = |axis: usize| positions.clone().map(move |pos| pos[axis]);
        let min = [0, 1, 2].map(|axis| along(axis).min().unwrap_or(0));
        let size = [0, 1, 2].map(|axis| along(axis).max().unwrap_or(0).abs_diff(min[axis]) + 1);
        Self { min, size }
    }

    fn outermost_first(&self) -> [usize; 3] {
        if self.size[0] >= self.size[2] { [1, 2, 0] } else { [1, 0, 2] }
    }

    fn index(&self, pos: [i32; 3]) -> u64 {
        self.outermost_first().into_iter().fold(0, |index, axis| {
            index * u64::from(self.size[axis]) + u64::from(pos[axis].abs_diff(self.min[axis]))
        })
    }

    fn position(&self, mut index: u64) -> Option<BlockPos> {
        let mut pos = self.min;
        for axis in self.outermost_first().into_iter().rev() {
            let size = u64::from(self.size[axis]);
            pos[axis] = pos[axis].checked_add_unsigned(index.checked_rem(size)? as u32)?;
            index /= size;
        }
        (index == 0).then_some(pos.into())
    }
}

impl Snapshot {
    pub fn new(revision: u64, edits: u64, palette: &[String], cells: &[(BlockPos, Shown)]) -> Self {
        let grid = Grid::around(cells.iter().map(|(pos, _)| pos.to_array()));
        let mut ordered =
            Vec::from_iter(cells.iter().map(|(pos, cell)| (grid.index(pos.to_array()), cell)));
        ordered.sort_unstable_by_key(|&(index, _)| index);

        let mut body = Vec::new();
        palette.len().put(&mut body);
        palette.iter().for_each(|name| name.as_str().put(&mut body));
        grid.put(&mut body);
        let mut next = 0;
        for &(index, cell) in &ordered {
            if index > next {
                [0, index - next].put(&mut body);
            }
            (cell.state + 1).put(&mut body);
            next = index + 1;
        }
        let mut plain_cells = 0usize;
        for (_, cell) in ordered {
            if cell.epoch == 0 && cell.payload.is_none() {
                plain_cells += 1;
                continue;
            }
            std::mem::take(&mut plain_cells).put(&mut body);
            cell.epoch.put(&mut body);
            cell.payload.as_deref().put(&mut body);
        }

        let packed = compress_to_vec(&body, if body.len() <= THOROUGH_BYTES { 7 } else { 1 });
        let manifest = Manifest {
            revision,
            edits,
            cells: cells.len(),
            body_bytes: body.len(),
            packed_bytes: packed.len(),
            checksum: crc32fast::hash(&packed),
        };
        Self { manifest, packed: packed.into_boxed_slice().into() }
    }
}

pub(crate) struct Unpacked {
    pub palette: Vec<StateId>,
    pub cells: Vec<(BlockPos, Shown)>,
}

impl Manifest {
    pub fn check(&self, limits: &Limits) -> Result<(), OverLimit> {
        admit(Limit::Cells, self.cells, limits.cells)?;
        let bytes = self.body_bytes.max(self.packed_bytes);
        admit(Limit::CarrierBytes, bytes, limits.carrier_bytes + NAME_ALLOWANCE)
    }

    /// The cells are distinct and their states are in the palette. Limits are not checked.
    pub fn unpack(&self, packed: &[u8], states: States) -> Result<Unpacked, CarrierFault> {
        if crc32fast::hash(packed) != self.checksum {
            return Err(CarrierFault::Checksum);
        }
        let body = decompress_to_vec_with_limit(packed, self.body_bytes)
            .map_err(|_| Malformed::Invalid("compression"))?;
        valid(body.len() == self.body_bytes && self.cells <= body.len(), "snapshot size")?;
        let input = &mut &body[..];

        let mut palette = Vec::new();
        for _ in 0..usize::take(input)? {
            extend_palette(&mut palette, take(input)?, states)?;
        }
        let grid = Grid::take(input)?;
        let (mut cells, mut index) = (Vec::with_capacity(self.cells), 0u64);
        while cells.len() < self.cells {
            let Some(state) = usize::take(input)?.checked_sub(1) else {
                index = index.saturating_add(take(input)?);
                continue;
            };
            valid(state < palette.len(), "state")?;
            let pos = grid.position(index).filter(|_| index < u64::MAX);
            let pos = pos.ok_or(Malformed::Invalid("cell position"))?;
            cells.push((pos, Shown { state, epoch: 0, payload: None }));
            index += 1;
        }
        let mut rest = cells.iter_mut();
        while !input.is_empty() {
            let (_, cell) = rest.nth(take(input)?).ok_or(Malformed::Invalid("cell number"))?;
            cell.epoch = take(input)?;
            cell.payload = take::<Option<&[u8]>>(input)?.map(Bytes::copy_from_slice);
        }
        Ok(Unpacked { palette, cells })
    }
}

pub(crate) fn extend_palette(
    palette: &mut Vec<StateId>,
    name: &str,
    states: States,
) -> Result<(), CarrierFault> {
    valid(palette.len() < MAX_PALETTE && name.len() <= Cell::MAX_STATE_NAME, "palette")?;
    palette.push(states(name).ok_or_else(|| CarrierFault::UnknownState(name.into()))?);
    Ok(())
}

pub(crate) fn admit(limit: Limit, found: usize, allowed: usize) -> Result<(), OverLimit> {
    let refusal = OverLimit { limit, found: found as f64, allowed: allowed as f64 };
    if found <= allowed { Ok(()) } else { Err(refusal) }
}

//! Keeps all the faces of a carrier side by side, so that one call for each pass draws them.

use std::{collections::BTreeMap, iter, ops::Range};

use bytemuck::Pod;
use keel_model::Vec3;
use keel_voxel::{BlockPos, SectionPos};

use crate::{Buffer, Quad, Rect, SectionData, data::sum};

/// All of a scene's geometry. Each suits a storage buffer.
#[derive(Debug)]
pub struct Buffers {
    /// The merged faces of solid cubes.
    pub rects: Buffer<Rect>,
    /// The other faces, of every pass.
    pub quads: Buffer<Quad>,
    /// What the faces of each section share.
    pub sections: Buffer<SectionData>,
}

impl Buffers {
    pub(crate) fn new() -> Self {
        let mut sections = Buffer::new();
        let blank = sections.allocate(1);
        sections.write(blank, 1, iter::empty());
        Self { rects: Buffer::new(), quads: Buffer::new(), sections }
    }
}

/// Faces that are replaced together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Piece {
    Section(SectionPos),
    BlockEntity(BlockPos),
    Figure,
}

/// Faces that are placed and culled together: a carrier's, or those of one section of terrain.
#[derive(Default)]
pub(crate) struct Batch {
    pub rects: Span,
    /// By pass.
    pub quads: [Span; 3],
    /// Holds every face that it has had.
    pub bounds: Option<[Vec3; 2]>,
}

impl Batch {
    /// The faces' corners are from the origin of `section`.
    pub fn write(
        &mut self,
        buffers: &mut Buffers,
        piece: Piece,
        section: u32,
        rects: &[Rect],
        quads: &[Vec<Quad>; 3],
    ) {
        self.rects.write(&mut buffers.rects, piece, rects.iter().map(|&it| Rect { section, ..it }));
        for (span, quads) in self.quads.iter_mut().zip(quads) {
            span.write(&mut buffers.quads, piece, quads.iter().map(|&it| Quad { section, ..it }));
        }
        let Some(corners) = bounds(rects, quads) else { return };
        let origin = buffers.sections.items()[section as usize].origin;
        let [min, max] = corners.map(|corner| Vec3::from(sum(origin, corner).map(f64::from)));
        let [old_min, old_max] = self.bounds.unwrap_or([min, max]);
        self.bounds = Some([old_min.inf(&min), old_max.sup(&max)]);
    }

    pub fn free(self, buffers: &mut Buffers) {
        buffers.rects.free(self.rects.start, self.rects.capacity);
        self.quads.iter().for_each(|span| buffers.quads.free(span.start, span.capacity));
    }

    pub fn is_empty(&self) -> bool {
        self.quads.iter().chain([&self.rects]).all(|span| span.live == 0)
    }
}

/// Rectangles count as filling their section.
fn bounds(rects: &[Rect], quads: &[Vec<Quad>; 3]) -> Option<[[f32; 3]; 2]> {
    let (min, max) = if rects.is_empty() { (f32::MAX, f32::MIN) } else { (0.0, 16.0) };
    // Each of a quad's four corners has bounds of its own, so that the loop is all vectors.
    let (mut min, mut max) = ([min; 12], [max; 12]);
    for quad in quads.iter().flatten() {
        for (at, &value) in quad.corners.as_flattened().iter().enumerate() {
            min[at] = if value < min[at] { value } else { min[at] };
            max[at] = if value > max[at] { value } else { max[at] };
        }
    }
    let of_all = |corners: [f32; 12], pick: fn(f32, f32) -> f32| {
        [0, 1, 2].map(|axis| corners.into_iter().skip(axis).step_by(3).fold(corners[axis], pick))
    };
    (min[0] <= max[0]).then(|| [of_all(min, f32::min), of_all(max, f32::max)])
}

/// One range of a buffer, shared by pieces. What they leave unused is zeros, at most half of it.
#[derive(Default)]
pub(crate) struct Span {
    start: u32,
    capacity: u32,
    used: u32,
    live: u32,
    slots: BTreeMap<Piece, Slot>,
}

struct Slot {
    offset: u32,
    len: u32,
    room: u32,
}

impl Span {
    pub fn range(&self) -> Range<u32> {
        self.start..self.start + self.used
    }

    fn write<T: Pod>(
        &mut self,
        buffer: &mut Buffer<T>,
        piece: Piece,
        items: impl ExactSizeIterator<Item = T>,
    ) {
        let len = items.len() as u32;
        match self.slots.get_mut(&piece) {
            Some(slot) if (1..=slot.room).contains(&len) => {
                buffer.write(self.start + slot.offset, len.max(slot.len), items);
                self.live = self.live - slot.len + len;
                slot.len = len;
            }
            _ => {
                // A piece that has grown once is being built on.
                let room = if self.remove(buffer, piece) { len + len / 8 } else { len };
                if len > 0 {
                    if self.used + room > self.capacity {
                        self.repack(buffer, room);
                    }
                    buffer.write(self.start + self.used, room, items);
                    self.slots.insert(piece, Slot { offset: self.used, len, room });
                    (self.used, self.live) = (self.used + room, self.live + len);
                }
            }
        }
        if self.live < self.used.div_ceil(2).max(self.capacity.div_ceil(4)) {
            self.repack(buffer, 0);
        }
    }

    fn remove<T: Pod>(&mut self, buffer: &mut Buffer<T>, piece: Piece) -> bool {
        let Some(Slot { offset, len, room }) = self.slots.remove(&piece) else { return false };
        if offset + room == self.used {
            self.used = offset;
        } else {
            buffer.write(self.start + offset, len, iter::empty());
        }
        self.live -= len;
        true
    }

    /// Moves to a new range with room to grow, so that the copying is spread over many edits.
    fn repack<T: Pod>(&mut self, buffer: &mut Buffer<T>, extra: u32) {
        let capacity = self.live + self.live / 2 + extra;
        let start = buffer.allocate(capacity);
        let mut offset = 0;
        for slot in self.slots.values_mut() {
            buffer.copy(self.start + slot.offset, start + offset, slot.len);
            *slot = Slot { offset, len: slot.len, room: slot.len };
            offset += slot.len;
        }
        buffer.free(self.start, self.capacity);
        (self.start, self.capacity, self.used) = (start, capacity, offset);
    }
}

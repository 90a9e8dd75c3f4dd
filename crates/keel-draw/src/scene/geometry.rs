//! Which batch each piece of a body belongs to.

use std::collections::BTreeMap;

use keel_model::Uuid;
use keel_voxel::{BlockPos, SectionPos};

use super::all_of;
use crate::{
    Body, Buffers, Mesh, Quad, Rect, SectionData,
    batch::{Batch, Piece},
};

pub(super) struct Geometry {
    pub buffers: Buffers,
    /// By body, and by the section at whose origin the batch's coordinates start. None is empty.
    pub batches: BTreeMap<(Body, SectionPos), Batch>,
}

impl Geometry {
    pub fn new() -> Self {
        Self { buffers: Buffers::new(), batches: BTreeMap::new() }
    }

    /// Where a cell lies in its batch.
    pub fn in_batch(body: Body, pos: BlockPos) -> [f32; 3] {
        let origin = anchor(body, pos.section()).origin().to_array();
        [0, 1, 2].map(|axis| (pos.to_array()[axis] - origin[axis]) as f32)
    }

    /// `data` is the index of the section's record, which it has only while it has faces.
    pub fn set_mesh(&mut self, body: Body, at: SectionPos, data: &mut Option<u32>, mesh: &Mesh) {
        let sections = &mut self.buffers.sections;
        if !mesh.is_empty() {
            let index = *data.get_or_insert_with(|| sections.allocate(1));
            let record = SectionData { origin: Self::in_batch(body, at.origin()), ..mesh.data };
            sections.write(index, 1, [record].into_iter());
        } else if let Some(index) = data.take() {
            sections.free(index, 1);
        }
        self.write(body, at, Piece::Section(at), data.unwrap_or(0), mesh.rects(), &mesh.quads);
    }

    pub fn set_block_entity(&mut self, body: Body, pos: BlockPos, quads: &[Vec<Quad>; 3]) {
        self.write(body, pos.section(), Piece::BlockEntity(pos), 0, &[], quads);
    }

    pub fn set_figure(&mut self, uuid: Uuid, quads: &[Vec<Quad>; 3]) {
        self.write(Body::Moving(uuid), SectionPos::default(), Piece::Figure, 0, &[], quads);
    }

    pub fn remove_figure(&mut self, uuid: Uuid) {
        self.set_figure(uuid, &Default::default());
    }

    pub fn remove_batches(&mut self, body: Body) {
        for (_, batch) in self.batches.extract_if(all_of(body), |_, _| true) {
            batch.free(&mut self.buffers);
        }
    }

    fn write(
        &mut self,
        body: Body,
        section: SectionPos,
        piece: Piece,
        data: u32,
        rects: &[Rect],
        quads: &[Vec<Quad>; 3],
    ) {
        let key = (body, anchor(body, section));
        let batch = self.batches.entry(key).or_default();
        batch.write(&mut self.buffers, piece, data, rects, quads);
        if batch.is_empty() {
            self.batches.remove(&key);
        }
    }
}

/// Terrain is culled by section. A carrier is one batch, so its cost in a frame is fixed.
fn anchor(body: Body, section: SectionPos) -> SectionPos {
    if body == Body::Terrain { section } else { SectionPos::default() }
}

//! One frame's list of what to draw.

use std::{array, ops::Range};

use keel_assets::{Pass, Surface};
use keel_model::{Mat3, Vec3};

use crate::{Body, Buffers, Placement, Sorted, batch::Batch, camera::Frustum, data::sum};

/// What [`Scene::draw`](crate::Scene::draw) fills in. Keep it, and its memory is used again.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// Each visible carrier and section of terrain, nearest first.
    pub draws: Vec<Draw>,
    /// Where they are, relative to the camera.
    pub placements: Vec<Placement>,
    /// The translucent faces of them all, furthest first. Those that look away are left out
    /// unless they are two-sided, so draw these without culling.
    pub translucent: Vec<Sorted>,
    by_distance: Vec<(u32, Sorted)>,
}

/// The faces of one batch that need no sorting. A range may be empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    /// Whose they are.
    pub body: Body,
    /// An index into [`Frame::placements`].
    pub placement: u32,
    /// Of [`Buffers::rects`]. All are opaque.
    pub rects: Range<u32>,
    /// Of [`Buffers::quads`].
    pub opaque: Range<u32>,
    /// Of [`Buffers::quads`]. Discard texels whose alpha is under a half.
    pub cutout: Range<u32>,
    /// From the camera to the batch's middle.
    pub distance: f32,
}

impl Frame {
    pub(crate) fn begin(&mut self) {
        self.draws.clear();
        self.placements.clear();
        self.translucent.clear();
    }

    /// `origin` is where the batch's own origin lies, relative to the camera.
    pub(crate) fn add(
        &mut self,
        body: Body,
        batch: &Batch,
        (rotation, origin): (Mat3, Vec3),
        frustum: &Frustum,
        buffers: &Buffers,
    ) {
        let Some([min, max]) = batch.bounds else { return };
        let centre = origin + rotation * (min + max) / 2.0;
        if frustum.excludes(centre, (max - min).norm() / 2.0) {
            return;
        }
        let placement = self.placements.len() as u32;
        let row = |at| [rotation[(at, 0)], rotation[(at, 1)], rotation[(at, 2)], origin[at]];
        self.placements.push(Placement { rows: array::from_fn(|at| row(at).map(|it| it as f32)) });
        let [opaque, cutout, translucent] = [Pass::Opaque, Pass::Cutout, Pass::Translucent]
            .map(|it| batch.quads[it as usize].range());
        let (rects, distance) = (batch.rects.range(), centre.norm() as f32);
        self.draws.push(Draw { body, placement, rects, opaque, cutout, distance });

        // A pose keeps distances, so moving the camera into the batch's coordinates gives each
        // face's distance in the world without moving any face.
        let from_camera: [f32; 3] = (rotation.transpose() * origin).cast::<f32>().into();
        for index in translucent {
            let quad = &buffers.quads.items()[index as usize];
            let origin = sum(from_camera, buffers.sections.items()[quad.section as usize].origin);
            let centre = sum(origin, sum(quad.corners[0], quad.corners[2]).map(|it| it / 2.0));
            // The zeros between pieces have no normal, and are left out as well.
            if quad.surface.flags & Surface::TWO_SIDED != 0 || dot(quad.normal(), centre) < 0.0 {
                let nearness = !dot(centre, centre).to_bits();
                self.by_distance.push((nearness, Sorted { quad: index, placement }));
            }
        }
    }

    pub(crate) fn finish(&mut self) {
        self.draws.sort_unstable_by_key(|draw| (draw.distance.to_bits(), draw.placement));
        self.by_distance.sort_unstable_by_key(|&(nearness, face)| {
            u64::from(nearness) << 32 | u64::from(face.quad)
        });
        self.translucent.extend(self.by_distance.drain(..).map(|(_, face)| face));
    }
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

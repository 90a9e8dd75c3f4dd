//! The faces that cells must show, found one cell at a time, and those that a frame does show.

use keel_draw::{
    Quad, Rect, SectionData,
    assets::{Pass, Surface, face_corners},
};
use keel_voxel::Direction;

use crate::*;

/// Corners are in 256ths of a block.
pub type Face = ([[i32; 3]; 4], Pass, Surface);

fn face(origin: [f32; 3], corners: [[f32; 3]; 4], pass: Pass, surface: Surface) -> Face {
    let rounded = |corner: [f32; 3]| {
        [0, 1, 2].map(|at| ((origin[at] + corner[at]) * 256.0 + 0.3).round() as i32)
    };
    (corners.map(rounded), pass, surface)
}

/// Every face but those of fluids, and how many of those there are.
pub fn enumerate(stage: &mut Stage, cells: &Cells) -> (Vec<Face>, usize) {
    let mut looks = BTreeMap::new();
    let models = BTreeMap::from_iter(cells.iter().map(|(&pos, &state)| {
        let look = looks.entry(state).or_insert_with(|| {
            let (name, shape) = stage.blocks.describe(state).unwrap();
            stage.scene.assets_mut().look(&name, &shape)
        });
        (pos, look.model_at(pos).clone())
    }));
    let (mut faces, mut of_fluids) = (Vec::new(), 0);
    for (pos, model) in &models {
        let origin = pos.to_array().map(|value| value as f32);
        let beside = |side| models.get(&pos.neighbour(side));
        let is_walled = |side| beside(side).is_some_and(|it| it.is_solid());
        for side in Direction::ALL.into_iter().filter(|&side| !is_walled(side)) {
            let corners = face_corners(side, [0.0; 3], [1.0; 3]);
            faces.extend(model.cube_face(side).map(|it| face(origin, corners, Pass::Opaque, it)));
        }
        if model.is_solid() && Direction::ALL.into_iter().all(is_walled) {
            continue;
        }
        for own in model.faces() {
            if !own.cull.and_then(beside).is_some_and(|it| it.hides(own, model)) {
                faces.push(face(origin, own.corners, own.pass, own.surface));
            }
        }
        if let Some(fluid) = model.fluid() {
            let joins = |side| {
                beside(side).and_then(|it| it.fluid()).is_some_and(|it| it.kind == fluid.kind)
            };
            let is_dammed = |side: Direction| {
                side != Direction::Up && beside(side).is_some_and(|it| it.seals(side.opposite()))
            };
            let shows = |&side: &Direction| !(joins(side) || is_dammed(side) || model.seals(side));
            let shown = Vec::from_iter(Direction::ALL.into_iter().filter(shows));
            if shown != [Direction::Up] || !is_walled(Direction::Up) {
                of_fluids += shown.len();
            }
        }
    }
    faces.sort();
    (faces, of_fluids)
}

/// A renderer's copy of the buffers, kept only by their changes.
#[derive(Default)]
pub struct Gpu {
    rects: Vec<Option<Rect>>,
    quads: Vec<Option<Quad>>,
    sections: Vec<Option<SectionData>>,
}

fn write<T: Copy>(copy: &mut Vec<Option<T>>) -> impl FnMut(usize, &[T]) {
    |start, items| {
        copy.resize(copy.len().max(start + items.len()), None);
        copy[start..].iter_mut().zip(items).for_each(|(place, item)| *place = Some(*item));
    }
}

impl Gpu {
    /// As [`enumerate`], from frames. Rectangles are cut into single faces.
    pub fn faces(&mut self, stage: &mut Stage) -> (Vec<Face>, usize) {
        let buffers = stage.scene.buffers_mut();
        buffers.rects.take_changes(write(&mut self.rects));
        buffers.quads.take_changes(write(&mut self.quads));
        buffers.sections.take_changes(write(&mut self.sections));

        // A translucent face looks towards at least one of these.
        let views = Direction::ALL.map(|side| Vec3::from(side.offset().map(f64::from)) * 1000.0);
        let sorted =
            views.into_iter().flat_map(|at| stage.draw(&all_seeing(at), 0.0).translucent.clone());
        let translucent = BTreeMap::from_iter(sorted.map(|it| (it.quad, it.placement)));
        let frame = stage.draw(&all_seeing(Vec3::zeros()), 0.0);
        let origin = |placement: u32, section: u32| {
            frame.placements[placement as usize]
                .point(self.sections[section as usize].unwrap().origin)
        };
        let mut quads = Vec::from_iter(
            translucent.into_iter().map(|(at, placement)| (at, placement, Pass::Translucent)),
        );
        let (mut faces, mut of_fluids) = (Vec::new(), 0);
        for draw in &frame.draws {
            quads.extend(draw.opaque.clone().map(|at| (at, draw.placement, Pass::Opaque)));
            quads.extend(draw.cutout.clone().map(|at| (at, draw.placement, Pass::Cutout)));
            for rect in draw.rects.clone().map(|at| self.rects[at as usize].unwrap()) {
                let [x, y, z] = rect.size();
                for offset in (0..x * y * z).map(|at| [at % x, at / x % y, at / x / y]) {
                    let min = [0, 1, 2].map(|axis| (rect.cell()[axis] + offset[axis]) as f32);
                    let corners = face_corners(rect.side(), min, min.map(|it| it + 1.0));
                    faces.push(face(
                        origin(draw.placement, rect.section),
                        corners,
                        Pass::Opaque,
                        rect.surface,
                    ));
                }
            }
        }
        let fluids = ["minecraft:water", "minecraft:lava"].map(|name| {
            let mut look = stage.scene.assets_mut().look(name, Shape::EMPTY);
            look.model_at(BlockPos::default()).fluid().unwrap().surface
        });
        for (at, placement, pass) in quads {
            let quad = self.quads[at as usize].unwrap();
            let section = self.sections[quad.section as usize].unwrap();
            let origin = stage.frame.placements[placement as usize].point(section.origin);
            if fluids.contains(&quad.surface) {
                of_fluids += 1;
            } else if quad.normal() != [0.0; 3] {
                faces.push(face(origin, quad.corners, pass, quad.surface));
            }
        }
        faces.sort();
        (faces, of_fluids)
    }

    #[track_caller]
    pub fn assert_shows(&mut self, stage: &mut Stage, cells: &Cells, context: &str) {
        let ((shown, shown_fluid), (expected, fluid)) =
            (self.faces(stage), enumerate(stage, cells));
        assert_eq!(shown.iter().zip(&expected).find(|(a, b)| a != b), None, "{context}");
        assert_eq!((shown.len(), shown_fluid), (expected.len(), fluid), "{context}");
    }
}

//! One section's cells, as the mesher reads them.

use std::sync::Arc;

use keel_assets::{FluidKind, Model, Surface};
use keel_voxel::{Direction, SectionPos, StateId};

/// One bit for each cell: bit Z of `mask[x][y]`.
pub(crate) type Mask = [[u16; 16]; 16];

/// The padding lets each cell be compared with the next along any axis.
const PADDED: usize = SectionPos::VOLUME + 256;

/// Stands for no cube face. A real one is opaque.
pub(crate) const UNPAINTED: Surface = Surface { sprite: 0, flags: 0, tint: [0; 4] };

#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Cells {
    /// Indices into the palette, in position order.
    pub entries: [u16; PADDED],
    pub solid: Mask,
    /// Solid or holding water: the cells against which water shows no face.
    pub wet: Mask,
    /// With faces that are neither rectangles nor water.
    pub modelled: Mask,
    /// The first stands for no block.
    palette: Vec<Entry>,
    /// For each side, each entry's cube face.
    pub paints: [Vec<Surface>; 6],
    /// For each side, whether two entries have ever painted it alike.
    pub has_alike: [bool; 6],
    /// Whether a solid entry has ever had a side that is not a cube face.
    pub has_unpainted: bool,
}

#[derive(Clone, Default)]
struct Entry {
    block: Option<(StateId, Arc<Model>)>,
    uses: u16,
}

impl Cells {
    pub const NO_CELLS: &'static Mask = &[[0; 16]; 16];

    pub fn new() -> Self {
        let [solid, wet, modelled] = [*Self::NO_CELLS; 3];
        let palette = vec![Entry { uses: SectionPos::VOLUME as u16, ..Entry::default() }];
        let (paints, has_alike, has_unpainted) = Default::default();
        Self {
            entries: [0; PADDED],
            solid,
            wet,
            modelled,
            palette,
            paints,
            has_alike,
            has_unpainted,
        }
    }

    pub fn is_empty(&self) -> bool {
        usize::from(self.palette[0].uses) == SectionPos::VOLUME
    }

    #[inline(always)]
    pub fn entry(&self, index: usize) -> usize {
        self.entries[index % SectionPos::VOLUME].into()
    }

    #[inline]
    pub fn model(&self, index: usize) -> Option<&Model> {
        self.palette[self.entry(index)].block.as_ref().map(|(_, model)| &**model)
    }

    pub fn states(&self) -> impl Iterator<Item = (u16, StateId)> {
        let state =
            |index: u16| Some((index, self.palette[self.entry(index.into())].block.as_ref()?.0));
        (0..SectionPos::VOLUME as u16).filter_map(state)
    }

    /// Tells whether the cell now looks different.
    pub fn set(&mut self, index: u16, block: Option<(StateId, &Arc<Model>)>) -> bool {
        let index = usize::from(index);
        let old = self.entry(index);
        let new = block.map_or(0, |(state, model)| self.find_or_add(state, model));
        if new == old {
            return false;
        }
        let model = block.map(|(_, model)| &**model);
        let differs = self.model(index) != model;
        self.palette[old].uses -= 1;
        self.palette[new].uses += 1;
        self.entries[index] = new as u16;

        let is_solid = model.is_some_and(Model::is_solid);
        let fluid = model.and_then(Model::fluid).map(|fluid| fluid.kind);
        let has_faces = model.is_some_and(|model| !model.faces().is_empty());
        for (mask, is_set) in [
            (&mut self.solid, is_solid),
            (&mut self.wet, is_solid || fluid == Some(FluidKind::Water)),
            (&mut self.modelled, has_faces || fluid == Some(FluidKind::Lava)),
        ] {
            let (row, z) = (&mut mask[index >> 8][index >> 4 & 15], index & 15);
            *row = *row & !(1 << z) | u16::from(is_set) << z;
        }
        differs
    }

    fn find_or_add(&mut self, state: StateId, model: &Arc<Model>) -> usize {
        let is_it =
            |entry: &Entry| entry.block.as_ref().is_some_and(|it| Arc::ptr_eq(&it.1, model));
        if let Some(known) = self.palette.iter().position(is_it) {
            return known;
        }
        let unused = (1..self.palette.len()).find(|&at| self.palette[at].uses == 0);
        let at = unused.unwrap_or(self.palette.len());
        self.palette.resize_with(self.palette.len().max(at + 1), Entry::default);
        self.palette[at].block = Some((state, model.clone()));
        for side in Direction::ALL {
            let (paint, paints) = (model.cube_face(side), &mut self.paints[side as usize]);
            self.has_alike[side as usize] |= paint.is_some_and(|paint| paints.contains(&paint));
            self.has_unpainted |= paint.is_none() && model.is_solid();
            paints.resize(self.palette.len(), UNPAINTED);
            paints[at] = paint.unwrap_or(UNPAINTED);
        }
        at
    }
}

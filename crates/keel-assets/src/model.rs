//! All that one cell shows, in the form that a mesher wants.

use std::sync::Arc;

use keel_voxel::Direction;

use crate::{
    Face, Pass, Surface,
    cover::{Cover, Patch, is_near},
};

/// What one cell shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    cube: [Option<Surface>; 6],
    faces: Vec<Face>,
    fluid: Option<Fluid>,
    is_solid: bool,
    sealed: [bool; 6],
    opaque_cover: [Cover; 6],
    any_cover: [Cover; 6],
    /// Blocks of one kin, such as glass, hide each other's faces although they are not opaque.
    kin: Option<Arc<str>>,
}

/// The water or lava in a cell. Its shape depends on its neighbours, so it has no faces yet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fluid {
    /// Fluids of one kind join.
    pub kind: FluidKind,
    /// Its depth, in blocks, with none above it.
    pub height: f32,
    /// Its paint.
    pub surface: Surface,
    /// When it is drawn.
    pub pass: Pass,
}

/// Which fluid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FluidKind {
    /// Water, alone or in a waterlogged block.
    Water,
    /// Lava.
    Lava,
}

impl Model {
    pub(crate) fn new(mut faces: Vec<Face>, fluid: Option<Fluid>, kin: Option<Arc<str>>) -> Self {
        let mut model = Self { fluid, kin, ..Self::default() };
        for side in Direction::ALL {
            for face in &faces {
                let Some(patch) = Patch::filled(&face.corners, side) else { continue };
                model.any_cover[side as usize].add(patch);
                if face.pass == Pass::Opaque {
                    model.opaque_cover[side as usize].add(patch);
                }
            }
        }
        model.sealed = model.opaque_cover.map(|cover| cover.contains(Patch::WHOLE));
        model.is_solid = model.sealed == [true; 6];
        if model.is_solid {
            model.cube = Direction::ALL.map(|side| take_cube_face(&mut faces, side));
        }
        faces.shrink_to_fit();
        Self { faces, ..model }
    }

    /// Whether opaque faces fill all six sides.
    #[inline]
    pub fn is_solid(&self) -> bool {
        self.is_solid
    }

    /// The paint of a solid model's side, if that side is one whole sprite and so may merge with
    /// its neighbours. [`Surface::cube_uv`] gives its texture coordinates.
    #[inline]
    pub fn cube_face(&self, side: Direction) -> Option<Surface> {
        self.cube[side as usize]
    }

    /// Every face but the [cube faces](Self::cube_face).
    #[inline]
    pub fn faces(&self) -> &[Face] {
        &self.faces
    }

    /// The fluid that it is, or holds.
    #[inline]
    pub fn fluid(&self) -> Option<&Fluid> {
        self.fluid.as_ref()
    }

    /// Whether opaque faces fill this side.
    #[inline]
    pub fn seals(&self, side: Direction) -> bool {
        self.sealed[side as usize]
    }

    /// Whether this model hides a `face` of `owner`, when it stands on the face's cull side.
    #[inline]
    pub fn hides(&self, face: &Face, owner: &Self) -> bool {
        face.cull.is_some_and(|side| {
            let facing = side.opposite() as usize;
            let is_kin =
                || face.pass != Pass::Opaque && self.kin.is_some() && self.kin == owner.kin;
            self.sealed[facing]
                || self.opaque_cover[facing].contains(face.footprint)
                || (self.any_cover[facing].contains(face.footprint) && is_kin())
        })
    }
}

fn take_cube_face(faces: &mut Vec<Face>, side: Direction) -> Option<Surface> {
    let mut on_side =
        (0..faces.len()).filter(|&at| Patch::touched(&faces[at].corners, side).is_some());
    // A face under an overlay keeps its own corners, so that both get the same depths.
    let (Some(index), None) = (on_side.next(), on_side.next()) else { return None };
    let face = faces[index];
    let is_whole = |&value: &f32| is_near(value, 0.0) || is_near(value, 1.0);
    if face.cull != Some(side) || !face.corners.as_flattened().iter().all(is_whole) {
        return None;
    }
    let flags = (0..8).map(|basis| face.surface.flags | (basis * Surface::SWAP_UV));
    let surface = flags.map(|flags| Surface { flags, ..face.surface }).find(|surface| {
        let cell = surface.cube_uv(side, [0.5; 3]).map(f32::floor);
        face.corners.iter().zip(face.uvs).all(|(&corner, stored)| {
            let uv = surface.cube_uv(side, corner);
            (0..2).all(|at| is_near(uv[at] - cell[at], f32::from(stored[at]) / 65_535.0))
        })
    })?;
    faces.remove(index);
    Some(surface)
}

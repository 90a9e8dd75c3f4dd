//! Faces, and how they are painted.

use bytemuck::{Pod, Zeroable};
use keel_voxel::Direction;

use crate::cover::Patch;

/// Red, green and blue in sRGB, then alpha, which is not premultiplied.
pub type Rgba = [u8; 4];

/// How a face meets what lies behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pass {
    /// It hides it.
    Opaque,
    /// Each texel hides it or is not drawn.
    Cutout,
    /// It blends with it, so order matters.
    Translucent,
}

/// How a face is painted. A shader reads it as two `u32`s.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct Surface {
    /// An index into [`Atlas::tiles`](crate::Atlas::tiles).
    pub sprite: u16,
    /// The constants below.
    pub flags: u16,
    /// Multiplies the sprite.
    pub tint: Rgba,
}

impl Surface {
    /// The bits of the least light level, 0 to 15, at which it is drawn.
    pub const EMISSION: u16 = 15;
    /// It darkens by the way that it faces in the world.
    pub const SHADED: u16 = 1 << 4;
    /// It takes ambient occlusion.
    pub const OCCLUDED: u16 = 1 << 5;
    /// It is translucent, and is seen from behind as well.
    pub const TWO_SIDED: u16 = 1 << 6;
    /// On a cube's face, U and V run along each other's [`face_axes`].
    pub const SWAP_UV: u16 = 1 << 8;
    /// On a cube's face, U runs backwards, after any swap.
    pub const MIRROR_U: u16 = 1 << 9;
    /// On a cube's face, V runs backwards, after any swap.
    pub const MIRROR_V: u16 = 1 << 10;

    /// The texture coordinates at a point on a cube's face. The sprite repeats at whole numbers.
    #[inline]
    pub fn cube_uv(self, side: Direction, point: [f32; 3]) -> [f32; 2] {
        let [u, v] = face_axes(side);
        let (u, v) = if self.flags & Self::SWAP_UV == 0 { (u, v) } else { (v, u) };
        let along = |way, mirror| {
            let value = point[axis_of(way)];
            if is_positive(way) == (self.flags & mirror == 0) { value } else { -value }
        };
        [along(u, Self::MIRROR_U), along(v, Self::MIRROR_V)]
    }
}

/// One quadrilateral of a [`Model`](crate::Model).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    /// Anticlockwise from the front. The block spans 0 to 1.
    pub corners: [[f32; 3]; 4],
    /// For each corner, from 0 to 65,535 across the sprite. V runs down.
    pub uvs: [[u16; 2]; 4],
    /// Its paint.
    pub surface: Surface,
    /// When it is drawn.
    pub pass: Pass,
    /// The side on which a neighbour may [hide](crate::Model::hides) it.
    pub cull: Option<Direction>,
    /// What that neighbour must cover.
    pub(crate) footprint: Patch,
}

/// Where U and V run on an unturned face of this side.
#[inline]
pub const fn face_axes(side: Direction) -> [Direction; 2] {
    use Direction::{Down, East, North, South, Up, West};
    match side {
        Down => [East, North],
        Up => [East, South],
        North => [West, Down],
        South => [East, Down],
        West => [South, Down],
        East => [North, Down],
    }
}

/// One side of a box, anticlockwise from outside, from the corner where U and V are least.
#[inline]
pub fn face_corners<T: Copy>(side: Direction, min: [T; 3], max: [T; 3]) -> [[T; 3]; 4] {
    let [u, v] = face_axes(side);
    let corner = |u, v| {
        let mut corner = min;
        for way in [side, u, v] {
            if is_positive(way) {
                corner[axis_of(way)] = max[axis_of(way)];
            }
        }
        corner
    };
    let (back_u, back_v) = (u.opposite(), v.opposite());
    [corner(back_u, back_v), corner(back_u, v), corner(u, v), corner(u, back_v)]
}

#[inline]
pub(crate) const fn axis_of(side: Direction) -> usize {
    [1, 2, 0][side as usize / 2]
}

#[inline]
pub(crate) const fn is_positive(side: Direction) -> bool {
    side as usize % 2 == 1
}

//! The records that a renderer uploads, and what its shaders compute from them.

use std::array;

use bytemuck::{Pod, Zeroable};
use keel_assets::{Face, Surface, face_axes, face_corners};
use keel_voxel::Direction;

/// The same side of neighbouring solid cells, all painted alike. All zeros draws nothing.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Rect {
    /// From bit 0 up: the lowest cell's Z, Y and X in its section (4 bits each); the size in cells
    /// along Z, Y and X (5 bits each); and the side, as an index into [`Direction::ALL`].
    pub place: u32,
    /// An index into [`Buffers::sections`](crate::Buffers::sections).
    pub section: u32,
    /// Its paint. [`Surface::cube_uv`] gives its texture coordinates.
    pub surface: Surface,
}

impl Rect {
    pub(crate) const SIZE_SHIFTS: [u32; 3] = [22, 17, 12];
    pub(crate) const SIDE_SHIFT: u32 = 27;

    /// Its lowest cell, within its section.
    pub fn cell(&self) -> [u32; 3] {
        [8, 4, 0].map(|shift| self.place >> shift & 15)
    }

    /// The size of the box of cells whose side it is. That is 1 along its normal.
    pub fn size(&self) -> [u32; 3] {
        Self::SIZE_SHIFTS.map(|shift| self.place >> shift & 31)
    }

    /// The way that it faces.
    pub fn side(&self) -> Direction {
        Direction::ALL[(self.place >> Self::SIDE_SHIFT) as usize % 6]
    }

    /// Within its section, anticlockwise from the front.
    pub fn corners(&self) -> [[f32; 3]; 4] {
        let min = self.cell().map(|value| value as f32);
        face_corners(self.side(), min, array::from_fn(|axis| min[axis] + self.size()[axis] as f32))
    }
}

/// Any other face. All zeros draws nothing.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Quad {
    /// From its section's origin, anticlockwise from the front.
    pub corners: [[f32; 3]; 4],
    /// For each corner, from 0 to 65,535 across the sprite.
    pub uvs: [[u16; 2]; 4],
    /// Its paint.
    pub surface: Surface,
    /// An index into [`Buffers::sections`](crate::Buffers::sections).
    pub section: u32,
}

impl Quad {
    /// The way that it faces, at any length.
    #[inline]
    pub fn normal(&self) -> [f32; 3] {
        let [a, b, c, d] = self.corners;
        let term = |i: usize, j: usize| (c[i] - a[i]) * (d[j] - b[j]);
        [term(1, 2) - term(2, 1), term(2, 0) - term(0, 2), term(0, 1) - term(1, 0)]
    }

    #[inline]
    pub(crate) fn of_face(face: &Face) -> Self {
        Self { corners: face.corners, uvs: face.uvs, surface: face.surface, section: 0 }
    }

    /// A face with corners in the unit cube, which shows the part of the sprite that it lies over.
    #[inline]
    pub(crate) fn on_cube(side: Direction, corners: [[f32; 3]; 4], surface: Surface) -> Self {
        // A coordinate that runs backwards spans -1 to 0.
        let [u, v] = surface.cube_uv(side, [1.0; 3]);
        let (shift_u, shift_v) = (f32::from(u < 0.0), f32::from(v < 0.0));
        let mut uvs = [[0; 2]; 4];
        for (uv, &corner) in uvs.iter_mut().zip(&corners) {
            let [u, v] = surface.cube_uv(side, corner);
            *uv = packed_uv([u + shift_u, v + shift_v]);
        }
        Self { corners, uvs, surface, section: 0 }
    }

    #[inline]
    pub(crate) fn moved(self, by: [f32; 3]) -> Self {
        let [a, b, c, d] = self.corners;
        Self { corners: [sum(a, by), sum(b, by), sum(c, by), sum(d, by)], ..self }
    }
}

#[inline]
pub(crate) fn packed_uv([u, v]: [f32; 2]) -> [u16; 2] {
    let packed = |value: f32| (value * f32::from(u16::MAX) + 0.5) as u16;
    [packed(u), packed(v)]
}

#[inline]
pub(crate) fn sum(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

/// What the faces of one section share. The first, of all zeros, serves faces of no section.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct SectionData {
    /// Add it to a face's corners, then apply the [`Placement`].
    pub origin: [f32; 3],
    /// Bit `z + 1` of `solid[x + 1][y + 1]` is set if that cell is solid, from −1 to 16.
    pub solid: [[u32; 18]; 18],
}

impl SectionData {
    /// The brightness, from 0.4 to 1, of a point on a face that looks most towards `side`.
    ///
    /// It is found for each pixel rather than stored in corners, so it never splits a [`Rect`].
    pub fn ambient_occlusion(&self, point: [f32; 3], side: Direction) -> f32 {
        let normal = side.offset();
        let cell: [i32; 3] = array::from_fn(|axis| {
            let reach = normal[axis].abs();
            ((point[axis] + 0.01 * normal[axis] as f32).floor() as i32).clamp(-reach, 15 + reach)
        });
        let [u, v] = face_axes(side).map(|way| way.offset().map(i32::abs));
        let is_solid = |along_u: i32, along_v: i32| {
            let [x, y, z] = array::from_fn(|at| cell[at] + along_u * u[at] + along_v * v[at] + 1);
            self.solid[x as usize][y as usize] >> z & 1
        };
        let nearness = |axis: [i32; 3], way: i32| {
            let share: f32 = (0..3).map(|at| axis[at] as f32 * (point[at] - cell[at] as f32)).sum();
            if way > 0 { share.clamp(0.0, 1.0) } else { 1.0 - share.clamp(0.0, 1.0) }
        };
        let corners = [(-1, -1), (-1, 1), (1, -1), (1, 1)].map(|(a, b)| {
            let (first, second) = (is_solid(a, 0), is_solid(0, b));
            let count = first + second + (is_solid(a, b) | (first & second));
            count as f32 * nearness(u, a) * nearness(v, b)
        });
        1.0 - 0.2 * corners.iter().sum::<f32>()
    }
}

/// Takes a batch's coordinates to world axes with the camera at the origin.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Placement {
    /// Each is a row of the rotation, then that coordinate of the translation.
    pub rows: [[f32; 4]; 3],
}

impl Placement {
    /// Where a point is, from the camera.
    #[inline]
    pub fn point(&self, point: [f32; 3]) -> [f32; 3] {
        sum(self.direction(point), self.rows.map(|row| row[3]))
    }

    /// Where a direction points, in world axes.
    #[inline]
    pub fn direction(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        self.rows.map(|row| row[0] * x + row[1] * y + row[2] * z)
    }
}

/// One translucent face of a [`Frame`](crate::Frame).
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Sorted {
    /// An index into [`Buffers::quads`](crate::Buffers::quads).
    pub quad: u32,
    /// An index into [`Frame::placements`](crate::Frame::placements).
    pub placement: u32,
}

/// The brightness of a [shaded](Surface::SHADED) face with this unit normal, in world axes.
pub fn directional_shade([x, y, z]: [f32; 3]) -> f32 {
    0.6 * x * x + 0.8 * z * z + y * y * if y > 0.0 { 1.0 } else { 0.5 }
}

//! The world's light around the camera, as a 3D texture. No face stores any light.

use std::array;

use bytemuck::{Pod, Zeroable};
use keel_model::Vec3;
use keel_voxel::{BlockPos, SectionPos};

/// Sky and block light, each from 0 to 15.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// From the sky, at noon.
    pub sky: f32,
    /// From torches and the like.
    pub block: f32,
}

/// One block's light, as an RGBA8 texel.
///
/// The third channel is a weight: filter linearly, then divide the first two by it. So the dark
/// inside a solid block does not seep onto the faces beside it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct LightTexel([u8; 4]);

impl LightTexel {
    /// A block that light does not enter.
    pub const SOLID: Self = Self([0; 4]);
    /// Full daylight.
    pub const SKY: Self = Self::open(15, 0);

    /// A block with these levels. Those over 15 count as 15.
    pub const fn open(sky: u8, block: u8) -> Self {
        Self([sky.saturating_mul(17), block.saturating_mul(17), u8::MAX, 0])
    }
}

/// What a shader needs to sample the texture, for a point `p` relative to the camera.
/// The fourth component of each field is padding.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct LightWindow {
    /// The texture coordinates are `(p + offset) / size`, and repeat.
    pub offset: [f32; 4],
    /// In texels.
    pub size: [f32; 4],
    /// Below this on any axis, use full daylight.
    pub min: [f32; 4],
    /// Likewise above this.
    pub max: [f32; 4],
}

/// The light of a box of sections that follows the camera. The texture wraps around, so moving
/// replaces only the sections that enter the box.
pub struct WorldLight {
    sections: [i32; 3],
    lowest: [i32; 3],
    slots: Vec<Slot>,
}

#[derive(Clone)]
struct Slot {
    current: Option<SectionPos>,
    /// X varies fastest, then Y, as in a texture.
    texels: Box<[LightTexel; SectionPos::VOLUME]>,
}

impl WorldLight {
    /// The most sections along one axis.
    pub const MAX_SECTIONS: u8 = 40;

    /// A box of so many sections along X, Y and Z, each held within 1 to [`Self::MAX_SECTIONS`].
    /// A section takes 16 KiB here, and as much on the GPU.
    pub fn new(sections: [u8; 3]) -> Self {
        let sections = sections.map(|count| i32::from(count.clamp(1, Self::MAX_SECTIONS)));
        let slot = Slot { current: None, texels: Box::new([LightTexel::SKY; _]) };
        Self {
            sections,
            lowest: [0; 3],
            slots: vec![slot; sections.iter().product::<i32>() as usize],
        }
    }

    /// The texture's size along X, Y and Z.
    pub fn size(&self) -> [u32; 3] {
        self.sections.map(|count| 16 * count as u32)
    }

    /// Notes that the light in a section has changed.
    pub fn invalidate(&mut self, section: SectionPos) {
        let slot = self.slot(section);
        self.slots[slot].current.take_if(|current| *current == section);
    }

    /// Notes that all light has changed, as in another dimension.
    pub fn invalidate_all(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.current = None);
    }

    /// Centres the box on `centre`, and refreshes each section that is new to it or invalid.
    ///
    /// `read` fills in a section's light, by [`BlockPos::index_in_section`]; it starts as full
    /// daylight. `upload` gets the corner in the texture and the 16 × 16 × 16 texels to put there.
    pub fn update(
        &mut self,
        centre: Vec3,
        mut read: impl FnMut(SectionPos, &mut [LightTexel; SectionPos::VOLUME]),
        mut upload: impl FnMut([u32; 3], &[LightTexel]),
    ) {
        self.lowest = array::from_fn(|axis| {
            let lowest = (centre[axis] / 16.0 - f64::from(self.sections[axis]) / 2.0).round();
            (lowest as i32).clamp(-(1 << 26), 1 << 26)
        });
        let [xs, ys, zs] =
            array::from_fn(|at| self.lowest[at]..self.lowest[at] + self.sections[at]);
        for x in xs {
            for y in ys.clone() {
                for section in zs.clone().map(|z| SectionPos::new(x, y, z)) {
                    let (corner, slot) = (self.wrapped(section), self.slot(section));
                    let Slot { current, texels } = &mut self.slots[slot];
                    if current.replace(section) != Some(section) {
                        let mut given = [LightTexel::SKY; _];
                        read(section, &mut given);
                        **texels = array::from_fn(|index| given[swap_x_and_z(index)]);
                        upload(corner.map(|count| 16 * count as u32), &texels[..]);
                    }
                }
            }
        }
    }

    /// The shader's view of the box, from a camera at this position.
    pub fn window(&self, camera: Vec3) -> LightWindow {
        let field =
            |value: &dyn Fn(usize) -> f64| [value(0), value(1), value(2), 0.0].map(|it| it as f32);
        let size = self.size().map(f64::from);
        let lowest = |axis: usize| 16.0 * f64::from(self.lowest[axis]) - camera[axis];
        LightWindow {
            offset: field(&|axis| camera[axis].rem_euclid(size[axis])),
            size: field(&|axis| size[axis]),
            // Nearer the edge, the filter would read the far side of the box.
            min: field(&|axis| lowest(axis) + 0.5),
            max: field(&|axis| lowest(axis) + size[axis] - 0.5),
        }
    }

    /// The light on a face at a world point, with this unit normal in world axes. It is read half
    /// a block in front of the face, as a shader should.
    pub fn sample(&self, point: Vec3, normal: Vec3) -> Light {
        let point = point + normal * 0.5;
        let LightWindow { min, max, .. } = self.window(point);
        if !(0..3).all(|axis| min[axis] <= 0.0 && 0.0 <= max[axis]) {
            return Light { sky: 15.0, block: 0.0 };
        }
        let low = point.map(|value| (value - 0.5).floor());
        let mut total = [0.0; 3];
        for corner in 0..8 {
            let cell = low + Vec3::from_fn(|axis, _| f64::from(corner >> axis & 1));
            let weight = (cell - point).map(|gap| 1.0 - (gap + 0.5).abs()).product() as f32;
            let pos = BlockPos::new(cell.x as i32, cell.y as i32, cell.z as i32);
            let texels = &self.slots[self.slot(pos.section())].texels;
            let LightTexel(texel) = texels[swap_x_and_z(pos.index_in_section().into())];
            total = array::from_fn(|channel| total[channel] + weight * f32::from(texel[channel]));
        }
        let [sky, block, _] = total.map(|sum| 15.0 * sum / total[2].max(1.0));
        Light { sky, block }
    }

    fn wrapped(&self, section: SectionPos) -> [i32; 3] {
        array::from_fn(|axis| section.to_array()[axis].rem_euclid(self.sections[axis]))
    }

    fn slot(&self, section: SectionPos) -> usize {
        let [x, y, z] = self.wrapped(section);
        ((x * self.sections[1] + y) * self.sections[2] + z) as usize
    }
}

fn swap_x_and_z(index: usize) -> usize {
    (index & 15) << 8 | index & 0xf0 | index >> 8
}

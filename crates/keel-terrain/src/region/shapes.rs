use foldhash::HashMap;
use keel_voxel::Shape;

use super::{ResolvedShape, size::Room};
use crate::ReadError;

/// The distinct shapes of a region.
pub(super) struct Shapes {
    pub offsets: Vec<u32>,
    pub boxes: Vec<f64>,
    by_bits: HashMap<Vec<u64>, u32>,
    bits: Vec<u64>,
}

impl Shapes {
    pub fn new() -> Self {
        Self {
            offsets: vec![0, 0],
            boxes: Vec::new(),
            by_bits: HashMap::default(),
            bits: Vec::new(),
        }
    }

    pub fn resolve(
        &mut self,
        shape: Option<&Shape>,
        room: &mut Room,
    ) -> Result<ResolvedShape, ReadError> {
        let Some(shape) = shape else { return Ok(ResolvedShape::Unavailable) };
        if shape.is_empty() {
            return Ok(ResolvedShape::Known(0));
        }
        let numbers = shape.boxes().iter().flat_map(|it| [it.min(), it.max()]).flatten();
        self.bits.clear();
        self.bits.extend(numbers.clone().map(f64::to_bits));
        if let Some(&index) = self.by_bits.get(&self.bits) {
            return Ok(ResolvedShape::Known(index));
        }
        room.admit_shape(shape.boxes().len())?;
        let index = self.offsets.len() as u32 - 1;
        self.boxes.extend(numbers);
        self.offsets.push((self.boxes.len() / 6) as u32);
        self.by_bits.insert(self.bits.clone(), index);
        Ok(ResolvedShape::Known(index))
    }
}

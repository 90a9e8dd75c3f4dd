use std::borrow::Cow;

/// Which of a block's two shapes is meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ShapeKind {
    /// What stops carriers, actors and projectiles.
    #[default]
    Collision,
    /// What a use or mining ray picks.
    Selection,
}

/// Why boxes do not make a shape.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ShapeError {
    /// This coordinate is not finite, or is too far outside the block.
    #[error("box coordinate {0} is not within {reach} of the block", reach = BlockBox::MAX_REACH)]
    OutOfReach(f64),
    /// The box ends before it starts.
    #[error("a box starts at {min} and ends before that, at {max}")]
    Inverted {
        /// Where it starts.
        min: f64,
        /// Where it ends.
        max: f64,
    },
    /// There are too many boxes.
    #[error("a shape has more than {max} boxes", max = Shape::MAX_BOXES)]
    TooManyBoxes,
}

/// An axis-aligned box in a block's own coordinates, where the block spans 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlockBox {
    min: [f64; 3],
    max: [f64; 3],
}

impl BlockBox {
    /// The whole block.
    pub const CUBE: Self = Self { min: [0.0; 3], max: [1.0; 3] };
    /// How far a box may reach outside its block.
    pub const MAX_REACH: f64 = 16.0;

    /// The box between two corners.
    #[inline]
    pub fn new(min: [f64; 3], max: [f64; 3]) -> Result<Self, ShapeError> {
        for (min, max) in min.into_iter().zip(max) {
            for value in [min, max] {
                if !(-Self::MAX_REACH..=1.0 + Self::MAX_REACH).contains(&value) {
                    return Err(ShapeError::OutOfReach(value));
                }
            }
            if min > max {
                return Err(ShapeError::Inverted { min, max });
            }
        }
        // Adding zero turns -0 into 0, so that equal boxes have equal bits.
        Ok(Self { min: min.map(|value| value + 0.0), max: max.map(|value| value + 0.0) })
    }

    /// The lowest corner.
    #[inline]
    pub const fn min(&self) -> [f64; 3] {
        self.min
    }

    /// The highest corner.
    #[inline]
    pub const fn max(&self) -> [f64; 3] {
        self.max
    }

    /// How far the box reaches outside its block; 0 if it stays inside.
    pub fn reach(&self) -> f64 {
        (0..3).fold(0.0, |reach, axis| reach.max(-self.min[axis]).max(self.max[axis] - 1.0))
    }
}

/// The boxes of one block. They may overlap each other and reach outside the block.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    boxes: Cow<'static, [BlockBox]>,
    is_cube: bool,
}

impl Shape {
    /// No boxes, as for air or water.
    pub const EMPTY: &'static Self = &Self { boxes: Cow::Borrowed(&[]), is_cube: false };
    /// One box that fills the block.
    pub const CUBE: &'static Self =
        &Self { boxes: Cow::Borrowed(&[BlockBox::CUBE]), is_cube: true };
    /// The most boxes in one shape.
    pub const MAX_BOXES: usize = 256;

    /// A shape of these boxes. A box that repeats is kept once.
    pub fn new(boxes: impl IntoIterator<Item = BlockBox>) -> Result<Self, ShapeError> {
        let mut distinct = Vec::new();
        for (index, block_box) in boxes.into_iter().enumerate() {
            if index == Self::MAX_BOXES {
                return Err(ShapeError::TooManyBoxes);
            }
            if !distinct.contains(&block_box) {
                distinct.push(block_box);
            }
        }
        Ok(Self { is_cube: distinct == [BlockBox::CUBE], boxes: distinct.into() })
    }

    /// The boxes, in the order given.
    #[inline]
    pub fn boxes(&self) -> &[BlockBox] {
        &self.boxes
    }

    /// Whether the shape has no boxes.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty()
    }

    /// Whether the shape is exactly [`Shape::CUBE`].
    #[inline]
    pub fn is_cube(&self) -> bool {
        self.is_cube
    }

    /// How far any box reaches outside the block.
    pub fn reach(&self) -> f64 {
        self.boxes.iter().map(BlockBox::reach).fold(0.0, f64::max)
    }
}

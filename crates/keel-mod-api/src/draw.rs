//! What a [`DrawPart`](crate::DrawPart) records. The game checks it, and makes the faces.

pub use crate::wire::drawing::{
    Colour, Cuboid, DrawCommand, Paint, Quad, Redraw, Transform, Vertex,
};
use crate::{Aabb, Quat, Vec3};

/// Records one cell's drawing, in blocks from the cell's lowest corner. All of it crosses to the
/// game at once. It may have 1,024 commands that make 8,192 faces, within 256 blocks.
#[derive(Debug, Default)]
pub struct DrawContext(pub(crate) Vec<DrawCommand>);

impl DrawContext {
    /// A drawing with more is refused.
    pub const MAX_COMMANDS: usize = 1024;

    /// Scales, turns and then moves what follows, in place of any earlier transform.
    pub fn transform(&mut self, translation: Vec3, rotation: Quat, scale: f64) {
        self.0.push(DrawCommand::Transform(Transform { translation, rotation, scale }));
    }

    /// A box, with the whole texture on each side.
    pub fn cuboid(&mut self, bounds: Aabb, paint: Paint) {
        self.0.push(DrawCommand::Cuboid(Cuboid { bounds, paint }));
    }

    /// One face, whose corners go anticlockwise as seen from its front.
    pub fn quad(&mut self, corners: [Vertex; 4], paint: Paint) {
        self.0.push(DrawCommand::Quad(Quad { corners: corners.into(), paint }));
    }

    /// The model of the state with this canonical name, in the unit cube.
    pub fn block(&mut self, state: &str) {
        self.0.push(DrawCommand::Block(state.into()));
    }

    /// What has been recorded.
    pub fn commands(&self) -> &[DrawCommand] {
        &self.0
    }
}

impl Paint {
    /// An opaque colour.
    pub const fn rgb(r: u8, g: u8, b: u8) -> Self {
        Self { texture: None, colour: Colour { r, g, b, a: 255 }, glows: false }
    }

    /// A sprite, such as `minecraft:block/oak_planks`.
    pub fn texture(name: &str) -> Self {
        Self { texture: Some(name.into()), ..Self::rgb(255, 255, 255) }
    }
}

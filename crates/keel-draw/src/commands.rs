//! Drawing as plain values, which can come from a mod and are checked before they become faces.

use std::array;

use keel_assets::{Pass, Rgba, Sprite, Surface, face_corners};
use keel_model::{Mat3, Quat, Rotation, Vec3};
use keel_voxel::{BlockPos, Direction, Key, StateId};

use crate::{Blocks, Quad, data::packed_uv, looks::Looks};

/// One step of a drawing. Coordinates are blocks, from the cell's corner or the body's origin.
#[derive(Clone, Debug, PartialEq)]
pub enum DrawCommand {
    /// Scales, turns and then moves what follows. It replaces any earlier transform.
    Transform {
        /// Where the origin goes.
        translation: [f32; 3],
        /// Any finite quaternion but zero.
        rotation: Quat,
        /// Not negative.
        scale: f32,
    },
    /// A box, with the whole texture on each side.
    Box {
        /// Its lowest corner.
        min: [f32; 3],
        /// Its highest corner.
        max: [f32; 3],
        /// Its paint.
        paint: Paint,
    },
    /// One face, seen from the front only.
    Quad {
        /// Anticlockwise from the front.
        corners: [[f32; 3]; 4],
        /// For each corner, held within 0 to 1. V runs down.
        uvs: [[f32; 2]; 4],
        /// Its paint.
        paint: Paint,
    },
    /// A block's model in the unit cube, without any fluid.
    Block(StateId),
}

/// How a command's faces look.
#[derive(Clone, Debug, PartialEq)]
pub struct Paint {
    /// A sprite such as `game:block/dial`, or none for a plain colour.
    pub texture: Option<Key>,
    /// Multiplies the texture. An alpha under 255 makes the faces translucent.
    pub colour: Rgba,
    /// They are drawn at full light, and unshaded.
    pub glows: bool,
}

impl Paint {
    /// A plain colour.
    pub const fn colour(colour: Rgba) -> Self {
        Self { texture: None, colour, glows: false }
    }
}

/// Why a drawing was refused, all of it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DrawError {
    /// There are too many commands.
    #[error("a drawing has more than {} commands", DrawContext::MAX_COMMANDS)]
    TooManyCommands,
    /// They make too many faces.
    #[error("a drawing has more than {} faces", DrawContext::MAX_FACES)]
    TooManyFaces,
    /// The command at this index has a value that makes no sense.
    #[error(
        "draw command {0} has a value that is not finite, a zero quaternion or a negative size"
    )]
    Malformed(usize),
    /// The command at this index puts a corner too far away.
    #[error("draw command {0} reaches more than {max} blocks away", max = DrawContext::MAX_REACH)]
    OutOfReach(usize),
    /// The renderer itself failed, for this reason.
    #[error("{0}")]
    Renderer(String),
}

/// Records the commands of one drawing.
#[derive(Clone, Debug, Default)]
pub struct DrawContext {
    pub(crate) time: f64,
    pub(crate) commands: Vec<DrawCommand>,
}

impl DrawContext {
    /// The most commands in a drawing.
    pub const MAX_COMMANDS: usize = 1024;
    /// The most faces in a drawing.
    pub const MAX_FACES: usize = 8192;
    /// The largest coordinate of a corner, after its transform.
    pub const MAX_REACH: f32 = 256.0;

    /// The frame's time, in ticks.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Adds a command. One too many makes the whole drawing fail, and the rest are not kept.
    pub fn push(&mut self, command: DrawCommand) {
        if self.commands.len() <= Self::MAX_COMMANDS {
            self.commands.push(command);
        }
    }

    /// What has been recorded.
    pub fn commands(&self) -> &[DrawCommand] {
        &self.commands
    }
}

/// Turns commands into faces, in memory that it keeps.
#[derive(Default)]
pub(crate) struct Painter {
    /// By pass.
    pub quads: [Vec<Quad>; 3],
    untransformed: Vec<(Pass, Quad)>,
}

impl Painter {
    pub fn paint(
        &mut self,
        commands: &[DrawCommand],
        origin: [f32; 3],
        looks: &mut Looks,
        blocks: &dyn Blocks,
    ) -> Result<(), DrawError> {
        if commands.len() > DrawContext::MAX_COMMANDS {
            return Err(DrawError::TooManyCommands);
        }
        self.quads.iter_mut().for_each(Vec::clear);
        let (mut linear, mut shift) = (Mat3::identity(), Vec3::zeros());
        for (index, command) in commands.iter().enumerate() {
            if !command.is_well_formed() {
                return Err(DrawError::Malformed(index));
            }
            if let DrawCommand::Transform { translation, rotation, scale } = *command {
                let rotation = Rotation::new(rotation).map_err(|_| DrawError::Malformed(index))?;
                (linear, shift) =
                    (rotation.matrix() * f64::from(scale), translation.map(f64::from).into());
            }
            command.faces(looks, blocks, &mut self.untransformed);
            for (pass, mut quad) in self.untransformed.drain(..) {
                let moved = |corner: [f32; 3]| shift + linear * Vec3::from(corner.map(f64::from));
                quad.corners = quad.corners.map(|corner| moved(corner).cast::<f32>().into());
                if !quad.corners.as_flattened().iter().all(|it| it.abs() <= DrawContext::MAX_REACH)
                {
                    return Err(DrawError::OutOfReach(index));
                }
                if self.quads.iter().map(Vec::len).sum::<usize>() == DrawContext::MAX_FACES {
                    return Err(DrawError::TooManyFaces);
                }
                self.quads[pass as usize].push(quad.moved(origin));
            }
        }
        Ok(())
    }
}

impl DrawCommand {
    fn is_well_formed(&self) -> bool {
        let finite = |values: &[f32]| values.iter().all(|value| value.is_finite());
        match self {
            Self::Transform { translation, scale, .. } => {
                finite(translation) && (0.0..f32::INFINITY).contains(scale)
            }
            Self::Box { min, max, .. } => {
                finite(min) && finite(max) && (0..3).all(|axis| min[axis] <= max[axis])
            }
            Self::Quad { corners, uvs, .. } => {
                finite(corners.as_flattened()) && finite(uvs.as_flattened())
            }
            Self::Block(_) => true,
        }
    }

    fn faces(&self, looks: &mut Looks, blocks: &dyn Blocks, faces: &mut Vec<(Pass, Quad)>) {
        let unit_side =
            |side, surface| Quad::on_cube(side, face_corners(side, [0.0; 3], [1.0; 3]), surface);
        match self {
            Self::Transform { .. } => {}
            Self::Box { min, max, paint } => {
                let (pass, surface) = paint.resolve(looks);
                faces.extend(Direction::ALL.map(|side| {
                    (
                        pass,
                        Quad {
                            corners: face_corners(side, *min, *max),
                            ..unit_side(side, surface)
                        },
                    )
                }));
            }
            Self::Quad { corners, uvs, paint } => {
                let (pass, surface) = paint.resolve(looks);
                let uvs = array::from_fn(|corner| packed_uv(uvs[corner]));
                faces.push((pass, Quad { corners: *corners, uvs, surface, section: 0 }));
            }
            Self::Block(state) => {
                let Some(known) = looks.state(*state, blocks) else { return };
                let model = known.look.model_at(BlockPos::default());
                let cube_face =
                    |side| Some((Pass::Opaque, unit_side(side, model.cube_face(side)?)));
                faces.extend(Direction::ALL.into_iter().filter_map(cube_face));
                faces.extend(model.faces().iter().map(|face| (face.pass, Quad::of_face(face))));
            }
        }
    }
}

impl Paint {
    fn resolve(&self, looks: &mut Looks) -> (Pass, Surface) {
        let sprite = self.texture.as_ref().map_or(Sprite::WHITE, |name| looks.sprite(name));
        let flags = if self.glows { Surface::EMISSION } else { Surface::SHADED };
        let pass = if self.colour[3] == u8::MAX { sprite.pass } else { Pass::Translucent };
        (pass, Surface { sprite: sprite.index, flags, tint: self.colour })
    }
}

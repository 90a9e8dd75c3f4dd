//! What happens in each frame.

use std::mem;

use keel_model::{Mat3, Pose, Uuid, Vec3};

use super::{Scene, geometry::Geometry};
use crate::{
    BlockEntity, Blocks, Body, Camera, DrawCommand, DrawError, Frame, Redraw, camera::Frustum,
};

const ANIMATION_RANGE: f64 = 64.0;
const MAX_FAULTS: usize = 64;
/// With the camera on this grid, terrain's coordinates are exact in `f32` for 4,096 blocks around
/// it, so neighbouring sections meet without cracks.
const CAMERA_GRID: f64 = 4096.0;

impl Scene {
    /// Fills in a frame for a time in ticks, after running the renderers that are due. Upload the
    /// changes to the buffers and the atlas after this, and before drawing the frame.
    pub fn draw(&mut self, camera: &Camera, time: f64, blocks: &dyn Blocks, frame: &mut Frame) {
        self.looks.assets.atlas_mut().animate(time as u64);
        self.run_renderers(camera.position, time, blocks);

        let frustum = Frustum::of(camera);
        let on_grid = camera.position.map(|value| (value * CAMERA_GRID).round() / CAMERA_GRID);
        frame.begin();
        for (&(body, anchor), batch) in &self.geometry.batches {
            let place = if body == Body::Terrain {
                (Mat3::identity(), Vec3::from(anchor.origin().to_array().map(f64::from)) - on_grid)
            } else {
                let pose = self.pose_of(body, time);
                (pose.rotation().matrix(), pose.world_from_local(Vec3::zeros()) - camera.position)
            };
            frame.add(body, batch, place, &frustum, &self.geometry.buffers);
        }
        frame.finish();
    }

    /// Replaces what is drawn with a body besides its cells: all of a mob, or the outline of the
    /// cell that a player aims at. If the commands are refused, the old ones stay.
    pub fn set_figure(
        &mut self,
        uuid: Uuid,
        commands: &[DrawCommand],
        blocks: &dyn Blocks,
    ) -> Result<(), DrawError> {
        if let Some(moving) = self.moving.get_mut(&uuid).filter(|it| it.figure != commands) {
            self.painter.paint(commands, [0.0; 3], &mut self.looks, blocks)?;
            self.geometry.set_figure(uuid, &self.painter.quads);
            commands.clone_into(&mut moving.figure);
        }
        Ok(())
    }

    /// The first 64 cells whose renderers have failed since the last call, and why.
    pub fn take_faults(&mut self) -> Vec<(BlockEntity, DrawError)> {
        mem::take(&mut self.faults)
    }

    fn pose_of(&self, body: Body, time: f64) -> Pose {
        let Body::Moving(uuid) = body else { return Pose::IDENTITY };
        self.pose(uuid, time).unwrap_or(Pose::IDENTITY)
    }

    fn run_renderers(&mut self, camera: Vec3, time: f64, blocks: &dyn Blocks) {
        self.recording.time = time;
        let mut due = mem::take(&mut self.contexts.due);
        due.retain(|at @ &(body, section, index), is_animated| {
            let pos = section.block(index);
            let in_world = self.pose_of(body, time).world_from_local(keel_model::centre(pos));
            if *is_animated && (in_world - camera).norm() > ANIMATION_RANGE {
                return true;
            }
            let Some((renderer, cell)) = self.contexts.open.get(at) else { return false };
            self.recording.commands.clear();
            let drawn = self.contexts.renderers[*renderer].draw(cell, &mut self.recording);
            let drawn = drawn.and_then(|redraw| {
                let origin = Geometry::in_batch(body, pos);
                self.painter.paint(&self.recording.commands, origin, &mut self.looks, blocks)?;
                Ok(redraw)
            });
            *is_animated = drawn == Ok(Redraw::EveryFrame);
            if let Err(error) = drawn {
                self.painter.quads.iter_mut().for_each(Vec::clear);
                self.faults.extend((self.faults.len() < MAX_FAULTS).then(|| (cell.clone(), error)));
            }
            self.geometry.set_block_entity(body, pos, &self.painter.quads);
            *is_animated
        });
        self.contexts.due = due;
    }
}

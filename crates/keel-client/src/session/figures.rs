//! Entities, and the outline of what is in the crosshair, as boxes.

use keel_builds::BlockTable;
use keel_draw::{DrawCommand, Paint, assets::Rgba};
use keel_model::{Pose, Rotation, Uuid, Vec3, centre};
use keel_sandbox::net::{Figure, Look, Spot};
use keel_server::Cart;
use keel_voxel::ShapeKind;

use super::Session;
use crate::view::blocks;

const OUTLINE: Uuid = Uuid::max();
const OUTLINE_WIDTH: f32 = 0.006;

impl Session {
    fn figure(&self, uuid: Uuid) -> Option<Figure> {
        match uuid == self.client.uuid() {
            true => self.client.own_figure(),
            false => self.client.figures().get(&uuid).cloned(),
        }
    }

    /// Adds an entity to the scene, or renews its look. The player's own shows only from outside.
    pub(super) fn dress(&mut self, uuid: Uuid) {
        if let Some(figure) = self.figure(uuid)
            && (self.eye.is_free || uuid != self.client.uuid())
        {
            self.set_figure(uuid, &drawing(&figure.look, &self.view.table));
        }
    }

    pub(super) fn set_figure(&mut self, uuid: Uuid, commands: &[DrawCommand]) {
        let (scene, blocks) = (&mut self.view.scene, &blocks(&self.view.table));
        if scene.pose(uuid, 0.0).is_none() {
            scene.insert(uuid, 0, Pose::IDENTITY, [], blocks);
        }
        if let Err(cause) = scene.set_figure(uuid, commands, blocks) {
            self.hud.warn(format!("Cannot draw a figure: {cause}."));
        }
    }

    /// `share` is how much of the client's tick has passed.
    pub(super) fn place_figures(&mut self, share: f64) {
        let (now, own) = (self.client.tracking().server_tick(), self.client.own_figure());
        let others = self.client.figures().iter();
        let others = others.map(|(&uuid, it)| (uuid, it, now.saturating_sub(it.tick) as f64));
        for (uuid, figure, age) in others.chain(own.iter().map(|it| (self.client.uuid(), it, 0.0)))
        {
            let scene = &mut self.view.scene;
            if let Some((feet, yaw)) = figure.at(age + share, |deck| scene.pose(deck, self.time))
                && let Ok(turn) = Rotation::from_turn(Vec3::y() * -f64::from(yaw).to_radians())
                && let Ok(pose) = Pose::new(feet, Vec3::zeros(), turn)
            {
                scene.teleport(uuid, 0, pose);
            }
        }
        let (pose, edges) = self.outline().unwrap_or((Pose::IDENTITY, Vec::new()));
        self.set_figure(OUTLINE, &edges);
        self.view.scene.teleport(OUTLINE, 0, pose);
    }

    /// The box around what is in the crosshair, by its pose and its corners.
    fn aimed_box(&self) -> Option<(Pose, [Vec3; 2])> {
        if let Some(cart) = self.aimed_cart {
            let (half, height) = (f64::from(Cart::WIDTH) / 2.0, Cart::HEIGHT.into());
            let corners = [Vec3::new(-half, 0.0, -half), Vec3::new(half, height, half)];
            return Some((self.view.scene.pose(cart, self.time)?, corners));
        }
        let (pos, grid) = match self.aim? {
            Spot::Block(pos, ..) => (pos, Pose::IDENTITY),
            Spot::Cell(hit) => {
                (hit.cell.pos, self.view.scene.pose(hit.cell.carrier.uuid, self.time)?)
            }
        };
        let corner = grid.world_from_local(centre(pos).add_scalar(-0.5));
        let boxes = self.view.table.shape(self.aimed_state()?, ShapeKind::Selection).boxes();
        let min = boxes.iter().map(|it| Vec3::from(it.min())).reduce(|a, b| a.inf(&b))?;
        let max = boxes.iter().map(|it| Vec3::from(it.max())).fold(min, |a, b| a.sup(&b));
        Some((Pose::new(corner, Vec3::zeros(), grid.rotation()).ok()?, [min, max]))
    }

    fn outline(&self) -> Option<(Pose, Vec<DrawCommand>)> {
        let (pose, [min, max]) = self.aimed_box()?;
        let edge = |index: usize| {
            let (mut from, mut to) = (min, max);
            for other in 0..2 {
                let axis = (index / 4 + 1 + other) % 3;
                from[axis] = [min, max][index >> other & 1][axis];
                to[axis] = from[axis];
            }
            let (min, max) = (
                from.cast::<f32>().add_scalar(-OUTLINE_WIDTH),
                to.cast::<f32>().add_scalar(OUTLINE_WIDTH),
            );
            solid(min.into(), max.into(), [20, 20, 20, 255])
        };
        Some((pose, (0..12).map(edge).collect()))
    }
}

pub(super) fn solid(min: [f32; 3], max: [f32; 3], colour: Rgba) -> DrawCommand {
    DrawCommand::Box { min, max, paint: Paint::colour(colour) }
}

/// It stands at the origin, and faces +Z.
fn drawing(look: &Look, table: &BlockTable) -> Vec<DrawCommand> {
    let lump = |colour| vec![solid([-0.12, 0.0, -0.12], [0.12, 0.24, 0.12], colour)];
    match look {
        Look::Player(_) => person([226, 178, 140, 255], [44, 84, 150, 255]),
        Look::Mob => person([120, 160, 104, 255], [112, 72, 52, 255]),
        Look::Arrow => vec![solid([-0.02, 0.1, -0.3], [0.02, 0.14, 0.3], [150, 112, 70, 255])],
        Look::Snowball => lump([245, 250, 255, 255]),
        Look::Item(item, _) => match table.clone().intern(item.as_str()) {
            Ok(state) if table.is_vanilla(state) => {
                let (translation, rotation) = ([-0.125, 0.0, -0.125], Rotation::IDENTITY.quat());
                let shrink = DrawCommand::Transform { translation, rotation, scale: 0.25 };
                vec![shrink, DrawCommand::Block(state)]
            }
            _ => lump([222, 184, 90, 255]),
        },
    }
}

fn person(skin: Rgba, coat: Rgba) -> Vec<DrawCommand> {
    let dark = [48, 44, 56, 255];
    let sides = [-1.0, 1.0].into_iter().flat_map(|side: f32| {
        let part = |x: f32, half: f32, [low, high]: [f32; 2], [back, front]: [f32; 2], colour| {
            solid([side * x - half, low, back], [side * x + half, high, front], colour)
        };
        [
            part(0.12, 0.1, [0.0, 0.7], [-0.1, 0.1], dark),
            part(0.31, 0.07, [0.68, 1.36], [-0.08, 0.08], skin),
            part(0.09, 0.035, [1.58, 1.65], [0.2, 0.21], dark),
        ]
    });
    let trunk = solid([-0.24, 0.7, -0.13], [0.24, 1.4, 0.13], coat);
    sides.chain([trunk, solid([-0.2, 1.4, -0.2], [0.2, 1.8, 0.2], skin)]).collect()
}

//! Carts as they are drawn: at the same time as carriers, so that a carriage stays on its bogies.

use keel_builds::BlockTable;
use keel_draw::{DrawCommand, PoseTrack, assets::Rgba};
use keel_model::{Rotation, Uuid};
use keel_sandbox::net::SeenCart;

use super::{Session, figures::solid};

/// Records of a moving cart overtake each other on the way. One that comes up to so many ticks
/// after the last is taken to have done that, and a later one to follow a rest.
const MOST_MISSED_TICKS: u64 = 5;
const IRON: Rgba = [132, 136, 144, 255];
const RIM: Rgba = [88, 92, 100, 255];
const WHEEL: Rgba = [44, 44, 48, 255];

impl Session {
    /// Follows a record, if it is a cart's.
    pub(super) fn show_cart(&mut self, uuid: Uuid) {
        let Some(cart) = self.client.carts().get(&uuid).cloned() else { return };
        let last = self.carts.insert(uuid, cart.clone()).filter(|it| it.sequence == cart.sequence);
        if last.as_ref().is_none_or(|it| (&it.kind, it.is_burning) != (&cart.kind, cart.is_burning))
        {
            self.set_figure(uuid, &drawing(&cart, &self.view.table));
        }
        let scene = &mut self.view.scene;
        let Some(last) = last else { return scene.teleport(uuid, cart.tick, cart.pose) };
        let ticks = cart.tick.saturating_sub(last.tick);
        if (2..=MOST_MISSED_TICKS).contains(&ticks) {
            let mut way = PoseTrack::new(0, last.pose);
            way.push(1, cart.pose);
            for n in 1..ticks {
                scene.move_to(uuid, last.tick + n, way.at(n as f64 / ticks as f64));
            }
        }
        scene.move_to(uuid, cart.tick, cart.pose);
    }
}

/// An open tub that runs along Z, with its load. A mod's type has none.
fn drawing(cart: &SeenCart, table: &BlockTable) -> Vec<DrawCommand> {
    let mut commands = vec![solid([-0.36, 0.12, -0.43], [0.36, 0.18, 0.43], RIM)];
    for side in [-1.0, 1.0_f32] {
        let across = |near: f32, far: f32| if side < 0.0 { [-far, -near] } else { [near, far] };
        let mut add = |[x0, x1]: [f32; 2], [y0, y1]: [f32; 2], [z0, z1]: [f32; 2], colour| {
            commands.push(solid([x0, y0, z0], [x1, y1, z1], colour));
        };
        add(across(0.36, 0.42), [0.18, 0.62], [-0.47, 0.47], IRON);
        add([-0.36, 0.36], [0.18, 0.62], across(0.41, 0.47), IRON);
        add(across(0.36, 0.45), [0.62, 0.7], [-0.49, 0.49], RIM);
        add([-0.36, 0.36], [0.62, 0.7], across(0.41, 0.49), RIM);
        add(across(0.28, 0.44), [0.03, 0.22], [-0.38, -0.16], WHEEL);
        add(across(0.28, 0.44), [0.03, 0.22], [0.16, 0.38], WHEEL);
    }
    let load = match cart.kind.as_str() {
        "minecraft:chest_minecart" => "chest[facing=south]",
        "minecraft:hopper_minecart" => "hopper",
        "minecraft:furnace_minecart" if cart.is_burning => "furnace[facing=south,lit=true]",
        "minecraft:furnace_minecart" => "furnace[facing=south]",
        _ => return commands,
    };
    let (translation, rotation) = ([-0.35, 0.35, -0.35], Rotation::IDENTITY.quat());
    commands.push(DrawCommand::Transform { translation, rotation, scale: 0.7 });
    commands.extend(table.clone().intern(load).ok().map(DrawCommand::Block));
    commands
}

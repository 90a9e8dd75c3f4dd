//! What is written on the screen.

use keel_draw::assets::Rgba;

use super::Session;
use crate::overlay::{Line, Overlay};

pub(super) const WHITE: Rgba = [240, 240, 240, 255];
pub(super) const GOLD: Rgba = [255, 214, 102, 255];
const RED: Rgba = [255, 150, 130, 255];
const MESSAGE_TICKS: u32 = 160;
const MOST_MESSAGES: usize = 5;

const WALKING: &str = "\
WASD walk, Space jump, Ctrl sprint
Click: left mine, right place, middle pick
1-9 choose a block, E use or open
Tab track or timber, C choose a cart
R assemble, B mark a corner
H take the helm, X stop, G set down
T put a ship on carts, or take it off
F5 free camera";
const STEERING: &str = "\
W/S throttle, A/D rudder
Space rise, Shift sink
H leave the helm, holding the course
X stop, G set down";
const HAULING: &str = "\
W/S notch between drive, coast and brake
A still train sets off the way that you face
H leave the controls as they are
X brake, T take it off its bogies";
const DRIVING: &str = "\
W drive, S brake, Space or Shift get out
A still cart sets off the way that you face
E throw a lever";
const AT_A_CART: &str = "\
E ride, open or stoke the cart
F push it, U uncouple its near end
Click: left break it, middle pick it";
const FLYING: &str = "\
WASD fly, Space rise, Shift sink, Ctrl boost
F4 collisions, F5 walk";

#[derive(Default)]
pub(super) struct Hud {
    pub hides_help: bool,
    pub shows_diagnostics: bool,
    /// In the open menu.
    pub cursor: usize,
    /// With the age of each, in ticks.
    messages: Vec<(Line, u32)>,
}

impl Hud {
    pub fn say(&mut self, text: impl Into<String>) {
        self.add((text.into(), WHITE));
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.add((text.into(), RED));
    }

    fn add(&mut self, line: Line) {
        self.messages.retain(|(old, _)| *old != line);
        self.messages.push((line, 0));
        self.messages.drain(..self.messages.len().saturating_sub(MOST_MESSAGES));
    }

    pub fn tick(&mut self) {
        self.messages.iter_mut().for_each(|(_, age)| *age += 1);
        self.messages.retain(|&(_, age)| age < MESSAGE_TICKS);
    }
}

/// `minecraft:oak_log` is "oak log".
pub(super) fn spoken(name: &str) -> String {
    name.trim_start_matches("minecraft:").replace('_', " ")
}

impl Session {
    /// The answers and refusals that are on the screen, oldest first.
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.hud.messages.iter().map(|((text, _), _)| text.as_str())
    }

    /// While F3 is on: what the view holds, and where the player is.
    pub fn diagnostics(&self) -> Option<String> {
        self.hud.shows_diagnostics.then_some(())?;
        let (counts, at) = (self.view.scene.counts(), self.eye.position);
        let mut text = format!(
            "chunks {} | meshes {} | waiting {} | drawn by mods {} | eye {:.2} {:.2} {:.2} | yaw {:.1}",
            self.chunks.len(),
            counts.meshes,
            counts.stale,
            counts.contexts,
            at.x,
            at.y,
            at.z,
            self.eye.yaw_degrees.rem_euclid(360.0),
        );
        if let Some(berth) = self.client.course().and_then(|course| course.actor.berth) {
            text +=
                &format!(" | deck {:.2} {:.2} {:.2}", berth.local.x, berth.local.y, berth.local.z);
        }
        text += &format!(
            " | pitch {:.1} | carts {}",
            self.eye.pitch_degrees,
            self.client.carts().len()
        );
        text.extend(self.client.riding().map(|_| " | riding"));
        Some(text)
    }

    pub(crate) fn write(&self, overlay: &mut Overlay) {
        if !self.client.is_ready() {
            overlay.panel([0.5, 0.4], &[("Loading the world...".into(), WHITE)]);
        }
        match self.client.menu() {
            Some(_) => overlay.panel([1.0, 0.3], &self.menu_lines()),
            None => overlay.crosshair(),
        }
        if !self.hud.hides_help {
            overlay.panel([0.0, 0.0], &self.help());
        }
        let gauges = self.client.mod_lines().iter().map(|line| (line.clone(), GOLD));
        overlay.panel([1.0, 0.0], &Vec::from_iter(gauges));
        let mut lines = Vec::from_iter(self.hud.messages.iter().map(|(line, _)| line.clone()));
        lines.extend(self.status().map(|text| (text, GOLD)));
        overlay.panel([0.5, 1.0], &lines);
    }

    fn help(&self) -> Vec<Line> {
        let keys = match (self.is_at_helm(), self.eye.is_free) {
            (true, _) if self.wheel.as_ref().is_some_and(|it| it.is_on_bogies) => HAULING,
            (true, _) => STEERING,
            (_, true) => FLYING,
            _ if self.is_driving() => DRIVING,
            _ if self.aimed_cart.is_some() => AT_A_CART,
            _ => WALKING,
        };
        let mouse = match self.has_mouse() {
            true => "Escape frees the mouse",
            false => "Click to look with the mouse, or use arrows",
        };
        let lines = keys
            .lines()
            .chain(self.mods.help())
            .chain([mouse, "F1 hide help, F3 diagnostics, Ctrl+Q quit"]);
        lines.map(|text| (text.into(), WHITE)).collect()
    }

    fn status(&self) -> impl Iterator<Item = String> {
        let name = |state| spoken(self.view.table.block_name(state).unwrap_or_default());
        let corners = match self.hand.corners[..] {
            [first] => Some(format!("Corner at {first}. B marks the other.")),
            [first, second] => Some(format!("R assembles {first} to {second}. B unmarks.")),
            _ => None,
        };
        let course = self.wheel.as_ref().map(|wheel| {
            let state = if wheel.is_manned { "At the helm" } else { "Holding the course" };
            format!("{state}: {}", wheel.describe())
        });
        let (slot, held) = (self.hand.slot + 1, name(self.hand.palette[self.hand.slot]));
        let [cart, aimed_cart] = self.cart_names();
        let aimed = aimed_cart.or(self.aimed_state().map(name));
        let hand = cart.map_or(format!("[{slot}] {held}"), |it| format!("[C] {it}"))
            + &aimed.map_or_default(|it| format!("    Aiming at {it}"));
        [corners, course, Some(hand)].into_iter().flatten()
    }
}

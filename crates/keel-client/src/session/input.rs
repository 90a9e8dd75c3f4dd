//! What each key and button does.

use std::{collections::BTreeSet, sync::atomic::Ordering::Relaxed};

use keel_sandbox::net::{CartDeed, Controls, Request};
use winit::{
    event::MouseButton,
    keyboard::KeyCode::{self, *},
};

use super::{Session, actions::Wish};

const DEGREES_PER_COUNT: f32 = 0.15;
const DIGITS: [KeyCode; 9] =
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];

/// Something that the player does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// The key at this place on a US keyboard has gone down.
    Press(KeyCode),
    /// It has come up.
    Release(KeyCode),
    /// A mouse button has gone down.
    Click(MouseButton),
    /// The mouse has moved so many counts to the right, and down.
    Motion(f32, f32),
    /// The window has lost the keyboard.
    Unfocus,
}

#[derive(Default)]
pub(super) struct Keys {
    held: BTreeSet<KeyCode>,
    /// Pressed since the last tick, which must see even the shortest press.
    tapped: BTreeSet<KeyCode>,
    has_mouse: bool,
    has_quit: bool,
}

impl Keys {
    pub fn is_down(&self, keys: &[KeyCode]) -> bool {
        keys.iter().any(|key| self.held.contains(key) || self.tapped.contains(key))
    }

    pub fn axis(&self, plus: &[KeyCode], minus: &[KeyCode]) -> i8 {
        i8::from(self.is_down(plus)) - i8::from(self.is_down(minus))
    }

    /// To the left, up and forwards.
    pub fn axes(&self) -> [i8; 3] {
        let up = self.axis(&[Space], &[ShiftLeft, ShiftRight]);
        [self.axis(&[KeyA], &[KeyD]), up, self.axis(&[KeyW], &[KeyS])]
    }

    pub fn has_control(&self) -> bool {
        self.is_down(&[ControlLeft, ControlRight])
    }

    pub fn forget_taps(&mut self) {
        self.tapped.clear();
    }
}

impl Session {
    /// Takes what the player has done.
    pub fn input(&mut self, input: Input) {
        let keys = &mut self.keys;
        match input {
            Input::Press(key) => {
                keys.tapped.insert(key);
                if keys.held.insert(key) {
                    self.press(key);
                }
            }
            Input::Release(key) => _ = keys.held.remove(&key),
            Input::Click(button) if !keys.has_mouse => keys.has_mouse = button == MouseButton::Left,
            Input::Click(MouseButton::Left) if self.aimed_cart.is_some() => {
                self.touch_cart(CartDeed::Break, "break that")
            }
            Input::Click(MouseButton::Left) => self.touch(Request::Mine, "mine that"),
            Input::Click(MouseButton::Right) => self.place(),
            Input::Click(MouseButton::Middle) => self.pick(),
            Input::Motion(right, down) if keys.has_mouse => {
                self.eye.turn(right * DEGREES_PER_COUNT, -down * DEGREES_PER_COUNT);
            }
            Input::Click(_) | Input::Motion(..) => {}
            Input::Unfocus => *keys = Keys { has_quit: keys.has_quit, ..Keys::default() },
        }
    }

    /// Whether the mouse turns the camera, so that the pointer should be hidden and held.
    pub fn has_mouse(&self) -> bool {
        self.keys.has_mouse
    }

    /// Whether the player has asked to exit.
    pub fn has_quit(&self) -> bool {
        self.keys.has_quit || self.must_quit.load(Relaxed)
    }

    fn press(&mut self, key: KeyCode) {
        let has_menu = self.client.menu().is_some();
        match key {
            KeyQ if self.keys.has_control() => self.keys.has_quit = true,
            F1 => self.hud.hides_help ^= true,
            F3 => self.hud.shows_diagnostics ^= true,
            F4 => self.toggle_collisions(),
            F5 => self.toggle_walking(),
            Escape | KeyE if has_menu => self.ask(Request::CloseMenu, Wish::To("close it")),
            ArrowUp if has_menu => self.move_cursor(-1),
            ArrowDown if has_menu => self.move_cursor(1),
            Enter if has_menu => self.move_stack(),
            Escape => self.keys.has_mouse = false,
            Space | ShiftLeft | ShiftRight if self.is_driving() => {
                self.ask(Request::Dismount, Wish::To("get out"))
            }
            KeyE if self.aimed_cart.is_some() => self.touch_cart(CartDeed::Use, "use that"),
            KeyF => self.touch_cart(CartDeed::Push, "push"),
            KeyU => self.touch_cart(CartDeed::Uncouple, "uncouple"),
            KeyT => self.toggle_bogies(),
            KeyC => self.choose_cart(),
            Tab => self.swap_palettes(),
            KeyE => self.touch(Request::Use, "use that"),
            KeyB => self.mark_corner(),
            KeyR => self.assemble(),
            KeyM => self.choose_mod_block(),
            KeyH => self.toggle_helm(),
            KeyX => self.stop(),
            KeyG => self.set_down(),
            KeyW => self.notch(1, 0),
            KeyS => self.notch(-1, 0),
            KeyA => self.notch(0, 1),
            KeyD => self.notch(0, -1),
            _ if let Some(slot) = DIGITS.iter().position(|it| *it == key) => {
                (self.hand.slot, self.hand.cart) = (slot, None);
            }
            _ => {}
        }
    }

    pub(super) fn controls(&mut self) -> Controls {
        let turn_degrees = std::mem::take(&mut self.eye.unsent_degrees);
        if self.eye.is_free || self.is_at_helm() {
            return Controls { turn_degrees, ..Controls::default() };
        }
        let [strafe, _, forward] = self.keys.axes();
        let (jump, sprint) = (self.keys.is_down(&[Space]), self.keys.has_control());
        Controls { forward, strafe, jump, sprint, turn_degrees }
    }
}

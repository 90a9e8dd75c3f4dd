//! Laying track and riding, by keys.

use keel_client::{Input, KeyCode::*, MouseButton};
use keel_model::Vec3;
use keel_sandbox::net::{SeenCart, Trust};
use keel_voxel::Registry;

use crate::bridge::Bridge;

impl Bridge {
    fn look_at(&mut self, [x, y, z]: [f64; 3]) {
        let (camera, way) = (self.session.camera(1.0), Vec3::new(x, y, z) - self.eye());
        let angles = |it: Vec3| [(-it.x).atan2(it.z), it.y.atan2(it.xz().norm())];
        // A point's W in clip space is how far ahead it is.
        let ahead = Vec3::from_fn(|axis, _| camera.clip_from_relative[axis][3].into());
        let (now, wanted) = (angles(ahead), angles(way));
        let [right, up] = [0, 1].map(|it| (wanted[it] - now[it]).to_degrees() as f32);
        self.look(right, -up);
    }

    /// Places what is held on the raft, at X and Z.
    fn place_at(&mut self, x: i32, z: i32) {
        self.look_at([f64::from(x) + 0.5, 71.05, f64::from(z) + 0.5]);
        self.click(MouseButton::Right);
    }

    fn state_at(&self, x: i32, z: i32) -> String {
        let client = self.session.client();
        let state = client.block([x, 71, z].into()).unwrap().expect("there is a block");
        client.catalog().name(state).unwrap().into()
    }

    fn carts(&self) -> Vec<&SeenCart> {
        self.session.client().carts().values().collect()
    }
}

/// Seven rails from west to east, north of the player, who still holds a rail.
fn with_track() -> Bridge {
    let mut bridge = Bridge::new(Trust::Host);
    bridge.tap(&[Tab]);
    (-3..=3).for_each(|x| bridge.place_at(x, -1));
    assert!((-3..=3).all(|x| bridge.state_at(x, -1).contains("east_west")), "{}", bridge.said());
    bridge
}

#[test]
fn a_player_rides_its_own_track_with_an_even_camera_and_gets_out() {
    let mut bridge = with_track();
    bridge.tap(&[KeyC]);
    bridge.place_at(-2, -1);
    bridge.tap(&[KeyE]);
    assert!((bridge.eye() - Vec3::new(-1.5, 72.72, -0.5)).norm() < 1e-3, "{}", bridge.said());

    bridge.look_at([9.0, 72.0, -0.5]);
    bridge.session.input(Input::Press(KeyW));
    bridge.wait(6);
    let mut eyes = Vec::new();
    (0..16).for_each(|_| bridge.tick(|it| eyes.push(it.camera(1.0).position.x)));
    let moves = Vec::from_iter(eyes.array_windows().map(|[from, to]| to - from));
    assert!(moves.array_windows().all(|[a, b]| *a > 0.0 && (b - a).abs() < 0.005), "{moves:?}");
    bridge.session.input(Input::Release(KeyW));

    bridge.tap(&[ShiftLeft]);
    bridge.wait(8);
    assert_eq!((bridge.session.client().riding(), bridge.carts()[0].rider), (None, None));
    assert!((bridge.eye().y - 72.62).abs() < 1e-3);
}

#[test]
fn a_player_stokes_opens_pushes_and_breaks_the_cart_in_the_crosshair() {
    let mut bridge = with_track();
    bridge.tap(&[KeyF]);
    assert_eq!(bridge.said(), "Cannot push: aim at a cart.");
    bridge.tap(&[KeyC, KeyC]);
    bridge.place_at(1, -1);
    bridge.tap(&[KeyE]);
    assert_eq!(bridge.session.client().menu().map(<[_]>::len), Some(27));
    bridge.tap(&[KeyE, KeyU]);
    assert_eq!(bridge.said(), "Cannot uncouple: it is not coupled.");
    bridge.tap(&[KeyF]);
    let pushed = bridge.carts()[0].pose.translation();
    assert!(pushed.x > 1.7, "{pushed:?}");
    bridge.look_at([pushed.x + 0.3, 71.4, pushed.z]);
    bridge.click(MouseButton::Left);
    assert!(bridge.carts().is_empty() && bridge.state_at(2, -1).contains("rail"));

    bridge.tap(&[KeyC, KeyC]);
    bridge.place_at(-1, -1);
    bridge.tap(&[KeyE]);
    assert!(bridge.carts()[0].is_burning, "{}", bridge.said());
}

#[test]
fn a_lever_on_the_floor_powers_a_rail_through_redstone() {
    let mut bridge = Bridge::new(Trust::Host);
    bridge.tap(&[Tab]);
    for (x, key) in [(-1, Digit2), (0, Digit6), (1, Digit5)] {
        bridge.tap(&[key]);
        bridge.place_at(x, -2);
    }
    assert!(bridge.state_at(-1, -2).contains("powered=false"));
    bridge.tap(&[KeyE]);
    assert!(bridge.state_at(-1, -2).contains("powered=true"), "{}", bridge.state_at(0, -2));
}

#[test]
fn a_player_puts_a_block_on_a_cart_and_drives_it_from_the_helm() {
    let mut bridge = with_track();
    bridge.tap(&[KeyC]);
    bridge.place_at(-2, -1);
    // A pillar beside the cart holds the block that goes over it.
    bridge.tap(&[Tab]);
    bridge.place_at(-2, -2);
    bridge.look_at([-1.5, 72.0, -1.5]);
    bridge.click(MouseButton::Right);
    bridge.look_at([-1.5, 72.5, -1.0]);
    bridge.click(MouseButton::Right);
    bridge.look_at([-1.5, 72.5, -0.5]);
    bridge.tap(&[KeyB, KeyB, KeyR, KeyT]);
    assert_eq!(bridge.said(), "It is a carriage. H takes the controls.");

    bridge.tap(&[KeyH]);
    bridge.look_at([9.0, 72.5, 0.5]);
    bridge.tap(&[KeyW, KeyX]);
    bridge.wait(40);
    let (pose, _) = bridge.ship().unwrap();
    let (block, cart) = (pose.world_from_local(pose.pivot()), bridge.carts()[0].pose.translation());
    assert!(cart.x > -1.0 && (block - cart).xz().norm() < 0.01, "{block:?} {cart:?}");
    bridge.look_at(block.into());
    bridge.tap(&[KeyT]);
    assert_eq!(bridge.said(), "It is off its bogies.");
}

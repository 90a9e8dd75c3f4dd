use keel_client::{Input, KeyCode::*, MouseButton};
use keel_sandbox::net::Trust;
use keel_voxel::BlockPos;

use crate::bridge::Bridge;

const CELLS: usize = 13 * 13 + 2;

fn under_way() -> Bridge {
    let mut bridge = Bridge::new(Trust::Host);
    bridge.tap(&[KeyR, KeyH, KeyW, KeyW, KeyA, KeyA, KeyH]);
    assert_eq!(bridge.ship().map(|(_, cells)| cells), Some(CELLS), "{}", bridge.said());
    bridge
}

#[test]
fn a_ship_holds_its_course_while_the_player_walks_its_deck() {
    let mut bridge = under_way();
    let ((pose, _), start) = (bridge.ship().unwrap(), bridge.on_deck());
    bridge.hold(KeyS, 15);
    let (later, walked) = (bridge.ship().unwrap().0, bridge.on_deck() - start);
    assert!((later.translation() - pose.translation()).norm() > 3.0);
    assert_ne!(later.rotation(), pose.rotation());
    assert!(walked.z < -2.0 && walked.x.abs() < 0.2 && walked.y.abs() < 1e-3, "{walked:?}");
}

#[test]
fn the_camera_of_a_rider_moves_evenly_between_ticks() {
    let (mut bridge, mut eyes) = (under_way(), Vec::new());
    bridge.wait(60);
    (0..10).for_each(|_| bridge.tick(|session| eyes.push(session.camera(1.0).position)));
    for [a, b] in eyes.array_windows() {
        assert!(((b - a).norm() - 0.05).abs() < 0.01, "{a:?} to {b:?}");
    }
}

#[test]
fn cells_are_placed_and_mined_and_a_chest_is_filled_under_way() {
    let mut bridge = under_way();
    bridge.look(90.0, 30.0);
    bridge.click(MouseButton::Right);
    assert_eq!(bridge.ship().unwrap().1, CELLS + 1, "{}", bridge.said());
    bridge.click(MouseButton::Left);
    assert_eq!(bridge.ship().unwrap().1, CELLS, "{}", bridge.said());

    bridge.look(-90.0, -30.0);
    bridge.tap(&[KeyE, Enter]);
    let held = Vec::from_iter(bridge.session.client().menu().unwrap().iter().flatten());
    assert_eq!((held[0].item.as_str(), held[0].count >= 63), ("minecraft:oak_planks", true));
    bridge.tap(&[KeyE]);
    assert!(bridge.session.client().menu().is_none());
}

#[test]
fn a_ship_is_set_down_as_blocks_under_the_player() {
    let mut bridge = under_way();
    bridge.tap(&[KeyG]);
    bridge.wait(40);
    assert_eq!((bridge.ship(), bridge.said()), (None, "The ship is blocks again."));
    let under = bridge.eye().map(|it| it.floor() as i32);
    let block = bridge.session.client().block(BlockPos::new(under.x, 70, under.z));
    assert!(under.y == 72 && block.unwrap().is_some(), "{under:?}");
}

#[test]
fn a_refusal_is_put_in_words() {
    let mut bridge = Bridge::new(Trust::Guest);
    bridge.tap(&[KeyR]);
    assert_eq!(bridge.said(), "Cannot assemble: only operators may assemble carriers.");
    assert_eq!(bridge.ship(), None);
}

#[test]
fn losing_focus_lets_go_of_the_keys_and_the_mouse() {
    let mut bridge = Bridge::new(Trust::Host);
    let start = bridge.eye();
    assert!(bridge.session.has_mouse());
    bridge.session.input(Input::Press(KeyS));
    bridge.session.input(Input::Unfocus);
    bridge.wait(10);
    assert_eq!((bridge.eye(), bridge.session.has_mouse()), (start, false));
}

#[test]
fn the_free_camera_passes_through_blocks_until_it_is_told_to_collide() {
    let mut bridge = Bridge::new(Trust::Host);
    let start = bridge.eye();
    bridge.tap(&[F5, F4]);
    bridge.hold(ShiftLeft, 5);
    assert_eq!(bridge.eye(), start);
    bridge.tap(&[F4]);
    bridge.hold(ShiftLeft, 2);
    assert!(bridge.eye().y < start.y - 0.9);
    bridge.tap(&[F4]);
    assert_eq!(bridge.said(), "Cannot turn collisions on: the camera is obstructed.");
    bridge.tap(&[F5]);
    assert_eq!(bridge.eye(), start);
}

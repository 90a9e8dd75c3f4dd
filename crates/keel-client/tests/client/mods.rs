use keel_client::{KeyCode::*, MouseButton};
use keel_mod_host::{ModSet, Package};
use keel_sandbox::net::Trust;

use crate::bridge::Bridge;

#[test]
fn a_mods_block_is_chosen_placed_and_used_and_another_mod_shows_its_line() {
    let [airship, sounder] =
        [airship_mod::MOD, sounder_mod::MOD].map(|it| Package::native(it).unwrap());
    let mods = ModSet::new([sounder.granting_terrain(), airship]).unwrap();
    let mut bridge = Bridge::with_mods(Trust::Host, mods);
    bridge.look(90.0, 30.0);
    // The sounder, and then the helm.
    bridge.tap(&[KeyM, KeyM, F3]);
    bridge.click(MouseButton::Right);
    assert!(bridge.session.diagnostics().unwrap().contains("drawn by mods 1 "));
    assert_eq!((bridge.ship(), bridge.session.client().mod_lines()), (None, &[][..]));

    bridge.tap(&[KeyE]);
    bridge.wait(10);
    assert_eq!(bridge.said(), "Cast off! Use the helm again to climb.");
    assert_eq!(bridge.ship().unwrap().1, 13 * 13 + 3);
    // From its feet, at 71, to the top of the ground.
    assert_eq!(bridge.session.client().mod_lines(), ["Depth: 7"]);
}

#[test]
fn with_no_mod_there_is_no_block_to_choose() {
    let mut bridge = Bridge::new(Trust::Host);
    bridge.tap(&[KeyM]);
    assert_eq!(bridge.said(), "No mod of yours adds a block.");
}

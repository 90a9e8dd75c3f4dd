//! The cabin, stairs, lanterns and cargo.

use super::{
    hull::{CABIN_FRONT, FORECASTLE, FORECASTLE_STEP, QUARTERDECK, TRANSOM, WAIST, side},
    slipway::Slipway,
};

const WINDOW: &str = "light_blue_stained_glass_pane";

pub(super) fn build(slipway: &mut Slipway) {
    cabin(slipway);
    decks(slipway);
    cargo(slipway);
}

fn cabin(slipway: &mut Slipway) {
    let eye_level = WAIST + 2;
    for (y, half) in [(WAIST + 1, "lower"), (eye_level, "upper")] {
        slipway.set([CABIN_FRONT, y, 0], &format!("dark_oak_door[facing=west,half={half}]"));
    }
    slipway.set_pair([CABIN_FRONT, eye_level, 2], WINDOW);
    for x in [-11, -12, -14] {
        set_in_side(slipway, x, eye_level, 0, WINDOW);
    }
    for z in 0..=2 {
        slipway.set_pair([TRANSOM, eye_level, z], WINDOW);
        slipway.set_pair([TRANSOM, eye_level + 1, z], WINDOW);
        // The gallery under the stern windows.
        slipway.set_pair([TRANSOM - 1, WAIST, z], "dark_oak_stairs[facing=east,half=top]");
        slipway.set_pair([TRANSOM - 1, WAIST + 1, z], "spruce_fence");
        slipway.set_pair([TRANSOM - 1, QUARTERDECK, z], "dark_oak_slab");
    }
    slipway.set([-16, WAIST + 1, 0], "cartography_table");
    slipway.set([-16, QUARTERDECK - 1, 0], "lantern[hanging=true]");
}

fn decks(slipway: &mut Slipway) {
    // A flight of stairs on each side leads up to a gap in the quarterdeck's rail.
    for y in WAIST + 1..=QUARTERDECK {
        let x = CABIN_FRONT + QUARTERDECK - y;
        slipway.set_pair([x, y, 4], "spruce_stairs[facing=west]");
        if (WAIST + 2..QUARTERDECK).contains(&y) {
            slipway.set_pair([x, y - 1, 4], "spruce_stairs[facing=east,half=top]");
        }
    }
    slipway.set_pair([CABIN_FRONT, QUARTERDECK + 1, 4], "air");
    slipway.set([CABIN_FRONT - 1, QUARTERDECK + 1, 0], "grindstone[face=floor,facing=north]");
    for z in 0..=2 {
        slipway.set_pair([FORECASTLE_STEP, FORECASTLE, z], "oak_stairs[facing=east]");
    }
    for x in 3..=5 {
        for z in 0..=1 {
            slipway.set_pair([x, WAIST, z], "spruce_trapdoor[half=top]");
        }
    }
    for x in [-8, -4, 0, 4, 8] {
        set_in_side(slipway, x, WAIST - 1, 0, "polished_basalt[axis=z]");
    }
    for (x, deck) in
        [(TRANSOM, QUARTERDECK), (CABIN_FRONT, QUARTERDECK), (FORECASTLE_STEP, FORECASTLE)]
    {
        set_in_side(slipway, x, deck, 1, "dark_oak_log");
        set_in_side(slipway, x, deck, 2, "lantern");
    }
}

/// Places a pair `above` blocks over the planking of level `y`.
fn set_in_side(slipway: &mut Slipway, x: i32, y: i32, above: i32, state: &str) {
    slipway.set_pair([x, y + above, side(x, y).expect("the hull reaches its fittings")], state);
}

fn cargo(slipway: &mut Slipway) {
    let y = WAIST + 1;
    slipway.stow([-15, y, 2], "chest", "north", &[("compass", 1), ("spyglass", 1), ("paper", 24)]);
    slipway.stow([-15, y, -2], "chest", "south", &[("gold_ingot", 48), ("emerald", 17)]);
    slipway.stow([7, y, -3], "chest", "south", &[("string", 64), ("white_wool", 32)]);
    slipway.stow([1, y, 3], "barrel", "up", &[("apple", 64), ("apple", 21)]);
    slipway.stow([2, y, 3], "barrel", "up", &[("bread", 64), ("cooked_cod", 40)]);
    slipway.stow([1, y, -3], "barrel", "up", &[("gunpowder", 36)]);
}

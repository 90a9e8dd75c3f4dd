//! The hull: planking, decks, rails, keel and rudder.

use super::slipway::{SIDES, Slipway};

/// The heights of the three decks' planks.
pub(super) const WAIST: i32 = 6;
pub(super) const FORECASTLE: i32 = 7;
pub(super) const QUARTERDECK: i32 = 10;
/// The cabin's front and back walls, and the step up to the forecastle, along X.
pub(super) const CABIN_FRONT: i32 = -9;
pub(super) const TRANSOM: i32 = -18;
pub(super) const FORECASTLE_STEP: i32 = 12;

/// For each level from Y = 1 up: where it starts and ends along X, its greatest half breadth, and
/// its planking.
const LEVELS: [(i32, i32, f64, &str); 10] = [
    (-13, 14, 1.9, "dark_oak"),
    (-14, 16, 3.4, "dark_oak"),
    (-15, 17, 4.5, "dark_oak"),
    (-16, 18, 5.4, "spruce"),
    (-17, 19, 5.6, "birch"),
    (TRANSOM, 19, 5.6, "dark_oak"),
    (TRANSOM, 20, 5.6, "spruce"),
    (TRANSOM, 20, 5.6, "spruce"),
    (TRANSOM, 20, 5.6, "birch"),
    (TRANSOM, 20, 5.6, "dark_oak"),
];

pub(super) fn deck_height(x: i32) -> i32 {
    match x {
        ..=CABIN_FRONT => QUARTERDECK,
        FORECASTLE_STEP.. => FORECASTLE,
        _ => WAIST,
    }
}

/// The Z of the planking on the south side, or `None` where the hull does not reach.
pub(super) fn side(x: i32, y: i32) -> Option<i32> {
    let &(stern, stem, greatest, _) = LEVELS.get(usize::try_from(y - 1).ok()?)?;
    if !(stern..=stem).contains(&x) || y > deck_height(x) {
        return None;
    }
    // The bow comes to a point. So does the stern near the keel, but higher up it is square.
    let (end, taper) = if x > 0 { (stem, 0.9) } else { (stern, 1.0 - 0.11 * f64::from(y.min(6))) };
    let towards_end = f64::from(x) / f64::from(end);
    Some((greatest * (1.0 - taper * towards_end * towards_end * towards_end)) as i32)
}

fn contains(x: i32, y: i32, z: i32) -> bool {
    side(x, y).is_some_and(|side| z.abs() <= side)
}

pub(super) fn build(slipway: &mut Slipway) {
    for (y, (stern, stem, _, wood)) in (1..).zip(LEVELS) {
        for x in stern..=stem {
            for z in side(x, y).into_iter().flat_map(|side| -side..=side) {
                plank(slipway, [x, y, z], wood);
            }
        }
    }
    keel(slipway);
}

fn plank(slipway: &mut Slipway, pos @ [x, y, z]: [i32; 3], wood: &str) {
    let is_deck = y == deck_height(x);
    let is_bottom = !contains(x, y - 1, z);
    // The direction that leads inboard, for a block with the open air on its other side.
    let inboard = SIDES.into_iter().find(|(_, dx, dz)| !contains(x - dx, y, z - dz));
    // Diagonals count, so that a rail has no gap where the side steps in.
    let is_rim = (-1..=1).any(|dx| (-1..=1).any(|dz| !contains(x + dx, y, z + dz)));
    match inboard {
        Some((facing, ..)) if is_bottom => {
            slipway.set(pos, &format!("{wood}_stairs[facing={facing},half=top]"));
        }
        _ if inboard.is_some() || is_bottom => slipway.set(pos, &format!("{wood}_planks")),
        _ if is_deck || y == WAIST => slipway.set(pos, "oak_planks"),
        _ => {}
    }
    let is_open_to_waist = x == FORECASTLE_STEP && contains(x + 1, y, z.abs() + 1);
    if is_deck && is_rim && !is_open_to_waist {
        slipway.set([x, y + 1, z], "spruce_fence");
    }
}

fn keel(slipway: &mut Slipway) {
    let (stern, stem, ..) = LEVELS[0];
    for x in stern..stem {
        slipway.set([x, 0, 0], "dark_oak_log[axis=x]");
    }
    slipway.set([stem, 0, 0], "dark_oak_stairs[facing=west,half=top]");
    for (y, (stern, stem, ..)) in (1..=FORECASTLE).zip(LEVELS) {
        for x in stem - 1..=stem {
            slipway.set([x, y, 0], "dark_oak_wood");
        }
        slipway.set([stem + 1, y, 0], "dark_oak_stairs[facing=west,half=top]");
        // The rudder fills the space under the counter.
        for x in -16..=stern {
            slipway.set([x, y, 0], "dark_oak_planks");
        }
    }
    for x in -16..stern {
        slipway.set([x, 0, 0], "dark_oak_slab[type=top]");
    }
}

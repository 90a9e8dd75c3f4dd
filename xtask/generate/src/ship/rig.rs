//! Masts, yards, sails and the bowsprit.

use super::{
    hull::{FORECASTLE, QUARTERDECK, WAIST},
    slipway::Slipway,
};

const CANVAS: &str = "white_wool";
const TRIM: &str = "red_wool";
const SPAR: &str = "dark_oak_fence";

struct Mast {
    x: i32,
    /// The height where it is stepped.
    heel: i32,
    /// From the bottom up: the heights of the sail's foot and of its yard, and its half width.
    sails: &'static [(i32, i32, i32)],
}

const FORE: Mast = Mast { x: 10, heel: 2, sails: &[(11, 18, 6), (20, 25, 5), (27, 30, 3)] };
const MAIN: Mast = Mast { x: -1, heel: 2, sails: &[(11, 19, 7), (21, 27, 6), (29, 33, 4)] };
const MIZZEN: Mast = Mast { x: -12, heel: WAIST + 1, sails: &[(19, 24, 4), (26, 29, 3)] };

pub(super) fn build(slipway: &mut Slipway) {
    for mast in [FORE, MAIN, MIZZEN] {
        mast.raise(slipway);
    }
    headsail(slipway);
    spanker(slipway);
}

impl Mast {
    fn raise(&self, slipway: &mut Slipway) {
        let x = self.x;
        let head = self.sails.iter().map(|&(_, yard, _)| yard).fold(self.heel, i32::max);
        for y in self.heel..=head {
            slipway.set([x, y, 0], "spruce_log");
        }
        for y in head + 1..=head + 4 {
            slipway.set([x, y, 0], SPAR);
        }
        // The wind is astern, so the pennant streams forward.
        for (ahead, up, z) in [(1, 4, 0), (1, 3, 0), (2, 4, 0), (2, 3, 0), (3, 3, 0), (4, 3, 1)] {
            slipway.set([x + ahead, head + up, z], TRIM);
        }
        for &(foot, yard, half_width) in self.sails {
            square_sail(slipway, x + 1, foot, yard, half_width);
        }
        // The top: a platform above the lowest yard.
        let (_, lowest_yard, _) = self.sails[0];
        for (dx, z) in [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1)] {
            slipway.add([x + dx, lowest_yard, z], "spruce_slab[type=top]");
            slipway.add([x + dx, lowest_yard + 1, z], "spruce_fence");
        }
    }
}

fn square_sail(slipway: &mut Slipway, x: i32, foot: i32, yard: i32, half_width: i32) {
    for z in 0..half_width {
        slipway.set_pair([x, yard, z], "stripped_dark_oak_log[axis=z]");
    }
    for z in half_width..=half_width + 1 {
        slipway.set_pair([x, yard, z], SPAR);
    }
    let drop = f64::from(yard - foot);
    for y in foot..yard {
        for z in 0..=half_width {
            // The foot is cut in an arch, and the head is narrower than the rest.
            if (y == foot && 2 * z < half_width) || (y == yard - 1 && z == half_width) {
                continue;
            }
            let (down, out) = (f64::from(yard - y) / drop, f64::from(z) / f64::from(half_width));
            let belly = drop * 0.95 * down * (1.25 - down) * (1.0 - 0.45 * out * out);
            let is_stripe = half_width > 5 && drop > 6.0 && z == half_width - 3;
            slipway
                .set_pair([x + belly.round() as i32, y, z], if is_stripe { TRIM } else { CANVAS });
        }
    }
}

/// The bowsprit, which climbs a block in three, and the jib above it.
fn headsail(slipway: &mut Slipway) {
    let (heel, tip) = (19, 28);
    let height = |x: i32| FORECASTLE + 1 + (x - heel) / 3;
    for x in heel..=tip {
        slipway.set([x, height(x), 0], if x < tip { "spruce_log[axis=x]" } else { SPAR });
        if height(x) > height(x - 1) {
            slipway.set([x - 1, height(x), 0], "spruce_slab");
            slipway.set([x, height(x) - 1, 0], "spruce_slab[type=top]");
        }
    }
    slipway.set([tip - 1, height(tip - 1) - 1, 0], "lantern[hanging=true]");
    let stay = |x: i32| height(tip) + 1 + (tip - x) * 6 / 5;
    for x in FORE.x + 2..=tip {
        let is_sail = (17..tip).contains(&x);
        let foot = if is_sail { height(tip) + 2 + (19 - x).max(0) * 4 } else { stay(x + 1) };
        for y in foot..=stay(x) {
            slipway.add([x, y, 0], if is_sail { CANVAS } else { SPAR });
        }
    }
}

/// The sail that lies fore and aft behind the mizzen, between a boom and a gaff.
fn spanker(slipway: &mut Slipway) {
    let boom = QUARTERDECK + 4;
    for aft in 1..=9 {
        let (x, gaff) = (MIZZEN.x - aft, boom + 4 + aft / 2);
        slipway.add([x, boom, 0], SPAR);
        let head = if aft < 8 { gaff } else { boom + 4 * (9 - aft) };
        for y in boom + 1..=head {
            slipway.add([x, y, 0], if y == gaff { SPAR } else { CANVAS });
        }
    }
}

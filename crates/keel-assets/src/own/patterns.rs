//! Generates the sprite `keel:generated/PATTERN-BASE-ACCENT`, where both colours are hexadecimal.
//! These patterns fill their square.

use std::f32::consts::TAU;

use super::silhouettes;
use crate::{
    Rgba,
    sprite::{Animation, Sheet},
    tint::rgb,
};

/// One pixel of a pattern. Y runs down.
#[derive(Clone, Copy)]
pub(super) struct Pixel {
    pub x: i32,
    pub y: i32,
    pub frame: i32,
    pub base: Rgba,
    pub accent: Rgba,
}

pub(crate) fn sheet(name: &str) -> Option<Sheet> {
    let (pattern, colours) = name.strip_prefix("keel:generated/")?.split_once('-')?;
    let (base, accent) = colours.split_once('-')?;
    let [base, accent] = [base, accent].map(|hex| u32::from_str_radix(hex, 16).ok().map(rgb));
    let (base, accent) = (base?, accent?);
    let (frames, ticks) = match pattern {
        "water" => (16, 3),
        "lava" => (16, 6),
        "flame" => (8, 2),
        "lantern" => (3, 8),
        _ => (1, 1),
    };
    let pixels = (0..frames * 256).map(|at| {
        let pixel = Pixel { x: at % 16, y: at / 16 % 16, frame: at / 256, base, accent };
        natural(pattern, pixel)
            .or_else(|| built(pattern, pixel))
            .or_else(|| silhouettes::paint(pattern, pixel))
    });
    let animation = Animation { frametime: Some(ticks), ..Animation::default() };
    Sheet::still(16, pixels.collect::<Option<_>>()?).animated(animation).ok()
}

fn natural(pattern: &str, pixel: Pixel) -> Option<Rgba> {
    let Pixel { x, y, frame, base, accent } = pixel;
    let (grain, blotch) = (noise(x, y, 0), noise((x + y % 2) % 16 / 2, y / 2, 1));
    let rock = 0.05 * noise((x + 3 * y) % 16 / 4, y, 2) + 0.04 * blotch + 0.025 * grain;
    let turf = lit(accent, 0.07 * grain + 0.05 * blotch);
    let soil = lit(base, 0.09 * grain + 0.08 * blotch);
    let fibre = noise(x, (y + 5 * x) % 16 / 4, 3);
    Some(match pattern {
        "smooth" => lit(base, 0.015 * grain + 0.012 * blotch),
        "grain" => lit(base, 0.05 * grain),
        "rough" => soil,
        "rock" => lit(base, rock),
        "turf" => turf,
        "fringe" if y as f32 <= 3.2 + 1.4 * noise(x, 0, 4) => turf,
        "fringe" => soil,
        "strata" => lit(base, 0.05 * noise(0, (y + x / 8) / 2 % 8, 5) + 0.03 * grain),
        "ore" if noise(x / 2, y / 2, 6) > 0.5 && grain > -0.5 && pixel.inset() > 0 => {
            lit(accent, 0.12 * grain)
        }
        "ore" => lit(base, rock),
        "cobble" => lit(base, cobbles(x, y) + 0.04 * grain),
        "lamp" if cobbles(x, y) < -0.2 => accent,
        "lamp" => lit(base, 0.04 * grain),
        "bark" => lit(base, 0.14 * fibre + 0.08 * noise(x, 0, 7) + 0.03 * grain),
        "stripped" => lit(base, 0.05 * fibre + 0.03 * noise(x, 0, 7)),
        "rings" if pixel.inset() == 0 => lit(base, 0.08 * grain),
        "rings" => lit(accent, [0.03, -0.11][pixel.inset() as usize % 2] + 0.03 * grain),
        "water" | "lava" => {
            let wave = |across: i32, down: i32, speed: i32| {
                libm::sinf(TAU * (across * x + down * y + speed * frame) as f32 / 16.0)
            };
            let swell = (wave(1, 2, 1) + wave(-2, 3, -1) + wave(1, -4, 2)) / 3.0;
            match pattern {
                "water" => faded(blend(base, accent, (0.45 * swell).max(-0.05)), 190),
                _ => blend(base, accent, 0.35 + 0.55 * swell),
            }
        }
        _ => return None,
    })
}

fn built(pattern: &str, pixel: Pixel) -> Option<Rgba> {
    let Pixel { x, y, frame, base, accent } = pixel;
    let (grain, inset) = (noise(x, y, 0), pixel.inset());
    let bevel = match inset {
        0 if x == 15 || y == 15 => -0.16,
        0 => 0.07,
        _ => 0.0,
    };
    let within = |x0, y0, x1, y1| (x0..x1).contains(&x) && (y0..y1).contains(&y);
    let upright = || lit(base, boards(y, x));
    Some(match pattern {
        "planks" => lit(base, boards(x, y)),
        "wool" => lit(base, [0.02, 0.0, -0.035, 0.0][(x + y * 2) as usize % 4] + 0.02 * grain),
        "panel" => lit(base, bevel + 0.025 * grain),
        "metal" => lit(base, bevel + 0.03 * noise(0, y, 8) + 0.004 * (15 - x - y) as f32),
        "bricks" | "tiles" => {
            let height = if pattern == "bricks" { 4 } else { 8 };
            let along = (x + y / height % 2 * height) % 16;
            let brick = 0.07 * noise(along / (2 * height), y / height, 9) + 0.04 * grain;
            match (along % (2 * height) == 0 || y % height == height - 1, pattern) {
                (true, "bricks") => lit(accent, 0.04 * grain),
                (true, _) => lit(base, -0.28),
                _ => lit(base, brick + if y % height == 0 { 0.08 } else { 0.0 }),
            }
        }
        "face" if within(3, 4, 6, 7) || within(10, 4, 13, 7) || within(4, 10, 12, 12) => accent,
        "staves" | "face" => lit(base, [0.05, 0.03, 0.0, -0.14][x as usize % 4] + 0.03 * grain),
        "barrel" if matches!(y, 3 | 4 | 11 | 12) => lit(accent, 0.08 * grain),
        "barrel" => upright(),
        "chest" | "lid" if inset <= 1 || (pattern == "chest" && matches!(y, 2 | 6)) => {
            lit(base, -0.5 + 0.04 * grain)
        }
        "chest" | "lid" => lit(base, 0.6 * boards(x, y)),
        "door" | "window" | "hatch" if inset < 2 => lit(base, -0.12 + bevel + 0.03 * grain),
        "door" if within(12, 2, 14, 4) => rgb(0x3c3c42),
        "window" | "hatch" if inset > 2 && !matches!(x, 7 | 8) && !matches!(y, 7 | 8) => [0; 4],
        "door" | "window" | "hatch" => upright(),
        "books" if inset > 0 && !matches!(y, 7 | 8) => {
            let spines = [0x9c3028, 0x34508c, 0x487434, 0xb8943c, 0x6c4478, 0x2a1e14];
            let spine = spines[mix(x as u32, y as u32 / 8) as usize % spines.len()];
            let is_above = (y - 1) % 8 < (1.0 + noise(x, y / 8, 10)) as i32;
            lit(rgb(if is_above { 0x2a1e14 } else { spine }), 0.06 * grain)
        }
        "bench" if y < 3 || matches!(x, 0 | 1 | 14 | 15) => lit(accent, 0.06 * grain),
        "books" | "bench" => lit(base, boards(x, y)),
        "oven" if within(4, 9, 12, 14) || within(4, 3, 12, 5) => lit(accent, 0.2 * grain),
        "oven" => lit(base, bevel + 0.06 * grain),
        "piston" if y < 4 => lit(accent, boards(x, y)),
        "piston" => lit(base, cobbles(x, y)),
        "band" => {
            lit(if (6..10).contains(&y) { accent } else { base }, -0.1 * f32::from(x % 4 == 3))
        }
        "lantern" if matches!(x, 5 | 10) || !(10..15).contains(&y) => lit(accent, 0.1 * grain),
        "lantern" => lit(base, 0.05 * (frame - 1) as f32 + 0.1 * noise(x, y, frame as u32)),
        "glass" if inset == 0 => lit(base, 0.06 * grain - 0.08),
        "glass" if (x + y == 7 && inset > 1) || (x + y == 23 && inset > 2) => base,
        "glass" => [0; 4],
        "stained" if inset == 0 => faded(lit(base, -0.1), 220),
        "stained" => faded(lit(base, if x + y == 7 { 0.3 } else { 0.0 }), 120),
        "gel" => faded(lit(base, bevel + 0.04 * grain), 185),
        _ => return None,
    })
}

impl Pixel {
    /// How far it is from the nearest edge.
    pub fn inset(self) -> i32 {
        self.x.min(self.y).min(15 - self.x).min(15 - self.y)
    }
}

/// The brightness of four boards, with their joints staggered.
fn boards(along: i32, across: i32) -> f32 {
    let board = across / 4;
    let from_joint = (along + [3, 11, 7, 14][board as usize]) % 16;
    let fibre = 0.045 * noise((along + 5 * across) % 16 / 4, across, 11);
    let groove = match (across % 4, from_joint) {
        (3, _) => -0.22,
        (_, 0) => -0.13,
        (0, _) => 0.04,
        _ => 0.0,
    };
    groove + fibre + 0.04 * noise(0, board, 12)
}

/// The brightness of stones around nine scattered points, dark where two are about equally near.
fn cobbles(x: i32, y: i32) -> f32 {
    let mut stones = [0, 1, 2, 3, 4, 5, 6, 7, 8].map(|stone: i32| {
        let [dx, dy] = [(x, stone % 3, 13), (y, stone / 3, 14)].map(|(at, cell, salt)| {
            let centre = cell as f32 * 16.0 / 3.0 + 1.9 * noise(stone, 0, salt);
            (at as f32 - centre + 24.0) % 16.0 - 8.0
        });
        ((dx * dx + dy * dy).sqrt(), 0.1 * noise(stone, 0, 15) - 0.02 * (dx + dy))
    });
    stones.sort_by(|a, b| a.0.total_cmp(&b.0));
    if stones[1].0 - stones[0].0 < 0.7 { -0.26 } else { stones[0].1 + 0.04 }
}

pub(super) fn mix(a: u32, b: u32) -> u32 {
    let stir = |value: u32| (value ^ value >> 15).wrapping_mul(0x2c1b_3c6d);
    stir(stir(stir(a.wrapping_add(0x9e37_79b9)) ^ b)).rotate_left(16)
}

/// From -1 to 1.
pub(super) fn noise(x: i32, y: i32, salt: u32) -> f32 {
    f32::from(mix(mix(x as u32, salt), y as u32) as u8) / 127.5 - 1.0
}

/// Brighter by a fraction, or darker if that is negative.
pub(super) fn lit([red, green, blue, alpha]: Rgba, by: f32) -> Rgba {
    let [red, green, blue] = [red, green, blue].map(|it| (f32::from(it) * (1.0 + by)) as u8);
    [red, green, blue, alpha]
}

pub(super) fn blend(from: Rgba, to: Rgba, share: f32) -> Rgba {
    [0, 1, 2, 3]
        .map(|at| (f32::from(from[at]) + (f32::from(to[at]) - f32::from(from[at])) * share) as u8)
}

fn faded([red, green, blue, _]: Rgba, alpha: u8) -> Rgba {
    [red, green, blue, alpha]
}

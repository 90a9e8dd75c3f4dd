//! The generated patterns that are cut out of their square.

use super::patterns::{Pixel, blend, lit, noise};
use crate::Rgba;

/// The patterns that stand as two crossed sheets.
pub(super) const CROSSED: [&str; 7] =
    ["tuft", "shrub", "flower", "coral", "crystal", "flame", "web"];

pub(super) fn paint(pattern: &str, pixel: Pixel) -> Option<Rgba> {
    let Pixel { x, y, frame, base, accent } = pixel;
    let grain = noise(x, y, 0);
    let (height, aside) = ((15 - y) as f32, (x as f32 - 7.5).abs());
    let distance = |from_x: f32, from_y: f32| libm::hypotf(x as f32 - from_x, y as f32 - from_y);
    let either = |is_accent: bool, is_base: bool| {
        is_accent.then_some(accent).or(is_base.then_some(base)).map(|it| lit(it, 0.1 * grain))
    };
    let is_rail = |across: i32| matches!(across, 2 | 3 | 12 | 13);
    let is_sleeper =
        |across: i32, along: i32| matches!(along % 4, 1 | 2) && (1..15).contains(&across);
    let colour = match pattern {
        "leaves" => (noise(x, y, 1) > -0.62)
            .then(|| lit(base, 0.16 * grain + 0.12 * noise(x / 2, y / 2, 2))),
        "tuft" => {
            let blade = x - ((x as f32 - 7.5) * height / 40.0) as i32;
            let reach = 9.0 + 5.0 * noise(blade, 0, 3) - 0.4 * aside;
            (height < reach && (blade % 2 == 0 || height < 3.0) && aside < 7.0)
                .then(|| lit(base, 0.03 * height - 0.2 + 0.1 * noise(blade, 0, 4)))
        }
        "shrub" => {
            let is_leaf = distance(7.5, 6.5) < 5.5 + grain && noise(x, y, 1) > -0.6;
            either(!is_leaf && aside < 1.0 && y > 6, is_leaf)
        }
        "flower" => {
            let is_leaf = aside < 4.0 && (height - aside - 1.0).abs() < 1.0;
            either(distance(7.5, 6.0) < 2.8, (x == 7 && y > 6) || is_leaf)
        }
        "coral" => {
            let is_branch = (aside - 0.45 * height).abs() < 1.0 || aside < 1.0;
            either(false, is_branch && height < 12.0 + 2.0 * noise(x, 0, 5))
        }
        "crystal" => {
            let reach = (12.0 - 2.5 * aside).max(7.5 - 2.5 * (aside - 4.5).abs());
            (height < reach).then(|| blend(base, accent, height / 12.0 + 0.15 * noise(x, 0, 6)))
        }
        "flame" => {
            let reach = 11.0 - 0.7 * aside + 4.0 * noise(x / 2, frame, 7);
            (height < reach).then(|| blend(base, accent, height / reach))
        }
        "web" => {
            let is_spoke = x == y || x + y == 15 || x == 7 || y == 7;
            either(false, is_spoke || matches!(distance(7.5, 7.5) as i32, 3 | 6))
        }
        "bars" => either(false, matches!(x % 5, 2 | 3) || matches!(y, 1 | 14)),
        "ladder" => either(false, matches!(x, 2 | 3 | 12 | 13) || (y % 4 == 1 && aside < 7.0)),
        "rail" => either(is_rail(x), is_sleeper(x, y)),
        "bend" => {
            let radius = distance(15.5, 15.5) as i32;
            let angle = libm::atan2f(15.5 - y as f32, 15.5 - x as f32).to_degrees();
            let is_sleeper = radius < 15 && (9.0..21.0).contains(&(angle % 30.0));
            either(is_rail(radius), is_sleeper)
        }
        "crossing" => either(is_rail(x) || is_rail(y), is_sleeper(x, y) || is_sleeper(y, x)),
        "lefttee" | "righttee" => {
            let radius = distance(if pattern == "lefttee" { -0.5 } else { 15.5 }, 15.5) as i32;
            either(is_rail(y) || is_rail(radius), is_sleeper(y, x))
        }
        "dust" => either(false, grain > -0.8),
        _ => return None,
    };
    Some(colour.unwrap_or_default())
}

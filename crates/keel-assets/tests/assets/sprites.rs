use keel_assets::{AtlasChanges, Tile};
use serde_json::json;

use crate::*;

fn timeline(animation: Value, ticks: impl IntoIterator<Item = u64>) -> Vec<Rgba> {
    let metadata = json!({"animation": animation}).to_string();
    let files = Files::new().sprite("s", 1, &[RED, GREEN, BLUE]);
    let mut assets = files.file("textures/s.png.mcmeta", metadata).assets();
    let sprite = assets.sprite("t:s").index;
    let at = |tick| {
        assets.atlas_mut().animate(tick);
        assets.atlas().texel(sprite, [0.9; 2]).unwrap()
    };
    ticks.into_iter().map(at).collect()
}

#[test]
fn frames_last_their_time_and_wrap() {
    assert_eq!(
        timeline(json!({"frametime": 8}), [0, 7, 8, 23, 24, 24_000_008]),
        [RED, RED, GREEN, BLUE, RED, GREEN]
    );
    let frames = json!({"frames": [2, {"index": 0, "time": 2}, 9, 2, 1]});
    assert_eq!(timeline(frames, 0..6), [BLUE, RED, RED, BLUE, GREEN, BLUE]);
}

#[test]
fn fewer_than_two_valid_frames_show_the_first_in_the_image() {
    assert_eq!(timeline(json!({"frames": [2, 9]}), 0..2), [RED, RED]);
}

#[test]
fn interpolation_blends_into_the_next_frame() {
    let blended = timeline(json!({"frametime": 2, "interpolate": true}), [1, 5]);
    assert_eq!(blended, [[127, 127, 0, 255], [127, 0, 127, 255]]);
}

#[test]
fn sprites_of_mixed_sizes_keep_their_pixels_at_every_level_as_the_atlas_grows() {
    let sprites =
        Vec::from_iter((0..120u8).map(|at| (at, [16, 5, 64, 16, 32, 100][usize::from(at) % 6])));
    let add = |files: Files, &(at, side): &(u8, usize)| {
        files.sprite(&at.to_string(), side, &vec![[at, 1, 2, 255]; side * side])
    };
    let mut assets = sprites.iter().fold(Files::new(), add).assets();
    let indices =
        Vec::from_iter(sprites.iter().map(|(at, _)| assets.sprite(&format!("t:{at}")).index));
    let atlas = assets.atlas();
    assert!(atlas.side() >= 1024);
    for (&(at, _), index) in sprites.iter().zip(indices) {
        let Tile { x, y, side } = atlas.tiles()[usize::from(index)];
        for (level, pixels) in atlas.levels().iter().enumerate() {
            for row in y >> level..(y + side) >> level {
                let start = (row * (atlas.side() >> level) + (x >> level)) as usize;
                assert!(
                    pixels[start..][..side as usize >> level]
                        .iter()
                        .all(|it| *it == [at, 1, 2, 255])
                );
            }
        }
    }
}

#[test]
fn only_new_and_advanced_tiles_are_reported() {
    let mut assets = Assets::default();
    assert_eq!(assets.atlas_mut().take_changes(), AtlasChanges::All);
    let index = assets.sprite("keel:generated/lantern-ffd068-3a3e48").index;
    let changed = AtlasChanges::Tiles(vec![assets.atlas().tiles()[usize::from(index)]]);
    for (tick, expected) in
        [(0, changed.clone()), (7, AtlasChanges::Tiles(Vec::new())), (8, changed)]
    {
        assets.atlas_mut().animate(tick);
        assert_eq!(assets.atlas_mut().take_changes(), expected);
    }
}

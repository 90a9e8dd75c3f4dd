//! The files of a resource pack.

use keel_assets::{Assets, Pack};
use keel_voxel::{BlockPos, Shape};

use crate::texts;

const BLOCKSTATE: &str = "assets/a/blockstates/b.json";
const SPRITE: &str = "assets/a/textures/t.png";

/// A blockstate and two models, one on each line.
pub fn models(input: &[u8]) -> bool {
    let paths = [BLOCKSTATE, "assets/a/models/m.json", "assets/a/models/p.json"];
    let files = paths.into_iter().zip(input.split(|&it| it == b'\n').map(Vec::from));
    let mut assets = Assets::new([Pack::from_files("pack", files.chain([(SPRITE, png(1, 1, 6))]))]);
    let mut look = assets.look("a:b[facing=east,lit=true]", Shape::EMPTY);
    (0..3).for_each(|x| _ = look.model_at(BlockPos::new(x, 0, 0)));
    assets.take_problems().is_empty()
}

pub fn model_seeds() -> Vec<Vec<u8>> {
    let child = r##"{"parent":"a:p","ambientocclusion":false,"textures":{"s":"#t","t":{"sprite":"a:t","force_translucent":true}}}"##;
    let faces = r##""faces":{"up":{"texture":"#s","uv":[0,0,16,8],"rotation":90,"cullface":"up","tintindex":0},"east":{"texture":"#t"}}"##;
    let parent = |rotation: &str| {
        format!(
            r#"{{"elements":[{{"from":[0,0,0],"to":[16,8,16],"shade":false,"light_emission":3,"rotation":{{"origin":[8,8,8],{rotation}}},{faces}}}]}}"#
        )
    };
    let variants = r#"{"variants":{"lit=false":{"model":"a:m"},"facing=east,lit=true":[{"model":"a:m","x":90,"y":180,"uvlock":true,"weight":2},{"model":"a:m","z":270}]}}"#;
    let multipart = r#"{"multipart":[{"apply":{"model":"a:m"}},{"when":{"OR":[{"facing":"east|west"},{"AND":[{"lit":"!true"}]}]},"apply":[{"model":"a:m","y":90}]}]}"#;
    texts(&[
        &[variants, child, &parent(r#""axis":"y","angle":22.5,"rescale":true"#)].join("\n"),
        &[multipart, child, &parent(r#""x":10,"y":-45,"z":5"#)].join("\n"),
    ])
}

/// The width, height and colour type of an image, and then its `.mcmeta`.
pub fn sprite(input: &[u8]) -> bool {
    let &[width @ 1..=64, height @ 1..=255, colour, ref meta @ ..] = input else { return false };
    let files =
        [(SPRITE.into(), png(width, height, colour)), (format!("{SPRITE}.mcmeta"), meta.into())];
    let mut assets = Assets::new([Pack::from_files("pack", files)]);
    assets.sprite("a:t");
    for tick in [0, 1, 7, u64::MAX] {
        assets.atlas_mut().animate(tick);
        assets.atlas_mut().take_changes();
    }
    assets.take_problems().is_empty()
}

pub fn sprite_seeds() -> Vec<Vec<u8>> {
    texts(&[
        "\x04\x08\x06{}",
        "\x04\x0c\x02{\"animation\":{\"frametime\":2,\"interpolate\":true,\"frames\":[2,{\"index\":0,\"time\":5}]}}",
        "\x06\x04\x04{\"animation\":{\"width\":3,\"height\":2}}",
    ])
}

fn png(width: u8, height: u8, colour: u8) -> Vec<u8> {
    use png::ColorType::{Grayscale, GrayscaleAlpha, Rgb, Rgba};
    let colour = [Grayscale, Rgb, GrayscaleAlpha, Rgba][usize::from(colour / 2 % 4)];
    let samples = usize::from(width) * usize::from(height) * colour.samples();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width.into(), height.into());
    encoder.set_color(colour);
    encoder.set_compression(png::Compression::NoCompression);
    let pixels = Vec::from_iter((0..samples).map(|it| !it as u8));
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    file
}

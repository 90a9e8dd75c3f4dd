//! Resource packs, through the public API.

mod baking;
mod blockstates;
mod broken;
mod own;
mod packs;
mod sprites;

use std::sync::Arc;

use keel_assets::{Assets, Model, Pack, Rgba, Surface};
use keel_voxel::{BlockPos, Direction, Shape};
use serde_json::{Value, json};

const RED: Rgba = [255, 0, 0, 255];
const GREEN: Rgba = [0, 255, 0, 255];
const BLUE: Rgba = [0, 0, 255, 255];

/// A pack in the namespace `t`, with a sprite and a cube for each of three colours.
#[derive(Clone)]
struct Files(Vec<(String, Vec<u8>)>);

impl Files {
    fn new() -> Self {
        let faces = Direction::ALL
            .map(|it| (it.name().into(), json!({"texture": "#all", "cullface": it.name()})));
        let faces = serde_json::Map::from_iter(faces);
        let cube = json!({"elements": [{"from": [0, 0, 0], "to": [16, 16, 16], "faces": faces}]});
        let mut files = Self(Vec::new()).model("cube", cube);
        for (name, colour) in [("red", RED), ("green", GREEN), ("blue", BLUE)] {
            let model = json!({"parent": "t:cube", "textures": {"all": format!("t:{name}")}});
            files = files.sprite(name, 1, &[colour]).model(name, model);
        }
        files
    }

    fn file(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let path = format!("assets/t/{path}");
        self.0.retain(|(known, _)| *known != path);
        self.0.push((path, bytes.into()));
        self
    }

    fn model(self, name: &str, json: Value) -> Self {
        self.file(&format!("models/{name}.json"), json.to_string())
    }

    /// Of the block `t:b`.
    fn blockstate(self, json: Value) -> Self {
        self.file("blockstates/b.json", json.to_string())
    }

    fn variant(self, json: Value) -> Self {
        self.blockstate(json!({"variants": {"": json}}))
    }

    fn sprite(self, name: &str, width: usize, pixels: &[Rgba]) -> Self {
        let mut bytes = Vec::new();
        let mut png = png::Encoder::new(&mut bytes, width as u32, (pixels.len() / width) as u32);
        png.set_color(png::ColorType::Rgba);
        png.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
        self.file(&format!("textures/{name}.png"), bytes)
    }

    fn pack(self) -> Pack {
        Pack::from_files("test", self.0)
    }

    fn assets(self) -> Assets {
        Assets::new([self.pack()])
    }
}

fn model(assets: &mut Assets, name: &str) -> Arc<Model> {
    assets.look(name, Shape::CUBE).model_at(BlockPos::default()).clone()
}

fn surfaces(model: &Model) -> Vec<Surface> {
    let cube = Direction::ALL.into_iter().filter_map(|side| model.cube_face(side));
    cube.chain(model.faces().iter().map(|face| face.surface)).collect()
}

/// The colour of each run of like faces.
fn colours(assets: &Assets, model: &Model) -> Vec<Rgba> {
    let colour = |surface: Surface| assets.atlas().texel(surface.sprite, [0.0; 2]).unwrap();
    let mut colours = Vec::from_iter(surfaces(model).into_iter().map(colour));
    colours.dedup();
    colours
}

fn shown(assets: &mut Assets, name: &str) -> Vec<Rgba> {
    let model = model(assets, name);
    colours(assets, &model)
}

//! Model files, their parents and their texture slots.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashMap;
use serde::Deserialize;

use crate::{
    Problem,
    blockstate::Quarters,
    resources::{self, Found, Resources},
};

/// The longest chain of parents, and of texture aliases.
const MAX_CHAIN: usize = 1024;
const MAX_ELEMENTS: usize = 4096;

#[derive(Deserialize)]
pub(crate) struct ModelFile {
    parent: Option<String>,
    ambientocclusion: Option<bool>,
    textures: Option<HashMap<String, Texture>>,
    elements: Option<Vec<Element>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a texture is a name, or an object with a `sprite`")]
enum Texture {
    Named(String),
    Material {
        sprite: String,
        #[serde(default)]
        force_translucent: bool,
    },
}

/// A cuboid, in sixteenths of a block.
#[derive(Clone, Default, Deserialize)]
pub(crate) struct Element {
    pub from: [f64; 3],
    pub to: [f64; 3],
    pub rotation: Option<Tilt>,
    pub shade: Option<bool>,
    #[serde(default)]
    pub light_emission: u8,
    pub faces: BTreeMap<Side, ElementFace>,
}

/// In the order of `Direction::ALL`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    Down,
    Up,
    North,
    South,
    West,
    East,
}

#[derive(Clone, Default, Deserialize)]
pub(crate) struct ElementFace {
    pub texture: String,
    pub uv: Option<[f64; 4]>,
    #[serde(default)]
    pub rotation: Quarters,
    pub cullface: Option<String>,
    pub tintindex: Option<i32>,
}

/// Either `axis` and `angle`, or `x`, `y` and `z`, which apply in that order. All are degrees.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Tilt {
    pub origin: [f64; 3],
    pub axis: Option<Axis>,
    pub angle: f64,
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub rescale: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Axis {
    X,
    Y,
    Z,
}

/// Every model file that has been asked for, by path.
#[derive(Default)]
pub(crate) struct ModelFiles(HashMap<String, Result<Arc<Found<ModelFile>>, Problem>>);

/// A model and its ancestors, the child first.
pub(crate) struct Lineage(Vec<Arc<Found<ModelFile>>>);

impl ModelFiles {
    /// `referrer` is the file that names the model.
    pub fn lineage(
        &mut self,
        name: &str,
        referrer: &str,
        resources: &mut Resources,
    ) -> Result<Lineage, Problem> {
        let mut chain = vec![self.get(name, referrer, resources)?];
        while let Some(child) = chain.last()
            && let Some(parent) = child.contents.parent.as_deref()
            // The game draws these in code, so they have no elements to inherit.
            && !parent.trim_start_matches("minecraft:").starts_with("builtin/")
        {
            let parent = self.get(parent, &child.file, resources)?;
            if chain.iter().any(|seen| Arc::ptr_eq(seen, &parent)) {
                return Err(Problem::new(&parent.file, "it is its own ancestor"));
            }
            if chain.len() > MAX_CHAIN {
                let cause = format!("it has more than {MAX_CHAIN} ancestors");
                return Err(Problem::new(&chain[0].file, cause));
            }
            chain.push(parent);
        }
        Ok(Lineage(chain))
    }

    fn get(
        &mut self,
        name: &str,
        referrer: &str,
        resources: &mut Resources,
    ) -> Result<Arc<Found<ModelFile>>, Problem> {
        let path =
            resources::path(name, "models", "json").map_err(|it| Problem::new(referrer, it))?;
        let load = |path: &String| {
            let (_, found) = resources.read(path)?.ok_or_else(|| Problem::absent(path))?;
            let model = found.parse::<ModelFile>()?;
            model.contents.check().map_err(|cause| Problem::new(&model.file, cause))?;
            Ok(Arc::new(model))
        };
        self.0.entry(path).or_insert_with_key(load).clone()
    }
}

impl ModelFile {
    fn check(&self) -> Result<(), String> {
        let elements = self.elements.as_deref().unwrap_or_default();
        if elements.len() > MAX_ELEMENTS {
            return Err(format!("it has more than {MAX_ELEMENTS} elements"));
        }
        for (index, Element { from, to, rotation, light_emission, .. }) in
            elements.iter().enumerate()
        {
            if !from.iter().chain(to).all(|value| (-16.0..=32.0).contains(value)) {
                return Err(format!("element {index} reaches outside -16 to 32"));
            }
            if rotation.is_some_and(|tilt| tilt.origin.iter().any(|value| value.abs() > 256.0)) {
                return Err(format!("element {index} turns about a point outside -256 to 256"));
            }
            if *light_emission > 15 {
                return Err(format!("element {index} emits more light than 15"));
            }
        }
        Ok(())
    }
}

impl Lineage {
    pub fn file(&self) -> &str {
        &self.0[0].file
    }

    pub fn elements(&self) -> &[Element] {
        self.0.iter().find_map(|model| model.contents.elements.as_deref()).unwrap_or_default()
    }

    pub fn has_ambient_occlusion(&self) -> bool {
        self.0.iter().find_map(|model| model.contents.ambientocclusion).unwrap_or(true)
    }

    /// The sprite in a face's slot, and whether it must be drawn as translucent.
    pub fn texture(&self, slot: &str) -> Result<(&str, bool), Problem> {
        let mut next = slot.strip_prefix('#').unwrap_or(slot);
        for _ in 0..MAX_CHAIN {
            match self.0.iter().find_map(|model| model.contents.textures.as_ref()?.get(next)) {
                Some(Texture::Named(name)) if let Some(alias) = name.strip_prefix('#') => {
                    next = alias;
                }
                Some(Texture::Named(sprite)) => return Ok((sprite, false)),
                Some(Texture::Material { sprite, force_translucent }) => {
                    return Ok((sprite, *force_translucent));
                }
                None => return Err(Problem::new(self.file(), format!("#{next} has no texture"))),
            }
        }
        Err(Problem::new(self.file(), format!("the aliases of {slot} never reach a texture")))
    }
}

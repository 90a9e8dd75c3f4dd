//! Loads each state's files on demand, and falls back where they are absent or broken.

use std::{mem, sync::Arc};

use foldhash::HashMap;
use keel_voxel::Shape;

use crate::{
    Atlas, Face, Fluid, FluidKind, Look, Pack, Pass, Problem, Rgba, Sprite, Surface,
    bake::{Setting, bake, quarter_turns},
    blockstate::{Binding, BlockstateFile, Variant},
    look::Part,
    model_file::ModelFiles,
    own,
    resources::{self, Found, Resources},
    sprite::{Metadata, Sheet},
    state::State,
    tint::{self, WHITE},
};

/// Of all of one state's parts and alternatives together.
const MAX_FACES: usize = 1 << 16;
const MAX_VARIANTS: usize = 1 << 10;
/// Names come from mods too, so the memory of failures is bounded.
const MAX_SPRITE_NAMES: usize = 1 << 17;

type Tints = dyn Fn(&str, u32) -> Rgba + Send;
type Blockstates = Arc<[Result<Found<BlockstateFile>, Problem>]>;

/// A stack of packs over Keel's own, and the atlas of the sprites that have been asked for.
/// To reload, make another.
pub struct Assets {
    resources: Resources,
    /// Each pack's file for a block, from the top of the stack down.
    blockstates: HashMap<String, Blockstates>,
    models: ModelFiles,
    sprites: HashMap<String, Result<Sprite, Problem>>,
    atlas: Atlas,
    tints: Box<Tints>,
}

/// Keel's own pack alone.
impl Default for Assets {
    fn default() -> Self {
        Self::new([])
    }
}

impl Assets {
    /// Each pack overrides those before it, so a client jar comes first.
    pub fn new(packs: impl IntoIterator<Item = Pack>) -> Self {
        let mut resources = Resources::default();
        resources.packs.extend(packs);
        resources.packs.reverse();
        let (blockstates, models, sprites) = Default::default();
        let tints = Box::new(tint::temperate);
        Self { resources, blockstates, models, sprites, atlas: Atlas::new(), tints }
    }

    /// Replaces the colours of tinted faces. `tints` gets a state's name and a `tintindex`.
    pub fn with_tints(self, tints: impl Fn(&str, u32) -> Rgba + Send + 'static) -> Self {
        Self { tints: Box::new(tints), ..self }
    }

    /// Bakes the state with this canonical name; keep the result. If no pack gives the state any
    /// faces, Keel's own pack draws it, from its `selection` boxes unless it knows better.
    pub fn look(&mut self, name: &str, selection: &Shape) -> Look {
        let state = State::new(name);
        let mut look = match self.look_in_packs(name, state) {
            Ok(Some(look)) => look,
            Ok(None) => own::look(state, selection, &mut |name| self.sprite(name)),
            Err(problem) => {
                let mut part = Part::default();
                part.push(1, self.missing_model(problem));
                Look::new(vec![part], false)
            }
        };
        look.fluid = self.fluid(state);
        // A tree would look hollow without the faces between its leaves.
        look.kin = (!state.has_words("leaves")).then(|| state.block.into());
        look
    }

    /// The sprite with a name such as `game:block/hull`, or else [`Sprite::MISSING`].
    pub fn sprite(&mut self, name: &str) -> Sprite {
        self.load_sprite(name).unwrap_or_else(|problem| self.missing_sprite(problem))
    }

    /// The sprites loaded so far.
    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    /// The same, to animate and to take its changes.
    pub fn atlas_mut(&mut self) -> &mut Atlas {
        &mut self.atlas
    }

    /// What has gone wrong since the last call. Each problem comes once, and only the first 1,024.
    pub fn take_problems(&mut self) -> Vec<Problem> {
        mem::take(&mut self.resources.unreported)
    }

    fn look_in_packs(&mut self, name: &str, state: State) -> Result<Option<Look>, Problem> {
        let Ok(path) = resources::path(state.block, "blockstates", "json") else { return Ok(None) };
        let resources = &mut self.resources;
        let files = self.blockstates.entry(path).or_insert_with_key(|path| {
            let files = (0..resources.packs.len()).filter_map(|at| resources.read_from(at, path));
            files.map(|found| found?.parse()).collect()
        });
        let files = files.clone();
        for found in files.iter() {
            let Found { file, contents } = found.as_ref().map_err(Clone::clone)?;
            if let Some(binding) = contents.bind(state).map_err(|it| Problem::new(file, it))? {
                let look = self.bake_binding(name, &binding, file)?;
                // Chests, signs and the like have empty models, as the game draws them in code.
                return Ok((look.has_faces() || binding.parts.is_empty()).then_some(look));
            }
        }
        let Some(Ok(Found { file, .. })) = files.first() else { return Ok(None) };
        Err(Problem::new(file, format!("no variant matches [{}]", state.properties())))
    }

    fn bake_binding(&mut self, name: &str, binding: &Binding, file: &str) -> Result<Look, Problem> {
        let too_many = |what: String| Problem::new(file, format!("a state has more than {what}"));
        if binding.parts.iter().map(|choices| choices.0.len()).sum::<usize>() > MAX_VARIANTS {
            return Err(too_many(format!("{MAX_VARIANTS} variants")));
        }
        let (mut parts, mut face_count) = (Vec::new(), 0);
        for choices in &binding.parts {
            let part = parts.push_mut(Part::default());
            for variant in &choices.0 {
                let faces = self.bake_variant(name, variant, file);
                let faces = faces.unwrap_or_else(|problem| self.missing_model(problem));
                face_count += faces.len();
                if face_count > MAX_FACES {
                    return Err(too_many(format!("{MAX_FACES} faces")));
                }
                part.push(variant.weight(), faces);
            }
        }
        let look = Look::new(parts, binding.is_multipart);
        look.is_countable().then_some(look).ok_or_else(|| too_many("2^64 combinations".into()))
    }

    fn bake_variant(
        &mut self,
        name: &str,
        variant: &Variant,
        file: &str,
    ) -> Result<Vec<Face>, Problem> {
        let lineage = self.models.lineage(&variant.model, file, &mut self.resources)?;
        let setting = Setting {
            turn: quarter_turns([variant.x, variant.y, variant.z]),
            uv_lock: variant.uvlock,
            ambient_occlusion: lineage.has_ambient_occlusion(),
            emission: own::glow(State::new(name)),
        };
        let mut slots = HashMap::<String, Sprite>::default();
        Ok(bake(lineage.elements(), setting, |face| {
            let sprite =
                *slots.entry(face.texture.clone()).or_insert_with_key(|slot| {
                    match lineage.texture(slot) {
                        Ok((name, true)) => Sprite { pass: Pass::Translucent, ..self.sprite(name) },
                        Ok((name, false)) => self.sprite(name),
                        Err(problem) => self.missing_sprite(problem),
                    }
                });
            let tint = face.tintindex.and_then(|index| index.try_into().ok());
            (sprite, tint.map_or(WHITE, |index| (self.tints)(name, index)))
        }))
    }

    fn fluid(&mut self, state: State) -> Option<Fluid> {
        let (kind, level) = match state.path() {
            "lava" => (FluidKind::Lava, state.number("level")),
            "water" => (FluidKind::Water, state.number("level")),
            "bubble_column" | "kelp" | "kelp_plant" | "seagrass" | "tall_seagrass" => {
                (FluidKind::Water, None)
            }
            _ => state.is("waterlogged").then_some((FluidKind::Water, None))?,
        };
        let (name, own_name, tint, flags) = match kind {
            FluidKind::Water => ("block/water_still", own::WATER, tint::WATER, Surface::TWO_SIDED),
            FluidKind::Lava => ("block/lava_still", own::LAVA, WHITE, Surface::EMISSION),
        };
        let (sprite, tint) = match self.load_sprite(name) {
            Ok(sprite) => (sprite, tint),
            Err(problem) if problem.is_absence() => (self.sprite(own_name), WHITE),
            Err(problem) => (self.missing_sprite(problem), WHITE),
        };
        // Levels from 8 up are falling, and as deep as a source.
        let depth = 8 - level.filter(|&level| level < 8).unwrap_or(0);
        let surface = Surface { sprite: sprite.index, flags: flags | Surface::SHADED, tint };
        Some(Fluid { kind, height: f32::from(depth) / 9.0, surface, pass: sprite.pass })
    }

    fn load_sprite(&mut self, name: &str) -> Result<Sprite, Problem> {
        let path = resources::path(name, "textures", "png").map_err(|it| Problem::new(name, it))?;
        if let Some(known) = self.sprites.get(&path) {
            return known.clone();
        }
        let sprite = read_sheet(&mut self.resources, &path).and_then(|sheet| {
            let sheet = sheet.or_else(|| own::sheet(name)).ok_or_else(|| Problem::absent(&path))?;
            self.atlas.add(sheet).map_err(|cause| Problem::new(&path, cause))
        });
        if sprite.is_ok() || self.sprites.len() < MAX_SPRITE_NAMES {
            self.sprites.insert(path, sprite.clone());
        }
        sprite
    }

    fn missing_sprite(&mut self, problem: Problem) -> Sprite {
        self.resources.report(problem);
        Sprite::MISSING
    }

    fn missing_model(&mut self, problem: Problem) -> Vec<Face> {
        own::cube(self.missing_sprite(problem))
    }
}

fn read_sheet(resources: &mut Resources, path: &str) -> Result<Option<Sheet>, Problem> {
    let Some((pack, image)) = resources.read(path)? else { return Ok(None) };
    let sheet = Sheet::decode(&image.contents).map_err(|it| Problem::new(&image.file, it))?;
    // Metadata further down the stack was written for another image.
    let path = format!("{path}.mcmeta");
    let Some(found) = (0..=pack).find_map(|pack| resources.read_from(pack, &path)) else {
        return Ok(Some(sheet));
    };
    let Found { file, contents: Metadata { animation } } = found?.parse()?;
    let Some(animation) = animation else { return Ok(Some(sheet)) };
    sheet.animated(animation).map(Some).map_err(|cause| Problem::new(&file, cause))
}

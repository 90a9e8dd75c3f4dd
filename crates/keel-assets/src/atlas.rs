//! One square texture that holds every sprite in use.

use std::{collections::BTreeSet, mem};

use bytemuck::{Pod, Zeroable};

use crate::{
    Pass, Rgba,
    sprite::{Blend, Sheet},
};

const MIN_TILE: usize = 1 << (Atlas::LEVELS - 1);
const MAX_TILE: usize = 512;
const FIRST_SIDE: usize = 256;
const MAX_ANIMATED_PIXELS: usize = 1 << 26;

/// A sprite that is in the [`Atlas`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sprite {
    /// Into [`Atlas::tiles`].
    pub index: u16,
    /// What its alpha calls for.
    pub pass: Pass,
}

impl Sprite {
    /// Magenta and black squares.
    pub const MISSING: Self = Self { index: 0, pass: Pass::Opaque };
    /// Plain white, to be tinted.
    pub const WHITE: Self = Self { index: 1, pass: Pass::Opaque };
}

/// Where a sprite lies, in pixels of level 0. Its side is a power of two that divides its
/// position, so no level mixes two sprites.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Tile {
    /// From the left.
    pub x: u32,
    /// From the top.
    pub y: u32,
    /// Its width and height.
    pub side: u32,
}

/// What a copy of the atlas must take anew.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AtlasChanges {
    /// It is new or has grown: make a new texture.
    All,
    /// The pixels of these tiles. Some may be new to [`Atlas::tiles`].
    Tiles(Vec<Tile>),
}

/// The current frame of every sprite in use, with mipmaps. A tile never moves.
pub struct Atlas {
    side: usize,
    levels: [Vec<Rgba>; Self::LEVELS],
    tiles: Vec<Tile>,
    /// In tiles of the least size, along a Z-order curve, which fills ever larger squares.
    used: usize,
    animations: Vec<(u16, Sheet, Blend)>,
    tick: u64,
    is_new: bool,
    changed: BTreeSet<u16>,
}

impl Atlas {
    /// How many mipmap levels it has.
    pub const LEVELS: usize = 5;
    /// It grows no larger.
    pub const MAX_SIDE: u32 = 8192;

    /// Its width and height at level 0.
    pub fn side(&self) -> u32 {
        self.side as u32
    }

    /// Each level's pixels, row by row. Level `n` is `side >> n` wide.
    pub fn levels(&self) -> &[Vec<Rgba>; Self::LEVELS] {
        &self.levels
    }

    /// Where each sprite is.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// The pixel at texture coordinates from 0 to 1 across a sprite, if there is such a sprite.
    pub fn texel(&self, sprite: u16, uv: [f32; 2]) -> Option<Rgba> {
        let Tile { x, y, side } = *self.tiles.get(usize::from(sprite))?;
        let [u, v] = uv.map(|value| ((value * side as f32) as u32).min(side - 1));
        Some(self.levels[0][(y + v) as usize * self.side + (x + u) as usize])
    }

    /// Shows each animated sprite as it is at a game tick. Ticks may be skipped.
    pub fn animate(&mut self, tick: u64) {
        self.tick = tick;
        let mut animations = mem::take(&mut self.animations);
        for (index, sheet, shown) in &mut animations {
            let blend = sheet.blend_at(tick);
            if mem::replace(shown, blend) != blend {
                self.paint(*index, sheet, blend);
            }
        }
        self.animations = animations;
    }

    /// What has changed since the last call.
    pub fn take_changes(&mut self) -> AtlasChanges {
        let tiles = mem::take(&mut self.changed).into_iter().map(|at| self.tiles[usize::from(at)]);
        if mem::take(&mut self.is_new) {
            AtlasChanges::All
        } else {
            AtlasChanges::Tiles(tiles.collect())
        }
    }

    pub(crate) fn new() -> Self {
        let mut atlas = Self {
            side: 0,
            levels: Default::default(),
            tiles: Vec::new(),
            used: 0,
            animations: Vec::new(),
            tick: 0,
            is_new: true,
            changed: BTreeSet::new(),
        };
        let (magenta, black) = ([248, 0, 248, 255], [0, 0, 0, 255]);
        for (width, pixels) in [(2, vec![black, magenta, magenta, black]), (1, vec![[255; 4]])] {
            atlas.add(Sheet::still(width, pixels)).expect("an empty atlas has room");
        }
        atlas
    }

    pub(crate) fn add(&mut self, sheet: Sheet) -> Result<Sprite, &'static str> {
        let side = sheet.longest_side().next_power_of_two().clamp(MIN_TILE, MAX_TILE);
        let area = (side / MIN_TILE).pow(2);
        let start = self.used.next_multiple_of(area);
        let [x, y] = [start, start >> 1].map(|bits| even_bits(bits) * MIN_TILE);
        let needed = (x.max(y) + side).next_power_of_two().max(FIRST_SIDE);
        let index = u16::try_from(self.tiles.len()).ok();
        let index =
            index.filter(|_| needed <= Self::MAX_SIDE as usize).ok_or("the atlas is full")?;
        let kept: usize = self.animations.iter().map(|(_, sheet, _)| sheet.pixels.len()).sum();
        if sheet.is_animated() && kept + sheet.pixels.len() > MAX_ANIMATED_PIXELS {
            return Err("the animations in use have too many pixels");
        }
        if needed > self.side {
            self.grow(needed);
        }
        self.used = start + area;
        self.tiles.push(Tile { x: x as u32, y: y as u32, side: side as u32 });
        let (blend, pass) = (sheet.blend_at(self.tick), sheet.pass());
        self.paint(index, &sheet, blend);
        if sheet.is_animated() {
            self.animations.push((index, sheet, blend));
        }
        Ok(Sprite { index, pass })
    }

    fn grow(&mut self, side: usize) {
        for (level, pixels) in self.levels.iter_mut().enumerate() {
            let (old, new) = (self.side >> level, side >> level);
            let mut grown = vec![[0; 4]; new * new];
            for row in 0..old {
                grown[row * new..][..old].copy_from_slice(&pixels[row * old..][..old]);
            }
            *pixels = grown;
        }
        (self.side, self.is_new) = (side, true);
    }

    fn paint(&mut self, index: u16, sheet: &Sheet, blend: Blend) {
        self.changed.insert(index);
        let tile = self.tiles[usize::from(index)];
        let [left, top, side] = [tile.x, tile.y, tile.side].map(|value| value as usize);
        let square = |side: usize| (0..side * side).map(move |at| [at % side, at / side]);
        let mut pixels: Vec<_> = square(side).map(|at| sheet.pixel(blend, at, side)).collect();
        // Blending two levels reads the colour of clear pixels too.
        let [red, green, blue, _] = mean(&pixels);
        pixels.iter_mut().filter(|it| it[3] == 0).for_each(|it| *it = [red, green, blue, 0]);
        for (level, atlas) in self.levels.iter_mut().enumerate() {
            let side = side >> level;
            for (row, pixels) in pixels.chunks(side).enumerate() {
                let start = ((top >> level) + row) * (self.side >> level) + (left >> level);
                atlas[start..][..side].copy_from_slice(pixels);
            }
            let halved = |[x, y]: [usize; 2]| {
                mean(&[0, 1, side, side + 1].map(|offset| pixels[2 * (y * side + x) + offset]))
            };
            pixels = square(side / 2).map(halved).collect();
        }
    }
}

/// Colours count by their alpha.
fn mean(pixels: &[Rgba]) -> Rgba {
    let weight = |pixel: &Rgba| u64::from(pixel[3]).max(1);
    let total: u64 = pixels.iter().map(weight).sum();
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        (pixels.iter().map(|it| u64::from(it[channel]) * weight(it)).sum::<u64>() / total) as u8
    });
    let alpha: u64 = pixels.iter().map(|pixel| u64::from(pixel[3])).sum();
    [red, green, blue, alpha.div_ceil(pixels.len() as u64) as u8]
}

fn even_bits(bits: usize) -> usize {
    (0..16).fold(0, |packed, at| packed | (bits >> (2 * at) & 1) << at)
}

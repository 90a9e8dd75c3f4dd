//! Chooses patterns and colours by the words in a block's name.

use crate::{
    Rgba,
    state::State,
    tint::{self, WHITE},
};

const TABLE: &str = include_str!("materials.txt");

/// Named sets of colours. The first word that a block has picks one; the last is the default.
const PALETTES: &[(&str, &str)] = &[
    (
        "dye",
        "light_blue=58aee0 light_gray=9a9a94 white=eceae2 orange=ea7a20 magenta=b84cb4 \
        yellow=f2c630 lime=74b826 pink=ea94ae gray=464a50 cyan=1c8c94 purple=7a32ac blue=38409c \
        brown=744a2c green=587022 red=a82c26 black=1e1e24 shulker=906490 candle=e4d0a0",
    ),
    (
        "clay",
        "light_blue=726e8a light_gray=886c62 white=d2b4a2 orange=a45628 magenta=96586c \
        yellow=bc8626 lime=687636 pink=a24e4e gray=3c2c26 cyan=585c5c purple=784858 blue=4c3e5c \
        brown=4e3424 green=4c542c red=903e30 black=281a14 terracotta=985e44",
    ),
    (
        "wood",
        "dark_oak=4e3520 pale_oak=e2d8d4 spruce=7a5834 birch=ccb87e jungle=a87a54 \
        acacia=ae5e34 mangrove=783832 cherry=e2b4ae bamboo=c4b054 crimson=7c3450 warped=2c7468 \
        oak=b08c54",
    ),
    (
        "bark",
        "dark_oak=3c2e1c pale_oak=5a504c spruce=46301a birch=d8d6ce jungle=58461c \
        acacia=68625a mangrove=54422a cherry=38222c bamboo=7c9038 crimson=5c1c22 warped=3a3c50 \
        oak=6c5432",
    ),
    (
        "leaf",
        "cherry=eab0cc pale=8a9486 spruce=38603e birch=6a9048 azalea=62843a rose=b02830 \
        litter=96683c sculk=0e3844 lichen=78948a oak=488430",
    ),
    (
        "mineral",
        "coal=222224 iron=dcd8d4 gold=f4cc3c copper=d07c54 diamond=64e4dc emerald=34cc64 \
        lapis=2850b0 redstone=c01c10 quartz=ece6de",
    ),
    ("copper", "oxidized=54a484 weathered=6c9a70 exposed=a27e68 copper=c26c4e"),
    ("coral", "dead=847c78 tube=3458d4 brain=d05ca0 bubble=a41ca4 fire=a8242c horn=d8c844"),
    ("mushroom", "stem=d0c8bc brown=98724e warped=1c9488 red=c8302c"),
    (
        "petal",
        "blue=48a8e8 cornflower=5070e0 dandelion=f8d830 sunflower=f8d830 orange=f08828 \
        torchflower=f08828 allium=b870e0 lilac=c890d0 pitcher=8088d0 pink=f0b0d0 peony=e8b8e8 \
        wither=282420 white=f0f0f0 daisy=f0f0f0 bluet=e4e8f0 valley=f0f0f0 poppy=d82c24",
    ),
    (
        "stone",
        "mossy=70805e red_sand=bc6826 red_sandstone=b8642a soul=503e32 sand=dcd0a0 \
        sandstone=dacc9c end_stone=dcdea2 blackstone=322c34 deepslate=4c4c52 tuff=6c6e66 \
        dark_prismarine=345c4c prismarine=62a496 purpur=a87ca8 quartz=ece6de granite=9a6a58 \
        diorite=c4c4c4 andesite=88898a basalt=4e4e54 bone=e0dcc4 bedrock=4a4a4a obsidian=1a1428 \
        magma=9c4420 calcite=e0e2de snow=f4fafa clay=a0a6b4 dirt=7d5a3c gravel=847e7c \
        packed_mud=8e6c50 mud=3e3a3e netherrack=6e2c2c sponge=c8c04c sculk=0e2830 \
        honeycomb=e4962c resin=d8641c debris=5e4238 dripstone=886c5c stone=848486",
    ),
];

/// The sprites of a block.
pub(super) struct Material {
    /// The pattern of its sides.
    pub pattern: &'static str,
    pub side: String,
    pub top: String,
    pub front: String,
    pub colours: [&'static str; 2],
    pub tint: Rgba,
}

impl Material {
    pub fn of(state: State) -> Self {
        let fitting = TABLE.lines().filter(|row| !row.starts_with('#')).find_map(|row| {
            let mut fields = row.split_ascii_whitespace();
            let look = [fields.next()?, fields.next()?, fields.next()?];
            fields.any(|words| state.has_words(words)).then_some(look)
        });
        let Some([patterns, base, accent]) = fitting else { return Self::unknown(state) };
        let colours = [base, accent].map(|name| colour(name, state));
        let tint = if state.path() == "redstone_wire" { tint::redstone(state) } else { WHITE };
        let patterns = match state.get("half") {
            _ if state.has_words("trapdoor") => "hatch",
            Some("upper") if state.has_words("door") => "window",
            _ if state.has_words("door") => "door",
            _ => patterns,
        };
        Self { tint, ..Self::new(patterns, colours) }
    }

    pub fn new(patterns: &'static str, colours: [&'static str; 2]) -> Self {
        let mut patterns = patterns.split('/');
        let pattern = patterns.next().unwrap_or_default();
        let [side, top, front] = [None, patterns.next(), patterns.next()].map(|own| {
            format!("keel:generated/{}-{}-{}", own.unwrap_or(pattern), colours[0], colours[1])
        });
        Self { pattern, side, top, front, colours, tint: WHITE }
    }

    pub fn uniform(sprite: String) -> Self {
        let [side, top, front] = [sprite.clone(), sprite.clone(), sprite];
        Self { pattern: "", side, top, front, colours: ["ffffff"; 2], tint: WHITE }
    }

    /// Another pattern in the same colours.
    pub fn as_pattern(&self, pattern: &'static str) -> Self {
        Self::new(pattern, self.colours)
    }

    /// Plain, in the accent colour.
    pub fn accent(&self) -> Self {
        Self::new("smooth", [self.colours[1]; 2])
    }

    /// A dye if it names one, or else a muted colour that is always the same for one block.
    fn unknown(state: State) -> Self {
        if let Some((_, dye)) = choices("dye").find(|(word, _)| state.has_words(word)) {
            return Self::new("panel", [dye; 2]);
        }
        let hash =
            state.block.bytes().fold(0, |hash, byte| super::patterns::mix(hash, byte.into()));
        let [red, green, blue, _] = hash.to_le_bytes().map(|byte| 110 + byte / 3);
        Self { tint: [red, green, blue, 255], ..Self::new("panel", ["e8e8e8"; 2]) }
    }
}

fn choices(palette: &str) -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    let list = PALETTES.iter().find(|(name, _)| *name == palette).map_or("", |(_, list)| list);
    list.split_ascii_whitespace().filter_map(|choice| choice.split_once('='))
}

/// `name` is a palette's, or is already a colour.
fn colour(name: &'static str, state: State) -> &'static str {
    let fitting = choices(name).find(|(words, _)| state.has_words(words));
    fitting.or_else(|| choices(name).last()).map_or(name, |(_, colour)| colour)
}

//! Small files of each format. The samples all hold the same four blocks and the same chest.

use std::io::Read;

use fastnbt::{ByteArray, IntArray, LongArray, Value, nbt};

pub const SAMPLE_CELLS: [([i32; 3], &str); 4] = [
    ([0, 0, 0], "stone"),
    ([0, 0, 2], "dirt"),
    ([0, 1, 0], "chest[facing=north,type=single,waterlogged=false]"),
    ([1, 0, 0], "glass"),
];
const NAMES: [&str; 5] =
    ["minecraft:air", "minecraft:stone", "minecraft:glass", "minecraft:dirt", "minecraft:chest"];
/// Indices into `NAMES` for a box of 2 × 2 × 3, with X varying fastest and Y slowest.
const GRID: [u8; 12] = [1, 2, 0, 0, 3, 0, 4, 0, 0, 0, 0, 0];

pub fn chest() -> Value {
    nbt!({"id": "minecraft:chest", "Items": [{"Count": 5_i8}, {"count": 64}]})
}

/// The sample in each format, with the format's name, as uncompressed NBT.
pub fn samples() -> [(&'static str, Vec<u8>); 7] {
    [
        ("structure", java(&structure())),
        ("sponge1", java(&sponge(1))),
        ("sponge2", java(&sponge(2))),
        ("sponge3", java(&nbt!({"Schematic": sponge(3)}))),
        ("litematic", java(&litematic())),
        ("mcedit", java(&mcedit())),
        ("mcstructure", bedrock(&mcstructure())),
    ]
}

pub fn structure() -> Value {
    nbt!({
        "size": [9, 9, 9],
        "palette": NAMES.map(|name| nbt!({"Name": name})),
        "blocks": [
            {"pos": [4, 4, 4], "state": 4, "nbt": chest()},
            {"pos": [5, 3, 4], "state": 2},
            {"pos": [8, 8, 8], "state": 0},
            {"pos": [4, 3, 6], "state": 3},
            {"pos": [4, 3, 4], "state": 1},
        ],
    })
}

pub fn sponge(version: i32) -> Value {
    // Entry `n` is numbered `50 * n`: the palette has holes, and some varints take two bytes.
    let palette = NAMES.iter().zip(0..).map(|(name, n)| (name.to_string(), nbt!(50 * n)));
    let palette = Value::Compound(palette.collect());
    let varint = |n: u8| if n < 3 { vec![50 * n] } else { vec![(50 * n) | 0x80, 1] };
    let data = bytes(GRID.into_iter().flat_map(varint));
    let place = nbt!({"Id": "minecraft:chest", "Pos": IntArray::new(vec![0, 1, 0])});
    let flat = with(without(chest(), "id"), place.clone());
    let contents = match version {
        1 => nbt!({"Palette": palette, "BlockData": data, "TileEntities": [flat]}),
        2 => nbt!({"Version": 2, "Palette": palette, "BlockData": data, "BlockEntities": [flat]}),
        _ => nbt!({"Version": 3, "Blocks": {
            "Palette": palette,
            "Data": data,
            "BlockEntities": [with(place, nbt!({"Data": without(chest(), "id")}))],
        }}),
    };
    with(dimensions([2, 2, 3]), contents)
}

pub fn litematic() -> Value {
    let chest = with(without(chest(), "id"), xyz([0, 1, 0]));
    let region = region([7, -3, 7], [-2, 2, -3], &NAMES, &GRID);
    nbt!({"Regions": {"hull": with(region, nbt!({"TileEntities": [chest]}))}})
}

pub fn region(anchor: [i32; 3], size: [i32; 3], names: &[&str], grid: &[u8]) -> Value {
    let width = (2..).find(|width| names.len() <= 1 << width).unwrap();
    let bits: Vec<_> = grid
        .iter()
        .flat_map(|&index| (0..width).map(move |bit| i64::from(index >> bit & 1)))
        .collect();
    let words = bits.chunks(64).map(|word| word.iter().rfold(0, |word, bit| word << 1 | bit));
    nbt!({
        "Position": xyz(anchor),
        "Size": xyz(size),
        "BlockStatePalette": names.iter().map(|name| nbt!({"Name": name})).collect::<Vec<_>>(),
        "BlockStates": LongArray::new(words.collect()),
    })
}

pub fn mcedit() -> Value {
    let ids = GRID.map(|index| ([0, 1, 20, 3, 54][usize::from(index)], 0));
    with(numeric([2, 2, 3], &ids), nbt!({"TileEntities": [with(chest(), xyz([0, 1, 0]))]}))
}

/// An MCEdit file of these ids and data values.
pub fn numeric(size: [i16; 3], blocks: &[(u8, u8)]) -> Value {
    let (ids, data) = (blocks.iter().map(|it| it.0), blocks.iter().map(|it| it.1));
    with(dimensions(size), nbt!({"Blocks": bytes(ids), "Data": bytes(data)}))
}

pub fn mcstructure() -> Value {
    bedrock_structure(
        [2, 2, 3],
        nbt!([[1, -1, 3, 4, 0, 0, 2, -1, -1, 0, 0, 0], vec![-1; 12]]),
        nbt!({
            "block_palette": NAMES.map(|name| nbt!({"name": name, "states": {}})),
            "block_position_data": {"3": {"block_entity_data": with(chest(), xyz([90, 64, 90]))}},
        }),
    )
}

pub fn bedrock_structure(size: [i32; 3], layers: Value, contents: Value) -> Value {
    nbt!({"size": size, "structure": {"block_indices": layers, "palette": {"default": contents}}})
}

pub fn dimensions([width, height, length]: [i16; 3]) -> Value {
    nbt!({"Width": width, "Height": height, "Length": length})
}

fn xyz([x, y, z]: [i32; 3]) -> Value {
    nbt!({"x": x, "y": y, "z": z})
}

pub fn bytes(bytes: impl IntoIterator<Item = u8>) -> Value {
    Value::ByteArray(ByteArray::new(bytes.into_iter().map(u8::cast_signed).collect()))
}

/// `base` with the tags of `changes` added or replaced.
pub fn with(base: Value, changes: Value) -> Value {
    let (Value::Compound(base), Value::Compound(changes)) = (base, changes) else { panic!() };
    Value::Compound(base.into_iter().chain(changes).collect())
}

pub fn without(base: Value, name: &str) -> Value {
    let Value::Compound(mut base) = base else { panic!() };
    base.remove(name).unwrap();
    Value::Compound(base)
}

pub fn gzip(plain: impl Read) -> Vec<u8> {
    let mut file = Vec::new();
    flate2::read::GzEncoder::new(plain, flate2::Compression::fast())
        .read_to_end(&mut file)
        .unwrap();
    file
}

pub fn java(root: &Value) -> Vec<u8> {
    Encoder { little_endian: false }.root(root)
}

pub fn bedrock(root: &Value) -> Vec<u8> {
    Encoder { little_endian: true }.root(root)
}

/// Writes tags in reverse name order, so that a seed gives the same bytes on every run.
struct Encoder {
    little_endian: bool,
}

impl Encoder {
    fn root(&self, root: &Value) -> Vec<u8> {
        [vec![10, 0, 0], self.tag(root).1].concat()
    }

    fn number<const N: usize>(&self, mut big_endian: [u8; N]) -> Vec<u8> {
        if self.little_endian {
            big_endian.reverse();
        }
        big_endian.into()
    }

    fn string(&self, text: &str) -> Vec<u8> {
        [self.number((text.len() as u16).to_be_bytes()), text.into()].concat()
    }

    fn sequence(&self, items: impl ExactSizeIterator<Item = Vec<u8>>) -> Vec<u8> {
        self.number((items.len() as i32).to_be_bytes()).into_iter().chain(items.flatten()).collect()
    }

    /// The type and the content.
    fn tag(&self, value: &Value) -> (u8, Vec<u8>) {
        match value {
            Value::Byte(it) => (1, self.number(it.to_be_bytes())),
            Value::Short(it) => (2, self.number(it.to_be_bytes())),
            Value::Int(it) => (3, self.number(it.to_be_bytes())),
            Value::Long(it) => (4, self.number(it.to_be_bytes())),
            Value::Float(it) => (5, self.number(it.to_be_bytes())),
            Value::Double(it) => (6, self.number(it.to_be_bytes())),
            Value::ByteArray(all) => (7, self.sequence(all.iter().map(|it| vec![*it as u8]))),
            Value::String(text) => (8, self.string(text)),
            Value::List(all) => {
                let kind = all.first().map_or(0, |first| self.tag(first).0);
                (9, [vec![kind], self.sequence(all.iter().map(|it| self.tag(it).1))].concat())
            }
            Value::Compound(tags) => {
                let sorted: std::collections::BTreeMap<_, _> = tags.iter().collect();
                let entries = sorted.into_iter().rev().flat_map(|(name, value)| {
                    let (kind, content) = self.tag(value);
                    [vec![kind], self.string(name), content].concat()
                });
                (10, entries.chain([0]).collect())
            }
            Value::IntArray(all) => {
                (11, self.sequence(all.iter().map(|it| self.number(it.to_be_bytes()))))
            }
            Value::LongArray(all) => {
                (12, self.sequence(all.iter().map(|it| self.number(it.to_be_bytes()))))
            }
        }
    }
}

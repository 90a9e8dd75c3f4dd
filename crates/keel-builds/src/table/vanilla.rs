//! The embedded table. Its format is described at the top of `data/blocks.txt`.

use std::{
    borrow::Cow,
    str::FromStr,
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
use keel_voxel::{BlockBox, Shape, ShapeKind, StateId};

use super::{role::Role, selection::selection_shape};
use crate::spelling::{AIRS, property_suffix};

const TABLE: &str = include_str!("../../data/blocks.txt");
const WELL_FORMED: &str = "the embedded block table is well formed";

#[derive(Default)]
pub(super) struct Vanilla {
    pub data_version: i32,
    pub airs: [u32; AIRS.len()],
    shapes: Vec<Shape>,
    layouts: Vec<Layout>,
    runs: Vec<Vec<u16>>,
    blocks: Vec<Block>,
    block_by_name: HashMap<&'static str, u16>,
    block_by_state: Vec<u16>,
}

struct Block {
    name: &'static str,
    first_state: u32,
    default_offset: u32,
    layout: usize,
    run: usize,
    /// Worked out on first use.
    role: OnceLock<Role>,
    /// By offset. Made on first use, as most programs never pick a block.
    selection: OnceLock<Box<[Shape]>>,
}

/// A list of properties, which all the blocks of a family share. A state's offset from the first
/// of its block is a mixed-radix number over them.
#[derive(Default)]
struct Layout {
    properties: Vec<Property>,
    /// From the `[...]` of a canonical name. Keeping these per family, and not whole names per
    /// state, makes a look-up two hashes and the table a fraction of the size.
    offsets: HashMap<Arc<str>, u32>,
    /// The same texts, by offset.
    suffixes: Vec<Arc<str>>,
}

struct Property {
    name: &'static str,
    values: Vec<&'static str>,
    stride: u32,
}

impl Property {
    fn value_index(&self, offset: u32) -> u32 {
        offset / self.stride % self.values.len() as u32
    }
}

impl Layout {
    fn parse(fields: impl DoubleEndedIterator<Item = &'static str>) -> Self {
        let mut layout = Self::default();
        let mut states = 1;
        for field in fields.rev() {
            let (name, values) = field.split_once('=').expect(WELL_FORMED);
            let property = Property { name, values: values.split(',').collect(), stride: states };
            states *= property.values.len() as u32;
            layout.properties.insert(0, property);
        }
        let suffix = |offset| property_suffix(layout.values(offset)).into();
        layout.suffixes = (0..states).map(suffix).collect();
        layout.offsets = layout.suffixes.iter().cloned().zip(0..).collect();
        layout
    }

    fn values(&self, offset: u32) -> impl Iterator<Item = (&str, &str)> {
        let properties = self.properties.iter();
        properties.map(move |it| (it.name, it.values[it.value_index(offset) as usize]))
    }
}

impl Vanilla {
    pub fn load() -> Self {
        let mut table = Self::default();
        for line in TABLE.lines() {
            let mut fields = line.split_ascii_whitespace();
            match fields.next() {
                Some("version") => table.data_version = number(fields.next()),
                Some("shape") => {
                    table.shapes.push(Shape::new(fields.map(parse_box)).expect(WELL_FORMED));
                }
                Some("layout") => table.layouts.push(Layout::parse(fields)),
                Some("run") => table.runs.push(fields.map(Some).map(number).collect()),
                Some("block") => table.add_block(Block {
                    name: fields.next().expect(WELL_FORMED),
                    first_state: table.state_count() as u32,
                    layout: number(fields.next()),
                    default_offset: number(fields.next()),
                    run: number(fields.next()),
                    role: OnceLock::new(),
                    selection: OnceLock::new(),
                }),
                _ => {}
            }
        }
        table.airs = AIRS.map(|name| table.default_state(name).expect(WELL_FORMED).0);
        table
    }

    fn add_block(&mut self, block: Block) {
        let index = self.blocks.len() as u16;
        let states = self.layouts[block.layout].offsets.len();
        self.block_by_state.extend(std::iter::repeat_n(index, states));
        self.block_by_name.insert(block.name, index);
        self.blocks.push(block);
    }

    pub fn state_count(&self) -> usize {
        self.block_by_state.len()
    }

    #[inline]
    fn block_named(&self, name: &str) -> Option<&Block> {
        Some(&self.blocks[usize::from(*self.block_by_name.get(name)?)])
    }

    /// The block of `state`, and the state's offset in it.
    #[inline]
    fn locate(&self, state: StateId) -> Option<(&Block, u32)> {
        let block = &self.blocks[usize::from(*self.block_by_state.get(state.0 as usize)?)];
        Some((block, state.0 - block.first_state))
    }

    pub fn default_state(&self, block_name: &str) -> Option<StateId> {
        self.block_named(block_name).map(|block| StateId(block.first_state + block.default_offset))
    }

    pub fn state(&self, name: &str) -> Option<StateId> {
        let (block_name, suffix) = name.split_at(name.find('[').unwrap_or(name.len()));
        let block = self.block_named(block_name)?;
        Some(StateId(block.first_state + self.layouts[block.layout].offsets.get(suffix)?))
    }

    pub fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        let (block, offset) = self.locate(state)?;
        let suffix = &self.layouts[block.layout].suffixes[offset as usize];
        Some(if suffix.is_empty() {
            block.name.into()
        } else {
            [block.name, suffix].concat().into()
        })
    }

    pub fn block_name(&self, state: StateId) -> Option<&str> {
        self.locate(state).map(|(block, _)| block.name)
    }

    #[inline]
    pub fn role(&self, state: StateId) -> Role {
        let role = |block: &Block| *block.role.get_or_init(|| Role::of(block.name));
        self.locate(state).map_or(Role::Plain, |(block, _)| role(block))
    }

    pub fn properties(&self, state: StateId) -> impl Iterator<Item = (&str, &str)> {
        let located = self.locate(state).into_iter();
        located.flat_map(|(block, offset)| self.layouts[block.layout].values(offset))
    }

    pub fn with_property(&self, state: StateId, name: &str, value: &str) -> Option<StateId> {
        let (block, offset) = self.locate(state)?;
        let property = self.layouts[block.layout].properties.iter().find(|it| it.name == name)?;
        let new_index = property.values.iter().position(|known| *known == value)? as u32;
        let cleared = state.0 - property.value_index(offset) * property.stride;
        Some(StateId(cleared + new_index * property.stride))
    }

    #[inline]
    pub fn shape(&self, state: StateId, kind: ShapeKind) -> Option<&Shape> {
        let (block, offset) = self.locate(state)?;
        Some(match kind {
            ShapeKind::Collision => self.collision(block, offset),
            ShapeKind::Selection => {
                &block.selection.get_or_init(|| self.selections(block))[offset as usize]
            }
        })
    }

    #[inline]
    fn collision(&self, block: &Block, offset: u32) -> &Shape {
        let run = &self.runs[block.run];
        &self.shapes[usize::from(*run.get(offset as usize).unwrap_or(&run[0]))]
    }

    fn selections(&self, block: &Block) -> Box<[Shape]> {
        let layout = &self.layouts[block.layout];
        let name = block.name.trim_start_matches("minecraft:");
        let shape = |offset| {
            let properties: Vec<_> = layout.values(offset).collect();
            selection_shape(name, &properties, self.collision(block, offset))
        };
        (0..layout.offsets.len() as u32).map(shape).collect()
    }
}

fn number<T: FromStr>(field: Option<&str>) -> T {
    field.and_then(|field| field.parse().ok()).expect(WELL_FORMED)
}

fn parse_box(field: &str) -> BlockBox {
    let mut parts = field.split(',');
    let mut corner = || std::array::from_fn(|_| f64::from(number::<i8>(parts.next())) / 32.0);
    BlockBox::new(corner(), corner()).expect(WELL_FORMED)
}

//! Chunks as bytes: the same in a file and in Keel's journal.

use std::{ops::Range, sync::Arc};

use foldhash::HashMap;
use keel_adapters::Stack;
use keel_model::{Attachment, Priority, ScheduledTick};
use keel_server::BlockData;
use keel_voxel::{BlockPos, ChunkPos, Key, Registry, StateId};
use rkyv::{
    Archive, Deserialize, Serialize,
    api::high::{HighSerializer, HighValidator},
    bytecheck::CheckBytes,
    de::Pool,
    rancor::{self, Strategy},
    ser::allocator::ArenaHandle,
};

use crate::{
    Catalog, Dropped,
    content::AIR,
    world::{Chunk, Section, in_running_order},
};

/// The version of the sandbox's files.
pub const FORMAT_VERSION: u32 = 1;

/// What is wrong with some saved bytes.
pub(crate) type Damage = Box<dyn std::error::Error + Send + Sync>;

#[derive(Archive, Serialize, Deserialize)]
pub(crate) struct ChunkRecord {
    pos: [i32; 2],
    pub palette: Vec<String>,
    /// Section Y, and runs of a palette index and a length. Sections of air are left out.
    sections: Vec<(i32, Vec<(u32, u16)>)>,
    data: Vec<DataRecord>,
    ticks: Vec<TickRecord>,
    drops: Vec<([f64; 3], StackRecord)>,
}

#[derive(Archive, Serialize, Deserialize)]
struct DataRecord {
    pos: [i32; 3],
    payload: Option<Vec<u8>>,
    attachments: Vec<(String, Vec<u8>, bool)>,
}

#[derive(Archive, Serialize, Deserialize)]
struct TickRecord {
    pos: [i32; 3],
    kind: String,
    delay: u32,
    priority: i8,
}

#[derive(Archive, Serialize, Deserialize)]
pub(super) struct StackRecord {
    item: String,
    count: u32,
    extra: Vec<u8>,
}

/// What belongs to the world as a whole.
#[derive(Archive, Serialize, Deserialize)]
pub(crate) struct WorldRecord {
    pub added_states: Vec<String>,
}

pub(crate) fn encode<T>(record: &T) -> Vec<u8>
where
    T: for<'a> Serialize<HighSerializer<Vec<u8>, ArenaHandle<'a>, rancor::Error>>,
{
    rkyv::api::high::to_bytes_in(record, FORMAT_VERSION.to_le_bytes().to_vec())
        .expect("a record is smaller than 2 GiB")
}

pub(crate) fn decode<T: Archive>(bytes: &[u8]) -> Result<T, Damage>
where
    T::Archived: for<'a> CheckBytes<HighValidator<'a, rancor::Error>>
        + Deserialize<T, Strategy<Pool, rancor::Error>>,
{
    let (version, body) = bytes.split_first_chunk().ok_or("it is cut short")?;
    match u32::from_le_bytes(*version) {
        FORMAT_VERSION => Ok(rkyv::from_bytes::<T, rancor::Error>(body)?),
        other => Err(format!("it has format version {other}, not {FORMAT_VERSION}").into()),
    }
}

impl StackRecord {
    pub fn of(stack: &Stack) -> Self {
        Self { item: stack.item.to_string(), count: stack.count, extra: stack.extra.to_vec() }
    }

    pub fn open(self) -> Result<Stack, Damage> {
        Ok(Stack { item: Key::new(&self.item)?, count: self.count, extra: self.extra.into() })
    }
}

impl ChunkRecord {
    pub fn of(pos: ChunkPos, chunk: &Chunk, catalog: &Catalog) -> Self {
        let (mut palette, mut indices) = (Vec::new(), HashMap::default());
        let mut sections = Vec::new();
        for (section, y) in chunk.sections.iter().zip(chunk.bottom..) {
            let (mut runs, mut is_air) = (Vec::new(), true);
            section.for_each_run(|state, run| {
                let index = *indices.entry(state).or_insert_with(|| {
                    palette.push(catalog.name(state).unwrap_or_default().into_owned());
                    palette.len() as u32 - 1
                });
                is_air &= state == AIR;
                runs.push((index, run.len() as u16));
            });
            sections.extend((!is_air).then_some((y, runs)));
        }
        let data = |pos: BlockPos| {
            let BlockData { payload, attachments, .. } = &chunk.data[&pos];
            let attachment = |it: &Attachment| (it.key.to_string(), it.data.to_vec(), it.required);
            DataRecord {
                pos: pos.to_array(),
                payload: payload.as_deref().map(Vec::from),
                attachments: attachments.iter().map(attachment).collect(),
            }
        };
        let tick = |ScheduledTick { pos, kind, delay, priority }| TickRecord {
            pos: pos.to_array(),
            kind: kind.to_string(),
            delay,
            priority: priority.get(),
        };
        Self {
            pos: [pos.x, pos.z],
            palette,
            sections,
            data: chunk.block_entities().into_iter().map(data).collect(),
            ticks: in_running_order(chunk.ticks.iter().cloned()).into_iter().map(tick).collect(),
            drops: chunk
                .drops
                .iter()
                .map(|it| (it.at.into(), StackRecord::of(&it.stack)))
                .collect(),
        }
    }

    /// `states` are those of the palette. Epochs and ticks are numbered from 0.
    pub fn open(
        self,
        pos: ChunkPos,
        heights: &Range<i32>,
        states: &[StateId],
    ) -> Result<Chunk, Damage> {
        if self.pos != [pos.x, pos.z] {
            return Err("it is that of another chunk".into());
        }
        let mut chunk = Chunk::empty(heights);
        for (y, runs) in self.sections {
            let run = |&(index, length): &(u32, u16)| Some((*states.get(index as usize)?, length));
            let runs: Option<Vec<_>> = runs.iter().map(run).collect();
            let section = runs.and_then(|runs| Section::from_runs(&runs));
            let place = chunk.section_mut(y).ok_or("it has blocks beyond the height limits")?;
            *place = section.ok_or("a section does not match its size or the palette")?;
        }
        let inside = |block: [i32; 3]| {
            Some(BlockPos::from(block))
                .filter(|it| it.chunk() == pos)
                .ok_or("a block lies outside it")
        };
        let mut data = HashMap::default();
        for (record, epoch) in self.data.into_iter().zip(0..) {
            let attachments = record.attachments.into_iter().map(|(key, data, required)| {
                Ok(Attachment { key: Key::new(&key)?, data: data.into(), required })
            });
            let attachments = attachments.collect::<Result<_, Damage>>()?;
            let block = BlockData { payload: record.payload.map(Into::into), attachments, epoch };
            if data.insert(inside(record.pos)?, block).is_some() {
                return Err("a block has two sets of data".into());
            }
        }
        let ticks = self.ticks.into_iter().zip(0..).map(|(record, order)| {
            let (kind, priority) = (Key::new(&record.kind)?, Priority::new(record.priority)?);
            Ok((
                order,
                ScheduledTick { pos: inside(record.pos)?, kind, delay: record.delay, priority },
            ))
        });
        let dropped = |(at, stack): ([f64; 3], StackRecord)| {
            Ok(Dropped { at: at.into(), stack: stack.open()? })
        };
        chunk.data = Arc::new(data);
        chunk.ticks = Arc::new(ticks.collect::<Result<_, Damage>>()?);
        chunk.drops = Arc::new(self.drops.into_iter().map(dropped).collect::<Result<_, Damage>>()?);
        Ok(chunk)
    }
}

//! The game's own files, one to a chunk: the store's stamp, and then a byte for each tile.

use anyhow::{Context, Result};
use keel_server::store::{Gate, Holder, Loaded, Stamp, Store};
use keel_server::voxel::{ChunkPos, Key};

use crate::game::Game;
use crate::pond::{Chunk, Tile};

const FILE_BYTES: usize = 8 + 4096;

/// Replaces each generated chunk by its true copy, if it has been saved.
pub fn load(game: &mut Game, store: &mut Store) -> Result<()> {
    for (&at, chunk) in &mut game.pond.chunks {
        let (holder, name) = names(&game.dimension, at);
        let bytes = game.disk.read(&name, FILE_BYTES)?;
        let file = bytes.as_deref().map(split_stamp).transpose()?;
        match (store.load(&holder, file.map(|(stamp, _)| stamp))?, file) {
            (Loaded::Journal { image, .. }, _) => chunk.tiles = decode(&image)?,
            (Loaded::File, Some((_, image))) => chunk.tiles = decode(image)?,
            (Loaded::File, None) => {}
        }
        chunk.unsaved = file.is_none() || store.has_image(&holder);
    }
    Ok(())
}

/// Saves what the store allows of each chunk that has changed. Call it at any time between ticks.
pub fn save(game: &mut Game, store: &mut Store) -> Result<()> {
    for (&at, chunk) in game.pond.chunks.iter_mut().filter(|(_, chunk)| chunk.unsaved) {
        let (holder, name) = names(&game.dimension, at);
        let (stamp, image, is_behind) = match store.gate(&holder) {
            Gate::Open { stamp } => (stamp, encode(chunk), false),
            Gate::Committed { stamp, image } => (stamp, image.to_vec(), true),
            Gate::Shut => continue,
        };
        game.disk.replace(&name, &[&stamp.0.to_le_bytes(), &image[..]].concat())?;
        game.disk.sync()?;
        store.acknowledge(holder, stamp);
        chunk.unsaved = is_behind;
    }
    Ok(())
}

/// What the store calls a chunk, and what its file is called.
fn names(dimension: &Key, [x, z]: [i32; 2]) -> (Holder, String) {
    let holder = Holder::Chunk { dimension: dimension.clone(), pos: ChunkPos::new(x, z) };
    (holder, format!("chunk.{x}.{z}"))
}

fn split_stamp(file: &[u8]) -> Result<(Stamp, &[u8])> {
    let (stamp, image) = file.split_first_chunk().context("a chunk's file has no stamp")?;
    Ok((Stamp(u64::from_le_bytes(*stamp)), image))
}

pub(crate) fn encode(chunk: &Chunk) -> Vec<u8> {
    chunk.tiles.map(|tile| tile as u8).to_vec()
}

fn decode(image: &[u8]) -> Result<[Tile; 4096]> {
    let tiles = image.iter().map(|&byte| Tile::ALL.get(usize::from(byte)).copied());
    let tiles: Option<Vec<_>> = tiles.collect();
    tiles.and_then(|tiles| tiles.try_into().ok()).context("a chunk is damaged")
}

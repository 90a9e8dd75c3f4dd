use foldhash::HashMap;
use keel_model::Uuid;
use keel_server::Bounds;
use keel_store::Holder;
use keel_voxel::ChunkPos;

use super::Entity;
use crate::players::block_at;

/// More than half the width of any entity.
const GIRTH: f64 = 1.0;

/// The entities of one dimension, by UUID and by chunk.
#[derive(Default)]
pub(crate) struct Crowd {
    list: Vec<Entity>,
    indices: HashMap<Uuid, usize>,
    by_chunk: HashMap<ChunkPos, Vec<usize>>,
}

impl Crowd {
    pub fn all(&self) -> &[Entity] {
        &self.list
    }

    #[inline]
    pub fn index_of(&self, id: Uuid) -> Option<usize> {
        self.indices.get(&id).copied()
    }

    pub fn get(&self, id: Uuid) -> Option<&Entity> {
        Some(&self.list[self.index_of(id)?])
    }

    #[inline]
    pub fn within(&self, bounds: Bounds, mut visit: impl FnMut(&Entity)) {
        let area =
            Bounds { min: bounds.min.add_scalar(-GIRTH), max: bounds.max.add_scalar(GIRTH) }.area();
        let mut look = |entity: &Entity| {
            if entity.actor.bounds().meets(&bounds) {
                visit(entity);
            }
        };
        if area.count() > self.list.len() {
            return self.list.iter().for_each(look);
        }
        let indices = area.chunks().filter_map(|chunk| self.by_chunk.get(&chunk)).flatten();
        indices.for_each(|&index| look(&self.list[index]));
    }

    pub fn insert(&mut self, entity: Entity) {
        self.list.push(entity);
        self.file(self.list.len() - 1);
    }

    pub fn remove(&mut self, id: Uuid) -> Option<Entity> {
        let (index, last) = (self.indices.remove(&id)?, self.list.len() - 1);
        self.unfile(index, chunk_of(&self.list[index]));
        let entity = self.list.swap_remove(index);
        if index < last {
            self.unfile(last, chunk_of(&self.list[index]));
            self.file(index);
        }
        Some(entity)
    }

    #[inline]
    pub fn edit<T>(&mut self, index: usize, edit: impl FnOnce(&mut Entity) -> T) -> T {
        let entity = &mut self.list[index];
        let chunk = chunk_of(entity);
        let result = edit(entity);
        entity.is_stirred = true;
        if chunk_of(entity) != chunk {
            self.unfile(index, chunk);
            self.file(index);
        }
        result
    }

    /// The holders of the entities that have changed since the last call.
    pub fn calm(&mut self) -> impl Iterator<Item = Holder> {
        self.list
            .iter_mut()
            .filter_map(|it| std::mem::take(&mut it.is_stirred).then(|| it.home.clone()))
    }

    fn file(&mut self, index: usize) {
        self.indices.insert(self.list[index].actor.id, index);
        self.by_chunk.entry(chunk_of(&self.list[index])).or_default().push(index);
    }

    fn unfile(&mut self, index: usize, chunk: ChunkPos) {
        let indices = self.by_chunk.entry(chunk).or_default();
        indices.retain(|&other| other != index);
        if indices.is_empty() {
            self.by_chunk.remove(&chunk);
        }
    }
}

#[inline]
pub(crate) fn chunk_of(entity: &Entity) -> ChunkPos {
    block_at(entity.feet()).chunk()
}

use foldhash::HashSet;
use keel_voxel::BlockPos;

/// Up to this many cells, a search beats a hash.
const FEW: usize = 16;

/// The cells of one space that have made their contact this tick.
#[derive(Debug, Default)]
pub(crate) struct Visited {
    count: usize,
    few: [BlockPos; FEW],
    rest: HashSet<BlockPos>,
}

impl Visited {
    #[inline]
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.count) > FEW {
            self.rest.clear();
        }
    }

    #[inline]
    pub fn contains(&self, pos: BlockPos) -> bool {
        self.few[..self.count.min(FEW)].contains(&pos)
            || self.count > FEW && self.rest.contains(&pos)
    }

    #[inline]
    pub fn insert(&mut self, pos: BlockPos) {
        match self.few.get_mut(self.count) {
            Some(slot) => *slot = pos,
            None => drop(self.rest.insert(pos)),
        }
        self.count += 1;
    }
}

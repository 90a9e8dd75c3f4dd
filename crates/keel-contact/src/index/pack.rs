//! Builds a tree from all its pieces at once, by cutting them into compact groups of equal size.

use super::{
    node::{Link, Slot, WIDTH},
    piece::{Entry, Palette},
    tree::Tree,
};

/// A piece while it is sorted: twice its centre, and its index.
#[derive(Clone, Copy)]
struct Item {
    middle: [i32; 3],
    index: u32,
}

impl Tree {
    pub(super) fn pack(pieces: Vec<Entry>, palette: Palette) -> Self {
        let mut items = Vec::from_iter(pieces.iter().zip(0..).map(|(piece, index)| Item {
            middle: std::array::from_fn(|axis| piece.lo[axis] + piece.hi[axis]),
            index,
        }));
        let mut tree = Self {
            nodes: Vec::with_capacity(nodes_for(pieces.len())),
            vacant: Vec::new(),
            root: Slot::empty(Link::child(0)),
            palette,
            pieces: pieces.len(),
        };
        tree.root = tree.pack_node(&mut items, &pieces);
        tree
    }

    fn pack_node(&mut self, items: &mut [Item], pieces: &[Entry]) -> Slot {
        if items.len() <= WIDTH {
            return self.add_node(items.iter().map(|item| pieces[item.index as usize].slot()));
        }
        let size = group_size(items.len());
        arrange(items, size);
        let mut children = [self.root; WIDTH];
        for (child, group) in children.iter_mut().zip(items.chunks_mut(size)) {
            *child = self.pack_node(group, pieces);
        }
        self.add_node(children.into_iter().take(items.len().div_ceil(size)))
    }
}

/// How many pieces each child of a node of `count` pieces gets: whole leaves, spread so that
/// every level branches about equally.
fn group_size(count: usize) -> usize {
    let leaves = count.div_ceil(WIDTH);
    let levels = (leaves - 1).ilog(WIDTH) + 1;
    let children = (2..WIDTH).find(|children| children.pow(levels) >= leaves).unwrap_or(WIDTH);
    leaves.div_ceil(children) * WIDTH
}

fn nodes_for(count: usize) -> usize {
    if count <= WIDTH {
        return 1;
    }
    let size = group_size(count);
    let rest = count % size;
    1 + count / size * nodes_for(size) + if rest > 0 { nodes_for(rest) } else { 0 }
}

/// Orders `items` so that each chunk of `size` is compact.
fn arrange(items: &mut [Item], size: usize) {
    if items.len() <= size {
        return;
    }
    let (mut lo, mut hi) = ([i32::MAX; 3], [i32::MIN; 3]);
    for item in &*items {
        for axis in 0..3 {
            lo[axis] = lo[axis].min(item.middle[axis]);
            hi[axis] = hi[axis].max(item.middle[axis]);
        }
    }
    let axis = (0..3).max_by_key(|&axis| hi[axis] - lo[axis]).unwrap_or_default();
    let cut = items.len().div_ceil(size) / 2 * size;
    items.select_nth_unstable_by_key(cut, |item| item.middle[axis]);
    let (lower, upper) = items.split_at_mut(cut);
    arrange(lower, size);
    arrange(upper, size);
}

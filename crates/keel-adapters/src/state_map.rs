use std::sync::OnceLock;

use keel_voxel::StateId;

/// A place for one value per state, filled through a shared reference and read without a lock.
///
/// A tree with a level for each byte of the id, so that ids may be sparse and may appear later.
pub(crate) struct StateMap<T>(Node<Node<Node<Node<OnceLock<T>>>>>);

struct Node<T>(OnceLock<Box<[T; 256]>>);

impl<T> StateMap<T> {
    #[inline]
    pub fn entry(&self, state: StateId) -> &OnceLock<T> {
        let [a, b, c, d] = state.0.to_be_bytes();
        self.0.child(a).child(b).child(c).child(d)
    }
}

impl<T: Default> Node<T> {
    #[inline]
    fn child(&self, byte: u8) -> &T {
        &self.0.get_or_init(|| Box::new(std::array::from_fn(|_| T::default())))[usize::from(byte)]
    }
}

impl<T> Default for StateMap<T> {
    fn default() -> Self {
        Self(Node::default())
    }
}

impl<T> Default for Node<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

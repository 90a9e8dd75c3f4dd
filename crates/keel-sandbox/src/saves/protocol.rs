use keel_store::{Error, Gate, Holder, Image, Loaded, Stamp, Store};

use super::Save;

/// Every decision that keeps the sandbox's files in step with Keel's store.
///
/// The default methods are what a host must do. Overriding one is for showing that a crash test
/// notices the difference.
#[expect(unused_variables, reason = "the defaults name their arguments for the documentation")]
pub trait Protocol: Send + Sync {
    /// One of the world's machines has moved something between two holders in this tick. Both are
    /// linked, whether or not a carrier is near.
    fn report(&self, store: &mut Store, ends: [Holder; 2]) {
        ends.into_iter().for_each(|holder| store.link(holder));
    }

    /// What a commit captures of a holder: all of it, as it is now.
    fn supply(&self, holder: &Holder, current: Image) -> Image {
        current
    }

    /// What may be saved of a holder now. It is asked before every save.
    fn gate(&self, store: &mut Store, holder: &Holder) -> Gate {
        store.gate(holder)
    }

    /// Orders saves that are about to be written. They come oldest first, and stay so.
    fn order(&self, saves: &mut [Save]) {}

    /// A save can be read back. A power cut could still undo it, so the store is told nothing.
    fn written(&self, store: &mut Store, holder: &Holder, stamp: Stamp) {}

    /// A save is durable, so the journal need not keep an image that is no newer.
    fn synced(&self, store: &mut Store, holder: &Holder, stamp: Stamp) {
        store.acknowledge(holder.clone(), stamp);
    }

    /// Which copy of a holder enters memory, given the stamp of its file, if it has one.
    fn load(
        &self,
        store: &mut Store,
        holder: &Holder,
        file: Option<Stamp>,
    ) -> Result<Loaded, Error> {
        store.load(holder, file)
    }
}

/// The [`Protocol`] as it should be.
#[derive(Clone, Copy, Debug)]
pub struct Faithful;

impl Protocol for Faithful {}

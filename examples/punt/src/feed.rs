//! Joins the server to a tracker. Neither crate knows the other.

use anyhow::Result;
use keel_server::{Change, Server};
use keel_tracking::model::{Carrier, Uuid};
use keel_tracking::voxel::Registry;
use keel_tracking::{ClientId, Source, Tracker};

/// Tells the tracker what the server's tick changed, and gives the messages to send.
pub fn messages(
    server: &mut Server,
    registry: &dyn Registry,
    tracker: &mut Tracker,
) -> Result<Vec<(ClientId, Vec<u8>)>> {
    let changes = server.take_changes()?;
    if changes.overflowed {
        tracker.forget_carriers();
    }
    for (uuid, change) in changes.list {
        match change {
            Change::Removed => tracker.carrier_removed(uuid),
            Change::Teleported => tracker.carrier_teleported(uuid),
            Change::Cell(pos) => tracker.cells_changed(uuid, [pos]),
            _ => tracker.carrier_changed(uuid),
        }
    }
    Ok(tracker.tick(&Carriers { server, registry }))
}

struct Carriers<'a> {
    server: &'a Server,
    registry: &'a dyn Registry,
}

impl Source for Carriers<'_> {
    fn carrier(&self, uuid: Uuid) -> Option<&Carrier> {
        self.server.carrier(self.server.id(uuid)?).ok()
    }

    fn registry(&self) -> &dyn Registry {
        self.registry
    }
}

//! A real hub and real clients, joined by links in virtual time.

use std::collections::BTreeMap;

use keel_tracking::{
    ClientId,
    rig::{Conditions, Link},
};

use super::{Client, ClientOptions, Controls, Event, Hub, NetError, Round, Trust};

/// A hub and its clients, with no sockets or clocks.
pub struct Rig {
    /// The server's half.
    pub hub: Hub,
    /// The clients.
    pub seats: BTreeMap<ClientId, Seat>,
    seeds: fastrand::Rng,
}

/// A client, its links, and all that it has been told.
pub struct Seat {
    /// The client's half.
    pub client: Client,
    /// What the player does in every tick.
    pub controls: Controls,
    /// While this is set, the client does not run, and what reaches it is lost.
    pub is_frozen: bool,
    /// From the server.
    pub down: Link,
    /// To the server.
    pub up: Link,
    /// What the client has reported, until you clear it.
    pub events: Vec<Event>,
    /// What has ended the client, if anything.
    pub ending: Option<NetError>,
}

impl Rig {
    /// A rig with no clients. `seed` decides all that its links do.
    pub fn new(hub: Hub, seed: u64) -> Self {
        Self { hub, seats: BTreeMap::new(), seeds: fastrand::Rng::with_seed(seed) }
    }

    /// Connects a new client.
    pub fn connect(
        &mut self,
        options: ClientOptions,
        trust: Trust,
        conditions: Conditions,
    ) -> Result<ClientId, NetError> {
        let (client, id) = (Client::new(options)?, self.hub.connect(trust)?);
        let [down, up] = [(); 2].map(|()| Link::new(conditions, self.seeds.u64(..)));
        let (controls, is_frozen, events, ending) = Default::default();
        self.seats.insert(id, Seat { client, controls, is_frozen, down, up, events, ending });
        Ok(id)
    }

    /// Drops a client, and what was on its way.
    pub fn disconnect(&mut self, id: ClientId) {
        self.hub.disconnect(id, NetError::Closed);
        self.seats.remove(&id);
    }

    /// Runs one tick: clients send, the hub ticks, and clients receive. The round keeps only the
    /// messages for connections that have no seat.
    pub fn tick(&mut self) -> Round {
        for (&id, seat) in &mut self.seats {
            match (!seat.is_frozen).then(|| seat.client.tick(seat.controls)) {
                Some(Ok(messages)) => messages.into_iter().for_each(|it| seat.up.send(it)),
                Some(Err(error)) => seat.ending = Some(error),
                None => {}
            }
            // The round tells of any error.
            seat.up.tick().iter().for_each(|message| _ = self.hub.receive(id, message));
        }
        let mut round = self.hub.tick();
        for (id, message) in std::mem::take(&mut round.messages) {
            match self.seats.get_mut(&id) {
                Some(seat) => seat.down.send(message),
                None => round.messages.push((id, message)),
            }
        }
        for seat in self.seats.values_mut() {
            for message in seat.down.tick().iter().filter(|_| !seat.is_frozen) {
                match seat.client.receive(message) {
                    Ok(events) => seat.events.extend(events),
                    Err(error) => seat.ending = Some(error),
                }
            }
        }
        round
    }
}

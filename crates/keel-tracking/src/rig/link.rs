use std::collections::BTreeMap;

/// How a [`Link`] treats messages. The default delivers each at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    /// The chance that a message is lost, from 0 to 1.
    pub loss: f64,
    /// The chance that one is delivered twice.
    pub duplication: f64,
    /// How long every message takes.
    pub delay_ticks: u64,
    /// Each takes up to this much longer, and so may be overtaken.
    pub jitter_ticks: u64,
}

/// One direction of a connection, in memory and in virtual time.
#[derive(Debug)]
pub struct Link {
    /// They may be changed at any time.
    pub conditions: Conditions,
    /// The size of all that it has been given, lost or not.
    pub bytes_sent: usize,
    /// The size of the largest message that it has been given.
    pub largest_message: usize,
    random: fastrand::Rng,
    now: u64,
    in_flight: BTreeMap<u64, Vec<Vec<u8>>>,
}

impl Link {
    /// Equal seeds treat equal traffic alike.
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        let (random, in_flight) = (fastrand::Rng::with_seed(seed), BTreeMap::new());
        Self { conditions, bytes_sent: 0, largest_message: 0, random, now: 0, in_flight }
    }

    /// Puts a message on its way.
    pub fn send(&mut self, message: Vec<u8>) {
        let Conditions { loss, duplication, delay_ticks, jitter_ticks } = self.conditions;
        self.bytes_sent += message.len();
        self.largest_message = self.largest_message.max(message.len());
        if self.random.f64() < loss {
            return;
        }
        let copies = if self.random.f64() < duplication { 2 } else { 1 };
        for message in std::iter::repeat_n(message, copies) {
            let delay = delay_ticks.saturating_add(self.random.u64(..=jitter_ticks));
            self.in_flight.entry(self.now.saturating_add(delay)).or_default().push(message);
        }
    }

    /// The messages that arrive in this tick. The next call is the next tick.
    pub fn tick(&mut self) -> Vec<Vec<u8>> {
        self.now += 1;
        self.in_flight.remove(&(self.now - 1)).unwrap_or_default()
    }

    /// Whether nothing is on its way.
    pub fn is_empty(&self) -> bool {
        self.in_flight.is_empty()
    }
}

/// How much of the world carriers may keep loaded, and how they share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quotas {
    /// Chunks that one carrier may hold. One that is already larger may stay, but not spread.
    pub chunks_per_carrier: usize,
    /// Chunks that all carriers may hold. One under two carriers counts twice.
    pub chunks: usize,
    /// Carriers that become resident in one tick.
    pub arrivals_per_tick: usize,
    /// Carriers that start to leave in one tick.
    pub departures_per_tick: usize,
    /// Ticks for which a carrier stays after it was last wanted.
    pub linger_ticks: u64,
    /// Ticks for which a carrier keeps its chunks before it must give way to one that waits.
    pub turn_ticks: u64,
}

impl Default for Quotas {
    fn default() -> Self {
        Self {
            chunks_per_carrier: 64,
            chunks: 16_384,
            arrivals_per_tick: 16,
            departures_per_tick: 16,
            linger_ticks: 100,
            turn_ticks: 600,
        }
    }
}

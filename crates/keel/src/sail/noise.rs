//! Seeded noise that gives the same bits everywhere.

#[derive(Clone, Copy)]
pub(super) struct Noise(pub u64);

impl Noise {
    /// Other noise, unrelated to this and to that of any other `name`.
    pub fn fork(self, name: &str) -> Self {
        name.bytes().fold(self, |noise, byte| noise.mixed(byte.into()))
    }

    /// A value from 0 to 1 for each point of the lattice.
    pub fn at(self, x: i32, z: i32) -> f64 {
        let Self(bits) = self.mixed(u64::from(x as u32) << 32 | u64::from(z as u32));
        f64::from((bits >> 32) as u32) / f64::from(u32::MAX)
    }

    /// The lattice's values, eased from each point to the next.
    pub fn smooth(self, x: f64, z: f64) -> f64 {
        let (west, north) = (x.floor(), z.floor());
        let blend = |from: f64, to: f64, share| from + (to - from) * ease(share);
        let row = |z| blend(self.at(west as i32, z), self.at(west as i32 + 1, z), x - west);
        blend(row(north as i32), row(north as i32 + 1), z - north)
    }

    /// One round of SplitMix64.
    fn mixed(self, input: u64) -> Self {
        let mut bits = (self.0 ^ input).wrapping_add(0x9e37_79b9_7f4a_7c15);
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ bits >> 31)
    }
}

/// Rises from 0 to 1 as `share` does, and is level before and after.
pub(super) fn ease(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

//! The line that the canyon follows eastwards from X = 0, and the room around it.

use std::f64::consts::TAU;

use super::{noise::Noise, ship::Plan};

/// The wavelength and amplitude of the bends and of the wiggles on them, in units of
/// [`Course::scale`].
const MEANDERS: [(f64, f64); 2] = [(7.5, 0.85), (3.7, 0.08)];
const MEAN_FLOOR: f64 = 64.0;
/// How far the floor rises and falls, in blocks.
const SWELL: f64 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct Course {
    pub noise: Noise,
    /// About the ship's length. Bends, bays and pillars grow with it.
    pub scale: f64,
    /// Nothing stands within this many blocks of the line.
    pub fairway: f64,
    /// How high the walls rise over the floor.
    pub depth: f64,
    phases: [f64; 2],
}

/// Where the line crosses one value of X.
#[derive(Clone, Copy)]
pub(super) struct Station {
    pub z: f64,
    /// The change in Z for each block of X.
    slope: f64,
}

impl Course {
    pub const HIGHEST_FLOOR: f64 = MEAN_FLOOR + SWELL;

    pub fn new(plan: &Plan, seed: u64) -> Self {
        let noise = Noise(seed).fork("course");
        Self {
            noise,
            scale: plan.length.max(1.8 * plan.beam).max(24.0),
            // In a bend, the ends of a ship stand out from the line by a share of its length.
            fairway: plan.beam / 2.0 + 0.11 * plan.length + 3.0,
            depth: (plan.height + 6.0).clamp(20.0, 128.0),
            phases: [0, 1].map(|index| TAU * noise.at(index, 0)),
        }
    }

    pub fn station(&self, x: f64) -> Station {
        let mut station = Station { z: 0.0, slope: 0.0 };
        for ((wavelength, amplitude), phase) in MEANDERS.into_iter().zip(self.phases) {
            let (sin, cos) = libm::sincos(TAU * x / (wavelength * self.scale) + phase);
            station.z += amplitude * self.scale * sin;
            station.slope += amplitude * TAU / wavelength * cos;
        }
        station
    }

    /// The height of the floor, before it is roughened.
    pub fn floor(&self, x: f64) -> f64 {
        MEAN_FLOOR - SWELL * libm::cos(TAU * x / (9.0 * self.scale))
    }
}

impl Station {
    pub fn heading_radians(self) -> f64 {
        -libm::atan(self.slope)
    }

    /// How many blocks of Z make one block square to the line.
    pub fn stretch(self) -> f64 {
        (1.0 + self.slope * self.slope).sqrt()
    }

    /// How far `z` is to starboard of the line, taking the line as straight here.
    pub fn offset(self, z: f64) -> f64 {
        (z - self.z) / self.stretch()
    }
}

use std::collections::VecDeque;

use keel_model::{Pose, Quat, Rotation};

/// A body's latest poses, and those between them.
#[derive(Clone, Debug)]
pub struct PoseTrack {
    /// In order of tick, and never empty.
    samples: VecDeque<(u64, Pose)>,
}

impl PoseTrack {
    /// How many samples it keeps.
    pub const CAPACITY: usize = 32;

    /// A body that is at `pose` at all times. Start a new track at a teleport.
    pub fn new(tick: u64, pose: Pose) -> Self {
        Self { samples: [(tick, pose)].into() }
    }

    /// The tick of the latest sample.
    pub fn latest_tick(&self) -> u64 {
        self.samples.back().map_or(0, |&(tick, _)| tick)
    }

    /// The body moved to `pose` during the tick that ends at `tick`. It was at rest in the ticks
    /// that have no sample. A sample from before the latest is ignored.
    pub fn push(&mut self, tick: u64, pose: Pose) {
        if tick < self.latest_tick() {
            return;
        }
        self.samples.pop_back_if(|(latest, _)| *latest == tick);
        if self.samples.len() == Self::CAPACITY {
            self.samples.pop_front();
        }
        self.samples.push_back((tick, pose));
    }

    /// The pose at a time in ticks. It holds still before the first sample and after the last.
    pub fn at(&self, time: f64) -> Pose {
        let next = self.samples.partition_point(|&(tick, _)| tick as f64 <= time);
        let (_, from) = self.samples[next.saturating_sub(1)];
        match self.samples.get(next) {
            Some(&(tick, to)) if next > 0 && tick as f64 - time < 1.0 => {
                between(&from, &to, 1.0 - (tick as f64 - time)).unwrap_or(to)
            }
            _ => from,
        }
    }
}

/// The pivot goes straight while the body turns steadily on the shortest arc, as in a step.
fn between(from: &Pose, to: &Pose, share: f64) -> Option<Pose> {
    let pivot = to.pivot();
    let start = from.world_from_local(pivot) - pivot;
    let translation = start + (to.translation() - start) * share;

    let [a, b] = [from, to].map(|pose| {
        let Quat { w, x, y, z } = pose.rotation().quat();
        [w, x, y, z]
    });
    let cosine: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
    let angle = cosine.abs().min(1.0).acos();
    // `Rotation::new` normalises, and at tiny angles the sines are the angles.
    let weight = |share: f64| if angle < 1e-6 { share } else { (angle * share).sin() };
    let (of_a, of_b) = (weight(1.0 - share), weight(share).copysign(cosine));
    let [w, x, y, z] = [0, 1, 2, 3].map(|at| a[at] * of_a + b[at] * of_b);
    Pose::new(translation, pivot, Rotation::new(Quat { w, x, y, z }).ok()?).ok()
}

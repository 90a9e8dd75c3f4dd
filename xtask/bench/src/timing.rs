use std::time::{Duration, Instant};

use anyhow::Result;

const ROUND: Duration = Duration::from_millis(8);

/// The median nanoseconds that each contender takes for one of the `operations` in its pass.
/// They take turns, so that a busy moment on the machine falls on all alike.
pub(super) fn race<const N: usize>(
    rounds: u32,
    operations: usize,
    mut passes: [&mut dyn FnMut(); N],
) -> [f64; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (pass, samples) in passes.iter_mut().zip(&mut samples) {
            // The other contender has just had the caches.
            pass();
            let (start, mut count) = (Instant::now(), 0);
            while start.elapsed() < ROUND {
                pass();
                count += operations;
            }
            samples.push(start.elapsed().as_nanos() as f64 / count.max(1) as f64);
        }
    }
    samples.map(median)
}

/// As [`race`], for passes that have to set up or tidy, and so say how long their timed part took.
pub(super) fn race_parts<const N: usize>(
    rounds: u32,
    mut passes: [&mut dyn FnMut() -> Result<Duration>; N],
) -> Result<[f64; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (pass, samples) in passes.iter_mut().zip(&mut samples) {
            pass()?;
            let start = Instant::now();
            while start.elapsed() < ROUND {
                samples.push(pass()?.as_nanos() as f64);
            }
        }
    }
    Ok(samples.map(median))
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

//! The server's resident memory over one life. The pages of its program are left out, as the
//! system drops those at will, which could hide a leak.

use std::{fmt, fs};

use anyhow::{Context, Result, ensure};

/// The allocator's own comings and goings stay under this.
const MOST_GROWTH_MIB: f64 = 2.0;

/// Samples at even intervals, in MiB.
#[derive(Default)]
pub(crate) struct Memory(Vec<f64>);

impl Memory {
    /// A process that has just ended has none.
    pub fn sample(&mut self, process: u32) -> Result<()> {
        let status = fs::read_to_string(format!("/proc/{process}/status"))
            .context("cannot read the server's memory, which needs Linux")?;
        let line = status.lines().find_map(|it| it.strip_prefix("RssAnon:")?.strip_suffix("kB"));
        self.0.extend(line.map(|it| it.trim().parse::<f64>()).transpose()?.map(|it| it / 1024.0));
        Ok(())
    }

    fn medians_of_quarters(&self) -> Option<[f64; 4]> {
        let quarter = Some(self.0.len() / 4).filter(|&it| it > 0)?;
        Some([0, 1, 2, 3].map(|index| {
            let mut samples = self.0[index * quarter..][..quarter].to_vec();
            *samples.select_nth_unstable_by(quarter / 2, f64::total_cmp).1
        }))
    }

    /// Caches may fill in the first quarter.
    pub fn check_flat(&self) -> Result<()> {
        let [_, warm, _, last] = self.medians_of_quarters().context("too few memory samples")?;
        ensure!(last - warm <= MOST_GROWTH_MIB, "memory grew from {warm:.1} to {last:.1} MiB");
        Ok(())
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(medians) = self.medians_of_quarters() else { return write!(f, "no samples") };
        let peak = self.0.iter().copied().fold(0.0, f64::max);
        write!(f, "{medians:.1?} MiB by quarter, peak {peak:.1}")
    }
}

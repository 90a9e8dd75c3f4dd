//! Puts parts back in order, and frames back together.

use std::{collections::BTreeMap, mem};

use super::PART_WEIGHT;
use crate::{Malformed, wire::valid};

/// A status names no more missing parts than this, so that it fits the smallest message.
const MAX_MISSING: u64 = 512;

pub(super) struct Inbox {
    /// The first part that has not come.
    pub expected: u64,
    /// The peer is known to have sent every part before this.
    announced: u64,
    /// Parts after a gap, and whether each ends its frame.
    early: BTreeMap<u64, (Vec<u8>, bool)>,
    early_weight: usize,
    frame: Vec<u8>,
    window: usize,
    max_frame: usize,
}

impl Inbox {
    pub fn new(window: usize, max_frame: usize) -> Self {
        let (early, frame) = Default::default();
        Self { expected: 0, announced: 0, early, early_weight: 0, frame, window, max_frame }
    }

    pub fn announce(&mut self, count: u64) -> Result<(), Malformed> {
        let ahead = count.saturating_sub(self.expected);
        valid(ahead <= (self.window / PART_WEIGHT) as u64, "part number")?;
        self.announced = self.announced.max(count);
        Ok(())
    }

    /// The frames that this part completes.
    pub fn accept(&mut self, number: u64, body: &[u8], is_last: bool) -> Frames {
        self.announce(number.saturating_add(1))?;
        if number < self.expected || self.early.contains_key(&number) {
            return Ok(Vec::new());
        }
        self.early_weight += body.len() + PART_WEIGHT;
        valid(self.early_weight <= self.window, "amount of unacknowledged data")?;
        self.early.insert(number, (body.to_vec(), is_last));

        let mut frames = Vec::new();
        while let Some((body, is_last)) = self.early.remove(&self.expected) {
            self.expected += 1;
            self.early_weight -= body.len() + PART_WEIGHT;
            valid(self.frame.len() + body.len() <= self.max_frame, "frame size")?;
            self.frame.extend(body);
            frames.extend(is_last.then(|| mem::take(&mut self.frame)));
        }
        Ok(frames)
    }

    pub fn has_gap(&self) -> bool {
        self.announced > self.expected
    }

    /// The body of a status that asks for the missing parts.
    pub fn missing(&self) -> Vec<u8> {
        let count = (self.announced - self.expected).min(MAX_MISSING) as usize;
        let mut bits = vec![0; count.div_ceil(8)];
        for bit in (0..count).filter(|&bit| !self.early.contains_key(&(self.expected + bit as u64)))
        {
            bits[bit / 8] |= 1 << (bit % 8);
        }
        bits
    }
}

type Frames = Result<Vec<Vec<u8>>, Malformed>;

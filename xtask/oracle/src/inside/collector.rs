/// A line of the final list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// The effect of this kind, numbered in the order of application.
    Effect(usize),
    /// The action with this label.
    Action(u32),
}

/// The effect collector of one tick. A callback writes to the fields, by kind.
#[derive(Debug, Default)]
pub struct Collector {
    /// Which effects the current step has.
    pub flagged: [bool; 5],
    /// The actions that come before each.
    pub before: [Vec<u32>; 5],
    /// The actions that come after each.
    pub after: [Vec<u32>; 5],
    step: Option<i32>,
    list: Vec<Entry>,
}

impl Collector {
    /// Flushes if `step` is not the current one.
    pub fn advance(&mut self, step: i32) {
        if self.step != Some(step) {
            self.step = Some(step);
            self.flush();
        }
    }

    /// The final list.
    pub fn finish(mut self) -> Vec<Entry> {
        self.flush();
        self.list
    }

    fn flush(&mut self) {
        for kind in 0..5 {
            self.list.extend(self.before[kind].drain(..).map(Entry::Action));
            if std::mem::take(&mut self.flagged[kind]) {
                self.list.push(Entry::Effect(kind));
            }
            self.list.extend(self.after[kind].drain(..).map(Entry::Action));
        }
    }
}

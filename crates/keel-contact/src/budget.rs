use keel_voxel::Unavailable;

/// Amounts of contact work: the most that one query may do, or what it did.
///
/// Counts depend on the inputs and on the hull's edit history, never on the CPU or on what is
/// cached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Work {
    /// Boxes tested, whether bounds in a tree or real ones, and terrain sections looked up.
    pub boxes: usize,
    /// Steps of conservative advancement, which only turning needs.
    pub iterations: usize,
}

impl Work {
    /// No work.
    pub const NONE: Self = Self { boxes: 0, iterations: 0 };
    /// Hundreds of times what a large ship needs beside a wall, and tens of milliseconds at most.
    pub const DEFAULT_BUDGET: Self = Self { boxes: 4_000_000, iterations: 250_000 };
}

/// Why a query has no answer. A step that ends so must not be taken, in whole or in part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// The query reaches terrain that the host cannot show.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    /// It needs more boxes than the budget has.
    #[error("the query needs more box tests than its budget allows")]
    BoxBudget,
    /// It needs more iterations than the budget has.
    #[error("the query needs more iterations than its budget allows")]
    IterationBudget,
}

/// What is left of a budget.
pub(crate) struct Meter(pub Work);

impl Meter {
    #[inline(always)]
    pub fn test_boxes(&mut self, count: usize) -> Result<(), Halt> {
        self.0.boxes = self.0.boxes.checked_sub(count).ok_or(Halt::BoxBudget)?;
        Ok(())
    }

    /// Opening a node tests its sixteen lanes. An exact test of two boxes costs about the same.
    #[inline(always)]
    pub fn open_nodes(&mut self, count: usize) -> Result<(), Halt> {
        self.test_boxes(count * 16)
    }

    #[inline(always)]
    pub fn iterate(&mut self) -> Result<(), Halt> {
        self.0.iterations = self.0.iterations.checked_sub(1).ok_or(Halt::IterationBudget)?;
        Ok(())
    }
}

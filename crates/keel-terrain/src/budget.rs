/// The cells that may still be sampled in this frame.
pub(crate) struct Budget(pub usize);

/// The work does not fit in what is left of this frame. None of it has been done.
#[derive(Clone, Copy)]
pub(crate) struct Spent;

impl Budget {
    #[inline]
    pub fn spend(&mut self, cells: usize) -> Result<(), Spent> {
        self.0 = self.0.checked_sub(cells).ok_or(Spent)?;
        Ok(())
    }
}

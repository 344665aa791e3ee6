//! How building a model keeps within the memory that a load allows.

use crate::error::Result;

/// Is asked before memory is taken, and may refuse.
pub(crate) trait MemoryBudget {
    /// For working memory, which comes back.
    fn borrow(&self, bytes: usize) -> Result<()>;

    /// For memory that stays until the model is built.
    fn keep(&mut self, bytes: usize) -> Result<()>;
}

/// The budget of a model that the host builds itself.
pub(super) struct Unlimited;

impl MemoryBudget for Unlimited {
    fn borrow(&self, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn keep(&mut self, _bytes: usize) -> Result<()> {
        Ok(())
    }
}

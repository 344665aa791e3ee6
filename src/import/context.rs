//! The state that the readers of all formats work with.

use super::budget::Budget;
use super::source::Source;
use crate::error::{ErrorKind, Result, WarningKind};
use crate::model::ModelBuilder;

/// One load in progress: where its files come from, what it may still use, and the model so far.
pub(super) struct Import<'a> {
    pub source: Source<'a>,
    pub budget: Budget,
    pub builder: ModelBuilder,
}

impl Import<'_> {
    /// Reads a file that the model names.
    pub fn read_file(&mut self, name: &str) -> Result<Vec<u8>> {
        self.source.read("", name, &mut self.budget)
    }

    /// Reads a file that is named by another, which lies in `folder`. That is empty or ends in a slash.
    pub fn read_file_in(&mut self, folder: &str, name: &str) -> Result<Vec<u8>> {
        self.source.read(folder, name, &mut self.budget)
    }

    /// Turns an error into a warning and `None`. Only going past a limit stays an error.
    pub fn warn_on_error<T>(&mut self, kind: WarningKind, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.kind() == ErrorKind::Limit => Err(error),
            Err(error) => {
                self.builder.warn(kind, error);
                Ok(None)
            }
        }
    }
}

//! Turns C's constants into Rust's enums. They arrive as integers, since C may pass any value.

use crate::error::{Error, Result};

/// The value that `table` has for `constant`. `prefix` names the family of constants in the error.
pub(crate) fn choose<T: Copy>(constant: u32, prefix: &str, table: &[(u32, T)]) -> Result<T> {
    let found = table.iter().find(|&&(known, _)| known == constant);
    let unknown = || Error::invalid(format_args!("{constant} is none of the {prefix} constants"));
    found.map(|&(_, value)| value).ok_or_else(unknown)
}

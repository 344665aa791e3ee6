//! Checked access to the values of a glTF document.

use crate::error::{At, Error, Result};
use gltf::json::validation::{Checked, USize64};
use serde::Deserialize;
use serde_json::Value;

/// An item of one of the document's arrays, which an error calls `array_name`.
pub(super) fn item<'a, T>(items: &'a [T], index: usize, array_name: &str) -> Result<&'a T> {
    let count = items.len();
    let missing = || Error::invalid(format_args!("{array_name}[{index}] does not exist: there are {count}"));
    items.get(index).ok_or_else(missing)
}

/// The value of an enumerated property, if it is one that glTF defines.
pub(super) fn enum_value<T>(value: Checked<T>, property: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(Error::invalid(format_args!("its {property} is unknown"))),
    }
}

/// A count, length or offset. One that does not fit saturates, and so fails any later check.
pub(super) fn to_usize(value: USize64) -> usize {
    usize::try_from(value.0).unwrap_or(usize::MAX)
}

/// Reads `value` as a `T`, with the path to any fault in the error.
pub(super) fn deserialize<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(Error::invalid)
}

/// An object's extension, if it has it.
pub(super) fn extension<'a, T: Deserialize<'a>>(object: &'a Value, name: &str) -> Result<Option<T>> {
    deserialize(&object["extensions"][name]).at(name)
}

/// The items of an array; none for any other value.
pub(super) fn array_items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// An item of one of the document's arrays, which an error calls `array_name`.
pub(super) fn signed_item<'a, T>(items: &'a [T], index: i64, array_name: &str) -> Result<&'a T> {
    let missing = |_| Error::invalid(format_args!("{array_name}[{index}] does not exist"));
    item(items, usize::try_from(index).map_err(missing)?, array_name)
}

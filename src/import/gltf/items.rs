//! The arrays of a glTF document, typed item by item, so that a damaged item costs only what uses it.

use super::schema::{deserialize, item};
use crate::error::{Error, Result, abridged};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Path, Segment};
use std::cell::Cell;

/// An item with more damaged properties than this is given up.
const MOST_REPAIRS: usize = 16;

pub(super) struct Items<T> {
    /// The array's name in the document.
    name: &'static str,
    items: Vec<Result<T, Damage>>,
}

struct Damage {
    error: Error,
    /// Whether anything has asked for the item, and so has heard of the error.
    is_reported: Cell<bool>,
}

impl<T: DeserializeOwned> Items<T> {
    pub fn parse(root: &Value, name: &'static str) -> Result<Self> {
        let values = match &root[name] {
            Value::Null => &[],
            Value::Array(values) => values.as_slice(),
            // Lua writes an empty array as an empty object.
            Value::Object(properties) if properties.is_empty() => &[],
            _ => return Err(Error::invalid(format_args!("{name}: it is not an array"))),
        };
        let parse_item = |(index, value): (usize, &Value)| {
            let typed = serde_path_to_error::deserialize(value);
            typed.map_err(|fault| Damage {
                error: describe(name, index, &fault),
                is_reported: Cell::new(false),
            })
        };
        Ok(Self { name, items: values.iter().enumerate().map(parse_item).collect() })
    }

    /// Parses items that only affect the look. Their damaged properties are taken out, each with an entry in
    /// `repairs`.
    pub fn parse_repairing(root: &mut Value, name: &'static str, repairs: &mut Vec<Error>) -> Result<Self> {
        let values = root.get_mut(name).and_then(Value::as_array_mut);
        for (index, value) in values.into_iter().flatten().enumerate() {
            for _ in 0..MOST_REPAIRS {
                let Err(fault) = serde_path_to_error::deserialize::<_, T>(&*value) else { break };
                if remove_property(value, fault.path()).is_none() {
                    break;
                }
                repairs.push(describe(name, index, &fault));
            }
        }
        Self::parse(root, name)
    }
}

impl<T> Items<T> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Fails if the item does not exist, or is damaged.
    pub fn get(&self, index: usize) -> Result<&T> {
        match item(&self.items, index, self.name)? {
            Ok(typed) => Ok(typed),
            Err(damage) => {
                damage.is_reported.set(true);
                Err(damage.error.clone())
            }
        }
    }

    /// Fails if any item is damaged.
    pub fn into_intact(self) -> Result<Vec<T>> {
        self.items.into_iter().map(|item| item.map_err(|damage| damage.error)).collect()
    }

    /// What is wrong with the items that nothing has asked for.
    pub fn unused_damage(&self) -> impl Iterator<Item = &Error> {
        let damaged = self.items.iter().filter_map(|item| item.as_ref().err());
        damaged.filter(|damage| !damage.is_reported.get()).map(|damage| &damage.error)
    }
}

/// The items of an optional array that is typed as a whole.
pub(super) fn whole_array<T: DeserializeOwned>(root: &Value, name: &str) -> Result<Vec<T>> {
    let items: Option<Vec<T>> = deserialize(&root[name]).map_err(|error| error.at(name))?;
    Ok(items.unwrap_or_default())
}

fn describe(array: &str, index: usize, fault: &serde_path_to_error::Error<serde_json::Error>) -> Error {
    let is_in_property = fault.path().iter().next().is_some();
    let separator = if is_in_property { "." } else { ": " };
    Error::invalid(abridged(format_args!("{array}[{index}]{separator}{fault}")))
}

/// Takes out the innermost property on `path`, and returns its value.
fn remove_property(item: &mut Value, path: &Path) -> Option<Value> {
    let mut keys = Vec::new();
    for segment in path {
        let Segment::Map { key } = segment else { break };
        keys.push(key);
    }

    let last = keys.pop()?;
    let mut object = item;
    for key in keys {
        object = object.get_mut(key)?;
    }
    object.as_object_mut()?.remove(last)
}

//! The arrays of a glTF document. Each item is parsed by itself, so that a damaged one costs only what uses it.

use super::cleaning::clean_value;
use super::schema::item;
use crate::error::{Error, Result, abridged};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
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
        Ok(Self {
            name,
            items: values.iter().enumerate().map(|(index, value)| parse_item(name, index, value)).collect(),
        })
    }

    /// Parses an array straight from its text, which is several times quicker for the long ones. Only an item that needs
    /// [cleaning](super::cleaning) goes through a `Value`.
    pub fn parse_text(array: Option<&RawValue>, name: &'static str, null_count: &mut usize) -> Result<Self> {
        let Ok(texts) = serde_json::from_str::<Vec<&RawValue>>(array.map_or("[]", RawValue::get)) else {
            return Self::parse(&json!({name: to_value(array)?}), name);
        };
        let mut items = Vec::with_capacity(texts.len());
        for (index, text) in texts.into_iter().enumerate() {
            items.push(match serde_json::from_str(text.get()) {
                Ok(typed) => Ok(typed),
                Err(_) => {
                    let mut value = to_value(Some(text))?;
                    *null_count += clean_value(&mut value);
                    parse_item(name, index, &value)
                }
            });
        }
        Ok(Self { name, items })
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

    pub fn intact(&self) -> impl Iterator<Item = &T> {
        self.items.iter().flatten()
    }

    pub fn intact_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut().flatten()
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

fn parse_item<T: DeserializeOwned>(name: &str, index: usize, value: &Value) -> Result<T, Damage> {
    let damage = |fault| Damage { error: describe(name, index, &fault), is_reported: Cell::new(false) };
    serde_path_to_error::deserialize(value).map_err(damage)
}

pub(super) fn to_value(text: Option<&RawValue>) -> Result<Value> {
    serde_json::from_str(text.map_or("null", RawValue::get)).map_err(Error::invalid)
}

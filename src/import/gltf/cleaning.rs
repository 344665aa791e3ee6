//! Rewrites what exporters put into glTF's JSON into the forms that the schema crate reads.

use serde_json::{Map, Value};

/// Lists in which a null is no more than a gap.
const LIST_PROPERTIES: [&str; 6] =
    ["channels", "children", "extensionsRequired", "extensionsUsed", "nodes", "primitives"];

/// Optional arrays of numbers, in which JavaScript writes null for NaN.
const VECTOR_PROPERTIES: [&str; 5] = ["matrix", "rotation", "scale", "translation", "weights"];

/// Properties that rigl never reads, and whose damage must therefore cost nothing.
const UNREAD_PROPERTIES: [&str; 5] = ["camera", "max", "min", "skeleton", "mimeType"];

/// Properties that old VRM exporters set to -1 for "none".
const INDEX_PROPERTIES: [&str; 11] = [
    "bufferView",
    "byteStride",
    "indices",
    "inverseBindMatrices",
    "material",
    "mesh",
    "mode",
    "sampler",
    "skin",
    "source",
    "target",
];

/// Whole floats up to this size are read as integers.
const LARGEST_INTEGER: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// Cleans a whole document. Returns how many nulls it took out, apart from those of extensions, which may allow them.
pub(super) fn clean(root: &mut Value) -> usize {
    let Some(properties) = root.as_object_mut() else { return 0 };
    let mut null_count = remove_nulls(properties);
    for (name, value) in properties {
        // Here `nodes` is numbered, so only the lists of names may lose their gaps.
        if name.starts_with("extensions") {
            null_count += remove_gaps(name, value);
        }
        null_count += clean_property(name, value);
    }
    null_count
}

/// The parser's limit on nesting bounds the recursion.
fn clean_value(value: &mut Value) -> usize {
    let mut null_count = 0;
    match value {
        Value::Number(number) if number.is_f64() => {
            let float = number.as_f64().unwrap_or_default();
            if float.fract() == 0.0 && float.abs() <= LARGEST_INTEGER {
                *number = (float as i64).into();
            }
        }
        Value::Array(items) => {
            for item in items {
                null_count += clean_value(item);
            }
        }
        Value::Object(properties) => {
            null_count += remove_nulls(properties);
            for (name, value) in properties.iter_mut() {
                null_count += remove_gaps(name, value);
                null_count += clean_property(name, value);
            }
            properties.retain(|name, value| !is_unusable(name, value));
        }
        _ => {}
    }
    null_count
}

fn clean_property(name: &str, value: &mut Value) -> usize {
    match name {
        "extras" => 0,
        "extensions" => {
            clean_value(value);
            0
        }
        _ => clean_value(value),
    }
}

/// Takes out the properties that are null, or are vectors with a null, and returns how many there were.
fn remove_nulls(properties: &mut Map<String, Value>) -> usize {
    let has_null = |value: &Value| value.as_array().is_some_and(|items| items.contains(&Value::Null));
    let is_damaged = |name: &str, value: &Value| match name {
        "extras" => false,
        _ => value.is_null() || (VECTOR_PROPERTIES.contains(&name) && has_null(value)),
    };
    let count = properties.len();
    properties.retain(|name, value| !is_damaged(name, value));
    count - properties.len()
}

/// Takes the nulls out of a list, and returns how many there were.
fn remove_gaps(name: &str, value: &mut Value) -> usize {
    let Some(items) = value.as_array_mut().filter(|_| LIST_PROPERTIES.contains(&name)) else { return 0 };
    let count = items.len();
    items.retain(|item| !item.is_null());
    count - items.len()
}

fn is_unusable(name: &str, value: &Value) -> bool {
    match name {
        // `extras` may be of any type, and Lua and PHP write an empty object as an empty array.
        "extras" | "extensions" => !value.is_object(),
        "name" => !value.is_string(),
        _ if value.as_i64() == Some(-1) => {
            let is_attribute = name.starts_with(|letter: char| letter.is_ascii_uppercase());
            is_attribute || INDEX_PROPERTIES.contains(&name) || UNREAD_PROPERTIES.contains(&name)
        }
        _ => UNREAD_PROPERTIES.contains(&name),
    }
}

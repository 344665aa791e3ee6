//! Rewrites what exporters put into glTF's JSON into the forms that the parser and the schema crate take.

use crate::error::Error;
use serde_json::{Map, Value, json};

/// Lists in which a null is no more than a gap.
const LIST_PROPERTIES: [&str; 6] =
    ["channels", "children", "extensionsRequired", "extensionsUsed", "nodes", "primitives"];
/// Optional arrays of numbers, in which JavaScript writes null for NaN.
const VECTOR_PROPERTIES: [&str; 5] = ["matrix", "rotation", "scale", "translation", "weights"];
/// Properties that rigl never reads, and whose damage must therefore cost nothing.
const UNREAD_PROPERTIES: [&str; 5] = ["camera", "max", "min", "skeleton", "mimeType"];
/// Whole floats up to this size are read as integers.
const LARGEST_INTEGER: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
const NOT_FINITE: [&str; 4] = ["-Infinity", "Infinity", "-NaN", "NaN"];
/// The properties of a node's transform, with their lengths.
const TRANSFORM_PROPERTIES: [(&str, usize); 4] =
    [("matrix", 16), ("rotation", 4), ("scale", 3), ("translation", 3)];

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
pub(super) fn clean_value(value: &mut Value) -> usize {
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

/// The same text with a null for each number that is not finite, and a replacement character for each escape of half
/// a surrogate pair. Lines keep their numbers.
pub(super) fn with_plain_tokens(json: &str) -> String {
    if !["NaN", "Infinity", "\\u"].iter().any(|word| json.contains(word)) {
        return json.into();
    }
    let mut plain = String::with_capacity(json.len());
    let mut rest = json;
    let mut is_in_string = false;
    while let Some(start) = rest.find(['"', '\\', '-', 'I', 'N']) {
        plain.push_str(&rest[..start]);
        rest = &rest[start..];

        let not_finite = NOT_FINITE.iter().find(|word| !is_in_string && rest.starts_with(*word));
        let (token, length) = match (not_finite, escaped_unit(rest)) {
            (Some(word), _) => ("null", word.len()),
            (_, Some(0xd800..0xdc00)) if matches!(escaped_unit(&rest[6..]), Some(0xdc00..0xe000)) => {
                (&rest[..12], 12)
            }
            (_, Some(0xd800..0xe000)) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\"") || rest.starts_with("\\\\") => (&rest[..2], 2),
            _ => (&rest[..1], 1),
        };
        is_in_string ^= token == "\"";
        plain.push_str(token);
        rest = &rest[length..];
    }
    plain + rest
}

/// The UTF-16 unit of a `\u` escape at the start of `text`.
fn escaped_unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}

/// Returns what was taken out.
pub(super) fn repair_nodes_and_meshes(root: &mut Value) -> Vec<Error> {
    let mut repairs = Vec::new();
    for (index, node) in fill_gaps(root, "nodes").iter_mut().enumerate() {
        for (name, length) in TRANSFORM_PROPERTIES {
            if remove_unless(node, name, |value| is_vector(value, length)) {
                repairs.push(Error::invalid(format_args!(
                    "nodes[{index}].{name}: it is not {length} finite numbers"
                )));
            }
        }
    }

    for (index, mesh) in fill_gaps(root, "meshes").iter_mut().enumerate() {
        insert_if_missing(mesh, "primitives", json!([]));
        for primitive in fill_gaps(mesh, "primitives") {
            insert_if_missing(primitive, "attributes", json!({}));
            fill_gaps(primitive, "targets");
            if remove_unless(primitive, "material", Value::is_u64) {
                repairs.push(Error::invalid(format_args!(
                    "meshes[{index}]: a primitive's material is no index"
                )));
            }
        }
    }
    repairs
}

/// Makes each null in an array an empty object, so that the others keep their numbers. Returns the items.
fn fill_gaps<'a>(parent: &'a mut Value, name: &str) -> &'a mut [Value] {
    let items = parent.get_mut(name).and_then(Value::as_array_mut).map(Vec::as_mut_slice).unwrap_or_default();
    for item in items.iter_mut().filter(|item| item.is_null()) {
        *item = json!({});
    }
    items
}

/// Returns whether the property was there, and damaged.
fn remove_unless(object: &mut Value, name: &str, is_intact: impl Fn(&Value) -> bool) -> bool {
    let is_damaged = object.get(name).is_some_and(|value| !is_intact(value));
    if is_damaged && let Some(properties) = object.as_object_mut() {
        properties.remove(name);
    }
    is_damaged
}

fn insert_if_missing(object: &mut Value, name: &str, value: Value) {
    if let Some(properties) = object.as_object_mut() {
        properties.entry(name).or_insert(value);
    }
}

fn is_vector(value: &Value, length: usize) -> bool {
    let is_finite = |item: &Value| item.as_f64().is_some_and(|number| (number as f32).is_finite());
    value.as_array().is_some_and(|items| items.len() == length && items.iter().all(is_finite))
}

//! Takes the damaged optional properties out of nodes and meshes, which would otherwise fail as a whole.

use crate::error::Error;
use serde_json::{Value, json};

/// The properties of a node's transform, with their lengths.
const TRANSFORM_PROPERTIES: [(&str, usize); 4] =
    [("matrix", 16), ("rotation", 4), ("scale", 3), ("translation", 3)];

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

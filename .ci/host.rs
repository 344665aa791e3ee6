//! What only a build with no features shows: `.ci/package` runs this against the packaged library.

use rigl::{ErrorKind, LoadOptions, Model};

const DRACO: &str = r#"{
    "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
    "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3}],
    "meshes": [{"primitives": [{
        "attributes": {"POSITION": 0},
        "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    }]}]
}"#;

fn main() {
    let loaded = Model::from_bytes("a.gltf", DRACO.as_bytes(), &LoadOptions::default(), |_| Ok(Vec::new()));
    let error = loaded.expect_err("Draco is off by default");
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("feature `draco`"), "{error}");
    println!("the packaged library works in a host");
}

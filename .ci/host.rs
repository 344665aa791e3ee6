//! What only a build with no features shows: `.ci/package` runs this against the packaged library.

use rigl::{ErrorKind, LoadOptions, Model, Result};

const DRACO: &str = r#"{
    "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
    "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3}],
    "meshes": [{"primitives": [{
        "attributes": {"POSITION": 0},
        "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    }]}]
}"#;

/// The image is the twelve bytes that start every KTX2 file.
const KTX2: &str = r#"{
    "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
    "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"extensions": {"KHR_texture_basisu": {"source": 0}}}],
    "images": [{"uri": "data:image/ktx2;base64,q0tUWCAyMLsNChoK"}]
}"#;

const FBX: &str = "; FBX 7.4.0 project file\nObjects: {\n}\n";

fn load(name: &str, text: &str) -> Result<Model> {
    Model::from_bytes(name, text.as_bytes(), &LoadOptions::default(), |_| Ok(Vec::new()))
}

fn main() {
    for (name, text, feature) in [("a.gltf", DRACO, "feature `draco`"), ("a.fbx", FBX, "feature `fbx`")] {
        let error = load(name, text).expect_err(feature);
        assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains(feature), "{error}");
    }

    // A texture that cannot be read costs the model only that texture.
    let model = load("a.gltf", KTX2).expect("the mesh loads");
    let warnings = model.warnings();
    assert!(warnings.iter().any(|warning| warning.to_string().contains("feature `ktx2`")), "{warnings:?}");
    println!("the packaged library works in a host");
}

//! Damaged files get an error with the file, the place and the cause.

use crate::support::gltf::*;
use crate::support::loading::*;
use crate::support::samples::*;
use crate::support::*;

#[test]
fn damage_is_named_with_its_place() {
    for (pointer, value, words) in [
        ("/nodes/2", json!({"children": [1]}), &["nodes[1]", "cycle"][..]),
        ("/nodes/1/children/0", json!(9), &["nodes[1].children", "nodes[9] does not exist"]),
        ("/nodes/0/mesh", json!(3), &["nodes[0]", "meshes[3] does not exist"]),
        ("/nodes/0/skin", json!("first"), &["nodes[0].skin", "invalid type"]),
        ("/skins/0/joints", json!([1]), &["primitives[0]", "vertex 1 follows joint 1"]),
        (
            "/skins/0",
            json!({"joints": [1, 2], "inverseBindMatrices": 0}),
            &["skins[0]", "3 components instead of 16"],
        ),
        ("/accessors/0/count", json!(4), &["POSITION", "accessors[0]", "run past"]),
        ("/accessors/2/count", json!(2), &["2 values in WEIGHTS_0"]),
        ("/accessors/4/count", json!(1), &["animations[0].channels[0]", "need 2 values"]),
        ("/accessors/0/componentType", json!(7), &["accessors[0]", "componentType"]),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), &["bufferViews[0]", "run past"]),
        ("/asset/version", json!("3.0"), &["only glTF 2"]),
        (
            "/meshes/0/primitives/0/attributes",
            json!({"POSITION": 0, "WEIGHTS_0": 2}),
            &["primitives[0]", "pairs"],
        ),
        (
            "/nodes",
            json!([{"scale": [1e30, 1, 1], "children": [1]}, {"scale": [1e30, 1, 1]}]),
            &["nodes[1]", "float"],
        ),
    ] {
        let mut file = Gltf::skinned();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_fails(file.load(), ErrorKind::Invalid, &[&["test.glb"], words].concat());
    }
    let mut file = Gltf::triangle();
    file.json["extensionsRequired"] = json!(["VENDOR_secret"]);
    assert_fails(file.load(), ErrorKind::Unsupported, &["VENDOR_secret"]);
    assert_fails(load_bytes("a.gltf", b"{\n \"asset\": }"), ErrorKind::Invalid, &["a.gltf", "line 2"]);
    assert_fails(load_bytes("a.gltf", &b"[".repeat(100_000)), ErrorKind::Invalid, &["recursion limit"]);
    assert_fails(Model::load("no/such.glb"), ErrorKind::Io, &["no/such.glb"]);
}

#[test]
fn limits_are_stated_and_adjustable() {
    let mut file = Gltf::skinned();
    file.textured(&encoded_image(RED, 200, image::ImageFormat::Png));
    let load = |change: fn(&mut Limits)| {
        let mut options = LoadOptions::default();
        change(&mut options.limits);
        Model::from_bytes("big.glb", &file.glb(), &options, |_| unreachable!())
    };
    load(|limits| (limits.vertices, limits.indices, limits.image_size) = (3, 3, 200)).unwrap();
    assert_fails(
        load(|limits| limits.vertices = 2),
        ErrorKind::Limit,
        &["big.glb", "3 is past the limit of 2", "Limits::vertices"],
    );
    assert_fails(load(|limits| limits.indices = 2), ErrorKind::Limit, &["Limits::indices"]);
    assert_fails(load(|limits| limits.objects = 2), ErrorKind::Limit, &["Limits::objects"]);
    assert_fails(load(|limits| limits.image_size = 199), ErrorKind::Limit, &["images[0]", "200x200"]);
    assert_fails(
        load(|limits| limits.decoded_bytes = 100_000),
        ErrorKind::Limit,
        &["images[0]", "Limits::decoded_bytes"],
    );
    file.json["accessors"][3] = json!({"componentType": 5126, "type": "SCALAR", "count": 1u64 << 60});
    assert_fails(file.load(), ErrorKind::Limit, &["accessors[3]"]);
}

#[test]
fn external_files_must_lie_under_the_root() {
    let (file, top) = (Gltf::triangle(), tempfile::tempdir().unwrap());
    let (inner, outside) = (top.path().join("model"), top.path().join("outside.bin"));
    std::fs::create_dir(&inner).unwrap();
    std::fs::write(&outside, &file.binary).unwrap();
    let load = |uri: &str, wide: bool| {
        let mut options = LoadOptions::default();
        options.root = wide.then(|| top.path().into());
        std::fs::write(inner.join("a.gltf"), file.text(Some(uri))).unwrap();
        Model::load_with(inner.join("a.gltf"), &options)
    };
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, inner.join("link.bin")).unwrap();
    for uri in ["../outside.bin", "%2e%2e\\outside.bin", outside.to_str().unwrap()]
        .into_iter()
        .chain(cfg!(unix).then_some("link.bin"))
    {
        assert_fails(load(uri, false), ErrorKind::Io, &["a.gltf", "buffers[0]", "outside", "--root"]);
        assert_eq!(load(uri, true).unwrap().batches().len(), 1);
    }
    assert_fails(load("https://example.invalid/a.bin", true), ErrorKind::Io, &["never URLs"]);
    assert_fails(load(".", true), ErrorKind::Io, &["not a regular file"]);
}

#[test]
fn a_very_deep_hierarchy_needs_no_stack() {
    let mut file = Gltf::triangle();
    let chain = (1..=50_000).map(|child| json!({"children": [child], "translation": [0, 0, 1]}));
    file.json["nodes"] = chain.chain([json!({"mesh": 0})]).collect();
    assert_eq!(file.positions(None)[0], Vec3::Z * 50_000.0);
}

#[test]
fn a_fan_of_many_triangles_around_one_vertex_loads() {
    let mut file = Gltf::triangle();
    let rim = (0..200_000).map(|step| Vec2::from_angle(step as f32 * 3e-5).extend(0.0));
    file.attribute("POSITION", &Vec::from_iter([Vec3::ZERO].into_iter().chain(rim)));
    file.primitive()["mode"] = 6.into();
    assert_eq!(file.load().unwrap().batches().next().unwrap().indices().len(), 3 * 199_999);
}

#[test]
fn every_truncation_is_refused() {
    for mut file in gltf_samples() {
        // The last bytes must be geometry, since a model survives the loss of an image.
        file.attribute("POSITION", &TRIANGLE);
        file.primitive().as_object_mut().unwrap().remove("extensions");
        let whole = file.glb();
        assert!(survives("whole.glb", &whole));
        let json_end = whole.len() - file.binary.len() - 8;

        for length in 0..whole.len() {
            let mut bytes = whole[..length].to_vec();
            assert!(!survives("cut.glb", &bytes));

            // The header and the chunk that was cut now give the lengths that they have.
            let chunk_start = if length <= json_end { 12 } else { json_end };
            for (place, size) in [(8, length), (chunk_start, length.saturating_sub(chunk_start + 8))] {
                if let Some(field) = bytes.get_mut(place..place + 4) {
                    field.copy_from_slice(&(size as u32).to_le_bytes());
                }
            }
            assert!(!survives("patched.glb", &bytes), "{length} of {} bytes", whole.len());
        }

        // So do the buffer and its last view.
        let last_view = file.json["bufferViews"].as_array().unwrap().len() - 1;
        let view_start = file.binary.len() - size_of_val(&TRIANGLE);
        while file.binary.pop().is_some() {
            file.json["buffers"][0]["byteLength"] = file.binary.len().into();
            assert!(!survives("buffer.gltf", file.text(None).as_bytes()));
            file.json["bufferViews"][last_view]["byteLength"] =
                file.binary.len().saturating_sub(view_start).into();
            assert!(!survives("view.gltf", file.text(None).as_bytes()));
        }
    }
}

#[test]
fn the_first_version_of_gltf_is_refused_by_its_name() {
    let mut binary = Gltf::triangle().glb();
    binary[4] = 1;
    for (name, bytes) in [
        ("a.gltf", &br#"{"asset": {"version": "1.0"}}"#[..]),
        ("a.gltf", br#"{"meshes": {}}"#),
        ("a.glb", &binary),
    ] {
        assert_fails(load_bytes(name, bytes), ErrorKind::Unsupported, &["glTF 1"]);
    }
}

#[test]
fn no_markup_hides_the_depth_or_the_entities_of_xml() {
    for start in ["", "<?note <!-- ?>", "<?note <![CDATA[ ?>"] {
        let deep = format!("{start}<X3D><Scene>{}", "<Group>".repeat(50_000));
        assert_fails(load_bytes("a.x3d", deep.as_bytes()), ErrorKind::Invalid, &["nest"]);

        let entities: String = (0..30).map(|n| format!("<!ENTITY e{} '&e{n};&e{n};'>", n + 1)).collect();
        let wide = format!(
            "{start}<!DOCTYPE X3D [<!ENTITY e0 'a'>{entities}]><X3D><Scene><Group DEF='&e30;'/></Scene></X3D>"
        );
        survives("a.x3d", wide.as_bytes());
    }
}

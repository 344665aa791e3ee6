//! Damaged files get an error with the file, the place and the cause.

use crate::gltf::{draco_triangle, meshopt_triangle};
use crate::support::gltf::*;
use crate::support::*;
use fastrand::Rng;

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
        ("/asset/version", json!("1.0"), &["only glTF 2"]),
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
fn copies_that_a_small_file_asks_for_count_against_the_limits() {
    let mut file = Gltf::triangle();
    let zeros = file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 3000}));
    file.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": zeros}}});
    assert!(survives("copies.glb", &file.glb()));
    file.primitive()["targets"] = vec![json!({"POSITION": 0}); 3000].into();
    assert!(!survives("copies.glb", &file.glb()));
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

/// Whatever loads must also pose; whatever fails must name the file. Returns whether it loaded.
pub fn survives(name: &str, bytes: &[u8]) -> bool {
    let mut options = LoadOptions::default();
    (options.limits.decoded_bytes, options.limits.vertices, options.limits.indices) =
        (1 << 24, 100_000, 100_000);
    match Model::from_bytes(name, bytes, &options, |_| Err(std::io::ErrorKind::NotFound.into())) {
        Ok(model) => {
            let (mut scene, id) =
                if model.clips().is_empty() { scene_of(&model) } else { scene_at(&model, 0.5) };
            assert_eq!(scene.instance_mut(id).unwrap().deformed().unwrap().len(), model.batches().len());
            true
        }
        Err(error) => {
            assert!(error.to_string().starts_with(name), "{error}");
            false
        }
    }
}

fn samples() -> [Gltf; 3] {
    let mut textured = Gltf::skinned();
    textured.textured(&encoded_image(RED, 2, image::ImageFormat::Png));
    [textured, meshopt_triangle(), draco_triangle()]
}

#[test]
fn every_truncation_is_refused() {
    for bytes in samples().map(|file| file.glb()) {
        for length in 0..bytes.len() {
            assert!(!survives("cut.glb", &bytes[..length]));
        }
    }
}

#[test]
fn mutated_bytes_and_values_never_panic() {
    let rng = &mut Rng::with_seed(13);
    let hostile = [
        json!(0),
        json!(1),
        json!(2),
        json!(-1),
        json!(u32::MAX),
        json!(u64::MAX),
        json!(1e39),
        json!(null),
        json!([]),
        json!({}),
        json!(""),
    ];
    let mut outcomes = [0; 2];
    for _ in 0..1500 {
        for mut file in samples() {
            let mut value = &mut file.json;
            while rng.u8(..12) > 0
                && (value.as_array().is_some_and(|a| !a.is_empty())
                    || value.as_object().is_some_and(|o| !o.is_empty()))
            {
                value = match value {
                    Value::Array(items) => rng.choice(items.iter_mut()).unwrap(),
                    other => rng.choice(other.as_object_mut().unwrap().values_mut()).unwrap(),
                };
            }
            if rng.bool() {
                *value = rng.choice(&hostile).unwrap().clone();
            }
            let length = file.binary.len();
            for _ in 0..rng.usize(..4) {
                file.binary[rng.usize(..length)] = rng.u8(..);
            }
            outcomes[usize::from(survives("mutant.glb", &file.glb()))] += 1;
        }
    }
    assert!(outcomes[0] > 500 && outcomes[1] > 500, "{outcomes:?}");
}

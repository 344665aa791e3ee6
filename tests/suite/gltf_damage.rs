//! Valid glTF always loads, and damage to what is optional or unused costs only that.

use crate::support::gltf::*;
use crate::support::*;

/// The file must pose as the intact one does. Returns its warnings.
#[track_caller]
fn warnings_of(change: impl FnOnce(&mut Gltf)) -> String {
    let mut file = Gltf::skinned();
    change(&mut file);
    assert_eq!(file.positions(Some(0.5)), Gltf::skinned().positions(Some(0.5)));
    Vec::from_iter(file.load().unwrap().warnings().iter().map(Warning::to_string)).join("\n")
}

#[track_caller]
fn assert_warns(words: &str, change: impl FnOnce(&mut Gltf)) {
    let warnings = warnings_of(change);
    assert!(warnings.contains(words), "{words:?} is not in: {warnings}");
}

fn write_integers_as_floats(value: &mut Value) {
    match value {
        Value::Number(number) => *value = json!(number.as_f64()),
        Value::Array(items) => items.iter_mut().for_each(write_integers_as_floats),
        Value::Object(properties) => properties.values_mut().for_each(write_integers_as_floats),
        _ => {}
    }
}

fn add_channel(file: &mut Gltf, times: &[f32], keys: &[Vec3]) {
    let sampler = json!({"input": file.floats(times), "output": file.floats(keys)});
    let animation = &mut file.json["animations"][0];
    animation["samplers"].as_array_mut().unwrap().push(sampler);
    animation["channels"]
        .as_array_mut()
        .unwrap()
        .push(json!({"sampler": 1, "target": {"node": 1, "path": "scale"}}));
}

#[test]
fn valid_files_load_without_a_warning() {
    assert_eq!(warnings_of(|file| write_integers_as_floats(&mut file.json)), "");
    assert_eq!(warnings_of(|file| file.json["asset"] = json!({"version": "2.1", "minVersion": "2.0"})), "");
    for extras in [json!("text"), json!([1, null]), json!(2.5), json!(true), json!({"targetNames": 7})] {
        let everywhere = |file: &mut Gltf| {
            for place in ["", "/asset", "/nodes/0", "/meshes/0", "/meshes/0/primitives/0", "/animations/0"] {
                file.json.pointer_mut(place).unwrap()["extras"] = extras.clone();
            }
        };
        assert_eq!(warnings_of(everywhere), "");
    }
}

#[test]
fn a_later_minimum_version_is_refused() {
    for needed in [json!("2.1"), json!("2.1.0"), json!(2.1)] {
        let mut file = Gltf::triangle();
        file.json["asset"] = json!({"version": "2.1", "minVersion": needed});
        assert_fails(file.load(), ErrorKind::Unsupported, &["test.glb", "minVersion", "2.1"]);
    }
}

#[test]
fn a_null_is_an_absent_property() {
    assert_warns("null", |file| {
        file.json["materials"] = Value::Null;
        file.json["nodes"][1]["rotation"] = json!([null, null, null, null]);
        file.json["nodes"][2]["children"] = json!([null]);
        file.primitive()["indices"] = Value::Null;
    });
}

#[test]
fn a_damaged_channel_is_left_out() {
    assert_warns("channels[1]", |file| add_channel(file, &[], &[]));
    assert_warns("channels[1]", |file| add_channel(file, &[0.0], &[Vec3::NAN]));
    assert_warns("channels[1]", |file| add_channel(file, &[f32::NAN], &[Vec3::ONE]));
    assert_warns("channels[1]", |file| {
        add_channel(file, &[0.0], &[Vec3::ZERO]);
        file.json["animations"][0]["channels"][1]["sampler"] = 9.into();
    });
    warnings_of(|file| _ = file.push("animations", json!({"name": "empty"})));
}

#[test]
fn damage_to_the_look_costs_the_look() {
    let with_material = |material: Value| {
        move |file: &mut Gltf| file.primitive()["material"] = file.push("materials", material).into()
    };
    assert_warns(
        "textures[4]",
        with_material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 4}}})),
    );
    assert_warns("emissiveFactor", with_material(json!({"emissiveFactor": "red"})));
    assert_warns("materials[3]", |file| file.primitive()["material"] = 3.into());
    assert_warns("TEXCOORD_0", |file| file.primitive()["attributes"]["TEXCOORD_0"] = 99.into());
}

#[test]
fn damage_to_what_nothing_uses_costs_nothing() {
    assert_warns("accessors[5]", |file| _ = file.push("accessors", json!({"count": "many"})));
    assert_warns("meshes[1]", |file| _ = file.push("meshes", json!({"primitives": 3})));
    assert_warns("skins[0]", |file| {
        let unused = file.push("nodes", json!({"scale": [0, 0, 0]}));
        let matrices = file.floats(&[Mat4::IDENTITY, Mat4::IDENTITY, Mat4::NAN]);
        file.json["skins"][0] = json!({"joints": [1, 2, unused], "inverseBindMatrices": matrices});
    });
    assert_warns("scenes[0] is shown", |file| file.json["scene"] = file.push("scenes", json!({})).into());
}

#[test]
fn a_weight_or_an_offset_that_is_not_finite_counts_as_zero() {
    assert_warns("weight", |file| {
        file.attribute("WEIGHTS_0", &[vec4(1.0, f32::NAN, 0.0, 0.0), vec4(0.5, 0.5, 0.0, 0.0), Vec4::Y]);
    });
    assert_warns("not finite", |file| {
        file.primitive()["targets"] =
            json!([{"POSITION": file.floats(&[Vec3::NAN, Vec3::ZERO, Vec3::ZERO])}]);
        file.json["meshes"][0]["weights"] = json!([1]);
    });
}

#[test]
fn specular_glossiness_gives_way_to_its_fallback_or_is_converted() -> Result<()> {
    let gold = json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1.0, 0.766, 0.336], "glossinessFactor": 0.75});
    let mut file = Gltf::triangle();
    file.primitive()["material"] = 0.into();
    file.json["materials"] =
        json!([{"name": "gold", "extensions": {"KHR_materials_pbrSpecularGlossiness": gold}}]);
    let converted = file.load()?.material("gold")?.clone();
    assert_near(converted.base_color.truncate(), vec3(1.0, 0.766, 0.336), 1e-3);
    assert!(converted.metallic > 0.999 && converted.roughness == 0.25, "{converted:?}");

    file.json["materials"][0]["pbrMetallicRoughness"] =
        json!({"baseColorFactor": [0, 1, 0, 1], "metallicFactor": 0.5});
    let fallback = file.load()?.material("gold")?.clone();
    assert_eq!((fallback.base_color, fallback.metallic), (vec4(0.0, 1.0, 0.0, 1.0), 0.5));
    Ok(())
}

#[test]
fn damaged_transforms_and_empty_things_are_left_out() {
    for damage in [json!([]), json!(["NaN", 0, 0]), json!([1e39, 0, 0])] {
        assert_warns("nodes[3].translation", |file| _ = file.push("nodes", json!({"translation": damage})));
    }
    assert_warns("material", |file| file.primitive()["material"] = (-2).into());
    assert_warns("channels[1]", |file| add_channel(file, &[0.0], &[]));
    assert_warns("POSITION", |file| {
        file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(json!({}));
    });
    warnings_of(|file| {
        file.push("nodes", Value::Null);
        file.primitive()["targets"] = json!([null]);
        file.json["textures"] = json!({});
    });
}

#[test]
fn the_tokens_of_python_and_javascript_are_read() -> Result<()> {
    let odd = r#""extras":{"a":NaN,"b":[-Infinity],"c":"\\"},"name":"NaN \"\ud83d\ude00\ud83d","mesh":0"#;
    let text = Gltf::triangle().text(None).replace(r#""mesh":0"#, odd);
    assert_eq!(load_bytes("a.gltf", text.as_bytes())?.joints().name(0)?, "NaN \"\u{1f600}\u{fffd}");
    Ok(())
}

#[test]
fn a_fault_that_repeats_gives_few_and_short_warnings() -> Result<()> {
    let mut file = Gltf::triangle();
    let damaged = file.push("accessors", json!({"count": "x".repeat(9000)}));
    file.primitive()["targets"] = vec![json!({"POSITION": damaged}); 900].into();
    let model = file.load()?;
    assert_eq!(model.warnings().len(), 201);
    assert!(model.warnings().iter().all(|warning| warning.to_string().len() < 600));
    Ok(())
}

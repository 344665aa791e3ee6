//! glTF files as exporters write them.

use crate::support::gltf::*;
use crate::support::samples::*;
use crate::support::*;

use image::ImageFormat;

const LIFTED: [Vec3; 3] = [Vec3::ZERO, vec3(1.0, 1.0, 0.0), vec3(0.0, 3.0, 0.0)];

#[track_caller]
fn assert_lifts(model: Result<Model>, expected: [Vec3; 3]) {
    let (mut scene, id) = scene_at(&model.unwrap(), 1.0);
    assert_deforms_to(&mut scene, id, &expected, &[]);
}

#[test]
fn every_container_gives_the_same_model() {
    let (file, folder) = (Gltf::skinned(), tempfile::tempdir().unwrap());
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(file.text(None).encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let mut extra_chunk = [&file.glb()[..], &[4, 0, 0, 0], b"XTRA", b"1234"].concat();
    let length = extra_chunk.len() as u32;
    extra_chunk[8..12].copy_from_slice(&length.to_le_bytes());
    std::fs::create_dir(folder.path().join("data")).unwrap();
    std::fs::write(folder.path().join("data/é 1.bin"), &file.binary).unwrap();
    for (name, bytes) in [
        ("a.glb", file.glb()),
        ("a.vrm", extra_chunk),
        ("bom.GLTF", format!("\u{feff}{}\r\n", file.text(None)).into()),
        ("utf16.gltf", utf16),
        ("escaped.gltf", file.text(Some("data/%C3%A9%201.bin")).into()),
        ("windows.gltf", file.text(Some(".\\data\\é 1.bin")).into()),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        assert_lifts(Model::load(folder.path().join(name)), LIFTED);
    }
}

#[test]
fn a_resolver_supplies_the_files_of_an_asset_pack() {
    let file = Gltf::skinned();
    let resolve = |name: &str| {
        if name == "../pack/a b.bin" { Ok(file.binary.clone()) } else { Err(std::io::Error::other(name)) }
    };
    assert_lifts(
        Model::from_bytes(
            "hero",
            file.text(Some("../pack/a%20b.bin")).as_bytes(),
            &LoadOptions::default(),
            resolve,
        ),
        LIFTED,
    );
}

#[test]
fn the_transform_of_a_skinned_node_is_ignored() {
    let mut file = Gltf::skinned();
    file.json["nodes"][0]["translation"] = json!([5, 6, 7]);
    assert_lifts(file.load(), LIFTED);
}

#[test]
fn joint_attributes_on_a_node_without_a_skin_are_drawn_rigidly() {
    let mut file = Gltf::skinned();
    file.json["nodes"][0] = json!({"mesh": 0, "translation": [0, 0, 4]});
    assert_lifts(file.load(), TRIANGLE.map(|corner| corner + Vec3::Z * 4.0));
}

#[test]
fn a_plain_node_between_joints_is_part_of_the_chain() {
    let mut file = Gltf::skinned();
    file.json["nodes"][1]["children"] =
        json!([file.push("nodes", json!({"translation": [0, 0, 2], "children": [2]}))]);
    assert_lifts(file.load(), [Vec3::ZERO, Vec3::ONE, vec3(0.0, 3.0, 2.0)]);
}

#[test]
fn a_rigid_mesh_follows_its_animated_joint() {
    let mut file = Gltf::skinned();
    file.json["nodes"][0] = json!({});
    file.json["nodes"][2]["mesh"] = 0.into();
    assert_lifts(file.load(), TRIANGLE.map(|corner| corner + Vec3::Y * 2.0));
}

#[test]
fn the_largest_weight_may_be_in_the_second_set() {
    let mut file = Gltf::skinned();
    file.primitive()["attributes"]["JOINTS_0"] =
        file.typed(&[0u16, 999, 999, 999].repeat(3), 5123, "VEC4", 3).into();
    file.attribute("WEIGHTS_0", &[Vec4::X * 0.25; 3]);
    file.primitive()["attributes"]["JOINTS_1"] = file.typed(&[1u8; 12], 5121, "VEC4", 3).into();
    file.attribute("WEIGHTS_1", &[Vec4::W * 0.75; 3]);
    assert_lifts(file.load(), TRIANGLE.map(|corner| corner + Vec3::Y * 1.5));
}

#[test]
fn accessors_may_be_quantized_interleaved_and_sparse_at_once() {
    let mut file = Gltf::triangle();
    let accessor = file.typed(&[9i16, 0, 0, 0, 9, i16::MIN, 0, 0, 9, 9, 9, 9], 5122, "VEC3", 3);
    file.json["bufferViews"][1]["byteStride"] = 8.into();
    let (indices, values) = (file.view(&[2]), file.view(bytemuck::cast_slice(&[0, i16::MAX, 0])));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    let fields = &mut file.json["accessors"][accessor];
    (fields["byteOffset"], fields["normalized"], fields["sparse"]) = (2.into(), true.into(), sparse);
    file.primitive()["attributes"]["POSITION"] = accessor.into();
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_eq!(file.positions(None), [Vec3::ZERO, Vec3::NEG_X, Vec3::Y]);
}

#[test]
fn sparse_targets_have_names_and_default_weights() {
    let mut file = Gltf::triangle();
    let (indices, values) = (file.view(&[1]), file.view(bytemuck::bytes_of(&Vec3::Z)));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    let moved =
        file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse}));
    let empty = file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 3}));
    file.primitive()["targets"] = json!([{"POSITION": empty}, {"POSITION": moved}]);
    file.json["meshes"][0]["weights"] = json!([1, 0.5]);
    file.json["meshes"][0]["extras"] = json!({"targetNames": ["none", "smile"]});
    assert_eq!(file.load().unwrap().morphs().find("smile").unwrap().index(), 1);
    assert_eq!(file.positions(None)[1], vec3(1.0, 0.0, 0.5));
}

#[test]
fn meshopt_views_are_decoded() {
    assert_eq!(meshopt_triangle().positions(None), TRIANGLE.map(|corner| corner * 2.0));
}

#[test]
fn draco_primitives_are_decoded() {
    let found = draco_triangle().positions(None);
    assert!(found.len() == 3 && TRIANGLE.iter().all(|corner| found.contains(corner)), "{found:?}");
}

#[test]
fn instanced_meshes_are_copied_and_mirrored_ones_still_face_front() {
    let mut file = Gltf::triangle();
    let (places, scales) =
        (file.floats(&[Vec3::X, Vec3::NEG_X]), file.floats(&[Vec3::splat(2.0), vec3(-2.0, 2.0, 2.0)]));
    file.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places, "SCALE": scales}}});
    let picture = Gpu::new().portrait(&file.load().unwrap());
    assert!(picture.at(1.5, 0.5) != BLACK && picture.at(-1.5, 0.5) != BLACK && picture.at(0.5, 0.2) == BLACK);
}

#[test]
fn matrices_may_shear_or_collapse() {
    for matrix in
        [Mat4::from_cols(Vec4::X, vec4(2.0, 1.0, 0.0, 0.0), Vec4::Z, Vec4::ONE), Mat4::from_scale(Vec3::Y)]
    {
        let mut file = Gltf::triangle();
        file.json["nodes"][0]["matrix"] = json!(matrix.to_cols_array());
        for (&found, corner) in file.positions(None).iter().zip(TRIANGLE) {
            assert_near(found, matrix.transform_point3(corner), 1e-5);
        }
    }
}

#[test]
fn every_primitive_mode_is_drawn() {
    let gpu = Gpu::new();
    // The corners sit on pixel centres, 16 pixels apart.
    for (mode, order, covered) in [
        (0, [0u8, 1, 2, 3], 4),
        (1, [0, 1, 2, 3], 32),
        (2, [0, 1, 2, 3], 64),
        (3, [0, 1, 2, 3], 48),
        (4, [0, 1, 2, 3], 128),
        (5, [0, 1, 3, 2], 256),
        (6, [0, 1, 2, 3], 256),
    ] {
        let mut file = Gltf::triangle();
        file.attribute("POSITION", &quad(vec3(0.0625, 0.0625, 0.0), 1.0).positions);
        (file.primitive()["mode"], file.primitive()["indices"]) =
            (mode.into(), file.typed(&order, 5121, "SCALAR", 4).into());
        let found = gpu.portrait(&file.load().unwrap()).covered();
        assert!(found.abs_diff(covered) <= covered / 16, "mode {mode} covers {found} pixels");
    }
}

#[test]
fn png_jpeg_and_webp_images_are_drawn() {
    let gpu = Gpu::new();
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let mut file = Gltf::triangle();
        file.textured(&encoded_image([200, 100, 50], 8, format));
        if format == ImageFormat::WebP {
            file.json["textures"][0] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
        }
        assert_color(gpu.portrait(&file.load().unwrap()).at(0.2, 0.2), [200, 100, 50]);
    }
}

#[test]
fn material_extensions_are_read() {
    let mut file = Gltf::triangle();
    file.textured(&encoded_image(RED, 1, ImageFormat::Png));
    let transform = json!({"KHR_texture_transform": {"offset": [0, 1], "rotation": FRAC_PI_2, "scale": [2, 1], "texCoord": 3}});
    let older = json!({"diffuseFactor": [0.1, 0.2, 0.3, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.25, "diffuseTexture": {"index": 0, "extensions": transform}});
    let extensions = json!({"KHR_materials_pbrSpecularGlossiness": older, "KHR_materials_emissive_strength": {"emissiveStrength": 4}});
    file.json["materials"][0] =
        json!({"emissiveFactor": [1, 0, 0], "alphaMode": "MASK", "extensions": extensions});
    let model = file.load().unwrap();
    let material = model.material(0).unwrap();
    assert_near(material.base_color.truncate(), vec3(0.1, 0.2, 0.3), 1e-3);
    assert!(material.metallic < 1e-3 && material.roughness == 0.75, "{material:?}");
    assert_eq!((material.emissive, material.alpha_mode), (Vec3::X * 4.0, AlphaMode::Mask(0.5)));
    let map = material.base_color_map.as_ref().unwrap();
    assert!(map.uv_set == 0 && map.transform.transform_point2(Vec2::X).abs_diff_eq(Vec2::NEG_Y, 1e-6));
}

#[test]
fn what_can_be_survived_is_a_typed_warning() {
    let mut file = Gltf::skinned();
    file.textured(b"not an image");
    file.attribute("TEXCOORD_0", &[Vec2::ZERO; 3]);
    file.json["extensionsUsed"] = json!(["VENDOR_sparkles"]);
    file.attribute("WEIGHTS_0", &[Vec4::ZERO, vec4(3.0, 3.0, 0.0, 0.0), Vec4::Y]);
    file.json["animations"][0]["channels"]
        .as_array_mut()
        .unwrap()
        .push(json!({"sampler": 0, "target": {"path": "pointer"}}));
    file.push("scenes", json!({}));
    for image in [file.json["images"][0].clone(), json!({"uri": "missing.png"})] {
        file.json["images"][0] = image;
        let kinds: Vec<_> = file.load().unwrap().warnings().iter().map(Warning::kind).collect();
        assert_eq!(
            kinds,
            [WarningKind::UnknownExtension, WarningKind::Texture, WarningKind::Weights, WarningKind::Ignored]
        );
    }
    assert_lifts(file.load(), LIFTED);
}

#[test]
fn primitives_that_share_their_vertices_read_them_once() {
    let mut file = Gltf::triangle();
    file.attribute("POSITION", &Vec::from_iter((0..3000).map(|vertex| Vec3::X * vertex as f32)));
    let primitives = (0..100u16).map(|n| json!({"attributes": {"POSITION": 1}, "indices": file.typed(&[3 * n, 3 * n + 1, 2999], 5123, "SCALAR", 3)}));
    file.json["meshes"][0]["primitives"] = primitives.collect();
    let mut options = LoadOptions::default();
    options.limits.vertices = 3000;
    let model = Model::from_bytes("", &file.glb(), &options, |_| unreachable!()).unwrap();
    let batch = model.batches().next().unwrap();
    assert_eq!(
        (batch.positions().len(), batch.source_vertex(299).unwrap().1, batch.source_polygon(99).unwrap().1),
        (300, 2999, 99)
    );
}

#[test]
fn exporter_habits_that_leave_the_geometry_alone_are_survived() {
    let mut file = Gltf::skinned();
    file.json["extensionsRequired"] = json!(["KHR_lights_punctual", "KHR_materials_iridescence"]);
    (file.json["cameras"], file.json["skins"][0]["skeleton"]) =
        (json!([{"type": "perspective", "perspective": {}}]), json!(-1));
    file.primitive()["targets"] = json!([{"POSITION": -1, "NORMAL": -1}]);
    file.attribute("NORMAL", &[Vec3::Z, Vec3::NAN, Vec3::Z]);
    let model = file.load().unwrap();
    assert_eq!(model.warnings().len(), 3);
    let (mut scene, id) = scene_of(&model);
    assert_deforms_to(&mut scene, id, &TRIANGLE, &[Vec3::Z; 3]);
}

#[test]
fn a_lost_image_falls_back_and_takes_its_glow_with_it() {
    let mut file = Gltf::triangle();
    file.textured(&encoded_image(GREEN, 1, ImageFormat::Png));
    let lost = file.push("images", json!({"uri": "lost.webp"}));
    file.json["textures"] =
        json!([{"source": 0, "extensions": {"EXT_texture_webp": {"source": lost}}}, {"source": lost}]);
    (file.json["materials"][0]["emissiveFactor"], file.json["materials"][0]["emissiveTexture"]) =
        (json!([1, 1, 1]), json!({"index": 1}));
    let model = file.load().unwrap();
    assert_eq!(
        (Gpu::new().portrait(&model).at(0.2, 0.2), model.material(0).unwrap().emissive),
        (GREEN, Vec3::ZERO)
    );
}

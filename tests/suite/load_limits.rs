//! `Limits::decoded_bytes` bounds the real peak of a load, whatever a file makes of its bytes.

use crate::support::allocations::with_peak;
use crate::support::gltf::*;
use crate::support::loading::*;
use crate::support::samples::*;
use crate::support::*;

fn load_within(name: &str, bytes: &[u8], limit: usize) -> Result<Model> {
    let mut options = LoadOptions::default();
    options.limits.decoded_bytes = limit;
    let (outcome, peak) = with_peak(|| Model::from_bytes(name, bytes, &options, |_| unreachable!()));
    assert!(peak <= limit + FIXED_BYTES, "{name} took {peak} bytes under a limit of {limit}");
    outcome
}

/// Raises the limit until the file loads, and further until nothing is left out. The limit that it needs must not
/// be far above what it takes.
fn assert_bounded(name: &str, bytes: &[u8]) {
    let (_, needed) = with_peak(|| load_within(name, bytes, usize::MAX / 2).unwrap());
    let mut limit = needed / 16;
    let mut is_loaded = false;
    while limit < 9 * needed && !(is_loaded && limit > needed) {
        match load_within(name, bytes, limit) {
            Ok(_) => is_loaded = true,
            Err(error) => assert_eq!(error.kind(), ErrorKind::Limit, "{error}"),
        }
        limit += limit / 3;
    }
    assert!(is_loaded, "{name} takes {needed} bytes, and is refused at {limit}");
}

#[test]
fn text_formats_stay_within_the_limit() {
    assert_bounded(
        "long.bvh",
        format!("{BVH}{}", "1 2 3 9 0 0 0 7 0\n1 2 4 0 9 0 0 0 7\n".repeat(4000)).as_bytes(),
    );
    assert_bounded("many.wrl", format!("{VRML}{}", "USE moved\n".repeat(500)).as_bytes());
    assert_bounded("dense.x3d", X3D.replace("3 1 2 5 -1 ", &"3 1 2 5 -1 ".repeat(3000)).as_bytes());
}

fn zeros(file: &mut Gltf, shape: &str, component: u32, count: usize) -> usize {
    file.push("accessors", json!({"componentType": component, "type": shape, "count": count}))
}

/// A wavy sheet.
fn grid(side: u32) -> Gltf {
    let mut file = Gltf::triangle();
    let uvs =
        Vec::from_iter((0..side * side).map(|at| vec2((at % side) as f32, (at / side) as f32) / side as f32));
    file.attribute(
        "POSITION",
        &Vec::from_iter(uvs.iter().map(|uv| uv.extend((uv.x * 9.0).sin() * uv.y / 9.0))),
    );
    file.attribute("TEXCOORD_0", &uvs);
    file.attribute("NORMAL", &vec![Vec3::Z; uvs.len()]);
    let cells = (0..side * (side - 1)).filter(|cell| cell % side != side - 1);
    let indices =
        Vec::from_iter(cells.flat_map(|cell| [0, 1, side, 1, side + 1, side].map(|step| cell + step)));
    file.primitive()["indices"] = file.typed(&indices, 5125, "SCALAR", indices.len()).into();
    file
}

fn instanced(mut file: Gltf, count: usize) -> Gltf {
    let places = file.floats(&Vec::from_iter((0..count).map(|index| Vec3::X * 2.0 * index as f32)));
    file.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    file
}

#[test]
fn meshes_stay_within_the_limit() {
    assert_bounded("grid.glb", &grid(100).glb());

    let mut bumpy = grid(70);
    bumpy.textured(&encoded_image(BLUE, 2, image::ImageFormat::Png));
    bumpy.json["materials"][0] = json!({"normalTexture": {"index": 0}});
    assert_bounded("tangents.glb", &bumpy.glb());
    assert_warns(&load_within("tangents.glb", &bumpy.glb(), 8 << 20).unwrap(), &["tangents are left out"]);

    let mut face = grid(30);
    face.primitive()["targets"] = vec![json!({"POSITION": 1, "NORMAL": 3}); 40].into();
    assert_bounded("shapes.glb", &face.glb());

    let mut indices = Gltf::triangle();
    indices.primitive()["indices"] = zeros(&mut indices, "SCALAR", 5121, 90_000).into();
    assert_bounded("indices.glb", &indices.glb());
}

#[test]
fn copies_stay_within_the_limit() {
    assert_bounded("forest.glb", &instanced(grid(12), 100).glb());
    assert_bounded("grass.glb", &instanced(Gltf::triangle(), 3000).glb());

    let mut nodes = Gltf::triangle();
    nodes.json["nodes"] = vec![json!({"mesh": 0}); 3000].into();
    nodes.json["scenes"][0]["nodes"] = (0..3000).collect();
    assert_bounded("nodes.glb", &nodes.glb());
}

#[test]
fn keys_stay_within_the_limit() {
    let mut flips = Gltf::skinned();
    let times = flips.floats(&Vec::from_iter((0..3000).map(|key| key as f32)));
    let turns = flips.floats(&Vec::from_iter((0..3000).map(|key| Quat::from_rotation_x(key as f32 * 3.0))));
    let channels = [1, 2].map(|node| json!({"sampler": 0, "target": {"node": node, "path": "rotation"}}));
    flips.json["animations"] =
        json!([{"samplers": [{"input": times, "output": turns}], "channels": channels}]);
    assert_bounded("flips.glb", &flips.glb());

    let mut clips = Gltf::skinned();
    clips.json["animations"] = vec![clips.json["animations"][0].clone(); 500].into();
    for _ in 0..500 {
        clips.push("nodes", json!({}));
    }
    assert_bounded("clips.glb", &clips.glb());
}

#[test]
fn images_and_text_stay_within_the_limit() {
    for format in [image::ImageFormat::Png, image::ImageFormat::Jpeg, image::ImageFormat::WebP] {
        let mut file = Gltf::triangle();
        file.textured(&encoded_image(RED, 600, format));
        assert_bounded(&format!("{format:?}.glb"), &file.glb());
    }

    let mut wordy = Gltf::triangle();
    wordy.json["extras"] = vec![json!({"a": 0}); 10_000].into();
    assert_bounded("wordy.glb", &wordy.glb());

    let vertices = (0..10_000).map(|at| format!("v {} {} 0\n", at % 100, at / 100));
    let faces = (1..9900).map(|at| format!("f {at} {} {} {}\n", at + 1, at + 101, at + 100));
    assert_bounded("sheet.obj", String::from_iter(vertices.chain(faces)).as_bytes());
    let groups = (0..2000).map(|group| format!("g {group}\nf 1 2 3\n"));
    assert_bounded(
        "groups.obj",
        format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{}", String::from_iter(groups)).as_bytes(),
    );
}

#[test]
fn a_small_file_that_asks_for_too_much_is_refused_before_anything_is_allocated() {
    let mut indices = Gltf::triangle();
    indices.primitive()["indices"] = zeros(&mut indices, "SCALAR", 5121, 500_000_001).into();
    let mut keys = Gltf::skinned();
    keys.json["animations"][0]["samplers"][0] = json!({"input": zeros(&mut keys, "SCALAR", 5126, 100_000_000), "output": zeros(&mut keys, "VEC3", 5126, 100_000_000)});
    let mut copies = instanced(Gltf::triangle(), 1);
    copies.json["accessors"][1] = json!({"componentType": 5126, "type": "VEC3", "count": 6_000_000});

    for file in [indices, keys, copies] {
        let (outcome, peak) = with_peak(|| file.load());
        assert_fails(outcome, ErrorKind::Limit, &["test.glb", "Limits::"]);
        assert!(peak < FIXED_BYTES, "{peak}");
    }
}

#[test]
fn a_forest_keeps_the_levels_of_its_tree() {
    let gpu = Gpu::new();
    let triangles_from_afar = |file: Gltf| {
        let mut view = front();
        view.lod = Some(Lod::new(&view, SIZE as u32, 2.0));
        let mut renderer = gpu.renderer(Config::default());
        gpu.draw(&mut renderer, &mut scene_of(&file.load().unwrap()).0, &view);
        renderer.stats().triangles
    };
    let tree = triangles_from_afar(grid(30));
    let forest = triangles_from_afar(instanced(grid(30), 40));
    assert!(tree < 29 * 29 / 2 && (40..=80 * tree).contains(&forest), "{tree} and {forest}");
}

#[test]
fn a_small_file_cannot_ask_for_much_work() {
    let doubled = |shape: &str| {
        let levels: String =
            (0..12).map(|n| format!("DEF a{} Group {{ children [ USE a{n} USE a{n} ] }}", n + 1)).collect();
        format!("#VRML V2.0 utf8\nDEF a0 Shape {{ geometry {shape} }} {levels}").into_bytes()
    };
    let corners: String = (0..9000).map(|corner| format!(" {}", corner % 3 + 1)).collect();
    let mut stacks = fbx::with_triangle(&[]).0;
    for _ in 0..500 {
        let layer = stacks.stack("turn", [0, 4]);
        stacks.animate(layer, 1, "Lcl Rotation", "X", 90.0);
    }
    let mut instanced = grid(60);
    instanced.json["nodes"] = json!(vec![json!({"mesh": 0}); 200]);
    instanced.json["scenes"][0]["nodes"] = (0..200).collect();

    let mut options = LoadOptions::default();
    options.limits.steps_per_megabyte = 5_000_000;
    let load = |name: &str, bytes: &[u8]| Model::from_bytes(name, bytes, &options, |_| unreachable!());
    for (name, bytes) in [
        ("spheres.wrl", doubled("Sphere { }")),
        ("folded.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nf{corners}").into_bytes()),
        ("stacks.fbx", stacks.text().into_bytes()),
        ("instanced.glb", instanced.glb()),
    ] {
        assert_fails(load(name, &bytes), ErrorKind::Limit, &[name, "steps_per_megabyte"]);
    }
    load("plain.glb", &grid(20).glb()).unwrap();
}

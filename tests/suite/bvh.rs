//! BVH files, and the table that chooses a reader.

use crate::support::gltf::load_bytes;
use crate::support::samples::*;
use crate::support::*;

fn load(text: &str) -> Result<Model> {
    load_bytes("walk.bvh", text.as_bytes())
}

#[track_caller]
fn assert_is_the_sample(model: &Model) {
    assert_eq!(model.clips().name(0).unwrap(), "walk");
    assert_eq!(model.clip_duration(0).unwrap(), 1.0);
    // Rotations multiply in the order of their channels, so the last applies first.
    for (time, tip) in [(0.0, vec3(1.0, 5.0, 3.0)), (0.5, vec3(1.0, 2.0, 6.0)), (1.0, vec3(0.0, 4.0, 3.0))] {
        let (mut scene, id) = scene_at(model, time);
        assert_near(joint_position(&mut scene, id, "upper body_end"), tip, 1e-4);
    }
}

#[test]
fn channels_apply_in_their_order_and_positions_replace_the_offset() -> Result<()> {
    let model = load(BVH)?;
    assert_is_the_sample(&model);
    assert_eq!(model.rest_pose().joints[0].translation, Vec3::splat(9.0));
    assert!(model.warnings().is_empty() && model.batches().len() == 0);
    Ok(())
}

#[test]
fn a_file_as_people_save_it_loads_like_a_clean_one() -> Result<()> {
    let utf16: Vec<u8> = format!("\u{feff}{BVH}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_is_the_sample(&load_bytes("walk.bvh", &utf16)?);
    assert_is_the_sample(&load_bytes("walk.txt", BVH.as_bytes())?);
    for text in [
        BVH.replace('\n', "\r\n"),
        BVH.replace('\n', "\r"),
        BVH.replace('\n', " \n\n"),
        BVH.replace("hips\n{", "hips {"),
        BVH.replace("hips\n{", "hips{"),
        BVH.replace("hips\n{", "h{i}ps{\n{"),
        BVH.replace("hips\n{", "h{ips {"),
        BVH.replace("Frames: ", "Frames:").replace("0.5", "0,5"),
        BVH.to_lowercase(),
        format!("# exported\n{BVH}END\n").replace("Frame Time", "FrameTime"),
        format!("{BVH}1 2 -"),
        BVH.replace("1 2 3 90", "1 -1.#IND00 nan 90"),
        format!("\u{feff}{}", BVH.trim_end()),
    ] {
        assert_is_the_sample(&load(&text)?);
    }
    Ok(())
}

#[test]
fn a_frame_count_that_disagrees_with_the_rows_is_a_warning() -> Result<()> {
    for stated in ["1", "4000000000"] {
        let model = load(&BVH.replace("Frames: 3", &format!("Frames: {stated}")))?;
        assert_is_the_sample(&model);
        assert!(model.warnings()[0].to_string().contains("has 3"), "{:?}", model.warnings());
    }
    Ok(())
}

#[test]
fn damage_is_named_with_its_line() {
    assert_fails(load(&BVH.replace("0 2 0", "0 two 0")), ErrorKind::Invalid, &["walk.bvh", "line 8", "two"]);
    assert_fails(
        load(&BVH.replace("3 Xrotation", "3 Wrotation")),
        ErrorKind::Invalid,
        &["line 9", "Wrotation"],
    );
    assert_fails(load(&BVH.replace("3 90 90 0", "3 90 90")), ErrorKind::Invalid, &["line 20", "9 channels"]);
}

#[test]
fn an_unknown_format_lists_the_known_ones() {
    let known = ["a.blend", "glTF", ".fbx", ".obj", ".bvh", ".wrl", ".x3d", ".fdp"];
    assert_fails(load_bytes("a.blend", b"BLENDER-v300"), ErrorKind::Invalid, &known);
}

#[test]
fn a_model_with_no_mesh_shows_its_skeleton() -> Result<()> {
    let gpu = Gpu::new();
    let (mut scene, _) = scene_at(&load(&BVH.replace("1 2 3", "0.06 -2 0"))?, 0.0);
    let mut renderer = gpu.renderer(Config::default());
    let picture =
        gpu.capture(|| renderer.frame().draw_overlay(&mut scene, &front(), Overlay::Skeleton).unwrap());
    assert_ne!(picture.at(0.06, -1.0), BLACK);
    assert_eq!(picture.at(0.06, 2.0), BLACK);
    Ok(())
}

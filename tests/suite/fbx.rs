//! Reading FBX.

use crate::support::fbx::*;
use crate::support::gltf::encoded_image;
use crate::support::*;

fn positions_at(model: &Model, time: f32) -> Vec<Vec3> {
    let (mut scene, id) = scene_at(model, time);
    positions(&mut scene, id)
}

#[test]
fn units_and_axes_become_metres_with_y_up() -> Result<()> {
    let (mut file, ..) = with_triangle(&[("Lcl Translation", "0,0,10")]);
    let axes = [
        ("UpAxis", "2"),
        ("FrontAxis", "1"),
        ("FrontAxisSign", "-1"),
        ("CoordAxis", "0"),
        ("UnitScaleFactor", "10"),
    ];
    file.settings = properties(&axes);
    assert_near(rest_positions(&file.load()?)[2], vec3(0.0, 1.0, -10.0), 1e-4);
    Ok(())
}

#[test]
fn pivots_and_geometric_transforms_move_the_mesh_and_only_pivots_its_children() -> Result<()> {
    let list =
        [("RotationPivot", "100,0,0"), ("Lcl Rotation", "0,0,90"), ("GeometricTranslation", "0,0,300")];
    let (mut file, node, _) = with_triangle(&list);
    file.node(node, "child", &[]);
    let model = file.load()?;

    let (mut scene, id) = scene_of(&model);
    assert_near(positions(&mut scene, id)[0], vec3(1.0, -1.0, 3.0), 1e-4);
    assert_near(joint_position(&mut scene, id, "child"), vec3(1.0, -1.0, 0.0), 1e-4);
    assert_eq!(model.parts().name(0)?, "body");
    Ok(())
}

#[test]
fn a_child_can_ignore_its_parents_animated_scale_in_a_stack_that_starts_late() -> Result<()> {
    let mut file = Fbx::default();
    let parent = file.node(ROOT, "parent", &[]);
    let child = file.node(parent, "child", &[("InheritType", "2"), ("Lcl Translation", "100,0,0")]);
    file.triangle(child);
    file.stack("empty", [0, 1]);
    let layer = file.stack("grow", [2, 3]);
    file.animate(layer, parent, "Lcl Scaling", "X", 4.0);

    let model = file.load()?;
    assert_eq!(Vec::from_iter(model.clips().iter().map(|(_, name)| name)), ["grow", "empty"]);
    assert_eq!(model.clip_duration("grow")?, 1.0);
    assert_near(positions_at(&model, 0.5)[1], Vec3::X * 3.5, 1e-4);
    Ok(())
}

#[test]
fn a_file_may_hold_only_a_clip() -> Result<()> {
    let mut file = Fbx::default();
    let hips = file.node(ROOT, "mixamorig:Hips", &[]);
    let layer = file.stack("rise", [0, 4]);
    file.animate(layer, hips, "Lcl Translation", "Y", 200.0);

    let (mut scene, id) = scene_at(&file.load()?, 1.0);
    assert_near(joint_position(&mut scene, id, "mixamorig:Hips"), Vec3::Y * 0.5, 1e-5);
    Ok(())
}

#[test]
fn each_vertex_mixes_dual_quaternions_as_the_file_says() -> Result<()> {
    let (gpu, model) = (Gpu::new(), skinned().load()?);
    let halfway = Quat::from_rotation_z(PI / 3.0);
    for (found, expected) in
        positions_at(&model, 4.0).into_iter().zip([Vec3::ZERO, halfway * Vec3::X * 0.5, halfway * Vec3::Y])
    {
        assert_near(found, expected, 1e-4);
    }
    for config in every_path() {
        let (mut scene, id) = scene_at(&model, 4.0);
        gpu.assert_deforms_alike(&mut gpu.renderer(config), &mut scene, id);
    }
    Ok(())
}

#[test]
fn a_blend_shape_passes_through_its_in_between_and_stays_within_its_bounds() -> Result<()> {
    let (gpu, model) = (Gpu::new(), with_in_between().load()?);
    let mut renderer = gpu.renderer(Config::default());
    let rng = &mut fastrand::Rng::with_seed(1);
    for (weight, x, z) in [
        (-0.5, 0.0, -3.0),
        (0.25, 0.0, 1.5),
        (0.5, 0.0, 3.0),
        (0.75, -0.5, 1.5),
        (1.0, -1.0, 0.0),
        (2.0, -3.0, -6.0),
    ] {
        let (mut scene, id) = if weight < 0.0 { scene_of(&model) } else { scene_at(&model, 2.0 * weight) };
        if weight < 0.0 {
            scene.instance_mut(id)?.set_morph_weight("smile", weight)?;
        }
        assert_conservative(&mut renderer, (&mut scene, id, Mat4::IDENTITY), rng, &[vec3(x, 0.0, z)]);
        assert_near(positions(&mut scene, id)[0], vec3(x, 0.0, z), 1e-4);
        gpu.assert_deforms_alike(&mut renderer, &mut scene, id);
    }
    Ok(())
}

#[test]
fn textures_are_embedded_or_lie_beside_the_file() -> Result<()> {
    let (gpu, png) = (Gpu::new(), encoded_image(GREEN, 2, image::ImageFormat::Png));
    let external = glowing(None).text();
    for model in [
        glowing(Some(&png)).load()?,
        load_among("a.fbx", &external, &[("textures/glow.png", &png)])?,
        load_among("a.fbx", &external, &[("glow.png", &png)])?,
    ] {
        let [red, green, _] = gpu.portrait(&model).at(1.0, 1.0);
        assert!(green > 220 && red < 100, "{red} {green}");
        assert_eq!(model.material("lamp")?.alpha_mode, AlphaMode::Opaque);
        assert_eq!(model.warnings(), []);
    }
    assert_warns(&glowing(None).load()?, &["textures/glow.png"]);
    Ok(())
}

#[test]
fn damage_and_limits_are_errors() {
    let text = skinned().text();
    assert_fails(
        load_among("a.fbx", &text[..text.len() / 2], &[]),
        ErrorKind::Invalid,
        &["a.fbx", "damaged FBX"],
    );

    let load_with = |change: fn(&mut Limits)| {
        let mut options = LoadOptions::default();
        change(&mut options.limits);
        Model::from_bytes("a.fbx", text.as_bytes(), &options, |_| unreachable!())
    };
    assert_fails(load_with(|limits| limits.decoded_bytes = 10_000), ErrorKind::Limit, &["decoded_bytes"]);
    assert_fails(load_with(|limits| limits.vertices = 2), ErrorKind::Limit, &["mesh \"body\"", "vertices"]);
}

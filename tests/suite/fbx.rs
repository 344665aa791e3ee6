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
        assert_warns(&model, &["lamp", "invisible"]);
        assert_eq!(model.warnings().len(), 1);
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

#[test]
fn a_left_handed_file_is_mirrored_in_z_and_stays_upright() -> Result<()> {
    let (mut file, ..) = with_triangle(&[("Lcl Translation", "0,0,100")]);
    file.settings =
        properties(&[("UpAxis", "1"), ("FrontAxis", "2"), ("FrontAxisSign", "-1"), ("CoordAxis", "0")]);
    let model = file.load()?;
    for (found, expected) in rest_positions(&model).into_iter().zip([Vec3::ZERO, Vec3::X, Vec3::Y]) {
        assert_near(found, expected - Vec3::Z, 1e-5);
    }
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&model));
    let mut covered = |turn| {
        scene.instance_mut(id).unwrap().set_transform(Mat4::from_rotation_y(turn));
        gpu.picture(Config::default(), &mut scene).covered()
    };
    assert!((covered(0.0) == 0) != (covered(PI) == 0));
    Ok(())
}

#[test]
fn a_mesh_whose_visibility_is_only_animated_shows_at_rest() -> Result<()> {
    let (mut file, node, _) = with_triangle(&[]);
    let layer = file.stack("appear", [0, 4]);
    file.animate(layer, node, "Visibility", "Visibility", 1.0);
    let model = file.load()?;
    assert!(Gpu::new().portrait(&model).covered() > 0);
    assert!(!scene_at(&model, 0.0).0.instances_mut().all(|instance| instance.shows_part(0usize).unwrap()));
    Ok(())
}

#[test]
fn hidden_meshes_and_coarser_levels_are_not_drawn() -> Result<()> {
    let gpu = Gpu::new();
    let (mut file, node, _) = with_triangle(&[("Visibility", "0")]);
    let layer = file.stack("appear", [0, 4]);
    file.animate(layer, node, "Visibility", "Visibility", 1.0);
    let model = file.load()?;
    assert_eq!(gpu.portrait(&model).covered(), 0);
    assert!(gpu.picture(Config::default(), &mut scene_at(&model, 4.0).0).covered() > 0);

    let mut file = Fbx::default();
    let group = file.node(ROOT, "group", &[]);
    file.add_to(group, "NodeAttribute", "NodeAttribute::", "LodGroup", "");
    for (parent, name) in
        [(group, "fine"), (group, "coarse"), (ROOT, "hat_LOD0"), (ROOT, "hat_lod01"), (ROOT, "cape_LOD1")]
    {
        let node = file.node(parent, name, &[]);
        file.triangle(node);
    }
    let model = file.load()?;
    let mut parts = Vec::from_iter(model.parts().iter().map(|(_, name)| name));
    parts.sort();
    assert_eq!(parts, ["cape_LOD1", "fine", "hat_LOD0"]);
    assert_warns(&model, &["2 meshes", "coarser"]);
    Ok(())
}

/// A triangle with three UV sets, and a black material with `a.png` in `slot`, on the last of them.
fn textured_in(slot: &str) -> Fbx {
    let mut file = Fbx::default();
    let node = file.node(ROOT, "body", &[]);
    let mut body =
        array("Vertices", &[0, 0, 0, 300, 0, 0, 0, 300, 0]) + &array("PolygonVertexIndex", &[0, 1, -3]);
    for (set, u) in [0.25, 0.25, 0.75].into_iter().enumerate() {
        let mapping = "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"";
        body +=
            &format!("LayerElementUV: {set} {{\nName: \"set{set}\"\n{mapping}\n{}}}\n", array("UV", &[u; 6]));
    }
    let mapping = "MappingInformationType: \"AllSame\"\nReferenceInformationType: \"Direct\"";
    body += &format!("LayerElementColor: 0 {{\n{mapping}\n{}}}\n", array("Colors", &[1, 0, 0, 1]));
    file.add_to(node, "Geometry", "Geometry::", "Mesh", &body);
    let material =
        file.add_to(node, "Material", "Material::skin", "", &properties(&[("DiffuseColor", "0,0,0")]));
    let body = format!("RelativeFilename: \"a.png\"\n{}", properties(&[("UVSet", "\"set2\"")]));
    let texture = file.add("Texture", "Texture::", "", &body);
    file.connect_property(texture, material, slot);
    file
}

fn with_map(slot: &str, pixels: [[u8; 4]; 2]) -> Result<Model> {
    load_among("a.fbx", &textured_in(slot).text(), &[("a.png", &crate::support::gltf::png_of(pixels))])
}

#[test]
fn the_curves_of_a_material_and_the_alpha_of_vertices_are_left_out_with_a_warning() -> Result<()> {
    let mut file = Fbx::default();
    let node = file.node(ROOT, "body", &[]);
    let mapping = "MappingInformationType: \"AllSame\"\nReferenceInformationType: \"Direct\"";
    let body = array("Vertices", &[0, 0, 0, 300, 0, 0, 0, 300, 0])
        + &array("PolygonVertexIndex", &[0, 1, -3])
        + &format!("LayerElementColor: 0 {{\n{mapping}\n{}}}\n", array("Colors", &[1.0, 0.0, 0.0, 0.2]));
    file.add_to(node, "Geometry", "Geometry::", "Mesh", &body);
    let material =
        file.add_to(node, "Material", "Material::skin", "", &properties(&[("DiffuseColor", "0,0,0")]));
    let layer = file.stack("blush", [0, 4]);
    file.animate(layer, material, "DiffuseColor", "X", 1.0);
    assert_warns(&file.load()?, &["blush", "curves of materials"]);
    assert_warns(&file.load()?, &["body", "alpha"]);
    Ok(())
}

#[test]
fn a_file_with_no_nodes_says_so_once() -> Result<()> {
    let model = Fbx::default().load()?;
    assert_warns(&model, &["holds no nodes"]);
    assert_eq!(model.warnings().len(), 1);
    Ok(())
}

#[test]
fn a_colour_map_is_read_from_any_uv_set_and_slot_with_its_own_alpha() -> Result<()> {
    let gpu = Gpu::new();
    for slot in ["DiffuseColor", "Maya|AlbedoTexture"] {
        let [red, green, _] =
            gpu.portrait(&with_map(slot, [[255, 0, 0, 255], [0, 255, 0, 255]])?).at(1.0, 1.0);
        assert!(green > 120 && red < 90, "{slot}: {red} {green}");
    }
    for (alpha, mode) in [(255, AlphaMode::Opaque), (0, AlphaMode::Mask(0.5)), (128, AlphaMode::Blend)] {
        assert_eq!(
            with_map("DiffuseColor", [[255; 4], [9, 9, 9, alpha]])?.material("skin")?.alpha_mode,
            mode
        );
    }
    assert_warns(&with_map("DiffuseColor", [[255; 4]; 2])?, &["body", "vertex colours are left out"]);
    assert_warns(&with_map("Maya|DetailMask", [[255; 4]; 2])?, &["a.png", "DetailMask", "left out"]);
    assert!(textured_in("DiffuseColor").load()?.material("skin")?.base_color.min_element() > 0.3);
    Ok(())
}

#[test]
fn keys_on_every_frame_are_resampled_where_a_line_would_miss_their_curve() -> Result<()> {
    let (mut file, node, _) = with_triangle(&[]);
    let layer = file.stack("spin", [0, 1]);
    file.animate(layer, node, "Lcl Rotation", "Z", 200.0);
    let text =
        file.text().replace(&format!("0,{}", 4 * TICKS_PER_SECOND), &format!("0,{}", TICKS_PER_SECOND / 24));
    let model = load_among("a.fbx", &text, &[])?;
    assert_near(
        positions_at(&model, 1.0 / 48.0)[1],
        Quat::from_rotation_z(100f32.to_radians()) * Vec3::X,
        0.01,
    );
    Ok(())
}

#[test]
fn a_blend_shape_of_version_5_follows_the_curve_of_its_mesh() -> Result<()> {
    let text = format!(
        "; FBX 5.8.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 5800\n}}\nModel: \"Model::body\", \"Mesh\" {{
        Vertices: 0,0,0,100,0,0,0,100,0\nPolygonVertexIndex: 0,1,-3\nMaterialAssignation: \"AllSame\"\nShape: \"smile\" {{\nIndexes: 0\nVertices: 0,0,100\n}}\n}}
        Takes: {{\nTake: \"talk\" {{\nLocalTime: 0,{TICKS_PER_SECOND}\nModel: \"Model::body\" {{\nChannel: \"smile (Shape)\" {{
        Default: 0\nKeyVer: 4005\nKeyCount: 2\nKey: 0,0,L,{TICKS_PER_SECOND},100,L\n}}\n}}\n}}\n}}\n"
    );
    assert_near(positions_at(&load_among("a.fbx", &text, &[])?, 0.5)[0], Vec3::Z * 0.5, 1e-4);
    Ok(())
}

#[test]
fn a_mesh_of_version_5_shows_as_the_default_of_its_visibility_channel_says() -> Result<()> {
    for (default, is_shown) in [(100, true), (0, false)] {
        let text = format!(
            "; FBX 5.8.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 5800\n}}\nModel: \"Model::body\", \"Mesh\" {{
            Vertices: 0,0,0,100,0,0,0,100,0\nPolygonVertexIndex: 0,1,-3\nMaterialAssignation: \"AllSame\"
            Channel: \"Visibility\" {{\nDefault: {default}\n}}\n}}\n"
        );
        let (mut scene, id) = scene_of(&load_among("a.fbx", &text, &[])?);
        assert_eq!(scene.instance_mut(id)?.shows_part("body")?, is_shown);
    }
    Ok(())
}

#[test]
fn an_error_says_where_the_file_is_damaged() {
    let text = skinned().text().replacen("a: 0,0,0,100", "a: 0,0,0,}{100", 1);
    assert_fails(load_among("a.fbx", &text, &[]), ErrorKind::Invalid, &["near line", "malformed"]);
}

#[test]
fn a_mesh_that_inherits_no_visibility_shows_under_a_hidden_group() -> Result<()> {
    let mut file = Fbx::default();
    let group = file.node(ROOT, "group", &[("Visibility", "0")]);
    for (name, inherits) in [("heir", "1"), ("own", "0")] {
        let node = file.node(group, name, &[("Visibility Inheritance", inherits)]);
        file.triangle(node);
    }
    let (mut scene, id) = scene_of(&file.load()?);
    let instance = scene.instance_mut(id)?;
    assert!(instance.shows_part("own")? && !instance.shows_part("heir")?);
    Ok(())
}

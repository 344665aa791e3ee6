//! Material variants, node visibility and animation pointers.

use crate::support::gltf::*;
use crate::support::samples::*;
use crate::support::*;

fn colors(picture: Picture) -> [[u8; 3]; 2] {
    [picture.at(0.3, 0.3), picture.at(-1.7, 0.3)]
}

#[test]
fn a_variant_changes_each_primitive_as_it_is_mapped() -> Result<()> {
    let (gpu, model) = (Gpu::new(), with_variants().load()?);
    assert_eq!(Vec::from_iter(model.material_variants()), ["day", "night"]);
    assert_eq!(colors(gpu.portrait(&model)), [WHITE, WHITE]);

    let day = model.with_material_variant("day")?;
    assert_eq!(colors(gpu.portrait(&day)), [RED, BLUE]);
    assert_eq!(colors(gpu.portrait(&day.with_material_variant("night")?)), [WHITE, BLUE]);
    assert_fails(model.with_material_variant("dusk"), ErrorKind::NotFound, &["dusk", "night"]);
    Ok(())
}

#[test]
fn a_hidden_node_hides_all_below_it_until_a_clip_or_the_host_shows_it() -> Result<()> {
    let (gpu, model) = (Gpu::new(), with_hidden_node().load()?);
    assert_eq!(model.warnings(), []);
    for config in every_path() {
        let mut renderer = gpu.renderer(config);
        let (mut scene, id) = scene_at(&model, 0.0);
        for (time, is_shown) in [(0.0, false), (0.9, false), (1.0, true), (0.0, false)] {
            scene.instance_mut(id)?.seek(time);
            for _ in 0..3 {
                let expected = [WHITE, if is_shown { WHITE } else { BLACK }];
                assert_eq!(colors(gpu.draw(&mut renderer, &mut scene, &front())), expected);
            }
            assert_eq!(scene.instance_mut(id)?.shows_part(1)?, is_shown);
            assert_eq!(scene.pick(vec3(-1.7, 0.3, 1.0), Vec3::NEG_Z, u32::MAX)?.is_some(), is_shown);
        }
    }

    let (mut scene, id) = scene_of(&model);
    assert_eq!(colors(gpu.portrait(&scene.instance_mut(id)?.freeze(full_detail())?)), [WHITE, BLACK]);
    scene.instance_mut(id)?.set_joint_visible("hat", Some(true))?;
    assert_eq!(colors(gpu.picture(Config::default(), &mut scene)), [WHITE, WHITE]);
    scene.instance_mut(id)?.set_joint_visible("hat", None)?;
    assert_eq!(colors(gpu.picture(Config::default(), &mut scene)), [WHITE, BLACK]);
    assert!(model.morphs().is_empty());
    Ok(())
}

#[test]
fn pointers_drive_transforms_and_weights() -> Result<()> {
    let first_vertex = |pointer: &str, values: &[f32], shape: &str| {
        let mut file = Gltf::triangle();
        let targets = [Vec3::X, Vec3::Y].map(|offset| json!({"POSITION": file.floats(&[offset; 3])}));
        file.primitive()["targets"] = json!(targets);
        let output = file.typed(values, 5126, shape, if shape == "VEC3" { 2 } else { values.len() });
        point_at(&mut file, pointer, output);
        file.positions(Some(0.5))[0]
    };
    assert_eq!(first_vertex("/nodes/0/translation", &[0.0, 0.0, 0.0, 0.0, 0.0, 4.0], "VEC3"), Vec3::Z * 2.0);
    for owner in ["nodes", "meshes"] {
        assert_eq!(
            first_vertex(&format!("/{owner}/0/weights"), &[0.0, 0.0, 1.0, 2.0], "SCALAR"),
            vec3(0.5, 1.0, 0.0)
        );
        assert_eq!(first_vertex(&format!("/{owner}/0/weights/1"), &[0.0, 1.0], "SCALAR"), Vec3::Y * 0.5);
    }

    let mut file = two_triangles();
    let output = file.floats(&[0f32, 1.0]);
    point_at(&mut file, "/materials/0/alphaCutoff", output);
    assert_warns(&file.load()?, &["animations[0]", "1 channels"]);
    Ok(())
}

#[test]
fn what_transmits_light_is_blended() -> Result<()> {
    for (factor, metal, opacity) in [(1.0, 0.0, 0.1), (0.5, 0.0, 0.55), (0.0, 0.0, 1.0), (1.0, 1.0, 1.0)] {
        let mut file = Gltf::triangle();
        let extensions = json!({"KHR_materials_transmission": {"transmissionFactor": factor}});
        file.json["materials"] =
            json!([{"pbrMetallicRoughness": {"metallicFactor": metal}, "extensions": extensions}]);
        file.primitive()["material"] = 0.into();
        let model = file.load()?;
        assert!((model.material(0)?.base_color.w - opacity).abs() < 1e-5);
        assert_eq!(model.material(0)?.alpha_mode == AlphaMode::Blend, opacity < 1.0);
    }
    Ok(())
}

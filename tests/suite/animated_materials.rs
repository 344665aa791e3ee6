//! Morphed colours and UVs, and pointers at materials.

use crate::support::gltf::*;
use crate::support::*;

fn linear_picture(gpu: &Gpu, config: Config, scene: &mut Scene) -> Picture {
    gpu.passes(&mut gpu.renderer(config), scene, &[&Pass::opaque()])
}

/// Adds a clip of one second that drives `pointer` between two values.
fn point_at<T: bytemuck::Pod>(file: &mut Gltf, pointer: &str, values: [T; 2]) {
    let (input, output) = (file.floats(&[0f32, 1.0]), file.floats(&values));
    let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    let clip = json!({"samplers": [{"input": input, "output": output}], "channels": [{"sampler": 0, "target": target}]});
    file.push("animations", clip);
}

#[test]
fn blend_shapes_move_colours_and_uvs_on_every_path() {
    let (gpu, mut builder) = (Gpu::new(), ModelBuilder::new());
    let morph = builder.add_morph("shift", 0.0).unwrap();
    let target = MorphTarget::new(morph, (0..4).map(|vertex| (vertex, Vec3::ZERO)));

    let mut blushing = quad(Vec3::X * -2.0, 1.0);
    blushing.colors = vec![vec4(0.0, 1.0, 0.0, 1.0); 4];
    blushing.morphs.push(target.clone());
    blushing.morphs[0].colors = vec![vec4(0.8, -0.8, 0.0, 0.0); 4];
    add(&mut builder, "", Binding::Static, unlit(WHITE), blushing);

    let mut sliding = quad(Vec3::X * 2.0, 1.0);
    sliding.morphs.push(target);
    sliding.morphs[0].uvs[0] = vec![Vec2::X; 4];
    add(
        &mut builder,
        "",
        Binding::Static,
        changed(unlit(WHITE), |m| m.base_color_map = Some(four_colors())),
        sliding,
    );

    let (mut scene, id) = scene_of(&builder.build());
    scene.instance_mut(id).unwrap().set_morph_weight("shift", 0.5).unwrap();
    for config in every_path() {
        let picture = linear_picture(&gpu, config, &mut scene);
        assert_color(picture.at(-2.0, 0.0), [102, 153, 0]);
        assert_eq!(picture.at(1.5, 0.5), GREEN);
    }
}

#[test]
fn gltf_targets_of_colours_and_uvs_are_read() {
    let mut file = Gltf::triangle();
    file.attribute("COLOR_0", &[Vec3::Z; 3]);
    file.attribute("TEXCOORD_0", &[Vec2::ZERO; 3]);
    let (color, uv) = (file.floats(&[vec3(1.0, 0.0, -1.0); 3]), file.floats(&[Vec2::X * 0.4; 3]));
    file.primitive()["targets"] = json!([{"COLOR_0": color, "TEXCOORD_0": uv}]);
    file.json["meshes"][0]["weights"] = json!([1.0]);
    let model = file.load().unwrap();
    assert!(model.warnings().is_empty(), "{:?}", model.warnings());

    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    let source = shader("", "rigl_base_color() + vec4(0, rigl_uv(0).x, 0, 0)");
    let pass = pass_of(&mut renderer, &source);
    assert_color(gpu.passes(&mut renderer, &mut scene_of(&model).0, &[&pass]).at(0.2, 0.2), [255, 102, 0]);
}

#[test]
fn pointers_drive_the_base_colour_of_each_instance_by_itself() {
    let mut file = Gltf::triangle();
    file.textured(&encoded_image(WHITE, 1, image::ImageFormat::Png));
    file.attribute("TEXCOORD_0", &[Vec2::ZERO; 3]);
    point_at(
        &mut file,
        "/materials/0/pbrMetallicRoughness/baseColorFactor",
        [vec4(1.0, 0.0, 0.0, 1.0), vec4(0.0, 0.0, 1.0, 1.0)],
    );
    let model = file.load().unwrap();
    assert!(model.warnings().is_empty(), "{:?}", model.warnings());

    let (gpu, (mut scene, _)) = (Gpu::new(), scene_at(&model, 0.2));
    scene.spawn(&model, at(2.0, 0.0, 0.0));
    for config in every_path() {
        let picture = linear_picture(&gpu, config, &mut scene);
        assert_color(picture.at(0.2, 0.2), [204, 0, 51]);
        assert_eq!(picture.at(2.2, 0.2), WHITE);
    }
}

#[test]
fn pointers_drive_emission_and_its_strength() {
    let mut file = Gltf::triangle();
    let black = json!({"baseColorFactor": [0, 0, 0, 1]});
    file.json["materials"] = json!([{"pbrMetallicRoughness": black, "emissiveFactor": [0, 0.2, 0]}]);
    file.primitive()["material"] = 0.into();
    point_at(&mut file, "/materials/0/emissiveFactor", [Vec3::ZERO, Vec3::X * 0.8]);
    point_at(
        &mut file,
        "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength",
        [1f32, 5.0],
    );

    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&file.load().unwrap()));
    (scene.lighting.sun, scene.lighting.sky, scene.lighting.ground) = Default::default();
    for (clip, expected) in [(0, [102, 0, 0]), (1, [0, 153, 0])] {
        scene.instance_mut(id).unwrap().play(clip).unwrap().seek(0.5);
        assert_color(linear_picture(&gpu, Config::default(), &mut scene).at(0.2, 0.2), expected);
    }
}

#[test]
fn a_pointer_places_a_texture_as_the_same_fixed_transform_does() {
    let mut png = std::io::Cursor::new(Vec::new());
    let ramp = image::RgbImage::from_fn(16, 16, |x, y| [16 * x as u8, 16 * y as u8, 0].into());
    ramp.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let file_with = |rotation: f32| {
        let mut file = Gltf::triangle();
        file.json["nodes"][0]["scale"] = json!([4, 4, 4]);
        file.textured(png.get_ref());
        file.attribute("TEXCOORD_0", &[Vec2::ZERO, Vec2::X, Vec2::Y]);
        file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = json!({"KHR_texture_transform": {"offset": [0.2, 0.5], "scale": [0.4, 0.3], "rotation": rotation}});
        file
    };
    let mut animated = file_with(0.0);
    let pointer =
        "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/rotation";
    point_at(&mut animated, pointer, [0f32, 1.0]);

    let gpu = Gpu::new();
    let expected = gpu.portrait(&file_with(0.5).load().unwrap());
    assert!(expected != gpu.portrait(&animated.load().unwrap()));
    for config in every_path() {
        gpu.picture(config, &mut scene_at(&animated.load().unwrap(), 0.5).0).assert_like(&expected);
    }
}

/// A skinned triangle in one unlit colour, which its clip turns to another.
fn dyed(from: Vec4, to: Vec4) -> Model {
    let mut file = Gltf::skinned();
    file.json["materials"] = json!([{
        "name": "cloth",
        "pbrMetallicRoughness": {"baseColorFactor": from.to_array()},
        "extensions": {"KHR_materials_unlit": {}},
    }]);
    file.primitive()["material"] = 0.into();
    point_at(&mut file, "/materials/0/pbrMetallicRoughness/baseColorFactor", [from, to]);
    file.load().unwrap()
}

#[test]
fn a_garment_keeps_its_colour_while_the_wearers_clip_changes_a_material_of_the_same_name() -> Result<()> {
    let [red, green, blue] = [Vec4::X, Vec4::Y, Vec4::Z].map(|color| color + Vec4::W);
    let dressed = dyed(red, green).with_garment("coat", &dyed(blue, Vec4::ONE))?;
    assert!(dressed.morphs().is_empty());

    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&dressed));
    for (time, of_body) in [(0.0, RED), (1.0, GREEN)] {
        for (shows_coat, expected) in [(false, of_body), (true, BLUE)] {
            let instance = scene.instance_mut(id)?.set_wrap(Wrap::Once).play(1)?.seek(time);
            instance.set_part_visible(0, !shows_coat)?.set_part_visible("coat", shows_coat)?;
            assert_eq!(gpu.picture(Config::default(), &mut scene).at(0.2, 0.2), expected);
        }
    }
    Ok(())
}

#[test]
fn a_garments_own_clips_change_its_materials() -> Result<()> {
    let coat = dyed(Vec4::ONE, Vec4::Z + Vec4::W);
    let dressed = Gltf::skinned().load()?.without_clips().with_garment("coat", &coat)?;
    let (mut scene, id) = scene_of(&dressed.with_retargeted_clips(&coat)?);
    scene.instance_mut(id)?.set_part_visible(0, false)?.set_wrap(Wrap::Once).play(1)?.seek(1.0);
    assert_eq!(Gpu::new().picture(Config::default(), &mut scene).at(0.2, 0.2), BLUE);
    Ok(())
}

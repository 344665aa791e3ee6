//! Materials and light, against hand-worked colours.

use crate::support::*;

fn quadrants(gpu: &Gpu, texture: Texture, mesh: Mesh) -> [[u8; 3]; 4] {
    let picture = gpu.portrait(&still([(changed(unlit(WHITE), |m| m.base_color_map = Some(texture)), mesh)]));
    [(-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(x, y)| picture.at(x, y))
}

/// The linear colour of a quad in the light that `light` sets up, starting from darkness.
fn lit(gpu: &Gpu, material: Material, mesh: Mesh, light: impl FnOnce(&mut Lighting)) -> [u8; 3] {
    let ((mut scene, _), mut view) = (scene_of(&still([(material, mesh)])), front());
    (scene.lighting.sun, scene.lighting.sky, scene.lighting.ground) = Default::default();
    light(&mut scene.lighting);
    view.linear_output = true;
    gpu.draw(&mut gpu.renderer(Config::default()), &mut scene, &view).at(0.0, 0.0)
}

fn square() -> Mesh {
    quad(Vec3::ZERO, 2.0)
}

#[test]
fn uv_sets_transforms_and_wrap_modes_pick_the_right_texels() {
    let gpu = Gpu::new();
    assert_eq!(quadrants(&gpu, four_colors(), square()), [RED, GREEN, BLUE, WHITE]);
    let (mut mesh, mut second) = (square(), four_colors());
    (mesh.uvs[1], second.uv_set) = (mesh.uvs[0].iter().map(|uv| uv.yx()).collect(), 1);
    assert_eq!(quadrants(&gpu, second, mesh), [RED, BLUE, GREEN, WHITE]);
    for (wrap, top) in [
        (TextureWrap::Repeat, [RED, GREEN]),
        (TextureWrap::Mirror, [GREEN, RED]),
        (TextureWrap::Clamp, [GREEN, GREEN]),
    ] {
        let mut texture = four_colors();
        (texture.transform, texture.sampler.wrap) = (Affine2::from_translation(Vec2::X), [wrap; 2]);
        assert_eq!(quadrants(&gpu, texture, square())[..2], top, "{wrap:?}");
    }
}

#[test]
fn colours_multiply_and_mipmaps_average_in_linear_light() {
    let (gpu, mut mesh) = (Gpu::new(), square());
    assert_color(quadrants(&gpu, image(1, &[[10, 128, 200, 255]]), square())[0], [10, 128, 200]);
    mesh.colors = vec![vec4(0.5, 1.0, 0.0, 1.0); 4];
    assert_color(quadrants(&gpu, image(1, &[[255; 4]]), mesh)[0], [188, 255, 0]);
    let stripes = image(1024, &[[0, 0, 0, 255], [255; 4]].repeat(512));
    assert_color(quadrants(&gpu, stripes, square())[0], [188; 3]);
}

#[test]
fn an_alpha_mask_cuts_holes_in_colour_and_in_the_prepass() {
    let cutout = changed(unlit(RED), |m| {
        (m.alpha_mode, m.base_color_map) =
            (AlphaMode::Mask(0.5), Some(image(2, &[[255, 255, 255, 120], [255, 255, 255, 135]])));
    });
    let (gpu, (mut scene, _)) =
        (Gpu::new(), scene_of(&still([(cutout, square()), (unlit(GREEN), quad(Vec3::NEG_Z, 3.0))])));
    for (prepass, shading) in [(false, Shading::Pbr), (true, Shading::Pbr), (true, Shading::Lambert)] {
        let picture = gpu.picture(config(|c| (c.depth_prepass, c.shading) = (prepass, shading)), &mut scene);
        assert_eq!((picture.at(-1.0, 0.0), picture.at(1.0, 0.0)), (GREEN, RED));
    }
}

#[test]
fn blending_goes_back_to_front_across_instances_and_within_one() {
    let glass = |color| changed(unlit(color), |m| (m.alpha_mode, m.base_color.w) = (AlphaMode::Blend, 0.5));
    let (mut scene, _) =
        scene_of(&still([(glass(RED), quad(Vec3::Z, 2.0)), (glass(BLUE), quad(Vec3::NEG_Z, 2.0))]));
    scene.spawn(
        &still([(glass(GREEN), square()), (unlit(WHITE), quad(vec3(2.0, 2.0, 2.0), 1.0))]),
        Mat4::IDENTITY,
    );
    let picture = Gpu::new().picture(Config::default(), &mut scene);
    assert_color(picture.at(0.0, 0.0), [128, 64, 32]);
    assert_eq!(picture.at(1.5, 1.5), WHITE);
}

#[test]
fn a_back_face_is_culled_or_lit_as_a_front_face() {
    let (gpu, mut away) = (Gpu::new(), square());
    away.indices.reverse();
    away.normals.fill(Vec3::NEG_Z);
    let head_on = |light: &mut Lighting| (light.sun, light.sun_direction) = (Vec3::splat(0.5), Vec3::Z);
    assert_eq!(lit(&gpu, Material::default(), away.clone(), head_on), BLACK);
    // 96% is diffuse, and a quarter of the other 4% is reflected at full roughness.
    assert_color(lit(&gpu, changed(Material::default(), |m| m.double_sided = true), away, head_on), [124; 3]);
}

#[test]
fn metals_mirror_the_ambient_light_which_occlusion_dims_and_emission_adds_to() {
    let (gpu, ambient) =
        (Gpu::new(), |light: &mut Lighting| (light.sky, light.ground) = (Vec3::splat(0.8), Vec3::splat(0.4)));
    let gold = changed(Material::from_color(vec4(1.0, 0.5, 0.0, 1.0)), |m| m.metallic = 1.0);
    assert_color(lit(&gpu, gold.clone(), square(), ambient), [153, 77, 0]);
    let glowing = changed(gold, |m| {
        (m.occlusion_map, m.occlusion_strength) = (Some(image(1, &[[0, 255, 255, 255]])), 0.5);
        (m.emissive, m.emissive_map) = (Vec3::Z, Some(image(1, &[[188; 4]])));
    });
    assert_color(lit(&gpu, glowing, square(), ambient), [77, 38, 128]);
}

#[test]
fn the_metallic_roughness_map_is_green_for_roughness_and_blue_for_metal() {
    let (gpu, sun) =
        (Gpu::new(), |light: &mut Lighting| (light.sun, light.sun_direction) = (Vec3::splat(0.1), Vec3::Z));
    let mapped = |texel| {
        changed(Material::default(), |m| {
            (m.metallic, m.metallic_roughness_map) = (1.0, Some(image(1, &[texel])));
        })
    };
    // Head on, a white metal reflects 1 / (4 roughness⁴).
    assert_color(lit(&gpu, mapped([0, 255, 255, 255]), square(), sun), [6; 3]);
    assert_color(lit(&gpu, mapped([0, 128, 255, 255]), square(), sun), [100; 3]);
    assert_color(lit(&gpu, mapped([0, 255, 0, 255]), square(), sun), [25; 3]);
}

#[test]
fn point_lights_fall_off_with_the_square_of_the_distance() {
    let gpu = Gpu::new();
    let light = |z: f32| {
        move |light: &mut Lighting| light.points = vec![PointLight::new(Vec3::Z * z, vec3(2.0, 0.0, 0.0))]
    };
    assert_color(lit(&gpu, Material::default(), square(), light(2.0)), [124, 0, 0]);
    assert_color(lit(&gpu, Material::default(), square(), light(4.0)), [31, 0, 0]);
    let (mut scene, _) = scene_of(&slider());
    scene.lighting.points = vec![PointLight::new(Vec3::ZERO, Vec3::ONE); 9];
    assert_fails(
        gpu.renderer(Config::default()).draw(&mut scene, &front()),
        ErrorKind::Invalid,
        &["limit is 8"],
    );
}

#[test]
fn normal_maps_tilt_alike_with_given_generated_and_derived_tangents() {
    let gpu = Gpu::new();
    let (mut given, mut flat, mut mirrored) = (square(), square(), square());
    given.tangents = vec![vec4(1.0, 0.0, 0.0, 1.0); 4];
    flat.normals.clear();
    for uv in &mut mirrored.uvs[0] {
        uv.x = 1.0 - uv.x;
    }
    // The texel is (0.48, 0.6, 0.64): right, up and out.
    let bumpy = changed(Material::default(), |m| m.normal_map = Some(image(1, &[[189, 204, 209, 255]])));
    for (mesh, right) in [(given, 1.0), (square(), 1.0), (flat, 1.0), (mirrored, -1.0)] {
        let from = |direction| {
            lit(&gpu, bumpy.clone(), mesh.clone(), |light| {
                (light.sun, light.sun_direction) = (Vec3::ONE, direction);
            })
        };
        assert_color(from(Vec3::X * right), [120; 3]);
        assert_color(from(Vec3::Y), [149; 3]);
    }
    let model = still([(bumpy, square())]);
    let (mut scene, id) = scene_of(&model);
    assert_eq!(
        scene.instance_mut(id).unwrap().deformed().unwrap()[0].tangents,
        [vec4(1.0, 0.0, 0.0, 1.0); 4]
    );
}

#[test]
fn metal_and_dielectric_are_mixed_after_shading() {
    let head_on = |light: &mut Lighting| (light.sun, light.sun_direction) = (Vec3::ONE, Vec3::Z);
    // The mean of a dielectric's 0.97 and a metal's 0.25.
    let half_metal = changed(Material::default(), |material| material.metallic = 0.5);
    assert_color(lit(&Gpu::new(), half_metal, square(), head_on), [156; 3]);
}

#[test]
fn visibility_is_height_correlated() {
    let aslant = |light: &mut Lighting| {
        (light.sun, light.sun_direction) = (Vec3::splat(3.0), vec3(0.5376, 0.0, -0.8432));
    };
    let mut turned = square();
    turned.normals.fill(vec3(0.96, 0.0, 0.28));
    // At full roughness a white metal gives N·L / (2 (N·L + N·V)), and both are 0.28 here.
    let metal = changed(Material::default(), |material| material.metallic = 1.0);
    assert_color(lit(&Gpu::new(), metal, turned, aslant), [191; 3]);
}

#[test]
fn lines_and_points_glow() {
    let gpu = Gpu::new();
    let glowing = changed(Material::from_color(Vec4::W), |material| material.emissive = Vec3::X);
    let on_a_pixel = vec3(0.06, 0.06, 0.0);
    for (topology, indices) in [(Topology::Lines, vec![1, 2]), (Topology::Points, vec![0])] {
        let mut mesh = Mesh::new(vec![on_a_pixel, on_a_pixel - Vec3::X, on_a_pixel + Vec3::X], indices);
        mesh.topology = topology;
        assert_eq!(gpu.portrait(&still([(glowing.clone(), mesh)])).at(0.06, 0.06), RED, "{topology:?}");
    }
}

/// Grids that each fill [`square`] with a colour, at a depth, as one mesh in the order given.
fn layered_cards(layers: &[(Vec4, f32)]) -> Mesh {
    const SIDE: u32 = 12;
    let mut mesh = Mesh::new(Vec::new(), Vec::new());
    for &(color, depth) in layers {
        let first = mesh.positions.len() as u32;
        for vertex in 0..SIDE * SIDE {
            let place = vec2((vertex % SIDE) as f32, (vertex / SIDE) as f32) / (SIDE - 1) as f32;
            mesh.positions.push((place * 4.0 - 2.0).extend(depth));
            mesh.colors.push(color);
        }
        for cell in (0..SIDE * (SIDE - 1)).filter(|cell| cell % SIDE != SIDE - 1) {
            mesh.indices.extend([0, 1, SIDE, 1, SIDE + 1, SIDE].map(|step| first + cell + step));
        }
    }
    // Triangles without area join the layers, so that an ordering for the vertex cache would hop between them.
    let layer_size = SIDE * SIDE;
    for vertex in 0..layer_size {
        mesh.indices.extend([vertex, vertex + layer_size, vertex + layer_size]);
    }
    mesh
}

#[test]
fn a_blended_mesh_keeps_its_triangle_order() -> Result<()> {
    let gpu = Gpu::new();
    let glass = changed(unlit(WHITE), |material| material.alpha_mode = AlphaMode::Blend);
    let mesh = layered_cards(&[(vec4(0.0, 0.0, 1.0, 0.5), -1.0), (vec4(1.0, 0.0, 0.0, 0.5), 1.0)]);
    let made_blended = still([(unlit(WHITE), mesh.clone())]).with_material(0, glass.clone())?;
    for model in [still([(glass, mesh)]), made_blended] {
        let picture = gpu.portrait(&model);
        for step in 0..28 * 28 {
            assert_color(
                picture.at((step % 28) as f32 / 8.0 - 1.7, (step / 28) as f32 / 8.0 - 1.7),
                [128, 0, 64],
            );
        }
    }
    Ok(())
}

#[test]
fn opaque_texels_of_a_blended_material_hide_what_is_behind_them() -> Result<()> {
    let gpu = Gpu::new();
    let hair = changed(unlit(WHITE), |material| material.alpha_mode = AlphaMode::Blend);
    let near_first = layered_cards(&[(vec4(1.0, 0.0, 0.0, 1.0), 1.0), (vec4(0.0, 0.0, 1.0, 1.0), -1.0)]);
    let (mut scene, id) = scene_of(&still([(hair, near_first)]));
    assert_eq!(gpu.picture(Config::default(), &mut scene).at(0.0, 0.0), RED);

    let mut renderer = gpu.renderer(Config::default());
    for (passes, color) in [(&[Pass::blended()][..], BLUE), (&[Pass::blended_depth(), Pass::blended()], RED)]
    {
        let picture = gpu.capture(|| {
            let mut frame = renderer.frame();
            for pass in passes {
                frame.draw(&mut scene, &front(), pass).unwrap();
            }
        });
        assert_eq!(picture.at(0.0, 0.0), color);
    }

    scene.instance_mut(id)?.set_tint(vec4(1.0, 1.0, 1.0, 0.5));
    assert_color(gpu.picture(Config::default(), &mut scene).at(0.0, 0.0), [64, 0, 128]);
    Ok(())
}

//! The host's shaders and values on materials, and what tells materials and instances apart.

use crate::support::*;

fn shaded(shader: &MaterialShader, set: impl FnOnce(&mut ShaderValues) -> &mut ShaderValues) -> Material {
    changed(Material::default(), |material| {
        material.shader = Some(shader.clone());
        set(&mut material.values);
    })
}

fn row(materials: impl IntoIterator<Item = Material>) -> Model {
    still(materials.into_iter().zip([-2.0, 0.0, 2.0]).map(|(material, x)| (material, quad(Vec3::X * x, 0.5))))
}

fn colors_of_row(picture: &Picture, y: f32) -> [[u8; 3]; 3] {
    [-2.0, 0.0, 2.0].map(|x| picture.at(x, y))
}

#[test]
fn materials_bring_their_own_shader_values_and_textures_and_stay_instanced() {
    let gpu = Gpu::new();
    let source =
        shader("uniform vec3 paint; uniform sampler2D map;", "vec4(paint + texture(map, vec2(0)).rgb, 1)");
    let own = MaterialShader::new(&source).unwrap();
    let model = row([
        shaded(&own, |values| {
            values.set_floats("paint", &[1.0, 0.0, 0.0]).set_texture("map", host_texture(&gpu, BLUE))
        }),
        shaded(&own, |values| values.set_color_map("map", image(1, &[[0, 255, 0, 255]]))),
        unlit(BLUE),
    ]);
    let mut scene = Scene::new();
    for y in [-2.0, 0.0, 2.0] {
        scene.spawn(&model, at(0.0, y, 0.0));
    }
    let mut renderer = gpu.renderer(Config::default());
    for _ in 0..2 {
        let picture = gpu.draw(&mut renderer, &mut scene, &front());
        assert_eq!(
            colors_of_row(&picture, 2.0),
            [[255, 0, 255], GREEN, BLUE],
            "no value leaks from one to the next"
        );
        assert_eq!(renderer.stats().draw_calls, 3);
    }
}

#[test]
fn a_passes_shader_comes_first_unless_it_gives_way_and_reads_the_materials_values() {
    let gpu = Gpu::new();
    let own = MaterialShader::new(&shader("", "vec4(1)")).unwrap();
    let green = changed(unlit(WHITE), |material| _ = material.values.set_floats("paint", &[0.0, 1.0, 0.0]));
    let (mut scene, _) = scene_of(&row([shaded(&own, |values| values), green, unlit(WHITE)]));
    let mut renderer = gpu.renderer(Config::default());
    let mut pass = pass_of(&mut renderer, &shader("uniform vec3 paint;", "vec4(paint, 1)"));
    pass.set_floats("paint", &[1.0, 0.0, 0.0]);

    assert_eq!(colors_of_row(&gpu.passes(&mut renderer, &mut scene, &[&pass]), 0.0), [RED, GREEN, RED]);
    pass.set_material_shaders(true);
    assert_eq!(colors_of_row(&gpu.passes(&mut renderer, &mut scene, &[&pass]), 0.0), [WHITE, GREEN, RED]);
}

#[test]
fn a_materials_broken_shader_or_wrong_value_is_an_error_that_names_it() {
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    let broken = row([shaded(&MaterialShader::new(&shader("", "nonsense")).unwrap(), |values| values)]);
    assert_fails(
        renderer.warm_up(&broken, &Lighting::default(), WarmUp::default()),
        ErrorKind::Shader,
        &["host.frag:4"],
    );

    let own = MaterialShader::new(&shader("uniform vec4 paint;", "paint")).unwrap();
    let mistyped = row([shaded(&own, |values| values.set_ints("paint", &[1]))]);
    assert_fails(renderer.draw(&mut scene_of(&mistyped).0, &front()), ErrorKind::Invalid, &["paint"]);
}

#[test]
fn a_shader_reads_the_material_the_instance_and_the_rest_position() {
    let gpu = Gpu::new();
    let color = "vec4(float(rigl_material_id()) / 15.0, float(rigl_instance_id() % 16u) / 15.0, 0.5 + rigl_rest_position().x / 8.0, 1)";
    let source = shader("#include \"rigl/identity.glsl\"", color);
    for config in every_path() {
        let (mut scene, moved) = scene_at(&slider(), 2.0);
        let fixed = scene.spawn(&row([unlit(RED), unlit(GREEN), unlit(BLUE)]), at(0.0, 2.0, 0.0));
        let mut renderer = gpu.renderer(config);
        let pass = pass_of(&mut renderer, &source);
        let picture = gpu.passes(&mut renderer, &mut scene, &[&pass]);

        assert_ne!(moved.number(), fixed.number());
        assert_color(picture.at(2.0, 0.0), [0, moved.number() as u8 % 16 * 17, 129]);
        for (material, found) in (0..).zip(colors_of_row(&picture, 2.0)) {
            assert_color(found, [17 * material, fixed.number() as u8 % 16 * 17, 66 + 64 * material]);
        }
    }
}

#[test]
fn a_blended_material_whose_shader_gives_the_alpha_hides_nothing() {
    let own = MaterialShader::new(&shader("", "vec4(0, 0, 1, 0.2)")).unwrap();
    let [near, far] = [shaded(&own, |values| values), unlit(RED)]
        .map(|material| changed(material, |m| m.alpha_mode = AlphaMode::Blend));
    let picture = Gpu::new().portrait(&still([(near, quad(Vec3::Z, 1.0)), (far, quad(Vec3::ZERO, 1.0))]));
    assert_color(picture.at(0.0, 0.0), [204, 0, 51]);
}

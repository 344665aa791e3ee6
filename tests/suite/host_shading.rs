//! The host's fragment shaders, materials and motion vectors.

use crate::support::*;
use glow::HasContext;

#[test]
fn a_host_shader_has_its_includes_defines_uniforms_and_textures_on_static_and_rigged_meshes() {
    let gpu = Gpu::new();
    let declarations = "#include \"lib.glsl\"\nuniform mat2 turn; uniform int pick[2]; uniform sampler2D map; uniform samplerCube unset;";
    let color = "vec4(half_of((turn * vec2(1, 0)).y) * SCALE, float(pick[1]) / 255.0, texture(map, vec2(0)).b + texture(unset, vec3(1)).b, 1)";
    let source = shader(declarations, color)
        .with_file("lib.glsl", "float half_of(float x) { return x / 2.0; }")
        .with_define("SCALE", 0.5);
    for config in every_path() {
        let (mut renderer, (mut scene, _)) = (gpu.renderer(config), scene_at(&slider(), 2.0));
        scene.spawn(&still([(unlit(RED), quad(Vec3::ZERO, 0.5))]), Mat4::IDENTITY);
        let mut pass = pass_of(&mut renderer, &source);
        pass.set_floats("turn", &[0.0, 1.0, 0.0, 0.0])
            .set_ints("pick", &[1, 77])
            .set_texture("map", host_texture(&gpu, [0, 0, 200]));
        let picture = gpu.capture(|| {
            renderer.frame().draw(&mut scene, &front(), pass.set_floats("unused", &[1.0])).unwrap();
        });
        for x in [0.0, 2.0] {
            assert_color(picture.at(x, 0.0), [64, 77, 200]);
        }
    }
}

#[test]
fn the_contract_gives_the_surface_and_the_instance() {
    let (gpu, mut mesh, mut material) = (Gpu::new(), quad(Vec3::Z * 0.25, 4.0), unlit(WHITE));
    (material.roughness, material.emissive, mesh.attributes[2]) =
        (0.2, Vec3::X * 0.4, vec![vec4(0.0, 0.6, 3.0, 1.0); 4]);
    let ((mut scene, id), mut renderer) =
        (scene_of(&still([(material, mesh)])), gpu.renderer(Config::default()));
    scene
        .instance_mut(id)
        .unwrap()
        .set_tint(vec4(0.2, 0.4, 0.6, 1.0))
        .set_user_data(vec4(0.8, 0.0, 0.2, 1.0));
    for (color, expected) in [
        ("vec4(rigl_position(), 1)", [143, 112, 64]),
        ("vec4(rigl_normal() + rigl_geometry_normal() - rigl_to_eye(), 1)", BLUE),
        ("vec4(rigl_uv(0), rigl_uv(1).x, 1)", [145, 114, 0]),
        ("rigl_base_color() + rigl_tint() * 0.5", [77, 153, 230]),
        ("rigl_user_data()", [204, 0, 51]),
        ("rigl_attribute(2)", [0, 153, 255]),
        ("rigl_encode(vec4(0.5))", [188; 3]),
        (
            "vec4(rigl_surface().roughness, rigl_surface().emissive.x, rigl_surface().unlit, 1)",
            [51, 102, 255],
        ),
    ] {
        let pass = pass_of(&mut renderer, &shader("", color));
        assert_color(
            gpu.capture(|| renderer.frame().draw(&mut scene, &front(), &pass).unwrap()).at(0.5, 0.5),
            expected,
        );
    }
}

#[test]
fn the_host_can_bind_its_own_units_and_uniform_buffers() {
    let (gpu, (mut scene, _)) = (Gpu::new(), scene_of(&slider()));
    let mut renderer = gpu.renderer(Config::default());
    let mut pass = pass_of(
        &mut renderer,
        &shader(
            "uniform sampler2D map; layout(std140) uniform Block { vec4 extra; };",
            "texture(map, vec2(0)) + extra",
        ),
    );
    unsafe {
        gpu.gl.active_texture(glow::TEXTURE8);
        host_texture(&gpu, RED);
        gpu.gl.bind_buffer_base(glow::UNIFORM_BUFFER, 3, gpu.gl.create_buffer().ok());
        gpu.gl.buffer_data_u8_slice(glow::UNIFORM_BUFFER, bytemuck::bytes_of(&Vec4::Y), glow::STATIC_DRAW);
    }
    pass.set_ints("map", &[8]).set_uniform_block("Block", 3);
    assert_eq!(
        gpu.capture(|| renderer.frame().draw(&mut scene, &front(), &pass).unwrap()).at(0.0, 0.0),
        [255, 255, 0]
    );
    assert_fails(
        renderer.frame().draw(&mut scene, &front(), pass.set_ints("map", &[5])),
        ErrorKind::Invalid,
        &["\"map\"", "8.."],
    );
    assert_fails(
        renderer.frame().draw(&mut scene, &front(), pass.set_floats("map", &[5.0])),
        ErrorKind::Invalid,
        &["not a float"],
    );
    gpu.assert_no_error();
}

#[test]
fn a_failed_reload_names_the_line_and_leaves_the_old_pass_working() {
    let (gpu, (mut scene, _)) = (Gpu::new(), scene_of(&slider()));
    let mut renderer = gpu.renderer(Config::default());
    let mut pass = pass_of(&mut renderer, &shader("", "vec4(1, 0, 0, 1)"));
    let broken = shader("#include \"lib.glsl\"", "vec4(1)").with_file("lib.glsl", "\n\nfloat x = oops;");
    assert_fails(renderer.set_shader(&mut pass, &broken), ErrorKind::Shader, &["lib.glsl:3", "oops"]);
    assert_fails(
        renderer.set_shader(&mut pass, &shader("vec4 absent();", "absent()")),
        ErrorKind::Shader,
        &["absent"],
    );
    assert_eq!(gpu.capture(|| renderer.frame().draw(&mut scene, &front(), &pass).unwrap()).at(0.0, 0.0), RED);
    renderer.set_shader(&mut pass, &shader("", "vec4(0, 1, 0, 1)")).unwrap();
    assert_eq!(
        gpu.capture(|| renderer.frame().draw(&mut scene, &front(), &pass).unwrap()).at(0.0, 0.0),
        GREEN
    );
}

#[test]
fn a_replaced_material_may_use_the_hosts_texture_and_shares_the_meshes() {
    let (gpu, model, mut material) = (Gpu::new(), slider(), unlit(WHITE));
    material.base_color_map = Some(Image::from_gl(host_texture(&gpu, GREEN)).into());
    let ((mut scene, id), mut renderer) = (scene_at(&model, 2.0), gpu.renderer(Config::default()));
    scene.spawn(&model, Mat4::IDENTITY);
    renderer.upload(&model).unwrap();
    let bytes = renderer.model_bytes();
    scene.instance_mut(id).unwrap().set_model(&model.with_material("square", material).unwrap()).unwrap();
    let picture = gpu.draw(&mut renderer, &mut scene, &front());
    assert_eq!((picture.at(0.0, 0.0), picture.at(2.0, 0.0), renderer.model_bytes()), (WHITE, GREEN, bytes));
    assert_fails(
        scene.instance_mut(id).unwrap().set_model(&Soup::SMALL.build(1)),
        ErrorKind::NotFound,
        &["no clip \"move\", which is playing"],
    );
}

/// The nearest multiple of five, which leaves out what GL's rounding adds.
fn in_fives(channel: u8) -> i32 {
    (i32::from(channel) + 2) / 5 * 5
}

#[test]
fn motion_vectors_follow_clips_morphs_transforms_and_the_camera() {
    let gpu = Gpu::new();
    for (config, model) in
        every_path().into_iter().flat_map(|config| [(config.clone(), slider()), (config, morphing_slider())])
    {
        let (mut renderer, (mut scene, id), mut view) =
            (gpu.renderer(config), scene_at(&model, 0.0), front());
        let pass = motion_pass(&mut renderer);
        assert_fails(
            renderer.frame().draw(&mut scene, &view, &pass),
            ErrorKind::Invalid,
            &["set_motion_history"],
        );
        scene.set_motion_history(true);
        let mut motion_at = |scene: &mut Scene, view: &View, x: f32| {
            let picture = gpu.capture(|| {
                let mut frame = renderer.frame();
                for pass in [&Pass::depth(), &pass] {
                    frame.draw(scene, view, pass).unwrap();
                }
            });
            [0, 1].map(|axis| in_fives(picture.at(x, 0.0)[axis]) - 100)
        };
        assert_eq!(motion_at(&mut scene, &view, 0.0), [0, 0], "first seen");
        scene.advance(1.0);
        assert_eq!(motion_at(&mut scene, &view, 1.0), [10, 0], "playing");
        assert_eq!(motion_at(&mut scene, &view, 1.0), [0, 0], "still");
        scene.instance_mut(id).unwrap().set_transform(at(0.0, -8.0, 0.0));
        scene.advance(0.5);
        assert_eq!(motion_at(&mut scene, &view, 1.5), [-100, -100], "out of view");
        scene.instance_mut(id).unwrap().set_transform(Mat4::IDENTITY);
        scene.advance(0.5);
        assert_eq!(motion_at(&mut scene, &view, 2.0), [5, 80], "back in view");
        scene.instance_mut(id).unwrap().set_transform(at(-3.0, 0.0, 0.0)).seek(0.0).reset_motion();
        assert_eq!(motion_at(&mut scene, &view, -3.0), [0, 0], "teleported");
        view.previous_view = Some(at(2.0, 0.0, 0.0) * view.view);
        assert_eq!(motion_at(&mut scene, &view, -3.0), [-20, 0], "camera moved");
    }
}

#[test]
fn a_big_rigs_motion_is_the_same_on_the_split_uniform_path() {
    let (gpu, model) = (Gpu::new(), Soup { joints: 70, ..Soup::SMALL }.build(15));
    let picture = |bones| {
        let (mut renderer, mut scene) = (gpu.minimal_renderer(on(bones)).unwrap(), crowd(&model, 4));
        let pass = motion_pass(&mut renderer);
        scene.set_motion_history(true);
        renderer.draw(&mut scene, &front()).unwrap();
        scene.advance(0.3);
        gpu.capture(|| renderer.frame().draw(&mut scene, &front(), &pass).unwrap())
    };
    picture(BoneStorage::Uniform).assert_like(&picture(BoneStorage::Cpu));
}

#[test]
fn any_sampler_type_array_elements_and_defaults_work_and_clones_keep_apart() {
    let (gpu, (mut scene, _)) = (Gpu::desktop(), scene_of(&slider()));
    let mut renderer = gpu.renderer(Config::default());
    let declarations =
        "uniform sampler1DArray odd; uniform sampler2D maps[2]; uniform float k[2] = float[2](0.0, 1.0);";
    let color =
        "rigl_base_color() * vec4(texture(odd, vec2(0)).r + k[0], k[1], texture(maps[1], vec2(0)).b, 1)";
    let original = pass_of(&mut renderer, &shader(declarations, color));
    let mut clone = original.clone();
    clone.set_floats("k[1]", &[0.0]).set_texture("maps[1]", host_texture(&gpu, BLUE));
    for (pass, expected) in [(&clone, BLUE), (&original, GREEN)] {
        assert_eq!(
            gpu.capture(|| renderer.frame().draw(&mut scene, &front(), pass).unwrap()).at(0.0, 0.0),
            expected
        );
    }
    assert_fails(
        renderer.frame().draw(&mut scene, &front(), clone.set_texture("maps", 999)),
        ErrorKind::Invalid,
        &["no texture 999"],
    );
}

#[test]
fn motion_starts_afresh_after_nan_and_with_a_teleported_parent_but_not_after_a_repaint() -> Result<()> {
    let (gpu, (mut scene, parent)) = (Gpu::new(), scene_of(&slider()));
    let (mut renderer, child) = (gpu.renderer(Config::default()), scene.spawn(&slider(), at(0.0, 2.0, 0.0)));
    let pass = motion_pass(&mut renderer);
    scene.set_motion_history(true);
    scene.attach(child, parent, 0)?;
    let mut after = |change: fn(&mut Instance), x: f32| {
        change(scene.instance_mut(parent).unwrap());
        let picture = gpu.capture(|| renderer.frame().draw(&mut scene, &front(), &pass).unwrap());
        [0.0, 2.0].map(|y| in_fives(picture.at(x, y)[0]))
    };
    after(|parent| _ = parent.set_transform(Mat4::NAN), 0.0);
    assert_eq!(after(|parent| _ = parent.set_transform(Mat4::IDENTITY), 0.0), [100; 2]);
    assert_eq!(after(|parent| _ = parent.set_transform(at(2.0, 0.0, 0.0)).reset_motion(), 2.0), [100; 2]);
    assert_eq!(
        after(|parent| _ = parent.set_transform(at(3.0, 0.0, 0.0)).set_model(&slider()), 3.0),
        [110; 2]
    );
    Ok(())
}

//! The state of a pass, its vertex hook, and fading.

use crate::support::*;
use glow::HasContext;

fn changed_pass(change: impl FnOnce(&mut Pass) -> &mut Pass) -> Pass {
    let mut pass = Pass::opaque();
    change(&mut pass);
    pass
}

fn tagged(color: [u8; 3], tags: u32) -> Material {
    changed(unlit(color), |material| material.tags = tags)
}

fn hook(body: &str) -> ShaderSource {
    let text = format!("uniform float amount;\nvoid rigl_vertex(inout RiglHookVertex vertex) {{ {body} }}");
    ShaderSource::new("hook.glsl", &text)
}

#[test]
fn each_depth_test_keeps_its_fragments_under_either_depth_convention() {
    let gpu = Gpu::new();
    let squares =
        [(-2.0, 1.0), (0.0, 0.0), (2.0, -1.0)].map(|(x, z)| (tagged(GREEN, 2), quad(vec3(x, 0.0, z), 0.5)));
    let (mut scene, _) =
        scene_of(&still([(tagged(RED, 1), quad(Vec3::ZERO, 4.0))].into_iter().chain(squares)));
    let mut renderer = gpu.renderer(Config::default());
    for (test, expected) in [
        (DepthTest::Nearer, [GREEN, GREEN, RED]),
        (DepthTest::Equal, [RED, GREEN, RED]),
        (DepthTest::Farther, [RED, RED, GREEN]),
        (DepthTest::Always, [GREEN; 3]),
    ] {
        for is_reversed in [false, true] {
            let mut view = front();
            view.reversed_depth = is_reversed;
            if is_reversed {
                view.projection = Mat4::from_scale(vec3(1.0, 1.0, -1.0)) * view.projection;
            }
            let picture = gpu.capture(|| {
                let wall = changed_pass(|pass| pass.set_material_tags(1).set_depth_test(DepthTest::Always));
                let mut frame = renderer.frame();
                frame.draw(&mut scene, &view, &wall).unwrap();
                frame
                    .draw(
                        &mut scene,
                        &view,
                        &changed_pass(|pass| pass.set_material_tags(2).set_depth_test(test)),
                    )
                    .unwrap();
            });
            assert_eq!([-2.0, 0.0, 2.0].map(|x| picture.at(x, 0.0)), expected, "{test:?} {is_reversed}");
        }
    }
}

#[test]
fn a_pass_can_leave_depth_and_channels_unwritten() {
    let gpu = Gpu::new();
    let model = still([(tagged(WHITE, 1), quad(Vec3::Z, 2.0)), (tagged(BLUE, 2), quad(Vec3::X * 2.0, 1.0))]);
    let near = changed_pass(|pass| {
        pass.set_material_tags(1).set_depth_write(false).set_color_mask([false, true, false, true])
    });
    let far = changed_pass(|pass| pass.set_material_tags(2));
    let picture = gpu.passes(&mut gpu.renderer(Config::default()), &mut scene_of(&model).0, &[&near, &far]);
    assert_eq!([picture.at(0.0, 0.0), picture.at(1.5, 0.0)], [GREEN, BLUE]);
}

#[test]
fn each_blend_mode_gives_its_formula() {
    let gpu = Gpu::new();
    let (mut scene, _) = scene_of(&still([(unlit([100; 3]), quad(Vec3::ZERO, 2.0))]));
    let mut renderer = gpu.renderer(Config::default());
    let mut over = pass_of(&mut renderer, &shader("", "vec4(vec3(0.2), 0.25)"));
    for (blend, expected) in [
        (Blend::Off, 51),
        (Blend::Alpha, 88),
        (Blend::Premultiplied, 126),
        (Blend::Add, 113),
        (Blend::Multiply, 20),
    ] {
        let picture = gpu.passes(&mut renderer, &mut scene, &[&Pass::opaque(), over.set_blend(blend)]);
        assert_color(picture.at(0.0, 0.0), [expected; 3]);
    }
}

#[test]
fn each_cull_mode_leaves_its_faces_out_of_mirrored_instances_too() {
    let gpu = Gpu::new();
    let turned = |y: f32| {
        let mut mesh = quad(Vec3::Y * y, 0.5);
        mesh.indices.reverse();
        mesh
    };
    let two_sided = changed(unlit(WHITE), |material| material.double_sided = true);
    let model = still([
        (unlit(WHITE), quad(Vec3::Y * 2.0, 0.5)),
        (unlit(WHITE), turned(0.0)),
        (two_sided, turned(-2.0)),
    ]);
    let mut renderer = gpu.renderer(Config::default());
    for (cull, expected) in [
        (Cull::ByMaterial, [WHITE, BLACK, WHITE]),
        (Cull::Back, [WHITE, BLACK, BLACK]),
        (Cull::Front, [BLACK, WHITE, WHITE]),
        (Cull::None, [WHITE; 3]),
    ] {
        for mirror in [1.0, -1.0] {
            let mut scene = Scene::new();
            scene.spawn(&model, Mat4::from_scale(vec3(mirror, 1.0, 1.0)));
            let picture = gpu.passes(&mut renderer, &mut scene, &[&changed_pass(|pass| pass.set_cull(cull))]);
            assert_eq!([2.0, 0.0, -2.0].map(|y| picture.at(0.0, y)), expected, "{cull:?}");
        }
    }
}

#[test]
fn a_pass_chooses_materials_by_their_alpha_mode() {
    let gpu = Gpu::new();
    let glass = changed(unlit(GREEN), |material| material.alpha_mode = AlphaMode::Blend);
    let (mut scene, _) =
        scene_of(&still([(unlit(RED), quad(Vec3::ZERO, 0.5)), (glass, quad(Vec3::X * 2.0, 0.5))]));
    let mut renderer = gpu.renderer(Config::default());
    for (surfaces, expected) in
        [(Surfaces::Opaque, [RED, BLACK]), (Surfaces::Blended, [BLACK, GREEN]), (Surfaces::All, [RED, GREEN])]
    {
        let picture =
            gpu.passes(&mut renderer, &mut scene, &[&changed_pass(|pass| pass.set_surfaces(surfaces))]);
        assert_eq!([picture.at(0.0, 0.0), picture.at(2.0, 0.0)], expected);
    }
}

/// Runs `draw` into four samples a pixel, and resolves them.
fn multisampled(gpu: &Gpu, draw: impl FnOnce()) {
    let (gl, size) = (&gpu.gl, SIZE as i32);
    unsafe {
        let canvas = gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING);
        gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
        let color = gl.create_renderbuffer().ok();
        gl.bind_renderbuffer(glow::RENDERBUFFER, color);
        gl.renderbuffer_storage_multisample(glow::RENDERBUFFER, 4, glow::RGBA8, size, size);
        gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::RENDERBUFFER, color);
        gl.clear(glow::COLOR_BUFFER_BIT);
        draw();
        gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, canvas);
        gl.blit_framebuffer(0, 0, size, size, 0, 0, size, size, glow::COLOR_BUFFER_BIT, glow::NEAREST);
        gl.bind_framebuffer(glow::FRAMEBUFFER, canvas);
    }
}

#[test]
fn alpha_to_coverage_smooths_the_edge_of_a_mask() {
    let gpu = Gpu::new();
    let mut mesh = quad(Vec3::ZERO, 3.0);
    mesh.colors = [0.0, 0.8, 1.0, 0.2].map(|alpha| Vec3::ONE.extend(alpha)).into();
    let (mut scene, _) =
        scene_of(&still([(changed(unlit(WHITE), |m| m.alpha_mode = AlphaMode::Mask(0.5)), mesh)]));
    let mut renderer = gpu.renderer(Config::default());
    let mut grey_pixels = |is_on: bool| {
        let pass = changed_pass(|pass| pass.set_alpha_to_coverage(is_on));
        let picture = gpu
            .capture(|| multisampled(&gpu, || renderer.frame().draw(&mut scene, &front(), &pass).unwrap()));
        assert!(picture.count(WHITE).abs_diff(48 * 48 / 2) < 48);
        SIZE * SIZE - picture.count(WHITE) - picture.count(BLACK)
    };
    assert_eq!(grey_pixels(false), 0);
    assert!((24..96).contains(&grey_pixels(true)));

    // Premultiplied, the alpha of white is as great as its colour.
    if !on_es() {
        assert!(
            gpu.headless
                .read_pixels()
                .as_chunks()
                .0
                .iter()
                .all(|[red, _, _, alpha]| red.abs_diff(*alpha) <= 2)
        );
    }
}

#[test]
fn a_hook_moves_posed_vertices_in_the_world_or_on_the_screen_and_needs_no_new_pose() {
    let gpu = Gpu::new();
    for config in every_path() {
        let (mut renderer, (mut scene, _)) = (gpu.renderer(config), scene_at(&slider(), 2.0));
        let (mut raised, mut lowered) = (Pass::opaque(), Pass::opaque());
        renderer
            .set_vertex_hook(&mut raised, &hook("vertex.position += amount * vertex.normal.yzx;"), 2.0)
            .unwrap();
        renderer.set_vertex_hook(&mut lowered, &hook("vertex.clip_offset.y = -0.5;"), 0.0).unwrap();
        let picture = gpu.passes(
            &mut renderer,
            &mut scene,
            &[&Pass::opaque(), raised.set_floats("amount", &[2.0]), &lowered],
        );
        assert_eq!([2.0, 0.0, -2.0].map(|y| picture.at(2.0, y)), [WHITE; 3]);
        assert_eq!((picture.covered(), renderer.stats().posed), (3 * 64, 1));
    }
}

#[test]
fn a_hooks_margin_keeps_what_it_moves_into_view_from_being_culled() {
    let (gpu, mut scene) = (Gpu::new(), Scene::new());
    scene.spawn(&slider(), at(9.0, 0.0, 0.0));
    let mut renderer = gpu.renderer(Config::default());
    for (margin, covered) in [(0.0, 0), (9.0, 64)] {
        let mut pass = Pass::opaque();
        renderer.set_vertex_hook(&mut pass, &hook("vertex.position.x -= 9.0;"), margin).unwrap();
        assert_eq!(gpu.passes(&mut renderer, &mut scene, &[&pass]).covered(), covered);
    }
}

#[test]
fn a_broken_hook_is_named_and_leaves_the_pass_as_it_was() {
    let gpu = Gpu::new();
    let (mut renderer, mut pass) = (gpu.renderer(Config::default()), Pass::opaque());
    assert_fails(
        renderer.set_vertex_hook(&mut pass, &hook("nonsense;"), 0.0),
        ErrorKind::Shader,
        &["hook.glsl:2"],
    );
    assert_eq!(gpu.passes(&mut renderer, &mut scene_of(&slider()).0, &[&pass]).covered(), 64);
}

#[test]
fn a_fading_instance_never_shows_its_inside_and_shares_its_draws() {
    let gpu = Gpu::new();
    let head = still([(unlit(RED), quad(Vec3::ZERO, 1.0)), (unlit(GREEN), quad(Vec3::Z, 1.0))]);
    for config in every_path() {
        let (mut renderer, (mut scene, id)) = (gpu.renderer(config), scene_of(&head));
        scene.spawn(&head, at(2.5, 0.0, 0.0));
        gpu.draw(&mut renderer, &mut scene, &front());
        let draws = renderer.stats().draw_calls;
        for (opacity, kept) in [(0.75, 192), (0.25, 64), (0.0, 0), (1.0, 256)] {
            scene.instance_mut(id).unwrap().set_opacity(opacity);
            let picture = gpu.draw(&mut renderer, &mut scene, &front());
            assert_eq!((picture.count(GREEN), picture.count(RED)), (256 + kept, 0));
            assert!(renderer.stats().draw_calls <= draws);
        }
    }
}

#[test]
fn a_shader_reads_the_alpha_that_a_mask_would_cut() {
    let gpu = Gpu::new();
    let mut material = changed(unlit(WHITE), |material| material.alpha_mode = AlphaMode::Mask(0.5));
    material.base_color_map = Some(image(1, &[[255, 255, 255, 60]]));
    let (mut renderer, (mut scene, _)) =
        (gpu.renderer(Config::default()), scene_of(&still([(material, quad(Vec3::ZERO, 1.0))])));
    let pass = pass_of(&mut renderer, &shader("", "vec4(rigl_alpha())"));
    assert_color(gpu.passes(&mut renderer, &mut scene, &[&pass]).at(0.0, 0.0), [60; 3]);
}

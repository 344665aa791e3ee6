//! The sun's shadows. The sun stands 45° to the right of the camera, so a caster at a height of 2 shades the wall 2 to its left.

use crate::support::*;
use glow::HasContext;

/// A white wall shows this in the sun.
const SUNLIT: [u8; 3] = [180; 3];

fn wall() -> Scene {
    let (mut scene, _) = scene_of(&still([(Material::default(), quad(Vec3::ZERO, 30.0))]));
    let lighting = &mut scene.lighting;
    (lighting.sun, lighting.sky, lighting.ground) = (Vec3::ONE, Vec3::ZERO, Vec3::ZERO);
    lighting.sun_direction = vec3(1.0, 0.0, 1.0);
    lighting.shadows = Some(small_shadows(2));
    scene
}

fn lambert(mut config: Config) -> Config {
    config.shading = Shading::Lambert;
    config
}

fn linear(mut view: View) -> View {
    view.linear_output = true;
    view
}

fn shade_of(gpu: &Gpu, material: Material, change: impl FnOnce(&mut Instance)) -> u8 {
    let mut scene = wall();
    let id = scene.spawn(&still([(material, quad(Vec3::ZERO, 1.5))]), at(4.0, 0.0, 4.0));
    change(scene.instance_mut(id).unwrap());
    gpu.draw(&mut gpu.renderer(lambert(Config::default())), &mut scene, &linear(front())).at(0.0, 0.0)[0]
}

#[test]
fn a_posed_caster_shades_the_right_place_on_every_path_and_is_posed_once() {
    let (gpu, mut scene) = (Gpu::new(), wall());
    let id = scene.spawn(&slider(), at(0.0, 0.0, 2.0));
    scene.instance_mut(id).unwrap().set_wrap(Wrap::Once).play(0).unwrap().seek(2.0);
    for config in every_path() {
        let mut renderer = gpu.renderer(lambert(config));
        let picture = gpu.draw(&mut renderer, &mut scene, &linear(front()));
        assert_colors([-1.0, 0.0, 1.0].map(|x| picture.at(x, 0.0)), [SUNLIT, BLACK, SUNLIT]);
        assert!(picture.count(SUNLIT) > SIZE * SIZE - 300, "the wall does not shade itself");
        assert!(renderer.stats().posed <= 2);
    }
}

#[test]
fn a_caster_far_out_of_view_still_casts_unless_its_layer_is_left_out() {
    let (gpu, mut scene) = (Gpu::new(), wall());
    let id = scene.spawn(&slider(), at(500.0, 0.0, 500.0));
    scene.instance_mut(id).unwrap().set_layer_mask(2);
    let mut renderer = gpu.renderer(Config::default());
    assert_eq!(gpu.draw(&mut renderer, &mut scene, &front()).at(0.0, 0.0), BLACK);
    scene.lighting.shadows.as_mut().unwrap().layer_mask = 1;
    assert_ne!(gpu.draw(&mut renderer, &mut scene, &front()).at(0.0, 0.0), BLACK);
}

#[test]
fn blended_fading_and_dissolving_casters_give_lighter_shadows() {
    let gpu = Gpu::new();
    let mut glass = Material::from_color(vec4(1.0, 1.0, 1.0, 0.5));
    glass.alpha_mode = AlphaMode::Blend;
    assert!(shade_of(&gpu, glass, |_| {}).abs_diff(90) < 12);
    assert!(
        shade_of(&gpu, Material::default(), |instance| _ = instance.set_opacity(0.25)).abs_diff(135) < 12
    );

    let source = ShaderSource::new(
        "gone.frag",
        "#include \"rigl/surface.glsl\"\nvoid main() { if (rigl_user_data().x > 0.5) discard; }",
    );
    let dissolving =
        changed(Material::default(), |material| material.shader = MaterialShader::new(&source).ok());
    assert_eq!(shade_of(&gpu, dissolving.clone(), |_| {}), 0);
    assert_color([shade_of(&gpu, dissolving, |instance| _ = instance.set_user_data(Vec4::X)); 3], SUNLIT);
}

/// The camera slides by whole pixels, which are no whole texels, and turns by quarters. A stable shadow moves exactly along.
#[test]
fn shadows_do_not_shimmer_as_the_camera_moves() {
    let (gpu, mut scene) = (Gpu::new(), wall());
    scene.lighting.shadows = Some(small_shadows(1));
    scene.spawn(
        &still([(Material::default(), quad(Vec3::ZERO, 1.0))]),
        at(8.0, 0.0, 8.0) * Mat4::from_rotation_z(0.3),
    );
    let mut renderer = gpu.renderer(lambert(Config::default()));
    let points: Vec<Vec3> = (0..32 * 32)
        .map(|index| vec3((index % 32) as f32 - 15.5, (index / 32) as f32 - 15.5, 0.0) / 8.0)
        .collect();
    let mut shades_seen_by = |camera: Mat4| {
        let mut view = linear(front());
        view.view *= camera;
        let picture = gpu.draw(&mut renderer, &mut scene, &view);
        let seen = points.iter().map(|&point| camera.transform_point3(point));
        Vec::from_iter(seen.map(|point| picture.at(point.x, point.y)[0]))
    };

    let expected = shades_seen_by(Mat4::IDENTITY);
    let filtered = expected.iter().filter(|&&shade| shade > 10 && shade < 170).count();
    assert!(filtered > 60, "{filtered} pixels are on the edge");
    for step in 1..12 {
        let camera = at(step as f32 / 8.0, (step % 5) as f32 / -8.0, 0.07 * step as f32)
            * Mat4::from_rotation_z(step as f32 * FRAC_PI_2);
        let worst = shades_seen_by(camera).iter().zip(&expected).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
        assert!(worst <= 4, "step {step} changes a pixel by {worst}");
    }
}

#[test]
fn each_cascade_of_a_perspective_view_holds_its_shadows_under_either_depth_direction() {
    let (gpu, mut scene) = (Gpu::new(), wall());
    scene.spawn(&slider(), at(3.0, 0.0, 3.0) * Mat4::from_scale(Vec3::splat(2.0)));
    let mut renderer = gpu.renderer(lambert(Config::default()));
    for (distance, expected) in [(2.0, BLACK), (4.5, BLACK), (13.0, BLACK), (40.0, SUNLIT)] {
        for is_reversed in [false, true] {
            let (near, far) = if is_reversed { (100.0, 0.1) } else { (0.1, 100.0) };
            let mut view = linear(View::new(
                at(0.0, 0.0, -distance),
                camera::rh::proj::opengl::perspective(0.6, 1.0, near, far),
            ));
            view.reversed_depth = is_reversed;
            let picture = gpu.capture(|| {
                unsafe {
                    (
                        gpu.gl.clear_depth(f64::from(u8::from(!is_reversed))),
                        gpu.gl.clear(glow::DEPTH_BUFFER_BIT),
                    )
                };
                renderer.draw(&mut scene, &view).unwrap();
            });
            assert_color(picture.at(0.0, 0.0), expected);
        }
    }
}

/// A program of the host's own, which draws the square from -1 to 1 through the matrix `to_clip`.
fn draw_hosts_square(gpu: &Gpu, to_clip: Mat4, fragment: &str, set_up: impl FnOnce(glow::Program)) {
    let vertex = "uniform mat4 to_clip; out vec2 corner; void main() {
        corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0; gl_Position = to_clip * vec4(corner, 0, 1); }";
    let header = "#version 300 es\nprecision highp float; precision highp sampler2DArrayShadow;\n";
    let gl = &gpu.gl;
    unsafe {
        let program = gl.create_program().unwrap();
        for (stage, body) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
            let shader = gl.create_shader(stage).unwrap();
            gl.shader_source(
                shader,
                gpu.expand(&ShaderSource::new("host", &format!("{header}{body}"))).unwrap().text(),
            );
            gl.compile_shader(shader);
            assert!(gl.get_shader_compile_status(shader), "{}", gl.get_shader_info_log(shader));
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        gl.use_program(Some(program));
        gl.uniform_matrix_4_f32_slice(
            gl.get_uniform_location(program, "to_clip").as_ref(),
            false,
            to_clip.as_ref(),
        );
        set_up(program);
        gl.bind_vertex_array(gl.create_vertex_array().ok());
        gl.enable(glow::DEPTH_TEST);
        gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
    }
}

#[test]
fn the_hosts_own_geometry_casts() {
    let (gpu, mut scene) = (Gpu::new(), wall());
    let mut renderer = gpu.renderer(lambert(Config::default()));
    let picture = gpu.capture(|| {
        let mut frame = renderer.frame();
        let cast = |_: &mut Frame, sun: &View| {
            draw_hosts_square(&gpu, sun.projection * sun.view * at(3.0, 0.0, 2.0), "void main() {}", |_| {});
            Ok(())
        };
        frame.draw_shadows_with(&scene.lighting, &front(), cast).unwrap();
        frame.draw(&mut scene, &linear(front()), &Pass::opaque()).unwrap();
    });
    assert_colors([-1.0, 1.0, 3.0].map(|x| picture.at(x, 0.0)), [SUNLIT, BLACK, SUNLIT]);
}

#[test]
fn the_hosts_own_geometry_receives() {
    let (gpu, mut scene) = (Gpu::new(), wall());
    scene.spawn(&slider(), at(3.0, 0.0, 2.0));
    let mut renderer = gpu.renderer(Config::default());
    let fragment = "#include \"rigl/shadow.glsl\"\nin vec2 corner; out vec4 color;
        void main() { color = vec4(rigl_shadow_at(vec3(4.0 * corner, 0), vec3(0, 0, 1))); }";
    let picture = gpu.capture(|| {
        let mut frame = renderer.frame();
        assert!(frame.shadow_map().is_none());
        frame.draw_shadows(&mut scene, &front()).unwrap();
        let map = frame.shadow_map().unwrap();
        draw_hosts_square(&gpu, Mat4::IDENTITY, fragment, |program| unsafe {
            gpu.gl.active_texture(glow::TEXTURE0);
            gpu.gl.bind_texture(
                glow::TEXTURE_2D_ARRAY,
                std::num::NonZero::new(map.texture).map(glow::NativeTexture),
            );
            let location = gpu.gl.get_uniform_location(program, "rigl_shadow");
            gpu.gl.uniform_4_f32_slice(location.as_ref(), bytemuck::cast_slice(&map.uniforms));
        });
    });
    assert_eq!([0.0, 1.0, 2.0].map(|x| picture.at(x, 0.0)), [WHITE, BLACK, WHITE]);
}

#[test]
fn a_hosts_own_shadow_term_dims_the_sun_alone() {
    let (gpu, mut scene) = (Gpu::new(), wall());
    (scene.lighting.shadows, scene.lighting.sky, scene.lighting.ground) =
        (None, Vec3::Z * 0.2, Vec3::Z * 0.2);
    scene.lighting.sun = Vec3::X;
    let mut renderer = gpu.renderer(Config::default());
    let source = shader(
        "#include \"rigl/lighting.glsl\"\nuniform float term;",
        "vec4(rigl_light(rigl_surface(), term), 1)",
    );
    let mut pass = pass_of(&mut renderer, &source);
    let [full, half] = [1.0, 0.5]
        .map(|term| gpu.passes(&mut renderer, &mut scene, &[pass.set_floats("term", &[term])]).at(0.0, 0.0));
    assert!(full[0] > 160);
    assert_color(half, [full[0] / 2, 0, 51]);
}

#[test]
fn impossible_shadows_are_refused_by_their_field() {
    let (gpu, mut scene) = (Gpu::new(), wall());
    let mut renderer = gpu.renderer(Config::default());
    for (shadows, word) in [(small_shadows(5), "cascades"), (Shadows::new(f32::NAN), "near to far")] {
        scene.lighting.shadows = Some(shadows);
        assert_fails(renderer.draw(&mut scene, &front()), ErrorKind::Invalid, &[word]);
    }
}

#[test]
fn a_roof_that_reaches_far_past_a_cascade_keeps_its_shadow() {
    let (gpu, mut scene) = (Gpu::new(), wall());
    scene.spawn(&still([(Material::default(), quad(Vec3::ZERO, 40.0))]), at(48.0, 0.0, 12.0));
    assert_eq!(gpu.draw(&mut gpu.renderer(Config::default()), &mut scene, &front()).at(0.0, 0.0), BLACK);
}

#[test]
fn shadows_hold_when_the_host_turns_clip_space_upside_down() {
    let (gpu, mut scene) = (Gpu::desktop(), wall());
    scene.spawn(&slider(), at(4.0, 2.0, 2.0));
    // SAFETY: this is the function's prototype.
    let clip_control: unsafe extern "system" fn(u32, u32) =
        unsafe { std::mem::transmute(gpu.headless.get_proc_address(c"glClipControl")) };
    unsafe { clip_control(glow::UPPER_LEFT, glow::NEGATIVE_ONE_TO_ONE) };
    let picture = gpu.draw(&mut gpu.renderer(lambert(Config::default())), &mut scene, &linear(front()));
    assert_colors([picture.at(2.0, -2.0), picture.at(2.0, 2.0)], [BLACK, SUNLIT]);
}

//! What is particular to OpenGL ES. With `RIGL_GLES` set, all the other tests run on it too.

use crate::support::*;
use glow::HasContext;

#[test]
fn the_default_bone_storage_is_the_best_there_is_and_a_choice_that_is_lacking_fails() {
    if drivers::lacks_es() {
        return;
    }
    let gpu = Gpu::es();
    let [least_best, newest_best] = if cfg!(feature = "uniform-fallback") {
        [BoneStorage::Uniform; 2]
    } else {
        [BoneStorage::Texture, BoneStorage::TextureBuffer]
    };
    let least = gpu.minimal_renderer(Config::default()).unwrap();
    let capabilities = least.capabilities();
    assert_eq!(least.config().bones, Some(least_best));
    assert!(capabilities.es && !capabilities.compute && !capabilities.srgb_switch);
    assert_eq!((capabilities.version, capabilities.texture_buffer_texels), ((3, 0), 0));

    let persistent = config(|config| config.upload = UploadMode::Persistent);

    for lacking in [on(BoneStorage::TextureBuffer), skinning_once(SkinMethod::Compute), persistent] {
        assert_fails(gpu.minimal_renderer(lacking), ErrorKind::Unsupported, &["offers OpenGL ES 3.0"]);
    }

    let newest = gpu.unrestricted_renderer(Config::default());
    assert_eq!(newest.capabilities().version, (3, 2));
    assert_eq!(newest.config().bones, Some(newest_best));
}

#[test]
fn es_draws_what_the_desktop_draws() {
    if drivers::lacks_es() {
        return;
    }
    let model = Soup { morphs: 3, ..Soup::SMALL }.build(4);
    let expected = Gpu::desktop().picture(Config::default(), &mut crowd(&model, 4));

    let gpu = Gpu::es();
    let configs = [Config::default(), on(BoneStorage::Uniform), on(BoneStorage::Cpu)];
    for mut config in configs.into_iter().chain([skinning_once(SkinMethod::Feedback)]) {
        config.gpu_timing = true;
        for mut renderer in [gpu.renderer(config.clone()), gpu.unrestricted_renderer(config)] {
            gpu.draw(&mut renderer, &mut crowd(&model, 4), &front()).assert_like(&expected);
            let (mut scene, id) = scene_at(&model, 0.7);
            gpu.assert_deforms_alike(&mut renderer, &mut scene, id);
            assert_eq!(renderer.stats().gpu_time, None);
        }
    }
}

#[test]
fn casters_before_the_near_plane_are_drawn_without_depth_clamping() {
    if drivers::lacks_es() {
        return;
    }
    let gpu = Gpu::es();
    let mut renderer = gpu.renderer(Config::default());
    let mut scene = Scene::new();
    scene.spawn(&still([(unlit(WHITE), quad(Vec3::ZERO, 2.0))]), at(0.0, 0.0, 15.0));

    let mut view = front();
    assert_eq!(gpu.draw(&mut renderer, &mut scene, &view).covered(), 0);
    view.near_plane_culls = false;
    assert_eq!(gpu.draw(&mut renderer, &mut scene, &view).at(0.0, 0.0), WHITE);

    view.projection = Mat4::from_scale(vec3(1.0, 1.0, -1.0)) * view.projection;
    view.reversed_depth = true;
    unsafe { gpu.gl.clear_depth_f32(0.0) };
    assert_eq!(gpu.draw(&mut renderer, &mut scene, &view).at(0.0, 0.0), WHITE);
}

#[test]
fn a_desktop_shader_gets_the_es_version_and_precision_after_its_extensions() {
    if drivers::lacks_es() {
        return;
    }
    const SHADER: &str = "#version 330 core
#include \"prelude.glsl\"
#include \"rigl/surface.glsl\"
out vec4 color;
void main() { color = vec4(0, 1, 0, 1); }";
    let gpu = Gpu::es();
    let mut renderer = gpu.renderer(Config::default());
    let source = ShaderSource::new("green.frag", SHADER)
        .with_file("prelude.glsl", "#ifdef GL_ES\n#extension GL_OES_no_such_thing : warn\n#endif");
    let expanded = renderer.capabilities().expand(&source).unwrap();
    let lines = Vec::from_iter(expanded.text().lines());
    let line_of = |start: &str| lines.iter().position(|line| line.starts_with(start)).unwrap();
    assert_eq!(line_of("#version 300 es"), 0);
    assert_eq!(line_of("precision highp float;"), line_of("#extension") + 2);

    let mut pass = Pass::opaque();
    renderer.set_shader(&mut pass, &source).unwrap();
    let (mut scene, _) = scene_of(&still([(unlit(WHITE), quad(Vec3::ZERO, 2.0))]));
    let picture = gpu.capture(|| renderer.frame().draw(&mut scene, &front(), &pass).unwrap());
    assert_eq!(picture.at(0.0, 0.0), GREEN);

    let lax = ShaderSource::new("lax.frag", "out vec4 color; void main() { color = gl_FragCoord / 2; }");
    gpu.unrestricted_renderer(Config::default()).set_shader(&mut Pass::opaque(), &lax).unwrap();

    let broken = ShaderSource::new("broken.frag", "\nvoid main() { nonsense; }");
    assert_fails(renderer.set_shader(&mut pass, &broken), ErrorKind::Shader, &["broken.frag:2"]);
}

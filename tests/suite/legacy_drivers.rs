//! GL 3.3 at its minimum limits is enough.

use crate::support::*;

/// 64 squares of 400 joints each, which is 76,800 texels of bones. Each slides by its own amount.
fn assert_draws_beyond_the_texture_buffer(gpu: &Gpu, renderer: &mut Renderer) {
    let mut builder = ModelBuilder::new();
    let joints: Vec<_> =
        (0..400).map(|_| builder.add_joint("", None, Transform::IDENTITY).unwrap()).collect();
    let mut mesh = quad(Vec3::ZERO, 0.25);
    mesh.influences = (0..4).map(|corner| (0..100).map(move |slot| (corner * 100 + slot, 1.0))).collect();
    let skin = builder.add_skin(&joints).unwrap();
    add(&mut builder, "", Binding::Skin(skin), unlit(WHITE), mesh);
    let mut clip = ClipBuilder::new();
    for &joint in &joints {
        _ = clip.add_translation(joint, Interpolation::Linear, &[0.0, 8.0], &[Vec3::ZERO, Vec3::X * 8.0]);
    }
    builder.add_clip("", clip).unwrap();
    let (model, mut scene) = (builder.build(), Scene::new());
    let cell = |index: usize| vec2((index % 8) as f32, (index / 8) as f32);
    for index in 0..64 {
        let id = scene.spawn(&model, at(-3.5, cell(index).y - 3.5, 0.0));
        scene.instance_mut(id).unwrap().play(0).unwrap().seek(cell(index).x).set_tint(vec4(
            1.0,
            (index % 2) as f32,
            0.0,
            1.0,
        ));
    }
    let picture = gpu.draw(renderer, &mut scene, &front());
    assert_eq!(picture.covered(), 64 * 16);
    for index in 0..64 {
        assert_eq!(picture.at(cell(index).x - 3.5, cell(index).y - 3.5), [255, 255 * (index % 2) as u8, 0]);
    }
}

#[test]
fn softpipe_draws_a_crowd_beyond_its_texture_buffer() {
    drivers::on_driver("softpipe", |gpu| {
        let mut renderer = gpu.renderer(on(BoneStorage::TextureBuffer));
        assert_eq!(
            (renderer.capabilities().version, renderer.capabilities().texture_buffer_texels),
            ((3, 3), 65_536)
        );
        assert_draws_beyond_the_texture_buffer(gpu, &mut renderer);
        assert_eq!(renderer.stats().draw_calls, 3);
        for bones in paths() {
            let (mut scene, id) = scene_at(&Soup { morphs: 3, ..Soup::SMALL }.build(8), 0.7);
            gpu.assert_deforms_alike(&mut gpu.renderer(on(bones)), &mut scene, id);
        }
    });
}

#[test]
fn gl_33_functions_and_limits_are_enough() {
    let gpu = Gpu::new();
    for bones in paths() {
        for upload in [UploadMode::Ring, UploadMode::Orphan, UploadMode::SubData] {
            let mut renderer = gpu
                .minimal_renderer(config(|c| {
                    (c.bones, c.upload, c.depth_prepass) = (Some(bones), upload, true);
                }))
                .unwrap();
            assert_draws_beyond_the_texture_buffer(&gpu, &mut renderer);
            assert!(bones != BoneStorage::TextureBuffer || renderer.stats().draw_calls == 4);
            renderer.destroy();
        }
    }
}

#[test]
fn rigs_of_any_size_all_move_at_the_lowest_limits() {
    let gpu = Gpu::new();
    for (joints, influences) in [(80, 4), (81, 4), (257, 4), (600, 12), (1500, 4), (22_000, 1)] {
        let model = Soup { joints, influences, morphs: 0, triangles: joints / 3 + 1 }.build(9);
        for bones in paths() {
            let (mut scene, id) = scene_at(&model, 0.9);
            let mut renderer = gpu.minimal_renderer(on(bones)).unwrap();
            gpu.assert_deforms_alike(&mut renderer, &mut scene, id);
            assert_eq!(
                renderer.stats().texture_fallbacks == 1,
                joints == 22_000 && bones == BoneStorage::TextureBuffer
            );
        }
    }
}

#[test]
fn a_big_rig_is_split_to_fit_1024_uniform_components() {
    let (gpu, model) = (Gpu::new(), Soup { joints: 1500, triangles: 500, ..Soup::SMALL }.build(10));
    let expected = gpu.picture(on(paths()[0]), &mut crowd(&model, 4));
    let mut renderer = gpu.minimal_renderer(on(BoneStorage::Uniform)).unwrap();
    gpu.draw(&mut renderer, &mut crowd(&model, 4), &front()).assert_like(&expected);
    assert!(renderer.stats().draw_calls >= 4 * 1500 / 74);
    let shaders = spy::SHADERS.take().concat();
    assert!(shaders.contains("#define RIGL_UNIFORM_BONES 74\n") && shaders.contains("rigl_palettes"));
}

#[test]
fn an_image_beyond_the_texture_limit_is_scaled_down() {
    let (gpu, mut material) = (Gpu::desktop(), unlit(WHITE));
    material.base_color_map = Some(Image::from_rgba(3000, 1, [0, 255, 0, 255].repeat(3000)).unwrap().into());
    let mut renderer = gpu.minimal_renderer(Config::default()).unwrap();
    let picture =
        gpu.draw(&mut renderer, &mut scene_of(&still([(material, quad(Vec3::ZERO, 2.0))])).0, &front());
    assert!(picture.at(0.0, 0.0) == GREEN && renderer.model_bytes() < 6000);
}

#[test]
fn what_the_driver_lacks_is_named_with_what_it_has() {
    let gpu = Gpu::desktop();
    for version in [c"2.1 Mesa", c"3.2.0", c"OpenGL ES 2.0", c"OpenGL ES-CM 1.1"] {
        let words = ["needs desktop OpenGL 3.3", version.to_str().unwrap()];
        assert_fails(gpu.renderer_claiming(version, Config::default()), ErrorKind::Unsupported, &words);
    }
    let persistent = gpu.minimal_renderer(config(|c| c.upload = UploadMode::Persistent));
    assert_fails(
        persistent,
        ErrorKind::Unsupported,
        &["OpenGL 4.4 or GL_ARB_buffer_storage", "offers OpenGL 3.3"],
    );
    assert_fails(
        unsafe { Renderer::new(|_| std::ptr::null(), Config::default()) },
        ErrorKind::Unsupported,
        &["glGetString"],
    );
}

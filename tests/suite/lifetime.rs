//! Threads, handles, leaks and lost contexts.

use crate::support::gltf::{Gltf, encoded_image};
use crate::support::*;
use glow::HasContext;

/// How many buffers, textures, vertex arrays, programs, samplers, framebuffers and queries exist.
fn live_objects(gpu: &Gpu) -> [usize; 7] {
    [
        c"glIsBuffer",
        c"glIsTexture",
        c"glIsVertexArray",
        c"glIsProgram",
        c"glIsSampler",
        c"glIsFramebuffer",
        c"glIsQuery",
    ]
    .map(|name| {
        // SAFETY: all these functions have this prototype.
        let exists: unsafe extern "system" fn(u32) -> u8 =
            unsafe { std::mem::transmute(gpu.headless.get_proc_address(name)) };
        // After a compute program, Mesa holds on to the next one even once it is deleted.
        let is_deleted = |id| {
            name == c"glIsProgram"
                && unsafe { gpu.gl.get_program_parameter_i32(glow::NativeProgram(id), glow::DELETE_STATUS) }
                    != 0
        };
        (1..100_000)
            .flat_map(std::num::NonZeroU32::new)
            .filter(|&id| unsafe { exists(id.get()) } != 0 && !is_deleted(id))
            .count()
    })
}

#[test]
fn ten_thousand_cycles_leave_no_object_and_no_memory() {
    let (gpu, mut file) = (Gpu::new(), Gltf::skinned());
    file.textured(&encoded_image(RED, 1, image::ImageFormat::Png));
    let (at_start, bytes, mut scene) = (live_objects(&gpu), file.glb(), Scene::new());
    // A larger ring takes its further slots whenever the GPU happens to be behind.
    let one_slot = |mut config: Config| {
        config.ring_size = 1;
        gpu.renderer(config)
    };
    let mut renderers: Vec<_> = every_path().into_iter().map(one_slot).collect();
    let mut cycles = |count: usize| {
        for cycle in 0..count {
            let (id, renderer) = (
                scene.spawn(&gltf::load_bytes("", &bytes).unwrap(), Mat4::IDENTITY),
                cycle % renderers.len(),
            );
            renderers[renderer].draw(&mut scene, &front()).unwrap();
            assert_eq!(renderers[renderer].stats().triangles, 1);
            scene.despawn(id).unwrap();
        }
        for renderer in &mut renderers {
            drop(renderer.frame());
        }
        (live_objects(&gpu), allocations::LIVE_BYTES.get())
    };
    assert_eq!(cycles(100), cycles(10_000));
    for renderer in renderers {
        renderer.destroy();
    }
    assert_eq!(live_objects(&gpu), at_start);
    gpu.assert_no_error();
}

#[test]
fn replaced_shaders_are_freed() {
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    let pass = motion_pass(&mut renderer);
    assert_eq!(live_objects(&gpu)[3], 2);
    drop(pass);
    drop(renderer.frame());
    assert_eq!(live_objects(&gpu)[3], 0);
}

#[test]
fn a_model_loads_and_drops_on_any_thread() {
    let (gpu, model) = (Gpu::new(), std::thread::spawn(slider).join().unwrap());
    let (mut renderer, (mut scene, _)) = (gpu.renderer(Config::default()), scene_of(&model));
    assert_eq!(gpu.draw(&mut renderer, &mut scene, &front()).covered(), 64);
    std::thread::spawn(move || drop((model, scene))).join().unwrap();
    assert!(renderer.model_bytes() > 0);
    drop(renderer.frame());
    assert_eq!(renderer.model_bytes(), 0);
}

#[test]
fn after_warming_up_a_draw_compiles_and_uploads_nothing_and_release_undoes_the_upload() {
    let (gpu, model) = (Gpu::new(), Soup { morphs: 1, ..Soup::SMALL }.build(16));
    for config in every_path() {
        let (mut renderer, mut scene) = (gpu.renderer(config), crowd(&model, 4));
        renderer.warm_up(&model, &scene.lighting, WarmUp::default()).unwrap();
        let warm = (renderer.model_bytes(), live_objects(&gpu)[3]);
        let picture = gpu.draw(&mut renderer, &mut scene, &front());
        assert_eq!((renderer.model_bytes(), live_objects(&gpu)[3]), warm);
        renderer.release(&model);
        assert_eq!(renderer.model_bytes(), 0);
        gpu.draw(&mut renderer, &mut scene, &front()).assert_like(&picture);
    }
}

#[test]
fn a_stale_or_foreign_handle_is_an_error() {
    let ((mut scene, old), (mut other, _)) = (scene_of(&slider()), scene_of(&slider()));
    assert_fails(other.instance_mut(old), ErrorKind::StaleHandle, &["another scene"]);
    scene.despawn(old).unwrap();
    scene.spawn(&slider(), Mat4::IDENTITY);
    assert_fails(scene.instance(old), ErrorKind::StaleHandle, &["despawned"]);
    assert_fails(scene.despawn(old), ErrorKind::StaleHandle, &[]);
    assert_fails(
        Gpu::new().renderer(Config::default()).read_back(&mut scene, old),
        ErrorKind::StaleHandle,
        &[],
    );
}

#[test]
fn a_new_renderer_draws_the_same_scene_after_a_lost_context() {
    for config in every_path() {
        let mut scene = crowd(&Soup::SMALL.build(17), 4);
        let mut lose_after_drawing = || {
            let gpu = Gpu::new();
            let mut renderer = gpu.renderer(config.clone());
            let picture = gpu.draw(&mut renderer, &mut scene, &front());
            drop(gpu);
            picture
        };
        lose_after_drawing().assert_like(&lose_after_drawing());
    }
}

#[test]
fn two_renderers_share_a_scene_with_their_frames_interleaved() {
    let (gpu, (mut scene, _)) = (Gpu::new(), scene_at(&slider(), 0.0));
    let mut renderers = [paths()[0], BoneStorage::Cpu].map(|bones| gpu.renderer(on(bones)));
    let pass = motion_pass(&mut renderers[0]);
    scene.set_motion_history(true);
    for step in 1..4 {
        scene.advance(1.0);
        let mut frames = renderers.each_mut().map(Renderer::frame);
        for which in [0, 1, 0, 1] {
            let picture = gpu.capture(|| frames[which].draw(&mut scene, &front(), &pass).unwrap());
            assert_color(picture.at(step as f32, 0.0), [if step == 1 { 100 } else { 110 }, 100, 0]);
        }
    }
}

#[test]
fn a_nan_transform_harms_only_its_own_instance() {
    let (gpu, mut glass) = (Gpu::new(), unlit(GREEN));
    glass.alpha_mode = AlphaMode::Blend;
    for config in every_path() {
        let (model, mut scene) = (slider(), Scene::new());
        for transform in [at(-2.0, 0.0, 0.0), Mat4::NAN, at(f32::INFINITY, 0.0, 0.0), at(2.0, 0.0, 0.0)] {
            let id = scene.spawn(&model, transform);
            scene.instance_mut(id).unwrap().play(0).unwrap();
            scene.spawn(&model.with_material(0, glass.clone()).unwrap(), at(0.0, 2.0, 0.0) * transform);
        }
        assert_eq!(gpu.picture(config, &mut scene).covered(), 4 * 64);
    }
}

#[test]
fn a_renderer_finds_the_functions_of_the_current_context_by_itself() {
    // SAFETY: any context stays current until the renderer is gone.
    let for_current_context = || unsafe { Renderer::for_current_context(Config::default()) };
    assert_fails(for_current_context(), ErrorKind::Driver, &["no GL context is current"]);

    let (gpu, (mut scene, _)) = (Gpu::new(), scene_of(&slider()));
    assert_eq!(gpu.draw(&mut for_current_context().unwrap(), &mut scene, &front()).covered(), 64);
}

#[test]
fn an_uploaded_image_keeps_only_its_file_and_still_serves_another_renderer() {
    let mut file = gltf::Gltf::triangle();
    file.attribute("TEXCOORD_0", &[Vec2::ZERO, Vec2::X, Vec2::Y]);
    file.textured(&gltf::encoded_image(GREEN, 512, image::ImageFormat::Png));
    let gpu = Gpu::new();
    let expected = gpu.portrait(&file.load().unwrap());

    let (model, held) = allocations::with_growth(|| {
        let model = file.load().unwrap();
        gpu.portrait(&model);
        model
    });
    assert!(held < 512 * 512 / 4, "{held} bytes");
    assert!(expected.covered() > 0 && gpu.portrait(&model) == expected);
}

//! What Mesa forgives, and other drivers do not.

use crate::support::watcher::{CALLS, answer};
use crate::support::*;
use glow::*;
use std::cell::Cell;
use std::ffi::CStr;
use std::rc::Rc;

fn answer_string(name: &str, arguments: &[usize], wanted: u32, text: &'static CStr) -> Option<usize> {
    (name == "glGetString" && arguments[0] == wanted as usize).then_some(text.as_ptr() as usize)
}

fn has_buffer_texture(gl: &Context) -> bool {
    unsafe {
        let active = gl.get_parameter_i32(ACTIVE_TEXTURE) as u32;
        let mut is_bound = false;
        for unit in 0..16 {
            gl.active_texture(TEXTURE0 + unit);
            is_bound |= gl.get_parameter_i32(TEXTURE_BINDING_BUFFER) != 0;
        }
        gl.active_texture(active);
        is_bound
    }
}

#[test]
fn on_apple_no_buffer_is_filled_or_mapped_while_a_buffer_texture_is_bound() {
    let uploads = [UploadMode::Ring, UploadMode::Orphan, UploadMode::SubData];
    for (mut config, upload) in every_path().into_iter().zip(uploads.into_iter().cycle()) {
        config.upload = upload;
        let gpu = Rc::new(Gpu::desktop());
        for unit in [3, 9] {
            unsafe {
                gpu.gl.active_texture(TEXTURE0 + unit);
                gpu.gl.bind_texture(TEXTURE_BUFFER, gpu.gl.create_texture().ok());
            }
        }

        let crashes = Rc::new(Cell::new(0));
        let (seen_gpu, seen_crashes) = (Rc::downgrade(&gpu), crashes.clone());
        do_everything(gpu.watched_renderer(config.clone(), move |name, arguments| {
            if name.contains("Buffer") && has_buffer_texture(&seen_gpu.upgrade()?.gl) {
                seen_crashes.set(seen_crashes.get() + 1);
            }
            answer_string(name, arguments, VENDOR, c"Apple")
        }));
        assert!(CALLS.take().contains(&"glBufferData"));
        assert_eq!(crashes.get(), 0, "{config:?}");
        assert_ne!(unsafe { gpu.gl.get_parameter_i32(TEXTURE_BINDING_BUFFER) }, 0);
    }
}

#[test]
fn a_barrier_stands_between_draws_and_the_dispatch_that_overwrites_their_vertices() {
    let (gpu, (mut scene, _)) = (Gpu::desktop(), scene_at(&slider(), 0.0));
    let mut renderer = gpu.watched_renderer(skinning_once(SkinMethod::Compute), |_, _| None);
    for _ in 0..2 {
        scene.advance(0.1);
        gpu.draw(&mut renderer, &mut scene, &front());
    }
    let frame = ["glMemoryBarrier", "glDispatchCompute", "glMemoryBarrier", "glDrawElementsInstanced"];
    let mut calls = CALLS.take();
    calls.retain(|name| frame.contains(name));
    assert_eq!(calls, frame.repeat(2));
}

fn draw_under_a_failed_condition(gpu: &Gpu, renderer: &mut Renderer, scene: &mut Scene) {
    let function = |name| gpu.headless.get_proc_address(name);
    let hidden = gpu.capture(|| unsafe {
        let begin: extern "system" fn(u32, u32) = std::mem::transmute(function(c"glBeginConditionalRender"));
        let end: extern "system" fn() = std::mem::transmute(function(c"glEndConditionalRender"));
        let nothing_passed = gpu.gl.create_query().unwrap();
        gpu.gl.begin_query(SAMPLES_PASSED, nothing_passed);
        gpu.gl.end_query(SAMPLES_PASSED);

        begin(nothing_passed.0.get(), QUERY_WAIT);
        renderer.draw(scene, &front()).unwrap();
        end();
    });
    assert_eq!(hidden.covered(), 0);
}

#[test]
fn a_discarded_second_fill_on_a_lagging_gpu_leaves_no_damaged_vertex() {
    let (gpu, (mut scene, _)) = (Gpu::desktop(), scene_at(&slider(), 2.0));
    let lags = Rc::new(Cell::new(true));
    let seen = lags.clone();
    let mut config = skinning_once(SkinMethod::Feedback);
    config.upload = UploadMode::SubData;
    let mut renderer = gpu.watched_renderer(config, move |name, _| {
        (name == "glClientWaitSync" && seen.get()).then_some(TIMEOUT_EXPIRED as usize)
    });
    gpu.draw(&mut renderer, &mut scene, &front());
    draw_under_a_failed_condition(&gpu, &mut renderer, &mut scene);
    lags.set(false);
    assert_eq!(gpu.draw(&mut renderer, &mut scene, &front()).covered(), 64);
}

#[test]
fn a_character_that_was_skinned_under_a_failed_condition_is_skinned_again() {
    for method in methods() {
        let (gpu, (mut scene, _)) = (Gpu::desktop(), scene_at(&slider(), 2.0));
        let mut renderer = gpu.renderer(skinning_once(method));
        draw_under_a_failed_condition(&gpu, &mut renderer, &mut scene);
        assert_eq!(gpu.draw(&mut renderer, &mut scene, &front()).at(2.0, 0.0), WHITE, "{method:?}");

        gpu.draw(&mut renderer, &mut scene, &front());
        assert_eq!(renderer.stats().skinned, 0);
    }
}

#[test]
fn the_polygon_mode_is_not_asked_for_where_it_is_no_query() {
    for (version, vendor) in
        [(c"3.3.0", c"NVIDIA"), (c"4.1.0", c"Apple"), (c"4.5.0", c"ATI Technologies Inc.")]
    {
        let gpu = Gpu::desktop();
        let was_asked = Rc::new(Cell::new(false));
        let seen = was_asked.clone();
        do_everything(gpu.watched_renderer(Config::default(), move |name, arguments| {
            if name.starts_with("glGet") && arguments.first() == Some(&(POLYGON_MODE as usize)) {
                seen.set(true);
            }
            answer_string(name, arguments, VERSION, version)
                .or(answer_string(name, arguments, VENDOR, vendor))
        }));
        assert!(!was_asked.get(), "{version:?}");
    }
}

#[test]
fn the_clamp_of_the_polygon_offset_survives() {
    let gpu = Gpu::desktop();
    // SAFETY: this is the function's prototype.
    let offset_clamp: extern "system" fn(f32, f32, f32) =
        unsafe { std::mem::transmute(gpu.headless.get_proc_address(c"glPolygonOffsetClampEXT")) };
    offset_clamp(1.0, 2.0, 0.25);

    let mut biased = Pass::depth();
    biased.set_depth_bias(3.0, 4.0);
    gpu.renderer(Config::default()).frame().draw(&mut scene_of(&slider()).0, &front(), &biased).unwrap();
    let names = [POLYGON_OFFSET_FACTOR, POLYGON_OFFSET_UNITS, POLYGON_OFFSET_CLAMP];
    assert_eq!(names.map(|name| unsafe { gpu.gl.get_parameter_f32(name) }), [1.0, 2.0, 0.25]);
}

#[test]
fn the_hosts_subroutines_survive() {
    const SHADER: &str = "#version 400
        subroutine float Shade();
        subroutine(Shade) float dark() { return 0.0; }
        subroutine(Shade) float bright() { return 1.0; }
        subroutine uniform Shade shade;
        void main() { gl_Position = vec4(shade()); }";
    let gpu = Gpu::desktop();
    // SAFETY: these are the functions' prototypes.
    let (choose, get_choice): (extern "system" fn(u32, i32, &u32), extern "system" fn(u32, i32, &mut u32)) = unsafe {
        std::mem::transmute(
            [c"glUniformSubroutinesuiv", c"glGetUniformSubroutineuiv"]
                .map(|name| gpu.headless.get_proc_address(name)),
        )
    };
    unsafe {
        let (program, shader) =
            (gpu.gl.create_program().unwrap(), gpu.gl.create_shader(VERTEX_SHADER).unwrap());
        gpu.gl.shader_source(shader, SHADER);
        gpu.gl.compile_shader(shader);
        gpu.gl.attach_shader(program, shader);
        gpu.gl.link_program(program);
        gpu.gl.use_program(Some(program));
    }
    for choice in [0, 1] {
        choose(VERTEX_SHADER, 1, &choice);
        assert_eq!(gpu.portrait(&slider()).covered(), 64);
        let mut found = 9;
        get_choice(VERTEX_SHADER, 0, &mut found);
        assert_eq!(found, choice);
    }
}

#[test]
fn limits_that_overflow_32_bits_are_read_in_64() {
    for overflowed in [0, i32::MIN, -1] {
        let gpu = Gpu::desktop();
        let mut renderer =
            gpu.watched_renderer(skinning_once(SkinMethod::Compute), move |name, arguments| {
                let limit = *arguments.first()? as u32;
                match (name, limit) {
                    ("glGetIntegerv", MAX_TEXTURE_BUFFER_SIZE | MAX_SHADER_STORAGE_BLOCK_SIZE) => {
                        answer(arguments, overflowed)
                    }
                    ("glGetInteger64v", MAX_TEXTURE_BUFFER_SIZE | MAX_SHADER_STORAGE_BLOCK_SIZE) => {
                        answer(arguments, 1i64 << 32)
                    }
                    _ => None,
                }
            });
        assert_eq!(gpu.draw(&mut renderer, &mut scene_at(&slider(), 2.0).0, &front()).at(2.0, 0.0), WHITE);
        assert_eq!((renderer.stats().dispatches, renderer.stats().texture_fallbacks), (1, 0));
    }
}

#[test]
fn a_timer_without_bits_or_that_reads_zero_gives_no_time() {
    let timed = |watcher: fn(&'static str, &[usize]) -> Option<usize>| {
        let gpu = Gpu::desktop();
        let mut renderer = gpu.watched_renderer(config(|config| config.gpu_timing = true), watcher);
        for _ in 0..3 {
            gpu.draw(&mut renderer, &mut scene_of(&slider()).0, &front());
        }
        renderer.stats().gpu_time
    };
    assert!(timed(|_, _| None).is_some());
    assert!(CALLS.take().contains(&"glQueryCounter"));

    assert_eq!(
        timed(|name, arguments| if name == "glGetQueryiv" { answer(arguments, 0i32) } else { None }),
        None
    );
    assert!(!CALLS.take().contains(&"glQueryCounter"));

    let reads_zero = |name, arguments: &[usize]| {
        let is_result = name == "glGetQueryObjectui64v" && arguments[1] == QUERY_RESULT as usize;
        if is_result { answer(arguments, 0u64) } else { None }
    };
    assert_eq!(timed(reads_zero), None);
}

#[test]
fn without_fences_the_ring_waits_for_the_gpu() {
    let (gpu, (mut scene, _)) = (Gpu::desktop(), scene_at(&slider(), 0.0));
    let mut renderer =
        gpu.watched_renderer(Config::default(), |name, _| (name == "glFenceSync").then_some(0));
    for step in 1..=3 {
        scene.advance(1.0);
        assert_eq!(gpu.draw(&mut renderer, &mut scene, &front()).at(step as f32, 0.0), WHITE);
        let calls = CALLS.take();
        assert!(calls.contains(&"glFinish") && !calls.contains(&"glClientWaitSync"));
    }
}

#[test]
fn without_restoring_a_draw_reads_no_state() {
    for mut config in every_path() {
        config.restore_state = false;
        let (gpu, (mut scene, _)) = (Gpu::desktop(), busy_scene());
        let mut hosts = unlit(WHITE);
        unsafe {
            let texture = gpu.gl.create_texture().unwrap();
            gpu.gl.bind_texture(TEXTURE_2D, Some(texture));
            hosts.base_color_map = Some(Image::from_gl(texture.0.get()).into());
        }
        scene.spawn(&still([(hosts, quad(Vec3::ZERO, 1.0))]), Mat4::IDENTITY);

        let mut renderer = gpu.watched_renderer(config.clone(), |_, _| None);
        for _ in 0..2 {
            scene.advance(0.1);
            assert!(gpu.draw(&mut renderer, &mut scene, &front()).covered() > 2000);
        }
        let mut reads = CALLS.take();
        reads.retain(|name| ["glGet", "glIs", "glCheck"].iter().any(|start| name.starts_with(start)));
        reads.retain(|&name| name != "glGetProgramiv");
        assert!(reads.is_empty(), "{config:?}: {reads:?}");
    }
}

#[test]
fn a_host_texture_of_another_target_is_an_error_and_no_gl_error() {
    let (gpu, mut material) = (Gpu::desktop(), unlit(WHITE));
    unsafe {
        let texture = gpu.gl.create_texture().unwrap();
        gpu.gl.bind_texture(TEXTURE_CUBE_MAP, Some(texture));
        material.base_color_map = Some(Image::from_gl(texture.0.get()).into());
    }
    let (mut scene, _) = scene_of(&still([(material, quad(Vec3::ZERO, 1.0))]));
    assert_fails(gpu.renderer(Config::default()).draw(&mut scene, &front()), ErrorKind::Invalid, &["target"]);
    gpu.assert_no_error();
}

#[test]
fn softpipe_shows_each_frames_bones_under_persistent_mapping() {
    drivers::on_driver("softpipe", |gpu| {
        let (mut scene, _) = scene_at(&slider(), 0.0);
        let mut renderer = gpu.renderer(config(|config| config.upload = UploadMode::Persistent));
        for step in 1..=6 {
            scene.advance(0.5);
            assert_eq!(gpu.draw(&mut renderer, &mut scene, &front()).at(step as f32 * 0.5 + 0.3, 0.0), WHITE);
        }
    });
}

#[test]
fn softpipe_draws_three_vertices_with_blend_shapes_after_another_model() {
    drivers::on_driver("softpipe", |gpu| {
        std::thread::spawn(|| {
            std::thread::sleep(std::time::Duration::from_secs(60));
            eprintln!("the vertex shader does not end");
            std::process::abort();
        });
        let mut renderer = gpu.renderer(Config::default());
        // These normals are what the fourth lane of the next draw takes for its slice of the table.
        let mut earlier = quad(Vec3::ZERO, 1.0);
        earlier.normals.fill(Vec3::NEG_X);
        gpu.draw(&mut renderer, &mut scene_of(&still([(Material::default(), earlier)])).0, &front());

        let mut builder = ModelBuilder::new();
        let mut triangle = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![0, 1, 2]);
        triangle.morphs.push(MorphTarget::new(builder.add_morph("", 1.0).unwrap(), [(1, Vec3::X * 3.0)]));
        add(&mut builder, "", Binding::Static, unlit(WHITE), triangle);
        let picture = gpu.draw(&mut renderer, &mut scene_of(&builder.build()).0, &front());
        assert_eq!(picture.at(2.0, 0.2), WHITE);
    });
}

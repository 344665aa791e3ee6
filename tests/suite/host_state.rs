//! Whatever state the host leaves, the picture is the same and so is the state.

use crate::support::*;
use fastrand::Rng;
use glow::*;

const SWITCHES: [u32; 21] = [
    BLEND,
    CLIP_DISTANCE0,
    CLIP_DISTANCE3,
    COLOR_LOGIC_OP,
    CULL_FACE,
    DEPTH_CLAMP,
    DEPTH_TEST,
    DITHER,
    FRAMEBUFFER_SRGB,
    LINE_SMOOTH,
    POLYGON_OFFSET_FILL,
    POLYGON_SMOOTH,
    PRIMITIVE_RESTART,
    PRIMITIVE_RESTART_FIXED_INDEX,
    PROGRAM_POINT_SIZE,
    RASTERIZER_DISCARD,
    SAMPLE_ALPHA_TO_COVERAGE,
    SAMPLE_ALPHA_TO_ONE,
    SAMPLE_COVERAGE,
    SAMPLE_MASK,
    TEXTURE_CUBE_MAP_SEAMLESS,
];
const UNPACKING: [u32; 6] = [
    UNPACK_ROW_LENGTH,
    UNPACK_SKIP_PIXELS,
    UNPACK_SKIP_ROWS,
    UNPACK_SKIP_IMAGES,
    UNPACK_IMAGE_HEIGHT,
    UNPACK_SWAP_BYTES,
];
const BUFFER_TARGETS: [u32; 7] = [
    ARRAY_BUFFER,
    COPY_READ_BUFFER,
    COPY_WRITE_BUFFER,
    ELEMENT_ARRAY_BUFFER,
    PIXEL_UNPACK_BUFFER,
    TEXTURE_BUFFER,
    UNIFORM_BUFFER,
];

/// A program that links, for the host to leave in use.
fn host_program(gl: &Context) -> Program {
    unsafe {
        let program = gl.create_program().unwrap();
        for (stage, body) in [(VERTEX_SHADER, "gl_Position = vec4(0);"), (FRAGMENT_SHADER, "")] {
            let shader = gl.create_shader(stage).unwrap();
            gl.shader_source(shader, &format!("#version 300 es\nvoid main() {{ {body} }}"));
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        program
    }
}

/// On ES, this keeps to the state of ES 3.0 where a renderer would touch more, and lets the rest fail.
fn scramble(gl: &Context, rng: &mut Rng) {
    let is_es = gl.version().is_embedded;
    let is_extension = |switch| matches!(switch, CLIP_DISTANCE0 | CLIP_DISTANCE3 | DEPTH_CLAMP | SAMPLE_MASK);
    unsafe {
        for switch in SWITCHES.into_iter().filter(|&switch| !is_es || !is_extension(switch)) {
            if rng.bool() { gl.enable(switch) } else { gl.disable(switch) }
        }
        for name in UNPACKING {
            gl.pixel_store_i32(name, rng.i32(0..5));
        }
        gl.pixel_store_i32(UNPACK_ALIGNMENT, 1 << rng.i32(0..4));
        gl.use_program(Some(host_program(gl)));
        gl.bind_vertex_array(gl.create_vertex_array().ok());
        let buffer = |target| {
            let buffer = gl.create_buffer().ok();
            gl.bind_buffer(target, buffer);
            gl.buffer_data_size(target, 1024, STATIC_DRAW);
            buffer
        };
        for target in BUFFER_TARGETS {
            _ = buffer(target);
        }
        for (target, index) in
            [(TRANSFORM_FEEDBACK_BUFFER, 0), (SHADER_STORAGE_BUFFER, 0), (SHADER_STORAGE_BUFFER, 2)]
        {
            if rng.bool() {
                gl.bind_buffer_range(target, index, buffer(target), 256, 512);
            } else {
                gl.bind_buffer_base(target, index, buffer(target));
            }
            buffer(target);
        }
        for unit in 0..16 {
            gl.active_texture(TEXTURE0 + unit);
            for target in [TEXTURE_2D, TEXTURE_2D_ARRAY, TEXTURE_BUFFER] {
                gl.bind_texture(target, gl.create_texture().ok());
            }
            gl.bind_sampler(unit, gl.create_sampler().ok().filter(|_| rng.bool()));
            gl.vertex_attrib_4_f32(unit, rng.f32(), rng.f32(), rng.f32(), rng.f32());
        }
        gl.active_texture(TEXTURE0 + rng.u32(..16));
        if is_es {
            gl.color_mask(rng.bool(), rng.bool(), rng.bool(), rng.bool());
            gl.blend_func_separate(DST_COLOR + rng.u32(..2), ONE, ZERO, SRC_COLOR);
            gl.blend_equation(FUNC_SUBTRACT + rng.u32(..2));
        }
        for buffer in (0..2).filter(|_| !is_es) {
            gl.color_mask_draw_buffer(buffer, rng.bool(), rng.bool(), rng.bool(), rng.bool());
            gl.blend_func_separate_draw_buffer(buffer, DST_COLOR + rng.u32(..2), ONE, ZERO, SRC_COLOR);
            gl.blend_equation_draw_buffer(buffer, FUNC_SUBTRACT + rng.u32(..2));
        }
        if !is_es {
            gl.enable_draw_buffer(BLEND, 1);
        }
        gl.depth_mask(rng.bool());
        gl.depth_func(NEVER + rng.u32(..8));
        gl.front_face(CW + rng.u32(..2));
        gl.cull_face([FRONT, BACK, FRONT_AND_BACK][rng.usize(..3)]);
        gl.polygon_mode(FRONT_AND_BACK, POINT + rng.u32(..3));
        gl.polygon_offset(rng.f32() * 1e4, 1e6);
        gl.line_width(rng.f32() + 0.01);
        while is_es && gl.get_error() != NO_ERROR {}
    }
}

/// The clock, and the free memory of `NVX_gpu_memory_info` and `ATI_meminfo`, change by themselves.
fn is_counter(name: &u32) -> bool {
    matches!(*name, TIMESTAMP | 0x9047..=0x904b | 0x87fb..=0x87fd)
}

/// Everything that the driver answers to among GL's enumerants, so that no list here can miss a setting.
fn snapshot(gpu: &Gpu) -> Vec<(u32, u32, Vec<i32>)> {
    let (gl, mut state) = (&gpu.gl, Vec::new());
    unsafe {
        let get_indexed: unsafe extern "system" fn(u32, u32, *mut i32) =
            std::mem::transmute(gpu.headless.get_proc_address(c"glGetIntegeri_v"));
        for name in (0x0b00..0x0e00)
            .chain(0x2a00..0x2a02)
            .chain(0x3000..0x3008)
            .chain(0x8000..0x9400)
            .filter(|name| !is_counter(name))
        {
            for index in 0..4 {
                let mut values = [0; 256];
                if index == 3 {
                    gl.get_parameter_i32_slice(name, &mut values);
                } else {
                    get_indexed(name, index, values.as_mut_ptr());
                }
                state.extend((gl.get_error() == NO_ERROR).then(|| (name, index, values[..4].to_vec())));
            }
        }
        let active = gl.get_parameter_i32(ACTIVE_TEXTURE) as u32;
        for unit in 0..gl.get_parameter_i32(MAX_COMBINED_TEXTURE_IMAGE_UNITS) as u32 {
            gl.active_texture(TEXTURE0 + unit);
            let names =
                [TEXTURE_BINDING_2D, TEXTURE_BINDING_2D_ARRAY, TEXTURE_BINDING_BUFFER, SAMPLER_BINDING];
            state.push((TEXTURE0, unit, names.map(|name| gl.get_parameter_i32(name)).into()));
        }
        gl.active_texture(active);
    }
    state
}

#[test]
fn random_host_state_changes_no_pixel_and_is_left_as_it_was() {
    let configs = every_path();
    for (seed, mut config) in configs.iter().cycle().take(2 * configs.len()).cloned().enumerate() {
        config.depth_prepass = seed % 3 == 0;
        let gpu = Gpu::new();
        let expected = gpu.capture(|| do_everything(gpu.renderer(config.clone())));
        let found = gpu.capture(|| {
            scramble(&gpu.gl, &mut Rng::with_seed(seed as u64));
            // SAFETY: this is the function's prototype.
            let restart_index: unsafe extern "system" fn(u32) =
                unsafe { std::mem::transmute(gpu.headless.get_proc_address(c"glPrimitiveRestartIndex")) };
            if !gpu.is_es {
                unsafe { restart_index([2, u32::MAX][seed % 2]) };
            }
            gpu.assert_no_error();
            let before = snapshot(&gpu);
            do_everything(gpu.renderer(config));
            gpu.assert_no_error();
            let changed: Vec<_> =
                before.iter().zip(snapshot(&gpu)).filter(|(before, after)| *before != after).collect();
            assert!(before.len() > 500 && changed.is_empty(), "seed {seed}: {changed:x?}");
        });
        assert!(found == expected && expected.covered() > 2000, "seed {seed}");
    }
}

#[test]
fn without_restoring_the_picture_is_the_same_and_nothing_of_rigls_stays_bound() {
    let (gpu, (mut scene, _)) = (Gpu::new(), busy_scene());
    let (expected, mut renderer) =
        (gpu.picture(Config::default(), &mut scene), gpu.renderer(config(|c| c.restore_state = false)));
    let found = gpu.capture(|| {
        scramble(&gpu.gl, &mut Rng::with_seed(1));
        renderer.draw(&mut scene, &front()).unwrap();
    });
    assert!(found == expected);
    assert_eq!(
        [CURRENT_PROGRAM, VERTEX_ARRAY_BINDING].map(|name| unsafe { gpu.gl.get_parameter_i32(name) }),
        [0; 2]
    );
}

#[test]
fn the_hosts_pending_error_is_not_consumed() {
    let gpu = Gpu::new();
    unsafe { gpu.gl.enable(0xdead) };
    do_everything(gpu.renderer(Config::default()));
    assert_eq!(unsafe { gpu.gl.get_error() }, INVALID_ENUM);
}

#[test]
fn a_program_deleted_while_in_use_causes_no_error() {
    let gpu = Gpu::new();
    let program = host_program(&gpu.gl);
    unsafe { (gpu.gl.use_program(Some(program)), gpu.gl.delete_program(program)) };
    assert_eq!(gpu.portrait(&slider()).covered(), 64);
}

#[test]
fn scissor_and_stencil_are_inherited() {
    let (gpu, model) = (Gpu::new(), still([(unlit(WHITE), quad(Vec3::ZERO, 4.0))]));
    unsafe { (gpu.gl.enable(SCISSOR_TEST), gpu.gl.scissor(0, 0, 10, 5)) };
    assert_eq!(gpu.portrait(&model).covered(), 50);
    unsafe { (gpu.gl.enable(STENCIL_TEST), gpu.gl.stencil_func(NEVER, 0, 0)) };
    assert_eq!(gpu.portrait(&model).covered(), 0);
}

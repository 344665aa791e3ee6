//! A host's own shaders and passes.

use super::*;
use glow::HasContext;

pub fn shader(declarations: &str, color: &str) -> ShaderSource {
    ShaderSource::new(
        "host.frag",
        &format!(
            "#include \"rigl/surface.glsl\"\n{declarations}\nout vec4 color;\nvoid main() {{ color = {color}; }}"
        ),
    )
}

pub fn pass_of(renderer: &mut Renderer, source: &ShaderSource) -> Pass {
    let mut pass = Pass::opaque();
    renderer.set_shader(&mut pass, source).unwrap();
    pass
}

pub fn host_texture(gpu: &Gpu, color: [u8; 3]) -> u32 {
    unsafe {
        let texture = gpu.gl.create_texture().unwrap();
        gpu.gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        let pixel = glow::PixelUnpackData::Slice(Some(&color));
        gpu.gl.tex_image_2d(
            glow::TEXTURE_2D,
            0,
            glow::RGB8 as i32,
            1,
            1,
            0,
            glow::RGB,
            glow::UNSIGNED_BYTE,
            pixel,
        );
        texture.0.get()
    }
}

/// Shows motion as 100 plus ten for each unit of the front view.
pub fn motion_pass(renderer: &mut Renderer) -> Pass {
    pass_of(
        renderer,
        &shader("#include \"rigl/motion.glsl\"", "vec4(100.0 + 80.0 * rigl_motion(), 0, 255) / 255.0"),
    )
}

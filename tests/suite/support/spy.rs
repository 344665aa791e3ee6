//! A loader that stands between rigl and the real driver.

use super::*;
use gl_generator::{Api, Fallbacks, Profile, Registry};
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;

/// From the Khronos registry.
fn functions_of(api: Api, version: (u8, u8)) -> HashSet<String> {
    let registry = Registry::new(api, version, Profile::Core, Fallbacks::None, []);
    registry.cmds.iter().map(|command| format!("gl{}", command.proto.ident)).collect()
}

static GL_33: LazyLock<HashSet<String>> = LazyLock::new(|| functions_of(Api::Gl, (3, 3)));
static ES_30: LazyLock<HashSet<String>> = LazyLock::new(|| functions_of(Api::Gles2, (3, 0)));

type GetString = unsafe extern "system" fn(u32) -> *const c_char;
type GetIntegers = unsafe extern "system" fn(u32, *mut i32);
type ShaderText = unsafe extern "system" fn(u32, i32, *const *const u8, *const i32);

thread_local! {
    static REAL: Cell<Option<(GetString, GetIntegers, ShaderText)>> = const { Cell::new(None) };
    static VERSION: Cell<&'static CStr> = const { Cell::new(c"") };
    /// Every shader that went through the loader.
    pub static SHADERS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

unsafe extern "system" fn get_string(name: u32) -> *const c_char {
    if name == glow::VERSION { VERSION.get().as_ptr() } else { unsafe { REAL.get().unwrap().0(name) } }
}

unsafe extern "system" fn get_integers(name: u32, out: *mut i32) {
    let is_es = VERSION.get().to_bytes().starts_with(b"OpenGL ES");
    unsafe {
        match name {
            glow::NUM_EXTENSIONS => *out = 0,
            glow::MAX_TEXTURE_BUFFER_SIZE => *out = 65_536,
            glow::MAX_TEXTURE_SIZE if is_es => *out = 2048,
            glow::MAX_COMBINED_TEXTURE_IMAGE_UNITS if is_es => *out = 32,
            glow::MAX_VERTEX_UNIFORM_COMPONENTS | glow::MAX_TEXTURE_SIZE => *out = 1024,
            _ => REAL.get().unwrap().1(name, out),
        }
    }
}

unsafe extern "system" fn shader_source(
    shader: u32,
    count: i32,
    texts: *const *const u8,
    lengths: *const i32,
) {
    unsafe {
        let text = std::slice::from_raw_parts(*texts, *lengths as usize);
        SHADERS.with_borrow_mut(|shaders| shaders.push(String::from_utf8_lossy(text).into()));
        REAL.get().unwrap().2(shader, count, texts, lengths);
    }
}

impl Gpu {
    /// A renderer that is offered the functions of GL 3.3 core or ES 3.0 alone, no extensions and the lowest limits.
    pub fn minimal_renderer(&self, config: Config) -> Result<Renderer> {
        self.renderer_claiming(if self.is_es { c"OpenGL ES 3.0" } else { c"3.3.0" }, config)
    }

    pub fn renderer_claiming(&self, version: &'static CStr, config: Config) -> Result<Renderer> {
        let real = |name| self.headless.get_proc_address(name);
        VERSION.set(version);
        SHADERS.take();
        let offered = if self.is_es { &ES_30 } else { &GL_33 };
        // SAFETY: each type is its function's prototype, and the stand-ins have the same.
        unsafe {
            use std::mem::transmute;
            REAL.set(Some((
                transmute::<*const c_void, GetString>(real(c"glGetString")),
                transmute::<*const c_void, GetIntegers>(real(c"glGetIntegerv")),
                transmute::<*const c_void, ShaderText>(real(c"glShaderSource")),
            )));
            let loader = |name: &CStr| match name.to_str().unwrap() {
                "glGetString" => get_string as *const c_void,
                "glGetIntegerv" => get_integers as *const c_void,
                "glShaderSource" => shader_source as *const c_void,
                text if offered.contains(text) => self.headless.get_proc_address(name),
                _ => std::ptr::null(),
            };
            Renderer::new(loader, config)
        }
    }
}

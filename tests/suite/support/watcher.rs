//! A loader that shows calls to a test, which may answer them in the driver's place.

use super::*;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, c_void};

/// Gets a function's name and arguments. If it gives a result, the driver is not called.
type Watcher = Box<dyn FnMut(&'static str, &[usize]) -> Option<usize>>;

thread_local! {
    static WATCHER: RefCell<Option<Watcher>> = const { RefCell::new(None) };
    static REAL: RefCell<HashMap<String, usize>> = RefCell::default();
    /// The name of every watched call.
    pub static CALLS: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

fn report(name: &'static str, arguments: &[usize]) -> Option<usize> {
    CALLS.with_borrow_mut(|calls| calls.push(name));
    WATCHER.with_borrow_mut(|watcher| watcher.as_mut()?(name, arguments))
}

/// Pointers and pointer-sized integers are `usize`.
macro_rules! stand_ins {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        fn stand_in(name: &str) -> Option<*const c_void> {
            $(
                #[expect(non_snake_case)]
                extern "system" fn $name($($argument: $type),*) $(-> $result)? {
                    if let Some(_answer) = report(stringify!($name), &[$($argument as usize),*]) {
                        return $(_answer as $result)?;
                    }
                    let address = REAL.with_borrow(|real| real[stringify!($name)]);
                    // SAFETY: this is the function's prototype.
                    let real: extern "system" fn($($type),*) $(-> $result)? = unsafe { std::mem::transmute(address) };
                    real($($argument),*)
                }
                if name == stringify!($name) {
                    return Some($name as *const c_void);
                }
            )*
            None
        }
    };
}

stand_ins! {
    glBufferData(target: u32, size: usize, data: usize, usage: u32);
    glBufferStorage(target: u32, size: usize, data: usize, flags: u32);
    glBufferSubData(target: u32, offset: usize, size: usize, data: usize);
    glCheckFramebufferStatus(target: u32) -> u32;
    glClientWaitSync(fence: usize, flags: u32, timeout: u64) -> u32;
    glDispatchCompute(x: u32, y: u32, z: u32);
    glDrawElementsInstanced(mode: u32, count: i32, kind: u32, offset: usize, instances: i32);
    glFenceSync(condition: u32, flags: u32) -> usize;
    glFinish();
    glGetBooleani_v(name: u32, index: u32, out: usize);
    glGetBooleanv(name: u32, out: usize);
    glGetError() -> u32;
    glGetFloatv(name: u32, out: usize);
    glGetInteger64i_v(name: u32, index: u32, out: usize);
    glGetInteger64v(name: u32, out: usize);
    glGetIntegeri_v(name: u32, index: u32, out: usize);
    glGetIntegerv(name: u32, out: usize);
    glGetProgramiv(program: u32, name: u32, out: usize);
    glGetProgramStageiv(program: u32, stage: u32, name: u32, out: usize);
    glGetQueryObjectui64v(query: u32, name: u32, out: usize);
    glGetQueryiv(target: u32, name: u32, out: usize);
    glGetString(name: u32) -> usize;
    glGetTextureParameteriv(texture: u32, name: u32, out: usize);
    glIsEnabled(name: u32) -> u8;
    glIsEnabledi(name: u32, index: u32) -> u8;
    glIsProgram(name: u32) -> u8;
    glIsTexture(name: u32) -> u8;
    glLinkProgram(program: u32);
    glMapBufferRange(target: u32, offset: usize, length: usize, access: u32) -> usize;
    glMemoryBarrier(bits: u32);
    glQueryCounter(query: u32, target: u32);
    glShaderSource(shader: u32, count: i32, texts: usize, lengths: usize);

    glUnmapBuffer(target: u32) -> u8;
}

impl Gpu {
    /// A renderer whose calls go past `watcher`, which takes the place of any earlier one on this thread.
    pub fn watched_renderer(
        &self,
        config: Config,
        watcher: impl FnMut(&'static str, &[usize]) -> Option<usize> + 'static,
    ) -> Renderer {
        WATCHER.set(Some(Box::new(watcher)));
        let loader = |name: &CStr| {
            let real = self.headless.get_proc_address(name);
            let name = name.to_str().unwrap();
            REAL.with_borrow_mut(|addresses| addresses.insert(name.into(), real as usize));
            stand_in(name).unwrap_or(real)
        };
        let renderer = unsafe { Renderer::new(loader, config) }.unwrap();
        CALLS.take();
        renderer
    }
}

/// Answers a query whose last argument points at its result.
pub fn answer<T>(arguments: &[usize], value: T) -> Option<usize> {
    // SAFETY: the caller names the type that the query writes.
    unsafe { (arguments[arguments.len() - 1] as *mut T).write(value) };
    Some(0)
}

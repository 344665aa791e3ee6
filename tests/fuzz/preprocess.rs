//! Any three files and a driver log, split at NUL, expand or fail without a panic.

#![no_main]

use rigl::{Capabilities, Config, ErrorKind, Headless, Renderer, ShaderSource};
use std::sync::LazyLock;

/// Those of OpenGL ES, whose preamble is the longer.
static CAPABILITIES: LazyLock<Capabilities> = LazyLock::new(|| {
    let headless = Headless::new_es(1, 1).unwrap();
    // SAFETY: the context has just been made current.
let renderer = unsafe { Renderer::new(|name| headless.get_proc_address(name), Config::default()) };
renderer.unwrap().capabilities().clone()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split('\0');
    let mut next = || parts.next().unwrap_or("");
    let source = ShaderSource::new("main", next()).with_file("a", next()).with_file("d/b", next());
    match CAPABILITIES.expand(&source.with_define("A", next())) {
        Ok(shader) => {
            assert!(shader.text().contains("version"));
            shader.map_log(next());
        }
        Err(error) => assert_eq!(error.kind(), ErrorKind::Shader),
    }
});

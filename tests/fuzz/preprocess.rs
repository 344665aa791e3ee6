//! Any three files and a driver log, split at NUL, expand or fail without a panic.

#![no_main]

use rigl::{ErrorKind, ShaderSource};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split('\0');
    let mut next = || parts.next().unwrap_or("");
    let source = ShaderSource::new("main", next()).with_file("a", next()).with_file("d/b", next());
    match source.with_define("A", next()).expand() {
        Ok(shader) => {
            assert!(shader.text().contains("version"));
            shader.map_log(next());
        }
        Err(error) => assert_eq!(error.kind(), ErrorKind::Shader),
    }
});

//! What the examples share: flags, a window or a screenshot, a camera and a character.

#![allow(dead_code, reason = "each example uses a part of this module")]

pub mod camera;
pub mod canvas;
pub mod character;
pub mod flags;
pub mod output;
pub mod shapes;
mod window;

use std::process::ExitCode;

/// Parses the flags and runs `program`. Any failure prints one message and exits with 1.
pub fn main<Flags: clap::Parser>(program: impl FnOnce(Flags) -> anyhow::Result<()>) -> ExitCode {
    keep_freed_memory();
    match Flags::try_parse().map(program) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => eprintln!("error: {error:#}"),
        Err(usage) if usage.print().is_ok() && !usage.use_stderr() => return ExitCode::SUCCESS,
        Err(_) => {}
    }
    ExitCode::FAILURE
}

/// llvmpipe frees and allocates tens of megabytes in each frame of a crowd. If glibc hands them back to
/// the kernel in between, page faults nearly double the frame's time.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes no pointer, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 << 20);
        // The first setting stops glibc from raising this one by itself.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}

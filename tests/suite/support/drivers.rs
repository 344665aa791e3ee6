//! Tests that need a driver which this machine may lack.

use super::*;
use std::io::Write;
use std::process::Command;

const DRIVER_FOUND: &str = "the driver is there";

/// Mesa picks its driver once a process, so a test that needs another runs itself again.
///
/// Some builds of Mesa lack a driver. The test then says that it could not run, or fails if `RIGL_ALL_DRIVERS` is set.
pub fn on_driver(driver: &str, test: impl FnOnce(&Gpu)) {
    if std::env::var("GALLIUM_DRIVER").is_ok_and(|chosen| chosen == driver) {
        let gpu = Gpu::desktop();
        assert!(gpu.renderer(Config::default()).capabilities().renderer.contains(driver));
        println!("{DRIVER_FOUND}");
        return test(&gpu);
    }

    let thread = std::thread::current();
    let name = thread.name().unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap());
    child
        .args(["--exact", name, "--nocapture"])
        .env("GALLIUM_DRIVER", driver)
        .env("LIBGL_ALWAYS_SOFTWARE", "1")
        .env_remove("RIGL_GLES");

    let output = child.output().unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if !report.contains(DRIVER_FOUND) && may_skip(&format!("Mesa's {driver} driver")) {
        return;
    }
    assert!(report.contains("ok. 1 passed"), "on {driver}: {}", report.replace("test result", "outcome"));
}

/// Whether the test may end here, since the driver has no OpenGL ES.
pub fn lacks_es() -> bool {
    Headless::new_es(1, 1).is_err() && may_skip("OpenGL ES")
}

fn may_skip(needed: &str) -> bool {
    let may_skip = std::env::var_os("RIGL_ALL_DRIVERS").is_none();
    if may_skip {
        // The harness would swallow what `eprintln` writes.
        let notice = format!("NOT RUN: {} needs {needed}\n", std::thread::current().name().unwrap());
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    may_skip
}

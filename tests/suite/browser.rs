//! The desktop's side of tests/web.

#[path = "../web/src/cases.rs"]
mod cases;

use crate::support::*;
use glow::HasContext;

/// With `RIGL_PICTURES` set, this writes them to that folder.
#[test]
fn each_of_the_browsers_cases_draws_a_picture() -> Result<()> {
    let gpu = Gpu::with(Headless::new(128, 128)?);
    let green = unsafe { gpu.gl.create_texture() }.unwrap();
    unsafe {
        let pixel = glow::PixelUnpackData::Slice(Some(&[0, 255, 0, 255]));
        gpu.gl.bind_texture(glow::TEXTURE_2D, Some(green));
        gpu.gl.tex_image_2d(
            glow::TEXTURE_2D,
            0,
            glow::RGBA8 as i32,
            1,
            1,
            0,
            glow::RGBA,
            glow::UNSIGNED_BYTE,
            pixel,
        );
    }

    for case in cases::CASES {
        let mut renderer = gpu.renderer(case.config());
        unsafe {
            // One case leaves its state behind.
            gpu.gl.depth_mask(true);
            gpu.gl.color_mask(true, true, true, true);
        }
        let picture = gpu.capture(|| (case.draw)(&mut renderer, green.0.get()).unwrap());
        assert!(picture.covered() > 500, "{}", case.name);
        if let Some(folder) = std::env::var_os("RIGL_PICTURES") {
            std::fs::write(std::path::Path::new(&folder).join(format!("{}.rgba", case.name)), picture.0)
                .unwrap();
        }
    }
    Ok(())
}

//! A rigl character in a macroquad scene. The two share one depth buffer, so each hides the other.
//!
//! `cargo run --release --manifest-path examples/macroquad/Cargo.toml` runs it.

#[path = "../../common"]
#[allow(dead_code, reason = "the other examples use the rest")]
mod common {
    pub mod character;
    pub mod shapes;
}
mod flags;

use flags::Flags;
use macroquad::prelude::*;
use rigl::{Config, Renderer, Scene, View};

fn main() {
    let flags = Flags::from_command_line();
    macroquad::Window::from_config(flags.window(), async move {
        if let Err(error) = run(&flags).await {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
    });
}

async fn run(flags: &Flags) -> Result<(), Box<dyn std::error::Error>> {
    // SAFETY: macroquad keeps its context current on this thread.
    let mut renderer = unsafe { Renderer::for_current_context(Config::default())? };
    let mut scene = Scene::new();
    let model = flags.model()?;
    let id = scene.spawn(&model, flags::standing_at_the_origin(&model));
    if !model.clips().is_empty() {
        scene.instance_mut(id)?.play(0)?.seek(flags.time);
    }

    let camera = Camera3D {
        position: vec3(0.0, 1.2, 3.5),
        target: vec3(0.0, 0.9, 0.0),
        up: Vec3::Y,
        ..Default::default()
    };
    while !is_key_pressed(KeyCode::Escape) {
        clear_background(DARKGRAY);
        set_camera(&camera);

        // This wall is drawn first, and hides the character's legs.
        draw_grid(20, 0.5, BLACK, GRAY);
        draw_cube(vec3(0.0, 0.35, 1.0), vec3(1.4, 0.7, 0.1), None, RED);

        // macroquad holds its draws back in a batch, so they must reach GL before rigl's do.
        // SAFETY: nothing else borrows macroquad's context here.
        unsafe { get_internal_gl().flush() };
        renderer.draw(&mut scene, &view_of(&camera))?;

        // This wall is drawn last, and the character hides it.
        draw_cube(vec3(0.0, 1.1, -1.0), vec3(2.4, 2.2, 0.1), None, BLUE);

        if let Some(path) = &flags.screenshot {
            flags::write_screenshot(path)?;
            break;
        }
        next_frame().await;
        scene.advance(get_frame_time());
    }
    renderer.destroy();
    Ok(())
}

/// macroquad gives only the product of the two matrices, and has its own version of glam.
fn view_of(camera: &Camera3D) -> View {
    let view = Mat4::look_at_rh(camera.position, camera.target, camera.up);
    let projection = camera.matrix() * view.inverse();
    let for_rigl = |matrix: Mat4| rigl::glam::Mat4::from_cols_array(&matrix.to_cols_array());
    View::new(for_rigl(view), for_rigl(projection))
}

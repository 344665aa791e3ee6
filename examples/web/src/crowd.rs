//! The scene and its renderer, as the page sees them.

use crate::camera::Orbit;
use crate::common::character;
use js_sys::{Map, Uint8Array};
use rigl::glam::{Mat4, vec3};
use rigl::{BuildOptions, Config, LoadOptions, Lod, Model, Renderer, Scene};
use std::io;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use web_sys::WebGl2RenderingContext;

/// From one character to the next, in diagonals of the model.
const SPACING: f32 = 0.7;
/// From one character's start to the next one's, in seconds.
const STAGGER: f32 = 0.37;
const ERROR_IN_PIXELS: f32 = 0.5;

#[wasm_bindgen]
pub struct Crowd {
    gl: WebGl2RenderingContext,
    renderer: Renderer,
    model: Model,
    scene: Scene,
    count: u32,
    camera: Orbit,
}

#[wasm_bindgen]
impl Crowd {
    #[wasm_bindgen(constructor)]
    pub fn new(gl: WebGl2RenderingContext) -> Result<Self, JsError> {
        // Nothing else draws here, and a browser may be slow to answer questions about state.
        let mut config = Config::default();
        config.restore_state = false;
        let renderer = Renderer::from_webgl2(&gl, config)?;
        let model = character::build(BuildOptions::default())?;
        Ok(Self { gl, renderer, model, scene: Scene::new(), count: 0, camera: Orbit::START })
    }

    /// Replaces the model by the one of that `name` among `files`, which maps names to bytes. Returns its warnings.
    pub fn load(&mut self, name: &str, files: &Map) -> Result<Vec<String>, JsError> {
        let read = |name: &str| match files.get(&name.into()) {
            bytes if bytes.is_undefined() => {
                Err(io::Error::new(io::ErrorKind::NotFound, "drop it along with the model"))
            }
            bytes => Ok(Uint8Array::new(&bytes).to_vec()),
        };
        // Dropped files have no folders.
        let read_beside = |path: &str| read(path.rsplit('/').next().unwrap_or(path));

        self.model = Model::from_bytes(name, &read(name)?, &LoadOptions::default(), read_beside)?;
        self.set_count(self.count)?;
        Ok(self.model.warnings().iter().map(ToString::to_string).collect())
    }

    pub fn set_count(&mut self, count: u32) -> Result<(), JsError> {
        self.count = count;
        self.scene = Scene::new();

        let side = self.side();
        let middle = (side - 1) as f32 / 2.0;
        let clip_count = self.model.clips().len();
        for index in 0..count {
            let cell = vec3((index % side) as f32 - middle, 0.0, (index / side) as f32 - middle);
            let id = self.scene.spawn(&self.model, Mat4::from_translation(cell * self.spacing()));
            if clip_count > 0 {
                self.scene.instance_mut(id)?.play(index as usize % clip_count)?.seek(index as f32 * STAGGER);
            }
        }
        Ok(())
    }

    /// Turns the camera by these radians.
    pub fn turn(&mut self, yaw: f32, pitch: f32) {
        self.camera.turn(yaw, pitch);
    }

    /// Multiplies the camera's distance.
    pub fn zoom(&mut self, factor: f32) {
        self.camera.zoom(factor);
    }

    /// Advances by `seconds`, draws, and returns a line on what that took.
    pub fn frame(&mut self, seconds: f32) -> Result<String, JsError> {
        let width = self.gl.drawing_buffer_width();
        let height = self.gl.drawing_buffer_height();
        self.gl.viewport(0, 0, width, height);
        self.gl.color_mask(true, true, true, true);
        self.gl.depth_mask(true);
        self.gl.clear_color(0.16, 0.18, 0.21, 1.0);
        self.gl.clear(WebGl2RenderingContext::COLOR_BUFFER_BIT | WebGl2RenderingContext::DEPTH_BUFFER_BIT);

        let bounds = self.model.bounds();
        let size = (self.side() + 1) as f32 * self.spacing();
        let mut view = self.camera.view(bounds.min.midpoint(bounds.max), size, width as f32 / height as f32);
        view.lod = Some(Lod::new(&view, height as u32, ERROR_IN_PIXELS));

        self.scene.advance(seconds);
        self.renderer.draw(&mut self.scene, &view)?;

        let stats = self.renderer.stats();
        Ok(format!("{} in view, {} draws, {} triangles", stats.visible, stats.draw_calls, stats.triangles))
    }
}

impl Crowd {
    /// The characters along an edge of the square.
    fn side(&self) -> u32 {
        f64::from(self.count.max(1)).sqrt().ceil() as u32
    }

    fn spacing(&self) -> f32 {
        let diagonal = self.model.bounds().diagonal();
        SPACING * if diagonal.is_normal() { diagonal } else { 1.0 }
    }
}

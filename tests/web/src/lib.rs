//! The Rust side of the browser's tests. tests.js drives it.

mod cases;

#[path = "../../suite/support"]
#[allow(dead_code, reason = "the desktop's tests use the rest")]
mod support {
    mod rigs;

    pub use rigl::glam::*;
    pub use rigl::*;
    pub use rigs::*;

    pub const WHITE: [u8; 3] = [255; 3];

    pub fn at(x: f32, y: f32, z: f32) -> Mat4 {
        Mat4::from_translation(vec3(x, y, z))
    }
}

use cases::{CASES, Case, character};
use support::*;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use web_sys::{WebGl2RenderingContext, WebGlBuffer, WebGlTexture};

const GREEN_NAME: u32 = 7;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn error(message: &str);
}

#[wasm_bindgen]
pub fn case_names() -> Vec<String> {
    std::panic::set_hook(Box::new(|panic| error(&panic.to_string())));
    CASES.iter().map(|case| case.name.into()).collect()
}

#[wasm_bindgen]
pub struct Drawer {
    case: &'static Case,
    renderer: Renderer,
    /// Lives as long as the renderer, through any loss of the context.
    kept_scene: Scene,
}

#[wasm_bindgen]
impl Drawer {
    #[wasm_bindgen(constructor)]
    pub fn new(gl: &WebGl2RenderingContext, name: &str) -> Result<Self, JsError> {
        let case = CASES.iter().find(|case| case.name == name).unwrap();
        let renderer = Renderer::from_webgl2(gl, case.config())?;
        Ok(Self { case, renderer, kept_scene: crowd(&character(), 1) })
    }

    pub fn draw(&mut self, green: &WebGlTexture) -> Result<(), JsError> {
        self.renderer.name_texture(GREEN_NAME, Some(green));
        Ok((self.case.draw)(&mut self.renderer, GREEN_NAME)?)
    }

    /// How far the GPU's vertices lie from those of the software deformer, at most.
    pub fn read_back_error(&mut self) -> Result<f32, JsError> {
        let id = self.kept_scene.instances().next().unwrap().id();
        let found = self.renderer.read_back(&mut self.kept_scene, id)?;
        let expected = self.kept_scene.instance_mut(id)?.deformed()?;
        let pairs = found.iter().zip(expected).flat_map(|(a, b)| a.positions.iter().zip(&b.positions));
        Ok(pairs.map(|(a, b)| a.distance(*b)).max_by(f32::total_cmp).unwrap())
    }

    pub fn skinned_buffer(&mut self) -> Result<Option<WebGlBuffer>, JsError> {
        let id = self.kept_scene.instances().next().unwrap().id();
        let mut frame = self.renderer.frame();
        frame.skin(&mut self.kept_scene, &[id])?;
        Ok(frame.skin_cache_buffer())
    }

    pub fn destroy(self) {
        self.renderer.destroy();
    }
}

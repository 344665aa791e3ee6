//! Starts a renderer on WebGL 2, and trades objects with the page.

use super::config::Config;
use super::frame::Frame;
use super::renderer::Renderer;
use crate::error::Result;
use crate::gl::Gl;
use web_sys::{WebGl2RenderingContext, WebGlBuffer, WebGlTexture};

impl Renderer {
    /// Makes a renderer for the host's context.
    ///
    /// While the context is lost, calls fail with [`ErrorKind::Driver`](crate::ErrorKind::Driver). Once it is
    /// restored they work again, with the same scenes, models and passes.
    pub fn from_webgl2(context: &WebGl2RenderingContext, config: Config) -> Result<Self> {
        Self::with_gl(Gl::from_webgl2(context)?, config)
    }

    /// Makes `name` stand for one of the host's textures in [`Image::from_gl`](crate::Image::from_gl) and
    /// [`Pass::set_texture`](crate::Pass::set_texture), or frees it. Choose any name but 0, which means no texture.
    /// After a lost context, give the name to the new texture.
    pub fn name_texture(&mut self, name: u32, texture: Option<&WebGlTexture>) {
        self.gl.platform.number_texture(name, texture.filter(|_| name != 0));
    }
}

impl Frame<'_> {
    /// The texture that [`shadow_map`](Self::shadow_map) speaks of.
    pub fn shadow_texture(&self) -> Option<WebGlTexture> {
        let Renderer { gl, config, resources, begun, .. } = &*self.renderer;
        let (maps, _) = resources.shadows.drawn().filter(|_| begun.is_ok())?;
        let _guard = gl.guard(config.restore_state);
        gl.webgl_texture(maps)
    }

    /// The buffer that [`cached_vertices`](Self::cached_vertices) speaks of, until the renderer next draws or skins.
    pub fn skin_cache_buffer(&self) -> Option<WebGlBuffer> {
        let Renderer { gl, config, skin_cache, begun, .. } = &*self.renderer;
        let buffer = skin_cache.leases.buffer().filter(|_| begun.is_ok())?;
        let _guard = gl.guard(config.restore_state);
        gl.webgl_buffer(buffer)
    }
}

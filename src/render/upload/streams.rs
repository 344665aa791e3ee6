//! One stream of each kind.

use crate::gl::{Gl, Ring, Stream, StreamKind, UploadMode};

pub(crate) struct Streams([Stream; 3]);

impl Streams {
    pub fn new(gl: &Gl, mode: UploadMode) -> Self {
        let kinds = [StreamKind::TextureBuffer, StreamKind::Texture2d, StreamKind::Attribute];
        Self(kinds.map(|kind| Stream::new(gl, kind, mode)))
    }

    pub fn get(&self, kind: StreamKind) -> &Stream {
        &self.0[kind as usize]
    }

    pub fn get_mut(&mut self, kind: StreamKind) -> &mut Stream {
        &mut self.0[kind as usize]
    }

    pub fn begin_frame(&mut self, ring: &Ring) {
        for stream in &mut self.0 {
            stream.begin_frame(ring);
        }
    }

    pub fn bytes_written(&self) -> usize {
        self.0.iter().map(Stream::bytes_written).sum()
    }

    pub fn release_pages(&mut self, gl: &Gl) {
        for stream in &mut self.0 {
            stream.release_pages(gl);
        }
    }
}

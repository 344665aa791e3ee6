//! What a program writes.

use crate::mesh::Normals;
use crate::render::config::{Config, Shading, SkinMethod};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Output {
    Depth,
    Shaded(Shading),
    /// What the host's shader at this address does.
    Host {
        shader: usize,
        frame_count: usize,
    },
    /// Deformed vertices, through transform feedback.
    Capture {
        frame_count: usize,
    },
    /// Deformed vertices, from a compute shader.
    Compute {
        frame_count: usize,
        has_accurate_normals: bool,
    },
}

impl Output {
    /// The output that fills the skin cache.
    pub fn for_skinning(config: &Config, frame_count: usize) -> Self {
        if config.skin_method == Some(SkinMethod::Compute) {
            Self::Compute { frame_count, has_accurate_normals: config.normals == Normals::Accurate }
        } else {
            Self::Capture { frame_count }
        }
    }

    /// How many frames' poses the program reads.
    pub fn frame_count(self) -> usize {
        match self {
            Self::Depth | Self::Shaded(_) => 1,
            Self::Host { frame_count, .. }
            | Self::Capture { frame_count }
            | Self::Compute { frame_count, .. } => frame_count,
        }
    }

    /// Whether the program makes pixels, and not only vertices.
    pub fn rasterizes(self) -> bool {
        !matches!(self, Self::Capture { .. } | Self::Compute { .. })
    }
}

//! The command line.

use crate::common::flags::{CanvasFlags, RenderFlags, parse_positive};
use crate::common::model_flags::ModelFlags;
use crate::look::Surface;
use crate::source::Source;
use rigl::{JointId, Overlay};
use std::path::PathBuf;

/// Shows a model. Drag to orbit, drag with the right button to pan, scroll to zoom, click to select a joint, and double-click to focus.
/// Space pauses, F frames the model, Escape quits, and dropping a file on the window opens it. A file
/// that has only clips, or a .fap file, plays on the open character. Files are reloaded when they change.
#[derive(clap::Parser)]
#[command(name = "viewer")]
pub struct Flags {
    /// A glTF, VRM, FBX, OBJ, BVH, VRML, X3D or .fdp file [default: a built-in character]
    pub model: Option<PathBuf>,
    /// Draw this on top; may be repeated
    #[arg(long, value_name = "NAME")]
    pub overlay: Vec<OverlayChoice>,
    /// What the surface shows
    #[arg(long, default_value = "shaded")]
    pub show: Surface,
    /// Hide this part; may be repeated
    #[arg(long, value_name = "PART")]
    pub hide: Vec<String>,
    /// Give the screenshot no background and no grid
    #[arg(long, requires = "screenshot")]
    pub transparent: bool,
    /// The joint to mark, whose weights the overlay shows [default: the middle one]
    #[arg(long, value_name = "NAME|INDEX")]
    pub joint: Option<String>,
    /// Show this expression; may be repeated
    #[arg(long, value_name = "NAME")]
    pub expression: Vec<String>,
    /// Look at this point, and not at the pointer
    #[arg(long, num_args = 3, value_names = ["X", "Y", "Z"], allow_negative_numbers = true)]
    pub gaze: Option<Vec<f32>>,
    /// Simplify the model for as long as its error stays under this
    #[arg(long, value_name = "PIXELS", value_parser = parse_positive)]
    pub lod: Option<f32>,
    /// Light the model with this panorama instead of the studio
    #[arg(long, value_name = "F.hdr")]
    pub environment: Option<PathBuf>,
    /// Multiply the light by this
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = parse_positive)]
    pub exposure: f32,
    /// Use the library's default light, with no environment, shadow or tone mapping
    #[arg(long, conflicts_with = "environment")]
    pub plain_light: bool,
    #[command(flatten)]
    pub load: ModelFlags,
    #[command(flatten)]
    pub render: RenderFlags,
    #[command(flatten)]
    pub canvas: CanvasFlags,
}

impl Flags {
    pub fn source(&self) -> Source {
        Source { path: self.model.clone(), flags: self.load.clone() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum OverlayChoice {
    Batches,
    Lod,
    Weights,
    Wireframe,
    Normals,
    Bounds,
    JointBoxes,
    Skeleton,
    Springs,
    Humanoid,
    Travel,
}

impl OverlayChoice {
    /// `None` for the weights of no joint, and for what the viewer draws itself.
    pub fn overlay(self, joint: Option<JointId>) -> Option<Overlay> {
        let overlay = match self {
            Self::Batches => Overlay::Batches,
            Self::Lod => Overlay::Lod,
            Self::Weights => Overlay::Weights(joint?),
            Self::Normals => Overlay::Normals,
            Self::Bounds => Overlay::Bounds,
            Self::JointBoxes => Overlay::JointBoxes,
            Self::Skeleton => Overlay::Skeleton,
            Self::Springs => Overlay::Springs,
            Self::Wireframe => Overlay::Wireframe,
            Self::Humanoid | Self::Travel => return None,
        };
        Some(overlay)
    }
}

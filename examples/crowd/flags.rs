//! The command line.

use crate::common::flags::{CanvasFlags, RenderFlags, parse_positive};
use crate::common::model_flags::ModelFlags;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum SceneChoice {
    /// Everyone stays in place and loops one clip
    Clip,
    /// Everyone moves, with blends, cross-fades, layers, IK and props; --clip chooses the gait
    Game,
    /// Two teams of all the models, with shadows, team colours, several clips, blends and layers
    Army,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Viewpoint {
    /// From above, with everyone in sight
    All,
    /// From the middle, with most out of sight
    Inside,
}

/// Draws a grid of characters, each at its own time and speed. The mouse turns the camera, and W, A, S, D, Q
/// and E fly it.
#[derive(clap::Parser)]
#[command(name = "crowd")]
pub struct Flags {
    /// glTF, VRM, FBX, OBJ, BVH, VRML, X3D or .fdp files; more than one needs --scene army [default: a built-in character]
    pub models: Vec<PathBuf>,
    /// A model that each character of --scene army holds in its right hand
    #[arg(long, value_name = "FILE")]
    pub prop: Option<PathBuf>,
    /// How many characters
    #[arg(long, default_value = "400", value_parser = clap::value_parser!(u32).range(1..=20_000_000))]
    pub count: u32,
    /// What the characters do
    #[arg(long, default_value = "clip")]
    pub scene: SceneChoice,
    /// Where the camera stands
    #[arg(long, default_value = "all")]
    pub view: Viewpoint,
    /// Simplify characters for as long as their error stays under this
    #[arg(long, value_name = "PIXELS", value_parser = parse_positive)]
    pub lod: Option<f32>,
    /// Draw the same meshes frozen in the first pose, through the static program
    #[arg(long = "static")]
    pub frozen: bool,
    /// How many threads pose
    #[arg(long, default_value = "1", value_parser = clap::value_parser!(u8).range(1..))]
    pub threads: u8,
    /// Time frames without a window, and print one JSON line
    #[arg(long, conflicts_with = "screenshot")]
    pub bench: bool,
    /// How many frames to time, after 10 that are not
    #[arg(long, default_value = "30", requires = "bench")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: u32,
    #[command(flatten)]
    pub load: ModelFlags,
    #[command(flatten)]
    pub render: RenderFlags,
    #[command(flatten)]
    pub canvas: CanvasFlags,
}

//! The command line, and what it asks for beside the drawing.

use crate::common::character;
use clap::Parser;
use macroquad::prelude::{Conf, get_screen_data};
use rigl::glam::{Mat4, Vec3};
use rigl::{BuildOptions, Model};
use std::path::{Path, PathBuf};

/// How tall the character is made.
const HEIGHT: f32 = 1.8;

/// Shows a rigl character between two of macroquad's walls. Escape quits.
#[derive(Parser)]
pub struct Flags {
    /// A model [default: a built-in character]
    model: Option<PathBuf>,
    /// Play this file's clips, retargeted, in place of the model's own
    #[arg(long, value_name = "FILE")]
    clips: Option<PathBuf>,
    /// Write one picture and quit
    #[arg(long, value_name = "F.png")]
    pub screenshot: Option<PathBuf>,
    /// The size of the window
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: [u16; 2],
    /// Start at this time
    #[arg(long, value_name = "SECONDS", default_value = "0")]
    pub time: f32,
}

impl Flags {
    pub fn from_command_line() -> Self {
        Self::try_parse().unwrap_or_else(|usage| {
            let has_failed = usage.print().is_err() || usage.use_stderr();
            std::process::exit(has_failed.into())
        })
    }

    pub fn window(&self) -> Conf {
        let [width, height] = self.size;
        Conf {
            window_title: "rigl in macroquad".into(),
            window_width: width.into(),
            window_height: height.into(),
            ..Conf::default()
        }
    }

    pub fn model(&self) -> rigl::Result<Model> {
        let model = match &self.model {
            Some(path) => Model::load(path)?,
            None => character::build(BuildOptions::default())?,
        };
        match &self.clips {
            Some(path) => model.without_clips().with_retargeted_clips(&Model::load(path)?),
            None => Ok(model),
        }
    }
}

fn parse_size(text: &str) -> Result<[u16; 2], &'static str> {
    let side = |digits: &str| digits.parse().ok().filter(|&pixels| pixels > 0);
    let size = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("it must look like 1280x720")
}

pub fn standing_at_the_origin(model: &Model) -> Mat4 {
    let bounds = model.bounds();
    let scale = HEIGHT / (bounds.max - bounds.min).max_element();
    Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_translation(-bounds.center().with_y(bounds.min.y))
}

pub fn write_screenshot(path: &Path) -> Result<(), String> {
    let screen = get_screen_data();
    let upside_down = image::RgbaImage::from_raw(screen.width.into(), screen.height.into(), screen.bytes)
        .unwrap_or_default();
    image::imageops::flip_vertical(&upside_down)
        .save(path)
        .map_err(|error| format!("{}: {error}", path.display()))
}

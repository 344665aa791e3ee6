//! Command-line flags that several programs take.

use super::canvas::{ContextFlags, Size};
use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use rigl::{BoneStorage, Config, Normals, Renderer, SkinMethod, UploadMode};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Bones {
    Tbo,
    Texture,
    Uniform,
    Cpu,
}

impl Bones {
    /// The storage that a renderer has settled on.
    pub fn of(renderer: &Renderer) -> Self {
        match renderer.config().bones {
            Some(BoneStorage::Texture) => Self::Texture,
            Some(BoneStorage::Uniform) => Self::Uniform,
            Some(BoneStorage::Cpu) => Self::Cpu,
            _ => Self::Tbo,
        }
    }

    /// The storage that its last frame really used.
    pub fn in_use(renderer: &Renderer) -> Self {
        if renderer.stats().texture_fallbacks > 0 { Self::Texture } else { Self::of(renderer) }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Upload {
    Ring,
    Persistent,
    Orphan,
    Subdata,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum NormalsChoice {
    Standard,
    Accurate,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum SkinOnce {
    Feedback,
    Compute,
}

#[derive(Args, Clone, PartialEq)]
pub struct RenderFlags {
    /// Where bones are stored [default: tbo if the context has it, or else texture; uniform under the feature uniform-fallback]
    #[arg(long)]
    pub bones: Option<Bones>,
    /// How bones reach the GPU
    #[arg(long, default_value = "ring")]
    pub upload: Upload,
    /// How skinned normals are worked out
    #[arg(long, default_value = "standard")]
    pub normals: NormalsChoice,
    /// Deform each character once into a cache, by this method
    #[arg(long)]
    pub skin_once: Option<SkinOnce>,
    /// Draw depth before shading
    #[arg(long)]
    pub prepass: bool,
}

impl RenderFlags {
    pub fn config(&self) -> Config {
        let mut config = Config::default();
        config.bones = self.bones.map(|bones| match bones {
            Bones::Tbo => BoneStorage::TextureBuffer,
            Bones::Texture => BoneStorage::Texture,
            Bones::Uniform => BoneStorage::Uniform,
            Bones::Cpu => BoneStorage::Cpu,
        });
        config.upload = match self.upload {
            Upload::Ring => UploadMode::Ring,
            Upload::Persistent => UploadMode::Persistent,
            Upload::Orphan => UploadMode::Orphan,
            Upload::Subdata => UploadMode::SubData,
        };
        config.normals = match self.normals {
            NormalsChoice::Standard => Normals::Standard,
            NormalsChoice::Accurate => Normals::Accurate,
        };
        config.skin_once = self.skin_once.is_some();
        config.skin_method = self.skin_once.map(|method| match method {
            SkinOnce::Feedback => SkinMethod::Feedback,
            SkinOnce::Compute => SkinMethod::Compute,
        });
        config.depth_prepass = self.prepass;
        config
    }
}

#[derive(Args, Clone)]
pub struct CanvasFlags {
    /// Write one picture instead of opening a window; needs no display
    #[arg(long, value_name = "F.png")]
    pub screenshot: Option<PathBuf>,
    /// The size of the window or picture
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    pub size: Size,
    /// Start at this time
    #[arg(long, value_name = "SECONDS", default_value = "0")]
    #[arg(value_parser = parse_seconds, allow_negative_numbers = true)]
    pub time: f32,
    #[command(flatten)]
    pub context: ContextFlags,
}

impl CanvasFlags {
    /// These flags without `--time`, for an example that seeks to that time instead of playing up to it.
    pub fn without_time(&self) -> Self {
        Self { time: 0.0, ..self.clone() }
    }
}

/// How a choice is spelt on the command line.
pub fn spelling(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// Looks `text` up as a name or, failing that, as an index written `3` or `#3`.
pub fn by_name_or_index<Id>(
    text: &str,
    by_name: impl Fn(&str) -> rigl::Result<Id>,
    by_index: impl Fn(usize) -> rigl::Result<Id>,
) -> rigl::Result<Id> {
    let named = by_name(text);
    match text.trim_start_matches('#').parse() {
        Ok(index) if named.is_err() => by_index(index),
        _ => named,
    }
}

pub fn parse_seconds(text: &str) -> Result<f32> {
    parse_finite(text).context("expected a number of seconds")
}

pub fn parse_share(text: &str) -> Result<f32> {
    parse_finite(text).filter(|share| (0.0..=1.0).contains(share)).context("expected a number from 0 to 1")
}

pub fn parse_positive(text: &str) -> Result<f32> {
    parse_finite(text).filter(|&number| number > 0.0).context("expected a number above 0")
}

fn parse_finite(text: &str) -> Option<f32> {
    text.parse::<f32>().ok().filter(|number| number.is_finite())
}

fn parse_size(text: &str) -> Result<Size> {
    const EXPECTED: &str = "expected WxH, such as 1280x720";
    let parse_side = |side: &str| side.parse().ok().filter(|&pixels| pixels > 0).context(EXPECTED);

    let (width, height) = text.split_once(['x', 'X']).context(EXPECTED)?;
    Ok(Size::new(parse_side(width)?, parse_side(height)?))
}

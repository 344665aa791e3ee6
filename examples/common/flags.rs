//! Command-line flags that several programs take.

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use rigl::{BoneStorage, ClipId, Config, FrameStats, LoadOptions, Model, Normals, SkinMethod, UploadMode};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Bones {
    Tbo,
    Texture,
    Uniform,
    Cpu,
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
    /// Where bones are stored [default: tbo, or uniform under the feature uniform-fallback]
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
    pub fn bones(&self) -> Bones {
        self.bones.unwrap_or(if BoneStorage::default() == BoneStorage::Uniform {
            Bones::Uniform
        } else {
            Bones::Tbo
        })
    }

    /// The storage that a frame's bones really used.
    pub fn bones_in_use(&self, stats: &FrameStats) -> String {
        spelling(&if stats.texture_fallbacks > 0 { Bones::Texture } else { self.bones() })
    }

    pub fn config(&self) -> Config {
        let mut config = Config::default();
        config.bones = match self.bones() {
            Bones::Tbo => BoneStorage::TextureBuffer,
            Bones::Texture => BoneStorage::Texture,
            Bones::Uniform => BoneStorage::Uniform,
            Bones::Cpu => BoneStorage::Cpu,
        };
        config.upload = match self.upload {
            Upload::Ring => UploadMode::Ring,
            Upload::Persistent => UploadMode::Persistent,
            Upload::Orphan => UploadMode::Orphan,
            Upload::Subdata => UploadMode::SubData,
        };
        config.normals =
            if self.normals == NormalsChoice::Accurate { Normals::Accurate } else { Normals::Standard };
        config.skin_once = self.skin_once.is_some();
        config.skin_method = self
            .skin_once
            .map(|how| if how == SkinOnce::Compute { SkinMethod::Compute } else { SkinMethod::Feedback });
        config.depth_prepass = self.prepass;
        config
    }
}

/// How a choice is spelt on the command line.
pub fn spelling(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

#[derive(Args, Clone)]
pub struct ModelFlags {
    /// A clip's name or index
    #[arg(long, value_name = "NAME|INDEX")]
    pub clip: Option<String>,
    /// Also read buffers and images from anywhere under this folder
    #[arg(long, value_name = "FOLDER")]
    pub root: Option<PathBuf>,
    /// Off in programs that will draw at full detail, since levels take most of the loading time.
    #[arg(skip = true)]
    pub levels_of_detail: bool,
}

impl ModelFlags {
    pub fn options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.root.clone_from(&self.root);
        options.build.levels_of_detail = self.levels_of_detail;
        options
    }

    /// Loads the model, or builds the default character, and inspects it.
    pub fn load(&self, path: Option<&Path>) -> Result<(Model, Option<ClipId>)> {
        let model = match path {
            Some(path) => Model::load_with(path, &self.options())?,
            None => super::character::build(self.options().build)?,
        };
        let clip = self.inspect(&model, path)?;
        Ok((model, clip))
    }

    /// Prints a loaded model's warnings, and finds `--clip` in it.
    pub fn inspect(&self, model: &Model, path: Option<&Path>) -> Result<Option<ClipId>> {
        let name = path.map_or("the built-in character".into(), Path::to_string_lossy);
        model.warnings().iter().for_each(|warning| eprintln!("warning: {name}: {warning}"));
        let find = |clip: &String| {
            by_name_or_index(clip, |name| model.clips().find(name), |index| model.clips().find(index))
        };
        self.clip.as_ref().map(find).transpose().context(name.into_owned())
    }
}

/// What `text` names or, failing that, numbers as `3` or `#3`.
pub fn by_name_or_index<Id>(
    text: &str,
    named: impl Fn(&str) -> rigl::Result<Id>,
    numbered: impl Fn(usize) -> rigl::Result<Id>,
) -> rigl::Result<Id> {
    named(text).or_else(|error| numbered(text.trim_start_matches('#').parse().or(Err(error))?))
}

pub fn seconds(text: &str) -> Result<f32> {
    text.parse().ok().filter(|seconds: &f32| seconds.is_finite()).context("expected a number of seconds")
}

pub fn positive(text: &str) -> Result<f32> {
    seconds(text).ok().filter(|&number| number > 0.0).context("expected a number above 0")
}

pub fn size(text: &str) -> Result<[u32; 2]> {
    let side = |side: &str| side.parse().ok().filter(|&side| side > 0);
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .context("expected WxH, such as 1280x720")
}

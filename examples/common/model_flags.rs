//! The flags that say how a model is loaded, and what it plays.

use super::character;
use super::flags::{by_name_or_index, parse_share};
use anyhow::{Context, Result, ensure};
use clap::Args;
use rigl::{ClipId, FapAnimation, LoadOptions, Model};
use std::path::{Path, PathBuf};

#[derive(Args, Clone)]
pub struct ModelFlags {
    /// A clip's name or index
    #[arg(long, value_name = "NAME|INDEX")]
    pub clip: Option<String>,
    /// Play this file's clips, retargeted, or a .fap file's speech, in place of the model's own
    #[arg(long, value_name = "FILE")]
    pub clips: Option<PathBuf>,
    /// Use this set of the model's materials
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// Mix this share of dual-quaternion skinning with linear, from 0 to 1 [default: as the file says]
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    pub dual_quaternions: Option<f32>,
    /// Also read buffers and images from anywhere under this folder
    #[arg(long, value_name = "FOLDER")]
    pub root: Option<PathBuf>,
}

impl ModelFlags {
    pub fn options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.root.clone_from(&self.root);

        options
    }

    /// Loads the model, or builds the default character, and prints its warnings.
    pub fn load(&self, path: Option<&Path>) -> Result<Model> {
        let model = load_or_build(path, &self.options())?;
        print_warnings(&model, path);
        self.adapt(model, path)
    }

    /// Gives the model from `path` the materials, the skinning and the clips that the flags ask for.
    pub fn adapt(&self, mut model: Model, path: Option<&Path>) -> Result<Model> {
        if let Some(name) = &self.variant {
            model = model.with_material_variant(name).with_context(|| model_name(path))?;
        }
        if let Some(share) = self.dual_quaternions {
            model = model.with_dual_quaternion_skinning(share)?;
        }
        let Some(clips_path) = &self.clips else { return Ok(model) };

        if has_extension(clips_path, "fap") {
            return with_speech_of(&model, clips_path).with_context(|| model_name(path));
        }

        let source = Model::load_with(clips_path, &self.options())?;
        print_warnings(&source, Some(clips_path));
        with_clips_of(&model, &source)
            .with_context(|| format!("{} on {}", clips_path.display(), model_name(path)))
    }

    /// The clip that `--clip` names, if it was given. An error names `path`.
    pub fn find_clip(&self, model: &Model, path: Option<&Path>) -> Result<Option<ClipId>> {
        let Some(text) = &self.clip else { return Ok(None) };

        let clips = model.clips();
        let found = by_name_or_index(text, |name| clips.find(name), |index| clips.find(index));
        let clip = found.with_context(|| model_name(self.clips.as_deref().or(path)))?;
        Ok(Some(clip))
    }
}

/// The model at `path` or, with none, the built-in character.
pub fn load_or_build(path: Option<&Path>, options: &LoadOptions) -> rigl::Result<Model> {
    match path {
        Some(path) => Model::load_with(path, options),
        None => character::build(options.build.clone()),
    }
}

/// The model with the clips of `source`, retargeted, in place of its own.
pub fn with_clips_of(model: &Model, source: &Model) -> Result<Model> {
    ensure!(!source.clips().is_empty(), "the file has no clips");
    Ok(model.without_clips().with_retargeted_clips(source)?)
}

/// The model with a .fap file as its only clip, through its own face or else its expressions.
pub fn with_speech_of(model: &Model, path: &Path) -> Result<Model> {
    let animation = FapAnimation::load(path)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let model = model.without_clips();
    let through_expressions = |_| model.with_standard_face()?.with_fap_clip(&name, &animation);
    Ok(model.with_fap_clip(&name, &animation).or_else(through_expressions)?)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub fn print_warnings(model: &Model, path: Option<&Path>) {
    let name = model_name(path);
    for warning in model.warnings() {
        eprintln!("warning: {name}: {warning}");
    }
}

pub fn model_name(path: Option<&Path>) -> String {
    match path {
        Some(path) => path.display().to_string(),
        None => "the built-in character".into(),
    }
}

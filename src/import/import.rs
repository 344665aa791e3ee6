//! The state that the readers of all formats work with.

use super::budget::{BYTES_PER_JOINT, BYTES_PER_MATERIAL, Budget};
use super::images::is_image;
use super::source::Source;
use crate::anim::{ClipBuilder, Transform};
use crate::error::{ErrorKind, Result, WarningKind};
use crate::handle::{JointId, MaterialId};
use crate::model::{Material, MemoryBudget, Model, ModelBuilder};
use crate::pose::JobPool;
use std::fmt::Display;
use std::sync::Arc;

/// Baking a clip looks at every joint of the rig.
const STEPS_PER_JOINT_OF_CLIP: u64 = 60;

/// One load in progress: where its files come from, what it may still use, and the model so far.
pub(super) struct Import<'a> {
    /// The file's name without its folder and extension.
    pub title: String,
    pub source: Source<'a>,
    /// The folder of the file that is being read, relative to the model. It is empty or ends in a slash.
    pub folder: String,
    pub budget: Budget,
    pub pool: Option<Arc<dyn JobPool + Send + Sync>>,
    pub skips_images: bool,
    pub builder: ModelBuilder,
}

impl Import<'_> {
    /// Reads a file that the model names.
    pub fn read_file(&mut self, name: &str) -> Result<Vec<u8>> {
        self.read_file_in("", name)
    }

    /// Reads a file that is named by another, which lies in `folder`. That is empty or ends in a slash.
    pub fn read_file_in(&mut self, folder: &str, name: &str) -> Result<Vec<u8>> {
        self.source.read(&format!("{}{folder}", self.folder), name, &mut self.budget)
    }

    /// The same for an image, which may have moved or have another format. Returns the name that it was found by too.
    pub fn read_image_in(&mut self, folder: &str, name: &str) -> Result<(Vec<u8>, String)> {
        let as_named = self.read_file_in(folder, name);
        let is_lost = match &as_named {
            Ok(bytes) => !is_image(bytes, name),
            Err(error) => error.kind() == ErrorKind::Io,
        };
        let folder = format!("{}{folder}", self.folder);
        if is_lost && let Some(found) = self.source.search_for_image(&folder, name, &mut self.budget)? {
            return Ok(found);
        }
        Ok((as_named?, name.into()))
    }

    pub fn add_joint(&mut self, name: &str, parent: Option<JointId>, rest: Transform) -> Result<JointId> {
        self.budget.objects.spend(1)?;
        self.budget.bytes.spend(BYTES_PER_JOINT + name.len())?;
        self.builder.add_joint(name, parent, rest)
    }

    pub fn add_material(&mut self, name: &str, material: Material) -> Result<MaterialId> {
        self.budget.bytes.spend(BYTES_PER_MATERIAL + name.len())?;
        self.builder.add_material(name, material)
    }

    /// `working_bytes` is the memory of the clip's tracks, which comes back once they are baked.
    pub fn add_clip(&mut self, name: &str, clip: ClipBuilder, working_bytes: usize) -> Result<()> {
        self.budget.bytes.spend(clip.baked_bytes() + name.len())?;
        self.budget.bytes.borrow(working_bytes)?;
        let joint_steps = STEPS_PER_JOINT_OF_CLIP * self.builder.skeleton().joints.len() as u64;
        self.budget.work.spend(clip.baked_bytes() as u64 + joint_steps)?;
        self.builder.add_clip(name, clip)?;
        Ok(())
    }

    /// The model of all that has been added. It leaves the builder empty.
    pub fn build(&mut self) -> Model {
        self.builder.set_title(&self.title);
        std::mem::take(&mut self.builder).build_within(self.budget.bytes.remaining())
    }

    /// Warns that some data has no effect.
    pub fn warn_ignored(&mut self, message: impl Display) {
        self.builder.warn(WarningKind::Ignored, message);
    }

    /// Turns an error into a warning and `None`. Only going past a limit stays an error.
    pub fn warn_on_error<T>(&mut self, kind: WarningKind, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.kind() == ErrorKind::Limit => Err(error),
            Err(error) => {
                self.builder.warn(kind, error);
                Ok(None)
            }
        }
    }
}

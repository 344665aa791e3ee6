//! Keeps an avatar's head out of the camera that is inside it.

use crate::error::{Error, ErrorKind, Result};
use crate::handle::{Key, PartId};
use crate::mesh::Section;
use crate::model::asset::SeenBy;
use crate::model::humanoid::HumanBone;
use crate::model::levels::Levels;
use crate::model::prepared::Model;
use std::sync::Arc;

impl Model {
    /// Which cameras are to show a part, as a VRM file or the host has said.
    pub fn seen_by(&self, part: impl Key<PartId>) -> Result<SeenBy> {
        Ok(self.asset().parts[self.parts().find(part)?.index()].seen_by)
    }

    /// This model with another answer to [`seen_by`](Self::seen_by), for [`with_first_person`](Self::with_first_person) to
    /// act on.
    pub fn with_seen_by(&self, part: impl Key<PartId>, seen_by: SeenBy) -> Result<Self> {
        let mut asset = self.asset().clone();
        let part = Arc::make_mut(&mut asset.parts[self.parts().find(part)?.index()]);
        part.seen_by = seen_by;
        part.merged_seen_by.clear();
        Ok(self.with_same_rig(asset))
    }

    /// This model for a player who looks through its eyes. What only they should see is drawn in views whose
    /// [`layer_mask`](crate::View::layer_mask) shares a bit with `first_person`, and the head likewise with `third_person`.
    ///
    /// The view must still share a bit with the instance's own mask, which is 1 by default. So use other bits here, and add
    /// them to those of the views. [`Scene::pick`](crate::Scene::pick) goes by the masks too.
    ///
    /// Meshes are cut where the head begins, and their levels of detail are made again, so this is for loading time.
    pub fn with_first_person(&self, first_person: u32, third_person: u32) -> Result<Self> {
        let is_head_bone = self.head_bones()?;
        let mut asset = self.asset().clone();
        let has_levels = !asset.levels.errors.is_empty();
        for batch in &mut asset.batches {
            let influences = &batch.mesh.influences;
            let is_on_head = |&vertex: &u32| {
                influences.of(vertex as usize).iter().any(|influence| is_head_bone[influence.bone as usize])
            };
            let seen_by = |section: &Section, vertex: u32| {
                let source = batch.source_vertex(vertex as usize).map_or(0, |(_, source)| source);
                asset.parts[section.part.index()].seen_by_at(source)
            };
            let mask_of = |section: &Section, primitive: &[u32]| match seen_by(section, primitive[0]) {
                SeenBy::FirstPerson => first_person,
                SeenBy::ThirdPerson => third_person,
                SeenBy::Auto if primitive.iter().any(is_on_head) => third_person,
                SeenBy::Auto | SeenBy::Both => u32::MAX,
            };
            *batch = Arc::new(batch.with_layer_masks(mask_of));
        }

        asset.levels = Levels::default();
        if has_levels {
            asset.generate_levels(usize::MAX);
        }
        Ok(Self::new(asset).with_clips_prepared(0))
    }

    /// For each bone, whether its joint is the head or lies below it.
    fn head_bones(&self) -> Result<Vec<bool>> {
        let head = self.gaze().map(|gaze| gaze.head).or_else(|| self.humanoid().joint(HumanBone::Head));
        let head = head.ok_or_else(|| {
            Error::new(ErrorKind::NotFound, "the model has no head; `with_humanoid` can name it")
        })?;
        let is_below = self.asset().skeleton.subtree(head);
        Ok(self.asset().bones.iter().map(|bone| is_below[bone.joint.index()]).collect())
    }
}

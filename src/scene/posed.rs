//! An instance's pose, worked out when asked for and kept until it changes.

use super::Instance;
use crate::model::Bone;
use crate::{Aabb, ClipId, Pose};
use glam::Affine3A;

pub(crate) struct Posed {
    version: u64,
    pub locals: Pose,
    /// Every joint in model space.
    pub joints: Vec<Affine3A>,
    pub palette: Vec<Affine3A>,
    /// Each bone's box before it is posed, grown by the blend shapes.
    pub boxes: Vec<Aabb>,
    pub bounds: Aabb,
    /// Whether any bone turns its vertices inside out.
    pub mirrors: bool,
}

impl Default for Posed {
    fn default() -> Self {
        let (locals, joints, palette, boxes) = Default::default();
        Self { version: 0, locals, joints, palette, boxes, bounds: Aabb::EMPTY, mirrors: false }
    }
}

impl Instance {
    /// A model-space box that holds the current pose: the one that culling uses.
    pub fn bounds(&mut self) -> Aabb {
        self.pose_now().bounds
    }

    /// A model-space box that holds the instance for as long as it plays on unchanged, if one is known
    /// without posing.
    #[inline]
    pub(crate) fn lasting_bounds(&self) -> Option<Aabb> {
        self.model
            .solo_bounds(self.mixer.heads.first().map(|head| head.clip))
            .filter(|_| self.controls.is_none())
    }

    /// The clip and time, if the instance is best posed along with others that play that clip.
    ///
    /// One that has not changed since its last upload keeps a pose instead, and is not posed again.
    #[inline]
    pub(crate) fn bulk_pose(&self) -> Option<(ClipId, f32)> {
        let in_bulk =
            self.model.poses_in_bulk() && self.mark.version != self.version && self.current_pose().is_none();
        self.mixer.solo().filter(|_| in_bulk && self.controls.is_none())
    }

    /// The kept pose, unless it is out of date.
    #[inline]
    pub(crate) fn current_pose(&self) -> Option<&Posed> {
        self.posed.as_deref().filter(|posed| posed.version == self.version)
    }

    pub(crate) fn pose_now(&mut self) -> &Posed {
        let posed = self.posed.get_or_insert_default();
        if std::mem::replace(&mut posed.version, self.version) != self.version {
            let asset = self.model.asset();
            posed.locals.clone_from(&asset.skeleton.rest);
            self.mixer.sample(&asset.clips, &mut posed.locals);
            self.controls.as_ref().inspect(|controls| controls.apply(&mut posed.locals));
            asset.skeleton.to_model_space(&posed.locals.joints, &mut posed.joints);
            Bone::fill_palette(&asset.bones, &posed.joints, &mut posed.palette);
            posed.bounds =
                self.model.0.rig.bounds(&posed.palette, &posed.locals.morph_weights, &mut posed.boxes);
            posed.mirrors = posed.palette.iter().any(|bone| bone.matrix3.determinant() < 0.0);
        }
        posed
    }
}

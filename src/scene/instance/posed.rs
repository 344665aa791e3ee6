//! An instance's pose, worked out when asked for and kept until it changes.

use super::controls::Controls;
use super::state::Instance;
use crate::anim::Pose;
use crate::bounds::{Aabb, Bone};
use crate::error::Result;
use crate::handle::{ClipId, JointId, Key};
use crate::model::Model;
use glam::{Affine3A, Mat4};

pub(crate) struct Posed {
    pub(crate) version: u64,
    /// The scene times at which it was worked out, and last drawn in place of a newer one.
    pub(crate) made_at: f64,
    pub(crate) held_at: f64,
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
        Self {
            version: 0,
            made_at: 0.0,
            held_at: 0.0,
            locals,
            joints,
            palette,
            boxes,
            bounds: Aabb::EMPTY,
            mirrors: false,
        }
    }
}

impl Instance {
    /// A joint's world transform. This poses the instance if need be, seen or not.
    pub fn joint_transform(&mut self, joint: impl Key<JointId>) -> Result<Mat4> {
        let joint = self.model.joints().find(joint)?;
        Ok((self.world * self.pose_now().joints[joint.index()]).into())
    }

    /// The current local transforms and blend-shape weights. Under [`set_model_pose`](Self::set_model_pose)
    /// the transforms are still the clips'.
    pub fn pose(&mut self) -> &Pose {
        &self.pose_now().locals
    }

    /// A model-space box that holds the current pose: the one that culling uses.
    pub fn bounds(&mut self) -> Aabb {
        let margin = self.margin();
        self.pose_now().bounds.padded(margin)
    }

    /// A model-space box that holds the instance for as long as it plays on unchanged, if one is known
    /// without posing.
    #[inline]
    pub(crate) fn lasting_bounds(&self) -> Option<Aabb> {
        let clip = self.mixer.solo().map(|head| head.clip);
        if self.is_controlled() || (clip.is_none() && !self.mixer.heads.is_empty()) {
            None
        } else {
            Some(self.model.solo_bounds(clip)?.padded(self.margin()))
        }
    }

    /// The clip, and its times in this frame and the one before, if the instance is best posed along with
    /// others that play that clip.
    ///
    /// One that has not changed since its last upload keeps a pose instead, and is not posed again.
    #[inline]
    pub(crate) fn bulk_pose(&self) -> Option<(ClipId, [f32; 2])> {
        let in_bulk = self.mark.version != self.version && self.current_pose().is_none();
        let (clip, time) = self.solo().filter(|&(clip, _)| in_bulk && self.model.plan(clip).is_some())?;
        let (earlier_clip, earlier) = self.previous().map_or(Some((clip, time)), |moment| moment.solo)?;
        (earlier_clip == clip).then_some((clip, [time, earlier]))
    }

    /// The kept pose, unless it is out of date.
    #[inline]
    pub(crate) fn current_pose(&self) -> Option<&Posed> {
        self.posed.as_deref().filter(|posed| posed.version == self.version)
    }

    /// The clip and time, if nothing else shapes the pose.
    #[inline]
    pub(crate) fn solo(&self) -> Option<(ClipId, f32)> {
        self.mixer.solo().filter(|_| !self.is_controlled()).map(|head| (head.clip, head.time()))
    }

    #[inline]
    fn is_controlled(&self) -> bool {
        self.controls.as_ref().is_some_and(|controls| controls.shape_the_pose())
    }

    pub(crate) fn pose_now(&mut self) -> &Posed {
        let posed = self.posed.get_or_insert_default();
        if std::mem::replace(&mut posed.version, self.version) != self.version {
            (posed.made_at, posed.held_at) = (self.synced, self.synced);
            let none = Controls::default();
            self.controls.as_deref().unwrap_or(&none).evaluate(
                &self.mixer,
                self.model.asset(),
                &self.world,
                posed,
            );
            posed.derive_from_joints(&self.model);
        }
        posed
    }
}

impl Posed {
    /// Becomes one clip's pose, unless it is that `version` already.
    pub(crate) fn sample(&mut self, model: &Model, version: u64, clip: ClipId, time: f32) {
        if std::mem::replace(&mut self.version, version) != version {
            let asset = model.asset();
            self.locals.clone_from(&asset.skeleton.rest);
            asset.clips[clip.index()].sample(time, &mut self.locals);
            asset.skeleton.to_model_space(&self.locals.joints, &mut self.joints);
            self.derive_from_joints(model);
        }
    }

    /// Copies what moves vertices.
    pub(crate) fn copy_deformation(&mut self, other: &Self) {
        self.version = other.version;
        self.palette.clone_from(&other.palette);
        self.locals.morph_weights.clone_from(&other.locals.morph_weights);
    }

    fn derive_from_joints(&mut self, model: &Model) {
        Bone::fill_palette(&model.asset().bones, &self.joints, &mut self.palette);
        self.bounds = model.0.rig.bounds(&self.palette, &self.locals.morph_weights, &mut self.boxes);
        self.mirrors = self.palette.iter().any(|bone| bone.matrix3.determinant() < 0.0);
    }
}

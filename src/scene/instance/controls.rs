//! What code sets on top of the clips: joints, blend shapes, IK, or the whole pose.

use super::posed::Posed;
use super::state::Instance;
use crate::anim::{Extractor, Layer, Mixer, Pose, Transform};
use crate::error::{Result, ensure};
use crate::handle::{JointId, Key, MorphId};
use crate::model::{Asset, Faps};
use crate::pose::{Constraint, Solver};
use glam::{Affine3A, Mat4};
use std::cell::{LazyCell, RefCell};

thread_local! {
    /// Poses on their way into a blend.
    static SCRATCH: RefCell<[Pose; 3]> = RefCell::default();
}

/// Present only on instances that have used any of it. Lists keep their memory when they are emptied.
#[derive(Default)]
pub(crate) struct Controls {
    pub layers: Vec<Layer>,
    pub root: Option<Extractor>,
    /// These three are sorted by their handles.
    morph_weights: Vec<(MorphId, f32)>,
    replaced: Vec<(JointId, Transform)>,
    offsets: Vec<(JointId, Transform)>,
    pub constraints: Vec<Constraint>,
    local_pose: Vec<Transform>,
    model_pose: Vec<Affine3A>,
}

impl Controls {
    /// Whether the pose may leave its clip's box, and so must be worked out before it is culled.
    pub fn shape_the_pose(&self) -> bool {
        let lists =
            [self.morph_weights.len(), self.replaced.len(), self.offsets.len(), self.constraints.len()];
        lists != [0; 4]
            || self.local_pose.len() + self.model_pose.len() > 0
            || self.root.is_some()
            || self.layers.iter().any(Layer::has_effect)
    }

    /// Works out the local and the model-space pose.
    pub fn evaluate(
        &self,
        mixer: &Mixer,
        asset: &Asset,
        world: &Affine3A,
        Posed { locals, joints, .. }: &mut Posed,
    ) {
        locals.clone_from(&asset.skeleton.rest);
        SCRATCH.with_borrow_mut(|scratch| {
            let [_, for_mixer @ ..] = scratch;
            mixer.sample(&asset.clips, locals, for_mixer, |clip, time, pose| {
                self.root.as_ref().inspect(|root| root.remove(clip, time, pose));
            });
            locals.joints[..self.local_pose.len()].copy_from_slice(&self.local_pose);
            self.layers
                .iter()
                .filter(|layer| layer.has_effect())
                .for_each(|layer| layer.apply(&asset.clips, locals, scratch));
        });
        self.morph_weights.iter().for_each(|&(morph, weight)| locals.morph_weights[morph.index()] = weight);
        if !self.model_pose.is_empty() {
            return joints.clone_from(&self.model_pose);
        }
        let locals = &mut locals.joints;
        self.replaced.iter().for_each(|&(joint, transform)| locals[joint.index()] = transform);
        self.offsets
            .iter()
            .for_each(|(joint, offset)| locals[joint.index()] = locals[joint.index()].offset_by(offset));
        asset.skeleton.to_model_space(locals, joints);
        let mut solver = Solver { skeleton: &asset.skeleton, locals, joints };
        let to_model = LazyCell::new(|| world.inverse());
        self.constraints.iter().for_each(|constraint| solver.apply(constraint, &to_model));
    }
}

/// Returns whether that changed anything.
fn put<Id: Ord + Copy, T: PartialEq + Copy>(list: &mut Vec<(Id, T)>, id: Id, value: T) -> bool {
    match list.binary_search_by_key(&id, |entry| entry.0) {
        Ok(place) => return std::mem::replace(&mut list[place].1, value) != value,
        Err(place) => list.insert(place, (id, value)),
    }
    true
}

impl Instance {
    /// Setting what is already set is no change, and costs no new pose.
    fn update(&mut self, change: impl FnOnce(&mut Controls) -> bool) -> &mut Self {
        if change(self.controls.get_or_insert_default()) { self.pose_changed() } else { self }
    }

    pub(crate) fn control(&mut self, change: impl FnOnce(&mut Controls)) -> &mut Self {
        change(self.controls.get_or_insert_default());
        self.pose_changed()
    }

    /// Sets a blend shape's weight, whatever the clips say. It may be below 0 or above 1.
    pub fn set_morph_weight(&mut self, morph: impl Key<MorphId>, weight: f32) -> Result<&mut Self> {
        let morph = self.model.morphs().find(morph)?;
        ensure!(weight.is_finite(), "the weight of blend shape {} is not finite", morph.index());
        Ok(self.update(|controls| put(&mut controls.morph_weights, morph, weight)))
    }

    /// Gives a blend shape back to the clips.
    pub fn clear_morph_weight(&mut self, morph: impl Key<MorphId>) -> Result<&mut Self> {
        let morph = self.model.morphs().find(morph)?;
        Ok(self.control(|controls| controls.morph_weights.retain(|entry| entry.0 != morph)))
    }

    /// Sets a frame of FAPs on a model that [has a face](crate::Model::with_face), as blend-shape weights
    /// and as offsets of its head and eye joints. Nothing deforms until it is drawn or asked for.
    pub fn set_faps(&mut self, faps: &Faps) -> Result<&mut Self> {
        let (face, controls) = (self.model.face()?, self.controls.get_or_insert_default());
        let weights = face
            .weights(faps)
            .filter(|&(morph, weight)| put(&mut controls.morph_weights, morph, weight))
            .count();
        let turns = face
            .turns(faps)
            .filter(|&(joint, turn)| put(&mut controls.offsets, joint, Transform::from_rotation(turn)))
            .count();
        Ok(self.update(|_| weights + turns > 0))
    }

    /// Sets a joint's local transform, whatever the clips say.
    pub fn set_joint(&mut self, joint: impl Key<JointId>, local: Transform) -> Result<&mut Self> {
        let (joint, local) = (self.model.joints().find(joint)?, local.checked()?);
        Ok(self.update(|controls| put(&mut controls.replaced, joint, local)))
    }

    /// Sets an offset on top of a joint's local transform: it turns and scales in the joint's own
    /// space, and shifts in its parent's.
    pub fn set_joint_offset(&mut self, joint: impl Key<JointId>, offset: Transform) -> Result<&mut Self> {
        let (joint, offset) = (self.model.joints().find(joint)?, offset.checked()?);
        Ok(self.update(|controls| put(&mut controls.offsets, joint, offset)))
    }

    /// Takes away a joint's transform, offset and IK.
    pub fn clear_joint(&mut self, joint: impl Key<JointId>) -> Result<&mut Self> {
        let joint = self.model.joints().find(joint)?;
        Ok(self.control(|controls| {
            [&mut controls.replaced, &mut controls.offsets]
                .into_iter()
                .for_each(|list| list.retain(|entry| entry.0 != joint));
            controls.constraints.retain(|constraint| constraint.joint != joint);
        }))
    }

    /// Takes every joint's local transform from the host's own animation system, in place of the
    /// instance's clips. Layers, single joints and IK still apply on top.
    pub fn set_local_pose(&mut self, joints: &[Transform]) -> Result<&mut Self> {
        self.check_pose(joints.len(), joints.iter().all(Transform::is_finite))?;
        Ok(self
            .clear_pose()
            .control(|controls| controls.local_pose.extend(joints.iter().flat_map(|joint| joint.checked()))))
    }

    /// Takes every joint's model-space matrix from the host. Nothing else moves the joints then.
    pub fn set_model_pose(&mut self, joints: &[Mat4]) -> Result<&mut Self> {
        self.check_pose(joints.len(), joints.iter().all(Mat4::is_finite))?;
        Ok(self
            .clear_pose()
            .control(|controls| controls.model_pose.extend(joints.iter().copied().map(Affine3A::from_mat4))))
    }

    /// Drops the host's pose, so that the clips show again.
    pub fn clear_pose(&mut self) -> &mut Self {
        self.control(|controls| {
            controls.local_pose.clear();
            controls.model_pose.clear();
        })
    }

    fn check_pose(&self, given: usize, is_finite: bool) -> Result<()> {
        ensure!(
            given == self.model.joints().len(),
            "the pose has {given} joints, and the model has {}",
            self.model.joints().len()
        );
        ensure!(is_finite, "the pose is not finite");
        Ok(())
    }
}

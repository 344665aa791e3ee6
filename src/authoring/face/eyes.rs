//! Gives a gaze to a model whose file has none, from its eye joints or its look shapes.

use super::spellings::Spellings;
use super::standard::add_missing_expressions;
use crate::authoring::humanoid::names::{Meaning, Role, words_of};
use crate::handle::{ChannelId, JointId};
use crate::model::{Asset, HumanBone, Model, ModelBuilder, Side};
use crate::pose::{Gaze, JointSet};
use glam::{Affine3A, Quat, Vec3};

/// Joints with such a word move what is around an eye.
const BESIDE_THE_EYE: [&str; 8] = ["blink", "corner", "brow", "brows", "lash", "lid", "lower", "upper"];

impl ModelBuilder {
    /// Merges the meshes into batches.
    pub fn build(self) -> Model {
        self.build_within(usize::MAX).with_found_gaze()
    }
}

impl Model {
    /// This model as it is, if it has a gaze already or nothing to look with.
    pub(crate) fn with_found_gaze(self) -> Self {
        if self.gaze().is_some() || self.asset().batches.is_empty() {
            return self;
        }
        let asset = self.with_turning_eyes().or_else(|| self.with_look_shapes());
        asset.map(|asset| self.derived(asset)).unwrap_or(self)
    }

    /// Of the joints that have a role by their names and carry any vertex, the one whose name says the least besides.
    pub(super) fn joint_named_as(&self, role: Role, side: Option<Side>) -> Option<JointId> {
        let (word, beside): (_, &[&str]) =
            if role == Role::Eye { ("eye", &BESIDE_THE_EYE) } else { ("jaw", &["upper"]) };
        let has_role = |name: &str| {
            let meaning = Meaning::of(name);
            (meaning.role, meaning.side) == (Some(role), side)
                && !words_of(name).iter().any(|word| beside.contains(&word.as_str()))
        };
        let mut named = self
            .joints()
            .iter()
            .filter(|(_, name)| name.to_lowercase().contains(word) && has_role(name))
            .peekable();
        named.peek()?;
        let carries = self.carrying_joints();
        named
            .filter(|(joint, _)| carries[joint.index()])
            .min_by_key(|(_, name)| words_of(name).len())
            .map(|(joint, _)| joint)
    }

    fn carrying_joints(&self) -> Vec<bool> {
        let skeleton = &self.asset().skeleton;
        JointSet::new(
            skeleton,
            skeleton.joint_ids().filter(|&joint| self.joint_has_weights(joint).unwrap_or(false)),
        )
        .includes
    }

    fn with_turning_eyes(&self) -> Option<Asset> {
        let skeleton = &self.asset().skeleton;
        let given = Side::BOTH.map(|side| self.asset().humanoid.as_ref()?.joint(HumanBone::LeftEye.on(side)));
        let [left, right] = if given == [None; 2] {
            Side::BOTH.map(|side| self.joint_named_as(Role::Eye, Some(side)))
        } else {
            given
        };
        let (left, right) = (left?, right?);
        let head = skeleton.ancestors(left).find(|&above| skeleton.is_ancestor(above, right))?;

        let rest = skeleton.rest_in_model_space();
        let [at_left, at_right] = [left, right].map(|eye| Vec3::from(rest[eye.index()].translation));
        let is_known = self.asset().forward.is_some() || self.humanoid().missing().is_empty();
        let by_eyes = (at_left - at_right).cross(Vec3::Y).try_normalize().filter(|_| !is_known);
        let forward = by_eyes.unwrap_or_else(|| self.forward());
        // Some rigs name their sides as one who faces them sees them.
        let is_swapped = (at_left - at_right).dot(Vec3::Y.cross(forward)) < 0.0;
        let eyes = if is_swapped { [right, left] } else { [left, right] };
        let origin = rest[head.index()].inverse().transform_point3(at_left.midpoint(at_right));
        gazing(self.asset().clone(), Gaze::new(head, origin, eyes.map(Some)), forward)
    }

    fn with_look_shapes(&self) -> Option<Asset> {
        let skeleton = &self.asset().skeleton;
        let shapes = Spellings::of_shapes(skeleton);
        let looking = ["eyeLookUp", "eyeLookOut", "lookLeft"].into_iter().flat_map(|name| shapes.named(name));
        let (joint, middle) =
            self.moved_by(&Vec::from_iter(looking.map(|morph| skeleton.channels.of_shape(morph))))?;
        let head = self.humanoid().joint(HumanBone::Head).or(joint).or(skeleton.joint_ids().next())?;

        let mut asset = self.asset().clone();
        add_missing_expressions(&mut asset, &shapes, |name| name.starts_with("look")).ok()?;
        let origin = skeleton.rest_in_model_space()[head.index()].inverse().transform_point3(middle);
        gazing(asset, Gaze::new(head, origin, [None; 2]), self.forward())
    }

    /// The joint of the vertices that some shapes move, and their middle in model space.
    fn moved_by(&self, channels: &[ChannelId]) -> Option<(Option<JointId>, Vec3)> {
        channels.first()?;
        let (asset, palette) = (self.asset(), self.asset().rest_palette());
        let (mut joint, mut sum) = (None, glam::Vec4::ZERO);
        for mesh in asset.batches.iter().map(|batch| &batch.mesh) {
            for &vertex in mesh
                .morphs
                .iter()
                .filter(|target| channels.contains(&target.channel))
                .flat_map(|target| &target.vertices)
            {
                let bone = mesh.influences.main_bone(vertex as usize);
                joint = joint.or(bone.map(|bone| asset.bones[bone].joint));
                sum += bone
                    .map_or(Affine3A::IDENTITY, |bone| palette[bone])
                    .transform_point3(mesh.positions[vertex as usize])
                    .extend(1.0);
            }
        }
        (sum.w > 0.0).then(|| (joint, sum.truncate() / sum.w))
    }
}

fn gazing(mut asset: Asset, gaze: Gaze, forward: Vec3) -> Option<Asset> {
    asset.set_gaze_facing(gaze, Quat::from_rotation_y(forward.x.atan2(forward.z))).ok()?;
    Some(asset)
}

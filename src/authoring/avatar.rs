//! Gives any model what a VRM file gives an avatar: a facing, credits, expressions, a gaze, constraints and a first-
//! person cut.

use super::retarget::reference::standing_pose;
use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::handle::{JointId, Key, PartId};
use crate::mesh::Section;
use crate::model::{Asset, Expression, HumanBone, Humanoid, Metadata, Model, SeenBy};
use crate::pose::{Gaze, JointConstraint};
use glam::{Affine3A, Mat3A, Vec3};
use std::sync::Arc;

impl Model {
    /// The level unit direction in which the model faces at rest: as the host or a VRM file gave it, or else the axis that a
    /// humanoid's limbs suggest, or else +z.
    pub fn forward(&self) -> Vec3 {
        self.asset().forward.or_else(|| forward_by_limbs(self.asset(), &self.humanoid())).unwrap_or(Vec3::Z)
    }

    /// This model with another [`forward`](Self::forward) direction, which its gaze goes by. No vertex moves.
    pub fn with_forward(&self, forward: Vec3) -> Result<Self> {
        let level = forward.with_y(0.0).try_normalize();
        ensure!(level.is_some(), "the forward direction must be finite, and not straight up or down");
        let mut asset = Asset { forward: level, ..self.asset().clone() };
        asset.renew_gaze()?;
        Ok(self.with_same_rig(asset))
    }

    /// This model with other credits and licence terms.
    pub fn with_metadata(&self, metadata: Metadata) -> Self {
        self.with_same_rig(Asset { metadata: Some(Arc::new(metadata)), ..self.asset().clone() })
    }

    /// A copy of the asset that knows which way it faces.
    pub(crate) fn asset_with_forward(&self) -> Asset {
        Asset { forward: Some(self.forward()), ..self.asset().clone() }
    }

    /// The directions in a joint's own space that are ahead and up while the model stands straight.
    pub(crate) fn forward_and_up(&self, joint: JointId) -> [Vec3; 2] {
        self.prepared.headings.get_or_init(|| self.measure_headings())[joint.index()]
    }

    /// A humanoid is measured as it was bound, since it may rest with its head turned, or lying along z.
    fn measure_headings(&self) -> Vec<[Vec3; 2]> {
        let asset = self.asset();
        let humanoid = self.humanoid();
        let faces_as_its_limbs_do =
            asset.forward.is_none_or(|forward| Some(forward) == forward_by_limbs(asset, &humanoid));
        let (joints, body) = if humanoid.missing().is_empty() && faces_as_its_limbs_do && !asset.is_t_posed {
            standing_pose(self, &humanoid)
        } else {
            (asset.skeleton.rest_in_model_space(), asset.facing())
        };

        let in_joint = |joint: &Affine3A| {
            let to_joint = Some(joint.matrix3.inverse()).filter(Mat3A::is_finite).unwrap_or_default();
            [Vec3::Z, Vec3::Y].map(|direction| (to_joint * (body * direction)).normalize_or(direction))
        };
        joints.iter().map(in_joint).collect()
    }

    /// This model with further expressions. One whose name is taken replaces the old one.
    pub fn with_expressions(&self, expressions: &[Expression]) -> Result<Self> {
        let mut asset = self.asset().clone();
        for expression in expressions {
            asset
                .add_expression(&expression.with_namesakes(&self.asset().skeleton))
                .at(format_args!("expression {:?}", expression.name))?;
        }
        asset.renew_gaze()?;
        Ok(self.derived(asset))
    }

    /// This model with eyes that [`Instance::set_gaze`](crate::Instance::set_gaze) aims. Straight ahead is
    /// [`forward`](Self::forward). Clips [aim them](crate::ClipBuilder::add_gaze) too.
    pub fn with_gaze(&self, gaze: &Gaze) -> Result<Self> {
        let mut asset = self.asset_with_forward();
        asset.set_gaze(gaze.clone())?;
        Ok(self.derived(asset))
    }

    /// This model with these constraints in place of its own. They hold in every instance, after clips and IK. A joint may
    /// have one, and they must not depend on one another in a circle.
    pub fn with_constraints(&self, constraints: &[JointConstraint]) -> Result<Self> {
        let mut asset = self.asset().clone();
        asset.set_constraints(constraints)?;
        Ok(self.with_same_rig(asset))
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

        Ok(self.derived(asset))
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

fn forward_by_limbs(asset: &Asset, humanoid: &Humanoid) -> Option<Vec3> {
    if !humanoid.missing().is_empty() {
        return None;
    }
    let rest = asset.skeleton.rest_in_model_space();
    let position = |bone: HumanBone| Some(Vec3::from(rest[humanoid.joint(bone)?.index()].translation));
    let across_legs = position(HumanBone::LeftUpperLeg)? - position(HumanBone::RightUpperLeg)?;
    let across_arms = position(HumanBone::LeftUpperArm)? - position(HumanBone::RightUpperArm)?;
    let forward = (across_legs + across_arms).cross(Vec3::Y).try_normalize()?;
    let axis = forward.abs().max_position();
    Some(Vec3::AXES[axis] * forward[axis].signum())
}

//! Questions about an instance's pose and vertices, and about where it may be without a pose.

use super::instance::{Extras, Instance, Snapshot};
use crate::anim::Pose;
use crate::bounds::{Aabb, Sphere};
use crate::deform::{Deformed, Ray, RayTarget, SoftwareEffect, TriangleHit, deform_model};
use crate::error::Result;
use crate::handle::{JointId, Key};
use crate::mesh::{Influences, Mesh, MorphTarget, Normals, Selector};
use crate::model::{Binding, BuildOptions, HiddenMeshes, HumanBone, Model, ModelBuilder};
use crate::pose::{LazyPose, PoseSource, SkinPose, reach_sphere, widening_of};
use crate::scene::handle::InstanceId;
use glam::{Affine3A, Mat3A, Mat4};

impl Instance {
    /// A joint's frame in the world. This poses the joint and its ancestors if need be, seen or not.
    ///
    /// A frame is rigid and in model units: it lacks any scale that the joint has at rest, and has only what a clip or the
    /// host changes of that.
    pub fn joint_transform(&mut self, joint: impl Key<JointId>) -> Result<Mat4> {
        let joint = self.model.joints().find(joint)?;
        Ok(framed(self.world * self.joint_in_model(joint), self.model.frame(joint)).into())
    }

    /// A humanoid bone's *standard frame* in the world. On a body in a T-pose with its palms down, all such frames have +x to its
    /// left, +y up and +z ahead, whatever axes its joints have.
    pub fn bone_transform(&mut self, bone: HumanBone) -> Result<Mat4> {
        let (joint, frame) = self.model().standard_frame(bone)?;
        Ok(framed(self.world * self.joint_in_model(joint), frame).into())
    }

    /// The current local transforms and blend-shape weights. Under [`set_model_pose`](Self::set_model_pose)
    /// the transforms are still the clips'.
    pub fn pose(&mut self) -> &Pose {
        let rig = self.model.rig();
        let source = PoseSource { recipe: &self.recipe, world: &self.world };
        self.queried.at_version(self.pose_version, rig.skeleton).locals(&rig, source)
    }

    /// A model-space box that holds the current pose: the one that culling uses.
    pub fn bounds(&mut self) -> Aabb {
        let margin = self.margin();
        self.skin_pose().bounds.padded(margin)
    }

    pub(crate) fn joint_in_model(&mut self, joint: JointId) -> Affine3A {
        let rig = self.model.rig();
        let source = PoseSource { recipe: &self.recipe, world: &self.world };
        self.queried.at_version(self.pose_version, rig.skeleton).joint(&rig, source, joint)
    }

    pub(crate) fn skin_pose(&mut self) -> &SkinPose {
        let rig = self.model.rig();
        let source = PoseSource { recipe: &self.recipe, world: &self.world };
        self.queried.at_version(self.pose_version, rig.skeleton).skin(&rig, source)
    }

    /// A model-space box that holds the instance for as long as it plays on unchanged. Only one that rests
    /// or plays one clip has such a box.
    #[inline(always)]
    pub(crate) fn lasting_box(&self) -> Option<Aabb> {
        let is_at_rest = self.recipe.mixer.is_empty() && !self.recipe.is_controlled();
        let bounds = if is_at_rest {
            self.model.bounds()
        } else {
            self.model.clip_bounds(self.recipe.solo()?.clip)?
        };
        Some(bounds.padded(self.margin()))
    }

    /// A model-space sphere that holds the instance for as long as it plays on unchanged.
    #[inline(always)]
    pub(crate) fn lasting_sphere(&self) -> Sphere {
        if let Some(bounds) = self.lasting_box() {
            return Sphere::around(&bounds);
        }
        let rig = self.model.rig();
        let sphere = reach_sphere(&rig, &self.recipe, widening_of(&rig, &self.recipe));
        Sphere { radius: sphere.radius + self.margin(), ..sphere }
    }

    /// The vertices of each of the model's [batches](crate::Model::batches), deformed on the CPU. They
    /// are kept, and worked out again only after a change. An effect with only GLSL is an error.
    pub fn deformed(&mut self) -> Result<&[Deformed]> {
        self.deformed_with(Normals::Standard)
    }

    /// [`Self::deformed`], with a choice of normals.
    pub fn deformed_with(&mut self, normals: Normals) -> Result<&[Deformed]> {
        self.update_effect();
        let shape_version = self.shape_version();
        let Extras { deformed, effect, .. } = &mut **self.extras.get_or_insert_default();
        if deformed.shape_version != shape_version || deformed.normals != normals {
            let effect = effect
                .as_ref()
                .map(|applied| SoftwareEffect::new(&applied.effect, applied.input))
                .transpose()?;
            let rig = self.model.rig();
            let source = PoseSource { recipe: &self.recipe, world: &self.world };
            let pose = self.queried.at_version(self.pose_version, rig.skeleton).skin(&rig, source);

            deform_model(&self.model, pose, effect, normals, &mut deformed.batches);
            deformed.shape_version = shape_version;
            deformed.normals = normals;
        }
        Ok(&deformed.batches)
    }

    /// Deforms the instance as the previous frame drew it. Without a history, `results` is left empty.
    pub(crate) fn deform_previous_frame(
        &mut self,
        normals: Normals,
        results: &mut Vec<Deformed>,
    ) -> Result<()> {
        let input = self.previous_effect_input();
        let Some(Extras { history: Some(history), effect, .. }) = self.extras.as_deref_mut() else {
            results.clear();
            return Ok(());
        };
        let effect =
            effect.as_ref().zip(input).map(|(applied, input)| SoftwareEffect::new(&applied.effect, input));

        let Snapshot { world, recipe, pose_version, queried, .. } = &mut history.previous;
        let rig = self.model.rig();
        let pose = queried.at_version(*pose_version, rig.skeleton).skin(&rig, PoseSource { recipe, world });
        deform_model(&self.model, pose, effect.transpose()?, normals, results);
        Ok(())
    }

    /// The visible triangle that a model-space ray meets first.
    pub(crate) fn first_hit(&mut self, ray: Ray, layer_mask: u32) -> Result<Option<TriangleHit>> {
        if !ray.meets_box(self.bounds()) {
            return Ok(None);
        }
        self.update_effect();
        let margin = self.margin();
        let extras = self.extras.as_deref();
        let applied = extras.and_then(|extras| extras.effect.as_ref());
        let effect =
            applied.map(|applied| SoftwareEffect::new(&applied.effect, applied.input)).transpose()?;
        let hidden = extras.map_or(HiddenMeshes::NONE, |extras| &extras.hidden);

        let rig = self.model.rig();
        let source = PoseSource { recipe: &self.recipe, world: &self.world };
        let pose = self.queried.at_version(self.pose_version, rig.skeleton).skin(&rig, source);
        Ok(RayTarget { model: &self.model, pose, effect, margin, hidden, layer_mask }.first_hit(ray))
    }

    /// A model of this instance as it is posed now, with no joints or clips: a statue, which costs no
    /// skinning.
    pub fn freeze(&mut self, options: BuildOptions) -> Result<Model> {
        let deformed = self.deformed()?.to_vec();
        let palette = self.skin_pose().palette.clone();
        let weights = self.skin_pose().channels.clone();
        let mut builder = ModelBuilder::with_options(options);
        for (id, name) in self.model.materials().iter() {
            let mut material = self.model.material(id)?.clone();
            material.apply_tracks(&weights);
            if let Some(&color) = self.colors().and_then(|colors| colors.materials.get(id)) {
                material.base_color = color;
            }
            builder.add_material(name, material)?;
        }
        for (_, name) in self.model.parts().iter() {
            builder.add_part(name);
        }

        let hidden = self.hidden_in_pose();
        for (batch, Deformed { positions, normals, tangents }) in self.model.batches().zip(deformed) {
            let mut posed = Mesh {
                positions,
                normals,
                tangents,
                influences: Influences::default(),
                morphs: Vec::new(),
                ..batch.mesh.clone()
            };
            for target in &batch.mesh.morphs {
                morph_colors_and_uvs(&mut posed, target, weights[target.channel.index()]);
            }
            let mut selector = Selector::new(&posed);
            for (section, indices) in batch.section_indices() {
                if hidden.contains(section) {
                    continue;
                }
                let mut mesh = selector.select(indices.to_vec(), posed.topology).mesh;
                let is_mirrored = section.main_bone_matrix(&palette).matrix3.determinant() < 0.0;
                if is_mirrored {
                    mesh.indices.reverse();
                }
                builder.add_mesh(section.part, Binding::Static, section.material, mesh)?;
            }
        }
        Ok(builder.build())
    }
}

/// A joint's matrix, made to take another space than its own.
#[inline]
pub(super) fn framed(joint: Affine3A, frame: Mat3A) -> Affine3A {
    Affine3A { matrix3: joint.matrix3 * frame, ..joint }
}

/// Room for a queried pose that instances use in turn, so that they need not each keep one.
#[derive(Default)]
pub(crate) struct SharedPose {
    /// The instance that `pose` is of, and the version of its pose.
    owner: Option<(InstanceId, u64)>,
    pose: LazyPose,
}

impl SharedPose {
    pub fn joint_in_model(&mut self, instance: &Instance, joint: JointId) -> Affine3A {
        let rig = instance.model.rig();
        let owner = Some((instance.id, instance.pose_version));
        if self.owner != owner {
            self.owner = owner;
            self.pose.restart(rig.skeleton);
        }
        self.pose.joint(&rig, instance.pose_source(), joint)
    }
}

fn morph_colors_and_uvs(mesh: &mut Mesh, target: &MorphTarget, weight: f32) {
    for (&vertex, &offset) in target.vertices.iter().zip(&target.colors) {
        if let Some(color) = mesh.colors.get_mut(vertex as usize) {
            *color += offset * weight;
        }
    }
    for (uvs, offsets) in mesh.uvs.iter_mut().zip(&target.uvs) {
        for (&vertex, &offset) in target.vertices.iter().zip(offsets) {
            if let Some(uv) = uvs.get_mut(vertex as usize) {
                *uv += offset * weight;
            }
        }
    }
}

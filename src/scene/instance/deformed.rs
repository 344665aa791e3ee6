//! An instance under the software deformer.

use super::extras::{Extras, Snapshot};
use super::state::Instance;
use crate::deform::{Deformed, Ray, RayTarget, SoftwareEffect, TriangleHit, deform_model};
use crate::error::Result;
use crate::mesh::Normals;
use crate::model::HiddenMeshes;
use crate::pose::PoseSource;

impl Instance {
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
}

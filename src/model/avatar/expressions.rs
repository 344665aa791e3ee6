//! A model's expressions.

use super::expression::{ColorTarget, Expression, UvTarget};
use crate::error::{At, Result, ensure};
use crate::handle::{MaterialId, MorphId};
use crate::model::asset::Asset;
use crate::model::material::TrackGroup;
use crate::model::prepared::Model;
use crate::pose::{Bind, ExpressionRig};

const PREFIX: &str = "expression.";

/// The name of the blend shape that holds an expression's weight.
pub(crate) fn weight_name(expression: &str) -> String {
    format!("{PREFIX}{expression}")
}

impl Model {
    /// The names of the expressions. Each comes with the blend shape that holds its weight, `expression.NAME`, through
    /// which clips can drive it.
    pub fn expressions(&self) -> impl ExactSizeIterator<Item = (MorphId, &str)> {
        self.asset().drivers.expressions.iter().map(|expression| {
            let name = self.morphs().name(expression.weight).unwrap_or_default();
            (expression.weight, &name[PREFIX.len()..])
        })
    }

    /// This model with further expressions. One whose name is taken replaces the old one.
    pub fn with_expressions(&self, expressions: &[Expression]) -> Result<Self> {
        let mut asset = self.asset().clone();
        for expression in expressions {
            asset.add_expression(expression).at(format_args!("expression {:?}", expression.name))?;
        }
        asset.renew_gaze()?;
        Ok(Self::new(asset))
    }
}

impl Asset {
    pub(crate) fn add_expression(&mut self, expression: &Expression) -> Result<()> {
        let mut binds = Vec::new();
        for &(morph, value) in &expression.morphs {
            ensure!(
                !self.skeleton.morphs.name(morph)?.starts_with(PREFIX),
                "it cannot drive another expression"
            );
            binds.push(Bind { morph, value, replaces_rest: false });
        }
        for &ColorTarget { material, which, color } in &expression.colors {
            let group = which.group();
            let count = if group == TrackGroup::BaseColor { 4 } else { 3 };
            let first = self.material_tracks(material, group)?;
            binds.extend(consecutive_binds(first, &color.to_array()[..count], true));
        }
        for &UvTarget { material, offset, scale } in &expression.uv_transforms {
            let first = self.material_tracks(material, TrackGroup::UvTarget)?;
            binds.extend(consecutive_binds(first, &[offset.x, offset.y, scale.x, scale.y, 1.0], false));
        }
        ensure!(binds.iter().all(|bind| bind.value.is_finite()), "it has a number that is not finite");

        let name = weight_name(&expression.name);
        if let Some(replaced) = self.skeleton.morphs.get(&name) {
            self.drivers.expressions.retain(|old| old.weight != replaced);
        }
        let weight = self.skeleton.find_or_add_morph(&name);
        self.drivers.expressions.push(ExpressionRig { weight, rules: expression.rules, binds });
        Ok(())
    }

    /// The first of the blend shapes that drive a group of a material's numbers. They are added if need be.
    fn material_tracks(&mut self, id: MaterialId, group: TrackGroup) -> Result<MorphId> {
        let owner = self.material_names.name(id)?;
        let material = &mut self.materials[id.index()];
        if let Some(first) = material.tracks.first(group) {
            return Ok(first);
        }

        let first = MorphId(self.skeleton.morphs.len() as u32);
        for (name, rest) in group.morph_names(owner).zip(material.numbers(group)) {
            self.skeleton.add_morph(&name, rest);
        }
        material.tracks.set(group, first);
        self.drop_texture_arrays_of(id);
        Ok(first)
    }
}

fn consecutive_binds(first: MorphId, values: &[f32], replaces_rest: bool) -> impl Iterator<Item = Bind> {
    values.iter().zip(first.0..).map(move |(&value, index)| Bind {
        morph: MorphId(index),
        value,
        replaces_rest,
    })
}

//! Compiles feature points into sparse blend shapes, so that they need no path of their own.

use super::definition::{FaceDefinition, FeaturePoint, Region};
use super::faps::{AU, FapAnimation, Faps, displacement};
use crate::anim::{ClipBuilder, Interpolation};
use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::handle::{JointId, MorphId, PartId};
use crate::model::edit::vertices::Offsets;
use crate::model::prepared::Model;
use glam::{Affine3A, EulerRot, Quat, Vec3};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The FAP value at which a shape has weight 1, and so at which its normals are exact.
const FULL_SHAPE: f32 = 128.0;

/// What FAPs drive in a model.
#[derive(Clone, Default)]
pub(crate) struct FaceRig {
    shapes: Vec<(u8, MorphId)>,
    visemes: [Option<MorphId>; 14],
    expressions: [Option<MorphId>; 6],
    /// The head and the eyes, each with its model-space rotation at rest.
    joints: [Option<(JointId, Quat)>; 3],
}

impl FaceRig {
    pub fn weights(&self, faps: &Faps) -> impl Iterator<Item = (MorphId, f32)> {
        fn selected(
            morphs: &[Option<MorphId>],
            chosen: [(u8, f32); 2],
        ) -> impl Iterator<Item = (MorphId, f32)> {
            let weight = move |number: u8| {
                chosen.iter().filter(|choice| choice.0 == number).map(|choice| choice.1).sum()
            };
            morphs.iter().zip(1..).filter_map(move |(morph, number)| Some(((*morph)?, weight(number))))
        }
        let shapes =
            self.shapes.iter().map(|&(fap, morph)| (morph, faps.values[usize::from(fap)] / FULL_SHAPE));
        shapes
            .chain(selected(&self.visemes, faps.visemes))
            .chain(selected(&self.expressions, faps.expressions))
    }

    /// Rotations in each joint's own space.
    pub fn turns(&self, faps: &Faps) -> impl Iterator<Item = (JointId, Quat)> {
        // Yaw to the left, pitch down and roll to the right; FAP 0 is always 0.
        let numbers = [[49, 48, 50], [23, 25, 0], [24, 26, 0]];
        self.joints.iter().zip(numbers).filter_map(|(joint, numbers)| {
            let ((joint, rest), [yaw, pitch, roll]) = ((*joint)?, numbers.map(|fap| faps.values[fap] * AU));
            Some((joint, rest.inverse() * Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll) * rest))
        })
    }
}

impl Model {
    /// This model with a face that [`Instance::set_faps`](crate::Instance::set_faps) drives. Each FAP that
    /// moves vertices becomes a blend shape named `FAP 3` and so on.
    pub fn with_face(&self, face: &FaceDefinition) -> Result<Self> {
        let (mut asset, mut shapes) = (self.asset().clone(), BTreeMap::<u8, Offsets>::new());
        let palette = asset.rest_palette();
        for point in &face.points {
            self.spread(face, point, &palette, &mut shapes)?;
        }
        let mut rig = FaceRig {
            shapes: shapes
                .keys()
                .map(|&fap| (fap, asset.skeleton.add_morph(&format!("FAP {fap}"), 0.0)))
                .collect(),
            visemes: face.visemes.each_ref().map(|name| self.morphs().get(name)),
            expressions: face.expressions.each_ref().map(|name| self.morphs().get(name)),
            joints: [None; 3],
        };
        self.add_targets(&mut asset, rig.shapes.iter().map(|&(_, morph)| morph).zip(shapes.into_values()));
        let (joints, rest) = (super::joints::bind(&mut asset, face)?, asset.skeleton.rest_in_model_space());
        let rotation = |joint: JointId| crate::Transform::decompose(rest[joint.index()].into()).0.rotation;
        rig.joints = joints.map(|joint| joint.map(|joint| (joint, rotation(joint))));
        asset.face = Some(rig);
        Ok(Self::new(asset))
    }

    /// This model, which must [have a face](Self::with_face), with FAP frames as one more clip.
    pub fn with_fap_clip(&self, name: &str, animation: &FapAnimation) -> Result<Self> {
        let (rig, mut asset) = (self.face()?, self.asset().clone());
        let (mut weights, mut turns) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for (frame, (_, faps)) in animation.frames.iter().enumerate() {
            rig.weights(faps)
                .for_each(|(morph, weight)| put(weights.entry(morph).or_default(), frame, weight));
            for (joint, turn) in rig.turns(faps) {
                put(
                    turns.entry(joint).or_default(),
                    frame,
                    asset.skeleton.rest.joints[joint.index()].rotation * turn,
                );
            }
        }
        let (mut clip, times) =
            (ClipBuilder::new(), Vec::from_iter(animation.frames.iter().map(|frame| frame.0)));
        weights
            .iter()
            .for_each(|(&morph, keys)| _ = clip.add_morph_weight(morph, Interpolation::Linear, &times, keys));
        turns
            .iter()
            .for_each(|(&joint, keys)| _ = clip.add_rotation(joint, Interpolation::Linear, &times, keys));
        asset.clips.push(Arc::new(clip.bake(&asset.skeleton)?));
        asset.clip_names.push(name);
        Ok(Self::new(asset))
    }

    pub(crate) fn face(&self) -> Result<&FaceRig> {
        self.asset()
            .face
            .as_ref()
            .ok_or_else(|| Error::invalid("the model has no face: see `Model::with_face`"))
    }

    /// Adds a feature point's displacements to the shape of each FAP that influences it.
    fn spread(
        &self,
        face: &FaceDefinition,
        point: &FeaturePoint,
        palette: &[Affine3A],
        shapes: &mut BTreeMap<u8, Offsets>,
    ) -> Result<()> {
        let place = |origin: &Option<String>| {
            format!(
                "{}feature point {:?}",
                origin.as_ref().map_or(String::new(), |origin| format!("{origin}: ")),
                point.name
            )
        };
        let (part, to_model, region, from_control) = self.region(point, palette).at(place(&point.origin))?;
        let to_mesh = to_model.matrix3.inverse();
        for influence in &point.influences {
            let mut add = || {
                let (name, fap, known) = (&influence.calculator, influence.fap, face.calculators.keys());
                let unknown = || {
                    Error::new(
                        ErrorKind::NotFound,
                        format_args!("no calculator is named {name:?}; there are {known:?}"),
                    )
                };
                let factors = face.calculators.get(name).ok_or_else(unknown)?.factors(&from_control);
                ensure!(
                    (3..=68).contains(&fap) && factors.len() == region.len(),
                    "it needs a FAP from 3 to 68, and a factor for each vertex"
                );
                for ((&vertex, &relative), factor) in region.iter().zip(&from_control).zip(factors) {
                    let offset = to_mesh
                        * displacement(fap, &face.units, relative)
                        * (FULL_SHAPE * influence.weight * factor);
                    ensure!(offset.is_finite(), "the displacement of vertex {vertex} is not finite");
                    (offset != Vec3::ZERO)
                        .then(|| shapes.entry(fap).or_default().push((part, vertex, offset)));
                }
                Ok(())
            };
            add().at(place(&influence.origin))?;
        }
        Ok(())
    }

    /// A point's part, that part's place at rest, and the region's distinct vertices with where each
    /// lies from the control vertex in model space.
    fn region(
        &self,
        point: &FeaturePoint,
        palette: &[Affine3A],
    ) -> Result<(PartId, Affine3A, Vec<u32>, Vec<Vec3>)> {
        let (asset, part) = (self.asset(), self.parts().find(&point.part)?);
        let (source, mut sections) =
            (&asset.parts[part.index()], self.batches().flat_map(|batch| &batch.sections));
        let section = sections.find(|section| section.part == part);
        let to_model = section.map_or(Affine3A::IDENTITY, |section| section.placement(palette));
        ensure!(
            !matches!(point.region, Region::Radius(radius) if radius < 0.0 || radius.is_nan()),
            "its radius must be 0 or more"
        );
        let count = source.positions.len() as u32;
        let listed = if let Region::Listed(vertices) = &point.region { &vertices[..] } else { &[] };
        for vertex in listed.iter().chain([&point.control]) {
            ensure!(*vertex < count, "there is no vertex {vertex}: part {:?} has {count}", point.part);
        }
        let relative = |vertex: u32| {
            to_model.transform_vector3(
                source.positions[vertex as usize] - source.positions[point.control as usize],
            )
        };
        let mut region: Vec<u32> = match point.region {
            Region::Radius(radius) => {
                (0..count).filter(|&vertex| relative(vertex).length() <= radius).collect()
            }
            Region::Listed(_) => listed.to_vec(),
        };
        region.iter_mut().for_each(|vertex| *vertex = source.twins[*vertex as usize]);
        region.sort_unstable();
        region.dedup();
        let from_control = region.iter().copied().map(relative).collect();
        Ok((part, to_model, region, from_control))
    }
}

/// Sets the key of `frame`, the last so far. Two roles may name one joint or shape; the later wins.
fn put<T>(keys: &mut Vec<T>, frame: usize, key: T) {
    keys.truncate(frame);
    keys.push(key);
}

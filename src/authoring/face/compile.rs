//! Compiles feature points into sparse blend shapes, so that they need no drawing code of their own.

use super::definition::{
    FaceBinding, FaceDefinition, FapInfluence, FeaturePoint, InfluenceCalculator, Region,
};
use crate::anim::{Bone, Transform};
use crate::authoring::vertices::VertexOffset;
use crate::bounds::Aabb;
use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::handle::{JointId, PartId};
use crate::mesh::Section;
use crate::model::{
    Asset, FAP_AT_FULL_WEIGHT, FaceRig, FapJoint, FapShape, LOW_LEVEL_FAPS, Model, RotationFaps, displacement,
};
use glam::{Affine3A, Mat3A, Vec3};
use std::collections::BTreeMap;
use std::sync::Arc;

impl Model {
    /// This model with a face that [`Instance::set_faps`](crate::Instance::set_faps) drives. Each FAP that
    /// moves vertices becomes a blend shape named `FAP 3` and so on.
    pub fn with_face(&self, face: &FaceDefinition) -> Result<Self> {
        let mut asset = self.asset().clone();

        let mut shapes = Vec::new();
        let mut targets = Vec::new();
        for (fap, offsets) in offsets_by_fap(self.asset(), face)? {
            let morph = asset.skeleton.add_morph(&format!("FAP {fap}"), 0.0);
            shapes.push(FapShape { fap, channel: asset.skeleton.channels.of_shape(morph) });
            targets.push((morph, offsets));
        }
        self.add_targets(&mut asset, targets);

        let joints = bind_head_and_eyes(&mut asset, face)?;
        let channels = &asset.skeleton.channels;
        let named = |name: &String| {
            self.morphs().all_named(name).iter().map(|&morph| channels.of_shape(morph)).collect()
        };
        let visemes = face.visemes.each_ref().map(named);
        let expressions = face.expressions.each_ref().map(named);

        asset.face = Some(FaceRig { shapes, visemes, expressions, joints, mixes: Vec::new() });
        Ok(Self::new(asset))
    }
}

/// A feature point's region, looked up in a model.
struct ResolvedRegion {
    part: PartId,
    /// Takes an offset in model space to the space of the part's vertices.
    model_to_mesh: Mat3A,
    /// Source vertices, sorted, with only one from each set that is welded together.
    vertices: Vec<u32>,
    /// Where each of the vertices lies relative to the control vertex, in model space.
    from_control: Vec<Vec3>,
}

/// For each FAP that moves any vertex, the offsets of its blend shape.
fn offsets_by_fap(asset: &Asset, face: &FaceDefinition) -> Result<BTreeMap<u8, Vec<VertexOffset>>> {
    let rest_palette = asset.rest_palette();

    let mut shapes = BTreeMap::new();
    for point in &face.points {
        let region =
            resolve_region(asset, point, &rest_palette).at(location(point, point.origin.as_deref()))?;
        for influence in &point.influences {
            add_influence(&mut shapes, face, &region, influence)
                .at(location(point, influence.origin.as_deref()))?;
        }
    }
    Ok(shapes)
}

fn resolve_region(asset: &Asset, point: &FeaturePoint, rest_palette: &[Affine3A]) -> Result<ResolvedRegion> {
    let part = asset.part_names.find(&point.part)?;
    let source = &asset.parts[part.index()];
    let vertex_count = source.positions.len() as u32;
    validate_region(point, vertex_count)?;

    let mesh_to_model = part_to_model(asset, part, rest_palette);
    let control = source.positions[point.control as usize];
    let offset_of =
        |vertex: u32| mesh_to_model.transform_vector3(source.positions[vertex as usize] - control);

    let mut vertices: Vec<u32> = match &point.region {
        Region::Listed(listed) => listed.clone(),
        Region::Radius(radius) => {
            (0..vertex_count).filter(|&vertex| offset_of(vertex).length() <= *radius).collect()
        }
    };

    // Welded vertices are one vertex in the batches, which must not be moved twice.
    for vertex in &mut vertices {
        *vertex = source.weld_map[*vertex as usize];
    }
    vertices.sort_unstable();
    vertices.dedup();

    let from_control = vertices.iter().copied().map(offset_of).collect();
    Ok(ResolvedRegion { part, model_to_mesh: mesh_to_model.matrix3.inverse(), vertices, from_control })
}

/// Checks a point's region and control vertex against a part with `vertex_count` source vertices.
fn validate_region(point: &FeaturePoint, vertex_count: u32) -> Result<()> {
    let validate_vertex = |vertex: u32| {
        ensure!(
            vertex < vertex_count,
            "there is no vertex {vertex}: part {:?} has {vertex_count}",
            point.part
        );
        Ok(())
    };

    match &point.region {
        Region::Radius(radius) => {
            ensure!(*radius >= 0.0, "its radius must be 0 or more");
        }
        Region::Listed(vertices) => {
            for &vertex in vertices {
                validate_vertex(vertex)?;
            }
        }
    }
    validate_vertex(point.control)
}

/// Where the rest pose puts a part, judged by its first section.
fn part_to_model(asset: &Asset, part: PartId, rest_palette: &[Affine3A]) -> Affine3A {
    let mut sections = asset.batches.iter().flat_map(|batch| &batch.sections);
    match sections.find(|section| section.part == part) {
        Some(section) => section.main_bone_matrix(rest_palette),
        None => Affine3A::IDENTITY,
    }
}

/// Adds what one influence does to a region to the shape of that influence's FAP.
fn add_influence(
    shapes: &mut BTreeMap<u8, Vec<VertexOffset>>,
    face: &FaceDefinition,
    region: &ResolvedRegion,
    influence: &FapInfluence,
) -> Result<()> {
    let calculator = find_calculator(face, &influence.calculator)?;
    let factors = calculator.factors(&region.from_control);
    ensure!(
        LOW_LEVEL_FAPS.contains(&influence.fap) && factors.len() == region.vertices.len(),
        "it needs a FAP from 3 to 68, and a factor for each vertex"
    );

    for (index, &vertex) in region.vertices.iter().enumerate() {
        let per_unit = displacement(influence.fap, &face.units, region.from_control[index]);
        let unit_count = FAP_AT_FULL_WEIGHT * influence.weight * factors[index];
        let offset = region.model_to_mesh * per_unit * unit_count;
        ensure!(offset.is_finite(), "the displacement of vertex {vertex} is not finite");

        if offset != Vec3::ZERO {
            shapes.entry(influence.fap).or_default().push(VertexOffset { part: region.part, vertex, offset });
        }
    }
    Ok(())
}

fn find_calculator<'a>(face: &'a FaceDefinition, name: &str) -> Result<&'a dyn InfluenceCalculator> {
    let Some(calculator) = face.calculators.get(name) else {
        let known = face.calculators.keys();
        let cause = format!("no calculator is named {name:?}; there are {known:?}");
        return Err(Error::new(ErrorKind::NotFound, cause));
    };
    Ok(calculator.as_ref())
}

/// Names a feature point in a message, after the file and line at fault if those are known.
fn location(point: &FeaturePoint, origin: Option<&str>) -> String {
    match origin {
        Some(origin) => format!("{origin}: feature point {:?}", point.name),
        None => format!("feature point {:?}", point.name),
    }
}

/// The joints that FAPs rotate: those of the head, the left eye and the right eye that are bound.
fn bind_head_and_eyes(asset: &mut Asset, face: &FaceDefinition) -> Result<Vec<FapJoint>> {
    let mut binder = JointBinder::new(asset);
    let head = match &face.head {
        FaceBinding::Default => binder.default_head(),
        binding => binder.bind(binding, &NewJointPlan::HEAD)?,
    };
    let [left_binding, right_binding] = &face.eyes;
    let [left_pivot, right_pivot] = face.eye_pivots;
    let left_eye =
        binder.bind(left_binding, &NewJointPlan { name: "left eye", parent: head, pivot: left_pivot })?;
    let right_eye =
        binder.bind(right_binding, &NewJointPlan { name: "right eye", parent: head, pivot: right_pivot })?;

    let rest_joints = asset.skeleton.rest_in_model_space();
    let fap_joint = |joint: JointId, driven_by: RotationFaps| {
        let rest = Transform::decompose(rest_joints[joint.index()].into()).outer;
        FapJoint { joint, rest_rotation: rest.rotation, driven_by }
    };
    let joints = [
        head.map(|joint| fap_joint(joint, RotationFaps::HEAD)),
        left_eye.map(|joint| fap_joint(joint, RotationFaps::LEFT_EYE)),
        right_eye.map(|joint| fap_joint(joint, RotationFaps::RIGHT_EYE)),
    ];
    Ok(joints.into_iter().flatten().collect())
}

/// Finds joints in an asset, and adds new ones to it.
struct JointBinder<'a> {
    asset: &'a mut Asset,
    /// The batches that had no bones at the start, so that an eye can still take a mesh from a new head.
    static_batches: Vec<usize>,
}

/// Some sections of one batch.
struct BatchSections {
    batch: usize,
    sections: Vec<usize>,
}

/// What a joint is to be like, if one has to be made.
struct NewJointPlan {
    name: &'static str,
    parent: Option<JointId>,
    /// In model space. Without it, the joint lies in the middle of its meshes.
    pivot: Option<Vec3>,
}

impl NewJointPlan {
    const HEAD: Self = Self { name: "head", parent: None, pivot: None };
}

struct NewJoint {
    joint: JointId,
    bone: u32,
}

impl<'a> JointBinder<'a> {
    fn new(asset: &'a mut Asset) -> Self {
        let is_static = |&batch: &usize| asset.batches[batch].mesh.influences.is_empty();
        let static_batches = (0..asset.batches.len()).filter(is_static).collect();
        Self { asset, static_batches }
    }

    /// The joint named `head` or `Head`, or else a new one that moves all static meshes, if there are any.
    fn default_head(&mut self) -> Option<JointId> {
        let joints = &self.asset.skeleton.joints;
        if let Some(head) = joints.get("head").or_else(|| joints.get("Head")) {
            return Some(head);
        }

        let all_sections = self.static_sections(|_| true);
        self.add_joint_for_sections(&NewJointPlan::HEAD, &all_sections)
    }

    /// The joint that a binding asks for, or `None` for the default.
    fn bind(&mut self, binding: &FaceBinding, plan: &NewJointPlan) -> Result<Option<JointId>> {
        let joint = match binding {
            FaceBinding::Default => return Ok(None),
            FaceBinding::Joint(joint) => self.asset.skeleton.joints.find(joint)?,
            FaceBinding::Meshes(mesh_names) => {
                self.add_joint_for_meshes(plan, mesh_names).at(format_args!("the {}", plan.name))?
            }
        };
        Ok(Some(joint))
    }

    /// Adds a joint that moves the static meshes whose part or material has one of `mesh_names`.
    fn add_joint_for_meshes(&mut self, plan: &NewJointPlan, mesh_names: &[String]) -> Result<JointId> {
        let Asset { part_names, material_names, .. } = &*self.asset;
        for mesh_name in mesh_names {
            if part_names.get(mesh_name).is_none() && material_names.get(mesh_name).is_none() {
                let cause = format!("no part or material is named {mesh_name:?}");
                return Err(Error::new(ErrorKind::NotFound, cause));
            }
        }

        let is_listed = |name: &str| mesh_names.iter().any(|listed| listed == name);
        let sections = self.static_sections(|section| {
            part_names.name(section.part).is_ok_and(is_listed)
                || material_names.name(section.material).is_ok_and(is_listed)
        });

        let joint = self.add_joint_for_sections(plan, &sections);
        joint.ok_or_else(|| {
            let cause = format!("no static mesh has a part or material among {mesh_names:?}");
            Error::new(ErrorKind::NotFound, cause)
        })
    }

    /// The wanted sections of each static batch that has any.
    fn static_sections(&self, is_wanted: impl Fn(&Section) -> bool) -> Vec<BatchSections> {
        let mut found = Vec::new();
        for &batch in &self.static_batches {
            let all = &self.asset.batches[batch].sections;
            let sections: Vec<usize> = (0..all.len()).filter(|&section| is_wanted(&all[section])).collect();
            if !sections.is_empty() {
                found.push(BatchSections { batch, sections });
            }
        }
        found
    }

    /// Adds a joint for some sections, and binds them to it. `None` if they have no vertices.
    fn add_joint_for_sections(
        &mut self,
        plan: &NewJointPlan,
        selection: &[BatchSections],
    ) -> Option<JointId> {
        let bounds = self.bounds_of(selection);
        if bounds.is_empty() {
            return None;
        }

        let moving = self.add_joint_at(plan.name, plan.parent, plan.pivot.unwrap_or(bounds.center()));
        // Other sections of these batches need a bone too, and it must stay where it is.
        let fixed = self.add_joint_at("", None, bounds.center());

        for BatchSections { batch, sections } in selection {
            let batch = Arc::make_mut(&mut self.asset.batches[*batch]);
            batch.bind_sections(sections.iter().copied(), moving.bone, fixed.bone);
        }
        Some(moving.joint)
    }

    fn bounds_of(&self, selection: &[BatchSections]) -> Aabb {
        let positions = selection.iter().flat_map(|BatchSections { batch, sections }| {
            let batch = &self.asset.batches[*batch];
            sections.iter().flat_map(|&section| &batch.positions()[batch.sections[section].vertices.clone()])
        });
        Aabb::from_points(positions.copied())
    }

    /// Adds a joint at a position in model space, with a bone that moves nothing while the joint rests.
    fn add_joint_at(&mut self, name: &str, parent: Option<JointId>, position: Vec3) -> NewJoint {
        let Asset { skeleton, bones, .. } = &mut *self.asset;
        let parent_to_model = match parent {
            Some(parent) => skeleton.rest_in_model_space()[parent.index()],
            None => Affine3A::IDENTITY,
        };
        let rest = Transform::from_translation(parent_to_model.inverse().transform_point3(position));
        let joint = skeleton.add_joint(name, parent, rest);

        let bone = bones.len() as u32;
        let joint_to_model = parent_to_model * rest.to_affine();
        bones.push(Bone { joint, inverse_bind: joint_to_model.inverse() });
        NewJoint { joint, bone }
    }
}

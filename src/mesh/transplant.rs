//! Moves a batch into another model, with no welding or ordering done again.

use super::batch::Batch;
use super::mesh::Mesh;
use crate::handle::{ChannelId, JointId, MaterialId, PartId};
use foldhash::HashMap;
use glam::{Affine3A, Mat3A, Vec3};

/// What the things that a batch refers to are called in its new model. Slices are indexed by the old handles.
pub(crate) struct NewNumbers<'a> {
    /// The one part that all its sections join.
    pub part: PartId,
    /// For each old part, and each old joint, the new joint whose visibility it shares.
    pub part_switches: &'a [Option<JointId>],
    pub joint_switches: &'a [Option<JointId>],
    pub source_starts: &'a [SourceStart],
    /// They keep their order.
    pub materials: &'a [MaterialId],
    pub channels: &'a [ChannelId],
    pub bones: &'a HashMap<u32, u32>,
}

/// Where the source vertices and polygons of an old part begin in the new one.
pub(crate) struct SourceStart {
    pub vertex: u32,
    pub polygon: u32,
}

impl Batch {
    /// `transform` must not mirror.
    pub(crate) fn transplanted(&self, transform: &Affine3A, new: &NewNumbers) -> Self {
        let mut batch = self.clone();
        for material in &mut batch.materials {
            *material = new.materials[material.index()];
        }

        let mesh = batch.edit();
        transform_mesh(mesh, transform);
        for target in &mut mesh.morphs {
            target.channel = new.channels[target.channel.index()];
        }
        for influence in &mut mesh.influences.lists.items {
            influence.bone = new.bones[&influence.bone];
        }
        batch.choose_skin_form();

        let corners = self.topology().corners();
        for (section, &[start, end]) in batch.sections.iter_mut().zip(self.section_starts.array_windows()) {
            let source_start = &new.source_starts[section.part.index()];
            for vertex in &mut batch.source_vertices[section.vertices.clone()] {
                *vertex += source_start.vertex;
            }
            for polygon in &mut batch.source_polygons[start / corners..end / corners] {
                *polygon += source_start.polygon;
            }
            section.switch = section
                .switch
                .map_or(new.part_switches[section.part.index()], |joint| new.joint_switches[joint.index()]);
            section.part = new.part;
            section.material = new.materials[section.material.index()];
            section.main_bone = section.main_bone.and_then(|bone| new.bones.get(&bone).copied());
            section.center = transform.transform_point3(section.center);
        }
        batch
    }
}

fn transform_mesh(mesh: &mut Mesh, transform: &Affine3A) {
    // Without their scale, these keep the offsets of blend shapes in proportion to unit directions.
    let unscaled = |matrix: Mat3A| matrix / matrix.determinant().cbrt();
    let for_tangents = unscaled(transform.matrix3);
    let for_normals = for_tangents.inverse().transpose();
    let apply = |matrix: &Mat3A, vectors: &mut [Vec3]| {
        for vector in vectors {
            *vector = matrix * *vector;
        }
    };

    for position in &mut mesh.positions {
        *position = transform.transform_point3(*position);
    }
    for normal in &mut mesh.normals {
        *normal = (for_normals * *normal).normalize_or(Vec3::Z);
    }
    for tangent in &mut mesh.tangents {
        *tangent = (for_tangents * tangent.truncate()).normalize_or(Vec3::X).extend(tangent.w);
    }
    for target in &mut mesh.morphs {
        apply(&transform.matrix3, &mut target.positions);
        apply(&for_normals, &mut target.normals);
        apply(&for_tangents, &mut target.tangents);
    }
}

//! The lines and triangles that show a rig's insides.

use super::Instance;
use crate::mesh::area_normal;
use crate::{Aabb, JointId, Normals, Result};
use glam::{Affine3A, Vec3, Vec4};

/// A picture of what rigl knows, for [`Frame::draw_overlay`](crate::Frame::draw_overlay).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlay {
    /// A line from each joint to its parent, over everything.
    Skeleton,
    /// The box around what each joint moves, over everything.
    JointBoxes,
    /// The posed culling box.
    Bounds,
    /// A line along each vertex's normal.
    Normals,
    /// One joint's weights, from blue at 0 through green to red at 1.
    Weights(JointId),
    /// A colour for each batch of a model.
    Batches,
    /// A colour for each level of detail.
    Lod,
}

/// A world-space position and a colour.
pub(crate) type SketchVertex = [Vec4; 2];

impl Instance {
    /// Adds the vertices of an overlay's lines, or for weights of its triangles.
    pub(crate) fn sketch(
        &mut self,
        overlay: Overlay,
        normals: Normals,
        out: &mut Vec<SketchVertex>,
    ) -> Result<()> {
        let (model, world, bounds) = (self.model.clone(), self.world, self.bounds());
        let mut add = |at: Vec3, color: [f32; 3]| {
            out.push([world.transform_point3(at).extend(1.0), Vec3::from(color).extend(1.0)])
        };
        match overlay {
            Overlay::Skeleton => {
                let joints = &self.pose_now().joints;
                for (joint, parent) in joints
                    .iter()
                    .zip(&model.asset().skeleton.parents)
                    .filter_map(|(joint, parent)| Some((joint, (*parent)?)))
                {
                    add(joints[parent.index()].translation.into(), [1.0, 1.0, 0.2]);
                    add(joint.translation.into(), [0.2, 1.0, 1.0]);
                }
            }
            Overlay::JointBoxes => {
                let posed = self.pose_now();
                posed
                    .boxes
                    .iter()
                    .zip(&posed.palette)
                    .flat_map(|(&bounds, &bone)| edges(bounds, bone))
                    .for_each(|at| add(at, [0.3, 1.0, 0.4]));
            }
            Overlay::Bounds => edges(bounds, Affine3A::IDENTITY).for_each(|at| add(at, [1.0, 0.3, 1.0])),
            Overlay::Normals => {
                for (&at, &normal) in self
                    .deformed_with(normals)?
                    .iter()
                    .flat_map(|batch| batch.positions.iter().zip(&batch.normals))
                {
                    [at, at + normal * 0.015 * bounds.diagonal()]
                        .into_iter()
                        .for_each(|end| add(end, (normal * 0.5 + 0.5).into()));
                }
            }
            Overlay::Weights(joint) => {
                for (batch, deformed) in model.batches().zip(self.deformed_with(normals)?) {
                    for &triangle in batch.mesh.triangles() {
                        let flat = area_normal(&deformed.positions, triangle).normalize_or_zero();
                        for vertex in triangle.map(|vertex| vertex as usize) {
                            let is_own =
                                |pair: &&(u32, f32)| model.asset().bones[pair.0 as usize].joint == joint;
                            let weight = batch
                                .mesh
                                .influences
                                .of(vertex)
                                .iter()
                                .filter(is_own)
                                .map(|pair| pair.1)
                                .sum();
                            add(
                                deformed.positions[vertex],
                                heat(weight, *deformed.normals.get(vertex).unwrap_or(&flat)),
                            );
                        }
                    }
                }
            }
            Overlay::Batches | Overlay::Lod => {}
        }
        Ok(())
    }
}

/// A weight's colour, darker where the surface turns sideways, so that limbs stay apart.
fn heat(weight: f32, normal: Vec3) -> [f32; 3] {
    let (warmth, light) = (2.0 * weight - 1.0, 0.35 + 0.65 * normal.z.abs());
    [warmth.max(0.0), 1.0 - warmth.abs(), (-warmth).max(0.0)].map(|channel| channel * light)
}

/// Both ends of a box's twelve edges.
fn edges(bounds: Aabb, transform: Affine3A) -> impl Iterator<Item = Vec3> {
    let corner = move |bits: usize| {
        Vec3::from(std::array::from_fn(|axis| [bounds.min, bounds.max][bits >> axis & 1][axis]))
    };
    let pairs =
        (0..if bounds.is_empty() { 0 } else { 8 }).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit]));
    pairs.filter(|[from, to]| from != to).flatten().map(move |bits| transform.transform_point3(corner(bits)))
}

//! The lines and triangles that show a rig's insides.

use crate::bounds::{Aabb, stretch};
use crate::deform::Deformed;
use crate::error::Result;
use crate::handle::JointId;
use crate::mesh::{Normals, Section, Topology, area_normal};
use crate::scene::Instance;
use glam::{Affine3A, Vec3, Vec4};

/// A picture of what rigl knows, for [`Frame::draw_overlay`](crate::Frame::draw_overlay).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlay {
    /// A bone to each joint from its parent, over everything.
    Skeleton,
    /// The box around what each joint moves, over everything.
    JointBoxes,
    /// The posed culling box.
    Bounds,
    /// A line along each vertex's normal, or each triangle's where the mesh has none.
    Normals,
    /// One joint's weights, from blue at 0 through green to red at 1. Every model in the scene shows
    /// its joint of that index. It covers the full model, so draw the scene with no [`Lod`](crate::Lod).
    Weights(JointId),
    /// A colour for each batch of a model.
    Batches,
    /// A colour for each level of detail.
    Lod,
}

/// A world-space position and a colour.
pub(crate) type SketchVertex = [Vec4; 2];

/// The lines and triangles of an overlay.
pub(crate) struct Sketch<'a> {
    pub triangles: &'a mut Vec<SketchVertex>,
    /// Drawn after the triangles.
    pub lines: &'a mut Vec<SketchVertex>,
    /// The world-space direction towards the eye.
    pub backward: Vec3,
    pub normals: Normals,
}

impl Sketch<'_> {
    pub fn add(&mut self, instance: &mut Instance, overlay: Overlay) -> Result<()> {
        let (model, world, bounds) = (instance.model.clone(), instance.world, instance.bounds());
        match overlay {
            Overlay::Skeleton => {
                let (joints, width) =
                    (&instance.pose_now().joints, 0.006 * stretch(&world) * bounds.diagonal());
                let place = |joint: &Affine3A| world.transform_point3(joint.translation.into());
                let parents = joints.iter().zip(&model.asset().skeleton.parents);
                let bones = parents
                    .filter_map(|(joint, parent)| Some([place(&joints[(*parent)?.index()]), place(joint)]));
                // All outlines first, so that none cuts across a neighbour. The line keeps a far bone in
                // sight.
                bones.clone().for_each(|ends| self.kite(ends, [width, width / 2.0], [[0.0; 3]; 2]));
                for ends in bones {
                    let colors = [[1.0, 0.8, 0.1], [0.1, 0.9, 1.0]];
                    self.kite(ends, [width, 0.0], colors);
                    self.lines.extend([0, 1].map(|end| colored(ends[end], colors[end])));
                }
            }
            Overlay::JointBoxes => {
                let posed = instance.pose_now();
                for (&bounds, &bone) in posed.boxes.iter().zip(&posed.palette) {
                    self.lines.extend(edges(bounds, world * bone).map(|at| colored(at, [0.3, 1.0, 0.4])));
                }
            }
            Overlay::Bounds => self.lines.extend(edges(bounds, world).map(|at| colored(at, [1.0, 0.3, 1.0]))),
            Overlay::Normals | Overlay::Weights(_) => {
                let hidden = instance.hidden_parts().to_vec();
                for (batch, deformed) in model.batches().zip(instance.deformed_with(self.normals)?) {
                    for (section, indices) in
                        batch.section_indices().filter(|(section, _)| !hidden.contains(&section.part))
                    {
                        let triangles =
                            if batch.topology() == Topology::Triangles { indices.as_chunks().0 } else { &[] };
                        if let Overlay::Weights(joint) = overlay {
                            let is_own = |bone: u32| model.asset().bones[bone as usize].joint == joint;
                            self.heat_map((deformed, triangles), &world, |vertex| {
                                let influences = batch.mesh.influences.of(vertex).iter();
                                influences.filter(|pair| is_own(pair.0)).map(|pair| pair.1).sum()
                            });
                        } else {
                            self.bristles((deformed, triangles), section, &world, 0.015 * bounds.diagonal());
                        }
                    }
                }
            }
            Overlay::Batches | Overlay::Lod => {}
        }
        Ok(())
    }

    /// A bone that faces the eye, widest near its parent, and grown all round by `margin`.
    fn kite(&mut self, [from, to]: [Vec3; 2], [width, margin]: [f32; 2], colors: [[f32; 3]; 2]) {
        let side = (to - from).cross(self.backward).normalize_or_zero()
            * (width.min(from.distance(to) / 5.0) + margin);
        let (shoulder, overhang) = (from.lerp(to, 0.2), (to - from).normalize_or_zero() * 2.0 * margin);
        for (tip, color) in [(from - overhang, colors[0]), (to + overhang, colors[1])] {
            self.triangles.extend([
                colored(tip, color),
                colored(shoulder + side, colors[0]),
                colored(shoulder - side, colors[0]),
            ]);
        }
    }

    /// A line from each vertex, or from each triangle of a mesh that is shaded flat.
    fn bristles(&mut self, (deformed, triangles): Surface, section: &Section, world: &Affine3A, length: f32) {
        let Deformed { positions, normals, .. } = deformed;
        let of_vertices =
            section.vertices.clone().filter_map(|vertex| Some((positions[vertex], *normals.get(vertex)?)));
        let of_triangles = triangles.iter().filter(|_| normals.is_empty()).map(|&triangle| {
            let middle = triangle.iter().map(|&vertex| positions[vertex as usize]).sum::<Vec3>() / 3.0;
            (middle, area_normal(positions, triangle).normalize_or_zero())
        });
        for (at, normal) in of_vertices.chain(of_triangles) {
            for end in [at, at + normal * length] {
                self.lines.push(colored(world.transform_point3(end), (normal * 0.5 + 0.5).into()));
            }
        }
    }

    /// Darker where the surface turns from the eye, so that limbs stay apart.
    fn heat_map(&mut self, (deformed, triangles): Surface, world: &Affine3A, weight: impl Fn(usize) -> f32) {
        let to_eye = (world.matrix3.inverse() * self.backward).normalize_or_zero();
        for &triangle in triangles {
            let flat = area_normal(&deformed.positions, triangle).normalize_or_zero();
            for vertex in triangle.map(|vertex| vertex as usize) {
                let light = 0.35 + 0.65 * deformed.normals.get(vertex).unwrap_or(&flat).dot(to_eye).abs();
                let heat = 2.0 * weight(vertex) - 1.0;
                let color =
                    [heat.max(0.0), 1.0 - heat.abs(), (-heat).max(0.0)].map(|channel| channel * light);
                self.triangles.push(colored(world.transform_point3(deformed.positions[vertex]), color));
            }
        }
    }
}

fn colored(at: Vec3, color: [f32; 3]) -> SketchVertex {
    [at.extend(1.0), Vec3::from(color).extend(1.0)]
}

/// A batch's posed vertices, and some of its triangles.
type Surface<'a> = (&'a Deformed, &'a [[u32; 3]]);

/// Both ends of a box's twelve edges.
fn edges(bounds: Aabb, transform: Affine3A) -> impl Iterator<Item = Vec3> {
    let corner = move |bits: usize| {
        Vec3::from(std::array::from_fn(|axis| [bounds.min, bounds.max][bits >> axis & 1][axis]))
    };
    let pairs =
        (0..if bounds.is_empty() { 0 } else { 8 }).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit]));
    pairs.filter(|[from, to]| from != to).flatten().map(move |bits| transform.transform_point3(corner(bits)))
}

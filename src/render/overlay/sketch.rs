//! The lines and triangles that show a rig's insides.

use crate::anim::{Bone, Skeleton};
use crate::bounds::{Aabb, stretch};
use crate::deform::Deformed;
use crate::error::Result;
use crate::handle::JointId;
use crate::mesh::{Batch, Normals, Section, Topology, area_normal};
use crate::pose::{PlacedCollider, Solid, SpringChain};
use crate::scene::Instance;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};
use std::f32::consts::TAU;

const PARENT_COLOR: Vec3 = Vec3::new(1.0, 0.8, 0.1);
const CHILD_COLOR: Vec3 = Vec3::new(0.1, 0.9, 1.0);
const JOINT_BOX_COLOR: Vec3 = Vec3::new(0.3, 1.0, 0.4);
const BOUNDS_COLOR: Vec3 = Vec3::new(1.0, 0.3, 1.0);
/// A bone's half width and a normal's length, as shares of the posed box's diagonal.
const BONE_WIDTH: f32 = 0.006;
const NORMAL_LENGTH: f32 = 0.015;
const WIRE_COLOR: Vec3 = Vec3::new(0.0, 0.9, 0.6);
/// The wireframe lies this share of that diagonal nearer to the eye.
const WIRE_LIFT: f32 = 0.001;
const SPRING_COLOR: Vec3 = Vec3::new(1.0, 0.9, 0.1);
const COLLIDER_COLOR: Vec3 = Vec3::new(1.0, 0.3, 1.0);
const INSIDE_COLLIDER_COLOR: Vec3 = Vec3::new(0.2, 0.8, 1.0);
const SEGMENTS_PER_CIRCLE: u32 = 24;
/// A plane is drawn as a disc whose radius is this share of the model's size.
const PLANE_SHARE: f32 = 0.2;

/// A picture of what rigl knows, for [`Frame::draw_overlay`](crate::Frame::draw_overlay).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlay {
    /// A bone to each joint from its parent, over everything. It shows models that have no mesh too.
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
    /// The edges of the triangles, at full detail.
    Wireframe,
    /// A colour for each batch of a model.
    Batches,
    /// A colour for each level of detail.
    Lod,
    /// The springs with their tails' radii, and their colliders, over everything.
    Springs,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SketchVertex {
    /// In world space.
    pub position: Vec4,
    pub color: Vec4,
}

/// The lines and triangles of an overlay.
pub(crate) struct Sketch<'a> {
    pub triangles: &'a mut Vec<SketchVertex>,
    /// Drawn after the triangles.
    pub lines: &'a mut Vec<SketchVertex>,
    /// The world-space direction towards the eye.
    pub backward: Vec3,
    pub normals: Normals,
}

/// A bone in world space.
#[derive(Clone, Copy)]
struct Segment {
    parent: Vec3,
    child: Vec3,
}

/// The posed vertices of a batch, and the triangles of one of its sections.
struct PosedSection<'a> {
    batch: &'a Batch,
    section: &'a Section,
    deformed: &'a Deformed,
    triangles: &'a [[u32; 3]],
}

impl Sketch<'_> {
    pub fn add(&mut self, instance: &mut Instance, overlay: Overlay) -> Result<()> {
        let model = instance.model.clone();
        let world = instance.world;
        let bounds = instance.bounds();
        match overlay {
            Overlay::Skeleton => {
                let joints = &instance.skin_pose().joints;
                // Cameras and lights are lone roots, and may stand far off.
                let parents = &model.asset().skeleton.parents;
                let children = joints.iter().zip(parents).filter(|(_, parent)| parent.is_some());
                let of_joints = || Aabb::from_points(children.map(|(joint, _)| joint.translation.into()));
                let size = if bounds.is_empty() { of_joints().diagonal() } else { bounds.diagonal() };
                self.add_skeleton(
                    &model.asset().skeleton,
                    joints,
                    &world,
                    BONE_WIDTH * stretch(&world) * size,
                );
            }
            Overlay::JointBoxes => {
                let pose = instance.skin_pose();
                for (bounds, &bone) in pose.boxes.iter().zip(&pose.palette) {
                    self.add_box(bounds, &(world * bone), JOINT_BOX_COLOR);
                }
            }
            Overlay::Bounds => self.add_box(&bounds, &world, BOUNDS_COLOR),
            Overlay::Normals => {
                let length = NORMAL_LENGTH * bounds.diagonal();
                for_each_shown_section(instance, self.normals, |posed| {
                    self.add_normals(posed, &world, length);
                })?;
            }
            Overlay::Weights(joint) => {
                let bones = &model.asset().bones;
                for_each_shown_section(instance, self.normals, |posed| {
                    self.add_weights(posed, &world, bones, joint);
                })?;
            }
            Overlay::Wireframe => {
                // A depth bias does not reach lines.
                let lift = self.backward * WIRE_LIFT * stretch(&world) * bounds.diagonal();
                for_each_shown_section(instance, self.normals, |posed| {
                    for &[a, b, c] in posed.triangles {
                        let end = |vertex: u32| {
                            world.transform_point3(posed.deformed.positions[vertex as usize]) + lift
                        };
                        self.lines.extend([a, b, b, c, c, a].map(|vertex| colored(end(vertex), WIRE_COLOR)));
                    }
                })?;
            }
            Overlay::Springs => {
                for Line { ends, color } in
                    spring_lines(model.springs(), &instance.skin_pose().joints, bounds.diagonal())
                {
                    self.lines.extend(ends.map(|end| colored(world.transform_point3(end), color)));
                }
            }
            Overlay::Batches | Overlay::Lod => {}
        }
        Ok(())
    }

    fn add_skeleton(&mut self, skeleton: &Skeleton, joints: &[Affine3A], world: &Affine3A, width: f32) {
        let position = |joint: JointId| world.transform_point3(joints[joint.index()].translation.into());
        let segments = || {
            skeleton.joint_ids().filter_map(|joint| {
                Some(Segment { parent: position(skeleton.parents[joint.index()]?), child: position(joint) })
            })
        };

        // All outlines first, so that none cuts across a neighbour.
        for segment in segments() {
            self.add_kite(segment, width, width / 2.0, Vec3::ZERO, Vec3::ZERO);
        }
        for segment in segments() {
            self.add_kite(segment, width, 0.0, PARENT_COLOR, CHILD_COLOR);
            // The line keeps a far bone in sight.
            self.lines.extend([colored(segment.parent, PARENT_COLOR), colored(segment.child, CHILD_COLOR)]);
        }
    }

    /// A bone that faces the eye, widest near its parent, and grown all round by `margin`.
    fn add_kite(&mut self, segment: Segment, width: f32, margin: f32, color: Vec3, tip_color: Vec3) {
        let Segment { parent, child } = segment;
        let along = child - parent;
        let half_width = width.min(along.length() / 5.0) + margin;
        let side = along.cross(self.backward).normalize_or_zero() * half_width;
        let overhang = along.normalize_or_zero() * 2.0 * margin;
        let widest = parent.lerp(child, 0.2);
        for tip in [colored(parent - overhang, color), colored(child + overhang, tip_color)] {
            self.triangles.extend([tip, colored(widest + side, color), colored(widest - side, color)]);
        }
    }

    /// The twelve edges of a box.
    fn add_box(&mut self, bounds: &Aabb, transform: &Affine3A, color: Vec3) {
        if bounds.is_empty() {
            return;
        }
        let corners = bounds.corners().map(|corner| colored(transform.transform_point3(corner), color));
        for low in 0..corners.len() {
            for axis_bit in [1, 2, 4] {
                if low & axis_bit == 0 {
                    self.lines.extend([corners[low], corners[low | axis_bit]]);
                }
            }
        }
    }

    /// A line from each vertex, or from each triangle of a mesh that is shaded flat.
    fn add_normals(&mut self, posed: &PosedSection, world: &Affine3A, length: f32) {
        let Deformed { positions, normals, .. } = posed.deformed;
        let mut add_line = |start: Vec3, normal: Vec3| {
            for end in [start, start + normal * length] {
                self.lines.push(colored(world.transform_point3(end), normal * 0.5 + 0.5));
            }
        };

        if normals.is_empty() {
            for &triangle in posed.triangles {
                let middle = triangle.iter().map(|&vertex| positions[vertex as usize]).sum::<Vec3>() / 3.0;
                add_line(middle, area_normal(positions, triangle).normalize_or_zero());
            }
        } else {
            for vertex in posed.section.vertices.clone() {
                add_line(positions[vertex], normals[vertex]);
            }
        }
    }

    /// A heat map, darker where the surface turns from the eye, so that limbs stay apart.
    fn add_weights(&mut self, posed: &PosedSection, world: &Affine3A, bones: &[Bone], joint: JointId) {
        let Deformed { positions, normals, .. } = posed.deformed;
        let weight_of = |vertex: usize| -> f32 {
            let influences = posed.batch.mesh.influences.of(vertex).iter();
            influences
                .filter(|influence| bones[influence.bone as usize].joint == joint)
                .map(|influence| influence.weight)
                .sum()
        };

        let to_eye = (world.matrix3.inverse() * self.backward).normalize_or_zero();
        for &triangle in posed.triangles {
            let flat_normal = area_normal(positions, triangle).normalize_or_zero();
            for vertex in triangle.map(|vertex| vertex as usize) {
                let light = 0.35 + 0.65 * normals.get(vertex).unwrap_or(&flat_normal).dot(to_eye).abs();
                let heat = 2.0 * weight_of(vertex) - 1.0;
                let color = Vec3::new(heat.max(0.0), 1.0 - heat.abs(), (-heat).max(0.0));
                self.triangles.push(colored(world.transform_point3(positions[vertex]), color * light));
            }
        }
    }
}

fn for_each_shown_section(
    instance: &mut Instance,
    normals: Normals,
    mut visit: impl FnMut(&PosedSection),
) -> Result<()> {
    let model = instance.model.clone();
    let hidden = instance.hidden_in_pose();
    for (batch, deformed) in model.batches().zip(instance.deformed_with(normals)?) {
        for (section, indices) in batch.section_indices() {
            let triangles = if batch.topology() == Topology::Triangles { indices.as_chunks().0 } else { &[] };
            if !hidden.contains(section) {
                visit(&PosedSection { batch, section, deformed, triangles });
            }
        }
    }
    Ok(())
}

fn colored(position: Vec3, color: Vec3) -> SketchVertex {
    SketchVertex { position: position.extend(1.0), color: color.extend(1.0) }
}

/// In model space.
pub(super) struct Line {
    pub ends: [Vec3; 2],
    pub color: Vec3,
}

/// `joints` are in model space, and `size` is that of the model.
fn spring_lines(chains: &[SpringChain], joints: &[Affine3A], size: f32) -> Vec<Line> {
    let mut lines = Vec::new();
    for chain in chains {
        for spring in &chain.joints {
            let joint = &joints[spring.joint.index()];
            let tail = joint.transform_point3(spring.tail);
            lines.push(Line { ends: [joint.translation.into(), tail], color: SPRING_COLOR });
            lines.extend(ball(tail, spring.radius, SPRING_COLOR));
        }
    }
    // Neighbouring chains mostly share their colliders.
    for alike in chains.chunk_by(|a, b| a.colliders == b.colliders) {
        for collider in &alike[0].colliders {
            add_collider(&collider.placed(&joints[collider.joint.index()]), size, &mut lines);
        }
    }
    lines
}

fn add_collider(collider: &PlacedCollider, size: f32, lines: &mut Vec<Line>) {
    let start = Vec3::from(collider.point);
    let direction = Vec3::from(collider.direction);
    let color = if collider.solid == Solid::Outside { INSIDE_COLLIDER_COLOR } else { COLLIDER_COLOR };
    if collider.solid == Solid::Behind {
        lines.extend(circle(start, direction, PLANE_SHARE * size, color));
        lines.push(Line { ends: [start, start + direction * PLANE_SHARE * size], color });
        return;
    }

    lines.extend(ball(start, collider.radius, color));
    if let Some(axis) = direction.try_normalize() {
        lines.extend(ball(start + direction, collider.radius, color));
        let (across, beside) = axis.any_orthonormal_pair();
        for side in [across, beside, -across, -beside].map(|side| start + side * collider.radius) {
            lines.push(Line { ends: [side, side + direction], color });
        }
    }
}

fn ball(center: Vec3, radius: f32, color: Vec3) -> impl Iterator<Item = Line> {
    Vec3::AXES.into_iter().flat_map(move |axis| circle(center, axis, radius, color))
}

fn circle(center: Vec3, axis: Vec3, radius: f32, color: Vec3) -> impl Iterator<Item = Line> {
    let (across, beside) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
    let point = move |index: u32| {
        let (sine, cosine) = (TAU * index as f32 / SEGMENTS_PER_CIRCLE as f32).sin_cos();
        center + radius * (across * cosine + beside * sine)
    };
    (0..SEGMENTS_PER_CIRCLE).map(move |index| Line { ends: [point(index), point(index + 1)], color })
}

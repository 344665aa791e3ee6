//! The open model, with its ground and its camera.

use crate::common::camera::Orbit;
use crate::joints::JointTree;
use rigl::glam::{Mat4, Vec3, vec3, vec4};
use rigl::{
    Aabb, Binding, ClipId, InstanceId, JointId, Material, Mesh, Model, ModelBuilder, Overlay, Result, Scene,
    Topology,
};
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum OverlayChoice {
    Batches,
    Lod,
    Weights,
    Normals,
    Bounds,
    JointBoxes,
    Skeleton,
}

impl OverlayChoice {
    pub fn overlay(self, joint: Option<JointId>) -> Option<Overlay> {
        Some(match self {
            Self::Batches => Overlay::Batches,
            Self::Lod => Overlay::Lod,
            Self::Weights => Overlay::Weights(joint?),
            Self::Normals => Overlay::Normals,
            Self::Bounds => Overlay::Bounds,
            Self::JointBoxes => Overlay::JointBoxes,
            Self::Skeleton => Overlay::Skeleton,
        })
    }
}

pub struct Session {
    pub title: String,
    pub model: Model,
    pub scene: Scene,
    pub id: InstanceId,
    pub ground: Scene,
    pub camera: Orbit,
    pub is_playing: bool,
    pub speed: f32,
    pub joint: Option<JointId>,
    pub joints: JointTree,
    /// In the model's units.
    pub grid_spacing: f32,
}

impl Session {
    /// Plays `clip`, or the first, from `time`.
    pub fn new(model: &Model, path: Option<&Path>, clip: Option<ClipId>, time: f32) -> Result<Self> {
        let (mut scene, mut ground, joints) = (Scene::new(), Scene::new(), JointTree::new(model)?);
        let id = scene.spawn(model, Mat4::IDENTITY);
        if let Some(clip) = clip.or(model.clips().find(0).ok()) {
            scene.instance_mut(id)?.play(clip)?.seek(time);
        }
        let title = path
            .and_then(Path::file_name)
            .map_or("built-in character".into(), |name| name.to_string_lossy().into());
        let bounds = extent(&mut scene, id);
        // Lines are a power of ten apart.
        let spacing = Some(10f64.powf((f64::from(bounds.diagonal()) / 2.0).log10().floor()) as f32)
            .filter(|spacing| spacing.is_normal());
        if let Some(spacing) = spacing {
            let middle = ((bounds.center() / spacing).round() * spacing).with_y(bounds.min.y);
            ground.spawn(
                &grid((1.5 * bounds.diagonal() / spacing) as i32)?,
                Mat4::from_translation(middle) * Mat4::from_scale(Vec3::splat(spacing)),
            );
        }
        Ok(Self {
            title,
            model: model.clone(),
            scene,
            id,
            ground,
            camera: Orbit::framing(bounds, 1.0),
            is_playing: true,
            speed: 1.0,
            joint: joints.typical(),
            joints,
            grid_spacing: spacing.unwrap_or(1.0),
        })
    }

    /// Says what the weights overlay shows.
    pub fn weights_caption(&self) -> String {
        let Some(joint) = self.joint else { return "No joint has weights".into() };
        let name = label(self.model.joints().name(joint).unwrap_or(""), joint.index());
        match self.model.joint_has_weights(joint) {
            Ok(true) => format!("Weights of joint {name}"),
            _ => format!("Joint {name} has no weights"),
        }
    }

    /// Frames the current pose and the rest of its clip.
    pub fn frame_model(&mut self, aspect: f32) {
        let (mut probe, now) = (Scene::new(), extent(&mut self.scene, self.id));
        let (id, mut corners) = (probe.spawn(&self.model, Mat4::IDENTITY), vec![now.min, now.max]);
        if let Some(clip) = self.scene.instance(self.id).ok().and_then(|instance| instance.clip()) {
            for step in 0..=8 {
                let time = self.model.clip_duration(clip).unwrap_or(0.0) * step as f32 / 8.0;
                _ = probe.instance_mut(id).and_then(|instance| Ok(instance.play(clip)?.seek(time)));
                let then = extent(&mut probe, id);
                corners.extend([then.min, then.max]);
            }
        }
        self.camera = Orbit::framing(Aabb::from_points(corners), aspect);
    }
}

pub fn label(name: &str, index: usize) -> String {
    if name.is_empty() { format!("#{index}") } else { name.into() }
}

/// The exact box of the current pose.
fn extent(scene: &mut Scene, id: InstanceId) -> Aabb {
    let batches = scene.instance_mut(id).and_then(|instance| instance.deformed()).unwrap_or_default();
    Aabb::from_points(batches.iter().flat_map(|batch| &batch.positions).copied())
}

fn grid(reach: i32) -> Result<Model> {
    let (mut builder, mut mesh, end) = (ModelBuilder::new(), Mesh::default(), reach as f32);
    for line in -reach..=reach {
        let (at, shade) = (line as f32, if line % 10 == 0 { 0.16 } else { 0.06 });
        mesh.positions.extend([
            vec3(at, 0.0, -end),
            vec3(at, 0.0, end),
            vec3(-end, 0.0, at),
            vec3(end, 0.0, at),
        ]);
        mesh.colors.extend([vec4(shade, shade * 1.1, shade * 1.3, 1.0); 4]);
    }
    (mesh.topology, mesh.indices) = (Topology::Lines, (0..mesh.positions.len() as u32).collect());
    let (part, material) = (builder.add_part("grid"), builder.add_material("", Material::default())?);
    builder.add_mesh(part, Binding::Static, material, mesh)?;
    Ok(builder.build())
}

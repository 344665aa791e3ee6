//! The open model, with its ground and its camera.

use crate::common::camera::Orbit;
use crate::common::flags::by_name_or_index;
use crate::common::measure::exact_bounds;
use crate::common::model_flags::{print_warnings, with_clips_of};
use crate::flags::{Flags, OverlayChoice};
use crate::ground::Ground;
use crate::joints::JointTree;
use crate::widgets::name_or_index;
use anyhow::{Context, Result};
use rigl::glam::Mat4;
use rigl::{Aabb, ClipId, InstanceId, JointId, Model, Scene};
use std::path::Path;

/// Framing samples a clip at the ends of this many equal spans.
const FRAMING_STEPS: u32 = 8;

pub struct Session {
    pub title: String,
    pub model: Model,
    pub scene: Scene,
    /// The model's one instance.
    pub id: InstanceId,
    pub ground: Ground,
    pub camera: Orbit,
    pub is_playing: bool,
    pub speed: f32,
    /// The joint whose weights the overlay shows.
    pub selected_joint: Option<JointId>,
    pub joint_tree: JointTree,
}

impl Session {
    /// Plays the first clip from its start.
    pub fn new(model: &Model, path: Option<&Path>) -> Result<Self> {
        Self::playing(model, path, None, 0.0)
    }

    /// Sets up the first model as the command line says, and prints its warnings.
    pub fn from_flags(model: &Model, flags: &Flags) -> Result<Self> {
        let path = flags.model.as_deref();
        print_warnings(model, path);
        let model = &flags.load.adapt(model.clone(), path)?;
        let clip = flags.load.find_clip(model, path)?;
        let mut session = Self::playing(model, path, clip, flags.canvas.time)?;

        if let Some(text) = &flags.joint {
            let joints = model.joints();
            let joint = by_name_or_index(text, |name| joints.find(name), |index| joints.find(index));
            session.selected_joint = Some(joint.context("--joint")?);
        } else if flags.overlay.contains(&OverlayChoice::Weights) {
            eprintln!("{}; --joint chooses another", session.weights_caption());
        }
        Ok(session)
    }

    /// This session's model, playing the clips of the file at `path`.
    pub fn with_clips_of(&self, source: &Model, path: &Path) -> Result<Self> {
        let model = with_clips_of(&self.model, source)
            .with_context(|| format!("{} on {}", path.display(), self.title))?;
        Ok(Self { title: self.title.clone(), ..Self::new(&model, None)? })
    }

    /// Plays `clip`, or the first, from `time`.
    fn playing(model: &Model, path: Option<&Path>, clip: Option<ClipId>, time: f32) -> Result<Self> {
        let mut scene = Scene::new();
        let id = scene.spawn(model, Mat4::IDENTITY);
        if let Some(clip) = clip.or(model.clips().find(0).ok()) {
            scene.instance_mut(id)?.play(clip)?.seek(time);
        }

        let title = match path.and_then(Path::file_name) {
            Some(name) => name.to_string_lossy().into(),
            None => "built-in character".into(),
        };
        let bounds = pose_bounds(&mut scene, id);
        let joint_tree = JointTree::new(model)?;
        Ok(Self {
            title,
            model: model.clone(),
            scene,
            id,
            ground: Ground::under(bounds)?,
            camera: Orbit::framing(bounds, 1.0),
            is_playing: true,
            speed: 1.0,
            selected_joint: joint_tree.middle_weighted_joint(),
            joint_tree,
        })
    }

    /// Says what the weights overlay shows.
    pub fn weights_caption(&self) -> String {
        let Some(joint) = self.selected_joint else { return "No joint has weights".into() };

        let name = self.model.joints().name(joint).unwrap_or("");
        let label = name_or_index(name, joint.index());
        match self.model.joint_has_weights(joint) {
            Ok(true) => format!("Weights of joint {label}"),
            _ => format!("Joint {label} has no weights"),
        }
    }

    /// Frames the current pose and the rest of its clip.
    pub fn frame_model(&mut self, aspect: f32) {
        let mut boxes = vec![pose_bounds(&mut self.scene, self.id)];
        if let Ok(instance) = self.scene.instance(self.id)
            && let Some(clip) = instance.clip()
        {
            boxes.extend(clip_bounds(&self.model, clip).unwrap_or_default());
        }

        let corners = boxes.iter().flat_map(|bounds| [bounds.min, bounds.max]);
        self.camera = Orbit::framing(Aabb::from_points(corners), aspect);
    }
}

/// The exact box of the current pose: that of its vertices, or else of its joints.
fn pose_bounds(scene: &mut Scene, id: InstanceId) -> Aabb {
    let Ok(instance) = scene.instance_mut(id) else { return Aabb::EMPTY };
    let of_vertices = exact_bounds(instance).unwrap_or(Aabb::EMPTY);
    if !of_vertices.is_empty() {
        return of_vertices;
    }
    // Cameras and lights are lone roots, and may stand far off.
    let model = instance.model().clone();
    let children =
        (0..model.joints().len()).filter(|&joint| matches!(model.joint_parent(joint), Ok(Some(_))));
    let joints = children.filter_map(|joint| instance.joint_transform(joint).ok());
    Aabb::from_points(joints.map(|joint| joint.w_axis.truncate()))
}

/// The exact boxes of poses spread over a clip.
fn clip_bounds(model: &Model, clip: ClipId) -> Result<Vec<Aabb>> {
    let duration = model.clip_duration(clip)?;
    let mut scene = Scene::new();
    let id = scene.spawn(model, Mat4::IDENTITY);

    let mut boxes = Vec::new();
    for step in 0..=FRAMING_STEPS {
        let time = duration * step as f32 / FRAMING_STEPS as f32;
        scene.instance_mut(id)?.play(clip)?.seek(time);
        boxes.push(pose_bounds(&mut scene, id));
    }
    Ok(boxes)
}

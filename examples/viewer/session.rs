//! The open model, with its ground and its camera.

use crate::avatar::Avatar;
use crate::common::camera::Orbit;
use crate::common::flags::by_name_or_index;
use crate::common::model_flags::{print_warnings, with_clips_of, with_speech_of};
use crate::flags::{Flags, OverlayChoice};
use crate::framing::{Subject, ground_position, pose_points};
use crate::ground::Ground;
use crate::inventory::Inventory;
use crate::joints::JointTree;
use crate::source::Source;
use crate::travel::Travel;
use crate::widgets::name_or_index;
use anyhow::{Context, Result};
use rigl::glam::{Mat4, Vec3};
use rigl::{Aabb, ClipId, InstanceId, JointId, Model, Scene};
use std::path::Path;

pub struct Session {
    pub source: Source,
    pub model: Model,
    pub scene: Scene,
    /// The model's one instance.
    pub id: InstanceId,
    pub ground: Ground,
    pub camera: Orbit,
    /// The joint that the camera follows over the ground, and where it last was.
    followed: Option<JointId>,
    followed_position: Vec3,
    /// The way that the model faces.
    pub forward: Vec3,
    pub avatar: Avatar,
    pub is_playing: bool,
    pub speed: f32,
    /// The joint whose weights the overlay shows.
    pub selected_joint: Option<JointId>,
    /// Whether the user chose that joint. It is then marked even without the overlay.
    pub has_chosen_joint: bool,
    pub joint_tree: JointTree,
    pub inventory: Inventory,
    pub travel: Travel,
}

impl Session {
    /// Plays the first clip from its start.
    pub fn new(model: &Model, source: Source) -> Result<Self> {
        Self::playing(model, source, None, 0.0)
    }

    /// Sets up the first model as the command line says, and prints its warnings.
    pub fn from_flags(model: &Model, flags: &Flags) -> Result<Self> {
        let path = flags.model.as_deref();
        print_warnings(model, path);
        let model = &flags.load.adapt(model.clone(), path)?;
        let clip = flags.load.find_clip(model, path)?;
        let mut session = Self::playing(model, flags.source(), clip, flags.canvas.time)?;

        let instance = session.scene.instance_mut(session.id)?;
        for name in &flags.expression {
            instance.set_expression(name, 1.0).context("--expression")?;
        }
        instance.set_gaze(flags.gaze.as_deref().map(Vec3::from_slice)).context("--gaze")?;

        for name in &flags.hide {
            instance.set_part_visible(name, false).context("--hide")?;
        }

        if let Some(text) = &flags.joint {
            let joints = model.joints();
            let joint = by_name_or_index(text, |name| joints.find(name), |index| joints.find(index));
            session.selected_joint = Some(joint.context("--joint")?);
            session.has_chosen_joint = true;
        } else if flags.overlay.contains(&OverlayChoice::Weights) {
            eprintln!("{}; --joint chooses another", session.weights_caption());
        }
        Ok(session)
    }

    /// This session's model, playing the clips of the file at `path`.
    pub fn with_clips_of(&self, source: &Model, path: &Path) -> Result<Self> {
        let model = with_clips_of(&self.model, source)
            .with_context(|| format!("{} on {}", path.display(), self.source.title()))?;
        Self::new(&model, self.source.with_clips(path))
    }

    /// This session's model, saying what the .fap file at `path` holds.
    pub fn with_speech_of(&self, path: &Path) -> Result<Self> {
        let model = with_speech_of(&self.model, path).with_context(|| self.source.title())?;
        Self::new(&model, self.source.with_clips(path))
    }

    /// A session for a newer version of the model. It keeps the camera and, where their names remain, the clip and the joint.
    pub fn reloaded(&self, model: &Model) -> Result<Self> {
        let old = self.scene.instance(self.id)?;
        let same_clip =
            |clip: ClipId| model.clips().find(self.model.clips().name(clip)?).or(model.clips().find(clip));
        let same_joint = |joint: JointId| match self.model.joints().name(joint).ok()? {
            "" => model.joints().find(joint).ok(),
            name => model.joints().find(name).ok(),
        };
        let clip = old.clip().and_then(|clip| same_clip(clip).ok());

        let mut session = Self::playing(model, self.source.clone(), clip, old.time())?;
        if old.clip().is_none() && !self.model.clips().is_empty() {
            session.scene.instance_mut(session.id)?.fade_out(0.0);
        }
        if let Some(joint) = self.selected_joint.and_then(same_joint) {
            session.selected_joint = Some(joint);
            session.has_chosen_joint = self.has_chosen_joint;
        }
        for (part, name) in self.model.parts().iter() {
            if !old.is_part_visible(part)?
                && let Ok(same) = model.parts().find(name)
            {
                session.scene.instance_mut(session.id)?.set_part_visible(same, false)?;
            }
        }
        session.camera = self.camera.clone();
        session.followed = self.followed.and_then(same_joint);
        session.followed_position = session.position_of_followed();
        session.avatar = self.avatar.clone();
        session.is_playing = self.is_playing;
        session.speed = self.speed;
        Ok(session)
    }

    /// Plays `clip`, or the first, from `time`.
    fn playing(model: &Model, source: Source, clip: Option<ClipId>, time: f32) -> Result<Self> {
        let mut scene = Scene::new();
        let id = scene.spawn(model, Mat4::IDENTITY);
        if let Some(clip) = clip.or(model.clips().find(0).ok()) {
            scene.instance_mut(id)?.play(clip)?.seek(time);
        }

        let bounds = Aabb::from_points(pose_points(scene.instance_mut(id)?)?);
        let joint_tree = JointTree::new(model)?;
        Ok(Self {
            source,
            model: model.clone(),
            scene,
            id,
            ground: Ground::under(bounds)?,
            camera: Orbit::framing(bounds, 1.0),
            followed: None,
            followed_position: Vec3::ZERO,
            forward: model.forward(),
            avatar: Avatar::new(),
            is_playing: true,
            speed: 1.0,
            selected_joint: joint_tree.middle_weighted_joint(),
            has_chosen_joint: false,
            joint_tree,
            inventory: Inventory::of(model)?,
            travel: Travel::default(),
        })
    }

    pub fn joint_label(&self, joint: JointId) -> String {
        name_or_index(self.model.joints().name(joint).unwrap_or(""), joint.index())
    }

    /// Says what the weights overlay shows.
    pub fn weights_caption(&self) -> String {
        let Some(joint) = self.selected_joint else { return "No joint has weights".into() };

        let label = self.joint_label(joint);
        match self.model.joint_has_weights(joint) {
            Ok(true) => format!("Weights of joint {label}"),
            _ => format!("Joint {label} has no weights"),
        }
    }

    /// Frames the current pose and the rest of its clip.
    pub fn frame_model(&mut self, aspect: f32) {
        let Ok(subject) = self.scene.instance_mut(self.id).and_then(Subject::of) else { return };
        self.camera = Orbit::filling(&subject.points, self.forward, aspect);
        self.followed = subject.followed;
        self.followed_position = self.position_of_followed();
    }

    /// Plays on, and keeps the camera with a character that travels.
    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        let seconds = if self.is_playing { seconds } else { 0.0 };
        self.scene.advance(seconds);
        self.avatar.advance(self.scene.instance_mut(self.id)?, seconds)?;
        let position = self.position_of_followed();
        self.camera.target += position - self.followed_position;
        self.followed_position = position;
        Ok(())
    }

    fn position_of_followed(&mut self) -> Vec3 {
        let instance = self.scene.instance_mut(self.id);
        instance.and_then(|instance| ground_position(instance, self.followed)).unwrap_or_default()
    }
}

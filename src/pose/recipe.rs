//! All that decides an instance's pose: what it plays, and what code has set on top of that.

use super::ik::constraint::Constraint;
use super::springs::springs::Springs;
use crate::anim::{Layer, Mixer, Playhead, SteadyPlayback, Transform};
use crate::handle::{ChannelId, JointId};
use crate::overrides::Overrides;
use glam::{Affine3A, FloatExt, Quat, Vec3};

/// The input of posing.
#[derive(Default)]
pub(crate) struct Recipe {
    pub mixer: Mixer,
    /// Present only on instances that have used any of it.
    pub controls: Option<Box<Controls>>,
}

/// What a pose is worked out from.
#[derive(Clone, Copy)]
pub(crate) struct PoseSource<'a> {
    pub recipe: &'a Recipe,
    /// From model space to the world, in which IK targets are given.
    pub world: &'a Affine3A,
}

impl<'a> PoseSource<'a> {
    /// For a recipe that has no IK.
    #[inline]
    pub fn without_world(recipe: &'a Recipe) -> Self {
        Self { recipe, world: &Affine3A::IDENTITY }
    }
}

/// What shapes a pose after the instance's own clips. Lists keep their memory when they are emptied.
pub(crate) struct Controls {
    /// The seconds that all clips, fades and one-shots play in one second of the scene.
    pub time_scale: f32,
    /// The scale that it last played with, if that was another.
    pub played_scale: Option<f32>,
    /// Every joint's local transform from the host; or empty.
    pub local_pose: Vec<Transform>,
    pub layers: Vec<Layer>,
    pub channels: Overrides<ChannelId, f32>,
    /// The values that a tracker has given the face, by their places among ARKit's names. Posing reads only what they have set.
    pub arkit: Overrides<u8, f32>,
    /// What a tracker's bones come to.
    pub tracked: Overrides<JointId, TrackedJoint>,
    pub joints: Overrides<JointId, Transform>,
    pub joint_offsets: Overrides<JointId, Transform>,
    /// The offsets of the hips and the legs that put the feet on the ground.
    pub planting: Overrides<JointId, Transform>,
    /// In the order in which they are solved.
    pub constraints: Vec<Constraint>,
    /// The joints of a host's pose that are blended in, in order.
    pub blended_joints: Vec<BlendedJoint>,
    /// Whether the model's drivers [act unasked](super::drivers::Drivers::act_unasked).
    pub is_driven: bool,
    /// In world space.
    pub gaze_target: Option<Vec3>,
    pub springs: Option<Box<Springs>>,
    /// Every joint's model-space matrix from the host, in place of all the above; or empty.
    pub model_pose: Vec<Affine3A>,
}

/// A local transform that a joint is moved towards.
#[derive(Clone, Copy, Default)]
pub(crate) struct BlendedJoint {
    pub joint: JointId,
    pub local: Transform,
    pub weight: f32,
}

/// What a joint's local transform is moved towards.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct TrackedJoint {
    pub rotation: Quat,
    pub weight: f32,
    /// The hips have none, and travel with the clips.
    pub translation: Option<Vec3>,
}

impl TrackedJoint {
    #[inline]
    pub fn over(&self, local: Transform) -> Transform {
        let rotation = local.rotation.slerp(self.rotation, self.weight);
        let translation =
            self.translation.map_or(local.translation, |own| local.translation.lerp(own, self.weight));
        Transform { rotation, translation, ..local }
    }

    fn towards(self, other: Self, share: f32) -> Self {
        Self {
            rotation: self.rotation.slerp(other.rotation, share),
            weight: self.weight.lerp(other.weight, share),
            translation: self.translation.map(|own| own.lerp(other.translation.unwrap_or(own), share)),
        }
    }
}

static NO_CONTROLS: Controls = Controls::NONE;

impl Default for Controls {
    fn default() -> Self {
        Self::NONE
    }
}

impl Recipe {
    #[inline]
    pub fn controls(&self) -> &Controls {
        self.controls.as_deref().unwrap_or(&NO_CONTROLS)
    }

    #[inline]
    pub fn controls_mut(&mut self) -> &mut Controls {
        self.controls.get_or_insert_default()
    }

    pub fn springs_mut(&mut self) -> Option<&mut Springs> {
        self.controls.as_mut()?.springs.as_deref_mut()
    }

    /// Whether anything but the instance's own clips shapes the pose.
    #[inline]
    pub fn is_controlled(&self) -> bool {
        self.controls.as_ref().is_some_and(|controls| controls.have_effect())
    }

    /// The playhead, if one clip alone makes the pose.
    #[inline]
    pub fn solo(&self) -> Option<&Playhead> {
        self.mixer.solo().filter(|_| !self.is_controlled())
    }

    /// Whether a fade or a one-shot is running, among the instance's own clips or in a layer.
    pub fn is_fading(&self) -> bool {
        self.mixer.is_in_transition()
            || self.controls().active_layers().any(|layer| layer.mixer.is_in_transition())
    }

    /// The clips as they play from the scene time `now` on, if they are steady. Controls may add to them.
    #[inline]
    pub fn steady(&self, now: f64) -> SteadyPlayback {
        if self.mixer.fade.is_running() {
            SteadyPlayback::NONE
        } else {
            SteadyPlayback::of(&self.mixer, self.controls().time_scale, now)
        }
    }

    /// Whether the pose depends on where the instance stands, as it does under IK, gaze and springs.
    #[inline]
    pub fn reads_world(&self) -> bool {
        let controls = self.controls();
        !controls.constraints.is_empty() || controls.gaze_target.is_some() || controls.springs.is_some()
    }

    /// The seconds that it plays in some seconds of the scene.
    #[inline]
    pub fn own_seconds(&self, scene_seconds: f64) -> f64 {
        scene_seconds * f64::from(self.controls().time_scale)
    }

    /// Plays the instance's own clips and its layers on.
    #[inline]
    pub fn advance(&mut self, scene_seconds: f64) -> Progress {
        if let Some(controls) = self.controls.as_mut().filter(|_| scene_seconds != 0.0) {
            controls.played_scale = None;
        }
        let seconds = self.own_seconds(scene_seconds);
        if seconds == 0.0 {
            return Progress::default();
        }
        let mut progress = Progress::default();
        progress.play(&mut self.mixer, seconds);
        if let Some(controls) = &mut self.controls {
            for layer in &mut controls.layers {
                if layer.has_effect() {
                    progress.play(&mut layer.mixer, seconds);
                } else {
                    layer.mixer.advance(seconds);
                }
            }
            if let Some(springs) = &mut controls.springs {
                springs.time = springs.time_after(seconds);
                progress.pose_changed = true;
            }
        }
        progress
    }

    /// Becomes a copy of `source`, in the memory that it has.
    pub fn copy_from(&mut self, source: &Self) {
        self.copy_all_but_springs(source);
        match (&source.controls().springs, &mut self.controls) {
            (Some(springs), Some(controls)) => controls.springs.get_or_insert_default().copy_from(springs),
            (None, Some(controls)) => controls.springs = None,
            (_, None) => {}
        }
    }

    pub fn copy_all_but_springs(&mut self, source: &Self) {
        self.mixer.copy_from(&source.mixer);
        if self.controls.is_some() || source.controls.is_some() {
            self.controls_mut().copy_from(source.controls());
        }
    }

    /// Plays nothing and has no control, in the memory that it has. What the model asks for stays.
    #[inline]
    pub fn clear(&mut self) {
        self.mixer.clear();
        let Some(controls) = &mut self.controls else { return };
        let (mut layers, is_driven) = (std::mem::take(&mut controls.layers), controls.is_driven);
        controls.copy_from(&NO_CONTROLS);
        for layer in &mut layers {
            layer.clear();
        }
        (controls.layers, controls.is_driven) = (layers, is_driven);
        if let Some(springs) = &mut controls.springs {
            springs.clear();
        }
    }

    /// [Shifts](Mixer::shift) its own clips and its layers, and leaves the springs alone.
    pub fn shift_clips(&mut self, scene_seconds: f64) {
        let played_scale = self.controls().played_scale.filter(|_| scene_seconds < 0.0);
        let seconds = scene_seconds * f64::from(played_scale.unwrap_or(self.controls().time_scale));
        if seconds != 0.0 {
            self.mixer.shift(seconds);
            for layer in self.controls.iter_mut().flat_map(|controls| &mut controls.layers) {
                layer.mixer.shift(seconds);
            }
        }
    }

    /// Takes a share of the way to the weights, the targets and the transforms of `other`, wherever both have them.
    pub fn move_towards(&mut self, other: &Self, share: f32) {
        self.mixer.move_towards(&other.mixer, share);
        if let Some(controls) = &mut self.controls {
            controls.move_towards(other.controls(), share);
        }
    }
}

/// What some seconds of playing did to a [`Recipe`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub pose_changed: bool,
    pub fade_ended: bool,
}

impl Progress {
    #[inline]
    fn play(&mut self, mixer: &mut Mixer, seconds: f64) {
        let was_fading = mixer.is_in_transition();
        self.pose_changed |= mixer.advance(seconds);
        self.fade_ended |= was_fading && !mixer.is_in_transition();
    }
}

impl Controls {
    const NONE: Self = Self {
        time_scale: 1.0,
        played_scale: None,
        local_pose: Vec::new(),
        layers: Vec::new(),
        channels: Overrides::NONE,
        arkit: Overrides::NONE,
        tracked: Overrides::NONE,
        joints: Overrides::NONE,
        joint_offsets: Overrides::NONE,
        planting: Overrides::NONE,
        constraints: Vec::new(),
        blended_joints: Vec::new(),
        is_driven: false,
        gaze_target: None,
        springs: None,
        model_pose: Vec::new(),
    };

    /// The host's offsets, and then those that plant the feet.
    #[inline]
    pub fn offsets(&self) -> impl Iterator<Item = (JointId, &Transform)> {
        self.joint_offsets.iter().chain(self.planting.iter())
    }

    #[inline]
    fn have_effect(&self) -> bool {
        self.active_layers().next().is_some()
            || !self.constraints.is_empty()
            || self.has_host_values()
            || self.asks_for_drivers()
    }

    #[inline]
    fn asks_for_drivers(&self) -> bool {
        self.is_driven || self.gaze_target.is_some() || self.springs.is_some()
    }

    /// Whether the gaze, the constraints or the springs have anything to do. They may then read any joint.
    #[inline]
    pub fn needs_drivers(&self) -> bool {
        self.asks_for_drivers() && self.model_pose.is_empty()
    }

    /// Whether the host has given any transform or weight itself.
    #[inline]
    pub fn has_host_values(&self) -> bool {
        !self.local_pose.is_empty()
            || !self.model_pose.is_empty()
            || !self.channels.is_empty()
            || !self.tracked.is_empty()
            || !self.joints.is_empty()
            || !self.joint_offsets.is_empty()
            || !self.planting.is_empty()
            || !self.blended_joints.is_empty()
    }

    #[inline]
    pub fn active_layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.has_effect())
    }

    fn move_towards(&mut self, other: &Self, share: f32) {
        for (layer, other) in self.layers.iter_mut().zip(&other.layers) {
            layer.weight = layer.weight.lerp(other.weight, share);
            layer.mixer.move_towards(&other.mixer, share);
        }
        for (local, &other) in self.local_pose.iter_mut().zip(&other.local_pose) {
            *local = local.towards(other, share);
        }
        self.channels.mix_with(&other.channels, |own, other| own.lerp(other, share));
        let mix = |own: Transform, other| own.towards(other, share);
        self.tracked.mix_with(&other.tracked, |own, other| own.towards(other, share));
        self.joints.mix_with(&other.joints, mix);
        self.joint_offsets.mix_with(&other.joint_offsets, mix);
        self.planting.mix_with(&other.planting, mix);
        for constraint in &mut self.constraints {
            for other in &other.constraints {
                constraint.move_towards(other, share);
            }
        }
        for (own, other) in self
            .blended_joints
            .iter_mut()
            .zip(&other.blended_joints)
            .filter(|(own, other)| own.joint == other.joint)
        {
            (own.local, own.weight) = (mix(own.local, other.local), own.weight.lerp(other.weight, share));
        }
        if let (Some(target), Some(other)) = (&mut self.gaze_target, other.gaze_target) {
            *target = target.lerp(other, share);
        }
        for (joint, other) in self.model_pose.iter_mut().zip(&other.model_pose) {
            *joint = Transform::mix_affine(joint, other, share);
        }
    }

    /// It leaves the springs alone.
    fn copy_from(&mut self, source: &Self) {
        (self.time_scale, self.played_scale) = (source.time_scale, source.played_scale);
        self.local_pose.clone_from(&source.local_pose);
        self.layers.resize_with(source.layers.len(), Layer::default);
        for (layer, source) in self.layers.iter_mut().zip(&source.layers) {
            layer.copy_from(source);
        }
        self.channels.copy_from(&source.channels);
        self.arkit.copy_from(&source.arkit);
        self.tracked.copy_from(&source.tracked);
        self.joints.copy_from(&source.joints);
        self.joint_offsets.copy_from(&source.joint_offsets);
        self.planting.copy_from(&source.planting);
        self.constraints.clone_from(&source.constraints);
        self.blended_joints.clone_from(&source.blended_joints);
        self.is_driven = source.is_driven;
        self.gaze_target = source.gaze_target;

        self.model_pose.clone_from(&source.model_pose);
    }
}

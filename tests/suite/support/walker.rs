//! Humanoids with odd rigs, and gaits for them whose feet are known to stand still.

use super::humanoids::{Figure, NAMINGS};
use super::*;
use HumanBone::*;
use std::f32::consts::TAU;

pub const FRAME: f32 = 1.0 / 60.0;

/// A walk in place along +z, for [`Figure::PLAIN`].
#[derive(Clone, Copy)]
pub struct Walk {
    pub speed: f32,
    pub cycle_seconds: f32,
    pub cycles: usize,
    /// The share of a cycle at which the clip begins. At 0 the left foot lands.
    pub phase: f32,
    /// How far the hips turn to and fro, in radians.
    pub twist: f32,
    /// How far a foot is pitched as it lands and as it leaves.
    pub roll: f32,
}

pub const WALK: Walk = Walk { speed: 1.0, cycle_seconds: 1.0, cycles: 1, phase: 0.0, twist: 0.0, roll: 0.0 };
pub const JOG: Walk = Walk { speed: 2.2, cycle_seconds: 0.6, cycles: 2, phase: 0.37, twist: 0.0, roll: 0.0 };
pub const IDLE: Walk = Walk { speed: 0.0, cycle_seconds: 3.0, ..WALK };

pub fn bone(model: &Model, bone: HumanBone) -> JointId {
    model.humanoid().joint(bone).unwrap()
}

impl Walk {
    pub fn clip(self, model: &Model) -> ClipBuilder {
        let ([thigh, shin], crouch) = (Figure::PLAIN.leg, 0.09);
        let count = 60 * self.cycles;
        let times = Vec::from_iter((0..=count).map(|key| key as f32 / 60.0 * self.cycle_seconds));
        let phases = || (0..=count).map(|key| key as f32 / 60.0 + self.phase);
        let hips = bone(model, Hips);
        let lowered = model.rest_pose().joints[hips.index()].translation - Vec3::Y * crouch;
        let twists =
            Vec::from_iter(phases().map(|phase| Quat::from_rotation_y(self.twist * (TAU * phase).sin())));
        let mut clip = ClipBuilder::new();
        clip.add_translation(hips, Interpolation::Linear, &[0.0], &[lowered]);
        clip.add_rotation(hips, Interpolation::Linear, &times, &twists);

        let reach = self.speed * self.cycle_seconds / 4.0;
        for (leg, delay) in
            [([LeftUpperLeg, LeftLowerLeg, LeftFoot], 0.0), ([RightUpperLeg, RightLowerLeg, RightFoot], 0.5)]
        {
            let pitches = Vec::from_iter(phases().map(|phase| {
                let phase = (phase + delay).fract();
                let swing = (2.0 * phase - 1.0).max(0.0);
                let ahead = reach * if phase < 0.5 { 1.0 - 4.0 * phase } else { 2.0 * eased(swing) - 1.0 };
                let down = thigh + shin - crouch - 0.4 * reach * (PI * swing).sin();
                let span = ahead.hypot(down);
                let bend = |near: f32, far: f32| {
                    ((near * near + span * span - far * far) / (2.0 * near * span)).acos()
                };
                let (upper, lower) =
                    (-ahead.atan2(down) - bend(thigh, shin), -ahead.atan2(down) + bend(shin, thigh));
                let stance = if phase < 0.5 { 4.0 * phase - 1.0 } else { 1.0 - 2.0 * swing };
                [upper, lower - upper, self.roll * stance.powi(3) - lower]
            }));
            for (index, part) in leg.into_iter().enumerate() {
                let turns = Vec::from_iter(pitches.iter().map(|pitch| Quat::from_rotation_x(pitch[index])));
                clip.add_rotation(bone(model, part), Interpolation::Linear, &times, &turns);
            }
        }
        clip
    }
}

/// The plain figure with the clips "idle", "walk" and "jog".
pub fn plain_walker() -> Model {
    let plain = Figure::PLAIN.build().model;
    [("idle", IDLE), ("walk", WALK), ("jog", JOG)]
        .into_iter()
        .fold(plain.clone(), |model, (name, walk)| model.with_clip(name, walk.clip(&plain)).unwrap())
}

/// Bodies with the clips of `source`, each with the length of a metre in its units.
pub fn odd_bodies(source: &Model) -> Vec<(Model, f32)> {
    let scaled = |scale: f32| Mat4::from_scale(Vec3::splat(scale));
    let figures = [
        Figure::PLAIN,
        Figure { names: NAMINGS[1], space: scaled(100.0), axes_seed: 3, droop: 0.8, ..Figure::PLAIN },
        Figure {
            names: NAMINGS[2],
            space: scaled(0.01),
            axes_seed: 4,
            has_loose_feet: true,
            has_twist_joints: true,
            ..Figure::PLAIN
        },
        Figure { names: NAMINGS[3], axes_seed: 5, leg: [0.36, 0.5], spine_joints: 2, ..Figure::PLAIN },
    ];
    figures
        .map(|figure| (figure.build().model.with_retargeted_clips(source).unwrap(), figure.space.x_axis.x))
        .into()
}

/// One character, in a world of metres, that moves by its root motion.
pub struct Mover {
    pub scene: Scene,
    pub id: InstanceId,
}

impl Mover {
    pub fn new(model: &Model, metre: f32, motion: RootMotion) -> Self {
        let mut scene = Scene::new();
        let id = scene.spawn(model, Mat4::from_scale(Vec3::splat(1.0 / metre)));
        scene.instance_mut(id).unwrap().set_root_motion(bone(model, Hips), motion).unwrap();
        Self { scene, id }
    }

    pub fn get(&mut self) -> &mut Instance {
        self.scene.instance_mut(self.id).unwrap()
    }

    pub fn run(&mut self, frames: usize) -> &mut Self {
        for _ in 0..frames {
            self.scene.advance(FRAME);
            let instance = self.get();
            instance.set_transform(instance.transform() * instance.root_motion().to_mat4());
        }
        self
    }

    pub fn position(&mut self) -> Vec3 {
        self.get().transform().w_axis.truncate()
    }

    pub fn at(&mut self, bone: HumanBone) -> Vec3 {
        self.get().bone_transform(bone).unwrap().w_axis.truncate()
    }

    pub fn turn_of(&mut self, bone: HumanBone) -> Quat {
        self.get().bone_transform(bone).unwrap().to_scale_rotation_translation().1
    }
}

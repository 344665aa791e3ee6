//! The character's clips, sampled from sine waves.

use super::skeleton::{HIPS, Joint, Side, Skeleton};
use rigl::glam::{EulerRot, Quat, Vec3, vec3};
use rigl::{ClipBuilder, Interpolation, ModelBuilder, Result};
use std::f32::consts::TAU;

/// The spans between the keys of a track.
const KEY_INTERVALS: u32 = 24;

struct Gait {
    seconds: f32,
    /// The thigh's reach, in radians.
    swing: f32,
    /// From 0 for a walk to 1 for a run.
    haste: f32,
}

const WALK: Gait = Gait { seconds: 1.05, swing: 0.48, haste: 0.0 };
const RUN: Gait = Gait { seconds: 0.66, swing: 0.85, haste: 1.0 };

pub fn add_clips(builder: &mut ModelBuilder, skeleton: &Skeleton) -> Result<()> {
    builder.add_clip("walk", locomotion(skeleton, WALK))?;
    builder.add_clip("run", locomotion(skeleton, RUN))?;
    builder.add_clip("idle", idle(skeleton))?;
    builder.add_clip("wave", wave(skeleton))?;
    Ok(())
}

fn locomotion(skeleton: &Skeleton, gait: Gait) -> ClipBuilder {
    let Gait { seconds, swing, haste } = gait;
    let mut cycle = Cycle::new(seconds);

    cycle.translate(skeleton.hips, |phase| {
        let bob = (0.022 - 0.05 * haste) * (2.0 * phase).cos() - 0.022;
        HIPS + Vec3::Y * bob
    });
    cycle.rotate(skeleton.hips, |phase| vec3(0.0, -0.12 * phase.sin(), 0.0));
    cycle.rotate(skeleton.chest, |phase| vec3(0.04 + 0.22 * haste, 0.26 * phase.sin(), 0.0));
    cycle.rotate(skeleton.head, |phase| vec3(-0.15 * haste, -0.12 * phase.sin(), 0.0));

    for Side { sign, arm, leg } in skeleton.sides() {
        // How far this side's foot is ahead, from -1 to 1, and how far it is lifted, from 0 to 1.
        let ahead = |phase: f32| sign * phase.sin();
        let lifted = |phase: f32| (sign * (phase + 0.5).cos()).max(0.0).powi(2);

        cycle.pitch(leg.upper, |phase| -swing * ahead(phase) - 0.25 * lifted(phase) - 0.15 * haste);
        cycle.pitch(leg.lower, |phase| 0.1 + 0.3 * haste + (0.9 + 0.6 * haste) * lifted(phase));
        cycle.pitch(leg.end, |phase| 0.15 * ahead(phase) - 0.1);
        cycle.rotate(arm.upper, |phase| vec3(swing * ahead(phase), 0.0, 0.14 * sign));
        cycle.pitch(arm.lower, |phase| -0.35 - haste + 0.2 * ahead(phase));
    }
    cycle.clip
}

fn idle(skeleton: &Skeleton) -> ClipBuilder {
    let mut cycle = Cycle::new(3.0);
    cycle.pitch(skeleton.chest, |phase| 0.025 * phase.sin());
    cycle.rotate(skeleton.head, |phase| vec3(-0.03 * phase.sin(), 0.1 * phase.cos(), 0.0));

    for Side { sign, arm, .. } in skeleton.sides() {
        cycle.rotate(arm.upper, |phase| vec3(0.0, 0.0, (0.14 + 0.02 * phase.sin()) * sign));
        cycle.pitch(arm.lower, |_| -0.2);
    }
    cycle.clip
}

fn wave(skeleton: &Skeleton) -> ClipBuilder {
    let arm = skeleton.left.arm;
    let mut cycle = Cycle::new(0.8);
    cycle.rotate(arm.upper, |_| vec3(0.0, 0.0, 1.9));
    cycle.rotate(arm.lower, |phase| vec3(0.0, 0.0, 0.8 + 0.45 * phase.sin()));
    cycle.clip
}

/// A looping clip whose tracks are functions of a phase: an angle that goes round once.
struct Cycle {
    clip: ClipBuilder,
    key_times: Vec<f32>,
    key_phases: Vec<f32>,
}

impl Cycle {
    fn new(seconds: f32) -> Self {
        let fractions = (0..=KEY_INTERVALS).map(|key| key as f32 / KEY_INTERVALS as f32);
        Self {
            clip: ClipBuilder::new(),
            key_times: fractions.clone().map(|fraction| fraction * seconds).collect(),
            key_phases: fractions.map(|fraction| fraction * TAU).collect(),
        }
    }

    fn translate(&mut self, joint: Joint, translation: impl Fn(f32) -> Vec3) {
        let keys: Vec<Vec3> = self.key_phases.iter().copied().map(translation).collect();
        self.clip.add_translation(joint.id, Interpolation::Linear, &self.key_times, &keys);
    }

    /// Adds a rotation track from Euler angles, in the order x, y, z.
    fn rotate(&mut self, joint: Joint, angles: impl Fn(f32) -> Vec3) {
        let rotation = |phase: f32| {
            let Vec3 { x, y, z } = angles(phase);
            Quat::from_euler(EulerRot::XYZ, x, y, z)
        };
        let keys: Vec<Quat> = self.key_phases.iter().copied().map(rotation).collect();
        self.clip.add_rotation(joint.id, Interpolation::Linear, &self.key_times, &keys);
    }

    /// Adds a rotation track about x alone.
    fn pitch(&mut self, joint: Joint, angle: impl Fn(f32) -> f32) {
        self.rotate(joint, |phase| vec3(angle(phase), 0.0, 0.0));
    }
}

//! Spawns the game's characters, and makes the calls that each needs in every frame.

use super::clips::Clips;
use super::prop::Prop;
use super::rig::{Head, Limb, Rig};
use crate::grid::{Grid, cycle_offset, playback_speed, start_fraction};
use rigl::glam::{Mat4, Vec3, vec3};
use rigl::{ClipId, Instance, InstanceId, Model, Result, Scene, TwoBoneIk};
use std::f32::consts::TAU;

// Who does what. Those who do not cross-fade blend.
const CROSS_FADING: Share = Share { one_in: 5, first: 2 };
const GESTURING: Share = Share { one_in: 4, first: 0 };
const USING_IK: Share = Share { one_in: 10, first: 1 };
const CARRYING: Share = Share { one_in: 8, first: 6 };

// The seconds after which each activity repeats.
const LAP_PERIOD: f64 = 8.0;
const BLEND_PERIOD: f64 = 5.0;
const FADE_PERIOD: f64 = 3.0;
const IK_PERIOD: f64 = 4.0;

/// Of the circle that a character walks around its home, as a share of the grid's spacing.
const LAP_RADIUS: f32 = 0.15;
const FADE_SECONDS: f32 = 0.4;
const GESTURE_LAYER: u8 = 0;
const LOOK_AT_WEIGHT: f32 = 0.8;
const REACH_WEIGHT: f32 = 1.0;

/// Evenly spaced characters of the crowd.
struct Share {
    one_in: u32,
    first: u32,
}

impl Share {
    fn includes(&self, index: u32) -> bool {
        index % self.one_in == self.first
    }
}

#[derive(Clone, Copy)]
enum Playback {
    Blending,
    /// Cross-fades between the gait and the idle; `current` is the one last faded to.
    CrossFading {
        current: Option<ClipId>,
    },
}

struct Character {
    id: InstanceId,
    home: Vec3,
    /// Keeps the character out of step with its neighbours; from 0 to 1.
    cycle_offset: f32,
    playback: Playback,
    uses_ik: bool,
}

pub struct Game {
    characters: Vec<Character>,
    clips: Clips,
    rig: Rig,
    /// Of one character, in world units.
    size: f32,
    /// In seconds. An `f32` would grow too coarse for smooth motion within days.
    time: f64,
}

impl Game {
    /// Fills the grid. Whatever needs a clip or a joint that the model lacks is left out.
    pub fn spawn(scene: &mut Scene, grid: &Grid, model: &Model, chosen_gait: Option<ClipId>) -> Result<Self> {
        let clips = Clips::choose(model, chosen_gait);
        let rig = Rig::choose(model)?;
        let prop = Prop::new(&rig, grid.spacing)?;

        let mut characters = Vec::new();
        for index in 0..grid.count {
            let home = grid.position(index);
            let id = scene.spawn(model, Mat4::from_translation(home));
            start_clips(scene.instance_mut(id)?, index, &clips, &rig)?;
            if CARRYING.includes(index)
                && let Some(prop) = &prop
            {
                prop.give_to(scene, id)?;
            }

            let playback = if CROSS_FADING.includes(index) {
                Playback::CrossFading { current: clips.gait }
            } else {
                Playback::Blending
            };
            let uses_ik = USING_IK.includes(index);
            characters.push(Character { id, home, cycle_offset: cycle_offset(index), playback, uses_ik });
        }
        Ok(Self { characters, clips, rig, size: grid.spacing, time: 0.0 })
    }

    /// Makes one frame's calls. The caller advances the scene afterwards.
    pub fn update(&mut self, scene: &mut Scene, seconds: f32) -> Result<()> {
        self.time += f64::from(seconds);
        let angles = Angles::at(self.time);

        for character in &mut self.characters {
            let instance = scene.instance_mut(character.id)?;
            let angles = angles.offset_by(character.cycle_offset);

            let transform = lap_transform(character.home, self.rig.center, self.size, angles.lap);
            instance.set_transform(transform);
            mix_clips(instance, &mut character.playback, &self.clips, &angles)?;

            if character.uses_ik {
                if let Some(head) = self.rig.head {
                    look_around(instance, head, self.size, angles.ik)?;
                }
                if let Some(limb) = self.rig.limb {
                    reach_ahead(instance, limb, angles.ik)?;
                }
            }
        }
        Ok(())
    }
}

/// How far round each repeating activity is, in radians.
struct Angles {
    lap: f32,
    blend: f32,
    fade: f32,
    ik: f32,
}

impl Angles {
    fn at(time: f64) -> Self {
        let angle = |period: f64| TAU * (time / period).fract() as f32;
        Self {
            lap: angle(LAP_PERIOD),
            blend: angle(BLEND_PERIOD),
            fade: angle(FADE_PERIOD),
            ik: angle(IK_PERIOD),
        }
    }

    fn offset_by(&self, turns: f32) -> Self {
        let offset = TAU * turns;
        Self {
            lap: self.lap + offset,
            blend: self.blend + offset,
            fade: self.fade + offset,
            ik: self.ik + offset,
        }
    }
}

fn start_clips(instance: &mut Instance, index: u32, clips: &Clips, rig: &Rig) -> Result<()> {
    if let Some(gait) = clips.gait {
        let start = start_fraction(index) * instance.model().clip_duration(gait)?;
        instance.play(gait)?.set_speed(playback_speed(index)).seek(start);
    }

    if GESTURING.includes(index)
        && let Some(gesture) = clips.gesture
        && let Some(upper_body) = rig.upper_body
    {
        let start = start_fraction(index) * instance.model().clip_duration(gesture)?;
        let mut layer = instance.animation_layer(GESTURE_LAYER);
        layer.set_branch_mask(upper_body, 1.0)?;
        layer.play(gesture)?.seek(start);
    }
    Ok(())
}

/// Puts the model's `center` on a circle around where it would be at home, facing along the circle.
fn lap_transform(home: Vec3, center: Vec3, size: f32, angle: f32) -> Mat4 {
    let to_circle = Vec3::NEG_X * LAP_RADIUS * size - center;
    let mut transform = Mat4::from_rotation_y(angle);
    transform.w_axis = (home + center + transform.transform_vector3(to_circle)).extend(1.0);
    transform
}

fn mix_clips(instance: &mut Instance, playback: &mut Playback, clips: &Clips, angles: &Angles) -> Result<()> {
    let Clips { gait: Some(gait), idle: Some(idle), .. } = *clips else { return Ok(()) };

    match playback {
        Playback::Blending => {
            // Neither weight reaches 0, which would stop its clip.
            let gait_weight = 0.5 + 0.4 * angles.blend.sin();
            instance.blend(&[(gait, gait_weight), (idle, 1.0 - gait_weight)])?;
        }
        Playback::CrossFading { current } => {
            let wanted = if angles.fade.sin() >= 0.0 { gait } else { idle };
            if *current != Some(wanted) {
                instance.cross_fade(wanted, FADE_SECONDS)?;
                *current = Some(wanted);
            }
        }
    }
    Ok(())
}

/// Turns the head to a point that swings from side to side in front of it.
fn look_around(instance: &mut Instance, head: Head, size: f32, angle: f32) -> Result<()> {
    let in_model_space = head.joint.position() + vec3(angle.sin(), 0.2, 1.0) * size;
    let target = instance.transform().transform_point3(in_model_space);
    instance.set_aim(head.joint.id, head.forward, target, LOOK_AT_WEIGHT)?;
    Ok(())
}

/// Reaches for a point that circles in front of the limb's root, with the elbow or the knee down.
fn reach_ahead(instance: &mut Instance, limb: Limb, angle: f32) -> Result<()> {
    let transform = instance.transform();
    let from_root = |offset: Vec3| transform.transform_point3(limb.root_position + offset * limb.length);

    let target = from_root(vec3(0.25 * angle.cos(), 0.25 * angle.sin(), 0.8));
    let pole = from_root(Vec3::NEG_Y);
    instance.set_two_bone_ik(limb.chain, TwoBoneIk::default(), target, pole, REACH_WEIGHT)?;
    Ok(())
}

//! What the hero does with the player's input, and how it meets the world.

use crate::controls::{Action, Input};
use crate::ground::Terrain;
use crate::moves::GAITS;
use crate::ragdoll::Ragdoll;
use crate::wardrobe;
use anyhow::{Context, Result};
use rigl::glam::{Mat4, Quat, Vec2, Vec3, vec3};
use rigl::{
    BlendSpace, HumanBone, Instance, InstanceId, JointId, LookAt, Model, OneShot, OneShotState, Playback,
    RootMotion, Scene, Transform,
};
use std::f32::consts::FRAC_PI_2;
use std::rc::Rc;

const AIM_LAYER: u8 = 0;
const ATTACK_LAYER: u8 = 1;

/// In metres, whatever units the model has.
const HEIGHT: f32 = 1.7;
const WEAPON_LENGTH: f32 = 0.9;
/// From the wrist to the middle of the right fist, in the hand's standard frame.
const FIST: Vec3 = vec3(-0.07, -0.025, 0.0);

/// In radians a second.
const TURNING_SPEED: f32 = 2.5;
const FADE_SECONDS: f32 = 0.3;
const HIT_STOP_SECONDS: f32 = 0.12;
const HIT_FLASH: Vec3 = vec3(0.5, 0.45, 0.3);

#[derive(Clone)]
pub struct Hero {
    id: InstanceId,
    terrain: Terrain,
    gaits: Rc<BlendSpace<Vec2>>,
    /// Those of its walk and its run, in the model's units.
    speeds: [f32; 2],
    head: Option<JointId>,
    /// From model space to the world.
    placement: Transform,
    is_aiming: bool,
    clothes_changes: usize,
    hit_stop_left: f32,
    ragdoll: Option<Ragdoll>,
}

/// The game's own state, and rigl's.
pub struct SavedHero {
    hero: Hero,
    playback: Playback,
}

impl Hero {
    /// `model` has the hero's moves. The weapon's grip is at its origin, and its blade points along +y.
    pub fn spawn(scene: &mut Scene, model: &Model, weapon: &Model, terrain: Terrain) -> Result<Self> {
        let scale = HEIGHT / (model.bounds().max.y - model.bounds().min.y);
        let id = scene.spawn(model, Mat4::IDENTITY);

        let size = Vec3::splat(WEAPON_LENGTH / weapon.bounds().diagonal() / scale);
        let held = scene.spawn(
            weapon,
            Mat4::from_scale_rotation_translation(size, Quat::from_rotation_x(FRAC_PI_2), FIST / scale),
        );
        scene.attach_to_bone(held, id, HumanBone::RightHand)?;

        let humanoid = model.humanoid();
        let hips = humanoid.joint(HumanBone::Hips).context("the model has no hips")?;
        let spine = humanoid.joint(HumanBone::Spine).context("the model has no spine")?;
        let instance = scene.instance_mut(id)?;
        instance.set_root_motion(hips, RootMotion::TranslationAndYaw)?.set_event_reporting(true);
        instance.animation_layer(AIM_LAYER).set_branch_mask(spine, 1.0)?.set_model_space(true);
        instance.animation_layer(ATTACK_LAYER).set_branch_mask(spine, 1.0)?;
        wardrobe::wear(instance, 0)?;
        Ok(Self {
            id,
            terrain,
            gaits: Rc::new(BlendSpace::by_velocity(model, &GAITS)?),
            speeds: [model.clip_velocity("walk")?.length(), model.clip_velocity("run")?.length()],
            head: humanoid.joint(HumanBone::Head),
            placement: Transform::new(Vec3::ZERO, Quat::IDENTITY, Vec3::splat(scale)),
            is_aiming: false,
            clothes_changes: 0,
            hit_stop_left: 0.0,
            ragdoll: None,
        })
    }

    pub fn position(&self) -> Vec3 {
        self.placement.translation
    }

    pub fn save(&self, scene: &Scene) -> Result<SavedHero> {
        Ok(SavedHero { hero: self.clone(), playback: scene.instance(self.id)?.playback() })
    }

    /// Its clothes come first, since they decide which springs swing.
    pub fn restore(&mut self, scene: &mut Scene, saved: SavedHero) -> Result<()> {
        *self = saved.hero;
        let instance = scene.instance_mut(self.id)?;
        wardrobe::wear(instance, self.clothes_changes)?;
        instance
            .set_transform(self.placement.to_mat4())
            .set_flash(self.flash())
            .set_playback(&saved.playback)?;
        Ok(())
    }

    fn flash(&self) -> Vec3 {
        HIT_FLASH * self.hit_stop_left / HIT_STOP_SECONDS
    }

    /// Comes before the scene's step.
    pub fn obey(&mut self, scene: &mut Scene, input: &Input, seconds: f32) -> Result<()> {
        let instance = scene.instance_mut(self.id)?;
        let mut velocity = Vec2::ZERO;
        if self.ragdoll.is_none() {
            velocity = input.direction * self.speeds[usize::from(input.runs)];
            self.placement.rotation *= Quat::from_rotation_y(input.turn * TURNING_SPEED * seconds);
            for &action in &input.actions {
                self.act(instance, action)?;
            }
        }
        let forward = instance.model().forward();
        instance.blend_at(&self.gaits, velocity.rotate(Vec2::new(forward.z, -forward.x)))?;
        Ok(())
    }

    fn act(&mut self, instance: &mut Instance, action: Action) -> Result<()> {
        match action {
            Action::Dodge if instance.one_shot_state("dodge")? == Some(OneShotState::Playing) => {}
            Action::Dodge => {
                self.aim(instance, false)?;
                instance.play_once("dodge", OneShot::default())?;
            }
            Action::Attack => {
                _ = instance.animation_layer(ATTACK_LAYER).play_once("attack", OneShot::default())?;
            }
            Action::Aim => self.aim(instance, !self.is_aiming)?,
            Action::ChangeClothes => {
                self.clothes_changes += 1;
                wardrobe::wear(instance, self.clothes_changes)?;
            }
            Action::Fall => {
                instance
                    .stop_one_shot(FADE_SECONDS)
                    .animation_layer(ATTACK_LAYER)
                    .stop_one_shot(FADE_SECONDS);
                let normal = self.placement.rotation.inverse() * self.terrain.under(self.position()).normal;
                self.ragdoll = Some(Ragdoll::new(instance, normal));
            }
            Action::Hide => _ = instance.set_visible(!instance.is_visible()),
        }
        Ok(())
    }

    fn aim(&mut self, instance: &mut Instance, aims: bool) -> Result<()> {
        self.is_aiming = aims;
        let mut layer = instance.animation_layer(AIM_LAYER);
        if aims {
            layer.cross_fade("aim", FADE_SECONDS)?;
        } else {
            layer.fade_out(FADE_SECONDS);
        }
        Ok(())
    }

    /// Comes after the scene's step.
    pub fn react(&mut self, scene: &mut Scene, gaze_target: Vec3, seconds: f32) -> Result<()> {
        let has_hit = scene.events().iter().any(|event| event.instance == self.id && &*event.name == "hit");
        self.hit_stop_left = if has_hit { HIT_STOP_SECONDS } else { (self.hit_stop_left - seconds).max(0.0) };
        let instance = scene.instance_mut(self.id)?;
        instance.set_time_scale(if self.hit_stop_left > 0.0 { 0.0 } else { 1.0 });
        instance.set_flash(self.flash());

        self.placement = self.placement * instance.root_motion();
        self.placement.translation.y = self.terrain.under(self.position()).height;
        instance.set_transform(self.placement.to_mat4());
        instance.plant_feet(|point| Some(self.terrain.under(point)), 1.0)?;

        if let Some(head) = self.head {
            let mut look = LookAt::default();
            look.max_yaw = 1.0;
            look.max_pitch = 0.5;
            let weight = 0.8 * (1.0 - instance.clip_weight("dodge")?);
            instance.set_look_at(head, look, gaze_target, weight)?;
        }
        wardrobe::trail_scarf(instance)?;
        if let Some(ragdoll) = &mut self.ragdoll {
            ragdoll.advance(seconds);
            instance.blend_model_pose(&ragdoll.joints, &[], ragdoll.weight())?;
        }
        self.ragdoll.take_if(|ragdoll| ragdoll.is_over());
        // Springs swing only when the pose is read, which a frame that is not drawn must do too.
        instance.pose();
        Ok(())
    }
}

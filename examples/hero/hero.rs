//! What the hero does with the player's input, and how it meets the world.

use crate::common::character;
use crate::common::shapes::color;
use crate::controls::{Action, Input};
use crate::ragdoll::Ragdoll;
use crate::wardrobe::OUTFITS;
use crate::{clips, ground, wardrobe};
use rigl::glam::{Mat4, Quat, Vec2, Vec3, vec2, vec3};
use rigl::{
    BlendSpace, BuildOptions, Instance, InstanceId, LookAt, OneShot, OneShotState, Result, RootMotion, Scene,
    Transform, TwoBoneIk,
};

const ATTACK_LAYER: u8 = 0;
const LEAN_LAYER: u8 = 1;
const LEGS: [[&str; 3]; 2] = [["thigh.L", "shin.L", "foot.L"], ["thigh.R", "shin.R", "foot.R"]];

/// How quickly the movement follows the input, per second.
const AGILITY: f32 = 6.0;
/// In radians a second.
const TURNING_SPEED: f32 = 2.5;
const HIT_STOP_SECONDS: f32 = 0.12;
const HIT_FLASH: Vec3 = vec3(0.5, 0.45, 0.3);
/// The hat gets the next of these at each change of clothes.
const HAT_COLORS: [u32; 3] = [0x5b3f8c, 0x2f7f6f, 0xa8323e];

pub struct Hero {
    id: InstanceId,
    locomotion: BlendSpace<Vec2>,
    /// From model space to the world.
    placement: Transform,
    movement: Vec2,
    clothes_changes: usize,
    hit_stop_left: f32,
    ragdoll: Option<Ragdoll>,
    /// Working memory: the joints in model space.
    joints: Vec<Mat4>,
}

impl Hero {
    pub fn spawn(scene: &mut Scene) -> Result<Self> {
        let model = wardrobe::dress(&clips::add_clips(&character::build(BuildOptions::default())?)?)?;
        let gaits = [
            ("idle", Vec2::ZERO),
            ("walk", Vec2::Y),
            ("run", vec2(0.0, 2.0)),
            ("back", Vec2::NEG_Y),
            ("left", Vec2::X),
            ("right", Vec2::NEG_X),
        ];
        let id = scene.spawn(&model, Mat4::IDENTITY);

        let sword = scene.spawn(&wardrobe::sword()?, Mat4::IDENTITY);
        scene.attach(sword, id, "hand.R")?;

        let instance = scene.instance_mut(id)?;
        instance.set_root_motion("hips", RootMotion::Translation)?.set_event_reporting(true);
        instance.animation_layer(ATTACK_LAYER).set_branch_mask("chest", 1.0)?;
        instance.animation_layer(LEAN_LAYER).set_additive(true).play("lean")?;
        wear(instance, 0)?;
        Ok(Self {
            id,
            locomotion: BlendSpace::plane(&model, &gaits)?,
            placement: Transform::IDENTITY,
            movement: Vec2::ZERO,
            clothes_changes: 0,
            hit_stop_left: 0.0,
            ragdoll: None,
            joints: Vec::new(),
        })
    }

    pub fn position(&self) -> Vec3 {
        self.placement.translation
    }

    /// Comes before the scene's step.
    pub fn obey(&mut self, scene: &mut Scene, input: &Input, seconds: f32) -> Result<()> {
        let instance = scene.instance_mut(self.id)?;
        let mut wanted = Vec2::ZERO;
        if self.ragdoll.is_none() {
            wanted = input.movement;
            self.placement = self.placement
                * Transform::from_rotation(Quat::from_rotation_y(input.turn * TURNING_SPEED * seconds));
            for &action in &input.actions {
                self.act(instance, action)?;
            }
        }
        self.movement = wanted.lerp(self.movement, (-AGILITY * seconds).exp());
        instance.blend_at(&self.locomotion, self.movement)?;
        Ok(())
    }

    fn act(&mut self, instance: &mut Instance, action: Action) -> Result<()> {
        match action {
            Action::Jump if instance.one_shot_state("jump")? == Some(OneShotState::Playing) => {}
            Action::Jump => {
                instance.play_once("jump", OneShot::new(1.0, 0.1, 0.15))?;
            }
            Action::Attack => {
                instance.animation_layer(ATTACK_LAYER).play_once("attack", OneShot::default())?;
            }
            Action::ChangeClothes => {
                self.clothes_changes += 1;
                wear(instance, self.clothes_changes)?;
            }
            Action::Fall => {
                instance.stop_one_shot(0.2).animation_layer(ATTACK_LAYER).stop_one_shot(0.2);
                instance.model_pose(&mut self.joints);
                self.ragdoll = Some(Ragdoll::new(self.joints.clone(), self.ground_normal()));
            }
            Action::Hide => {
                instance.set_visible(!instance.is_visible());
            }
        }
        Ok(())
    }

    /// Comes after the scene's step.
    pub fn react(&mut self, scene: &mut Scene, gaze_target: Vec3, seconds: f32) -> Result<()> {
        let has_hit = scene.events().iter().any(|event| event.instance == self.id && &*event.name == "hit");
        self.hit_stop_left = if has_hit { HIT_STOP_SECONDS } else { (self.hit_stop_left - seconds).max(0.0) };
        let instance = scene.instance_mut(self.id)?;
        instance.set_time_scale(if self.hit_stop_left > 0.0 { 0.0 } else { 1.0 });
        instance.set_flash(HIT_FLASH * self.hit_stop_left / HIT_STOP_SECONDS);

        self.placement = self.placement * instance.root_motion();
        self.placement.translation.y = ground::height_at(self.position());
        instance.set_transform(self.placement.to_mat4());

        let uphill = -self.ground_normal().z;
        instance.animation_layer(LEAN_LAYER).set_weight(uphill);
        self.plant_feet(instance)?;
        look_at(instance, gaze_target)?;
        self.trail_scarf(instance)?;
        self.follow_ragdoll(instance, seconds)
    }

    /// In model space.
    fn ground_normal(&self) -> Vec3 {
        self.placement.rotation.inverse() * ground::normal_at(self.position())
    }

    /// Moves each foot by the height of the ground under it, and lowers the hips until the lower foot reaches.
    fn plant_feet(&mut self, instance: &mut Instance) -> Result<()> {
        instance.clear_joint("hips")?.model_pose_before_ik(&mut self.joints);
        let mut lowest = 0f32;
        for leg in LEGS {
            let [thigh, _, foot] = leg.map(|name| instance.model().joints().find(name));
            let thigh = self.placement * Transform::from_mat4(self.joints[thigh?.index()]);
            let foot = self.placement * Transform::from_mat4(self.joints[foot?.index()]);
            let rise = ground::height_at(foot.translation) - self.position().y;
            lowest = lowest.min(rise);

            let mut options = TwoBoneIk::default();
            options.end_rotation =
                Some(Quat::from_rotation_arc(Vec3::Y, ground::normal_at(foot.translation)) * foot.rotation);
            options.softness = 0.02;
            let ahead_of_knee = thigh.translation + thigh.rotation * Vec3::Z;
            instance.set_two_bone_ik(leg, options, foot.translation + Vec3::Y * rise, ahead_of_knee, 1.0)?;
        }
        instance.set_joint_offset("hips", Transform::from_translation(Vec3::Y * lowest))?;
        Ok(())
    }

    /// The faster the hero moves, the more the end of the scarf is blown back.
    fn trail_scarf(&self, instance: &mut Instance) -> Result<()> {
        let knot = instance.joint_transform("scarf")?.w_axis.truncate();
        let blown = vec3(-self.movement.x, -1.0, -0.4 - self.movement.y.max(0.0)).normalize();
        instance.set_chain_ik("scarf", "scarf end", knot + self.placement.rotation * blown * 0.52, 1.0)?;
        Ok(())
    }

    fn follow_ragdoll(&mut self, instance: &mut Instance, seconds: f32) -> Result<()> {
        let Some(ragdoll) = &mut self.ragdoll else { return Ok(()) };
        ragdoll.advance(seconds);
        instance.blend_model_pose(&ragdoll.joints, &[], ragdoll.weight())?;
        if ragdoll.is_over() {
            self.ragdoll = None;
        }
        Ok(())
    }
}

fn look_at(instance: &mut Instance, target: Vec3) -> Result<()> {
    let mut look = LookAt::default();
    look.max_yaw = 1.2;
    look.max_pitch = 0.5;
    look.chain_length = 2;
    instance.set_look_at("head", look, target, 0.8)?;
    Ok(())
}

/// Shows the outfit that comes after this many changes.
fn wear(instance: &mut Instance, changes: usize) -> Result<()> {
    for (index, outfit) in OUTFITS.iter().enumerate() {
        for &garment in *outfit {
            instance.set_part_visible(garment, index == changes % OUTFITS.len())?;
        }
    }
    instance.set_material_color("felt", color(HAT_COLORS[changes % HAT_COLORS.len()]))?;
    Ok(())
}

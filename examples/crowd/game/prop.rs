//! The torch that some characters carry.

use super::rig::Rig;
use crate::common::shapes::{capsule, ellipsoid, painted, static_model};
use rigl::glam::{Mat4, Quat, Vec3, vec2};
use rigl::{InstanceId, JointId, Model, Result, Scene};

const WOOD: u32 = 0xe8d8b8;
const FLAME: u32 = 0xffd21f;
/// As a share of the character's size.
const LENGTH: f32 = 0.22;

pub struct Prop {
    model: Model,
    joint: JointId,
    /// From the prop's space to the joint's.
    grip: Mat4,
}

impl Prop {
    /// A torch that points ahead from the hand, or else up from the head. `None` for a rig with neither.
    pub fn new(rig: &Rig, character_size: f32) -> Result<Option<Self>> {
        let (joint, position, direction) = match (rig.free_hand, rig.head) {
            (Some(hand), _) => (hand, hand.position(), Vec3::Z),
            (None, Some(head)) => (head.joint, head.crown, Vec3::Y),
            (None, None) => return Ok(None),
        };

        // A joint's own axes and scale differ from file to file, so the torch is placed in model space.
        let scale = Vec3::splat(LENGTH * character_size);
        let rotation = Quat::from_rotation_arc(Vec3::Y, direction);
        let in_model_space = Mat4::from_scale_rotation_translation(scale, rotation, position);
        let grip = joint.rest.inverse() * in_model_space;
        Ok(Some(Self { model: torch_model()?, joint: joint.id, grip }))
    }

    pub fn give_to(&self, scene: &mut Scene, character: InstanceId) -> Result<()> {
        let torch = scene.spawn(&self.model, self.grip);
        scene.attach(torch, character, self.joint)
    }
}

/// About one unit long, along +y.
fn torch_model() -> Result<Model> {
    let stick = capsule(vec2(0.04, -0.1), vec2(0.06, 0.7), 1);
    let flame = ellipsoid(Vec3::Y * 0.85, Vec3::splat(0.2), 4);
    static_model([painted(stick, WOOD), painted(flame, FLAME)])
}

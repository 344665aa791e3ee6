//! The C calls for inverse kinematics. Targets are in world space, and a weight of 0 turns each off.

use crate::capi::support::growable::{Growable, default_call, read_options, read_struct};
use crate::capi::support::key::RiglKey;
use crate::capi::support::pointers::{RiglVec3, RiglVec4};
use crate::capi::support::registry::RiglHandle;
use crate::capi::support::scene_object::instance_call;
use crate::pose::{LookAt, TwoBoneIk};
use glam::{Quat, Vec3};

/// The options of a two-bone IK.
#[repr(C)]
pub struct RiglTwoBoneIk {
    size: usize,
    /// The world-space quaternion that the last joint gets, or null to leave it alone.
    end_rotation: RiglVec4,
    /// Over this last share of its length, the limb falls short more and more, so that it does not snap straight.
    softness: f32,
}

impl Default for RiglTwoBoneIk {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            end_rotation: RiglVec4::NULL,
            softness: TwoBoneIk::default().softness,
        }
    }
}

impl Growable for RiglTwoBoneIk {
    const SET_UP_BY: &'static str = "rigl_two_bone_ik_default";
}

/// How a head turns to a target.
#[repr(C)]
pub struct RiglLookAt {
    size: usize,
    /// The direction in the joint's own space that points at the target; +z by default.
    forward: [f32; 3],
    /// The direction in the joint's own space that stays upright; +y by default.
    up: [f32; 3],
    max_yaw: f32,
    max_pitch: f32,
    /// How many joints share the turn: this one, and its nearest ancestors.
    chain_length: u32,
}

impl Default for RiglLookAt {
    fn default() -> Self {
        let LookAt { forward, up, max_yaw, max_pitch, chain_length } = LookAt::new(Vec3::Z, Vec3::Y);
        Self {
            size: size_of::<Self>(),
            forward: forward.to_array(),
            up: up.to_array(),
            max_yaw,
            max_pitch,
            chain_length,
        }
    }
}

impl Growable for RiglLookAt {
    const SET_UP_BY: &'static str = "rigl_look_at_default";
}

/// Sets the options to their defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_two_bone_ik_default(options: *mut RiglTwoBoneIk, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(options, size) }
}

/// Turns `root` and `middle` so that `end` reaches the world-space `target`, with `middle` towards `pole`. `options` may be
/// null. A weight of 0 turns it off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_two_bone_ik(
    instance: RiglHandle,
    root: RiglKey,
    middle: RiglKey,
    end: RiglKey,
    options: *const RiglTwoBoneIk,
    target: RiglVec3,
    pole: RiglVec3,
    weight: f32,
) -> bool {
    instance_call(instance, |instance| {
        // SAFETY: the header's rule for structs.
        let RiglTwoBoneIk { end_rotation, softness, .. } = unsafe { read_options(options) }?;
        let options = TwoBoneIk { end_rotation: end_rotation.read_optional().map(Quat::from_vec4), softness };
        instance.set_two_bone_ik_with([root, middle, end], options, target.read()?, pole.read()?, weight)
    })
}

/// Bends the joints from `root` down to `tip`, so that the tip reaches the world-space `target`.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_chain_ik(
    instance: RiglHandle,
    root: RiglKey,
    tip: RiglKey,
    target: RiglVec3,
    weight: f32,
) -> bool {
    instance_call(instance, |instance| instance.set_chain_ik(root, tip, target.read()?, weight))
}

/// Turns a joint by the shortest arc, so that `forward` in its own space points at the world-space `target`.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_look_at(
    instance: RiglHandle,
    joint: RiglKey,
    forward: RiglVec3,
    target: RiglVec3,
    weight: f32,
) -> bool {
    instance_call(instance, |instance| instance.set_look_at(joint, forward.read()?, target.read()?, weight))
}

/// Sets a look to its defaults, with no limits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_look_at_default(look: *mut RiglLookAt, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(look, size) }
}

/// Turns a head to the world-space `target`, upright and within limits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_look_at_with(
    instance: RiglHandle,
    joint: RiglKey,
    look: *const RiglLookAt,
    target: RiglVec3,
    weight: f32,
) -> bool {
    instance_call(instance, |instance| {
        // SAFETY: the header's rule for structs.
        let RiglLookAt { forward, up, max_yaw, max_pitch, chain_length, .. } = unsafe { read_struct(look) }?;
        let look = LookAt { forward: forward.into(), up: up.into(), max_yaw, max_pitch, chain_length };
        instance.set_look_at_with(joint, look, target.read()?, weight)
    })
}

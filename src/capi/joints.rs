//! The C calls that set and read an instance's joints, and those for IK. Targets are in world space, and a weight of 0
//! turns IK off.

use super::arguments::{
    Growable, RiglKey, RiglString, RiglTransform, RiglVec3, RiglVec4, default_call, read_optional_slice,
    read_options, read_slice, read_transform, write_array, write_value,
};
use super::authoring::bone_named;
use super::boundary::{RiglHandle, bool_call, index_call};
use super::registry::{instance_call, with_instance};
use crate::anim::Transform;
use crate::error::{Error, ensure};
use crate::pose::{Ground, LookAt, TwoBoneIk};
use crate::scene::Instance;
use glam::{Mat4, Quat, Vec3};
use std::ffi::c_void;

/// Sets every joint from the host's own animation system.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_local_pose(
    instance: RiglHandle,
    pose: *const RiglTransform,
    count: usize,
) -> bool {
    instance_call(instance, |instance| {
        // SAFETY: the header's rule for arrays.
        let pose = unsafe { read_slice(pose, count) }?;
        let joints: Vec<Transform> = pose.iter().map(RiglTransform::to_transform).collect();
        instance.set_local_pose(&joints)
    })
}

/// Sets the model-space matrices of all `count` joints, in place of everything else that poses them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_model_pose(
    instance: RiglHandle,
    matrices: *const f32,
    count: usize,
) -> bool {
    instance_call(instance, |instance| {
        // SAFETY: the header's rule for arrays.
        let matrices = unsafe { read_slice(matrices.cast(), count) }?;
        let joints: Vec<Mat4> = matrices.iter().map(Mat4::from_cols_array).collect();
        instance.set_model_pose(&joints)
    })
}

/// Drops the poses that the host has set, so that the clips show again.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_clear_pose(instance: RiglHandle) -> bool {
    instance_call(instance, |instance| Ok(instance.clear_pose()))
}

/// Sets one joint's local transform, whatever the clips say.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_joint(
    instance: RiglHandle,
    joint: RiglKey,
    local: Option<&RiglTransform>,
) -> bool {
    instance_call(instance, |instance| instance.set_joint(joint, read_transform(local)?))
}

/// Adds a transform to one joint's animation.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_joint_offset(
    instance: RiglHandle,
    joint: RiglKey,
    offset: Option<&RiglTransform>,
) -> bool {
    instance_call(instance, |instance| instance.set_joint_offset(joint, read_transform(offset)?))
}

/// Gives a joint back to the clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_clear_joint(instance: RiglHandle, joint: RiglKey) -> bool {
    instance_call(instance, |instance| instance.clear_joint(joint))
}

/// Writes a joint's world-space matrix, as 16 floats. Like all matrices of joints here, it lacks the joint's scale at rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_joint_transform(
    instance: RiglHandle,
    joint: RiglKey,
    transform: *mut f32,
) -> bool {
    bool_call(|| {
        let found = with_instance(instance, |instance| instance.joint_transform(joint))?;
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(transform.cast(), found.to_cols_array()) }
    })
}

/// The same for one of VRM's bones, such as "rightHand", in the frame of `rigl_scene_attach_to_bone`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_bone_transform(
    instance: RiglHandle,
    bone: RiglString,
    transform: *mut f32,
) -> bool {
    bool_call(|| {
        ensure!(!transform.is_null(), "a pointer is null");
        let found = with_instance(instance, |instance| instance.bone_transform(bone_named(&bone)?))?;
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(transform.cast(), found.to_cols_array()) }
    })
}

/// # Safety
/// `matrices` is null or has room for `capacity` matrices.
unsafe fn pose_call(
    instance: RiglHandle,
    read: fn(&mut Instance, &mut Vec<Mat4>),
    matrices: *mut f32,
    capacity: usize,
) -> isize {
    let write_pose = |instance: &mut Instance| {
        let mut joints = Vec::new();
        read(instance, &mut joints);
        // SAFETY: this function's contract.
        unsafe { write_array(matrices.cast(), capacity, joints.iter().map(Mat4::to_cols_array)) }
    };
    index_call(|| with_instance(instance, write_pose))
}

/// Writes the model-space matrices of the first `capacity` joints, and returns how many joints there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_model_pose(
    instance: RiglHandle,
    matrices: *mut f32,
    capacity: usize,
) -> isize {
    // SAFETY: the header's rule for arrays.
    unsafe { pose_call(instance, Instance::model_pose, matrices, capacity) }
}

/// As `rigl_instance_model_pose`, for where the animation alone would put the joints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_model_pose_before_ik(
    instance: RiglHandle,
    matrices: *mut f32,
    capacity: usize,
) -> isize {
    // SAFETY: the header's rule for arrays.
    unsafe { pose_call(instance, Instance::model_pose_before_ik, matrices, capacity) }
}

/// Moves the pose by `weight` towards the model-space matrices of all `count` joints, such as those of a ragdoll. `mask` has
/// a weight for each joint, or is null for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_blend_model_pose(
    instance: RiglHandle,
    matrices: *const f32,
    mask: *const f32,
    count: usize,
    weight: f32,
) -> bool {
    instance_call(instance, |instance| {
        // SAFETY: the header's rule for arrays.
        let (matrices, mask) =
            unsafe { (read_slice(matrices.cast(), count)?, read_optional_slice(mask, count)?) };
        let joints: Vec<Mat4> = matrices.iter().map(Mat4::from_cols_array).collect();
        instance.blend_model_pose(&joints, mask, weight)
    })
}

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
    /// The direction in the joint's own space that points at the target. While it is zero, the default, both axes come from
    /// the rig.
    forward: [f32; 3],
    /// The direction in the joint's own space that stays upright. It is +y by default.
    up: [f32; 3],
    max_yaw: f32,
    max_pitch: f32,
    /// How many joints share the turn: this one, and its nearest ancestors.
    chain_length: u32,
}

impl Default for RiglLookAt {
    fn default() -> Self {
        let LookAt { max_yaw, max_pitch, chain_length, .. } = LookAt::default();
        Self {
            size: size_of::<Self>(),
            forward: [0.0; 3],
            up: Vec3::Y.into(),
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
        instance.set_two_bone_ik([root, middle, end], options, target.read()?, pole.read()?, weight)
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
pub extern "C" fn rigl_instance_set_aim(
    instance: RiglHandle,
    joint: RiglKey,
    forward: RiglVec3,
    target: RiglVec3,
    weight: f32,
) -> bool {
    instance_call(instance, |instance| instance.set_aim(joint, forward.read()?, target.read()?, weight))
}

/// Sets a look to its defaults, with no limits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_look_at_default(look: *mut RiglLookAt, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(look, size) }
}

/// Turns a head to the world-space `target`, upright and within limits. `look` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_look_at(
    instance: RiglHandle,
    joint: RiglKey,
    look: *const RiglLookAt,
    target: RiglVec3,
    weight: f32,
) -> bool {
    instance_call(instance, |instance| {
        // SAFETY: the header's rule for structs.
        let RiglLookAt { forward, up, max_yaw, max_pitch, chain_length, .. } = unsafe { read_options(look) }?;
        let axes = Some([forward, up].map(Vec3::from)).filter(|&[forward, _]| forward != Vec3::ZERO);
        let look = LookAt { axes, max_yaw, max_pitch, chain_length };
        instance.set_look_at(joint, look, target.read()?, weight)
    })
}

/// The ground under a point, in world space. It is level and still unless you say otherwise.
#[repr(C)]
pub struct RiglGround {
    height: f32,
    normal: [f32; 3],
    velocity: [f32; 3],
}

/// Fills in the ground above or below a world-space point of 3 floats, or returns false if there is none. It runs while the scene
/// is locked, so it must not call rigl on that scene.
pub type RiglGroundUnder =
    Option<unsafe extern "C" fn(point: *const f32, ground: *mut RiglGround, user: *mut c_void) -> bool>;

/// Sets a humanoid's hips and legs so that its feet stand on the ground and do not slide. Call it in every frame, after
/// `rigl_scene_advance` and after moving the instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_plant_feet(
    instance: RiglHandle,
    ground_under: RiglGroundUnder,
    user: *mut c_void,
    weight: f32,
) -> bool {
    instance_call(instance, |instance| {
        let ground_under = ground_under.ok_or_else(|| Error::invalid("a pointer is null"))?;
        let ask = |point: Vec3| {
            let mut found = RiglGround { height: point.y, normal: Vec3::Y.into(), velocity: [0.0; 3] };
            // SAFETY: the host's function takes these, and both outlive the call.
            let is_found = unsafe { ground_under(point.to_array().as_ptr(), &raw mut found, user) };
            is_found.then(|| Ground {
                height: found.height,
                normal: found.normal.into(),
                velocity: found.velocity.into(),
            })
        };
        instance.plant_feet(ask, weight)
    })
}

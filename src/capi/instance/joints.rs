//! The C calls that set and read an instance's joints.

use crate::anim::Transform;
use crate::capi::support::boundary::{bool_call, index_call};
use crate::capi::support::key::RiglKey;
use crate::capi::support::pointers::{read_optional_slice, read_slice, write_array, write_value};
use crate::capi::support::registry::RiglHandle;
use crate::capi::support::scene_object::{instance_call, with_instance};
use crate::capi::support::transform::{RiglTransform, read_transform};
use crate::scene::Instance;
use glam::Mat4;

/// Sets every joint from the host's own animation system.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_pose(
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

/// Writes a joint's world-space matrix, as 16 floats.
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

//! From the values and errors of `ufbx` to ours.

use crate::anim::Transform;
use crate::error::{Error, ErrorKind};
use crate::import::budget::Budget;
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use ufbx::{AllocatorOpts, ErrorType};

pub(super) fn vec3(vector: ufbx::Vec3) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

pub(super) fn vec4(vector: ufbx::Vec4) -> Vec4 {
    Vec4::new(vector.x as f32, vector.y as f32, vector.z as f32, vector.w as f32)
}

pub(super) fn quat(rotation: ufbx::Quat) -> Quat {
    Quat::from_xyzw(rotation.x as f32, rotation.y as f32, rotation.z as f32, rotation.w as f32)
}

pub(super) fn transform(local: &ufbx::Transform) -> Transform {
    Transform::new(vec3(local.translation), quat(local.rotation), vec3(local.scale))
}

pub(super) fn mat4(matrix: &ufbx::Matrix) -> Mat4 {
    let &ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = matrix;
    let columns = [m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23];
    Affine3A::from_cols_array(&columns.map(|value| value as f32)).into()
}

/// One of the two allocators that each call of `ufbx` takes. Together they stay within the budget.
pub(super) fn allocator(budget: &Budget) -> AllocatorOpts {
    // A limit of 0 would mean none.
    AllocatorOpts { memory_limit: (budget.bytes.remaining() / 2).max(1), ..AllocatorOpts::default() }
}

pub(super) fn error(error: ufbx::Error) -> Error {
    match error.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            Error::new(ErrorKind::Limit, "the FBX data is past the limit in `Limits::decoded_bytes`")
        }
        _ if error.info().is_empty() => Error::invalid(format_args!("damaged FBX: {}", error.description)),
        _ => Error::invalid(format_args!("damaged FBX: {} ({})", error.description, error.info())),
    }
}

//! The C calls that derive one model from another. Each returns a new handle, and the old one stays valid.

use super::arguments::{RiglKey, RiglString, optional_joint, read_slice, write_value};
use super::boundary::{RiglHandle, bool_call, index_call};
use super::registry::{find_model, model_call};
use crate::error::{Error, ErrorKind, Result};
use crate::model::HumanBone;

/// A model with the clips of `source` after its own: copied where the rigs agree, and otherwise retargeted.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_retargeted_clips(model: RiglHandle, source: RiglHandle) -> RiglHandle {
    model_call(|| find_model(model)?.with_retargeted_clips(&find_model(source)?))
}

/// A model with no clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_without_clips(model: RiglHandle) -> RiglHandle {
    model_call(|| Ok(find_model(model)?.without_clips()))
}

/// A model without one of its clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_without_clip(model: RiglHandle, clip: RiglKey) -> RiglHandle {
    model_call(|| find_model(model)?.without_clip(clip))
}

/// A model with another name for a clip.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_renamed_clip(
    model: RiglHandle,
    clip: RiglKey,
    name: RiglString,
) -> RiglHandle {
    model_call(|| find_model(model)?.with_renamed_clip(clip, name.read()?))
}

/// A humanoid with one more clip, called `name`, in which each side does what the other does in `clip`.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_mirrored_clip(
    model: RiglHandle,
    clip: RiglKey,
    name: RiglString,
) -> RiglHandle {
    model_call(|| find_model(model)?.with_mirrored_clip(clip, name.read()?))
}

/// A model in which a clip has so many `cycles` of a step with each foot, and its left foot ahead at `first_step` seconds.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_gait(
    model: RiglHandle,
    clip: RiglKey,
    cycles: u8,
    first_step: f32,
) -> RiglHandle {
    model_call(|| find_model(model)?.with_gait(clip, cycles, first_step))
}

/// Writes the model-space velocity of a looping clip, as 3 floats: that of its travel, or else that of its feet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_clip_velocity(
    model: RiglHandle,
    clip: RiglKey,
    velocity: *mut f32,
) -> bool {
    // SAFETY: the header's rule for pointers.
    bool_call(|| unsafe { write_value(velocity.cast(), find_model(model)?.clip_velocity(clip)?.to_array()) })
}

/// A model with `count` events added to a clip, each with a time in seconds and a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_with_events(
    model: RiglHandle,
    clip: RiglKey,
    times: *const f32,
    names: *const RiglString,
    count: usize,
) -> RiglHandle {
    model_call(|| {
        // SAFETY: the header's rule for arrays.
        let (times, names) = unsafe { (read_slice(times, count)?, read_slice(names, count)?) };
        let events: Result<Vec<(f32, &str)>> =
            times.iter().zip(names).map(|(&time, name)| Ok((time, name.read()?))).collect();
        find_model(model)?.with_events(clip, &events?)
    })
}

/// A model that wears the meshes of `garment` on its own skeleton, as one more part called `name`. A warning lists the joints
/// that matched nothing.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_garment(
    model: RiglHandle,
    name: RiglString,
    garment: RiglHandle,
) -> RiglHandle {
    model_call(|| find_model(model)?.with_garment(name.read()?, &find_model(garment)?))
}

/// A model with the materials of one of its variants.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_material_variant(model: RiglHandle, name: RiglString) -> RiglHandle {
    model_call(|| find_model(model)?.with_material_variant(name.read()?))
}

/// A model that mixes this share of dual-quaternion skinning, from 0 to 1, with linear.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_dual_quaternion_skinning(model: RiglHandle, share: f32) -> RiglHandle {
    model_call(|| find_model(model)?.with_dual_quaternion_skinning(share))
}

/// An avatar whose head is drawn only in views that have a bit of `third_person` in their layer mask, and whose
/// first-person meshes only in those with a bit of `first_person`. Views must also match the instance's own mask.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_first_person(
    model: RiglHandle,
    first_person: u32,
    third_person: u32,
) -> RiglHandle {
    model_call(|| find_model(model)?.with_first_person(first_person, third_person))
}

/// A model with ARKit's blend shapes that has gained VRM's expressions, such as "aa", "blink" and "happy".
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_standard_face(model: RiglHandle) -> RiglHandle {
    model_call(|| find_model(model)?.with_standard_face())
}

pub(super) fn bone_named(name: &RiglString) -> Result<HumanBone> {
    let name = name.read()?;
    let unknown = || {
        Error::new(
            ErrorKind::NotFound,
            format_args!(
                "{name:?} is not a bone of VRM 1.0, such as \"leftThumbMetacarpal\" or \"leftUpperArm\""
            ),
        )
    };
    HumanBone::from_name(name).ok_or_else(unknown)
}

/// The index of the joint that is one of VRM's bones, such as "leftUpperArm". It fails if the model lacks that bone.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_humanoid_joint(model: RiglHandle, bone: RiglString) -> isize {
    index_call(|| {
        let bone = bone_named(&bone)?;
        match find_model(model)?.humanoid().joint(bone) {
            Some(joint) => Ok(joint.index()),
            None => Err(Error::new(ErrorKind::NotFound, format_args!("the model has no {bone:?}"))),
        }
    })
}

/// A model whose humanoid map gives each of `count` bones the joint of that index, or none for -1. Other bones keep theirs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_with_humanoid(
    model: RiglHandle,
    bones: *const RiglString,
    joints: *const isize,
    count: usize,
) -> RiglHandle {
    model_call(|| {
        // SAFETY: the header's rule for arrays.
        let (bones, joints) = unsafe { (read_slice(bones, count)?, read_slice(joints, count)?) };
        let model = find_model(model)?;
        let mut humanoid = model.humanoid();
        for (bone, &joint) in bones.iter().zip(joints) {
            humanoid.set(bone_named(bone)?, optional_joint(&model, joint)?);
        }
        model.with_humanoid(&humanoid)
    })
}

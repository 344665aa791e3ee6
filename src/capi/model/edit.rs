//! The C calls that derive one model from another. Each returns a new handle, and the old one stays valid.

use crate::capi::support::key::RiglKey;
use crate::capi::support::model_object::{find_model, model_call};
use crate::capi::support::pointers::{RiglString, read_slice};
use crate::capi::support::registry::RiglHandle;
use crate::error::{Result, Warning, WarningKind};

/// A model with the clips of another humanoid, retargeted, after its own.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_retargeted_clips(model: RiglHandle, source: RiglHandle) -> RiglHandle {
    model_call(|| find_model(model)?.with_retargeted_clips(&find_model(source)?))
}

/// A model with the clips of one that has the same rig, after its own. Joints match by name, and a warning lists
/// those that match nothing.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_clips_from(model: RiglHandle, source: RiglHandle) -> RiglHandle {
    model_call(|| {
        let (combined, unmatched) = find_model(model)?.with_clips_from(&find_model(source)?)?;
        if unmatched.is_empty() {
            return Ok(combined);
        }
        let mut asset = combined.asset().clone();
        let message = format!("the added clips animate {unmatched:?}, which the model lacks");
        asset.warnings.push(Warning::new(WarningKind::Rig, message));
        Ok(combined.with_same_rig(asset))
    })
}

/// A model with no clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_without_clips(model: RiglHandle) -> RiglHandle {
    model_call(|| Ok(find_model(model)?.without_clips()))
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

/// A model that wears the meshes of `garment` on its own skeleton, as one more part called `name`.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_with_garment(
    model: RiglHandle,
    name: RiglString,
    garment: RiglHandle,
) -> RiglHandle {
    model_call(|| {
        let (dressed, _added_joints) =
            find_model(model)?.with_garment(name.read()?, &find_model(garment)?)?;
        Ok(dressed)
    })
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

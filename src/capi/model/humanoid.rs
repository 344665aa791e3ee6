//! The C calls that read and correct a humanoid map.

use crate::capi::support::boundary::index_call;
use crate::capi::support::model_object::{find_model, model_call};
use crate::capi::support::pointers::{RiglString, read_slice};
use crate::capi::support::registry::RiglHandle;
use crate::error::{Error, ErrorKind, Result};
use crate::model::HumanBone;

fn bone_named(name: &RiglString) -> Result<HumanBone> {
    let name = name.read()?;
    let unknown = || {
        Error::new(
            ErrorKind::NotFound,
            format_args!("{name:?} is not a bone of VRM, such as \"leftUpperArm\""),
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
            None => Err(Error::new(ErrorKind::NotFound, format_args!("the model has no {}", bone.name()))),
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
            let joint = usize::try_from(joint).ok().map(|index| model.joints().find(index)).transpose()?;
            humanoid.set(bone_named(bone)?, joint);
        }
        model.with_humanoid(&humanoid)
    })
}

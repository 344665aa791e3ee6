//! A clip's tracks, as C describes them.

use crate::anim::{ClipBuilder, Interpolation};
use crate::capi::support::constants::choose;
use crate::capi::support::pointers::{read_slice, read_vectors};
use crate::error::{Error, Result};
use crate::handle::{JointId, MorphId};
use glam::{Quat, Vec4};

/// A joint's translation, with 3 floats a key.
pub const RIGL_TRACK_TRANSLATION: u32 = 0;
/// A joint's rotation, with the x, y, z and w of a quaternion for each key.
pub const RIGL_TRACK_ROTATION: u32 = 1;
/// A joint's scale, with 3 floats a key.
pub const RIGL_TRACK_SCALE: u32 = 2;
/// A blend shape's weight, with 1 float a key.
pub const RIGL_TRACK_MORPH_WEIGHT: u32 = 3;

pub const RIGL_INTERPOLATION_LINEAR: u32 = 0;
pub const RIGL_INTERPOLATION_STEP: u32 = 1;
/// Each time has three keys: the in-tangent, the value and the out-tangent.
pub const RIGL_INTERPOLATION_CUBIC: u32 = 2;

/// The keys of one property in a clip.
#[repr(C)]
pub struct RiglTrack {
    /// A `RIGL_TRACK_` constant.
    property: u32,
    /// The index of the joint or the blend shape.
    target: u32,
    /// A `RIGL_INTERPOLATION_` constant.
    interpolation: u32,
    /// How many times there are.
    count: usize,
    times: *const f32,
    keys: *const f32,
}

impl RiglTrack {
    /// # Safety
    /// The arrays have the lengths that the struct states.
    pub(super) unsafe fn add_to(&self, clip: &mut ClipBuilder) -> Result<()> {
        let interpolations = [
            (RIGL_INTERPOLATION_LINEAR, Interpolation::Linear),
            (RIGL_INTERPOLATION_STEP, Interpolation::Step),
            (RIGL_INTERPOLATION_CUBIC, Interpolation::Cubic),
        ];
        let interpolation = choose(self.interpolation, "RIGL_INTERPOLATION_", &interpolations)?;
        let key_count = self.count.saturating_mul(if interpolation == Interpolation::Cubic { 3 } else { 1 });
        let joint = JointId(self.target);

        // SAFETY: this function's contract.
        unsafe {
            let times = read_slice(self.times, self.count)?;
            match self.property {
                RIGL_TRACK_TRANSLATION => {
                    clip.add_translation(joint, interpolation, times, &read_vectors(self.keys, key_count)?)
                }
                RIGL_TRACK_SCALE => {
                    clip.add_scale(joint, interpolation, times, &read_vectors(self.keys, key_count)?)
                }
                RIGL_TRACK_ROTATION => {
                    let keys: Vec<Vec4> = read_vectors(self.keys, key_count)?;
                    let rotations: Vec<Quat> = keys.into_iter().map(Quat::from_vec4).collect();
                    clip.add_rotation(joint, interpolation, times, &rotations)
                }
                RIGL_TRACK_MORPH_WEIGHT => clip.add_morph_weight(
                    MorphId(self.target),
                    interpolation,
                    times,
                    read_slice(self.keys, key_count)?,
                ),
                other => {
                    return Err(Error::invalid(format_args!("{other} is none of the RIGL_TRACK_ constants")));
                }
            };
        }
        Ok(())
    }
}

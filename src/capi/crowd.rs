//! The C calls on arrays of instances. Each locks its scene once, and visits each instance once.

use super::arguments::{
    Growable, RiglTransform, default_call, read_optional_slice, read_slice, read_struct, write_array,
};
use super::blend_space::BlendSpaceObject;
use super::boundary::{RiglHandle, bool_call};
use super::registry::{
    NO_HANDLE, SceneObject, SceneState, find, find_model, find_optional, lock, with_scene,
};
use crate::error::{At, Result, ensure};
use crate::scene::Instance;
use glam::{Mat4, Vec2, Vec4};
use std::ptr::null;
use std::sync::Arc;

/// New values for many instances. Each array has an entry for each instance, or is null to leave that value alone. Clips go
/// together with weights, and a blend space with points.
#[repr(C)]
pub struct RiglCrowd {
    size: usize,
    count: usize,
    instances: *const RiglHandle,
    /// 16 floats each, by columns.
    transforms: *const f32,
    /// One that is above 0 starts a fade of that length, as `rigl_instance_fade_out` does, to the clips that follow. Set it
    /// only in the frame in which the instance's clips change, since each call starts the fade anew.
    fade_out_seconds: *const f32,
    /// How many of `clips` and of `weights` each instance has, for `rigl_instance_blend`; 0 by default.
    clips_per_instance: usize,
    /// Indices of clips.
    clips: *const u32,
    weights: *const f32,
    /// In place of clips and weights, the space for `rigl_instance_blend_at`; 0 by default.
    blend_space: RiglHandle,
    /// 2 floats each, of which a line reads the first.
    points: *const f32,
    /// Seconds to seek to.
    times: *const f32,
    speeds: *const f32,
    /// 4 floats each.
    tints: *const f32,
    /// 4 floats each.
    user_data: *const f32,
}

impl Default for RiglCrowd {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            count: 0,
            instances: null(),
            transforms: null(),
            fade_out_seconds: null(),
            clips_per_instance: 0,
            clips: null(),
            weights: null(),
            blend_space: NO_HANDLE,
            points: null(),
            times: null(),
            speeds: null(),
            tints: null(),
            user_data: null(),
        }
    }
}

impl Growable for RiglCrowd {
    const SET_UP_BY: &'static str = "rigl_crowd_default";
}

/// The arrays of a [`RiglCrowd`]. Those that were null are empty.
struct CrowdValues<'a> {
    instances: &'a [RiglHandle],
    transforms: &'a [[f32; 16]],
    fade_out_seconds: &'a [f32],
    clips_per_instance: usize,
    clips: &'a [u32],
    weights: &'a [f32],
    blend_space: Option<Arc<BlendSpaceObject>>,
    points: &'a [[f32; 2]],
    times: &'a [f32],
    speeds: &'a [f32],
    tints: &'a [[f32; 4]],
    user_data: &'a [[f32; 4]],
}

impl RiglCrowd {
    /// # Safety
    /// The arrays have the lengths that the struct states.
    unsafe fn values(&self) -> Result<CrowdValues<'_>> {
        let blend_space = find_optional(self.blend_space)?;
        ensure!(
            blend_space.is_none() || self.clips_per_instance == 0,
            "a crowd has both clips and a blend space"
        );
        let has_clips = self.clips_per_instance > 0;
        ensure!(
            [self.clips.is_null(), self.weights.is_null()] == [!has_clips; 2],
            "a crowd needs all or none of clips, weights and clips_per_instance"
        );
        ensure!(self.points.is_null() || blend_space.is_some(), "a crowd has points, but no blend space");

        let count = self.count;
        let clip_count = count.saturating_mul(self.clips_per_instance);
        let point_count = if blend_space.is_some() { count } else { 0 };
        // SAFETY: this function's contract.
        unsafe {
            Ok(CrowdValues {
                instances: read_slice(self.instances, count)?,
                transforms: read_optional_slice(self.transforms.cast(), count)?,
                fade_out_seconds: read_optional_slice(self.fade_out_seconds, count)?,
                clips_per_instance: self.clips_per_instance,
                clips: read_slice(self.clips, clip_count)?,
                weights: read_slice(self.weights, clip_count)?,
                blend_space,
                points: read_slice(self.points.cast(), point_count)?,
                times: read_optional_slice(self.times, count)?,
                speeds: read_optional_slice(self.speeds, count)?,
                tints: read_optional_slice(self.tints.cast(), count)?,
                user_data: read_optional_slice(self.user_data.cast(), count)?,
            })
        }
    }
}

impl CrowdValues<'_> {
    /// `blend` is working memory.
    fn apply(&self, index: usize, instance: &mut Instance, blend: &mut Vec<(usize, f32)>) -> Result<()> {
        if let Some(transform) = self.transforms.get(index) {
            instance.set_transform(Mat4::from_cols_array(transform));
        }
        if let Some(&seconds) = self.fade_out_seconds.get(index).filter(|&&seconds| seconds > 0.0) {
            instance.fade_out(seconds);
        }
        if self.clips_per_instance > 0 {
            let own = index * self.clips_per_instance..(index + 1) * self.clips_per_instance;
            blend.clear();
            blend.extend(own.map(|place| (self.clips[place] as usize, self.weights[place])));
            instance.blend(blend)?;
        }
        if let Some(space) = &self.blend_space {
            space.play_on(instance, Vec2::from(self.points[index]))?;
        }
        if let Some(&time) = self.times.get(index) {
            instance.seek(time);
        }
        if let Some(&speed) = self.speeds.get(index) {
            instance.set_speed(speed);
        }
        if let Some(&tint) = self.tints.get(index) {
            instance.set_tint(Vec4::from(tint));
        }
        if let Some(&values) = self.user_data.get(index) {
            instance.set_user_data(Vec4::from(values));
        }
        Ok(())
    }
}

/// Sets a crowd to its defaults, with no instances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_crowd_default(crowd: *mut RiglCrowd, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(crowd, size) }
}

/// Adds `count` instances, each at its matrix in `transforms`, and writes their handles to `instances`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_scene_spawn(
    scene: RiglHandle,
    model: RiglHandle,
    transforms: *const f32,
    instances: *mut RiglHandle,
    count: usize,
) -> bool {
    bool_call(|| {
        let owner = find::<SceneObject>(scene)?;
        let model = find_model(model)?;
        // SAFETY: the header's rule for arrays.
        let transforms = unsafe { read_slice(transforms.cast(), count) }?;
        ensure!(count == 0 || !instances.is_null(), "a pointer is null");

        let mut state = lock(&owner);
        for (index, transform) in transforms.iter().enumerate() {
            let handle = state.spawn(&owner, &model, Mat4::from_cols_array(transform));
            // SAFETY: the header's rule for arrays.
            unsafe { instances.add(index).write(handle) };
        }
        Ok(())
    })
}

/// Sets the values of a crowd, in the order of its fields. It stops at the first instance that fails, and names it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_scene_set_crowd(scene: RiglHandle, crowd: *const RiglCrowd) -> bool {
    let set_all = |state: &mut SceneState| {
        // SAFETY: the header's rule for structs.
        let crowd = unsafe { read_struct(crowd) }?;
        // SAFETY: the header's rule for arrays.
        let values = unsafe { crowd.values() }?;

        let mut blend = Vec::new();
        for (index, &handle) in values.instances.iter().enumerate() {
            let outcome =
                state.instance_mut(handle).and_then(|instance| values.apply(index, instance, &mut blend));
            outcome.at(format_args!("instances[{index}]"))?;
        }
        Ok(())
    };
    bool_call(|| with_scene(scene, set_all))
}

/// Writes the `rigl_instance_root_motion` of each of `count` instances to `motions`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_scene_root_motions(
    scene: RiglHandle,
    instances: *const RiglHandle,
    motions: *mut RiglTransform,
    count: usize,
) -> bool {
    let write_all = |state: &mut SceneState| {
        let mut found = Vec::new();
        // SAFETY: the header's rule for arrays.
        let instances = unsafe { read_slice(instances, count) }?;
        for (index, &handle) in instances.iter().enumerate() {
            let id = state.id_of(handle).at(format_args!("instances[{index}]"))?;
            found.push(RiglTransform::from_transform(&state.scene.instance(id)?.root_motion()));
        }
        // SAFETY: the header's rule for arrays.
        unsafe { write_array(motions, count, found.into_iter()) }?;
        Ok(())
    };
    bool_call(|| with_scene(scene, write_all))
}

//! The C calls that make blend spaces.

use super::arguments::{RiglKey, read_slice};
use super::boundary::{RiglHandle, handle_call};
use super::registry::{Object, find, find_model, register};
use crate::error::Result;
use crate::scene::{AnimationLayer, BlendSpace, Instance};
use glam::Vec2;

/// A line reads only the x of a point.
pub(crate) enum BlendSpaceObject {
    Line(BlendSpace<f32>),
    Plane(BlendSpace<Vec2>),
}

impl Object for BlendSpaceObject {
    const NOUN: &'static str = "a blend space";
}

impl BlendSpaceObject {
    pub fn play_on<'a>(&self, instance: &'a mut Instance, point: Vec2) -> Result<&'a mut Instance> {
        match self {
            Self::Line(line) => instance.blend_at(line, point.x),
            Self::Plane(plane) => instance.blend_at(plane, point),
        }
    }

    pub fn play_on_layer<'a, 'b>(
        &self,
        layer: &'a mut AnimationLayer<'b>,
        point: Vec2,
    ) -> Result<&'a mut AnimationLayer<'b>> {
        match self {
            Self::Line(line) => layer.blend_at(line, point.x),
            Self::Plane(plane) => layer.blend_at(plane, point),
        }
    }
}

/// A blend space of `count` clips on a line, each at its speed. It serves any model that has clips of the same names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_blend_space_line(
    model: RiglHandle,
    clips: *const RiglKey,
    speeds: *const f32,
    count: usize,
) -> RiglHandle {
    handle_call(|| {
        // SAFETY: the header's rule for arrays.
        let (clips, speeds) = unsafe { (read_slice(clips, count)?, read_slice(speeds, count)?) };
        let placed: Vec<(RiglKey, f32)> = clips.iter().copied().zip(speeds.iter().copied()).collect();
        Ok(register(BlendSpaceObject::Line(BlendSpace::line(&find_model(model)?, &placed)?)))
    })
}

/// A blend space of `count` clips in a plane, each at its velocity of 2 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_blend_space_plane(
    model: RiglHandle,
    clips: *const RiglKey,
    velocities: *const f32,
    count: usize,
) -> RiglHandle {
    handle_call(|| {
        // SAFETY: the header's rule for arrays.
        let (clips, velocities) =
            unsafe { (read_slice(clips, count)?, read_slice(velocities.cast(), count)?) };
        let placed: Vec<(RiglKey, Vec2)> =
            clips.iter().copied().zip(velocities.iter().copied().map(Vec2::from_array)).collect();
        Ok(register(BlendSpaceObject::Plane(BlendSpace::plane(&find_model(model)?, &placed)?)))
    })
}

/// A plane of `count` clips, each at the velocity that it is found to have, as x and z of model space. With root motion on, an
/// instance travels at the velocity of its point, even where the clips were made in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_blend_space_by_velocity(
    model: RiglHandle,
    clips: *const RiglKey,
    count: usize,
) -> RiglHandle {
    handle_call(|| {
        // SAFETY: the header's rule for arrays.
        let clips = unsafe { read_slice(clips, count) }?;
        Ok(register(BlendSpaceObject::Plane(BlendSpace::by_velocity(&find_model(model)?, clips)?)))
    })
}

/// A new blend space that fades for this many seconds after a jump of its point, in place of 0.3. 0 turns that off.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_blend_space_with_smoothing(blend_space: RiglHandle, seconds: f32) -> RiglHandle {
    handle_call(|| {
        Ok(register(match &*find(blend_space)? {
            BlendSpaceObject::Line(line) => BlendSpaceObject::Line(line.clone().with_smoothing(seconds)),
            BlendSpaceObject::Plane(plane) => BlendSpaceObject::Plane(plane.clone().with_smoothing(seconds)),
        }))
    })
}

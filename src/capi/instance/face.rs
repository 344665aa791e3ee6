//! The C calls on an instance's blend shapes, expressions, gaze and springs.

use crate::capi::support::boundary::float_call;
use crate::capi::support::key::RiglKey;
use crate::capi::support::pointers::{RiglString, RiglVec3};
use crate::capi::support::registry::RiglHandle;
use crate::capi::support::scene_object::{instance_call, with_instance};

/// Sets a blend shape's weight, whatever the clips say. A name reaches all the shapes that have it.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_morph_weight(instance: RiglHandle, morph: RiglKey, weight: f32) -> bool {
    instance_call(instance, |instance| instance.set_morph_weight(morph, weight))
}

/// Gives a blend shape back to the clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_clear_morph_weight(instance: RiglHandle, morph: RiglKey) -> bool {
    instance_call(instance, |instance| instance.clear_morph_weight(morph))
}

/// A blend shape's weight, from the clips or as it was set.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_morph_weight(instance: RiglHandle, morph: RiglKey) -> f32 {
    float_call(|| with_instance(instance, |instance| instance.morph_weight(morph)))
}

/// Sets an expression's weight, from 0 to 1, whatever the clips say.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_expression(instance: RiglHandle, name: RiglString, weight: f32) -> bool {
    instance_call(instance, |instance| instance.set_expression(name.read()?, weight))
}

/// Gives an expression back to the clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_clear_expression(instance: RiglHandle, name: RiglString) -> bool {
    instance_call(instance, |instance| instance.clear_expression(name.read()?))
}

/// An expression's weight, from the clips or as it was set.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_expression(instance: RiglHandle, name: RiglString) -> f32 {
    float_call(|| with_instance(instance, |instance| instance.expression(name.read()?)))
}

/// Makes an avatar's eyes follow a world-space point. A null `target` gives them back to the clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_gaze(instance: RiglHandle, target: RiglVec3) -> bool {
    instance_call(instance, |instance| instance.set_gaze(target.read_optional()))
}

/// Turns the model's springs on or off.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_springs(instance: RiglHandle, are_on: bool) -> bool {
    instance_call(instance, |instance| Ok(instance.set_springs(are_on)))
}

/// Sets a world-space pull on all springs, which must be on.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_wind(instance: RiglHandle, wind: RiglVec3) -> bool {
    instance_call(instance, |instance| instance.set_wind(wind.read()?))
}

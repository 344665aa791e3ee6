//! The C calls that change how an instance looks.

use crate::capi::support::key::RiglKey;
use crate::capi::support::pointers::{RiglVec3, RiglVec4};
use crate::capi::support::registry::RiglHandle;
use crate::capi::support::scene_object::instance_call;

/// Shows or hides an instance, with all that it carries.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_visible(instance: RiglHandle, visible: bool) -> bool {
    instance_call(instance, |instance| Ok(instance.set_visible(visible)))
}

/// Shows or hides a part, such as a garment.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_part_visible(instance: RiglHandle, part: RiglKey, visible: bool) -> bool {
    instance_call(instance, |instance| instance.set_part_visible(part, visible))
}

/// Shows or hides the meshes of a material.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_material_visible(
    instance: RiglHandle,
    material: RiglKey,
    visible: bool,
) -> bool {
    instance_call(instance, |instance| instance.set_material_visible(material, visible))
}

/// Replaces a material's base colour in this instance.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_material_color(
    instance: RiglHandle,
    material: RiglKey,
    color: RiglVec4,
) -> bool {
    instance_call(instance, |instance| instance.set_material_color(material, color.read()?))
}

/// Sets an RGBA colour that multiplies every base colour.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_tint(instance: RiglHandle, tint: RiglVec4) -> bool {
    instance_call(instance, |instance| Ok(instance.set_tint(tint.read()?)))
}

/// Sets a colour that is added after lighting, as on a hit.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_flash(instance: RiglHandle, color: RiglVec3) -> bool {
    instance_call(instance, |instance| Ok(instance.set_flash(color.read()?)))
}

/// Fades an instance, from 0 for gone to 1 for whole.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_opacity(instance: RiglHandle, opacity: f32) -> bool {
    instance_call(instance, |instance| Ok(instance.set_opacity(opacity)))
}

/// Sets the values that shaders read as `rigl_user_data()`.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_user_data(instance: RiglHandle, values: RiglVec4) -> bool {
    instance_call(instance, |instance| Ok(instance.set_user_data(values.read()?)))
}

/// Sets the bits by which views, shadows and rays choose the instance; 1 by default.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_layer_mask(instance: RiglHandle, layer_mask: u32) -> bool {
    instance_call(instance, |instance| Ok(instance.set_layer_mask(layer_mask)))
}

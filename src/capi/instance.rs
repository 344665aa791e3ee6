//! The C calls that make an instance, place it, and change its looks and its face.

use super::arguments::{RiglAabb, RiglKey, RiglMat4, RiglTransform, RiglVec3, RiglVec4, choose, write_value};
use super::boundary::{RiglHandle, bool_call, float_call, handle_call, index_call};
use super::registry::{SceneObject, find, find_model, instance_call, lock, with_instance};
use crate::anim::RootMotion;
use glam::Mat4;

pub const RIGL_ROOT_MOTION_OFF: u32 = 0;
/// The joint's travel along model space's x and z.
pub const RIGL_ROOT_MOTION_TRANSLATION: u32 = 1;
/// That travel, and its turning about y.
pub const RIGL_ROOT_MOTION_TRANSLATION_AND_YAW: u32 = 2;
/// Both, and the height of a clip that climbs.
pub const RIGL_ROOT_MOTION_FULL: u32 = 3;

/// Adds an instance at the origin, in its rest pose.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_spawn(scene: RiglHandle, model: RiglHandle) -> RiglHandle {
    handle_call(|| {
        let owner = find::<SceneObject>(scene)?;
        let model = find_model(model)?;
        Ok(lock(&owner).spawn(&owner, &model, Mat4::IDENTITY))
    })
}

/// Switches to another model and plays on, with clips, joints, parts and shapes matched by name. It fails if that model
/// lacks a clip that is playing, or a joint that carries an instance.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_model(instance: RiglHandle, model: RiglHandle) -> bool {
    instance_call(instance, |instance| instance.set_model(&find_model(model)?))
}

/// Moves an instance.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_transform(instance: RiglHandle, transform: RiglMat4) -> bool {
    instance_call(instance, |instance| Ok(instance.set_transform(transform.read()?)))
}

/// Writes an instance's transform, as 16 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_transform(instance: RiglHandle, transform: *mut f32) -> bool {
    bool_call(|| {
        let found = with_instance(instance, |instance| Ok(instance.transform()))?;
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(transform.cast(), found.to_cols_array()) }
    })
}

/// Writes a model-space box around an instance's present pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_bounds(instance: RiglHandle, bounds: *mut RiglAabb) -> bool {
    bool_call(|| {
        let found = with_instance(instance, |instance| Ok(instance.bounds()))?;
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(bounds, found.into()) }
    })
}

/// Tells motion vectors and springs that the instance has been teleported.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_reset_motion(instance: RiglHandle) -> bool {
    instance_call(instance, |instance| Ok(instance.reset_motion()))
}

/// Keeps a joint's motion out of the pose, and gives it to `rigl_instance_root_motion`. `motion` is a `RIGL_ROOT_MOTION_`
/// constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_root_motion(instance: RiglHandle, joint: RiglKey, motion: u32) -> bool {
    let motions = [
        (RIGL_ROOT_MOTION_OFF, RootMotion::Off),
        (RIGL_ROOT_MOTION_TRANSLATION, RootMotion::Translation),
        (RIGL_ROOT_MOTION_TRANSLATION_AND_YAW, RootMotion::TranslationAndYaw),
        (RIGL_ROOT_MOTION_FULL, RootMotion::Full),
    ];
    instance_call(instance, |instance| {
        instance.set_root_motion(joint, choose(motion, "RIGL_ROOT_MOTION_", &motions)?)
    })
}

/// Writes the root motion of the last `rigl_scene_advance`. Multiply the instance's transform by it, from the right.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_root_motion(instance: RiglHandle, motion: *mut RiglTransform) -> bool {
    bool_call(|| {
        let found = with_instance(instance, |instance| Ok(instance.root_motion()))?;
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(motion, RiglTransform::from_transform(&found)) }
    })
}

/// The number that shaders read as `rigl_instance_id()`.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_number(instance: RiglHandle) -> isize {
    index_call(|| with_instance(instance, |instance| Ok(instance.id().number() as usize)))
}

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

/// Shows or hides all that hangs from a joint, whatever the clips say. The file or a clip must give the joint a visibility.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_joint_visible(
    instance: RiglHandle,
    joint: RiglKey,
    visible: bool,
) -> bool {
    instance_call(instance, |instance| instance.set_joint_visible(joint, Some(visible)))
}

/// Gives a joint's visibility back to the clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_clear_joint_visible(instance: RiglHandle, joint: RiglKey) -> bool {
    instance_call(instance, |instance| instance.set_joint_visible(joint, None))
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

/// Fades an instance with all that it carries, from 0 for gone to 1 for whole.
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

/// Sets whether the instance is deformed once a frame into the skin cache, for all its passes.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_skin_once(instance: RiglHandle, skin_once: bool) -> bool {
    instance_call(instance, |instance| Ok(instance.set_skin_once(skin_once)))
}

/// Sets a blend shape's weight, whatever the clips say. The first shape of a name stands for all that have it.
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
pub extern "C" fn rigl_instance_set_expression(
    instance: RiglHandle,
    expression: RiglKey,
    weight: f32,
) -> bool {
    instance_call(instance, |instance| instance.set_expression(expression, weight))
}

/// Gives an expression back to the clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_clear_expression(instance: RiglHandle, expression: RiglKey) -> bool {
    instance_call(instance, |instance| instance.clear_expression(expression))
}

/// An expression's weight, from the clips or as it was set.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_expression(instance: RiglHandle, expression: RiglKey) -> f32 {
    float_call(|| with_instance(instance, |instance| instance.expression(expression)))
}

/// Makes an avatar's eyes follow a world-space point. A null `target` gives them back to the clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_gaze(instance: RiglHandle, target: RiglVec3) -> bool {
    instance_call(instance, |instance| instance.set_gaze(target.read_optional()))
}

/// Turns the model's springs off, or on again.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_springs(instance: RiglHandle, are_on: bool) -> bool {
    instance_call(instance, |instance| Ok(instance.set_springs(are_on)))
}

/// Sets a world-space pull on all springs, which must be on.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_wind(instance: RiglHandle, wind: RiglVec3) -> bool {
    instance_call(instance, |instance| instance.set_wind(wind.read()?))
}

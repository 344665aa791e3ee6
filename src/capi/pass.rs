//! The C calls on passes.

use super::arguments::{RiglString, choose, read_slice};
use super::boundary::{RiglHandle, bool_call, handle_call};
use super::registry::{Object, find, lock, register};
use crate::error::{Error, Result};
use crate::gl::{Blend, DepthTest};
use crate::render::{Cull, Pass, Surfaces};
use std::sync::Mutex;

/// Opaque and masked materials, into depth alone.
pub const RIGL_PASS_DEPTH: u32 = 0;
/// Opaque and masked materials, shaded.
pub const RIGL_PASS_OPAQUE: u32 = 1;
/// Blended materials, back to front.
pub const RIGL_PASS_BLENDED: u32 = 2;
/// Blended materials where their alpha is 1, into depth alone. Draw it before `RIGL_PASS_BLENDED`.
pub const RIGL_PASS_BLENDED_DEPTH: u32 = 3;
/// Both faces of all materials, into the depth of a shadow map.
pub const RIGL_PASS_SHADOW: u32 = 4;
/// The outlines of toon materials.
pub const RIGL_PASS_OUTLINES: u32 = 5;

/// Fragments pass in front of what is there, or at the same depth.
pub const RIGL_DEPTH_TEST_NEARER: u32 = 0;
/// They pass behind it, which is what an x-ray shows.
pub const RIGL_DEPTH_TEST_FARTHER: u32 = 1;
pub const RIGL_DEPTH_TEST_EQUAL: u32 = 2;
pub const RIGL_DEPTH_TEST_ALWAYS: u32 = 3;

/// The back faces of materials that are not double-sided are culled.
pub const RIGL_CULL_BY_MATERIAL: u32 = 0;
pub const RIGL_CULL_BACK: u32 = 1;
pub const RIGL_CULL_FRONT: u32 = 2;
pub const RIGL_CULL_NONE: u32 = 3;

/// A colour replaces what is there.
pub const RIGL_BLEND_OFF: u32 = 0;
pub const RIGL_BLEND_ALPHA: u32 = 1;
pub const RIGL_BLEND_PREMULTIPLIED: u32 = 2;
pub const RIGL_BLEND_ADD: u32 = 3;
pub const RIGL_BLEND_MULTIPLY: u32 = 4;

/// Opaque and masked materials.
pub const RIGL_SURFACES_OPAQUE: u32 = 0;
pub const RIGL_SURFACES_BLENDED: u32 = 1;
pub const RIGL_SURFACES_ALL: u32 = 2;

impl Object for Mutex<Pass> {
    const NOUN: &'static str = "a pass";
}

/// Runs `action` on a pass, which is locked meanwhile. A call that also locks a scene locks the pass first.
pub(super) fn with_pass<T>(handle: RiglHandle, action: impl FnOnce(&mut Pass) -> Result<T>) -> Result<T> {
    let pass = find::<Mutex<Pass>>(handle)?;
    action(&mut lock(&pass))
}

/// Runs the body of a C function that calls one of a pass's setters, and returns whether it succeeded.
fn pass_call(handle: RiglHandle, body: impl FnOnce(&mut Pass) -> Result<&mut Pass>) -> bool {
    bool_call(|| with_pass(handle, |pass| body(pass).map(drop)))
}

/// A pass that starts as one of the `RIGL_PASS_` constants, and can be changed.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_new(kind: u32) -> RiglHandle {
    handle_call(|| {
        let pass = match kind {
            RIGL_PASS_DEPTH => Pass::depth(),
            RIGL_PASS_OPAQUE => Pass::opaque(),
            RIGL_PASS_BLENDED => Pass::blended(),
            RIGL_PASS_BLENDED_DEPTH => Pass::blended_depth(),
            RIGL_PASS_SHADOW => Pass::shadow(),
            RIGL_PASS_OUTLINES => Pass::outlines(),
            _ => return Err(Error::invalid(format_args!("there is no pass {kind}"))),
        };
        Ok(register(Mutex::new(pass)))
    })
}

/// Sets which fragments pass, by a `RIGL_DEPTH_TEST_` constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_depth_test(pass: RiglHandle, test: u32) -> bool {
    let tests = [
        (RIGL_DEPTH_TEST_NEARER, DepthTest::Nearer),
        (RIGL_DEPTH_TEST_FARTHER, DepthTest::Farther),
        (RIGL_DEPTH_TEST_EQUAL, DepthTest::Equal),
        (RIGL_DEPTH_TEST_ALWAYS, DepthTest::Always),
    ];
    pass_call(pass, |pass| Ok(pass.set_depth_test(choose(test, "RIGL_DEPTH_TEST_", &tests)?)))
}

/// Sets whether depth is written.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_depth_write(pass: RiglHandle, writes: bool) -> bool {
    pass_call(pass, |pass| Ok(pass.set_depth_write(writes)))
}

/// Offsets depth as `glPolygonOffset` does.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_depth_bias(pass: RiglHandle, factor: f32, units: f32) -> bool {
    pass_call(pass, |pass| Ok(pass.set_depth_bias(factor, units)))
}

/// Sets which faces are culled, by a `RIGL_CULL_` constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_cull(pass: RiglHandle, cull: u32) -> bool {
    let culls = [
        (RIGL_CULL_BY_MATERIAL, Cull::ByMaterial),
        (RIGL_CULL_BACK, Cull::Back),
        (RIGL_CULL_FRONT, Cull::Front),
        (RIGL_CULL_NONE, Cull::None),
    ];
    pass_call(pass, |pass| Ok(pass.set_cull(choose(cull, "RIGL_CULL_", &culls)?)))
}

/// Sets how colours meet those in the target, by a `RIGL_BLEND_` constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_blend(pass: RiglHandle, blend: u32) -> bool {
    let blends = [
        (RIGL_BLEND_OFF, Blend::Off),
        (RIGL_BLEND_ALPHA, Blend::Alpha),
        (RIGL_BLEND_PREMULTIPLIED, Blend::Premultiplied),
        (RIGL_BLEND_ADD, Blend::Add),
        (RIGL_BLEND_MULTIPLY, Blend::Multiply),
    ];
    pass_call(pass, |pass| Ok(pass.set_blend(choose(blend, "RIGL_BLEND_", &blends)?)))
}

/// Sets which channels are written.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_color_mask(
    pass: RiglHandle,
    red: bool,
    green: bool,
    blue: bool,
    alpha: bool,
) -> bool {
    pass_call(pass, |pass| Ok(pass.set_color_mask([red, green, blue, alpha])))
}

/// Sets whether the edges of masked materials are smoothed in a multisampled target.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_alpha_to_coverage(pass: RiglHandle, is_on: bool) -> bool {
    pass_call(pass, |pass| Ok(pass.set_alpha_to_coverage(is_on)))
}

/// Sets which materials are drawn, by a `RIGL_SURFACES_` constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_surfaces(pass: RiglHandle, surfaces: u32) -> bool {
    let kinds = [
        (RIGL_SURFACES_OPAQUE, Surfaces::Opaque),
        (RIGL_SURFACES_BLENDED, Surfaces::Blended),
        (RIGL_SURFACES_ALL, Surfaces::All),
    ];
    pass_call(pass, |pass| Ok(pass.set_surfaces(choose(surfaces, "RIGL_SURFACES_", &kinds)?)))
}

/// Draws only the materials whose tags share a bit with `mask`.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_material_tags(pass: RiglHandle, mask: u32) -> bool {
    pass_call(pass, |pass| Ok(pass.set_material_tags(mask)))
}

/// Sets whether a material's own shader draws it. By default it does unless the pass has one.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_material_shaders(pass: RiglHandle, are_used: bool) -> bool {
    pass_call(pass, |pass| Ok(pass.set_material_shaders(are_used)))
}

/// Sets a uniform that is a float, a vector, a square matrix or an array of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_pass_set_floats(
    pass: RiglHandle,
    name: RiglString,
    values: *const f32,
    count: usize,
) -> bool {
    // SAFETY: the header's rule for arrays.
    pass_call(pass, |pass| Ok(pass.set_floats(name.read()?, unsafe { read_slice(values, count) }?)))
}

/// Sets a uniform that is made of integers or booleans, or a sampler's unit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_pass_set_ints(
    pass: RiglHandle,
    name: RiglString,
    values: *const i32,
    count: usize,
) -> bool {
    // SAFETY: the header's rule for arrays.
    pass_call(pass, |pass| Ok(pass.set_ints(name.read()?, unsafe { read_slice(values, count) }?)))
}

/// Sets a sampler to one of the host's GL textures.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_texture(pass: RiglHandle, name: RiglString, texture: u32) -> bool {
    pass_call(pass, |pass| Ok(pass.set_texture(name.read()?, texture)))
}

/// Sets the binding of a uniform block.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_pass_set_uniform_block(pass: RiglHandle, name: RiglString, binding: u32) -> bool {
    pass_call(pass, |pass| Ok(pass.set_uniform_block(name.read()?, binding)))
}

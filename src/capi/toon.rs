//! Toon shading, as C reads and changes it.

use super::arguments::{Growable, RiglKey, default_call, read_struct, write_struct};
use super::boundary::{RiglHandle, index_call};
use super::material::replace_image;
use super::registry::{NO_HANDLE, find_model, model_call};
use crate::error::Result;
use crate::model::{Outline, Toon};

/// Two tones with a rim and an outline, as in VRM's MToon. The lit tone is the material's base colour. Colours are linear.
#[repr(C)]
pub struct RiglToon {
    size: usize,
    shade_color: [f32; 3],
    /// Moves the border between the tones, from -1, all shade, to 1, all lit.
    shift: f32,
    /// Scales the red of `shift_map`, which is added to that.
    shift_scale: f32,
    /// How sharp the border is, from 0 to 1.
    sharpness: f32,
    ambient_evenness: f32,
    matcap_color: [f32; 3],
    rim_color: [f32; 3],
    rim_power: f32,
    rim_lift: f32,
    rim_lighting: f32,
    /// In the model's units, or as a share of the viewport's height. 0, the default, draws none.
    outline_width: f32,
    is_outline_on_screen: bool,
    /// Beyond this distance, an outline on the screen shrinks with the model.
    outline_max_distance: f32,
    outline_color: [f32; 3],
    outline_lighting: f32,
    /// How far the UVs move and turn in a second.
    uv_scroll: [f32; 2],
    uv_spin: f32,
    /// Each map is an image, or 0 to keep the map that the material has.
    shade_map: RiglHandle,
    shift_map: RiglHandle,
    matcap_map: RiglHandle,
    rim_map: RiglHandle,
    outline_map: RiglHandle,
    uv_speed_map: RiglHandle,
}

impl Default for RiglToon {
    fn default() -> Self {
        Self::of(&Toon::default())
    }
}

impl Growable for RiglToon {
    const SET_UP_BY: &'static str = "rigl_toon_default or rigl_model_toon";
}

impl RiglToon {
    fn of(toon: &Toon) -> Self {
        let max_distance =
            if let Outline::OnScreen { max_distance, .. } = toon.outline { Some(max_distance) } else { None };
        Self {
            size: size_of::<Self>(),
            shift: toon.shift,
            shift_scale: toon.shift_scale,
            sharpness: toon.sharpness,
            ambient_evenness: toon.ambient_evenness,
            rim_power: toon.rim_power,
            rim_lift: toon.rim_lift,
            rim_lighting: toon.rim_lighting,
            outline_lighting: toon.outline_lighting,
            uv_spin: toon.uv_spin,
            shade_color: toon.shade_color.into(),
            matcap_color: toon.matcap_color.into(),
            rim_color: toon.rim_color.into(),
            outline_color: toon.outline_color.into(),
            uv_scroll: toon.uv_scroll.into(),
            outline_width: toon.outline.width(),
            is_outline_on_screen: max_distance.is_some(),
            outline_max_distance: max_distance.unwrap_or(f32::INFINITY),
            shade_map: NO_HANDLE,
            shift_map: NO_HANDLE,
            matcap_map: NO_HANDLE,
            rim_map: NO_HANDLE,
            outline_map: NO_HANDLE,
            uv_speed_map: NO_HANDLE,
        }
    }

    fn laid_over(&self, old: Toon) -> Result<Toon> {
        let outline = match self.outline_width {
            0.0 => Outline::None,
            width if self.is_outline_on_screen => {
                Outline::OnScreen { width, max_distance: self.outline_max_distance }
            }
            width => Outline::InModel(width),
        };
        let mut toon = Toon {
            shift: self.shift,
            shift_scale: self.shift_scale,
            sharpness: self.sharpness,
            ambient_evenness: self.ambient_evenness,
            rim_power: self.rim_power,
            rim_lift: self.rim_lift,
            rim_lighting: self.rim_lighting,
            outline_lighting: self.outline_lighting,
            uv_spin: self.uv_spin,
            shade_color: self.shade_color.into(),
            matcap_color: self.matcap_color.into(),
            rim_color: self.rim_color.into(),
            outline_color: self.outline_color.into(),
            uv_scroll: self.uv_scroll.into(),
            outline,
            ..old
        };
        replace_image(&mut toon.shade_map, self.shade_map)?;
        replace_image(&mut toon.shift_map, self.shift_map)?;
        replace_image(&mut toon.matcap_map, self.matcap_map)?;
        replace_image(&mut toon.rim_map, self.rim_map)?;
        replace_image(&mut toon.outline_map, self.outline_map)?;
        replace_image(&mut toon.uv_speed_map, self.uv_speed_map)?;
        Ok(toon)
    }
}

/// Sets toon shading to MToon's defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_toon_default(toon: *mut RiglToon, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(toon, size) }
}

/// Writes a material's toon shading, with 0 for its maps, and returns 1. If it has none, this writes the defaults and returns 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_toon(
    model: RiglHandle,
    key: RiglKey,
    toon: *mut RiglToon,
    size: usize,
) -> isize {
    index_call(|| {
        let found = find_model(model)?.material(key)?.toon.as_ref().map(RiglToon::of);
        let has_toon = found.is_some();
        // SAFETY: the header's rule for structs.
        unsafe { write_struct(toon, size, &found.unwrap_or_default()) }.map(|()| has_toon.into())
    })
}

/// A model in which a material has this toon shading, or none if `toon` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_with_toon(
    model: RiglHandle,
    key: RiglKey,
    toon: *const RiglToon,
) -> RiglHandle {
    model_call(|| {
        let model = find_model(model)?;
        let mut material = model.material(key)?.clone();
        let old = material.toon.take().unwrap_or_default();
        if !toon.is_null() {
            // SAFETY: the header's rule for structs.
            material.toon = Some(unsafe { read_struct(toon) }?.laid_over(old)?);
        }
        model.with_material(key, material)
    })
}

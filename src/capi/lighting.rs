//! A scene's light and its environment, as C describes them.

use super::arguments::{Growable, RiglString, choose, default_call, read_slice, read_struct, write_struct};
use super::boundary::{RiglHandle, bool_call, handle_call};
use super::registry::{NO_HANDLE, Object, SceneState, find_optional, register, with_scene};
use super::renderer::with_renderer;
use crate::error::Result;
use crate::light::{Environment, Lighting, PointLight, Shadows, SpotLight, ToneMapping};
use std::ptr::null;
use std::sync::Arc;

pub const RIGL_TONE_MAPPING_NONE: u32 = 0;
/// Khronos PBR Neutral.
pub const RIGL_TONE_MAPPING_PBR_NEUTRAL: u32 = 1;

/// A lamp that shines in all directions.
#[repr(C)]
pub struct RiglPointLight {
    position: [f32; 3],
    /// At a distance of 1.
    color: [f32; 3],
}

/// A lamp that shines in a cone.
#[repr(C)]
pub struct RiglSpotLight {
    position: [f32; 3],
    direction: [f32; 3],
    /// At a distance of 1, on its axis.
    color: [f32; 3],
    /// The angle from the axis at which it begins to fade.
    inner_angle: f32,
    /// The angle from the axis at which it is dark.
    outer_angle: f32,
}

/// The light of the built-in shading, in world space. The manual's page on light explains it.
#[repr(C)]
pub struct RiglLighting {
    size: usize,
    /// Towards the sun.
    sun_direction: [f32; 3],
    sun: [f32; 3],
    sky: [f32; 3],
    ground: [f32; 3],
    /// At most 8.
    point_count: usize,
    points: *const RiglPointLight,
    /// At most 8.
    spot_count: usize,
    spots: *const RiglSpotLight,
    /// The distance along the view from which the sun's shadows are shown.
    shadow_near: f32,
    /// The distance up to which they are shown; 0, the default, for no shadows.
    shadow_far: f32,
    /// From 1 to 4.
    shadow_cascades: u32,
    /// The width of each shadow map in texels.
    shadow_size: u32,
    /// Only instances that share a bit with this cast shadows.
    shadow_layer_mask: u32,
    /// A `RIGL_TONE_MAPPING_` constant.
    tone_mapping: u32,
    /// In place of `sky` and `ground`; 0, the default, for none.
    environment: RiglHandle,
    environment_intensity: f32,
    /// The angle by which it is turned about +y.
    environment_rotation: f32,
    exposure: f32,
}

impl Default for RiglLighting {
    fn default() -> Self {
        Self::with_colors_of(&Lighting::default())
    }
}

impl RiglLighting {
    fn with_colors_of(lighting: &Lighting) -> Self {
        let shadows = Shadows::new(0.0);
        Self {
            size: size_of::<Self>(),
            sun_direction: lighting.sun_direction.to_array(),
            sun: lighting.sun.to_array(),
            sky: lighting.sky.to_array(),
            ground: lighting.ground.to_array(),
            point_count: 0,
            points: null(),
            spot_count: 0,
            spots: null(),
            shadow_near: shadows.near,
            shadow_far: shadows.far,
            shadow_cascades: shadows.cascades,
            shadow_size: shadows.size,
            shadow_layer_mask: shadows.layer_mask,
            tone_mapping: RIGL_TONE_MAPPING_NONE,
            environment: NO_HANDLE,
            environment_intensity: lighting.environment_intensity,
            environment_rotation: lighting.environment_rotation,
            exposure: lighting.exposure,
        }
    }
}

impl Growable for RiglLighting {
    const SET_UP_BY: &'static str = "rigl_lighting_default";
}

impl RiglLighting {
    /// # Safety
    /// The arrays have the lengths that the struct states.
    unsafe fn to_lighting(&self) -> Result<Lighting> {
        // SAFETY: this function's contract.
        let (points, spots) =
            unsafe { (read_slice(self.points, self.point_count)?, read_slice(self.spots, self.spot_count)?) };
        let point_light = |light: &RiglPointLight| PointLight::new(light.position.into(), light.color.into());
        let spot_light = |light: &RiglSpotLight| SpotLight {
            position: light.position.into(),
            direction: light.direction.into(),
            color: light.color.into(),
            inner_angle: light.inner_angle,
            outer_angle: light.outer_angle,
        };
        let shadows = Shadows {
            near: self.shadow_near,
            far: self.shadow_far,
            cascades: self.shadow_cascades,
            size: self.shadow_size,
            layer_mask: self.shadow_layer_mask,
        };
        let tone_mappings = [
            (RIGL_TONE_MAPPING_NONE, ToneMapping::None),
            (RIGL_TONE_MAPPING_PBR_NEUTRAL, ToneMapping::PbrNeutral),
        ];

        Ok(Lighting {
            sun_direction: self.sun_direction.into(),
            sun: self.sun.into(),
            sky: self.sky.into(),
            ground: self.ground.into(),
            points: points.iter().map(point_light).collect(),
            spots: spots.iter().map(spot_light).collect(),
            shadows: (shadows.far != 0.0).then_some(shadows),
            environment: find_optional::<Environment>(self.environment)?.map(Arc::unwrap_or_clone),
            environment_intensity: self.environment_intensity,
            environment_rotation: self.environment_rotation,
            exposure: self.exposure,
            tone_mapping: choose(self.tone_mapping, "RIGL_TONE_MAPPING_", &tone_mappings)?,
        })
    }
}

/// Sets the light to that of a new scene: a sun, and a sky over a ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_lighting_default(lighting: *mut RiglLighting, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(lighting, size) }
}

/// Sets the light to a look for showing a character. Destroy its `environment` once you have handed it to a scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_lighting_studio(lighting: *mut RiglLighting, size: usize) -> bool {
    bool_call(|| {
        // SAFETY: the header's rule for structs.
        let write = |value: &RiglLighting| unsafe { write_struct(lighting, size, value) };
        let studio = Lighting::studio();
        let for_c = RiglLighting {
            tone_mapping: RIGL_TONE_MAPPING_PBR_NEUTRAL,
            ..RiglLighting::with_colors_of(&studio)
        };
        // A first write shows that the handle will not be lost.
        write(&for_c)?;
        write(&RiglLighting { environment: studio.environment.map_or(NO_HANDLE, register), ..for_c })
    })
}

/// Replaces a scene's light.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_scene_set_lighting(scene: RiglHandle, lighting: *const RiglLighting) -> bool {
    let set = |state: &mut SceneState| {
        // SAFETY: the header's rules for structs and arrays.
        let lighting = unsafe { read_struct(lighting)?.to_lighting() }?;
        lighting.validate_lamps()?;
        if let Some(shadows) = &lighting.shadows {
            shadows.validate()?;
        }
        state.scene.lighting = lighting;
        Ok(())
    };
    bool_call(|| with_scene(scene, set))
}

impl Object for Environment {
    const NOUN: &'static str = "an environment";
}

/// A grey room with soft lights.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_environment_studio() -> RiglHandle {
    handle_call(|| Ok(register(Environment::studio())))
}

/// Reads an equirectangular .hdr file.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_environment_load(path: RiglString) -> RiglHandle {
    handle_call(|| Ok(register(Environment::load(path.read()?)?)))
}

/// Reads an .hdr file from memory. `name` stands for it in messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_environment_from_bytes(
    name: RiglString,
    bytes: *const u8,
    length: usize,
) -> RiglHandle {
    handle_call(|| {
        // SAFETY: the header's rule for arrays.
        let bytes = unsafe { read_slice(bytes, length) }?;
        Ok(register(Environment::from_bytes(name.read()?, bytes)?))
    })
}

/// Reads one of the host's cube maps back from the GPU, so it is for loading time.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_environment_from_cube_map(renderer: RiglHandle, texture: u32) -> RiglHandle {
    handle_call(|| {
        with_renderer(renderer, |state| state.renderer.environment_from_cube_map(texture)).map(register)
    })
}

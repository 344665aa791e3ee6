//! The light of the built-in shading.

use super::environment::Environment;
use crate::error::{Result, ensure};
use glam::Vec3;

/// The most point lights, and the most spot lights.
pub(crate) const MAX_LIGHTS: usize = 8;

/// A sun, a few lamps, and the surroundings: a sky over a ground, or an image.
///
/// Colours are linear, and are what a white matt surface that faces the light shows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// The world-space direction towards the sun.
    pub sun_direction: Vec3,
    /// The sun's colour.
    pub sun: Vec3,
    /// The light from above (+y).
    pub sky: Vec3,
    /// The light from below.
    pub ground: Vec3,
    /// At most 8; drawing with more is an error. Lambert shading ignores them.
    pub points: Vec<PointLight>,
    /// At most 8, likewise.
    pub spots: Vec<SpotLight>,
    /// The sun's shadows; none by default.
    pub shadows: Option<Shadows>,
    /// Light from an image, in place of `sky` and `ground`.
    pub environment: Option<Environment>,
    /// What the environment's light is multiplied by; 1 by default.
    pub environment_intensity: f32,
    /// The angle by which the environment is turned about +y.
    pub environment_rotation: f32,
    /// What lit colours are multiplied by before tone mapping; 1 by default.
    pub exposure: f32,
    /// The tone mapping of lit colours. Unlit materials keep theirs.
    pub tone_mapping: ToneMapping,
}

impl Lighting {
    pub(crate) fn validate_lamps(&self) -> Result<()> {
        for (field, count) in [("points", self.points.len()), ("spots", self.spots.len())] {
            ensure!(
                count <= MAX_LIGHTS,
                "`Lighting::{field}` has {count} lights, and the limit is {MAX_LIGHTS}"
            );
        }
        Ok(())
    }

    /// A look for showing a character: the [studio](Environment::studio), a sun in its key light, and tone mapping.
    /// Add [`Shadows`] that suit your scene's size.
    pub fn studio() -> Self {
        Self {
            sun_direction: Vec3::new(-0.38, 0.55, 0.74),
            sun: Vec3::new(0.68, 0.66, 0.63),
            environment: Some(Environment::studio()),
            tone_mapping: ToneMapping::PbrNeutral,
            ..Self::default()
        }
    }
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            sun_direction: Vec3::new(0.44, 0.58, 0.69),
            sun: Vec3::new(0.73, 0.71, 0.68),
            sky: Vec3::new(0.39, 0.42, 0.47),
            ground: Vec3::new(0.24, 0.21, 0.18),
            points: Vec::new(),
            spots: Vec::new(),
            shadows: None,
            environment: None,
            environment_intensity: 1.0,
            environment_rotation: 0.0,
            exposure: 1.0,
            tone_mapping: ToneMapping::None,
        }
    }
}

/// A light that falls off with the square of the distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// In world space.
    pub position: Vec3,
    /// The colour at a distance of 1.
    pub color: Vec3,
}

impl PointLight {
    /// A light at `position`.
    pub fn new(position: Vec3, color: Vec3) -> Self {
        Self { position, color }
    }
}

/// A point light that shines within a cone, as in `KHR_lights_punctual`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpotLight {
    /// In world space.
    pub position: Vec3,
    /// The direction in which it shines.
    pub direction: Vec3,
    /// The colour at a distance of 1, on its axis.
    pub color: Vec3,
    /// The angle from the axis at which it begins to fade.
    pub inner_angle: f32,
    /// The angle from the axis at which it is dark.
    pub outer_angle: f32,
}

impl SpotLight {
    /// A light that fades over the outer quarter of its cone.
    pub fn new(position: Vec3, direction: Vec3, color: Vec3, outer_angle: f32) -> Self {
        Self { position, direction, color, inner_angle: 0.75 * outer_angle, outer_angle }
    }
}

/// How light that is brighter than white is brought within it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMapping {
    /// It is left to the host, or clipped.
    #[default]
    None,
    /// Khronos PBR Neutral, which keeps the colours of materials.
    PbrNeutral,
}

/// The sun's shadows. See [`Frame::draw_shadows`](crate::Frame::draw_shadows).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadows {
    /// The distance along the view from which shadows are shown; 0 by default.
    pub near: f32,
    /// The distance up to which they are shown.
    pub far: f32,
    /// Among how many maps that range is divided, from 1 to 4; 3 by default. Each is a pass over the casters.
    pub cascades: u32,
    /// The width of each map in texels, from 256 on; 2,048 by default. It is cut to what the driver allows.
    pub size: u32,
    /// Only instances whose [own mask](crate::Instance::set_layer_mask) shares a bit with this cast. All bits by default.
    pub layer_mask: u32,
}

impl Shadows {
    /// Shadows up to a distance from the camera.
    pub fn new(far: f32) -> Self {
        Self { near: 0.0, far, cascades: 3, size: 2048, layer_mask: u32::MAX }
    }
}

//! Materials and their images, as C reads and changes them.

use super::arguments::{Growable, RiglKey, choose, default_call, read_slice, read_struct, write_struct};
use super::boundary::{RiglHandle, bool_call, handle_call};
use super::registry::{NO_HANDLE, Object, find_model, find_optional, model_call, register};
use crate::error::Result;
use crate::model::{AlphaMode, Image, Material, MaterialShader, Texture};
use crate::shader::ShaderSource;

/// Alpha is ignored.
pub const RIGL_ALPHA_OPAQUE: u32 = 0;
/// Fragments whose alpha is below the cutoff are discarded.
pub const RIGL_ALPHA_MASK: u32 = 1;
/// The surface is blended with what lies behind it.
pub const RIGL_ALPHA_BLEND: u32 = 2;
/// glTF's default.
const USUAL_CUTOFF: f32 = 0.5;

/// A metallic-roughness material, as in glTF. Colours are linear.
#[repr(C)]
pub struct RiglMaterial {
    size: usize,
    base_color: [f32; 4],
    emissive: [f32; 3],
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    /// A `RIGL_ALPHA_` constant.
    alpha_mode: u32,
    alpha_cutoff: f32,
    /// The bits by which `rigl_pass_set_material_tags` chooses it.
    tags: u32,
    render_queue: i32,
    double_sided: bool,
    unlit: bool,
    /// Each map is an image, or 0 to keep the map that the material has.
    base_color_map: RiglHandle,
    metallic_roughness_map: RiglHandle,
    normal_map: RiglHandle,
    occlusion_map: RiglHandle,
    emissive_map: RiglHandle,
    /// The shader source of its own fragment shader, or 0 to keep the one that it has. Passes set its uniforms.
    shader: RiglHandle,
}

impl Default for RiglMaterial {
    fn default() -> Self {
        Self::of(&Material::default())
    }
}

impl Growable for RiglMaterial {
    const SET_UP_BY: &'static str = "rigl_material_default or rigl_model_material";
}

impl RiglMaterial {
    fn of(material: &Material) -> Self {
        let (alpha_mode, alpha_cutoff) = match material.alpha_mode {
            AlphaMode::Opaque => (RIGL_ALPHA_OPAQUE, USUAL_CUTOFF),
            AlphaMode::Mask(cutoff) => (RIGL_ALPHA_MASK, cutoff),
            AlphaMode::Blend => (RIGL_ALPHA_BLEND, USUAL_CUTOFF),
        };
        Self {
            size: size_of::<Self>(),
            base_color: material.base_color.to_array(),
            emissive: material.emissive.to_array(),
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            alpha_mode,
            alpha_cutoff,
            tags: material.tags,
            render_queue: material.render_queue,
            double_sided: material.double_sided,
            unlit: material.unlit,
            base_color_map: NO_HANDLE,
            metallic_roughness_map: NO_HANDLE,
            normal_map: NO_HANDLE,
            occlusion_map: NO_HANDLE,
            emissive_map: NO_HANDLE,
            shader: NO_HANDLE,
        }
    }

    /// `material` with these values in place of its own.
    pub(super) fn laid_over(&self, mut material: Material) -> Result<Material> {
        let alpha_modes = [
            (RIGL_ALPHA_OPAQUE, AlphaMode::Opaque),
            (RIGL_ALPHA_MASK, AlphaMode::Mask(self.alpha_cutoff)),
            (RIGL_ALPHA_BLEND, AlphaMode::Blend),
        ];
        material.alpha_mode = choose(self.alpha_mode, "RIGL_ALPHA_", &alpha_modes)?;
        material.base_color = self.base_color.into();
        material.emissive = self.emissive.into();
        material.metallic = self.metallic;
        material.roughness = self.roughness;
        material.normal_scale = self.normal_scale;
        material.occlusion_strength = self.occlusion_strength;
        material.tags = self.tags;
        material.render_queue = self.render_queue;
        material.double_sided = self.double_sided;
        material.unlit = self.unlit;

        replace_image(&mut material.base_color_map, self.base_color_map)?;
        replace_image(&mut material.metallic_roughness_map, self.metallic_roughness_map)?;
        replace_image(&mut material.normal_map, self.normal_map)?;
        replace_image(&mut material.occlusion_map, self.occlusion_map)?;
        replace_image(&mut material.emissive_map, self.emissive_map)?;
        if let Some(source) = find_optional::<ShaderSource>(self.shader)? {
            material.shader = Some(MaterialShader::new(&source)?);
        }
        Ok(material)
    }
}

/// A map keeps its sampler, its UV set and its transform.
pub(super) fn replace_image(map: &mut Option<Texture>, image: RiglHandle) -> Result<()> {
    let Some(image) = find_optional::<Image>(image)? else { return Ok(()) };
    let image = Image::clone(&image);
    match map {
        Some(texture) => texture.image = image,
        None => *map = Some(image.into()),
    }
    Ok(())
}

/// Sets a material to its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_material_default(material: *mut RiglMaterial, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(material, size) }
}

/// Writes one of a model's materials, with 0 for its maps and its shader.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_material(
    model: RiglHandle,
    key: RiglKey,
    material: *mut RiglMaterial,
    size: usize,
) -> bool {
    bool_call(|| {
        let found = RiglMaterial::of(find_model(model)?.material(key)?);
        // SAFETY: the header's rule for structs.
        unsafe { write_struct(material, size, &found) }
    })
}

/// A model with one material changed. What the struct has no field for, such as toon shading, is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_with_material(
    model: RiglHandle,
    key: RiglKey,
    material: *const RiglMaterial,
) -> RiglHandle {
    model_call(|| {
        let model = find_model(model)?;
        // SAFETY: the header's rule for structs.
        let changed = unsafe { read_struct(material) }?.laid_over(model.material(key)?.clone())?;
        model.with_material(key, changed)
    })
}

impl Object for Image {
    const NOUN: &'static str = "an image";
}

/// An image from a copy of `length` bytes of 8-bit RGBA, top row first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_image_from_rgba(
    width: u32,
    height: u32,
    pixels: *const u8,
    length: usize,
) -> RiglHandle {
    handle_call(|| {
        // SAFETY: the header's rule for arrays.
        let pixels = unsafe { read_slice(pixels, length) }?;
        Ok(register(Image::from_rgba(width, height, pixels.to_vec())?))
    })
}

/// An image that is one of the host's `GL_TEXTURE_2D`s. The host keeps it alive, and it must give linear values.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_image_from_gl(texture: u32) -> RiglHandle {
    handle_call(|| Ok(register(Image::from_gl(texture))))
}

//! Materials and textures made in code.

use super::*;

pub fn image(width: u32, texels: &[[u8; 4]]) -> Texture {
    let mut texture =
        Texture::from(Image::from_rgba(width, texels.len() as u32 / width, texels.concat()).unwrap());
    texture.sampler.magnify = Filter::Nearest;
    texture
}

/// Red and green above, blue and white below.
pub fn four_colors() -> Texture {
    image(2, &[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]])
}

pub fn changed(mut material: Material, change: impl FnOnce(&mut Material)) -> Material {
    change(&mut material);
    material
}

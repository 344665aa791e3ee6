//! KTX2 textures.

use crate::support::gltf::*;
use crate::support::*;

/// UASTC's block of one colour: mode 8, and then a byte for each channel.
fn solid_block([red, green, blue]: [u8; 3]) -> [u8; 16] {
    (0x17 | u128::from(u32::from_le_bytes([red, green, blue, 255])) << 5).to_le_bytes()
}

/// A square UASTC image, with a mip level for each colour.
pub fn uastc(side: u32, colors: &[[u8; 3]]) -> Vec<u8> {
    const DESCRIPTOR: [u32; 11] =
        [44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 0x0303, 16, 0, 127 << 16, 0, 0, u32::MAX];
    let level_count = colors.len() as u32;
    let descriptor_start = 80 + 24 * level_count;
    let header = [0, 1, side, side, 0, 0, 1, level_count, 0, descriptor_start, 44, 0, 0, 0, 0, 0, 0];

    let mut index: Vec<u64> = Vec::new();
    let mut levels = Vec::new();
    for (level, &color) in colors.iter().enumerate() {
        let blocks = solid_block(color).repeat((side >> level).div_ceil(4).pow(2) as usize);
        index.extend([
            u64::from(descriptor_start + 44) + levels.len() as u64,
            blocks.len() as u64,
            blocks.len() as u64,
        ]);
        levels.extend(blocks);
    }
    let words = bytemuck::cast_slice;
    [b"\xabKTX 20\xbb\r\n\x1a\n", words(&header), bytemuck::cast_slice(&index), words(&DESCRIPTOR), &levels]
        .concat()
}

/// A triangle that covers the middle of the view, and on which the image repeats once in `period` pixels.
pub fn textured_with(image: &[u8], period: f32) -> Gltf {
    let mut file = Gltf::triangle();
    file.attribute("POSITION", &TRIANGLE.map(|corner| corner * 8.0 - vec3(2.0, 2.0, 0.0)));
    file.attribute("TEXCOORD_0", &TRIANGLE.map(|corner| corner.truncate() * 64.0 / period));
    file.textured(image);
    file.json["textures"] = json!([{"extensions": {"KHR_texture_basisu": {"source": 0}}}]);
    file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    file
}

#[test]
fn the_files_own_mip_levels_are_sampled_whether_or_not_the_driver_takes_blocks() -> Result<()> {
    let gpu = Gpu::new();
    let grey = [128; 3];
    let image = uastc(64, &[grey, GREEN, BLUE]);
    let mut sizes = Vec::new();
    for mut renderer in
        [gpu.unrestricted_renderer(Config::default()), gpu.minimal_renderer(Config::default())?]
    {
        for (period, color) in [(64.0, grey), (32.0, GREEN), (2.0, BLUE)] {
            let model = textured_with(&image, period).load()?;
            assert_eq!(model.warnings(), []);
            // ETC2, which is all that the least of ES has, needs hints that these blocks lack.
            let found = gpu.draw(&mut renderer, &mut scene_of(&model).0, &front()).at(0.0, 0.0);
            if !on_es() || sizes.len() < 3 {
                assert_color(found, color);
            }
            sizes.push(renderer.model_bytes() / (64 * 64 + 32 * 32 + 16 * 16));
        }
    }
    assert_eq!([sizes[0], sizes[3]], [1, if on_es() { 1 } else { 4 }], "bytes for each pixel");
    Ok(())
}

#[test]
fn a_level_too_large_for_the_driver_is_passed_over() -> Result<()> {
    let gpu = Gpu::desktop();
    let model = textured_with(&uastc(2048, &[RED, GREEN]), 4096.0).load()?;
    let picture = gpu.draw(&mut gpu.minimal_renderer(Config::default())?, &mut scene_of(&model).0, &front());
    assert_color(picture.at(0.0, 0.0), GREEN);
    Ok(())
}

#[test]
fn a_damaged_image_gives_way_to_the_ordinary_one() -> Result<()> {
    let image = uastc(8, &[RED]);
    let mut file = textured_with(&image[..image.len() - 9], 64.0);
    let view = file.view(&encoded_image(BLUE, 2, image::ImageFormat::Png));
    file.json["textures"][0]["source"] = file.push("images", json!({"bufferView": view})).into();

    let model = file.load()?;
    assert_warns(&model, &["images[0]", "KTX2"]);
    assert_color(Gpu::new().portrait(&model).at(0.0, 0.0), BLUE);
    Ok(())
}

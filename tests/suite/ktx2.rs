//! KTX2 textures.

use crate::support::gltf::*;
use crate::support::samples::*;
use crate::support::*;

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
            assert_color(gpu.draw(&mut renderer, &mut scene_of(&model).0, &front()).at(0.0, 0.0), color);
            sizes.push(renderer.model_bytes() / (64 * 64 + 32 * 32 + 16 * 16));
        }
    }
    assert_eq!([sizes[0], sizes[3]], [1, if on_es() { 1 } else { 4 }], "bytes for each pixel");
    Ok(())
}

#[test]
fn an_image_with_one_level_warns_where_its_sampler_wants_more() -> Result<()> {
    let mut file = textured_with(&uastc(64, &[GREEN]), 64.0);
    file.json["textures"][0]["sampler"] = file.push("samplers", json!({"minFilter": 9987})).into();
    assert_warns(&file.load()?, &["textures[0]", "no mip levels"]);
    file.json["textures"][0]["sampler"] = file.push("samplers", json!({"minFilter": 9729})).into();
    assert_eq!(file.load()?.warnings(), []);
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

#[test]
fn normals_in_two_channels_get_their_third() -> Result<()> {
    let gpu = Gpu::new();
    let lit = |image: &[u8]| {
        let mut file = textured_with(image, 64.0);
        file.json["materials"] =
            json!([{"normalTexture": {"index": 0}, "pbrMetallicRoughness": {"metallicFactor": 0}}]);
        file.load().map(|model| gpu.portrait(&model).at(0.0, 0.0))
    };
    // The descriptor's first sample says that the image has only red and green.
    let mut two = uastc(8, &[[196, 130, 0]]);
    two[80 + 24 + 31] = 6;
    assert_color(lit(&two)?, lit(&uastc(8, &[[196, 130, 235]]))?);
    assert_ne!(lit(&two)?, lit(&uastc(8, &[[196, 130, 0]]))?);
    Ok(())
}

#[test]
fn rows_run_as_the_file_says() -> Result<()> {
    let gpu = Gpu::new();
    for (orientation, first_row) in [(b"rd", RED), (b"ru", BLUE)] {
        let (mut image, blue) = (uastc(8, &[RED]), uastc(8, &[BLUE]));
        let end = image.len();
        image[end - 32..].copy_from_slice(&blue[end - 32..]);
        image.extend([&18u32.to_le_bytes()[..], b"KTXorientation\0", orientation, &[0; 3]].concat());
        image[56..64].copy_from_slice(bytemuck::bytes_of(&[end as u32, 24]));
        assert_color(gpu.portrait(&textured_with(&image, 64.0).load()?).at(0.0, 0.0), first_row);
    }
    Ok(())
}

#[test]
fn a_level_that_lies_past_the_end_is_damage() -> Result<()> {
    const FIRST_LEVEL_OFFSET: usize = 80;
    let mut image = uastc(8, &[GREEN]);
    image[FIRST_LEVEL_OFFSET..][..8].fill(0xff);
    assert_warns(&textured_with(&image, 8.0).load()?, &["level 0", "past the end"]);
    Ok(())
}

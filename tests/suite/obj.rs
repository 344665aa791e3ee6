//! OBJ and MTL files, as their many writers save them.

use crate::support::gltf::{encoded_image, load_bytes};
use crate::support::samples::*;
use crate::support::*;
use image::{ImageFormat, RgbaImage};

const OBJ: &str = "\u{feff}# two squares\r\nmtllib my library.mtl\r\nv -3 -1 0\r\nv -1 -1 0\r\nv -1 1 0\r\nv -3 1 0\r\nvt 0 0\r\n\
    g left side\r\nusemtl painted wood\r\nf 1/1 2/1 \\\r\n 3/1 4/1 # a comment\r\n\
    v 1 -1 0\r\nv 3 -1 0\r\nv 3 1 0\r\nv 1 1 0\r\ng right\r\nusemtl glow\r\ns 1\r\nf -4 -3 -2 -1\r\n";

#[test]
fn an_obj_loads_as_people_save_it() -> Result<()> {
    let library = "newmtl painted wood\r\nKd 0 0 0\r\nmap_Kd -s 2 2 1 -bm 1 my maps\\wood 1.png\r\nnewmtl glow\r\nKd 0 0 0\r\nKe 0 0 1\r\n";
    let model = Model::from_bytes("a.OBJ", OBJ.as_bytes(), &LoadOptions::default(), |name| match name {
        "my library.mtl" => Ok(library.into()),
        "my maps/wood 1.png" => Ok(encoded_image(RED, 1, image::ImageFormat::Png)),
        _ => panic!("{name}"),
    })?;
    assert_eq!(
        (Vec::from_iter(model.parts().iter().map(|part| part.1)), model.warnings()),
        (vec!["left side", "right"], &[][..])
    );
    let picture = Gpu::new().portrait(&model);
    assert!(
        picture.covered() == 512
            && picture.at(-2.0, 0.0)[0] > 200
            && picture.at(-2.0, 0.0)[1] < 50
            && picture.at(2.0, 0.0)[2] == 255
    );
    assert_eq!(normals(&model), [Vec3::Z; 4]);
    assert_eq!(
        Vec::from_iter(load_bytes("a.obj", OBJ.as_bytes())?.warnings().iter().map(Warning::kind)),
        [WarningKind::Material]
    );
    Ok(())
}

#[test]
fn a_damaged_obj_names_its_line() {
    for (text, words) in [
        ("v 0 0 0\nv 1;5 0 0\nf 1 2 1", ["line 2", "\"1;5\""]),
        ("v 0 0 0\n\nf 1 1 2", ["line 3", "no vertex 2"]),
        ("v 0 0 0\nf 1 1 -2", ["line 2", "no vertex -2"]),
        ("v 0 nan 0\nf 1 1 1", ["line 1", "not finite"]),
        ("<html>", ["line 1", "not an OBJ"]),
        ("", ["a.obj", "no faces"]),
    ] {
        assert_fails(load_bytes("a.obj", text.as_bytes()), ErrorKind::Invalid, &words);
    }
}

#[test]
fn obj_groups_keep_file_numbers_smoothing_and_objects_apart() -> Result<()> {
    let load = |z: f32, faces: &str| {
        load_bytes("a.obj", format!("v 0 0 0\nv 1 0 {z}\nv 0 1 0\nv -1 0 {z}\ns 1\n{faces}").as_bytes())
    };
    let roof = load(-1.0, "o left\ng tiles\nf 1 2 3\no right\ng tiles\nf 1 3 4")?;
    assert_eq!(Vec::from_iter(roof.parts().iter().map(|part| part.1)), ["left/tiles", "right/tiles"]);
    assert_near(normals(&roof)[0], Vec3::Z, 1e-6);
    let (mut scene, id) = scene_of(&roof.with_morph_from("flat", &load(0.0, "g b\nf 1 3 4\ng a\nf 1 2 3")?)?);
    scene.instance_mut(id)?.set_morph_weight("flat", 1.0)?;
    assert_eq!(positions(&mut scene, id), [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::ZERO, Vec3::Y, Vec3::NEG_X]);
    assert_eq!(
        roof.with_moved_vertices(0, &[(0, Vec3::Z), (0, Vec3::ONE)])?.source_positions(0)?[0],
        Vec3::ONE
    );
    Ok(())
}

#[test]
fn text_files_take_any_line_ending() -> Result<()> {
    for end in ["\n", "\r\n", "\r"] {
        let obj = ["# a triangle", "v 0 0 0", "v 1 0 0", "v 0 1 0", "f 1 2 3"].join(end);
        assert_eq!(load_bytes("a.obj", obj.as_bytes())?.source_positions(0)?, [Vec3::ZERO, Vec3::X, Vec3::Y]);
        assert_fails(load_bytes("a.obj", (obj + "9").as_bytes()), ErrorKind::Invalid, &["line 5", "39"]);
        let fap = ["# one frame", "2.1 a 25 1", &"0 ".repeat(68), "50"].join(end);
        assert_eq!(FapAnimation::from_bytes("a.fap", fap.as_bytes())?.frames, [(2.0, Faps::default())]);
    }
    Ok(())
}

const CORNERS: &str = "v -2 -2 0\nv 2 -2 0\nv 2 2.5 0\nv -2 2.5 0\n";
const MAPPED_FACE: &str = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";

#[test]
fn the_habits_of_exporters_and_locales_give_the_same_card() -> Result<()> {
    let expected = load_bytes("a.obj", format!("{CORNERS}f 1 2 3 4").as_bytes())?;
    for (text, warning_count) in [
        (CORNERS.replace('.', ",") + "f 1 2 3 4", 0),
        (CORNERS.replace('-', "\u{2212}") + "f 1 2 3 4", 0),
        (format!("{CORNERS}f 1 2 3 4\r\n\0"), 0),
        (format!("{CORNERS}f 1 2 3 4\n\x1a"), 0),
        (format!("\u{feff}{CORNERS}f 1 2 3 4"), 0),
        (format!("{CORNERS}vn -nan(ind) 1.#QNAN -1.#IND00\nf 1//1 2//1 3//1 4//1"), 0),
        (format!("{CORNERS}vn 0 0 1\nf 1//0 2//0 3//0 4//0"), 0),
        (format!("{CORNERS}f 1/1 2/2 3/3 4/4"), 1),
        (format!("{CORNERS}g C:\\art\\\nf 1 2 3 4"), 0),
        (format!("{CORNERS}\u{feff}f 1 2 3 4"), 0),
        (CORNERS.replace('\n', " x y z\n") + "f 1/a 2 3 4", 1),
        (format!("{CORNERS}f 1 2\nf 1 2 3 4"), 1),
        (format!("{CORNERS}v nan inf 0\nf 1 2 3 4"), 1),
    ] {
        let model = load_bytes("a.obj", text.as_bytes())?;
        assert_eq!(model.bounds(), expected.bounds(), "{text:?}");
        assert_eq!((model.mesh_stats().triangles, model.warnings().len()), (2, warning_count), "{text:?}");
    }
    Ok(())
}

/// A card with one material, whose library and images are given.
fn card(statements: &str, images: &[(&str, Vec<u8>)]) -> Model {
    let text = format!("mtllib a.mtl\nusemtl card\n{CORNERS}{MAPPED_FACE}");
    let resolve = |name: &str| match images.iter().find(|image| image.0 == name) {
        Some((_, bytes)) => Ok(bytes.clone()),
        None if name == "a.mtl" => Ok(format!("newmtl card\n{statements}").into()),
        None => Err(std::io::ErrorKind::NotFound.into()),
    };
    Model::from_bytes("a.obj", text.as_bytes(), &LoadOptions::default(), resolve).unwrap()
}

fn halves(upper: [u8; 3], lower: [u8; 3]) -> RgbaImage {
    let with_alpha = |[red, green, blue]: [u8; 3]| [red, green, blue, 255].into();
    RgbaImage::from_fn(8, 8, |_, y| with_alpha(if y < 4 { upper } else { lower }))
}

fn encoded(image: RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The colours above and below, with no light but an even white one.
fn colors_of(model: &Model, ambient: f32) -> [[u8; 3]; 2] {
    let (mut scene, _) = scene_of(model);
    scene.lighting.sun = Vec3::ZERO;
    (scene.lighting.sky, scene.lighting.ground) = (Vec3::splat(ambient), Vec3::splat(ambient));
    let picture = Gpu::new().picture(Config::default(), &mut scene);
    [1.5, -1.0].map(|y| picture.at(0.0, y).map(|channel| if channel > 200 { 255 } else { 0 }))
}

#[test]
fn tga_bmp_and_dds_images_are_drawn_the_right_way_up() {
    let image = || halves(RED, BLUE);
    for (name, bytes) in [
        ("a.TGA", encoded(image(), ImageFormat::Tga)),
        ("a.bmp", encoded(image(), ImageFormat::Bmp)),
        ("a.dds", dds(image())),
    ] {
        assert_eq!(colors_of(&card(&format!("map_Kd {name}"), &[(name, bytes)]), 1.0), [RED, BLUE], "{name}");
    }
}

#[test]
fn blenders_maps_are_read() -> Result<()> {
    let png = |upper, lower| encoded(halves(upper, lower), ImageFormat::Png);
    let images = [
        ("color.png", png(RED, BLUE)),
        ("mask.png", png(WHITE, BLACK)),
        ("normals.png", png([128, 128, 255], [128, 128, 255])),
    ];
    assert_eq!(colors_of(&card("Kd 0 0 0\nmap_Ke color.png", &images), 0.0), [RED, BLUE]);
    assert_eq!(colors_of(&card("map_Kd color.png\nmap_d mask.png", &images), 1.0), [RED, BLACK]);

    let bumpy = card("map_Bump -bm 0,5 normals.png\nmap_Pr mask.png\nmap_Pm color.png", &images);
    let material = bumpy.material("card")?;
    assert!(material.normal_map.is_some() && material.metallic_roughness_map.is_some());
    assert_eq!([material.normal_scale, material.roughness, material.metallic], [0.5, 1.0, 1.0]);

    let from_maya = card("d nan\nbump normals.png -bm 2\nmap_Kd color.png # skin", &images);
    assert_eq!((from_maya.material("card")?.normal_scale, from_maya.warnings().len()), (2.0, 1));
    assert_eq!(colors_of(&from_maya, 1.0), [RED, BLUE]);

    let with_heights = card("bump mask.png", &images);
    assert!(with_heights.material("card")?.normal_map.is_none());
    assert!(with_heights.warnings()[0].to_string().contains("mask.png"));
    Ok(())
}

#[test]
fn material_names_are_matched_as_bytes() -> Result<()> {
    let text = [b"mtllib a.mtl\nusemtl \xea\xee\xe6\xe0\n", CORNERS.as_bytes(), b"f 1 2 3 4"].concat();
    let library = b"newmtl \xea\xee\xe6\xe0\nKd 1 0 0\nnewmtl \xe2\xee\xe4\xe0\nKd 0 0 1\n";
    let model = Model::from_bytes("a.obj", &text, &LoadOptions::default(), |_| Ok(library.into()))?;
    assert_eq!(colors_of(&model, 1.0), [RED; 2]);
    Ok(())
}

#[test]
fn vertex_colours_may_run_to_255() -> Result<()> {
    let pictures = ["255 64 0", "1 0.251 0"].map(|color| {
        let text = CORNERS.replace('\n', &format!(" {color}\n")) + "v 0 0 0 200 200 200\nf 1 2 3 4";
        Gpu::new().portrait(&load_bytes("a.obj", text.as_bytes()).unwrap())
    });
    pictures[0].assert_like(&pictures[1]);
    Ok(())
}

#[test]
fn files_are_found_in_any_case_and_by_the_ends_of_foreign_paths_but_never_outside() -> Result<()> {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path().join("model");
    std::fs::create_dir_all(folder.join("Maps")).unwrap();
    for path in [folder.join("Maps/Skin.PNG"), folder.join("eyes.png"), top.path().join("secret.png")] {
        std::fs::write(path, encoded_image(RED, 1, ImageFormat::Png)).unwrap();
    }
    std::fs::write(folder.join("a.obj"), format!("mtllib A.MTL\nusemtl card\n{CORNERS}{MAPPED_FACE}"))
        .unwrap();

    let secret = top.path().join("secret.png");
    for (name, is_found) in [
        ("maps/skin.png", true),
        ("C:\\Users\\Artist\\Desktop\\maps\\skin.png", true),
        ("/home/artist/EYES.png", true),
        ("..\\..\\textures\\eyes.png", true),
        ("../SECRET.png", false),
        ("maps/../../secret.png", false),
        (secret.to_str().unwrap(), false),
    ] {
        std::fs::write(folder.join("a.mtl"), format!("newmtl card\nmap_Kd {name}")).unwrap();
        let model = Model::load(folder.join("a.obj"))?;
        assert_eq!(model.material("card")?.base_color_map.is_some(), is_found, "{name}");
        assert_eq!(model.warnings().is_empty(), is_found, "{name}");
    }
    Ok(())
}

#[test]
fn a_header_that_claims_more_pixels_than_its_file_can_hold_costs_only_the_image() {
    let mut header = encoded_image(RED, 1, ImageFormat::Tga);
    header[12..16].copy_from_slice(&[0, 64, 0, 64]);
    let model = card(
        "map_Kd a.tga\nmap_Ke b.tga\nnorm c.tga",
        &["a.tga", "b.tga", "c.tga"].map(|name| (name, header.clone())),
    );
    assert!(model.warnings().len() == 3 && model.warnings()[0].to_string().contains("16384x16384"));
}

//! Finding and reading the images that models name.

use crate::support::gltf::*;
use crate::support::samples::*;
use crate::support::*;
use image::ImageFormat;

/// A triangle whose map is `name`, among `files`.
fn load(name: &str, files: &[(&str, [u8; 3])]) -> Result<Model> {
    let mut file = textured_with(&[], 64.0);
    (file.json["images"], file.json["textures"]) = (json!([{"uri": name}]), json!([{"source": 0}]));
    let folder = tempfile::tempdir().unwrap();
    for (name, color) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, encoded_image(*color, 2, ImageFormat::from_path(&path).unwrap())).unwrap();
    }
    std::fs::write(folder.path().join("a.gltf"), file.text(None)).unwrap();
    Model::load(folder.path().join("a.gltf"))
}

#[test]
fn an_image_is_found_in_a_subfolder_or_in_another_format() -> Result<()> {
    let gpu = Gpu::new();
    for (name, files) in [
        ("skin.png", &[("Textures/Body/Skin.png", GREEN)][..]),
        ("skin.psd", &[("skin.tif", GREEN)]),
        ("skin.png", &[("maps/skin.gif", GREEN)]),
        ("skin.png", &[("a/skin.bmp", RED), ("b/skin.png", GREEN)]),
        ("art/hero/skin.png", &[("foe/skin.png", RED), ("pack/hero/skin.png", GREEN)]),
    ] {
        assert_color(gpu.portrait(&load(name, files)?).at(0.0, 0.0), GREEN);
    }
    Ok(())
}

#[test]
fn no_image_is_taken_where_two_may_be_meant() -> Result<()> {
    let model = load("skin.png", &[("a/skin.png", RED), ("b/skin.png", GREEN)])?;
    assert_warns(&model, &["skin.png", "may be meant"]);
    assert!(model.material(0)?.base_color_map.is_none());
    Ok(())
}

#[test]
fn a_material_whose_map_is_missing_is_not_black() -> Result<()> {
    let mut file = textured_with(b"no image", 64.0);
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([0, 0, 0, 1]);
    let in_x3d = |field: &str, glow: u8| {
        let map = format!(r#"<ImageTexture containerField="{field}" url="gone.png"/>"#);
        x3d_with(
            &format!(r#"<Material diffuseColor="0 0 0" emissiveColor="{glow} 0 0">{map}</Material>"#),
            "",
        )
    };
    for model in [
        file.load()?,
        obj_with("Kd 0 0 0\nmap_Kd gone.png", &[])?,
        obj_with("Kd 0 0 0\nKe 1 1 1\nmap_Ke gone.png", &[])?,
        in_x3d("diffuseTexture", 0)?,
        in_x3d("emissiveTexture", 1)?,
    ] {
        let material = model.material(model.materials().len() - 1)?;
        assert!(material.base_color.min_element() > 0.3 && material.emissive == Vec3::ZERO, "{material:?}");
    }
    Ok(())
}

/// A triangle whose material "a" has these statements, beside the image `a.png`.
fn obj_with(statements: &str, image: &[u8]) -> Result<Model> {
    let obj = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3";
    load_among("a.obj", obj, &[("a.mtl", format!("newmtl a\n{statements}").as_bytes()), ("a.png", image)])
}

fn x3d_with(appearance: &str, in_geometry: &str) -> Result<Model> {
    let points = r#"<Coordinate point="0 0 0 1 0 0 0 1 0"/>"#;
    let shape =
        format!("<Appearance>{appearance}</Appearance><TriangleSet>{points}{in_geometry}</TriangleSet>");
    let scene = format!("<Billboard><Shape>{shape}</Shape></Billboard>");
    load_among("a.x3d", &format!(r#"<X3D version="4.0"><Scene>{scene}</Scene></X3D>"#), &[])
}

#[test]
fn an_obj_colour_map_cuts_out_and_what_a_material_loses_gives_a_warning() -> Result<()> {
    let with_alpha =
        |alpha: u8| obj_with("map_Kd a.png\nmap_Ka a.png", &png_of([[9, 9, 9, 255], [9, 9, 9, alpha]]));
    let cut_out = with_alpha(0)?;
    assert_eq!((cut_out.material("a")?.alpha_mode, cut_out.warnings()), (AlphaMode::Mask(0.5), &[][..]));
    assert_warns(&with_alpha(128)?, &["a.png", "alpha is left out"]);
    assert_warns(&obj_with("disp bumps.png", &[])?, &["bumps.png", "`disp`"]);

    let appearance = r#"<TwoSidedMaterial separateBackColor="true"/><FillProperties/>"#;
    let model = x3d_with(appearance, "<TextureCoordinateGenerator/>")?;
    for word in ["back faces", "FillProperties", "TextureCoordinateGenerator", "Billboard"] {
        assert_warns(&model, &[word, "skipped"]);
    }
    Ok(())
}

#[test]
fn a_job_pool_decodes_the_images_of_a_load() {
    struct TwoThreads(std::sync::atomic::AtomicUsize);
    impl JobPool for TwoThreads {
        fn run(&self, job: &(dyn Fn() + Sync)) {
            self.0.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            std::thread::scope(|threads| {
                threads.spawn(job);
                job();
            });
        }
    }

    let mut file = crate::support::gltf::Gltf::triangle();
    file.attribute("TEXCOORD_0", &[Vec2::ZERO, Vec2::X, Vec2::Y]);
    file.textured(&crate::support::gltf::encoded_image(GREEN, 8, image::ImageFormat::Png));
    let view = file.view(&crate::support::gltf::encoded_image(RED, 8, image::ImageFormat::Png));
    let source = file.push("images", serde_json::json!({"bufferView": view, "mimeType": "image/png"}));
    let index = file.push("textures", serde_json::json!({"source": source}));
    file.json["materials"][0]["emissiveTexture"] = serde_json::json!({"index": index});

    let pool = std::sync::Arc::new(TwoThreads(0.into()));
    let mut options = LoadOptions::default();
    options.job_pool = Some(pool.clone());
    let model = Model::from_bytes("two.glb", &file.glb(), &options, |_| unreachable!()).unwrap();
    assert_eq!(pool.0.load(std::sync::atomic::Ordering::Relaxed), 1);
    let gpu = Gpu::new();
    assert!(gpu.portrait(&model) == gpu.portrait(&file.load().unwrap()));
}

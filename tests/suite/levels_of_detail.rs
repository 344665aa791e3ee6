//! Simplified meshes, chosen by their error in pixels.

use crate::support::*;

/// A sheet whose halves are red and green through a UV seam. Its clip folds the top quarter sideways.
fn sheet() -> Model {
    let (mut builder, mut mesh, mut clip, mut material) =
        (ModelBuilder::new(), FaceMesh::default(), ClipBuilder::new(), unlit(WHITE));
    let joints =
        [0.0, 1.0].map(|y| builder.add_joint("", None, Transform::from_translation(Vec3::Y * y)).unwrap());
    mesh.positions = (0..33 * 33)
        .map(|index| vec3((index % 33) as f32, (index / 33) as f32, 0.0) / 8.0 - vec3(2.0, 2.0, 0.0))
        .collect();
    mesh.influences = mesh.positions.iter().map(|at| [(u32::from(at.y > 1.0), 1.0)]).collect();
    for (row, column) in (0..32 * 32).map(|cell| (cell / 32, cell % 32)) {
        mesh.add_face(&[0, 1, 34, 33].map(|corner| 33 * row + column + corner), 1);
        mesh.uvs[0].extend([vec2(if column < 16 { 0.25 } else { 0.75 }, 0.5); 4]);
    }
    material.base_color_map =
        Some(Image::from_rgba(2, 1, vec![255, 0, 0, 255, 0, 255, 0, 255]).unwrap().into());
    let (skin, part, material) = (
        builder.add_skin(&joints).unwrap(),
        builder.add_part(""),
        builder.add_material("", material).unwrap(),
    );
    builder.add_faces(part, Binding::Skin(skin), &vec![material.into(); 1024], mesh).unwrap();
    clip.translate(joints[1], Interpolation::Linear, &[0.0, 1.0], &[Vec3::Y, Vec3::ONE]);
    builder.add_clip("", clip).unwrap();
    builder.build()
}

fn simplified(pixels: f32) -> View {
    let mut view = front();
    view.lod = Some(Lod::new(&view, SIZE as u32, pixels));
    view
}

#[test]
fn simplification_keeps_seams_and_weights_on_every_path() {
    let gpu = Gpu::new();
    for config in every_path() {
        let (mut renderer, (mut scene, _)) = (gpu.renderer(config), scene_at(&sheet(), 1.0));
        let full = gpu.draw(&mut renderer, &mut scene, &front());
        assert_eq!(renderer.stats().triangles, 2048);
        gpu.draw(&mut renderer, &mut scene, &simplified(0.1)).assert_like(&full);
        assert!(renderer.stats().triangles < 300, "{:?}", renderer.stats());
    }
}

#[test]
fn the_level_follows_the_size_on_screen_with_hysteresis_and_shadows_share_it() {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_at(&sheet(), 0.0));
    let mut renderer = gpu.renderer(Config::default());
    // The first level's error is a 1,024th of the diagonal, and a unit is 8 pixels.
    let camera = simplified(32f32.sqrt() / 1024.0 * 8.0);
    let mut shadow = View::new(camera.view, Mat4::from_scale(vec3(0.01, 0.01, 1.0)) * camera.projection);
    shadow.lod = camera.lod;
    let is_full = [1.1, 0.95, 0.8, 0.95, 1.1].map(|scale| {
        scene.instance_mut(id).unwrap().set_transform(Mat4::from_scale(Vec3::splat(scale)));
        let mut frame = renderer.frame();
        [shadow, camera].iter().for_each(|view| frame.draw(&mut scene, view, &Pass::depth()).unwrap());
        drop(frame);
        assert!(renderer.stats().triangles == 4096 || renderer.stats().triangles < 2048);
        renderer.stats().triangles == 4096
    });
    assert_eq!(is_full, [true, true, false, false, true]);
}

#[test]
fn slow_updates_pose_small_instances_in_turns() {
    let (gpu, mut scene) = (Gpu::new(), crowd(&morphing_slider(), 16));
    let (mut renderer, mut view) = (gpu.renderer(Config::default()), simplified(0.5));
    for (pixels, expected) in [(1.0, 16), (100.0, 4)] {
        view.lod = view.lod.map(|lod| lod.with_slow_updates(pixels, 0.25));
        for _ in 0..4 {
            scene.advance(0.0625);
            renderer.draw(&mut scene, &view).unwrap();
            assert_eq!(renderer.stats().posed, expected);
        }
    }
}

#[test]
fn a_frozen_model_looks_like_its_pose() {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_at(&sheet(), 0.5));
    let statue = scene.instance_mut(id).unwrap().freeze(BuildOptions::default()).unwrap();
    assert!(statue.joints().is_empty());
    gpu.portrait(&statue).assert_like(&gpu.picture(Config::default(), &mut scene));
}

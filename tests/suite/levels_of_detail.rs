//! Simplified meshes, chosen by their error in pixels.

use crate::support::*;

/// A sheet whose halves are red and green through a UV seam. Its clip folds the top quarter sideways.
fn sheet() -> Model {
    let (mut builder, mut mesh, mut clip, mut material) =
        (ModelBuilder::new(), PolygonMesh::default(), ClipBuilder::new(), unlit(WHITE));
    let joints =
        [0.0, 1.0].map(|y| builder.add_joint("", None, Transform::from_translation(Vec3::Y * y)).unwrap());
    mesh.positions = (0..33 * 33)
        .map(|index| vec3((index % 33) as f32, (index / 33) as f32, 0.0) / 8.0 - vec3(2.0, 2.0, 0.0))
        .collect();
    mesh.influences = mesh.positions.iter().map(|at| [(u32::from(at.y > 1.0), 1.0)]).collect();
    for (row, column) in (0..32 * 32).map(|cell| (cell / 32, cell % 32)) {
        mesh.add_polygon(&[0, 1, 34, 33].map(|corner| 33 * row + column + corner), 1);
        mesh.uvs[0].extend([vec2(if column < 16 { 0.25 } else { 0.75 }, 0.5); 4]);
    }
    material.base_color_map =
        Some(Image::from_rgba(2, 1, vec![255, 0, 0, 255, 0, 255, 0, 255]).unwrap().into());
    let (skin, part, material) = (
        builder.add_skin(&joints).unwrap(),
        builder.add_part(""),
        builder.add_material("", material).unwrap(),
    );
    builder.add_polygons(part, Binding::Skin(skin), &vec![material.into(); 1024], mesh).unwrap();
    clip.add_translation(joints[1], Interpolation::Linear, &[0.0, 1.0], &[Vec3::Y, Vec3::ONE]);
    builder.add_clip("", clip).unwrap();
    builder.build()
}

fn simplified(pixels: f32) -> View {
    let mut view = front();
    view.lod = Some(Lod::new(&view, SIZE as u32, pixels).without_proxies());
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
        for view in &[shadow, camera] {
            frame.draw(&mut scene, view, &Pass::depth()).unwrap();
        }
        drop(frame);
        assert!(renderer.stats().triangles == 4096 || renderer.stats().triangles < 2048);
        renderer.stats().triangles == 4096
    });
    assert_eq!(is_full, [true, true, false, false, true]);
}

#[test]
fn a_frozen_model_looks_like_its_pose() {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_at(&sheet(), 0.5));
    let statue = scene.instance_mut(id).unwrap().freeze(BuildOptions::default()).unwrap();
    assert!(statue.joints().is_empty());
    gpu.portrait(&statue).assert_like(&gpu.picture(Config::default(), &mut scene));
}

/// Thin round legs, which are what simplifying wears away.
fn stool(options: BuildOptions) -> Model {
    let (mut builder, mut mesh) = (ModelBuilder::with_options(options), PolygonMesh::default());
    for leg in 0..6 {
        let turn = Quat::from_rotation_y(leg as f32) * Quat::from_rotation_x(0.4 * leg as f32 + 0.3);
        let first = mesh.positions.len() as u32;
        for (ring, side) in (0..17 * 16).map(|index| (index / 16, index % 16)) {
            let (along, around) = (ring as f32 / 16.0, Vec2::from_angle(side as f32 * PI / 8.0));
            mesh.positions.push(turn * (around * 0.09 * (along * PI).sin().abs().sqrt()).extend(0.2 + along));
            let corners = [(0, 0), (0, 1), (1, 1), (1, 0)];
            if ring < 16 {
                mesh.add_polygon(&corners.map(|(up, on)| first + 16 * (ring + up) + (side + on) % 16), 1);
            }
        }
    }
    mesh.influences = mesh.positions.iter().map(|_| [(0, 1.0)]).collect();
    let joint = builder.add_joint("", None, Transform::IDENTITY).unwrap();
    let (skin, part) = (builder.add_skin(&[joint]).unwrap(), builder.add_part(""));
    let material = builder.add_material("", Material::from_color(vec4(0.8, 0.4, 0.1, 1.0))).unwrap();
    builder.add_polygons(part, Binding::Skin(skin), &vec![material.into(); 6 * 256], mesh).unwrap();
    builder.build()
}

#[test]
fn a_far_crowd_keeps_its_coverage_and_colour() {
    let (gpu, mut strips) = (Gpu::new(), BuildOptions::default());
    strips.strips = true;
    let (lists, strips) = (stool(BuildOptions::default()), stool(strips));
    for (config, model) in every_path().into_iter().zip([&lists, &strips].into_iter().cycle()) {
        let (mut renderer, mut scene, rng) =
            (gpu.renderer(config), Scene::new(), &mut fastrand::Rng::with_seed(8));
        for cell in 0..121 {
            let place = vec3((cell % 11) as f32 - 5.0, (cell / 11) as f32 - 5.0, 0.0) * 0.7;
            scene.spawn(
                model,
                Mat4::from_scale_rotation_translation(Vec3::splat(0.35), random_turn(rng), place),
            );
        }
        let [full, far] = [front(), simplified(0.5)].map(|view| {
            let picture = gpu.draw(&mut renderer, &mut scene, &view);
            let red: f32 = picture.0.chunks(4).map(|pixel| f32::from(pixel[0])).sum();
            vec3(picture.covered() as f32, red / picture.covered() as f32, renderer.stats().triangles as f32)
        });
        let (ratios, config) = (far / full, renderer.config());
        assert!(ratios.truncate().abs_diff_eq(Vec2::ONE, 0.08), "{far} against {full} with {config:?}");

        assert!(ratios.z < 0.1, "{far} against {full} with {config:?}");
    }
}

#[test]
fn a_nearer_view_does_not_upset_the_hysteresis_of_another() {
    let (gpu, (mut scene, _)) = (Gpu::new(), scene_of(&stool(BuildOptions::default())));
    let (mut renderer, size) =
        (gpu.renderer(Config::default()), scene.instances().next().unwrap().model().bounds().diagonal());
    // Either side of where the level with an error of a 64th of the diagonal begins.
    let mut triangles = |pixels: f32| {
        renderer.draw(&mut scene, &simplified(pixels)).unwrap();
        renderer.stats().triangles
    };
    let (near, threshold) = (0.001, size / 64.0 * 8.0);
    let (finer, coarser) = (triangles(threshold * 0.99), triangles(threshold * 1.2));
    assert!(coarser < finer);
    for (share, expected) in [(1.01, coarser), (0.99, finer), (1.01, finer), (0.99, finer), (1.01, finer)] {
        assert_eq!([triangles(near), triangles(threshold * share)][1], expected, "at {share}");
    }
}

#[test]
fn an_edited_model_gets_levels_of_its_own() {
    let (gpu, flat) = (Gpu::new(), sheet());
    flat.make_levels();
    let bend = |(vertex, at): (u32, &Vec3)| (vertex, *at + Vec3::Y * (at.x * 1.5).cos());
    let moves = Vec::from_iter((0..).zip(flat.source_positions(0).unwrap()).map(bend));
    let bent = flat.with_moved_vertices(0, &moves).unwrap();
    let (mut morphed, id) = scene_of(&flat.with_morph_from("bent", &bent).unwrap());
    morphed.instance_mut(id).unwrap().set_morph_weight("bent", 1.0).unwrap();
    for mut scene in [scene_of(&bent).0, morphed] {
        let mut renderer = gpu.renderer(Config::default());
        gpu.draw(&mut renderer, &mut scene, &simplified(0.05)).assert_like(&gpu.portrait(&bent));
        gpu.draw(&mut renderer, &mut scene, &simplified(30.0));
        assert!(renderer.stats().triangles < 300);
    }
}

#[test]
fn no_crack_opens_between_materials() {
    let (mut builder, mut mesh, mut styles) = (ModelBuilder::new(), PolygonMesh::default(), Vec::new());
    let materials = [RED, GREEN, BLUE].map(|color| builder.add_material("", unlit(color)).unwrap());
    for (ring, side) in (0..33 * 64).map(|index| (index / 64, index % 64)) {
        let (up, around) =
            (Vec2::from_angle(ring as f32 * PI / 32.0), Vec2::from_angle(side as f32 * PI / 32.0));
        mesh.positions.push((around * up.y).extend(-up.x) * 3.8);
        if ring < 32 {
            mesh.add_polygon(
                &[(0, 0), (0, 1), (1, 1), (1, 0)].map(|(up, on)| 64 * (ring + up) + (side + on) % 64),
                1,
            );
            styles.push(materials[ring as usize / 3 % 3].into());
        }
    }
    let part = builder.add_part("");
    builder.add_polygons(part, Binding::Static, &styles, mesh).unwrap();
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&builder.build()));
    let mut renderer = gpu.renderer(Config::default());
    for pixels in [0.5, 1.0, 2.0, 4.0] {
        scene.instance_mut(id).unwrap().set_transform(Mat4::from_rotation_x(pixels * 0.2));
        let picture = gpu.draw(&mut renderer, &mut scene, &simplified(pixels));
        assert!(renderer.stats().triangles < 2000, "{:?}", renderer.stats());
        let middle = (0..40 * 40).map(|index| vec2((index % 40) as f32, (index / 40) as f32) / 8.0 - 2.45);
        assert!(
            middle.filter(|at| at.length() < 3.0).all(|at| picture.at(at.x, at.y) != BLACK),
            "at {pixels} pixels"
        );
    }
}

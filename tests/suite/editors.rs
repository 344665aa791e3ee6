//! Face-centric meshes.

use crate::support::*;

const CUBE: [[u32; 4]; 6] =
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

fn cube(smoothing: u32) -> PolygonMesh {
    let mut mesh = PolygonMesh::new(
        (0..8)
            .map(|bits| vec3((bits & 1) as f32, (bits >> 1 & 1) as f32, (bits >> 2) as f32) * 2.0 - 1.0)
            .collect(),
    );
    for face in &CUBE {
        mesh.add_polygon(face, smoothing);
    }
    mesh
}

fn build(mesh: PolygonMesh, faces: usize) -> Result<Model> {
    let mut builder = ModelBuilder::new();
    let (part, material) = (builder.add_part("part"), builder.add_material("", unlit(WHITE))?);
    builder.add_polygons(part, Binding::Static, &vec![material.into(); faces], mesh)?;
    Ok(builder.build())
}

#[test]
fn a_vertex_is_split_only_where_its_corners_differ() -> Result<()> {
    let (mut unwrapped, smooth) = (cube(1), build(cube(1), 6)?);
    unwrapped.uvs[0] = (0..24).map(|corner| vec2(corner as f32 / 24.0, 0.0)).collect();
    let stats = build(unwrapped, 6)?.mesh_stats();
    assert_eq!((stats.corners, stats.vertices, stats.triangles, stats.batches), (24, 24, 12, 1));
    assert_eq!(
        (stats.bytes, stats.unindexed_bytes, stats.cache_misses_after),
        (24 * 20 + 36 * 2, 36 * 20, 2.0)
    );
    assert_eq!(smooth.mesh_stats().vertices, 8);
    for (&normal, at) in normals(&smooth).iter().zip(smooth.source_positions(0)?) {
        assert_near(normal, at.normalize(), 1e-6);
    }
    let mut capped = PolygonMesh::new(cube(0).positions);
    for (face, group) in CUBE.iter().zip([0, 1, 1, 1, 1, 1]) {
        capped.add_polygon(face, group);
    }
    assert_eq!(build(capped, 6)?.mesh_stats().vertices, 12);
    Ok(())
}

#[test]
fn concave_polygons_are_covered_exactly_and_face_the_same_way() -> Result<()> {
    let rng = &mut fastrand::Rng::with_seed(20);
    for corners in (0..300).map(|case| 3 + case % 30) {
        let (turn, step) = (random_turn(rng), 2.0 * PI / corners as f32);
        let star: Vec<Vec3> = (0..corners)
            .map(|i| {
                turn * (Vec2::from_angle((i as f32 + 0.4 * rng.f32()) * step) * (0.05 + rng.f32()))
                    .extend(0.0)
            })
            .collect();
        let area = |a: Vec3, b: Vec3, c: Vec3| (b - a).cross(c - a).dot(turn * Vec3::Z) / 2.0;
        let expected: f32 = (0..corners).map(|i| area(Vec3::ZERO, star[i], star[(i + 1) % corners])).sum();
        let mut mesh = PolygonMesh::new(star);
        mesh.add_polygon(&Vec::from_iter(0..corners as u32), 0);
        let model = build(mesh, 1)?;
        let batch = model.batches().next().unwrap();
        let areas: Vec<f32> = batch
            .indices()
            .chunks(3)
            .map(|t| [0, 1, 2].map(|i| batch.positions()[t[i] as usize]))
            .map(|[a, b, c]| area(a, b, c))
            .collect();
        assert!(
            areas.iter().all(|&area| area > -1e-6) && (areas.iter().sum::<f32>() - expected).abs() < 1e-5,
            "{areas:?}"
        );
    }
    Ok(())
}

/// A cube whose faces have two materials and two textures, with weights and a shape on source vertices.
fn rigged_cube(options: BuildOptions) -> Result<Model> {
    let (mut builder, mut mesh) = (ModelBuilder::with_options(options), cube(1));
    let joints = [Vec3::ZERO, Vec3::Y]
        .map(|at| (builder.add_joint("", None, Transform::from_translation(at)).unwrap(), Mat4::IDENTITY));
    mesh.influences = (0..8).map(|vertex| [(vertex >> 1 & 1, 1.0)]).collect();
    mesh.morphs.push(MorphTarget::new(builder.add_morph("pull", 1.0)?, [(7, Vec3::X)]));
    let materials =
        [builder.add_material("white", unlit(WHITE))?, builder.add_material("blue", unlit(BLUE))?];
    let images = [RED, GREEN].map(|color| Image::from_rgba(1, 1, [&color[..], &[255]].concat()).unwrap());
    let styles = [0, 1, 2, 3, 4, 5].map(|face| {
        if face == 2 { materials[1].into() } else { (materials[0], images[face / 5].clone()).into() }
    });
    let (part, skin) = (builder.add_part("cube"), builder.add_skin_with_inverse_binds(&joints)?);
    builder.add_polygons(part, Binding::Skin(skin), &styles, mesh)?;
    Ok(builder.build())
}

#[test]
fn weights_shapes_and_the_way_back_survive_grouping() -> Result<()> {
    let model = rigged_cube(BuildOptions::default())?;
    assert_eq!(Vec::from_iter(model.batches().map(|batch| batch.indices().len() / 6)), [1, 4, 1]);
    let (mut scene, id) = scene_of(&model);
    for (batch, deformed) in model.batches().zip(scene.instance_mut(id)?.deformed()?) {
        for (corner, &vertex) in batch.indices().iter().enumerate() {
            let (source, face) = (
                batch.source_vertex(vertex as usize).unwrap().1,
                batch.source_polygon(corner / 3).unwrap().1,
            );
            let moved = Vec3::Y * (source >> 1 & 1) as f32 + Vec3::X * f32::from(source == 7);
            assert!(CUBE[face as usize].contains(&source));
            assert_eq!(
                deformed.positions[vertex as usize],
                model.source_positions("cube")?[source as usize] + moved
            );
        }
    }
    Ok(())
}

#[test]
fn strips_texture_arrays_and_float_vertices_give_the_same_picture() -> Result<()> {
    let gpu = Gpu::new();
    let picture = |model: &Model, config| {
        let (mut scene, mut renderer) = (Scene::new(), gpu.renderer(config));
        let id = scene.spawn(model, Mat4::from_rotation_x(-0.5) * Mat4::from_rotation_y(-0.7));
        gpu.assert_deforms_alike(&mut renderer, &mut scene, id);
        (gpu.draw(&mut renderer, &mut scene, &front()), renderer.stats().draw_calls)
    };
    let plain = rigged_cube(BuildOptions::default())?;
    for (config, case) in
        every_path().into_iter().flat_map(|config| [0, 1, 2].map(|case| (config.clone(), case)))
    {
        let mut options = BuildOptions::default();
        (options.strips, options.texture_arrays) = (case == 0, case == 1);
        options.vertex_format = if case == 2 { VertexFormat::Float } else { VertexFormat::Compact };
        let (model, soup) = (rigged_cube(options.clone())?, Soup::SMALL.build_with(21, options));
        let ((found, calls), (expected, plain_calls)) =
            (picture(&model, config.clone()), picture(&plain, config.clone()));
        assert!(found == expected && calls + usize::from(case == 1) == plain_calls, "case {case}");
        assert!(case != 0 || model.mesh_stats().bytes < plain.mesh_stats().bytes);
        picture(&soup, config.clone()).0.assert_like(&picture(&Soup::SMALL.build(21), config.clone()).0);
        let repainted =
            |model: &Model| picture(&model.with_material(3, unlit(WHITE)).unwrap(), config.clone()).0;
        assert!(repainted(&model) == repainted(&plain) && repainted(&plain) != expected);
    }
    Ok(())
}

#[test]
fn moved_vertices_and_added_shapes_keep_the_indices_and_turn_the_normals() -> Result<()> {
    let sheet = |tilt: f32| {
        let mut mesh = PolygonMesh::new(
            quad(Vec3::ZERO, 1.0).positions.iter().map(|at| at.with_z(at.x * tilt)).collect(),
        );
        mesh.add_polygon(&[0, 1, 2, 3], 1);
        build(mesh, 1)
    };
    let (flat, tilted) = (sheet(0.0)?, sheet(1.0)?);
    let moved = flat.with_moved_vertices(
        "part",
        &Vec::from_iter((0..).zip(tilted.source_positions(0)?.iter().copied())),
    )?;
    assert_eq!(moved.batches().next().unwrap().indices(), flat.batches().next().unwrap().indices());
    let (shaped, slope) = (flat.with_morph_from("tilt", &tilted)?, [vec3(-1.0, 0.0, 1.0).normalize(); 4]);
    let (mut scene, id) = scene_of(&flat);
    scene.instance_mut(id)?.set_model(&moved)?;
    assert_deforms_to(&mut scene, id, tilted.source_positions(0)?, &slope);
    scene.instance_mut(id)?.set_model(&shaped)?.set_morph_weight("tilt", 1.0)?;
    assert_deforms_to(&mut scene, id, tilted.source_positions(0)?, &slope);
    assert_fails(
        flat.with_morph_from("box", &build(cube(0), 6)?),
        ErrorKind::Invalid,
        &["8 vertices", "model 4"],
    );
    assert_fails(flat.with_moved_vertices(0, &[(4, Vec3::ZERO)]), ErrorKind::Invalid, &["no vertex 4"]);
    Ok(())
}

//! Meshes become welded, cache-ordered batches.

use crate::support::*;

/// Separate triangles that tile a square of `side` by `side` cells, in random order.
fn loose_grid(side: usize) -> Mesh {
    let mut cells: Vec<usize> = (0..side * side).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut cells);
    let corners = |cell: usize| {
        [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
            .map(|(x, y)| vec3((cell % side + x) as f32, (cell / side + y) as f32, 0.0))
    };
    Mesh::new(cells.into_iter().flat_map(corners).collect(), (0..6 * (side * side) as u32).collect())
}

#[test]
fn identical_vertices_are_welded_and_triangles_ordered_for_the_cache() {
    let source = loose_grid(30);
    let model = still([(Material::default(), source.clone())]);
    let batch = model.batches().next().unwrap();
    assert_eq!(batch.positions().len(), 31 * 31);
    let misses = optimesh::indexanalyzer::analyze_vertex_cache(batch.indices(), 31 * 31, 16, 0, 0).acmr;
    assert!(misses < 0.8, "{misses} misses a triangle");
    for (triangle, corners) in batch.indices().chunks(3).enumerate() {
        let face = batch.source_polygon(triangle).unwrap().1 as usize;
        assert!(
            corners
                .iter()
                .map(|&index| batch.positions()[index as usize])
                .eq(source.positions[3 * face..][..3].iter().copied())
        );
    }
}

#[test]
fn there_is_one_batch_for_each_material_and_skin() {
    let mut builder = ModelBuilder::new();
    let joint = builder.add_joint("", None, Transform::IDENTITY).unwrap();
    let skins = [0; 2].map(|_| builder.add_skin(&[joint]).unwrap());
    let materials = [RED, GREEN].map(|color| builder.add_material("", unlit(color)).unwrap());
    for index in 0..12 {
        let (mut mesh, part) = (quad(Vec3::X * index as f32, 0.4), builder.add_part(""));
        mesh.influences = (0..4).map(|_| [(0, 1.0)]).collect();
        builder.add_mesh(part, Binding::Skin(skins[index % 2]), materials[index / 6], mesh).unwrap();
    }
    assert_eq!(Vec::from_iter(builder.build().batches().map(|batch| batch.positions().len())), [12; 4]);
}

fn gpu_bytes(gpu: &Gpu, model: &Model) -> usize {
    let (mut renderer, (mut scene, id)) = (gpu.renderer(on(paths()[0])), scene_of(model));
    gpu.assert_deforms_alike(&mut renderer, &mut scene, id);
    renderer.model_bytes()
}

#[test]
fn vertices_are_compact_and_indices_are_16_bits_where_they_fit() {
    let gpu = Gpu::new();
    let (position, direction, skin, index) = (12, 4, 8, 2);
    assert_eq!(gpu_bytes(&gpu, &Soup::SMALL.build(1)), 120 * (position + 2 * direction + skin + index));
    assert_eq!(
        gpu_bytes(&gpu, &still([(Material::default(), loose_grid(254))])),
        255 * 255 * position + 6 * 254 * 254 * 2
    );
    assert_eq!(
        gpu_bytes(&gpu, &still([(Material::default(), loose_grid(255))])),
        256 * 256 * position + 6 * 255 * 255 * 4
    );
}

#[test]
fn blend_shapes_cost_memory_only_for_the_vertices_that_move() {
    let with_shapes = |count: u32| {
        let (mut builder, mut mesh) = (ModelBuilder::with_options(full_detail()), loose_grid(20));
        for shape in 0..count {
            let offsets = (0..2400).map(|vertex| {
                (vertex, if mesh.positions[vertex as usize].x == shape as f32 { Vec3::Z } else { Vec3::ZERO })
            });
            let target = MorphTarget::new(builder.add_morph("", 0.5).unwrap(), offsets);
            mesh.morphs.push(target);
        }
        add(&mut builder, "", Binding::Static, Material::default(), mesh);
        builder.build()
    };
    let gpu = Gpu::new();
    assert_eq!(gpu_bytes(&gpu, &with_shapes(20)) - gpu_bytes(&gpu, &with_shapes(1)), 19 * 21 * 16);
}

#[test]
fn the_builder_names_what_is_wrong_with_a_mesh() {
    let try_adding = |change: fn(&mut Mesh)| {
        let (mut builder, mut mesh) = (ModelBuilder::new(), quad(Vec3::ZERO, 1.0));
        let joint = builder.add_joint("", None, Transform::IDENTITY)?;
        let (skin, part, material) =
            (builder.add_skin(&[joint])?, builder.add_part(""), builder.add_material("", unlit(RED))?);
        mesh.influences = (0..4).map(|_| [(0, 1.0)]).collect();
        change(&mut mesh);
        builder.add_mesh(part, Binding::Skin(skin), material, mesh)
    };
    assert_fails(try_adding(|mesh| mesh.indices[4] = 9), ErrorKind::Invalid, &["index 4 is 9"]);
    assert_fails(try_adding(|mesh| mesh.indices.push(0)), ErrorKind::Invalid, &["multiple of 3"]);
    assert_fails(try_adding(|mesh| mesh.normals.truncate(3)), ErrorKind::Invalid, &["3 normal values"]);
    assert_fails(try_adding(|mesh| mesh.uvs[0][2].x = f32::NAN), ErrorKind::Invalid, &["UV of vertex 2"]);
    assert_fails(
        try_adding(|mesh| mesh.influences = Influences::default()),
        ErrorKind::Invalid,
        &["0 sets of weights"],
    );
    assert_fails(
        try_adding(|mesh| mesh.influences = (0..4).map(|v| [(v, 1.0)]).collect()),
        ErrorKind::Invalid,
        &["follows joint 1"],
    );
}

#[test]
fn the_sizes_of_meshes_add_up_to_the_models() {
    let model = characters::person(2, |_, _| {});
    let stats = model.mesh_stats();
    let sum = |figure: fn(&MeshSize) -> usize| stats.meshes.iter().map(figure).sum::<usize>();
    assert_eq!([sum(|mesh| mesh.vertices), sum(|mesh| mesh.triangles)], [stats.vertices, stats.triangles]);
    for (part, _) in model.parts().iter() {
        assert!(stats.meshes.iter().any(|mesh| mesh.part == part && mesh.bytes > 12 * mesh.vertices));
    }
    assert_eq!(four_colors().image.size(), Some([2, 2]));
}

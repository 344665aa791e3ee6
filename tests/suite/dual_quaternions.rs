//! Dual-quaternion skinning: its shape, its agreement between paths, and its bounds.

use crate::support::*;
use fastrand::Rng;

const RING: u32 = 8;

/// A tube of radius 1 along x, in three rings. The clip turns its far end about x by `angle` in a second.
fn forearm(angle: f32) -> Model {
    let mut builder = ModelBuilder::with_options(full_detail());
    let elbow = builder.add_joint("elbow", None, Transform::IDENTITY).unwrap();
    let wrist = builder.add_joint("wrist", Some(elbow), Transform::from_translation(Vec3::X * 2.0)).unwrap();
    let skin = builder.add_skin(&[elbow, wrist]).unwrap();

    let mut mesh = Mesh::default();
    for ring in 0..3 {
        for step in 0..RING {
            let (sin, cos) = (step as f32 / RING as f32 * 2.0 * PI).sin_cos();
            mesh.positions.push(vec3(ring as f32, cos, sin));
            mesh.influences.push([(0, 1.0 - ring as f32 / 2.0), (1, ring as f32 / 2.0)]);
            let [here, next] = [step, (step + 1) % RING].map(|step| ring * RING + step);
            if ring < 2 {
                mesh.indices.extend([here, next, here + RING, next, next + RING, here + RING]);
            }
        }
    }
    add(&mut builder, "skin", Binding::Skin(skin), unlit(WHITE), mesh);
    let mut clip = ClipBuilder::new();
    clip.add_rotation(
        wrist,
        Interpolation::Linear,
        &[0.0, 1.0],
        &[Quat::IDENTITY, Quat::from_rotation_x(angle)],
    );
    builder.add_clip("twist", clip).unwrap();
    builder.build()
}

#[test]
fn a_twisted_forearm_keeps_its_volume() -> Result<()> {
    let gpu = Gpu::new();
    let angle = 170f32.to_radians();
    let linear_radius = (angle / 2.0).cos();
    for share in [0.0, 0.5, 1.0] {
        let model = forearm(angle).with_dual_quaternion_skinning(share)?;
        for config in every_path() {
            let (mut scene, id) = scene_at(&model, 1.0);
            let deformed = gpu.renderer(config).read_back(&mut scene, id)?;
            for point in
                &by_source(&model, &deformed, |batch| &batch.positions)[RING as usize..][..RING as usize]
            {
                let radius = linear_radius + share * (1.0 - linear_radius);
                assert!((point.yz().length() - radius).abs() < 2e-3, "{point} at a share of {share}");
            }
        }
    }
    Ok(())
}

#[test]
fn the_choice_can_be_undone_and_leaves_the_rest_bounds() -> Result<()> {
    let linear = forearm(2.0);
    let dual = linear.with_dual_quaternion_skinning(1.0)?;
    assert_near(dual.bounds().max, vec3(2.0, 1.0, 1.0), 1e-3);

    let posed = |model: &Model| {
        let (mut scene, id) = scene_at(model, 1.0);
        positions(&mut scene, id)
    };
    assert_ne!(posed(&dual), posed(&linear));
    assert_eq!(posed(&dual.with_dual_quaternion_skinning(0.0)?), posed(&linear));
    assert_fails(linear.with_dual_quaternion_skinning(f32::NAN), ErrorKind::Invalid, &["NaN", "0 to 1"]);
    Ok(())
}

#[test]
fn every_path_matches_the_software_deformer() -> Result<()> {
    let gpu = Gpu::new();
    let model = Soup { joints: 9, influences: 6, morphs: 2, triangles: 30 }
        .build(5)
        .with_dual_quaternion_skinning(0.8)?;
    for mut config in every_path() {
        for normals in [Normals::Standard, Normals::Accurate] {
            config.normals = normals;
            let (mut scene, id) = scene_at(&model, 0.37);
            let found = gpu.renderer(config.clone()).read_back(&mut scene, id)?;
            assert_same_vertices(&found, scene.instance_mut(id)?.deformed_with(normals)?);
        }
    }
    Ok(())
}

#[test]
fn bounds_and_picking_miss_no_vertex() -> Result<()> {
    let (gpu, rng) = (Gpu::new(), &mut Rng::with_seed(18));
    let mut renderer = gpu.renderer(Config::default());
    let mut outside_linear_bounds = 0;
    for seed in 0..100 {
        let soup = Soup {
            joints: rng.usize(2..7),
            influences: rng.usize(2..6),
            morphs: seed as usize % 2,
            triangles: 1,
        };
        let linear = soup.build(seed);
        let model = linear.with_dual_quaternion_skinning(1.0)?;
        for _ in 0..6 {
            let time = rng.f32() * 2.0;
            let ((mut scene, id), (mut twin, twin_id)) = (scene_at(&model, time), scene_at(&model, time));
            let corners = positions(&mut twin, twin_id);
            assert_conservative(&mut renderer, (&mut scene, id, Mat4::IDENTITY), rng, &corners);

            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
            for &corner in corners.iter().filter(|_| normal.length() > 0.1) {
                let inside = corner.lerp(corners.iter().sum::<Vec3>() / 3.0, 0.02);
                let hit = scene.pick(inside + normal.normalize(), -normal, u32::MAX)?;
                assert_near(hit.expect("the ray meets the triangle").point, inside, 1e-2);
            }

            let (mut plain, plain_id) = scene_at(&linear, time);
            let bounds = plain.instance_mut(plain_id)?.bounds();
            outside_linear_bounds += corners.iter().filter(|&&corner| !bounds.contains(corner)).count();
        }
    }
    assert!(outside_linear_bounds > 20, "only {outside_linear_bounds} vertices needed the margin");
    Ok(())
}

//! Blend shapes, skinning and normals, against hand-worked values on every path.

use crate::support::*;

/// A triangle with the normal (1, 1, 0), whose every vertex has `weights` over joints at `poses`.
fn skinned_triangle(poses: &[Transform], weights: &[f32]) -> Model {
    let mut builder = ModelBuilder::new();
    let joints: Vec<_> =
        poses.iter().map(|&pose| (builder.add_joint("", None, pose).unwrap(), Mat4::IDENTITY)).collect();
    let mut mesh = Mesh::new(gltf::TRIANGLE.into(), vec![0, 1, 2]);
    mesh.normals = vec![vec3(1.0, 1.0, 0.0); 3];
    mesh.influences = (0..3).map(|_| (0..).zip(weights.iter().copied())).collect();
    let skin = builder.add_skin_with_inverse_binds(&joints).unwrap();
    add(&mut builder, "", Binding::Skin(skin), unlit(WHITE), mesh);
    builder.build()
}

#[test]
fn normals_follow_the_inverse_transpose_under_uneven_mirrored_and_zero_scale() {
    for (scale, normal) in [
        (vec3(2.0, 1.0, 1.0), vec3(1.0, 2.0, 0.0)),
        (vec3(-2.0, 1.0, 1.0), vec3(-1.0, 2.0, 0.0)),
        (Vec3::ZERO, vec3(1.0, 1.0, 0.0)),
    ] {
        let (mut scene, id) =
            scene_of(&skinned_triangle(&[Transform::new(Vec3::ZERO, Quat::IDENTITY, scale)], &[1.0]));
        assert_deforms_to(
            &mut scene,
            id,
            &gltf::TRIANGLE.map(|corner| corner * scale),
            &[normal.normalize(); 3],
        );
    }
}

#[test]
fn an_unevenly_scaled_instance_is_lit_by_its_true_normal() {
    let mut mesh = quad(Vec3::ZERO, 1.0);
    mesh.normals.fill(vec3(1.0, 0.0, 1.0));
    let mut scene = Scene::new();
    scene.spawn(&still([(Material::default(), mesh)]), Mat4::from_scale(vec3(3.0, 1.0, 4.0)));
    (scene.lighting.sun_direction, scene.lighting.sun) = (Vec3::X, Vec3::ONE);
    (scene.lighting.sky, scene.lighting.ground) = (Vec3::ZERO, Vec3::ZERO);
    // The normal is (4, 0, 3) / 5, and 0.8 is 231 in sRGB.
    assert_color(
        Gpu::new().picture(config(|c| c.shading = Shading::Lambert), &mut scene).at(0.0, 0.0),
        [231; 3],
    );
}

#[test]
fn every_influence_counts_however_many_there_are() {
    for count in [2, 3, 4, 5, 12, 100] {
        let poses: Vec<_> = (1..=count)
            .map(|joint| Transform::from_translation(Vec3::Z * joint as f32 / count as f32))
            .collect();
        let weights: Vec<_> = (1..=count).map(|joint| joint as f32).collect();
        let (mut scene, id) = scene_of(&skinned_triangle(&poses, &weights));
        // The sum of k² over n times the sum of k.
        let lift = (2 * count + 1) as f32 / (3 * count) as f32;
        assert_deforms_to(&mut scene, id, &gltf::TRIANGLE.map(|corner| corner + Vec3::Z * lift), &[]);
    }
}

#[test]
fn short_weights_make_no_spikes_far_from_the_origin() {
    let model = skinned_triangle(&[Transform::IDENTITY; 2], &[0.49, 0.49]);
    assert_eq!(model.warnings()[0].kind(), WarningKind::Weights);
    let gpu = Gpu::new();
    for bones in paths() {
        let picture = |x: f32| {
            let (mut scene, mut view) = (Scene::new(), front());
            scene.spawn(&model, at(x, 0.0, 0.0) * Mat4::from_scale(Vec3::splat(3.1)));
            view.view *= at(-x, 0.0, 0.0);
            gpu.draw(&mut gpu.renderer(on(bones)), &mut scene, &view)
        };
        assert!(picture(3000.0) == picture(0.0) && picture(0.0).covered() > 250);
    }
}

#[test]
fn blend_shapes_apply_before_skinning_below_zero_and_above_one() {
    let mut builder = ModelBuilder::new();
    let joint =
        builder.add_joint("", None, Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2))).unwrap();
    let mut mesh = Mesh::new(gltf::TRIANGLE.into(), vec![0, 1, 2]);
    mesh.normals = vec![Vec3::Z; 3];
    mesh.morphs.push(MorphTarget::new(builder.add_morph("push", 0.0).unwrap(), [(0, Vec3::X)]));
    mesh.morphs.push(MorphTarget::new(builder.add_morph("lift", 0.0).unwrap(), [(0, Vec3::Z), (2, Vec3::Y)]));
    mesh.morphs[0].normals = vec![Vec3::X * 0.5];
    add(&mut builder, "", Binding::Joint(joint), unlit(WHITE), mesh);
    let (mut scene, id) = scene_of(&builder.build());
    scene
        .instance_mut(id)
        .unwrap()
        .set_morph_weight("push", 2.0)
        .unwrap()
        .set_morph_weight("lift", -0.5)
        .unwrap();
    let expected = [vec3(0.0, 2.0, -0.5), Vec3::Y, vec3(-0.5, 0.0, 0.0)];
    assert_deforms_to(&mut scene, id, &expected, &[vec3(0.0, 1.0, 1.0).normalize(), Vec3::Z]);
}

#[test]
fn hundreds_of_active_blend_shapes_agree_on_every_path() {
    let (gpu, model) = (Gpu::new(), Soup { morphs: 400, ..Soup::SMALL }.build(12));
    for bones in paths() {
        let (mut scene, id) = scene_at(&model, 1.1);
        gpu.assert_deforms_alike(&mut gpu.minimal_renderer(on(bones)).unwrap(), &mut scene, id);
    }
}

#[test]
fn two_primitives_on_different_joints_both_draw_when_one_has_a_morph() {
    let mut builder = ModelBuilder::new();
    let joints = [-2.0, 2.0].map(|x| {
        (builder.add_joint("", None, Transform::from_translation(Vec3::X * x)).unwrap(), Mat4::IDENTITY)
    });
    let (skin, morph) =
        (builder.add_skin_with_inverse_binds(&joints).unwrap(), builder.add_morph("", 1.0).unwrap());
    for (joint, color) in [(0, RED), (1, GREEN)] {
        let mut mesh = quad(Vec3::ZERO, 0.5);
        mesh.influences = (0..4).map(|_| [(joint, 1.0)]).collect();
        mesh.morphs.extend(
            (joint == 1).then(|| MorphTarget::new(morph, (0..4).map(|vertex| (vertex, Vec3::Y * 3.0)))),
        );
        add(&mut builder, "", Binding::Skin(skin), unlit(color), mesh);
    }
    let (gpu, (mut scene, _)) = (Gpu::new(), scene_of(&builder.build()));
    for bones in paths() {
        let picture = gpu.picture(on(bones), &mut scene);
        assert_eq!((picture.at(-2.0, 0.0), picture.at(2.0, 3.0), picture.covered()), (RED, GREEN, 128));
    }
}

#[test]
fn the_software_deformer_runs_only_after_a_change_that_is_seen() {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_at(&slider(), 1.0));
    let mut renderer = gpu.renderer(on(BoneStorage::Cpu));
    let mut skinned_after = |step: f32, x: f32| {
        scene.advance(step);
        scene.instance_mut(id).unwrap().set_transform(at(x, 0.0, 0.0));
        gpu.draw(&mut renderer, &mut scene, &front());
        renderer.stats().skinned
    };
    assert_eq!(
        [skinned_after(0.0, 0.0), skinned_after(0.0, 1.0), skinned_after(0.1, 99.0), skinned_after(0.0, 0.0)],
        [1, 0, 0, 1]
    );
}

#[test]
fn a_shape_that_only_the_last_of_a_crowd_shows_is_drawn() -> Result<()> {
    let mut builder = ModelBuilder::new();
    let morph = builder.add_morph("up", 0.0)?;
    let mut mesh = quad(Vec3::ZERO, 0.4);
    mesh.morphs.push(MorphTarget::new(morph, (0..4).map(|vertex| (vertex, Vec3::Y * 2.0))));
    add(&mut builder, "", Binding::Static, unlit(RED), mesh);
    let (model, gpu, mut scene) = (builder.build(), Gpu::new(), Scene::new());
    let [.., last] = [-2.0, 0.0, 2.0].map(|x| scene.spawn(&model, at(x, 0.0, 0.0)));
    for config in every_path() {
        let mut renderer = gpu.renderer(config);
        for weight in [0.0, 1.0, 0.0] {
            scene.instance_mut(last)?.set_morph_weight(morph, weight)?;
            let picture = gpu.draw(&mut renderer, &mut scene, &front());
            assert_eq!(
                [picture.at(0.0, 0.0), picture.at(2.0, 2.0 * weight), picture.at(2.0, 2.0 - 2.0 * weight)],
                [RED, RED, BLACK]
            );
        }
    }
    Ok(())
}

//! Culling drops nothing that can be seen, and poses nothing that it drops.

use crate::support::*;
use fastrand::Rng;

#[test]
fn both_bounds_contain_every_posed_vertex() {
    let (gpu, rng) = (Gpu::new(), &mut Rng::with_seed(11));
    let mut renderer = gpu.renderer(Config::default());
    for seed in 0..120 {
        let soup = Soup {
            joints: rng.usize(1..9),
            influences: rng.usize(1..7),
            morphs: seed as usize % 2 * 3,
            triangles: 2,
        };
        let model = soup.build(seed);
        for _ in 0..8 {
            let time = rng.f32() * 2.0;
            let ((mut scene, id), (mut twin, twin_id)) = (scene_at(&model, time), scene_at(&model, time));
            let world = Mat4::from_scale_rotation_translation(
                random_vector(rng) + 1.2,
                random_turn(rng),
                random_vector(rng) * 9.0,
            );
            scene.instance_mut(id).unwrap().set_transform(world);
            assert_conservative(&mut renderer, (&mut scene, id, world), rng, &positions(&mut twin, twin_id));
        }
    }
}

#[test]
fn a_spike_between_samples_is_inside_the_clip_bound() {
    let times = [0.0, 50.0, 50.001, 50.002, 100.0];
    let keys = [0.0, 0.0, 40.0, 0.0, 0.0].map(|x| Vec3::X * x);
    let (mut scene, id) = scene_at(
        &animated_square(|clip, root| _ = clip.add_translation(root, Interpolation::Linear, &times, &keys)),
        50.001,
    );
    scene.instance_mut(id).unwrap().set_transform(at(-40.0, 0.0, 0.0));
    assert_eq!(Gpu::new().picture(Config::default(), &mut scene).covered(), 64);
}

#[test]
fn what_is_culled_is_not_posed() {
    let (gpu, model, mut scene) = (Gpu::new(), slider(), Scene::new());
    // In view; reaches the view later in its clip; never does; and on no layer.
    for (x, layers) in [(0.0, 1), (-6.0, 1), (50.0, 1), (0.0, 0)] {
        let id = scene.spawn(&model, at(x, 0.0, 0.0));
        scene.instance_mut(id).unwrap().play(0).unwrap().set_layer_mask(layers);
    }
    let mut renderer = gpu.renderer(Config::default());
    let mut frame = |step| {
        scene.advance(step);
        let covered = gpu.draw(&mut renderer, &mut scene, &front()).covered();
        (renderer.stats().posed, renderer.stats().visible, covered)
    };
    assert_eq!(frame(0.5), (2, 1, 64));
    assert_eq!(frame(2.25), (2, 2, 128));
}

#[test]
fn a_still_instance_is_not_posed_again_even_when_it_is_moved() {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_at(&slider(), 1.0));
    let mut renderer = gpu.renderer(Config::default());
    for frame in 0..5 {
        scene.instance_mut(id).unwrap().set_transform(at(0.0, frame as f32 - 2.0, 0.0));
        assert_eq!(gpu.draw(&mut renderer, &mut scene, &front()).at(1.0, frame as f32 - 2.0), WHITE);
        assert!(frame < 2 || renderer.stats().posed == 0);
    }
}

#[test]
fn a_joint_or_a_morph_carries_the_mesh_into_view_in_colour_and_depth_passes() {
    let mut builder = ModelBuilder::new();
    let (morph, mut mesh, mut clip) =
        (builder.add_morph("far", 0.0).unwrap(), quad(Vec3::ZERO, 0.5), ClipBuilder::new());
    mesh.morphs.push(MorphTarget::new(morph, (0..4).map(|vertex| (vertex, Vec3::NEG_X * 10.0))));
    add(&mut builder, "", Binding::Static, unlit(WHITE), mesh);
    clip.add_morph_weight(morph, Interpolation::Linear, &[0.0, 1.0], &[0.0, -3.0]);
    builder.add_clip("", clip).unwrap();
    let by_joint = animated_square(|clip, root| {
        _ = clip.add_translation(root, Interpolation::Step, &[0.0, 1.0], &[Vec3::ZERO, Vec3::X * 30.0]);
    });
    let gpu = Gpu::new();
    for model in [builder.build(), by_joint] {
        let ((mut scene, id), mut renderer) = (scene_at(&model, 1.0), gpu.renderer(Config::default()));
        scene.instance_mut(id).unwrap().set_transform(at(-30.0, 0.0, 0.0));
        assert_eq!(gpu.draw(&mut renderer, &mut scene, &front()).covered(), 64);
        renderer.frame().draw(&mut scene, &front(), &Pass::depth()).unwrap();
        assert_eq!(renderer.stats().triangles, 2);
    }
}

#[test]
fn despawning_leaves_the_others_where_they_were() {
    let (gpu, model, mut scene) = (Gpu::new(), slider(), Scene::new());
    let ids = [-2.0, 90.0, 0.0, 2.0].map(|x| scene.spawn(&model, at(x, 0.0, 0.0)));
    assert_eq!(gpu.picture(Config::default(), &mut scene).covered(), 3 * 64);
    scene.despawn(ids[1]).unwrap();
    scene.despawn(ids[2]).unwrap();
    let picture = gpu.picture(Config::default(), &mut scene);
    assert_eq!([-2.0, 0.0, 2.0].map(|x| picture.at(x, 0.0)), [WHITE, BLACK, WHITE]);
}

#[test]
fn changes_to_all_instances_at_once_reach_their_clocks_and_their_culling() {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_at(&slider(), 0.0));
    scene.instance_mut(id).unwrap().set_transform(at(100.0, 0.0, 0.0));
    assert_eq!(gpu.picture(Config::default(), &mut scene).covered(), 0);
    scene.advance(2.0);
    for instance in scene.instances_mut() {
        instance.set_transform(Mat4::IDENTITY).set_speed(0.0);
    }
    assert_eq!(gpu.picture(Config::default(), &mut scene).at(2.0, 0.0), WHITE);
}

#[test]
fn travel_that_root_motion_takes_out_of_a_pose_does_not_widen_its_bound() -> Result<()> {
    let runner = animated_square(|clip, root| {
        clip.add_translation(root, Interpolation::Linear, &[0.0, 1.0], &[Vec3::ZERO, vec3(100.0, 3.0, 0.0)]);
    });
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    for (place, expected) in [(at(10.0, 0.0, 0.0), (0, 0)), (at(0.0, -6.0, 0.0), (1, 64))] {
        let (mut scene, id) = scene_at(&runner, 1.0);
        scene.instance_mut(id)?.set_transform(place).set_root_motion("root", RootMotion::Translation)?;
        let covered = gpu.draw(&mut renderer, &mut scene, &front()).covered();
        assert_eq!((renderer.stats().posed, covered), expected);
    }
    Ok(())
}

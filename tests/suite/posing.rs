//! Posing in batches against the reference, and the bounds that hold before it.

use crate::support::recipes::*;
use crate::support::*;
use fastrand::Rng;

#[test]
fn batches_agree_with_the_reference_matrix_by_matrix() -> Result<()> {
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    let mut errors = Vec::new();
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let model = tripods(seed);
        let mut scene = Scene::new();
        let ids = Vec::from_iter((0..27).map(|_| scene.spawn(&model, random_transform(rng, 1.0).to_mat4())));
        for &id in &ids {
            randomize_recipe(scene.instance_mut(id)?, rng)?;
        }

        for _ in 0..3 {
            scene.advance(rng.f32() * 0.7);
            let mut frame = renderer.frame();
            frame.skin(&mut scene, &ids)?;
            let batched = Vec::from_iter(ids.iter().map(|&id| cached_positions(&gpu, &frame, &scene, id)));
            for (index, (&id, batched)) in ids.iter().zip(batched).enumerate() {
                let instance = scene.instance_mut(id)?;
                let distances = batched.iter().zip(reference_positions(instance)).map(|(a, b)| a.distance(b));
                let error = distances.fold(0.0, f32::max) / instance.bounds().diagonal();
                assert!(error < 1e-3, "seed {seed}, instance {index}: off by {error} of its size");
                errors.push(error);
                change_recipe(instance, rng)?;
            }
        }
    }
    // IK magnifies rounding where a limb is nearly straight or must turn right round, so a few stray further.
    errors.sort_by(f32::total_cmp);
    assert!(errors[errors.len() * 99 / 100] < 1e-5, "{:?}", &errors[errors.len() * 99 / 100..]);
    Ok(())
}

/// A view of nothing but the surroundings of one point.
fn keyhole(point: Vec3) -> View {
    let half = 2e-4 * point.length().max(5.0);
    let mut view = View::new(
        Mat4::from_translation(-point),
        camera::rh::proj::opengl::orthographic(-half, half, -half, half, -half, half),
    );
    view.layer_mask = 1;
    view
}

const MOUNT: usize = 3;

/// A scene in which the last instance is carried by any before it, and alone can be seen.
fn random_chain(seed: u64) -> Result<(Scene, Vec<InstanceId>)> {
    let rng = &mut Rng::with_seed(seed);
    let mut scene = Scene::new();
    let mut ids: Vec<InstanceId> = Vec::new();
    for link in 0..[1, 1, 2, 3][seed as usize % 4] {
        // Two uneven scales in a row make a shear.
        let transform = random_transform(rng, 4.0).to_mat4() * random_transform(rng, 0.0).to_mat4();
        let id = scene.spawn(&tripods(seed + link), transform);
        randomize_recipe(scene.instance_mut(id)?, rng)?;
        if let Some(&carrier) = ids.last() {
            scene.attach(id, carrier, MOUNT)?;
            scene.instance_mut(carrier)?.set_layer_mask(2);
        }
        ids.push(id);
    }
    Ok((scene, ids))
}

#[test]
fn the_bound_before_posing_holds_every_vertex() -> Result<()> {
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        // Only the twin is asked for its pose, so the bounds of the scene must last from the start.
        let (mut scene, _) = random_chain(seed)?;
        let (mut twin, ids) = random_chain(seed)?;
        for _ in 0..4 {
            let step = rng.f32();
            scene.advance(step);
            twin.advance(step);

            let mut world = twin.instance(ids[ids.len() - 1])?.transform();
            if let [.., carrier, _] = ids[..] {
                world = twin.instance_mut(carrier)?.joint_transform(MOUNT)? * world;
            }
            let instance = twin.instance_mut(ids[ids.len() - 1])?;
            let vertices =
                reference_positions(instance).into_iter().map(|vertex| world.transform_point3(vertex));
            let vertices = Vec::from_iter(vertices);
            let origin = world.transform_point3(Vec3::ZERO);
            let farthest = vertices.iter().max_by(|a, b| a.distance(origin).total_cmp(&b.distance(origin)));
            for &vertex in [farthest.unwrap(), &vertices[rng.usize(..vertices.len())]] {
                renderer.frame().draw(&mut scene, &keyhole(vertex), &Pass::depth())?;
                assert_eq!(renderer.stats().visible, 1, "seed {seed}: culled although {vertex} is in view");
            }
        }
    }
    Ok(())
}

/// A grid of characters that blend, carry a hat, and have a layer and IK.
fn busy_crowd(count: usize) -> Result<(Scene, Vec<InstanceId>)> {
    let model = arm();
    let hat = still([(unlit(RED), quad(Vec3::ZERO, 0.25))]);
    let mut scene = Scene::new();
    let mut ids = Vec::new();
    for index in 0..count {
        let id = scene.spawn(&model, at(100.0 * index as f32 - 2.0, 0.0, 0.0));
        let instance = scene.instance_mut(id)?.blend(&[("walk", 1.0), ("bend", 1.0)])?;
        instance.set_aim("hand", Vec3::Z, Vec3::Z * 1e5, 1.0)?;
        instance.animation_layer(0).set_branch_mask("elbow", 0.5)?.play("bend")?;
        let carried = scene.spawn(&hat, at(0.0, 1.0, 0.0));
        scene.attach(carried, id, "elbow")?;
        ids.push(id);
    }
    Ok((scene, ids))
}

#[test]
fn hidden_blends_and_carriers_are_not_posed() -> Result<()> {
    let gpu = Gpu::new();
    let (mut scene, _) = busy_crowd(20)?;
    let mut renderer = gpu.renderer(Config::default());
    scene.advance(0.1);
    assert!(gpu.draw(&mut renderer, &mut scene, &front()).covered() > 64);
    assert_eq!((renderer.stats().posed, renderer.stats().visible), (1, 2));
    Ok(())
}

#[test]
fn a_second_renderer_and_paused_frames_draw_the_same() -> Result<()> {
    let gpu = Gpu::new();
    let mut scene = crowd(&tripods(3), 600);
    for instance in scene.instances_mut() {
        instance.set_transform(instance.transform() * Mat4::from_scale(Vec3::splat(8.0)));
    }
    let rng = &mut Rng::with_seed(3);
    for instance in scene.instances_mut() {
        change_recipe(instance, rng)?;
    }
    scene.advance(0.3);
    let mut renderers = [paths()[0], BoneStorage::Uniform].map(|bones| gpu.renderer(on(bones)));
    let expected = gpu.draw(&mut renderers[0], &mut scene, &front());
    for _ in 0..4 {
        for renderer in &mut renderers {
            gpu.draw(renderer, &mut scene, &front()).assert_like(&expected);
        }
    }
    assert_eq!(renderers.map(|renderer| renderer.stats().posed), [0; 2], "still poses are kept by now");
    Ok(())
}

#[test]
fn a_finished_fade_gets_its_tight_bound_back_however_it_ended() -> Result<()> {
    let gpu = Gpu::new();
    let endings: [fn(&mut Puppet); 5] = [
        |puppet| puppet.0.advance(1.0),
        |puppet| puppet.assert_after(1.0, "root", Vec3::X * 5.0),
        |puppet| {
            puppet.get().set_event_reporting(true);
            puppet.0.advance(1.0);
        },
        |puppet| {
            puppet.0.advance(1.0);
            puppet.0.advance(-0.1);
        },
        |puppet| {
            puppet.get().play("flipped").unwrap().animation_layer(0).play("walk").unwrap().fade_out(0.5);
            puppet.0.advance(1.0);
        },
    ];
    for end in endings {
        // The arm's reach comes into view, and the box of its last clip does not.
        let mut puppet = Puppet::new();
        puppet.get().set_transform(at(5.0, 0.0, 0.0) * Mat4::from_rotation_z(PI));
        puppet.get().play("walk")?.cross_fade("flipped", 0.5)?;
        let mut renderer = gpu.renderer(Config::default());
        renderer.draw(&mut puppet.0, &front())?;
        assert_eq!(renderer.stats().posed, 1);

        end(&mut puppet);
        renderer.draw(&mut puppet.0, &front())?;
        assert_eq!(renderer.stats().posed, 0);
    }
    Ok(())
}

#[test]
fn fades_that_are_interrupted_in_every_frame_stay_few_and_smooth() -> Result<()> {
    for clips in [["walk", "walk"], ["walk", "bend"]] {
        let mut puppet = Puppet::new();
        puppet.get().set_wrap(Wrap::PingPong).set_event_reporting(true).play("walk")?;
        let mut last = puppet.get().joint_transform("hand")?.w_axis;
        let before = allocations::LIVE_BYTES.get();
        for frame in 0..600 {
            puppet.get().cross_fade(clips[frame % 2], 1.0)?;
            puppet.0.advance(1.0 / 60.0);
            let hand = puppet.get().joint_transform("hand")?.w_axis;
            assert!(hand.distance(last) < 0.1, "a jump from {last} to {hand} in frame {frame}");
            last = hand;
        }
        let growth = allocations::LIVE_BYTES.get() - before;
        assert!(growth < 1500, "{growth} bytes of playheads");
    }
    Ok(())
}

#[test]
fn reading_joints_between_changes_gives_what_posing_afresh_does() -> Result<()> {
    for seed in 0..150 {
        let model = tripods(seed);
        let (mut scene, id) = scene_of(&model);
        let instance = scene.instance_mut(id)?;
        let mut picker = Rng::with_seed(seed);
        let mut rng = Rng::with_seed(seed);
        for changes in 1..12 {
            change_recipe(instance, &mut rng)?;
            let joint = picker.usize(..model.joints().len());
            let found = instance.joint_transform(joint)?;
            if picker.u8(..4) == 0 {
                instance.bounds();
            }

            let (mut fresh_scene, fresh_id) = scene_of(&model);
            let fresh = fresh_scene.instance_mut(fresh_id)?;
            let mut replay = Rng::with_seed(seed);
            for _ in 0..changes {
                change_recipe(fresh, &mut replay)?;
            }
            fresh.bounds();
            assert_eq!(found, fresh.joint_transform(joint)?, "seed {seed}, after {changes} changes");
        }
    }
    Ok(())
}

#[test]
fn a_busy_character_takes_under_two_kilobytes_outside_the_ring() -> Result<()> {
    const COUNT: usize = 1025;
    let gpu = Gpu::new();
    let model = Soup { joints: 48, ..Soup::SMALL }.build(5);
    let mut renderer = gpu.renderer(on(paths()[0]));
    renderer.draw(&mut crowd(&model, 9), &front())?;

    let before = allocations::LIVE_BYTES.get();
    let mut scene = crowd(&model, COUNT);
    for instance in scene.instances_mut() {
        instance.blend(&[(0, 1.0), (1, 2.0)])?.set_aim(3, Vec3::Z, Vec3::ONE, 0.8)?;
        instance.animation_layer(0).set_branch_mask(1, 1.0)?.play(1)?;
    }
    for _ in 0..3 {
        scene.advance(0.1);
        renderer.draw(&mut scene, &front())?;
    }
    let bytes = (allocations::LIVE_BYTES.get() - before) as usize / COUNT;
    assert_eq!(renderer.stats().posed, COUNT);
    assert!(bytes <= 2048, "{bytes} bytes an instance");
    Ok(())
}

#[test]
fn ik_under_a_huge_scale_does_not_panic() -> Result<()> {
    let mut puppet = Puppet::new();
    puppet.get().set_joint("root", Transform::new(Vec3::ZERO, Quat::IDENTITY, Vec3::splat(1e20)))?;
    let pose = puppet.get().set_two_bone_ik([0, 1, 2], TwoBoneIk::default(), Vec3::ONE, Vec3::Z, 1.0)?.pose();
    assert!(pose.joints.iter().all(|joint| joint.rotation.is_finite()));
    Ok(())
}

#[test]
fn a_rider_under_ik_leaves_its_carrier_its_events_and_root_motion() -> Result<()> {
    let mut scene = Scene::new();
    let rider = scene.spawn(&arm(), Mat4::IDENTITY);
    let horse = scene.spawn(&arm(), Mat4::IDENTITY);
    scene.instance_mut(rider)?.set_event_reporting(true).set_aim("hand", Vec3::Z, Vec3::ONE, 1.0)?;
    scene
        .instance_mut(horse)?
        .play("walk")?
        .set_event_reporting(true)
        .set_root_motion("root", RootMotion::Translation)?;
    scene.attach(rider, horse, "elbow")?;

    scene.advance(0.5);
    assert_eq!(Vec::from_iter(scene.events().iter().map(|event| &*event.name)), ["start", "step"]);
    assert_near(scene.instance(horse)?.root_motion().translation, Vec3::X * 0.5, 1e-5);
    Ok(())
}

/// A square on the second of two joints, and one clip of a second.
fn square_on_a_stalk(animate: impl FnOnce(&mut ClipBuilder, [JointId; 2])) -> Result<Model> {
    let mut builder = ModelBuilder::new();
    let root = builder.add_joint("root", None, Transform::IDENTITY)?;
    let tip = builder.add_joint("tip", Some(root), Transform::from_translation(Vec3::X))?;
    add(&mut builder, "", Binding::Joint(tip), unlit(WHITE), quad(Vec3::ZERO, 0.5));
    let mut clip = ClipBuilder::new();
    animate(&mut clip, [root, tip]);
    builder.add_clip("", clip)?;
    Ok(builder.build())
}

#[test]
fn additive_layers_are_bounded_neither_too_tightly_nor_far_too_loosely() -> Result<()> {
    let gpu = Gpu::new();
    let second = &[0.0, 1.0];
    let travels = square_on_a_stalk(|clip, [_, tip]| {
        clip.add_translation(tip, Interpolation::Linear, second, &[Vec3::NEG_X, Vec3::X]);
    })?;
    let grows = square_on_a_stalk(|clip, joints| {
        for joint in joints {
            clip.add_scale(joint, Interpolation::Linear, second, &[Vec3::splat(0.1), Vec3::ONE]);
        }
    })?;

    let mut renderer = gpu.renderer(Config::default());
    for (model, weight, farthest) in [(travels, 5.0, 11.5), (grows, 1.0, 60.0)] {
        let (mut scene, id) = scene_of(&model);
        scene.instance_mut(id)?.animation_layer(0).set_additive(true).set_weight(weight).play(0)?;
        for (x, posed) in [(0.98 * farthest, 1), (4.0 * farthest, 0)] {
            scene.advance(if posed == 1 { 0.999 } else { 1.0 });
            renderer.draw(&mut scene, &keyhole(Vec3::X * x))?;
            assert_eq!((renderer.stats().posed, renderer.stats().visible), (posed, posed), "at {x}");
        }
    }
    Ok(())
}

#[test]
fn the_bound_allows_for_root_motion_that_is_taken_out_of_a_clip() -> Result<()> {
    let gpu = Gpu::new();
    // The root stays as far out as it starts, and rises as far as the clip ends.
    let model = square_on_a_stalk(|clip, [root, _]| {
        clip.add_translation(root, Interpolation::Linear, &[0.0, 1.0], &[Vec3::X * 20.0, Vec3::Y * 20.0]);
    })?;
    let (mut scene, id) = scene_of(&model);
    scene.instance_mut(id)?.play(0)?.set_root_motion("root", RootMotion::Translation)?.seek(0.99);
    let corner = reference_positions(scene.instance_mut(id)?)[2];
    let mut renderer = gpu.renderer(Config::default());
    renderer.draw(&mut scene, &keyhole(corner))?;
    assert_eq!(renderer.stats().visible, 1, "{corner}");
    Ok(())
}

#[test]
fn a_loop_over_all_instances_leaves_no_pose_with_the_carriers() -> Result<()> {
    let (mut scene, _) = busy_crowd(200)?;
    scene.advance(0.1);
    scene.pick(Vec3::Y * 1e6, Vec3::Y, 1)?;
    let before = allocations::LIVE_BYTES.get();
    for instance in scene.instances_mut() {
        instance.set_tint(Vec4::X);
    }
    let growth = allocations::LIVE_BYTES.get() - before;
    assert!(growth < 2000, "{growth} bytes");
    Ok(())
}

#[test]
fn reading_a_layer_does_not_pose_its_instance_again() -> Result<()> {
    let (gpu, mut puppet) = (Gpu::new(), Puppet::new());
    let mut renderer = gpu.renderer(Config::default());
    puppet.get().animation_layer(0).set_weight(0.5).play("bend")?;
    let mut posed_after = |touch: fn(&mut Instance)| {
        touch(puppet.get());
        gpu.draw(&mut renderer, &mut puppet.0, &front());
        renderer.stats().posed
    };
    assert_eq!([(); 3].map(|()| posed_after(|_| {})), [1, 1, 0]);
    assert_eq!(posed_after(|instance| assert_eq!(instance.animation_layer(0).weight(), 0.5)), 0);
    assert_eq!(posed_after(|instance| _ = instance.animation_layer(0).set_weight(1.0)), 1);
    Ok(())
}

//! One-shots, blend spaces, the time scale and root motion from layers.

use crate::support::allocations::in_steady_frames;
use crate::support::*;

const FRAME: f32 = 1.0 / 60.0;

/// The root travels along x, and the hand turns about z. The jump lifts the root, with events at both ends.
fn athlete() -> Model {
    let mut builder = ModelBuilder::new();
    let root = builder.add_joint("root", None, Transform::IDENTITY).unwrap();
    let hand = builder.add_joint("hand", Some(root), Transform::from_translation(Vec3::Y)).unwrap();
    add(&mut builder, "", Binding::Joint(hand), unlit(WHITE), quad(Vec3::ZERO, 0.5));
    for (name, seconds, speed, angle) in
        [("walk", 1.0, 1.0, 0.2), ("run", 0.5, 3.0, 0.4), ("idle", 2.0, 0.0, 0.0)]
    {
        let mut clip = ClipBuilder::new();
        clip.add_translation(
            root,
            Interpolation::Linear,
            &[0.0, seconds],
            &[Vec3::ZERO, Vec3::X * speed * seconds],
        );
        let turns = [0.0, angle, 0.0].map(Quat::from_rotation_z);
        clip.add_rotation(hand, Interpolation::Linear, &[0.0, seconds / 2.0, seconds], &turns)
            .add_event(0.25, "step");
        builder.add_clip(name, clip).unwrap();
    }
    let mut jump = ClipBuilder::new();
    jump.add_translation(root, Interpolation::Linear, &[0.0, 1.0], &[Vec3::Y, vec3(5.0, 2.0, 0.0)]);
    jump.add_event(0.0, "leave").add_event(1.0, "land");
    builder.add_clip("jump", jump).unwrap();
    let mut wave = ClipBuilder::new();
    wave.add_rotation(hand, Interpolation::Linear, &[0.0, 1.0], &[1.0, 2.0].map(Quat::from_rotation_z));
    builder.add_clip("wave", wave).unwrap();
    builder.build()
}

fn walker() -> (Scene, InstanceId) {
    let (mut scene, id) = scene_of(&athlete());
    let instance = scene.instance_mut(id).unwrap();
    instance
        .set_phase_matching(true)
        .set_event_reporting(true)
        .set_root_motion("root", RootMotion::Translation)
        .unwrap();
    instance.play("walk").unwrap().seek(0.71);
    (scene, id)
}

fn height(scene: &mut Scene, id: InstanceId) -> f32 {
    scene.instance_mut(id).unwrap().pose().joints[0].translation.y
}

fn event_names(scene: &Scene) -> Vec<&str> {
    scene.events().iter().map(|event| &*event.name).collect()
}

#[test]
fn a_one_shot_starts_at_its_start_with_its_own_speed_and_returns() -> Result<()> {
    let (mut scene, id) = walker();
    assert_eq!(scene.instance(id)?.one_shot_state("jump")?, None);
    scene.instance_mut(id)?.set_speed(0.1).play_once("jump", OneShot::new(2.0, 0.1, 0.1))?;
    for (seconds, expected, events, state) in [
        (0.05, 0.5 * 1.1, &["leave"][..], OneShotState::Playing),
        (0.2, 1.5, &[], OneShotState::Playing),
        (0.2, 0.5 * 1.9, &[], OneShotState::Playing),
        (0.2, 0.0, &["land"], OneShotState::Finished),
    ] {
        scene.advance(seconds);
        assert_eq!(
            (event_names(&scene).as_slice(), scene.instance(id)?.one_shot_state("jump")?),
            (events, Some(state))
        );
        assert!((height(&mut scene, id) - expected).abs() < 1e-4, "{expected}");
    }
    assert!((scene.instance(id)?.time() - 0.775).abs() < 1e-4);
    Ok(())
}

#[test]
fn no_joint_jumps_across_the_ends_of_one_shots_or_their_interruptions() -> Result<()> {
    for seed in 0..40 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (mut scene, id) = walker();
        let mut last = scene.instance_mut(id)?.pose().clone();
        for frame in 0..1500 {
            let instance = scene.instance_mut(id)?;
            let settings =
                OneShot::new(rng.choice([1.0, 1.5, -1.0]).unwrap(), 0.2 + rng.f32(), 0.2 + rng.f32());
            let clip = rng.choice(["jump", "wave"]).unwrap();
            match rng.u32(..600) {
                0 | 1 => _ = instance.play_once(clip, settings)?,
                2 => _ = instance.stop_one_shot(0.2 + rng.f32()),
                3 => _ = instance.animation_layer(0).play_once(clip, settings)?,
                4 => _ = instance.animation_layer(0).stop_one_shot(0.2),
                _ => {}
            }

            scene.advance(0.002);
            let pose = scene.instance_mut(id)?.pose();
            for (now, before) in pose.joints.iter().zip(&last.joints) {
                let change = now.translation.distance(before.translation)
                    + now.rotation.angle_between(before.rotation);
                assert!(change < 0.15, "seed {seed}, frame {frame}: {change}");
            }
            last.clone_from(pose);
        }
    }
    Ok(())
}

#[test]
fn an_interrupted_one_shot_says_so_and_falls_silent() -> Result<()> {
    let (mut scene, id) = walker();
    scene.instance_mut(id)?.set_speed(0.0).play_once("jump", OneShot::new(1.0, 0.0, 0.0))?;
    scene.advance(0.9);
    scene.instance_mut(id)?.play_once("wave", OneShot::new(1.0, 0.5, 0.0))?;
    scene.advance(0.2);
    assert_eq!(event_names(&scene), [""; 0]);

    let instance = scene.instance_mut(id)?;
    assert_eq!(instance.one_shot_state("jump")?, Some(OneShotState::Interrupted));
    assert_eq!(instance.blend(&[("run", 1.0)])?.one_shot_state("wave")?, Some(OneShotState::Playing));
    assert!(
        (instance.clip_weight("wave")? - eased(0.4)).abs() < 1e-5
            && (instance.clip_weight("run")? - eased(0.6)).abs() < 1e-5
    );
    assert_eq!(instance.stop_one_shot(0.0).one_shot_state("wave")?, Some(OneShotState::Interrupted));
    assert_fails(instance.play_once("jump", OneShot::new(0.0, 0.0, 0.0)), ErrorKind::Invalid, &["speed"]);
    Ok(())
}

#[test]
fn a_one_shot_travels_as_far_in_one_step_as_in_many() -> Result<()> {
    for step_count in [1, 7, 120] {
        let (mut scene, id) = walker();
        scene.instance_mut(id)?.play_once("jump", OneShot::new(1.0, 0.2, 0.2))?;
        let mut travelled = 0.0;
        for _ in 0..step_count {
            scene.advance(2.0 / step_count as f32);
            travelled += scene.instance(id)?.root_motion().translation.x;
        }
        // The jump goes all its way, and covers 0.8 of the walk for one second.
        assert!((travelled - (5.0 + 1.2)).abs() < 0.01, "{step_count} steps: {travelled}");
    }
    Ok(())
}

#[test]
fn an_instance_that_nobody_looks_at_finishes_its_one_shot() -> Result<()> {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&athlete()));
    scene.instance_mut(id)?.play_once("jump", OneShot::new(1.0, 0.0, 0.0))?;
    scene.advance(0.5);
    assert_eq!(gpu.picture(Config::default(), &mut scene).at(2.5, 2.5), WHITE);
    scene.advance(0.6);
    assert_eq!(scene.instance(id)?.one_shot_state("jump")?, Some(OneShotState::Finished));
    assert_eq!(gpu.picture(Config::default(), &mut scene).at(0.0, 1.0), WHITE);
    Ok(())
}

#[test]
fn a_finished_clip_fades_out_from_its_end_whatever_the_next_ones_wrap() -> Result<()> {
    let (mut scene, id) = scene_of(&athlete());
    scene.instance_mut(id)?.set_wrap(Wrap::Once).play("jump")?;
    scene.advance(1.5);
    scene.instance_mut(id)?.set_wrap(Wrap::Loop).cross_fade("idle", 1.0)?;
    scene.advance(0.25);
    assert!((height(&mut scene, id) - 2.0 * eased(0.75)).abs() < 1e-5);
    Ok(())
}

fn weights_of(instance: &mut Instance) -> [f32; 4] {
    ["idle", "walk", "run", "wave"].map(|clip| (instance.clip_weight(clip).unwrap() * 1e4).round() / 1e4)
}

#[test]
fn a_line_of_clips_gives_the_weights_of_the_two_nearest_in_phase() -> Result<()> {
    let (mut scene, id) = scene_of(&athlete());
    let instance = scene.instance_mut(id)?;
    let space = BlendSpace::line(instance.model(), &[("run", 3.0), ("idle", 0.0), ("walk", 1.0)])?
        .with_smoothing(0.0);
    for (speed, expected) in [
        (-1.0, [1.0, 0.0, 0.0, 0.0]),
        (0.25, [0.6, 0.4, 0.0, 0.0]),
        (9.0, [0.0, 0.0, 1.0, 0.0]),
        (5.0 / 3.0, [0.0, 0.5, 0.5, 0.0]),
    ] {
        assert!(Vec4::from(weights_of(instance.blend_at(&space, speed)?)).abs_diff_eq(expected.into(), 1e-5));
    }
    // Both are halfway round after half of their mean duration.
    scene.advance(0.375);
    let instance = scene.instance_mut(id)?;
    assert!(instance.pose().joints[1].rotation.abs_diff_eq(Quat::from_rotation_z(0.3), 1e-4));

    let alone = BlendSpace::line(instance.model(), &[("wave", 2.0)])?.with_smoothing(0.0);
    assert_eq!(weights_of(instance.blend_at(&alone, 0.0)?), [0.0, 0.0, 0.0, 1.0]);
    assert_fails(
        BlendSpace::line(instance.model(), &[("run", 1.0), ("walk", 1.0)]),
        ErrorKind::Invalid,
        &["same place"],
    );
    assert_fails(instance.blend_at(&space, f32::NAN), ErrorKind::Invalid, &["not finite"]);
    Ok(())
}

#[test]
fn in_a_plane_the_places_of_the_clips_average_to_the_point() -> Result<()> {
    let (mut scene, id) = scene_of(&athlete());
    let instance = scene.instance_mut(id)?;
    let clips = [("idle", Vec2::ZERO), ("walk", Vec2::X), ("run", Vec2::ONE), ("wave", Vec2::Y)];
    let space = BlendSpace::plane(instance.model(), &clips)?;
    let rng = &mut fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let point = (vec2(rng.f32(), rng.f32()) * 16.0).round() / 8.0 - 0.5;
        let weights = weights_of(instance.blend_at(&space, point)?);
        let strides = Vec4::from(weights) * vec4(2.0, 1.0, 0.5, 1.0);
        let weights = (strides / strides.element_sum()).to_array();
        let mean: Vec2 = clips.iter().zip(weights).map(|(&(_, place), weight)| place * weight).sum();
        assert!(mean.abs_diff_eq(point.clamp(Vec2::ZERO, Vec2::ONE), 1e-3), "{point}: {weights:?}");
    }
    Ok(())
}

#[test]
fn the_time_scale_slows_clips_fades_layers_and_one_shots_alike() -> Result<()> {
    let poses = [(1.0, 0.2), (0.25, 0.8), (0.0, 0.0), (0.0, 5.0)].map(|(scale, seconds)| -> Result<_> {
        let (mut scene, id) = walker();
        let instance = scene.instance_mut(id)?;
        instance
            .cross_fade("run", 1.0)?
            .play_once("jump", OneShot::new(1.0, 0.5, 0.1))?
            .set_time_scale(scale);
        instance.animation_layer(0).set_weight(0.5).play("wave")?;
        scene.advance(seconds);
        let instance = scene.instance_mut(id)?;
        Ok((instance.pose().clone(), instance.root_motion(), instance.time()))
    });
    let [plain, slowed, before, stopped] = poses.map(Result::unwrap);
    assert!(plain == slowed && before == stopped && plain != before);

    let (mut scene, id) = scene_at(&slider(), 0.0);
    scene.instance_mut(id)?.set_time_scale(0.5);
    scene.advance(2.0);
    assert_eq!(Gpu::new().picture(Config::default(), &mut scene).at(1.0, 0.0), WHITE);
    Ok(())
}

#[test]
fn a_layer_stays_in_place_and_gives_root_motion_unless_it_is_told_not_to() -> Result<()> {
    for (clip, is_additive, counts, speed) in [
        ("run", false, false, 1.0),
        ("run", false, true, 2.0),
        ("run", true, true, 2.5),
        ("wave", false, true, 1.0),
    ] {
        let (mut scene, id) = walker();
        scene
            .instance_mut(id)?
            .animation_layer(0)
            .set_weight(0.5)
            .set_additive(is_additive)
            .set_root_motion(counts)
            .play(clip)?;
        scene.advance(0.1);
        let instance = scene.instance_mut(id)?;
        assert_near(instance.root_motion().translation, Vec3::X * speed * 0.1, 1e-5);
        assert_near(instance.pose().joints[0].translation, Vec3::ZERO, 1e-5);
    }
    Ok(())
}

#[test]
fn what_was_set_can_be_read() -> Result<()> {
    let (mut scene, id) = scene_of(&athlete());
    let prop = scene.spawn(&morphing_slider(), Mat4::IDENTITY);
    scene.attach(prop, id, "hand")?;
    assert_eq!(scene.carrier(prop)?.map(|(carrier, joint)| (carrier, joint.index())), Some((id, 1)));
    assert_eq!(scene.instance_mut(prop)?.set_morph_weight("slide", 0.5)?.morph_weight("slide")?, 0.5);

    let instance = scene.instance_mut(id)?;
    instance
        .set_speed(2.0)
        .set_wrap(Wrap::Once)
        .set_time_scale(3.0)
        .set_layer_mask(4)
        .set_phase_matching(true);
    assert_eq!(
        (instance.speed(), instance.wrap(), instance.time_scale(), instance.layer_mask()),
        (2.0, Wrap::Once, 3.0, 4)
    );
    instance.set_tint(Vec4::X).set_user_data(Vec4::Y).set_flash(Vec3::Z).set_part_visible(0, false)?;
    assert_eq!((instance.tint(), instance.user_data(), instance.flash()), (Vec4::X, Vec4::Y, Vec3::Z));
    assert!(instance.phase_matching() && !instance.is_part_visible(0)? && instance.is_material_visible(0)?);

    let mut layer = instance.animation_layer(1);
    layer.set_weight(0.5).set_speed(3.0).set_additive(true).set_branch_mask("hand", 0.25)?;
    assert_eq!(
        (layer.weight(), layer.speed(), layer.is_additive(), layer.mask_weight("hand")?),
        (0.5, 3.0, true, 0.25)
    );
    Ok(())
}

#[test]
fn a_heros_steady_frame_allocates_nothing() -> Result<()> {
    let (mut scene, id) = walker();
    let space = BlendSpace::line(&athlete(), &[("walk", 0.0), ("run", 1.0)])?;
    let mut joints = Vec::new();
    let mut frame = |number: usize| -> Result<()> {
        let hero = scene.instance_mut(id)?;
        hero.blend_at(&space, 0.5)?.set_chain_ik("root", "hand", Vec3::ONE, 0.5)?.set_flash(Vec3::ONE);
        if number.is_multiple_of(10) {
            hero.play_once("wave", OneShot::default())?;
        }
        hero.model_pose_before_ik(&mut joints);
        hero.blend_model_pose(&joints, &[], 0.5)?.model_pose(&mut joints);
        scene.advance(FRAME);
        Ok(())
    };
    assert_eq!(in_steady_frames(|number| frame(number).unwrap()), 0);
    Ok(())
}

#[test]
fn a_blend_space_travels_at_the_speed_that_is_asked_for() -> Result<()> {
    let space = BlendSpace::line(&athlete(), &[("idle", 0.0), ("walk", 1.0), ("run", 3.0)])?;
    for speed in [0.2, 0.5, 1.0, 2.0, 2.9] {
        let (mut scene, id) = scene_of(&athlete());
        scene.instance_mut(id)?.set_root_motion("root", RootMotion::Translation)?.blend_at(&space, speed)?;
        scene.advance(1.0);
        assert_near(scene.instance(id)?.root_motion().translation, Vec3::X * speed, 1e-4);
    }
    Ok(())
}

#[test]
fn a_clip_that_had_stopped_loops_when_a_fade_blends_it_back_in() -> Result<()> {
    let (mut scene, id) = scene_of(&athlete());
    scene.instance_mut(id)?.set_wrap(Wrap::Once).play("walk")?;
    scene.advance(2.0);
    scene.instance_mut(id)?.set_wrap(Wrap::Loop).fade_out(0.2).blend(&[("walk", 1.0)])?;
    scene.advance(0.5);
    assert!((scene.instance_mut(id)?.time() - 0.5).abs() < 1e-4);
    Ok(())
}

#[test]
fn a_layer_that_only_turns_the_root_leaves_the_stride() -> Result<()> {
    let model = athlete();
    let root = model.joints().find("root")?;
    let mut lean = ClipBuilder::new();
    lean.add_rotation(root, Interpolation::Linear, &[0.0, 1.0], &[0.0, 0.3].map(Quat::from_rotation_z));
    let (mut scene, id) = scene_of(&model.with_clip("lean", lean)?);

    let instance = scene.instance_mut(id)?;
    instance.set_root_motion(root, RootMotion::Translation)?.play("walk")?;
    assert_eq!(instance.root_motion_source(), Some((root, RootMotion::Translation)));
    let mut layer = instance.animation_layer(0);
    layer.set_root_motion(true).set_phase_matching(true).play("lean")?;
    assert!(layer.phase_matching() && layer.clip_weight("lean")? == 1.0);
    scene.advance(0.5);
    assert_near(scene.instance(id)?.root_motion().translation, Vec3::X * 0.5, 1e-4);
    Ok(())
}

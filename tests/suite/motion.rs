//! Gaits, fades, frames of joints, layers in model space and mirrored clips, on rigs with odd scales and axes.

use crate::support::humanoids::Figure;
use crate::support::walker::*;
use crate::support::*;
use HumanBone::*;

const GAITS: [&str; 3] = ["idle", "walk", "jog"];

#[test]
fn velocities_are_found_from_the_feet_and_a_space_of_them_travels_at_its_point() -> Result<()> {
    for (model, metre) in odd_bodies(&plain_walker()) {
        for (clip, speed) in GAITS.into_iter().zip([0.0, WALK.speed, JOG.speed]) {
            assert_near(model.clip_velocity(clip)? / metre, Vec3::Z * speed, 0.08 * speed);
        }
        let space = BlendSpace::by_velocity(&model, &GAITS)?;
        for speed in [0.3, 1.0, 1.6] {
            let mut mover = Mover::new(&model, metre, RootMotion::Translation);
            mover.get().blend_at(&space, Vec2::Y * speed * metre)?;
            assert_near(mover.run(120).position(), Vec3::Z * 2.0 * speed, 0.02);
            assert_eq!(
                mover.get().clip_weight(if speed < 0.5 {
                    "jog"
                } else if speed > 1.5 {
                    "idle"
                } else {
                    continue;
                })?,
                0.0
            );
        }
    }
    Ok(())
}

#[test]
fn gaits_keep_step_whatever_foot_they_begin_on_and_however_many_steps_they_have() -> Result<()> {
    let widest_step = |model: &Model, metre: f32| -> Result<f32> {
        let mut mover = Mover::new(model, metre, RootMotion::Off);
        mover
            .get()
            .set_wrap(Wrap::Once)
            .blend_at(&BlendSpace::line(model, &[("walk", 1.0), ("jog", 2.0)])?, 1.5)?;
        mover.run(100);
        Ok((0..100).map(|_| (mover.run(1).at(LeftFoot) - mover.at(RightFoot)).z).fold(0.0, f32::max))
    };
    let plain = plain_walker();
    for phase in [0.0, 0.25, 0.5, 0.8] {
        for (model, metre) in odd_bodies(&plain.with_clip("jog", Walk { phase, ..JOG }.clip(&plain))?) {
            assert!(widest_step(&model, metre)? > 0.55, "{phase}");
        }
    }
    // The host has the last word, even if it is wrong by half a cycle.
    assert!(widest_step(&plain.with_gait("walk", 1, 0.5)?, 1.0)? < 0.3);
    Ok(())
}

#[test]
fn a_blend_space_follows_a_jump_smoothly_and_leaves_the_next_clip_alone() -> Result<()> {
    let model = plain_walker();
    let space = BlendSpace::by_velocity(&model, &GAITS)?;
    let mut mover = Mover::new(&model, 1.0, RootMotion::Translation);
    mover.get().blend_at(&space, Vec2::Y * 9.0)?;
    mover.run(20).get().blend_at(&space, Vec2::ZERO)?;
    let weights = Vec::from_iter((0..20).map(|_| mover.run(1).get().clip_weight("idle").unwrap()));
    assert!(
        weights[0] < 0.02 && weights[19] == 1.0 && weights.array_windows().all(|[a, b]| b - a < 0.09),
        "{weights:?}"
    );

    // A point that never stops jumping is still followed, and one that moves steadily is followed at once.
    for frame in 0..40 {
        mover.run(1).get().blend_at(&space, Vec2::Y * (1.3 + 0.5 * (frame % 2) as f32))?;
    }
    assert!(mover.get().clip_weight("idle")? < 0.02);
    mover.get().blend_at(&space, Vec2::Y * 0.5)?;
    let before = mover.run(30).get().clip_weight("walk")?;
    assert!(
        (mover.get().blend_at(&space, Vec2::Y * 0.52)?.clip_weight("walk")? - before - 0.02).abs() < 2e-3
    );

    mover.get().cross_fade("jog", 0.2)?;
    assert!((mover.run(6).get().time() - 0.1).abs() < 1e-5);
    Ok(())
}

#[test]
fn a_clip_that_fades_out_keeps_its_wrap_and_its_speed_in_either_order() -> Result<()> {
    for wrap in [Wrap::Loop, Wrap::PingPong] {
        let foot_after = |before: bool, after: bool| -> Result<Vec3> {
            let mut mover = Mover::new(&plain_walker(), 1.0, RootMotion::Off);
            mover.get().set_wrap(wrap).play("walk")?;
            let instance = mover.run(110).get();
            let change = |instance: &mut Instance, does: bool| {
                _ = does.then(|| instance.set_wrap(Wrap::Once).set_speed(0.3));
            };
            change(instance, before);
            change(instance.cross_fade("idle", 1.0)?, after);
            Ok(mover.run(25).at(LeftFoot))
        };
        for changed in [foot_after(true, false)?, foot_after(false, true)?] {
            assert_near(changed, foot_after(false, false)?, 1e-6);
        }
    }
    Ok(())
}

#[test]
fn a_step_back_within_fades_and_one_shots_undoes_a_step_forward() -> Result<()> {
    let model = plain_walker();
    let after = |steps: &[f32]| -> Result<(Vec3, Vec3)> {
        let mut mover = Mover::new(&model, 1.0, RootMotion::Translation);
        mover
            .get()
            .play("idle")?
            .fade_out(1.0)
            .blend_at(&BlendSpace::by_velocity(&model, &GAITS)?, Vec2::Y * 1.5)?;
        mover.get().play_once("jog", OneShot::new(1.0, 0.6, 0.2))?.stop_one_shot(0.9);
        let mut travel = Vec3::ZERO;
        for &seconds in steps {
            mover.scene.advance(seconds);
            travel += mover.get().root_motion().translation;
        }
        Ok((mover.at(LeftFoot), travel))
    };
    let (foot, travel) = after(&[0.3])?;
    for steps in [&[0.7, -0.4][..], &[0.1, -0.5, 0.7]] {
        assert_near(after(steps)?.0, foot, 1e-3);
    }
    assert!(travel.z > 0.01);
    assert_near(after(&[0.3, 0.02, -0.02])?.1, travel, 1e-5);
    Ok(())
}

#[test]
fn frames_are_rigid_whatever_scales_an_exporter_has_left() -> Result<()> {
    for scale in [Vec3::splat(100.0), Vec3::splat(0.01), vec3(-3.0, 3.0, 3.0), vec3(1.0, 2.0, 4.0)] {
        let mut builder = ModelBuilder::new();
        let root = builder.add_joint("root", None, Transform::new(Vec3::ZERO, Quat::IDENTITY, scale))?;
        let hand = builder.add_joint("hand", Some(root), Transform::from_translation(Vec3::Y / scale))?;
        add(&mut builder, "", Binding::Joint(hand), unlit(WHITE), quad(Vec3::ZERO, 0.1 / scale.length()));
        let mut grow = ClipBuilder::new();
        grow.add_scale(hand, Interpolation::Step, &[0.0], &[Vec3::splat(2.0)]);
        builder.add_clip("grow", grow)?;
        let model = builder.build();

        let (mut scene, id) = scene_of(&model);
        let (before, mut joints) = (positions(&mut scene, id), Vec::new());
        scene.instance_mut(id)?.model_pose(&mut joints);
        for joint in &mut joints {
            let (_, rotation, place) = joint.to_scale_rotation_translation();
            assert!(joint.abs_diff_eq(Mat4::from_rotation_translation(rotation, place), 1e-5), "{joint}");
        }
        scene.instance_mut(id)?.blend_model_pose(&joints, &[], 1.0)?;
        assert_near(positions(&mut scene, id)[0], before[0], 1e-5);
        scene.instance_mut(id)?.clear_pose().set_model_pose(&joints)?;
        assert_near(positions(&mut scene, id)[0], before[0], 1e-5);

        let offset = Transform::from_translation(Vec3::X * 0.5);
        scene.instance_mut(id)?.clear_pose().set_joint_offset(hand, offset)?;
        assert_near(joint_position(&mut scene, id, hand), Vec3::Y + Vec3::X * 0.5, 1e-5);
        assert_near(scene.instance(id)?.joint_offset(hand)?.translation, offset.translation, 1e-6);

        let held = scene.spawn(&model, at(0.25, 0.0, 0.0));
        scene.attach(held, id, hand)?;
        assert_eq!(scene.instance(held)?.transform(), at(0.25, 0.0, 0.0));
        assert_near(joint_position(&mut scene, held, root), vec3(0.75, 1.0, 0.0), 1e-5);
        scene.instance_mut(id)?.play("grow")?;
        assert_near(joint_position(&mut scene, held, root), vec3(1.0, 1.0, 0.0), 1e-5);
    }
    Ok(())
}

#[test]
fn one_grip_fits_every_rig_and_follows_a_change_of_model() -> Result<()> {
    let plain = plain_walker();
    let mut point = ClipBuilder::new();
    let turn = Quat::from_euler(EulerRot::YXZ, 1.2, 0.4, 0.3);
    point.add_rotation(bone(&plain, RightUpperArm), Interpolation::Step, &[0.0], &[turn]);
    let source = plain.with_clip("point", point)?;
    for (model, metre) in odd_bodies(&source) {
        let mut mover = Mover::new(&model, metre, RootMotion::Off);
        mover.get().play("point")?;
        let sword = mover.scene.spawn(&plain, Mat4::from_translation(Vec3::Z * metre));
        mover.scene.attach_to_bone(sword, mover.id, RightHand)?;
        let tip = |mover: &mut Mover| joint_position(&mut mover.scene, sword, 0) - mover.at(RightHand);
        assert_near(tip(&mut mover), turn * Vec3::Z, 2e-3);
        assert_fails(mover.scene.attach_to_bone(sword, mover.id, Jaw), ErrorKind::NotFound, &["Jaw"]);
    }

    let mut mover = Mover::new(&source, 1.0, RootMotion::Off);
    let sword = mover.scene.spawn(&plain, at(0.0, 0.0, 1.0));
    mover.scene.attach_to_bone(sword, mover.id, RightHand)?;
    mover.get().set_model(&Figure { axes_seed: 9, ..Figure::PLAIN }.build().model)?;
    assert_near(joint_position(&mut mover.scene, sword, 0) - mover.at(RightHand), Vec3::Z, 1e-3);
    Ok(())
}

#[test]
fn an_aim_in_model_space_holds_whatever_the_hips_do() -> Result<()> {
    let plain = plain_walker();
    let mut aim = ClipBuilder::new();
    for (part, yaw) in [(Hips, -0.4), (Spine, 0.2), (RightUpperArm, 1.7)] {
        aim.add_rotation(bone(&plain, part), Interpolation::Step, &[0.0], &[Quat::from_rotation_y(yaw)]);
    }
    let source =
        plain.with_clip("aim", aim)?.with_clip("strafe", Walk { twist: 0.8, ..WALK }.clip(&plain))?;
    for (model, metre) in odd_bodies(&source) {
        for is_gradual in [false, true] {
            let mut mover = Mover::new(&model, metre, RootMotion::TranslationAndYaw);
            let mut layer = mover.get().play("strafe")?.animation_layer(0);
            layer.set_branch_mask(bone(&model, Spine), if is_gradual { 0.4 } else { 1.0 })?.play("aim")?;
            layer.set_branch_mask(bone(&model, Chest), 1.0)?;
            let miss = |mover: &mut Mover| {
                mover.turn_of(RightHand).angle_between(Quat::from_rotation_y(1.5)).to_degrees()
            };
            assert!(miss(mover.run(15)) > 30.0);
            mover.get().animation_layer(0).set_model_space(true);
            for _ in 0..60 {
                assert!(miss(mover.run(1)) < 0.5);
            }
        }
    }
    Ok(())
}

#[test]
fn a_mirrored_clip_swaps_the_sides_of_any_rig() -> Result<()> {
    let plain = plain_walker();
    let mut limp = Walk { twist: 0.5, ..WALK }.clip(&plain);
    limp.add_rotation(
        bone(&plain, LeftLowerArm),
        Interpolation::Step,
        &[0.0],
        &[Quat::from_euler(EulerRot::YXZ, -1.0, 0.5, 0.0)],
    );
    limp.add_translation(
        bone(&plain, Hips),
        Interpolation::Linear,
        &[0.0, 1.0],
        &[vec3(0.0, 0.9, 0.0), vec3(1.0, 0.9, 0.3)],
    );
    for (model, metre) in odd_bodies(&plain.with_clip("limp", limp)?) {
        let model = model.with_mirrored_clip("limp", "other")?;
        let [mut first, mut second] = [0, 1].map(|_| Mover::new(&model, metre, RootMotion::Off));
        first.get().play("limp")?.seek(0.3);
        second.get().play("other")?.seek(0.3);
        for (own, other) in [
            (Head, Head),
            (LeftHand, RightHand),
            (RightHand, LeftHand),
            (LeftToes, RightToes),
            (RightFoot, LeftFoot),
        ] {
            assert_near(second.at(other), first.at(own) * vec3(-1.0, 1.0, 1.0), 3e-3);
            assert_near(
                second.turn_of(other) * Vec3::Y,
                first.turn_of(own) * Vec3::Y * vec3(-1.0, 1.0, 1.0),
                5e-3,
            );
        }
    }
    Ok(())
}

#[test]
fn clips_are_renamed_and_dropped() -> Result<()> {
    let model = plain_walker().with_renamed_clip("jog", "take")?.without_clip("idle")?;
    assert_eq!(Vec::from_iter(model.clips().iter().map(|(_, name)| name)), ["walk", "take"]);
    assert_eq!(model.clip_duration("take")?, 1.2);
    assert_fails(model.with_renamed_clip("walk", "take"), ErrorKind::Invalid, &["another clip", "take"]);
    Ok(())
}

#[test]
fn an_additive_clip_of_one_pose_counts_from_the_rest_pose() -> Result<()> {
    let (model, metre) = odd_bodies(&plain_walker()).remove(1);
    let (spine, mut lean) = (bone(&model, Spine), ClipBuilder::new());
    let rest = model.rest_pose().joints[spine.index()].rotation;
    lean.add_rotation(spine, Interpolation::Step, &[0.0], &[rest * Quat::from_rotation_x(0.6)]);
    let mut mover = Mover::new(&model.with_clip("lean", lean)?, metre, RootMotion::Off);
    mover.get().play("walk")?.animation_layer(0).set_additive(true).set_weight(0.5).play("lean")?;
    assert!(
        mover.get().pose().joints[spine.index()].rotation.angle_between(rest * Quat::from_rotation_x(0.3))
            < 2e-3
    );
    Ok(())
}

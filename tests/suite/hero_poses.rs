//! Look-ats, limbs and chains; reading whole poses, and blending a host's in.

use crate::support::recipes::*;
use crate::support::*;
use fastrand::Rng;

/// Joints that stand one above the other, a unit apart. Each has its own axes.
fn column(count: usize, rng: &mut Rng) -> (Scene, InstanceId) {
    let mut builder = ModelBuilder::new();
    let mut parent = None;
    let mut parent_rotation = Quat::IDENTITY;
    for index in 0..count {
        let rotation = random_turn(rng);
        let offset = if index == 0 { Vec3::ZERO } else { parent_rotation.inverse() * Vec3::Y };
        parent = builder
            .add_joint("", parent, Transform::new(offset, parent_rotation.inverse() * rotation, Vec3::ONE))
            .ok();
        parent_rotation = rotation;
    }
    scene_of(&builder.build())
}

fn position(instance: &mut Instance, joint: usize) -> Vec3 {
    instance.joint_transform(joint).unwrap().w_axis.truncate()
}

/// A look-at for a joint that faces +z at rest.
fn facing_ahead(instance: &mut Instance, joint: usize) -> LookAt {
    let to_joint = instance.joint_transform(joint).unwrap().inverse();
    LookAt::new(to_joint.transform_vector3(Vec3::Z), to_joint.transform_vector3(Vec3::Y))
}

fn direction(yaw: f32, pitch: f32) -> Vec3 {
    Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch) * Vec3::Z
}

#[test]
fn a_limb_bends_about_its_own_hinge_and_stays_as_it_is_where_it_already_reaches() -> Result<()> {
    let mut rng = Rng::with_seed(11);
    for _ in 0..40 {
        let (mut scene, id) = column(3, &mut rng);
        let limb = scene.instance_mut(id)?;
        let hinge = limb.joint_transform(1)?.inverse().transform_vector3(Vec3::X);
        let bend = Quat::from_axis_angle(hinge, 0.2 + 2.0 * rng.f32());
        limb.set_joint_offset(1, Transform::from_rotation(bend))?;
        let (posed, elbow, hand) = (limb.pose().clone(), position(limb, 1), position(limb, 2));
        let assert_unchanged = |limb: &mut Instance| {
            for (now, before) in limb.pose().joints.iter().zip(&posed.joints) {
                assert!(now.rotation.angle_between(before.rotation) < 0.01);
            }
        };
        assert_unchanged(limb.set_chain_ik(0, 2, hand, 1.0)?);
        limb.set_chain_ik(0, 2, hand, 0.0)?;
        assert_unchanged(limb.set_two_bone_ik([0, 1, 2], TwoBoneIk::default(), hand, elbow, 1.0)?);

        // As far as before in any direction, so the elbow is as bent as it was.
        let turn = random_turn(&mut rng);
        limb.set_two_bone_ik([0, 1, 2], TwoBoneIk::default(), turn * hand, turn * elbow, 1.0)?;
        assert!(limb.pose().joints[1].rotation.angle_between(posed.joints[1].rotation) < 0.01);
    }
    Ok(())
}

#[test]
fn a_look_at_never_rolls_the_head_and_keeps_its_limits() -> Result<()> {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..300 {
        let (mut scene, id) = column(4, rng);
        let instance = scene.instance_mut(id)?;
        let mut look = facing_ahead(instance, 3);
        look.chain_length = rng.u32(1..=3);
        if rng.bool() {
            (look.max_yaw, look.max_pitch) = (1.0, 0.5);
        }
        // The head is tilted by its animation, and the instance may be mirrored.
        instance.set_joint_offset(
            3,
            Transform::from_rotation(Quat::from_scaled_axis(random_vector(rng) * 0.3)),
        )?;
        instance.set_transform(Mat4::from_scale(vec3(rng.choice([1.0, -1.0]).unwrap(), 1.0, 1.0)));

        let (yaw, pitch) = ((rng.f32() - 0.5) * 5.4, (rng.f32() - 0.5) * 2.4);
        let head = instance.set_look_at(3, look, direction(yaw, pitch) * 1e4, 1.0)?.joint_transform(3)?;
        let (yaw, pitch) =
            (yaw.clamp(-look.max_yaw, look.max_yaw), pitch.clamp(-look.max_pitch, look.max_pitch));
        assert_near(head.transform_vector3(look.axes.unwrap()[0]), direction(yaw, pitch), 2e-3);
        assert_near(head.transform_vector3(look.axes.unwrap()[1]), direction(yaw, pitch + FRAC_PI_2), 3e-3);
    }
    Ok(())
}

#[test]
fn a_chain_shares_the_turn_and_a_target_that_passes_behind_makes_no_jump() -> Result<()> {
    let (mut scene, id) = column(4, &mut Rng::with_seed(2));
    let instance = scene.instance_mut(id)?;
    let ahead = [0, 1, 2, 3].map(|joint| facing_ahead(instance, joint).axes.unwrap()[0]);
    let mut look = facing_ahead(instance, 3);
    (look.chain_length, look.max_yaw) = (3, 1.2);
    instance.set_look_at(3, look, Vec3::Y * 3.0 + direction(0.9, 0.0), 1.0)?;
    for (joint, yaw) in [0.0, 0.3, 0.6, 0.9].into_iter().enumerate() {
        assert_near(
            instance.joint_transform(joint)?.transform_vector3(ahead[joint]),
            direction(yaw, 0.0),
            1e-3,
        );
    }

    let mut last = Vec3::Z;
    for step in 0..=628 {
        instance.set_look_at(3, look, Vec3::Y * 3.0 + direction(step as f32 / 100.0, 0.0), 1.0)?;
        let forward = instance.joint_transform(3)?.transform_vector3(look.axes.unwrap()[0]);
        assert!(forward.distance(last) < 0.04, "step {step}");
        last = forward;
    }
    look.chain_length = 5;
    assert_fails(instance.set_look_at(3, look, Vec3::ZERO, 1.0), ErrorKind::Invalid, &["1 to 4"]);
    Ok(())
}

#[test]
fn a_limb_turns_its_end_and_softens_near_full_reach() -> Result<()> {
    let rng = &mut Rng::with_seed(3);
    let (mut scene, id) = column(3, rng);
    let instance = scene.instance_mut(id)?.set_transform(Mat4::from_quat(random_turn(rng)));
    let mut options = TwoBoneIk::default();
    (options.end_rotation, options.softness) = (Some(random_turn(rng)), 0.1);

    // The last 0.2 of the limb's 2 are soft.
    for (distance, reach) in [(1.0, 1.0), (1.8, 1.8), (2.0, 2.0 - 0.2 / 1f32.exp()), (9.0, 2.0)] {
        let end = instance
            .set_two_bone_ik([0, 1, 2], options, Vec3::X * distance, Vec3::Z, 1.0)?
            .joint_transform(2)?;
        assert!(
            end.abs_diff_eq(
                Mat4::from_rotation_translation(options.end_rotation.unwrap(), Vec3::X * reach),
                1e-3
            ),
            "{distance}"
        );
    }
    Ok(())
}

#[test]
fn a_chain_of_any_length_reaches_its_target_and_keeps_its_bones() -> Result<()> {
    let rng = &mut Rng::with_seed(4);
    for count in [4, 5, 8, 20, 100] {
        let (mut scene, id) = column(count, rng);
        let instance = scene.instance_mut(id)?;
        let (tip, length) = (count - 1, (count - 1) as f32);
        for round in 0..60 {
            // Every fourth target lies on the straight chain itself.
            let heading = if round % 4 == 0 { Vec3::Y } else { random_vector(rng).normalize() };
            let distance = length * (0.4 + 0.8 * rng.f32());
            instance.set_chain_ik(0, tip, heading * distance, 1.0)?;
            assert_near(position(instance, tip), heading * distance.min(length), 5e-3 * length);
            assert!((position(instance, 1).length() - 1.0).abs() < 1e-4);
        }
    }
    Ok(())
}

#[test]
fn all_joints_are_read_at_once_before_and_after_ik() -> Result<()> {
    let rng = &mut Rng::with_seed(5);
    let (mut scene, id) = scene_at(&tripods(5), 0.4);
    let instance = scene.instance_mut(id)?.set_transform(random_transform(rng, 2.0).to_mat4());
    let [mut animated, mut before, mut after] = [const { Vec::new() }; 3];
    instance.model_pose(&mut animated);
    instance
        .set_two_bone_ik([0, 1, 2], TwoBoneIk::default(), Vec3::ONE, Vec3::Z, 1.0)?
        .model_pose(&mut after);
    instance.model_pose_before_ik(&mut before);

    assert!(!after[2].abs_diff_eq(before[2], 0.01));
    for joint in 0..instance.model().joints().len() {
        assert!(before[joint].abs_diff_eq(animated[joint], 1e-5));
        assert!((instance.transform() * after[joint]).abs_diff_eq(instance.joint_transform(joint)?, 1e-4));
    }
    Ok(())
}

#[test]
fn a_hosts_pose_is_reached_at_full_weight_and_shrinks_no_bone_on_the_way() -> Result<()> {
    let rng = &mut Rng::with_seed(6);
    let (mut scene, id) = column(5, rng);
    let instance = scene.instance_mut(id)?;
    let mut ragdoll = Vec::new();
    instance.set_chain_ik(0, 4, vec3(2.0, -1.0, 1.0), 1.0)?.model_pose(&mut ragdoll);
    instance.clear_joint(4)?.set_aim(3, Vec3::X, Vec3::Z * 9.0, 1.0)?;

    instance.blend_model_pose(&ragdoll, &[], 0.5)?;
    for joint in 1..5 {
        assert!((position(instance, joint).distance(position(instance, joint - 1)) - 1.0).abs() < 1e-4);
    }

    // Joints without a body are not read, and ride on their parents.
    let mask = [0.0, 1.0, 0.0, 1.0, 0.0];
    for joint in [0, 2, 4] {
        ragdoll[joint] = Mat4::NAN;
    }
    instance.blend_model_pose(&ragdoll, &mask, 1.0)?;
    for joint in [1, 3] {
        assert!(instance.joint_transform(joint)?.abs_diff_eq(ragdoll[joint], 1e-4));
        assert_eq!(instance.pose().joints[joint + 1].clone(), instance.model().rest_pose().joints[joint + 1]);
    }
    assert_near(position(instance.blend_model_pose(&ragdoll, &mask, 0.0)?, 3), Vec3::Y * 3.0, 1e-4);
    assert_fails(instance.blend_model_pose(&ragdoll, &[], 1.0), ErrorKind::Invalid, &["not finite"]);
    Ok(())
}

#[test]
fn transforms_multiply_invert_and_come_from_matrices() {
    let rng = &mut Rng::with_seed(7);
    for _ in 0..200 {
        let even = Transform::new(random_vector(rng), random_turn(rng), Vec3::splat(0.5 + rng.f32()));
        let mut any = random_transform(rng, 3.0);
        any.scale.x *= rng.choice([1.0, -1.0]).unwrap();
        assert!((even * any).to_mat4().abs_diff_eq(even.to_mat4() * any.to_mat4(), 1e-4));
        assert!(even.inverse().to_mat4().abs_diff_eq(even.to_mat4().inverse(), 1e-4));
        assert!(Transform::from_mat4(any.to_mat4()).to_mat4().abs_diff_eq(any.to_mat4(), 1e-4));

        // A little shear changes the result a little.
        let mut sheared = any.to_mat4();
        sheared.y_axis += sheared.x_axis * 0.01;
        assert!(Transform::from_mat4(sheared).to_mat4().abs_diff_eq(any.to_mat4(), 0.03));
    }
    let halfway =
        Transform::IDENTITY.lerp(Transform::new(Vec3::X, Quat::from_rotation_y(2.0), Vec3::splat(3.0)), 0.5);
    let expected = Transform::new(Vec3::X * 0.5, Quat::from_rotation_y(1.0), Vec3::splat(2.0));
    assert!(halfway.to_mat4().abs_diff_eq(expected.to_mat4(), 1e-5));
}

//! What clips cost in memory, and what packing them does to a pose.

use crate::support::allocations::with_growth;
use crate::support::humanoids::Figure;
use crate::support::walker::plain_walker;
use crate::support::*;
use fastrand::Rng;

const KEYS: usize = 120;

/// A chain of this length in all, whose joints swing by up to `swing` radians. In step, all have the same keys, so their errors add up.
/// A camera stands far from it. It comes with each joint's keys.
fn snake(joints: usize, length: f32, swing: f32, is_in_step: bool) -> (Model, Vec<Vec<Quat>>) {
    let rng = &mut Rng::with_seed(joints as u64);
    let (mut builder, mut clip) = (ModelBuilder::new(), ClipBuilder::new());
    let times = Vec::from_iter((0..KEYS).map(|key| key as f32));
    let (mut parent, mut tracks) = (None, Vec::new());
    for _ in 0..joints {
        let bone = Transform::from_translation(Vec3::Y * length / joints as f32);
        let joint = builder.add_joint("", parent, bone).unwrap();
        if is_in_step {
            rng.seed(1);
        }
        let keys = Vec::from_iter((0..KEYS).map(|_| Quat::from_scaled_axis(random_vector(rng) * swing)));
        clip.add_rotation(joint, Interpolation::Linear, &times, &keys);
        tracks.push(keys);
        parent = Some(joint);
    }
    builder.add_joint("camera", None, Transform::from_translation(Vec3::splat(4.0 * length))).unwrap();
    builder.add_clip("", clip).unwrap();
    (builder.build(), tracks)
}

#[test]
fn the_error_stays_under_a_tenth_of_a_millimetre_in_proportion_to_the_body() {
    let loose = [(12, 1.8, 1.0), (12, 180.0, 0.3), (30, 0.018, 0.5), (200, 1.8, 0.1), (40, 1.8, 2e-4)];
    let in_step = [(20, 1.8, 0.5), (50, 1.8, 0.3), (50, 1.8, 0.03), (20, 1.8, 9e-6), (200, 1.8, 9e-6)];
    for ((joints, length, swing), is_in_step) in
        loose.map(|case| (case, false)).into_iter().chain(in_step.map(|case| (case, true)))
    {
        let (model, tracks) = snake(joints, length, swing, is_in_step);
        for key in 0..KEYS - 1 {
            let (mut scene, id) = scene_at(&model, key as f32 + 0.25);
            let mut exact = Affine3A::IDENTITY;
            for (joint, keys) in tracks.iter().enumerate() {
                let turn = keys[key].normalize().slerp(keys[key + 1].normalize(), 0.25);
                exact *= Affine3A::from_rotation_translation(turn, Vec3::Y * length / joints as f32);
                let error = joint_position(&mut scene, id, joint).distance(exact.translation.into());
                assert!(error < 1e-4 * length / 1.8, "joint {joint} of {joints} is {error} off on {length}");
            }
        }
    }
}

#[test]
fn a_rotation_key_takes_six_bytes() {
    let (model, _) = snake(30, 1.8, 0.05, false);
    let _bare = model.without_clips();
    let freed = -with_growth(|| drop(model)).1 as usize;
    let keys = 30 * KEYS;
    assert!((6 * keys..10 * keys).contains(&freed), "{freed} bytes for {keys} keys");
}

#[test]
fn models_with_one_rig_share_their_retargeted_clips_and_others_do_not() -> Result<()> {
    let source = plain_walker();
    let rig = Figure { axes_seed: 5, leg: [0.36, 0.5], ..Figure::PLAIN };
    let bodies = [rig, rig, Figure { leg: [0.5, 0.4], ..rig }].map(|figure| figure.build().model);
    let [(first, _), (second, shared), (third, own)] =
        bodies.each_ref().map(|body| with_growth(|| body.with_retargeted_clips(&source).unwrap()));
    assert!(own - shared > 5000, "{shared} bytes for a second body with the rig, and {own} for another rig");

    let pose_of = |model: &Model| {
        let mut pose = Pose::default();
        model.sample_clip("walk", 0.3, &mut pose).map(|()| pose)
    };
    assert_eq!(pose_of(&first)?, pose_of(&second)?);
    assert_ne!(pose_of(&first)?, pose_of(&third)?);
    Ok(())
}

#[test]
fn what_a_tiny_scale_hides_keeps_its_motion() -> Result<()> {
    let (mut builder, mut clip, mut parent) = (ModelBuilder::new(), ClipBuilder::new(), None);
    for _ in 0..10 {
        parent = Some(builder.add_joint("", parent, Transform::from_translation(Vec3::Y * 0.18))?);
    }
    let prop =
        builder.add_joint("prop", parent, Transform::new(Vec3::ZERO, Quat::IDENTITY, Vec3::splat(1e-4)))?;
    let bolt = builder.add_joint("bolt", Some(prop), Transform::IDENTITY)?;
    clip.add_translation(bolt, Interpolation::Linear, &[0.0, 1.0], &[Vec3::ZERO, Vec3::X * 0.1]);
    builder.add_clip("", clip)?;
    let (mut scene, id) = scene_at(&builder.build(), 1.0);
    scene.instance_mut(id)?.set_joint(prop, Transform::IDENTITY)?;
    assert_near(joint_position(&mut scene, id, bolt), vec3(0.1, 1.8, 0.0), 1e-4);
    Ok(())
}

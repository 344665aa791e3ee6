//! Wrapping, fades, blends, layers, events and root motion.

use crate::support::*;

#[test]
fn wrap_modes_work_at_any_speed() {
    for (wrap, speed, x) in [
        (Wrap::Loop, 1.25, 0.25),
        (Wrap::Loop, -0.25, 0.75),
        (Wrap::Once, 7.0, 1.0),
        (Wrap::Once, -0.25, 0.75),
        (Wrap::PingPong, 1.25, 0.75),
        (Wrap::PingPong, -2.25, 0.25),
    ] {
        let mut puppet = Puppet::new();
        puppet.get().set_wrap(wrap).set_speed(speed).play("walk").unwrap();
        puppet.assert_after(1.0, "root", Vec3::X * x);
    }
}

#[test]
fn a_cross_fade_mixes_joints_and_morphs_and_is_interrupted_without_a_jump() -> Result<()> {
    let mut puppet = Puppet::new();
    puppet.get().play("walk")?.cross_fade("run", 2.0)?;
    let (walk, run) = (eased(0.75), eased(0.25));
    puppet.assert_after(0.5, "root", vec3(0.5 * walk, 0.0, run));
    assert_eq!(puppet.get().pose().morph_weights, [0.5 * walk]);
    puppet.get().cross_fade("walk", 0.5)?;
    puppet.assert_after(0.0, "root", vec3(0.5 * walk, 0.0, run));
    puppet.assert_after(0.25, "root", vec3(0.5 * walk * 0.75 + 0.5 * 0.25, 0.0, 0.5 * run * 1.5));
    puppet.assert_after(0.25, "root", Vec3::X * 0.5);
    puppet.get().fade_out(0.5);
    puppet.assert_after(0.25, "root", Vec3::X * 0.375);
    puppet.assert_after(0.5, "root", Vec3::ZERO);
    assert_eq!(puppet.get().clip(), None);
    Ok(())
}

#[test]
fn phase_matching_keeps_clips_of_different_lengths_in_step() -> Result<()> {
    let mut puppet = Puppet::new();
    puppet.get().blend(&[("walk", 3.0), ("run", 1.0)])?;
    puppet.assert_after(0.5, "root", vec3(0.375, 0.0, 0.25));
    puppet.get().set_phase_matching(true).play("walk")?.seek(0.25).blend(&[("walk", 1.0), ("run", 1.0)])?;
    // A cycle takes 2 s, so both are now half way.
    puppet.assert_after(0.5, "root", vec3(0.25, 0.0, 1.5));
    assert_fails(puppet.get().blend(&[("walk", -1.0)]), ErrorKind::Invalid, &["0 or more"]);
    Ok(())
}

#[test]
fn blending_a_rotation_with_its_negation_changes_nothing() -> Result<()> {
    let mut puppet = Puppet::new();
    puppet.get().blend(&[("bend", 1.0), ("flipped", 1.0)])?;
    puppet.assert_after(1.0, "hand", vec3(-1.0, 1.0, 0.0));
    Ok(())
}

#[test]
fn a_masked_layer_changes_only_its_branch_and_what_it_animates() -> Result<()> {
    let mut puppet = Puppet::new();
    puppet.get().play("run")?.animation_layer(0).set_branch_mask("elbow", 1.0)?.play("bend")?;
    puppet.assert_after(1.0, "hand", vec3(1.0, 1.0, 2.0));
    puppet.get().animation_layer(0).set_weight(1.0 / 3.0);
    puppet.assert_after(0.0, "hand", vec3(1.0 + 0.75f32.sqrt(), 0.5, 2.0));
    Ok(())
}

#[test]
fn an_additive_layer_adds_its_difference_and_nothing_at_weight_zero() -> Result<()> {
    let mut puppet = Puppet::new();
    let plain = puppet.get().play("bend")?.seek(0.5).pose().clone();
    puppet.get().animation_layer(0).set_additive(true).play("bend")?.seek(1.0).set_weight(0.0);
    assert_eq!(puppet.get().pose(), &plain);
    puppet.get().animation_layer(0).set_weight(0.5);
    puppet.get().animation_layer(1).set_additive(true).play("walk")?.seek(1.0).set_weight(2.0);
    puppet.assert_after(0.0, "hand", Vec3::new(1.0, 1.0, 0.0));
    assert_eq!(puppet.get().pose().morph_weights, [2.0]);
    Ok(())
}

#[test]
fn events_come_once_each_across_loop_ends_long_steps_and_reverse_play() -> Result<()> {
    let mut puppet = Puppet::new();
    puppet.get().play("walk")?.set_event_reporting(true).set_layer_mask(0);
    assert_eq!([0.25, 0.0, 0.5].map(|step| puppet.events_after(step)), ["start step", "", ""]);
    let long = puppet.events_after(2.125);
    assert_eq!(["start", "step", "end"].map(|name| long.matches(name).count()), [2; 3]);
    puppet.get().set_speed(-1.0);
    assert_eq!([0.625, 0.125].map(|step| puppet.events_after(step)), ["step", ""]);
    puppet.get().set_speed(1.0).set_wrap(Wrap::PingPong).play("walk")?;
    assert_eq!(puppet.events_after(2.5), "start step end step start step");
    puppet.get().set_wrap(Wrap::Once).seek(0.5);
    assert_eq!([9.0, 9.0].map(|step| puppet.events_after(step)), ["end", ""]);
    Ok(())
}

#[test]
fn however_time_is_cut_up_the_events_are_the_same() {
    let rng = &mut fastrand::Rng::with_seed(18);
    for (wrap, speed, steps) in [(Wrap::Loop, 1.0, 21), (Wrap::Loop, -1.0, 20), (Wrap::PingPong, -1.0, 21)] {
        let (mut puppet, mut left, mut events) = (Puppet::new(), 20.5f32, String::new());
        puppet.get().set_wrap(wrap).set_speed(speed).set_event_reporting(true).play("walk").unwrap();
        while left > 0.0 {
            let step = left.min([0.25, 0.1, rng.f32() * 3.0][rng.usize(..3)]);
            (events, left) = (events + &puppet.events_after(step), left - step);
        }
        assert_eq!(events.matches("step").count(), steps, "{wrap:?} at {speed}");
    }
}

#[test]
fn a_zero_length_clip_gives_its_event_once_and_loaded_clips_take_events() -> Result<()> {
    let (scene, id) = scene_of(&arm().with_events("flipped", &[(0.0, "now")])?);
    let mut puppet = Puppet(scene, id);
    puppet.get().set_event_reporting(true).play("flipped")?;
    assert_eq!([1.0, 1.0].map(|step| puppet.events_after(step)), ["now", ""]);
    assert_fails(arm().with_events("walk", &[(2.0, "late")]), ErrorKind::Invalid, &["late", "outside"]);
    Ok(())
}

#[test]
fn root_motion_leaves_the_pose_and_adds_up_across_laps_and_in_reverse() -> Result<()> {
    let mut puppet = Puppet::new();
    puppet.get().set_root_motion("root", RootMotion::Translation)?.play("walk")?;
    for step in [0.75, 0.25, 3.5, -6.25] {
        puppet.assert_after(step, "root", Vec3::ZERO);
        assert_near(puppet.get().root_motion().translation, Vec3::X * step, 1e-5);
    }
    // Three laps of one step and a quarter turn, in uneven steps; the climb stays in the pose.
    puppet.get().set_root_motion("root", RootMotion::TranslationAndYaw)?.play("turn")?;
    for step in [0.3, 2.2, 0.5] {
        puppet.0.advance(step);
        let moved = puppet.get().transform() * puppet.get().root_motion().to_mat4();
        puppet.get().set_transform(moved);
    }
    puppet.get().seek(0.5);
    puppet.assert_after(0.0, "elbow", vec3(1.0, 2.5, 1.0));
    Ok(())
}

#[test]
fn clips_sample_into_the_callers_pose_and_apply_to_other_models_by_name() -> Result<()> {
    let mut pose = Pose::default();
    arm().sample_clip("run", 1.5, &mut pose)?;
    assert_eq!(
        Vec::from_iter(pose.joints.iter().map(|joint| joint.translation)),
        [Vec3::Z * 3.0, Vec3::X, Vec3::X]
    );

    let model = slider().with_retargeted_clips(&arm())?;
    assert_warns(&model, &["elbow", "smile"]);
    let (mut scene, id) = scene_of(&model);
    scene.instance_mut(id)?.play("walk")?.seek(1.0);
    assert_eq!(Gpu::new().picture(Config::default(), &mut scene).at(1.4, 0.0), WHITE);
    Ok(())
}

#[test]
fn wrong_names_list_the_near_matches() {
    assert_fails(
        Puppet::new().get().play("Wlak"),
        ErrorKind::NotFound,
        &["no clip is named \"Wlak\"", "[\"walk\""],
    );
    assert_fails(Puppet::new().get().joint_transform("elbo"), ErrorKind::NotFound, &["[\"elbow\""]);
    assert_fails(Puppet::new().get().play(9), ErrorKind::NotFound, &["no clip 9", "has 5"]);
}

#[test]
fn one_long_step_through_a_fade_equals_many_short_ones() -> Result<()> {
    let run = |steps: usize| -> Result<(String, f32)> {
        let mut puppet = Puppet::new();
        puppet
            .get()
            .set_phase_matching(true)
            .set_event_reporting(true)
            .play("walk")?
            .cross_fade("run", 1.0)?;
        Ok((
            (0..steps).map(|_| puppet.events_after(5.0 / steps as f32)).collect::<String>().replace(' ', ""),
            puppet.get().time(),
        ))
    };
    // The cycle grows from 1 s to 3 s, as the fade goes.
    let laps: f32 = (0..1000).map(|step| 1e-3 / (1.0 + 2.0 * eased(1e-3 * (step as f32 + 0.5)))).sum();
    let expected = (3.0 * laps + 4.0) % 3.0;
    for (events, time) in [run(1)?, run(500)?] {
        assert!(
            events.starts_with("start") && !events.contains("end") && (time - expected).abs() < 1e-3,
            "{events} {time}"
        );
    }
    Ok(())
}

#[test]
fn clips_start_at_the_right_end_whatever_the_order_of_calls() -> Result<()> {
    let mut puppet = Puppet::new();
    puppet
        .get()
        .set_phase_matching(true)
        .set_event_reporting(true)
        .play("run")?
        .seek(10.0)
        .set_wrap(Wrap::Once)
        .play("run")?
        .blend(&[("walk", 1.0)])?;
    assert_eq!(puppet.events_after(0.1), "start");
    puppet.get().play("walk")?.set_speed(-1.0);
    puppet.assert_after(0.25, "root", Vec3::X * 0.75);
    puppet.get().set_wrap(Wrap::Loop).play("walk")?;
    assert_eq!(puppet.events_after(0.1), "start end");
    Ok(())
}

//! Root motion of clips as they are really made: begun anywhere, with travel on any ancestor, and with sway.

use crate::support::humanoids::Figure;
use crate::support::walker::*;
use crate::support::*;
use HumanBone::*;

/// The plain figure with a clip "take" of one second, in which a joint is shifted and turned by a function of time.
fn with_take(joint: &str, motion: impl Fn(f32) -> (Vec3, Quat)) -> Model {
    let model = plain_walker();
    let joint = model.joints().find(joint).unwrap();
    let rest = model.rest_pose().joints[joint.index()].translation;
    let times = Vec::from_iter((0..=60).map(|key| key as f32 / 60.0));
    let (places, turns): (Vec<_>, Vec<_>) =
        times.iter().map(|&time| motion(time)).map(|(shift, turn)| (rest + shift, turn)).unzip();
    let mut clip = ClipBuilder::new();
    clip.add_translation(joint, Interpolation::Linear, &times, &places).add_rotation(
        joint,
        Interpolation::Linear,
        &times,
        &turns,
    );
    model.with_clip("take", clip).unwrap()
}

const HIPS: &str = "mixamorig:Hips";

#[test]
fn a_piece_of_a_take_plays_where_the_instance_stands_and_faces() -> Result<()> {
    let away = Quat::from_rotation_y(1.2);
    let source = with_take(HIPS, |time| (vec3(2.0, 0.0, -1.5) + away * Vec3::Z * time, away));
    for (model, metre) in odd_bodies(&source) {
        let mut mover = Mover::new(&model, metre, RootMotion::TranslationAndYaw);
        mover.get().play("idle")?.play_once("take", OneShot::default())?;
        for _ in 0..70 {
            let stray = (mover.run(1).at(LeftFoot) - mover.position()).xz().length();
            assert!(stray < 0.15 && mover.turn_of(Hips).angle_between(Quat::IDENTITY) < 0.01, "{stray}");
        }
        assert_near(mover.position(), Vec3::Z, 0.01);
    }
    Ok(())
}

#[test]
fn travel_counts_on_whichever_ancestor_it_lies_and_held_clips_blend() -> Result<()> {
    let arc = |time: f32| (vec3(1.0 - time.cos(), 0.0, time.sin()) * 5.0, Quat::from_rotation_y(time));
    let [on_root, on_hips] = ["Armature", HIPS].map(|joint| with_take(joint, arc));
    let model = on_root.with_clip("other", on_hips.clip_builder("take")?)?;
    for weights in [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
        let mut mover = Mover::new(&model, 1.0, RootMotion::TranslationAndYaw);
        mover.get().set_wrap(Wrap::Once).blend(&[("take", weights[0]), ("other", weights[1])])?;
        for frame in 1..=60 {
            let (place, turn) = arc(frame as f32 * FRAME);
            assert_near(mover.run(1).position(), place, 2e-3);
            assert_near(mover.at(Hips).with_y(0.0), place, 2e-3);
            assert!(mover.turn_of(Hips).angle_between(turn) < 3e-3);
        }
        assert_eq!(
            mover.get().model().clip_builder("take").map(|clip| format!("{clip:?}"))?,
            format!("{:?}", model.clip_builder("take")?)
        );
        assert!(
            mover.get().set_root_motion(HIPS, RootMotion::Off)?.pose().joints[..2]
                .iter()
                .any(|joint| joint.translation.z > 1.0)
        );
    }
    Ok(())
}

#[test]
fn a_clip_that_ends_where_it_began_keeps_its_sway_and_moves_nothing() -> Result<()> {
    let lunge =
        |time: f32| (Vec3::Z * 0.4 * (PI * time).sin(), Quat::from_rotation_y(1.5 * (PI * time).sin()));
    let mut mover = Mover::new(&with_take(HIPS, lunge), 1.0, RootMotion::Full);
    for _ in 0..3 {
        mover.get().play_once("take", OneShot::default())?;
        assert_near(mover.run(30).at(Hips).with_y(0.0), Vec3::Z * 0.4, 1e-3);
    }
    assert_eq!(mover.run(60).get().transform(), Mat4::IDENTITY);
    Ok(())
}

#[test]
fn a_roll_does_not_turn_the_instance() -> Result<()> {
    let roll = |time: f32| {
        (
            Vec3::Z * 3.0 * time,
            Quat::from_rotation_y(0.3 * time)
                * Quat::from_axis_angle(vec3(1.0, 0.0, 0.1).normalize(), 2.0 * PI * time),
        )
    };
    let mut mover = Mover::new(&with_take(HIPS, roll), 1.0, RootMotion::TranslationAndYaw);
    mover.get().set_wrap(Wrap::Once).play("take")?;
    for _ in 0..60 {
        assert!(mover.run(1).get().root_motion().rotation.angle_between(Quat::IDENTITY) < 0.05);
    }
    assert_near(mover.position(), Vec3::Z * 3.0, 1e-3);
    Ok(())
}

#[test]
fn a_climb_lifts_the_instance_and_a_crouch_does_not() -> Result<()> {
    let climb = with_take(HIPS, |time| (vec3(0.0, 3.0 + 2.0 * time, 0.5 * time), Quat::IDENTITY));
    let mut mover = Mover::new(&climb, 1.0, RootMotion::Full);
    let standing = mover.at(Hips);
    mover.get().play("take")?;
    assert_near(mover.run(90).position(), vec3(0.0, 3.0, 0.75), 1e-3);
    assert_near(mover.at(Hips) - mover.position(), standing, 1e-3);

    let loose = Figure { has_loose_feet: true, ..Figure::PLAIN }.build().model;
    let (hips, mut crouch) = (bone(&loose, Hips), ClipBuilder::new());
    let rest = loose.rest_pose().joints[hips.index()].translation;
    crouch.add_translation(hips, Interpolation::Linear, &[0.0, 1.0], &[rest, rest - Vec3::Y * 0.4]);
    let mut mover = Mover::new(&loose.with_clip("crouch", crouch)?, 1.0, RootMotion::Full);
    mover.get().play("crouch")?;
    assert_eq!(mover.run(50).position(), Vec3::ZERO);
    Ok(())
}

#[test]
fn a_far_instance_with_root_motion_plays_from_tables() -> Result<()> {
    let (model, mut clip) = (crate::support::characters::person(1, |_, _| {}), ClipBuilder::new());
    clip.add_translation(
        model.joints().find(0)?,
        Interpolation::Linear,
        &[0.0, 1.0],
        &[Vec3::ZERO, Vec3::X * 50.0],
    );
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&model.with_clip("go", clip)?));
    scene.instance_mut(id)?.set_root_motion(0, RootMotion::Translation)?.play("go")?;
    scene.advance(0.5);
    let (mut renderer, mut view) = (gpu.renderer(Config::default()), front());
    view.lod = Some(Lod::new(&view, 16, 0.5));
    renderer.draw(&mut scene, &view)?;
    assert_eq!((renderer.stats().visible, renderer.stats().posed), (1, 0));
    Ok(())
}

#[test]
fn a_change_of_stance_is_no_travel_no_turn_and_no_climb() -> Result<()> {
    let model = with_take(HIPS, |time| (Vec3::Z * -0.2 * time, Quat::from_rotation_y(0.9 * time)));
    let mut clip = model.clip_builder("take")?;
    let raised = Quat::from_rotation_x(-1.4);
    for part in [LeftUpperLeg, RightUpperLeg] {
        clip.add_rotation(bone(&model, part), Interpolation::Linear, &[0.0, 1.0], &[Quat::IDENTITY, raised]);
    }
    let mut mover = Mover::new(&model.with_clip("take", clip)?, 1.0, RootMotion::Full);
    mover.get().set_wrap(Wrap::Once).play("take")?;
    assert_eq!(mover.run(70).get().transform(), Mat4::IDENTITY);
    assert_near(mover.at(Hips).with_y(0.0), Vec3::Z * -0.2, 1e-3);
    Ok(())
}

#[test]
fn a_piece_of_a_take_has_the_velocity_that_it_plays_at() -> Result<()> {
    let away = Quat::from_rotation_y(1.2);
    let model = with_take(HIPS, |time| (vec3(2.0, 0.0, -1.5) + away * Vec3::Z * time, away));
    assert_near(model.clip_velocity("take")?, Vec3::Z, 1e-3);
    Ok(())
}

#[test]
fn the_way_to_stop_is_as_long_at_any_frame_rate() -> Result<()> {
    let model = plain_walker();
    let space = BlendSpace::by_velocity(&model, &["idle", "walk", "jog"])?;
    let [slow, fast] = [30, 240].map(|rate| {
        let (mut mover, mut way) = (Mover::new(&model, 1.0, RootMotion::Translation), 0.0);
        for frame in 0..2 * rate {
            let braking = (frame as f32 + 0.5) / rate as f32 - 1.0;
            mover.get().blend_at(&space, Vec2::Y * 2.2 * (1.0 - braking / 0.5).clamp(0.0, 1.0)).unwrap();
            mover.scene.advance(1.0 / rate as f32);
            way += mover.get().root_motion().translation.z;
        }
        way
    });
    assert!((slow - fast).abs() < 0.05, "{slow} and {fast}");
    Ok(())
}

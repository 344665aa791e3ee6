//! Clips made from other clips.

use crate::support::recipes::*;
use crate::support::*;
use fastrand::Rng;

fn sampled(model: &Model, clip: &str, time: f32) -> Pose {
    let mut pose = Pose::default();
    model.sample_clip(clip, time, &mut pose).unwrap();
    pose
}

#[test]
fn a_range_of_a_take_moves_as_the_take_did() -> Result<()> {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let model = tripods(seed);
        let model = model.with_clip("take", model.clip_builder(0)?)?;
        let (start, length) = (rng.f32() * 1.5, rng.f32() * 1.5);
        let mut part = model.clip_builder("take")?;
        part.trim(start..start + length)?;
        let model = model.with_clip("part", part)?;
        assert!((model.clip_duration("part")? - length).abs() < 1e-6);

        for time in (0..20).map(|_| rng.f32() * length) {
            let (found, expected) = (sampled(&model, "part", time), sampled(&model, "take", start + time));
            for (found, expected) in found.joints.iter().zip(&expected.joints) {
                assert!(found.to_mat4().abs_diff_eq(expected.to_mat4(), 2e-3), "seed {seed} at {time}");
            }
            assert_near(
                Vec2::from_slice(&found.morph_weights).extend(0.0),
                Vec2::from_slice(&expected.morph_weights).extend(0.0),
                2e-3,
            );
        }
    }
    Ok(())
}

#[test]
fn a_range_keeps_its_own_events() -> Result<()> {
    let model = slider().with_events(0, &[(0.5, "before"), (1.5, "within"), (2.5, "after")])?;
    let mut part = model.clip_builder(0)?;
    assert_fails(part.trim(2.0..1.0), ErrorKind::Invalid, &["2.0..1.0"]);
    part.trim(1.0..2.0)?;
    let (mut scene, id) = scene_of(&model.with_clip("part", part)?);
    scene.instance_mut(id)?.set_event_reporting(true).play("part")?;
    scene.advance(1.0);
    assert_eq!(
        Vec::from_iter(scene.events().iter().map(|event| (&*event.name, event.fraction))),
        [("within", 0.5)]
    );
    Ok(())
}

#[test]
fn a_clip_with_tracks_added_and_replaced_takes_the_place_of_its_namesake() -> Result<()> {
    let (gpu, model) = (Gpu::new(), slider());
    let root = model.joints().find("root")?;
    let mut changed = model.clip_builder("move")?;
    changed.add_translation(root, Interpolation::Linear, &[0.0, 4.0], &[Vec3::Y * 80.0, Vec3::Y * -80.0]);
    changed.add_scale(root, Interpolation::Step, &[0.0], &[Vec3::splat(2.0)]);
    let changed = model.with_clip("move", changed)?;
    assert_eq!(changed.clips().len(), 1);

    let (mut scene, id) = scene_at(&model, 1.0);
    scene.instance_mut(id)?.set_model(&changed)?.set_transform(at(0.0, 60.0, 0.0));
    scene.advance(2.5);
    let picture = gpu.picture(Config::default(), &mut scene);
    assert_eq!((picture.at(0.0, 0.0), picture.covered()), (WHITE, 256));
    Ok(())
}

#[test]
fn an_additive_clip_counts_from_the_pose_that_was_chosen() -> Result<()> {
    let (gpu, model) = (Gpu::new(), slider());
    let root = model.joints().find("root")?;
    let mut reference = model.rest_pose().clone();
    reference.joints[0].translation = Vec3::NEG_Y * 40.0;
    // Its only key is the rest pose, which is 40 above the reference.
    let mut lift = ClipBuilder::new();
    lift.add_translation(root, Interpolation::Linear, &[0.0], &[Vec3::ZERO])
        .set_additive_reference(&reference);
    let model = model.with_clip("lift", lift.clone())?;
    let copied = model.with_clip("lift", model.clip_builder("lift")?)?;

    for model in [slider().with_retargeted_clips(&model)?, copied, model] {
        let (mut scene, id) = scene_at(&model, 1.0);
        let instance = scene.instance_mut(id)?.set_transform(at(0.0, -20.0, 0.0));
        instance.animation_layer(0).set_additive(true).set_weight(0.5).play("lift")?;
        assert_near(instance.pose().joints[0].translation, vec3(1.0, 20.0, 0.0), 1e-5);
        assert_eq!(gpu.picture(Config::default(), &mut scene).at(1.0, 0.0), WHITE);
    }
    assert_fails(tripods(1).with_clip("lift", lift), ErrorKind::Invalid, &["lift", "reference"]);
    Ok(())
}

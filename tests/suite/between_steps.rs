//! Drawing between two steps of a host with a fixed time step.

use crate::support::allocations::in_steady_frames;
use crate::support::recipes::*;
use crate::support::walker::{bone, plain_walker};
use crate::support::*;
use fastrand::Rng;

const STEP: f32 = 0.1;

#[test]
fn clips_transforms_and_values_from_code_lie_between_the_steps() -> Result<()> {
    let model = plain_walker();
    let (hand, head) = (bone(&model, HumanBone::LeftHand), bone(&model, HumanBone::Head));
    let place = |instance: &mut Instance, time: f32| -> Result<()> {
        instance
            .set_transform(at(time, 0.0, 0.0) * Mat4::from_rotation_y(time))
            .blend(&[("walk", 1.0 - time), ("jog", time + 1e-3)])?;
        instance.set_joint_offset(head, Transform::from_translation(Vec3::Y * time)).map(drop)
    };
    let [(mut coarse, ids), (mut fine, fine_ids)] = [(); 2].map(|()| {
        let mut scene = Scene::new();
        let [moved, alone, carried] = [(); 3].map(|()| scene.spawn(&model, Mat4::IDENTITY));
        scene.instance_mut(alone).unwrap().play("walk").unwrap().cross_fade("jog", 0.35).unwrap();
        place(scene.instance_mut(moved).unwrap(), 0.0).unwrap();
        scene.attach(carried, moved, hand).unwrap();
        (scene, [moved, alone, carried])
    });
    coarse.between_steps(1.0);
    for step in 0..6 {
        coarse.advance(STEP);
        place(coarse.instance_mut(ids[0])?, (step + 1) as f32 * STEP)?;
        for share in [0.25, 0.5, 0.75, 1.0] {
            fine.advance(STEP / 4.0);
            place(fine.instance_mut(fine_ids[0])?, (step as f32 + share) * STEP)?;
            for (id, fine_id) in ids.into_iter().zip(fine_ids) {
                assert_near(
                    joint_position(coarse.between_steps(share), id, head),
                    joint_position(&mut fine, fine_id, head),
                    1e-3,
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_teleport_is_not_smoothed_and_a_clip_that_has_ended_stays_still() -> Result<()> {
    let (mut scene, id) = scene_at(&plain_walker(), 99.0);
    let at_end = scene.instance_mut(id)?.pose().clone();
    for (x, jumps, expected) in [(0.0, false, 0.0), (1.0, false, 0.5), (9.0, true, 9.0)] {
        scene.advance(STEP);
        let instance = scene.instance_mut(id)?.set_transform(at(x, 0.0, 0.0));
        if jumps {
            instance.reset_motion();
        }
        let shown = scene.between_steps(0.5).instance_mut(id)?;
        assert!((shown.transform().w_axis.x - expected).abs() < 1e-5 && *shown.pose() == at_end);
    }
    Ok(())
}

/// Spawns, despawns, attaches, repaints and animates at random.
fn meddle(scene: &mut Scene, ids: &mut Vec<InstanceId>, models: &[Model], rng: &mut Rng) -> Result<()> {
    if ids.len() < 3 || rng.u8(..6) == 0 {
        ids.push(scene.spawn(&models[rng.usize(..2)], Mat4::from_translation(random_vector(rng))));
    }
    let (index, other) = (rng.usize(..ids.len()), ids[rng.usize(..ids.len())]);
    let id = ids[index];
    match rng.u8(..14) {
        0 => scene.despawn(ids.swap_remove(index))?,
        1 | 2 => drop(scene.attach(id, other, 2)),
        3 => scene.detach(id)?,
        4 => drop(scene.instance_mut(id)?.set_model(&models[rng.usize(..2)])),
        5 => drop(
            scene
                .instance_mut(id)?
                .set_tint(random_vector(rng).abs().extend(1.0))
                .set_visible(rng.u8(..4) > 0),
        ),
        6 => drop(scene.instance_mut(id)?.set_flash(Vec3::X * rng.f32()).set_part_visible(0, rng.bool())?),
        7 => drop(scene.instance_mut(id)?.set_transform(random_transform(rng, 1.0).to_mat4())),
        _ => change_recipe(scene.instance_mut(id)?.set_event_reporting(true), rng)?,
    }
    scene.advance(STEP);
    Ok(())
}

#[test]
fn the_simulation_is_left_alone_and_the_end_of_a_step_is_the_scene_itself() -> Result<()> {
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    let mut covered = 0;
    for seed in 0..6 {
        let models = [tripods(seed), tripods(seed + 50)];
        let [mut shown, mut twin] = [(); 2].map(|()| (Scene::new(), Vec::new(), Rng::with_seed(seed)));
        for step in 0..50 {
            for (scene, ids, rng) in [&mut shown, &mut twin] {
                meddle(scene, ids, &models, rng)?;
            }
            if step % 4 != 1 {
                gpu.draw(&mut renderer, shown.0.between_steps(0.3), &front());
            }
            for (&id, &twin_id) in shown.1.iter().zip(&twin.1) {
                assert_eq!(shown.0.instance(id)?.playback(), twin.0.instance(twin_id)?.playback());
            }
            if step % 3 == 0 {
                let expected = gpu.draw(&mut renderer, &mut twin.0, &front());
                gpu.draw(&mut renderer, &mut shown.0, &front());
                let found = gpu.draw(&mut renderer, shown.0.between_steps(1.0), &front());
                let differing = found.0.chunks(4).zip(expected.0.chunks(4)).filter(|(a, b)| a != b).count();
                assert!(differing <= 2, "seed {seed}, step {step}: {differing} pixels differ");
                covered += expected.covered();
            }
        }
    }
    assert!(covered > 1000, "{covered}");
    Ok(())
}

#[test]
fn a_steady_frame_between_steps_allocates_nothing() {
    let mut scene = crowd(&plain_walker(), 20);
    let allocations = in_steady_frames(|frame| {
        scene.advance(STEP);
        for instance in scene.instances_mut().step_by(2) {
            instance.set_transform(at(frame as f32, 0.0, 0.0)).animation_layer(0).set_weight(0.5);
        }
        scene.between_steps(0.2);
        scene.between_steps(0.7);
    });
    assert_eq!(allocations, 0);
}

#[test]
fn what_is_set_after_a_step_does_not_reach_back_into_it() -> Result<()> {
    type Change = fn(&mut Instance);
    let changes: [(Change, f32); 3] = [
        (|instance| _ = instance.play("jog").unwrap(), 0.0),
        (|instance| _ = instance.set_time_scale(0.0), STEP / 2.0),
        (|instance| _ = instance.set_speed(3.0), STEP / 2.0),
    ];
    for (change, expected) in changes {
        let (mut scene, id) = scene_of(&plain_walker());
        scene.instance_mut(id)?.play("walk")?;
        scene.between_steps(1.0);
        scene.advance(STEP);
        change(scene.instance_mut(id)?);
        let shown = scene.between_steps(0.5).instance_mut(id)?.time();
        assert!((shown - expected).abs() < 1e-6, "{shown} for {expected}");
    }
    Ok(())
}

#[test]
fn what_loses_its_carrier_stays_in_place() -> Result<()> {
    let (mut scene, model) = (Scene::new(), plain_walker());
    let [carrier, carried] = [100.0, 0.0].map(|x| scene.spawn(&model, at(x, 0.0, 0.0)));
    scene.attach(carried, carrier, bone(&model, HumanBone::Head))?;
    scene.between_steps(1.0);
    scene.advance(STEP);
    scene.despawn(carrier)?;
    let place = scene.instance(carried)?.transform();
    assert_eq!(scene.between_steps(0.1).instance(carried)?.transform(), place);
    Ok(())
}

#[test]
fn steps_that_are_replayed_after_a_rollback_do_not_show() -> Result<()> {
    let (mut scene, id) = scene_of(&plain_walker());
    let mut saved = vec![scene.instance_mut(id)?.play("walk")?.playback()];
    for frame in 1..12_usize {
        let first = if frame == 9 { 2 } else { frame };
        scene.instance_mut(id)?.set_playback(&saved[first - 1])?;
        for step in first..=frame {
            scene.advance(STEP);
            scene.instance_mut(id)?.set_transform(at(step as f32, 0.0, 0.0));
        }
        saved.push(scene.instance(id)?.playback());
        let shown = scene.between_steps(0.25).instance(id)?.transform().w_axis.x;
        assert!(frame == 1 || (shown - (frame as f32 - 0.75)).abs() < 1e-4, "{shown} in frame {frame}");
    }
    Ok(())
}

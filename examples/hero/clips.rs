//! Derives the hero's clips from the built-in character's, and from one long take.

use rigl::glam::{EulerRot, Quat, Vec3, vec3};
use rigl::{ClipBuilder, Interpolation, Model, Result};

/// In metres a second: those at which the feet do not slide.
const WALK_SPEED: f32 = 1.05;
const RUN_SPEED: f32 = 2.7;

/// The keys of a track that is sampled.
const KEY_COUNT: usize = 25;

pub fn add_clips(model: &Model) -> Result<Model> {
    let mut model = model.with_clip("left", sidestep(model, 1.0)?)?;
    model = model.with_clip("right", sidestep(&model, -1.0)?)?;
    model = model.with_clip("back", backwards(&model)?)?;
    model = model.with_clip("walk", travelling(&model, "walk", Vec3::Z * WALK_SPEED)?)?;
    model = model.with_clip("run", travelling(&model, "run", Vec3::Z * RUN_SPEED)?)?;
    model = model.with_clip("lean", lean(&model)?)?;

    let take = long_take(&model)?;
    for (name, range) in [("attack", 0.0..0.8), ("jump", 1.0..2.0)] {
        let mut clip = take.clone();
        clip.trim(range)?;
        model = model.with_clip(name, clip)?;
    }
    Ok(model)
}

/// A clip that stays in place, with the track of its hips replaced by one that travels.
fn travelling(model: &Model, name: &str, velocity: Vec3) -> Result<ClipBuilder> {
    let hips = model.joints().find("hips")?;
    let times = key_times(model, name)?;
    let mut pose = model.rest_pose().clone();
    let mut places = Vec::new();
    for &time in &times {
        model.sample_clip(name, time, &mut pose)?;
        places.push(pose.joints[hips.index()].translation + velocity * time);
    }

    let mut clip = model.clip_builder(name)?;
    clip.add_translation(hips, Interpolation::Linear, &times, &places);
    Ok(clip)
}

/// The walk, with the hips turned to one side and the chest turned back. `side` is 1 for the left.
fn sidestep(model: &Model, side: f32) -> Result<ClipBuilder> {
    let mut clip = travelling(model, "walk", Vec3::X * side * WALK_SPEED)?;
    add_turns(&mut clip, model, "hips", &[(0.0, Vec3::Y * side * 1.45)])?;
    add_turns(&mut clip, model, "chest", &[(0.0, Vec3::Y * side * -1.1)])?;
    Ok(clip)
}

/// The walk, with each joint's turns in reverse.
fn backwards(model: &Model) -> Result<ClipBuilder> {
    let times = key_times(model, "walk")?;
    let mut poses = vec![model.rest_pose().clone(); KEY_COUNT];
    for (pose, &time) in poses.iter_mut().zip(times.iter().rev()) {
        model.sample_clip("walk", time, pose)?;
    }

    let mut clip = travelling(model, "walk", Vec3::NEG_Z * WALK_SPEED)?;
    for (joint, _) in model.joints().iter() {
        let turns: Vec<Quat> = poses.iter().map(|pose| pose.joints[joint.index()].rotation).collect();
        clip.add_rotation(joint, Interpolation::Linear, &times, &turns);
    }
    Ok(clip)
}

/// One pose, which an additive layer adds to any other.
fn lean(model: &Model) -> Result<ClipBuilder> {
    let mut clip = ClipBuilder::new();
    add_turns(&mut clip, model, "chest", &[(0.0, Vec3::X)])?;
    clip.set_additive_reference(model.rest_pose());
    Ok(clip)
}

/// An attack in the first second, and a jump in the next.
fn long_take(model: &Model) -> Result<ClipBuilder> {
    let mut take = ClipBuilder::new();
    let pitch = |angle: f32| Vec3::X * angle;
    let twists =
        [(0.0, Vec3::ZERO), (0.25, vec3(-0.1, -0.5, 0.0)), (0.4, vec3(0.3, 0.4, 0.0)), (1.0, pitch(0.2))];
    let swings = [(0.0, Vec3::ZERO), (0.25, vec3(-2.7, 0.0, -0.3)), (0.4, pitch(-0.7)), (1.0, pitch(0.5))];
    add_turns(&mut take, model, "chest", &twists)?;
    take.add_event(0.4, "hit");

    let hips = model.joints().find("hips")?;
    let standing = model.rest_pose().joints[hips.index()].translation;
    let times = [1.0, 1.15, 1.28, 1.41, 1.5, 1.59, 1.72, 1.85, 2.0];
    let heights = [0.0, -0.12, 0.25, 0.46, 0.5, 0.46, 0.25, -0.12, 0.0];
    let places: [Vec3; 9] =
        std::array::from_fn(|key| standing + vec3(0.0, heights[key], 2.2 * (times[key] - 1.0)));
    take.add_translation(hips, Interpolation::Linear, &times, &places);

    let crouches = [(1.0, 0.0), (1.15, 0.65), (1.28, 0.1), (1.5, 0.9), (1.72, 0.2), (1.85, 0.65), (2.0, 0.0)];
    let bends = |factor: f32| crouches.map(|(time, angle)| (time, pitch(factor * angle)));
    for (side, sign) in [("L", 1.0), ("R", -1.0)] {
        add_turns(&mut take, model, &format!("thigh.{side}"), &bends(-1.0))?;
        add_turns(&mut take, model, &format!("shin.{side}"), &bends(2.0))?;
        add_turns(&mut take, model, &format!("foot.{side}"), &bends(-1.0))?;

        let mut arm =
            if side == "R" { swings.to_vec() } else { vec![(0.0, Vec3::Z * 0.3), (1.0, pitch(0.5))] };
        arm.extend([(1.5, vec3(-0.8, 0.0, 1.3 * sign)), (2.0, Vec3::Z * 0.2 * sign)]);
        add_turns(&mut take, model, &format!("upper_arm.{side}"), &arm)?;
    }
    Ok(take)
}

fn key_times(model: &Model, clip: &str) -> Result<[f32; KEY_COUNT]> {
    let duration = model.clip_duration(clip)?;
    Ok(std::array::from_fn(|key| duration * (key as f32 / (KEY_COUNT - 1) as f32)))
}

/// Adds a rotation track from times and Euler angles, in the order x, y, z.
fn add_turns(clip: &mut ClipBuilder, model: &Model, joint: &str, keys: &[(f32, Vec3)]) -> Result<()> {
    let times: Vec<f32> = keys.iter().map(|&(time, _)| time).collect();
    let turn = |&(_, Vec3 { x, y, z }): &(f32, Vec3)| Quat::from_euler(EulerRot::XYZ, x, y, z);
    let turns: Vec<Quat> = keys.iter().map(turn).collect();
    clip.add_rotation(model.joints().find(joint)?, Interpolation::Linear, &times, &turns);
    Ok(())
}

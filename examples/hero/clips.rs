//! The clips that the hero falls back on: the built-in character's, and more that are cut from one long take.

use crate::common::character;
use rigl::glam::{EulerRot, Quat, Vec3, vec3};
use rigl::{BuildOptions, ClipBuilder, Interpolation, Model, Result};

/// The built-in character with a clip for each move.
pub fn built_in_clips() -> Result<Model> {
    let mut model = character::build(BuildOptions::default())?.without_clip("wave")?;
    model = model.with_clip("aim", aim(&model)?)?;
    let take = long_take(&model)?;
    for (name, range) in [("attack", 0.0..0.8), ("jump", 1.0..2.0)] {
        let mut clip = take.clone();
        clip.trim(range)?;
        model = model.with_clip(name, clip)?;
    }
    Ok(model)
}

/// One pose, with the right arm stretched out ahead.
fn aim(model: &Model) -> Result<ClipBuilder> {
    let mut clip = ClipBuilder::new();
    for (joint, pitch) in [("chest", 0.0), ("upper_arm.R", -1.4), ("forearm.R", -0.1)] {
        add_turns(&mut clip, model, joint, &[(0.0, Vec3::X * pitch)])?;
    }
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

/// Adds a rotation track from times and Euler angles, in the order x, y, z.
fn add_turns(clip: &mut ClipBuilder, model: &Model, joint: &str, keys: &[(f32, Vec3)]) -> Result<()> {
    let times: Vec<f32> = keys.iter().map(|&(time, _)| time).collect();
    let turn = |&(_, Vec3 { x, y, z }): &(f32, Vec3)| Quat::from_euler(EulerRot::XYZ, x, y, z);
    let turns: Vec<Quat> = keys.iter().map(turn).collect();
    clip.add_rotation(model.joints().find(joint)?, Interpolation::Linear, &times, &turns);
    Ok(())
}

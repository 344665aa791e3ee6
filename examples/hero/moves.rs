//! Picks the hero's moves from whatever clips there are, and derives those that few packs have.

use crate::clips::built_in_clips;
use anyhow::{Context, Result};
use rigl::glam::{Quat, Vec3};
use rigl::{ClipBuilder, ClipId, HumanBone, Interpolation, JointId, Model, Transform};
use std::f32::consts::FRAC_PI_2;

/// Each move, with the words that the name of its clip may have. Earlier words are better.
const MOVES: [(&str, &[&str]); 6] = [
    ("idle", &["idle"]),
    ("walk", &["walk"]),
    ("run", &["jog", "run"]),
    ("attack", &["attack", "slash", "punch"]),
    ("aim", &["aim_neutral", "aim"]),
    ("dodge", &["roll", "dodge", "jump"]),
];

pub const GAITS: [&str; 6] = ["idle", "walk", "run", "back", "left", "right"];

/// The share of an attack after which it hits.
const HIT_SHARE: f32 = 0.4;
const KEY_COUNT: usize = 49;

/// The body with the moves alone, under their own names. What its clips lack comes from the built-in character.
pub fn with_moves(body: &Model) -> Result<Model> {
    let spare = body.without_clips().with_retargeted_clips(&built_in_clips()?)?;
    let mut model = body.without_clips();
    for (name, words) in MOVES {
        let found =
            [body, &spare].into_iter().find_map(|source| Some((source, find_clip(source, name, words)?)));
        let (source, clip) = found.with_context(|| format!("there is no clip for {name}"))?;
        model = model.with_clip(name, source.clip_builder(clip)?)?;
    }

    let model = model.with_clip("back", backwards(&model)?)?.with_clip("left", sidestep(&model)?)?;
    let hit = HIT_SHARE * model.clip_duration("attack")?;
    Ok(model.with_mirrored_clip("left", "right")?.with_events("attack", &[(hit, "hit")])?)
}

/// Of the clips with a word, the one with the plainest name. A dodge is better the farther it goes.
fn find_clip(model: &Model, name: &str, words: &[&str]) -> Option<ClipId> {
    let travel = |clip| model.clip_velocity(clip).map_or(0.0, Vec3::length);
    words.iter().find_map(|word| {
        let clips = model.clips().iter().filter(|(_, own)| own.to_lowercase().contains(word));
        let best = match name {
            "dodge" => clips.max_by(|a, b| travel(a.0).total_cmp(&travel(b.0))),
            _ => clips.min_by_key(|(_, own)| own.len()),
        };
        best.map(|(clip, _)| clip)
    })
}

/// The walk in reverse.
fn backwards(model: &Model) -> Result<ClipBuilder> {
    from_walk(model, |share| 1.0 - share, |_, local| local)
}

/// The walk, turned to the left as a whole.
fn sidestep(model: &Model) -> Result<ClipBuilder> {
    let mut root = model.humanoid().joint(HumanBone::Hips).context("the model has no hips")?;
    while let Some(parent) = model.joint_parent(root)? {
        root = parent;
    }
    let turn = Transform::from_rotation(Quat::from_rotation_y(FRAC_PI_2));
    from_walk(model, |share| share, |joint, local| if joint == root { turn * local } else { local })
}

/// `moment` gives the share of the walk that shows at a share of the new clip, and `change` each joint there.
fn from_walk(
    model: &Model,
    moment: fn(f32) -> f32,
    change: impl Fn(JointId, Transform) -> Transform,
) -> Result<ClipBuilder> {
    let duration = model.clip_duration("walk")?;
    let shares: [f32; KEY_COUNT] = std::array::from_fn(|key| key as f32 / (KEY_COUNT - 1) as f32);
    let mut poses = vec![model.rest_pose().clone(); KEY_COUNT];
    for (pose, share) in poses.iter_mut().zip(shares) {
        model.sample_clip("walk", moment(share) * duration, pose)?;
    }

    let (mut clip, times) = (ClipBuilder::new(), shares.map(|share| share * duration));
    for (joint, _) in model.joints().iter() {
        let locals: [Transform; KEY_COUNT] =
            std::array::from_fn(|key| change(joint, poses[key].joints[joint.index()]));
        clip.add_translation(joint, Interpolation::Linear, &times, &locals.map(|local| local.translation));
        clip.add_rotation(joint, Interpolation::Linear, &times, &locals.map(|local| local.rotation));
    }
    Ok(clip)
}

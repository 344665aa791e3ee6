//! Bakes the source's clips for the target, key by key.

use super::rig_match::{RigMatch, TargetMap};
use super::transfer::{PoseTransfer, Solver, TPoseTransfer};
use crate::anim::{Clip, ClipBuilder, Interpolation, Skeleton, Track};
use crate::error::{At, Error, ErrorKind, Result};
use crate::model::{Humanoid, Model};
use std::sync::Arc;

/// Keys are added until they are no more than this many seconds apart, but a gap is cut into no more than `MOST_STEPS`.
const LONGEST_GAP: f32 = 1.0 / 23.0;
const MOST_STEPS: f32 = 32.0;

/// Keys that are closer than this many seconds count as one.
const SHORTEST_GAP: f32 = 5e-4;

/// The most keys times joints of one clip.
const MOST_JOINT_SAMPLES: usize = 200_000_000;

impl Model {
    /// This model with the clips of `source` after its own, adapted from one [humanoid](Self::humanoid) to the other.
    ///
    /// The limbs point as the source's do and keep their own lengths, the feet meet the ground, and travel scales with
    /// the legs. Events carry over, and so do the tracks of blend shapes that share a name. If both models have the very
    /// same rig, humanoid or not, all keys are copied. Otherwise a rig that is no humanoid is an error.
    ///
    /// From one VRM or VRMA file to another, each bone simply turns as the source's does.
    pub fn with_retargeted_clips(&self, source: &Self) -> Result<Self> {
        if RigMatch::new(source, self).is_same_rig() && self.maps_bones_as(source) {
            return Ok(self.with_clips_from(source)?.0);
        }

        let target_map = complete_humanoid(self).at("the model")?;
        let humanoids = [complete_humanoid(source).at("the clips' rig")?, target_map];
        let assets = [source.asset(), self.asset()];
        let mut solver: Box<dyn PoseTransfer> = match TPoseTransfer::new(assets, &humanoids) {
            Some(transfer) => Box::new(transfer),
            None => Box::new(Solver::new(assets, &humanoids)?),
        };
        let mut morphs = TargetMap::new(source, self);

        let mut asset = self.asset().clone();
        for ((_, name), clip) in source.clips().iter().zip(&source.asset().clips) {
            let skeletons = [&source.asset().skeleton, &asset.skeleton];
            let baked =
                retarget(clip, skeletons, solver.as_mut(), &mut morphs).at(format_args!("clip {name:?}"))?;
            asset.clips.push(Arc::new(baked));
            asset.clip_names.push(name);
        }
        Ok(self.with_added_clips(asset))
    }

    /// Whether each bone is a joint of the same name in both models. A host may have changed that.
    fn maps_bones_as(&self, other: &Self) -> bool {
        let is_given = self.asset().humanoid.is_some() || other.asset().humanoid.is_some();
        let names = |model: &Self| -> Vec<_> {
            let humanoid = model.humanoid();
            humanoid
                .iter()
                .map(|(bone, joint)| (bone, model.joints().name(joint).map(String::from).ok()))
                .collect()
        };
        !is_given || names(self) == names(other) || !animates_joints(other)
    }
}

fn animates_joints(model: &Model) -> bool {
    model.asset().clips.iter().flat_map(|clip| clip.targets()).any(|target| target.joint().is_some())
}

fn complete_humanoid(model: &Model) -> Result<Humanoid> {
    let humanoid = model.humanoid();
    let missing: Vec<String> = humanoid.missing().iter().map(|bone| format!("{bone:?}")).collect();
    if missing.is_empty() {
        return Ok(humanoid);
    }
    let cause = format!(
        "it is no humanoid: no joint was found for {}; `with_humanoid` can name them",
        missing.join(", ")
    );
    Err(Error::new(ErrorKind::NotFound, cause))
}

fn retarget(
    clip: &Clip,
    [source, target]: [&Skeleton; 2],
    solver: &mut dyn PoseTransfer,
    morphs: &mut TargetMap,
) -> Result<Clip> {
    let mut builder = ClipBuilder::from_clip(&morphs.translate_morphs(clip), target);
    if clip.targets().all(|animated| animated.joint().is_none()) {
        return builder.bake(target);
    }

    let times = key_times(clip);
    let samples = times.len().saturating_mul(source.joints.len() + target.joints.len());
    if samples > MOST_JOINT_SAMPLES {
        let cause =
            format!("its keys times the rigs' joints are {samples}, past the limit of {MOST_JOINT_SAMPLES}");
        return Err(Error::new(ErrorKind::Limit, cause));
    }

    let empty_track = |target| Track {
        target,
        interpolation: Interpolation::Linear,
        times: times.clone(),
        values: Vec::new(),
    };
    let mut tracks: Vec<Track> = solver.targets(clip).into_iter().map(empty_track).collect();
    let mut source_pose = source.rest.clone();
    let mut pose = target.rest.clone();
    for &time in &times {
        clip.sample(time, &mut source_pose);
        solver.transfer(&source_pose.joints, &mut pose.joints);
        for track in &mut tracks {
            track.values.push(track.target.read(&pose));
        }
    }
    builder.tracks.extend(tracks);

    if let Some(reference) = &clip.reference {
        reference.sample(0.0, &mut source_pose);
        solver.transfer(&source_pose.joints, &mut pose.joints);
        morphs.translate_morphs(reference).sample(0.0, &mut pose);
        builder.set_additive_reference(&pose);
    }
    builder.bake(target)
}

/// The times of all the clip's keys, and enough between them to follow its curves.
fn key_times(clip: &Clip) -> Vec<f32> {
    let mut keys = vec![0.0, clip.duration];
    for curves in &clip.curves {
        if curves.interpolation == Interpolation::Step {
            keys.extend(curves.times().iter().map(|time| time - 2.0 * SHORTEST_GAP));
        }
        keys.extend(curves.times());
    }
    keys.retain(|time| (0.0..=clip.duration).contains(time));
    keys.sort_by(f32::total_cmp);
    keys.dedup_by(|later, earlier| *later - *earlier < SHORTEST_GAP);

    let mut times = vec![0.0];
    for &[start, end] in keys.array_windows() {
        let steps = ((end - start) / LONGEST_GAP).ceil().min(MOST_STEPS);
        times.extend((1..steps as u32).map(|step| start + (end - start) * (step as f32 / steps)));
        times.push(end);
    }
    times
}

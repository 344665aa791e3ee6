//! Gives a model the clips of another: copied where their rigs agree, and otherwise baked anew, key by key.

use super::caveats::{caveats, of_lost_motion};
use super::clip_names::{free_name, telling_name};
use super::reference::Reference;
use super::rig_match::{Copied, RigMatch};
use super::transfer::{PoseTransfer, Solver, TPoseTransfer};
use crate::anim::{Channel, Clip, ClipBuilder, Interpolation, MaterialProperty, Skeleton, Target, Track};
use crate::error::{At, Error, ErrorKind, Result, Warning, WarningKind, abridged};
use crate::handle::{ChannelId, JointId};
use crate::model::{HumanBone, Humanoid, Model};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::{Arc, PoisonError, Weak};

/// Keys are added until they are no more than this many seconds apart.
const LONGEST_GAP: f32 = 1.0 / 23.0;

/// A bone that a clip shrinks to this share of its length has none.
const COLLAPSED_SHARE: f32 = 0.01;

/// The most keys times joints of one clip.
const MOST_JOINT_SAMPLES: usize = 200_000_000;

impl Model {
    /// This model with the clips of `source` after its own.
    ///
    /// Where both have the same rig, humanoid or not, the keys are copied. Otherwise they are adapted from one
    /// [humanoid](Self::humanoid) to the other: the limbs point as the source's do and keep their own lengths, the feet
    /// meet the ground, and travel scales with the legs. Any other pair of rigs is an error.
    ///
    /// Events carry over, and so do the gaze and the blend shapes and expressions that share a name. A
    /// [warning](Self::warnings) lists the tracks that match nothing, and it is an error if none matches. A clip with no name, or with a stock one such as
    /// `mixamo.com`, takes that of its file, and a name that is taken gets a number.
    pub fn with_retargeted_clips(&self, source: &Self) -> Result<Self> {
        let rigs = RigMatch::new(source, self);
        let has_same_rig = self.has_rig_of(source, &rigs);
        let humanoids = if has_same_rig {
            None
        } else {
            match (complete_humanoids(source, self), rigs.difference()) {
                (Err(error), Some(difference)) => {
                    return Err(error.at(format_args!("the rigs differ, since {difference}")));
                }
                (humanoids, _) => humanoids.ok(),
            }
        };

        let mut unmatched = BTreeSet::new();
        let target = if humanoids.is_some() { self.clone() } else { self.with_channels_of(source, &rigs)? };
        let rigs = RigMatch::new(source, &target);
        let mut asset = target.asset().clone();
        let copy = |clip: &Arc<Clip>| {
            if rigs.keeps_targets_of(clip) {
                clip.clone()
            } else {
                Arc::new(rigs.translate(clip, Copied::All, &mut unmatched))
            }
        };
        let clips = match humanoids {
            Some(humanoids) => {
                retarget_all(source, self, &humanoids, &rigs, &mut unmatched, &mut asset.warnings)?
            }
            None if has_same_rig => source.asset().clips.iter().map(copy).collect(),
            None => copy_from_another_pose(source, &rigs, &mut unmatched)?,
        };

        if !unmatched.is_empty() {
            let listed = Vec::from_iter(unmatched).join(", ");
            if clips.iter().all(|clip| clip.targets().next().is_none()) {
                return Err(Error::new(
                    ErrorKind::NotFound,
                    abridged(format_args!("the model has nothing that the clips animate: {listed}")),
                ));
            }
            asset.warnings.push(Warning::new(
                WarningKind::Rig,
                format_args!("the added clips have tracks that match nothing: {listed}"),
            ));
        }
        let mut said = HashSet::default();
        asset
            .warnings
            .retain(|warning| warning.kind() != WarningKind::Rig || said.insert(warning.to_string()));
        let mut numbers = HashMap::default();
        for ((_, name), clip) in source.clips().iter().zip(clips) {
            let is_given = !name.is_empty() && source.asset().given_clip_names.contains(name);
            let name = free_name(
                if is_given { name } else { telling_name(name, &source.asset().title) },
                &asset.clip_names,
                &mut numbers,
            );
            asset.clip_names.push(&name);
            asset.clips.push(clip);
        }
        Ok(target.with_other_clips(asset))
    }

    /// This model with the channels of visibility and of materials that the clips of `source` need.
    fn with_channels_of(&self, source: &Self, rigs: &RigMatch) -> Result<Self> {
        let skeleton = &source.asset().skeleton;
        let targets = source.asset().clips.iter().flat_map(|clip| clip.targets());
        let keys = targets.filter_map(|target| match skeleton.keyed(target) {
            Target::Channel(key) => Some((key, rigs.match_key(key)?)),
            _ => None,
        });
        let mut lacking =
            keys.filter(|&(_, key)| self.asset().skeleton.channels.get(key).is_none()).peekable();
        if lacking.peek().is_none() {
            return Ok(self.clone());
        }

        let mut asset = self.asset().clone();
        for pair in lacking {
            match pair {
                (Channel::Material(own, property, _), Channel::Material(material, ..)) => {
                    // A map's matrix cannot be taken apart into these numbers, so they rest as the source's do.
                    let first = source.asset().materials[own.index()].tracks.first(property);
                    let first = first.filter(|_| matches!(property, MaterialProperty::Placement(_)));
                    asset.material_channels(
                        material,
                        property,
                        first.map(|first| &skeleton.rest.channels[first.index()..]),
                    )?;
                }
                (_, visible) => _ = asset.skeleton.channel_or_add(visible, 1.0),
            }
        }
        Ok(self.derived(asset))
    }

    /// Whether the keys of `source` mean the same here. They do not if a host has mapped a bone to another joint.
    fn has_rig_of(&self, source: &Self, rigs: &RigMatch) -> bool {
        if !rigs.has_same_rest() {
            return false;
        }
        let is_map_given = self.asset().humanoid.is_some() || source.asset().humanoid.is_some();
        let loses_joints = source.joints().iter().any(|(joint, _)| rigs.is_lost(joint));
        let bones = |model: &Self| -> Vec<_> {
            let humanoid = model.humanoid();
            humanoid
                .iter()
                .map(|(bone, joint)| (bone, model.joints().name(joint).map(String::from).ok()))
                .collect()
        };
        !(rigs.animates_joints() && (is_map_given || loses_joints)) || bones(self) == bones(source)
    }
}

/// For one skeleton that was saved in two poses. A joint without a track must show the source's.
fn copy_from_another_pose(
    source: &Model,
    rigs: &RigMatch,
    unmatched: &mut BTreeSet<String>,
) -> Result<Vec<Arc<Clip>>> {
    let skeleton = &source.asset().skeleton;
    let mut clips = Vec::new();
    for clip in &source.asset().clips {
        let mut whole = ClipBuilder::from_clip(clip, skeleton);
        for (joint, rotation) in rigs.posed_at_rest(clip) {
            whole.add_rotation(joint, Interpolation::Step, &[0.0], &[rotation]);
        }
        clips.push(Arc::new(rigs.translate(&whole.bake(skeleton)?, Copied::All, unmatched)));
    }
    Ok(clips)
}

fn complete_humanoids(source: &Model, target: &Model) -> Result<[Humanoid; 2]> {
    let of_target = target.complete_humanoid().at("the model")?;
    Ok([source.complete_humanoid().at("the clips' rig")?, of_target])
}

/// Some tools write positions of zero for every joint of a BVH file, and mean no change. Such tracks are dropped.
fn with_whole_bones(source: &Model, humanoid: &Humanoid) -> Model {
    let skeleton = &source.asset().skeleton;
    let collapses = |clip: &Clip, joint: JointId| {
        let rest = skeleton.rest.joints[joint.index()];
        clip.sample_joint(joint, rest, 0.0).translation.length() < COLLAPSED_SHARE * rest.translation.length()
    };
    let shin = humanoid.joint(HumanBone::LeftLowerLeg);
    let is_collapsed = |clip: &Arc<Clip>| shin.is_some_and(|shin| collapses(clip, shin));
    if !source.asset().clips.iter().any(is_collapsed) {
        return source.clone();
    }
    let mut asset = source.asset().clone();
    for clip in asset.clips.iter_mut().filter(|clip| is_collapsed(clip)) {
        *clip = Arc::new(clip.retargeted(&mut |target| match target {
            Target::Translation(joint) if collapses(clip, joint) => Vec::new(),
            other => vec![other],
        }));
    }
    source.with_other_clips(asset)
}

fn retarget_all(
    given_source: &Model,
    target: &Model,
    humanoids: &[Humanoid; 2],
    rigs: &RigMatch,
    unmatched: &mut BTreeSet<String>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Arc<Clip>>> {
    let source = &with_whole_bones(given_source, &humanoids[0]);
    let assets = [source.asset(), target.asset()];
    let references = [Reference::of(source, &humanoids[0]), Reference::of(target, &humanoids[1])];
    if rigs.animates_joints() {
        warnings.extend(caveats([source, target], &references));
    }
    let mut description = None;
    let mut solver: Box<dyn PoseTransfer> = match TPoseTransfer::new(assets, humanoids) {
        Some(transfer) => Box::new(transfer),
        None => {
            let solver = Solver::new([source, target], references)?;
            description = Some(foldhash::quality::FixedState::default().hash_one(solver.description()));
            Box::new(solver)
        }
    };

    let lock = || given_source.prepared.retargeted.lock().unwrap_or_else(PoisonError::into_inner);
    let known =
        description.as_ref().and_then(|description| lock().get(description).cloned()).unwrap_or_default();
    let (mut clips, mut shared) = (Vec::new(), Vec::new());
    for ((id, name), clip) in source.clips().iter().zip(&source.asset().clips) {
        // Bodies with one rig may have different faces.
        let face = rigs.translate(clip, Copied::Face, unmatched);
        let is_shared = face.targets().next().is_none();
        let baked = match known.get(id.index()).and_then(Weak::upgrade).filter(|_| is_shared) {
            Some(baked) => baked,
            None => {
                let skeletons = assets.map(|asset| &asset.skeleton);
                let baked = retarget(clip, &face, skeletons, solver.as_mut())
                    .and_then(|clip| clip.bake(skeletons[1]));
                Arc::new(baked.at(format_args!("clip {name:?}"))?)
            }
        };
        shared.push(if is_shared { Arc::downgrade(&baked) } else { Weak::new() });
        clips.push(baked);
    }
    let driven = clips.iter().flat_map(|clip| clip.targets()).filter_map(Target::joint).collect();
    warnings.extend(of_lost_motion([source, target], &humanoids[0], rigs, &driven));
    if let Some(description) = description {
        let mut retargeted = lock();
        retargeted.retain(|_, clips| clips.iter().any(|clip| clip.strong_count() > 0));
        retargeted.insert(description, shared);
    }
    Ok(clips)
}

/// `face` has the events of `clip` and those of its tracks that need no adapting, for the target.
pub(super) fn retarget(
    clip: &Clip,
    face: &Clip,
    [source, target]: [&Skeleton; 2],
    solver: &mut dyn PoseTransfer,
) -> Result<ClipBuilder> {
    let mut builder = ClipBuilder::from_clip(face, target);
    if clip.targets().all(|animated| animated.joint().is_none()) {
        return Ok(builder);
    }

    let times = clip.key_times(LONGEST_GAP);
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
        values: Vec::with_capacity(times.len()),
    };
    let mut tracks: Vec<Track<ChannelId>> = solver.targets(clip).into_iter().map(empty_track).collect();
    let mut source_pose = source.rest.clone();
    let mut pose = target.rest.clone();
    for &time in &times {
        clip.sample(time, &mut source_pose);
        solver.transfer(&source_pose.joints, &mut pose.joints);
        for track in &mut tracks {
            track.values.push(track.target.read(&pose));
        }
    }
    for track in tracks {
        let key = target.keyed(track.target);
        builder.tracks.push(track.with_target(key));
    }

    if let Some(reference) = &clip.reference {
        reference.sample(0.0, &mut source_pose);
        solver.transfer(&source_pose.joints, &mut pose.joints);
        face.reference.as_deref().unwrap_or(face).sample(0.0, &mut pose);
        target.channels.list_shapes(&pose.channels, &mut pose.morph_weights);
        builder.set_additive_reference(&pose);
    }
    Ok(builder)
}

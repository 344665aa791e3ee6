//! Matches what the clips of one model animate to another model by name, and compares the two rigs.

use crate::anim::{Channel, Clip, Skeleton, Target, Transform};
use crate::handle::{ChannelId, JointId, MaterialId, MorphId, Names};
use crate::model::Model;
use crate::pose::JointSet;
use glam::Affine3A;
use std::collections::BTreeSet;

/// Two joints rest alike if their matrices agree within this share.
const SAME_TOLERANCE: f32 = 1e-3;
/// Under alike matrices, local rotations that differ by more than this many radians belong to another hierarchy.
const PLAIN_ANGLE: f32 = 0.5;
/// Two bones are alike if their offsets and scales agree within this share.
const BONE_TOLERANCE: f32 = 0.02;

/// Two bodies have one size if the sums of their bones agree within this share.
const SIZE_TOLERANCE: f32 = 0.1;

pub(super) struct RigMatch<'a> {
    source: RestRig<'a>,
    target: RestRig<'a>,
    /// For each of the source's joints.
    joints: Vec<Option<JointId>>,
    /// For each of the source's materials.
    materials: Vec<Option<MaterialId>>,
    material_names: &'a Names<MaterialId>,
    /// The source's joints that its clips have tracks for.
    animated: BTreeSet<JointId>,
    /// The source's joints whose translation or scale changes within a clip.
    sliding: BTreeSet<JointId>,
    size: f32,
}

struct RestRig<'a> {
    skeleton: &'a Skeleton,
    in_model: Vec<Affine3A>,
}

/// Which of a clip's tracks go over as they are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Copied {
    All,
    /// Those of blend shapes, expressions and the gaze, which mean the same on any body.
    Face,
}

impl<'a> RestRig<'a> {
    fn new(model: &'a Model) -> Self {
        let skeleton = &model.asset().skeleton;
        Self { skeleton, in_model: skeleton.rest_in_model_space() }
    }

    fn local(&self, joint: JointId) -> &Transform {
        &self.skeleton.rest.joints[joint.index()]
    }

    fn parent_in_model(&self, joint: JointId) -> Affine3A {
        self.skeleton.parents[joint.index()]
            .map_or(Affine3A::IDENTITY, |parent| self.in_model[parent.index()])
    }
}

impl<'a> RigMatch<'a> {
    pub fn new(source: &'a Model, target: &'a Model) -> Self {
        let clips = &source.asset().clips;
        let curves = clips.iter().flat_map(|clip| &clip.curves).flat_map(|curves| &curves.tracks);
        let slides = curves.map(|track| track.target).filter(|target| !matches!(target, Target::Rotation(_)));
        let source_rig = RestRig::new(source);
        Self {
            joints: source.joints().matches_in(target.joints()),
            materials: source.materials().matches_in(target.materials()),
            animated: clips.iter().flat_map(|clip| clip.targets()).filter_map(Target::joint).collect(),
            sliding: slides.filter_map(Target::joint).collect(),
            size: source_rig.in_model.iter().map(|joint| joint.translation.length()).fold(0.0, f32::max),
            material_names: source.materials(),
            source: source_rig,
            target: RestRig::new(target),
        }
    }

    pub fn animates_joints(&self) -> bool {
        !self.animated.is_empty()
    }

    /// Whether a clip animates only joints, and those have the same numbers in the target.
    pub fn keeps_targets_of(&self, clip: &Clip) -> bool {
        clip.targets()
            .all(|target| target.joint().is_some_and(|joint| self.joints[joint.index()] == Some(joint)))
    }

    pub fn match_joint(&self, joint: JointId) -> Option<JointId> {
        self.joints[joint.index()]
    }

    /// Whether a joint of the source is animated, and has no match.
    pub fn is_lost(&self, joint: JointId) -> bool {
        self.joints[joint.index()].is_none() && self.animated.contains(&joint)
    }

    /// Each animated joint that has a match, with that.
    fn animated_pairs(&self) -> impl Iterator<Item = (JointId, JointId)> {
        self.animated.iter().filter_map(|&joint| Some((joint, self.joints[joint.index()]?)))
    }

    fn stand_alike(&self, own: &Affine3A, other: &Affine3A) -> bool {
        own.translation.abs_diff_eq(other.translation, SAME_TOLERANCE * self.size)
    }

    fn rest_alike(&self, own: &Affine3A, other: &Affine3A) -> bool {
        self.stand_alike(own, other)
            && own.matrix3.abs_diff_eq(other.matrix3, SAME_TOLERANCE * own.matrix3.x_axis.length())
    }

    /// Whether the animated joints rest alike in both rigs.
    pub fn has_same_rest(&self) -> bool {
        let agrees = |(joint, matched): (JointId, JointId)| {
            let own = self.source.local(joint);
            let other = self.target.local(matched);
            self.rest_alike(&self.source.in_model[joint.index()], &self.target.in_model[matched.index()])
                && own.rotation.angle_between(other.rotation) < PLAIN_ANGLE
                && own.translation.distance(other.translation)
                    <= SAME_TOLERANCE * own.translation.length().max(self.size)
        };
        self.lacking().is_none() && self.difference_in_size().is_none() && self.animated_pairs().all(agrees)
    }

    /// Why the rigs are not one skeleton in two poses, if they are not.
    pub fn difference(&self) -> Option<String> {
        let moving = JointSet::new(self.source.skeleton, self.animated.iter().copied());
        let pairs = || {
            let joints = self.source.skeleton.joint_ids().filter(|joint| moving.includes[joint.index()]);
            joints.filter_map(|joint| Some((joint, self.joints[joint.index()]?)))
        };
        // Bones that lie along an axis keep their offsets under any roll, so that shows only while both rigs stand alike.
        let stand_alike = pairs().all(|(joint, matched)| {
            self.stand_alike(&self.source.in_model[joint.index()], &self.target.in_model[matched.index()])
        });

        let describe = |(joint, matched): (JointId, JointId)| {
            let fault = self.difference_at(joint, matched, stand_alike)?;
            Some(format!("joint {} {fault}", self.source.skeleton.joints.label(joint)))
        };
        self.lacking().or_else(|| pairs().find_map(describe)).or_else(|| self.difference_in_size())
    }

    /// A joint that slides may rest anywhere, but how far it slides is right only for a body of the same size.
    fn difference_in_size(&self) -> Option<String> {
        let length = |rig: &RestRig, joint: JointId| {
            (rig.parent_in_model(joint).matrix3 * rig.local(joint).translation).length()
        };
        let still = self.source.skeleton.joint_ids().filter(|joint| !self.sliding.contains(joint));
        let bones = still.filter(|joint| self.source.skeleton.parents[joint.index()].is_some());
        let lengths = bones.filter_map(|joint| {
            Some((length(&self.source, joint), length(&self.target, self.joints[joint.index()]?)))
        });
        let (own, other) = lengths.fold((0.0, 0.0), |sums, (own, other)| (sums.0 + own, sums.1 + other));
        let differs = !self.sliding.is_empty() && (own - other).abs() > SIZE_TOLERANCE * own;
        differs.then(|| format!("the model is {:.2} times the size of the clips' rig", other / own))
    }

    fn difference_at(&self, joint: JointId, matched: JointId, stand_alike: bool) -> Option<&'static str> {
        let parent =
            self.source.skeleton.parents[joint.index()].and_then(|parent| self.joints[parent.index()]);
        let has_same_parent = parent.is_some() && parent == self.target.skeleton.parents[matched.index()];
        let parents_rest_alike =
            self.rest_alike(&self.source.parent_in_model(joint), &self.target.parent_in_model(matched));
        if !parents_rest_alike && (stand_alike || !has_same_parent) {
            return Some("hangs from a joint with other axes");
        }

        let own = self.source.local(joint);
        let other = self.target.local(matched);
        let has_same_offset = own.translation.distance(other.translation)
            <= BONE_TOLERANCE * own.translation.length()
            || (self.source.parent_in_model(joint).matrix3 * (own.translation - other.translation)).length()
                <= SAME_TOLERANCE * self.size;
        let has_same_scale = own.scale.distance(other.scale) <= BONE_TOLERANCE * own.scale.length();
        let is_alike = (has_same_offset || !has_same_parent) && has_same_scale;
        (!is_alike && !self.sliding.contains(&joint)).then_some("has another length, direction or scale")
    }

    /// Clips may lose some joints at the ends of their rig, such as a camera or a control, but none that carries a match.
    fn lacking(&self) -> Option<String> {
        let carrying = JointSet::new(self.source.skeleton, self.animated_pairs().map(|(joint, _)| joint));
        let loses_most = 2 * self.animated_pairs().count() < self.animated.len();
        let is_needed =
            |joint: &&JointId| self.is_lost(**joint) && (loses_most || carrying.includes[joint.index()]);
        let needed = *self.animated.iter().find(is_needed)?;
        Some(format!("the model has no joint {}", self.source.skeleton.joints.label(needed)))
    }

    /// The rotations of the source's rest pose that a clip leaves alone, and that the target's would not show.
    pub fn posed_at_rest(&self, clip: &Clip) -> impl Iterator<Item = (JointId, glam::Quat)> {
        let pairs =
            self.source.skeleton.joint_ids().filter_map(|joint| Some((joint, self.joints[joint.index()]?)));
        pairs.filter_map(|(joint, matched)| {
            let own = self.source.local(joint).rotation;
            let differs = own.angle_between(self.target.local(matched).rotation) > BONE_TOLERANCE;
            let is_bone = self.difference_at(joint, matched, false).is_none();
            (differs && is_bone && !clip.has_track(Target::Rotation(joint))).then_some((joint, own))
        })
    }

    /// The same clip for the target. What it animates and the target lacks is added to `unmatched`.
    pub fn translate(&self, clip: &Clip, copied: Copied, unmatched: &mut BTreeSet<String>) -> Clip {
        clip.retargeted(&mut |target| {
            let key = self.source.skeleton.keyed(target);
            let is_of_face = matches!(
                key,
                Target::Channel(
                    Channel::Shape(_) | Channel::Expression(_) | Channel::GazeYaw | Channel::GazePitch
                )
            );
            if copied == Copied::Face && !is_of_face {
                if key.joint().is_none() {
                    unmatched.insert(self.label(key));
                }
                return Vec::new();
            }

            let joint = |joint: JointId| self.joints[joint.index()];
            let matches = match key {
                Target::Translation(own) => Vec::from_iter(joint(own).map(Target::Translation)),
                Target::Rotation(own) => Vec::from_iter(joint(own).map(Target::Rotation)),
                Target::Scale(own) => Vec::from_iter(joint(own).map(Target::Scale)),
                Target::Channel(Channel::Shape(morph)) => self.match_shape(morph, clip),
                Target::Channel(key) => Vec::from_iter(self.match_channel(key).map(Target::Channel)),
            };
            if matches.is_empty() {
                unmatched.insert(self.label(key));
            }
            matches
        })
    }

    fn match_channel(&self, key: Channel) -> Option<ChannelId> {
        let target = self.target.skeleton;
        match key {
            Channel::Expression(expression) => {
                target.expression_named(self.source.skeleton.expressions.name(expression).ok()?)
            }
            Channel::GazeYaw | Channel::GazePitch => target.channels.get(key),
            Channel::Visible(_) | Channel::Material(..) => target.channels.get(self.match_key(key)?),
            Channel::Shape(_) | Channel::InBetween(_) => None,
        }
    }

    /// What a joint's visibility or a material's number is called in the target.
    pub fn match_key(&self, key: Channel) -> Option<Channel> {
        match key {
            Channel::Visible(joint) => Some(Channel::Visible(self.joints[joint.index()]?)),
            Channel::Material(material, property, index) => {
                Some(Channel::Material(self.materials[material.index()]?, property, index))
            }
            _ => None,
        }
    }

    /// Blend shapes of one name pair off in order. Where their numbers differ, the first that `clip` animates also
    /// drives all that would be left still.
    fn match_shape(&self, morph: MorphId, clip: &Clip) -> Vec<Target> {
        let [source, target] = [self.source.skeleton, self.target.skeleton];
        let name = source.morphs.name(morph).unwrap_or_default();
        let sources = source.morphs.all_named(name);
        let matches = target.morphs.all_named(name);
        let is_animated = |&morph: &MorphId| clip.animates(source.channels.of_shape(morph));

        let own_rank = sources.partition_point(|&other| other < morph);
        let stands_in =
            sources.len() != matches.len() && sources.iter().position(is_animated) == Some(own_rank);
        let is_driven =
            |&rank: &usize| rank == own_rank || (stands_in && !sources.get(rank).is_some_and(is_animated));
        let mut driven: Vec<MorphId> =
            (0..matches.len()).filter(is_driven).map(|rank| matches[rank]).collect();
        // Many files name no shapes. Those pair off by their places, but only between two versions of one model.
        if name.is_empty()
            && source.morphs.len() == target.morphs.len()
            && target.morphs.name(morph).is_ok_and(str::is_empty)
            && self.are_versions()
        {
            driven.push(morph);
        }
        driven.into_iter().map(|morph| Target::Channel(target.channels.of_shape(morph))).collect()
    }

    /// Whether one rig has all the joints of the other, which may lack a camera or the like.
    fn are_versions(&self) -> bool {
        self.joints.iter().flatten().count() == self.joints.len().min(self.target.skeleton.joints.len())
    }

    fn label(&self, target: Target<Channel>) -> String {
        let source = self.source.skeleton;
        match target {
            Target::Translation(joint) | Target::Rotation(joint) | Target::Scale(joint) => {
                format!("joint {}", source.joints.label(joint))
            }
            Target::Channel(Channel::Shape(morph)) => format!("blend shape {}", source.morphs.label(morph)),
            Target::Channel(Channel::Expression(expression)) => {
                format!("expression {}", source.expressions.label(expression))
            }
            Target::Channel(Channel::Visible(joint)) => {
                format!("the visibility of {}", source.joints.label(joint))
            }
            Target::Channel(Channel::GazeYaw | Channel::GazePitch) => "the gaze".into(),
            Target::Channel(Channel::Material(material, ..)) => {
                format!("material {}", self.material_names.label(material))
            }
            Target::Channel(Channel::InBetween(_)) => "an in-between shape".into(),
        }
    }
}

//! Decides once, for a pair of rigs, what drives each joint of the target.

use super::axes::Axes;
use super::body::{Body, Link, joints_between, neck_of, outwards, spine_of};
use crate::authoring::humanoid::names::is_twist_joint;
use crate::handle::JointId;
use crate::model::{FINGER_COUNT, HumanBone, Side};

use glam::{Affine3A, Quat, Vec3};

/// A hand with fewer fingers than this only hints at a grip, and leaves the target's fingers alone.
pub(super) const FEWEST_FINGERS: usize = 3;

/// Reads the orientation of a bone from a pose of the source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Probe {
    pub joint: JointId,
    /// See [`Axes::offset`].
    pub offset: Quat,
    pub aim: Option<Aim>,
}

/// A bone lies along the line from one joint to another, even where a clip slides them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    pub ends: [JointId; 2],
    /// Its direction in the standard body.
    pub standard: Vec3,
}

/// Where a joint's orientation comes from. Indices count in the plan's drivers, and name earlier ones.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rule {
    Copy(Probe),
    /// `share` of the way from the first to the second.
    Between {
        probes: [Probe; 2],
        share: f32,
    },
    /// That of the anchor.
    Follow,
    /// That of the anchor, and `share` of the twist about `axis` that another driver has against it.
    Twist {
        towards: usize,
        axis: Vec3,
        share: f32,
    },
}

#[derive(Debug)]
pub(super) struct Driver {
    pub joint: JointId,
    pub rule: Rule,
    /// The joint in the reference pose, in model space, and the orientation of its bone there.
    pub seat: Affine3A,
    pub in_reference: Quat,
    /// The driver of the bone that carries this one in the body, whatever the joint's parent is. The hips have none.
    pub anchor: Option<usize>,
}

#[derive(Clone, Copy)]
enum LimbBone {
    /// Towards its root, it turns back to the driver that carries the limb.
    Upper { carrier: usize },
    /// Towards its end, it turns with the hand or the foot.
    Lower,
}

struct Planner<'a> {
    source: &'a Axes<'a>,
    target: &'a Axes<'a>,
    drivers: Vec<Driver>,
    /// For each of the target's joints.
    driver_indices: Vec<Option<usize>>,
}

/// The drivers of the target's joints, each after its anchor. The first is that of the hips.
pub(super) fn plan(source: &Axes, target: &Axes) -> Vec<Driver> {
    let driver_indices = vec![None; target.reference.joints.len()];
    let mut planner = Planner { source, target, drivers: Vec::new(), driver_indices };

    // Some rigs swing their hips by sliding the thighs.
    let thighs = [HumanBone::RightUpperLeg, HumanBone::LeftUpperLeg];
    let hips =
        planner.add_probed(HumanBone::Hips, planner.aimed_probe(HumanBone::Hips, thighs, Vec3::X), None);
    let chest = planner.add_chain(spine_of, hips);
    let head = planner.add_chain(neck_of, chest);
    for bone in [HumanBone::Jaw, HumanBone::LeftEye, HumanBone::RightEye] {
        planner.add_bone(bone, head);
    }
    for side in Side::BOTH {
        let leg =
            [HumanBone::LeftUpperLeg, HumanBone::LeftLowerLeg, HumanBone::LeftFoot].map(|bone| bone.on(side));
        let foot = planner.add_limb(leg, Vec3::NEG_Y, hips);
        planner.add_bone(HumanBone::LeftToes.on(side), foot);

        let shoulder = planner.add_bone(HumanBone::LeftShoulder.on(side), chest);
        let arm =
            [HumanBone::LeftUpperArm, HumanBone::LeftLowerArm, HumanBone::LeftHand].map(|bone| bone.on(side));
        let hand = planner.add_limb(arm, outwards(side), shoulder);
        planner.add_fingers(side, hand);
    }
    planner.drivers
}

impl Planner<'_> {
    /// Returns what carries the next bone: the new driver, or the anchor if the joint has one already.
    fn add(&mut self, driver: Driver) -> Option<usize> {
        let index = &mut self.driver_indices[driver.joint.index()];
        if index.is_some() {
            return driver.anchor;
        }
        *index = Some(self.drivers.len());
        self.drivers.push(driver);
        *index
    }

    fn probe(&self, bone: HumanBone) -> Option<Probe> {
        let joint = self.source.reference.humanoid.joint(bone)?;
        Some(Probe { joint, offset: self.source.offset(joint), aim: None })
    }

    fn aimed_probe(&self, bone: HumanBone, ends: [HumanBone; 2], standard: Vec3) -> Option<Probe> {
        let [start, end] = ends.map(|bone| self.source.reference.humanoid.joint(bone));
        let aim = start.zip(end).map(|(start, end)| Aim { ends: [start, end], standard });
        self.probe(bone).map(|probe| Probe { aim, ..probe })
    }

    fn add_driven(&mut self, joint: JointId, rule: Rule, anchor: Option<usize>) -> Option<usize> {
        let seat = self.target.reference.joints[joint.index()];
        self.add(Driver { joint, rule, seat, in_reference: self.target.orientation(joint), anchor })
    }

    fn add_bone(&mut self, bone: HumanBone, anchor: Option<usize>) -> Option<usize> {
        self.add_probed(bone, self.probe(bone), anchor)
    }

    /// A bone that the source lacks keeps its rest pose against the bone that carries it.
    fn add_probed(&mut self, bone: HumanBone, probe: Option<Probe>, anchor: Option<usize>) -> Option<usize> {
        let Some(joint) = self.target.reference.humanoid.joint(bone) else { return anchor };
        match probe {
            Some(probe) => self.add_driven(joint, Rule::Copy(probe), anchor),
            None => self.add_follower(joint, Rule::Follow, anchor?),
        }
    }

    fn add_follower(&mut self, joint: JointId, rule: Rule, anchor: usize) -> Option<usize> {
        self.add(Driver {
            joint,
            rule,
            seat: self.target.reference.joints[joint.index()],
            in_reference: self.drivers[anchor].in_reference,
            anchor: Some(anchor),
        })
    }

    /// Each link of the target's chain takes the source's orientation at the same share of its length.
    fn add_chain(&mut self, chain_of: fn(&Body) -> Vec<Link>, mut anchor: Option<usize>) -> Option<usize> {
        let own = chain_of(&self.source.reference);
        let probe =
            |link: &Link| Probe { joint: link.joint, offset: self.source.offset(link.joint), aim: None };
        let probes: Vec<Probe> = own.iter().map(probe).collect();

        for link in chain_of(&self.target.reference).into_iter().skip(1) {
            let after = own.partition_point(|other| other.place < link.place).min(own.len() - 1);
            let before = after.saturating_sub(1);
            let span = own[after].place - own[before].place;
            let share = if span > 0.0 { (link.place - own[before].place) / span } else { 1.0 };
            let rule = Rule::Between { probes: [probes[before], probes[after]], share: share.min(1.0) };
            anchor = self.add_driven(link.joint, rule, anchor);
        }
        anchor
    }

    /// Returns the driver of the hand or foot.
    fn add_limb(&mut self, bones: [HumanBone; 3], standard: Vec3, carrier: Option<usize>) -> Option<usize> {
        let [upper, lower, end] = bones;
        let source = &self.source.reference;
        let lower_probe = self.aimed_probe(lower, [lower, end], standard);
        let mut upper_probe = self.aimed_probe(upper, [upper, lower], standard);
        // Where the upper bone is cut into several joints, only the last has all of its roll.
        if let Some((probe, next)) = upper_probe.as_mut().zip(lower_probe)
            && let Some(&last) = joints_between(source, probe.joint, next.joint).last()
        {
            probe.offset = self.source.offset_as(last, probe.joint);
            probe.joint = last;
        }

        let upper_driver = self.add_probed(upper, upper_probe, carrier);
        let lower_driver = self.add_probed(lower, lower_probe, upper_driver);
        let end_driver = self.add_bone(end, lower_driver);
        if let (Some(carrier), Some(upper), Some(lower), Some(end)) =
            (carrier, upper_driver, lower_driver, end_driver)
        {
            self.add_twist_joints([upper, lower], standard, LimbBone::Upper { carrier });
            self.add_twist_joints([lower, end], standard, LimbBone::Lower);
        }
        end_driver
    }

    /// Drives the joints that spread the twist of the bone between two drivers.
    fn add_twist_joints(&mut self, [bone, next]: [usize; 2], axis: Vec3, kind: LimbBone) {
        let body = &self.target.reference;
        let [start, end] = [bone, next].map(|driver| self.drivers[driver].joint);
        let within = joints_between(body, start, end);
        let is_beside = |&(joint, name): &(JointId, &str)| {
            body.skeleton.parents[joint.index()] == Some(start) && is_twist_joint(name)
        };
        let beside = body.skeleton.joints.iter().filter(is_beside).map(|(joint, _)| joint);

        let along = body.joint_position(end) - body.joint_position(start);
        for joint in beside.chain(within.iter().copied()) {
            let place =
                (body.joint_position(joint) - body.joint_position(start)).dot(along) / along.length_squared();
            let place = place.clamp(0.0, 1.0);
            let rule = match kind {
                _ if place.is_nan() => continue,
                // Such a joint must pass all of the roll on to the elbow or knee.
                LimbBone::Upper { .. } if within.contains(&joint) => continue,
                LimbBone::Upper { carrier } => Rule::Twist { towards: carrier, axis, share: 1.0 - place },
                LimbBone::Lower => Rule::Twist { towards: next, axis, share: place },
            };
            self.add_follower(joint, rule, bone);
        }
    }

    /// A finger that the source lacks moves as its neighbour does.
    fn add_fingers(&mut self, side: Side, hand: Option<usize>) {
        let own = fingers_of(&self.source.reference, side);
        if own.len() < FEWEST_FINGERS {
            return;
        }
        for finger in 0..FINGER_COUNT {
            let alike = own.iter().filter(|&&other| (other == 0) == (finger == 0));
            let Some(&nearest) = alike.min_by_key(|other| other.abs_diff(finger)) else { continue };
            let mut anchor = hand;
            for (bone, leader) in
                HumanBone::of_finger(side, finger).into_iter().zip(HumanBone::of_finger(side, nearest))
            {
                anchor = self.add_probed(bone, self.probe(leader), anchor);
            }
        }
    }
}

/// The numbers of those that a hand has, from 0 for the thumb.
pub(super) fn fingers_of(body: &Body, side: Side) -> Vec<usize> {
    (0..FINGER_COUNT)
        .filter(|&finger| body.position(HumanBone::of_finger(side, finger)[0]).is_some())
        .collect()
}

//! The two ways of turning one pose of the source into one of the target.

use super::body::{Body, aimed};
use super::flesh::{Floor, Girth, girths};
use super::followers::followers;
use super::plan::{Aim, Driver, Probe, Rule, plan};
use super::reference::Reference;
use super::stage::Stage;
use crate::anim::{Clip, Target, Transform, rotation_of, twist_angle};
use crate::error::{Result, ensure};
use crate::handle::JointId;
use crate::model::{Asset, HumanBone, Humanoid, Model};
use crate::pose::JointSet;
use foldhash::{HashMap, HashSet};
use glam::{Affine3A, Mat3A, Quat, Vec3};

/// Up to this share of a leg's length above the floor, a trunk may be lying on it.
const LYING_HEIGHT: f32 = 0.25;
/// The trunk of a usual body that lies has its middle this share above the floor.
const USUAL_THICKNESS: f32 = 0.12;
/// Hips that rest lower than this share of a leg's length are not above the floor.
const LEAST_HEIGHT: f32 = 0.25;
/// A joint that its parents take within this share of that length of its place needs no keys for it.
const SEAT_TOLERANCE: f32 = 1e-3;

/// Scales that differ by less than this share count as even.
const UNEVEN_SHARE: f32 = 1e-4;

pub(super) trait PoseTransfer {
    /// The target's properties that a clip of the source moves.
    fn targets(&self, clip: &Clip) -> Vec<Target>;

    /// Writes the driven joints of `locals`, whose others must be at rest.
    fn transfer(&mut self, source_locals: &[Transform], locals: &mut [Transform]);
}

/// For any two humanoids, through the orientations of their bones.
pub(super) struct Solver<'a> {
    /// Each rig in its latest pose.
    source: Body<'a>,
    target: Body<'a>,
    source_stage: Stage,
    target_stage: Stage,
    /// From the source's model space to the target's.
    turn: Quat,
    /// The ratio of the legs' lengths.
    scale: f32,
    drivers: Vec<Driver>,
    targets: Vec<Target>,
    /// For each of the target's joints.
    driver_indices: Vec<Option<usize>>,
    /// The target's joints that a driver moves or hangs from, parents first.
    steps: Vec<Step>,
    /// For each of the target's joints, [`rotation_of`] it in model space.
    rotations: Vec<Quat>,
    source_floor: Floor,
    target_floor: Floor,
    target_girths: Vec<Girth>,
    /// For each driver, in the target's model space.
    placements: Vec<Placement>,
}

struct Step {
    joint: usize,
    /// The rotation of its driver's seat, and the inverse of the half turn that a negative scale holds.
    seat: Quat,
    after: Quat,
    has_translation: bool,
    /// Whether its parent is scaled evenly in model space, so that rotations simply multiply.
    is_even: bool,
    /// Whether it is driven, and no joint above it is.
    is_top: bool,
}

#[derive(Clone, Copy)]
struct Placement {
    orientation: Quat,
    /// The turn since the reference pose.
    change: Quat,
    position: Vec3,
}

impl<'a> Solver<'a> {
    /// Each array has the source and then the target.
    pub fn new(models: [&'a Model; 2], [source, target]: [Reference<'a>; 2]) -> Result<Self> {
        let scale = target.axes.reference.leg_length() / source.axes.reference.leg_length();
        ensure!(scale.is_normal(), "the legs of one rig have no length");

        let mut drivers = plan(&source.axes, &target.axes);
        drivers.extend(followers(&drivers, &target, models[1]));
        let mut driver_indices = vec![None; target.rest.joints.len()];
        for (index, driver) in drivers.iter().enumerate() {
            driver_indices[driver.joint.index()] = Some(index);
        }

        let source_stage = source.stage.clone().of_clips(models[0].asset(), &source.rest);
        let targets = driven_targets(&drivers, &driver_indices, &target.rest);
        Ok(Self {
            steps: steps(&drivers, &driver_indices, &targets, &target.rest),
            targets,
            rotations: target.rest.joints.iter().map(|joint| rotation_of(&joint.matrix3)).collect(),
            source_floor: Floor::new(models[0], &source, &source_stage, source_stage.floor(&source.rest)),
            target_floor: Floor::new(models[1], &target, &target.stage, target.floor(models[1])),
            target_girths: girths(models[1], &target),
            turn: target.stage.basis * source_stage.basis.inverse(),
            scale,
            source: source.rest,
            target: target.rest,
            source_stage,
            target_stage: target.stage,
            drivers,
            driver_indices,
            placements: Vec::new(),
        })
    }
}

/// A joint whose parents carry it to its place keeps its translation.
fn driven_targets(drivers: &[Driver], driver_indices: &[Option<usize>], rest: &Body) -> Vec<Target> {
    let mut targets = Vec::new();
    for driver in drivers {
        let carrier = rest.skeleton.ancestors(driver.joint).find_map(|joint| driver_indices[joint.index()]);
        let is_carried = driver.anchor.filter(|&anchor| carrier == Some(anchor)).is_some_and(|anchor| {
            let Driver { joint, seat, .. } = drivers[anchor];
            let carried = seat * rest.joints[joint.index()].inverse() * rest.joints[driver.joint.index()];
            carried.translation.distance(driver.seat.translation) < SEAT_TOLERANCE * rest.leg_length()
        });
        targets.push(Target::Rotation(driver.joint));
        targets.extend((!is_carried).then_some(Target::Translation(driver.joint)));
    }
    targets
}

fn steps(drivers: &[Driver], driver_indices: &[Option<usize>], targets: &[Target], rest: &Body) -> Vec<Step> {
    let skeleton = rest.skeleton;
    let needed = JointSet::new(
        skeleton,
        drivers.iter().map(|driver| driver.joint).chain(rest.humanoid.iter().map(|(_, joint)| joint)),
    );
    let targets = HashSet::from_iter(targets);
    let (mut is_driven, mut is_even) = (Vec::<bool>::new(), Vec::<bool>::new());
    let mut steps = Vec::new();
    for ((joint, parent), local) in skeleton.joint_ids().zip(&skeleton.parents).zip(&skeleton.rest.joints) {
        let (driver, scale) = (driver_indices[joint.index()], local.scale.abs());
        let [is_below_driver, is_parent_even] =
            parent.map_or([false, true], |parent| [is_driven[parent.index()], is_even[parent.index()]]);
        is_driven.push(is_below_driver || driver.is_some());
        is_even.push(is_parent_even && scale.min_element() > (1.0 - UNEVEN_SHARE) * scale.max_element());
        if needed.includes[joint.index()] && is_driven[joint.index()] {
            steps.push(Step {
                joint: joint.index(),
                seat: driver.map_or(Quat::IDENTITY, |driver| rotation_of(&drivers[driver].seat.matrix3)),
                after: rotation_of(&Mat3A::from_diagonal(local.scale)).inverse(),
                has_translation: targets.contains(&Target::Translation(joint)),
                is_even: is_parent_even,
                is_top: !is_below_driver,
            });
        }
    }
    steps
}

impl PoseTransfer for Solver<'_> {
    fn targets(&self, _: &Clip) -> Vec<Target> {
        self.targets.clone()
    }

    fn transfer(&mut self, source_locals: &[Transform], locals: &mut [Transform]) {
        self.source.set_pose(source_locals);
        self.place_drivers();
        self.write_locals(locals);

        // The pelvis travels as the source's does. The feet decide its height, since legs are divided differently.
        let up = self.target_stage.up();
        let travel = self.scale * (self.turn * (self.source.pelvis() - self.source_stage.origin));
        let across = (self.target_stage.origin + travel - self.target.pelvis()).reject_from_normalized(up);
        let shift = across + up * self.lift();
        for step in self.steps.iter().filter(|step| step.is_top) {
            locals[step.joint].translation +=
                parent_of(&self.target, JointId(step.joint as u32)).matrix3.inverse() * shift;
        }
    }
}

impl Solver<'_> {
    /// All that its results depend on beside the source, as text, since floats make no keys.
    pub fn description(&self) -> String {
        let Self { target: Body { skeleton, humanoid, .. }, target_stage, turn, scale, drivers, .. } = self;
        let flesh = (&self.source_floor, &self.target_floor, &self.target_girths);
        format!(
            "{:?}",
            (&skeleton.parents, &skeleton.rest.joints, humanoid, target_stage, turn, scale, drivers, flesh)
        )
    }

    /// What brings the soles to the source's height, or more if the trunk would then lie lower than the source's does, or in the floor.
    fn lift(&self) -> f32 {
        // The source's soles may be a guess, which must not pull the body into the floor.
        let source_soles = self.source_floor.sole_clearance(&self.source).max(0.0);
        let wanted = self.source_stage.clearance(&self.source).min(source_soles);
        let found =
            self.target_stage.clearance(&self.target).min(self.target_floor.sole_clearance(&self.target));
        let mut lift = self.scale * wanted - found;

        let [pelvis, shoulders, _] = self.source.trunk_points();
        let flatness = self.target.up().cross(self.target_stage.up()).length();
        let usual = USUAL_THICKNESS * self.source.leg_length() * flatness;
        for girth in &self.target_girths {
            let source_height = self.source_floor.height_of(pelvis.lerp(shoulders, girth.share));
            let sunk = self.scale * (usual - source_height).max(0.0);
            let bottom = girth.bottom(&self.target, self.target_stage.up());
            lift = lift.max(-sunk - self.target_floor.height_of(bottom));
        }
        let lying_height = LYING_HEIGHT * self.source.leg_length();
        for (own, point) in self.source.trunk_points().into_iter().zip(self.target.trunk_points()) {
            let least_height = self.scale * self.source_stage.height(own).min(lying_height);
            lift = lift.max(least_height - self.target_stage.height(point));
        }
        lift
    }

    /// Places the body with its hips at the origin.
    fn place_drivers(&mut self) {
        self.placements.clear();
        for driver in &self.drivers {
            let anchor = driver.anchor.map(|anchor| self.placements[anchor]);
            let inherited = anchor.map_or(Quat::IDENTITY, |anchor| anchor.orientation);
            let orientation = match driver.rule {
                Rule::Copy(probe) => self.read(probe),
                Rule::Between { probes: [from, to], share } => self.read(from).slerp(self.read(to), share),
                Rule::Follow => inherited,
                Rule::Twist { towards, axis, share } => {
                    let relative = inherited.inverse() * self.placements[towards].orientation;
                    inherited * Quat::from_axis_angle(axis, share * twist_angle(relative, axis))
                }
            };

            let mut position = Vec3::ZERO;
            if let Some((index, anchor)) = driver.anchor.zip(anchor) {
                position = anchor.position
                    + anchor.change
                        * (driver.seat.translation - self.drivers[index].seat.translation).to_vec3();
            }
            let change = (orientation * driver.in_reference.inverse()).normalize();
            self.placements.push(Placement { orientation, change, position });
        }
    }

    /// The orientation of a source bone, in the target's model space.
    fn read(&self, probe: Probe) -> Quat {
        let mut orientation = self.source.joint_rotation(probe.joint) * probe.offset;
        if let Some(Aim { ends, standard }) = probe.aim {
            let [start, end] = ends.map(|joint| self.source.joint_position(joint));
            orientation = aimed(orientation, standard, (end - start).try_normalize());
        }
        (self.turn * orientation).normalize()
    }

    /// Poses the target as its drivers are placed.
    fn write_locals(&mut self, locals: &mut [Transform]) {
        for step in &self.steps {
            let parent = parent_of(&self.target, JointId(step.joint as u32));
            let above = self.target.skeleton.parents[step.joint]
                .map_or(Quat::IDENTITY, |parent| self.rotations[parent.index()]);
            let local = &mut locals[step.joint];
            let placement = self.driver_indices[step.joint].map(|driver| self.placements[driver]);
            if let Some(Placement { change, position, .. }) = placement {
                local.rotation = (above.inverse() * change * step.seat * step.after).normalize();
                if step.has_translation {
                    local.translation = parent.inverse().transform_point3(position);
                }
            }
            let in_model = parent * local.to_affine();
            self.target.joints[step.joint] = in_model;
            self.rotations[step.joint] = match placement {
                Some(placement) if step.is_even => placement.change * step.seat,
                _ => rotation_of(&in_model.matrix3),
            };
        }
    }
}

/// For two rigs that both rest in VRM's T-pose, as VRMA specifies: each bone turns against its parent as the source's does, the
/// turn of one that the target lacks passes to those below, and the hips travel in proportion to their height.
pub(super) struct TPoseTransfer {
    bones: Vec<SharedBone>,
    /// Those of the source, and of the target.
    hips: [JointId; 2],
    /// From the translation of the source's hips to that of the target's.
    travel: Affine3A,
}

struct SharedBone {
    /// The bone in the source, and then the bones above it that the target lacks.
    sources: Vec<SourceBone>,
    target: JointId,
    /// The target's rotation is the turn of those between these two.
    before: Quat,
    after: Quat,
}

struct SourceBone {
    joint: JointId,
    /// Its turn from the T-pose, in the axes of model space, is its rotation between these two.
    before: Quat,
    after: Quat,
}

impl TPoseTransfer {
    /// Each array has the source and then the target. `None` unless both rest in the T-pose.
    pub fn new(assets: [&Asset; 2], humanoids: &[Humanoid; 2]) -> Option<Self> {
        if !assets.iter().all(|asset| asset.is_t_posed) {
            return None;
        }
        let [source, target] = [0, 1].map(|rig| Body::at_rest(&assets[rig].skeleton, &humanoids[rig]));
        let turn = assets[1].facing() * assets[0].facing().inverse();
        let bones_by_joint: HashMap<JointId, HumanBone> =
            source.humanoid.iter().map(|(bone, joint)| (joint, bone)).collect();
        let source_bone = |joint: JointId| {
            let after = source.joint_rotation(joint).inverse();
            SourceBone {
                joint,
                before: (source.skeleton.rest.joints[joint.index()].rotation * after).inverse(),
                after,
            }
        };
        let shared = |bone: HumanBone| {
            let [own, other] = [source.humanoid.joint(bone)?, target.humanoid.joint(bone)?];
            let above = source.skeleton.ancestors(own).filter(|joint| bones_by_joint.contains_key(joint));
            let lacking = above.take_while(|joint| target.humanoid.joint(bones_by_joint[joint]).is_none());
            let sources = std::iter::once(own).chain(lacking).map(source_bone).collect();

            let after = turn.inverse() * target.joint_rotation(other);
            let before = target.skeleton.rest.joints[other.index()].rotation * after.inverse();
            Some(SharedBone { sources, target: other, before, after })
        };

        let hips = [source.humanoid.joint(HumanBone::Hips)?, target.humanoid.joint(HumanBone::Hips)?];
        let travel = parent_of(&target, hips[1]).inverse()
            * travel_in_model(&source, &target, turn)?
            * parent_of(&source, hips[0]);
        travel.is_finite().then(|| Self {
            bones: HumanBone::all().filter_map(shared).collect(),
            hips,
            travel,
        })
    }
}

fn parent_of(body: &Body, joint: JointId) -> Affine3A {
    body.skeleton.parents[joint.index()].map_or(Affine3A::IDENTITY, |parent| body.joints[parent.index()])
}

/// From a place of the source's hips to that of the target's. A source that rests with its hips at the origin travels from
/// where the target's rest.
fn travel_in_model(source: &Body, target: &Body, turn: Quat) -> Option<Affine3A> {
    let [from, to] = [source.position(HumanBone::Hips)?, target.position(HumanBone::Hips)?];
    if from.y > LEAST_HEIGHT * source.leg_length() {
        return Some(Affine3A::from_scale_rotation_translation(Vec3::splat(to.y / from.y), turn, Vec3::ZERO));
    }
    let scale = Vec3::splat(target.leg_length() / source.leg_length());
    Some(Affine3A::from_scale_rotation_translation(scale, turn, to) * Affine3A::from_translation(-from))
}

impl PoseTransfer for TPoseTransfer {
    fn targets(&self, clip: &Clip) -> Vec<Target> {
        let is_turned = |bone: &&SharedBone| {
            bone.sources.iter().any(|source| clip.has_track(Target::Rotation(source.joint)))
        };
        let [source_hips, hips] = self.hips.map(Target::Translation);
        let turned = self.bones.iter().filter(is_turned).map(|bone| Target::Rotation(bone.target));
        turned.chain(clip.has_track(source_hips).then_some(hips)).collect()
    }

    fn transfer(&mut self, source_locals: &[Transform], locals: &mut [Transform]) {
        for bone in &self.bones {
            let turn_of = |source: &SourceBone| {
                source.before * source_locals[source.joint.index()].rotation * source.after
            };
            let turn: Quat = bone.sources.iter().rev().map(turn_of).product();
            locals[bone.target.index()].rotation = (bone.before * turn * bone.after).normalize();
        }
        let [source_hips, hips] = self.hips.map(JointId::index);
        locals[hips].translation = self.travel.transform_point3(source_locals[source_hips].translation);
    }
}

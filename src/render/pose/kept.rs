//! Poses that are kept from one frame to the next, since they stand still.

use super::results::PoseOutline;
use crate::model::Prepared;
use crate::pose::Rows;
use crate::scene::{Instance, InstanceId};
use crate::spare_memory::shrink_if_sparse;

use std::sync::{Arc, Weak};

/// A frame starts to keep at most this many still poses. A pause then causes no spike, and a frame without a
/// step of the clock costs what any other does.
const NEWLY_KEPT_IN_A_FRAME: usize = 512;

/// A pose that has been of no use for this many frames gives its memory back, within as many more.
const IDLE_FRAMES: u32 = 120;

/// How an instance gets its pose in this frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PoseAction {
    /// Nothing can move its vertices, and it carries nothing.
    Skip,
    Reuse,
    /// From its steady playback, without reading the instance.
    PoseSteady,
    Pose,
    PoseAndKeep,
}

pub(crate) struct KeptPose {
    instance: InstanceId,
    model: Weak<Prepared>,
    version: u64,

    drawn_in_frame: u32,
    pub outline: PoseOutline,
    pub palette: Vec<Rows>,
    pub channels: Vec<f32>,
}

/// What one renderer keeps for the slots of one scene.
#[derive(Default)]
pub(crate) struct KeptPoses {
    slots: Vec<PoseMemory>,
    frame: u32,
    /// How many more still poses this frame may start to keep.
    allowance: usize,
    /// The scene's time when the frame began.
    time: f64,
    has_clock_moved: bool,
    may_have_poses: bool,
}

#[derive(Default)]
struct PoseMemory {
    /// The version of the pose that was last asked for.
    last_version: u64,
    pose: Option<Box<KeptPose>>,
}

impl KeptPose {
    fn is_of(&self, instance: &Instance) -> bool {
        self.instance == instance.id && self.model.as_ptr() == Arc::as_ptr(&instance.model.prepared)
    }

    /// Room for an instance's current pose, in the memory of an `old` one if there is any.
    fn prepare(old: Option<Box<Self>>, instance: &Instance, frame: u32) -> Box<Self> {
        let fresh = Self {
            instance: instance.id,
            model: Arc::downgrade(&instance.model.prepared),
            version: instance.pose_version,

            drawn_in_frame: frame,
            outline: PoseOutline::default(),
            palette: Vec::new(),
            channels: Vec::new(),
        };
        let Some(mut old) = old else { return Box::new(fresh) };
        *old = Self { palette: old.palette, channels: old.channels, ..fresh };
        old
    }
}

impl KeptPoses {
    /// `now` is the scene's time.
    pub fn begin_frame(&mut self, now: f64) {
        self.frame = self.frame.wrapping_add(1);
        self.allowance = NEWLY_KEPT_IN_A_FRAME;
        self.has_clock_moved = now != self.time;
        self.time = now;
        if self.may_have_poses && self.frame.is_multiple_of(IDLE_FRAMES) {
            self.release_idle_poses();
        }
    }

    fn release_idle_poses(&mut self) {
        self.may_have_poses = false;
        for memory in &mut self.slots {
            if memory
                .pose
                .as_ref()
                .is_some_and(|kept| self.frame.wrapping_sub(kept.drawn_in_frame) > IDLE_FRAMES)
            {
                memory.pose = None;
            }
            self.may_have_poses |= memory.pose.is_some();
        }
    }

    /// Whether this frame shows another time than the one before did.
    #[inline]
    pub fn has_clock_moved(&self) -> bool {
        self.has_clock_moved
    }

    pub fn resize(&mut self, count: usize) {
        self.slots.resize_with(count, PoseMemory::default);
        shrink_if_sparse(&mut self.slots);
    }

    /// Decides how an instance that has caught up with the clock gets its pose.
    #[inline]
    pub fn choose_action(&mut self, slot: usize, instance: &Instance) -> PoseAction {
        let memory = &mut self.slots[slot];
        let is_still = memory.last_version == instance.pose_version;
        memory.last_version = instance.pose_version;

        if let Some(kept) = &mut memory.pose
            && kept.is_of(instance)
            && kept.version == instance.pose_version
        {
            kept.drawn_in_frame = self.frame;
            return PoseAction::Reuse;
        }

        if is_still && self.allowance > 0 {
            self.allowance -= 1;
            return PoseAction::PoseAndKeep;
        }
        PoseAction::Pose
    }

    /// Lends out the pose that an action reads or writes, until it is [put back](Self::put_back).
    #[inline]
    pub fn take(&mut self, slot: usize, instance: &Instance, action: PoseAction) -> Option<Box<KeptPose>> {
        match action {
            PoseAction::Skip | PoseAction::PoseSteady | PoseAction::Pose => None,
            PoseAction::Reuse => self.slots[slot].pose.take(),
            PoseAction::PoseAndKeep => {
                let old = self.slots[slot].pose.take();
                Some(KeptPose::prepare(old, instance, self.frame))
            }
        }
    }

    pub fn put_back(&mut self, slot: usize, pose: Box<KeptPose>) {
        self.slots[slot].pose = Some(pose);
        self.may_have_poses = true;
    }
}

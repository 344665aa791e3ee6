//! Poses instances of one model, in batches, on the job pool if there is one.

use super::kept::{KeptPose, PoseAction};
use super::results::{OutputSize, PoseOutline, PoseOutput, SectionPose};
use crate::gl::{Copier, with_copier};
use crate::model::{Model, Outfit};
use crate::pose::{BatchPoser, JobPool, JointSet, LANES, PoseSource, Recipe, Rows, run_jobs};
use crate::scene::{Mount, Scene};
use smallvec::SmallVec;

/// Instances that one job poses.
pub(crate) const JOB_SIZE: usize = 512;

/// One instance on its way through the pose stage.
pub(crate) struct PoseRequest {
    pub slot: u32,
    pub action: PoseAction,
    /// Whether its posed box is wanted.
    pub needs_bounds: bool,
    /// Its place in the attachment tree.
    pub node: Option<u32>,
    /// The pose that `action` reads or writes.
    pub kept: Option<Box<KeptPose>>,
}

impl PoseRequest {
    fn needs_posing(&self) -> bool {
        matches!(self.action, PoseAction::PoseSteady | PoseAction::Pose | PoseAction::PoseAndKeep)
    }
}

/// The input of the pose stage.
pub(crate) struct Poser<'a> {
    /// The instances must have caught up with the clock.
    pub scene: &'a Scene,
    pub model: &'a Model,

    /// Its palettes have only that outfit's bones.
    pub outfit: Option<&'a Outfit>,
    /// 2 if the previous frame's poses are wanted too.
    pub frame_count: usize,
}

impl Poser<'_> {
    /// The room that these requests take in a [`PoseOutput`].
    #[inline]
    pub fn output_size(&self, requests: &[PoseRequest]) -> OutputSize {
        let poses = requests.len() * self.frame_count;
        OutputSize {
            instances: requests.len(),
            bones: poses
                * self.outfit.map_or(&self.model.asset().bones, |outfit| &outfit.reduction.bones).len(),
            channels: poses * self.model.channel_count(),
            sections: requests.len() * self.model.prepared.section_centers.len(),
            mounts: requests.iter().map(|request| self.scene.tree.carried_by(request.node).len()).sum(),
        }
    }

    pub fn run(&self, pool: Option<&dyn JobPool>, requests: &mut [PoseRequest], mut output: PoseOutput) {
        let mut job_requests = requests.chunks_mut(JOB_SIZE);
        let (job_count, bytes) = (job_requests.len(), size_of_val(output.palettes));
        let next_job = || {
            let requests = job_requests.next()?;
            Some((output.take(self.output_size(requests)), requests))
        };
        run_jobs(pool, job_count, next_job, |(output, requests)| {
            with_copier(bytes, |copier| self.run_job(requests, output, copier));
        });
    }

    fn run_job<'a>(&self, requests: &mut [PoseRequest], mut output: PoseOutput<'a>, copier: &Copier<'a>) {
        for run in requests.chunk_by_mut(|a, b| a.needs_posing() == b.needs_posing()) {
            if run[0].needs_posing() {
                self.pose_all(run, &mut output, copier);
                continue;
            }
            for request in run {
                let own = output.take(self.output_size(std::slice::from_ref(request)));
                self.copy_known_pose(request, own, copier);
            }
        }
    }

    fn pose_all<'a>(&self, requests: &mut [PoseRequest], output: &mut PoseOutput<'a>, copier: &Copier<'a>) {
        let unsteady = requests.iter().filter(|request| request.action != PoseAction::PoseSteady);
        prefetch_recipes(self.scene, unsteady.map(|request| request.slot));
        let rig = self.model.rig();
        let reduction = self.outfit.map(|outfit| &outfit.reduction);
        let drawn_joints = reduction.map_or(&rig.layout.skinned_joints, |reduction| &reduction.joints);
        let is_enough = requests.iter().all(|request| self.has_needed_joints(request, drawn_joints));
        let joints = if is_enough { drawn_joints } else { &rig.layout.all_joints };
        let mut steady_recipes = Default::default();
        BatchPoser::with(&rig, joints, reduction, |poser| {
            for batch in requests.chunks_mut(LANES / self.frame_count) {
                let slots =
                    batch.iter().map(|request| (request.slot, request.action == PoseAction::PoseSteady));
                pose_slots(poser, self.scene, slots, &mut steady_recipes);
                if batch.iter().any(|request| request.needs_bounds) {
                    poser.enclose();
                }
                self.copy_results(poser, batch, output, copier);
            }
        });
    }

    /// Whether `joints` has those that matter although they may move no vertex: something may sit on one, an IK
    /// chain end in one, or a driver read one.
    #[inline]
    fn has_needed_joints(&self, request: &PoseRequest, joints: &JointSet) -> bool {
        let mut mounts = self
            .scene
            .tree
            .carried_by(request.node)
            .iter()
            .filter_map(|&node| self.scene.tree.nodes[node as usize].mount);
        if !mounts.all(|mount| joints.includes[mount.joint.index()]) {
            return false;
        }
        if request.action == PoseAction::PoseSteady {
            return true;
        }
        let instance = &self.scene.instances[request.slot as usize];
        let has_chains = |source: PoseSource| {
            let controls = source.recipe.controls();
            controls.constraints.iter().all(|constraint| constraint.can_be_solved_on(joints))
                && !controls.needs_drivers()
        };
        has_chains(instance.pose_source())
            && (self.frame_count == 1 || has_chains(instance.previous_pose_source()))
    }

    fn copy_results<'a>(
        &self,
        poser: &BatchPoser,
        requests: &mut [PoseRequest],
        output: &mut PoseOutput<'a>,
        copier: &Copier<'a>,
    ) {
        let mut output = output.take(self.output_size(requests));
        let channel_count = self.model.channel_count();
        if channel_count > 0 {
            for (lane, weights) in output.channels.chunks_mut(channel_count).enumerate() {
                poser.copy_channels(lane, weights);
            }
        }
        for (index, request) in requests.iter_mut().enumerate() {
            let lane = index * self.frame_count;
            let palette = poser.palettes(lane..lane + 1);
            let bounds = request.needs_bounds.then(|| poser.bounds(lane));
            let outline = PoseOutline { bounds, is_mirrored: poser.is_mirrored(lane) };
            output.outlines[index] = outline;
            self.place_sections(
                outline,
                palette,
                &output.channels[lane * channel_count..],
                &mut output.sections[index * self.model.prepared.section_centers.len()..],
            );

            for &node in self.scene.tree.carried_by(request.node) {
                if let Some(Mount { joint, .. }) = self.scene.tree.nodes[node as usize].mount
                    && let Some(mount) = output.mounts.split_off_first_mut()
                {
                    *mount = poser.joint(lane, joint);
                }
            }
            if let Some(kept) = &mut request.kept {
                kept.outline = outline;
                palette.clone_into(&mut kept.palette);
                output.channels[lane * channel_count..][..channel_count].clone_into(&mut kept.channels);
            }
        }
        if !output.palettes.is_empty() {
            copier.copy(
                poser.palettes(0..requests.len() * self.frame_count).as_flattened(),
                output.palettes.as_flattened_mut(),
            );
        }
    }

    /// Gives the results of a request that has a kept pose, or needs none.
    fn copy_known_pose<'a>(&self, request: &PoseRequest, output: PoseOutput<'a>, copier: &Copier<'a>) {
        let Some(kept) = &request.kept else {
            output.outlines[0] = PoseOutline { bounds: Some(self.model.bounds()), is_mirrored: false };
            self.place_sections(output.outlines[0], &[], &self.model.rest_pose().channels, output.sections);
            return;
        };
        if !output.palettes.is_empty() {
            copier.copy(kept.palette.as_flattened(), output.palettes.as_flattened_mut());
        }
        output.channels.copy_from_slice(&kept.channels);
        output.outlines[0] = kept.outline;
        self.place_sections(kept.outline, &kept.palette, &kept.channels, output.sections);
    }

    #[inline]
    fn place_sections(
        &self,
        outline: PoseOutline,
        palette: &[Rows],
        weights: &[f32],
        poses: &mut [SectionPose],
    ) {
        if outline.needs_sections(self.model) {
            for (pose, section) in poses.iter_mut().zip(self.model.asset().sections()) {
                *pose = SectionPose::new(section, palette, self.outfit);
                pose.is_switched_off =
                    self.model.prepared.switches.hide(section, |channel| weights[channel.index()]);
            }
        }
    }
}

/// Poses the instances at some slots, each with whether its steady playback stands for it. They take one lane for each of the
/// scene's frames. `steady_recipes` is working memory.
#[inline]
pub(crate) fn pose_slots(
    poser: &mut BatchPoser,
    scene: &Scene,
    slots: impl Iterator<Item = (u32, bool)>,
    steady_recipes: &mut [Recipe; LANES],
) {
    let now = scene.clock.now();
    let mut sources = SmallVec::<[PoseSource; LANES]>::new();
    for ((slot, is_steady), recipe) in slots.zip(steady_recipes) {
        let slot = slot as usize;
        if is_steady {
            scene.playbacks[slot].write_playheads(now, &mut recipe.mixer);
            sources.push(PoseSource::without_world(recipe));
            continue;
        }
        sources.push(scene.instances[slot].pose_source());
        if scene.frame_count() > 1 {
            sources.push(scene.instances[slot].previous_pose_source());
        }
    }
    poser.pose(&sources);
}

/// Brings recipes into the CPU's cache. One tight loop waits for them all at once, where the batches would
/// wait for one after another. Safe Rust has no prefetch instruction.
#[inline]
pub(crate) fn prefetch_recipes(scene: &Scene, slots: impl Iterator<Item = u32>) {
    for slot in slots {
        let recipe = &scene.instances[slot as usize].recipe;
        let clip = recipe.mixer.playheads.last().map(|playhead| playhead.clip);
        std::hint::black_box((
            clip,
            recipe.mixer.fade,
            recipe.controls().layers.first().map(|layer| layer.weight),
        ));
    }
}

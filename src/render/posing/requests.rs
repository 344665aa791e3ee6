//! Poses instances of one model, in batches, on the job pool if there is one.

use super::kept::{KeptPose, PoseAction};
use super::results::{OutputSize, PoseOutline, PoseOutput, SectionPose};
use crate::anim::Mixer;
use crate::model::Model;
use crate::pose::{BatchPoser, JobPool, LANES, PoseSource, Recipe, Rows, WantedJoints, run_jobs};
use crate::scene::{Mount, Scene};
use smallvec::SmallVec;
use std::ops::Range;

/// Instances that one job poses.
const JOB_SIZE: usize = 256;

/// One instance on its way through the pose stage.
pub(crate) struct PoseRequest {
    pub slot: u32,
    pub action: PoseAction,
    /// The nodes of the attachment tree that it carries.
    pub carried: Range<u32>,
    /// The pose that `action` reads or writes.
    pub kept: Option<Box<KeptPose>>,
    /// The result.
    pub outline: PoseOutline,
}

impl PoseRequest {
    fn needs_posing(&self) -> bool {
        matches!(self.action, PoseAction::Pose | PoseAction::PoseAndKeep)
    }
}

/// The input of the pose stage.
pub(crate) struct PoseStage<'a> {
    /// The instances must have caught up with the clock.
    pub scene: &'a Scene,
    pub model: &'a Model,
    /// 2 if the previous frame's poses are wanted too.
    pub frame_count: usize,
}

impl PoseStage<'_> {
    /// The room that these requests take in a [`PoseOutput`].
    #[inline]
    pub fn output_size(&self, requests: &[PoseRequest]) -> OutputSize {
        let poses = requests.len() * self.frame_count;
        OutputSize {
            bones: poses * self.model.asset().bones.len(),
            morph_weights: poses * self.model.morphs().len(),
            sections: requests.len() * self.model.0.section_count,
            mounts: requests.iter().map(|request| request.carried.len()).sum(),
        }
    }

    pub fn run(&self, pool: Option<&dyn JobPool>, requests: &mut [PoseRequest], mut output: PoseOutput) {
        let mut job_requests = requests.chunks_mut(JOB_SIZE);
        let job_count = job_requests.len();
        let next_job = || {
            let requests = job_requests.next()?;
            Some((output.take(self.output_size(requests)), requests))
        };
        run_jobs(pool, job_count, next_job, |(output, requests)| self.run_job(requests, output));
    }

    fn run_job(&self, requests: &mut [PoseRequest], mut output: PoseOutput) {
        for run in requests.chunk_by_mut(|a, b| a.needs_posing() == b.needs_posing()) {
            if run[0].needs_posing() {
                BatchPoser::with(&self.model.rig(), |poser| {
                    for batch in run.chunks_mut(LANES / self.frame_count) {
                        self.pose_batch(poser, batch, &mut output);
                    }
                });
            } else {
                for request in run {
                    let own = output.take(self.output_size(std::slice::from_ref(request)));
                    self.copy_known_pose(request, own);
                }
            }
        }
    }

    /// Each request takes one lane for each frame.
    fn pose_batch(&self, poser: &mut BatchPoser, requests: &mut [PoseRequest], output: &mut PoseOutput) {
        let mut sources = SmallVec::<[PoseSource; LANES]>::new();
        for request in requests.iter() {
            let instance = &self.scene.instances[request.slot as usize];
            sources.push(instance.pose_source());
            if self.frame_count > 1 {
                sources.push(instance.previous_pose_source());
            }
        }
        let carries = requests.iter().any(|request| !request.carried.is_empty());
        poser.pose(&sources, if carries { WantedJoints::All } else { WantedJoints::None });

        for (request, lane) in requests.iter_mut().zip((0..).step_by(self.frame_count)) {
            let own = output.take(self.output_size(std::slice::from_ref(request)));
            self.copy_from_lanes(poser, lane, request, own);
        }
    }

    fn copy_from_lanes(
        &self,
        poser: &BatchPoser,
        lane: usize,
        request: &mut PoseRequest,
        output: PoseOutput,
    ) {
        if !output.palettes.is_empty() {
            output.palettes.copy_from_slice(poser.palettes(lane..lane + self.frame_count));
        }
        let morph_count = self.model.morphs().len();
        for frame in 0..self.frame_count {
            poser.copy_morph_weights(
                lane + frame,
                &mut output.morph_weights[frame * morph_count..][..morph_count],
            );
        }
        for (mount, node) in output.mounts.iter_mut().zip(request.carried.clone()) {
            if let Some(Mount { joint, .. }) = self.scene.tree.nodes[node as usize].mount {
                *mount = poser.joint(lane, joint);
            }
        }

        let palette = poser.palettes(lane..lane + 1);
        request.outline = PoseOutline { bounds: poser.bounds(lane), is_mirrored: poser.is_mirrored(lane) };
        self.place_sections(request.outline, palette, output.sections);
        if let Some(kept) = &mut request.kept {
            kept.outline = request.outline;
            palette.clone_into(&mut kept.palette);
            output.morph_weights.clone_into(&mut kept.morph_weights);
        }
    }

    /// Gives the results of a request that has a kept pose, or needs none.
    fn copy_known_pose(&self, request: &mut PoseRequest, output: PoseOutput) {
        let Some(kept) = &request.kept else {
            request.outline = PoseOutline { bounds: self.model.bounds(), is_mirrored: false };
            self.place_sections(request.outline, &[], output.sections);
            return;
        };
        if !output.palettes.is_empty() {
            output.palettes.copy_from_slice(&kept.palette);
        }
        output.morph_weights.copy_from_slice(&kept.morph_weights);
        request.outline = kept.outline;
        self.place_sections(kept.outline, &kept.palette, output.sections);
    }

    #[inline]
    fn place_sections(&self, outline: PoseOutline, palette: &[Rows], poses: &mut [SectionPose]) {
        if outline.needs_sections(self.model) {
            for (pose, section) in poses.iter_mut().zip(self.model.asset().sections()) {
                *pose = SectionPose::new(section, palette);
            }
        }
    }
}

/// A key that is the same for recipes that make a quick batch together, and close for those that nearly do.
#[inline]
pub(crate) fn batch_key(recipe: &Recipe) -> u64 {
    let clip_bits = |mixer: &Mixer, index: usize| {
        mixer.playheads.get(index).map_or(0, |playhead| (playhead.clip.index() as u64 + 1) & 0xffff)
    };
    let layer = recipe.controls().active_layers().next().map_or(0, |layer| clip_bits(&layer.mixer, 0));
    let playhead_count = recipe.mixer.playheads.len().min(0xff) as u64;
    (playhead_count << 48) | (layer << 32) | (clip_bits(&recipe.mixer, 0) << 16) | clip_bits(&recipe.mixer, 1)
}

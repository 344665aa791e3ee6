//! Runs the pose stage on the requests of one group, and puts each result where its reader looks for it.

use super::requests::{PoseRequest, PoseStage};
use super::results::{FramePoses, PoseOutput};
use crate::pose::{JobPool, Rows};
use crate::render::known_scenes::SceneRecords;

/// Where palettes go.
pub(crate) enum PaletteTarget<'a> {
    Unwanted,
    Stream(&'a mut [Rows]),
    /// The frame's uniform palettes.
    Uniform,
}

pub(crate) struct RunPoser<'a> {
    pub stage: PoseStage<'a>,
    pub pool: Option<&'a dyn JobPool>,
    pub poses: &'a mut FramePoses,
    pub records: &'a mut SceneRecords,
}

impl RunPoser<'_> {
    pub fn pose(&mut self, requests: &mut [PoseRequest], target: PaletteTarget) {
        let size = self.stage.output_size(requests);
        let poses = &mut *self.poses;
        let palettes = match target {
            PaletteTarget::Unwanted => &mut [],
            PaletteTarget::Stream(palettes) => palettes,
            PaletteTarget::Uniform => poses.uniform_palettes.append(size.bones),
        };
        poses.mounts.clear();
        let output = PoseOutput {
            palettes,
            outlines: poses.outlines.append(size.instances),
            morph_weights: poses.morph_weights.append(size.morph_weights),
            sections: poses.sections.append(size.sections),
            mounts: poses.mounts.append(size.mounts),
        };
        self.stage.run(self.pool, requests, output);

        let carried_nodes = requests.iter().flat_map(|request| request.carried.clone());
        for (node, &mount) in carried_nodes.zip(poses.mounts.starting_at(0)) {
            self.records.carried.set_mount(node, mount);
        }
        for request in requests {
            if let Some(kept) = request.kept.take() {
                self.records.kept.put_back(request.slot as usize, kept);
            }
        }
    }
}

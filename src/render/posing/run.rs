//! Runs the pose stage on the requests of one group, and puts each result where its reader looks for it.

use super::requests::{PoseRequest, PoseStage};
use super::results::{FramePoses, PoseOutput};
use crate::pose::{JobPool, Rows};
use crate::render::known_scenes::SceneRecords;
use glam::Affine3A;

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
            PaletteTarget::Uniform => append(&mut poses.uniform_palettes, size.bones),
        };
        poses.mounts.resize(size.mounts, Affine3A::IDENTITY);
        let output = PoseOutput {
            palettes,
            morph_weights: append(&mut poses.morph_weights, size.morph_weights),
            sections: append(&mut poses.sections, size.sections),
            mounts: &mut poses.mounts,
        };
        self.stage.run(self.pool, requests, output);

        let carried_nodes = requests.iter().flat_map(|request| request.carried.clone());
        for (node, &mount) in carried_nodes.zip(&poses.mounts) {
            self.records.carried.set_mount(node, mount);
        }
        for request in requests {
            if let Some(kept) = request.kept.take() {
                self.records.kept.put_back(request.slot as usize, kept);
            }
        }
    }
}

/// Makes room for `count` more items, and gives that room.
fn append<T: Clone + Default>(items: &mut Vec<T>, count: usize) -> &mut [T] {
    let first = items.len();
    items.resize(first + count, T::default());
    &mut items[first..]
}

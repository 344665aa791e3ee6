//! What the stages of a frame share, and the order in which they run.
//!
//! | Stage | In | Out |
//! |---|---|---|
//! | Cull | The scene's spheres, a view | `visible` |
//! | Catch up | Those that are not uploaded yet | Instances at the scene's time, and `queue` |
//! | Pose | `queue` | Palettes, and `poses` |
//! | Upload | Those | `uploads` |
//! | Place | The far ones of `visible`, which skip the three stages above | `far` |
//! | List | `visible`, `uploads`, a pass | `list` |
//! | Submit | `list` | GL calls |
//!
//! Culling comes before catching up, so that a hidden instance is never read. No stage after placing changes the scene.

use super::catch_up::queue::UploadQueue;
use super::config::Config;
use super::far::crowd::FarCrowd;
use super::known_scenes::SceneRecords;
use super::list::draw_list::DrawList;
use super::pass::Pass;
use super::pose::results::FramePoses;
use super::resources::resources::Resources;
use super::skin_cache::skin_cache::SkinCache;
use super::skin_cache::vertex::CacheView;
use super::stats::FrameStats;
use super::submit::submitter::Submitter;
use super::upload::uploads::Uploads;
use crate::error::Result;
use crate::gl::{Gl, StreamKind};
use crate::pose::JobPool;
use crate::scene::Scene;
use crate::visibility::{Culler, View, VisibleSet, WantedMaterials};
use web_time::Instant;

/// A renderer's parts, lent for the work on one scene.
pub(crate) struct Stages<'a> {
    pub gl: &'a Gl,
    pub config: &'a Config,
    pub pool: Option<&'a dyn JobPool>,
    pub resources: &'a mut Resources,
    pub records: &'a mut SceneRecords,
    pub visible: &'a mut VisibleSet,
    pub queue: &'a mut UploadQueue,
    pub poses: &'a mut FramePoses,
    pub uploads: &'a mut Uploads,
    pub far: &'a mut FarCrowd,
    pub list: &'a mut DrawList,
    pub skin_cache: &'a mut SkinCache,
    pub stats: &'a mut FrameStats,
}

/// Whether instances go through the skin cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Caching {
    /// As the configuration and the instance say.
    AsConfigured,
    Forced,
}

/// What is known of the bound framebuffer. Transform feedback needs a complete one, although it draws nothing.
#[derive(Clone, Copy)]
pub(crate) enum HostFramebuffer {
    /// The host is drawing into it.
    Complete,
    Unknown,
}

impl Stages<'_> {
    /// Draws one pass. The CPU's time counts from `started`.
    pub fn draw(&mut self, scene: &mut Scene, view: &View, pass: &Pass, started: Instant) -> Result<()> {
        self.or_roll_back(scene, |stages, scene| {
            stages.cull(scene, view, pass.materials());
            stages.catch_up(scene, Caching::AsConfigured)?;
            stages.pose(scene)?;
            stages.upload(scene, HostFramebuffer::Complete)?;
            stages.place_far(scene)?;
            let cache = stages.list(scene, view, pass)?;
            stages.stats.cpu_time += started.elapsed();
            if !stages.list.calls.is_empty() {
                stages.uploads.streams.get_mut(StreamKind::Texture2d).seal();
            }
            stages.submitter(cache).submit(scene, view, pass)
        })
    }

    /// The cull stage alone.
    pub fn cull(&mut self, scene: &mut Scene, view: &View, materials: WantedMaterials) {
        Culler { view, materials, pool: self.pool }.cull(scene, &mut self.records.levels, self.visible);
    }

    /// Poses and uploads the instances at `slots`, seen or not.
    pub fn upload_slots(&mut self, scene: &mut Scene, slots: &[usize], caching: Caching) -> Result<()> {
        self.visible.select(slots);
        self.or_roll_back(scene, |stages, scene| {
            stages.catch_up(scene, caching)?;
            stages.pose(scene)?;
            stages.upload(scene, HostFramebuffer::Unknown)
        })
    }

    /// After a failure, nothing that `work` has begun can be trusted.
    fn or_roll_back(
        &mut self,
        scene: &mut Scene,
        work: impl FnOnce(&mut Self, &mut Scene) -> Result<()>,
    ) -> Result<()> {
        work(self, scene).inspect_err(|_| {
            self.records.forget_uploads(scene);
            self.records.carried.forget_needs();
            self.far.end_frame();
            self.skin_cache.leases.invalidate();
        })
    }

    pub fn submitter(&mut self, skin_cache: Option<CacheView>) -> Submitter<'_> {
        Submitter {
            gl: self.gl,
            resources: self.resources,
            uploads: self.uploads,
            poses: self.poses,
            list: self.list,
            skin_cache,
            stats: self.stats,
        }
    }
}

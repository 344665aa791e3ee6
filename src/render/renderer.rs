//! The renderer, and all that it owns.
//!
//! It gives back the memory that a spike has left. Within a steady load it keeps it, so that frames allocate nothing.

use super::catch_up::queue::UploadQueue;
use super::config::Config;
use super::far::crowd::FarCrowd;
use super::known_scenes::KnownScenes;
use super::list::draw_list::DrawList;
use super::overlay::overlays::Overlays;
use super::pose::results::FramePoses;
use super::preparations::Preparations;
use super::resources::resources::Resources;
use super::skin_cache::skin_cache::SkinCache;
use super::stages::Stages;
use super::stats::FrameStats;
use super::upload::uploads::Uploads;
use crate::error::Result;
use crate::gl::{Capabilities, Gl, Timer};
use crate::pose::JobPool;
use crate::scene::{FrameId, Scene};
use crate::spare_memory::is_sparse;
use crate::visibility::VisibleSet;
use std::sync::atomic::{AtomicU64, Ordering};

/// The load must stay low for this many frames.
pub(super) const WINDOW_FRAMES: u64 = 240;
/// The memory for frames that upload less than this is not worth giving back.
const SMALL_FRAME_BYTES: usize = 256 << 10;

/// Draws scenes with one GL context.
///
/// It is not `Send`. Dropping it frees no GL object: call [`destroy`](Self::destroy), unless the
/// context is gone.
pub struct Renderer {
    pub(super) gl: Gl,
    pub(super) config: Config,
    pub(super) resources: Resources,
    pub(super) scenes: KnownScenes,
    pub(super) preparations: Preparations,
    pub(super) pool: Option<Box<dyn JobPool>>,
    pub(super) visible: VisibleSet,
    pub(super) queue: UploadQueue,
    pub(super) poses: FramePoses,
    pub(super) uploads: Uploads,
    pub(super) far: FarCrowd,
    pub(super) list: DrawList,
    pub(super) skin_cache: SkinCache,
    pub(super) overlays: Overlays,
    pub(super) timer: Timer,
    /// The frame that was last begun.
    pub(super) frame: FrameId,
    /// Whether that frame got its ring slot.
    pub(super) begun: Result<()>,
    pub(super) stats: FrameStats,
    pub(super) spikes: SpikeWatch,
}

impl Renderer {
    pub(super) fn with_gl(gl: Gl, config: Config) -> Result<Self> {
        static RENDERERS: AtomicU64 = AtomicU64::new(0);
        let config = config.settled(&gl.capabilities)?;

        Ok(Self {
            resources: Resources::new(&gl, &config),
            scenes: KnownScenes::default(),
            preparations: Preparations::default(),
            pool: None,
            visible: VisibleSet::default(),
            queue: UploadQueue::default(),
            poses: FramePoses::default(),
            uploads: Uploads::new(&gl, &config)?,
            far: FarCrowd::new(config.animation_table_bytes),
            list: DrawList::default(),
            skin_cache: SkinCache::default(),
            overlays: Overlays::default(),
            timer: Timer::new(&gl),
            frame: FrameId { renderer: RENDERERS.fetch_add(1, Ordering::Relaxed), number: 0 },
            begun: Ok(()),
            stats: FrameStats::default(),
            spikes: SpikeWatch::default(),
            config,
            gl,
        })
    }

    /// Culls, poses and writes crowds on `pool` from now on; `None` goes back to the calling thread.
    pub fn set_job_pool(&mut self, pool: Option<Box<dyn JobPool>>) {
        self.pool = pool;
    }

    /// What the last frame did.
    pub fn stats(&self) -> &FrameStats {
        &self.stats
    }

    /// The GPU memory that uploaded meshes, blend shapes and images take, in bytes.
    pub fn model_bytes(&self) -> usize {
        self.resources.geometry.bytes() + self.resources.textures.bytes()
    }

    /// The configuration in use.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// What the driver offers.
    pub fn capabilities(&self) -> &Capabilities {
        &self.gl.capabilities
    }

    /// Frees every GL object that the renderer made.
    pub fn destroy(self) {
        if self.gl.platform.has_lost_objects() {
            return;
        }
        self.resources.destroy(&self.gl);
        self.skin_cache.destroy(&self.gl);
        self.uploads.destroy(&self.gl);
        self.timer.destroy(&self.gl);
        self.overlays.destroy(&self.gl);
    }

    /// Starts afresh if the context was lost and is back, and fails while it is lost.
    pub(super) fn recover_context(&mut self) -> Result<()> {
        if let Some(gl) = self.gl.restored()? {
            let mut fresh = Self::with_gl(gl, self.config.clone())?;
            fresh.pool = self.pool.take();
            *self = fresh;
        }
        Ok(())
    }

    /// Refreshes `scene`, and lends the stages of the current frame what they need to draw it.
    pub(super) fn stages(&mut self, scene: &mut Scene) -> Stages<'_> {
        self.stages_and_timer(scene).0
    }

    pub(super) fn stages_and_timer(&mut self, scene: &mut Scene) -> (Stages<'_>, &mut Timer) {
        scene.refresh();
        let stages = Stages {
            gl: &self.gl,
            config: &self.config,
            pool: self.pool.as_deref(),
            resources: &mut self.resources,
            records: self.scenes.enter(scene, self.frame),
            visible: &mut self.visible,
            queue: &mut self.queue,
            poses: &mut self.poses,
            uploads: &mut self.uploads,
            far: &mut self.far,
            list: &mut self.list,
            skin_cache: &mut self.skin_cache,
            stats: &mut self.stats,
        };
        (stages, &mut self.timer)
    }
}

/// The most bytes that a frame has uploaded. Its working memory grows in step with those.
#[derive(Default)]
pub(super) struct SpikeWatch {
    in_window: usize,
    /// Since memory was last given back.
    ever: usize,
}

impl SpikeWatch {
    pub fn note_frame(&mut self, uploaded_bytes: usize) {
        self.in_window = self.in_window.max(uploaded_bytes);
        self.ever = self.ever.max(uploaded_bytes);
    }

    /// Starts the next window. Returns whether a spike has passed, so that its memory should go.
    pub fn end_window(&mut self) -> bool {
        let has_passed = self.ever > SMALL_FRAME_BYTES && is_sparse(self.in_window, self.ever);
        if has_passed {
            self.ever = self.in_window;
        }
        self.in_window = 0;
        has_passed
    }
}

//! A frame's statistics.

use std::time::Duration;

/// What one frame did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Instances that some draw showed.
    pub visible: usize,
    /// Instances that were posed, to be culled or uploaded.
    pub posed: usize,
    /// Instances that were uploaded.
    pub uploaded: usize,
    /// Uploaded instances whose rig was too large for [`Config::bones`](crate::Config::bones), and used the 2D
    /// texture.
    pub texture_fallbacks: usize,
    /// Instances that were deformed into the skin cache.
    pub skinned: usize,
    /// Compute dispatches that did so.
    pub dispatches: usize,
    /// GL draw calls.
    pub draw_calls: usize,
    /// Triangles drawn, over all passes.
    pub triangles: usize,
    /// Bytes written to the ring.
    pub uploaded_bytes: usize,
    /// 1 if the frame waited for the GPU to free a ring slot.
    pub stalls: usize,
    /// Time spent culling, posing, uploading and listing: all but the draw calls.
    pub cpu_time: Duration,
    /// Under [`Config::gpu_timing`](crate::Config::gpu_timing), the GPU's time for the draws of the latest
    /// earlier frame that it has finished. It stays `None` on a driver that has no working timestamps.
    pub gpu_time: Option<Duration>,
}

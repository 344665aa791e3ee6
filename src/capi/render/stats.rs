//! A renderer's statistics, as C reads them.

use super::renderer::renderer_call;
use crate::capi::support::growable::{Growable, write_struct};
use crate::capi::support::registry::RiglHandle;

/// What the last frame did.
#[repr(C)]
#[derive(Default)]
pub struct RiglFrameStats {
    size: usize,
    /// Instances that some draw showed.
    visible: usize,
    posed: usize,
    uploaded: usize,
    /// Uploaded instances whose rig was too large for the chosen bone storage.
    texture_fallbacks: usize,
    /// Instances that were deformed into the skin cache.
    skinned: usize,
    dispatches: usize,
    draw_calls: usize,
    triangles: usize,
    uploaded_bytes: usize,
    /// 1 if the frame waited for the GPU.
    stalls: usize,
    /// The GPU memory of all uploaded models.
    model_bytes: usize,
    /// The time of all but the draw calls.
    cpu_seconds: f64,
    /// Under `gpu_timing`, the GPU's time for the latest frame that it has finished. Otherwise -1.
    gpu_seconds: f64,
}

impl Growable for RiglFrameStats {
    const SET_UP_BY: &'static str = "rigl_renderer_stats";
}

/// Writes the statistics of the last frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_renderer_stats(
    renderer: RiglHandle,
    stats: *mut RiglFrameStats,
    size: usize,
) -> bool {
    renderer_call(renderer, |state| {
        let last = state.renderer.stats();
        let for_c = RiglFrameStats {
            size,
            visible: last.visible,
            posed: last.posed,
            uploaded: last.uploaded,
            texture_fallbacks: last.texture_fallbacks,
            skinned: last.skinned,
            dispatches: last.dispatches,
            draw_calls: last.draw_calls,
            triangles: last.triangles,
            uploaded_bytes: last.uploaded_bytes,
            stalls: last.stalls,
            model_bytes: state.renderer.model_bytes(),
            cpu_seconds: last.cpu_time.as_secs_f64(),
            gpu_seconds: last.gpu_time.map_or(-1.0, |time| time.as_secs_f64()),
        };
        // SAFETY: the header's rule for structs.
        unsafe { write_struct(stats, size, &for_c) }
    })
}

//! The GL functions that glow lacks, or whose wrapper loses something.

use std::ffi::c_char;

/// Each is `None` where the context lacks it. WebGL has none.
#[derive(Default)]
pub(in crate::gl) struct Functions {
    pub get_integers_indexed: Option<unsafe extern "system" fn(name: u32, index: u32, integers: *mut i32)>,
    pub get_pipeline_integer: Option<unsafe extern "system" fn(pipeline: u32, name: u32, integer: *mut i32)>,
    pub get_query_integer: Option<unsafe extern "system" fn(target: u32, name: u32, integer: *mut i32)>,
    pub get_texture_integer: Option<unsafe extern "system" fn(texture: u32, name: u32, integer: *mut i32)>,
    pub is_enabled_indexed: Option<unsafe extern "system" fn(capability: u32, index: u32) -> u8>,
    pub point_size: Option<unsafe extern "system" fn(size: f32)>,
    pub polygon_offset_clamp: Option<unsafe extern "system" fn(factor: f32, units: f32, clamp: f32)>,
    pub primitive_restart_index: Option<unsafe extern "system" fn(index: u32)>,
    pub subroutines: Option<SubroutineFunctions>,
    /// glow frees the names before the link, and NVIDIA on Windows reads them then.
    pub transform_feedback_varyings:
        Option<unsafe extern "system" fn(program: u32, count: i32, names: *const *const c_char, mode: u32)>,
    /// glow drops the result.
    pub unmap_buffer: Option<unsafe extern "system" fn(target: u32) -> u8>,
}

pub(in crate::gl) struct SubroutineFunctions {
    pub get_stage_integer: unsafe extern "system" fn(program: u32, stage: u32, name: u32, integer: *mut i32),
    pub get_choice: unsafe extern "system" fn(stage: u32, location: i32, index: *mut u32),
    pub set_choices: unsafe extern "system" fn(stage: u32, count: i32, indices: *const u32),
}

//! `glUseProgram` resets the subroutines that the host has chosen, so they are saved with its program.

use crate::gl::context::Gl;
use crate::gl::platform::functions::SubroutineFunctions;
use glow::HasContext;

/// Each shader stage, with the version of GL that has it.
const STAGES: [(u32, (u32, u32)); 6] = [
    (glow::VERTEX_SHADER, (3, 3)),
    (glow::GEOMETRY_SHADER, (3, 3)),
    (glow::FRAGMENT_SHADER, (3, 3)),
    (glow::TESS_CONTROL_SHADER, (4, 0)),
    (glow::TESS_EVALUATION_SHADER, (4, 0)),
    (glow::COMPUTE_SHADER, (4, 3)),
];

/// The choices of one stage.
pub(super) struct Subroutines {
    stage: u32,
    /// A subroutine for each uniform location.
    indices: Vec<u32>,
}

impl Gl {
    /// The choices of the stages that have any. `program` is the one in use, or 0.
    pub(super) fn read_subroutines(&self, program: u32) -> Vec<Subroutines> {
        let Some(functions) = &self.functions.subroutines else { return Vec::new() };
        let mut pipeline = 0;
        if program == 0 && self.functions.get_pipeline_integer.is_some() {
            // SAFETY: this parameter has a single value.
            pipeline = unsafe { self.raw.get_parameter_i32(glow::PROGRAM_PIPELINE_BINDING) } as u32;
        }

        let stages = STAGES.iter().filter(|(_, version)| self.capabilities.version >= *version);
        let read = |&(stage, _): &(u32, _)| {
            let program = if pipeline == 0 { program } else { self.program_of_stage(pipeline, stage) };
            read_stage(functions, program, stage)
        };
        stages.filter_map(read).collect()
    }

    /// The program whose choices these are must be in use again.
    pub(super) fn write_subroutines(&self, saved: &[Subroutines]) {
        let Some(functions) = &self.functions.subroutines else { return };
        for Subroutines { stage, indices } in saved {
            // SAFETY: the count is the slice's own.
            unsafe { (functions.set_choices)(*stage, indices.len() as i32, indices.as_ptr()) };
        }
    }

    fn program_of_stage(&self, pipeline: u32, stage: u32) -> u32 {
        let mut program = 0;
        if let Some(get_integer) = self.functions.get_pipeline_integer {
            // SAFETY: a stage has one program.
            unsafe { get_integer(pipeline, stage, &mut program) };
        }
        program as u32
    }
}

fn read_stage(functions: &SubroutineFunctions, program: u32, stage: u32) -> Option<Subroutines> {
    let count = |parameter: u32| {
        let mut count = 0;
        // SAFETY: both parameters below have a single value.
        unsafe { (functions.get_stage_integer)(program, stage, parameter, &mut count) };
        count
    };
    // Mesa takes it for an error to ask for the locations of a stage that the program lacks.
    if program == 0 || count(glow::ACTIVE_SUBROUTINE_UNIFORMS) == 0 {
        return None;
    }

    let choice_at = |location: i32| {
        let mut index = 0;
        // SAFETY: a location has one subroutine.
        unsafe { (functions.get_choice)(stage, location, &mut index) };
        index
    };
    Some(Subroutines {
        stage,
        indices: (0..count(glow::ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS)).map(choice_at).collect(),
    })
}

//! The GL objects that outlive a frame.

use super::geometry::Geometry;
use super::lifetime::is_gone;
use super::shadow_maps::ShadowMaps;
use super::textures::Textures;
use crate::gl::Gl;
use crate::render::config::{BoneStorage, Config};
use crate::render::far::tables::AnimationTables;
use crate::render::programs::linked::{LinkedProgram, Programs};
use crate::render::programs::uniforms::bone_capacity;

pub(crate) struct Resources {
    pub geometry: Geometry,
    pub textures: Textures,
    pub programs: Programs,
    pub tables: AnimationTables,
    pub shadows: ShadowMaps,
}

impl Resources {
    pub fn new(gl: &Gl, config: &Config) -> Self {
        let uniform_bones = (config.bones == BoneStorage::Uniform).then(|| bone_capacity(gl));
        Self {
            geometry: Geometry::new(uniform_bones, config.normals),
            textures: Textures::default(),
            programs: Programs::new(uniform_bones),
            tables: AnimationTables::new(gl, config.animation_table_bytes),
            shadows: ShadowMaps::default(),
        }
    }

    /// Frees what belongs to models, images and shaders that the host has dropped.
    pub fn begin_frame(&mut self, gl: &Gl) {
        self.geometry.release(gl, is_gone);
        self.textures.release(gl, is_gone);
        self.programs.release(gl, LinkedProgram::is_orphaned);
        self.tables.begin_frame(gl);
    }

    pub fn destroy(mut self, gl: &Gl) {
        self.geometry.release(gl, |_| true);
        self.textures.destroy(gl);
        self.programs.release(gl, |_| true);
        self.tables.release(gl, |_| true);
        self.shadows.release(gl);
    }
}

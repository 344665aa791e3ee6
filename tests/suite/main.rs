//! The tests, by behaviour. They share one binary so that they link once.

#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "one without a comment is a GL call on the current context of a `Gpu`"
)]

mod support;

mod animated_materials;
mod bad_input;
mod batches;
mod between_steps;
mod bone_paths;
mod bought_rigs;
mod browser;
mod bvh;
mod channels;
mod clip_storage;
mod clips;
mod constraints;
mod culling;
mod deformation;
mod derived_clips;
mod driver_costs;
mod dual_quaternions;
mod editors;
mod effects;
mod es;
mod expressions;
mod faces;
mod far_characters;
mod fbx;
mod frames;
mod fuzzing;
mod garments;
mod gltf;
mod gltf_damage;
mod gltf_extensions;
mod hero_poses;
mod host_shading;
mod host_state;
mod image_files;
mod ktx2;
mod legacy_drivers;
mod levels_of_detail;
mod lifetime;
mod light;
mod load_limits;
mod long_runs;
mod material_shaders;
mod materials;
mod model_changes;
mod motion;
mod obj;
mod one_shots;
mod overlays;
mod passes;
mod planting;
mod playback;
mod posing;
mod preprocessor;
mod procedural;
mod random_operations;
mod retargeting;
mod root_motion;
mod saves;
mod servers;
mod shadows;
mod skin_cache;
mod springs;
mod steady_frames;
mod strict_drivers;
mod toon;
mod tracking;
mod upload;
mod vrm;
mod x3d;

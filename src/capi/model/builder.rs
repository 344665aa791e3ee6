//! The C calls that build a model from the host's own data. All of it is copied.

use super::clip::RiglTrack;
use super::load::RiglLoadOptions;
use super::material::RiglMaterial;
use super::mesh::{RiglMesh, joint_at};
use crate::anim::ClipBuilder;
use crate::capi::support::boundary::{bool_call, handle_call, index_call};
use crate::capi::support::growable::{read_options, read_struct};
use crate::capi::support::model_object::model_call;
use crate::capi::support::pointers::{RiglString, read_optional_slice, read_slice};
use crate::capi::support::registry::{Object, RiglHandle, find, lock, register, unregister};
use crate::capi::support::transform::{RiglTransform, read_transform};
use crate::error::{At, Result};
use crate::handle::{JointId, MaterialId, PartId};
use crate::model::{Material, ModelBuilder, SkinId};
use glam::Mat4;
use std::sync::Mutex;

#[derive(Default)]
struct BuilderState {
    builder: ModelBuilder,
    /// C knows a skin by its place here.
    skins: Vec<SkinId>,
}

impl Object for Mutex<BuilderState> {
    const NOUN: &'static str = "a model builder";
}

fn with_builder<T>(handle: RiglHandle, action: impl FnOnce(&mut BuilderState) -> Result<T>) -> Result<T> {
    let state = find::<Mutex<BuilderState>>(handle)?;
    action(&mut lock(&state))
}

/// An empty builder. `options` may be null, and its root and its limits are not used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_builder_new(options: *const RiglLoadOptions) -> RiglHandle {
    handle_call(|| {
        // SAFETY: the header's rule for structs.
        let options = unsafe { read_options(options) }?.to_options()?;
        let builder = ModelBuilder::with_options(options.build);
        Ok(register(Mutex::new(BuilderState { builder, skins: Vec::new() })))
    })
}

/// Adds a joint under an earlier one, or under none for a `parent` of -1, and returns its index.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_builder_add_joint(
    builder: RiglHandle,
    name: RiglString,
    parent: isize,
    rest: Option<&RiglTransform>,
) -> isize {
    index_call(|| {
        let rest = read_transform(rest)?;
        with_builder(builder, |state| state.builder.add_joint(name.read()?, joint_at(parent), rest))
            .map(JointId::index)
    })
}

/// Adds a skin of `count` joints, and returns its index. `inverse_binds` has a matrix for each, or is null for meshes that
/// are modelled around the rest pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_builder_add_skin(
    builder: RiglHandle,
    joints: *const u32,
    inverse_binds: *const f32,
    count: usize,
) -> isize {
    let add_skin = |state: &mut BuilderState| {
        // SAFETY: the header's rule for arrays.
        let (joints, matrices) =
            unsafe { (read_slice(joints, count)?, read_optional_slice(inverse_binds.cast(), count)?) };
        let joints = joints.iter().copied().map(JointId);
        let skin = if matrices.is_empty() {
            state.builder.add_skin(&Vec::from_iter(joints))?
        } else {
            let bound: Vec<(JointId, Mat4)> =
                joints.zip(matrices.iter().map(Mat4::from_cols_array)).collect();
            state.builder.add_skin_with_inverse_binds(&bound)?
        };
        state.skins.push(skin);
        Ok(state.skins.len() - 1)
    };
    index_call(|| with_builder(builder, add_skin))
}

/// Adds a blend shape, and returns its index.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_builder_add_morph(
    builder: RiglHandle,
    name: RiglString,
    rest_weight: f32,
) -> isize {
    index_call(|| {
        with_builder(builder, |state| Ok(state.builder.add_morph(name.read()?, rest_weight)?.index()))
    })
}

/// Adds a named group of meshes, and returns its index.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_builder_add_part(builder: RiglHandle, name: RiglString) -> isize {
    index_call(|| with_builder(builder, |state| Ok(state.builder.add_part(name.read()?).index())))
}

/// Adds a material, or the default one for null, and returns its index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_builder_add_material(
    builder: RiglHandle,
    name: RiglString,
    material: *const RiglMaterial,
) -> isize {
    index_call(|| {
        // SAFETY: the header's rule for structs.
        let material = unsafe { read_options(material) }?.laid_over(Material::default())?;
        with_builder(builder, |state| state.builder.add_material(name.read()?, material))
            .map(MaterialId::index)
    })
}

/// Adds a mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_builder_add_mesh(builder: RiglHandle, mesh: *const RiglMesh) -> bool {
    let add_mesh = |state: &mut BuilderState| {
        // SAFETY: the header's rule for structs.
        let described = unsafe { read_struct(mesh) }?;
        // SAFETY: the header's rule for arrays.
        let mesh = unsafe { described.to_mesh() }?;
        let binding = described.binding(&state.skins)?;
        state.builder.add_mesh(PartId(described.part), binding, MaterialId(described.material), mesh)
    };
    bool_call(|| with_builder(builder, add_mesh))
}

/// Adds a clip of `count` tracks, and returns its index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_builder_add_clip(
    builder: RiglHandle,
    name: RiglString,
    tracks: *const RiglTrack,
    count: usize,
) -> isize {
    index_call(|| {
        let mut clip = ClipBuilder::new();
        // SAFETY: the header's rule for arrays.
        let tracks = unsafe { read_slice(tracks, count) }?;
        for (index, track) in tracks.iter().enumerate() {
            // SAFETY: the header's rule for arrays.
            unsafe { track.add_to(&mut clip) }.at(format_args!("track {index}"))?;
        }
        with_builder(builder, |state| Ok(state.builder.add_clip(name.read()?, clip)?.index()))
    })
}

/// Makes the model, and destroys the builder.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_builder_build(builder: RiglHandle) -> RiglHandle {
    model_call(|| {
        let state = with_builder(builder, |state| Ok(std::mem::take(state)))?;
        unregister(builder);
        Ok(state.builder.build())
    })
}

//! The C calls that build a model from the host's own data. All of it is copied.

use super::arguments::{
    Growable, RiglString, RiglTransform, choose, default_call, read_optional_slice, read_options, read_slice,
    read_struct, read_transform, read_vectors,
};
use super::boundary::{RiglHandle, bool_call, handle_call, index_call};
use super::material::RiglMaterial;
use super::model::RiglLoadOptions;
use super::registry::{Object, find, lock, model_call, register, unregister};
use crate::anim::{ClipBuilder, Interpolation};
use crate::error::{At, Error, Result, ensure};
use crate::handle::{JointId, MaterialId, MorphId, PartId};
use crate::mesh::{Influences, Mesh, MorphTarget, Topology};
use crate::model::{Binding, Material, ModelBuilder, SkinId};
use glam::{Mat4, Quat, Vec4};
use std::ptr::null;
use std::sync::Mutex;

pub const RIGL_TOPOLOGY_TRIANGLES: u32 = 0;
pub const RIGL_TOPOLOGY_LINES: u32 = 1;
pub const RIGL_TOPOLOGY_POINTS: u32 = 2;
/// A joint's translation, with 3 floats a key.
pub const RIGL_TRACK_TRANSLATION: u32 = 0;
/// A joint's rotation, with the x, y, z and w of a quaternion for each key.
pub const RIGL_TRACK_ROTATION: u32 = 1;
/// A joint's scale, with 3 floats a key.
pub const RIGL_TRACK_SCALE: u32 = 2;
/// A blend shape's weight, with 1 float a key.
pub const RIGL_TRACK_MORPH_WEIGHT: u32 = 3;
pub const RIGL_INTERPOLATION_LINEAR: u32 = 0;
pub const RIGL_INTERPOLATION_STEP: u32 = 1;
/// Each time has three keys: the in-tangent, the value and the out-tangent.
pub const RIGL_INTERPOLATION_CUBIC: u32 = 2;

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

/// What one blend shape does to a mesh.
#[repr(C)]
pub struct RiglMorphTarget {
    /// From `rigl_model_builder_add_morph`.
    morph: u32,
    /// How many vertices move.
    count: usize,
    vertices: *const u32,
    /// An offset of 3 floats for each of them.
    positions: *const f32,
    /// Likewise, or null.
    normals: *const f32,
    /// Likewise, or null.
    tangents: *const f32,
}

/// An indexed mesh. All attributes but the positions may be null.
#[repr(C)]
pub struct RiglMesh {
    size: usize,
    /// From `rigl_model_builder_add_part`.
    pub(super) part: u32,
    /// From `rigl_model_builder_add_material`.
    pub(super) material: u32,
    /// The skin that moves it, or -1, the default, for none.
    skin: isize,
    /// Without a skin, the joint in whose space it is, or -1, the default, for model space.
    joint: isize,
    /// A `RIGL_TOPOLOGY_` constant.
    topology: u32,
    vertex_count: usize,
    /// 3 floats a vertex.
    positions: *const f32,
    /// 3 floats a vertex. Without them the mesh is shaded flat.
    normals: *const f32,
    /// 4 floats a vertex.
    tangents: *const f32,
    /// 2 floats a vertex, with the origin at an image's top left.
    uvs: *const f32,
    /// 4 floats a vertex, in linear RGBA.
    colors: *const f32,
    /// How many of `bones` and of `weights` each vertex of a skinned mesh has; 4 by default.
    influences_per_vertex: usize,
    /// Places in the skin's list of joints.
    bones: *const u32,
    weights: *const f32,
    index_count: usize,
    indices: *const u32,
    morph_count: usize,
    morphs: *const RiglMorphTarget,
}

impl Default for RiglMesh {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            part: 0,
            material: 0,
            skin: -1,
            joint: -1,
            topology: RIGL_TOPOLOGY_TRIANGLES,
            vertex_count: 0,
            positions: null(),
            normals: null(),
            tangents: null(),
            uvs: null(),
            colors: null(),
            influences_per_vertex: 4,
            bones: null(),
            weights: null(),
            index_count: 0,
            indices: null(),
            morph_count: 0,
            morphs: null(),
        }
    }
}

impl Growable for RiglMesh {
    const SET_UP_BY: &'static str = "rigl_mesh_default";
}

/// A joint by its index, which the builder checks. It is `None` for a negative one.
fn joint_at(index: isize) -> Option<JointId> {
    (index >= 0).then(|| JointId(index.try_into().unwrap_or(u32::MAX)))
}

impl RiglMesh {
    pub(super) fn binding(&self, skins: &[SkinId]) -> Result<Binding> {
        let Ok(index) = usize::try_from(self.skin) else {
            return Ok(joint_at(self.joint).map_or(Binding::Static, Binding::Joint));
        };
        let skin =
            skins.get(index).ok_or_else(|| Error::invalid(format_args!("there is no skin {index}")))?;
        Ok(Binding::Skin(*skin))
    }

    /// # Safety
    /// The arrays have the lengths that the struct states.
    pub(super) unsafe fn to_mesh(&self) -> Result<Mesh> {
        let topologies = [
            (RIGL_TOPOLOGY_TRIANGLES, Topology::Triangles),
            (RIGL_TOPOLOGY_LINES, Topology::Lines),
            (RIGL_TOPOLOGY_POINTS, Topology::Points),
        ];
        let count = self.vertex_count;
        ensure!(count == 0 || !self.positions.is_null(), "the mesh's positions are null");

        // SAFETY: this function's contract.
        unsafe {
            let indices = read_slice(self.indices, self.index_count)?.to_vec();
            let mut mesh = Mesh::new(read_vectors(self.positions, count)?, indices);
            mesh.topology = choose(self.topology, "RIGL_TOPOLOGY_", &topologies)?;
            mesh.normals = read_vectors(self.normals, count)?;
            mesh.tangents = read_vectors(self.tangents, count)?;
            mesh.uvs[0] = read_vectors(self.uvs, count)?;
            mesh.colors = read_vectors(self.colors, count)?;
            if self.skin >= 0 {
                mesh.influences = self.influences()?;
            }
            for target in read_slice(self.morphs, self.morph_count)? {
                mesh.morphs.push(target.to_target()?);
            }
            Ok(mesh)
        }
    }

    /// # Safety
    /// As for `to_mesh`.
    unsafe fn influences(&self) -> Result<Influences> {
        let each = self.influences_per_vertex;
        ensure!(each > 0, "a skinned mesh needs at least one influence for each vertex");
        let count = self.vertex_count.saturating_mul(each);
        // SAFETY: this function's contract.
        let (bones, weights) = unsafe { (read_slice(self.bones, count)?, read_slice(self.weights, count)?) };

        let mut influences = Influences::default();
        for (bones, weights) in bones.chunks(each).zip(weights.chunks(each)) {
            influences.push(bones.iter().copied().zip(weights.iter().copied()));
        }
        Ok(influences)
    }
}

impl RiglMorphTarget {
    /// # Safety
    /// The arrays have the lengths that the struct states.
    unsafe fn to_target(&self) -> Result<MorphTarget> {
        let mut target = MorphTarget::new(MorphId(self.morph), []);
        // SAFETY: this function's contract.
        unsafe {
            target.vertices = read_slice(self.vertices, self.count)?.to_vec();
            target.positions = read_vectors(self.positions, self.count)?;
            target.normals = read_vectors(self.normals, self.count)?;
            target.tangents = read_vectors(self.tangents, self.count)?;
        }
        Ok(target)
    }
}

/// Sets a mesh to its defaults, with no vertices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_mesh_default(mesh: *mut RiglMesh, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(mesh, size) }
}

/// The keys of one property in a clip.
#[repr(C)]
pub struct RiglTrack {
    /// A `RIGL_TRACK_` constant.
    property: u32,
    /// The index of the joint or the blend shape.
    target: u32,
    /// A `RIGL_INTERPOLATION_` constant.
    interpolation: u32,
    /// How many times there are.
    count: usize,
    times: *const f32,
    keys: *const f32,
}

impl RiglTrack {
    /// # Safety
    /// The arrays have the lengths that the struct states.
    pub(super) unsafe fn add_to(&self, clip: &mut ClipBuilder) -> Result<()> {
        let interpolations = [
            (RIGL_INTERPOLATION_LINEAR, Interpolation::Linear),
            (RIGL_INTERPOLATION_STEP, Interpolation::Step),
            (RIGL_INTERPOLATION_CUBIC, Interpolation::Cubic),
        ];
        let interpolation = choose(self.interpolation, "RIGL_INTERPOLATION_", &interpolations)?;
        let key_count = self.count.saturating_mul(if interpolation == Interpolation::Cubic { 3 } else { 1 });
        let joint = JointId(self.target);

        // SAFETY: this function's contract.
        unsafe {
            let times = read_slice(self.times, self.count)?;
            match self.property {
                RIGL_TRACK_TRANSLATION => {
                    clip.add_translation(joint, interpolation, times, &read_vectors(self.keys, key_count)?)
                }
                RIGL_TRACK_SCALE => {
                    clip.add_scale(joint, interpolation, times, &read_vectors(self.keys, key_count)?)
                }
                RIGL_TRACK_ROTATION => {
                    let keys: Vec<Vec4> = read_vectors(self.keys, key_count)?;
                    let rotations: Vec<Quat> = keys.into_iter().map(Quat::from_vec4).collect();
                    clip.add_rotation(joint, interpolation, times, &rotations)
                }
                RIGL_TRACK_MORPH_WEIGHT => clip.add_morph_weight(
                    MorphId(self.target),
                    interpolation,
                    times,
                    read_slice(self.keys, key_count)?,
                ),
                other => {
                    return Err(Error::invalid(format_args!("{other} is none of the RIGL_TRACK_ constants")));
                }
            };
        }
        Ok(())
    }
}

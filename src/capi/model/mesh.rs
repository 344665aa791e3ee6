//! A mesh, as C describes it.

use crate::capi::support::constants::choose;
use crate::capi::support::growable::{Growable, default_call};
use crate::capi::support::pointers::{read_slice, read_vectors};
use crate::error::{Error, Result, ensure};
use crate::handle::{JointId, MorphId};
use crate::mesh::{Influences, Mesh, MorphTarget, Topology};
use crate::model::{Binding, SkinId};
use std::ptr::null;

pub const RIGL_TOPOLOGY_TRIANGLES: u32 = 0;
pub const RIGL_TOPOLOGY_LINES: u32 = 1;
pub const RIGL_TOPOLOGY_POINTS: u32 = 2;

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
pub(super) fn joint_at(index: isize) -> Option<JointId> {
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

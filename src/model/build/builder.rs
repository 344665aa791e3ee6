//! Makes a model from joints, meshes, materials and clips. The importers use it too.

use super::batching::finish;
use crate::anim::{ClipBuilder, Transform};
use crate::bounds::Bone;
use crate::error::{At, Result, Warning, WarningKind, ensure};
use crate::handle::{ClipId, JointId, MaterialId, MorphId, PartId};
use crate::mesh::{Mesh, Piece, Selector, Surface, VertexFormat};
use crate::model::asset::{Asset, Part};
use crate::model::material::Material;
use crate::model::prepared::Model;
use glam::{Affine3A, Mat4, Vec3};
use std::sync::Arc;

/// A skin of a [`ModelBuilder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SkinId(pub(crate) usize);

/// What moves a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binding {
    /// Nothing: its vertices are in model space.
    Static,
    /// One joint, in whose space its vertices are.
    Joint(JointId),
    /// A skin, through the mesh's [`Influences`](crate::Influences).
    Skin(SkinId),
}

/// How meshes become batches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The precision of vertices on the GPU.
    pub vertex_format: VertexFormat,
    /// Whether triangles are drawn as strips, which take fewer indices. Off by default.
    pub strips: bool,
    /// Whether materials that differ only in a same-sized base-colour image share a batch, through a
    /// texture array. Off by default.
    pub texture_arrays: bool,
    /// Whether levels of detail are generated. On by default; they take most of the building time.
    pub levels_of_detail: bool,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            vertex_format: VertexFormat::default(),
            strips: false,
            texture_arrays: false,
            levels_of_detail: true,
        }
    }
}

/// Collects the contents of a [`Model`]. Names may repeat or be empty.
#[derive(Default)]
pub struct ModelBuilder {
    pub(crate) options: BuildOptions,
    pub(crate) asset: Asset,
    /// Each joint at rest, in model space.
    rest_joints: Vec<Affine3A>,
    pub(crate) skins: Vec<Vec<Bone>>,
    pub(crate) pieces: Vec<(Binding, Piece)>,
    /// Materials made for polygons with their own texture, by the image's address.
    pub(crate) retextured: foldhash::HashMap<(MaterialId, usize), MaterialId>,
}

impl ModelBuilder {
    /// An empty builder with the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty builder.
    pub fn with_options(options: BuildOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Adds a joint, with its rest transform relative to `parent`.
    pub fn add_joint(&mut self, name: &str, parent: Option<JointId>, rest: Transform) -> Result<JointId> {
        let skeleton = &mut self.asset.skeleton;
        parent.map(|parent| skeleton.joints.find(parent)).transpose()?;
        let rest = rest.checked().at(format_args!("joint {name:?}"))?;
        let in_model =
            parent.map_or(Affine3A::IDENTITY, |parent| self.rest_joints[parent.index()]) * rest.to_affine();
        ensure!(
            in_model.is_finite(),
            "joint {name:?} and its ancestors scale or move beyond what a float holds"
        );
        self.rest_joints.push(in_model);
        Ok(skeleton.add_joint(name, parent, rest))
    }

    /// Adds a skin for meshes that are modelled in model space around the rest pose.
    pub fn add_skin(&mut self, joints: &[JointId]) -> Result<SkinId> {
        let rest = |joint| Ok(self.rest_joints[self.asset.skeleton.joints.find(joint)?.index()]);
        let bind = |&joint: &JointId| rest(joint).map(|rest| (joint, rest.inverse().into()));
        self.add_skin_with_inverse_binds(&joints.iter().map(bind).collect::<Result<Vec<_>>>()?)
    }

    /// Adds a skin whose joints each come with an inverse bind matrix.
    pub fn add_skin_with_inverse_binds(&mut self, joints: &[(JointId, Mat4)]) -> Result<SkinId> {
        let bone = |(index, &(joint, inverse_bind)): (usize, &(JointId, Mat4))| {
            ensure!(inverse_bind.is_finite(), "inverse bind matrix {index} is not finite");
            Ok(Bone {
                joint: self.asset.skeleton.joints.find(joint)?,
                inverse_bind: Affine3A::from_mat4(inverse_bind),
            })
        };
        let bones = joints.iter().enumerate().map(bone).collect::<Result<_>>()?;
        self.skins.push(bones);
        Ok(SkinId(self.skins.len() - 1))
    }

    /// Adds a blend shape, which any number of meshes may have a [`MorphTarget`](crate::MorphTarget) for.
    pub fn add_morph(&mut self, name: &str, rest_weight: f32) -> Result<MorphId> {
        ensure!(rest_weight.is_finite(), "the rest weight of blend shape {name:?} is not finite");
        Ok(self.asset.skeleton.add_morph(name, rest_weight))
    }

    /// Adds a material.
    pub fn add_material(&mut self, name: &str, material: Material) -> Result<MaterialId> {
        material.validate().at(format_args!("material {name:?}"))?;
        self.asset.materials.push(material);
        Ok(self.asset.material_names.push(name))
    }

    /// Adds a part: a name for some meshes.
    pub fn add_part(&mut self, name: &str) -> PartId {
        self.asset.parts.push(Arc::new(Part::default()));
        self.asset.part_names.push(name)
    }

    /// Adds a mesh to a part, welding its identical vertices. A part numbers its source vertices and
    /// polygons on from one mesh to the next.
    pub fn add_mesh(
        &mut self,
        part: PartId,
        binding: Binding,
        material: MaterialId,
        mut mesh: Mesh,
    ) -> Result<()> {
        let surface =
            Surface { material, topology: mesh.topology, indices: std::mem::take(&mut mesh.indices) };
        self.add_surfaces(part, &[binding], mesh, &[surface], &mut |_, _| Ok(()))
    }

    /// Adds surfaces that share their vertices, once for each binding. `charge` sees each copy before it is
    /// made.
    pub(crate) fn add_surfaces(
        &mut self,
        part: PartId,
        bindings: &[Binding],
        mut mesh: Mesh,
        surfaces: &[Surface],
        charge: &mut dyn FnMut(&Selector, &Surface) -> Result<()>,
    ) -> Result<()> {
        let Some(&first_binding) = bindings.first() else { return Ok(()) };
        for surface in surfaces {
            self.asset.material_names.find(surface.material)?;
            surface.topology.validate(&surface.indices, mesh.positions.len())?;
        }
        self.prepare(part, first_binding, &mut mesh)?;
        let (twins, mut selector) = (mesh.twins(), Selector::new(&mesh));
        let face_count = |surface: &Surface| surface.indices.len() / surface.topology.corners();
        let (first_vertex, mut first_face) = self.number(
            part,
            &mesh.positions,
            &twins,
            [
                surfaces.iter().map(face_count).sum(),
                surfaces.iter().map(|surface| surface.indices.len()).sum(),
            ],
        );
        for surface in surfaces {
            bindings.iter().try_for_each(|_| charge(&selector, surface))?;
            let (mesh, used) = selector.select(
                surface.indices.iter().map(|&index| twins[index as usize]).collect(),
                surface.topology,
            );
            let (sources, faces) =
                (used.iter().map(|vertex| first_vertex + vertex), (first_face..).take(face_count(surface)));
            first_face += face_count(surface) as u32;
            let piece = Piece::new(part, surface.material, mesh, sources.collect(), faces.collect());
            self.add_piece(bindings, piece);
        }
        Ok(())
    }

    /// Adds a clip.
    pub fn add_clip(&mut self, name: &str, clip: ClipBuilder) -> Result<ClipId> {
        self.asset.clips.push(Arc::new(clip.bake(&self.asset.skeleton)?));
        Ok(self.asset.clip_names.push(name))
    }

    /// Merges the meshes into batches.
    pub fn build(self) -> Model {
        Model::new(finish(self)).with_clips_prepared()
    }

    pub(crate) fn set_file_numbers(&mut self, part: PartId, numbers: Vec<u32>) {
        Arc::make_mut(&mut self.asset.parts[part.index()]).file_numbers = numbers;
    }

    pub(crate) fn warn(&mut self, kind: WarningKind, message: impl std::fmt::Display) {
        self.asset.warnings.push(Warning::new(kind, message));
    }

    /// Checks a mesh, and normalises its weights.
    pub(crate) fn prepare(&mut self, part: PartId, binding: Binding, mesh: &mut Mesh) -> Result<()> {
        let name = self.asset.part_names.name(part)?;
        mesh.validate()?;
        for target in &mesh.morphs {
            self.asset.skeleton.morphs.find(target.morph)?;
        }
        let influences = std::mem::take(&mut mesh.influences);
        if let Binding::Joint(joint) = binding {
            self.asset.skeleton.joints.find(joint)?;
        }
        if let Binding::Skin(skin) = binding {
            ensure!(skin.0 < self.skins.len(), "the skin belongs to another builder");
            let corrected;
            (mesh.influences, corrected) =
                influences.normalized(mesh.positions.len(), self.skins[skin.0].len())?;
            if corrected > 0 {
                let message = format!("part {name:?}: the weights of {corrected} vertices did not sum to 1");
                self.warn(WarningKind::Weights, message);
            }
        }
        Ok(())
    }

    /// Counts source vertices and polygons into a part, and returns the first number of each.
    pub(crate) fn number(
        &mut self,
        part: PartId,
        positions: &[Vec3],
        twins: &[u32],
        [faces, corners]: [usize; 2],
    ) -> (u32, u32) {
        let part = Arc::make_mut(&mut self.asset.parts[part.index()]);
        let first = (part.twins.len() as u32, part.face_count);
        part.twins.extend(twins.iter().map(|twin| first.0 + twin));
        part.face_count += faces as u32;
        part.positions.extend(positions);
        part.corners += corners;
        first
    }

    pub(crate) fn add_piece(&mut self, bindings: &[Binding], mut piece: Piece) {
        if piece.mesh.indices.is_empty() {
            return;
        }
        piece.mesh.repair_normals();
        if let Some(map) = &self.asset.materials[piece.material.index()].normal_map {
            piece.generate_tangents(map.uv_set);
        }
        piece.order_for_cache();
        self.pieces.extend(bindings.iter().copied().zip(std::iter::repeat_n(piece, bindings.len())));
    }
}

//! The scenes and the synthetic model that the rows measure.

use crate::common::camera::Orbit;
use anyhow::{Context, Result};
use rigl::glam::{Mat4, Vec3, vec3};
use rigl::{
    Binding, BuildOptions, Image, InstanceId, Material, MaterialId, Model, ModelBuilder, MorphTarget, Pass,
    PolygonMesh, PolygonStyle, Scene, View,
};

/// From one instance's start to the next one's, in seconds.
pub const STAGGER: f32 = 0.37;

/// A pass that draws no material, so that all instances are posed and uploaded, and the driver has nothing to do.
pub fn empty_pass() -> Pass {
    let mut pass = Pass::opaque();
    pass.set_material_tags(0);
    pass
}

/// Instances at different times of their first clip, and a view of them all.
pub struct Grid {
    pub scene: Scene,
    pub view: View,
}

impl Grid {
    pub fn new(model: &Model, count: u32) -> Result<Self> {
        Self::with_hidden(model, count, 0)
    }

    /// Spawns `hidden_copies` more instances, out of sight, after each of the `count` in view.
    pub fn with_hidden(model: &Model, count: u32, hidden_copies: u32) -> Result<Self> {
        /// From one copy of the grid to the next, in sides of the grid.
        const COPY_DISTANCE: u32 = 9;

        let side = count.isqrt() + 1;
        let spacing = model.bounds().diagonal();

        let mut scene = Scene::new();
        for index in 0..count {
            for copy in 0..=hidden_copies {
                let column = index % side;
                let row = index / side + COPY_DISTANCE * side * copy;
                let position = vec3(column as f32, 0.0, row as f32) * spacing;

                let id = scene.spawn(model, Mat4::from_translation(position));
                if !model.clips().is_empty() {
                    scene.instance_mut(id)?.play(0)?.seek(index as f32 * STAGGER);
                }
            }
        }

        let middle = vec3(0.5, 0.0, 0.5) * side as f32 * spacing;
        let eye = middle + vec3(0.0, 1.6, 2.2) * middle.x;
        Ok(Self { scene, view: Orbit::new(eye, middle).view(16.0 / 9.0) })
    }

    pub fn first_instance(&self) -> Result<InstanceId> {
        let instance = self.scene.instances().next().context("no instance")?;
        Ok(instance.id())
    }
}

/// Describes a wavy square of quads.
#[derive(Clone, Copy)]
pub struct Sheet {
    /// The quads along an edge.
    pub side: u32,
    /// Each moves a fifth of the vertices.
    pub blend_shapes: u32,
    /// The weight of each.
    pub shape_weight: f32,
    /// Each covers a stripe.
    pub textures: u32,
    pub texture_arrays: bool,
    /// They differ only in their colours, and each covers a stripe.
    pub materials: u32,
}

impl Sheet {
    /// One material, one texture and no blend shapes.
    pub fn plain(side: u32) -> Self {
        Self { side, blend_shapes: 0, shape_weight: 0.02, textures: 1, texture_arrays: false, materials: 1 }
    }

    pub fn build(self) -> Result<Model> {
        let mut options = BuildOptions::default();
        options.texture_arrays = self.texture_arrays;
        options.levels_of_detail = false;
        let mut builder = ModelBuilder::with_options(options);

        let mut mesh = self.quads();
        self.add_blend_shapes(&mut builder, &mut mesh)?;

        let part = builder.add_part("");
        let mut materials = Vec::new();
        for index in 0..self.materials {
            let mut material = Material::default();
            material.base_color.x = 1.0 - index as f32 / self.materials as f32;
            materials.push(builder.add_material("", material)?);
        }
        let styles = self.styles(&materials)?;
        builder.add_polygons(part, Binding::Static, &styles, mesh)?;
        Ok(builder.build())
    }

    fn quads(self) -> PolygonMesh {
        const SMOOTHING_GROUP: u32 = 1;

        let stride = self.side + 1;
        let position =
            |vertex: u32| vec3((vertex % stride) as f32, (vertex / stride) as f32, (vertex as f32).sin());
        let mut mesh = PolygonMesh::new((0..stride * stride).map(position).collect());

        for row in 0..self.side {
            for column in 0..self.side {
                let corner = row * stride + column;
                mesh.add_polygon(
                    &[corner, corner + 1, corner + stride + 1, corner + stride],
                    SMOOTHING_GROUP,
                );
            }
        }
        mesh
    }

    fn add_blend_shapes(self, builder: &mut ModelBuilder, mesh: &mut PolygonMesh) -> Result<()> {
        const VERTEX_STEP: u32 = 5;

        let vertex_count = mesh.positions.len() as u32;
        for shape in 0..self.blend_shapes {
            let morph = builder.add_morph("", self.shape_weight)?;
            let moved = (shape % VERTEX_STEP..vertex_count).step_by(VERTEX_STEP as usize);
            mesh.morphs.push(MorphTarget::new(morph, moved.map(|vertex| (vertex, Vec3::Z))));
        }
        Ok(())
    }

    /// The material and the texture of each quad.
    fn styles(self, materials: &[MaterialId]) -> Result<Vec<PolygonStyle>> {
        const TEXTURE_SIDE: u32 = 16;
        const TEXTURE_BYTES: usize = (4 * TEXTURE_SIDE * TEXTURE_SIDE) as usize;

        let mut images = Vec::new();
        for _ in 0..self.textures {
            images.push(Image::from_rgba(TEXTURE_SIDE, TEXTURE_SIDE, vec![u8::MAX; TEXTURE_BYTES])?);
        }

        let style = |quad: u32| {
            let row = quad / self.side;
            let stripe = |count: u32| (row * count / self.side) as usize;
            PolygonStyle::from((materials[stripe(self.materials)], images[stripe(self.textures)].clone()))
        };
        Ok((0..self.side * self.side).map(style).collect())
    }
}

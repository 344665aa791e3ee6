//! The grid of lines under the model.

use rigl::glam::{Mat4, Vec3, vec3, vec4};
use rigl::{Aabb, Binding, Material, Mesh, Model, ModelBuilder, Result, Scene, Topology};

/// How far the grid reaches from its middle, in diagonals of the model's box.
const REACH: f32 = 1.5;
const LINES_PER_MAJOR_LINE: i32 = 10;
const MAJOR_SHADE: f32 = 0.16;
const MINOR_SHADE: f32 = 0.06;

pub struct Ground {
    /// The grid has a scene of its own, so that overlays leave it out.
    pub scene: Scene,
    /// From one line to the next, in the model's units: a power of ten.
    pub spacing: f32,
}

impl Ground {
    /// A grid that suits the size of `bounds`, or none if it has no size.
    pub fn under(bounds: Aabb) -> Result<Self> {
        let mut scene = Scene::new();
        let exponent = (f64::from(bounds.diagonal()) / 2.0).log10().floor();
        let spacing = 10f64.powf(exponent) as f32;
        if !spacing.is_normal() {
            return Ok(Self { scene, spacing: 1.0 });
        }

        let model = grid_model((REACH * bounds.diagonal() / spacing) as i32)?;
        let nearest_crossing = (bounds.center() / spacing).round() * spacing;
        let middle = nearest_crossing.with_y(bounds.min.y);
        scene.spawn(&model, Mat4::from_translation(middle) * Mat4::from_scale(Vec3::splat(spacing)));
        Ok(Self { scene, spacing })
    }
}

/// Lines one unit apart, from `-reach` to `reach` along x and z.
fn grid_model(reach: i32) -> Result<Model> {
    let end = reach as f32;
    let mut mesh = Mesh::default();
    for line in -reach..=reach {
        let offset = line as f32;
        mesh.positions.extend([vec3(offset, 0.0, -end), vec3(offset, 0.0, end)]);
        mesh.positions.extend([vec3(-end, 0.0, offset), vec3(end, 0.0, offset)]);

        let shade = if line % LINES_PER_MAJOR_LINE == 0 { MAJOR_SHADE } else { MINOR_SHADE };
        let bluish_grey = vec4(shade, shade * 1.1, shade * 1.3, 1.0);
        mesh.colors.resize(mesh.positions.len(), bluish_grey);
    }
    mesh.topology = Topology::Lines;
    mesh.indices = (0..mesh.positions.len() as u32).collect();

    let mut builder = ModelBuilder::new();
    let part = builder.add_part("grid");
    let material = builder.add_material("", Material::default())?;
    builder.add_mesh(part, Binding::Static, material, mesh)?;
    Ok(builder.build())
}

//! The grid of lines under the model, and the floor that catches its shadow.

use rigl::glam::{Mat4, Vec3, vec3, vec4};
use rigl::{
    Aabb, AlphaMode, Binding, Material, MaterialShader, Mesh, Model, ModelBuilder, Result, Scene,
    ShaderSource, Topology,
};

/// How far the grid reaches from its middle, in diagonals of the model's box.
const REACH: f32 = 1.5;
/// How many times as far as the grid the floor reaches, for a character that travels.
const FLOOR_REACH: f32 = 20.0;
const LINES_PER_MAJOR_LINE: i32 = 10;
const MAJOR_SHADE: f32 = 0.16;
const MINOR_SHADE: f32 = 0.06;

pub struct Ground {
    /// The ground has a scene of its own, so that overlays leave it out and it casts no shadow. The grid is opaque,
    /// and the floor is blended.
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
    add_floor(&mut builder, FLOOR_REACH * end)?;
    let part = builder.add_part("grid");
    let material = builder.add_material("", Material::default())?;
    builder.add_mesh(part, Binding::Static, material, mesh)?;
    Ok(builder.build())
}

fn add_floor(builder: &mut ModelBuilder, reach: f32) -> Result<()> {
    let mut catcher = Material::default();
    catcher.alpha_mode = AlphaMode::Blend;
    let source = ShaderSource::new("shadow_catcher.frag", include_str!("shadow_catcher.frag"));
    catcher.shader = Some(MaterialShader::new(&source)?);

    let corners = [vec3(-1.0, 0.0, -1.0), vec3(-1.0, 0.0, 1.0), vec3(1.0, 0.0, 1.0), vec3(1.0, 0.0, -1.0)];
    let mut mesh = Mesh::new(corners.map(|corner| corner * reach).to_vec(), vec![0, 1, 2, 0, 2, 3]);
    mesh.normals = vec![Vec3::Y; corners.len()];
    let part = builder.add_part("floor");
    let material = builder.add_material("floor", catcher)?;
    builder.add_mesh(part, Binding::Static, material, mesh)
}

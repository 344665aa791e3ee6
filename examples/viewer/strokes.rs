//! Lines of one width on the screen, over everything else.

use rigl::glam::{Mat4, Vec3, Vec4, vec4};
use rigl::{
    Binding, BuildOptions, DepthTest, Frame, Material, Mesh, ModelBuilder, Pass, Result, Scene, View,
};

/// As a share of the view's height.
const WIDTH: f32 = 0.004;

pub const LEFT: Vec4 = vec4(0.05, 0.4, 1.0, 1.0);
pub const RIGHT: Vec4 = vec4(1.0, 0.3, 0.0, 1.0);
pub const MIDDLE: Vec4 = vec4(1.0, 0.9, 0.1, 1.0);

/// In the world.
#[derive(Clone, Copy)]
pub struct Stroke {
    pub ends: [Vec3; 2],
    pub color: Vec4,
}

/// `view` is a perspective one.
pub fn draw(frame: &mut Frame, view: &View, strokes: &[Stroke]) -> Result<()> {
    let mut mesh = Mesh::default();
    for stroke in strokes.iter().filter(|stroke| stroke.ends.iter().all(|end| end.is_finite())) {
        let [start, end] = stroke.ends.map(|end| view.view.transform_point3(end));
        let across = start.cross(end).normalize_or_zero() * WIDTH / view.projection.y_axis.y;
        mesh.indices.extend([0, 1, 3, 0, 3, 2].map(|corner| mesh.positions.len() as u32 + corner));
        mesh.positions
            .extend([start, end].into_iter().flat_map(|end| [end - across * end.z, end + across * end.z]));
        mesh.colors.resize(mesh.positions.len(), stroke.color);
    }
    draw_on_top(frame, view, mesh)
}

/// Draws the vertex colours of a mesh that is given in the space of the view.
pub fn draw_on_top(frame: &mut Frame, view: &View, mesh: Mesh) -> Result<()> {
    if mesh.indices.is_empty() {
        return Ok(());
    }
    let (mut unlit, mut options) = (Material::default(), BuildOptions::default());
    (unlit.unlit, unlit.double_sided, options.levels_of_detail) = (true, true, false);
    let mut builder = ModelBuilder::with_options(options);
    let (part, material) = (builder.add_part(""), builder.add_material("", unlit)?);
    builder.add_mesh(part, Binding::Static, material, mesh)?;

    let (mut scene, mut pass) = (Scene::new(), Pass::opaque());
    scene.spawn(&builder.build(), Mat4::IDENTITY);
    pass.set_depth_test(DepthTest::Always).set_depth_write(false);
    frame.draw(&mut scene, &View::new(Mat4::IDENTITY, view.projection), &pass)
}

//! The ring that marks the selected joint, over everything else and at one size on screen.

use rigl::glam::{Mat4, Vec2, Vec3, Vec4, vec4};
use rigl::{Binding, DepthTest, Frame, InstanceId, Material, Mesh, ModelBuilder, Pass, Result, Scene, View};
use std::f32::consts::TAU;
use std::ops::Range;

/// The ring's radius, as a share of the view's height.
const RADIUS: f32 = 0.014;
const SEGMENTS: u32 = 32;
const DARK: Vec4 = vec4(0.0, 0.0, 0.0, 1.0);

pub struct Marker {
    scene: Scene,
    id: InstanceId,
}

impl Marker {
    pub fn new() -> Result<Self> {
        // Light and dark bands take turns, so that it shows against any colour.
        let mut mesh = Mesh::default();
        add_band(&mut mesh, 0.0..0.18, Vec4::ONE);
        add_band(&mut mesh, 0.18..0.3, DARK);
        add_band(&mut mesh, 0.6..0.7, DARK);
        add_band(&mut mesh, 0.7..0.9, Vec4::ONE);
        add_band(&mut mesh, 0.9..1.0, DARK);

        let mut unlit = Material::default();
        unlit.unlit = true;
        let mut builder = ModelBuilder::new();
        let part = builder.add_part("marker");
        let material = builder.add_material("marker", unlit)?;
        builder.add_mesh(part, Binding::Static, material, mesh)?;

        let mut scene = Scene::new();
        let id = scene.spawn(&builder.build(), Mat4::IDENTITY);
        Ok(Self { scene, id })
    }

    /// `position` is in the world, and `view` is a perspective one.
    pub fn draw(&mut self, frame: &mut Frame, view: &View, position: Vec3) -> Result<()> {
        let in_view = view.view.transform_point3(position);
        let view_height = -2.0 * in_view.z / view.projection.y_axis.y;
        let facing_the_eye =
            Mat4::from_translation(in_view) * Mat4::from_scale(Vec3::splat(RADIUS * view_height));
        self.scene.instance_mut(self.id)?.set_transform(facing_the_eye);

        let mut pass = Pass::opaque();
        pass.set_depth_test(DepthTest::Always).set_depth_write(false);
        frame.draw(&mut self.scene, &View::new(Mat4::IDENTITY, view.projection), &pass)
    }
}

fn add_band(mesh: &mut Mesh, radii: Range<f32>, color: Vec4) {
    let first = mesh.positions.len() as u32;
    for step in 0..=SEGMENTS {
        let outwards = Vec2::from_angle(TAU * step as f32 / SEGMENTS as f32).extend(0.0);
        mesh.positions.extend([outwards * radii.start, outwards * radii.end]);
    }
    for segment in 0..SEGMENTS {
        mesh.indices.extend([0, 1, 3, 0, 3, 2].map(|corner| first + 2 * segment + corner));
    }
    mesh.colors.resize(mesh.positions.len(), color);
}

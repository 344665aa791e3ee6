//! The ring that marks the selected joint, over everything else and at one size on screen.

use crate::strokes::draw_on_top;
use rigl::glam::{Vec2, Vec3, Vec4, vec4};
use rigl::{Frame, Mesh, Result, View};
use std::f32::consts::TAU;
use std::ops::Range;

/// The ring's radius, as a share of the view's height.
const RADIUS: f32 = 0.014;
const SEGMENTS: u32 = 32;
const DARK: Vec4 = vec4(0.0, 0.0, 0.0, 1.0);

/// `position` is in the world, and `view` is a perspective one.
pub fn draw(frame: &mut Frame, view: &View, position: Vec3) -> Result<()> {
    // Light and dark bands take turns, so that it shows against any colour.
    let mut mesh = Mesh::default();
    add_band(&mut mesh, 0.0..0.18, Vec4::ONE);
    add_band(&mut mesh, 0.18..0.3, DARK);
    add_band(&mut mesh, 0.6..0.7, DARK);
    add_band(&mut mesh, 0.7..0.9, Vec4::ONE);
    add_band(&mut mesh, 0.9..1.0, DARK);

    let in_view = view.view.transform_point3(position);
    let view_height = -2.0 * in_view.z / view.projection.y_axis.y;
    for point in &mut mesh.positions {
        *point = in_view + *point * RADIUS * view_height;
    }
    if in_view.is_finite() { draw_on_top(frame, view, mesh) } else { Ok(()) }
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

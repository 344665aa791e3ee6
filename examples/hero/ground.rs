//! Rolling hills that go on for ever.

use crate::common::shapes::{color, static_model};
use rigl::glam::{Mat4, Vec3, vec3};
use rigl::{InstanceId, Mesh, Result, Scene};
use std::f32::consts::TAU;

/// The hills repeat after this many metres.
const PERIOD: f32 = 12.0;
const CELL_SIZE: f32 = 0.5;
/// Cells from the middle of the ground to its edge.
const REACH: i32 = 48;
const GRASS: [u32; 2] = [0x7fb069, 0x74a35f];

pub struct Ground(InstanceId);

pub fn height_at(point: Vec3) -> f32 {
    let wave = |metres: f32| (TAU * metres / PERIOD).sin();
    0.55 * wave(point.x - 1.0) + 0.35 * wave(point.z)
}

pub fn normal_at(point: Vec3) -> Vec3 {
    const STEP: f32 = 0.05;
    let fall = |along: Vec3| height_at(point - along * STEP) - height_at(point + along * STEP);
    vec3(fall(Vec3::X), 2.0 * STEP, fall(Vec3::Z)).normalize()
}

impl Ground {
    pub fn spawn(scene: &mut Scene) -> Result<Self> {
        let mut mesh = Mesh::default();
        for row in -REACH..REACH {
            for column in -REACH..REACH {
                let first = mesh.positions.len() as u32;
                mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
                for (across, along) in [(0, 0), (0, 1), (1, 1), (1, 0)] {
                    let corner = vec3((column + across) as f32, 0.0, (row + along) as f32) * CELL_SIZE;
                    mesh.positions.push(corner.with_y(height_at(corner)));
                    mesh.normals.push(normal_at(corner));
                    mesh.colors.push(color(GRASS[(row + column).rem_euclid(2) as usize]));
                }
            }
        }
        Ok(Self(scene.spawn(&static_model([mesh])?, Mat4::IDENTITY)))
    }

    /// Moves the ground by whole periods, so that it lies around `point`.
    pub fn center_on(&self, scene: &mut Scene, point: Vec3) -> Result<()> {
        let shift = (point.with_y(0.0) / PERIOD).round() * PERIOD;
        scene.instance_mut(self.0)?.set_transform(Mat4::from_translation(shift));
        Ok(())
    }
}

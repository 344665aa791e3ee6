//! Rolling hills, or flights of stairs, that go on for ever.

use crate::common::shapes::{color, cuboid, painted, static_model};
use rigl::glam::{Mat4, Vec3, vec3};
use rigl::{Ground, InstanceId, Mesh, Result, Scene};
use std::f32::consts::TAU;

/// The land repeats after this many metres.
const PERIOD: f32 = 12.0;
/// From the middle of what is drawn to its edge.
const REACH: f32 = 24.0;

const CELL_SIZE: f32 = 0.5;
const GRASS: [u32; 2] = [0x7fb069, 0x74a35f];

const TREAD: f32 = 0.3;
const RISER: f32 = 0.16;
const STEPS_IN_A_FLIGHT: f32 = 8.0;
const STONE: [u32; 2] = [0xb9b2a6, 0xa8a195];

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Terrain {
    Hills,
    Stairs,
}

impl Terrain {
    pub fn under(self, point: Vec3) -> Ground {
        match self {
            Self::Hills => {
                const STEP: f32 = 0.05;
                let fall = |along: Vec3| hill(point - along * STEP) - hill(point + along * STEP);
                Ground::new(hill(point), vec3(fall(Vec3::X), 2.0 * STEP, fall(Vec3::Z)).normalize())
            }
            Self::Stairs => Ground::new(stair(point.z), Vec3::Y),
        }
    }

    pub fn spawn(self, scene: &mut Scene) -> Result<InstanceId> {
        let model = match self {
            Self::Hills => static_model([self.checkered_mesh()])?,
            Self::Stairs => static_model(cells(TREAD).map(stair_mesh))?,
        };
        Ok(scene.spawn(&model, Mat4::IDENTITY))
    }

    fn checkered_mesh(self) -> Mesh {
        let mut mesh = Mesh::default();
        for row in cells(CELL_SIZE) {
            for column in cells(CELL_SIZE) {
                let first = mesh.positions.len() as u32;
                mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
                for (across, along) in [(0, 0), (0, 1), (1, 1), (1, 0)] {
                    let corner = vec3((column + across) as f32, 0.0, (row + along) as f32) * CELL_SIZE;
                    let ground = self.under(corner);
                    mesh.positions.push(corner.with_y(ground.height));
                    mesh.normals.push(ground.normal);
                    mesh.colors.push(color(GRASS[(row + column).rem_euclid(2) as usize]));
                }
            }
        }
        mesh
    }
}

/// Moves the land by whole periods, so that it lies around `point`.
pub fn centered_on(point: Vec3) -> Mat4 {
    Mat4::from_translation((point.with_y(0.0) / PERIOD).round() * PERIOD)
}

fn cells(size: f32) -> std::ops::Range<i32> {
    -(REACH / size) as i32..(REACH / size) as i32
}

fn hill(point: Vec3) -> f32 {
    let wave = |metres: f32| (TAU * metres / PERIOD).sin();
    0.55 * wave(point.x - 1.0) + 0.35 * wave(point.z)
}

/// Up to a landing, and down again.
fn stair(z: f32) -> f32 {
    let treads = PERIOD / TREAD;
    let tread = (z / TREAD).floor().rem_euclid(treads);
    RISER * (tread.min(treads / 2.0 + 2.0 - tread) - 1.0).clamp(0.0, STEPS_IN_A_FLIGHT)
}

fn stair_mesh(tread: i32) -> Mesh {
    let middle = (tread as f32 + 0.5) * TREAD;
    let block = cuboid(vec3(0.0, stair(middle) - RISER, middle), vec3(REACH, RISER, TREAD / 2.0));
    painted(block, STONE[tread.rem_euclid(2) as usize])
}

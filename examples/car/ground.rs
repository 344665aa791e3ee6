//! Bumpy ground without end: one repeating tile, nine times around the car.

use crate::common::shapes::{color, static_model};
use rigl::glam::{Mat4, Vec2, vec2, vec3};
use rigl::{InstanceId, Mesh, Result, Scene};
use std::f32::consts::TAU;

/// The ground repeats after this distance.
const TILE_SIZE: f32 = 48.0;
const QUADS_PER_SIDE: u32 = 96;
const GRASS: u32 = 0x6f9450;
const SAND: u32 = 0xc9b77c;

struct Tile {
    id: InstanceId,
    /// From the middle tile, in tiles.
    offset: Vec2,
}

pub struct Ground {
    tiles: Vec<Tile>,
}

impl Ground {
    pub fn spawn(scene: &mut Scene) -> Result<Self> {
        let model = static_model([tile_mesh()])?;
        let mut tiles = Vec::new();
        for z in [-1.0, 0.0, 1.0] {
            for x in [-1.0, 0.0, 1.0] {
                let id = scene.spawn(&model, Mat4::IDENTITY);
                tiles.push(Tile { id, offset: vec2(x, z) });
            }
        }
        Ok(Self { tiles })
    }

    /// Moves the tiles so that the middle one is under `position`.
    pub fn center_on(&self, scene: &mut Scene, position: Vec2) -> Result<()> {
        let middle = (position / TILE_SIZE).floor();
        for tile in &self.tiles {
            let corner = (middle + tile.offset) * TILE_SIZE;
            scene.instance_mut(tile.id)?.set_transform(Mat4::from_translation(vec3(corner.x, 0.0, corner.y)));
        }
        Ok(())
    }
}

/// The ground's height at the world's x and z.
pub fn height(position: Vec2) -> f32 {
    let Vec2 { x, y: z } = position;
    let wave = |along: f32, cycles_per_tile: f32| (along * cycles_per_tile * TAU / TILE_SIZE).sin();

    let hills = 0.5 * wave(x, 2.0) * wave(z, 3.0);
    let bumps = 0.13 * wave(x + z, 11.0) * wave(z - x, 8.0);
    hills + bumps
}

fn tile_mesh() -> Mesh {
    let mut mesh = Mesh::default();
    for row in 0..=QUADS_PER_SIDE {
        for column in 0..=QUADS_PER_SIDE {
            let position = vec2(column as f32, row as f32) * TILE_SIZE / QUADS_PER_SIDE as f32;
            let height = height(position);
            mesh.positions.push(vec3(position.x, height, position.y));
            mesh.colors.push(color(GRASS).lerp(color(SAND), 0.5 + height * 0.75));
        }
    }

    let stride = QUADS_PER_SIDE + 1;
    for row in 0..QUADS_PER_SIDE {
        for column in 0..QUADS_PER_SIDE {
            let corner = row * stride + column;
            let in_next_row = corner + stride;
            mesh.indices.extend([corner, in_next_row, corner + 1]);
            mesh.indices.extend([corner + 1, in_next_row, in_next_row + 1]);
        }
    }
    mesh
}

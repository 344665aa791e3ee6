//! A photographer's studio: a grey room with four soft boxes.

use glam::{Vec2, Vec3};

const FLOOR: Vec3 = Vec3::new(0.2, 0.19, 0.18);
const WALLS: Vec3 = Vec3::new(0.27, 0.28, 0.3);

/// The edge of a soft box fades over this share of its half size.
const EDGE: f32 = 0.25;

struct SoftBox {
    towards: Vec3,
    /// The tangents of half its width and height.
    half_size: Vec2,
    color: Vec3,
}

/// The key light, the fill, and two rim lights, for a subject that faces +z.
const SOFT_BOXES: [SoftBox; 4] = [
    SoftBox {
        towards: Vec3::new(-0.45, 0.6, 0.66),
        half_size: Vec2::new(0.34, 0.28),
        color: Vec3::new(3.6, 3.45, 3.2),
    },
    SoftBox {
        towards: Vec3::new(0.85, 0.15, 0.5),
        half_size: Vec2::new(0.25, 0.5),
        color: Vec3::new(2.0, 2.1, 2.3),
    },
    SoftBox {
        towards: Vec3::new(0.3, 0.35, -0.9),
        half_size: Vec2::new(0.55, 0.25),
        color: Vec3::new(3.4, 3.5, 3.7),
    },
    SoftBox {
        towards: Vec3::new(-0.8, 0.25, -0.5),
        half_size: Vec2::new(0.15, 0.5),
        color: Vec3::splat(2.5),
    },
];

/// The light that comes from a unit direction.
pub(super) fn studio_light(direction: Vec3) -> Vec3 {
    let room = FLOOR.lerp(WALLS, (0.5 + 3.0 * direction.y).clamp(0.0, 1.0));
    room + SOFT_BOXES.iter().map(|lamp| lamp.color * lamp.coverage(direction)).sum::<Vec3>()
}

impl SoftBox {
    fn coverage(&self, direction: Vec3) -> f32 {
        let axis = self.towards.normalize();
        let across = Vec3::Y.cross(axis).normalize();
        let depth = direction.dot(axis);
        if depth <= 0.0 {
            return 0.0;
        }
        let place = Vec2::new(direction.dot(across), direction.dot(axis.cross(across))) / depth;
        ((1.0 - place.abs() / self.half_size) / EDGE).clamp(Vec2::ZERO, Vec2::ONE).element_product()
    }
}

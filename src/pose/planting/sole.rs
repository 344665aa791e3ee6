//! The shape of a foot's skin, and where that touches the floor.

use crate::handle::JointId;
use glam::{Affine3A, Vec2, Vec3, Vec3A, Vec4, vec2};

/// A foot lands with this share of its length free ahead of it, since it rolls over its tips as it leaves.
const ROOM_TO_ROLL: f32 = 0.12;

/// Each joint that moves a vertex, with the vertex in that joint's space and the weight.
pub(crate) type SkinVertex = Vec<(JointId, Vec3, f32)>;

/// A point's place in the space of each of a boot's joints with a w of 1, times that joint's weight.
pub(crate) type Shares = [Vec4; 3];

/// Lengths are in model space.
pub(crate) struct Boot {
    /// The foot, the toes or the foot again, and the shin.
    pub joints: [JointId; 3],
    pub points: Vec<BootPoint>,
    /// The joint that the toes bend at, and the floor under the ankle.
    pub landmarks: [BootPoint; 2],
    /// The least and the greatest [place](BootPoint::place).
    pub outline: [Vec2; 2],
    /// In the foot's space.
    pub left: Vec3,
    /// The vertices that it was made from.
    pub skin: Vec<SkinVertex>,
}

impl Boot {
    pub(super) fn length(&self) -> f32 {
        self.outline[1].y - self.outline[0].y
    }
}

/// A point that a foot may rest on.
#[derive(Clone, Copy)]
pub(crate) struct BootPoint {
    pub shares: Shares,
    /// How high it is when it touches the floor.
    pub margin: f32,
    /// How far it lies to the left of the ball and ahead of it, in a flat foot. The ball is where it needs ground to push off from.
    pub place: Vec2,
}

impl BootPoint {
    pub(super) fn moved_by(&self, joints: &[Affine3A; 3]) -> Vec3 {
        let part = |(joint, share): (&Affine3A, Vec4)| {
            joint.matrix3 * Vec3A::from_vec4(share) + joint.translation * share.w
        };
        joints.iter().zip(self.shares).map(part).sum::<Vec3A>().into()
    }
}

/// Where the animation has a [`Boot`], in world space.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sole {
    pub joints: [Affine3A; 3],
    /// The y of the floor that it would just touch, and how far that is above the animation's.
    pub lowest: f32,
    pub clearance: f32,
    /// This tells whether the clip means it to stand, whatever the size of this body's boots.
    pub landmark_clearance: f32,
}

impl Sole {
    /// `floor` is a y, and `scale` the length of a model's unit.
    pub(super) fn new(boot: &Boot, joints: [Affine3A; 3], floor: f32, scale: f32) -> Self {
        let y = along(&joints, Vec3::Y);
        let [clearance, landmark_clearance] = [&boot.points[..], &boot.landmarks].map(|points| {
            points.iter().map(|point| y(point) - point.margin * scale).fold(f32::MAX, f32::min) - floor
        });
        Self { joints, lowest: floor + clearance, clearance, landmark_clearance }
    }

    pub(super) fn ankle(&self) -> Vec3 {
        self.joints[0].translation.into()
    }

    pub(super) fn at(&self, point: &BootPoint) -> Vec3 {
        point.moved_by(&self.joints)
    }

    /// The point that it has rolled over since `earlier`, if the sole curved up from its ball by the slope `rocker`.
    pub(super) fn pivot(&self, earlier: &Self, boot: &Boot, scale: f32, rocker: f32) -> BootPoint {
        let [y, earlier_y] = [self, earlier].map(|sole| along(&sole.joints, Vec3::Y));
        let rank = |point: &BootPoint| {
            (y(point) - self.lowest).max(earlier_y(point) - earlier.lowest)
                + (rocker * point.place.length() - point.margin) * scale
        };
        let ranked = boot.points.iter().map(|point| (rank(point), point));
        *ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(&boot.landmarks[0], |(_, point)| point)
    }

    /// The four corners of the ground that the boot would cover if it lay flat, and its ball there, as seen from its `pivot`.
    /// Those of a boot that `swings` also leave it room to roll, and go round all that juts out as it is tilted.
    pub(super) fn outline(&self, boot: &Boot, pivot: &BootPoint, scale: f32, swings: bool) -> [Vec3; 5] {
        let left = self.joints[0].transform_vector3(boot.left).with_y(0.0).normalize_or_zero();
        let ahead = left.cross(Vec3::Y) * self.joints[0].matrix3.determinant().signum();
        let [mut least, mut most] = boot.outline.map(|place| (place - pivot.place) * scale);
        let ball = -pivot.place * scale;
        if swings {
            most.y += ROOM_TO_ROLL * boot.length() * scale;
            let [x, z] = [left, ahead].map(|axis| along(&self.joints, axis));
            let origin = vec2(x(pivot), z(pivot));
            for place in boot.points.iter().map(|point| vec2(x(point), z(point)) - origin) {
                (least, most) = (least.min(place), most.max(place));
            }
        }
        [least, least.with_x(most.x), most.with_x(least.x), most, ball]
            .map(|place| left * place.x + ahead * place.y)
    }
}

/// How far along an axis the joints put a point, which costs a third of the whole point.
fn along(joints: &[Affine3A; 3], axis: Vec3) -> impl Fn(&BootPoint) -> f32 + use<> {
    let [foot, toes, shin] = joints
        .map(|joint| joint.matrix3.transpose().mul_vec3(axis).extend(joint.translation.dot(axis.into())));
    move |point| (foot * point.shares[0] + toes * point.shares[1] + shin * point.shares[2]).element_sum()
}

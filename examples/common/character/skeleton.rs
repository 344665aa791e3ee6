//! The character's joints. It stands on the origin and faces +z.

use rigl::glam::{Vec3, vec3};
use rigl::{JointId, ModelBuilder, Result, Transform};

pub const HIPS: Vec3 = vec3(0.0, 0.72, 0.0);
/// How far the left arm is from the middle.
pub const ARM_X: f32 = 0.19;
/// How far the left leg is from the middle.
pub const LEG_X: f32 = 0.085;

pub const SCARF_KNOT: Vec3 = vec3(0.05, 1.2, 0.11);
/// From each joint of the scarf to its end.
pub const SCARF_LINK: Vec3 = vec3(0.0, -0.12, 0.055);

/// The sign of x on the character's left.
const LEFT: f32 = 1.0;
const RIGHT: f32 = -1.0;

#[derive(Clone, Copy)]
pub struct Joint {
    pub id: JointId,
    /// In model space, at rest.
    pub position: Vec3,
}

/// An arm or a leg, from the body outwards.
#[derive(Clone, Copy)]
pub struct Limb {
    pub upper: Joint,
    pub lower: Joint,
    pub end: Joint,
}

#[derive(Clone, Copy)]
pub struct Side {
    /// The sign of x on this side.
    pub sign: f32,
    pub arm: Limb,
    pub leg: Limb,
}

pub struct Skeleton {
    pub hips: Joint,
    pub chest: Joint,
    pub head: Joint,
    pub left: Side,
    pub right: Side,
    /// From the collar down.
    pub scarf: [Joint; 2],
}

impl Skeleton {
    pub fn sides(&self) -> [Side; 2] {
        [self.left, self.right]
    }

    /// Every joint, in the order of their indices.
    pub fn joint_ids(&self) -> Vec<JointId> {
        let mut ids = vec![self.hips.id, self.chest.id, self.head.id];
        for limb in [self.left.arm, self.right.arm, self.left.leg, self.right.leg] {
            ids.extend([limb.upper.id, limb.lower.id, limb.end.id]);
        }
        ids.extend(self.scarf.map(|joint| joint.id));
        ids
    }
}

pub fn add_skeleton(builder: &mut ModelBuilder) -> Result<Skeleton> {
    let hips = add_joint(builder, "hips", None, HIPS)?;
    let chest = add_joint(builder, "chest", Some(hips), vec3(0.0, 0.92, 0.0))?;
    let head = add_joint(builder, "head", Some(chest), vec3(0.0, 1.22, 0.0))?;

    let left_arm = add_arm(builder, chest, "L", LEFT * ARM_X)?;
    let right_arm = add_arm(builder, chest, "R", RIGHT * ARM_X)?;
    let left_leg = add_leg(builder, hips, "L", LEFT * LEG_X)?;
    let right_leg = add_leg(builder, hips, "R", RIGHT * LEG_X)?;

    let left = Side { sign: LEFT, arm: left_arm, leg: left_leg };
    let right = Side { sign: RIGHT, arm: right_arm, leg: right_leg };

    let knot = add_joint(builder, "scarf", Some(chest), SCARF_KNOT)?;
    let middle = add_joint(builder, "scarf_end", Some(knot), SCARF_KNOT + SCARF_LINK)?;
    Ok(Skeleton { hips, chest, head, left, right, scarf: [knot, middle] })
}

fn add_arm(builder: &mut ModelBuilder, chest: Joint, suffix: &str, x: f32) -> Result<Limb> {
    let upper = add_joint(builder, &format!("upper_arm.{suffix}"), Some(chest), vec3(x, 1.1, 0.0))?;
    let lower = add_joint(builder, &format!("forearm.{suffix}"), Some(upper), vec3(x, 0.89, 0.0))?;
    let end = add_joint(builder, &format!("hand.{suffix}"), Some(lower), vec3(x, 0.69, 0.0))?;
    Ok(Limb { upper, lower, end })
}

fn add_leg(builder: &mut ModelBuilder, hips: Joint, suffix: &str, x: f32) -> Result<Limb> {
    let upper = add_joint(builder, &format!("thigh.{suffix}"), Some(hips), vec3(x, 0.68, 0.0))?;
    let lower = add_joint(builder, &format!("shin.{suffix}"), Some(upper), vec3(x, 0.38, 0.0))?;
    let end = add_joint(builder, &format!("foot.{suffix}"), Some(lower), vec3(x, 0.09, 0.0))?;
    Ok(Limb { upper, lower, end })
}

/// `position` is in model space.
fn add_joint(builder: &mut ModelBuilder, name: &str, parent: Option<Joint>, position: Vec3) -> Result<Joint> {
    let parent_position = parent.map_or(Vec3::ZERO, |parent| parent.position);
    let rest = Transform::from_translation(position - parent_position);
    let id = builder.add_joint(name, parent.map(|parent| parent.id), rest)?;
    Ok(Joint { id, position })
}

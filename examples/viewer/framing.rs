//! Finds what the camera should show of a character and its clip.

use rigl::glam::{Mat4, Vec3};
use rigl::{Aabb, HumanBone, Instance, JointId, Model, Result, Scene};

/// A clip is sampled at the ends of this many equal spans.
const STEPS: u32 = 8;

/// The camera follows hips that stray by more than this share of the character's size.
const STRAYING_SHARE: f32 = 0.25;

pub struct Subject {
    pub points: Vec<Vec3>,
    /// The joint that the camera must follow over the ground for `points` to stay in view.
    pub followed: Option<JointId>,
}

impl Subject {
    /// The current pose, and poses spread over its clip.
    pub fn of(instance: &mut Instance) -> Result<Self> {
        let model = instance.model().clone();
        let mut points = pose_points(instance)?;
        let Some(clip) = instance.clip() else { return Ok(Self { points, followed: None }) };

        let size = Aabb::from_points(points.iter().copied()).diagonal();
        let hips = complete_hips(&model);
        let place = ground_position(instance, hips)?;
        let mut scene = Scene::new();
        let id = scene.spawn(&model, Mat4::IDENTITY);
        let sampled = scene.instance_mut(id)?.play(clip)?;

        let mut poses = Vec::new();
        for step in 0..=STEPS {
            sampled.seek(model.clip_duration(clip)? * step as f32 / STEPS as f32);
            poses.push((pose_points(sampled)?, ground_position(sampled, hips)? - place));
        }
        let travels = poses.iter().any(|(_, travel)| travel.length() > STRAYING_SHARE * size);
        for (pose, travel) in poses {
            points.extend(pose.into_iter().map(|point| if travels { point - travel } else { point }));
        }
        Ok(Self { points, followed: hips.filter(|_| travels) })
    }
}

fn complete_hips(model: &Model) -> Option<JointId> {
    let humanoid = model.humanoid();
    humanoid.joint(HumanBone::Hips).filter(|_| humanoid.missing().is_empty())
}

/// Where a joint is over the ground; the origin if there is none.
pub fn ground_position(instance: &mut Instance, joint: Option<JointId>) -> Result<Vec3> {
    let Some(joint) = joint else { return Ok(Vec3::ZERO) };
    Ok(instance.joint_transform(joint)?.w_axis.truncate().with_y(0.0))
}

/// The vertices of the current pose that are shown, or else its joints.
pub fn pose_points(instance: &mut Instance) -> Result<Vec<Vec3>> {
    let model = instance.model().clone();
    let is_shown: Vec<bool> =
        model.parts().iter().map(|(part, _)| instance.shows_part(part)).collect::<Result<_>>()?;
    let mut points = Vec::new();
    for (batch, deformed) in model.batches().zip(instance.deformed()?) {
        for (vertex, &position) in deformed.positions.iter().enumerate() {
            if batch.source_vertex(vertex).is_some_and(|(part, _)| is_shown[part.index()]) {
                points.push(position);
            }
        }
    }
    if !points.is_empty() {
        return Ok(points);
    }

    // Cameras and lights are lone roots, and may stand far off.
    for (joint, _) in model.joints().iter() {
        if model.joint_parent(joint)?.is_some() {
            points.push(instance.joint_transform(joint)?.w_axis.truncate());
        }
    }
    Ok(points)
}

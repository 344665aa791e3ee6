//! What shows whether a body and a clip suit each other: the humanoid map, and the paths of the hips and the feet.

use crate::strokes::{LEFT, MIDDLE, RIGHT, Stroke};
use rigl::glam::{Mat4, Vec3, Vec3Swizzles};
use rigl::{ClipId, HumanBone, Instance, Model, Result, Scene};

/// A clip is sampled so often a second, up to a limit.
const RATE: f32 = 60.0;
const MOST_STEPS: f32 = 2_000.0;

/// A stroke to each bone from the one that carries it.
pub fn humanoid_strokes(instance: &mut Instance) -> Vec<Stroke> {
    let humanoid = instance.model().humanoid();
    let mut place =
        |bone: HumanBone| Some(instance.joint_transform(humanoid.joint(bone)?).ok()?.w_axis.truncate());
    let stroke = |bone: HumanBone| {
        let carrier = std::iter::successors(bone.parent(), |above| above.parent()).find_map(&mut place)?;
        let color = if bone >= HumanBone::RightEye {
            RIGHT
        } else if bone >= HumanBone::LeftEye {
            LEFT
        } else {
            MIDDLE
        };
        Some(Stroke { ends: [carrier, place(bone)?], color })
    };
    HumanBone::all().filter_map(stroke).collect()
}

/// The paths of one clip.
#[derive(Default)]
pub struct Travel {
    clip: Option<ClipId>,
    pub strokes: Vec<Stroke>,
    pub caption: String,
}

impl Travel {
    /// Traces the clip, unless it is the last one.
    pub fn follow(&mut self, model: &Model, clip: Option<ClipId>) -> Result<()> {
        match clip {
            None => *self = Self { caption: "No clip is playing.".into(), ..Self::default() },
            Some(clip) if self.clip != Some(clip) => *self = Self::of(model, clip)?,
            Some(_) => {}
        }
        Ok(())
    }

    fn of(model: &Model, clip: ClipId) -> Result<Self> {
        let humanoid = model.humanoid();
        let first_weighted = model
            .joints()
            .iter()
            .map(|(joint, _)| joint)
            .find(|&joint| model.joint_has_weights(joint).unwrap_or(false));
        let root = humanoid.joint(HumanBone::Hips).or(first_weighted);
        let traced = [
            (root, MIDDLE),
            (humanoid.joint(HumanBone::LeftFoot), LEFT),
            (humanoid.joint(HumanBone::RightFoot), RIGHT),
        ];

        let (mut scene, duration) = (Scene::new(), model.clip_duration(clip)?);
        let id = scene.spawn(model, Mat4::IDENTITY);
        let instance = scene.instance_mut(id)?.set_springs(false).play(clip)?;
        let steps = (duration * RATE).clamp(1.0, MOST_STEPS) as u32;
        let (mut strokes, mut travel) = (Vec::new(), Vec3::ZERO);
        for (joint, color) in traced.into_iter().filter_map(|(joint, color)| Some((joint?, color))) {
            let place = |step: u32| {
                Ok(instance
                    .seek(duration * step as f32 / steps as f32)
                    .joint_transform(joint)?
                    .w_axis
                    .truncate())
            };
            let path = (0..=steps).map(place).collect::<Result<Vec<_>>>()?;
            strokes.extend(path.array_windows().map(|&ends| Stroke { ends, color }));
            if Some(joint) == root {
                travel = path[steps as usize] - path[0];
            }
        }

        let mut caption = format!(
            "The root, in yellow, travels {:.2} and rises {:.2} in {duration:.2} s.",
            travel.xz().length(),
            travel.y
        );
        if let Ok(velocity) = model.clip_velocity(clip) {
            caption += &format!(" As a gait, it has a speed of {:.2}.", velocity.length());
        }
        Ok(Self { clip: Some(clip), strokes, caption })
    }
}

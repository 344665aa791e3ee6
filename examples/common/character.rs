//! A small person, built through the public builder. Clips: walk, run, idle and wave.

use super::shapes::{capsule, ellipsoid, painted, placed, ramp};
use rigl::glam::{EulerRot, Mat4, Quat, Vec3, vec2, vec3};
use rigl::{
    Binding, BuildOptions, ClipBuilder, Interpolation, JointId, Material, Mesh, Model, ModelBuilder, Result,
    Transform,
};
use std::f32::consts::TAU;

const SKIN: u32 = 0xf0bd94;
const JUMPER: u32 = 0xe2603f;
const TROUSERS: u32 = 0x35598c;
const DARK: u32 = 0x3a2a24;
const HIPS: Vec3 = vec3(0.0, 0.72, 0.0);

/// A joint with its height above the ground.
type Link = (JointId, f32);

struct Skeleton {
    /// Hips, chest and head.
    spine: [Link; 3],
    /// Left, then right; each from the body outwards.
    arms: [[Link; 3]; 2],
    legs: [[Link; 3]; 2],
}

pub fn build(options: BuildOptions) -> Result<Model> {
    let mut builder = ModelBuilder::with_options(options);
    let skeleton = add_skeleton(&mut builder)?;
    add_body(&mut builder, &skeleton)?;
    builder.add_clip("walk", gait(&skeleton, 1.05, 0.48, 0.0))?;
    builder.add_clip("run", gait(&skeleton, 0.66, 0.85, 1.0))?;
    builder.add_clip("idle", idle(&skeleton))?;
    builder.add_clip("wave", wave(&skeleton))?;
    Ok(builder.build())
}

fn add_skeleton(builder: &mut ModelBuilder) -> Result<Skeleton> {
    let mut chain = |mut parent: Option<Link>, names: [&str; 3], suffix: &str, x: f32, heights: [f32; 3]| {
        let mut links = Vec::new();
        for (name, height) in names.into_iter().zip(heights) {
            let offset =
                vec3(if links.is_empty() { x } else { 0.0 }, height - parent.map_or(0.0, |link| link.1), 0.0);
            let joint = builder.add_joint(
                &format!("{name}{suffix}"),
                parent.map(|link| link.0),
                Transform::from_translation(offset),
            )?;
            parent = Some((joint, height));
            links.push((joint, height));
        }
        Result::<_>::Ok([links[0], links[1], links[2]])
    };
    let spine = chain(None, ["hips", "chest", "head"], "", 0.0, [HIPS.y, 0.92, 1.22])?;
    let (arm, leg) = (["upper_arm", "forearm", "hand"], ["thigh", "shin", "foot"]);
    let (arm_heights, leg_heights) = ([1.1, 0.89, 0.69], [0.68, 0.38, 0.09]);
    Ok(Skeleton {
        spine,
        arms: [
            chain(Some(spine[1]), arm, ".L", 0.19, arm_heights)?,
            chain(Some(spine[1]), arm, ".R", -0.19, arm_heights)?,
        ],
        legs: [
            chain(Some(spine[0]), leg, ".L", 0.085, leg_heights)?,
            chain(Some(spine[0]), leg, ".R", -0.085, leg_heights)?,
        ],
    })
}

fn add_body(builder: &mut ModelBuilder, skeleton: &Skeleton) -> Result<()> {
    let Skeleton { spine, arms, legs } = skeleton;
    let mut joints: Vec<JointId> =
        spine.iter().chain(arms.as_flattened()).chain(legs.as_flattened()).map(|link| link.0).collect();
    joints.sort();
    let (skin, part) = (Binding::Skin(builder.add_skin(&joints)?), builder.add_part("body"));
    let mut cloth = Material::default();
    cloth.roughness = 0.65;
    let material = builder.add_material("body", cloth)?;
    // A mesh follows `from`, and gives way to `to` across that joint's height.
    let mut add = |mesh: Mesh, hex: u32, from: Link, to: Link| {
        let mut mesh = painted(mesh, hex);
        let reach = 0.08f32.copysign(to.1 - from.1);
        let shares = mesh.positions.iter().map(|position| ramp(to.1 - reach, to.1 + reach, position.y));
        mesh.influences = shares
            .map(|share| [(from.0.index() as u32, 1.0 - share), (to.0.index() as u32, share)])
            .collect();
        builder.add_mesh(part, skin, material, mesh)
    };
    let [hips, chest, head] = *spine;
    let torso =
        placed(capsule(vec2(0.17, 0.85), vec2(0.195, 1.02), 4), Mat4::from_scale(vec3(1.0, 1.0, 0.75)));
    add(torso, JUMPER, hips, chest)?;
    add(ellipsoid(HIPS, vec3(0.168, 0.12, 0.122), 6), TROUSERS, hips, hips)?;
    add(ellipsoid(vec3(0.0, 1.2, 0.0), vec3(0.11, 0.045, 0.105), 6), 0xf2c14e, chest, chest)?;
    add(ellipsoid(vec3(0.0, 1.39, 0.01), vec3(0.175, 0.185, 0.17), 10), SKIN, head, head)?;
    add(ellipsoid(vec3(0.0, 1.44, -0.025), vec3(0.186, 0.168, 0.18), 10), DARK, head, head)?;
    add(ellipsoid(vec3(0.0, 1.365, 0.178), Vec3::splat(0.024), 4), 0xe8a57e, head, head)?;
    add(ellipsoid(vec3(0.0, 1.31, 0.154), vec3(0.04, 0.011, 0.012), 4), 0xa5483c, head, head)?;
    for ((arm, leg), side) in arms.iter().zip(legs).zip([1.0, -1.0]) {
        let limb =
            |bottom, top, x: f32| placed(capsule(bottom, top, 8), Mat4::from_translation(Vec3::X * x * side));
        add(ellipsoid(vec3(0.062 * side, 1.405, 0.163), vec3(0.018, 0.026, 0.012), 4), DARK, head, head)?;
        add(limb(vec2(0.045, 0.73), vec2(0.06, 1.08), 0.19), JUMPER, arm[0], arm[1])?;
        add(ellipsoid(vec3(0.19 * side, 0.655, 0.0), vec3(0.042, 0.06, 0.05), 5), SKIN, arm[2], arm[2])?;
        add(limb(vec2(0.055, 0.13), vec2(0.082, 0.67), 0.085), TROUSERS, leg[0], leg[1])?;
        add(
            ellipsoid(vec3(0.085 * side, 0.055, 0.04), vec3(0.064, 0.055, 0.12), 6),
            0xf4efe6,
            leg[2],
            leg[2],
        )?;
    }
    Ok(())
}

/// A looping clip whose tracks are functions of an angle that goes round once.
struct Cycle {
    clip: ClipBuilder,
    seconds: f32,
}

impl Cycle {
    fn new(seconds: f32) -> Self {
        Self { clip: ClipBuilder::new(), seconds }
    }

    fn keys<T>(&self, value: impl Fn(f32) -> T) -> (Vec<f32>, Vec<T>) {
        (0..=24).map(|key| key as f32 / 24.0).map(|part| (part * self.seconds, value(part * TAU))).unzip()
    }

    fn turn(&mut self, (joint, _): Link, angles: impl Fn(f32) -> [f32; 3]) {
        let (times, keys) = self.keys(|phase| angles(phase).into());
        let keys: Vec<Quat> =
            keys.iter().map(|&(x, y, z)| Quat::from_euler(EulerRot::XYZ, x, y, z)).collect();
        self.clip.add_rotation(joint, Interpolation::Linear, &times, &keys);
    }

    fn bob(&mut self, (hips, _): Link, height: impl Fn(f32) -> f32) {
        let (times, keys) = self.keys(|phase| HIPS + Vec3::Y * height(phase));
        self.clip.add_translation(hips, Interpolation::Linear, &times, &keys);
    }
}

/// `swing` is the thigh's reach in radians; `haste` goes from 0 for a walk to 1 for a run.
fn gait(skeleton: &Skeleton, seconds: f32, swing: f32, haste: f32) -> ClipBuilder {
    let (mut cycle, [hips, chest, head]) = (Cycle::new(seconds), skeleton.spine);
    cycle.bob(hips, |phase| (0.022 - 0.05 * haste) * (2.0 * phase).cos() - 0.022);
    cycle.turn(hips, |phase| [0.0, -0.12 * phase.sin(), 0.0]);
    cycle.turn(chest, |phase| [0.04 + 0.22 * haste, 0.26 * phase.sin(), 0.0]);
    cycle.turn(head, |phase| [-0.15 * haste, -0.12 * phase.sin(), 0.0]);
    for ((arm, leg), side) in skeleton.arms.iter().zip(&skeleton.legs).zip([1.0, -1.0]) {
        let ahead = move |phase: f32| side * phase.sin();
        let lifted = move |phase: f32| (side * (phase + 0.5).cos()).max(0.0).powi(2);
        cycle.turn(leg[0], |phase| [-swing * ahead(phase) - 0.25 * lifted(phase) - 0.15 * haste, 0.0, 0.0]);
        cycle.turn(leg[1], |phase| [0.1 + 0.3 * haste + (0.9 + 0.6 * haste) * lifted(phase), 0.0, 0.0]);
        cycle.turn(leg[2], |phase| [0.15 * ahead(phase) - 0.1, 0.0, 0.0]);
        cycle.turn(arm[0], |phase| [swing * ahead(phase), 0.0, 0.14 * side]);
        cycle.turn(arm[1], |phase| [-0.35 - haste + 0.2 * ahead(phase), 0.0, 0.0]);
    }
    cycle.clip
}

fn idle(skeleton: &Skeleton) -> ClipBuilder {
    let (mut cycle, [_, chest, head]) = (Cycle::new(3.0), skeleton.spine);
    cycle.turn(chest, |phase| [0.025 * phase.sin(), 0.0, 0.0]);
    cycle.turn(head, |phase| [-0.03 * phase.sin(), 0.1 * phase.cos(), 0.0]);
    for (arm, side) in skeleton.arms.iter().zip([1.0, -1.0]) {
        cycle.turn(arm[0], |phase| [0.0, 0.0, (0.14 + 0.02 * phase.sin()) * side]);
        cycle.turn(arm[1], |_| [-0.2, 0.0, 0.0]);
    }
    cycle.clip
}

fn wave(skeleton: &Skeleton) -> ClipBuilder {
    let (mut cycle, [upper_arm, forearm, _]) = (Cycle::new(0.8), skeleton.arms[0]);
    cycle.turn(upper_arm, |_| [0.0, 0.0, 1.9]);
    cycle.turn(forearm, |phase| [0.0, 0.0, 0.8 + 0.45 * phase.sin()]);
    cycle.clip
}

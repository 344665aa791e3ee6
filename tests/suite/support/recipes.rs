//! Random rigs whose vertices show every joint's matrix, and random things to do with their instances.

use super::*;
use fastrand::Rng;

pub const CLIP_COUNT: usize = 4;

/// A random tree with wild clips. Most joints carry a rigid tripod: their origin and a step along each axis.
/// A few rest with uneven or mirroring scales.
pub fn tripods(seed: u64) -> Model {
    let rng = &mut Rng::with_seed(seed);
    let mut builder = ModelBuilder::with_options(full_detail());
    let mut joints: Vec<JointId> = Vec::new();
    for index in 0..rng.usize(4..14) {
        // The first three make a chain, for IK.
        let parent =
            if index < 3 { joints.last().copied() } else { joints.get(rng.usize(..=index)).copied() };
        let scale = match rng.u8(..8) {
            0 => random_vector(rng) * 0.3 + 1.0,
            1 => vec3(-1.0, 1.0, 1.0),
            _ => Vec3::ONE,
        };
        let rest = Transform::new(random_vector(rng) * 0.5, random_turn(rng), scale);
        joints.push(builder.add_joint("", parent, rest).unwrap());
    }

    let morphs = [0.0, 0.5].map(|rest_weight| builder.add_morph("", rest_weight).unwrap());
    let material = builder.add_material("", unlit(WHITE)).unwrap();
    for (index, &joint) in joints.iter().enumerate() {
        if index > 0 && rng.u8(..5) == 0 {
            continue;
        }
        let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|corner| corner * 0.2);
        let mut mesh = Mesh::new(corners.into(), vec![0, 1, 2, 0, 2, 3]);
        mesh.morphs.push(MorphTarget::new(morphs[index % 2], [(3, random_vector(rng) * 0.2)]));
        let part = builder.add_part("");
        builder.add_mesh(part, Binding::Joint(joint), material, mesh).unwrap();
    }

    for _ in 1..CLIP_COUNT {
        let animated = Vec::from_iter(joints.iter().copied().filter(|_| rng.u8(..4) > 0));
        let morph_count = rng.usize(..=2);
        builder.add_clip("", random_clip(rng, &animated, &morphs[..morph_count])).unwrap();
    }

    // One clip counts from a pose of its own in additive layers.
    let model = builder.build();
    let mut reference = Pose::default();
    model.sample_clip(0, 0.5, &mut reference).unwrap();
    let mut last = model.clip_builder(CLIP_COUNT - 2).unwrap();
    last.set_additive_reference(&reference);
    model.with_clip("", last).unwrap()
}

pub fn random_transform(rng: &mut Rng, reach: f32) -> Transform {
    let scale = if rng.bool() { Vec3::ONE } else { random_vector(rng) * 0.5 + 1.2 };
    Transform::new(random_vector(rng) * reach, random_turn(rng), scale)
}

/// Makes one random change to what shapes the pose of an instance of [`tripods`].
pub fn change_recipe(instance: &mut Instance, rng: &mut Rng) -> Result<()> {
    let joint_count = instance.model().joints().len();
    let joint = rng.usize(..joint_count);
    let clip = rng.usize(..CLIP_COUNT);
    let weighted = Vec::from_iter((0..rng.usize(2..4)).map(|_| (rng.usize(..CLIP_COUNT), rng.f32() + 0.05)));
    let target = random_vector(rng) * 2.0;
    let weight = if rng.bool() { 1.0 } else { rng.f32() };
    let one_shot = OneShot::new(0.3 + rng.f32(), rng.f32() * 0.5, rng.f32() * 0.5);
    match rng.u8(..25) {
        0 => instance.play(clip)?.seek(rng.f32()),
        1 => instance.cross_fade(clip, rng.f32() * 2.0)?,
        2 => instance.set_phase_matching(rng.bool()).blend(&weighted)?,
        3 => instance.fade_out(rng.f32() * 2.0),
        4 => instance
            .set_wrap([Wrap::Loop, Wrap::Once, Wrap::PingPong][clip % 3])
            .set_speed(rng.f32() * 3.0 - 1.0),
        5 => {
            let mut layer = instance.animation_layer(rng.u8(..2));
            layer
                .set_weight(weight)
                .set_model_space(joint % 2 == 1)
                .set_branch_mask(joint, rng.f32().max(0.7))?
                .blend(&weighted)?;
            instance
        }
        6 => {
            instance.animation_layer(rng.u8(..2)).set_weight(weight).cross_fade(clip, rng.f32())?;
            instance
        }
        7 => {
            instance
                .animation_layer(2)
                .set_additive(true)
                .set_weight(rng.f32() * 4.0 - 1.5)
                .blend(&weighted)?;
            instance
        }
        8 => instance.set_joint(joint, random_transform(rng, 3.0))?,
        9 => instance.set_joint_offset(joint, random_transform(rng, 3.0))?,
        10 => instance.set_morph_weight(clip % 2, rng.f32() * 40.0 - 20.0)?,
        11 => instance.set_aim(joint, Vec3::Z, target, weight)?,
        12 => {
            instance.set_two_bone_ik([0, 1, 2], TwoBoneIk::default(), target, random_vector(rng), weight)?
        }
        13 => instance.set_root_motion(
            joint % 2,
            [RootMotion::Translation, RootMotion::TranslationAndYaw, RootMotion::Full][clip % 3],
        )?,
        14 if rng.bool() => {
            instance.set_local_pose(&Vec::from_iter((0..joint_count).map(|_| random_transform(rng, 1.5))))?
        }
        14 => instance.set_model_pose(&Vec::from_iter(
            (0..joint_count).map(|_| random_transform(rng, 5.0).to_mat4()),
        ))?,
        15 => instance.play_once(clip, one_shot)?,
        16 => {
            instance.animation_layer(rng.u8(..3)).set_root_motion(rng.bool()).play_once(clip, one_shot)?;
            instance
        }
        17 => instance.stop_one_shot(rng.f32()),
        18 => instance.set_time_scale(rng.f32() * 2.0),
        19 => {
            let mut look = LookAt::new(Vec3::Z, Vec3::Y);
            (look.chain_length, look.max_yaw) = (rng.u32(1..=3), 1.0);
            instance.set_look_at(2, look, target, weight)?
        }
        20 => {
            let mut options = TwoBoneIk::default();
            (options.end_rotation, options.softness) = (Some(random_turn(rng)), 0.1);
            instance.set_two_bone_ik([0, 1, 2], options, target, random_vector(rng), weight)?
        }
        21 => instance.set_chain_ik(0, 2, target, weight)?,
        22 => {
            let joints = Vec::from_iter((0..joint_count).map(|_| random_transform(rng, 3.0).to_mat4()));
            let mask = Vec::from_iter((0..joint_count).map(|_| rng.f32() * 2.0 - 1.0));
            instance.blend_model_pose(&joints, &mask, weight)?
        }
        _ => instance.clear_joint(joint)?.clear_pose(),
    };
    Ok(())
}

/// Makes a few such changes.
pub fn randomize_recipe(instance: &mut Instance, rng: &mut Rng) -> Result<()> {
    instance.play(rng.usize(..CLIP_COUNT))?.seek(rng.f32());
    for _ in 0..rng.usize(..4) {
        change_recipe(instance, rng)?;
    }
    Ok(())
}

//! Bones and faces that are driven live, on rigs that share nothing but their shape.

use crate::support::allocations::in_steady_frames;
use crate::support::humanoids::*;
use crate::support::vrm::{avatar, legacy_avatar};
use crate::support::walker::*;
use crate::support::*;
use HumanBone::*;
use fastrand::Rng;

fn whole(bone: HumanBone, rotation: Quat) -> TrackedBone {
    TrackedBone::new(bone, rotation, 1.0)
}

fn place(instance: &mut Instance, bone: HumanBone) -> Vec3 {
    instance.bone_transform(bone).unwrap().w_axis.truncate()
}

fn along(instance: &mut Instance, from: HumanBone, to: HumanBone) -> Vec3 {
    (place(instance, to) - place(instance, from)).normalize()
}

#[track_caller]
fn assert_same_turn(found: Quat, expected: Quat) {
    assert!(found.dot(expected).abs() > 0.9999, "{found} for {expected}");
}

#[test]
fn one_pose_points_the_limbs_of_every_rig_alike_whatever_plays_beneath() -> Result<()> {
    let source = plain_walker();
    let posed = Figure { axes_seed: 9, is_left_posed: true, spine_joints: 5, ..Figure::PLAIN }.build().model;
    let others = [posed, avatar().load()?, legacy_avatar().load()?]
        .map(|model| model.with_retargeted_clips(&source).unwrap());
    let mut pose = Vec::from_iter(HumanBone::all().map(|bone| whole(bone, Quat::IDENTITY)));
    pose.extend([
        whole(LeftUpperArm, Quat::from_rotation_z(-FRAC_PI_2)),
        whole(LeftLowerArm, Quat::from_rotation_y(-FRAC_PI_2)),
        whole(RightUpperLeg, Quat::from_rotation_x(-FRAC_PI_2)),
    ]);
    for (rig, model) in odd_bodies(&source).into_iter().map(|(model, _)| model).chain(others).enumerate() {
        let (mut scene, id) = scene_of(&model);
        let instance = scene.instance_mut(id)?.play("jog")?.seek(0.2).set_bones(&pose)?;
        for (from, to, expected) in [
            (LeftUpperArm, LeftLowerArm, Vec3::NEG_Y),
            (LeftLowerArm, LeftHand, Vec3::Z),
            (RightUpperArm, RightLowerArm, Vec3::NEG_X),
            (RightLowerLeg, RightFoot, Vec3::Z),
            (LeftUpperLeg, LeftFoot, Vec3::NEG_Y),
        ] {
            if model.humanoid().joint(to).is_none() {
                continue;
            }
            let found = along(instance, from, to);
            assert!(found.distance(expected) < 0.01, "{from:?} of rig {rig} points along {found}");
        }
    }
    Ok(())
}

#[test]
fn bones_read_back_as_they_were_set_and_are_drawn_so() -> Result<()> {
    let (gpu, rng) = (Gpu::new(), &mut Rng::with_seed(5));
    let mut renderer = gpu.renderer(Config::default());
    for (model, _) in odd_bodies(&plain_walker()) {
        let (mut scene, id) = scene_at(&model, 0.3);
        let own = HumanBone::all().filter(|&bone| model.humanoid().joint(bone).is_some());
        let pose = Vec::from_iter(own.map(|bone| whole(bone, random_turn(rng))));
        let instance = scene.instance_mut(id)?.set_bones(&pose)?;
        for tracked in &pose {
            assert_same_turn(instance.bone_rotation(tracked.bone)?, tracked.rotation);
        }
        assert_eq!(instance.bone_rotation(Jaw)?, Quat::IDENTITY);
        gpu.assert_deforms_alike(&mut renderer, &mut scene, id);
    }
    Ok(())
}

#[test]
fn a_weight_blends_with_the_clips_and_a_loose_foot_stays_on_its_shin() -> Result<()> {
    for (model, _) in odd_bodies(&plain_walker()) {
        let (mut scene, id) = scene_of(&model);
        let instance = scene.instance_mut(id)?.play("walk")?.seek(0.3);
        let shin =
            |instance: &mut Instance| place(instance, LeftLowerLeg).distance(place(instance, LeftFoot));
        let (before, thigh, knee, length) = (
            instance.pose().clone(),
            instance.bone_rotation(LeftUpperLeg)?,
            instance.bone_rotation(LeftLowerLeg)?,
            shin(instance),
        );
        let raised = Quat::from_rotation_x(-1.5);
        instance.set_bones(&[TrackedBone::new(LeftUpperLeg, raised, 0.3)])?;
        assert_same_turn(instance.bone_rotation(LeftUpperLeg)?, thigh.slerp(raised, 0.3));
        assert_same_turn(instance.bone_rotation(LeftLowerLeg)?, knee);
        assert!((shin(instance) / length - 1.0).abs() < 1e-3);

        let (tracked, saved) = (instance.pose().clone(), instance.playback());
        assert_eq!(*instance.set_bones(&[])?.pose(), before);
        assert_eq!(*instance.set_playback(&saved)?.pose(), tracked);
    }
    Ok(())
}

#[test]
fn a_missing_bone_passes_its_turn_on_and_a_twist_joint_takes_its_share() -> Result<()> {
    let model =
        Figure { spine_joints: 1, has_twist_joints: true, axes_seed: 2, ..Figure::PLAIN }.build().model;
    let (mut scene, id) = scene_of(&model);
    let twist = model.joint_parent(bone(&model, LeftHand))?.unwrap();
    let instance = scene.instance_mut(id)?;
    let turn_of =
        |instance: &mut Instance| instance.joint_transform(twist).unwrap().to_scale_rotation_translation().1;
    let at_rest = turn_of(instance);
    instance.set_bones(&[whole(LeftHand, Quat::from_rotation_x(1.0))])?;
    assert_same_turn(turn_of(instance), Quat::from_rotation_x(0.5) * at_rest);

    assert_eq!(model.humanoid().joint(UpperChest), None);
    instance.set_bones(&[whole(UpperChest, Quat::from_rotation_y(FRAC_PI_2))])?;
    assert_near(along(instance, LeftUpperArm, LeftHand), Vec3::NEG_Z, 1e-3);
    Ok(())
}

#[test]
fn wrong_bones_and_values_are_errors_and_right_ones_allocate_nothing() {
    let (mut scene, id) = scene_of(&slider());
    assert_fails(
        scene.instance_mut(id).unwrap().set_bones(&[whole(Head, Quat::IDENTITY)]),
        ErrorKind::NotFound,
        &["no humanoid"],
    );
    let id = scene.spawn(&avatar().load().unwrap(), Mat4::IDENTITY);
    let instance = scene.instance_mut(id).unwrap();
    assert_fails(instance.set_bones(&[whole(Head, Quat::NAN)]), ErrorKind::Invalid, &["Head"]);
    assert_fails(instance.set_arkit(&[("jawDrop", 1.0)]), ErrorKind::NotFound, &["jawDrop"]);
    assert_fails(instance.set_arkit(&[("jawOpen", f32::NAN)]), ErrorKind::Invalid, &["jawOpen"]);
    let all = ARKIT_NAMES.map(|name| (name, 0.5));
    assert_eq!(
        in_steady_frames(
            |_| _ = instance.set_bones(&[whole(Head, Quat::IDENTITY)]).unwrap().set_arkit(&all).unwrap()
        ),
        0
    );
}

/// A head that is no humanoid's, with a square on each of some joints, and blend shapes.
fn head(turn: Quat, joints: &[(&str, Vec3)], shapes: &[&str]) -> Model {
    let mut builder = ModelBuilder::new();
    let skull = builder.add_joint("skull", None, Transform::from_rotation(turn)).unwrap();
    let mut face = quad(Vec3::ZERO, 1.0);
    for name in shapes {
        face.morphs
            .push(MorphTarget::new(builder.add_morph(name, 0.0).unwrap(), [(0, Vec3::X), (2, Vec3::X)]));
    }
    add(&mut builder, "face", Binding::Joint(skull), unlit(WHITE), face);
    for &(name, place) in joints {
        let joint = builder.add_joint(name, Some(skull), Transform::from_translation(place)).unwrap();
        add(&mut builder, name, Binding::Joint(joint), unlit(WHITE), quad(Vec3::ZERO, 0.1));
    }
    builder.build()
}

fn weights_after(model: &Model, values: &[(&str, f32)]) -> Vec<f32> {
    let (mut scene, id) = scene_of(model);
    scene.instance_mut(id).unwrap().set_arkit(values).unwrap().drawn_morph_weights().to_vec()
}

#[test]
fn arkits_values_find_shapes_under_other_spellings() {
    let spellings = [
        (
            "EyeBlinkLeft",
            "eyeblink_l blendShape1.eyeBlink_L A14_Eye_Blink_Left Eyes_L_Blink EYE-blink.L.001 Blink.Left Eyes_eyeBlinkLeft",
        ),
        ("eyeBlinkLeft", "Left_Eye_Closed Genesis8__facs_bs_EyeBlinkLeft_div2"),
        ("eyeLookInLeft", "Eye_L_Look_R eyeLookIn_L"),
        ("mouthFunnel", "Mouth.Funnel Tongue_mouthFunnel Fcl_MTH_O vrc.v_oh viseme_O O"),
    ];
    for (value, names) in spellings {
        for name in names.split(' ') {
            let shapes =
                [name, "eyeBlink_R", "eyeBlinkLeft_mouthFunnel", "left", "Eye_L_Look_L", "Blink_L_2"];
            let found = weights_after(&head(Quat::IDENTITY, &[], &shapes), &[(value, 0.7)]);
            assert_eq!(found, [0.7, 0.0, 0.0, 0.0, 0.0, 0.0], "{name}");
        }
    }
    let both = head(Quat::IDENTITY, &[], &["Fcl_EYE_Close_L", "eyeBlinkLeft"]);
    assert_eq!(weights_after(&both, &[("eyeBlinkLeft", 1.0)]), [0.0, 1.0]);

    let model = head(Quat::IDENTITY, &[], &["browInnerUp_L", "browInnerUp_R", "Smile"]);
    assert_eq!(
        weights_after(&model, &[("browInnerUp", 0.4), ("mouthSmileLeft", 1.0), ("mouthSmileRight", 0.5)]),
        [0.4, 0.4, 0.75]
    );
    let model = head(Quat::IDENTITY, &[], &ARKIT_NAMES);
    let values = Vec::from_iter((1..=52).map(|number| number as f32 / 64.0));
    assert_eq!(weights_after(&model, &Vec::from_iter(ARKIT_NAMES.into_iter().zip(values.clone()))), values);
}

#[test]
fn vrms_expressions_stand_in_for_shapes_and_a_jaw_for_those() -> Result<()> {
    let model =
        head(Quat::IDENTITY, &[("upperJaw", Vec3::ZERO), ("lowerJaw", Vec3::NEG_Y)], &["x", "y", "z"]);
    let expressions = ["aa", "blink", "happy"].into_iter().zip(model.morphs().iter());
    let expressive = model.with_expressions(&Vec::from_iter(
        expressions.map(|(name, (morph, _))| Expression::new(name).add_morph(morph, 1.0).clone()),
    ))?;
    let values = [("jawOpen", 1.0), ("eyeBlinkLeft", 1.0), ("eyeBlinkRight", 0.5)];
    assert_eq!(weights_after(&expressive, &values), [1.0, 0.75, 0.0]);

    let (mut scene, id) = scene_of(&expressive);
    let saved = scene.instance_mut(id)?.set_arkit(&values)?.playback();
    let instance = scene.instance_mut(id)?.clear_arkit().set_playback(&saved)?;
    assert_eq!(
        instance.set_arkit(&[("mouthClose", 0.0), ("eyeBlinkRight", 1.0)])?.drawn_morph_weights(),
        [1.0, 1.0, 0.0]
    );

    for (model, drop) in [(model, 0.35_f32.sin()), (expressive, 0.0)] {
        let (mut scene, id) = scene_of(&model);
        let instance = scene.instance_mut(id)?.set_arkit(&values)?;
        assert!((instance.joint_transform("lowerJaw")?.z_axis.y + drop).abs() < 1e-4);
        assert_eq!(instance.clear_arkit().pose(), model.rest_pose());
    }
    Ok(())
}

#[test]
fn eye_joints_look_with_no_set_up_whichever_way_the_head_faces() -> Result<()> {
    let joints = [
        ("eye_lid.L", Vec3::X),
        ("eye_highlight.L", Vec3::X),
        ("eye.L", Vec3::X * 0.3),
        ("eye.R", Vec3::X * -0.3),
    ];
    for turn in [0.0, FRAC_PI_2, PI].map(Quat::from_rotation_y) {
        let (mut scene, id) = scene_of(&head(turn, &joints, &[]));
        let ahead = |instance: &mut Instance, eye: &str| {
            turn.inverse() * instance.joint_transform(eye).unwrap().z_axis.truncate()
        };
        let target = vec3(0.2, -0.1, 1.0);
        let instance = scene.instance_mut(id)?.set_gaze(Some(turn * target * 50.0))?;
        assert_near(ahead(instance, "eye.L"), target.normalize(), 1e-3);
        assert_near(ahead(instance, "eye_lid.L"), Vec3::Z, 1e-5);

        instance.set_gaze(None)?.set_arkit(&[("eyeLookOutLeft", 1.0), ("eyeLookUpRight", 1.0)])?;
        assert_near(ahead(instance, "eye.L"), Quat::from_rotation_y(0.45) * Vec3::Z, 1e-3);
        assert_near(ahead(instance, "eye.R"), Quat::from_rotation_x(-0.25) * Vec3::Z, 1e-3);
        assert_near(ahead(instance.set_gaze(Some(turn * target * 50.0))?, "eye.L"), target.normalize(), 1e-3);
    }
    Ok(())
}

#[test]
fn look_shapes_look_with_no_set_up() -> Result<()> {
    for shapes in [["eyeLookOut_L", "eyeLookIn_L", "eyeLookUp_L"], ["look_left", "look_right", "look_up"]] {
        let (mut scene, id) = scene_of(&head(Quat::IDENTITY, &[], &shapes));
        assert_eq!(
            scene.instance_mut(id)?.set_gaze(Some(vec3(5.0, 0.0, 1.0)))?.drawn_morph_weights(),
            [1.0, 0.0, 0.0]
        );
        assert_eq!(
            scene.instance_mut(id)?.set_gaze(Some(vec3(0.0, 5.0, 1.0)))?.drawn_morph_weights(),
            [0.0, 0.0, 1.0]
        );
    }
    Ok(())
}

//! Retargeting between rigs with the faults of real captures and asset packs.

use crate::support::humanoids::*;
use crate::support::walker::*;
use crate::support::*;
use HumanBone::*;

/// A joint's name, its parent's, its place at rest, and where its vertices are if it has any.
type Joint = (String, String, Vec3, Option<Vec3>);

/// The joints of the plain figure.
fn person() -> Vec<Joint> {
    let model = Figure::PLAIN.build().model;
    let (mut scene, id) = scene_of(&model);
    let name = |joint: JointId| model.joints().name(joint).unwrap().replace("mixamorig:", "");
    let joint = |(joint, _): (JointId, &str)| {
        let (parent, place) = (model.joint_parent(joint).unwrap(), joint_position(&mut scene, id, joint));
        (name(joint), parent.map(name).unwrap_or_default(), place, parent.map(|_| place))
    };
    model.joints().iter().map(joint).filter(|(name, ..)| !name.starts_with("digit")).collect()
}

fn edit<'a>(joints: &'a mut [Joint], name: &str) -> &'a mut Joint {
    joints.iter_mut().find(|joint| joint.0 == name).unwrap()
}

/// Each joint's vertices are a part of its name.
fn build(joints: &[Joint]) -> Model {
    build_stout(joints, "", Vec3::ZERO)
}

/// The joint `stout` has a box of flesh with these half sizes.
fn build_stout(joints: &[Joint], stout: &str, radii: Vec3) -> Model {
    let (mut builder, mut added) =
        (ModelBuilder::with_options(full_detail()), Vec::<(&Joint, JointId)>::new());
    while added.len() < joints.len() {
        for joint @ (name, parent, place, _) in joints {
            let above = added.iter().find(|(other, _)| other.0 == *parent).map(|&(other, id)| (other.2, id));
            if (above.is_some() || parent.is_empty()) && added.iter().all(|(other, _)| other.0 != *name) {
                let rest = Transform::from_translation(place - above.map_or(Vec3::ZERO, |above| above.0));
                added.push((joint, builder.add_joint(name, above.map(|above| above.1), rest).unwrap()));
            }
        }
    }
    let skin = builder.add_skin(&Vec::from_iter(added.iter().map(|&(_, id)| id))).unwrap();
    for (&((name, _, _, flesh), _), bone) in added.iter().zip(0..) {
        let Some(center) = flesh else { continue };
        let mut mesh = quad(*center, 0.02);
        mesh.influences = (0..4).map(|_| [(bone, 1.0)]).collect();
        if name == stout {
            let corners = [Vec3::ONE, vec3(1.0, -1.0, -1.0), vec3(-1.0, 1.0, -1.0), vec3(-1.0, -1.0, 1.0)];
            mesh.positions = corners.map(|corner| center + corner * radii).into();
        }
        add(&mut builder, name, Binding::Skin(skin), unlit(WHITE), mesh);
    }
    builder.build()
}

/// The plain figure on its way along +z, with its hips swinging and its arms bent.
fn walk() -> Model {
    let model = Figure::PLAIN.build().model;
    let mut clip = Walk { twist: 0.3, ..WALK }.clip(&model);
    let start = model.rest_pose().joints[bone(&model, Hips).index()].translation - Vec3::Y * 0.09;
    clip.add_translation(bone(&model, Hips), Interpolation::Linear, &[0.0, 1.0], &[start, start + Vec3::Z]);
    for (part, turn) in [
        (LeftUpperArm, -1.2 * Vec3::Z),
        (RightUpperArm, Vec3::Z),
        (LeftLowerArm, -Vec3::Y),
        (RightLowerArm, Vec3::Y),
    ] {
        clip.add_rotation(bone(&model, part), Interpolation::Step, &[0.0], &[Quat::from_scaled_axis(turn)]);
    }
    model.with_clip("walk", clip).unwrap()
}

/// The skeleton and the motion of `model` with no skin. `axes` turns each joint's own, and `rest` makes the rest pose of a joint
/// from that of the motion's first frame.
fn captured(model: &Model, axes: Quat, rest: impl Fn(Transform) -> Transform) -> Model {
    let times = Vec::from_iter((0..=30).map(|key| key as f32 / 30.0));
    let mut poses = vec![model.rest_pose().clone(); times.len()];
    for (pose, &time) in poses.iter_mut().zip(&times) {
        model.sample_clip(0, time, pose).unwrap();
    }
    let (mut builder, mut clip) = (ModelBuilder::new(), ClipBuilder::new());
    for (joint, name) in model.joints().iter() {
        let parent = model.joint_parent(joint).unwrap();
        let above = Transform::from_rotation(if parent.is_some() { axes.inverse() } else { Quat::IDENTITY });
        let keys = Vec::from_iter(
            poses.iter().map(|pose| above * pose.joints[joint.index()] * Transform::from_rotation(axes)),
        );
        builder.add_joint(name, parent, rest(keys[0])).unwrap();
        clip.add_translation(
            joint,
            Interpolation::Linear,
            &times,
            &Vec::from_iter(keys.iter().map(|key| key.translation)),
        );
        clip.add_rotation(
            joint,
            Interpolation::Linear,
            &times,
            &Vec::from_iter(keys.iter().map(|key| key.rotation)),
        );
    }
    builder.add_clip("walk", clip).unwrap();
    builder.build()
}

/// Holds the bones of `model`, as it plays its last clip, against those of the plain figure's walk.
#[track_caller]
fn assert_walks(model: &Model, tolerance: f32) {
    let ((mut scene, id), (mut plain, plain_id)) = (scene_of(model), scene_of(&walk()));
    for time in [0.1, 0.4, 0.8] {
        let found = scene.instance_mut(id).unwrap().play(model.clips().len() - 1).unwrap().seek(time);
        let wanted = plain.instance_mut(plain_id).unwrap().play(0).unwrap().seek(time);
        for part in [LeftUpperLeg, RightUpperLeg, LeftUpperArm, RightUpperArm, Head, LeftHand, RightFoot] {
            let [found, wanted] = [&mut *found, &mut *wanted]
                .map(|one| one.bone_transform(part).unwrap().to_scale_rotation_translation());
            assert!(found.2.distance(wanted.2) < tolerance, "{part:?} is at {}, not {}", found.2, wanted.2);
            assert!(
                found.1.angle_between(wanted.1) < 10.0 * tolerance,
                "{part:?} is turned by {}",
                found.1.angle_between(wanted.1)
            );
        }
    }
}

#[test]
fn a_capture_may_rest_in_any_pose_or_in_none() -> Result<()> {
    let along_x = |first: Transform| Transform::from_translation(Vec3::X * first.translation.length());
    let no_offsets = |_| Transform::IDENTITY;
    let crouched =
        |first: Transform| Transform::new(first.translation, Quat::from_rotation_x(0.3), Vec3::ONE);
    let rests: [&dyn Fn(Transform) -> Transform; 4] = [&along_x, &no_offsets, &crouched, &|first| first];
    let target = Figure { names: NAMINGS[1], axes_seed: 3, ..Figure::PLAIN }.build().model;
    for rest in rests {
        for axes in [Quat::from_rotation_z(FRAC_PI_2), Quat::from_scaled_axis(vec3(0.4, 1.0, -0.7))] {
            assert_walks(&target.with_retargeted_clips(&captured(&walk(), axes, rest))?, 0.015);
        }
    }
    Ok(())
}

#[test]
fn positions_of_zero_in_a_capture_do_not_collapse_the_body() -> Result<()> {
    let source = walk();
    let mut clip = source.clip_builder(0)?;
    for (joint, _) in source.joints().iter().skip(2) {
        clip.add_translation(joint, Interpolation::Step, &[0.0], &[Vec3::ZERO]);
    }
    assert_walks(&build(&person()).with_retargeted_clips(&source.with_clip("walk", clip)?)?, 2e-3);
    Ok(())
}

#[test]
fn stubs_are_no_thighs_and_a_floor_is_no_pelvis() -> Result<()> {
    let mut joints = person();
    let pelvis = edit(&mut joints, "Hips").2;
    for side in ["Left", "Right"] {
        edit(&mut joints, &format!("{side}UpLeg")).1 = format!("{side}ThighJoint");
        joints.push((format!("{side}ThighJoint"), "Hips".into(), pelvis, Some(pelvis)));
    }
    edit(&mut joints, "Armature").1 = "HipsPlane".into();
    joints.push(("HipsPlane".into(), String::new(), Vec3::ZERO, Some(Vec3::Z * 0.3)));
    for joint in &mut joints {
        for name in [&mut joint.0, &mut joint.1].into_iter().filter(|name| *name == "Hips") {
            *name = "Body".into();
        }
    }
    let model = build(&joints).with_retargeted_clips(&walk())?;
    assert_eq!(
        [Hips, LeftUpperLeg].map(|part| model.joints().name(bone(&model, part)).unwrap()),
        ["Body", "LeftUpLeg"]
    );
    assert_walks(&model, 2e-3);
    let (mut scene, id) = scene_at(&model, 0.9);
    assert_eq!(joint_position(&mut scene, id, "HipsPlane"), Vec3::ZERO);
    Ok(())
}

#[test]
fn feet_may_be_bare_controls_outside_the_legs() -> Result<()> {
    let mut joints = person();
    joints.retain(|joint| !joint.0.contains("Toe"));
    for side in ["Left", "Right"] {
        let foot = edit(&mut joints, &format!("{side}Foot"));
        *foot = (format!("IK_Foot_{side}"), "Armature".into(), foot.2, None);
    }
    assert_walks(&build(&joints).with_retargeted_clips(&walk())?, 0.03);
    Ok(())
}

#[test]
fn thumbs_weapons_and_skin_on_the_root_go_with_the_body() -> Result<()> {
    let mut joints = person();
    let (hand, hips) = (edit(&mut joints, "LeftHand").2, edit(&mut joints, "Hips").2);
    let thumb = hand + vec3(0.03, 0.0, 0.04);
    joints.push(("LeftThumb1".into(), "LeftForeArm".into(), thumb, Some(thumb)));
    joints.push(("Axe".into(), "Armature".into(), Vec3::Z * 0.01, Some(hand + Vec3::X * 0.08)));
    joints.push(("Scene".into(), String::new(), Vec3::ZERO, None));
    *edit(&mut joints, "Armature") =
        ("Armature".into(), "Scene".into(), Vec3::Y * 0.01, Some(hips + Vec3::Z * 0.05));

    let source = walk();
    let mut clip = source.clip_builder(0)?;
    clip.add_rotation(bone(&source, LeftHand), Interpolation::Step, &[0.0], &[Quat::from_rotation_z(1.0)]);
    let model = build(&joints).with_retargeted_clips(&source.with_clip("walk", clip)?)?;
    let (mut scene, id) = scene_at(&model, 0.8);
    let (rest, posed) = (rest_positions(&model), positions(&mut scene, id));
    for (part, leader) in [("LeftThumb1", "LeftHand"), ("Axe", "LeftHand"), ("Armature", "Hips")] {
        let vertex = 4 * model.parts().find(part)?.index();
        let carried = scene
            .instance_mut(id)?
            .joint_transform(leader)?
            .transform_point3(rest[vertex] - edit(&mut joints, leader).2);
        assert_near(posed[vertex], carried, 2e-3);
    }
    Ok(())
}

/// Swaps left and right in the names that hold one of `words`.
fn with_swapped(mut joints: Vec<Joint>, words: &[&str]) -> Vec<Joint> {
    for name in joints.iter_mut().flat_map(|joint| [&mut joint.0, &mut joint.1]) {
        if words.iter().any(|word| name.contains(word)) {
            let [from, to] = if name.starts_with("Left") { ["Left", "Right"] } else { ["Right", "Left"] };
            *name = name.replace(from, to);
        }
    }
    joints
}

fn without(words: &[&str]) -> Vec<Joint> {
    person().into_iter().filter(|joint| !words.iter().any(|word| joint.0.contains(word))).collect()
}

fn with_knees_ahead(mut joints: Vec<Joint>, lead: f32) -> Model {
    for knee in ["LeftLeg", "RightLeg"] {
        edit(&mut joints, knee).2.z += lead;
    }
    build(&joints)
}

fn squatting(model: &Model) -> Result<Model> {
    let mut squat = ClipBuilder::new();
    for (joint, angle) in [("LeftUpLeg", -0.5), ("LeftLeg", 1.0), ("RightUpLeg", -0.5), ("RightLeg", 1.0)] {
        let turn = Quat::from_rotation_x(angle);
        squat.add_rotation(model.joints().find(joint)?, Interpolation::Step, &[0.0], &[turn]);
    }
    model.with_clip("squat", squat)
}

#[test]
fn knees_tell_the_sides_where_feet_do_not_and_any_doubt_gives_a_warning() -> Result<()> {
    let named_right = |lead: f32| with_knees_ahead(without(&["Toe"]), lead);
    let swapped =
        |joints: Vec<Joint>, lead: f32| with_knees_ahead(with_swapped(joints, &["Left", "Right"]), lead);
    let by_clip = squatting(&swapped(without(&["Toe"]), 0.0))?;
    let cases = [
        (named_right(0.0), "LeftUpLeg", true),
        (named_right(0.04), "LeftUpLeg", false),
        (named_right(-0.025), "LeftUpLeg", true),
        (squatting(&named_right(-0.05))?, "LeftUpLeg", false),
        (with_knees_ahead(person(), -0.15), "LeftUpLeg", false),
        (swapped(without(&["Toe"]), 0.05), "RightUpLeg", true),
        (by_clip.without_clips(), "RightUpLeg", true),
        (by_clip, "RightUpLeg", true),
        (swapped(person(), -0.04), "LeftUpLeg", true),
    ];
    for (case, (model, left_thigh, doubts)) in cases.into_iter().enumerate() {
        let model = model.with_retargeted_clips(&walk())?;
        let warns = model.warnings().iter().any(|warning| warning.to_string().contains("may be swapped"));
        assert_eq!((model.joints().name(bone(&model, LeftUpperLeg))?, warns), (left_thigh, doubts), "{case}");
    }
    Ok(())
}

#[test]
fn the_node_of_a_rigid_mesh_is_not_taken_for_the_bone_that_it_is_named_after() -> Result<()> {
    let mut joints = person();
    for name in ["LeftLeg", "RightLeg", "LeftFoot", "RightFoot", "Head"] {
        let joint = edit(&mut joints, name);
        let (node, middle) = (format!("{name}.001"), joint.2 + vec3(0.0, -0.2, 0.05));
        joint.3 = None;
        joints.push((node.clone(), name.into(), middle, name.ends_with("Leg").then_some(middle)));
        joints.push((format!("mesh{}", joints.len()), node, Vec3::NEG_ONE, Some(middle)));
    }
    let model = build(&joints).with_retargeted_clips(&walk())?;
    assert_eq!(
        [LeftLowerLeg, LeftFoot, Head].map(|part| model.joints().name(bone(&model, part)).unwrap()),
        ["LeftLeg", "LeftFoot", "Head"]
    );
    assert_walks(&model, 2e-3);
    Ok(())
}

/// The plain figure in one pose, with its hips at a height.
fn posed(height: f32, turns: &[(HumanBone, f32)]) -> Model {
    let (model, mut clip) = (Figure::PLAIN.build().model, ClipBuilder::new());
    clip.add_translation(bone(&model, Hips), Interpolation::Step, &[0.0], &[Vec3::Y * height]);
    for &(part, pitch) in turns {
        clip.add_rotation(bone(&model, part), Interpolation::Step, &[0.0], &[Quat::from_rotation_x(pitch)]);
    }
    model.with_clip("pose", clip).unwrap()
}

fn lowest_vertex(model: &Model) -> f32 {
    let (mut scene, id) = scene_at(model, 0.0);
    positions(&mut scene, id).iter().map(|point| point.y).fold(1.0, f32::min)
}

#[test]
fn a_foot_without_toes_stands_on_its_tip_when_the_source_is_on_tiptoe() -> Result<()> {
    for length in [0.06, 0.12, 0.24] {
        let mut joints = without(&["Toe"]);
        let hips = edit(&mut joints, "Hips").2.y;
        for foot in ["LeftFoot", "RightFoot"] {
            let foot = edit(&mut joints, foot);
            foot.3 = Some(foot.2.with_y(0.02) + Vec3::Z * length);
        }
        let source =
            posed(hips + 0.07, &[(LeftFoot, 0.9), (RightFoot, 0.9), (LeftToes, -0.9), (RightToes, -0.9)]);
        let lowest = lowest_vertex(&build(&joints).with_retargeted_clips(&source)?);
        assert!(lowest.abs() < 0.035, "{lowest} for {length}");
    }
    Ok(())
}

#[test]
fn a_stout_trunk_lies_on_the_floor() -> Result<()> {
    let source = posed(0.11, &[(Hips, -FRAC_PI_2)]);
    for (joint, radii) in [
        ("Hips", Vec3::splat(0.25)),
        ("Hips", Vec3::splat(0.6)),
        ("Hips", vec3(0.25, 0.25, 0.4)),
        ("Hips", vec3(0.4, 0.25, 0.25)),
        ("Spine1", vec3(0.3, 0.06, 0.3)),
    ] {
        let lowest = lowest_vertex(&build_stout(&person(), joint, radii).with_retargeted_clips(&source)?);
        assert!(lowest.abs() < 0.01, "{lowest} for {radii}");
    }
    Ok(())
}

#[test]
fn what_will_not_carry_over_is_named_in_a_warning() -> Result<()> {
    let mut long_arms = person();
    for hand in ["LeftHand", "RightHand"] {
        edit(&mut long_arms, hand).2.x *= 1.6;
    }
    for (model, words) in [
        (build(&long_arms), "arms have other proportions"),
        (build(&without(&["Hand"])), "no joints for its hands"),
        (build_stout(&person(), "Head", Vec3::splat(0.3)), "head is large"),
        (build_stout(&person(), "LeftFoot", Vec3::splat(0.3)), "feet are large"),
    ] {
        let model = model.with_retargeted_clips(&walk())?;
        assert_warns(&model, &[words]);
        assert_eq!(model.with_retargeted_clips(&walk())?.warnings(), model.warnings());
    }
    let target = Figure { axes_seed: 3, ..Figure::PLAIN }.build().model;
    assert_eq!(target.with_retargeted_clips(&walk())?.warnings(), []);

    let mut joints = person();
    let [hips, hand] = ["Hips", "LeftHand"].map(|name| edit(&mut joints, name).2);
    joints.push(("Tail".into(), "Hips".into(), hips - Vec3::Z * 0.2, Some(hips - Vec3::Z * 0.3)));
    joints.push(("LeftHandIndex1".into(), "LeftHand".into(), hand + Vec3::X * 0.08, None));
    let (source, mut wag) = (build(&joints), ClipBuilder::new());
    for joint in ["Tail", "Head", "LeftHandIndex1"] {
        let turns = [Quat::IDENTITY, Quat::from_rotation_y(1.0)];
        wag.add_rotation(source.joints().find(joint)?, Interpolation::Linear, &[0.0, 1.0], &turns);
    }
    wag.add_scale(source.joints().find("RightHand")?, Interpolation::Step, &[0.0], &[Vec3::splat(2.0)]);
    edit(&mut joints, "Head").1 = "Spine2".into();
    edit(&mut joints, "Tail").0 = "Tail1".into();
    let model = build(&joints).with_retargeted_clips(&source.with_clip("wag", wag)?)?;
    assert_warns(&model, &["is left out", "\"Tail\"", "\"RightHand\""]);
    assert!(model.warnings().iter().all(|warning| !warning.to_string().contains("Head")));
    assert_warns(&model, &["fewer than 3 fingers"]);
    Ok(())
}

#[test]
fn sides_that_are_named_the_wrong_way_round_are_put_right() -> Result<()> {
    for swapped in [&["Leg", "Foot", "Toe", "Shoulder", "Arm", "Hand"][..], &["Shoulder", "Arm", "Hand"]] {
        let model = build(&with_swapped(person(), swapped)).with_retargeted_clips(&walk())?;
        assert_eq!(model.forward(), Vec3::Z);
        assert_walks(&model, 2e-3);
    }
    Ok(())
}

#[test]
fn a_body_that_was_bound_facing_another_way_walks_as_its_own_clips_face() -> Result<()> {
    let turned =
        Figure { space: Mat4::from_rotation_y(FRAC_PI_2), names: NAMINGS[1], ..Figure::PLAIN }.build().model;
    let mut own = ClipBuilder::new();
    own.add_rotation(turned.joints().find("Armature")?, Interpolation::Step, &[0.0], &[Quat::IDENTITY]);
    let turned = turned.with_clip("idle", own)?;
    for model in [turned.clone(), turned.without_clips()] {
        assert_walks(&model.with_retargeted_clips(&walk())?, 2e-3);
    }
    Ok(())
}

#[test]
fn thighs_that_were_left_slid_along_the_spine_go_where_they_were_bound() -> Result<()> {
    let mut joints = person();
    for thigh in ["LeftUpLeg", "RightUpLeg"] {
        edit(&mut joints, thigh).1 = "Spine1".into();
    }
    let bound = build(&joints);
    let (mut builder, mut binds) = (ModelBuilder::new(), Vec::new());
    for (joint, name) in bound.joints().iter() {
        let (mut rest, twist) =
            (bound.rest_pose().joints[joint.index()], Transform::from_rotation(Quat::from_rotation_y(0.4)));
        rest = if name == "Spine1" {
            rest * twist
        } else if name.ends_with("UpLeg") {
            twist.inverse() * rest
        } else {
            rest
        };
        binds.push((
            builder.add_joint(name, bound.joint_parent(joint)?, rest)?,
            Mat4::from_translation(-edit(&mut joints, name).2),
        ));
    }
    let mut mesh = quad(Vec3::Y, 0.1);
    mesh.influences =
        (0..4).map(|_| Vec::from_iter((1..binds.len() as u32).map(|bone| (bone, 1.0)))).collect();
    let skin = builder.add_skin_with_inverse_binds(&binds)?;
    add(&mut builder, "body", Binding::Skin(skin), unlit(WHITE), mesh);
    assert_walks(&builder.build().with_retargeted_clips(&walk())?, 2e-3);
    Ok(())
}

/// A rig whose joints `turned` rest so, whose skin lacks the joint `bare`, and whose clip puts it as it was bound.
fn left_posed(mut joints: Vec<Joint>, turned: &[&str], bare: &str) -> Result<Model> {
    let bound = build(&joints);
    let (mut builder, mut binds, mut upright) = (ModelBuilder::new(), Vec::new(), ClipBuilder::new());
    for (joint, name) in bound.joints().iter() {
        let mut rest = bound.rest_pose().joints[joint.index()];
        if turned.contains(&name) {
            rest.rotation = Quat::from_rotation_y(0.5);
            upright.add_rotation(joint, Interpolation::Step, &[0.0], &[Quat::IDENTITY]);
        }
        builder.add_joint(name, bound.joint_parent(joint)?, rest)?;
        binds.extend((name != bare).then(|| (joint, Mat4::from_translation(-edit(&mut joints, name).2))));
    }
    let mut mesh = quad(Vec3::Y, 0.1);
    mesh.influences =
        (0..4).map(|_| Vec::from_iter((1..binds.len() as u32).map(|bone| (bone, 1.0)))).collect();
    let skin = builder.add_skin_with_inverse_binds(&binds)?;
    add(&mut builder, "body", Binding::Skin(skin), unlit(WHITE), mesh);
    builder.add_clip("upright", upright)?;
    Ok(builder.build())
}

#[test]
fn a_control_was_bound_as_the_joint_that_it_drives_and_a_bare_bone_as_its_parent() -> Result<()> {
    let mut with_control = person();
    let (_, parent, place, _) = edit(&mut with_control, "Spine1").clone();
    with_control.push(("Ribs".into(), parent, place, Some(place)));
    let target = Figure { names: NAMINGS[1], ..Figure::PLAIN }.build().model;
    for source in [
        left_posed(with_control, &["Spine1", "Ribs"], "Spine1")?,
        left_posed(person(), &["Neck", "RightShoulder"], "LeftShoulder")?,
    ] {
        let (mut scene, id) = scene_at(&target.with_retargeted_clips(&source)?, 0.0);
        for part in [Spine, Chest, UpperChest, LeftShoulder, Head] {
            assert_near(scene.instance_mut(id)?.bone_transform(part)?.x_axis.truncate(), Vec3::X, 0.01);
        }
    }
    Ok(())
}

#[test]
fn rats_frogs_and_sharks_are_refused_with_the_reason() {
    // The hind limb and the front one, each as three places on the left, and the tip of a tail.
    let rat = (
        [[0.1, 0.3, -0.3], [0.1, 0.2, -0.4], [0.1, 0.0, -0.3]],
        [[0.1, 0.3, 0.3], [0.1, 0.15, 0.3], [0.1, 0.0, 0.32]],
        -0.8,
    );
    let frog = (
        [[0.1, 0.2, -0.2], [0.4, 0.25, 0.0], [0.25, 0.1, -0.4]],
        [[0.1, 0.3, 0.2], [0.3, 0.3, 0.2], [0.5, 0.3, 0.25]],
        -0.3,
    );
    let shark = (
        [[0.1, 0.5, -0.4], [0.14, 0.5, -0.55], [0.18, 0.5, -0.7]],
        [[0.1, 0.5, 0.5], [0.3, 0.5, 0.4], [0.5, 0.5, 0.3]],
        -1.6,
    );
    for ((hind, front, tail), names, reason) in [
        (rat, ["BackLeg", "FrontUpLeg"], "named as legs"),
        (rat, ["a", "b"], "all fours"),
        (frog, ["a", "b"], "do not lead down"),
        (shark, ["a", "b"], "too short"),
    ] {
        let joint =
            |name: &str, parent: &str, place: Vec3| (name.to_owned(), parent.to_owned(), place, Some(place));
        let [rump, chest] = [hind, front].map(|limb| Vec3::from(limb[0]).with_x(0.0));
        let mut joints = vec![
            joint("rump", "", rump),
            joint("chest", "rump", chest),
            joint("tail", "rump", rump.with_z(tail)),
        ];
        for (limb, name, trunk) in [(hind, names[0], "rump"), (front, names[1], "chest")] {
            for (side, sign) in [("L", 1.0), ("R", -1.0)] {
                for (index, place) in limb.into_iter().enumerate() {
                    let parent =
                        if index == 0 { trunk.into() } else { format!("{name}{}.{side}", index - 1) };
                    joints.push(joint(
                        &format!("{name}{index}.{side}"),
                        &parent,
                        Vec3::from(place) * vec3(sign, 1.0, 1.0),
                    ));
                }
            }
        }
        assert_fails(
            build(&joints).with_retargeted_clips(&walk()),
            ErrorKind::NotFound,
            &["no humanoid", reason],
        );
    }
}

//! Finding a humanoid's bones, and playing its clips on another.

use crate::support::gltf::*;
use crate::support::humanoids::*;
use crate::support::*;
use HumanBone::*;
use fastrand::Rng;

fn random_figure(rng: &mut Rng) -> Figure {
    let turns = [
        Quat::IDENTITY,
        Quat::from_rotation_x(FRAC_PI_2),
        Quat::from_rotation_y(PI),
        Quat::from_rotation_y(FRAC_PI_2),
    ];
    Figure {
        names: rng.choice(NAMINGS).unwrap(),
        space: Mat4::from_quat(rng.choice(turns).unwrap())
            * Mat4::from_scale(Vec3::splat(rng.choice([1.0, 100.0]).unwrap())),
        spine_joints: rng.usize(1..5),
        leg: [0.35 + 0.15 * rng.f32(), 0.35 + 0.15 * rng.f32()],
        droop: rng.choice([0.0, 0.8, 1.4]).unwrap(),
        elbow_bend: rng.choice([0.0, 0.7]).unwrap(),
        axes_seed: rng.u64(..),
        has_twist_joints: rng.bool(),
        ..Figure::PLAIN
    }
}

/// The figure with one clip, which within a second turns each joint at random and moves the hips by `travel`.
fn dancing(figure: Figure, travel: Vec3, rng: &mut Rng) -> Built {
    let mut built = figure.build();
    let rest = built.model.rest_pose();
    let mut clip = ClipBuilder::new();
    for (joint, name) in built.model.joints().iter().skip(1).filter(|(_, name)| !name.starts_with("twist")) {
        let own = rest.joints[joint.index()].rotation;
        let turned = own
            * Quat::from_scaled_axis(random_vector(rng) * if name.starts_with("digit") { 0.6 } else { 0.35 });
        clip.add_rotation(joint, Interpolation::Linear, &[0.0, 1.0], &[own, turned]);
    }
    let hips = built.bones.joint(Hips).unwrap();
    let start = rest.joints[hips.index()].translation;
    let end =
        start + rest.joints[0].to_mat4().inverse().transform_vector3(figure.space.transform_vector3(travel));
    clip.add_translation(hips, Interpolation::Linear, &[0.0, 1.0], &[start, end]);
    built.model = built.model.with_clip("dance", clip).unwrap();
    built
}

/// A figure at a moment of a clip, measured in metres with +y up and facing +z.
struct Posed<'a> {
    figure: Figure,
    built: &'a Built,
    scene: Scene,
    id: InstanceId,
}

impl<'a> Posed<'a> {
    fn new(figure: Figure, built: &'a Built, model: &Model, time: f32) -> Self {
        let (scene, id) = scene_at(model, time);
        Self { figure, built, scene, id }
    }

    fn position(&mut self, bone: HumanBone) -> Vec3 {
        let in_model = joint_position(&mut self.scene, self.id, self.built.bones.joint(bone).unwrap());
        self.figure.space.inverse().transform_point3(in_model)
    }

    fn orientation(&mut self, joint: JointId) -> Quat {
        let space = self.figure.space.to_scale_rotation_translation().1;
        space.inverse() * self.built.orientation(&mut self.scene, self.id, joint)
    }

    fn named_orientation(&mut self, name: &str) -> Quat {
        self.orientation(self.built.model.joints().find(name).unwrap())
    }

    /// The height of the lowest sole, and the point between the thighs, in lengths of the leg.
    fn footing(&mut self) -> (f32, Vec3) {
        let heights = [(LeftFoot, 0.08), (RightFoot, 0.08), (LeftToes, 0.02), (RightToes, 0.02)];
        let lowest = heights
            .map(|(bone, resting)| self.position(bone).y - resting)
            .into_iter()
            .fold(f32::MAX, f32::min);
        let pelvis = self.position(LeftUpperLeg).midpoint(self.position(RightUpperLeg));
        let leg: f32 = self.figure.leg.iter().sum();
        (lowest / leg, pelvis.with_y(0.0) / leg)
    }
}

#[track_caller]
fn assert_turned_alike(found: Quat, expected: Quat, what: impl std::fmt::Debug) {
    let angle = found.normalize().angle_between(expected.normalize());
    assert!(angle < 0.02, "{what:?} is off by {angle} radians");
}

#[test]
fn bones_are_found_by_every_tools_names_and_by_shape_alone() {
    let rng = &mut Rng::with_seed(2);
    for names in NAMINGS.repeat(6) {
        let built = Figure { names, ..random_figure(rng) }.build();
        let guessed = built.model.humanoid();
        for bone in HumanBone::all().filter(|&bone| built.bones.joint(bone).is_some()) {
            assert_eq!(guessed.joint(bone), built.bones.joint(bone), "{bone:?} among {names}");
        }
        assert_eq!(guessed.joint(RightMiddleIntermediate), built.model.joints().find("digit121").ok());
    }
}

#[test]
fn any_figure_moves_as_any_other_does_and_keeps_its_own_proportions() -> Result<()> {
    let rng = &mut Rng::with_seed(3);
    for case in 0..60 {
        let [from, mut to] = [random_figure(rng), random_figure(rng)];
        to.has_loose_feet = case % 3 == 0 && to.names != NAMINGS[8];
        let (source, target) = (dancing(from, vec3(0.5, 0.1, 2.0), rng), to.build());
        let model = target.model.with_retargeted_clips(&source.model)?;
        assert_eq!(model.clip_duration("dance")?, 1.0);

        for time in [0.0, 0.61, 1.0] {
            let (mut wanted, mut found) =
                (Posed::new(from, &source, &source.model, time), Posed::new(to, &target, &model, time));
            for bone in HumanBone::all().filter(|&bone| bone != Neck) {
                let Some((own, other)) = target.bones.joint(bone).zip(source.bones.joint(bone)) else {
                    continue;
                };
                assert_turned_alike(found.orientation(own), wanted.orientation(other), (case, bone));
            }
            for finger in ["digit000", "digit012", "digit131"] {
                assert_turned_alike(
                    found.named_orientation(finger),
                    wanted.named_orientation(finger),
                    (case, finger),
                );
            }
            for (start, end, length) in [
                (LeftLowerLeg, LeftFoot, to.leg[1]),
                (RightUpperLeg, RightLowerLeg, to.leg[0]),
                (LeftLowerArm, LeftHand, 0.26),
            ] {
                assert!(
                    (found.position(start).distance(found.position(end)) - length).abs() < 2e-3,
                    "{case}: {start:?}"
                );
            }

            let ((found_sole, found_pelvis), (sole, pelvis)) = (found.footing(), wanted.footing());
            assert!((found_sole - sole).abs() < 5e-3, "{case}: the sole is at {found_sole}, not {sole}");
            assert_near(found_pelvis, pelvis, 5e-3);
        }
    }
    Ok(())
}

/// The plain figure, holding one bone turned.
fn holding(bone: HumanBone, turn: Quat) -> Built {
    let mut built = Figure::PLAIN.build();
    let mut clip = ClipBuilder::new();
    clip.add_rotation(built.bones.joint(bone).unwrap(), Interpolation::Step, &[0.0], &[turn]);
    built.model = built.model.with_clip("hold", clip).unwrap();
    built
}

#[test]
fn a_twist_joint_takes_its_share_of_the_hands_twist() -> Result<()> {
    let figure = Figure { has_twist_joints: true, axes_seed: 4, ..Figure::PLAIN };
    let target = figure.build();
    let model = target.model.with_retargeted_clips(&holding(LeftHand, Quat::from_rotation_x(2.0)).model)?;
    assert_turned_alike(
        Posed::new(figure, &target, &model, 0.0).named_orientation("twist0"),
        Quat::from_rotation_x(1.0),
        "twist",
    );
    Ok(())
}

#[test]
fn a_bend_is_spread_along_a_longer_spine() -> Result<()> {
    let short = Figure { spine_joints: 1, ..Figure::PLAIN }.build().model;
    let mut clip = ClipBuilder::new();
    clip.add_rotation(
        short.joints().find("mixamorig:Spine1")?,
        Interpolation::Step,
        &[0.0],
        &[Quat::from_rotation_x(1.0)],
    );

    let figure = Figure { spine_joints: 4, names: NAMINGS[1], ..Figure::PLAIN };
    let target = figure.build();
    let model = target.model.with_retargeted_clips(&short.with_clip("bow", clip)?)?;
    for index in 1..=4 {
        let found = Posed::new(figure, &target, &model, 0.0).named_orientation(&format!("spine_0{index}"));
        assert_turned_alike(found, Quat::from_rotation_x(index as f32 / 4.0), index);
    }
    Ok(())
}

#[test]
fn a_capture_that_rests_with_its_hips_at_the_origin_stands_on_the_floor() -> Result<()> {
    let sunken = Figure { space: at(0.0, -0.98, 0.0), ..Figure::PLAIN }.build();
    for turn in [Quat::IDENTITY, Quat::from_rotation_x(FRAC_PI_2)] {
        let (hips, mut clip) = (sunken.bones.joint(Hips).unwrap(), ClipBuilder::new());
        clip.add_translation(hips, Interpolation::Step, &[0.0], &[Vec3::Y * 0.98 + turn * Vec3::Y * 0.98]);
        clip.add_rotation(hips, Interpolation::Step, &[0.0], &[turn]);

        let target = Figure::PLAIN.build();
        let model = target.model.with_retargeted_clips(&sunken.model.with_clip("stand", clip)?)?;
        assert_near(Posed::new(Figure::PLAIN, &target, &model, 0.0).position(Head), Vec3::Y * 1.58, 1e-3);
    }
    Ok(())
}

#[test]
fn a_target_that_was_left_in_any_pose_stands_as_it_was_bound() -> Result<()> {
    let figure = Figure { is_left_posed: true, names: NAMINGS[1], axes_seed: 2, ..Figure::PLAIN };
    let target = figure.build();
    let model = target.model.with_retargeted_clips(&holding(Head, Quat::IDENTITY).model)?;
    let mut posed = Posed::new(figure, &target, &model, 0.0);
    assert_near(posed.position(Head), Vec3::Y * 1.58, 1e-3);
    assert_near(posed.position(LeftToes), vec3(0.1, 0.02, 0.12), 1e-3);
    Ok(())
}

#[test]
fn the_floor_is_found_when_the_feet_are_off_it_or_the_clip_has_another() -> Result<()> {
    let hanging = (at(0.0, -0.98, 0.0), 0.98 + 0.98 + 0.6, 0.6);
    let counted_from_the_hips = (Mat4::IDENTITY, 0.0, 0.0);
    for (space, hips_height, lift) in [hanging, counted_from_the_hips] {
        let (source, mut clip) =
            (Figure { space, names: NAMINGS[1], ..Figure::PLAIN }.build(), ClipBuilder::new());
        clip.add_translation(
            source.bones.joint(Hips).unwrap(),
            Interpolation::Step,
            &[0.0],
            &[Vec3::Y * hips_height],
        );

        let target = Figure::PLAIN.build();
        let model = target.model.with_retargeted_clips(&source.model.with_clip("hold", clip)?)?;
        assert_near(
            Posed::new(Figure::PLAIN, &target, &model, 0.0).position(Head),
            Vec3::Y * (1.58 + lift),
            0.01,
        );
    }
    Ok(())
}

#[test]
fn events_and_blend_shapes_carry_over() -> Result<()> {
    let source = dancing(Figure::PLAIN, Vec3::ZERO, &mut Rng::with_seed(1)).model;
    let mut clip = source.clip_builder(0)?;
    clip.add_event(0.5, "step").add_morph_weight(
        source.morphs().find("smile")?,
        Interpolation::Linear,
        &[0.0, 1.0],
        &[0.0, 1.0],
    );
    let target = Figure { names: NAMINGS[3], ..Figure::PLAIN }.build().model;

    let (mut scene, id) = scene_at(&target.with_retargeted_clips(&source.with_clip("dance", clip)?)?, 0.0);
    scene.instance_mut(id)?.set_event_reporting(true);
    scene.advance(0.75);
    assert_eq!(scene.events().len(), 1);
    assert_eq!(scene.instance_mut(id)?.pose().morph_weights, [0.75]);
    Ok(())
}

#[test]
fn the_host_can_correct_the_map() -> Result<()> {
    let source = holding(Head, Quat::from_rotation_y(1.0)).model;
    let target = Figure::PLAIN.build();
    let mut map = target.model.humanoid();
    map.set(Head, map.joint(Neck));
    assert_fails(target.model.with_humanoid(&map), ErrorKind::Invalid, &["mixamorig:Neck", "Head"]);

    let corrected = target.model.with_humanoid(map.set(Neck, None))?;
    assert_eq!(corrected.humanoid(), map);
    let mut posed = Posed::new(Figure::PLAIN, &target, &corrected.with_retargeted_clips(&source)?, 0.0);
    assert_turned_alike(posed.named_orientation("mixamorig:Neck"), Quat::from_rotation_y(1.0), Neck);
    Ok(())
}

#[test]
fn a_rig_that_is_no_humanoid_takes_only_its_own_clips() -> Result<()> {
    let human = holding(Head, Quat::IDENTITY).model;
    assert_fails(
        slider().with_retargeted_clips(&human),
        ErrorKind::NotFound,
        &["the model", "Hips", "RightLowerArm"],
    );
    assert_fails(
        human.with_retargeted_clips(&slider()),
        ErrorKind::NotFound,
        &["the clips' rig", "LeftFoot"],
    );

    let (mut scene, id) = scene_at(&slider().without_clips().with_retargeted_clips(&slider())?, 2.0);
    assert_near(joint_position(&mut scene, id, "root"), Vec3::X * 2.0, 1e-5);
    Ok(())
}

#[test]
fn a_garment_from_another_tool_follows_the_wearers_bones() -> Result<()> {
    let wearer = holding(LeftUpperArm, Quat::from_rotation_z(1.0));
    let garment = Figure {
        names: NAMINGS[3],
        space: Mat4::from_scale(Vec3::splat(100.0)),
        axes_seed: 7,
        ..Figure::PLAIN
    }
    .build();
    let dressed = wearer.model.with_garment("suit", &garment.model)?;

    let (mut scene, id) = scene_at(&dressed, 0.0);
    let wrist = joint_position(&mut scene, id, wearer.bones.joint(LeftHand).unwrap());
    let cuff =
        wearer.model.source_positions(0)?.len() + 3 * (garment.bones.joint(LeftHand).unwrap().index() - 1);
    assert!((positions(&mut scene, id)[cuff].distance(wrist) - 0.02).abs() < 1e-3);
    Ok(())
}

#[test]
fn a_vrm_gives_its_own_map() -> Result<()> {
    let mut names = Humanoid::default().missing().iter().map(|bone| format!("{bone:?}")).collect::<Vec<_>>();
    for name in &mut names {
        name[..1].make_ascii_lowercase();
    }
    names.push("leftThumbProximal".into());
    let listed: Vec<Value> =
        names.iter().zip(0..).map(|(bone, node)| json!({"bone": bone, "node": node})).collect();
    let keyed: Value =
        names.iter().zip(0..).map(|(bone, node)| (bone.clone(), json!({"node": node}))).collect();

    for (extension, bones, thumb) in
        [("VRM", json!(listed), LeftThumbMetacarpal), ("VRMC_vrm", keyed, LeftThumbProximal)]
    {
        let mut file = Gltf::triangle();
        file.json["nodes"] = (0..names.len()).map(|node| json!({"name": node.to_string()})).collect();
        file.json["extensions"][extension] = json!({"humanoid": {"humanBones": bones}});
        let model = file.load()?;
        assert_eq!(model.humanoid().joint(thumb), Some(model.joints().find("11")?));
    }
    Ok(())
}

#[test]
fn clips_are_copied_whole_between_rigs_that_agree() -> Result<()> {
    let source = Soup { morphs: 2, ..Soup::SMALL }.build(3);
    let (mut scene, id) = scene_at(&source.without_clips().with_retargeted_clips(&source)?, 0.7);
    let (mut original, original_id) = scene_at(&source, 0.7);
    assert_eq!(positions(&mut scene, id), positions(&mut original, original_id));
    Ok(())
}

#[test]
fn clips_of_another_rig_that_is_no_humanoid_are_refused() {
    let [own, other] = [3, 4].map(|seed| Soup::SMALL.build(seed));
    assert_fails(own.with_retargeted_clips(&other), ErrorKind::NotFound, &["the rigs differ", "no humanoid"]);
}

#[test]
fn an_added_clip_with_a_stock_name_takes_its_files_and_names_are_unique() -> Result<()> {
    let mut model = Gltf::skinned().load()?.without_clips();
    for (file_name, clip_name) in [
        ("clips/Walk.glb", "mixamo.com"),
        ("Run.glb", "Take 001"),
        ("Jump.glb", ""),
        ("Roll.glb", "Armature|mixamo.com|Layer0"),
        ("take.glb", "Wave"),
        ("other/Walk.glb", ""),
        ("take.glb", "Wave"),
    ] {
        let mut file = Gltf::skinned();
        file.json["animations"][0]["name"] = clip_name.into();
        let source = Model::from_bytes(file_name, &file.glb(), &LoadOptions::default(), |_| Ok(Vec::new()))?;
        model = model.with_retargeted_clips(&source)?;
    }
    let names = Vec::from_iter(model.clips().iter().map(|(_, name)| name));
    assert_eq!(names, ["Walk", "Run", "Jump", "Roll", "Wave", "Walk 2", "Wave 2"]);
    Ok(())
}

#[test]
fn a_roots_travel_is_not_copied_to_a_body_of_another_size() -> Result<()> {
    let mut builder = ModelBuilder::new();
    let root = builder.add_joint("root", None, Transform::IDENTITY)?;
    builder.add_joint("elbow", Some(root), Transform::from_translation(Vec3::X * 100.0))?;
    let walker = arm().without_clips().with_clip("walk", arm().clip_builder("walk")?)?;
    assert_fails(
        builder.build().with_retargeted_clips(&walker),
        ErrorKind::NotFound,
        &["100.00 times the size"],
    );
    Ok(())
}

//! VRM 0.x, VRM 1.0 and VRM animations.

use crate::support::gltf::*;
use crate::support::vrm::*;
use crate::support::*;

/// Each version, with the turn from the model's axes to those of its joints.
fn both() -> [(Model, Quat); 2] {
    [(avatar(), Quat::IDENTITY), (legacy_avatar(), Quat::from_rotation_y(PI))].map(|(file, axes)| {
        let model = file.load().unwrap();
        assert!(model.warnings().is_empty(), "{:?}", model.warnings());
        (model, axes)
    })
}

fn eye_yaw(instance: &mut Instance, eye: &str) -> f32 {
    let [head, eye] = ["head", eye].map(|joint| Quat::from_mat4(&instance.joint_transform(joint).unwrap()));
    (head.inverse() * eye).to_euler(EulerRot::YXZ).0.to_degrees()
}

#[test]
fn both_versions_face_ahead_and_give_their_credits_and_annotations() {
    for (model, _) in both() {
        assert_near(model.forward(), Vec3::Z, 1e-6);
        let (mut scene, id) = scene_of(&model);
        assert_near(joint_position(&mut scene, id, "leftEye"), vec3(0.03, 1.7, 0.1), 1e-5);
        assert_eq!(model.humanoid().joint(HumanBone::LeftEye), model.joints().find("leftEye").ok());
        assert_eq!(model.seen_by(0).unwrap(), SeenBy::ThirdPerson);

        let metadata = model.metadata().unwrap();
        assert_eq!((metadata.name.as_str(), metadata.authors.concat().as_str()), ("Test", "rigl"));
        assert_eq!(metadata.terms["avatarPermission"], "everyone");
        assert_eq!(metadata.terms["commercialUsage"], "personalNonProfit");
        assert!(metadata.thumbnail.starts_with(b"\x89PNG"));
    }
}

#[test]
fn both_versions_give_the_same_expression() {
    for (model, _) in both() {
        let (mut scene, id) = scene_of(&model);
        let instance = scene.instance_mut(id).unwrap().set_expression("happy", 0.6).unwrap();
        assert_eq!(instance.drawn_morph_weights()[..2], [0.0, 0.5]);

        let statue = instance.freeze(full_detail()).unwrap();
        let material = statue.material("skin").unwrap();
        assert_near(material.base_color.truncate(), Vec3::X * 0.214, 1e-3);
        for map in [&material.base_color_map, &material.toon.as_ref().unwrap().shade_map] {
            assert_eq!(map.as_ref().unwrap().transform.transform_point2(Vec2::ONE), vec2(1.25, 1.0));
        }
    }
}

#[test]
fn both_versions_give_the_same_toon_material() {
    for (model, _) in both() {
        let material = model.material("skin").unwrap();
        let toon = material.toon.as_ref().unwrap();
        assert_near(toon.shade_color, vec3(0.214, 0.0, 1.0), 1e-3);
        assert_eq!((toon.shift, toon.sharpness, toon.outline), (-0.25, 0.75, Outline::InModel(0.02)));
        assert_eq!((toon.uv_scroll, toon.uv_spin), (Vec2::NEG_Y, PI));
        assert!(
            material.alpha_mode == AlphaMode::Blend
                && material.blends_with_depth
                && material.render_queue < -9
        );
    }
}

#[test]
fn both_versions_give_the_same_springs() {
    for (model, axes) in both() {
        let [chain] = model.springs() else { panic!("{:?}", model.springs()) };
        let hair = chain.joints[0];
        assert_eq!((hair.stiffness, hair.drag, hair.radius), (2.0, 0.3, 0.02));
        assert_near(hair.tail, Vec3::NEG_Y * 0.3, 1e-6);
        assert_near(hair.gravity, Vec3::NEG_Z * 0.5, 1e-6);
        assert_eq!(chain.center, model.joints().find("hips").ok());

        let ColliderShape::Sphere { center, radius: 0.1 } = chain.colliders[0].shape else { panic!() };
        assert_near(center, axes * Vec3::Z * 0.05, 1e-6);
    }

    let [(new, _), (old, _)] = both();
    let inside = new.springs()[0].colliders[1];
    assert!(inside.is_inside && matches!(inside.shape, ColliderShape::Capsule { radius: 2.0, .. }));
    assert_near(old.springs()[0].joints[1].tail, Vec3::NEG_Y * 0.07, 1e-6);
    assert_eq!(
        (new.constraints()[0].kind, new.constraints()[0].weight),
        (ConstraintKind::Roll(Vec3::X), 0.5)
    );
}

#[test]
fn both_versions_turn_their_eyes_within_their_ranges() {
    for (model, _) in both() {
        let (mut scene, id) = scene_of(&model);
        let instance = scene.instance_mut(id).unwrap();
        for (left, expected) in [(1.0, [9.0, 5.0]), (1e6, [12.0, 10.0]), (-1.0, [-5.0, -9.0])] {
            instance.set_gaze(Some(vec3(left, 1.7, 1.1))).unwrap();
            let found = ["leftEye", "rightEye"].map(|eye| eye_yaw(instance, eye));
            assert!(Vec2::from(found).abs_diff_eq(expected.into(), 1e-2), "{found:?}");
        }
    }
}

/// The legacy avatar's outward range takes 60° to 12°.
fn with_outward_curve(curve: serde_json::Value) -> Model {
    let mut file = legacy_avatar();
    file.json["extensions"]["VRM"]["firstPerson"]["lookAtHorizontalOuter"]["curve"] = curve;
    file.load().unwrap()
}

fn assert_left_eye_turns(model: &Model, target_degrees: f32, expected_degrees: f32) {
    let (mut scene, id) = scene_of(model);
    let far_target = Quat::from_rotation_y(target_degrees.to_radians()) * Vec3::Z * 1e5;
    let instance = scene.instance_mut(id).unwrap().set_gaze(Some(far_target)).unwrap();
    let found = eye_yaw(instance, "leftEye");
    assert!(
        (found - expected_degrees).abs() < 0.02,
        "{target_degrees}° gives {found}°, not {expected_degrees}°"
    );
}

#[test]
fn a_legacy_gaze_follows_its_curve() {
    // These keys lie on y = x², with its slopes.
    let square = with_outward_curve(json!([0, 0, 7, 0, 0.25, 0.0625, 0.5, 0.5, 1, 1, 2, 7]));
    for (target, expected) in [(10.0, 1.0 / 3.0), (30.0, 3.0), (50.0, 25.0 / 3.0), (80.0, 12.0)] {
        assert_left_eye_turns(&square, target, expected);
    }

    let short = with_outward_curve(json!([0.25, 0.25, 1, 1, 0.5, 0.5, 1, 1]));
    for (target, expected) in [(5.0, 3.0), (20.0, 4.0), (50.0, 6.0)] {
        assert_left_eye_turns(&short, target, expected);
    }
}

#[test]
fn a_missing_or_damaged_gaze_curve_is_a_straight_line() {
    for (curve, cause) in [
        (json!(null), None),
        (json!([]), None),
        (json!("linear"), Some("invalid type")),
        (json!([0, 0, null, 1, 1, 1, 1, 0]), Some("invalid type")),
        (json!([0, 0, 0, 1, 1]), Some("5 numbers")),
        (json!([0, 0, 0, 0, 0, 0, 0, 0]), Some("do not rise")),
        (json!([0, -3e38, 0, 0, 1, 3e38, 0, 0]), Some("not finite")),
    ] {
        let model = with_outward_curve(curve);
        assert_left_eye_turns(&model, 30.0, 6.0);
        assert_eq!(model.warnings().len(), cause.iter().len(), "{:?}", model.warnings());
        if let Some(cause) = cause {
            let warning = model.warnings()[0].to_string();
            assert!(warning.contains("lookAtHorizontalOuter.curve") && warning.contains(cause), "{warning}");
        }
    }
}

#[test]
fn an_animation_brings_its_bones_expressions_and_gaze_to_both_versions() {
    let source = animation().load().unwrap();
    assert!(source.warnings().is_empty(), "{:?}", source.warnings());
    for (model, _) in both() {
        let (mut scene, id) = scene_at(&model.with_retargeted_clips(&source).unwrap(), 1.0);
        assert_near(joint_position(&mut scene, id, "leftLowerArm"), vec3(0.2, 1.8, 1.0), 1e-4);
        let instance = scene.instance_mut(id).unwrap();
        assert_eq!(instance.expression("happy").unwrap(), 1.0);
        assert!((eye_yaw(instance, "leftEye") - 6.0).abs() < 1e-2);
    }
}

#[test]
fn the_turn_of_a_bone_that_the_avatar_lacks_passes_to_the_bones_below() -> Result<()> {
    let mut file = animation();
    let [spine, arm] = ["spine", "leftUpperArm"].map(node_of);
    let shoulder = file.push("nodes", json!({"name": "leftShoulder", "children": [arm]}));
    let children = file.json["nodes"][spine]["children"].as_array_mut().unwrap();
    *children.iter_mut().find(|child| **child == arm).unwrap() = shoulder.into();
    file.json["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]["leftShoulder"] =
        json!({"node": shoulder});
    file.json["animations"][0]["channels"][0]["target"]["node"] = shoulder.into();

    for (model, _) in both() {
        let (mut scene, id) = scene_at(&model.with_retargeted_clips(&file.load()?)?, 1.0);
        assert_near(joint_position(&mut scene, id, "leftLowerArm"), vec3(0.2, 1.8, 1.0), 1e-4);
    }
    Ok(())
}

#[test]
fn a_look_at_takes_its_axes_from_the_rig_and_keeps_the_head_level() -> Result<()> {
    for (model, axes) in both() {
        let (mut scene, id) = scene_of(&model);
        let direction = vec3(2.0, 1.0, 2.0).normalize();
        let instance =
            scene.instance_mut(id)?.set_look_at("head", LookAt::default(), direction * 1e5, 1.0)?;
        let head = instance.joint_transform("head")?;
        assert_near(head.transform_vector3(axes * Vec3::Z), direction, 1e-3);
        assert!(head.transform_vector3(Vec3::X).y.abs() < 1e-3 && head.y_axis.y > 0.9);
    }
    Ok(())
}

#[test]
fn an_avatar_lists_its_shapes_and_its_expressions_apart() {
    for (model, _) in both() {
        assert_eq!(model.morphs().len(), 2);
        let mut expressions = Vec::from_iter(model.expressions().iter().map(|(_, name)| name));
        expressions.sort_unstable();
        assert_eq!(expressions, ["blink", "happy"]);
    }
}

#[test]
fn an_animation_of_expressions_alone_needs_no_humanoid() {
    let mut file = animation();
    file.json["extensions"]["VRMC_vrm_animation"]["humanoid"].take();
    file.json["animations"][0]["channels"].as_array_mut().unwrap().drain(..2);
    for node in file.json["nodes"].as_array_mut().unwrap() {
        *node = json!({});
    }
    let (mut scene, id) =
        scene_at(&avatar().load().unwrap().with_retargeted_clips(&file.load().unwrap()).unwrap(), 0.25);
    assert_eq!(scene.instance_mut(id).unwrap().expression("happy").unwrap(), 0.25);
}

/// How much it has of each feature.
fn features(model: &Model) -> [usize; 7] {
    let toon = model.material("skin").unwrap().toon.is_some();
    let colliders = model.springs().iter().map(|chain| chain.colliders.len()).sum();
    let [metadata, gaze, toon] = [model.metadata().is_some(), model.gaze().is_some(), toon].map(usize::from);
    [
        metadata,
        model.expressions().len(),
        gaze,
        model.springs().len(),
        colliders,
        model.constraints().len(),
        toon,
    ]
}

#[test]
fn damage_costs_its_own_feature_and_a_warning_that_says_where() {
    let constraint =
        format!("/nodes/{}/extensions/VRMC_node_constraint/constraint/roll/source", node_of("rightLowerArm"));
    type Case<'a> = (fn() -> Gltf, &'a str, Value, &'a str, [usize; 7]);
    let cases: [Case; 11] = [
        (avatar, "/extensions/VRMC_vrm/meta/authors", json!(3), "VRMC_vrm.meta", [0, 2, 1, 1, 2, 1, 1]),
        (
            avatar,
            "/extensions/VRMC_vrm/expressions/preset/happy/isBinary",
            json!("yes"),
            "preset.happy",
            [1, 1, 1, 1, 2, 1, 1],
        ),
        (
            avatar,
            "/extensions/VRMC_vrm/expressions/preset/blink/morphTargetBinds/0/index",
            json!(9),
            "morphTargetBinds[0]",
            [1, 2, 1, 1, 2, 1, 1],
        ),
        (
            avatar,
            "/extensions/VRMC_vrm/lookAt/offsetFromHeadBone",
            json!([1]),
            "lookAt",
            // Its eyes give it a gaze all the same.
            [1, 2, 1, 1, 2, 1, 1],
        ),
        (
            avatar,
            "/extensions/VRMC_springBone/colliders/0/node",
            json!(-1),
            "colliders[0]",
            [1, 2, 1, 1, 1, 1, 1],
        ),
        (
            avatar,
            "/extensions/VRMC_springBone/springs/0/joints/1/node",
            json!(1),
            "is not below",
            [1, 2, 1, 0, 0, 1, 1],
        ),
        (avatar, &constraint, json!(node_of("rightLowerArm")), "circle", [1, 2, 1, 1, 2, 0, 1]),
        (
            avatar,
            "/materials/0/extensions/VRMC_materials_mtoon/shadeColorFactor",
            json!("red"),
            "shadeColorFactor",
            [1, 2, 1, 1, 2, 1, 1],
        ),
        (
            legacy_avatar,
            "/extensions/VRM/materialProperties/0/floatProperties",
            json!(1),
            "materialProperties[0]",
            [1, 2, 1, 1, 1, 0, 0],
        ),
        (
            legacy_avatar,
            "/extensions/VRM/secondaryAnimation/boneGroups/0/bones/0",
            json!(99),
            "nodes[99]",
            [1, 2, 1, 0, 0, 0, 1],
        ),
        (
            legacy_avatar,
            "/extensions/VRM/blendShapeMaster/blendShapeGroups/0/materialValues/0/materialName",
            json!("gone"),
            "\"gone\"",
            [1, 2, 1, 1, 1, 0, 1],
        ),
    ];
    for (make, pointer, value, place, expected) in cases {
        let mut file = make();
        *file.json.pointer_mut(pointer).unwrap() = value;
        let model = file.load().unwrap();
        assert_warns(&model, &[place]);
        assert_eq!((features(&model), model.warnings().len()), (expected, 1), "{pointer}");
    }
}

#[test]
fn a_first_person_view_leaves_out_what_moves_with_the_head_and_other_views_keep_it() {
    let mut builder = ModelBuilder::new();
    let body = builder.add_joint("body", None, Transform::IDENTITY).unwrap();
    let head = builder.add_joint("head", Some(body), Transform::IDENTITY).unwrap();
    let skin = builder.add_skin(&[body, head]).unwrap();
    let mut mesh = quad(Vec3::ZERO, 1.0);
    for bone in [0, 0, 0, 1] {
        mesh.influences.push([(bone, 1.0)]);
    }
    add(&mut builder, "body", Binding::Skin(skin), unlit(WHITE), mesh);
    add(&mut builder, "visor", Binding::Joint(head), unlit(RED), quad(Vec3::X * 3.0, 0.5));
    let model = builder.build().with_seen_by("visor", SeenBy::FirstPerson).unwrap();
    assert_fails(model.with_first_person(2, 4), ErrorKind::NotFound, &["no head"]);

    let model = model.with_gaze(&Gaze::new(head, Vec3::ZERO, [None; 2])).unwrap();
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&model));
    let dressed = model.with_garment("twin", &model).unwrap().with_first_person(2, 4).unwrap();
    scene.instance_mut(id).unwrap().set_model(&dressed).unwrap();
    let mut hits_face = |mask| scene.pick(vec3(-0.5, 0.5, 1.0), Vec3::NEG_Z, mask).unwrap().is_some();
    assert_eq!([hits_face(1 | 2), hits_face(1 | 4)], [false, true]);

    for config in every_path() {
        let mut renderer = gpu.renderer(config);
        for (layer_mask, expected) in [(1 | 2, [WHITE, BLACK, RED]), (1 | 4, [WHITE, WHITE, BLACK])] {
            let mut view = front();
            view.layer_mask = layer_mask;
            let picture = gpu.draw(&mut renderer, &mut scene, &view);
            assert_eq!([picture.at(0.5, -0.5), picture.at(-0.5, 0.5), picture.at(3.0, 0.0)], expected);
        }
    }
}

#[test]
fn lists_and_objects_of_the_wrong_type_and_bones_with_no_node_are_warned_of() {
    let legacy = [
        "VRM",
        "VRM/secondaryAnimation",
        "VRM/secondaryAnimation/boneGroups",
        "VRM/blendShapeMaster/blendShapeGroups",
    ];
    let current = ["VRMC_vrm", "VRMC_springBone/springs", "VRMC_vrm/expressions/preset"];
    for (make, paths) in [(legacy_avatar as fn() -> Gltf, &legacy[..]), (avatar, &current)] {
        for path in paths {
            let mut file = make();
            *file.json.pointer_mut(&format!("/extensions/{path}")).unwrap() = json!(7);
            assert_warns(&file.load().unwrap(), &[&path.replace('/', "."), "it is not"]);
        }
    }

    let mut file = avatar();
    file.json["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"]["jaw"] = json!({"node": 999});
    assert_warns(&file.load().unwrap(), &["jaw", "999"]);
}

#[test]
fn an_avatar_that_says_nothing_of_its_eyes_still_has_a_place_for_a_camera() {
    let mut file = avatar();
    let extension = &mut file.json["extensions"]["VRMC_vrm"];
    extension["lookAt"] = json!(null);
    extension["humanoid"]["humanBones"].as_object_mut().unwrap().retain(|bone, _| !bone.ends_with("Eye"));
    let model = file.load().unwrap();
    assert_eq!(model.gaze().map(|gaze| (gaze.origin, gaze.eyes)), Some((vec3(0.0, 0.06, 0.0), [None; 2])));
}

#[test]
fn presets_keep_their_names_against_custom_groups_and_bound_shapes_start_from_zero() {
    let mut file = legacy_avatar();
    let groups =
        file.json["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"].as_array_mut().unwrap();
    groups.splice(..0, [json!({"name": "happy"}), json!({"name": "Surprised", "presetName": "unknown"})]);
    let shapes = file.primitive()["targets"].as_array().unwrap().len();
    file.json["meshes"][0]["weights"] = json!(vec![0.4; shapes]);

    let model = file.load().unwrap();
    let names: Vec<&str> = model.expressions().iter().map(|(_, name)| name).collect();
    assert_eq!(names, ["happy 0", "surprised", "happy", "blink"]);
    assert_eq!(model.rest_pose().morph_weights[0], 0.0);
}

#[test]
fn a_garment_brings_the_constraints_of_its_own_joints() {
    let mut builder = ModelBuilder::new();
    let arm = builder.add_joint("arm", None, Transform::IDENTITY).unwrap();
    let wearer = builder.build();
    let mut builder = ModelBuilder::new();
    builder.add_joint("arm", None, Transform::IDENTITY).unwrap();
    let sleeve = builder.add_joint("sleeve", Some(arm), Transform::IDENTITY).unwrap();
    add(&mut builder, "", Binding::Joint(sleeve), unlit(WHITE), quad(Vec3::ZERO, 1.0));
    let constraints = [JointConstraint::new(sleeve, arm, ConstraintKind::Rotation)];
    let garment = builder.build().with_constraints(&constraints).unwrap();
    assert_eq!(wearer.with_garment("shirt", &garment).unwrap().constraints(), constraints);
}

#[test]
fn a_legacy_file_means_what_unity_makes_of_it() -> Result<()> {
    let mut file = legacy_avatar();
    let view = file.view(&encoded_image(RED, 1, image::ImageFormat::Png));
    let source = file.push("images", json!({"bufferView": view}));
    let red = file.push("textures", json!({"source": source}));
    let vrm = &mut file.json["extensions"]["VRM"];
    vrm["blendShapeMaster"]["blendShapeGroups"][0]["presetName"] = "unknown".into();
    let mut with_mask = |mask: usize| {
        file.json["extensions"]["VRM"]["materialProperties"][0]["textureProperties"] =
            json!({"_MainTex": 0, "_OutlineWidthTexture": mask});
        file.load()
    };
    let model = with_mask(red)?;
    assert!(model.expressions().find("happy").is_ok());

    let material = model.material("skin")?;
    let toon = material.toon.as_ref().unwrap();
    assert_eq!(toon.shade_map, material.base_color_map);

    // As a colour, the mask shows that its red is in green too.
    let mask = changed(unlit(WHITE), |shown| shown.base_color_map = toon.outline_map.clone());
    assert_color(Gpu::new().portrait(&still([(mask, quad(Vec3::ZERO, 1.0))])).at(0.0, 0.0), WHITE);
    Ok(())
}

#[test]
fn the_strength_of_an_emission_multiplies_what_an_expression_binds() -> Result<()> {
    let mut file = avatar();
    file.json["materials"][0]["extensions"]["KHR_materials_emissive_strength"] =
        json!({"emissiveStrength": 4});
    file.json["extensions"]["VRMC_vrm"]["expressions"]["preset"]["happy"]["materialColorBinds"][0]["type"] =
        "emissionColor".into();
    let (mut scene, id) = scene_of(&file.load()?);
    let statue = scene.instance_mut(id)?.set_expression("happy", 1.0)?.freeze(full_detail())?;
    assert_near(statue.material("skin")?.emissive, Vec3::X * 4.0 * 0.214, 1e-3);
    Ok(())
}

//! Garments from other rigs, and the colours and visibility of single instances.

use crate::support::*;
use fastrand::Rng;

/// Each joint with its parent and its place. The arm is held out along +x.
const JOINTS: [(&str, Option<usize>, Vec3); 7] = [
    ("Hips", None, vec3(0.0, 1.0, 0.0)),
    ("Chest", Some(0), vec3(0.0, 1.4, 0.05)),
    ("Left_Leg", Some(0), vec3(0.1, 0.9, 0.0)),
    ("Head", Some(1), vec3(0.0, 1.7, 0.0)),
    ("Left_Arm", Some(1), vec3(0.2, 1.5, 0.0)),
    ("Left_Forearm", Some(4), vec3(0.5, 1.5, 0.0)),
    ("Left_Hand", Some(5), vec3(0.8, 1.5, 0.0)),
];

/// How a tool has written the same figure.
#[derive(Clone, Copy)]
struct Export {
    rename: fn(&str) -> String,
    /// From the figure's space to the file's.
    space: Mat4,
    /// Gives each joint random axes.
    axes_seed: Option<u64>,
    /// How far the arm hangs down, in radians.
    arm_drop: f32,
    /// Turns the axes of the forearm and the head about their bones, in radians.
    roll: f32,
    has_cape: bool,
}

const PLAIN: Export = Export {
    rename: |name| name.into(),
    space: Mat4::IDENTITY,
    axes_seed: None,
    arm_drop: 0.0,
    roll: 0.0,
    has_cape: false,
};

impl Export {
    /// A square on each joint, which a blend shape moves. A cape has the last, on a joint of its own.
    fn build(self, color: [u8; 3]) -> Model {
        let mut joints = JOINTS.to_vec();
        joints.extend(self.has_cape.then_some(("Cape", Some(1), vec3(0.0, 1.2, -0.2))));
        let mut builder = ModelBuilder::with_options(full_detail());
        let grow = builder.add_morph("grow", 0.0).unwrap();
        let mut rng = self.axes_seed.map(Rng::with_seed);
        let (mut ids, mut frames, mut meshes) = (Vec::new(), Vec::<Mat4>::new(), Vec::new());
        for (index, &(name, parent, place)) in joints.iter().enumerate() {
            let shoulder = Mat4::from_translation(JOINTS[4].2);
            let drop = if (4..7).contains(&index) { self.arm_drop } else { 0.0 };
            let to_file = self.space * shoulder * Mat4::from_rotation_z(-drop) * shoulder.inverse();
            let rolled = match name {
                "Left_Forearm" => Quat::from_rotation_x(self.roll),
                "Head" => Quat::from_rotation_y(self.roll),
                _ => Quat::IDENTITY,
            };
            let axes = rng.as_mut().map_or(rolled, random_turn);
            frames.push(Mat4::from_rotation_translation(axes, to_file.transform_point3(place)));
            let local = parent.map_or(Mat4::IDENTITY, |parent| frames[parent].inverse()) * frames[index];
            ids.push(
                builder
                    .add_joint(
                        &(self.rename)(name),
                        parent.map(|parent| ids[parent]),
                        Transform::from_mat4(local),
                    )
                    .unwrap(),
            );

            let mut mesh = quad(place + Vec3::Z * 0.1, 0.1);
            for (position, normal) in mesh.positions.iter_mut().zip(&mut mesh.normals) {
                *position = to_file.transform_point3(*position);
                *normal = to_file.transform_vector3(*normal).normalize();
            }
            mesh.morphs.push(MorphTarget::new(grow, [(0, to_file.transform_vector3(Vec3::Y * 0.1))]));
            mesh.influences = (0..4).map(|_| [(index as u32, 1.0)]).collect();
            meshes.push(mesh);
        }

        let (skin, material) =
            (builder.add_skin(&ids).unwrap(), builder.add_material("cloth", unlit(color)).unwrap());
        for mesh in meshes {
            let part = builder.add_part("");
            builder.add_mesh(part, Binding::Skin(skin), material, mesh).unwrap();
        }
        builder.add_clip("dance", random_clip(&mut Rng::with_seed(1), &ids[..7], &[grow])).unwrap();
        builder.build()
    }
}

fn exports() -> [Export; 10] {
    let centimetres = Mat4::from_scale(Vec3::splat(100.0));
    [
        PLAIN,
        Export { rename: |name| format!("mixamorig:{name}"), space: centimetres, ..PLAIN },
        Export { rename: |name| format!("mixamorig{}", name.replace('_', "")), axes_seed: Some(1), ..PLAIN },
        Export {
            rename: |name| format!("Bip01 {}", name.to_lowercase()),
            space: centimetres * Mat4::from_rotation_x(FRAC_PI_2),
            ..PLAIN
        },
        Export {
            rename: |name| format!("DEF-{}", name.replace('_', ".")),
            arm_drop: 0.8,
            axes_seed: Some(2),
            ..PLAIN
        },
        Export { roll: FRAC_PI_2, ..PLAIN },
        Export { arm_drop: 0.8, ..PLAIN },
        Export {
            rename: |name| {
                name.split_once('_').map_or(format!("{name}_C2"), |(side, bone)| format!("{side}_C2.{bone}"))
            },
            ..PLAIN
        },
        Export { rename: |name| format!("{name}.001"), ..PLAIN },
        Export { rename: |name| format!("{name} (long coat)"), ..PLAIN },
    ]
}

#[test]
fn a_garment_moves_as_its_wearer_does_whatever_its_names_units_axes_and_rest_pose() -> Result<()> {
    let wearer = Export { rename: |name| format!("Armature|{name}"), ..PLAIN }.build(WHITE);
    for (number, export) in exports().into_iter().enumerate() {
        let dressed = wearer.with_garment("coat", &export.build(RED))?;
        assert!(
            dressed.warnings().is_empty() && dressed.joints().len() == 7 && dressed.morphs().len() == 1,
            "export {number}"
        );

        let (mut scene, id) = scene_at(&dressed, 0.7);
        let deformed = scene.instance_mut(id)?.set_morph_weight("grow", 1.0)?.deformed()?.to_vec();
        for pick in [(|all| &all.positions) as fn(&Deformed) -> &[Vec3], |all| &all.normals] {
            let both = by_source(&dressed, &deformed, pick);
            for (&of_body, &of_coat) in both[..28].iter().zip(&both[28..]) {
                assert!(of_coat.abs_diff_eq(of_body, 2e-3), "export {number}: {of_coat} for {of_body}");
            }
        }
    }
    Ok(())
}

#[test]
fn joints_that_only_the_garment_has_are_kept_and_reported() -> Result<()> {
    let gpu = Gpu::new();
    let (mut scene, id) = scene_at(&Export { has_cape: true, ..PLAIN }.build(WHITE), 0.7);
    let expected = positions(&mut scene, id);
    for export in exports() {
        let wearer = PLAIN.build(WHITE);
        let dressed = wearer.with_garment("cape", &Export { has_cape: true, ..export }.build(RED))?;
        assert_warns(&dressed, &[&format!("{:?}", (export.rename)("Cape"))]);

        // An instance that is playing can change into it.
        let (mut scene, id) = scene_at(&wearer, 0.7);
        let instance = scene.instance_mut(id)?;
        instance.animation_layer(0).set_branch_mask("Chest", 0.5)?;
        assert_eq!(instance.set_model(&dressed)?.animation_layer(0).mask_weight(7)?, 0.5);
        assert_near(positions(&mut scene, id)[28 + 31], expected[31], 2e-3);
        for bones in paths() {
            gpu.assert_deforms_alike(&mut gpu.renderer(on(bones)), &mut scene, id);
        }
    }
    assert_fails(
        slider().with_garment("cape", &PLAIN.build(RED)),
        ErrorKind::NotFound,
        &["cape", "no joint"],
    );
    Ok(())
}

#[test]
fn garments_add_nothing_to_the_pose_or_the_upload_and_instances_choose_theirs() -> Result<()> {
    let gpu = Gpu::new();
    let bare = PLAIN.build(WHITE);
    let mut dressed = bare.clone();
    for (name, export, color) in [("red", 1, RED), ("green", 2, GREEN), ("blue", 3, BLUE)] {
        dressed = dressed.with_garment(name, &exports()[export].build(color))?;
    }
    let [bare_stats, dressed_stats] = [&bare, &dressed].map(|model| {
        let mut renderer = gpu.renderer(on(paths()[0]));
        gpu.draw(&mut renderer, &mut crowd(model, 9), &front());
        renderer.stats().clone()
    });
    assert_eq!(
        (dressed_stats.posed, dressed_stats.uploaded_bytes),
        (bare_stats.posed, bare_stats.uploaded_bytes)
    );
    assert_eq!(dressed_stats.draw_calls, 4);

    let mut scene = Scene::new();
    for (x, worn) in [(-2.0, "red"), (2.0, "blue")] {
        let id = scene.spawn(&dressed, at(x, -3.4, 0.0) * Mat4::from_scale(Vec3::splat(2.0)));
        let instance = scene.instance_mut(id)?.set_material_visible("cloth", false)?;
        for garment in ["red", "green", "blue"] {
            instance.set_part_visible(garment, garment == worn)?;
        }
    }
    let picture = gpu.picture(Config::default(), &mut scene);
    assert_eq!([picture.at(-2.0, 0.0), picture.at(2.0, 0.0)], [RED, BLUE]);
    let hit = scene.pick(vec3(2.0, 0.0, 9.0), Vec3::NEG_Z, 1)?.unwrap();
    assert_eq!((dressed.parts().name(hit.part)?, dressed.materials().name(3)?), ("blue", "blue/cloth"));
    Ok(())
}

#[test]
fn a_garment_follows_its_wearers_levels_of_detail() -> Result<()> {
    let gpu = Gpu::new();
    let ball = |radius: f32| {
        let mut builder = ModelBuilder::new();
        let root = builder.add_joint("root", None, Transform::IDENTITY).unwrap();
        let mut mesh = Mesh::default();
        for at in 0..30 * 30 {
            let (row, column) = ((at / 30) as f32, (at % 30) as f32);
            mesh.positions.push(
                Quat::from_rotation_y(column / 29.0 * 2.0 * PI)
                    * Quat::from_rotation_x(row / 29.0 * PI)
                    * Vec3::Y
                    * radius,
            );
            mesh.indices.extend(
                [0, 30, 31, 0, 31, 1].map(|step| at + step).into_iter().filter(|_| at % 30 < 29 && at < 870),
            );
        }
        add(&mut builder, "", Binding::Joint(root), unlit(WHITE), mesh);
        builder.build()
    };
    let (mut scene, _) = scene_of(&ball(2.0).with_garment("shell", &ball(3.0))?);
    let mut renderer = gpu.renderer(Config::default());
    let full = (gpu.draw(&mut renderer, &mut scene, &front()).covered(), renderer.stats().triangles);
    let mut view = front();
    view.lod = Some(Lod::new(&view, SIZE as u32, 1.0));
    let far = (gpu.draw(&mut renderer, &mut scene, &view).covered(), renderer.stats().triangles);
    assert!(far.1 < full.1 / 3 && far.0.abs_diff(full.0) < full.0 / 15, "{far:?} of {full:?}");
    Ok(())
}

#[test]
fn one_material_of_one_instance_gets_a_colour_and_a_flash_in_the_same_draws() -> Result<()> {
    let gpu = Gpu::new();
    let mut builder = ModelBuilder::new();
    let root = builder.add_joint("", None, Transform::IDENTITY)?;
    for (name, y, color) in [("shirt", 1.0, RED), ("shoes", -1.0, GREEN)] {
        add(&mut builder, name, Binding::Joint(root), unlit(color), quad(Vec3::Y * y, 0.5));
    }
    let mut sway = ClipBuilder::new();
    sway.add_translation(root, Interpolation::Linear, &[0.0, 1.0], &[Vec3::ZERO, Vec3::Z]);
    builder.add_clip("", sway)?;
    let model = builder.build();

    let lambert = config(|config| config.shading = Shading::Lambert);
    for (config, pixels) in every_path().into_iter().chain([lambert]).zip([0.0, 9.0].into_iter().cycle()) {
        let mut view = front();
        view.lod = Some(Lod::new(&view, SIZE as u32, pixels));
        let mut scene = Scene::new();
        let ids = [-2.0, 0.0, 2.0].map(|x| scene.spawn(&model, at(x, 0.0, 0.0)));
        for instance in scene.instances_mut() {
            instance.play(0)?;
        }
        let mut renderer = gpu.renderer(config.clone());
        gpu.draw(&mut renderer, &mut scene, &view);
        let draw_calls = renderer.stats().draw_calls;

        scene.instance_mut(ids[1])?.set_material_color("shirt", vec4(0.0, 0.0, 1.0, 1.0))?;
        scene.instance_mut(ids[2])?.set_flash(Vec3::Z);
        let picture = gpu.draw(&mut renderer, &mut scene, &view);
        assert_eq!([-2.0, 0.0, 2.0].map(|x| picture.at(x, 1.0)), [RED, BLUE, [255, 0, 255]], "{config:?}");
        assert_eq!(
            [-2.0, 0.0, 2.0].map(|x| picture.at(x, -1.0)),
            [GREEN, GREEN, [0, 255, 255]],
            "{config:?}"
        );
        assert_eq!(renderer.stats().draw_calls, draw_calls, "{config:?}");
    }
    Ok(())
}

#[test]
fn a_hidden_instance_takes_all_that_it_carries_with_it() -> Result<()> {
    let (gpu, model) = (Gpu::new(), slider());
    let mut scene = Scene::new();
    let [rider, sword, gem] = [-2.0, 2.0, 2.0].map(|x| scene.spawn(&model, at(x, 0.0, 0.0)));
    scene.attach(sword, rider, 0)?;
    scene.attach(gem, sword, 0)?;
    let mut renderer = gpu.renderer(Config::default());
    let mut shown = |scene: &mut Scene| {
        let picture = gpu.draw(&mut renderer, scene, &front());
        let drawn = [-2.0, 0.0, 2.0].map(|x| picture.at(x, 0.0) == WHITE);
        assert_eq!(
            drawn,
            [-2.0, 0.0, 2.0].map(|x| scene.pick(vec3(x, 0.1, 5.0), Vec3::NEG_Z, 1).unwrap().is_some())
        );
        drawn
    };

    scene.instance_mut(sword)?.set_visible(false);
    assert_eq!(shown(&mut scene), [true, false, false]);
    scene.instance_mut(sword)?.set_visible(true);
    scene.instance_mut(rider)?.set_visible(false);
    scene.instance_mut(gem)?.set_tint(Vec4::ONE);
    assert_eq!(shown(&mut scene), [false; 3]);
    scene.detach(sword)?;
    assert_eq!(shown(&mut scene), [false, true, true]);
    Ok(())
}

#[test]
fn a_later_garment_is_matched_against_the_body_alone_and_shares_joints_that_are_alike() -> Result<()> {
    let caped = Export { rename: |name| format!("rig:{name}"), has_cape: true, ..PLAIN };
    let dressed = PLAIN.build(WHITE).with_garment("first", &caped.build(RED))?;
    let dressed = dressed.with_garment("second", &caped.build(BLUE))?;
    assert_eq!(dressed.joints().len(), 8);
    assert!(dressed.warnings()[1].to_string().contains("\"rig:Cape\""));

    let mut builder = ModelBuilder::new();
    let chest = builder.add_joint("rig:Chest", None, Transform::from_translation(JOINTS[1].2))?;
    let cape = builder.add_joint("rig:Cape", Some(chest), Transform::from_translation(Vec3::NEG_Y))?;
    add(&mut builder, "", Binding::Joint(cape), unlit(RED), quad(Vec3::ZERO, 0.1));
    let dressed = dressed.with_garment("long", &builder.build())?;
    assert_eq!(dressed.joints().len(), 9);
    assert_near(dressed.rest_pose().joints[8].translation, Vec3::NEG_Y, 1e-4);
    Ok(())
}

#[test]
fn opacity_reaches_what_an_instance_carries() -> Result<()> {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&arm()));
    let sword = scene.spawn(&slider(), at(0.0, 2.0, 0.0));
    scene.attach(sword, id, "hand")?;
    let gem = scene.spawn(&slider(), at(-2.0, 0.0, 0.0));
    scene.attach(gem, sword, "root")?;

    let mut covered_at = |opacity: f32| {
        scene.instance_mut(id).unwrap().set_opacity(opacity);
        gpu.picture(Config::default(), &mut scene).covered()
    };
    assert_eq!([covered_at(1.0), covered_at(0.0), covered_at(1.0)], [3 * 64, 0, 3 * 64]);

    scene.instance_mut(id)?.set_opacity(0.0);
    scene.detach(sword)?;
    assert_eq!(gpu.picture(Config::default(), &mut scene).covered(), 2 * 64);
    Ok(())
}

/// A body on the joint "body" with three capes, one below the other, each on a swinging chain of its own.
fn caped_three_times() -> Result<Model> {
    let mut builder = ModelBuilder::new();
    let body = builder.add_joint("body", None, Transform::IDENTITY)?;
    add(&mut builder, "body", Binding::Joint(body), unlit(WHITE), quad(Vec3::X * -3.0, 0.5));
    let mut model = builder.build();
    for (name, y, color) in [("red", 2.0, RED), ("green", 0.0, GREEN), ("blue", -2.0, BLUE)] {
        let mut builder = ModelBuilder::new();
        let mut joints = vec![builder.add_joint("body", None, Transform::IDENTITY)?];
        for link in 0..8 {
            let offset = Transform::from_translation(if link == 0 { Vec3::Y * y } else { Vec3::X * 0.3 });
            joints.push(builder.add_joint(&format!("{name} {link}"), joints.last().copied(), offset)?);
        }
        let skin = builder.add_skin(&joints)?;
        let part = builder.add_part(name);
        let material = builder.add_material(name, unlit(color))?;
        for link in 1..9 {
            let mut mesh = quad(vec3(0.3 * link as f32, y, 0.0), 0.3);
            mesh.influences = (0..4).map(|_| [(link, 0.9), (0, 0.1)]).collect();
            builder.add_mesh(part, Binding::Skin(skin), material, mesh)?;
        }
        let cape = builder.build();
        model = model.with_garment(name, &cape.with_springs(&[cape.spring_chain(1)?])?)?;
    }
    Ok(model)
}

#[test]
fn a_hidden_garment_is_neither_swung_nor_uploaded_and_the_worn_ones_look_the_same() -> Result<()> {
    let (gpu, model) = (Gpu::new(), caped_three_times()?);
    for config in every_path() {
        let mut renderer = gpu.renderer(config.clone());
        let mut wearing = |hidden: &[&str]| -> Result<_> {
            let (mut scene, id) = scene_of(&model);
            for part in hidden {
                scene.instance_mut(id)?.set_part_visible(*part, false)?;
            }
            scene.instance_mut(id)?.set_wind(Vec3::Y * 0.5)?;
            let pictures = [0; 5].map(|_| {
                scene.advance(0.1);
                gpu.draw(&mut renderer, &mut scene, &front())
            });
            let [.., last] = pictures;
            Ok((last, renderer.stats().uploaded_bytes, joint_position(&mut scene, id, "green 7").y))
        };
        let (all, all_bytes, swung) = wearing(&[])?;
        let (blue, blue_bytes, unswung) = wearing(&["red", "green"])?;
        assert!(swung > 0.1 && unswung == 0.0, "{swung} and {unswung}");
        assert_eq!([RED, GREEN].map(|color| blue.count(color)), [0, 0]);
        let blue_pixels =
            |picture: &Picture| Vec::from_iter(picture.0.chunks(4).map(|pixel| pixel[..3] == BLUE));
        assert!(blue_pixels(&blue) == blue_pixels(&all) && blue.count(BLUE) > 50 && blue.count(WHITE) == 64);

        let is_streamed = !config.skin_once
            && matches!(config.bones, Some(BoneStorage::TextureBuffer | BoneStorage::Texture));
        assert!(!is_streamed || blue_bytes + 12 * 48 < all_bytes, "{blue_bytes} of {all_bytes}");
    }
    Ok(())
}

#[test]
fn on_a_server_the_worn_garments_swing_and_the_hidden_ones_rest() -> Result<()> {
    let client = caped_three_times()?;
    let mut saved = Vec::new();
    for model in [client.without_meshes(), client] {
        let (mut scene, id) = scene_of(&model);
        scene.instance_mut(id)?.set_part_visible("red", false)?.set_wind(Vec3::Y * 0.5)?;
        let [.., [red, green]] = [0; 5].map(|_| {
            scene.advance(0.1);
            ["red 7", "green 7"].map(|joint| joint_position(&mut scene, id, joint).y)
        });
        assert!(red == 2.0 && green > 0.1, "{red} and {green}");
        saved.push(scene.instance(id)?.playback());
    }
    assert_eq!(saved[0], saved[1]);
    Ok(())
}

#[test]
fn a_garment_brings_its_hidden_nodes_and_hides_nothing_of_the_wearer() -> Result<()> {
    let mut file = crate::support::gltf::Gltf::triangle();
    file.json["nodes"][0]["name"] = "Chest".into();
    file.json["nodes"][0]["extensions"]["KHR_node_visibility"]["visible"] = false.into();
    let (gpu, wearer) = (Gpu::new(), PLAIN.build(WHITE));
    let (mut scene, id) = scene_of(&wearer.with_garment("coat", &file.load()?)?);
    let bare = gpu.picture(Config::default(), &mut scene_of(&wearer).0).covered();
    assert_eq!(gpu.picture(Config::default(), &mut scene).covered(), bare);
    scene.instance_mut(id)?.set_joint_visible("coat/Chest", Some(true))?;
    assert!(gpu.picture(Config::default(), &mut scene).covered() > bare);
    Ok(())
}

#[test]
fn a_garments_outlines_and_constraints_take_the_wearers_units_and_axes() -> Result<()> {
    let wearer = PLAIN.build(WHITE);
    for kind in [ConstraintKind::Rotation, ConstraintKind::Roll(Vec3::X)] {
        let coat = Export {
            space: Mat4::from_scale(Vec3::splat(100.0)),
            axes_seed: Some(3),
            has_cape: true,
            ..PLAIN
        }
        .build(RED);
        let [cape, arm] = ["Cape", "Left_Arm"].map(|name| coat.joints().find(name).unwrap());
        let (mut material, mut toon) = (Material::default(), Toon::default());
        toon.outline = Outline::InModel(2.0);
        material.toon = Some(toon);
        let coat =
            coat.with_material(0, material)?.with_constraints(&[JointConstraint::new(cape, arm, kind)])?;
        let dressed = wearer.with_garment("coat", &coat)?;
        let Outline::InModel(width) = dressed.material("coat/cloth")?.toon.as_ref().unwrap().outline else {
            panic!()
        };
        assert!((width - 0.02).abs() < 1e-5);

        // The same turn of the arm in model space must swing the cape alike.
        let [alone, worn] = [&coat, &dressed].map(|model| {
            let (mut scene, id) = scene_of(model);
            let instance = scene.instance_mut(id).unwrap();
            let axes = instance.joint_transform("Left_Arm").unwrap().to_scale_rotation_translation().1;
            let turn = axes.inverse() * Quat::from_scaled_axis(vec3(0.5, 0.7, -0.3)) * axes;
            instance.set_joint_offset("Left_Arm", Transform::from_rotation(turn)).unwrap();
            instance.joint_transform("Cape").unwrap().to_scale_rotation_translation().1
        });
        assert!(alone.angle_between(worn) < 2e-3, "{kind:?}");
    }
    Ok(())
}

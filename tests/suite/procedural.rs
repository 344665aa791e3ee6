//! Joints from code, IK and attachments.

use crate::support::*;

const ARM: [&str; 3] = ["root", "elbow", "hand"];

#[test]
fn joints_are_set_or_offset_with_or_without_a_clip() -> Result<()> {
    let (mut puppet, quarter) = (Puppet::new(), Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2)));
    puppet.get().set_joint_offset("elbow", quarter)?;
    puppet.assert_after(0.0, "hand", vec3(1.0, 1.0, 0.0));
    puppet.get().play("bend")?.set_joint("root", Transform::from_translation(Vec3::Z))?;
    puppet.assert_after(1.0, "hand", Vec3::Z);
    puppet.get().clear_joint("root")?.clear_joint("elbow")?;
    puppet.assert_after(0.0, "hand", vec3(-1.0, 1.0, 0.0));
    assert_fails(
        puppet.get().set_joint("root", Transform::from_translation(Vec3::NAN)),
        ErrorKind::Invalid,
        &["not finite"],
    );
    Ok(())
}

#[test]
fn the_host_supplies_whole_poses() -> Result<()> {
    let mut puppet = Puppet::new();
    puppet.get().play("run")?.set_local_pose(&[Transform::from_translation(Vec3::Y); 3])?;
    puppet.assert_after(1.0, "hand", Vec3::Y * 3.0);
    puppet.get().set_model_pose(&[at(-2.0, 1.0, 0.0); 3])?;
    assert_eq!(Gpu::new().picture(Config::default(), &mut puppet.0).at(-2.0, 1.0), WHITE);
    puppet.get().clear_pose();
    puppet.assert_after(0.0, "hand", vec3(2.0, 0.0, 2.0));
    assert_fails(puppet.get().set_model_pose(&[]), ErrorKind::Invalid, &["0 joints", "has 3"]);
    Ok(())
}

#[test]
fn two_bone_ik_reaches_with_the_elbow_towards_the_pole() -> Result<()> {
    let (mut puppet, height) = (Puppet::new(), 0.75f32.sqrt());
    for (target, pole, elbow, hand) in [
        (Vec3::X, Vec3::Y, vec3(0.5, height, 0.0), Vec3::X),
        (Vec3::Y, Vec3::NEG_Z, vec3(0.0, 0.5, -height), Vec3::Y),
        (Vec3::NEG_X * 9.0, Vec3::NEG_X, Vec3::NEG_X, Vec3::NEG_X * 2.0),
        (Vec3::ZERO, Vec3::Z, Vec3::Z, Vec3::ZERO),
    ] {
        for time in [0.0, 0.6] {
            puppet.get().play("bend")?.seek(time).set_two_bone_ik(
                ARM,
                TwoBoneIk::default(),
                target,
                pole,
                1.0,
            )?;
            puppet.assert_after(0.0, "elbow", elbow);
            puppet.assert_after(0.0, "hand", hand);
        }
    }
    puppet.get().fade_out(0.0).set_two_bone_ik(
        ARM,
        TwoBoneIk::default(),
        Vec3::Y * 9.0,
        Vec3::Z,
        1.0 / 3.0,
    )?;
    puppet.assert_after(0.0, "hand", vec3(2.0 * height, 1.0, 0.0));
    // The target is in the world, so the hand stays when the body moves.
    puppet
        .get()
        .set_two_bone_ik(ARM, TwoBoneIk::default(), Vec3::X, Vec3::Y, 1.0)?
        .set_transform(at(0.0, 0.0, 1.0) * Mat4::from_scale(vec3(-2.0, 2.0, 2.0)));
    puppet.assert_after(0.0, "hand", Vec3::X);
    assert_fails(
        puppet.get().set_two_bone_ik(["hand", "elbow", "root"], TwoBoneIk::default(), Vec3::X, Vec3::Y, 1.0),
        ErrorKind::Invalid,
        &["ancestor"],
    );
    Ok(())
}

#[test]
fn look_at_turns_a_joint_by_its_weight() -> Result<()> {
    let mut puppet = Puppet::new();
    for (weight, hand) in
        [(1.0, vec3(1.0, 0.0, 1.0)), (1.0 / 3.0, vec3(1.0 + 0.75f32.sqrt(), 0.0, 0.5)), (0.0, Vec3::X * 2.0)]
    {
        puppet.get().set_aim("elbow", Vec3::X, vec3(1.0, 0.0, 7.0), weight)?;
        puppet.assert_after(0.0, "hand", hand);
    }
    Ok(())
}

#[test]
fn attachments_follow_in_chains_even_from_a_hidden_parent() -> Result<()> {
    let (gpu, Puppet(mut scene, parent)) = (Gpu::new(), Puppet::new());
    let prop = |color| animated_square(|_, _| {}).with_material(0, unlit(color));
    let (gem, hat) =
        (scene.spawn(&prop(GREEN)?, at(0.0, 1.0, 0.0)), scene.spawn(&prop(RED)?, at(1.0, 0.0, 0.0)));
    scene.attach(gem, hat, "root")?;
    scene.attach(hat, parent, "elbow")?;
    scene.instance_mut(parent)?.play("bend")?.set_layer_mask(0);
    scene.advance(1.0);
    let seen = |scene: &mut Scene| [1.0, 0.0].map(|y| gpu.picture(Config::default(), scene).at(-1.0, y));
    assert_eq!(seen(&mut scene), [RED, GREEN]);
    assert_fails(scene.attach(parent, gem, "root"), ErrorKind::Invalid, &["what it carries"]);
    scene.despawn(parent)?;
    scene.detach(gem)?;
    assert_eq!(seen(&mut scene), [RED, GREEN]);
    assert_near(scene.instance(hat)?.transform().w_axis.truncate(), vec3(-1.0, 1.0, 0.0), 1e-4);
    Ok(())
}

#[test]
fn a_part_hides_on_one_instance_only() -> Result<()> {
    let mut builder = ModelBuilder::new();
    let (joint, material) =
        (builder.add_joint("", None, Transform::IDENTITY)?, builder.add_material("", unlit(WHITE))?);
    for (name, x) in [("sword", -2.0), ("spare", 0.0), ("shield", 2.0)] {
        let part = builder.add_part(name);
        builder.add_mesh(part, Binding::Joint(joint), material, quad(Vec3::X * x, 0.5))?;
    }
    let (gpu, model) = (Gpu::new(), builder.build());
    let (mut scene, id) = scene_of(&model);
    scene.spawn(&model, at(0.0, 2.0, 0.0));
    for config in every_path() {
        for (visible, color) in [(false, BLACK), (true, WHITE)] {
            scene.instance_mut(id)?.set_part_visible("spare", visible)?;
            let picture = gpu.picture(config.clone(), &mut scene);
            assert_eq!((picture.at(0.0, 0.0), picture.covered()), (color, 64 * (5 + usize::from(visible))));
        }
    }
    Ok(())
}

#[test]
fn culling_stays_conservative_under_blends_overrides_ik_and_attachments() -> Result<()> {
    let (gpu, rng) = (Gpu::new(), &mut fastrand::Rng::with_seed(19));
    let mut renderer = gpu.renderer(Config::default());
    for seed in 0..280 {
        let model = Soup { joints: 6, influences: 3, morphs: 2, triangles: 2 }.build(seed);
        let (mut scene, id) = scene_at(&model, rng.f32());
        let carrier = scene.spawn(&arm(), at(40.0, 0.0, 0.0));
        scene.instance_mut(carrier)?.play("turn")?.set_layer_mask(0);
        // A frame first, so that the plain clip's bound is already in place.
        renderer.draw(&mut scene, &front())?;
        let (instance, far) = (scene.instance_mut(id)?, random_vector(rng) * 9.0);
        let chain = model.joints().iter().find_map(|(tip, _)| {
            Some([
                model.joint_parent(model.joint_parent(tip).ok()??).ok()??,
                model.joint_parent(tip).ok()??,
                tip,
            ])
        });
        match (seed % 7, chain) {
            (0, _) => _ = instance.cross_fade(1, 0.6)?,
            (1, _) => _ = instance.animation_layer(0).set_additive(true).set_weight(3.0).play(1)?,
            (2, _) => {
                _ = instance
                    .set_joint_offset(0, Transform::from_translation(far))?
                    .set_morph_weight(0, 7.0)?;
            }
            (3, Some(chain)) => {
                _ = instance.set_two_bone_ik(chain, TwoBoneIk::default(), far, Vec3::Y, 1.0)?;
            }
            (4, _) => _ = instance.set_root_motion(0, RootMotion::TranslationAndYaw)?,
            (5, _) => scene.attach(id, carrier, "hand")?,
            _ => _ = instance.set_aim(0, Vec3::Z, far, 1.0)?,
        }
        scene.advance(rng.f32());
        let expected = positions(&mut scene, id);
        let world = if seed % 7 == 5 {
            scene.instance_mut(carrier)?.joint_transform("hand")?
        } else {
            Mat4::IDENTITY
        };
        assert_conservative(&mut renderer, (&mut scene, id, world), rng, &expected);
    }
    Ok(())
}

#[test]
fn driving_a_rig_allocates_nothing_in_a_steady_frame() {
    let Puppet(mut scene, id) = Puppet::new();
    let (prop, pose) = (scene.spawn(&slider(), Mat4::IDENTITY), arm().rest_pose().clone());
    scene.attach(prop, id, "hand").unwrap();
    let mut frame = |frame: usize| -> Result<()> {
        let instance = scene
            .instance_mut(id)?
            .set_event_reporting(true)
            .set_root_motion("root", RootMotion::Translation)?;
        if frame.is_multiple_of(10) {
            instance.cross_fade("walk", 0.5)?.set_local_pose(&pose.joints)?.clear_pose();
        }
        instance.blend(&[("walk", 1.0), ("run", frame as f32)])?.set_two_bone_ik(
            ARM,
            TwoBoneIk::default(),
            Vec3::Y,
            Vec3::Z,
            0.5,
        )?;
        instance
            .set_joint_offset("hand", Transform::IDENTITY)?
            .animation_layer(0)
            .set_branch_mask("elbow", 1.0)?
            .blend(&[("bend", 1.0)])?;
        scene.advance(0.1);
        assert!(
            scene.instance(id)?.time() >= 0.0
                && scene.instance_mut(prop)?.joint_transform("root")?.is_finite()
        );
        Ok(())
    };
    assert_eq!(allocations::in_steady_frames(|index| frame(index).unwrap()), 0);
}

#[test]
fn an_attachment_stays_where_its_parent_last_was() -> Result<()> {
    let Puppet(mut scene, parent) = Puppet::new();
    let hat = scene.spawn(&slider(), Mat4::IDENTITY);
    scene.attach(hat, parent, "hand")?;
    scene.instance_mut(parent)?.set_transform(at(50.0, 0.0, 0.0));
    scene.despawn(parent)?;
    assert_eq!(scene.instance(hat)?.transform(), at(52.0, 0.0, 0.0));
    Ok(())
}

//! An instance that moves to another model, as when its file is saved anew.

use crate::support::*;

/// A root with a square on each of `limbs`. Each clip takes the root to x = the length of its name.
fn saved(limbs: &[&str], shapes: &[&str], clips: &[&str]) -> Result<Model> {
    let mut builder = ModelBuilder::new();
    let root = builder.add_joint("root", None, Transform::IDENTITY)?;
    for limb in limbs {
        let joint =
            builder.add_joint(limb, Some(root), Transform::from_translation(Vec3::Y * limb.len() as f32))?;
        add(&mut builder, limb, Binding::Joint(joint), unlit(WHITE), quad(Vec3::ZERO, 0.4));
    }
    for shape in shapes {
        builder.add_morph(shape, 0.0)?;
    }
    for name in clips {
        let mut clip = ClipBuilder::new();
        clip.add_translation(
            root,
            Interpolation::Linear,
            &[0.0, 1.0],
            &[Vec3::ZERO, Vec3::X * name.len() as f32],
        );
        builder.add_clip(name, clip)?;
    }
    Ok(builder.build())
}

fn before() -> Result<Model> {
    saved(&["a", "bb"], &["smile", "frown"], &["walk", "run"])
}

fn after() -> Result<Model> {
    saved(&["ccc", "bb", "a"], &["pout", "frown", "smile"], &["run", "crawl", "walk"])
}

#[test]
fn the_clip_the_hidden_parts_and_the_shapes_are_kept_by_name() -> Result<()> {
    let (mut scene, id) = scene_of(&before()?);
    let instance = scene.instance_mut(id)?.play("run")?.seek(0.25);
    instance.set_part_visible("a", false)?.set_morph_weight("smile", 0.5)?.set_model(&after()?)?;
    assert_eq!(instance.pose().morph_weights, [0.0, 0.0, 0.5]);

    scene.advance(0.25);
    let picture = Gpu::new().picture(Config::default(), &mut scene);
    assert_eq!([1.0, 2.0, 3.0].map(|y| picture.at(1.5, y)), [BLACK, WHITE, WHITE]);
    Ok(())
}

#[test]
fn a_fade_and_a_layer_go_on() -> Result<()> {
    let [kept, moved] = [before()?, after()?].map(|model| -> Result<Vec3> {
        let (mut scene, id) = scene_of(&before()?);
        let instance = scene.instance_mut(id)?.play("walk")?.cross_fade("run", 1.0)?;
        instance.animation_layer(0).set_weight(0.3).play("walk")?;
        scene.advance(0.2);
        scene.instance_mut(id)?.set_model(&model)?;
        scene.advance(0.2);
        Ok(joint_position(&mut scene, id, "bb"))
    });
    let kept = kept?;
    assert!((1.21..1.59).contains(&kept.x), "{kept}");
    assert_near(moved?, kept, 1e-6);
    Ok(())
}

#[test]
fn what_is_carried_stays_on_its_joint() -> Result<()> {
    let (mut scene, id) = scene_of(&before()?);
    let sword = scene.spawn(&slider(), Mat4::IDENTITY);
    scene.attach(sword, id, "a")?;
    scene.instance_mut(id)?.set_model(&after()?)?.set_part_visible("a", false)?;
    assert_eq!(Gpu::new().picture(Config::default(), &mut scene).at(0.0, 1.0), WHITE);

    let without = saved(&["bb"], &[], &[])?;
    assert_fails(
        scene.instance_mut(id)?.set_model(&without),
        ErrorKind::NotFound,
        &["joint \"a\"", "carries"],
    );
    assert_eq!(scene.instance(id)?.model().joints().len(), 4);
    Ok(())
}

#[test]
fn a_blend_space_finds_its_clips_by_name() -> Result<()> {
    let space = BlendSpace::line(&before()?, &[("walk", 0.0), ("run", 1.0)])?;
    let (mut scene, id) = scene_of(&after()?);
    let instance = scene.instance_mut(id)?.blend_at(&space, 0.25)?;
    assert_eq!([instance.clip_weight("walk")?, instance.clip_weight("run")?], [0.75, 0.25]);
    Ok(())
}

#[test]
fn a_shape_that_was_set_by_name_reaches_its_new_namesakes() -> Result<()> {
    let (mut scene, id) = scene_of(&before()?);
    let with_teeth = saved(&[], &["smile", "frown", "smile"], &[])?;
    let instance = scene.instance_mut(id)?.set_morph_weight("smile", 0.5)?.set_model(&with_teeth)?;
    assert_eq!(instance.pose().morph_weights, [0.5, 0.0, 0.5]);
    Ok(())
}

#[test]
fn a_look_at_takes_the_axes_of_the_new_rig() -> Result<()> {
    let (mut scene, id) = scene_of(&vrm::avatar().load()?);
    let instance = scene.instance_mut(id)?.set_look_at("head", LookAt::default(), Vec3::X * 1e5, 1.0)?;
    let head = instance.set_model(&vrm::legacy_avatar().load()?)?.joint_transform("head")?;
    assert_near(head.transform_vector3(Vec3::NEG_Z), Vec3::X, 1e-3);
    Ok(())
}

#[test]
fn an_unnamed_joint_is_not_taken_for_the_root_that_turns_a_legacy_avatar() -> Result<()> {
    let mut builder = ModelBuilder::new();
    builder.add_joint("", None, Transform::IDENTITY)?;
    let (mut scene, id) = scene_of(&builder.build());
    scene.instance_mut(id)?.set_joint(0, Transform::IDENTITY)?.set_model(&vrm::legacy_avatar().load()?)?;
    assert_near(joint_position(&mut scene, id, "leftEye"), vec3(0.03, 1.7, 0.1), 1e-5);
    Ok(())
}

//! What a clip animates beside joints: blend shapes, expressions, the gaze, visibility and materials.

use crate::support::*;
use Interpolation::Linear;

const SECOND: &[f32] = &[0.0, 1.0];

/// Two squares, at y = 2 and y = -2. Each has a shape "open" of its own, which moves it to x = 2.
fn mouth() -> Result<Model> {
    let mut builder = ModelBuilder::new();
    for y in [2.0, -2.0] {
        let mut mesh = quad(Vec3::Y * y, 0.5);
        let open = builder.add_morph("open", 0.0)?;
        mesh.morphs.push(MorphTarget::new(open, (0..4).map(|vertex| (vertex, Vec3::X * 2.0))));
        add(&mut builder, "", Binding::Static, unlit(WHITE), mesh);
    }
    Ok(builder.build())
}

fn open_halves(scene: &mut Scene) -> [bool; 2] {
    let picture = Gpu::new().picture(Config::default(), scene);
    [2.0, -2.0].map(|y| picture.at(2.0, y) == WHITE)
}

fn playing(model: &Model, clip: ClipBuilder, time: f32) -> Result<(Scene, InstanceId)> {
    let (mut scene, id) = scene_of(&model.with_clip("made", clip)?);
    scene.instance_mut(id)?.set_wrap(Wrap::Once).play("made")?.seek(time);
    Ok((scene, id))
}

#[test]
fn the_handle_from_find_moves_every_shape_of_its_name() -> Result<()> {
    let model = mouth()?;
    let open = model.morphs().find("open")?;

    let (mut scene, id) = scene_of(&model);
    scene.instance_mut(id)?.set_morph_weight(open, 1.0)?;
    assert_eq!(open_halves(&mut scene), [true; 2]);

    let mut clip = ClipBuilder::new();
    clip.add_morph_weight(open, Linear, SECOND, &[0.0, 1.0]);
    assert_eq!(open_halves(&mut playing(&model, clip, 1.0)?.0), [true; 2]);

    let (mut scene, id) =
        scene_of(&model.with_expressions(&[Expression::new("aa").add_morph(open, 1.0).clone()])?);
    scene.instance_mut(id)?.set_expression("aa", 1.0)?;
    assert_eq!(open_halves(&mut scene), [true; 2]);
    Ok(())
}

#[test]
fn a_later_shape_of_a_name_is_reached_alone() -> Result<()> {
    let (mut scene, id) = scene_of(&mouth()?);
    scene.instance_mut(id)?.set_morph_weight(1, 1.0)?;
    assert_eq!(open_halves(&mut scene), [false, true]);
    Ok(())
}

#[test]
fn a_built_clip_changes_a_colour_on_every_path_and_adds_no_shape() -> Result<()> {
    let model = slider();
    let mut clip = ClipBuilder::new();
    clip.add_color(
        model.materials().find(0)?,
        MaterialColor::Base,
        Linear,
        SECOND,
        &[Vec4::ONE, Vec4::Y + Vec4::W],
    );
    let (gpu, (mut scene, id)) = (Gpu::new(), playing(&model, clip, 1.0)?);
    for config in every_path() {
        assert_eq!(gpu.picture(config, &mut scene).at(0.0, 0.0), GREEN);
    }

    let instance = scene.instance_mut(id)?;
    assert!(instance.model().morphs().is_empty() && instance.pose().morph_weights.is_empty());
    instance.play("move")?;
    assert_eq!(gpu.picture(Config::default(), &mut scene).at(0.0, 0.0), WHITE);
    Ok(())
}

#[test]
fn a_built_clip_slides_the_maps_of_a_material() -> Result<()> {
    let model =
        still([(changed(unlit(WHITE), |m| m.base_color_map = Some(four_colors())), quad(Vec3::ZERO, 2.0))]);
    let mut clip = ClipBuilder::new();
    let keys = [[Vec2::ZERO, Vec2::ONE], [Vec2::X * 0.5, Vec2::ONE]];
    clip.add_uv_transform(model.materials().find(0)?, Linear, SECOND, &keys);

    let gpu = Gpu::new();
    let at_rest = gpu.picture(Config::default(), &mut scene_of(&model).0);
    let slid = gpu.picture(Config::default(), &mut playing(&model, clip, 1.0)?.0);
    assert_ne!(at_rest.at(-1.0, 1.0), at_rest.at(1.0, 1.0));
    assert_eq!(slid.at(-1.0, 1.0), at_rest.at(1.0, 1.0));
    Ok(())
}

#[test]
fn a_built_clip_hides_what_hangs_from_a_joint() -> Result<()> {
    let model = arm();
    let mut clip = ClipBuilder::new();
    clip.add_visibility(model.joints().find("elbow")?, SECOND, &[true, false]);
    let gpu = Gpu::new();
    for (time, expected) in [(0.5, WHITE), (1.0, BLACK)] {
        assert_eq!(
            gpu.picture(Config::default(), &mut playing(&model, clip.clone(), time)?.0).at(2.0, 0.0),
            expected
        );
    }
    Ok(())
}

#[test]
fn a_built_clip_turns_the_eyes() -> Result<()> {
    let mut clip = ClipBuilder::new();
    clip.add_gaze(Linear, SECOND, &[Vec2::ZERO, Vec2::X * 30f32.to_radians()]);
    let (mut scene, id) = playing(&vrm::avatar().load()?, clip, 1.0)?;
    let ahead = scene.instance_mut(id)?.joint_transform("leftEye")?.z_axis.truncate();
    assert_near(ahead, Quat::from_rotation_y(6f32.to_radians()) * Vec3::Z, 1e-3);
    Ok(())
}

#[test]
fn tracks_of_visibility_and_colour_are_copied_to_a_model_that_has_no_such_channels() -> Result<()> {
    let (model, mut clip) = (arm().without_clips(), ClipBuilder::new());
    clip.add_visibility(model.joints().find("elbow")?, &[0.0, 2.0], &[true, false]);
    clip.add_color(
        model.materials().find(0)?,
        MaterialColor::Base,
        Linear,
        SECOND,
        &[Vec4::ONE, Vec4::Y + Vec4::W],
    );
    let copied = model.with_retargeted_clips(&model.with_clip("made", clip)?)?;
    assert_eq!(copied.warnings(), []);
    for (time, expected) in [(1.0, GREEN), (2.0, BLACK)] {
        assert_eq!(
            Gpu::new().picture(Config::default(), &mut scene_at(&copied, time).0).at(2.0, 0.0),
            expected
        );
    }
    Ok(())
}

#[test]
fn retargeting_lists_the_tracks_of_materials_that_it_leaves_out() -> Result<()> {
    let source = vrm::animation().load()?;
    let mut clip = source.clip_builder(0)?;
    clip.add_color(
        source.materials().find("skin")?,
        MaterialColor::Base,
        Linear,
        SECOND,
        &[Vec4::ONE, Vec4::W],
    );
    let model = vrm::avatar().load()?.with_retargeted_clips(&source.with_clip("dark", clip)?)?;
    assert_warns(&model, &["material \"skin\""]);
    Ok(())
}

#[test]
fn unnamed_shapes_take_the_clips_of_a_version_that_has_one_more_node() -> Result<()> {
    let version = |joints: &[&str]| -> Result<Model> {
        let (mut builder, mut clip) = (ModelBuilder::new(), ClipBuilder::new());
        for joint in joints {
            builder.add_joint(joint, None, Transform::IDENTITY)?;
        }
        clip.add_morph_weight(builder.add_morph("", 0.0)?, Linear, SECOND, &[0.0, 1.0]);
        builder.add_clip("grow", clip)?;
        Ok(builder.build())
    };
    let model = version(&["body"])?.without_clips().with_retargeted_clips(&version(&["body", "Camera"])?)?;
    let (mut scene, id) = scene_at(&model, 0.5);
    assert_eq!(scene.instance_mut(id)?.pose().morph_weights, [0.5]);
    Ok(())
}

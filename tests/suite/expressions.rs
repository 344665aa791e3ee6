//! Expressions, gaze by expressions, and speech.

use crate::support::*;

/// A square with a joint, and blend shapes that each move it by 1 along x.
fn face(names: &[&str]) -> (Model, Vec<MorphId>) {
    let (mut builder, mut mesh) = (ModelBuilder::new(), quad(Vec3::ZERO, 0.5));
    let head = builder.add_joint("head", None, Transform::IDENTITY).unwrap();
    let morphs: Vec<_> = names.iter().map(|name| builder.add_morph(name, 0.0).unwrap()).collect();
    mesh.morphs
        .extend(morphs.iter().map(|&morph| MorphTarget::new(morph, (0..4).map(|vertex| (vertex, Vec3::X)))));
    add(&mut builder, "skin", Binding::Joint(head), unlit(WHITE), mesh);
    (builder.build(), morphs)
}

fn driving(name: &str, morph: MorphId) -> Expression {
    Expression::new(name).add_morph(morph, 1.0).clone()
}

#[test]
fn the_binary_and_override_rules_are_those_of_vrm() {
    let (model, morphs) = face(&["smile", "lids"]);
    for (how, binary, [joy, blink], expected) in [
        (Override::None, [false, false], [0.25, 1.0], [0.25, 1.0]),
        (Override::Blend, [false, false], [0.25, 1.0], [0.25, 0.75]),
        (Override::Block, [false, false], [0.25, 1.0], [0.25, 0.0]),
        (Override::Block, [false, false], [0.0, 7.0], [0.0, 1.0]),
        (Override::Block, [true, false], [0.5, 0.5], [0.0, 0.5]),
        (Override::Blend, [true, false], [0.6, 0.5], [1.0, 0.0]),
        (Override::Blend, [false, true], [0.25, 1.0], [0.25, 0.0]),
        (Override::Blend, [false, true], [0.0, 0.6], [0.0, 1.0]),
    ] {
        let mut expressions = [driving("happy", morphs[0]), driving("blink", morphs[1])];
        expressions[0].set_override(ExpressionKind::Blink, how).set_binary(binary[0]);
        expressions[1].set_override(ExpressionKind::Blink, Override::Block).set_binary(binary[1]);
        let (mut scene, id) = scene_of(&model.with_expressions(&expressions).unwrap());
        let instance = scene.instance_mut(id).unwrap();
        instance.set_expression("happy", joy).unwrap().set_expression("blink", blink).unwrap();
        assert_eq!(instance.drawn_morph_weights()[..2], expected, "{how:?} {binary:?}");
    }
}

#[test]
fn a_clips_expression_is_drawn_and_not_culled_on_any_path() {
    let (model, morphs) = face(&["slide"]);
    let model = model
        .with_expressions(&[Expression::new("far").add_morph(morphs[0], 20.0).set_binary(true).clone()])
        .unwrap();
    assert_near(model.bounds().max, vec3(0.5, 0.5, 0.0), 1e-3);

    let mut clip = ClipBuilder::new();
    clip.add_expression(
        model.expressions().find("far").unwrap(),
        Interpolation::Linear,
        &[0.0, 1.0],
        &[0.0, 0.6],
    );
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_at(&model.with_clip("", clip).unwrap(), 1.0));
    scene.instance_mut(id).unwrap().set_transform(at(-20.0, 0.0, 0.0));
    for config in every_path() {
        assert_eq!(gpu.picture(config, &mut scene).covered(), 64);
    }
}

#[test]
fn expressions_change_colours_and_uvs_of_one_instance_and_start_from_a_new_material() {
    let model = still([
        (unlit(RED), quad(Vec3::Y * 2.0, 1.0)),
        (changed(unlit(WHITE), |m| m.base_color_map = Some(four_colors())), quad(Vec3::ZERO, 1.0)),
    ]);
    let [cheek, eye] = [0, 1].map(|index| model.materials().find(index).unwrap());
    let mut blush = Expression::new("blush");
    blush.add_color(cheek, MaterialColor::Base, vec4(0.0, 0.0, 1.0, 1.0)).add_uv_transform(
        eye,
        Vec2::X,
        Vec2::ONE,
    );
    let model = model.with_expressions(&[blush]).unwrap().with_material(cheek, unlit(GREEN)).unwrap();

    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&model));
    let other = scene.spawn(&model, at(2.5, 0.0, 0.0));
    scene.instance_mut(id).unwrap().set_expression("blush", 0.5).unwrap().set_flash(Vec3::X * 1e-4);
    for config in every_path() {
        let picture = gpu.passes(&mut gpu.renderer(config), &mut scene, &[&Pass::opaque()]);
        assert_color(picture.at(0.0, 2.0), [0, 128, 128]);
        assert_eq!([picture.at(-0.5, 0.5), picture.at(2.5, 2.0), picture.at(2.0, 0.5)], [GREEN, GREEN, RED]);
    }

    scene
        .instance_mut(other)
        .unwrap()
        .set_expression("blush", 1.0)
        .unwrap()
        .set_material_color(cheek, vec4(0.0, 1.0, 0.0, 1.0))
        .unwrap();
    assert_eq!(
        gpu.picture(Config::default(), &mut scene).at(2.5, 2.0),
        GREEN,
        "the host's colour comes first"
    );
}

#[test]
fn a_gaze_with_no_eye_joints_drives_expressions_and_gives_way_to_a_blink() {
    let names = ["lookLeft", "lookRight", "lookUp", "lookDown", "blink"];
    let (model, morphs) = face(&names);
    let mut expressions: Vec<_> =
        names.iter().zip(morphs).map(|(name, morph)| driving(name, morph)).collect();
    expressions[4].set_override(ExpressionKind::Gaze, Override::Blend);
    let mut gaze = Gaze::new(model.joints().find("head").unwrap(), Vec3::ZERO, [None; 2]);
    gaze.outward = GazeRange::new(FRAC_PI_2, 1.0);
    let model = model
        .with_gaze(&gaze)
        .unwrap()
        .with_expressions(&expressions)
        .unwrap()
        .with_forward(Vec3::X)
        .unwrap();

    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&model));
    let instance = scene.instance_mut(id).unwrap().set_transform(at(0.0, 1.0, 0.0));
    let assert_looks = |instance: &mut Instance, expected: Vec4| {
        let weights = Vec4::from_slice(instance.drawn_morph_weights());
        assert!(weights.abs_diff_eq(expected, 1e-5), "{weights} is not {expected}");
    };
    assert_looks(instance.set_gaze(Some(vec3(1.0, 1.0, -1.0))).unwrap(), Vec4::new(0.5, 0.0, 0.0, 0.0));
    assert_looks(instance.set_gaze(Some(vec3(1.0, 9.0, 1.0))).unwrap(), Vec4::new(0.0, 0.5, 1.0, 0.0));
    assert_looks(instance.set_expression("blink", 0.5).unwrap(), Vec4::new(0.0, 0.25, 0.5, 0.0));
    for config in every_path() {
        gpu.assert_deforms_alike(&mut gpu.renderer(config), &mut scene, id);
    }
}

#[test]
fn wrong_expressions_and_gazes_are_errors() {
    let (model, morphs) = face(&["grin"]);
    assert_fails(
        model.with_expressions(&[Expression::new("bad").add_morph(morphs[0], f32::NAN).clone()]),
        ErrorKind::Invalid,
        &["\"bad\""],
    );
    let (mut scene, id) = scene_of(&model.with_expressions(&[driving("happy", morphs[0])]).unwrap());
    let instance = scene.instance_mut(id).unwrap();
    assert_fails(instance.set_expression("grin", 1.0), ErrorKind::NotFound, &["\"grin\"", "happy"]);
    assert_fails(instance.set_gaze(Some(Vec3::Z)), ErrorKind::Invalid, &["no gaze"]);
    assert_fails(model.with_standard_face(), ErrorKind::NotFound, &["ARKit"]);
}

fn weights_under(model: &Model, faps: &Faps) -> Vec<f32> {
    let (mut scene, id) = scene_of(&model.with_standard_face().unwrap());
    scene.instance_mut(id).unwrap().set_faps(faps).unwrap().drawn_morph_weights()[..3].to_vec()
}

#[test]
fn faps_drive_vrms_expressions() {
    let (model, morphs) = face(&["a", "b", "c"]);
    let expressions = [driving("aa", morphs[0]), driving("oh", morphs[1]), driving("happy", morphs[2])];
    let model = model.with_expressions(&expressions).unwrap();

    let mut faps = Faps::default();
    faps.set_visemes(10, 13, 15.75).unwrap().set_expressions([(1, 63.0), (0, 0.0)]).unwrap();
    assert_eq!(weights_under(&model, &faps), [0.25, 0.75, 1.0]);
    assert_eq!(weights_under(&model, Faps::default().set(3, 600.0).unwrap()), [0.5, 0.0, 0.0]);
}

#[test]
fn faps_drive_arkits_shapes_however_they_are_spelled() {
    let (model, _) = face(&["blendShape1.JawOpen", "eyeBlink_L", "mouth_smile_right"]);
    let mut faps = Faps::default();
    faps.set_visemes(10, 0, 63.0)
        .unwrap()
        .set(19, 512.0)
        .unwrap()
        .set_expressions([(1, 63.0), (0, 0.0)])
        .unwrap();
    assert_eq!(weights_under(&model, &faps), [0.6, 0.5, 0.85]);
}

#[test]
fn faps_turn_the_head_of_an_avatar_of_either_version() {
    for (file, forward) in [(vrm::avatar(), Vec3::Z), (vrm::legacy_avatar(), Vec3::NEG_Z)] {
        let (mut scene, id) = scene_of(&file.load().unwrap().with_standard_face().unwrap());
        let instance =
            scene.instance_mut(id).unwrap().set_faps(Faps::default().set(48, 50_000.0).unwrap()).unwrap();
        let nodding = instance.joint_transform("head").unwrap().transform_vector3(forward);
        assert_near(nodding, Vec3::Z * 0.5f32.cos() - Vec3::Y * 0.5f32.sin(), 1e-4);
    }
}

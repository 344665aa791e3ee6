//! VRML 97 and X3D files, and the Xface heads that are made of them.

use crate::support::gltf::{encoded_image, load_bytes};
use crate::support::samples::*;
use crate::support::*;
use std::io::Write;

fn vertex_count(model: &Model) -> usize {
    model.batches().map(|batch| batch.positions().len()).sum()
}

#[test]
fn both_encodings_give_the_same_placed_vertices_in_the_files_order() -> Result<()> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(VRML.as_bytes()).unwrap();
    let packed = packed.finish().unwrap();

    for (name, bytes) in [("a.wrl", VRML.as_bytes()), ("a.x3d", X3D.as_bytes()), ("a.wrl", &packed)] {
        let model = load_bytes(name, bytes)?;
        assert_near(model.source_positions(0)?[0], vec3(-1.0, 2.0, 0.0), 1e-5);
        assert_eq!(model.source_positions(1)?[3], vec3(-1.0, 0.0, 5.0));
        assert_eq!(model.material(0)?.base_color, vec4(1.0, 0.0, 0.0, 0.75));
        assert_eq!(model.parts().name(1)?, "roof");
        assert_warns(&model, &["ROUTE", "skipped"]);
        assert_warns(&model, &["Script", "skipped"]);
    }

    Ok(())
}

#[test]
fn the_crease_angle_decides_which_edges_are_smooth() -> Result<()> {
    assert_eq!(vertex_count(&load_bytes("a.wrl", VRML.as_bytes())?), 12);
    assert_eq!(vertex_count(&load_bytes("a.wrl", VRML.replace("Angle 2", "Angle 1").as_bytes())?), 16);
    Ok(())
}

#[test]
fn a_texture_comes_from_the_first_url_that_can_be_read_and_lies_upright() -> Result<()> {
    let text = "#VRML V2.0 utf8
        Shape { appearance Appearance { texture ImageTexture { url [ \"gone.png\" \"maps/a%20b.png\" ] } }
        geometry IndexedFaceSet { coord Coordinate { point [ -2 -2 0 2 -2 0 2 2 0 -2 2 0 ] } coordIndex [ 0 1 2 3 ] } }";
    let mut png = std::io::Cursor::new(Vec::new());
    let red_over_blue = image::RgbImage::from_fn(8, 8, |_, y| if y < 4 { RED.into() } else { BLUE.into() });
    red_over_blue.write_to(&mut png, image::ImageFormat::Png).unwrap();

    let model = load_among("a.wrl", text, &[("maps/a b.png", png.get_ref())])?;
    let picture = Gpu::new().portrait(&model);
    assert_color(picture.at(0.0, 1.0), RED);
    assert_color(picture.at(0.0, -1.0), BLUE);
    assert_warns(&load_among("a.wrl", text, &[])?, &["gone.png"]);
    Ok(())
}

#[test]
fn an_h_anim_body_rests_as_modelled_and_follows_its_joints() -> Result<()> {
    let model = load_bytes("a.x3d", BODY.as_bytes())?;
    assert_eq!(rest_positions(&model), [Vec3::Y * 2.0, Vec3::ZERO, Vec3::X]);

    let mut clip = ClipBuilder::new();
    clip.add_rotation(
        model.joints().find("l_knee")?,
        Interpolation::Step,
        &[0.0],
        &[Quat::from_rotation_z(FRAC_PI_2)],
    );
    let (mut scene, id) = scene_at(&model.with_clip("kick", clip)?, 0.0);
    assert_near(positions(&mut scene, id)[1], vec3(1.0, 1.0, 0.0), 1e-5);
    Ok(())
}

#[test]
fn damage_is_named_and_repetition_is_limited() {
    let load = |text: String| load_bytes("a.wrl", text.as_bytes());
    assert_fails(load(VRML.replace("4 0 2", "4 0 6")), ErrorKind::Invalid, &["a.wrl", "line 7", "6 points"]);
    assert_fails(load(VRML.replace("V2.0 utf8", "V1.0 ascii")), ErrorKind::Unsupported, &["VRML 1.0"]);

    let doubling =
        |level: usize| format!("DEF g{} Group {{ children [ USE g{level} USE g{level} ] }}\n", level + 1);
    let levels: String = (0..40).map(doubling).collect();
    assert_fails(
        load(format!("#VRML V2.0 utf8\nDEF g0 Group {{ }}\n{levels}")),
        ErrorKind::Limit,
        &["objects"],
    );
}

#[test]
fn stated_units_become_metres_and_radians() -> Result<()> {
    let classic = VRML.replace(
        "VRML V2.0 utf8",
        "X3D V3.3 utf8\nCOMPONENT H-Anim : 1 UNIT length mm 0.001 UNIT angle turn 2",
    );
    let units =
        "<unit category='length' conversionFactor='0.001'/><unit category='angle' conversionFactor='2'/>";
    for (name, text) in
        [("a.x3dv", classic), ("a.x3d", X3D.replace("<Scene>", &format!("<head>{units}</head><Scene>")))]
    {
        assert_near(
            load_bytes(name, text.as_bytes())?.source_positions(0)?[0],
            vec3(-0.001, -0.002, 0.0),
            1e-7,
        );
    }
    Ok(())
}

#[test]
fn a_nan_in_any_spelling_costs_only_its_attribute() -> Result<()> {
    for spelling in ["nan", "-1.#IND00", "1.#QNAN"] {
        let normals = format!(
            "normalPerVertex\u{a0}FALSE normal Normal {{ vector [ {spelling} 0 0, 0 0 1 ] }} coordIndex"
        );
        let model = load_bytes("a.wrl", VRML.replace("coordIndex", &normals).as_bytes())?;
        assert_warns(&model, &["normal is left out"]);
        assert_eq!(vertex_count(&model), 12);
    }
    Ok(())
}

#[test]
fn many_shapes_that_share_their_points_do_not_each_copy_them() -> Result<()> {
    let shape = "<IndexedTriangleSet containerField='skin' index='4 1 2'><Coordinate USE='points'/></IndexedTriangleSet>";
    let text = BODY.replace("1 0 0'/>", "1 0 0 7 7 7 0 0 1'/>").replace("Index='1 2'", "Index='1 2 -1'");
    let model = load_bytes(
        "a.x3d",
        text.replace("</HAnimHumanoid>", &(shape.repeat(20) + "</HAnimHumanoid>")).as_bytes(),
    )?;
    assert_eq!(model.source_positions(1)?.len(), 5);
    assert_eq!(model.source_positions(20)?, [Vec3::ZERO, Vec3::X, Vec3::Z]);
    Ok(())
}

#[test]
fn an_fdp_is_a_whole_head() -> Result<()> {
    let skin = encoded_image(RED, 2, image::ImageFormat::Png);
    let files: [(&str, &[u8]); 3] =
        [("rest.wrl", &head_mesh(1.0)), ("smile.wrl", &head_mesh(2.0)), ("skin.png", &skin)];
    let model = load_among("a.fdp", HEAD, &files)?;
    assert_warns(&model, &["line 8", "aah", "gone.wrl"]);
    assert_eq!(model.warnings().len(), 1);

    let (mut scene, id) = scene_of(&model);
    scene.instance_mut(id)?.set_morph_weight("SmileOpen", 0.5)?;
    assert_near(positions(&mut scene, id)[2], Vec3::Y * 1.5, 1e-5);

    // FAP 23 turns the left eye, in units of 1e-5 radians.
    let mut faps = Faps::default();
    faps.set(23, FRAC_PI_2 * 1e5)?;
    scene.instance_mut(id)?.set_faps(&faps)?;
    assert_near(positions(&mut scene, id)[3], vec3(4.0, 0.0, -1.0), 1e-3);

    assert_fails(load_among("a.fdp", HEAD, &[]), ErrorKind::Io, &["a.fdp", "line 5", "rest.wrl"]);
    Ok(())
}

const CARD: &str = "geometry IndexedFaceSet { coord Coordinate { point [ -2 -2 0 2 -2 0 2 2 0 -2 2 0 ] } coordIndex [ 0 1 2 3 ] }";

fn vrml(text: &str, files: &[(&str, &[u8])]) -> Result<Model> {
    load_among("a.wrl", &format!("#VRML V2.0 utf8\n{text}"), files)
}

fn first_points(model: &Model) -> Vec<Vec3> {
    model.parts().iter().map(|(part, _)| model.source_positions(part).unwrap()[0]).collect()
}

#[test]
fn prototypes_take_their_fields_from_each_use_in_both_encodings() -> Result<()> {
    let card = format!(
        "PROTO Card [ field SFVec3f at 0 0 1 ] {{ Transform {{ translation IS at children Shape {{ {CARD} }} }} }}"
    );
    let pair = "PROTO Pair [ exposedField SFVec3f far 0 0 0 ] { Group { children [ Card { } Card { at IS far } ] } } Pair { far 0 0 5 }";
    let library = format!("#VRML V2.0 utf8\n{card}");
    let external = r#"EXTERNPROTO Card [ field SFVec3f at ] [ "gone.wrl" "parts.wrl#Card" ]"#;
    let xml = "<X3D><Scene><ProtoDeclare name='Card'><ProtoInterface><field name='at' type='SFVec3f' value='0 0 1'/></ProtoInterface>
        <ProtoBody><Transform><IS><connect nodeField='translation' protoField='at'/></IS>
        <Shape><IndexedFaceSet coordIndex='0 1 2'><Coordinate point='-2 -2 0 2 -2 0 2 2 0'/></IndexedFaceSet></Shape>
        </Transform></ProtoBody></ProtoDeclare><ProtoInstance name='Card'/>
        <ProtoInstance name='Card'><fieldValue name='at' value='0 0 5'/></ProtoInstance></Scene></X3D>";
    for model in [
        vrml(&format!("{card} {pair}"), &[])?,
        vrml(&format!("{external} {pair}"), &[("parts.wrl", library.as_bytes())])?,
        load_bytes("a.x3d", xml.as_bytes())?,
    ] {
        assert_eq!(first_points(&model), [vec3(-2.0, -2.0, 1.0), vec3(-2.0, -2.0, 5.0)]);
    }
    Ok(())
}

#[test]
fn an_inline_is_placed_by_its_parent_and_names_files_from_its_own_folder() -> Result<()> {
    let (middle, inner) =
        (b"#VRML V2.0 utf8\nInline { url \"card.wrl\" }", format!("#VRML V2.0 utf8\nShape {{ {CARD} }}"));
    let text = r#"Transform { translation 0 0 3 children Inline { url "parts/all.wrl" } } Inline { url "gone.wrl" }"#;
    let model = vrml(text, &[("parts/all.wrl", middle), ("parts/card.wrl", inner.as_bytes())])?;
    assert_eq!(first_points(&model), [vec3(-2.0, -2.0, 3.0)]);
    assert_warns(&model, &["gone.wrl"]);
    Ok(())
}

#[test]
fn unknown_nodes_may_declare_fields_and_names_may_look_like_values() -> Result<()> {
    let text =
        format!("Gadget {{ field SFFloat size 2 eventIn SFBool on }} DEF True Shape {{ {CARD} }} USE True");
    assert_eq!(Vec::from_iter(vrml(&text, &[])?.parts().iter().map(|(_, name)| name)), ["True", "True"]);
    Ok(())
}

#[test]
fn visibility_and_colours_follow_the_standard() -> Result<()> {
    let gpu = Gpu::new();
    assert_eq!(
        gpu.portrait(&vrml(&format!("Group {{ visible FALSE children Shape {{ {CARD} }} }}"), &[])?)
            .covered(),
        0
    );
    assert_color(gpu.portrait(&vrml(&format!("Shape {{ {CARD} }}"), &[])?).at(0.0, 0.0), WHITE);

    let clear =
        CARD.replace("coordIndex", "colorPerVertex FALSE color ColorRGBA { color [ 1 0 0 0.5 ] } coordIndex");
    assert_eq!(vrml(&format!("Shape {{ {clear} }}"), &[])?.material(0)?.alpha_mode, AlphaMode::Blend);

    let mut grey = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(2, 2).write_to(&mut grey, image::ImageFormat::Png).unwrap();
    let colored = encoded_image(BLUE, 2, image::ImageFormat::Png);
    let shape = format!(
        "Shape {{ appearance Appearance {{ material Material {{ diffuseColor 1 0 0 }} texture ImageTexture {{ url \"a.png\" }} }} {CARD} }}"
    );
    for (header, png, factor) in [
        ("VRML V2.0", &colored, Vec3::ONE),
        ("VRML V2.0", grey.get_ref(), Vec3::X),
        ("X3D V4.0", &colored, Vec3::X),
    ] {
        let model = load_among("a.x3dv", &format!("#{header} utf8\n{shape}"), &[("a.png", png)])?;
        assert_eq!(model.material(0)?.base_color.truncate(), factor, "{header}");
    }
    Ok(())
}

#[test]
fn a_prototype_keeps_its_scope_its_body_and_its_folder() -> Result<()> {
    let boxed = |name: &str, size: u32| {
        format!("PROTO {name} [ ] {{ Shape {{ geometry Box {{ size {size} 1 1 }} }} }}")
    };
    let nested = format!(
        "{} PROTO Other [ ] {{ {} Segment {{ }} }} Segment {{ }}",
        boxed("Segment", 2),
        boxed("Segment", 9)
    );
    assert!((vrml(&nested, &[])?.bounds().max.x - 1.0).abs() < 0.01);

    let shape =
        format!("Shape {{ appearance Appearance {{ texture ImageTexture {{ url IS map }} }} {CARD} }}");
    let library = format!("#VRML V2.0 utf8\nPROTO Card [ field MFString map \"a.png\" ] {{ {shape} }}");
    let png = encoded_image(RED, 2, image::ImageFormat::Png);
    let text = r#"EXTERNPROTO Card [ field MFString map ] [ "lib/a.wrl#Other" "lib/a.wrl#Card" ] Card { } Inline { url "./lib/../a.wrl" }"#;
    let model = vrml(text, &[("lib/a.wrl", library.as_bytes()), ("lib/a.png", &png)])?;
    assert_color(Gpu::new().portrait(&model).at(0.0, 0.0), RED);
    assert_warns(&model, &["no prototype", "Other"]);
    Ok(())
}

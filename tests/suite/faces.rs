//! MPEG-4 feature points.

use crate::support::samples::*;
use crate::support::*;

fn fdp(points: &str) -> Result<FaceDefinition> {
    let text = format!(
        "<xfdp>\n<fapu ENS0='5.12' ES0='2.048' IRISD0='1' MNS0='10.24' MW0='20.48'/>\n{points}\n</xfdp>"
    );
    FaceDefinition::from_bytes("a.fdp", text.as_bytes())
}

fn point(region: &str, fap: u8, calculator: &str, weight: f32) -> String {
    let influence =
        format!("<influence fap='{}' type='RaisedCosInfluence{calculator}' weight='{weight}'/>", fap - 1);
    format!("<fdp name='p' affects='skin' index='0' {region}\n{influence}</fdp>")
}

fn faps(fap: u8, value: f32) -> Faps {
    Faps::default().set(fap, value).unwrap().clone()
}

#[test]
fn displacements_follow_the_raised_cosine_on_every_path() -> Result<()> {
    let all = "><indices>0 1 2 3 3</indices>";
    // A FAP of 100 in these units is 1 for MNS and 2 for MW.
    for (points, fap, direction, factors) in [
        (point(all, 3, "Sph", 0.5), 3, Vec3::NEG_Y, [1.0, 0.75, 0.0, 0.25]),
        (point(all, 6, "WaveX", 0.25), 6, Vec3::X, [1.0, 0.5, 1.0, 0.0]),
        (point(all, 16, "WaveY", -1.0), 16, Vec3::Z, [-2.0, -2.0, 0.0, -2.0]),
        (point(all, 31, "WaveZ", 1.0), 31, Vec3::Y, [1.0; 4]),
        (point("radius='2.5'>", 5, "Sph", 1.0).repeat(2), 5, Vec3::Y, [4.0, 2.0, 0.0, 0.0]),
    ] {
        let (mut scene, id) = scene_of(&strip().with_face(&fdp(&points)?)?);
        scene.instance_mut(id)?.set_faps(&faps(fap, 100.0))?;
        assert_deforms_to(
            &mut scene,
            id,
            &[0, 1, 2, 3].map(|vertex| STRIP[vertex] + direction * factors[vertex]),
            &[],
        );
    }
    Ok(())
}

#[test]
fn a_calculator_of_the_hosts_is_found_by_name_and_normals_follow() -> Result<()> {
    struct Slope;
    impl InfluenceCalculator for Slope {
        fn factors(&self, from_control: &[Vec3]) -> Vec<f32> {
            from_control.iter().map(|offset| offset.x / 1.28).collect()
        }
    }
    let mut face = fdp(&point("radius='9'>", 16, "Slope", 1.0))?;
    assert_fails(
        strip().with_face(&face),
        ErrorKind::NotFound,
        &["a.fdp: line 4", "RaisedCosInfluenceSlope", "RaisedCosInfluenceSph"],
    );
    face.calculators.insert("RaisedCosInfluenceSlope".into(), std::sync::Arc::new(Slope));
    let (mut scene, id) = scene_of(&strip().with_face(&face)?);
    scene.instance_mut(id)?.set_faps(&faps(16, 128.0))?;
    assert_deforms_to(
        &mut scene,
        id,
        &STRIP.map(|at| at.with_z(at.x)),
        &[vec3(-1.0, 0.0, 1.0).normalize(); 4],
    );
    Ok(())
}

#[test]
fn head_and_eyes_turn_through_joints() -> Result<()> {
    let model = strip().with_face(&fdp("<bind item='LeftEye' submesh='skin'/>")?)?;
    let (mut scene, id) = scene_of(&model);
    let center = vec3(-0.5, 1.5, 0.0);
    for (fap, axis) in
        [(48, Vec3::X), (49, Vec3::Y), (50, Vec3::Z), (23, Vec3::Y), (25, Vec3::X), (24, Vec3::ZERO)]
    {
        scene.instance_mut(id)?.set_faps(&faps(fap, 50_000.0))?;
        assert_deforms_to(
            &mut scene,
            id,
            &STRIP.map(|at| center + Quat::from_scaled_axis(axis * 0.5) * (at - center)),
            &[],
        );
    }
    assert_fails(
        strip().with_face(&fdp("<bind item='RightEye' submesh='eye'/>")?),
        ErrorKind::NotFound,
        &["right eye"],
    );
    Ok(())
}

#[test]
fn a_fap_file_plays_as_a_clip_with_visemes_and_expressions() -> Result<()> {
    let text = format!(
        "# made by hand\r\n2.1 C:\\my files\\a 10 2\r\n{}\r\n0\r\n{}\r\n20 2 14 21 0  3 63 0 0 0 0  100 # last\r\n",
        flags(&[]),
        flags(&[1, 2, 16])
    );
    let model = strip()
        .with_face(&fdp(&point("radius='0'>", 16, "Sph", 1.0))?)?
        .with_fap_clip("talk", &FapAnimation::from_bytes("a.fap", text.as_bytes())?)?;
    let (mut scene, id) = scene_at(&model, 1.0);
    assert_eq!(model.clip_duration("talk")?, 2.0);
    assert_deforms_to(
        &mut scene,
        id,
        &[(0, 1.0), (1, 1.0 / 6.0), (2, 1.0 / 3.0), (3, 0.5)].map(|(vertex, z)| STRIP[vertex].with_z(z)),
        &[],
    );
    Ok(())
}

#[test]
fn damaged_face_files_name_their_line() {
    let jaw = flags(&[3]);
    for (frames, words) in [
        (format!("{jaw}\n0\n{jaw}\n1 5"), ["line 3", "one value for each"]),
        (format!("{jaw}\n0 5 6\n{jaw}\n1 5"), ["line 3", "one value for each"]),
        (format!("{jaw}\n0 x"), ["line 3", "FAP 3"]),
        (format!("{jaw}\n0 5"), ["line 3", "1 of its 2 frames"]),
        (format!("{jaw}\n4 5\n{jaw}\n1 5"), ["line 5", "does not come after"]),
        ("0 2 0".into(), ["line 2", "0 or 1"]),
    ] {
        assert_fails(
            FapAnimation::from_bytes("a.fap", format!("2.1 a 25 2\n{frames}").as_bytes()),
            ErrorKind::Invalid,
            &words,
        );
    }
    let apply = |points: &str| strip().with_face(&fdp(points)?);
    assert_fails(
        apply(&point("><indices>0 4</indices>", 3, "Sph", 1.0)),
        ErrorKind::Invalid,
        &["a.fdp: line 3", "no vertex 4"],
    );
    assert_fails(apply(&point(">", 69, "Sph", 1.0)), ErrorKind::Invalid, &["a.fdp: line 4", "fap is 68"]);
    assert_fails(apply("<fdp index='0'/>"), ErrorKind::Invalid, &["line 3", "affects"]);
    assert_fails(apply("<fdp"), ErrorKind::Invalid, &["a.fdp", "line 3"]);
    assert_fails(apply(&"<a>".repeat(100_000)), ErrorKind::Invalid, &["nest"]);
    assert_fails(strip().with_fap_clip("", &FapAnimation::default()), ErrorKind::Invalid, &["no face"]);
}

#[test]
fn visemes_and_expressions_set_from_code_select_named_shapes() -> Result<()> {
    let ((mut scene, id), mut faps) = (scene_of(&strip().with_face(&fdp("")?)?), Faps::default());
    faps.set_visemes(14, 0, 63.0)?.set_expressions([(1, 63.0), (3, 31.5)])?;
    assert_eq!(scene.instance_mut(id)?.set_faps(&faps)?.pose().morph_weights, [0.0, 1.0, 0.5]);
    assert_fails(faps.set_visemes(15, 0, 0.0), ErrorKind::Invalid, &["0 to 14"]);
    Ok(())
}

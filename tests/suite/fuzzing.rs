//! Mutates valid files along their structure. No mutant may panic or take more memory than its limit.
//!
//! Each test tries a fixed series of seeds. With `RIGL_FUZZ_SECONDS` it goes on for that long.

use crate::support::gltf::*;
use crate::support::loading::*;
use crate::support::samples::*;
use crate::support::*;
use fastrand::Rng;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

/// `try_mutant` returns whether its mutant loaded. Both outcomes must be common, or the readers are hardly reached.
pub fn fuzz(try_mutant: impl Fn(&mut Rng) -> bool) {
    let seconds = std::env::var("RIGL_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let mut loaded = 0;
    let mut tried = 0;
    while tried < 3000 || Instant::now() < end {
        let outcome = catch_unwind(AssertUnwindSafe(|| try_mutant(&mut Rng::with_seed(tried))));
        loaded += u64::from(outcome.unwrap_or_else(|_| panic!("seed {tried}")));
        tried += 1;
    }
    println!("{loaded} of {tried} mutants loaded");
    assert!((tried / 20..tried * 19 / 20).contains(&loaded));
}

/// Some value within `value`, most often a leaf.
fn pick_value<'a>(mut value: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    let has_children = |value: &Value| {
        value.as_array().is_some_and(|items| !items.is_empty())
            || value.as_object().is_some_and(|map| !map.is_empty())
    };
    while rng.u8(..12) > 0 && has_children(value) {
        value = match value {
            Value::Array(items) => rng.choice(items.iter_mut()).unwrap(),
            other => rng.choice(other.as_object_mut().unwrap().values_mut()).unwrap(),
        };
    }
    value
}

fn mutate_json(root: &mut Value, rng: &mut Rng) {
    let numbers =
        [json!(-1), json!(0.5), json!(1e30), json!(1e39), json!(65_536), json!(u32::MAX), json!(u64::MAX)];
    let others = [
        json!(null),
        json!([]),
        json!({}),
        json!(""),
        json!(true),
        json!("VEC4"),
        json!("MAT4"),
        json!("STEP"),
    ];
    let donor = pick_value(root, rng).clone();
    let value = pick_value(root, rng);
    match (rng.u8(..8), value) {
        (0..4, Value::Array(items)) if !items.is_empty() => {
            items.push(rng.choice(items.iter()).unwrap().clone());
        }
        (0..4, Value::Object(properties)) => properties.retain(|_, _| rng.u8(..4) > 0),
        (0..3, value) => *value = rng.u32(..12).into(),
        (3, value) => *value = rng.u32(5120..5127).into(),
        (4 | 5, value) => *value = rng.choice(numbers).unwrap(),
        (6, value) => *value = rng.choice(others).unwrap(),
        (_, value) => *value = donor,
    }
}

fn mutate_binary(bytes: &mut [u8], rng: &mut Rng) {
    let place = rng.usize(..bytes.len() - 4);
    if rng.bool() {
        bytes[place] = rng.u8(..);
    } else {
        let float =
            rng.choice([0.0, -1.0, 1e-40, 1e20, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN]).unwrap();
        bytes[place / 4 * 4..][..4].copy_from_slice(&float.to_le_bytes());
    }
}

/// Swaps, repeats and drops lines, and replaces words and numbers.
fn mutate_text(text: &str, rng: &mut Rng) -> Vec<u8> {
    const WORDS: [&str; 20] = [
        "",
        "0",
        "1",
        "2",
        "3",
        "-1",
        "-9",
        "67",
        "0,5",
        "1e38",
        "-3e38",
        "1e-44",
        "nan",
        "1.#INF",
        "4294967296",
        "99999999999999999999",
        "\\",
        "#",
        "\u{e9}",
        "<",
    ];
    let is_separator = |letter: char| " /'<>\n,".contains(letter);
    let mut lines = Vec::from_iter(text.split_inclusive('\n').map(String::from));
    for _ in 0..rng.usize(1..4) {
        let (line, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
        match rng.u8(..8) {
            0 => lines.swap(line, other),
            1 => lines.insert(line, lines[other].repeat(rng.usize(1..20))),
            2 => lines[line].clear(),
            _ => {
                let mut words = Vec::from_iter(lines[line].split_inclusive(is_separator).map(String::from));
                if let Some(word) = rng.choice(words.iter_mut()) {
                    word.replace_range(
                        ..word.trim_end_matches(is_separator).len(),
                        rng.choice(WORDS).unwrap(),
                    );
                }
                lines[line] = words.concat();
            }
        }
    }

    let mut bytes = lines.concat().into_bytes();
    if rng.u8(..8) == 0 && bytes.len() > 4 {
        mutate_binary(&mut bytes, rng);
    }
    bytes
}

#[test]
fn gltf_mutants() {
    let samples = gltf_samples();
    fuzz(|rng| {
        let sample = &samples[rng.choice([0, 0, 0, 0, 1, 2, 3, 4]).unwrap()];
        let mut file = Gltf { json: sample.json.clone(), binary: sample.binary.clone() };
        for _ in 0..rng.usize(..4) {
            mutate_json(&mut file.json, rng);
        }
        for _ in 0..rng.usize(..4) {
            mutate_binary(&mut file.binary, rng);
        }
        survives("mutant.glb", &file.glb())
    });
}

#[test]
fn vrm_mutants() {
    let samples = [vrm::avatar(), vrm::legacy_avatar(), vrm::animation()];
    fuzz(|rng| {
        let sample = rng.choice(&samples).unwrap();
        let mut file = Gltf { json: sample.json.clone(), binary: sample.binary.clone() };
        for _ in 0..rng.usize(..6) {
            mutate_json(&mut file.json["extensions"], rng);
        }
        for _ in 0..rng.usize(..3) {
            mutate_json(&mut file.json, rng);
        }
        survives("mutant.vrm", &file.glb())
    });
}

#[test]
fn obj_mutants() {
    const OBJ: &str = "mtllib a.mtl\nv 0 0 0 1 0 0\nv 2 0 0 0 1 0\nv 2 2 0 0 0 1\nv 1 1 0 1 1 1\nv 0 2 1 1 1 1\nvt 0 0\nvt 1 1\n\
        vn 0 0 1\no body\ng skin\nusemtl a\ns 1\nf 1/1/1 2/2/1 3/1/1 4/2/1 5/1/1\nusemtl b\ns off\nf -1 -2 \\\n-3\nl 1 2\n";
    const MTL: &str = "newmtl a\nKd 1 0.5 0\nNs 20\nd 0.5\nmap_Kd -s 2 2 1 -clamp on a.tga\nmap_d a.png\n\
        map_Bump -bm 2 a.bmp\nnewmtl b\nKe 1 1 1\nTr 0.2\nmap_Pr a.dds\nmap_Pm C:/maps/a.png\n";
    let formats = [image::ImageFormat::Tga, image::ImageFormat::Png, image::ImageFormat::Bmp];
    let [tga, png, bmp] = formats.map(|format| encoded_image(BLUE, 3, format));
    let dds = dds(image::RgbaImage::new(8, 8));
    fuzz(|rng| {
        loads_and_poses("mutant.obj", &mutate_text(OBJ, rng), |name| {
            let mut image = match name {
                "a.mtl" => return Ok(mutate_text(MTL, rng)),
                "a.tga" => tga.clone(),
                "a.png" => png.clone(),
                "a.bmp" => bmp.clone(),
                "a.dds" => dds.clone(),
                _ => return Err(std::io::ErrorKind::NotFound.into()),
            };
            if rng.u8(..4) == 0 {
                mutate_binary(&mut image, rng);
            }
            Ok(image)
        })
    });
}

const FDP: &str = "<xfdp>\n<fapu ENS0='5' ES0='2' IRISD0='1' MNS0='10' MW0='20'/>\n\
    <bind item='LeftEye' submesh='skin'/>\n<fdp name='2.1' affects='skin' index='0'>\n<indices>0 1 2 3</indices>\n\
    <influence fap='2' type='RaisedCosInfluenceSph' weight='0.5'/>\n</fdp>\n\
    <fdp name='2.2' affects='skin' index='1' radius='2.5'>\n<influence fap='5' type='RaisedCosInfluenceWaveX' weight='1'/>\n\
    </fdp>\n</xfdp>\n";

#[test]
fn fdp_mutants() {
    let head = strip();
    fuzz(|rng| match FaceDefinition::from_bytes("mutant.fdp", &mutate_text(FDP, rng)) {
        Ok(definition) => head.with_face(&definition).inspect(assert_poses).is_ok(),
        Err(error) => is_refused("mutant.fdp", &error),
    });
}

#[test]
fn fap_mutants() -> Result<()> {
    let face = strip().with_face(&FaceDefinition::from_bytes("a.fdp", FDP.as_bytes())?)?;
    let flags = flags;
    let text = format!(
        "# talk\n2.1 a 25 2\n{}\n0 1 2 30 0\n3 20 1 40 0 0\n55\n{}\n1 -7\n900\n",
        flags(&[1, 2, 3]),
        flags(&[6, 23])
    );
    fuzz(|rng| match FapAnimation::from_bytes("mutant.fap", &mutate_text(&text, rng)) {
        Ok(animation) => face.with_fap_clip("talk", &animation).inspect(assert_poses).is_ok(),
        Err(error) => is_refused("mutant.fap", &error),
    });
    Ok(())
}

#[test]
fn bvh_mutants() {
    fuzz(|rng| survives("mutant.bvh", &mutate_text(BVH, rng)));
}

#[test]
fn vrml_mutants() {
    const MORE: &str = "Shape { appearance Appearance { texture PixelTexture { image 1 2 3 0xff0000 0x00ff00 }
        textureTransform TextureTransform { scale 2 2 } } geometry Cone { height 2 } }
        Switch { whichChoice 0 choice Shape { geometry IndexedLineSet { coordIndex [ 0 1 ]
        coord Coordinate { point [ 0 0 0 1 1 1 ] } color Color { color [ 1 0 0 0 1 0 ] } } } }
        Shape { geometry TriangleStripSet { stripCount [ 3 ] coord Coordinate { point [ 0 0 0 1 0 0 0 1 0 ] }
        normal Normal { vector [ 0 0 1 0 0 1 0 0 1 ] } texCoord TextureCoordinate { point [ 0 0 1 0 0 1 ] } } }";
    fuzz(|rng| survives("mutant.wrl", &mutate_text(&format!("{}{MORE}", VRML), rng)));
}

#[test]
fn x3d_mutants() {
    fuzz(|rng| survives("mutant.x3d", &mutate_text(rng.choice([X3D, BODY]).unwrap(), rng)));
}

#[test]
fn head_mutants() {
    let mesh = String::from_utf8(head_mesh(1.0)).unwrap();
    fuzz(|rng| {
        let head = if rng.bool() { mutate_text(HEAD, rng) } else { HEAD.into() };
        loads_and_poses("mutant.fdp", &head, |_| {
            Ok(if rng.u8(..4) == 0 { mutate_text(&mesh, rng) } else { mesh.clone().into() })
        })
    });
}

#[test]
fn fbx_mutants() {
    let image = encoded_image(RED, 2, image::ImageFormat::Png);
    let samples =
        [fbx::skinned(), fbx::with_in_between(), fbx::glowing(Some(&image))].map(|file| file.text());
    fuzz(|rng| survives("mutant.fbx", &mutate_text(rng.choice(&samples).unwrap(), rng)));
}

#[test]
fn ktx2_mutants() {
    fuzz(|rng| {
        let mut image = uastc(8, &[RED, GREEN]);
        for _ in 0..rng.usize(1..4) {
            mutate_binary(&mut image, rng);
        }
        textured_with(&image, 8.0).load().is_ok_and(|model| model.warnings().is_empty())
    });
}

/// Rigs with joints that are collapsed, huge or misplaced either take clips or say why not.
#[test]
fn humanoid_mutants() {
    let plain = humanoids::Figure::PLAIN.build().model;
    let mutant = |rng: &mut Rng| -> Result<Model> {
        let mut builder = ModelBuilder::new();
        let mut joints = Vec::new();
        let mut clip = ClipBuilder::new();
        let is_named = rng.bool();
        for (joint, name) in plain.joints().iter() {
            let mut rest = plain.rest_pose().joints[joint.index()];
            let mut parent = plain.joint_parent(joint)?;
            let odd = rng.choice([0.0, -1.0, 1e-20, 1e15]).unwrap();
            match rng.u8(..100) {
                0 => rest.translation *= odd,
                1 => rest.scale[rng.usize(..3)] = odd,
                2 => parent = rng.choice(&joints).copied(),
                _ => {}
            }
            joints.push(builder.add_joint(if is_named { name } else { "" }, parent, rest)?);
            clip.add_rotation(joint, Interpolation::Step, &[0.0], &[random_turn(rng)]);
        }
        builder.add_clip("", clip)?;
        Ok(builder.build())
    };
    fuzz(|rng| mutant(rng).and_then(|target| target.with_retargeted_clips(&mutant(rng)?)).is_ok());
}

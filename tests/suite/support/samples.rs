//! Small valid files of each format but FBX.

use super::gltf::*;
use super::*;
use base64::Engine;
use image::RgbaImage;

pub fn meshopt_triangle() -> Gltf {
    let (mut file, mut encoded) = (Gltf::triangle(), vec![0; 1000]);
    let length = optimesh::vertexcodec::encode_vertex_buffer(
        &mut encoded,
        bytemuck::cast_slice(&TRIANGLE.map(|c| c * 2.0)),
        3,
        12,
    );
    let view = file.view(&encoded[..length]);
    let mut compressed = file.json["bufferViews"][view].clone();
    (compressed["byteStride"], compressed["count"], compressed["mode"]) =
        (12.into(), 3.into(), "ATTRIBUTES".into());
    let fallback = file.push("buffers", json!({"byteLength": 36}));
    file.json["bufferViews"][0] =
        json!({"buffer": fallback, "byteLength": 36, "extensions": {"EXT_meshopt_compression": compressed}});
    file
}

pub fn draco_triangle() -> Gltf {
    /// `TRIANGLE`, from the encoder of draco-core 2.3 with its default options.
    const ENCODED: &str =
        "RFJBQ08CAgEBAAAAAwEAAQAAAQf/AREB/wAAAQAJAwAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/AAAAAAAAAAAAAAAAAAAAAA==";

    let mut file = Gltf::triangle();
    file.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    let view = file.view(&base64::prelude::BASE64_STANDARD.decode(ENCODED).unwrap());
    file.primitive()["extensions"] =
        json!({"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}});
    file
}

pub fn with_variants() -> Gltf {
    let mut file = two_triangles();
    file.json["extensions"] =
        json!({"KHR_materials_variants": {"variants": [{"name": "day"}, {"name": "night"}]}});
    for (mesh, mappings) in
        [json!([{"material": 1, "variants": [0]}]), json!([{"material": 2, "variants": [0, 1]}])]
            .into_iter()
            .enumerate()
    {
        file.json["meshes"][mesh]["primitives"][0]["extensions"] =
            json!({"KHR_materials_variants": {"mappings": mappings}});
    }
    file
}

/// The second triangle hangs from a hidden node, which the clip shows after a second.
pub fn with_hidden_node() -> Gltf {
    let mut file = two_triangles();
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    file.push("nodes", json!({"name": "hat", "children": [1], "extensions": hidden}));
    file.json["scenes"][0]["nodes"] = json!([0, 2]);
    file.json["extensionsRequired"] = json!(["KHR_node_visibility", "KHR_animation_pointer"]);
    let flags = file.typed(&[0u8, 255], 5121, "SCALAR", 2);
    point_at(&mut file, "/nodes/2/extensions/KHR_node_visibility/visible", flags);
    file
}

/// A file with most of what glTF can say.
fn rich_gltf() -> Gltf {
    let mut file = Gltf::skinned();
    file.textured(&encoded_image(RED, 2, image::ImageFormat::Png));
    file.attribute("NORMAL", &[Vec3::Z; 3]);
    file.attribute("TEXCOORD_0", &[Vec2::ZERO, Vec2::X, Vec2::Y]);
    file.attribute("COLOR_0", &[Vec4::ONE; 3]);
    file.primitive()["indices"] = file.typed(&[0u16, 1, 2], 5123, "SCALAR", 3).into();
    file.primitive()["mode"] = 4.into();

    let indices = json!({"bufferView": file.view(&[1]), "componentType": 5121});
    let sparse = json!({"count": 1, "indices": indices, "values": {"bufferView": 0, "byteOffset": 12}});
    let offsets =
        file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse}));
    file.primitive()["targets"] = json!([{"POSITION": offsets, "NORMAL": 0}]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    file.json["meshes"][0]["extras"] = json!({"targetNames": ["smile"]});
    file.json["skins"][0]["inverseBindMatrices"] = file.floats(&[Mat4::IDENTITY; 2]).into();

    let map = json!({"index": 0, "texCoord": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 2]}}});
    let older = json!({"diffuseTexture": map, "specularGlossinessTexture": map, "glossinessFactor": 0.5});
    file.json["materials"][0] = json!({
        "normalTexture": map, "alphaMode": "MASK", "alphaCutoff": 0.5, "emissiveFactor": [1, 0, 0],
        "extensions": {"KHR_materials_pbrSpecularGlossiness": older},
    });

    let copies = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0, "ROTATION": 2}}});
    let forest = file
        .push("nodes", json!({"mesh": 0, "matrix": Mat4::IDENTITY.to_cols_array(), "extensions": copies}));
    file.json["nodes"][2] = json!({"children": [forest], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]});

    let turns = file.floats(&[Quat::from_rotation_x(1.0); 6]);
    let samplers =
        json!([{"input": 3, "output": turns, "interpolation": "CUBICSPLINE"}, {"input": 3, "output": 3}]);
    let channels = json!([
        {"sampler": 0, "target": {"node": 2, "path": "rotation"}},
        {"sampler": 1, "target": {"node": 0, "path": "weights"}},
    ]);
    file.json["animations"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({"samplers": samplers, "channels": channels}));
    file
}

pub fn gltf_samples() -> [Gltf; 5] {
    [rich_gltf(), meshopt_triangle(), draco_triangle(), with_variants(), with_hidden_node()]
}

pub const BVH: &str = "HIERARCHY
ROOT hips
{
\tOFFSET 9 9 9
\tCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
\tJOINT upper body
\t{
\t\tOFFSET 0 2 0
\t\tCHANNELS 3 Xrotation Zrotation Yrotation
\t\tEnd Site
\t\t{
\t\t\tOFFSET 0 1 0
\t\t}
\t}
}
MOTION
Frames: 3
Frame Time: 0.5
1 2 3 0 0 0 0 0 0
1 2 3 90 90 0 0 0 0
1 2 3 0 0 0 90 90 0
";

pub const VRML: &str = "#VRML V2.0 utf8
PROTO Unused [ field SFFloat size 1 ] { Group { } }
DEF moved Transform {
  translation 1 0 0 rotation 0 0 1 1.5707963 scale 2 2 2
  children DEF roof Shape {
    appearance Appearance { material Material { diffuseColor 1 0 0 transparency 0.25 } }
    geometry IndexedFaceSet {
      creaseAngle 2 # radians
      coord Coordinate { point [ 1 1 0, 0 0 1, 0 1 1, -1 0 0, 1 0 0, -1 1 0 ] }
      coordIndex [ 3 1 2 5 -1 1 4 0 2 ]
    }
  }
}
Transform { translation 0 0 5 children [ USE roof ] }
DEF code Script { url \"javascript: f() { }\" }
ROUTE code.out TO moved.translation
";

pub const X3D: &str = "<?xml version='1.0'?>
<!DOCTYPE X3D PUBLIC 'ISO//Web3D//DTD X3D 3.3//EN' 'x3d-3.3.dtd'>
<X3D><Scene>
<Transform DEF='moved' translation='1 0 0' rotation='0 0 1 1.5707963' scale='2 2 2'>
<Shape DEF='roof'>
<Appearance><Material diffuseColor='1 0 0' transparency='0.25'/></Appearance>
<IndexedFaceSet creaseAngle='2' coordIndex='3 1 2 5 -1 1 4 0 2'>
<Coordinate point='1 1 0, 0 0 1, 0 1 1, -1 0 0, 1 0 0, -1 1 0'/>
</IndexedFaceSet>
</Shape>
</Transform>
<Transform translation='0 0 5'><Shape USE='roof'/></Transform>
<Script DEF='code'/>
<ROUTE fromNode='code' fromField='out' toNode='moved' toField='translation'/>
</Scene></X3D>
";

pub const BODY: &str = "<X3D><Scene><HAnimHumanoid name='body'>
<HAnimJoint name='l_hip' center='0 2 0' containerField='skeleton' skinCoordIndex='0' skinCoordWeight='1'>
<HAnimJoint name='l_knee' center='0 1 0' skinCoordIndex='1 2' skinCoordWeight='1 1'/>
</HAnimJoint>
<Coordinate DEF='points' containerField='skinCoord' point='0 2 0 0 0 0 1 0 0'/>
<Shape containerField='skin'><IndexedTriangleSet index='0 1 2'><Coordinate USE='points'/></IndexedTriangleSet></Shape>
</HAnimHumanoid></Scene></X3D>
";

pub const HEAD: &str = "<xfdp>
<head><fapu ENS0='5' ES0='2' IRISD0='1' MNS0='10' MW0='20'/></head>
<source>
<entity alias='SmileOpen' category='Expression'><mesh file='smile.wrl' format='wrl'/></entity>
<entity alias='Rest' category='Expression'><mesh file='rest.wrl' format='wrl'/>
<bind item='LeftEye' pivotX='-3' pivotY='0' pivotZ='1' submesh='rest.wrl_1'/>
</entity>
<entity alias='aah' category='Viseme'><mesh file='gone.wrl' format='wrl'/></entity>
</source>
<fdp name='2.1' affects='rest.wrl_0' index='0'><indices>0 1</indices>
<influence fap='2' type='RaisedCosInfluenceSph' weight='1'/></fdp>
</xfdp>
";

/// A triangle of skin whose last corner is at `height`, and one for an eye.
pub fn head_mesh(height: f32) -> Vec<u8> {
    let shape = |points: &str| {
        format!(
            "Shape {{ appearance Appearance {{ texture ImageTexture {{ url \"skin.png\" }} }}
            geometry IndexedFaceSet {{ coord Coordinate {{ point [ {points} ] }} coordIndex [ 0 1 2 ] }} }}\n"
        )
    };
    format!("#VRML V2.0 utf8\n{}{}", shape(&format!("0 0 0 1 0 0 0 {height} 0")), shape("3 0 0 4 0 0 3 1 0"))
        .into()
}

/// Uncompressed, with its channels in the order of the masks.
pub fn dds(image: RgbaImage) -> Vec<u8> {
    let mut header = [0u32; 32];
    header[..6].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x100f, 8, 8, 32]);
    header[19..28].copy_from_slice(&[32, 0x41, 0, 32, 0xff, 0xff00, 0xff_0000, 0xff00_0000, 0x1000]);
    [bytemuck::cast_slice(&header), image.as_raw().as_slice()].concat()
}

pub fn strip() -> Model {
    let (mut builder, mut mesh) = (ModelBuilder::new(), Mesh::new(STRIP.into(), vec![0, 1, 2, 0, 2, 3]));
    mesh.normals = vec![Vec3::Z; 4];
    for (name, vertex) in [("viseme_FF", 1), ("viseme_U", 2), ("anger", 3)] {
        mesh.morphs.push(MorphTarget::new(builder.add_morph(name, 0.0).unwrap(), [(vertex, Vec3::Z)]));
    }
    add(&mut builder, "skin", Binding::Static, unlit(WHITE), mesh);
    builder.build()
}

pub fn flags(set: &[usize]) -> String {
    (1..=68).map(|fap| if set.contains(&fap) { "1 " } else { "0 " }).collect()
}

/// UASTC's block of one colour: mode 8, a byte for each channel, and the hints from which ETC is made.
fn solid_block(color @ [red, green, blue]: [u8; 3]) -> [u8; 16] {
    // Five bits a channel, the first table of intensities, and its selector that takes 2 away.
    const ETC_SETTINGS: u128 = 1 | 1 << 4;
    let [etc_red, etc_green, etc_blue] = color.map(|channel| (u128::from(channel) + 2).min(255) >> 3);
    let hints = ETC_SETTINGS | etc_red << 6 | etc_green << 11 | etc_blue << 16;
    (0x17 | u128::from(u32::from_le_bytes([red, green, blue, 255])) << 5 | hints << 37).to_le_bytes()
}

/// A square UASTC image, with a mip level for each colour.
pub fn uastc(side: u32, colors: &[[u8; 3]]) -> Vec<u8> {
    const DESCRIPTOR: [u32; 11] =
        [44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 0x0303, 16, 0, 127 << 16, 0, 0, u32::MAX];
    let level_count = colors.len() as u32;
    let descriptor_start = 80 + 24 * level_count;
    let header = [0, 1, side, side, 0, 0, 1, level_count, 0, descriptor_start, 44, 0, 0, 0, 0, 0, 0];

    let mut index: Vec<u64> = Vec::new();
    let mut levels = Vec::new();
    for (level, &color) in colors.iter().enumerate() {
        let blocks = solid_block(color).repeat((side >> level).div_ceil(4).pow(2) as usize);
        index.extend([
            u64::from(descriptor_start + 44) + levels.len() as u64,
            blocks.len() as u64,
            blocks.len() as u64,
        ]);
        levels.extend(blocks);
    }
    let words = bytemuck::cast_slice;
    [b"\xabKTX 20\xbb\r\n\x1a\n", words(&header), bytemuck::cast_slice(&index), words(&DESCRIPTOR), &levels]
        .concat()
}

/// A triangle that covers the middle of the view, and on which the image repeats once in `period` pixels.
pub fn textured_with(image: &[u8], period: f32) -> Gltf {
    let mut file = Gltf::triangle();
    file.attribute("POSITION", &TRIANGLE.map(|corner| corner * 8.0 - vec3(2.0, 2.0, 0.0)));
    file.attribute("TEXCOORD_0", &TRIANGLE.map(|corner| corner.truncate() * 64.0 / period));
    file.textured(image);
    file.json["textures"] = json!([{"extensions": {"KHR_texture_basisu": {"source": 0}}}]);
    file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    file
}

/// Two nodes, at x = 0 and x = -2, each with a white triangle of its own mesh.
pub fn two_triangles() -> Gltf {
    let mut file = Gltf::triangle();
    let plain = |color: [u8; 3]| {
        let [red, green, blue] = color.map(|channel| channel / 255);
        json!({"pbrMetallicRoughness": {"baseColorFactor": [red, green, blue, 1]}, "extensions": {"KHR_materials_unlit": {}}})
    };
    file.json["materials"] = json!([plain(WHITE), plain(RED), plain(BLUE)]);
    file.primitive()["material"] = 0.into();
    file.push("meshes", file.json["meshes"][0].clone());
    file.push("nodes", json!({"mesh": 1, "translation": [-2, 0, 0]}));
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file
}

pub const STRIP: [Vec3; 4] = [Vec3::ZERO, Vec3::X, vec3(0.0, 3.0, 0.0), vec3(-2.0, 0.0, 0.0)];

/// Adds a channel whose keys are at 0 and 1 second.
pub fn point_at(file: &mut Gltf, pointer: &str, output: usize) {
    let input = file.floats(&[0f32, 1.0]);
    let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    let sampler = json!({"input": input, "output": output});
    file.push("animations", json!({"samplers": [sampler], "channels": [{"sampler": 0, "target": target}]}));
}

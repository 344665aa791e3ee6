//! Writes a small avatar in either version of VRM, and an animation for it.

use super::gltf::*;
use super::*;

/// Each bone with its parent and its offset, for a body that faces +z. Node 0 is the mesh, so bone `n` is node `n + 1`.
const BONES: [(&str, usize, [f32; 3]); 17] = [
    ("hips", 0, [0.0, 1.0, 0.0]),
    ("spine", 0, [0.0, 0.2, 0.0]),
    ("head", 1, [0.0, 0.4, 0.0]),
    ("leftEye", 2, [0.03, 0.1, 0.1]),
    ("rightEye", 2, [-0.03, 0.1, 0.1]),
    ("leftUpperArm", 1, [0.2, 0.3, 0.0]),
    ("leftLowerArm", 5, [0.3, 0.0, 0.0]),
    ("rightUpperArm", 1, [-0.2, 0.3, 0.0]),
    ("rightLowerArm", 7, [-0.3, 0.0, 0.0]),
    ("leftUpperLeg", 0, [0.1, 0.0, 0.0]),
    ("leftLowerLeg", 9, [0.0, -0.5, 0.0]),
    ("leftFoot", 10, [0.0, -0.4, 0.0]),
    ("rightUpperLeg", 0, [-0.1, 0.0, 0.0]),
    ("rightLowerLeg", 12, [0.0, -0.5, 0.0]),
    ("rightFoot", 13, [0.0, -0.4, 0.0]),
    ("hair", 2, [0.0, 0.1, -0.1]),
    ("hairEnd", 15, [0.0, -0.3, 0.0]),
];
const HUMAN_BONE_COUNT: usize = 15;

pub fn node_of(name: &str) -> usize {
    1 + BONES.iter().position(|bone| bone.0 == name).unwrap()
}

/// A triangle with two blend shapes and the material "skin", beside a skeleton under `transform`.
fn body(transform: Mat3) -> Gltf {
    let mut file = Gltf::triangle();
    let lift = file.floats(&[Vec3::Y; 3]);
    file.primitive()["targets"] = json!([{"POSITION": lift}, {"POSITION": lift}]);
    file.attribute("TEXCOORD_0", &[Vec2::ZERO; 3]);
    file.textured(&encoded_image(WHITE, 1, image::ImageFormat::Png));
    file.json["materials"][0]["name"] = "skin".into();
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    for (index, (name, _, offset)) in BONES.iter().enumerate() {
        let children =
            Vec::from_iter((1..BONES.len()).filter(|&child| BONES[child].1 == index).map(|child| child + 1));
        file.push("nodes", json!({"name": name, "translation": (transform * Vec3::from(*offset)).to_array(), "children": children}));
    }
    file
}

fn human_bones() -> Value {
    Value::from_iter(BONES[..HUMAN_BONE_COUNT].iter().map(|bone| (bone.0, json!({"node": node_of(bone.0)}))))
}

fn requiring(mut file: Gltf, extensions: Value) -> Gltf {
    file.json["extensionsRequired"] = extensions.as_object().unwrap().keys().cloned().collect();
    file.json["extensionsUsed"] = file.json["extensionsRequired"].clone();
    file.json["extensions"] = extensions;
    file
}

pub fn avatar() -> Gltf {
    let mut file = body(Mat3::IDENTITY);
    file.json["materials"][0]["extensions"]["VRMC_materials_mtoon"] = json!({
        "shadeColorFactor": [0.214, 0, 1], "shadeMultiplyTexture": {"index": 0}, "shadingShiftFactor": -0.25, "shadingToonyFactor": 0.75,
        "outlineWidthMode": "worldCoordinates", "outlineWidthFactor": 0.02, "uvAnimationScrollYSpeedFactor": -1,
        "uvAnimationRotationSpeedFactor": PI, "transparentWithZWrite": true,
    });
    file.json["materials"][0]["alphaMode"] = "BLEND".into();
    let roll = json!({"roll": {"source": node_of("leftLowerArm"), "rollAxis": "X", "weight": 0.5}});
    file.json["nodes"][node_of("rightLowerArm")]["extensions"] =
        json!({"VRMC_node_constraint": {"constraint": roll}});

    let happy = json!({
        "morphTargetBinds": [{"node": 0, "index": 1, "weight": 0.5}], "isBinary": true, "overrideBlink": "block",
        "materialColorBinds": [{"material": 0, "type": "color", "targetValue": [0.214, 0, 0, 1]}],
        "textureTransformBinds": [{"material": 0, "offset": [0.25, 0.5], "scale": [1, 0.5]}],
    });
    let range = json!({"inputMaxValue": 60, "outputScale": 12});
    let vrm = json!({
        "meta": {"name": "Test", "authors": ["rigl"], "avatarPermission": "everyone", "thumbnailImage": 0},
        "humanoid": {"humanBones": human_bones()},
        "expressions": {"preset": {"happy": happy, "blink": {"morphTargetBinds": [{"node": 0, "index": 0, "weight": 1}]}}},
        "lookAt": {"type": "bone", "offsetFromHeadBone": [0, 0.1, 0.1], "rangeMapHorizontalOuter": range},
        "firstPerson": {"meshAnnotations": [{"node": 0, "type": "thirdPersonOnly"}]},
    });
    let hair = json!({"node": node_of("hair"), "stiffness": 2, "dragForce": 0.3, "hitRadius": 0.02, "gravityPower": 0.5, "gravityDir": [0, 0, -1]});
    let inside = json!({"shape": {"capsule": {"radius": 2, "tail": [0, 1, 0], "inside": true}}});
    let springs = json!({
        "colliders": [
            {"node": node_of("head"), "shape": {"sphere": {"offset": [0, 0, 0.05], "radius": 0.1}}},
            {"node": node_of("head"), "shape": {"sphere": {}}, "extensions": {"VRMC_springBone_extended_collider": inside}},
        ],
        "colliderGroups": [{"colliders": [0, 1]}],
        "springs": [{"joints": [hair, {"node": node_of("hairEnd")}], "colliderGroups": [0], "center": node_of("hips")}],
    });
    requiring(file, json!({"VRMC_vrm": vrm, "VRMC_springBone": springs}))
}

/// Much the same avatar, which faces -z and gives vectors along Unity's axes.
pub fn legacy_avatar() -> Gltf {
    let bones = Vec::from_iter(
        BONES[..HUMAN_BONE_COUNT].iter().map(|bone| json!({"bone": bone.0, "node": node_of(bone.0)})),
    );
    let values = json!([
        {"materialName": "skin", "propertyName": "_Color", "targetValue": [0.5, 0, 0, 1]},
        {"materialName": "skin", "propertyName": "_MainTex_ST", "targetValue": [1, 0.5, 0.25, 0]},
    ]);
    let joy = json!({"name": "Joy", "presetName": "joy", "isBinary": true, "binds": [{"mesh": 0, "index": 1, "weight": 50}], "materialValues": values});
    let hair = json!({
        "bones": [node_of("hair")], "stiffiness": 2, "dragForce": 0.3, "hitRadius": 0.02, "gravityPower": 0.5,
        "gravityDir": {"x": 0, "y": 0, "z": -1}, "center": node_of("hips"), "colliderGroups": [0],
    });
    let floats = json!({
        "_ShadeShift": 0, "_ShadeToony": 0.5, "_OutlineWidthMode": 1, "_OutlineWidth": 2, "_UvAnimScrollY": 1, "_UvAnimRotation": 0.5, "_ZWrite": 1,
    });
    let vrm = json!({
        "meta": {"title": "Test", "author": "rigl", "allowedUserName": "Everyone", "texture": 0},
        "humanoid": {"humanBones": bones},
        "blendShapeMaster": {"blendShapeGroups": [joy, {"presetName": "blink", "binds": [{"mesh": 0, "index": 0, "weight": 100}]}]},
        "firstPerson": {
            "firstPersonBone": -1, "firstPersonBoneOffset": {"x": 0, "y": 0.1, "z": 0.1}, "lookAtTypeName": "Bone",
            "lookAtHorizontalOuter": {"xRange": 60, "yRange": 12}, "meshAnnotations": [{"mesh": 0, "firstPersonFlag": "ThirdPersonOnly"}],
        },
        "secondaryAnimation": {
            "boneGroups": [hair], "colliderGroups": [{"node": node_of("head"), "colliders": [{"offset": {"z": 0.05}, "radius": 0.1}]}],
        },
        "materialProperties": [{
            "shader": "VRM/MToon", "renderQueue": -1, "floatProperties": floats, "keywordMap": {"_ALPHABLEND_ON": true},
            "vectorProperties": {"_ShadeColor": [0.5, 0, 1, 1]}, "textureProperties": {"_MainTex": 0, "_ShadeTexture": 0},
        }],
    });
    requiring(body(Mat3::from_rotation_y(PI)), json!({"VRM": vrm}))
}

/// A body of half the size. In a second it raises its left arm, steps ahead by 0.5, grows happy and looks 30° to its left.
pub fn animation() -> Gltf {
    let mut file = body(Mat3::from_diagonal(Vec3::splat(0.5)));
    let [happy, look] = [0; 2].map(|_| file.push("nodes", json!({})));
    let tracks = [
        (
            node_of("leftUpperArm"),
            "rotation",
            file.floats(&[Quat::IDENTITY, Quat::from_rotation_z(FRAC_PI_2)]),
        ),
        (node_of("hips"), "translation", file.floats(&[Vec3::Y * 0.5, vec3(0.0, 0.5, 0.5)])),
        (happy, "translation", file.floats(&[Vec3::ZERO, Vec3::X])),
        (look, "rotation", file.floats(&[Quat::IDENTITY, Quat::from_rotation_y(PI / 6.0)])),
    ];
    let input = file.floats(&[0f32, 1.0]);
    let samplers = Vec::from_iter(tracks.iter().map(|track| json!({"input": input, "output": track.2})));
    let channel = |(sampler, (node, path, _)): (usize, &(usize, &str, usize))| json!({"sampler": sampler, "target": {"node": node, "path": path}});
    file.json["animations"] =
        json!([{"samplers": samplers, "channels": Vec::from_iter(tracks.iter().enumerate().map(channel))}]);
    let extension = json!({"humanoid": {"humanBones": human_bones()}, "expressions": {"preset": {"happy": {"node": happy}}}, "lookAt": {"node": look}});
    requiring(file, json!({"VRMC_vrm_animation": extension}))
}

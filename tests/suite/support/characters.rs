//! Characters like bought ones: many pieces and materials, and a UV seam at every edge.

use super::*;
use fastrand::Rng;

/// Each joint with its parent, its offset, and the middle and the radii of its limb.
const LIMBS: [(&str, usize, [[f32; 3]; 3]); 13] = [
    ("hips", 0, [[0.0, 0.95, 0.0], [0.0, 0.05, 0.0], [0.19, 0.16, 0.13]]),
    ("chest", 0, [[0.0, 0.2, 0.0], [0.0, 0.17, 0.0], [0.22, 0.24, 0.14]]),
    ("head", 1, [[0.0, 0.4, 0.0], [0.0, 0.13, 0.0], [0.11, 0.14, 0.12]]),
    ("left arm", 1, [[0.2, 0.3, 0.0], [0.1, -0.1, 0.0], [0.12, 0.12, 0.06]]),
    ("left forearm", 3, [[0.18, -0.18, 0.0], [0.0, -0.13, 0.0], [0.05, 0.16, 0.05]]),
    ("left hand", 4, [[0.0, -0.28, 0.0], [0.0, -0.05, 0.0], [0.03, 0.07, 0.04]]),
    ("right arm", 1, [[-0.2, 0.3, 0.0], [-0.1, -0.1, 0.0], [0.12, 0.12, 0.06]]),
    ("right forearm", 6, [[-0.18, -0.18, 0.0], [0.0, -0.13, 0.0], [0.05, 0.16, 0.05]]),
    ("right hand", 7, [[0.0, -0.28, 0.0], [0.0, -0.05, 0.0], [0.03, 0.07, 0.04]]),
    ("left thigh", 0, [[0.11, -0.05, 0.0], [0.0, -0.2, 0.0], [0.09, 0.27, 0.09]]),
    ("left shin", 9, [[0.0, -0.44, 0.0], [0.0, -0.21, 0.0], [0.07, 0.25, 0.08]]),
    ("right thigh", 0, [[-0.11, -0.05, 0.0], [0.0, -0.2, 0.0], [0.09, 0.27, 0.09]]),
    ("right shin", 11, [[0.0, -0.44, 0.0], [0.0, -0.21, 0.0], [0.07, 0.25, 0.08]]),
];

/// An ellipsoid whose every face reads its own texel of a palette of 4 by 4.
pub fn ellipsoid(center: Vec3, radii: Vec3, rng: &mut Rng) -> Mesh {
    let mut mesh = Mesh::default();
    for (ring, side) in (0..10 * 12).map(|face| (face / 12, face % 12)) {
        let (first, uv) =
            (mesh.positions.len() as u32, (vec2(rng.u8(..4).into(), rng.u8(..4).into()) + 0.5) / 4.0);
        for (up, on) in [(0, 0), (1, 0), (1, 1), (0, 1)] {
            let latitude = Vec2::from_angle((ring + up) as f32 * PI / 10.0);
            let around = Vec2::from_angle(((side + on) % 12) as f32 * PI / 6.0) * latitude.y.max(0.0);
            let outward = vec3(around.x, -latitude.x, around.y);
            mesh.positions.push(center + outward * radii);
            mesh.normals.push((outward / radii).normalize());
            mesh.uvs[0].push(uv);
        }
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
    mesh
}

/// A person of 1.8 units with a part and a material for each limb, both named as its joint is. `paint` has the last word on each
/// material. The clips "walk" and "run" last a second.
pub fn person(seed: u64, paint: impl Fn(&str, &mut Material)) -> Model {
    let rng = &mut Rng::with_seed(seed);
    let mut builder = ModelBuilder::new();
    let mut joints: Vec<JointId> = Vec::new();
    let mut clips = [ClipBuilder::new(), ClipBuilder::new()];
    for (name, parent, [offset, center, radii]) in LIMBS {
        let joint = builder
            .add_joint(name, joints.get(parent).copied(), Transform::from_translation(offset.into()))
            .unwrap();
        joints.push(joint);

        let mut material = Material::from_color((random_vector(rng) * 0.4 + 0.6).extend(1.0));
        let texels = Vec::from_iter((0..16).map(|_| [rng.u8(120..), rng.u8(120..), rng.u8(120..), 255]));
        material.base_color_map = Some(image(4, &texels));
        material.roughness = 0.5 + 0.5 * rng.f32();
        paint(name, &mut material);
        let radii = Vec3::from(radii) * (1.0 + 0.15 * rng.f32());
        add(&mut builder, name, Binding::Joint(joint), material, ellipsoid(center.into(), radii, rng));

        let swing = if name.contains(' ') { 0.3 + 0.3 * rng.f32() } else { 0.08 }
            * if name.starts_with("left") { 1.0 } else { -1.0 };
        for (clip, gain) in clips.iter_mut().zip([1.0, 1.5]) {
            let keys = [swing, -swing, swing].map(|angle| Quat::from_rotation_x(gain * angle));
            clip.add_rotation(joint, Interpolation::Linear, &[0.0, 0.5, 1.0], &keys);
        }
    }
    for (name, clip) in ["walk", "run"].into_iter().zip(clips) {
        builder.add_clip(name, clip).unwrap();
    }
    builder.build()
}

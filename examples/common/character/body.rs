//! The character's skinned meshes.

use super::skeleton::{ARM_X, HIPS, Joint, LEG_X, SCARF_KNOT, SCARF_LINK, Side, Skeleton};
use crate::common::shapes::{capsule, ellipsoid, painted, smoothstep, transformed};
use rigl::glam::{Mat4, Quat, Vec2, Vec3, vec2, vec3};
use rigl::{Binding, Material, Mesh, ModelBuilder, Result};

const SKIN: u32 = 0xf0bd94;
const NOSE: u32 = 0xe8a57e;
const LIPS: u32 = 0xa5483c;
const HAIR_AND_EYES: u32 = 0x3a2a24;
const JUMPER: u32 = 0xe2603f;
const COLLAR: u32 = 0xf2c14e;
const TROUSERS: u32 = 0x35598c;
const SHOES: u32 = 0xf4efe6;

/// How far above and below a joint a mesh's weights change over to it.
const BLEND_REACH: f32 = 0.08;

pub fn add_body(builder: &mut ModelBuilder, skeleton: &Skeleton) -> Result<()> {
    let skin = builder.add_skin(&skeleton.joint_ids())?;
    let part = builder.add_part("body");
    let mut cloth = Material::default();
    cloth.roughness = 0.65;
    let material = builder.add_material("body", cloth)?;

    let mut meshes = trunk_meshes(skeleton);
    meshes.extend(head_meshes(skeleton.head));
    for side in skeleton.sides() {
        meshes.extend(side_meshes(side, skeleton.head));
    }

    for mesh in meshes {
        builder.add_mesh(part, Binding::Skin(skin), material, mesh)?;
    }
    Ok(())
}

fn trunk_meshes(skeleton: &Skeleton) -> Vec<Mesh> {
    let round_torso = capsule(vec2(0.17, 0.85), vec2(0.195, 1.02), 4);
    let torso = transformed(round_torso, Mat4::from_scale(vec3(1.0, 1.0, 0.75)));
    let pelvis = ellipsoid(HIPS, vec3(0.168, 0.12, 0.122), 6);
    let collar = ellipsoid(vec3(0.0, 1.2, 0.0), vec3(0.11, 0.045, 0.105), 6);
    let strip = ellipsoid(Vec3::ZERO, vec3(0.04, SCARF_LINK.length() * 1.1, 0.014), 6);
    let slant = Quat::from_rotation_arc(Vec3::NEG_Y, SCARF_LINK.normalize());
    let scarf = transformed(strip, Mat4::from_rotation_translation(slant, SCARF_KNOT + SCARF_LINK));
    let [knot, scarf_end] = skeleton.scarf;
    vec![
        bending(scarf, COLLAR, knot, scarf_end),
        bending(torso, JUMPER, skeleton.hips, skeleton.chest),
        rigid(pelvis, TROUSERS, skeleton.hips),
        rigid(collar, COLLAR, skeleton.chest),
    ]
}

fn head_meshes(head: Joint) -> Vec<Mesh> {
    let face = ellipsoid(vec3(0.0, 1.39, 0.01), vec3(0.175, 0.185, 0.17), 10);
    let hair = ellipsoid(vec3(0.0, 1.44, -0.025), vec3(0.186, 0.168, 0.18), 10);
    let nose = ellipsoid(vec3(0.0, 1.365, 0.178), Vec3::splat(0.024), 4);
    let mouth = ellipsoid(vec3(0.0, 1.31, 0.154), vec3(0.04, 0.011, 0.012), 4);
    vec![
        rigid(face, SKIN, head),
        rigid(hair, HAIR_AND_EYES, head),
        rigid(nose, NOSE, head),
        rigid(mouth, LIPS, head),
    ]
}

/// The meshes that the character has one of on each side.
fn side_meshes(side: Side, head: Joint) -> Vec<Mesh> {
    let Side { sign, arm, leg } = side;
    let eye = ellipsoid(vec3(0.062 * sign, 1.405, 0.163), vec3(0.018, 0.026, 0.012), 4);
    let sleeve = limb_mesh(vec2(0.045, 0.73), vec2(0.06, 1.08), ARM_X * sign);
    let hand = ellipsoid(vec3(ARM_X * sign, 0.655, 0.0), vec3(0.042, 0.06, 0.05), 5);
    let trouser_leg = limb_mesh(vec2(0.055, 0.13), vec2(0.082, 0.67), LEG_X * sign);
    let shoe = ellipsoid(vec3(LEG_X * sign, 0.055, 0.04), vec3(0.064, 0.055, 0.12), 6);
    vec![
        rigid(eye, HAIR_AND_EYES, head),
        bending(sleeve, JUMPER, arm.upper, arm.lower),
        rigid(hand, SKIN, arm.end),
        bending(trouser_leg, TROUSERS, leg.upper, leg.lower),
        rigid(shoe, SHOES, leg.end),
    ]
}

fn limb_mesh(bottom: Vec2, top: Vec2, x: f32) -> Mesh {
    transformed(capsule(bottom, top, 8), Mat4::from_translation(Vec3::X * x))
}

/// Colours a mesh, and weights all of it to one joint.
fn rigid(mesh: Mesh, hex: u32, joint: Joint) -> Mesh {
    bending(mesh, hex, joint, joint)
}

/// Colours a mesh, and weights it to `parent` on one side of `child`'s height and to `child` on the other.
fn bending(mesh: Mesh, hex: u32, parent: Joint, child: Joint) -> Mesh {
    let height = child.position.y;
    let reach = BLEND_REACH.copysign(height - parent.position.y);

    let mut mesh = painted(mesh, hex);
    for position in &mesh.positions {
        let weight = smoothstep(height - reach, height + reach, position.y);
        mesh.influences.push([(parent.id.index() as u32, 1.0 - weight), (child.id.index() as u32, weight)]);
    }
    mesh
}

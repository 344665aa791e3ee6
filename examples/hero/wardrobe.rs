//! Garments as another tool would export them: in centimetres, and with a prefix on their joints.

use crate::common::shapes::{
    capsule, color, cuboid, ellipsoid, lathe, painted, smoothstep, static_model, transformed,
};
use rigl::glam::{Mat4, Vec3, vec2, vec3};
use rigl::{Binding, Instance, JointId, Material, Mesh, Model, ModelBuilder, Result, Transform};

/// The garments that are worn together.
const OUTFITS: [&[&str]; 2] = [&["hat", "scarf"], &["armour"]];

/// The hat gets the next of these at each change of clothes.
const HAT_COLORS: [u32; 3] = [0x5b3f8c, 0x2f7f6f, 0xa8323e];

/// The joints from the hips to the head, with their heights above their parents.
const SPINE: [(&str, f32); 3] = [("rig:Hips", 72.0), ("rig:Chest", 20.0), ("rig:Head", 30.0)];

/// The joints that only the scarf has. They hang from the back of the neck.
const SCARF_JOINTS: [&str; 6] = ["scarf", "scarf 1", "scarf 2", "scarf 3", "scarf 4", "scarf end"];
const SCARF_KNOT: Vec3 = vec3(0.0, 119.0, -14.0);
const SCARF_SPACING: f32 = 11.0;

pub fn dress(body: &Model) -> Result<Model> {
    body.with_garment("hat", &hat()?)?.with_garment("scarf", &scarf()?)?.with_garment("armour", &armour()?)
}

/// Shows the outfit that comes after this many changes, if the instance was dressed here.
pub fn wear(instance: &mut Instance, changes: usize) -> Result<()> {
    if !is_dressed(instance) {
        return Ok(());
    }
    for (index, outfit) in OUTFITS.iter().enumerate() {
        for &garment in *outfit {
            instance.set_part_visible(garment, index == changes % OUTFITS.len())?;
        }
    }
    instance.set_material_color("felt", color(HAT_COLORS[changes % HAT_COLORS.len()]))?;
    Ok(())
}

/// Bends the scarf, so that its end hangs down and behind however the body leans.
pub fn trail_scarf(instance: &mut Instance) -> Result<()> {
    if is_dressed(instance) {
        let [first, .., last] = SCARF_JOINTS;
        let knot = instance.joint_transform(first)?.w_axis.truncate();
        let end = knot + instance.transform().transform_vector3(vec3(0.0, -0.45, -0.25));
        instance.set_chain_ik(first, last, end, 1.0)?;
    }
    Ok(())
}

fn is_dressed(instance: &Instance) -> bool {
    instance.model().joints().iter().any(|(_, name)| Some(&name) == SCARF_JOINTS.last())
}

pub fn sword() -> Result<Model> {
    let blade = cuboid(vec3(0.0, 0.33, 0.0), vec3(0.025, 0.27, 0.006));
    let guard = cuboid(vec3(0.0, 0.06, 0.0), vec3(0.07, 0.012, 0.015));
    static_model([painted(blade, 0xe4e9ee), painted(guard, 0xb8862f)])
}

/// A garment under construction.
struct Pattern {
    builder: ModelBuilder,
    joints: Vec<JointId>,
}

impl Pattern {
    fn new() -> Result<Self> {
        let mut pattern = Self { builder: ModelBuilder::new(), joints: Vec::new() };
        for (name, height) in SPINE {
            pattern.add_joint(name, pattern.joints.last().copied(), Vec3::Y * height)?;
        }
        Ok(pattern)
    }

    fn add_joint(&mut self, name: &str, parent: Option<JointId>, offset: Vec3) -> Result<()> {
        self.joints.push(self.builder.add_joint(name, parent, Transform::from_translation(offset))?);
        Ok(())
    }

    /// `joint_at` gives each vertex a place in the list of joints. Between two, it is weighted to both.
    fn finish(
        mut self,
        material: &str,
        hex: u32,
        mut mesh: Mesh,
        joint_at: impl Fn(Vec3) -> f32,
    ) -> Result<Model> {
        for &position in &mesh.positions {
            let place = joint_at(position);
            mesh.influences.push([(place as u32, 1.0 - place.fract()), (place.ceil() as u32, place.fract())]);
        }
        let skin = self.builder.add_skin(&self.joints)?;
        let part = self.builder.add_part(material);
        let material = self.builder.add_material(material, Material::from_color(color(hex)))?;
        self.builder.add_mesh(part, Binding::Skin(skin), material, mesh)?;
        Ok(self.builder.build())
    }
}

fn hat() -> Result<Model> {
    let profile =
        [vec2(0.0, 150.0), vec2(29.0, 150.0), vec2(29.0, 152.0), vec2(17.5, 154.0), vec2(0.0, 182.0)];
    Pattern::new()?.finish("felt", 0x5b3f8c, lathe(&profile, 20), |_| 2.0)
}

fn armour() -> Result<Model> {
    let round = capsule(vec2(18.5, 84.0), vec2(21.0, 101.0), 4);
    let plate = transformed(round, Mat4::from_scale(vec3(1.0, 1.0, 0.78)));
    Pattern::new()?.finish("steel", 0xaab4bf, plate, |position| smoothstep(84.0, 100.0, position.y))
}

fn scarf() -> Result<Model> {
    let mut pattern = Pattern::new()?;
    let chest_position = Vec3::Y * (SPINE[0].1 + SPINE[1].1);
    pattern.add_joint(SCARF_JOINTS[0], Some(pattern.joints[1]), SCARF_KNOT - chest_position)?;
    for name in &SCARF_JOINTS[1..] {
        pattern.add_joint(name, pattern.joints.last().copied(), Vec3::NEG_Y * SCARF_SPACING)?;
    }

    let last_bone = (SCARF_JOINTS.len() - 2) as f32;
    let half_length = SCARF_SPACING * (last_bone + 1.0) / 2.0;
    let cloth = ellipsoid(SCARF_KNOT - Vec3::Y * half_length, vec3(8.0, half_length, 2.0), 12);
    let joint_at = |position: Vec3| {
        SPINE.len() as f32 + ((SCARF_KNOT.y - position.y) / SCARF_SPACING - 0.5).clamp(0.0, last_bone)
    };
    pattern.finish("wool", 0xf2c14e, cloth, joint_at)
}

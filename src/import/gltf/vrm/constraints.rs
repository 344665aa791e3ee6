//! `VRMC_node_constraint`.

use crate::error::{Error, Result};
use crate::handle::JointId;
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::deserialize;
use crate::pose::{ConstraintKind, JointConstraint};
use glam::Vec3;
use serde::Deserialize;
use serde_json::Value;

const EXTENSION: &str = "VRMC_node_constraint";

#[derive(Deserialize)]
struct Constraint {
    roll: Option<Rule>,
    aim: Option<Rule>,
    rotation: Option<Rule>,
}

#[derive(Deserialize)]
struct Rule {
    source: i64,
    #[serde(default, rename = "rollAxis", alias = "aimAxis")]
    axis: String,
    weight: Option<f32>,
}

impl Rule {
    fn axis(&self) -> Result<Vec3> {
        match self.axis.as_str() {
            "X" | "PositiveX" => Ok(Vec3::X),
            "Y" | "PositiveY" => Ok(Vec3::Y),
            "Z" | "PositiveZ" => Ok(Vec3::Z),
            "NegativeX" => Ok(Vec3::NEG_X),
            "NegativeY" => Ok(Vec3::NEG_Y),
            "NegativeZ" => Ok(Vec3::NEG_Z),
            axis => Err(Error::invalid(format_args!("the axis {axis:?} is not known"))),
        }
    }
}

impl Reader<'_, '_> {
    pub(super) fn add_constraints(&mut self) -> Result<()> {
        let mut constraints = Vec::new();
        for index in 0..self.nodes.len() {
            let raw = &self.document.raw["nodes"][index]["extensions"][EXTENSION];
            if !raw.is_null() {
                let constraint = self.read_constraint(self.nodes[index].joint, &raw["constraint"]);
                constraints.extend(
                    self.or_left_out(constraint, format_args!("nodes[{index}].extensions.{EXTENSION}"))?,
                );
            }
        }
        if !constraints.is_empty() {
            let outcome = self.import.builder.asset().set_constraints(&constraints);
            self.or_left_out(outcome, EXTENSION)?;
        }
        Ok(())
    }

    fn read_constraint(&self, joint: JointId, raw: &Value) -> Result<JointConstraint> {
        let (kind, rule) = match deserialize(raw)? {
            Constraint { roll: Some(rule), .. } => (ConstraintKind::Roll(rule.axis()?), rule),
            Constraint { aim: Some(rule), .. } => (ConstraintKind::Aim(rule.axis()?), rule),
            Constraint { rotation: Some(rule), .. } => (ConstraintKind::Rotation, rule),
            _ => return Err(Error::invalid("it has no roll, aim or rotation")),
        };
        let weight = rule.weight.map_or(1.0, |weight| weight.clamp(0.0, 1.0));
        Ok(JointConstraint { joint, source: self.joint_of(rule.source)?, kind, weight })
    }
}

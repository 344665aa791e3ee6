//! `lookAt` of VRM 1.0, and the same part of `firstPerson` in 0.x.

use super::unity::{UnityCurve, UnityVector};
use crate::error::{Error, Result, ensure};
use crate::handle::JointId;
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::deserialize;
use crate::model::HumanBone;
use crate::pose::{Gaze, GazeCurve, GazeRange};
use glam::Vec3;
use serde::Deserialize;
use serde_json::{Map, Value};

/// From the head to between the eyes, for a file that does not say.
const USUAL_ORIGIN: Vec3 = Vec3::new(0.0, 0.06, 0.0);

/// The usual range, in degrees.
const USUAL_INPUT: f32 = 90.0;
const USUAL_EYE_ANGLE: f32 = 10.0;

/// Both versions, by their names for the same things.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LookAt {
    #[serde(rename = "type", alias = "lookAtTypeName")]
    kind: String,
    #[serde(alias = "lookAtHorizontalInner")]
    range_map_horizontal_inner: RangeMap,
    #[serde(alias = "lookAtHorizontalOuter")]
    range_map_horizontal_outer: RangeMap,
    #[serde(alias = "lookAtVerticalUp")]
    range_map_vertical_up: RangeMap,
    #[serde(alias = "lookAtVerticalDown")]
    range_map_vertical_down: RangeMap,
    offset_from_head_bone: Option<[f32; 3]>,
    first_person_bone_offset: Option<UnityVector>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RangeMap {
    #[serde(alias = "xRange")]
    input_max_value: Option<f32>,
    #[serde(alias = "yRange")]
    output_scale: Option<f32>,
    /// Only 0.x has one. It is read apart from the rest, so that damage to it does not cost the gaze.
    #[serde(default)]
    curve: Value,
}

/// What the outputs of the ranges move.
#[derive(Clone, Copy)]
enum Moved {
    Expressions,
    EyeJoints,
    /// A first-person camera still needs the origin of such a gaze.
    Nothing,
}

impl Reader<'_, '_> {
    pub(super) fn add_gaze(&mut self, raw: &Value) -> Result<()> {
        let look_at: LookAt = deserialize(raw)?;
        let head =
            self.bone(HumanBone::Head).ok_or_else(|| Error::invalid("the humanoid map has no head"))?;
        let uses_expressions = matches!(look_at.kind.as_str(), "expression" | "BlendShape");
        let eyes =
            [HumanBone::LeftEye, HumanBone::RightEye].map(|eye| self.bone(eye).filter(|_| !uses_expressions));

        let moved = if uses_expressions {
            Moved::Expressions
        } else if eyes == [None; 2] {
            Moved::Nothing
        } else {
            Moved::EyeJoints
        };
        let origin = look_at.offset_from_head_bone.map(Vec3::from);
        let legacy_origin = look_at.first_person_bone_offset.map(UnityVector::to_gltf);
        let gaze = Gaze {
            head,
            origin: origin.or(legacy_origin).unwrap_or(USUAL_ORIGIN),
            eyes,
            inward: self.gaze_range(&look_at.range_map_horizontal_inner, moved, "lookAtHorizontalInner")?,
            outward: self.gaze_range(&look_at.range_map_horizontal_outer, moved, "lookAtHorizontalOuter")?,
            up: self.gaze_range(&look_at.range_map_vertical_up, moved, "lookAtVerticalUp")?,
            down: self.gaze_range(&look_at.range_map_vertical_down, moved, "lookAtVerticalDown")?,
        };
        self.import.builder.set_gaze(gaze)
    }

    /// A damaged curve gives a warning, and the range then grows evenly.
    fn gaze_range(&mut self, map: &RangeMap, moved: Moved, legacy_name: &str) -> Result<GazeRange> {
        let input = map.input_max_value.unwrap_or(USUAL_INPUT).to_radians();
        let output = match moved {
            Moved::Expressions => map.output_scale.unwrap_or(1.0),
            Moved::EyeJoints => map.output_scale.unwrap_or(USUAL_EYE_ANGLE).to_radians(),
            Moved::Nothing => 0.0,
        };
        let location = format_args!("extensions.VRM.firstPerson.{legacy_name}.curve");
        let curve = self.or_left_out(gaze_curve(&map.curve), location)?.flatten();
        Ok(GazeRange { input, output, curve })
    }

    /// Gives an avatar the usual gaze if `raw`, which would describe its own, is absent.
    pub(super) fn add_usual_gaze_for(&mut self, raw: &Value) -> Result<()> {
        if raw.is_null() && self.bone(HumanBone::Head).is_some() {
            self.add_gaze(&Value::Object(Map::new()))?;
        }
        Ok(())
    }

    fn bone(&self, bone: HumanBone) -> Option<JointId> {
        self.import.builder.humanoid()?.joint(bone)
    }
}

/// `None` for a curve that is absent or empty.
fn gaze_curve(raw: &Value) -> Result<Option<GazeCurve>> {
    let numbers = deserialize::<Option<Vec<f32>>>(raw)?.unwrap_or_default();
    if numbers.is_empty() {
        return Ok(None);
    }

    let spline = UnityCurve::new(&numbers)?;
    let curve = GazeCurve::sampled_from(|share| spline.value_at(share));
    ensure!(curve.is_finite(), "its values are not finite");
    Ok(Some(curve))
}

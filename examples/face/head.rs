//! A cartoon head built in code, with its feature points.

use crate::common::shapes::{capsule, color, ellipsoid, transformed};
use crate::fap::{self, SideFaps};
use rigl::glam::{Mat4, Vec3, vec2, vec3};
use rigl::{
    Binding, FaceBinding, FaceDefinition, FaceUnits, FeaturePoint, Material, Mesh, Model, ModelBuilder,
    Region, Result,
};
use std::f32::consts::FRAC_PI_2;

const SKIN: u32 = 0xf0bd94;
const HAIR: u32 = 0x4a3328;
const NOSE: u32 = 0xe8a57e;
const MOUTH: u32 = 0x48121a;
const LIPS: u32 = 0xc4584f;
const EYE_WHITE: u32 = 0xfafafa;
const IRIS: u32 = 0x2b4c5e;
const EYELID: u32 = 0xe3a97f;

const WAVE_ALONG_X: &str = "RaisedCosInfluenceWaveX";
const SPHERICAL: &str = "RaisedCosInfluenceSph";
/// With this weight, a control vertex moves by exactly the FAP.
const FAP_WEIGHT: f32 = 0.5;

struct Side {
    name: &'static str,
    /// The sign of x on this side.
    sign: f32,
    faps: SideFaps,
}

const SIDES: [Side; 2] =
    [Side { name: "left", sign: 1.0, faps: fap::LEFT }, Side { name: "right", sign: -1.0, faps: fap::RIGHT }];

impl Side {
    /// The name of one of this side's parts.
    fn part(&self, name: &str) -> String {
        format!("{} {name}", self.name)
    }
}

pub fn build() -> Result<Model> {
    let mut builder = ModelBuilder::new();
    add_middle_parts(&mut builder)?;
    for side in &SIDES {
        add_side_parts(&mut builder, side)?;
    }
    let model = builder.build();

    let mut face = FaceDefinition::new(face_units());
    face.eyes = SIDES.map(|side| FaceBinding::Meshes(vec![side.part("white"), side.part("iris")]));
    face.points.extend(jaw_points(&model)?);
    for side in &SIDES {
        face.points.extend(side_points(&model, side)?);
    }
    model.with_face(&face)
}

fn add_middle_parts(builder: &mut ModelBuilder) -> Result<()> {
    add_part(builder, "skin", SKIN, ellipsoid(Vec3::ZERO, vec3(0.95, 1.15, 1.0), 32))?;
    add_part(builder, "hair", HAIR, ellipsoid(vec3(0.0, 0.33, -0.2), vec3(1.02, 1.0, 1.05), 48))?;
    add_part(builder, "nose", NOSE, ellipsoid(vec3(0.0, -0.08, 1.0), vec3(0.12, 0.15, 0.14), 10))?;
    add_part(builder, "mouth", MOUTH, curved_bar(vec3(0.0, -0.44, 0.925), 0.24, 0.028))?;
    add_part(builder, "upper lip", LIPS, curved_bar(vec3(0.0, -0.41, 0.95), 0.25, 0.036))?;
    add_part(builder, "lower lip", LIPS, curved_bar(vec3(0.0, -0.47, 0.935), 0.24, 0.04))
}

fn add_side_parts(builder: &mut ModelBuilder, side: &Side) -> Result<()> {
    let eye_center = vec3(0.33 * side.sign, 0.2, 0.83);
    let white = ellipsoid(eye_center, Vec3::splat(0.19), 12);
    let iris = ellipsoid(eye_center + Vec3::Z * 0.16, vec3(0.085, 0.085, 0.038), 8);
    let lid = ellipsoid(eye_center + Vec3::Y * 0.15, vec3(0.215, 0.085, 0.21), 12);
    let brow = curved_bar(vec3(0.35 * side.sign, 0.53, 0.9), 0.14, 0.034);
    let ear = ellipsoid(vec3(0.96 * side.sign, 0.0, 0.05), vec3(0.1, 0.22, 0.14), 8);

    add_part(builder, &side.part("white"), EYE_WHITE, white)?;
    add_part(builder, &side.part("iris"), IRIS, iris)?;
    add_part(builder, &side.part("lid"), EYELID, lid)?;
    add_part(builder, &side.part("brow"), HAIR, brow)?;
    add_part(builder, &side.part("ear"), SKIN, ear)
}

/// Adds a mesh as a part of its own, with a material of the same name.
fn add_part(builder: &mut ModelBuilder, name: &str, hex: u32, mesh: Mesh) -> Result<()> {
    let mut surface = Material::from_color(color(hex));
    surface.roughness = 0.6;
    let part = builder.add_part(name);
    let material = builder.add_material(name, surface)?;
    builder.add_mesh(part, Binding::Static, material, mesh)
}

/// A bar along x that is bent back round the face.
fn curved_bar(center: Vec3, half_length: f32, radius: f32) -> Mesh {
    const CURVATURE: f32 = 0.55;

    let upright = capsule(vec2(radius, -half_length), vec2(radius, half_length), 12);
    let mut mesh = transformed(upright, Mat4::from_translation(center) * Mat4::from_rotation_z(FRAC_PI_2));
    for position in &mut mesh.positions {
        position.z -= CURVATURE * position.x * position.x;
    }
    mesh
}

fn face_units() -> FaceUnits {
    let mut units = FaceUnits::default();
    units.mouth_nose = 0.3;
    units.mouth_width = 0.55;
    units.iris_diameter = 0.3;
    units.eye_separation = 0.66;
    units.eye_nose = 0.35;
    units
}

fn jaw_points(model: &Model) -> Result<Vec<FeaturePoint>> {
    let lower_lip = Selection::new("lower lip", vec3(0.0, -0.47, 1.0));
    let lower_mouth = Selection { below: -0.441, ..Selection::new("mouth", vec3(0.0, -0.47, 0.93)) };
    Ok(vec![
        lower_lip.feature_point(model, WAVE_ALONG_X, &[fap::OPEN_JAW])?,
        lower_mouth.feature_point(model, WAVE_ALONG_X, &[fap::OPEN_JAW])?,
    ])
}

fn side_points(model: &Model, side: &Side) -> Result<Vec<FeaturePoint>> {
    let mut points = Vec::new();

    let corner_faps = [side.faps.stretch_lip_corner, side.faps.raise_lip_corner];
    for part in ["mouth", "upper lip", "lower lip"] {
        let corner = Selection { radius: 0.3, ..Selection::new(part, vec3(0.3 * side.sign, -0.44, 0.9)) };
        points.push(corner.feature_point(model, WAVE_ALONG_X, &corner_faps)?);
    }

    let lid = Selection::new(&side.part("lid"), vec3(0.33 * side.sign, 0.3, 1.02));
    let lid_underside = Selection { below: 0.351, ..lid };
    points.push(lid_underside.feature_point(model, SPHERICAL, &[side.faps.close_top_eyelid])?);

    let brow = Selection::new(&side.part("brow"), vec3(0.18 * side.sign, 0.53, 0.9));
    points.push(brow.feature_point(model, WAVE_ALONG_X, &[side.faps.raise_inner_eyebrow])?);
    Ok(points)
}

/// Chooses a feature point's control vertex, and the region that moves with it.
struct Selection {
    part: String,
    /// The control vertex is the part's nearest to this position.
    near: Vec3,
    /// The region reaches this far from the control vertex.
    radius: f32,
    /// The region stays under this height.
    below: f32,
}

impl Selection {
    /// Selects all of a small part.
    fn new(part: &str, near: Vec3) -> Self {
        Self { part: part.into(), near, radius: 1.0, below: f32::INFINITY }
    }

    fn feature_point(&self, model: &Model, calculator: &str, faps: &[u8]) -> Result<FeaturePoint> {
        let positions = model.source_positions(&self.part)?;
        let position = |vertex: u32| positions[vertex as usize];
        let vertices = 0..positions.len() as u32;

        let distance = |vertex: u32| position(vertex).distance(self.near);
        let control = vertices.clone().min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0);

        let is_in_region = |&vertex: &u32| {
            position(vertex).distance(position(control)) <= self.radius && position(vertex).y < self.below
        };
        let region = Region::Listed(vertices.filter(is_in_region).collect());

        let mut point = FeaturePoint::new(&self.part, &self.part, control, region);
        for &fap in faps {
            point = point.with_influence(fap, calculator, FAP_WEIGHT);
        }
        Ok(point)
    }
}

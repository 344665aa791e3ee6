//! .fdp: XML with a face's units and feature points.

use crate::error::{At, Error, Result, ensure};
use crate::import::source::read_standalone_file;
use crate::import::text::{self, parse_number};
use crate::import::xml::Xml;
use crate::model::{FaceBinding, FaceDefinition, FaceUnits, FapInfluence, FeaturePoint, Region};
use glam::Vec3;
use roxmltree::Node;
use std::path::Path;
use std::str::FromStr;

/// The deepest that elements may nest.
pub(super) const MAX_DEPTH: usize = 64;

impl FaceDefinition {
    /// Reads an .fdp file. The meshes that it names are not loaded: apply it with
    /// [`Model::with_face`](crate::model::Model::with_face), or else give the file to [`Model::load`](crate::Model::load).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = read_standalone_file(path)?;
        Self::from_bytes(&path.to_string_lossy(), &bytes)
    }

    /// Reads an .fdp file from memory. `name` stands for it in messages.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes);
        let xml = Xml::parse(&text, MAX_DEPTH).at(name)?;
        read_definition(&xml, &format!("{name}: "))
    }
}

/// `file` begins every message.
pub(super) fn read_definition(xml: &Xml, file: &str) -> Result<FaceDefinition> {
    let origin_of = |node: Node| format!("{file}line {}", xml.line_of(node));
    let Some(fapu) = xml.elements("fapu").next() else {
        return Err(Error::invalid(format_args!("{file}it has no <fapu> element")));
    };

    let mut face = FaceDefinition::new(read_units(fapu).at(origin_of(fapu))?);
    for node in xml.elements("fdp") {
        face.points.push(read_point_with_influences(node, &origin_of)?);
    }
    for node in xml.elements("bind") {
        add_binding(node, &mut face).at(origin_of(node))?;
    }
    Ok(face)
}

fn read_units(node: Node) -> Result<FaceUnits> {
    Ok(FaceUnits {
        mouth_nose: number_attribute(node, "MNS0")?,
        mouth_width: number_attribute(node, "MW0")?,
        iris_diameter: number_attribute(node, "IRISD0")?,
        eye_separation: number_attribute(node, "ES0")?,
        eye_nose: number_attribute(node, "ENS0")?,
    })
}

/// Reads an `<fdp>` element. The point and its influences keep their lines, for later messages.
fn read_point_with_influences(node: Node, origin_of: &dyn Fn(Node) -> String) -> Result<FeaturePoint> {
    let origin = origin_of(node);
    let mut point = read_point(node).at(&origin)?;
    point.origin = Some(origin);

    for child in node.children().filter(|child| child.has_tag_name("influence")) {
        let origin = origin_of(child);
        let mut influence = read_influence(child).at(&origin)?;
        influence.origin = Some(origin);
        point.influences.push(influence);
    }
    Ok(point)
}

fn read_point(node: Node) -> Result<FeaturePoint> {
    let region = read_region(node)?;
    let name = node.attribute("name").unwrap_or("");
    let mesh = attribute(node, "affects")?;
    let control_vertex = number_attribute(node, "index")?;
    Ok(FeaturePoint::new(name, mesh, control_vertex, region))
}

/// The vertices that a feature point moves: those within its radius, or else those that it lists.
fn read_region(point: Node) -> Result<Region> {
    if point.has_attribute("radius") {
        return Ok(Region::Radius(number_attribute(point, "radius")?));
    }

    let mut vertices = Vec::new();
    for list in point.children().filter(|child| child.has_tag_name("indices")) {
        let texts = list.children().filter(Node::is_text).filter_map(|child| child.text());
        for word in texts.flat_map(str::split_whitespace) {
            vertices.push(parse_number(word).at("<indices>")?);
        }
    }
    Ok(Region::Listed(vertices))
}

fn read_influence(node: Node) -> Result<FapInfluence> {
    let fap: u8 = number_attribute(node, "fap")?;
    ensure!((2..=67).contains(&fap), "fap is {fap}; it counts from 0, and only 2 to 67 move feature points");

    Ok(FapInfluence {
        fap: fap + 1,
        calculator: attribute(node, "type")?.into(),
        weight: number_attribute(node, "weight")?,
        origin: None,
    })
}

/// Applies a `<bind>` element, which gives the head or an eye its joint, or one more mesh.
fn add_binding(node: Node, face: &mut FaceDefinition) -> Result<()> {
    let eye = match node.attribute("item") {
        Some("Head") => None,
        Some("LeftEye") => Some(0),
        Some("RightEye") => Some(1),
        _ => return Ok(()),
    };
    if let Some(eye) = eye
        && let Some(pivot) = read_pivot(node)?
    {
        face.eye_pivots[eye] = Some(pivot);
    }

    let binding = eye.map_or(&mut face.head, |eye| &mut face.eyes[eye]);

    if let Some(joint) = node.attribute("joint") {
        *binding = FaceBinding::Joint(joint.into());
        return Ok(());
    }

    let mesh = attribute(node, "submesh")?.into();
    if let FaceBinding::Meshes(meshes) = binding {
        meshes.push(mesh);
    } else {
        *binding = FaceBinding::Meshes(vec![mesh]);
    }
    Ok(())
}

/// Xface stores the translation that takes the pivot to the origin.
fn read_pivot(node: Node) -> Result<Option<Vec3>> {
    if !node.has_attribute("pivotX") {
        return Ok(None);
    }
    let to_origin = Vec3::new(
        number_attribute(node, "pivotX")?,
        number_attribute(node, "pivotY")?,
        number_attribute(node, "pivotZ")?,
    );
    ensure!(to_origin.is_finite(), "the pivot is not finite");
    Ok(Some(-to_origin))
}

/// An attribute that the element must have.
pub(super) fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Result<&'a str> {
    let tag = node.tag_name().name();
    node.attribute(name).ok_or_else(|| Error::invalid(format_args!("<{tag}> has no {name}")))
}

fn number_attribute<T: FromStr>(node: Node, name: &str) -> Result<T> {
    let value = attribute(node, name)?;
    parse_number(value.trim()).at(name)
}

//! .fdp: XML with a face's units and feature points.

use crate::error::{At, Error, Result, ensure};
use crate::import::source::read_standalone_file;
use crate::import::text::{self, parse_number};
use crate::model::{FaceBinding, FaceDefinition, FaceUnits, FapInfluence, FeaturePoint, Region};
use roxmltree::{Document, Node};
use std::path::Path;
use std::str::FromStr;

/// The deepest that elements may nest.
const MAX_DEPTH: usize = 64;

impl FaceDefinition {
    /// Reads an .fdp file. The meshes that it names are not loaded: apply it with
    /// [`Model::with_face`](crate::model::Model::with_face).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = read_standalone_file(path)?;
        Self::from_bytes(&path.to_string_lossy(), &bytes)
    }

    /// Reads an .fdp file from memory. `name` stands for it in messages.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes);
        check_depth(&text).at(name)?;
        let document = Document::parse(text.trim_start()).map_err(Error::invalid).at(name)?;
        let lines = LineMap::new(name, &text);

        let Some(fapu) = elements(&document, "fapu").next() else {
            return Err(Error::invalid("it has no <fapu> element").at(name));
        };
        let units = read_units(fapu).at(lines.origin(fapu))?;
        let mut face = Self::new(units);

        for node in elements(&document, "fdp") {
            let point = read_point_with_influences(node, &lines)?;
            face.points.push(point);
        }
        for node in elements(&document, "bind") {
            add_binding(node, &mut face).at(lines.origin(node))?;
        }
        Ok(face)
    }
}

/// Finds the line of an element, for messages.
struct LineMap<'a> {
    file_name: &'a str,
    /// The bytes of space at the start of the file, which the XML parser is not given.
    leading_space: usize,
    /// The byte offset of each line feed.
    line_ends: Vec<usize>,
}

impl<'a> LineMap<'a> {
    fn new(file_name: &'a str, text: &str) -> Self {
        Self {
            file_name,
            leading_space: text.len() - text.trim_start().len(),
            line_ends: text.match_indices('\n').map(|(offset, _)| offset).collect(),
        }
    }

    /// The file and the line where `node` starts.
    fn origin(&self, node: Node) -> String {
        let offset = self.leading_space + node.range().start;
        let line = self.line_ends.partition_point(|&end| end < offset) + 1;
        format!("{}: line {line}", self.file_name)
    }
}

/// The XML parser recurses, so deep nesting is refused by counting tags before it runs.
fn check_depth(text: &str) -> Result<()> {
    let mut depth: usize = 0;
    for tag in text.split('<').skip(1) {
        let is_comment_or_declaration = tag.starts_with(['!', '?']);
        let closes_itself = tag.trim_end().ends_with("/>");
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !is_comment_or_declaration && !closes_itself {
            depth += 1;
        }
        ensure!(depth <= MAX_DEPTH, "elements nest deeper than {MAX_DEPTH}");
    }
    Ok(())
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
fn read_point_with_influences(node: Node, lines: &LineMap) -> Result<FeaturePoint> {
    let origin = lines.origin(node);
    let mut point = read_point(node).at(&origin)?;
    point.origin = Some(origin);

    for child in node.children().filter(|child| child.has_tag_name("influence")) {
        let origin = lines.origin(child);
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
    let [left_eye, right_eye] = &mut face.eyes;
    let binding = match node.attribute("item") {
        Some("Head") => &mut face.head,
        Some("LeftEye") => left_eye,
        Some("RightEye") => right_eye,
        _ => return Ok(()),
    };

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

/// The elements named `tag`, at any depth.
fn elements<'a, 'text>(document: &'a Document<'text>, tag: &str) -> impl Iterator<Item = Node<'a, 'text>> {
    document.descendants().filter(move |node| node.has_tag_name(tag))
}

/// An attribute that the element must have.
fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Result<&'a str> {
    let tag = node.tag_name().name();
    node.attribute(name).ok_or_else(|| Error::invalid(format_args!("<{tag}> has no {name}")))
}

fn number_attribute<T: FromStr>(node: Node, name: &str) -> Result<T> {
    let value = attribute(node, name)?;
    parse_number(value.trim()).at(name)
}

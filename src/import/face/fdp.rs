//! .fdp: XML with a face's units and feature points.

use crate::error::{At, ensure};
use crate::import::source::{number, text};
use crate::{Error, FaceBinding, FaceDefinition, FaceUnits, FapInfluence, FeaturePoint, Region, Result};
use roxmltree::{Document, Node};
use std::path::Path;

/// The XML parser recurses, so depth is refused by counting before it runs.
const MOST_ELEMENTS_OPEN: isize = 64;

impl FaceDefinition {
    /// Reads an .fdp file. The meshes that it names are not loaded: apply it with
    /// [`Model::with_face`](crate::Model::with_face).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        super::load(path.as_ref(), Self::from_bytes)
    }

    /// Reads an .fdp file from memory. `name` stands for it in messages.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let text = text(bytes);
        check_depth(&text).at(name)?;
        let document = Document::parse(text.trim_start()).map_err(Error::invalid).at(name)?;
        let (skipped, line_ends) =
            (text.len() - text.trim_start().len(), Vec::from_iter(text.match_indices('\n').map(|end| end.0)));
        let origin = |node: Node| {
            format!(
                "{name}: line {}",
                line_ends.partition_point(|&end| end < skipped + node.range().start) + 1
            )
        };
        let elements = |tag: &'static str| document.descendants().filter(move |node| node.has_tag_name(tag));

        let fapu =
            elements("fapu").next().ok_or_else(|| Error::invalid("it has no <fapu> element").at(name))?;
        let mut face = Self::new(units(fapu).at(origin(fapu))?);
        for node in elements("fdp") {
            let mut point = FeaturePoint { origin: Some(origin(node)), ..point(node).at(origin(node))? };
            for child in node.children().filter(|child| child.has_tag_name("influence")) {
                point.influences.push(FapInfluence {
                    origin: Some(origin(child)),
                    ..influence(child).at(origin(child))?
                });
            }
            face.points.push(point);
        }
        elements("bind").try_for_each(|node| bind(node, &mut face).at(origin(node)))?;
        Ok(face)
    }
}

fn check_depth(text: &str) -> Result<()> {
    let mut depth = 0;
    for tag in text.split('<').skip(1).filter(|tag| !tag.starts_with(['!', '?'])) {
        depth = (depth
            + if tag.starts_with('/') { -1 } else { isize::from(!tag.trim_end().ends_with("/>")) })
        .max(0);
        ensure!(depth <= MOST_ELEMENTS_OPEN, "elements nest deeper than {MOST_ELEMENTS_OPEN}");
    }
    Ok(())
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Result<&'a str> {
    node.attribute(name)
        .ok_or_else(|| Error::invalid(format_args!("<{}> has no {name}", node.tag_name().name())))
}

fn numeric<T: std::str::FromStr>(node: Node, name: &str) -> Result<T> {
    number(attribute(node, name)?.trim()).at(name)
}

fn units(node: Node) -> Result<FaceUnits> {
    Ok(FaceUnits {
        mouth_nose: numeric(node, "MNS0")?,
        mouth_width: numeric(node, "MW0")?,
        iris_diameter: numeric(node, "IRISD0")?,
        eye_separation: numeric(node, "ES0")?,
        eye_nose: numeric(node, "ENS0")?,
    })
}

fn point(node: Node) -> Result<FeaturePoint> {
    let region = if node.has_attribute("radius") {
        Region::Radius(numeric(node, "radius")?)
    } else {
        let texts =
            node.children().filter(|child| child.has_tag_name("indices")).flat_map(|list| list.children());
        let words =
            texts.filter(Node::is_text).filter_map(|text| text.text()).flat_map(str::split_whitespace);
        Region::Listed(words.map(number).collect::<Result<_>>().at("<indices>")?)
    };
    Ok(FeaturePoint::new(
        node.attribute("name").unwrap_or(""),
        attribute(node, "affects")?,
        numeric(node, "index")?,
        region,
    ))
}

fn influence(node: Node) -> Result<FapInfluence> {
    let fap: u8 = numeric(node, "fap")?;
    ensure!((2..=67).contains(&fap), "fap is {fap}; it counts from 0, and only 2 to 67 move feature points");
    Ok(FapInfluence {
        fap: fap + 1,
        calculator: attribute(node, "type")?.into(),
        weight: numeric(node, "weight")?,
        origin: None,
    })
}

fn bind(node: Node, face: &mut FaceDefinition) -> Result<()> {
    let binding = match node.attribute("item") {
        Some("Head") => &mut face.head,
        Some("LeftEye") => &mut face.eyes[0],
        Some("RightEye") => &mut face.eyes[1],
        _ => return Ok(()),
    };
    match (node.attribute("joint"), &mut *binding) {
        (Some(joint), _) => *binding = FaceBinding::Joint(joint.into()),
        (None, FaceBinding::Meshes(names)) => names.push(attribute(node, "submesh")?.into()),
        (None, _) => *binding = FaceBinding::Meshes(vec![attribute(node, "submesh")?.into()]),
    }
    Ok(())
}

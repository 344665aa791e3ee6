//! Unpacks a file, parses it in its encoding, and adds its scene to the model.

use super::classic::{self, Token, Tokens, unescaped};
use super::scene::{PartNames, add_nodes};
use super::tree::{BYTES_PER_NUMBER, BYTES_PER_STRING, MAX_DEPTH, Node, NodeId, Skipped, Tree, Value};
use crate::error::{At, Error, ErrorKind, Result};
use crate::import::import::Import;
use crate::import::text::{self, Xml};
use crate::model::Model;
use flate2::read::GzDecoder;
use std::borrow::Cow;
use std::io::Read;

pub(in crate::import) const EXTENSIONS: [&str; 7] = ["wrl", "vrml", "wrz", "x3d", "x3dz", "x3dv", "x3dvz"];
const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];
/// While it is unpacked, a text may take this many times its size, since its list grows by doubling.
const UNPACKING_FACTOR: usize = 3;

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    add_scene(bytes, PartNames::FromFile, import)?;
    Ok(import.build())
}

pub(in crate::import) fn add_scene(bytes: &[u8], names: PartNames, import: &mut Import) -> Result<()> {
    let bytes = unpacked(bytes, import).at("gzip")?;
    import.budget.bytes.spend(text::decoded_bytes(&bytes))?;
    let text = text::decode(&bytes);

    let start = text.trim_start();
    if start.starts_with("#VRML V1") {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "line 1: it is VRML 1.0, and only VRML 97 and X3D are read",
        ));
    }
    let tree = if start.starts_with('<') { parse(&text, import)? } else { classic::parse(&text, import)? };
    add_nodes(&tree, names, import)
}

/// The specifications allow gzip, and such files often keep their plain extension.
fn unpacked<'a>(bytes: &'a [u8], import: &mut Import) -> Result<Cow<'a, [u8]>> {
    if !bytes.starts_with(&GZIP_SIGNATURE) {
        return Ok(Cow::Borrowed(bytes));
    }

    let most_bytes = import.budget.bytes.remaining() / UNPACKING_FACTOR;
    let mut unpacked = Vec::new();
    GzDecoder::new(bytes).take(most_bytes as u64 + 1).read_to_end(&mut unpacked).map_err(Error::invalid)?;
    import.budget.bytes.spend_each(unpacked.len(), UNPACKING_FACTOR)?;
    Ok(Cow::Owned(unpacked))
}

type Element<'a> = roxmltree::Node<'a, 'a>;

struct Converter<'a, 'source> {
    xml: &'a Xml<'a>,
    tree: Tree,
    skipped: Skipped,
    import: &'a mut Import<'source>,
}

pub(super) fn parse(text: &str, import: &mut Import) -> Result<Tree> {
    import.budget.bytes.spend(text::parsed_bytes(text))?;
    let xml = Xml::parse(text, MAX_DEPTH)?;
    let scene = xml.elements("Scene").next().ok_or_else(|| Error::invalid("it has no <Scene> element"))?;

    let mut converter = Converter { xml: &xml, tree: Tree::default(), skipped: Skipped::default(), import };
    for unit in xml.elements("unit") {
        let factor = unit.attribute("conversionFactor").and_then(|text| text.trim().parse().ok());
        let outcome =
            converter.tree.set_unit(unit.attribute("category").unwrap_or(""), factor.unwrap_or(f64::NAN));
        outcome.at(format_args!("line {}", xml.line_of(unit)))?;
    }
    for element in scene.children().filter(Element::is_element) {
        let root = converter.convert(element)?;
        converter.tree.roots.extend(root);
    }
    Ok(converter.tree)
}

impl Converter<'_, '_> {
    /// `None` for an element that is left out.
    fn convert(&mut self, element: Element) -> Result<Option<NodeId>> {
        let line = self.xml.line_of(element);
        let tag = element.tag_name().name();
        if matches!(tag, "ROUTE" | "ProtoDeclare" | "ExternProtoDeclare" | "Script") {
            self.skipped.note(tag, line, self.import);
            return Ok(None);
        }
        if let Some(name) = element.attribute("USE") {
            return self.tree.used(name, line, self.import);
        }

        let name = element.attribute("DEF").unwrap_or("").into();
        let mut node = Node { kind: kind_of(element).into(), name, line, ..Node::default() };
        for attribute in element.attributes().filter(|_| tag != "ProtoInstance") {
            let value = node.field_mut(attribute.name(), self.import)?;
            self.read_items(attribute.name(), attribute.value(), value)?;
        }
        for child in element.children().filter(Element::is_element) {
            if child.has_tag_name("fieldValue") {
                self.add_field_value(child, &mut node)?;
            } else {
                let field =
                    child.attribute("containerField").unwrap_or_else(|| default_field(tag, kind_of(child)));
                self.add_child(child, field, &mut node)?;
            }
        }
        self.tree.add(node, self.import).map(Some)
    }

    fn add_child(&mut self, child: Element, field: &str, node: &mut Node) -> Result<()> {
        let id = self.convert(child)?;
        node.field_mut(field, self.import)?.nodes.extend(id);
        Ok(())
    }

    /// A prototype's instance has its fields as elements.
    fn add_field_value(&mut self, element: Element, node: &mut Node) -> Result<()> {
        let field = element.attribute("name").unwrap_or("");
        let value = node.field_mut(field, self.import)?;
        self.read_items(field, element.attribute("value").unwrap_or(""), value)?;
        for child in element.children().filter(Element::is_element) {
            self.add_child(child, field, node)?;
        }
        Ok(())
    }

    /// A single string has no quotes, and exporters leave them off a single URL too.
    fn read_items(&mut self, field: &str, text: &str, value: &mut Value) -> Result<()> {
        let budget = &mut self.import.budget.bytes;
        if matches!(field, "name" | "url") && !text.trim_start().starts_with('"') {
            budget.spend(BYTES_PER_STRING + text.len())?;
            value.strings.push(text.trim().into());
            return Ok(());
        }

        let mut tokens = Tokens::new(text);
        loop {
            match tokens.next() {
                Token::Number(number) => {
                    budget.spend(BYTES_PER_NUMBER)?;
                    value.numbers.push(number);
                }
                Token::Text(text) | Token::Word(text) => {
                    budget.spend(BYTES_PER_STRING + 2 * text.len())?;
                    value.strings.push(unescaped(text));
                }
                Token::Bracket(_) => {}
                Token::End => return Ok(()),
            }
        }
    }
}

/// The type of an element's node. That of a prototype's instance is the prototype's name.
fn kind_of(element: Element<'_>) -> &str {
    match element.tag_name().name() {
        "ProtoInstance" => element.attribute("name").unwrap_or("ProtoInstance"),
        tag => tag,
    }
}

/// The field of its parent that a node fills, unless its `containerField` names another.
fn default_field(parent: &str, kind: &str) -> &'static str {
    match kind {
        "Appearance" => "appearance",
        "Material" | "PhysicalMaterial" | "TwoSidedMaterial" | "UnlitMaterial" => "material",
        "ImageTexture" | "MovieTexture" | "MultiTexture" | "PixelTexture" => "texture",
        "TextureTransform" => "textureTransform",
        "Coordinate" | "CoordinateDouble" => "coord",
        "Normal" => "normal",
        "Color" | "ColorRGBA" => "color",
        "TextureCoordinate" | "MultiTextureCoordinate" => "texCoord",
        "HAnimDisplacer" => "displacers",
        _ if kind.starts_with("Metadata") => "metadata",
        _ if parent == "Shape" => "geometry",
        _ => "children",
    }
}

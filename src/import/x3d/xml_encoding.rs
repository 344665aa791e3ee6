//! X3D's XML encoding: elements are nodes, and attributes are their plain fields.

use super::tokens::{Token, Tokens, unescaped};
use super::tree::{BYTES_PER_NUMBER, BYTES_PER_STRING, MAX_DEPTH, Node, NodeId, Skipped, Tree, Value};
use crate::error::{At, Error, Result};
use crate::import::context::Import;
use crate::import::xml::{self, Xml};

type Element<'a> = roxmltree::Node<'a, 'a>;

struct Converter<'a, 'source> {
    xml: &'a Xml<'a>,
    tree: Tree,
    skipped: Skipped,
    import: &'a mut Import<'source>,
}

pub(super) fn parse(text: &str, import: &mut Import) -> Result<Tree> {
    import.budget.bytes.spend(xml::parsed_bytes(text))?;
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

//! The XML encoding.

use super::tokens::{Token, Tokens, unescaped};
use super::tree::{
    BYTES_PER_NUMBER, BYTES_PER_STRING, MAX_DEPTH, Node, NodeId, Prototype, Skipped, Tree, Value,
};
use crate::error::{At, Error, Result};
use crate::import::import::Import;
use crate::import::xml::{Element, parsed_bytes};

struct Converter<'a, 'source> {
    tree: &'a mut Tree,
    skipped: Skipped,
    import: &'a mut Import<'source>,
}

/// Returns the roots.
pub(super) fn parse(text: &str, tree: &mut Tree, import: &mut Import) -> Result<Vec<NodeId>> {
    import.budget.bytes.spend(parsed_bytes(text))?;
    let document = Element::parse(text, MAX_DEPTH)?;
    let scene =
        document.all_named("Scene").next().ok_or_else(|| Error::invalid("it has no <Scene> element"))?;
    let version = document.all_named("X3D").next().and_then(|root| root.attribute("version"));
    tree.textures_multiply = version.is_some_and(|version| version.starts_with('4'));
    for unit in document.all_named("unit") {
        let factor = unit.attribute("conversionFactor").and_then(|text| text.trim().parse().ok());
        let outcome = tree.set_unit(unit.attribute("category").unwrap_or(""), factor.unwrap_or(f64::NAN));
        outcome.at(format_args!("line {}", unit.line))?;
    }
    Converter { tree, skipped: Skipped::default(), import }.convert_all(scene)
}

impl Converter<'_, '_> {
    fn convert_all(&mut self, parent: &Element) -> Result<Vec<NodeId>> {
        parent.children.iter().filter_map(|child| self.convert(child).transpose()).collect()
    }

    /// `None` for an element that is no node, or is left out.
    fn convert(&mut self, element: &Element) -> Result<Option<NodeId>> {
        let (line, tag) = (element.line, element.tag.as_str());
        match tag {
            "ROUTE" | "Script" => self.skipped.note(tag, line, self.import),
            "ProtoDeclare" | "ExternProtoDeclare" => self.declare(element)?,
            "IMPORT" | "EXPORT" => {}
            _ => match element.attribute("USE") {
                Some(name) => return self.tree.used(name, line, self.import),
                None => return self.add_node(element).map(Some),
            },
        }
        Ok(None)
    }

    fn add_node(&mut self, element: &Element) -> Result<NodeId> {
        let (kind, is_instance) = (kind_of(element), element.tag == "ProtoInstance");
        let name = element.attribute("DEF").unwrap_or("").into();
        let prototype = self.tree.prototype(kind);
        let mut node = Node { kind: kind.into(), name, line: element.line, prototype, ..Node::default() };
        for (field, text) in element.attributes.iter().filter(|_| !is_instance) {
            let value = node.field_mut(field, self.import)?;
            self.read_items(field, text, value)?;
        }
        for child in &element.children {
            match child.tag.as_str() {
                "field" | "fieldValue" => self.add_field(child, &mut node)?,
                "IS" => {
                    let link = |link: &Element| {
                        Some((link.attribute("nodeField")?.into(), link.attribute("protoField")?.into()))
                    };
                    node.links.extend(child.children.iter().filter_map(link));
                }
                _ => {
                    let field = child
                        .attribute("containerField")
                        .unwrap_or_else(|| self.field_for(&element.tag, child));
                    let id = self.convert(child)?;
                    node.field_mut(field, self.import)?.nodes.extend(id);
                }
            }
        }
        self.tree.add(node, self.import)
    }

    /// An instance of a prototype fills the field that the first node of its body would.
    fn field_for(&self, parent: &str, child: &Element) -> &'static str {
        let first = self.tree.prototype(kind_of(child)).and_then(|prototype| prototype.body.first().copied());
        default_field(parent, first.map_or(kind_of(child), |first| &self.tree.node(first).kind))
    }

    fn declare(&mut self, element: &Element) -> Result<()> {
        let kind = element.attribute("name").unwrap_or("").into();
        let mut interface = Node { kind, line: element.line, ..Node::default() };
        self.tree.open_scope();
        let holder = element.children_named("ProtoInterface").next().unwrap_or(element);
        let is_event = |field: &&Element| {
            field.attribute("accessType").is_some_and(|access| access.ends_with("putOnly"))
        };
        for field in holder.children_named("field").filter(|field| !is_event(field)) {
            self.add_field(field, &mut interface)?;
        }
        let body =
            element.children_named("ProtoBody").next().map(|body| self.convert_all(body)).transpose()?;
        let mut urls = Value::default();
        if let Some(text) = element.attribute("url") {
            self.read_items("url", text, &mut urls)?;
        }
        self.tree
            .declare(Prototype { interface, body: body.unwrap_or_default(), urls: urls.strings }, self.import)
    }

    /// A prototype and its instances have their fields as elements.
    fn add_field(&mut self, element: &Element, node: &mut Node) -> Result<()> {
        let field = element.attribute("name").unwrap_or("");
        let nodes = self.convert_all(element)?;
        let value = node.field_mut(field, self.import)?;
        value.nodes.extend(nodes);
        element.attribute("value").map_or(Ok(()), |text| self.read_items(field, text, value))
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
fn kind_of(element: &Element) -> &str {
    match element.tag.as_str() {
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
        "TextureCoordinate" | "MultiTextureCoordinate" | "TextureCoordinateGenerator" => "texCoord",
        "HAnimDisplacer" => "displacers",
        _ if kind.starts_with("Metadata") => "metadata",
        _ if parent == "Shape" => "geometry",
        _ => "children",
    }
}

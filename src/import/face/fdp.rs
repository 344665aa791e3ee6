//! .fdp: XML with a face's units and feature points, and with the meshes that make it a whole head.

use crate::authoring::{FaceBinding, FaceDefinition, FapInfluence, FeaturePoint, Region};
use crate::error::{At, Error, Result, WarningKind, ensure};
use crate::import::budget::BYTES_PER_CHANNEL;
use crate::import::import::Import;
use crate::import::obj;
use crate::import::paths::{folder_of, has_extension};
use crate::import::source::{Source, read_standalone_file};
use crate::import::text::{self, parse_number};
use crate::import::x3d::{self, PartNames};
use crate::import::xml::{self, Element};
use crate::model::{BuildOptions, FaceUnits, Model, ModelBuilder};
use glam::Vec3;
use std::path::Path;
use std::str::FromStr;

/// The deepest that elements may nest.
pub(super) const MAX_DEPTH: usize = 64;
/// The memory of a vertex that a blend shape moves, with what it takes to turn its normal.
const BYTES_PER_MOVED_VERTEX: usize = 256;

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
        let xml = Element::parse(&text, MAX_DEPTH).at(name)?;
        read_definition(&xml, &format!("{name}: "))
    }
}

/// `file` begins every message.
fn read_definition(xml: &Element, file: &str) -> Result<FaceDefinition> {
    let origin_of = |node: &Element| format!("{file}line {}", node.line);
    let Some(fapu) = xml.all_named("fapu").next() else {
        return Err(Error::invalid(format_args!("{file}it has no <fapu> element")));
    };

    let mut face = FaceDefinition::new(read_units(fapu).at(origin_of(fapu))?);
    for node in xml.all_named("fdp") {
        face.points.push(read_point_with_influences(node, &origin_of)?);
    }
    for node in xml.all_named("bind") {
        add_binding(node, &mut face).at(origin_of(node))?;
    }
    Ok(face)
}

fn read_units(node: &Element) -> Result<FaceUnits> {
    Ok(FaceUnits {
        mouth_nose: number_attribute(node, "MNS0")?,
        mouth_width: number_attribute(node, "MW0")?,
        iris_diameter: number_attribute(node, "IRISD0")?,
        eye_separation: number_attribute(node, "ES0")?,
        eye_nose: number_attribute(node, "ENS0")?,
    })
}

/// Reads an `<fdp>` element. The point and its influences keep their lines, for later messages.
fn read_point_with_influences(
    node: &Element,
    origin_of: &dyn Fn(&Element) -> String,
) -> Result<FeaturePoint> {
    let origin = origin_of(node);
    let mut point = read_point(node).at(&origin)?;
    point.origin = Some(origin);

    for child in node.children_named("influence") {
        let origin = origin_of(child);
        let mut influence = read_influence(child).at(&origin)?;
        influence.origin = Some(origin);
        point.influences.push(influence);
    }
    Ok(point)
}

fn read_point(node: &Element) -> Result<FeaturePoint> {
    let region = read_region(node)?;
    let name = node.attribute("name").unwrap_or("");
    let mesh = attribute(node, "affects")?;
    let control_vertex = number_attribute(node, "index")?;
    Ok(FeaturePoint::new(name, mesh, control_vertex, region))
}

/// The vertices that a feature point moves: those within its radius, or else those that it lists.
fn read_region(point: &Element) -> Result<Region> {
    if point.attribute("radius").is_some() {
        return Ok(Region::Radius(number_attribute(point, "radius")?));
    }

    let mut vertices = Vec::new();
    for list in point.children_named("indices") {
        for word in list.text.split_whitespace() {
            vertices.push(parse_number(word).at("<indices>")?);
        }
    }
    Ok(Region::Listed(vertices))
}

fn read_influence(node: &Element) -> Result<FapInfluence> {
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
fn add_binding(node: &Element, face: &mut FaceDefinition) -> Result<()> {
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
fn read_pivot(node: &Element) -> Result<Option<Vec3>> {
    if node.attribute("pivotX").is_none() {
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
pub(super) fn attribute<'a>(node: &'a Element, name: &str) -> Result<&'a str> {
    let tag = &node.tag;
    node.attribute(name).ok_or_else(|| Error::invalid(format_args!("<{tag}> has no {name}")))
}

fn number_attribute<T: FromStr>(node: &Element, name: &str) -> Result<T> {
    let value = attribute(node, name)?;
    parse_number(value.trim()).at(name)
}

/// What Xface's heads call MPEG-4's visemes 1 to 14, the best match first. They have one shape for d, s and t.
const VISEME_ALIASES: [&[&str]; 14] = [
    &["b"],
    &["f"],
    &["th"],
    &["d"],
    &["k"],
    &["ch"],
    &["s", "d"],
    &["n"],
    &["r"],
    &["aah", "bigaah"],
    &["eh"],
    &["i", "ee"],
    &["oh"],
    &["q", "w"],
];

/// What they call expressions 1 to 6.
const EXPRESSION_ALIASES: [&[&str]; 6] = [
    &["joy", "smileopen", "smileclosed"],
    &["sadness", "sad"],
    &["anger"],
    &["fear"],
    &["disgust"],
    &["surprise"],
];

pub(in crate::import) fn read_head(bytes: &[u8], import: &mut Import) -> Result<Model> {
    import.budget.bytes.spend(text::decoded_bytes(bytes))?;
    let text = text::decode(bytes);
    import.budget.bytes.spend(xml::parsed_bytes(&text))?;
    let xml = Element::parse(&text, MAX_DEPTH)?;
    let mut face = read_definition(&xml, "")?;

    let is_rest = |entity: &&Element| alias_of(entity).eq_ignore_ascii_case("rest");
    let Some(rest) = xml.all_named("entity").find(is_rest) else {
        return Err(Error::invalid(
            "it has no <entity> named Rest, and so no mesh; apply it with `Model::with_face`",
        ));
    };
    add_meshes(rest, import).at(format_args!("line {}", rest.line))?;
    let builder = std::mem::take(&mut import.builder);

    let mut copies = Vec::new();
    let mut faults = Vec::new();
    for entity in xml.all_named("entity").filter(|entity| !is_rest(entity)) {
        let alias = alias_of(entity);
        let copy = read_copy(entity, builder.source_vertex_count(), import);
        match copy.at(format_args!("line {}: entity {alias:?}", entity.line)) {
            Ok(copy) => copies.push((alias, copy)),
            Err(fault) => faults.push(fault),
        }
    }

    import.builder = builder;
    for fault in faults {
        import.warn_on_error::<()>(WarningKind::Ignored, Err(fault))?;
    }
    reserve_regions(&face, import)?;
    let aliases: Vec<&str> = copies.iter().map(|&(alias, _)| alias).collect();
    choose_shapes(&mut face.visemes, &VISEME_ALIASES, &aliases);
    choose_shapes(&mut face.expressions, &EXPRESSION_ALIASES, &aliases);
    import.build().with_morphs_from(&copies)?.with_face(&face)
}

fn alias_of(entity: &Element) -> &str {
    entity.attribute("alias").unwrap_or("")
}

fn add_meshes(entity: &Element, import: &mut Import) -> Result<()> {
    for mesh in entity.children_named("mesh") {
        let path = attribute(mesh, "file")?;
        let bytes = import.read_file(path)?;

        import.folder = folder_of(path).into();
        let added = add_mesh_file(&path[import.folder.len()..], &bytes, import);
        import.folder.clear();
        added.at(format_args!("{path:?}"))?;
    }
    Ok(())
}

fn add_mesh_file(name: &str, bytes: &[u8], import: &mut Import) -> Result<()> {
    if has_extension(name, &["obj"]) {
        return obj::add_groups(bytes, import);
    }
    ensure!(has_extension(name, &x3d::EXTENSIONS), "a head's meshes must be VRML, X3D or OBJ files");
    x3d::add_scene(bytes, PartNames::Numbered(name), import)
}

/// An expression or a viseme. Its textures would be those of the head again, and are not read.
fn read_copy(entity: &Element, vertex_count: usize, import: &mut Import) -> Result<Model> {
    import.builder =
        ModelBuilder::with_options(BuildOptions { levels_of_detail: false, ..BuildOptions::default() });
    import.budget.objects.spend(1)?;
    import.budget.bytes.spend(BYTES_PER_CHANNEL)?;

    for mesh in entity.children_named("mesh") {
        let path = attribute(mesh, "file")?;
        let bytes = import.read_file(path)?;

        let source = std::mem::replace(&mut import.source, Source::Nowhere);
        let added = add_mesh_file(path, &bytes, import);
        import.source = source;
        added.at(format_args!("{path:?}"))?;
    }

    let found = import.builder.source_vertex_count();
    ensure!(found == vertex_count, "it has {found} vertices, and the head {vertex_count}");
    import.budget.bytes.spend_each(vertex_count, BYTES_PER_MOVED_VERTEX)?;
    Ok(import.build())
}

/// Counts the blend shapes that the feature points become against the limits.
fn reserve_regions(face: &FaceDefinition, import: &mut Import) -> Result<()> {
    let vertex_count = import.builder.source_vertex_count();
    for point in &face.points {
        let region_size = match &point.region {
            Region::Listed(vertices) => vertices.len(),
            Region::Radius(_) => vertex_count,
        };
        let moved_count = region_size.saturating_mul(point.influences.len().max(1));
        import.budget.bytes.spend_each(moved_count, BYTES_PER_MOVED_VERTEX)?;
    }
    Ok(())
}

/// Gives each of `names` the first of its `candidates` that is among the head's `aliases`, in any letter case.
fn choose_shapes(names: &mut [String], candidates: &[&[&str]], aliases: &[&str]) {
    let find = |candidate: &&str| aliases.iter().find(|alias| alias.eq_ignore_ascii_case(candidate));
    for (name, candidates) in names.iter_mut().zip(candidates) {
        if let Some(&alias) = candidates.iter().find_map(find) {
            *name = alias.into();
        }
    }
}

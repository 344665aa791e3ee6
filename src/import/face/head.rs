//! An .fdp file as a whole head: the meshes at rest, their copies as blend shapes, and the feature points.

use super::fdp::{MAX_DEPTH, attribute, read_definition};
use crate::error::{At, Error, Result, WarningKind, ensure};
use crate::import::budget::BYTES_PER_MORPH;
use crate::import::context::Import;
use crate::import::source::{Source, folder_of, has_extension};
use crate::import::x3d::{self, PartNames};
use crate::import::xml::{self, Xml};
use crate::import::{obj, text};
use crate::model::{BuildOptions, FaceDefinition, Model, ModelBuilder, Region};
use roxmltree::Node;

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

/// The memory of a vertex that a blend shape moves, with what it takes to turn its normal.
const BYTES_PER_MOVED_VERTEX: usize = 256;

pub(in crate::import) fn read_head(bytes: &[u8], import: &mut Import) -> Result<Model> {
    import.budget.bytes.spend(text::decoded_bytes(bytes))?;
    let text = text::decode(bytes);
    import.budget.bytes.spend(xml::parsed_bytes(&text))?;
    let xml = Xml::parse(&text, MAX_DEPTH)?;
    let mut face = read_definition(&xml, "")?;

    let is_rest = |entity: &Node| alias_of(*entity).eq_ignore_ascii_case("rest");
    let Some(rest) = xml.elements("entity").find(is_rest) else {
        return Err(Error::invalid(
            "it has no <entity> named Rest, and so no mesh; apply it with `Model::with_face`",
        ));
    };
    add_meshes(rest, import).at(format_args!("line {}", xml.line_of(rest)))?;
    let builder = std::mem::take(&mut import.builder);

    let mut copies = Vec::new();
    let mut faults = Vec::new();
    for entity in xml.elements("entity").filter(|entity| !is_rest(entity)) {
        let alias = alias_of(entity);
        let copy = read_copy(entity, builder.source_vertex_count(), import);
        match copy.at(format_args!("line {}: entity {alias:?}", xml.line_of(entity))) {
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

fn alias_of<'a>(entity: Node<'a, '_>) -> &'a str {
    entity.attribute("alias").unwrap_or("")
}

fn add_meshes(entity: Node, import: &mut Import) -> Result<()> {
    for mesh in entity.children().filter(|child| child.has_tag_name("mesh")) {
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
fn read_copy(entity: Node, vertex_count: usize, import: &mut Import) -> Result<Model> {
    import.builder =
        ModelBuilder::with_options(BuildOptions { levels_of_detail: false, ..BuildOptions::default() });
    import.budget.objects.spend(1)?;
    import.budget.bytes.spend(BYTES_PER_MORPH)?;

    for mesh in entity.children().filter(|child| child.has_tag_name("mesh")) {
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

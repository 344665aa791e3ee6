//! Reads an FBX file into the model, in metres with +y up: nodes, then meshes, then animation stacks.

use super::meshes::SceneSkin;
use super::reader::{self, Reader, part_name};
use crate::error::{At, Error, ErrorKind, Result};
use crate::import::import::Import;
use crate::import::text::{self, excerpt, line_breaks};
use crate::model::Model;
use foldhash::HashSet;
use std::collections::BTreeSet;
use ufbx::{ElementType, ErrorType, LoadOpts, Node, ProgressCb, ProgressResult, PropFlags, SpaceConversion};

/// The exporter's name is looked for in this many of a file's first bytes.
const HEADER_BYTES: usize = 4096;
/// A fault is placed to within this many bytes, and an error quotes this many characters.
const FAULT_BYTES: u64 = 16;
const QUOTED_CHARS: usize = 40;

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    let scene = ufbx::load_memory(bytes, load_options(bytes, import))
        .map_err(|error| explain(error, bytes, import))?;
    import.budget.bytes.spend(scene.metadata.result_memory_used)?;
    let faults: BTreeSet<&str> =
        scene.metadata.warnings.iter().map(|warning| &*warning.description).collect();
    for fault in faults {
        import.warn_ignored(format_args!("the FBX has a fault that was passed over: {fault}"));
    }
    for (count, what) in [
        (scene.nurbs_surfaces.len() + scene.nurbs_curves.len() + scene.line_curves.len(), "NURBS and curves"),
        (scene.cache_deformers.len(), "geometry caches"),
        (scene.constraints.len(), "constraints"),
    ] {
        if count > 0 {
            import.warn_ignored(format_args!("{count} {what} are left out"));
        }
    }

    let mut reader = Reader::new(&scene, import);
    let nodes = reader.add_joints()?;
    if nodes.is_empty() {
        reader.import.warn_ignored("the FBX holds no nodes");
    }
    let nodes = reader.finest_levels(nodes);
    reader.hide_nodes(&nodes);
    let skin = SceneSkin::new(&nodes, &mut reader)?;
    for node in nodes {
        if let Some(mesh) = &node.mesh {
            reader.add_mesh(node, mesh, &skin).at(format_args!("mesh {:?}", part_name(node)))?;
        }
    }
    reader.add_clips()?;
    Ok(import.build())
}

/// `ufbx` gives no cause for most faults. A second load finds how far it gets.
fn explain(error: ufbx::Error, bytes: &[u8], import: &Import) -> Error {
    if error.type_ != ErrorType::Unknown {
        return reader::error(error);
    }
    let mut reached = 0;
    let mut note = |progress: &ufbx::Progress| {
        reached = (progress.bytes_read as usize).min(bytes.len());
        ProgressResult::Continue
    };
    let options = LoadOpts {
        progress_cb: ProgressCb::Mut(&mut note),
        progress_interval_hint: FAULT_BYTES,
        ..load_options(bytes, import)
    };
    drop(ufbx::load_memory(bytes, options));

    let is_binary = bytes.starts_with(b"Kaydara FBX Binary");
    let cause = if reached as u64 + FAULT_BYTES >= bytes.len() as u64 {
        "it is cut short, or its last object is incomplete".into()
    } else if is_binary {
        format!("the record that ends near byte {reached} is malformed, or lacks data that it needs")
    } else {
        let before = text::decode(&bytes[..reached]);
        let line = excerpt(before.trim_end().lines().next_back().unwrap_or("").trim(), QUOTED_CHARS);
        format!(
            "the record that ends near line {}, at {line:?}, is malformed, or lacks data that it needs",
            line_breaks(&before) + 1
        )
    };
    Error::new(ErrorKind::Invalid, format_args!("damaged FBX: {cause}"))
}

/// Under these options every node is a plain translation, rotation and scale of its parent. `ufbx` adds unnamed
/// nodes where geometric transforms and inherit modes need them.
fn load_options<'a>(bytes: &[u8], import: &Import) -> LoadOpts<'a> {
    // Blender writes metres and scales its top nodes by 100, which converting the transforms undoes.
    let header = &bytes[..bytes.len().min(HEADER_BYTES)];
    let is_from_blender = header.array_windows().any(|word| word == b"Blender");
    let space_conversion =
        if is_from_blender { SpaceConversion::AdjustTransforms } else { SpaceConversion::ModifyGeometry };

    LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        temp_allocator: reader::allocator(&import.budget),
        result_allocator: reader::allocator(&import.budget),
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        handedness_conversion_axis: ufbx::MirrorAxis::Z,
        target_unit_meters: 1.0,
        space_conversion,
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        pivot_handling: ufbx::PivotHandling::AdjustToPivot,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        ..LoadOpts::default()
    }
}

impl<'a> Reader<'a, '_> {
    /// Makes a joint of every node below the root. Returns those nodes, depth first.
    fn add_joints(&mut self) -> Result<Vec<&'a Node>> {
        let children_backwards = |node: &'a Node| node.children.iter().rev().map(|child| &**child);
        let scene = self.scene;
        let mut stack: Vec<&Node> = children_backwards(&scene.root_node).collect();

        let mut nodes = Vec::new();
        while let Some(node) = stack.pop() {
            let parent = node.parent.as_ref().and_then(|parent| self.joint_of(parent));
            let rest = reader::transform(&node.local_transform);
            let joint = self.import.add_joint(&node.element.name, parent, rest)?;
            self.joints.insert(node.element.element_id, joint);
            nodes.push(node);
            stack.extend(children_backwards(node));
        }
        Ok(nodes)
    }

    /// `nodes` without the coarser levels of each LOD group. Engines make one of the meshes `NAME_LOD0`, `NAME_LOD1` and so on, too.
    fn finest_levels(&mut self, mut nodes: Vec<&'a Node>) -> Vec<&'a Node> {
        let finest = HashSet::from_iter(
            nodes.iter().filter_map(|node| named_level(node)).filter(|&(_, level)| level == 0),
        );
        let mut coarser = HashSet::default();
        for node in &nodes {
            let is_named =
                named_level(node).is_some_and(|(name, level)| level > 0 && finest.contains(&(name, 0)));
            if is_named
                || node.parent.as_ref().is_some_and(|parent| coarser.contains(&parent.element.element_id))
            {
                coarser.insert(node.element.element_id);
            }
            if node.all_attribs.iter().any(|attribute| attribute.type_ == ElementType::LodGroup) {
                let levels = node
                    .children
                    .iter()
                    .filter(|child| !child.is_scale_helper && !child.is_geometry_transform_helper);
                coarser.extend(levels.skip(1).map(|level| level.element.element_id));
            }
        }
        let count = nodes
            .extract_if(.., |node| node.mesh.is_some() && coarser.contains(&node.element.element_id))
            .count();
        if count > 0 {
            self.import
                .warn_ignored(format_args!("{count} meshes are coarser levels of detail, and are left out"));
        }
        nodes
    }

    /// Artists hide skeletons to get them out of the way, and mean nothing by that for the meshes below them.
    fn hide_nodes(&mut self, nodes: &[&Node]) {
        let parent_of = |node: &Node| node.parent.as_ref().map(|parent| parent.element.element_id);
        let inherits = |node: &Node| {
            node.element.props.find_prop("Visibility Inheritance").is_none_or(|prop| prop.value_int != 0)
        };
        // Where a file only animates the visibility, `ufbx` makes up the property. That has a value only before version 6.
        let version = self.scene.metadata.version;
        let is_visible = |node: &Node| match node.element.props.find_prop("Visibility") {
            Some(made_up) if made_up.flags.has_any(PropFlags::SYNTHETIC) => {
                version >= 6000 || made_up.value_vec4.x != 0.0
            }
            _ => node.visible,
        };
        // A joint hides all below it, so one that carries a mesh which must show leaves the hiding to its other children.
        let (mut shows_mesh, mut must_show) = (HashSet::default(), HashSet::default());
        for node in nodes.iter().rev() {
            let id = node.element.element_id;
            if node.mesh.is_some() || shows_mesh.contains(&id) {
                shows_mesh.extend(parent_of(node).into_iter().chain([id]));
                must_show.extend(
                    parent_of(node)
                        .filter(|_| must_show.contains(&id) || (is_visible(node) && !inherits(node))),
                );
            }
        }

        let mut passes_hiding_on = HashSet::default();
        for node in nodes.iter().filter(|node| shows_mesh.contains(&node.element.element_id)) {
            let id = node.element.element_id;
            let is_of_skeleton =
                node.bone.is_some() || node.children.iter().any(|child| child.bone.is_some());
            let Some(joint) = self.joint_of(node).filter(|_| node.mesh.is_some() || !is_of_skeleton) else {
                continue;
            };
            let is_hidden = !is_visible(node)
                || (inherits(node)
                    && parent_of(node).is_some_and(|parent| passes_hiding_on.contains(&parent)));
            if is_hidden && node.mesh.is_none() && must_show.contains(&id) {
                passes_hiding_on.insert(id);
                continue;
            }
            self.hideable.insert(id, (joint, !is_hidden));
            if is_hidden {
                self.import.builder.hide_at_rest(joint);
            }
        }
    }
}

/// The name and the level of a node such as `hat_LOD1`.
fn named_level(node: &Node) -> Option<(&str, u8)> {
    let (name, tag) = node.element.name.rsplit_once('_')?;
    let (_, level) = tag.split_at_checked(3).filter(|(word, _)| word.eq_ignore_ascii_case("lod"))?;
    Some((name, level.parse().ok()?))
}

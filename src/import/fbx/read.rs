//! Reads an FBX file into the model, in metres with +y up: nodes, then meshes, then animation stacks.

use super::convert;
use super::reader::Reader;
use super::skins::SceneSkin;
use crate::error::{At, Result};
use crate::import::context::Import;
use crate::model::Model;
use std::collections::BTreeSet;
use ufbx::{LoadOpts, Node, SpaceConversion};

/// The exporter's name is looked for in this many of a file's first bytes.
const HEADER_BYTES: usize = 4096;

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    let scene = ufbx::load_memory(bytes, load_options(bytes, import)).map_err(convert::error)?;
    import.budget.bytes.spend(scene.metadata.result_memory_used)?;
    let faults: BTreeSet<&str> =
        scene.metadata.warnings.iter().map(|warning| &*warning.description).collect();
    for fault in faults {
        import.warn_ignored(format_args!("the FBX has a fault that was passed over: {fault}"));
    }
    if !scene.nurbs_surfaces.is_empty() || !scene.cache_deformers.is_empty() {
        import.warn_ignored("NURBS surfaces and geometry caches are left out");
    }

    let mut reader = Reader::new(&scene, import);
    let nodes = reader.add_joints()?;
    if nodes.is_empty() {
        reader.import.warn_ignored("the FBX holds no nodes");
    }
    let skin = SceneSkin::new(&nodes, &mut reader)?;
    for node in nodes {
        if let Some(mesh) = &node.mesh {
            reader.add_mesh(node, mesh, &skin).at(format_args!("mesh {:?}", part_name(node)))?;
        }
    }
    reader.add_clips()?;
    Ok(import.build())
}

/// Under these options every node is a plain translation, rotation and scale of its parent. `ufbx` adds unnamed
/// nodes where geometric transforms and inherit modes need them.
fn load_options(bytes: &[u8], import: &Import) -> LoadOpts<'static> {
    // Blender writes metres and scales its top nodes by 100, which converting the transforms undoes.
    let header = &bytes[..bytes.len().min(HEADER_BYTES)];
    let is_from_blender = header.array_windows().any(|word| word == b"Blender");
    let space_conversion =
        if is_from_blender { SpaceConversion::AdjustTransforms } else { SpaceConversion::ModifyGeometry };

    LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        temp_allocator: convert::allocator(&import.budget),
        result_allocator: convert::allocator(&import.budget),
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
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
            let rest = convert::transform(&node.local_transform);
            let joint = self.import.add_joint(&node.element.name, parent, rest)?;
            self.joints.insert(node.element.element_id, joint);
            nodes.push(node);
            stack.extend(children_backwards(node));
        }
        Ok(nodes)
    }
}

/// The name of the node that the file gave a mesh, above any that `ufbx` added.
pub(super) fn part_name(mut node: &Node) -> &str {
    while let Some(parent) = &node.parent
        && (node.is_geometry_transform_helper || node.is_scale_helper)
    {
        node = parent;
    }
    &node.element.name
}

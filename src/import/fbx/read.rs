//! Reads an FBX file into the model, in metres with +y up: nodes, then meshes, then animation stacks.

use super::meshes::SceneSkin;
use super::reader::{self, Reader, part_name};
use crate::anim::{Channel, ClipBuilder, Interpolation, Target, Track};
use crate::error::{At, Result};
use crate::import::budget::{BYTES_PER_TRACK, BYTES_PER_TRACK_VALUE};
use crate::import::import::Import;
use crate::model::Model;
use glam::Vec4;
use std::collections::BTreeSet;
use ufbx::{AnimStack, BakeOpts, BakedAnim, BakedVec3, LoadOpts, Node, SpaceConversion};

/// The exporter's name is looked for in this many of a file's first bytes.
const HEADER_BYTES: usize = 4096;
/// Curves are sampled at least this often in a second.
const LEAST_SAMPLE_RATE: f64 = 48.0;
/// A blend channel's weight, in hundredths.
const WEIGHT_PROPERTY: &str = "DeformPercent";

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    let scene = ufbx::load_memory(bytes, load_options(bytes, import)).map_err(reader::error)?;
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
        temp_allocator: reader::allocator(&import.budget),
        result_allocator: reader::allocator(&import.budget),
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
            let rest = reader::transform(&node.local_transform);
            let joint = self.import.add_joint(&node.element.name, parent, rest)?;
            self.joints.insert(node.element.element_id, joint);
            nodes.push(node);
            stack.extend(children_backwards(node));
        }
        Ok(nodes)
    }
}

impl Reader<'_, '_> {
    pub fn add_clips(&mut self) -> Result<()> {
        // Mixamo's files have an empty stack beside the one that moves, and that one should be the first clip.
        let mut stacks: Vec<&AnimStack> = self.scene.anim_stacks.iter().map(|stack| &**stack).collect();
        stacks.sort_by_key(|stack| stack.layers.iter().all(|layer| layer.anim_props.is_empty()));

        for stack in stacks {
            let name = &*stack.element.name;
            self.add_clip(stack).at(format_args!("animation stack {name:?}"))?;
        }
        Ok(())
    }

    fn add_clip(&mut self, stack: &AnimStack) -> Result<()> {
        let baked = ufbx::bake_anim(self.scene, &stack.anim, self.bake_options()).map_err(reader::error)?;
        let mut working_bytes = baked.metadata.result_memory_used;
        self.import.budget.objects.spend(1)?;

        let mut clip = ClipBuilder::new();
        for track in self.tracks_of(&baked) {
            working_bytes += track.times.len() * BYTES_PER_TRACK_VALUE;
            self.import.budget.objects.spend(1)?;
            self.import.budget.bytes.spend(BYTES_PER_TRACK)?;
            self.import.budget.bytes.check(working_bytes)?;
            if track.validate().is_ok() {
                clip.tracks.push(track);
            } else {
                let name = &*stack.element.name;
                self.import
                    .warn_ignored(format_args!("animation stack {name:?}: a damaged curve is left out"));
            }
        }

        // Curves often run on past the range that the artist set.
        let duration = baked.playback_duration as f32;
        if duration > 0.0 && duration.is_finite() {
            clip.trim(0.0..duration)?;
        }
        self.import.add_clip(&stack.element.name, clip, working_bytes)
    }

    fn bake_options(&self) -> BakeOpts {
        // At a multiple of the frame rate, every frame that the artist saw is exact.
        let frame_rate = self.scene.settings.frames_per_second;
        let frame_rate = if (1.0..=1000.0).contains(&frame_rate) { frame_rate } else { LEAST_SAMPLE_RATE };
        BakeOpts {
            temp_allocator: reader::allocator(&self.import.budget),
            result_allocator: reader::allocator(&self.import.budget),
            resample_rate: frame_rate * (LEAST_SAMPLE_RATE / frame_rate).ceil(),
            ..BakeOpts::default()
        }
    }

    /// Times count from the stack's beginning. `trim_start_time` would do that too, but under it `ufbx` reads the scale
    /// of a compensating parent at the wrong times.
    fn tracks_of(&self, baked: &BakedAnim) -> Vec<Track> {
        let start = baked.playback_time_begin;
        let vector_key = |key: &BakedVec3| (key.time - start, reader::vec3(key.value).extend(0.0));
        let mut tracks = Vec::new();
        for node in &baked.nodes {
            let Some(&joint) = self.joints.get(&node.element_id) else { continue };
            let rotations =
                node.rotation_keys.iter().map(|key| (key.time - start, reader::quat(key.value).into()));
            tracks.push(track(Target::Translation(joint), node.translation_keys.iter().map(vector_key)));
            tracks.push(track(Target::Rotation(joint), rotations));
            tracks.push(track(Target::Scale(joint), node.scale_keys.iter().map(vector_key)));
        }
        for element in &baked.elements {
            let Some(channel) = self.channels.get(&element.element_id) else { continue };
            for property in element.props.iter().filter(|property| property.name == WEIGHT_PROPERTY) {
                let weights = property
                    .keys
                    .iter()
                    .map(|key| (key.time - start, Vec4::X * (key.value.x / 100.0) as f32));
                tracks.push(track(Target::Channel(Channel::Shape(channel.main)), weights));
            }
        }
        tracks.retain(|track| !track.times.is_empty());
        tracks
    }
}

fn track(target: Target<Channel>, keys: impl Iterator<Item = (f64, Vec4)>) -> Track {
    let (times, values) = keys.map(|(time, value)| (time as f32, value)).unzip();
    Track { target, interpolation: Interpolation::Linear, times, values }
}

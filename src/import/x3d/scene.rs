//! Walks the tree of nodes. Transforms are applied to the vertices, and only H-Anim's joints become joints.

use super::appearance::{Appearances, Usage};
use super::faces::Connectivity;
use super::geometry::{Geometry, Wanted};
use super::tree::{BYTES_PER_NUMBER, MAX_DEPTH, Node, NodeId, Skipped, Tree};
use crate::anim::Transform;
use crate::error::{At, Error, Result, ensure};
use crate::handle::JointId;
use crate::import::import::Import;
use crate::mesh::{Influences, Surface};
use crate::model::{Binding, PolygonStyle, SkinId};
use foldhash::HashMap;
use glam::{Affine3A, Mat4, Vec3};

/// The memory of a part beside its name and its vertices.
const BYTES_PER_PART: usize = 512;
/// The memory of one weight while it is normalised and split among vertices.
const BYTES_PER_INFLUENCE: usize = 64;
/// This many shapes get all the points of a Coordinate node that they share, so that the file's indices hold for them.
/// Later ones get those that they use, which keeps the load linear.
const MOST_WHOLE_COPIES: usize = 16;

/// Nodes that have no part in a model, and are passed over in silence.
const SCENERY: [&str; 12] = [
    "Background",
    "DirectionalLight",
    "EnvironmentLight",
    "Fog",
    "NavigationInfo",
    "OrthoViewpoint",
    "PointLight",
    "SpotLight",
    "TextureBackground",
    "Viewpoint",
    "ViewpointGroup",
    "WorldInfo",
];

/// What a node inherits from those above it.
#[derive(Clone, Copy)]
struct Context<'a> {
    to_model: Affine3A,
    name: &'a str,
    joint: Option<PlacedJoint>,
    depth: usize,
}

/// A joint of the model. At rest it has the model's axes.
#[derive(Clone, Copy)]
struct PlacedJoint {
    id: JointId,
    position: Vec3,
}

/// An H-Anim joint, with what it takes to bind a skin to it.
struct SkinJoint<'a> {
    node: &'a Node,
    placed: PlacedJoint,
    to_model: Affine3A,
}

/// The skin of an H-Anim body.
struct Skin {
    /// The Coordinate node whose points it moves.
    points: NodeId,
    id: SkinId,
    influences: Influences,
}

struct Walker<'a, 'source> {
    tree: &'a Tree,
    import: &'a mut Import<'source>,
    shapes: Shapes<'a>,
    skipped: Skipped,
    /// The joints of the bodies that are being walked.
    skin_joints: Vec<SkinJoint<'a>>,
    skin: Option<Skin>,
}

pub(super) fn add_nodes(tree: &Tree, names: PartNames, import: &mut Import) -> Result<()> {
    let mut walker = Walker {
        tree,
        import,
        shapes: Shapes::new(names),
        skipped: Skipped::default(),
        skin_joints: Vec::new(),
        skin: None,
    };
    let to_model = Affine3A::from_scale(Vec3::splat(tree.metres_per_length.unwrap_or(1.0)));
    walker.visit_all(&tree.roots, Context { to_model, name: "", joint: None, depth: 0 })
}

impl<'a> Walker<'a, '_> {
    fn visit_all(&mut self, nodes: &[NodeId], context: Context<'a>) -> Result<()> {
        for &id in nodes {
            self.visit(self.tree.node(id), context)?;
        }
        Ok(())
    }

    /// H-Anim for VRML 97 has its nodes as prototypes, with the names that lack `HAnim`.
    fn visit(&mut self, node: &'a Node, mut context: Context<'a>) -> Result<()> {
        self.import.budget.objects.spend(1).map_err(|error| error.at(node.location()))?;
        ensure!(context.depth < MAX_DEPTH, "{}: nodes nest deeper than {MAX_DEPTH}", node.location());
        context.depth += 1;
        let name = node.strings("name").first().unwrap_or(&node.name);
        if !name.is_empty() {
            context.name = name;
        }

        let children = node.nodes("children");
        match node.kind.trim_start_matches("HAnim") {
            "Shape" => self.add_shape(node, context),
            // X3D 4 allows a skin's geometry with no Shape around it.
            _ if self.skin.is_some() && Connectivity::of(node).is_some() => self.add_shape(node, context),
            "Transform" | "Site" | "CADPart" => self.visit_all(children, context.under(node)?),
            "Group" | "StaticGroup" | "Anchor" | "Billboard" | "Collision" | "CADAssembly" | "CADLayer"
            | "Segment" => {
                self.note_displacers(node);
                self.visit_all(children, context)
            }
            "CADFace" => self.visit_all(first_present(node, ["shape", "children"]), context),
            "LOD" => {
                self.visit_all(first_present(node, ["level", "children"]).get(..1).unwrap_or(&[]), context)
            }
            "Switch" => {
                let choice = node.float("whichChoice", -1.0).at(node.location())?;
                let chosen = first_present(node, ["choice", "children"])
                    .get(choice as usize)
                    .filter(|_| choice >= 0.0);
                self.visit_all(chosen.copied().as_slice(), context)
            }
            "Joint" => self.add_joint(node, name, context.under(node)?),
            "Humanoid" => self.add_body(node, context.under(node)?),
            kind if SCENERY.contains(&kind) || kind.starts_with("Metadata") || kind == "Script" => Ok(()),
            _ => {
                self.skipped.note(&node.kind, node.line, self.import);
                Ok(())
            }
        }
    }

    fn note_displacers(&mut self, node: &Node) {
        if let Some(displacer) = self.tree.child(node, "displacers") {
            self.skipped.note(&displacer.kind, displacer.line, self.import);
        }
    }

    fn add_shape(&mut self, shape: &Node, context: Context) -> Result<()> {
        let points = geometry_of(self.tree, shape).and_then(|geometry| geometry.nodes("coord").first());
        let mut placement = Placement {
            name: context.name,
            transform: context.to_model,
            binding: Binding::Static,
            influences: None,
        };

        if let Some(skin) = self.skin.as_ref().filter(|skin| Some(&skin.points) == points) {
            placement.transform = Affine3A::IDENTITY;
            placement.binding = Binding::Skin(skin.id);
            placement.influences = Some(&skin.influences);
        } else if let Some(joint) = context.joint {
            placement.transform = Affine3A::from_translation(-joint.position) * context.to_model;
            placement.binding = Binding::Joint(joint.id);
        }
        self.shapes.add(self.tree, shape, &placement, self.import)
    }

    /// Adds a joint at the centre of an H-Anim node.
    fn place_joint(&mut self, node: &'a Node, name: &str, context: Context) -> Result<PlacedJoint> {
        let position = context.to_model.transform_point3(node.vec3("center", Vec3::ZERO)?);
        let offset = position - context.joint.map_or(Vec3::ZERO, |parent| parent.position);
        let parent = context.joint.map(|parent| parent.id);
        let id = self.import.add_joint(name, parent, Transform::from_translation(offset))?;

        let placed = PlacedJoint { id, position };
        self.skin_joints.push(SkinJoint { node, placed, to_model: context.to_model });
        Ok(placed)
    }

    fn add_joint(&mut self, node: &'a Node, name: &str, mut context: Context<'a>) -> Result<()> {
        self.note_displacers(node);
        context.joint = Some(self.place_joint(node, name, context).at(node.location())?);
        self.visit_all(node.nodes("children"), context)
    }

    /// The body itself is the first joint of its skin, and keeps the points that have no weights.
    fn add_body(&mut self, node: &'a Node, mut context: Context<'a>) -> Result<()> {
        let first_joint = self.skin_joints.len();
        context.joint = Some(self.place_joint(node, context.name, context).at(node.location())?);
        self.visit_all(first_present(node, ["skeleton", "humanoidBody", "children"]), context)?;

        let joints = self.skin_joints.split_off(first_joint);
        let skin = match node.nodes("skinCoord").first() {
            Some(&points) => Some(self.add_skin(points, &joints)?),
            None => None,
        };
        let outer_skin = std::mem::replace(&mut self.skin, skin);
        self.visit_all(node.nodes("skin"), context)?;
        self.skin = outer_skin;
        Ok(())
    }

    fn add_skin(&mut self, points: NodeId, joints: &[SkinJoint]) -> Result<Skin> {
        let coordinates = self.tree.node(points);
        let point_count = coordinates.numbers("point").at(coordinates.location())?.len() / 3;
        self.import.budget.bytes.spend_each(point_count, 4 * BYTES_PER_NUMBER)?;

        let mut weights = vec![Vec::new(); point_count];
        let mut inverse_binds = Vec::new();
        for (joint, index) in joints.iter().zip(0..) {
            self.collect_weights(joint.node, index, &mut weights).at(joint.node.location())?;
            let inverse_bind = Affine3A::from_translation(-joint.placed.position) * joint.to_model;
            inverse_binds.push((joint.placed.id, Mat4::from(inverse_bind)));
        }
        for unweighted in weights.iter_mut().filter(|weights| weights.is_empty()) {
            unweighted.push((0, 1.0));
        }

        let id = self.import.builder.add_skin_with_inverse_binds(&inverse_binds).at(coordinates.location())?;
        Ok(Skin { points, id, influences: weights.into_iter().collect() })
    }

    /// Adds the weights of the skin's joint `index` to the lists of its points.
    fn collect_weights(&mut self, joint: &Node, index: u32, weights: &mut [Vec<(u32, f32)>]) -> Result<()> {
        let points = joint.numbers("skinCoordIndex")?;
        self.import.budget.bytes.spend_each(points.len(), 2 * BYTES_PER_NUMBER)?;

        let point_count = weights.len();
        for (&point, &weight) in
            points.iter().zip(joint.numbers("skinCoordWeight")?).filter(|&(&point, _)| point >= 0.0)
        {
            let Some(of_point) = weights.get_mut(point as usize) else {
                return Err(Error::invalid(format_args!(
                    "it moves point {point}, but there are {point_count}"
                )));
            };
            of_point.push((index, weight as f32));
        }
        Ok(())
    }
}

impl Context<'_> {
    /// The context of the children of a node that transforms them.
    fn under(self, node: &Node) -> Result<Self> {
        let transform = transform_of(node).map_err(|error| error.at(node.location()))?;
        Ok(Self { to_model: self.to_model * transform, ..self })
    }
}

/// The nodes of the first of `fields` that has any. VRML 97 and X3D name some fields differently.
fn first_present<'a, const N: usize>(node: &'a Node, fields: [&str; N]) -> &'a [NodeId] {
    fields.into_iter().map(|field| node.nodes(field)).find(|nodes| !nodes.is_empty()).unwrap_or_default()
}

/// It scales along turned axes and then rotates, both about its centre, and then translates.
fn transform_of(node: &Node) -> Result<Affine3A> {
    let center = node.vec3("center", Vec3::ZERO)?;
    let scale_axes = node.rotation("scaleOrientation")?;
    let to_scale_axes = Affine3A::from_quat(scale_axes.inverse()) * Affine3A::from_translation(-center);
    let from_scale_axes = Affine3A::from_scale_rotation_translation(
        node.vec3("scale", Vec3::ONE)?,
        node.rotation("rotation")? * scale_axes,
        node.vec3("translation", Vec3::ZERO)? + center,
    );
    Ok(from_scale_axes * to_scale_axes)
}

/// What the parts are called.
#[derive(Clone, Copy)]
pub(in crate::import) enum PartNames<'a> {
    /// By the nearest `DEF` at or above each shape.
    FromFile,
    /// `FILE_0`, `FILE_1` and so on for this file name, as Xface calls them.
    Numbered(&'a str),
}

/// Where a shape goes in the model.
pub(super) struct Placement<'a> {
    pub name: &'a str,
    /// From the shape's space to that of its binding.
    pub transform: Affine3A,
    pub binding: Binding,
    /// For each of a skin's points, its weights.
    pub influences: Option<&'a Influences>,
}

pub(super) struct Shapes<'a> {
    names: PartNames<'a>,
    appearances: Appearances,
    skipped: Skipped,
    count: usize,
    /// By Coordinate node.
    uses_of_points: HashMap<NodeId, usize>,
}

impl<'a> Shapes<'a> {
    pub fn new(names: PartNames<'a>) -> Self {
        Self {
            names,
            appearances: Appearances::default(),
            skipped: Skipped::default(),
            count: 0,
            uses_of_points: HashMap::default(),
        }
    }

    pub fn add(
        &mut self,
        tree: &Tree,
        shape: &Node,
        placement: &Placement,
        import: &mut Import,
    ) -> Result<()> {
        let Some(node) = geometry_of(tree, shape) else { return Ok(()) };
        let appearance = shape.nodes("appearance").first().copied();
        let is_textured = self.appearances.is_textured(tree, appearance, import)?;
        let kept_points = self.kept_points(tree, node, import).at(node.location())?;
        let wanted =
            Wanted { transform: &placement.transform, is_textured, kept_points: kept_points.as_deref() };
        let geometry = Geometry::read(tree, node, wanted, import).at(node.location())?;
        let Some(geometry) = geometry else {
            self.skipped.note(&node.kind, node.line, import);
            return Ok(());
        };

        let usage = Usage {
            is_double_sided: !node.is_on("solid").at(node.location())?,
            has_colors: geometry.has_colors(),
            is_lines_or_points: matches!(geometry, Geometry::LinesOrPoints(_)),
        };
        let material = self.appearances.material_id(tree, appearance, usage, import)?;
        let name = match self.names {
            PartNames::FromFile => placement.name.into(),
            PartNames::Numbered(file) => format!("{file}_{}", self.count),
        };
        self.count += 1;

        let Import { builder, budget, .. } = import;
        budget.bytes.spend(BYTES_PER_PART + name.len())?;
        let influences = match (placement.influences, &kept_points) {
            (Some(all), Some(kept)) => all.gather(kept),
            (all, _) => all.cloned().unwrap_or_default(),
        };
        budget
            .bytes
            .spend_each(influences.lists.items.len() + influences.lists.len(), BYTES_PER_INFLUENCE)?;
        let part = builder.add_part(&name);

        let added = match geometry {
            Geometry::Polygons(mut mesh) => {
                mesh.influences = influences;
                let styles = vec![PolygonStyle::from(material); mesh.faces.len()];
                builder.add_polygons_within(part, placement.binding, &styles, mesh, &mut budget.bytes)
            }
            Geometry::LinesOrPoints(mut mesh) => {
                mesh.influences = influences;
                let surface =
                    Surface { material, topology: mesh.topology, indices: std::mem::take(&mut mesh.indices) };
                builder.add_surfaces(part, &[placement.binding], mesh, &[surface], &mut budget.bytes)
            }
        };
        added.at(node.location())
    }

    /// The sorted points that a geometry node's mesh keeps; `None` for all of them.
    fn kept_points(&mut self, tree: &Tree, node: &Node, import: &mut Import) -> Result<Option<Vec<u32>>> {
        let Some(&points) = node.nodes("coord").first() else { return Ok(None) };
        let use_count = self.uses_of_points.entry(points).or_default();
        *use_count += 1;
        let index_field = Connectivity::of(node).and_then(|connectivity| connectivity.index_field);
        let Some(field) = index_field.filter(|_| *use_count > MOST_WHOLE_COPIES) else { return Ok(None) };

        let indices = node.numbers(field)?;
        import.budget.bytes.check(size_of_val(indices))?;
        let valid = 0.0..(tree.node(points).numbers("point")?.len() / 3) as f64;
        let mut kept: Vec<u32> =
            indices.iter().filter(|index| valid.contains(index)).map(|&index| index as u32).collect();
        kept.sort_unstable();
        kept.dedup();
        Ok(Some(kept))
    }
}

/// The geometry of a Shape, or a node that is geometry itself.
fn geometry_of<'a>(tree: &'a Tree, shape: &'a Node) -> Option<&'a Node> {
    if shape.kind == "Shape" { tree.child(shape, "geometry") } else { Some(shape) }
}

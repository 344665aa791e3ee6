//! Walks the tree of nodes. Transforms are applied to the vertices, and only H-Anim's joints become joints.

use super::faces::Connectivity;
use super::parse::{parse_into, read_linked};
use super::prototypes;
use super::shapes::{PartNames, Placement, Shapes, geometry_of};
use super::tree::{BYTES_PER_NUMBER, MAX_DEPTH, Node, NodeId, STEPS_PER_URL, Skipped, Tree};
use crate::anim::Transform;
use crate::error::{At, Error, Result, WarningKind, ensure};
use crate::handle::JointId;
use crate::import::import::Import;
use crate::import::paths::{folder_of, without_dots};
use crate::mesh::Influences;
use crate::model::{Binding, SkinId};
use foldhash::HashMap;
use glam::{Affine3A, Mat4, Vec3};
use percent_encoding::percent_decode_str;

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
    is_hidden: bool,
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

/// The files that `Inline` nodes have named, by their paths from the model. One is `None` if it cannot be read, and while it is walked.
type Inlined = HashMap<String, Option<(File, Shapes<'static>)>>;

struct Walker<'a, 'names, 'source> {
    tree: &'a Tree,
    import: &'a mut Import<'source>,
    shapes: &'a mut Shapes<'names>,
    inlined: &'a mut Inlined,
    skipped: &'a mut Skipped,
    /// The joints of the bodies that are being walked.
    skin_joints: Vec<SkinJoint<'a>>,
    skin: Option<Skin>,
}

pub(super) fn add_nodes(file: &File, names: PartNames, import: &mut Import) -> Result<()> {
    let (shapes, inlined, skipped) =
        (&mut Shapes::new(names), &mut Inlined::default(), &mut Skipped::default());
    let mut walker =
        Walker { tree: &file.tree, import, shapes, inlined, skipped, skin_joints: Vec::new(), skin: None };
    let to_model = Affine3A::from_scale(Vec3::splat(file.tree.metres_per_length.unwrap_or(1.0)));
    walker.visit_all(&file.roots, Context { to_model, name: "", joint: None, depth: 0, is_hidden: false })
}

impl<'a> Walker<'a, '_, '_> {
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

        context.is_hidden |= ["visible", "render"].iter().any(|field| matches!(node.is_on(field), Ok(false)));

        let children = node.nodes("children");
        match node.kind.strip_prefix("HAnim").unwrap_or(&node.kind) {
            "Shape" => self.add_shape(node, context),
            // X3D 4 allows a skin's geometry with no Shape around it.
            _ if self.skin.is_some() && Connectivity::of(node).is_some() => self.add_shape(node, context),
            "Transform" | "Site" | "CADPart" => self.visit_all(children, context.under(node)?),
            "Group" | "StaticGroup" | "Anchor" | "Collision" | "CADAssembly" | "CADLayer" | "Segment" => {
                self.note_displacers(node);
                self.visit_all(children, context)
            }
            "Billboard" => {
                self.skipped.note("Billboard's turn to the camera", node.line, self.import);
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
            "Inline" => self.add_inline(node, context),
            "Joint" => self.add_joint(node, name, context.under(node)?),
            "Humanoid" => self.add_body(node, context.under(node)?),
            kind if SCENERY.contains(&kind) || kind.starts_with("Metadata") || kind == "Script" => Ok(()),
            _ => {
                self.skipped.note(&node.kind, node.line, self.import);
                Ok(())
            }
        }
    }

    /// Walks the first of an Inline's files that can be read.
    fn add_inline(&mut self, node: &Node, context: Context) -> Result<()> {
        let is_wanted = !context.is_hidden && node.is_on("load").at(node.location())?;
        for url in node.strings("url").iter().filter(|_| is_wanted) {
            let key = without_dots(&format!("{}{url}", self.import.folder));
            self.import.budget.bytes.spend(key.len())?;
            self.import
                .budget
                .work
                .spend(2 * STEPS_PER_URL + 10 * (url.len() + self.import.folder.len()) as u64)?;
            let (known, is_new) =
                self.inlined.insert(key.clone(), None).map_or((None, true), |known| (known, false));
            let folder = self.import.folder.clone();
            let parsed = if is_new { self.read_inline(url).at(node.location()).map(Some) } else { Ok(known) };
            let Some((file, mut shapes)) = self.import.warn_on_error(WarningKind::Ignored, parsed)?.flatten()
            else {
                self.import.folder = folder;
                continue;
            };

            self.import.folder =
                format!("{folder}{}", percent_decode_str(folder_of(url)).decode_utf8_lossy());
            let walked = self.walk_inline(&file, &mut shapes, context);
            self.import.folder = folder;
            self.inlined.insert(key, Some((file, shapes)));
            return walked.at(format_args!("{}: {url:?}", node.location()));
        }
        if is_wanted {
            self.skipped.note("Inline that cannot be read or holds itself", node.line, self.import);
        }
        Ok(())
    }

    /// Leaves the file's folder as the current one.
    fn read_inline(&mut self, url: &str) -> Result<(File, Shapes<'static>)> {
        let (path, bytes) = read_linked(url, self.import)?;
        self.import.folder += folder_of(&path);
        Ok((File::parse(&bytes, self.import).at(format_args!("{path:?}"))?, Shapes::new(PartNames::FromFile)))
    }

    fn walk_inline(&mut self, file: &File, shapes: &mut Shapes, context: Context) -> Result<()> {
        let [own, outer] = [&file.tree, self.tree].map(|tree| tree.metres_per_length.unwrap_or(1.0));
        let to_model = context.to_model * Affine3A::from_scale(Vec3::splat(own / outer));
        std::mem::swap(shapes.textures(), self.shapes.textures());
        let Self { import, inlined, skipped, .. } = self;
        let mut walker = Walker {
            tree: &file.tree,
            import,
            shapes,
            inlined,
            skipped,
            skin_joints: Vec::new(),
            skin: None,
        };
        let walked = walker.visit_all(&file.roots, Context { to_model, ..context });
        std::mem::swap(shapes.textures(), self.shapes.textures());
        walked
    }

    fn note_displacers(&mut self, node: &Node) {
        if let Some(displacer) = self.tree.child(node, "displacers") {
            self.skipped.note(&displacer.kind, displacer.line, self.import);
        }
    }

    fn add_shape(&mut self, shape: &Node, context: Context) -> Result<()> {
        if context.is_hidden {
            return Ok(());
        }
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

/// The nodes of one file, with its prototypes expanded.
pub(super) struct File {
    pub tree: Tree,
    pub roots: Vec<NodeId>,
}

impl File {
    pub fn parse(bytes: &[u8], import: &mut Import) -> Result<Self> {
        let mut tree = Tree::default();
        let roots = parse_into(bytes, &mut tree, import)?;
        let roots = prototypes::expand(&roots, &mut tree, import)?;
        tree.convert_angles();
        Ok(Self { tree, roots })
    }
}

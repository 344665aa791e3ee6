//! The nodes of a file, whatever its encoding, and typed access to their fields.

use crate::error::{Error, Result, ensure};
use crate::import::import::Import;
use crate::import::paths::is_absolute;
use crate::import::text::excerpt;
use foldhash::{HashMap, HashSet};
use glam::{Quat, Vec2, Vec3};
use std::rc::Rc;

/// The deepest that nodes may nest, counting through `USE`.
pub(super) const MAX_DEPTH: usize = 200;

/// The fields that are read and whose last number is an angle.
const ANGLE_FIELDS: [&str; 3] = ["creaseAngle", "rotation", "scaleOrientation"];

/// The work of looking a URL up.
pub(super) const STEPS_PER_URL: u64 = 400;

const BYTES_PER_NODE: usize = 768;
const BYTES_PER_FIELD: usize = 256;

/// The memory of a number, a string or a child in a list that grows by doubling, beside the string's text.
pub(super) const BYTES_PER_NUMBER: usize = 24;
pub(super) const BYTES_PER_STRING: usize = 96;

/// How many characters of a name a warning quotes.
const QUOTED_CHARS: usize = 60;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NodeId(usize);

#[derive(Clone, Default)]
pub(super) struct Node {
    /// Its type, such as `Transform`.
    pub kind: String,
    /// The name that `DEF` gave it, if any.
    pub name: String,
    pub line: usize,
    pub fields: HashMap<String, Rc<Value>>,
    /// Each field that `IS` one of the prototype around it, with that one's name.
    pub links: Vec<(String, String)>,
    /// The prototype that it is an instance of.
    pub prototype: Option<Rc<Prototype>>,
    /// Whether neither it nor anything within it has links or a prototype.
    pub is_plain: bool,
}

pub(super) struct Prototype {
    /// Its name as the kind, and the defaults of its fields.
    pub interface: Node,
    pub body: Vec<NodeId>,
    /// Where the body is, if it is in another file.
    pub urls: Vec<String>,
}

/// A field's items. In a sound file, only one list has any. `TRUE` is the number 1.
#[derive(Clone, Default)]
pub(super) struct Value {
    pub numbers: Vec<f64>,
    pub strings: Vec<String>,
    pub nodes: Vec<NodeId>,
}

#[derive(Default)]
struct Scope {
    nodes: HashMap<String, NodeId>,
    prototypes: HashMap<String, Rc<Prototype>>,
    /// The prototype's fields that a `url` within it `IS`.
    url_fields: HashSet<String>,
}

/// A node comes after all that it contains, so there are no cycles.
#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    /// The names of the file, and then those of each prototype that is being read.
    scopes: Vec<Scope>,
    prototypes: Vec<Rc<Prototype>>,

    /// What goes before relative URLs, while a file of prototypes is read.
    folder: String,
    /// Whether textures multiply the colour, as they do from X3D 4 on.
    pub textures_multiply: bool,
    /// The file's units, where it states them.
    pub metres_per_length: Option<f32>,
    radians_per_angle: Option<f64>,
}

impl Tree {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }

    /// A tree for a file of prototypes in `folder`. It takes over the nodes of `main` until it [rejoins](Self::rejoin).
    pub fn beside(main: &mut Self, folder: &str) -> Self {
        Self { nodes: std::mem::take(&mut main.nodes), folder: folder.into(), ..Self::default() }
    }

    pub fn rejoin(self, main: &mut Self) -> Vec<Rc<Prototype>> {
        main.nodes = self.nodes;
        self.prototypes
    }

    /// Gives the body of a prototype names of its own, until it is [declared](Self::declare).
    pub fn open_scope(&mut self) {
        self.scopes.resize_with(self.scopes.len().max(1) + 1, Scope::default);
    }

    /// H-Anim for VRML 97 declares its joints as prototypes, and those are read as joints.
    pub fn declare(&mut self, mut prototype: Prototype, import: &mut Import) -> Result<()> {
        let Scope { url_fields, .. } = self.scopes.pop().unwrap_or_default();
        import.budget.bytes.spend(BYTES_PER_NODE + 2 * prototype.interface.kind.len())?;
        let Node { kind, fields, .. } = &mut prototype.interface;
        let has_h_anim_fields = fields.contains_key("name")
            && ["children", "humanoidBody", "skeleton"].iter().any(|&field| fields.contains_key(field));
        if ["Humanoid", "Joint", "Segment", "Site"].contains(&kind.strip_prefix("HAnim").unwrap_or(kind))
            && (has_h_anim_fields || (fields.is_empty() && prototype.body.is_empty()))
        {
            return Ok(());
        }

        for (_, urls) in fields.iter_mut().filter(|(field, _)| url_fields.contains(*field)) {
            self.make_relative_to_main(&mut Rc::make_mut(urls).strings);
        }
        self.make_relative_to_main(&mut prototype.urls);
        let declared = Rc::new(prototype);
        if self.scopes.len() <= 1 {
            self.prototypes.push(declared.clone());
        }
        self.innermost().prototypes.insert(declared.interface.kind.clone(), declared);
        Ok(())
    }

    pub fn has_units_of(&self, other: &Self) -> bool {
        let units =
            |tree: &Self| (tree.metres_per_length.unwrap_or(1.0), tree.radians_per_angle.unwrap_or(1.0));
        units(self) == units(other)
    }

    pub fn prototype(&self, name: &str) -> Option<Rc<Prototype>> {
        self.scopes.iter().rev().find_map(|scope| scope.prototypes.get(name)).cloned()
    }

    fn innermost(&mut self) -> &mut Scope {
        let last = self.scopes.len().max(1) - 1;
        self.scopes.resize_with(last + 1, Scope::default);
        &mut self.scopes[last]
    }

    fn make_relative_to_main(&self, urls: &mut [String]) {
        for url in urls.iter_mut().filter(|url| !is_absolute(url) && !url.contains(':')) {
            url.insert_str(0, &self.folder);
        }
    }

    /// Brings the angles of all nodes to radians.
    pub fn convert_angles(&mut self) {
        let Some(factor) = self.radians_per_angle else { return };
        for (field, value) in self.nodes.iter_mut().flat_map(|node| &mut node.fields) {
            if let Some((angle, axis)) = value
                .numbers
                .split_last()
                .filter(|(_, axis)| axis.len() < 4 && ANGLE_FIELDS.contains(&field.as_str()))
            {
                *value = Rc::new(Value { numbers: [axis, &[angle * factor]].concat(), ..Value::default() });
            }
        }
    }

    pub fn set_unit(&mut self, category: &str, factor: f64) -> Result<()> {
        ensure!(factor > 0.0 && factor.is_finite(), "a unit's factor must be a number above 0");
        match category {
            "length" => self.metres_per_length = Some(factor as f32),
            "angle" => self.radians_per_angle = Some(factor),
            _ => {}
        }
        Ok(())
    }

    pub fn add(&mut self, mut node: Node, import: &mut Import) -> Result<NodeId> {
        let mut within = node.fields.values().flat_map(|value| &value.nodes);
        import.budget.bytes.spend(within.clone().count())?;
        node.is_plain =
            node.links.is_empty() && node.prototype.is_none() && within.all(|&id| self.node(id).is_plain);
        if let Some(urls) = node.fields.get_mut("url").filter(|_| !self.folder.is_empty()) {
            self.make_relative_to_main(&mut Rc::make_mut(urls).strings);
        }
        import.budget.objects.spend(1)?;
        import.budget.bytes.spend(BYTES_PER_NODE + node.kind.len() + 2 * node.name.len())?;

        let id = NodeId(self.nodes.len());
        if !node.name.is_empty() {
            self.innermost().nodes.insert(node.name.clone(), id);
        }
        let linked_urls =
            node.links.iter().filter(|(field, _)| field == "url").map(|(_, argument)| argument.clone());
        self.innermost().url_fields.extend(linked_urls);
        self.nodes.push(node);
        Ok(id)
    }

    /// The node that a `USE` on `line` stands for, or `None` with a warning.
    pub fn used(&self, name: &str, line: usize, import: &mut Import) -> Result<Option<NodeId>> {
        import.budget.bytes.spend(BYTES_PER_NUMBER)?;
        let found = self.scopes.iter().rev().find_map(|scope| scope.nodes.get(name)).copied();
        if found.is_none() {
            let name = excerpt(name, QUOTED_CHARS);
            import.warn_ignored(format_args!(
                "line {line}: USE {name:?} follows no finished DEF, and is left out"
            ));
        }
        Ok(found)
    }

    /// The node in a field that holds one.
    pub fn child(&self, node: &Node, field: &str) -> Option<&Node> {
        node.nodes(field).first().map(|&id| self.node(id))
    }
}

impl Node {
    /// A field to add items to.
    pub fn field_mut(&mut self, name: &str, import: &mut Import) -> Result<&mut Value> {
        import.budget.bytes.spend(BYTES_PER_FIELD + name.len())?;
        Ok(Rc::make_mut(self.fields.entry(name.into()).or_default()))
    }

    /// The memory of a copy, which shares the values.
    pub fn bytes(&self) -> usize {
        let names =
            self.fields.keys().chain(self.links.iter().flat_map(|(field, argument)| [field, argument]));
        names.map(|name| BYTES_PER_FIELD + name.len()).sum()
    }

    /// Names the node in a message.
    pub fn location(&self) -> String {
        format!("line {}: {}", self.line, excerpt(&self.kind, QUOTED_CHARS))
    }

    pub fn nodes(&self, field: &str) -> &[NodeId] {
        self.fields.get(field).map_or(&[], |value| &value.nodes)
    }

    pub fn strings(&self, field: &str) -> &[String] {
        self.fields.get(field).map_or(&[], |value| &value.strings)
    }

    /// A field's numbers; none if it is absent.
    pub fn numbers(&self, field: &str) -> Result<&[f64]> {
        let Some(value) = self.fields.get(field) else { return Ok(&[]) };
        match value.strings.first() {
            Some(text) => {
                Err(Error::invalid(format_args!("{field}: {:?} is no number", excerpt(text, QUOTED_CHARS))))
            }
            None => Ok(&value.numbers),
        }
    }

    /// The `N` finite numbers of a field, or `default` if it is absent.
    pub fn floats<const N: usize>(&self, field: &str, default: [f32; N]) -> Result<[f32; N]> {
        let numbers = self.numbers(field)?;
        if numbers.is_empty() {
            return Ok(default);
        }
        ensure!(numbers.len() == N, "{field} has {} numbers, and needs {N}", numbers.len());
        let floats: [f32; N] = std::array::from_fn(|index| numbers[index] as f32);
        ensure!(floats.iter().all(|float| float.is_finite()), "{field} is not finite");
        Ok(floats)
    }

    pub fn float(&self, field: &str, default: f32) -> Result<f32> {
        let [float] = self.floats(field, [default])?;
        Ok(float)
    }

    /// A Boolean field whose default is `TRUE`.
    pub fn is_on(&self, field: &str) -> Result<bool> {
        Ok(self.float(field, 1.0)? != 0.0)
    }

    pub fn vec2(&self, field: &str, default: Vec2) -> Result<Vec2> {
        self.floats(field, default.to_array()).map(Vec2::from)
    }

    pub fn vec3(&self, field: &str, default: Vec3) -> Result<Vec3> {
        self.floats(field, default.to_array()).map(Vec3::from)
    }

    /// An axis and an angle. Exporters write a zero axis for no rotation.
    pub fn rotation(&self, field: &str) -> Result<Quat> {
        let [x, y, z, angle] = self.floats(field, [0.0; 4])?;
        Ok(Vec3::new(x, y, z)
            .try_normalize()
            .map_or(Quat::IDENTITY, |axis| Quat::from_axis_angle(axis, angle)))
    }
}

/// Warns once of each kind of thing that is skipped.
#[derive(Default)]
pub(super) struct Skipped(HashSet<String>);

impl Skipped {
    pub fn note(&mut self, kind: &str, line: usize, import: &mut Import) {
        let kind = excerpt(kind, QUOTED_CHARS);
        if !self.0.contains(&kind) {
            import.warn_ignored(format_args!("line {line}: every {kind} is skipped"));
            self.0.insert(kind);
        }
    }
}

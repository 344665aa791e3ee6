//! Puts the bodies of prototypes in the place of their instances.

use super::parse::{parse_into, read_linked};
use super::tree::{MAX_DEPTH, Node, NodeId, Prototype, STEPS_PER_URL, Tree, Value};
use crate::error::{At, Error, Result, WarningKind, ensure};
use crate::import::import::Import;
use crate::import::paths::folder_of;
use foldhash::HashMap;
use std::rc::Rc;

/// One instance of a prototype, or the file's own level.
#[derive(Default)]
struct Scope {
    /// The values that the instance gives, and the prototype that has the others.
    arguments: HashMap<String, Rc<Value>>,
    prototype: Option<Rc<Prototype>>,
    /// What has become of each node, so that a `USE` stays shared.
    expanded: HashMap<NodeId, NodeId>,
}

struct Expander<'a, 'source> {
    tree: &'a mut Tree,
    import: &'a mut Import<'source>,
    /// The prototypes of other files, in their order, by the file's path. One that cannot be read has none.
    libraries: HashMap<String, Vec<Rc<Prototype>>>,
    depth: usize,
}

pub(super) fn expand(roots: &[NodeId], tree: &mut Tree, import: &mut Import) -> Result<Vec<NodeId>> {
    let (mut expander, mut scope) =
        (Expander { tree, import, libraries: HashMap::default(), depth: 0 }, Scope::default());
    roots.iter().map(|&root| expander.node(root, &mut scope)).collect()
}

impl Expander<'_, '_> {
    fn node(&mut self, id: NodeId, scope: &mut Scope) -> Result<NodeId> {
        if self.tree.node(id).is_plain {
            return Ok(id);
        }
        if let Some(&known) = scope.expanded.get(&id) {
            return Ok(known);
        }
        let mut node = self.tree.node(id).clone();
        self.import.budget.bytes.spend(node.bytes())?;
        ensure!(self.depth < MAX_DEPTH, "{}: nodes nest deeper than {MAX_DEPTH}", node.location());
        self.depth += 1;

        for value in node.fields.values_mut() {
            *value = self.value(value, scope)?;
        }
        for (field, argument) in std::mem::take(&mut node.links) {
            if let Some(value) = self.argument(&argument, scope)? {
                node.fields.insert(field, value);
            }
        }
        let prototype = node.prototype.take().map(|declared| self.resolved(declared)).transpose()?.flatten();
        let expanded = match prototype {
            Some(prototype) => self.instance(node, prototype)?,
            None => self.tree.add(node, self.import)?,
        };
        self.depth -= 1;
        scope.expanded.insert(id, expanded);
        Ok(expanded)
    }

    fn value(&mut self, value: &Rc<Value>, scope: &mut Scope) -> Result<Rc<Value>> {
        if value.nodes.is_empty() {
            return Ok(value.clone());
        }
        self.import.budget.bytes.spend(size_of_val(value.nodes.as_slice()))?;
        let nodes = value.nodes.iter().map(|&child| self.node(child, scope)).collect::<Result<_>>()?;
        Ok(Rc::new(Value { nodes, ..Value::default() }))
    }

    /// `None` for an event, which has no value.
    fn argument(&mut self, name: &str, scope: &mut Scope) -> Result<Option<Rc<Value>>> {
        if let Some(given) = scope.arguments.get(name) {
            return Ok(Some(given.clone()));
        }
        let default =
            scope.prototype.as_ref().and_then(|prototype| prototype.interface.fields.get(name)).cloned();
        default.map(|default| self.value(&default, &mut Scope::default())).transpose()
    }

    /// Only the first node of a body is shown.
    fn instance(&mut self, instance: Node, prototype: Rc<Prototype>) -> Result<NodeId> {
        let Some(&first) = prototype.body.first() else { return self.tree.add(instance, self.import) };
        let mut scope = Scope { arguments: instance.fields, prototype: Some(prototype), ..Scope::default() };
        let root = self.node(first, &mut scope)?;
        if instance.name.is_empty() {
            return Ok(root);
        }
        let named = Node { name: instance.name, ..self.tree.node(root).clone() };
        self.import.budget.bytes.spend(named.bytes())?;
        self.tree.add(named, self.import)
    }

    /// A prototype with its body, which may lie in another file. `None` with a warning if that cannot be read.
    fn resolved(&mut self, declared: Rc<Prototype>) -> Result<Option<Rc<Prototype>>> {
        if declared.urls.is_empty() {
            return Ok(Some(declared));
        }
        for url in &declared.urls {
            let (path, name) = url.split_once('#').unwrap_or((url, ""));
            self.import.budget.work.spend(STEPS_PER_URL + url.len() as u64)?;
            if !self.libraries.contains_key(path) {
                let library = self.read_library(path).at(declared.interface.location());
                let library = self.import.warn_on_error(WarningKind::Ignored, library)?;
                self.libraries.insert(path.into(), library.unwrap_or_default());
            }
            self.import.budget.objects.spend(self.libraries[path].len() / 100)?;
            let mut defined = self.libraries[path].iter().filter(|prototype| prototype.urls.is_empty());
            if let Some(found) = defined.find(|prototype| name.is_empty() || prototype.interface.kind == name)
            {
                return Ok(Some(found.clone()));
            }
            if !self.libraries[path].is_empty() {
                self.import.budget.work.spend(STEPS_PER_URL * 10)?;
                self.import.warn_ignored(format_args!("{path:?} has no prototype {name:?}"));
            }
        }
        Ok(None)
    }

    fn read_library(&mut self, path: &str) -> Result<Vec<Rc<Prototype>>> {
        let (path, bytes) = read_linked(path, self.import)?;
        let mut library = Tree::beside(self.tree, folder_of(&path));
        let outcome = parse_into(&bytes, &mut library, self.import);
        if !library.has_units_of(self.tree) {
            self.import
                .warn_ignored(format_args!("{path:?}: its prototypes keep the numbers of its own units"));
        }
        let prototypes = library.rejoin(self.tree);
        outcome.map(|_| prototypes).map_err(|error: Error| error.at(format_args!("{path:?}")))
    }
}

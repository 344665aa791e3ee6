//! Handles to the things in a model, and finding them by name.

use crate::error::{Error, ErrorKind, Result};
use foldhash::HashMap;
use sealed::{Handle, Query, Queryable};
use smallvec::SmallVec;
use std::sync::Arc;

/// How many similar names the error for an unknown name lists.
const SUGGESTION_COUNT: usize = 3;

/// Traits that appear in public bounds, but that other crates can neither name nor implement.
pub(crate) mod sealed {
    /// What a key looks for.
    #[derive(Debug)]
    pub enum Query<'a> {
        Name(&'a str),
        Index(usize),
    }

    pub trait Queryable {
        fn query(&self) -> Query<'_>;
    }

    pub trait Handle: Copy {
        /// What messages call the thing that the handle stands for.
        const NOUN: &'static str;

        fn new(index: usize) -> Self;

        fn to_index(self) -> usize;
    }
}

/// Picks a joint, clip, blend shape, expression, part or material: a name, an index or a handle.
///
/// A repeated name picks the first thing that has it; handles and indices reach the others, and the unnamed. Whatever
/// moves the first blend shape of a name moves the later ones too, however it was picked.
///
/// A handle is a typed index. It holds in the models derived from its own; any other model reads it as
/// that index, and refuses it only if it is out of range.
pub trait Key<Id>: Queryable {}

impl Queryable for &str {
    fn query(&self) -> Query<'_> {
        Query::Name(self)
    }
}

impl Queryable for &String {
    fn query(&self) -> Query<'_> {
        Query::Name(self)
    }
}

impl Queryable for usize {
    fn query(&self) -> Query<'_> {
        Query::Index(*self)
    }
}

impl<Id> Key<Id> for &str {}
impl<Id> Key<Id> for &String {}
impl<Id> Key<Id> for usize {}

/// Defines a handle type for each `Name "noun in messages";`.
macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $noun:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) u32);

        impl $name {
            #[doc = concat!("The position of this ", $noun, " in its model, from 0.")]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Handle for $name {
            const NOUN: &'static str = $noun;

            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            fn to_index(self) -> usize {
                self.index()
            }
        }

        impl Queryable for $name {
            fn query(&self) -> Query<'_> {
                Query::Index(self.index())
            }
        }

        impl Key<$name> for $name {}
    )*};
}

handles! {
    /// A node of a model's hierarchy. Parents have lower indices than their children.
    JointId "joint";
    /// An animation of a model.
    ClipId "clip";
    /// A blend shape of a model.
    MorphId "blend shape";
    /// An expression of a model.
    ExpressionId "expression";
    /// A named group of meshes, which can be hidden as one.
    PartId "part";
    /// A material of a model.
    MaterialId "material";
}

/// A place in a pose's flat array of numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ChannelId(pub u32);

impl ChannelId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The names of one kind of thing in a model, in index order. Unnamed things have the empty name.
#[derive(Clone, Debug)]
pub struct Names<Id> {
    /// Like the map, it is shared by the models that are derived from one.
    names: Arc<Vec<Arc<str>>>,
    /// The things that have each name, in order. The empty name is left out.
    by_name: Arc<HashMap<Arc<str>, SmallVec<[Id; 2]>>>,
}

impl<Id> Default for Names<Id> {
    fn default() -> Self {
        Self { names: Arc::default(), by_name: Arc::default() }
    }
}

impl<Id: Handle> Names<Id> {
    /// How many things there are.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Every handle with its name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Id, &str)> {
        self.names.iter().enumerate().map(|(index, name)| (Id::new(index), &**name))
    }

    /// The handle that `key` picks. The error for a wrong name lists the near matches.
    pub fn find(&self, key: impl Key<Id>) -> Result<Id> {
        self.index_of(key).map(Id::new)
    }

    /// The name of the thing that `key` picks.
    pub fn name(&self, key: impl Key<Id>) -> Result<&str> {
        let index = self.index_of(key)?;
        Ok(&self.names[index])
    }

    /// Every thing with this name, in order.
    pub(crate) fn all_named(&self, name: &str) -> &[Id] {
        self.by_name.get(name).map_or(&[], SmallVec::as_slice)
    }

    /// The first thing with this name, without the cost of describing a failure.
    pub(crate) fn get(&self, name: &str) -> Option<Id> {
        self.all_named(name).first().copied()
    }

    /// For each thing, its match by name in `other`. Repeated names pair off in order, and so do the unnamed.
    pub(crate) fn matches_in(&self, other: &Self) -> Vec<Option<Id>> {
        // Each list is in reverse, so that `pop` gives the earliest handle that is left.
        let mut candidates = HashMap::<&str, Vec<Id>>::default();
        for (index, name) in other.names.iter().enumerate().rev() {
            candidates.entry(name).or_default().push(Id::new(index));
        }
        self.names.iter().map(|name| candidates.get_mut(&**name)?.pop()).collect()
    }

    /// What each thing has become in `other`, by [`Self::matches_in`].
    pub(crate) fn renumbering(&self, other: &Self) -> Renumbering<Id> {
        if other.names.starts_with(&self.names) {
            Renumbering::Kept
        } else {
            Renumbering::Matched(self.matches_in(other))
        }
    }

    /// A thing's name for messages; `#3` is unnamed thing 3.
    pub(crate) fn label(&self, id: Id) -> String {
        let name = &self.names[id.to_index()];
        if name.is_empty() { format!("#{}", id.to_index()) } else { format!("{name:?}") }
    }

    /// Names one more thing, and returns its handle.
    pub(crate) fn push(&mut self, name: &str) -> Id {
        let index = self.names.len();

        // A repeated name is stored once.
        let name = match self.by_name.get_key_value(name) {
            Some((stored, _)) => Arc::clone(stored),
            None => Arc::from(name),
        };
        if !name.is_empty() {
            Arc::make_mut(&mut self.by_name).entry(Arc::clone(&name)).or_default().push(Id::new(index));
        }

        Arc::make_mut(&mut self.names).push(name);
        Id::new(index)
    }

    fn index_of(&self, key: impl Key<Id>) -> Result<usize> {
        let query = key.query();
        let index = match query {
            Query::Index(index) => (index < self.len()).then_some(index),
            Query::Name(name) => self.get(name).map(Id::to_index),
        };
        index.ok_or_else(|| self.not_found(query))
    }

    fn not_found(&self, query: Query) -> Error {
        let noun = Id::NOUN;
        let count = self.len();
        let cause = match query {
            Query::Index(index) => format!("there is no {noun} {index}: the model has {count}"),
            Query::Name(name) if self.by_name.is_empty() => {
                format!("no {noun} is named {name:?}: the model has {count}, and none has a name")
            }
            Query::Name(name) => {
                format!("no {noun} is named {name:?}; the nearest are {:?}", self.nearest_names(name))
            }
        };
        Error::new(ErrorKind::NotFound, cause)
    }

    /// The names most like `wanted`, ignoring case. The best comes first, and ties go by the alphabet.
    fn nearest_names(&self, wanted: &str) -> Vec<&str> {
        struct Suggestion<'a> {
            name: &'a str,
            similarity: f64,
        }

        let wanted = wanted.to_lowercase();
        let mut suggestions: Vec<Suggestion> = self
            .by_name
            .keys()
            .map(|name| Suggestion { name, similarity: similarity(&name.to_lowercase(), &wanted) })
            .collect();

        suggestions.sort_by(|a, b| b.similarity.total_cmp(&a.similarity).then(a.name.cmp(b.name)));
        suggestions.iter().take(SUGGESTION_COUNT).map(|suggestion| suggestion.name).collect()
    }
}

/// What the things of one model are in another.
pub(crate) enum Renumbering<Id> {
    /// Each has the handle that it had.
    Kept,
    Matched(Vec<Option<Id>>),
}

impl<Id: Handle> Renumbering<Id> {
    pub fn get(&self, id: Id) -> Option<Id> {
        match self {
            Self::Kept => Some(id),
            Self::Matched(matches) => matches[id.to_index()],
        }
    }
}

/// How much `name` is like `wanted`, from 0 to 2.
fn similarity(name: &str, wanted: &str) -> f64 {
    // Exporters add prefixes such as "mixamorig:", so containing the wanted name counts most.
    let bonus = if name.contains(wanted) { 1.0 } else { 0.0 };
    strsim::jaro_winkler(name, wanted) + bonus
}

//! Handles to the things in a model, and finding them by name.

use crate::{Error, ErrorKind, Result};
use foldhash::HashMap;
use sealed::{Handle, Query, Queryable};
use std::marker::PhantomData;
use std::sync::Arc;

pub(crate) mod sealed {
    #[derive(Debug)]
    pub enum Query<'a> {
        Name(&'a str),
        Index(usize),
    }

    pub trait Queryable {
        fn query(&self) -> Query<'_>;
    }

    pub trait Handle: Copy {
        const NOUN: &'static str;
        fn new(index: usize) -> Self;
    }
}

/// Picks a joint, clip, blend shape, part or material: a name, an index or a handle.
///
/// A repeated name picks its first bearer; handles and indices reach the others, and the unnamed.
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

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $noun:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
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
    /// A named group of meshes, which can be hidden as one.
    PartId "part";
    /// A material of a model.
    MaterialId "material";
}

/// The names of one kind of thing in a model, in index order. Unnamed things have the empty name.
#[derive(Clone, Debug)]
pub struct Names<Id> {
    names: Vec<Arc<str>>,
    first_bearer: HashMap<Arc<str>, usize>,
    id: PhantomData<Id>,
}

impl<Id> Default for Names<Id> {
    fn default() -> Self {
        Self { names: Vec::new(), first_bearer: HashMap::default(), id: PhantomData }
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
        self.position(key).map(Id::new)
    }

    /// The name of the thing that `key` picks.
    pub fn name(&self, key: impl Key<Id>) -> Result<&str> {
        Ok(&self.names[self.position(key)?])
    }

    pub(crate) fn get(&self, name: &str) -> Option<Id> {
        self.first_bearer.get(name).copied().map(Id::new)
    }

    /// For each thing, its namesake in `other`, or else its label. Repeated names pair off in order.
    pub(crate) fn matches_in(&self, other: &Self) -> Vec<Result<Id, String>> {
        let mut bearers = HashMap::<&str, Vec<Id>>::default();
        other
            .names
            .iter()
            .enumerate()
            .rev()
            .for_each(|(index, name)| bearers.entry(name).or_default().push(Id::new(index)));
        let namesake = |(index, name): (usize, &Arc<str>)| match &**name {
            "" => Err(format!("#{index}")),
            name => bearers.get_mut(name).and_then(Vec::pop).ok_or_else(|| name.to_owned()),
        };
        self.names.iter().enumerate().map(namesake).collect()
    }

    pub(crate) fn push(&mut self, name: &str) -> Id {
        // A repeated name is stored once.
        let name =
            self.first_bearer.get_key_value(name).map_or_else(|| name.into(), |(known, _)| known.clone());
        if !name.is_empty() {
            self.first_bearer.entry(name.clone()).or_insert(self.names.len());
        }
        self.names.push(name);
        Id::new(self.names.len() - 1)
    }

    fn position(&self, key: impl Key<Id>) -> Result<usize> {
        let noun = Id::NOUN;
        let cause = match key.query() {
            Query::Index(index) if index < self.len() => return Ok(index),
            Query::Index(index) => format!("there is no {noun} {index}: the model has {}", self.len()),
            Query::Name(name) => match self.first_bearer.get(name) {
                Some(&index) => return Ok(index),
                None if self.first_bearer.is_empty() => {
                    format!("no {noun} is named {name:?}: the model has {}, and none has a name", self.len())
                }
                None => format!("no {noun} is named {name:?}; the nearest are {:?}", self.nearest(name)),
            },
        };
        Err(Error::new(ErrorKind::NotFound, cause))
    }

    fn nearest(&self, wanted: &str) -> Vec<&str> {
        let wanted = wanted.to_lowercase();
        // Exporters add prefixes such as "mixamorig:", so containing the name counts most.
        let likeness = |name: &str| {
            let name = name.to_lowercase();
            strsim::jaro_winkler(&name, &wanted) + f64::from(name.contains(&wanted))
        };
        let mut ranked: Vec<_> = self.first_bearer.keys().map(|name| (likeness(name), &**name)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        ranked.into_iter().take(3).map(|(_, name)| name).collect()
    }
}

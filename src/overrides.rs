//! Values that code has set for a few of a model's things.

/// Sorted by handle.
pub(crate) struct Overrides<Id, Value>(Vec<(Id, Value)>);

impl<Id, Value> Default for Overrides<Id, Value> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Id: Ord + Copy, Value: PartialEq + Copy> Overrides<Id, Value> {
    pub const NONE: Self = Self(Vec::new());

    /// Becomes a copy of `source`, in the memory that it has.
    pub fn copy_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Id, &Value)> {
        self.0.iter().map(|(id, value)| (*id, value))
    }

    pub fn get(&self, id: Id) -> Option<&Value> {
        let (_, value) = &self.0[self.search(id).ok()?];
        Some(value)
    }

    /// Returns whether that changed anything.
    pub fn set(&mut self, id: Id, value: Value) -> bool {
        if self.get(id) == Some(&value) {
            return false;
        }
        match self.search(id) {
            Ok(index) => self.0[index] = (id, value),
            Err(index) => self.0.insert(index, (id, value)),
        }
        true
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn remove(&mut self, id: Id) {
        if let Ok(index) = self.search(id) {
            self.0.remove(index);
        }
    }

    /// Sets a value or removes it, and returns whether that changed anything.
    pub fn replace(&mut self, id: Id, value: Option<Value>) -> bool {
        match value {
            Some(value) => self.set(id, value),
            None => self.search(id).map(|index| self.0.remove(index)).is_ok(),
        }
    }

    pub fn change(&mut self, change: impl Fn(Id, &mut Value)) {
        for (id, value) in &mut self.0 {
            change(*id, value);
        }
    }

    /// Calls `mix` for each value that `other` has too.
    pub fn mix_with(&mut self, other: &Self, mix: impl Fn(Value, Value) -> Value) {
        self.change(|id, value| *value = other.get(id).map_or(*value, |&other| mix(*value, other)));
    }

    /// Gives each value the handle that `renumber` has for its own, or drops it.
    pub fn renumber(&mut self, renumber: impl Fn(Id) -> Option<Id>) {
        self.0.retain_mut(|(id, _)| renumber(*id).map(|new| *id = new).is_some());
        self.0.sort_unstable_by_key(|&(id, _)| id);
    }

    fn search(&self, id: Id) -> Result<usize, usize> {
        self.0.binary_search_by_key(&id, |(id, _)| *id)
    }
}

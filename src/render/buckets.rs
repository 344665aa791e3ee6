//! Groups items by key in linear time, without allocating once it has seen a frame like this one.

use foldhash::HashMap;
use std::hash::Hash;

pub(crate) struct Buckets<Key, Item> {
    places: HashMap<Key, usize>,
    keys: Vec<Key>,
    /// Longer than `keys` after a busier frame, to keep the memory.
    items: Vec<Vec<Item>>,
    last: usize,
}

impl<Key, Item> Default for Buckets<Key, Item> {
    fn default() -> Self {
        Self { places: HashMap::default(), keys: Vec::new(), items: Vec::new(), last: 0 }
    }
}

impl<Key: Copy + Eq + Hash, Item> Buckets<Key, Item> {
    pub fn clear(&mut self) {
        self.items[..self.keys.len()].iter_mut().for_each(Vec::clear);
        self.places.clear();
        self.keys.clear();
    }

    #[inline]
    pub fn push(&mut self, key: Key, item: Item) {
        // Neighbours in a crowd mostly share their key.
        if self.keys.get(self.last) != Some(&key) {
            self.last = *self.places.entry(key).or_insert(self.keys.len());
            if self.last == self.keys.len() {
                self.keys.push(key);
                self.items.resize_with(self.items.len().max(self.keys.len()), Vec::new);
            }
        }
        self.items[self.last].push(item);
    }

    /// In the order in which the keys first came.
    pub fn iter(&self) -> impl Iterator<Item = (Key, &[Item])> {
        self.keys.iter().copied().zip(self.items.iter().map(Vec::as_slice))
    }
}

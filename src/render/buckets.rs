//! Groups items by key in linear time, without allocating once it has seen a frame like this one.

use foldhash::HashMap;
use std::hash::Hash;

/// Numbers keys in the order in which they first come.
pub(crate) struct Numbering<K> {
    keys: Vec<K>,
    numbers: HashMap<K, usize>,
    /// The last two numbers that were asked for. Neighbours in a crowd mostly share their key, or take turns
    /// as characters and their props do.
    last: usize,
    last_but_one: usize,
}

impl<K> Default for Numbering<K> {
    fn default() -> Self {
        Self { keys: Vec::new(), numbers: HashMap::default(), last: 0, last_but_one: 0 }
    }
}

impl<K: Copy + Eq + Hash> Numbering<K> {
    pub fn clear(&mut self) {
        self.keys.clear();
        self.numbers.clear();
    }

    #[inline(always)]
    pub fn get(&mut self, key: K) -> Option<usize> {
        if self.keys.get(self.last) != Some(&key) {
            std::mem::swap(&mut self.last, &mut self.last_but_one);
            if self.keys.get(self.last) != Some(&key) {
                self.last = self.look_up(key)?;
            }
        }
        Some(self.last)
    }

    #[inline(never)]
    fn look_up(&self, key: K) -> Option<usize> {
        self.numbers.get(&key).copied()
    }

    /// Gives a new key the next number.
    pub fn add(&mut self, key: K) -> usize {
        self.last = self.keys.len();
        self.numbers.insert(key, self.last);
        self.keys.push(key);
        self.last
    }
}

pub(crate) struct Buckets<K, Item> {
    numbering: Numbering<K>,
    /// Longer than the list of keys after a busier frame, to keep the memory.
    items: Vec<Vec<Item>>,
    /// Working memory for sorting.
    order: Vec<usize>,
}

impl<K, Item> Default for Buckets<K, Item> {
    fn default() -> Self {
        Self { numbering: Numbering::default(), items: Vec::new(), order: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash, Item> Buckets<K, Item> {
    pub fn clear(&mut self) {
        for items in &mut self.items[..self.numbering.keys.len()] {
            items.clear();
        }
        self.numbering.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, key: K, item: Item) {
        let bucket = self.numbering.get(key).unwrap_or_else(|| self.numbering.add(key));
        if bucket == self.items.len() {
            self.items.push(Vec::new());
        }
        self.items[bucket].push(item);
    }

    /// In the order in which the keys first came.
    pub fn iter(&self) -> impl Iterator<Item = (K, &[Item])> {
        self.numbering.keys.iter().copied().zip(self.items.iter().map(Vec::as_slice))
    }

    /// In the order of the keys.
    pub fn sorted(&mut self) -> impl Iterator<Item = (K, &[Item])>
    where
        K: Ord,
    {
        let keys = &self.numbering.keys;
        self.order.clear();
        self.order.extend(0..keys.len());
        self.order.sort_unstable_by_key(|&bucket| keys[bucket]);
        self.order.iter().map(|&bucket| (keys[bucket], self.items[bucket].as_slice()))
    }
}

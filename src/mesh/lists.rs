//! Many short lists in two flat vectors.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lists<T> {
    /// Where each list ends in `items`.
    ends: Vec<u32>,
    /// The items of all lists, one list after another.
    pub items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { ends: Vec::new(), items: Vec::new() }
    }
}

impl<T> Lists<T> {
    /// How many lists there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.ends.push(self.items.len() as u32);
    }

    /// Where a list lies in `items`.
    #[inline]
    pub fn range(&self, list: usize) -> Range<usize> {
        let start = if list == 0 { 0 } else { self.ends[list - 1] };
        start as usize..self.ends[list] as usize
    }

    #[inline]
    pub fn get(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        (0..self.len()).map(|list| self.get(list))
    }
}

impl<T: Copy + Default> Lists<T> {
    /// Sorts `(list, item)` pairs into `count` lists in linear time, keeping their order.
    pub fn group(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut cursors = vec![0u32; count];
        for (list, _) in pairs.clone() {
            cursors[list as usize] += 1;
        }

        // Turn each list's length into its start.
        let mut total = 0;
        for cursor in &mut cursors {
            let length = *cursor;
            *cursor = total;
            total += length;
        }

        // Filling a list leaves its cursor at its end.
        let mut items = vec![T::default(); total as usize];
        for (list, item) in pairs {
            let cursor = &mut cursors[list as usize];
            items[*cursor as usize] = item;
            *cursor += 1;
        }
        Self { ends: cursors, items }
    }
}

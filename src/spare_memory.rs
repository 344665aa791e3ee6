//! Gives memory back after a spike.

use std::sync::Weak;

/// Lists with less room than this many bytes are not worth shrinking.
const SMALL_LIST_BYTES: usize = 16 << 10;
/// Memory is given back once less than its size divided by this is in use.
const SPARSE_DIVISOR: usize = 4;

/// Whether so little of some room is in use that it should be given back.
pub(crate) fn is_sparse(used: usize, room: usize) -> bool {
    used < room / SPARSE_DIVISOR
}

/// Shrinks a list that has lost most of its items. It keeps room to grow, so that the time stays linear.
#[inline]
pub(crate) fn shrink_if_sparse<T>(items: &mut Vec<T>) {
    if is_sparse(items.len(), items.capacity()) && items.capacity() * size_of::<T>() > SMALL_LIST_BYTES {
        items.shrink_to(2 * items.len());
    }
}

pub(crate) fn is_gone<T>(source: &Weak<T>) -> bool {
    source.strong_count() == 0
}

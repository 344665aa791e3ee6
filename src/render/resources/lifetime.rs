//! GPU objects refer weakly to what they were made from, and are freed once that is gone.

use std::sync::Weak;

pub(crate) fn is_gone<T>(source: &Weak<T>) -> bool {
    source.strong_count() == 0
}

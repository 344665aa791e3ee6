//! The words of a statement that takes numbers.

/// The words of some arguments before their comment. The `#` of Microsoft's `1.#QNAN` begins none.
pub(super) fn number_words(arguments: &str) -> impl Iterator<Item = &str> {
    let is_comment = |&(start, _): &(usize, &str)| !arguments[..start].ends_with(['.', ',']);
    let end = arguments.match_indices('#').find(is_comment).map_or(arguments.len(), |(start, _)| start);
    arguments[..end].split_whitespace()
}

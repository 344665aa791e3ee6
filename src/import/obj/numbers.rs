//! Numbers as C runtimes and locales print them.

use crate::error::Result;
use crate::import::text::parse_number;

/// The words of some arguments before their comment. The `#` of Microsoft's `1.#QNAN` begins none.
pub(super) fn number_words(arguments: &str) -> impl Iterator<Item = &str> {
    let is_comment = |&(start, _): &(usize, &str)| !arguments[..start].ends_with(['.', ',']);
    let end = arguments.match_indices('#').find(is_comment).map_or(arguments.len(), |(start, _)| start);
    arguments[..end].split_whitespace()
}

/// Reads a decimal comma as a point, and every spelling of what is not finite as NaN.
pub(super) fn parse_float(word: &str) -> Result<f32> {
    if let Ok(number) = word.parse() {
        return Ok(number);
    }

    let plain = word.to_lowercase().replace(',', ".").replace('\u{2212}', "-");
    let unsigned = plain.trim_start_matches(['-', '+']);
    if ["nan(", "1.#", "\u{221e}"].iter().any(|start| unsigned.starts_with(start)) {
        return Ok(f32::NAN);
    }
    // The error quotes the word as the file has it.
    plain.parse().or_else(|_| parse_number(word))
}

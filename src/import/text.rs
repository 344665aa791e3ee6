//! Lines, words and numbers, for the formats that are text.

use crate::error::{Error, Result};
use std::borrow::Cow;
use std::str::FromStr;

/// How many characters of a bad number an error quotes.
const QUOTED_NUMBER_CHARS: usize = 30;

/// A line without the space around it.
pub(super) struct Line<'a> {
    /// Counts from 1.
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn is_blank_or_comment(&self) -> bool {
        self.text.is_empty() || self.text.starts_with('#')
    }
}

/// Decodes UTF-8, or the encoding that a byte-order mark announces.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(bytes);
    text
}

/// A bound on the memory that [`decode`] takes.
pub(super) fn decoded_bytes(bytes: &[u8]) -> usize {
    if str::from_utf8(bytes).is_ok() { 0 } else { bytes.len().saturating_mul(4) }
}

/// Splits text into lines. Old Macintosh tools end a line with a carriage return alone.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.zip(1..).map(|(line, number)| Line { number, text: line.trim() })
}

/// How many lines end in `text`, in the manner of any system.
pub(super) fn line_breaks(text: &str) -> usize {
    let bytes = text.as_bytes();
    let ends_line = |index: &usize| {
        bytes[*index] == b'\n' || (bytes[*index] == b'\r' && bytes.get(index + 1) != Some(&b'\n'))
    };
    (0..bytes.len()).filter(ends_line).count()
}

/// The words of a line before its first `#`.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    let before_comment = line.split_once('#').map_or(line, |(before, _)| before);
    before_comment.split_whitespace()
}

/// Like [`words`], but only a `#` at the start of a word begins a comment.
pub(super) fn words_allowing_hash(line: &str) -> impl Iterator<Item = &str> {
    line.split_whitespace().take_while(|word| !word.starts_with('#'))
}

pub(super) fn parse_number<T: FromStr>(word: &str) -> Result<T> {
    word.parse().map_err(|_| {
        let quoted = excerpt(word, QUOTED_NUMBER_CHARS);
        Error::invalid(format_args!("{quoted:?} is not a number that fits here"))
    })
}

/// The start of a word, to quote in an error. In a damaged file, a word can be of any length.
pub(super) fn excerpt(word: &str, max_chars: usize) -> String {
    word.chars().take(max_chars).collect()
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

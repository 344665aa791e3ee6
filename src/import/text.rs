//! Lines, words, numbers and XML, for the formats that are text.

use crate::error::{Error, Result, ensure};
use roxmltree::{Document, Node, ParsingOptions};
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

/// A text file without its byte-order mark, and in UTF-8 if it has one. The bytes of any other stay as they are.
pub(super) fn undecoded(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some(_) => Cow::Owned(decode(bytes).into_owned().into_bytes()),
        None => Cow::Borrowed(bytes),
    }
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

pub(super) struct Xml<'a> {
    pub document: Document<'a>,
    /// The bytes of space at the start of the file, which the parser is not given.
    leading_space: usize,
    /// The byte offset of each line feed.
    line_ends: Vec<usize>,
}

impl<'a> Xml<'a> {
    pub fn parse(text: &'a str, max_depth: usize) -> Result<Self> {
        check_markup(text, max_depth)?;
        let trimmed = text.trim_start();
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        Ok(Self {
            document: Document::parse_with_options(trimmed, options).map_err(Error::invalid)?,
            leading_space: text.len() - trimmed.len(),
            line_ends: text.match_indices('\n').map(|(offset, _)| offset).collect(),
        })
    }

    /// The line where `node` starts, from 1.
    pub fn line_of(&self, node: Node) -> usize {
        let offset = self.leading_space + node.range().start;
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    /// The elements named `tag`, at any depth.
    pub fn elements(&self, tag: &str) -> impl Iterator<Item = Node<'_, 'a>> {
        self.document.descendants().filter(move |node| node.has_tag_name(tag))
    }
}

/// A bound on the memory of a parsed text.
pub(super) fn parsed_bytes(text: &str) -> usize {
    let bytes_for = |byte: u8| match byte {
        b'<' => 400,
        b'=' => 200,
        b'\n' => 20,
        _ => 3,
    };
    text.bytes().map(bytes_for).fold(0, usize::saturating_add)
}

/// The parser recurses, and expands entities without counting their size. So deep nesting and entities are refused
/// before it runs.
fn check_markup(text: &str, max_depth: usize) -> Result<()> {
    let mut depth: usize = 0;
    let mut rest = text;
    while let Some((_, markup)) = rest.split_once('<') {
        let after = |end: &str| markup.split_once(end).map_or("", |(_, after)| after);
        ensure!(!markup.starts_with("!ENTITY"), "it declares an entity, and those are not read");

        if markup.starts_with("!--") {
            rest = after("-->");
        } else if markup.starts_with("![CDATA[") {
            rest = after("]]>");
        } else if markup.starts_with(['!', '?']) {
            rest = markup;
        } else {
            let (tag, after_tag) = markup.split_at(tag_length(markup));
            if tag.starts_with('/') {
                depth = depth.saturating_sub(1);
            } else if !tag.ends_with('/') {
                depth += 1;
            }
            ensure!(depth <= max_depth, "elements nest deeper than {max_depth}");
            rest = after_tag;
        }
    }
    Ok(())
}

/// The bytes before the first `>` that is not in quotes. No tag reaches past a `<`.
fn tag_length(markup: &str) -> usize {
    let mut open_quote = None;
    for (offset, byte) in markup.bytes().enumerate() {
        match (open_quote, byte) {
            (_, b'<') | (None, b'>') => return offset,
            (None, b'"' | b'\'') => open_quote = Some(byte),
            (Some(quote), _) if quote == byte => open_quote = None,
            _ => {}
        }
    }
    markup.len()
}

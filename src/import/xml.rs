//! Parses XML within a limit on nesting, and finds the lines of its elements.

use crate::error::{Error, Result, ensure};
use roxmltree::{Document, Node, ParsingOptions};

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

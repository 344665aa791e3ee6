//! Splits an OBJ or MTL file into statements.

use crate::import::text::{self, Line};
use std::borrow::Cow;

/// A line with its continuations.
pub(super) struct Statement<'a> {
    /// The line where it starts, from 1.
    pub line: usize,
    pub text: Cow<'a, str>,
}

/// The statements of a file. A backslash at the end of a line continues it.
pub(super) fn statements(file: &str) -> impl Iterator<Item = Statement<'_>> {
    // ZBrush ends a file with zeros, and DOS with another control character. Files that were joined each keep their mark.
    let is_padding = |letter: char| letter.is_control() || letter.is_whitespace() || letter == '\u{feff}';
    let mut lines =
        text::lines(file).map(move |line| Line { text: line.text.trim_matches(is_padding), ..line });
    std::iter::from_fn(move || {
        let first = lines.find(|line| !line.is_blank_or_comment())?;
        let mut text = Cow::Borrowed(first.text);
        while is_continued(&text) {
            let joined = text.to_mut();
            joined.pop();
            joined.push(' ');
            joined.extend(lines.next().map(|continuation| continuation.text));
        }
        Some(Statement { line: first.number, text })
    })
}

/// A name may end in a backslash too: that of a folder, or the byte of one in Shift JIS.
fn is_continued(line: &str) -> bool {
    match line.as_bytes() {
        [.., before, b'\\'] => before.is_ascii_whitespace() || before.is_ascii_digit(),
        _ => line == "\\",
    }
}

/// Tells materials apart by their names. The formats state no encoding, and two names that are not UTF-8 may decode alike.
pub(super) struct MaterialNames<'a>(Vec<&'a [u8]>);

impl<'a> MaterialNames<'a> {
    pub fn new(file: &'a [u8], text: &str) -> Self {
        let lines = file.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        let lines = lines.flat_map(|line| line.split(|&byte| byte == b'\r'));
        let is_other_encoding =
            text.contains(char::REPLACEMENT_CHARACTER) && encoding_rs::Encoding::for_bom(file).is_none();
        Self(if is_other_encoding { lines.collect() } else { Vec::new() })
    }

    /// The bytes of the `name` that is the argument of the statement on a line.
    pub fn bytes_of<'b>(&'b self, name: &'b str, line: usize) -> &'b [u8] {
        let Some(line) = self.0.get(line - 1).filter(|_| name.contains(char::REPLACEMENT_CHARACTER)) else {
            return name.as_bytes();
        };
        line.trim_ascii().splitn(2, u8::is_ascii_whitespace).last().unwrap_or_default().trim_ascii()
    }
}

/// The keyword of a statement's text, and its arguments.
pub(super) fn split_keyword(text: &str) -> (&str, &str) {
    let text = text.trim();
    split_first_word(text).unwrap_or((text, ""))
}

/// The first word, and the text after the space that ends it. `None` if no space ends it.
pub(super) fn split_first_word(text: &str) -> Option<(&str, &str)> {
    let (word, rest) = text.split_once(char::is_whitespace)?;
    Some((word, rest.trim_start()))
}

/// The words of some arguments before their comment. The `#` of Microsoft's `1.#QNAN` begins none.
pub(super) fn number_words(arguments: &str) -> impl Iterator<Item = &str> {
    let is_comment = |&(start, _): &(usize, &str)| !arguments[..start].ends_with(['.', ',']);
    let end = arguments.match_indices('#').find(is_comment).map_or(arguments.len(), |(start, _)| start);
    arguments[..end].split_whitespace()
}

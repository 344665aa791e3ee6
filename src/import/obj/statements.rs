//! Splits an OBJ or MTL file into statements.
//!
//! The formats state no encoding. A statement therefore keeps its bytes, by which names are matched.

use std::borrow::Cow;

/// DOS ends a text file with this byte.
const END_OF_FILE: u8 = 0x1a;

/// A line with its continuations.
pub(super) struct Statement<'a> {
    /// The line where it starts, from 1.
    pub line: usize,
    bytes: Cow<'a, [u8]>,
}

impl Statement<'_> {
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    /// All that follows the keyword, as it is in the file.
    pub fn name(&self) -> &[u8] {
        let keyword_end = self.bytes.iter().position(u8::is_ascii_whitespace).unwrap_or(self.bytes.len());
        self.bytes[keyword_end..].trim_ascii()
    }
}

/// The statements of a file. A backslash at the end of a line continues it.
pub(super) fn statements(file: &[u8]) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = lines(file).zip(1..);
    std::iter::from_fn(move || {
        let (first, line) = lines.find(|(line, _)| !line.is_empty() && !line.starts_with(b"#"))?;
        let mut bytes = Cow::Borrowed(first);
        while is_continued(&bytes) {
            let joined = bytes.to_mut();
            joined.pop();
            joined.push(b' ');
            if let Some((continuation, _)) = lines.next() {
                joined.extend(continuation);
            }
        }
        Some(Statement { line, bytes })
    })
}

/// A name may end in the byte of a backslash too: that of a folder, or one in Shift JIS.
fn is_continued(line: &[u8]) -> bool {
    match line {
        [.., before, b'\\'] => before.is_ascii_whitespace() || before.is_ascii_digit(),
        _ => line == b"\\",
    }
}

/// Lines without the space around them, or the zeros that ZBrush ends a file with. Old Macintosh tools end a line
/// with a carriage return alone.
fn lines(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_content = |byte: &u8| !byte.is_ascii_whitespace() && !matches!(*byte, 0 | END_OF_FILE);
    let by_line_feeds =
        file.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    by_line_feeds.flat_map(|line| line.split(|&byte| byte == b'\r')).map(move |line| {
        let end = line.iter().rposition(is_content).map_or(0, |last| last + 1);
        let trimmed = line[..end].trim_ascii_start();
        // Files that were joined each keep their byte-order mark.
        trimmed.strip_prefix("\u{feff}".as_bytes()).unwrap_or(trimmed)
    })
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

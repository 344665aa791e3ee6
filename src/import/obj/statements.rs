//! Splits an OBJ or MTL file into statements.

use crate::import::text::{self, Line};
use std::borrow::Cow;

/// A keyword and what follows it.
pub(super) struct Statement<'a> {
    /// The line where the statement starts.
    pub line: usize,
    pub keyword: &'a str,
    pub arguments: Cow<'a, str>,
}

/// The statements of a file. A backslash at the end of a line continues it.
pub(super) fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = text::lines(text);
    std::iter::from_fn(move || next_statement(&mut lines))
}

fn next_statement<'a>(lines: &mut impl Iterator<Item = Line<'a>>) -> Option<Statement<'a>> {
    let line = lines.find(|line| !line.is_blank_or_comment())?;
    let (keyword, arguments) = split_first_word(line.text).unwrap_or((line.text, ""));

    let mut arguments = Cow::Borrowed(arguments);
    while arguments.ends_with('\\') {
        let joined = arguments.to_mut();
        joined.pop();
        joined.push(' ');
        if let Some(continuation) = lines.next() {
            joined.push_str(continuation.text);
        }
    }

    Some(Statement { line: line.number, keyword, arguments })
}

/// The first word, and the text after the space that ends it. `None` if no space ends it.
pub(super) fn split_first_word(text: &str) -> Option<(&str, &str)> {
    let (word, rest) = text.split_once(char::is_whitespace)?;
    Some((word, rest.trim_start()))
}

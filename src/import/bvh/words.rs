//! The words of a BVH file, each with its line.

use crate::error::{At, Error, Result, ensure};
use crate::import::text::{excerpt, line_breaks, parse_float};

/// How many characters of an unexpected word an error quotes.
const QUOTED_CHARS: usize = 30;

pub(super) struct Words<'a> {
    /// What has not been read yet.
    rest: &'a str,
    /// The line of the word that was last read, from 1.
    pub line: usize,
}

/// DOS tools end a file with a control character, and some exporters with zeros.
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control()
}

fn is_line_end(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    /// A brace or a colon is a word of its own. A word that begins with `#` starts a comment.
    pub fn next(&mut self) -> Option<&'a str> {
        let mut start = self.rest.trim_start_matches(is_space);
        while start.starts_with('#') {
            start = start.trim_start_matches(|letter| !is_line_end(letter)).trim_start_matches(is_space);
        }
        if start.is_empty() {
            return None;
        }
        let skipped = &self.rest[..self.rest.len() - start.len()];
        self.line += line_breaks(skipped);

        let end = start.find(|letter| is_space(letter) || matches!(letter, '{' | '}' | ':'));
        let (word, rest) = start.split_at(end.unwrap_or(start.len()).max(1));
        self.rest = rest;
        Some(word)
    }

    /// Takes the next word if it is `keyword`, in any letter case.
    pub fn take(&mut self, keyword: &str) -> bool {
        let mut ahead = Self { ..*self };
        let is_next = ahead.next().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        if is_next {
            *self = ahead;
        }
        is_next
    }

    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        if self.take(keyword) { Ok(()) } else { Err(self.unexpected(keyword)) }
    }

    /// An error that quotes the next word, where `wanted` should be.
    pub fn unexpected(&mut self, wanted: &str) -> Error {
        match self.next() {
            Some(word) => {
                Error::invalid(format_args!("{:?} stands where {wanted} should", excerpt(word, QUOTED_CHARS)))
            }
            None => Error::invalid(format_args!("the file ends before {wanted}")),
        }
    }

    /// The next word as a finite number. `what` names it in an error.
    pub fn number(&mut self, what: &str) -> Result<f32> {
        let Some(word) = self.next() else { return Err(self.unexpected(what)) };
        let number = parse_float(word).at(what)?;
        ensure!(number.is_finite(), "{what} is not finite");
        Ok(number)
    }

    /// The next word as a number that need not be finite; `None` if it is the file's last word and no number, as where a
    /// file is cut short or ends in `END`.
    pub fn value(&mut self) -> Result<Option<f32>> {
        match self.next().map(parse_float) {
            Some(Err(_)) if self.is_at_end() => Ok(None),
            parsed => parsed.transpose().at("a value"),
        }
    }

    /// The rest of the line before any brace. A name may hold spaces and colons.
    pub fn name(&mut self) -> &'a str {
        let end = self.rest.find(['\n', '\r', '{']).unwrap_or(self.rest.len());
        let (name, rest) = self.rest.split_at(end);
        self.rest = rest;
        name.trim()
    }

    /// Whether nothing follows on the line of the last word.
    pub fn is_at_line_end(&self) -> bool {
        self.rest.chars().find(|&letter| is_line_end(letter) || !is_space(letter)).is_none_or(is_line_end)
    }

    pub fn is_at_end(&self) -> bool {
        Self { ..*self }.next().is_none()
    }
}

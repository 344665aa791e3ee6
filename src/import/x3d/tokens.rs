//! The tokens of the classic encoding. The XML encoding has the same within its attributes.

use crate::import::text::line_breaks;

const ODD_FLOATS: [&str; 4] = ["1.#IND", "1.#INF", "1.#QNAN", "1.#SNAN"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// Also `TRUE` and `FALSE`, as 1 and 0.
    Number(f64),
    Word(&'a str),
    /// What lies between two quotes, with its escapes.
    Text(&'a str),
    /// A brace or a square bracket.
    Bracket(u8),
    End,
}

pub(super) struct Tokens<'a> {
    /// What follows the upcoming token.
    rest: &'a str,
    upcoming: Token<'a>,
    /// How the latest word or number is written. A name may look like a number, as `True` does.
    pub spelling: &'a str,
    /// The line of the upcoming token, from 1.
    pub line: usize,
}

/// Commas are white space.
fn is_space(letter: char) -> bool {
    matches!(letter, '\0'..=' ' | ',' | '\u{a0}')
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self { rest: text, upcoming: Token::End, spelling: "", line: 1 };
        tokens.next();
        tokens
    }

    pub fn peek(&self) -> Token<'a> {
        self.upcoming
    }

    pub fn next(&mut self) -> Token<'a> {
        self.skip_space_and_comments();
        let following = self.scan();
        std::mem::replace(&mut self.upcoming, following)
    }

    /// Whether the upcoming token is followed by an opening brace, and so names a node.
    pub fn is_before_brace(&self) -> bool {
        self.spelling.starts_with(char::is_alphabetic)
            && self.rest.trim_start_matches(is_space).starts_with('{')
    }

    /// Takes the upcoming token if it is `token`.
    pub fn take(&mut self, token: Token) -> bool {
        let is_upcoming = self.upcoming == token;
        if is_upcoming {
            self.next();
        }
        is_upcoming
    }

    fn skip_space_and_comments(&mut self) {
        loop {
            self.advance(self.rest.len() - self.rest.trim_start_matches(is_space).len());
            if !self.rest.starts_with('#') {
                return;
            }
            self.advance(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
        }
    }

    fn scan(&mut self) -> Token<'a> {
        match self.rest.bytes().next() {
            None => Token::End,
            Some(bracket @ (b'{' | b'}' | b'[' | b']')) => {
                self.advance(1);
                Token::Bracket(bracket)
            }
            Some(b'"') => self.scan_text(),
            Some(_) => {
                // Microsoft's C runtime writes what is not finite as `1.#QNAN` and the like, which is no comment.
                let unsigned = self.rest.strip_prefix('-').unwrap_or(self.rest);
                let is_odd_float = ODD_FLOATS.iter().any(|start| unsigned.starts_with(start));
                let ends_word = |letter: char| {
                    is_space(letter)
                        || matches!(letter, '{' | '}' | '[' | ']' | '"')
                        || (letter == '#' && !is_odd_float)
                };
                let (word, rest) = self.rest.split_at(self.rest.find(ends_word).unwrap_or(self.rest.len()));
                (self.spelling, self.rest) = (word, rest);
                number(word).map_or(Token::Word(word), Token::Number)
            }
        }
    }

    /// A string that is never closed runs to the end.
    fn scan_text(&mut self) -> Token<'a> {
        self.advance(1);
        let mut length = 0;
        let mut is_escaped = false;
        for byte in self.rest.bytes() {
            if byte == b'"' && !is_escaped {
                break;
            }
            is_escaped = byte == b'\\' && !is_escaped;
            length += 1;
        }

        let text = self.advance(length);
        self.rest = self.rest.strip_prefix('"').unwrap_or(self.rest);
        Token::Text(text)
    }

    /// Moves on by `length` bytes, counts their lines, and returns them.
    fn advance(&mut self, length: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(length);
        self.line += line_breaks(passed);
        self.rest = rest;
        passed
    }
}

/// Any other word that begins with a letter is a name, even `inf`.
fn number(word: &str) -> Option<f64> {
    match word {
        "TRUE" | "true" | "True" => Some(1.0),
        "FALSE" | "false" | "False" => Some(0.0),
        "nan" | "NaN" => Some(f64::NAN),
        _ if word.contains('#') => Some(f64::NAN),
        _ if word.starts_with(char::is_alphabetic) => None,
        _ => match word.strip_prefix("0x").or_else(|| word.strip_prefix("0X")) {
            Some(digits) => u32::from_str_radix(digits, 16).ok().map(f64::from),
            None => word.parse().ok(),
        },
    }
}

/// Only quotes and backslashes are escaped. Any other backslash is one of a Windows path.
pub(super) fn unescaped(text: &str) -> String {
    text.replace("\\\"", "\"").replace("\\\\", "\\")
}

//! Splits GLSL into lines with the comments taken out, and recognises the directives among them.

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The lines of a file. Comments become spaces, so no directive hides in one and no driver meets
/// their non-ASCII text.
pub(super) struct Lines<'a> {
    remaining: std::str::Lines<'a>,
    /// The number of the line last returned, from 1.
    pub line_number: usize,
    /// The line on which a block comment that is still open began.
    pub open_comment_line: Option<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let remaining = text.trim_start_matches(BYTE_ORDER_MARK).lines();
        Self { remaining, line_number: 0, open_comment_line: None }
    }

    fn strip_comments(&mut self, line: &str) -> String {
        let mut code = String::new();
        let mut in_quotes = false;

        let mut characters = line.chars().peekable();
        while let Some(character) = characters.next() {
            let following = characters.peek().copied();

            if self.open_comment_line.is_some() {
                if character == '*' && following == Some('/') {
                    characters.next();
                    self.open_comment_line = None;
                    code.push(' ');
                }
                continue;
            }

            match (character, following) {
                ('/', Some('/')) if !in_quotes => break,
                ('/', Some('*')) if !in_quotes => {
                    characters.next();
                    self.open_comment_line = Some(self.line_number);
                }
                ('"', _) => {
                    in_quotes = !in_quotes;
                    code.push(character);
                }
                _ => code.push(character),
            }
        }
        code
    }
}

impl Iterator for Lines<'_> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let line = self.remaining.next()?;
        self.line_number += 1;
        Some(self.strip_comments(line))
    }
}

/// A preprocessor directive that matters to the expansion of includes.
#[derive(PartialEq)]
pub(super) enum Directive<'a> {
    /// `#include`, with the rest of its line.
    Include(&'a str),
    Version,
    Extension,
    /// `#if`, `#ifdef` or `#ifndef`.
    If,
    EndIf,
}

impl<'a> Directive<'a> {
    /// `None` for code, and for the directives that only the driver needs to understand.
    pub fn parse(line: &'a str) -> Option<Self> {
        let after_hash = line.trim_start().strip_prefix('#')?.trim_start();
        let keyword_length = after_hash.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(after_hash.len());
        let (keyword, argument) = after_hash.split_at(keyword_length);

        match keyword {
            "include" => Some(Self::Include(argument.trim())),
            "version" => Some(Self::Version),
            "extension" => Some(Self::Extension),
            "if" | "ifdef" | "ifndef" => Some(Self::If),
            "endif" => Some(Self::EndIf),
            _ => None,
        }
    }
}

//! Splits GLSL into lines with the comments taken out.

/// The lines of a file. Comments become spaces, so no directive hides in one and no driver meets
/// their non-ASCII text.
pub(super) struct Lines<'a> {
    rest: std::str::Lines<'a>,
    /// The number of the line last returned, from 1.
    pub number: usize,
    /// The line on which a comment that is still open began.
    pub open_comment: Option<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.trim_start_matches('\u{feff}').lines(), number: 0, open_comment: None }
    }
}

impl Iterator for Lines<'_> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let mut characters = self.rest.next()?.chars().peekable();
        self.number += 1;
        let (mut code, mut quoted) = (String::new(), false);
        while let Some(character) = characters.next() {
            match (self.open_comment, character, characters.peek()) {
                (Some(_), '*', Some('/')) => {
                    characters.next();
                    self.open_comment = None;
                    code.push(' ');
                }
                (Some(_), ..) => {}
                (None, '/', Some('/')) if !quoted => break,
                (None, '/', Some('*')) if !quoted => {
                    characters.next();
                    self.open_comment = Some(self.number);
                }
                (None, ..) => {
                    quoted ^= character == '"';
                    code.push(character);
                }
            }
        }
        Some(code)
    }
}

/// A preprocessor line's keyword and what follows it.
pub(super) fn directive(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start();
    let (keyword, argument) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
    Some((keyword, argument.trim()))
}

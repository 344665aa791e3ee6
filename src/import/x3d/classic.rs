//! The classic encoding, which VRML 97 and X3D share. A value's first token tells its type, so no node is known here.
//! The XML encoding has the same tokens within its attributes.

use super::tree::{BYTES_PER_NUMBER, BYTES_PER_STRING, MAX_DEPTH, Node, NodeId, Skipped, Tree, Value};
use crate::error::{At, Error, Result, ensure};
use crate::import::import::Import;
use crate::import::text::{excerpt, line_breaks};

/// How many characters of an unexpected word an error quotes.
const QUOTED_CHARS: usize = 30;
const ODD_FLOATS: [&str; 4] = ["1.#IND", "1.#INF", "1.#QNAN", "1.#SNAN"];

struct Parser<'a, 'source> {
    tokens: Tokens<'a>,
    tree: Tree,
    skipped: Skipped,
    import: &'a mut Import<'source>,
    /// How many nodes are open.
    depth: usize,
}

pub(super) fn parse(text: &str, import: &mut Import) -> Result<Tree> {
    let start = text.trim_start();
    ensure!(
        start.starts_with("#VRML") || start.starts_with("#X3D"),
        "line 1: it begins with neither #VRML nor #X3D"
    );

    let mut parser = Parser {
        tokens: Tokens::new(text),
        tree: Tree::default(),
        skipped: Skipped::default(),
        import,
        depth: 0,
    };
    let outcome = parser.parse_roots();
    outcome.at(format_args!("line {}", parser.tokens.line))?;
    Ok(parser.tree)
}

impl<'a> Parser<'a, '_> {
    fn parse_roots(&mut self) -> Result<()> {
        while self.tokens.peek() != Token::End {
            if !self.skip_statement()? {
                let root = self.parse_node()?;
                self.tree.roots.extend(root);
            }
        }
        Ok(())
    }

    /// Passes over a statement that is no node, and returns whether there was one.
    fn skip_statement(&mut self) -> Result<bool> {
        let Token::Word(keyword) = self.tokens.peek() else { return Ok(false) };
        let argument_count = match keyword {
            "UNIT" => return self.parse_unit().map(|()| true),
            "COMPONENT" => return self.skip_component().map(|()| true),
            "PROFILE" | "IMPORT" | "EXPORT" => 1,
            "META" => 2,
            "ROUTE" | "PROTO" | "EXTERNPROTO" => {
                self.skipped.note(keyword, self.tokens.line, self.import);
                3
            }
            _ => return Ok(false),
        };

        self.tokens.next();
        for _ in 0..argument_count {
            self.skip_argument()?;
        }
        if self.tokens.take(Token::Word("AS")) {
            self.skip_argument()?;
        }
        Ok(true)
    }

    fn parse_unit(&mut self) -> Result<()> {
        self.tokens.next();
        let category = self.word("a unit's category")?;
        self.name()?;
        let Token::Number(factor) = self.tokens.peek() else {
            return Err(self.unexpected("a unit's factor"));
        };
        self.tokens.next();
        self.tree.set_unit(category, factor)
    }

    /// Its name and its level may have spaces around their colon.
    fn skip_component(&mut self) -> Result<()> {
        self.tokens.next();
        self.word("a component")?;
        if matches!(self.tokens.peek(), Token::Word(word) if word.starts_with(':')) {
            self.tokens.next();
        }
        if matches!(self.tokens.peek(), Token::Number(_)) {
            self.tokens.next();
        }
        Ok(())
    }

    /// Passes over one token, or a pair of brackets with all between them.
    fn skip_argument(&mut self) -> Result<()> {
        let mut open_count: usize = 0;
        loop {
            match self.tokens.peek() {
                Token::Bracket(b'{' | b'[') => open_count += 1,
                Token::Bracket(_) if open_count > 0 => open_count -= 1,
                Token::Bracket(_) | Token::End => return Err(self.unexpected("the rest of a statement")),
                _ => {}
            }
            self.tokens.next();
            if open_count == 0 {
                return Ok(());
            }
        }
    }

    /// `None` for `NULL`, and for a node that is left out.
    fn parse_node(&mut self) -> Result<Option<NodeId>> {
        let line = self.tokens.line;
        if self.tokens.take(Token::Word("NULL")) {
            return Ok(None);
        }
        if self.tokens.take(Token::Word("USE")) {
            let name = self.name()?;
            return self.tree.used(&name, line, self.import);
        }

        let name = if self.tokens.take(Token::Word("DEF")) { self.name()? } else { String::new() };
        let kind = self.word("a node")?;
        if self.tokens.peek() != Token::Bracket(b'{') {
            return Err(self.unexpected(&format!("the {{ of {:?}", excerpt(kind, QUOTED_CHARS))));
        }

        let mut node = Node { kind: kind.into(), name, line, ..Node::default() };
        // These declare fields of their own, in another grammar.
        if matches!(kind, "Script" | "ComposedShader" | "PackagedShader" | "ShaderProgram") {
            self.skipped.note(kind, line, self.import);
            self.skip_argument()?;
        } else {
            self.parse_fields(&mut node)?;
        }
        self.tree.add(node, self.import).map(Some)
    }

    fn parse_fields(&mut self, node: &mut Node) -> Result<()> {
        ensure!(self.depth < MAX_DEPTH, "nodes nest deeper than {MAX_DEPTH}");
        self.depth += 1;
        self.tokens.next();
        while !self.tokens.take(Token::Bracket(b'}')) {
            if !self.skip_statement()? {
                let field = self.word("a field or }")?;
                let value = node.field_mut(field, self.import)?;
                self.parse_value(value)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn parse_value(&mut self, value: &mut Value) -> Result<()> {
        if !self.tokens.take(Token::Bracket(b'[')) {
            self.parse_item(value)?;
            while let Token::Number(_) = self.tokens.peek() {
                self.parse_item(value)?;
            }
            return Ok(());
        }

        while !self.tokens.take(Token::Bracket(b']')) {
            if !self.skip_statement()? {
                self.parse_item(value)?;
            }
        }
        Ok(())
    }

    fn parse_item(&mut self, value: &mut Value) -> Result<()> {
        match self.tokens.peek() {
            Token::Number(number) => {
                self.import.budget.bytes.spend(BYTES_PER_NUMBER)?;
                value.numbers.push(number);
                self.tokens.next();
            }
            Token::Text(text) => {
                self.import.budget.bytes.spend(BYTES_PER_STRING + 2 * text.len())?;
                value.strings.push(unescaped(text));
                self.tokens.next();
            }
            Token::Word(_) if value.numbers.is_empty() => value.nodes.extend(self.parse_node()?),
            Token::Word(_) => return Err(self.unexpected("a number or ]")),
            Token::Bracket(_) | Token::End => return Err(self.unexpected("a value")),
        }
        Ok(())
    }

    /// The name after `DEF` or `USE`. Some exporters write numbers there, which the grammar forbids.
    fn name(&mut self) -> Result<String> {
        let name = match self.tokens.peek() {
            Token::Word(name) | Token::Text(name) => name.into(),
            Token::Number(number) => number.to_string(),
            Token::Bracket(_) | Token::End => return Err(self.unexpected("a name")),
        };
        self.tokens.next();
        Ok(name)
    }

    fn word(&mut self, wanted: &str) -> Result<&'a str> {
        let Token::Word(word) = self.tokens.peek() else { return Err(self.unexpected(wanted)) };
        self.tokens.next();
        Ok(word)
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let found = match self.tokens.peek() {
            Token::End => return Error::invalid(format_args!("the file ends before {wanted}")),
            Token::Number(number) => number.to_string(),
            Token::Word(text) | Token::Text(text) => text.into(),
            Token::Bracket(bracket) => char::from(bracket).into(),
        };
        Error::invalid(format_args!("{:?} stands where {wanted} should", excerpt(&found, QUOTED_CHARS)))
    }
}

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
    /// The line of the upcoming token, from 1.
    pub line: usize,
}

/// Commas are white space.
fn is_space(letter: char) -> bool {
    matches!(letter, '\0'..=' ' | ',' | '\u{a0}')
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self { rest: text, upcoming: Token::End, line: 1 };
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
                self.rest = rest;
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

//! The classic encoding, which VRML 97 and X3D share. A value's first token tells its type, so no node is known here.

use super::tokens::{Token, Tokens, unescaped};
use super::tree::{
    BYTES_PER_NUMBER, BYTES_PER_STRING, MAX_DEPTH, Node, NodeId, Prototype, Skipped, Tree, Value,
};
use crate::error::{At, Error, Result, ensure};
use crate::import::import::Import;
use crate::import::text::excerpt;

/// How many characters of an unexpected word an error quotes.
const QUOTED_CHARS: usize = 30;
/// The words that declare a field with a value, and one without, in VRML 97 and in X3D.
const FIELDS: [&str; 4] = ["field", "exposedField", "initializeOnly", "inputOutput"];
const EVENTS: [&str; 4] = ["eventIn", "eventOut", "inputOnly", "outputOnly"];

struct Parser<'a, 'source> {
    tokens: Tokens<'a>,
    tree: &'a mut Tree,
    skipped: Skipped,
    import: &'a mut Import<'source>,
    /// How many nodes are open.
    depth: usize,
}

/// Returns the roots.
pub(super) fn parse(text: &str, tree: &mut Tree, import: &mut Import) -> Result<Vec<NodeId>> {
    let start = text.trim_start();
    ensure!(
        start.starts_with("#VRML") || start.starts_with("#X3D"),
        "line 1: it begins with neither #VRML nor #X3D"
    );

    tree.textures_multiply = start.starts_with("#X3D V4");
    let mut parser =
        Parser { tokens: Tokens::new(text), tree, skipped: Skipped::default(), import, depth: 0 };
    let outcome = parser.parse_nodes(Token::End);
    outcome.at(format_args!("line {}", parser.tokens.line))
}

impl<'a> Parser<'a, '_> {
    fn parse_nodes(&mut self, end: Token) -> Result<Vec<NodeId>> {
        let mut nodes = Vec::new();
        while !self.tokens.take(end) {
            if !self.parse_statement()? {
                nodes.extend(self.parse_node()?);
            }
        }
        Ok(nodes)
    }

    fn parse_prototype(&mut self) -> Result<()> {
        let (line, has_body) = (self.tokens.line, self.tokens.next() == Token::Word("PROTO"));
        let mut interface = Node { kind: self.name()?, line, ..Node::default() };
        if self.tokens.peek() != Token::Bracket(b'[') {
            return Err(self.unexpected("the [ of a prototype"));
        }
        self.tree.open_scope();
        self.parse_fields(&mut interface, b']', has_body)?;

        let (mut body, mut urls) = (Vec::new(), Value::default());
        if !has_body {
            self.parse_value(&mut urls)?;
        } else if self.tokens.take(Token::Bracket(b'{')) {
            self.depth += 1;
            body = self.parse_nodes(Token::Bracket(b'}'))?;
            self.depth -= 1;
        } else {
            return Err(self.unexpected("the { of a prototype"));
        }
        self.tree.declare(Prototype { interface, body, urls: urls.strings }, self.import)
    }

    /// Reads or passes over a statement that is no node, and returns whether there was one.
    fn parse_statement(&mut self) -> Result<bool> {
        let Token::Word(keyword) = self.tokens.peek() else { return Ok(false) };
        let argument_count = match keyword {
            "UNIT" => return self.parse_unit().map(|()| true),
            "COMPONENT" => return self.skip_component().map(|()| true),
            "PROFILE" | "IMPORT" | "EXPORT" => 1,
            "META" => 2,
            "PROTO" | "EXTERNPROTO" => return self.parse_prototype().map(|()| true),
            "ROUTE" => {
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

        let mut node =
            Node { kind: kind.into(), name, line, prototype: self.tree.prototype(kind), ..Node::default() };
        if matches!(kind, "Script" | "ComposedShader" | "PackagedShader" | "ShaderProgram") {
            self.skipped.note(kind, line, self.import);
            self.skip_argument()?;
        } else {
            self.parse_fields(&mut node, b'}', true)?;
        }
        self.tree.add(node, self.import).map(Some)
    }

    /// Reads from an opening bracket to `end`. Any node may declare fields, as a prototype does. Those of an `EXTERNPROTO` have no values.
    fn parse_fields(&mut self, node: &mut Node, end: u8, has_values: bool) -> Result<()> {
        ensure!(self.depth < MAX_DEPTH, "nodes nest deeper than {MAX_DEPTH}");
        self.depth += 1;
        self.tokens.next();
        while !self.tokens.take(Token::Bracket(end)) {
            if self.parse_statement()? {
                continue;
            }
            let (mut field, mut has_value) =
                (self.word(if end == b']' { "a field or ]" } else { "a field or }" })?, has_values);
            let is_event = EVENTS.contains(&field);
            let is_typed = matches!(self.tokens.peek(), Token::Word(kind) if kind.starts_with("SF") || kind.starts_with("MF"));
            if is_typed && (is_event || FIELDS.contains(&field)) {
                self.tokens.next();
                (field, has_value) = (self.word("a field's name")?, has_values && !is_event);
            }

            if self.tokens.take(Token::Word("IS")) {
                self.import.budget.bytes.spend(2 * BYTES_PER_STRING)?;
                node.links.push((field.into(), self.name()?));
            } else if has_value {
                let value = node.field_mut(field, self.import)?;
                self.parse_value(value)?;
            } else if !is_event {
                node.field_mut(field, self.import)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn parse_value(&mut self, value: &mut Value) -> Result<()> {
        if !self.tokens.take(Token::Bracket(b'[')) {
            self.parse_item(value)?;
            while matches!(self.tokens.peek(), Token::Number(_))
                && !value.numbers.is_empty()
                && !self.tokens.is_before_brace()
            {
                self.parse_item(value)?;
            }
            return Ok(());
        }

        while !self.tokens.take(Token::Bracket(b']')) {
            if !self.parse_statement()? {
                self.parse_item(value)?;
            }
        }
        Ok(())
    }

    fn parse_item(&mut self, value: &mut Value) -> Result<()> {
        match self.tokens.peek() {
            Token::Number(_) if self.tokens.is_before_brace() => value.nodes.extend(self.parse_node()?),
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
            Token::Number(_) => self.tokens.spelling.into(),
            Token::Bracket(_) | Token::End => return Err(self.unexpected("a name")),
        };
        self.tokens.next();
        Ok(name)
    }

    fn word(&mut self, wanted: &str) -> Result<&'a str> {
        let word = match self.tokens.peek() {
            Token::Word(word) => word,
            Token::Number(_) if self.tokens.spelling.starts_with(char::is_alphabetic) => self.tokens.spelling,
            _ => return Err(self.unexpected(wanted)),
        };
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

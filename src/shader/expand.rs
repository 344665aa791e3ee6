//! Replaces `#include` lines with their files.

use super::lines::{Lines, directive};
use super::{ExpandedShader, ShaderSource};
use crate::{Error, ErrorKind, Result};
use foldhash::{HashMap, HashSet};

const DEEPEST_NESTING: usize = 64;
const LARGEST_OUTPUT: usize = 16 << 20;

struct OpenFile<'a> {
    name: String,
    lines: Lines<'a>,
    guarded: bool,
}

struct Expansion<'a> {
    source: &'a ShaderSource,
    chain: Vec<OpenFile<'a>>,
    output: ExpandedShader,
    /// How many `#if` blocks are open.
    conditions: usize,
    included: HashSet<String>,
    /// Files that were included under an `#if`. Only the driver knows whether that took effect, so
    /// each copy gets a guard macro with this number.
    guards: HashMap<String, usize>,
    bytes_read: usize,
}

pub(super) fn expand(source: &ShaderSource) -> Result<ExpandedShader> {
    let (chain, output, included, guards) = Default::default();
    let mut expansion = Expansion { source, chain, output, conditions: 0, included, guards, bytes_read: 0 };
    expansion.run().map_err(|cause| {
        let places = expansion.chain.iter().map(|file| format!("{}:{}", file.name, file.lines.number));
        let chain = places.reduce(|outer, inner| format!("{outer} -> {inner}"));
        Error::new(ErrorKind::Shader, cause).at(chain.as_ref().unwrap_or(&source.main))
    })?;
    Ok(expansion.output)
}

impl Expansion<'_> {
    fn run(&mut self) -> Result<(), String> {
        self.preamble()?;
        self.open(self.source.main.clone())?;
        while let Some(file) = self.chain.last_mut() {
            let Some(line) = file.lines.next() else {
                if let Some(line) = file.lines.open_comment {
                    return Err(format!("the comment from line {line} is never closed"));
                }
                if self.chain.pop().is_some_and(|file| file.guarded) {
                    self.output.push_generated("#endif");
                }
                continue;
            };
            match directive(&line) {
                Some(("include", argument)) => self.include(argument)?,
                // The preamble has the main file's; an included file may have one for its editor's sake.
                Some(("version", _)) => {}
                other => {
                    match other {
                        Some(("if" | "ifdef" | "ifndef", _)) => self.conditions += 1,
                        Some(("endif", _)) => self.conditions = self.conditions.saturating_sub(1),
                        _ => {}
                    }
                    self.output.push(&line, &file.name, file.lines.number);
                }
            }
        }
        Ok(())
    }

    fn preamble(&mut self) -> Result<(), String> {
        let main = &self.source.main;
        let lines = Lines::new(self.source.file(main).unwrap_or_default()).zip(1..);
        match lines.into_iter().find(|(line, _)| matches!(directive(line), Some(("version", _)))) {
            Some((line, number)) => self.output.push(&line, main, number),
            None => self.output.push_generated("#version 330 core"),
        }
        for (name, value) in &self.source.defines {
            let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if !is_name || value.contains(['\n', '\r', '\\']) || value.contains("/*") {
                return Err(format!(
                    "cannot define {name:?} as {value:?}: a macro is a name and one line of code"
                ));
            }
            self.output.push_generated(&format!("#define {name} {value}"));
        }
        Ok(())
    }

    fn include(&mut self, argument: &str) -> Result<(), String> {
        let between = |open, close| argument.strip_prefix(open)?.strip_suffix(close);
        let wanted = between('"', '"').or(between('<', '>')).ok_or("#include needs a \"file name\"")?;
        let folder =
            self.chain.last().and_then(|file| file.name.rsplit_once('/')).map_or("", |split| split.0);
        let candidates = [normalize(&format!("{folder}/{wanted}")), normalize(wanted)];
        let found = candidates.into_iter().find(|name| self.source.file(name).is_some());
        self.open(found.ok_or_else(|| format!("there is no file {wanted:?} to include"))?)
    }

    fn open(&mut self, name: String) -> Result<(), String> {
        if self.chain.iter().any(|file| file.name == name) {
            return Err(format!("including {name:?} again makes a cycle"));
        }
        if self.included.contains(&name) {
            return Ok(());
        }
        let text = self.source.file(&name).unwrap_or_default();
        self.bytes_read += text.len() + 64;
        if self.chain.len() == DEEPEST_NESTING || self.bytes_read > LARGEST_OUTPUT {
            return Err(format!(
                "includes are limited to {DEEPEST_NESTING} levels and {LARGEST_OUTPUT} bytes"
            ));
        }
        let guarded = self.conditions > 0 || self.guards.contains_key(&name);
        if guarded {
            let next = self.guards.len();
            let guard = *self.guards.entry(name.clone()).or_insert(next);
            self.output.push_generated(&format!("#ifndef RIGL_INCLUDED_{guard}"));
            self.output.push_generated(&format!("#define RIGL_INCLUDED_{guard}"));
        }
        if self.conditions == 0 {
            self.included.insert(name.clone());
        }
        self.chain.push(OpenFile { name, lines: Lines::new(text), guarded });
        Ok(())
    }
}

/// One spelling for each path: forward slashes, and no `.` or `..`.
pub(super) fn normalize(name: &str) -> String {
    let mut folders = Vec::new();
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = folders.pop(),
            part => folders.push(part),
        }
    }
    folders.join("/")
}

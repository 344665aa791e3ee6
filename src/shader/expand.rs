//! Replaces `#include` lines with their files.

use super::expanded_shader::ExpandedShader;
use super::shader_source::{ShaderSource, normalize_path};
use crate::error::{Error, ErrorKind, Result};
use foldhash::{HashMap, HashSet};

const MAX_INCLUDE_DEPTH: usize = 64;
const MAX_BYTES_READ: usize = 16 << 20;
/// Counted for each inclusion on top of its text, so that even empty files reach [`MAX_BYTES_READ`].
const BYTES_PER_INCLUSION: usize = 64;
const DEFAULT_VERSION: &str = "#version 330 core";
const BYTE_ORDER_MARK: char = '\u{feff}';

impl ShaderSource {
    /// Resolves the includes. The error for a missing file or a cycle shows the include chain.
    pub(crate) fn expand(&self, preamble: &Preamble) -> Result<ExpandedShader> {
        let mut preprocessor = Preprocessor::new(self, preamble);
        if let Err(cause) = preprocessor.run() {
            return Err(Error::new(ErrorKind::Shader, cause).at(preprocessor.include_chain()));
        }
        preprocessor.output.fill_line(preprocessor.declarations_line, &preamble.declarations);
        Ok(preprocessor.output)
    }
}

/// A file that has been read in part.
struct OpenFile<'a> {
    name: String,
    lines: Lines<'a>,
    /// Whether an include guard was opened for it, and must be closed after its last line.
    is_guarded: bool,
}

/// One expansion under way. Its methods fail with a bare cause, and leave `open_files` at the faulty line.
struct Preprocessor<'a> {
    source: &'a ShaderSource,
    preamble: &'a Preamble,
    /// Where the empty line begins that follows the last `#extension` so far. The preamble's declarations go there.
    declarations_line: usize,
    lacks_declarations_line: bool,
    output: ExpandedShader,
    /// The main file first, and the file that is being read last.
    open_files: Vec<OpenFile<'a>>,
    /// How many `#if` blocks are open.
    conditional_depth: usize,
    /// Files that were included outside any `#if`, and so are never needed again.
    included: HashSet<String>,
    /// Files that were included under an `#if`. Only the driver knows whether that took effect, so
    /// each copy gets a guard macro with this number.
    guard_numbers: HashMap<String, usize>,
    bytes_read: usize,
}

impl<'a> Preprocessor<'a> {
    fn new(source: &'a ShaderSource, preamble: &'a Preamble) -> Self {
        Self {
            source,
            preamble,
            declarations_line: 0,
            lacks_declarations_line: true,
            output: ExpandedShader::default(),
            open_files: Vec::new(),
            conditional_depth: 0,
            included: HashSet::default(),
            guard_numbers: HashMap::default(),
            bytes_read: 0,
        }
    }

    fn run(&mut self) -> Result<(), String> {
        self.write_version();
        if let Some(extension) = self.preamble.extension {
            self.output.push_generated_line(extension);
        }
        self.write_defines()?;
        self.open_file(self.source.main.clone())?;

        loop {
            self.leave_line_for_declarations();
            let Some(file) = self.open_files.last_mut() else { return Ok(()) };
            let Some(line) = file.lines.next() else {
                self.close_file()?;
                continue;
            };

            match Directive::parse(&line) {
                Some(Directive::Include(argument)) => {
                    let name = self.resolve_include(argument)?;
                    self.open_file(name)?;
                    continue;
                }
                // The main file's is already written; an included file may have one for its editor's sake.
                Some(Directive::Version) => continue,
                Some(Directive::If) => self.conditional_depth += 1,
                Some(Directive::EndIf) => self.conditional_depth = self.conditional_depth.saturating_sub(1),
                Some(Directive::Extension) => self.lacks_declarations_line = true,
                None => {}
            }
            self.output.push_line(&line, &file.name, file.lines.line_number);
        }
    }

    fn leave_line_for_declarations(&mut self) {
        let is_unconditional =
            || self.conditional_depth == 0 && self.open_files.iter().all(|file| !file.is_guarded);
        if self.lacks_declarations_line && !self.preamble.declarations.is_empty() && is_unconditional() {
            self.lacks_declarations_line = false;
            self.declarations_line = self.output.text().len();
            self.output.push_generated_line("");
        }
    }

    /// Writes the preamble's `#version` line, or else the main file's, wherever it stands, or else the default.
    fn write_version(&mut self) {
        if let Some(version) = &self.preamble.version {
            return self.output.push_generated_line(version);
        }
        let main = &self.source.main;
        let text = self.source.file(main).unwrap_or_default();

        for (line, line_number) in Lines::new(text).zip(1..) {
            if Directive::parse(&line) == Some(Directive::Version) {
                self.output.push_line(&line, main, line_number);
                return;
            }
        }
        self.output.push_generated_line(DEFAULT_VERSION);
    }

    fn write_defines(&mut self) -> Result<(), String> {
        for (name, value) in &self.source.defines {
            if !is_identifier(name) || !stays_on_one_line(value) {
                return Err(format!(
                    "cannot define {name:?} as {value:?}: a macro is a name and one line of code"
                ));
            }
            self.output.push_generated_line(&format!("#define {name} {value}"));
        }
        Ok(())
    }

    /// The file that an `#include` means: the one beside the including file, or else the one from the top.
    fn resolve_include(&self, argument: &str) -> Result<String, String> {
        let path = unquote(argument).ok_or("#include needs a \"file name\"")?;
        let including_file = self.open_files.last().map_or("", |file| &file.name);
        let folder = including_file.rsplit_once('/').map_or("", |(folder, _file)| folder);

        let candidates = [normalize_path(&format!("{folder}/{path}")), normalize_path(path)];
        let found = candidates.into_iter().find(|name| self.source.file(name).is_some());
        found.ok_or_else(|| format!("there is no file {path:?} to include"))
    }

    /// Starts reading a file, unless the output is certain to have it already.
    fn open_file(&mut self, name: String) -> Result<(), String> {
        if self.open_files.iter().any(|file| file.name == name) {
            return Err(format!("including {name:?} again makes a cycle"));
        }
        if self.included.contains(&name) {
            return Ok(());
        }

        let text = self.source.file(&name).unwrap_or_default();
        self.bytes_read += text.len() + BYTES_PER_INCLUSION;
        if self.open_files.len() == MAX_INCLUDE_DEPTH || self.bytes_read > MAX_BYTES_READ {
            return Err(format!(
                "includes are limited to {MAX_INCLUDE_DEPTH} levels and {MAX_BYTES_READ} bytes"
            ));
        }

        let is_conditional = self.conditional_depth > 0;
        let is_guarded = is_conditional || self.guard_numbers.contains_key(&name);
        if is_guarded {
            self.open_guard(&name);
        }
        if !is_conditional {
            self.included.insert(name.clone());
        }

        self.open_files.push(OpenFile { name, lines: Lines::new(text), is_guarded });
        Ok(())
    }

    fn open_guard(&mut self, file_name: &str) {
        let unused_number = self.guard_numbers.len();
        let number = *self.guard_numbers.entry(file_name.to_owned()).or_insert(unused_number);

        self.output.push_generated_line(&format!("#ifndef RIGL_INCLUDED_{number}"));
        self.output.push_generated_line(&format!("#define RIGL_INCLUDED_{number}"));
    }

    /// Leaves the innermost file, whose last line has been read.
    fn close_file(&mut self) -> Result<(), String> {
        let Some(file) = self.open_files.last() else { return Ok(()) };
        if let Some(line) = file.lines.open_comment_line {
            return Err(format!("the comment from line {line} is never closed"));
        }

        if file.is_guarded {
            self.output.push_generated_line("#endif");
        }
        self.open_files.pop();
        Ok(())
    }

    /// The line that is being read, as `main.vert:3 -> common.glsl:12`.
    fn include_chain(&self) -> String {
        if self.open_files.is_empty() {
            return self.source.main.clone();
        }

        let locations: Vec<String> =
            self.open_files.iter().map(|file| format!("{}:{}", file.name, file.lines.line_number)).collect();
        locations.join(" -> ")
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether a macro's value is free of line breaks, line continuations and block comments.
fn stays_on_one_line(value: &str) -> bool {
    !value.contains(['\n', '\r', '\\']) && !value.contains("/*")
}

/// The path in `"path"` or `<path>`.
fn unquote(argument: &str) -> Option<&str> {
    let between = |open: char, close: char| argument.strip_prefix(open)?.strip_suffix(close);
    between('"', '"').or_else(|| between('<', '>'))
}

/// The lines that the preprocessor adds to a shader.
#[derive(Clone, Debug, Default)]
pub(crate) struct Preamble {
    /// Takes the place of the shader's own `#version` line.
    pub version: Option<String>,
    /// Follows the version.
    pub extension: Option<&'static str>,
    /// One line, which follows the last `#extension`, since GLSL ES allows no code before one.
    pub declarations: String,
}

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
enum Directive<'a> {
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

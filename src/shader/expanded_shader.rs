//! Takes a driver's line numbers back to the files that the lines came from.
//!
//! `#line` cannot do this: Mesa ignores its source number.

/// Stands for the file of a line that the preprocessor wrote itself.
const GENERATED_FILE: &str = "<generated>";

/// GLSL with its includes resolved, ready for the driver.
#[derive(Clone, Debug, Default)]
pub struct ExpandedShader {
    text: String,
    line_count: usize,
    /// In the order of the text. Each runs up to the start of the next.
    spans: Vec<Span>,
}

/// Consecutive lines from one file. Lines count from 1.
#[derive(Clone, Debug)]
struct Span {
    first_line: usize,
    file: String,
    first_line_in_file: usize,
}

/// Where a line of the expanded text came from.
#[derive(PartialEq)]
struct Origin<'a> {
    file: &'a str,
    line: usize,
}

/// A line of a compile log, split around the location that it names.
struct LogLine<'a> {
    before: &'a str,
    /// The line of the expanded text that the driver means.
    shader_line: usize,
    after: &'a str,
}

impl ExpandedShader {
    /// The GLSL.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Rewrites the locations in a driver's compile log as `file:line`.
    pub fn map_log(&self, log: &str) -> String {
        let map_or_keep = |line: &str| self.map_log_line(line).unwrap_or_else(|| line.to_owned());
        let lines: Vec<String> = log.trim_end().lines().map(map_or_keep).collect();
        lines.join("\n")
    }

    /// Whether any line came from `file`.
    pub(crate) fn includes(&self, file: &str) -> bool {
        self.spans.iter().any(|span| span.file == file)
    }

    /// Writes `code` into the empty line that begins at this byte, which moves no other line.
    pub(super) fn fill_line(&mut self, start: usize, code: &str) {
        self.text.insert_str(start, code);
    }

    /// Appends `code`, which is line number `line` of `file`.
    pub(super) fn push_line(&mut self, code: &str, file: &str, line: usize) {
        // A lone carriage return would count as a line for the driver.
        let characters = code.chars().map(|character| if character == '\r' { ' ' } else { character });
        self.text.extend(characters);
        self.text.push('\n');
        self.line_count += 1;

        let continues_last_span = self.origin(self.line_count) == Some(Origin { file, line });
        if !continues_last_span {
            self.spans.push(Span {
                first_line: self.line_count,
                file: file.to_owned(),
                first_line_in_file: line,
            });
        }
    }

    /// Appends a line that comes from no file.
    pub(super) fn push_generated_line(&mut self, code: &str) {
        self.push_line(code, GENERATED_FILE, self.line_count + 1);
    }

    /// `None` if the line names no location in this shader.
    fn map_log_line(&self, log_line: &str) -> Option<String> {
        let LogLine { before, shader_line, after } = LogLine::parse(log_line)?;
        let Origin { file, line } = self.origin(shader_line)?;
        Some(format!("{before}{file}:{line}{after}"))
    }

    /// A line past the end counts as the last one.
    fn origin(&self, shader_line: usize) -> Option<Origin<'_>> {
        let shader_line = shader_line.min(self.line_count);
        let spans_begun = self.spans.partition_point(|span| span.first_line <= shader_line);
        let span = self.spans[..spans_begun].last()?;
        Some(Origin { file: &span.file, line: span.first_line_in_file + shader_line - span.first_line })
    }
}

impl<'a> LogLine<'a> {
    /// Looks for `0:12` (Mesa, AMD, Intel, Apple) or `0(12)` (NVIDIA) at the first digit of the line.
    fn parse(line: &'a str) -> Option<Self> {
        let first_digit = line.find(|c: char| c.is_ascii_digit())?;
        let (before, location) = line.split_at(first_digit);

        let from_number = location.strip_prefix('0')?.strip_prefix([':', '('])?;
        let digit_count = from_number.find(|c: char| !c.is_ascii_digit())?;
        let (digits, mut after) = from_number.split_at(digit_count);
        if location.starts_with("0(") {
            after = after.strip_prefix(')').unwrap_or(after);
        }

        Some(Self { before, shader_line: digits.parse().ok()?, after })
    }
}

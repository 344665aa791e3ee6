//! Takes a driver's line numbers back to the files that the lines came from.
//!
//! `#line` cannot do this: Mesa ignores its source number.

/// GLSL with its includes resolved, ready for the driver.
#[derive(Clone, Debug, Default)]
pub struct ExpandedShader {
    text: String,
    lines: usize,
    spans: Vec<Span>,
}

/// Consecutive lines from one file. Lines count from 1.
#[derive(Clone, Debug)]
struct Span {
    first: usize,
    file: String,
    first_in_file: usize,
}

impl ExpandedShader {
    /// The GLSL.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Rewrites the places in a driver's compile log as `file:line`.
    pub fn map_log(&self, log: &str) -> String {
        let map_line =
            |line: &str| match find_place(line).and_then(|(range, n)| Some((range, self.origin(n)?))) {
                Some((range, (file, number))) => {
                    format!("{}{file}:{number}{}", &line[..range.start], &line[range.end..])
                }
                None => line.to_owned(),
            };
        log.trim_end().lines().map(map_line).collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn includes(&self, file: &str) -> bool {
        self.spans.iter().any(|span| span.file == file)
    }

    fn origin(&self, line: usize) -> Option<(&str, usize)> {
        let line = line.min(self.lines);
        let span = &self.spans[self.spans.partition_point(|span| span.first <= line).checked_sub(1)?];
        Some((&span.file, span.first_in_file + line - span.first))
    }

    pub(super) fn push(&mut self, line: &str, file: &str, number: usize) {
        // A lone carriage return would count as a line for the driver.
        self.text.extend(line.chars().map(|character| if character == '\r' { ' ' } else { character }));
        self.text.push('\n');
        self.lines += 1;
        if self.origin(self.lines) != Some((file, number)) {
            self.spans.push(Span { first: self.lines, file: file.to_owned(), first_in_file: number });
        }
    }

    pub(super) fn push_generated(&mut self, line: &str) {
        self.push(line, "<generated>", self.lines + 1);
    }
}

/// Finds `0:12` (Mesa, AMD, Intel, Apple) or `0(12)` (NVIDIA) at the first digit of a log line.
fn find_place(line: &str) -> Option<(std::ops::Range<usize>, usize)> {
    let start = line.find(|c: char| c.is_ascii_digit())?;
    let rest = line[start..].strip_prefix('0')?;
    let digits = rest.strip_prefix([':', '('])?;
    let length = digits.find(|c: char| !c.is_ascii_digit())?;
    let closed = usize::from(rest.starts_with('(') && digits[length..].starts_with(')'));
    Some((start..start + 2 + length + closed, digits[..length].parse().ok()?))
}

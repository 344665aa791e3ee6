//! .fap: a header line, then for each frame 68 flags, the frame's number and the flagged values.

use crate::error::{At, Error, Result, ensure};
use crate::import::source::read_standalone_file;
use crate::import::text::{self, Line, parse_number};
use crate::model::{FapAnimation, Faps};
use std::fmt::Display;
use std::iter::Peekable;
use std::path::Path;
use std::str::FromStr;

const FAP_COUNT: usize = 68;
const VISEME_FAP: u8 = 1;
const EXPRESSION_FAP: u8 = 2;

/// The visemes end in one flag and the expressions in two, which say how the sender defined them.
const VISEME_DEFINITION_FLAGS: usize = 1;
const EXPRESSION_DEFINITION_FLAGS: usize = 2;

impl FapAnimation {
    /// Reads a .fap file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = read_standalone_file(path)?;
        Self::from_bytes(&path.to_string_lossy(), &bytes)
    }

    /// Reads a .fap file from memory. `name` stands for it in messages.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes);
        let mut lines = text::lines(&text).filter(|line| !line.is_blank_or_comment());
        let Some(header) = lines.next() else {
            return Err(Error::invalid("the file is empty").at(name));
        };

        let mut parser = Parser { words: lines.flat_map(words_of).peekable(), line: header.number };
        let animation = parser.read_animation(header.text);
        animation.at(format_args!("{name}: line {}", parser.line))
    }
}

struct Header {
    frame_rate: f32,
    frame_count: usize,
}

impl Header {
    fn parse(line: &str) -> Result<Self> {
        // The name may hold spaces, so the numbers are taken from the end.
        let words: Vec<&str> = text::words_allowing_hash(line).collect();
        let [_version, .., frame_rate, frame_count] = words[..] else {
            return Err(Error::invalid("the header must be: version, name, frame rate, frames"));
        };

        let frame_rate: f32 = parse_number(frame_rate).at("the frame rate")?;
        let frame_count: usize = parse_number(frame_count).at("the frame count")?;
        ensure!(
            frame_rate > 0.0 && frame_rate.is_finite() && frame_count > 0,
            "the frame rate and the frame count must be above 0"
        );
        Ok(Self { frame_rate, frame_count })
    }
}

struct Frame {
    number: u32,
    faps: Faps,
}

struct Word<'a> {
    line: usize,
    text: &'a str,
}

fn words_of(line: Line<'_>) -> impl Iterator<Item = Word<'_>> {
    text::words(line.text).map(move |text| Word { line: line.number, text })
}

/// Reads the words after the header, however they are spread over lines.
struct Parser<'a, I: Iterator<Item = Word<'a>>> {
    words: Peekable<I>,
    /// The line that an error names: that of the word last read.
    line: usize,
}

impl<'a, I: Iterator<Item = Word<'a>>> Parser<'a, I> {
    fn read_animation(&mut self, header: &str) -> Result<FapAnimation> {
        let Header { frame_rate, frame_count } = Header::parse(header)?;

        let mut frames: Vec<(f32, Faps)> = Vec::new();
        while self.words.peek().is_some() {
            let Frame { number, faps } = self.read_frame()?;
            let time = number as f32 / frame_rate;
            let is_in_order = frames.last().is_none_or(|&(previous_time, _)| previous_time < time);
            ensure!(time.is_finite() && is_in_order, "frame {number} does not come after the one before it");
            frames.push((time, faps));
        }

        let found = frames.len();
        ensure!(found >= frame_count, "the file ends after {found} of its {frame_count} frames");
        Ok(FapAnimation { frames })
    }

    fn read_frame(&mut self) -> Result<Frame> {
        let flags = self.read_flags()?;
        let flags_line = self.line;

        let number = self.read_number("the frame number")?;
        let values_line = self.line;

        let mut faps = Faps::default();
        for (is_flagged, fap) in flags.into_iter().zip(1..) {
            if is_flagged {
                self.read_value(fap, &mut faps)?;
            }
        }

        // Where the values have a line of their own, a frame that ends inside a line has too few or too many.
        let ends_inside_line = self.words.peek().is_some_and(|word| word.line == self.line);
        if values_line != flags_line && ends_inside_line {
            self.line = values_line;
            let cause = format!("frame {number} does not have one value for each of its flags");
            return Err(Error::invalid(cause));
        }
        Ok(Frame { number, faps })
    }

    /// Which FAPs the frame has a value for, from FAP 1 up.
    fn read_flags(&mut self) -> Result<[bool; FAP_COUNT]> {
        let mut flags = [false; FAP_COUNT];
        for (is_flagged, fap) in flags.iter_mut().zip(1..) {
            let flag: u8 = self.read_number(format_args!("the flag of FAP {fap}"))?;
            ensure!(flag <= 1, "the flag of FAP {fap} is {flag}, and must be 0 or 1");
            *is_flagged = flag == 1;
        }
        Ok(flags)
    }

    fn read_value(&mut self, fap: u8, faps: &mut Faps) -> Result<()> {
        let what = format_args!("the value of FAP {fap}");
        match fap {
            VISEME_FAP => {
                let first = self.read_number(what)?;
                let second = self.read_number(what)?;
                let blend = self.read_number(what)?;
                faps.set_visemes(first, second, blend)?;
                self.skip_flags(VISEME_DEFINITION_FLAGS, what)?;
            }
            EXPRESSION_FAP => {
                let first = self.read_number(what)?;
                let first_intensity = self.read_number(what)?;
                let second = self.read_number(what)?;
                let second_intensity = self.read_number(what)?;
                faps.set_expressions([(first, first_intensity), (second, second_intensity)])?;
                self.skip_flags(EXPRESSION_DEFINITION_FLAGS, what)?;
            }
            _ => {
                let value = self.read_number(what)?;
                faps.set(fap, value)?;
            }
        }
        Ok(())
    }

    fn skip_flags(&mut self, count: usize, what: impl Display) -> Result<()> {
        for _ in 0..count {
            self.read_number::<u8>(&what)?;
        }
        Ok(())
    }

    /// Reads the next word as a number. `what` names it in an error.
    fn read_number<T: FromStr>(&mut self, what: impl Display) -> Result<T> {
        let Some(word) = self.words.next() else {
            return Err(Error::invalid(format_args!("the file ends before {what}")));
        };
        self.line = word.line;
        parse_number(word.text).at(what)
    }
}

//! .fap: a header line, then for each frame 68 flags, the frame's number and the flagged values.

use crate::error::{At, ensure};
use crate::import::source::{lines, number, text};
use crate::{Error, FapAnimation, Faps, Result};
use std::path::Path;

struct Words<'a, I: Iterator<Item = (usize, &'a str)>> {
    rest: std::iter::Peekable<I>,
    /// Of the word last read.
    line: usize,
}

impl FapAnimation {
    /// Reads a .fap file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        super::load(path.as_ref(), Self::from_bytes)
    }

    /// Reads a .fap file from memory. `name` stands for it in messages.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let text = text(bytes);
        let mut lines = lines(&text).filter(|(_, line)| !line.starts_with('#') && !line.is_empty());
        let (line, header) = lines.next().ok_or_else(|| Error::invalid("the file is empty").at(name))?;
        let words = lines.flat_map(|(line, text)| {
            text.split('#').take(1).flat_map(str::split_whitespace).map(move |word| (line, word))
        });
        let mut words = Words { rest: words.peekable(), line };
        words.animation(header).map_err(|error| error.at(format_args!("{name}: line {}", words.line)))
    }
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Words<'a, I> {
    fn animation(&mut self, header: &str) -> Result<FapAnimation> {
        // The name may hold spaces, so the numbers are taken from the end.
        let header: Vec<&str> = header.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        let [_, .., rate, count] = header[..] else {
            return Err(Error::invalid("the header must be: version, name, frame rate, frames"));
        };
        let (rate, count): (f32, usize) =
            (number(rate).at("the frame rate")?, number(count).at("the frame count")?);
        ensure!(
            rate > 0.0 && rate.is_finite() && count > 0,
            "the frame rate and the frame count must be above 0"
        );
        let mut frames: Vec<(f32, Faps)> = Vec::new();
        while self.rest.peek().is_some() {
            let (index, faps) = self.frame()?;
            let time = index as f32 / rate;
            ensure!(
                time.is_finite() && frames.last().is_none_or(|last| last.0 < time),
                "frame {index} does not come after the one before it"
            );
            frames.push((time, faps));
        }
        ensure!(frames.len() >= count, "the file ends after {} of its {count} frames", frames.len());
        Ok(FapAnimation { frames })
    }

    fn next<T: std::str::FromStr>(&mut self, what: impl std::fmt::Display) -> Result<T> {
        let (line, word) =
            self.rest.next().ok_or_else(|| Error::invalid(format_args!("the file ends before {what}")))?;
        self.line = line;
        number(word).at(what)
    }

    fn frame(&mut self) -> Result<(u32, Faps)> {
        let mut flags = [0u8; 68];
        for (flag, fap) in flags.iter_mut().zip(1..) {
            *flag = self.next(format_args!("the flag of FAP {fap}"))?;
            ensure!(*flag <= 1, "the flag of FAP {fap} is {flag}, and must be 0 or 1");
        }
        let flags_line = self.line;
        let (index, mut faps) = (self.next("the frame number")?, Faps::default());
        let values_line = self.line;
        for fap in (1..=68).filter(|&fap| flags[usize::from(fap) - 1] == 1) {
            let what = format_args!("the value of FAP {fap}");
            match fap {
                1 => faps.set_visemes(self.next(what)?, self.next(what)?, self.next(what)?)?,
                2 => faps.set_expressions([
                    (self.next(what)?, self.next(what)?),
                    (self.next(what)?, self.next(what)?),
                ])?,
                _ => faps.set(fap, self.next(what)?)?,
            };
            // FAP 1 ends in one flag and FAP 2 in two, which say how the sender defined them.
            (0..if fap <= 2 { fap } else { 0 }).try_for_each(|_| self.next::<u8>(what).map(drop))?;
        }
        // A frame that ends inside a line of its own has too few or too many values.
        if values_line != flags_line && self.rest.peek().is_some_and(|&(line, _)| line == self.line) {
            self.line = values_line;
            return Err(Error::invalid(format_args!(
                "frame {index} does not have one value for each of its flags"
            )));
        }
        Ok((index, faps))
    }
}

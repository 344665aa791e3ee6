//! Biovision's BVH: a skeleton and one clip, in the file's own units and axes.

use super::budget::{BYTES_PER_TRACK, BYTES_PER_TRACK_VALUE};
use super::import::Import;
use super::text::{self, excerpt, line_breaks, parse_float};
use crate::anim::{ClipBuilder, Interpolation, Transform};
use crate::error::{At, Error, Result, ensure};
use crate::handle::JointId;
use crate::model::Model;
use glam::{Quat, Vec3};

/// Position, rotation and scale, along three axes each.
const MOST_CHANNELS: f32 = 9.0;
/// The memory of one frame of the joint whose tracks are being made.
const WORKING_BYTES_PER_FRAME: usize = 96;
/// How many characters of an unexpected word an error quotes.
const QUOTED_CHARS: usize = 30;
/// A name goes on for no more than this many bytes after a brace within it.
const LONGEST_NAME: usize = 256;

pub(super) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    import.budget.bytes.spend(text::decoded_bytes(bytes))?;
    let text = text::decode(bytes);
    let mut words = Words::new(&text);

    let outcome = read_sections(&mut words, import);
    outcome.at(format_args!("line {}", words.line))?;
    Ok(import.build())
}

fn read_sections(words: &mut Words, import: &mut Import) -> Result<()> {
    let joints = read_hierarchy(words, import)?;
    if words.is_at_end() { Ok(()) } else { read_motion(&joints, words, import) }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Position,
    Rotation,
    Scale,
}

/// What one column of the motion drives.
#[derive(Clone, Copy)]
pub(super) struct Channel {
    pub property: Property,
    pub axis: usize,
}

struct AnimatedJoint {
    pub id: JointId,
    pub offset: Vec3,
    pub channels: Vec<Channel>,
}

/// A joint whose closing brace is still to come.
struct OpenJoint<'a> {
    id: JointId,
    name: &'a str,
}

/// Adds the joints to the model, and returns them in the order of their columns. An end site becomes a joint that is
/// named after its parent.
fn read_hierarchy(words: &mut Words, import: &mut Import) -> Result<Vec<AnimatedJoint>> {
    words.expect("HIERARCHY")?;
    let mut joints = Vec::new();
    let mut open: Vec<OpenJoint> = Vec::new();

    loop {
        let parent = open.last();
        if words.take("ROOT") || words.take("JOINT") {
            let name = words.name();
            let joint = read_joint(name, parent.map(|parent| parent.id), words, import)?;
            open.push(OpenJoint { id: joint.id, name });
            joints.push(joint);
        } else if let Some(parent) = parent
            && (words.take("End") || words.take("EndSite"))
        {
            words.name();
            joints.push(read_joint(&format!("{}_end", parent.name), Some(parent.id), words, import)?);
            words.expect("}")?;
        } else if parent.is_some() {
            if !words.take("}") {
                return Err(words.unexpected("JOINT, End Site or }"));
            }
            open.pop();
        } else if joints.is_empty() {
            return Err(words.unexpected("ROOT"));
        } else {
            return Ok(joints);
        }
    }
}

/// Reads from a joint's opening brace up to its first child.
fn read_joint(
    name: &str,
    parent: Option<JointId>,
    words: &mut Words,
    import: &mut Import,
) -> Result<AnimatedJoint> {
    words.expect("{")?;
    let mut offset = Vec3::ZERO;
    let mut channels = Vec::new();
    loop {
        if words.take("OFFSET") {
            for axis in 0..3 {
                offset[axis] = words.number("an offset")?;
            }
        } else if words.take("CHANNELS") {
            channels = read_channels(words)?;
        } else {
            let id = import.add_joint(name, parent, Transform::from_translation(offset))?;
            return Ok(AnimatedJoint { id, offset, channels });
        }
    }
}

fn read_channels(words: &mut Words) -> Result<Vec<Channel>> {
    let count = words.number("the number of channels")?;
    ensure!(
        (0.0..=MOST_CHANNELS).contains(&count),
        "a joint has {count} channels, and may have 0 to {MOST_CHANNELS}"
    );

    let mut channels = Vec::new();
    for _ in 0..count as usize {
        channels.push(read_channel(words)?);
    }
    Ok(channels)
}

fn read_channel(words: &mut Words) -> Result<Channel> {
    let properties = [
        (Property::Position, ["Xposition", "Yposition", "Zposition"]),
        (Property::Rotation, ["Xrotation", "Yrotation", "Zrotation"]),
        (Property::Scale, ["Xscale", "Yscale", "Zscale"]),
    ];
    for (property, names) in properties {
        for (axis, name) in names.into_iter().enumerate() {
            if words.take(name) {
                return Ok(Channel { property, axis });
            }
        }
    }
    Err(words.unexpected("a channel such as Xrotation"))
}

/// Adds the motion to the model as a clip, unless it has no frames.
fn read_motion(joints: &[AnimatedJoint], words: &mut Words, import: &mut Import) -> Result<()> {
    words.expect("MOTION")?;
    words.expect("Frames")?;
    words.take(":");
    let stated_count = words.number("the number of frames")?;
    if !words.take("FrameTime") {
        words.expect("Frame")?;
        words.expect("Time")?;
    }
    words.take(":");
    let frame_time = words.number("the frame time")?;
    let header_line = words.line;

    let width: usize = joints.iter().map(|joint| joint.channels.len()).sum();
    if width == 0 {
        return Ok(());
    }
    let values = read_rows(width, words, import)?;
    let frame_count = values.len() / width;

    words.line = header_line;
    if frame_count as f32 != stated_count {
        import.warn_ignored(format_args!("MOTION: it states {stated_count} frames, and has {frame_count}"));
    }
    if frame_count == 0 {
        return Ok(());
    }
    ensure!(frame_time > 0.0 || frame_count == 1, "the frame time is {frame_time}, and must be above 0");
    add_clip(joints, &values, width, frame_time, import)
}

/// The values of all whole rows. A row may run over several lines, but must then end with one.
fn read_rows(width: usize, words: &mut Words, import: &mut Import) -> Result<Vec<f32>> {
    let mut values = Vec::new();
    while let Some(first) = words.value()? {
        // The list grows by doubling.
        import.budget.bytes.spend_each(width, 3 * size_of::<f32>())?;
        let row_start = values.len();
        let first_line = words.line;
        values.push(first);

        while values.len() < row_start + width
            && let Some(value) = words.value()?
        {
            values.push(value);
        }
        if values.len() < row_start + width {
            import.warn_ignored(format_args!(
                "line {first_line}: the last frame is cut short, and is left out"
            ));
            values.truncate(row_start);
        } else if !words.is_at_line_end() {
            words.line = first_line;
            let frame = row_start / width;
            let cause = format!("frame {frame} does not have one value for each of the {width} channels");
            return Err(Error::invalid(cause));
        }
    }

    let lost_count = hold_lost_values(&mut values, width);
    if lost_count > 0 {
        import.warn_ignored(format_args!(
            "MOTION: {lost_count} values are not finite, and repeat the frame before"
        ));
    }
    Ok(values)
}

/// A capture that loses a marker writes NaN. Returns how many values were replaced.
fn hold_lost_values(values: &mut [f32], width: usize) -> usize {
    let mut count = 0;
    for index in 0..values.len() {
        if !values[index].is_finite() {
            values[index] = index.checked_sub(width).map_or(0.0, |before| values[before]);
            count += 1;
        }
    }
    count
}

fn add_clip(
    joints: &[AnimatedJoint],
    values: &[f32],
    width: usize,
    frame_time: f32,
    import: &mut Import,
) -> Result<()> {
    let frame_count = values.len() / width;
    let mut working_bytes = frame_count.saturating_mul(WORKING_BYTES_PER_FRAME);
    import.budget.bytes.check(working_bytes)?;
    let times: Vec<f32> = (0..frame_count).map(|frame| frame as f32 * frame_time).collect();

    let mut clip = ClipBuilder::new();
    let mut first_column = 0;
    for joint in joints.iter().filter(|joint| !joint.channels.is_empty()) {
        let frames: Vec<Transform> =
            values.chunks(width).map(|row| local_transform(joint, &row[first_column..])).collect();
        first_column += joint.channels.len();

        for property in [Property::Position, Property::Rotation, Property::Scale] {
            if joint.channels.iter().any(|channel| channel.property == property) {
                working_bytes = working_bytes.saturating_add(frame_count * BYTES_PER_TRACK_VALUE);
                import.budget.objects.spend(1)?;
                import.budget.bytes.spend(BYTES_PER_TRACK)?;
                import.budget.bytes.check(working_bytes)?;
                add_track(&mut clip, joint, property, &times, &frames);
            }
        }
    }
    import.add_clip(&import.title.clone(), clip, working_bytes)
}

fn add_track(
    clip: &mut ClipBuilder,
    joint: &AnimatedJoint,
    property: Property,
    times: &[f32],
    frames: &[Transform],
) {
    match property {
        Property::Position => {
            let keys: Vec<Vec3> = frames.iter().map(|frame| frame.translation).collect();
            clip.add_translation(joint.id, Interpolation::Linear, times, &keys);
        }
        Property::Rotation => {
            let keys: Vec<Quat> = frames.iter().map(|frame| frame.rotation).collect();
            clip.add_rotation(joint.id, Interpolation::Linear, times, &keys);
        }
        Property::Scale => {
            let keys: Vec<Vec3> = frames.iter().map(|frame| frame.scale).collect();
            clip.add_scale(joint.id, Interpolation::Linear, times, &keys);
        }
    }
}

/// Rotations multiply in the order of their channels, and a position replaces the offset along its axis.
fn local_transform(joint: &AnimatedJoint, values: &[f32]) -> Transform {
    let mut local = Transform::from_translation(joint.offset);
    for (&Channel { property, axis }, &value) in joint.channels.iter().zip(values) {
        match property {
            Property::Position => local.translation[axis] = value,
            Property::Rotation => {
                local.rotation *= Quat::from_axis_angle(Vec3::AXES[axis], value.to_radians());
            }
            Property::Scale => local.scale[axis] = value,
        }
    }
    local
}

struct Words<'a> {
    /// What has not been read yet.
    rest: &'a str,
    /// The line of the word that was last read, from 1.
    pub line: usize,
}

/// DOS tools end a file with a control character, and some exporters with zeros.
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control()
}

fn is_line_end(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    /// A brace or a colon is a word of its own. A word that begins with `#` starts a comment.
    pub fn next(&mut self) -> Option<&'a str> {
        let mut start = self.rest.trim_start_matches(is_space);
        while start.starts_with('#') {
            start = start.trim_start_matches(|letter| !is_line_end(letter)).trim_start_matches(is_space);
        }
        if start.is_empty() {
            return None;
        }
        let skipped = &self.rest[..self.rest.len() - start.len()];
        self.line += line_breaks(skipped);

        let end = start.find(|letter| is_space(letter) || matches!(letter, '{' | '}' | ':'));
        let (word, rest) = start.split_at(end.unwrap_or(start.len()).max(1));
        self.rest = rest;
        Some(word)
    }

    /// Takes the next word if it is `keyword`, in any letter case.
    pub fn take(&mut self, keyword: &str) -> bool {
        let mut ahead = Self { ..*self };
        let is_next = ahead.next().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
        if is_next {
            *self = ahead;
        }
        is_next
    }

    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        if self.take(keyword) { Ok(()) } else { Err(self.unexpected(keyword)) }
    }

    /// An error that quotes the next word, where `wanted` should be.
    pub fn unexpected(&mut self, wanted: &str) -> Error {
        match self.next() {
            Some(word) => {
                Error::invalid(format_args!("{:?} stands where {wanted} should", excerpt(word, QUOTED_CHARS)))
            }
            None => Error::invalid(format_args!("the file ends before {wanted}")),
        }
    }

    /// The next word as a finite number. `what` names it in an error.
    pub fn number(&mut self, what: &str) -> Result<f32> {
        let Some(word) = self.next() else { return Err(self.unexpected(what)) };
        let number = parse_float(word).at(what)?;
        ensure!(number.is_finite(), "{what} is not finite");
        Ok(number)
    }

    /// The next word as a number that need not be finite; `None` if it is the file's last word and no number, as where a
    /// file is cut short or ends in `END`.
    pub fn value(&mut self) -> Result<Option<f32>> {
        match self.next().map(parse_float) {
            Some(Err(_)) if self.is_at_end() => Ok(None),
            parsed => parsed.transpose().at("a value"),
        }
    }

    /// The rest of the line before the opening brace. A name may hold spaces and colons, and in some encodings a byte of a
    /// letter equals a brace. So one within a word opens the joint only if none follows that stands alone.
    pub fn name(&mut self) -> &'a str {
        let first = self.rest.find(['\n', '\r', '{']).unwrap_or(self.rest.len());
        let ahead = &self.rest[..self.rest.floor_char_boundary(first + LONGEST_NAME)];
        let line_end = ahead.find(is_line_end).unwrap_or(ahead.len());
        let mut braces = ahead[..line_end].match_indices('{').map(|(start, _)| start);
        let alone = braces.find(|&start| ahead[..start].ends_with(is_space));
        let opens_on_next_line = Self::new(&self.rest[line_end..]).take("{") && line_end < ahead.len();
        let (name, rest) =
            self.rest.split_at(if opens_on_next_line { line_end } else { alone.unwrap_or(first) });
        self.rest = rest;
        name.trim()
    }

    /// Whether nothing follows on the line of the last word.
    pub fn is_at_line_end(&self) -> bool {
        self.rest.chars().find(|&letter| is_line_end(letter) || !is_space(letter)).is_none_or(is_line_end)
    }

    pub fn is_at_end(&self) -> bool {
        Self { ..*self }.next().is_none()
    }
}

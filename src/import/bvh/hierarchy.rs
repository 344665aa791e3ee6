//! The HIERARCHY section: joints with their offsets and channels.

use super::words::Words;
use crate::anim::Transform;
use crate::error::{Result, ensure};
use crate::handle::JointId;
use crate::import::context::Import;
use glam::Vec3;

/// Position, rotation and scale, along three axes each.
const MOST_CHANNELS: f32 = 9.0;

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

pub(super) struct AnimatedJoint {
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
pub(super) fn read_hierarchy(words: &mut Words, import: &mut Import) -> Result<Vec<AnimatedJoint>> {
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

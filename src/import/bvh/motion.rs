//! The MOTION section: one row of values for each frame.

use super::hierarchy::{AnimatedJoint, Channel, Property};
use super::words::Words;
use crate::anim::{ClipBuilder, Interpolation, Transform};
use crate::error::{Error, Result, ensure};
use crate::import::budget::{BYTES_PER_TRACK, BYTES_PER_TRACK_VALUE};
use crate::import::context::Import;
use glam::{Quat, Vec3};

/// The memory of one frame of the joint whose tracks are being made.
const WORKING_BYTES_PER_FRAME: usize = 96;

/// Adds the motion to the model as a clip, unless it has no frames.
pub(super) fn read_motion(joints: &[AnimatedJoint], words: &mut Words, import: &mut Import) -> Result<()> {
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

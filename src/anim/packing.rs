//! How one track's keys lie in a row: as floats, or where that is close enough, as three numbers of 16 bits.

use super::real::{Real, arc_weights, short_arc_weights, turn_dot, weighted_sum};
use super::skeleton::Target;
use super::track::{Interpolation, Track};
use crate::handle::ChannelId;
use glam::{Vec3A, Vec4};

/// Between quaternions that are no farther apart than this, a straight line stays within 3e-6 rad of their arc.
const LONGEST_LINE: f32 = 0.04;
/// The same for [`short_arc_weights`].
const LONGEST_SHORT_ARC: f32 = 0.6;

/// One track among [`Curves`](super::Curves).
#[derive(Clone, Copy, Debug)]
pub(crate) struct CurveTrack {
    pub target: Target,
    /// Where its value begins in a row, in halves of words.
    pub column: u32,
    form: Form,
    path: Path,
    /// A short number counts steps from the lowest value of its axis.
    lowest: [f32; 3],
    step: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Floats,
    Vector,
    /// The component that is left out is positive, and follows from the length of 1.
    Rotation {
        omitted: u8,
    },
}

/// The cheapest way from key to key that is close enough.
#[derive(Clone, Copy, Debug)]
enum Path {
    Line,
    ShortArc,
    Arc,
}

/// One row of keys, or one for each lane.
pub(crate) trait Row<T> {
    fn float(&self, word: usize) -> T;
    fn short(&self, column: usize) -> T;
}

impl Row<f32> for &[u32] {
    #[inline(always)]
    fn float(&self, word: usize) -> f32 {
        f32::from_bits(self[word])
    }

    #[inline(always)]
    fn short(&self, column: usize) -> f32 {
        f32::from((self[column / 2] >> (16 * (column % 2))) as u16)
    }
}

impl CurveTrack {
    /// The smallest form that keeps all keys within `tolerance`, at the first column from `free` on that suits it.
    pub fn new(source: &Track<ChannelId>, tolerance: f32, free: u32) -> Self {
        let is_rotation = matches!(source.target, Target::Rotation(_));
        let chords = source.values.array_windows().map(|[from, to]| from.distance_squared(*to));
        let path = match (is_rotation && source.interpolation == Interpolation::Linear)
            .then(|| chords.fold(0.0, f32::max).sqrt())
        {
            Some(chord) if chord > LONGEST_SHORT_ARC => Path::Arc,
            Some(chord) if chord > LONGEST_LINE => Path::ShortArc,
            _ => Path::Line,
        };
        let floats = Self {
            target: source.target,
            column: free.next_multiple_of(2),
            form: Form::Floats,
            path,
            lowest: [0.0; 3],
            step: 0.0,
        };
        match Self::grid(source).filter(|&(.., error)| tolerance > 0.0 && error <= tolerance) {
            Some((form, lowest, step, _)) => {
                Self { form, column: free, lowest: lowest.into(), step, ..floats }
            }
            None => floats,
        }
    }

    /// A bound on how far 16 bits take a track's keys from their values.
    pub fn packing_error(source: &Track<ChannelId>) -> f32 {
        Self::grid(source).map_or(f32::INFINITY, |(.., error)| error)
    }

    /// The short form of a track, if it has one, with its lowest values, its step and its error.
    fn grid(source: &Track<ChannelId>) -> Option<(Form, Vec3A, f32, f32)> {
        let is_rotation = matches!(source.target, Target::Rotation(_));
        let [lowest, highest] = source.extremes();
        let clearance = lowest.max(-highest);
        let form = match clearance.max_position() {
            _ if !is_rotation => Form::Vector,
            omitted if clearance[omitted] > 0.0 => Form::Rotation { omitted: omitted as u8 },
            _ => return None,
        };
        let [first, second] = [lowest, highest].map(|corner| form.kept(corner));
        let step = (first - second).abs().max_element() / f32::from(u16::MAX);

        // Half a step on each axis, and what that does to the component that is left out.
        let gain = if is_rotation { clearance.max_element().recip() } else { 1.0 };
        let is_possible = step.is_normal() && source.interpolation != Interpolation::Cubic;
        is_possible.then(|| (form, first.min(second), step, 0.5 * 3f32.sqrt() * step * gain))
    }

    pub fn with_target(&self, target: Target) -> Self {
        Self { target, ..*self }
    }

    /// The column after its last.
    #[inline(always)]
    pub fn end(&self) -> u32 {
        self.column + if self.form == Form::Floats { 2 * self.target.width() as u32 } else { 3 }
    }

    /// Puts a key into a row that is still zero there.
    pub fn write(&self, value: Vec4, row: &mut [u32]) {
        let column = self.column as usize;
        if self.form == Form::Floats {
            for (word, number) in row[column / 2..].iter_mut().zip(&value.to_array()[..self.target.width()]) {
                *word = number.to_bits();
            }
            return;
        }
        let steps = (self.form.kept(value) - Vec3A::from(self.lowest)) / self.step + 0.5;
        for (column, steps) in (column..).zip(steps.to_array()) {
            row[column / 2] |= u32::from(steps as u16) << (16 * (column % 2));
        }
    }

    /// One key. Numbers past the target's width are zero.
    #[inline(always)]
    pub fn key<T: Real>(&self, row: &impl Row<T>) -> [T; 4] {
        self.in_order(self.as_stored(row))
    }

    /// The value at `weights[1]` of the way from one key to the next. A rotation may have any length.
    #[inline(always)]
    pub fn between<T: Real, R: Row<T>>(&self, [from, to]: [&R; 2], mut weights: [T; 2]) -> [T; 4] {
        let (from, to) = (self.as_stored(from), self.as_stored(to));
        match self.path {
            Path::Line => {}
            Path::ShortArc => weights = short_arc_weights(turn_dot(from, to), weights),
            Path::Arc => weights = arc_weights(turn_dot(from, to), weights[1]),
        }
        self.in_order(weighted_sum(from, to, weights))
    }

    #[inline(always)]
    fn as_stored<T: Real>(&self, row: &impl Row<T>) -> [T; 4] {
        let column = self.column as usize;
        if self.form == Form::Floats {
            let first = row.float(column / 2);
            let mut value = [first, first.like(0.0), first.like(0.0), first.like(0.0)];
            if self.target.width() > 1 {
                (value[1], value[2]) = (row.float(column / 2 + 1), row.float(column / 2 + 2));
            }
            if self.target.width() > 3 {
                value[3] = row.float(column / 2 + 3);
            }
            return value;
        }

        let (x, y, z) = (row.short(column), row.short(column + 1), row.short(column + 2));
        let step = x.like(self.step);
        let x = x.times_plus(step, x.like(self.lowest[0]));
        let y = y.times_plus(step, x.like(self.lowest[1]));
        let z = z.times_plus(step, x.like(self.lowest[2]));
        if self.form == Form::Vector {
            return [x, y, z, x.like(0.0)];
        }
        [x, y, z, x.times_plus(-x, y.times_plus(-y, z.times_plus(-z, x.like(1.0)))).magnitude().root()]
    }

    #[inline(always)]
    fn in_order<T: Real>(&self, [a, b, c, last]: [T; 4]) -> [T; 4] {
        match self.form {
            Form::Rotation { omitted: 0 } => [last, a, b, c],
            Form::Rotation { omitted: 1 } => [a, last, b, c],
            Form::Rotation { omitted: 2 } => [a, b, last, c],
            _ => [a, b, c, last],
        }
    }
}

impl Form {
    /// The three numbers that are stored. A quaternion and its negative are the same rotation.
    fn kept(self, value: Vec4) -> Vec3A {
        let Self::Rotation { omitted } = self else { return Vec3A::from_vec4(value) };
        let [x, y, z, w] = value.to_array();
        let kept = [[y, z, w], [x, z, w], [x, y, w], [x, y, z]][usize::from(omitted)];
        Vec3A::from(kept) * 1f32.copysign(value[usize::from(omitted)])
    }
}

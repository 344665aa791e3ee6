//! The numbers, lists and handles that a stored playback is made of.

use crate::anim::{Channel, Transform};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::handle::{ChannelId, ClipId, ExpressionId, JointId, MorphId};
use crate::model::{Fingerprint, Model};
use crate::overrides::Overrides;
use glam::{Affine3A, Quat, Vec3};

/// What the first byte of a number says.
const ZERO: u8 = 0;
const ONE: u8 = 1;
const SINGLE: u8 = 2;
const DOUBLE: u8 = 3;

pub(super) struct Writer<'a> {
    pub bytes: &'a mut Vec<u8>,
    pub model: &'a Model,
    pub fingerprint: &'a Fingerprint,
}

pub(super) struct Reader<'a> {
    /// Those that are left.
    pub bytes: &'a [u8],
    pub model: &'a Model,
    pub fingerprint: &'a Fingerprint,
    /// Whether numbers must be finite. What follows an instance through the world need not be.
    pub is_strict: bool,
    /// Whether the instance has just written these bytes, and must get back any number that it had.
    pub is_undoing: bool,
}

/// A value that is read in place, so that its lists keep their memory.
pub(super) trait Stored {
    fn write(&self, out: &mut Writer);
    fn read(&mut self, input: &mut Reader) -> Result<()>;
}

/// Stores each struct as the listed fields, in that order.
macro_rules! store_fields {
    ($($name:ty { $($field:tt),* })*) => {$(
        impl Stored for $name {
            #[inline]
            fn write(&self, out: &mut Writer) {
                $(self.$field.write(out);)*
            }

            #[inline]
            fn read(&mut self, input: &mut Reader) -> Result<()> {
                $(self.$field.read(input)?;)*
                Ok(())
            }
        }
    )*};
}
pub(super) use store_fields;

store_fields! {
    Vec3 { x, y, z }
    Quat { x, y, z, w }
    Transform { translation, rotation, scale }
}

impl Writer<'_> {
    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    /// Seven bits to a byte, the lowest first. The top bit says that more follow.
    #[inline]
    pub fn count(&mut self, mut count: usize) {
        while count >= 0x80 {
            self.byte(count as u8 | 0x80);
            count >>= 7;
        }
        self.byte(count as u8);
    }

    /// The place of `value` among `choices`.
    #[inline]
    pub fn choice<T: PartialEq>(&mut self, value: T, choices: &[T]) {
        self.byte(place_of(value, choices));
    }
}

#[inline]
pub(super) fn place_of<T: PartialEq>(value: T, choices: &[T]) -> u8 {
    choices.iter().position(|choice| *choice == value).unwrap_or(0) as u8
}

#[inline]
pub(super) fn chosen<T: Copy>(place: u8, choices: &[T]) -> Result<T> {
    choices
        .get(usize::from(place))
        .copied()
        .ok_or_else(|| Error::invalid(format_args!("{place} is no known choice")))
}

impl Reader<'_> {
    #[inline]
    pub fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) =
            self.bytes.split_first_chunk().ok_or_else(|| Error::invalid("it ends too early"))?;
        self.bytes = rest;
        Ok(*taken)
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        self.take().map(|[byte]| byte)
    }

    #[inline]
    pub fn count(&mut self, most: usize) -> Result<usize> {
        let mut count = 0;
        for shift in (0..u32::BITS).step_by(7) {
            let byte = self.byte()?;
            count |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                ensure!(count <= most as u64, "{count} is past the limit of {most} that the model sets");
                return Ok(count as usize);
            }
        }
        Err(Error::invalid("a count does not end"))
    }

    #[inline]
    pub fn choice<T: Copy>(&mut self, choices: &[T]) -> Result<T> {
        chosen(self.byte()?, choices)
    }

    #[inline]
    pub fn value<T: Stored + Default>(&mut self) -> Result<T> {
        let mut value = T::default();
        value.read(self).map(|()| value)
    }

    #[inline]
    pub fn clip(&mut self) -> Result<ClipId> {
        self.clip_if_known()?
            .ok_or_else(|| Error::new(ErrorKind::NotFound, "it plays a clip that the model lacks"))
    }

    #[inline]
    pub fn clip_if_known(&mut self) -> Result<Option<ClipId>> {
        Ok(self.fingerprint.clip(u32::from_le_bytes(self.take()?)))
    }
}

impl Stored for f64 {
    #[inline]
    fn write(&self, out: &mut Writer) {
        if f64::from(*self as f32) == *self {
            return (*self as f32).write(out);
        }
        out.byte(DOUBLE);
        out.bytes.extend_from_slice(&self.to_le_bytes());
    }

    #[inline]
    fn read(&mut self, input: &mut Reader) -> Result<()> {
        *self = match input.byte()? {
            ZERO => 0.0,
            ONE => 1.0,
            SINGLE => f32::from_le_bytes(input.take()?).into(),
            DOUBLE => Self::from_le_bytes(input.take()?),
            other => return Err(Error::invalid(format_args!("no number begins with {other}"))),
        };
        ensure!(self.is_finite() || !input.is_strict || input.is_undoing, "a number is not finite");
        Ok(())
    }
}

impl Stored for f32 {
    #[inline]
    fn write(&self, out: &mut Writer) {
        match self.to_le_bytes() {
            [0, 0, 0, 0] => out.byte(ZERO),
            _ if *self == 1.0 => out.byte(ONE),
            [a, b, c, d] => out.bytes.extend_from_slice(&[SINGLE, a, b, c, d]),
        }
    }

    #[inline]
    fn read(&mut self, input: &mut Reader) -> Result<()> {
        ensure!(input.bytes.first() != Some(&DOUBLE), "a number has too many bits");
        *self = input.value::<f64>()? as Self;
        Ok(())
    }
}

impl Stored for bool {
    #[inline]
    fn write(&self, out: &mut Writer) {
        out.byte((*self).into());
    }

    #[inline]
    fn read(&mut self, input: &mut Reader) -> Result<()> {
        *self = input.choice(&[false, true])?;
        Ok(())
    }
}

impl Stored for Affine3A {
    fn write(&self, out: &mut Writer) {
        self.to_cols_array().write(out);
    }

    fn read(&mut self, input: &mut Reader) -> Result<()> {
        *self = Self::from_cols_array(&input.value()?);
        Ok(())
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    #[inline]
    fn write(&self, out: &mut Writer) {
        for item in self {
            item.write(out);
        }
    }

    #[inline]
    fn read(&mut self, input: &mut Reader) -> Result<()> {
        self.iter_mut().try_for_each(|item| item.read(input))
    }
}

impl<T: Stored + Default> Stored for Option<T> {
    fn write(&self, out: &mut Writer) {
        self.is_some().write(out);
        if let Some(value) = self {
            value.write(out);
        }
    }

    fn read(&mut self, input: &mut Reader) -> Result<()> {
        *self = if input.value()? { Some(input.value()?) } else { None };
        Ok(())
    }
}

/// A value for each joint.
impl<T: Stored + Default> Stored for Vec<T> {
    fn write(&self, out: &mut Writer) {
        for item in self {
            item.write(out);
        }
    }

    fn read(&mut self, input: &mut Reader) -> Result<()> {
        self.resize_with(input.model.joints().len(), T::default);
        self.iter_mut().try_for_each(|item| item.read(input))
    }
}

impl Stored for u8 {
    fn write(&self, out: &mut Writer) {
        out.byte(*self);
    }

    fn read(&mut self, input: &mut Reader) -> Result<()> {
        input.byte().map(|byte| *self = byte)
    }
}

impl Stored for JointId {
    #[inline]
    fn write(&self, out: &mut Writer) {
        out.count(self.index());
    }

    #[inline]
    fn read(&mut self, input: &mut Reader) -> Result<()> {
        *self = input.model.joints().find(input.count(usize::MAX)?)?;
        Ok(())
    }
}

impl Writer<'_> {
    #[inline]
    pub fn clip(&mut self, clip: ClipId) {
        self.bytes.extend_from_slice(&self.fingerprint.key_of(clip).to_le_bytes());
    }
}

/// New clips may bring channels, so one is stored as what it means. Hosts set only these kinds.
impl Stored for ChannelId {
    fn write(&self, out: &mut Writer) {
        let (kind, index) = match out.model.asset().skeleton.channels.key(*self) {
            Channel::Shape(morph) => (0, morph.index()),
            Channel::Expression(expression) => (1, expression.index()),
            Channel::Visible(joint) => (2, joint.index()),
            other => unreachable!("no call sets {other:?}"),
        };
        out.byte(kind);
        out.count(index);
    }

    fn read(&mut self, input: &mut Reader) -> Result<()> {
        let (kind, index) = (input.byte()?, input.count(u32::MAX as usize)? as u32);
        let keys = [
            Channel::Shape(MorphId(index)),
            Channel::Expression(ExpressionId(index)),
            Channel::Visible(JointId(index)),
        ];
        let key = chosen(kind, &keys)?;
        let channel = input.model.asset().skeleton.channels.get(key);
        *self = channel
            .ok_or_else(|| Error::new(ErrorKind::NotFound, format_args!("the model has no {key:?}")))?;
        Ok(())
    }
}

impl<Id, Value> Stored for Overrides<Id, Value>
where
    Id: Stored + Ord + Copy + Default,
    Value: Stored + PartialEq + Copy + Default,
{
    fn write(&self, out: &mut Writer) {
        out.count(self.iter().count());
        for (id, value) in self.iter() {
            id.write(out);
            value.write(out);
        }
    }

    fn read(&mut self, input: &mut Reader) -> Result<()> {
        self.clear();
        for _ in 0..input.count(input.model.joints().len() + input.model.channel_count())? {
            self.set(input.value()?, input.value()?);
        }
        Ok(())
    }
}

//! The errors that levels of detail are made for. They are the same shares of every model's size, so an instance's
//! can be chosen before anything is made.

/// A step on the ladder of errors. 0 is full detail, 1 allows a 1,024th of the model's size, and each further one √2
/// times as much as the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Rung(pub u8);

/// A set of rungs, with a bit for each.
pub(crate) type Rungs = u32;

/// The base-2 logarithm of the square of rung 0's share, if the ladder went on to there.
const FIRST_EXPONENT: i32 = -21;

impl Rung {
    /// From a 90th of the size on, a model is drawn as a proxy. At half a pixel of error a person is then 32 pixels tall.
    pub const FIRST_FAR: Self = Self(8);
    /// Half of the size.
    pub const LAST: Self = Self(19);

    pub const COUNT: usize = Self::LAST.0 as usize + 1;
    pub const ALL_FAR: Rungs = (1 << Self::COUNT) - (1 << Self::FIRST_FAR.0);

    /// The coarsest whose error is within a share of the model's size.
    #[inline(always)]
    pub fn within(share: f32) -> Self {
        let square = if share > 0.0 { share * share } else { 0.0 };
        let exponent = (square.to_bits() >> (f32::MANTISSA_DIGITS - 1)) as i32 + f32::MIN_EXP - 2;
        Self((exponent - FIRST_EXPONENT).clamp(0, Self::LAST.0.into()) as u8)
    }

    /// The coarsest of some rungs.
    #[inline(always)]
    pub fn last_of(rungs: Rungs) -> Option<Self> {
        rungs.checked_ilog2().map(|rung| Self(rung as u8))
    }

    /// Those whose error is less than a share of the model's size, which may be infinite.
    #[inline]
    pub fn exceeded_by(share: f32) -> Rungs {
        Self::within(share).and_finer()
    }

    pub fn far() -> impl Iterator<Item = Self> {
        (Self::FIRST_FAR.0..=Self::LAST.0).map(Self)
    }

    /// Its error, as a share of the model's size.
    #[inline]
    pub fn share(self) -> f32 {
        let exponent = i32::from(self.0) + FIRST_EXPONENT - f32::MIN_EXP + 2;
        f32::from_bits((exponent as u32) << (f32::MANTISSA_DIGITS - 1)).sqrt()
    }

    #[inline(always)]
    pub fn bit(self) -> Rungs {
        1 << self.0
    }

    #[inline(always)]
    pub fn and_finer(self) -> Rungs {
        (2 << self.0) - 1
    }

    /// Its place among the [far](Self::far) ones.
    #[inline(always)]
    pub fn far_index(self) -> usize {
        usize::from(self.0 - Self::FIRST_FAR.0)
    }
}

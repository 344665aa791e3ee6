//! What a model records about its levels of detail.

/// The levels of detail after the first.
#[derive(Clone, Default)]
pub(crate) struct Levels {
    /// Each level's error, in model space.
    pub errors: Vec<f32>,
    /// How many levels come before the first that moves vertices. The skin cache has the vertices of these
    /// alone.
    pub unmoved: u8,
    /// What the errors include for blend shapes that were added after the levels were made.
    pub(super) morph_allowance: f32,
}

impl Levels {
    pub(super) fn raise_errors(&mut self, amount: f32) {
        for error in &mut self.errors {
            *error += amount;
        }
    }
}

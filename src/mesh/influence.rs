//! What both linear and dual-quaternion skinning blend.

/// How strongly one bone moves one vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Influence {
    /// An index into the skin's joint list until the model is built, and into the model's bones after.
    pub bone: u32,
    pub weight: f32,
}

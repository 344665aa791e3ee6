//! A joint's transform, as C lays it out.

/// A joint relative to its parent.
#[repr(C)]
#[derive(Debug)]
pub struct RiglTransform {
    pub(super) translation: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub(super) rotation: [f32; 4],
    pub(super) scale: [f32; 3],
}

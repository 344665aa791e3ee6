//! GL objects as numbers, which is how the journal keeps them.

/// An object's number, or 0 for none. In WebGL, the host's own objects have negative ones.
pub(in crate::gl) type Name = i64;

/// One of glow's handles.
pub(in crate::gl) trait Object: Sized {
    fn name(self) -> Name;

    /// `None` for 0.
    fn from_name(name: Name) -> Option<Self>;
}

//! What moves a mesh: nothing, one joint, or a skin.

use crate::handle::JointId;

/// A skin of a [`ModelBuilder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SkinId(pub(crate) usize);

/// What moves a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binding {
    /// Nothing: its vertices are in model space.
    Static,
    /// One joint, in whose space its vertices are.
    Joint(JointId),
    /// A skin, through the mesh's [`Influences`](crate::Influences).
    Skin(SkinId),
}

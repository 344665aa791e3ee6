//! What moves a mesh: nothing, one joint, or a skin.

use crate::handle::JointId;
use crate::mesh::Piece;

/// A skin of a [`ModelBuilder`](crate::ModelBuilder).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SkinId(pub(super) usize);

impl SkinId {
    pub(super) fn index(self) -> usize {
        self.0
    }
}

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

/// A piece of a mesh that waits to be batched, with what moves it.
pub(super) struct BoundPiece {
    pub binding: Binding,
    pub piece: Piece,
}

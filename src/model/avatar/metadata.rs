//! Who made a model, and what they allow.

use std::collections::BTreeMap;

/// A model's credits and licence terms. Text that the file lacks is empty. rigl enforces none of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metadata {
    /// The model's name.
    pub name: String,
    /// The model's own version.
    pub version: String,
    /// Its authors.
    pub authors: Vec<String>,
    /// Its copyright notice.
    pub copyright: String,
    /// How to reach its authors.
    pub contact: String,
    /// The works that it is based on.
    pub references: Vec<String>,
    /// The licence's URL, or its name in VRM 0.x, such as `CC_BY`.
    pub license: String,
    /// What is allowed, by the keys and values of VRM 1.0's `meta`, such as `avatarPermission` and `everyone`. A term that
    /// the file leaves out has its strictest value.
    pub terms: BTreeMap<String, String>,
    /// A picture of it, as the bytes of a PNG or JPEG file.
    pub thumbnail: Vec<u8>,
}

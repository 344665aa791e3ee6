//! How surfaces look.

mod animation;
mod layers;
mod properties;
mod shader;
mod toon;
mod tracks;
mod variants;

pub use layers::{Clearcoat, Sheen, Specular};
pub use properties::{AlphaMode, Material};
pub(crate) use properties::{LAYER_MAP_COUNT, MaterialMap};
pub(crate) use shader::{HostShader, HostValue};
pub use shader::{MaterialShader, ShaderValues};
pub use toon::{Outline, Toon};
pub use tracks::MaterialColor;
pub(crate) use tracks::{MaterialTracks, TrackGroup, uv_transform};
pub(crate) use variants::{Variants, VariedMaterial};

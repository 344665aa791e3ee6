//! Skins: lists of joints with their inverse bind matrices.

use crate::error::{At, Result, WarningKind, ensure};
use crate::import::budget::BYTES_PER_JOINT;
use crate::import::gltf::reader::{ImportedSkin, Reader};
use crate::import::gltf::schema::item;
use glam::Mat4;
use gltf::json::Skin;

impl Reader<'_, '_> {
    /// A skin of the file. It is added to the model on first use.
    pub(super) fn skin(&mut self, index: usize) -> Result<ImportedSkin> {
        if let Some(skin) = self.skins.get(&index) {
            return Ok(skin.clone());
        }

        let skin = self.add_skin(self.document.skins.get(index)?).at(format_args!("skins[{index}]"))?;
        if let Some(first) = skin.unbound_joints.first() {
            let message =
                format!("skins[{index}]: inverse bind matrix {first} is not finite, and is left out");
            self.import.builder.warn(WarningKind::Ignored, message);
        }
        self.skins.insert(index, skin.clone());
        Ok(skin)
    }

    fn add_skin(&mut self, skin: &Skin) -> Result<ImportedSkin> {
        let count = skin.joints.len();
        self.import.budget.bytes.spend_each(count, BYTES_PER_JOINT)?;
        let inverse_binds = match skin.inverse_bind_matrices {
            Some(accessor) => self.read_floats(accessor.value())?,
            None => vec![Mat4::IDENTITY; count],
        };
        let found = inverse_binds.len();
        ensure!(found >= count, "{count} joints come with {found} inverse bind matrices");

        let mut joints = Vec::with_capacity(count);
        let mut unbound_joints = Vec::new();
        for (node, mut inverse_bind) in skin.joints.iter().zip(inverse_binds) {
            // Exporters invert the matrix of a joint whose scale is zero.
            if !inverse_bind.is_finite() {
                unbound_joints.push(joints.len() as u32);
                inverse_bind = Mat4::IDENTITY;
            }
            joints.push((item(&self.nodes, node.value(), "nodes")?.joint, inverse_bind));
        }
        let id = self.import.builder.add_skin_with_inverse_binds(&joints)?;
        Ok(ImportedSkin { id, unbound_joints: unbound_joints.into() })
    }
}

//! Skins: lists of joints with their inverse bind matrices.

use crate::error::{At, Result, ensure};
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::item;
use crate::model::SkinId;
use glam::Mat4;
use gltf::json::Skin;

impl Reader<'_, '_> {
    /// A skin of the file. It is added to the model on first use.
    pub(super) fn skin(&mut self, index: usize) -> Result<SkinId> {
        if let Some(&id) = self.skins.get(&index) {
            return Ok(id);
        }

        let skin = item(&self.document.root.skins, index, "skins")?;
        let id = self.add_skin(skin).at(format_args!("skins[{index}]"))?;
        self.skins.insert(index, id);
        Ok(id)
    }

    fn add_skin(&mut self, skin: &Skin) -> Result<SkinId> {
        let count = skin.joints.len();
        let inverse_binds = match skin.inverse_bind_matrices {
            Some(accessor) => self.read_floats(accessor.value())?,
            None => vec![Mat4::IDENTITY; count],
        };
        let found = inverse_binds.len();
        ensure!(found >= count, "{count} joints come with {found} inverse bind matrices");

        let mut joints = Vec::with_capacity(count);
        for (node, inverse_bind) in skin.joints.iter().zip(inverse_binds) {
            let node = item(&self.nodes, node.value(), "nodes")?;
            joints.push((node.joint, inverse_bind));
        }
        self.import.builder.add_skin_with_inverse_binds(&joints)
    }
}

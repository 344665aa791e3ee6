//! The images of a document. All are counted against the limits before any is decoded.

use super::properties::MapInfos;
use crate::error::{At, Error, ErrorKind, Result, WarningKind};
use crate::import::gltf::data::buffers::read_uri;
use crate::import::gltf::reader::Reader;
use crate::import::images::EncodedImage;
use crate::model::Image;
use serde_json::Value;
use std::collections::BTreeSet;

/// The extensions that give a texture another image, from the most preferred.
pub(super) const IMAGE_EXTENSIONS: [&str; 2] = ["KHR_texture_basisu", "EXT_texture_webp"];

impl Reader<'_, '_> {
    /// Reads the headers of the images that the meshes of `nodes` show. Whatever is damaged is reported on use.
    pub fn open_images(&mut self, nodes: &[usize]) -> Result<()> {
        let document = self.document;
        let meshes: BTreeSet<usize> =
            nodes.iter().filter_map(|&node| Some(document.nodes[node].mesh?.value())).collect();
        let primitives = meshes
            .into_iter()
            .filter_map(|mesh| document.meshes.get(mesh).ok())
            .flat_map(|mesh| &mesh.primitives);
        let materials: BTreeSet<usize> =
            primitives.filter_map(|primitive| Some(primitive.material?.value())).collect();

        let mut images = BTreeSet::new();
        for material in materials {
            for info in MapInfos::of(&document.raw["materials"][material]).all() {
                images.extend(preferred_image(&document.raw, info));
            }
        }
        for index in images {
            let opened = match self.open_image(index) {
                Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
                opened => opened,
            };
            self.opened_images.insert(index, opened);
        }
        Ok(())
    }

    /// An image, decoded on first use. One that cannot be read gives a warning; only a limit is an error.
    pub(super) fn image(&mut self, index: usize) -> Result<Option<Image>> {
        if let Some(image) = self.images.get(&index) {
            return Ok(image.clone());
        }

        let opened = self.opened_images.remove(&index).unwrap_or_else(|| self.open_image(index));
        let decoded =
            opened.and_then(|image| image.decode(&self.import.budget).at(format_args!("images[{index}]")));
        let image = self.import.warn_on_error(WarningKind::Texture, decoded)?;
        self.images.insert(index, image.clone());
        Ok(image)
    }

    /// The bytes of an image's file.
    pub fn image_bytes(&mut self, index: usize) -> Result<Vec<u8>> {
        let image = self.document.images.get(index)?;
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.copy_view(view.value()),
            (None, Some(uri)) => read_uri(uri, self.import),
            (None, None) => Err(Error::invalid("it has neither a uri nor a bufferView")),
        }
    }

    fn open_image(&mut self, index: usize) -> Result<EncodedImage> {
        let image = self.document.images.get(index)?;
        let bytes = self.image_bytes(index);
        let name = image.uri.as_ref().filter(|_| image.buffer_view.is_none()).or(image.name.as_ref());
        let opened = bytes.and_then(|bytes| {
            EncodedImage::open(bytes, name.map_or("", String::as_str), &mut self.import.budget)
        });
        opened.at(format_args!("images[{index}]"))
    }
}

/// The image that is tried first for a material's reference to a texture.
fn preferred_image(root: &Value, info: &Value) -> Option<usize> {
    let texture = &root["textures"][info["index"].as_u64()? as usize];
    let extended = IMAGE_EXTENSIONS.iter().find_map(|name| texture["extensions"][name]["source"].as_u64());
    Some(extended.or(texture["source"].as_u64())? as usize)
}

//! Writes small glTF files.

use super::*;
use base64::Engine;
pub use serde_json::{Value, json};

pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

pub const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

impl Gltf {
    /// One triangle on node 0.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}], "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let mut file = Self { json, binary: Vec::new() };
        file.attribute("POSITION", &TRIANGLE);
        file
    }

    /// The triangle on a skin of nodes 1 and 2, with a clip that lifts node 2 by 2 in a second.
    pub fn skinned() -> Self {
        let mut file = Self::triangle();
        file.json["scenes"][0]["nodes"] = json!([0, 1]);
        file.json["nodes"] =
            json!([{"mesh": 0, "skin": 0}, {"name": "root", "children": [2]}, {"name": "tip"}]);
        file.json["skins"] = json!([{"joints": [1, 2]}]);
        file.primitive()["attributes"]["JOINTS_0"] =
            file.typed(&[0u8, 1, 0, 0].repeat(3), 5121, "VEC4", 3).into();
        file.attribute("WEIGHTS_0", &[Vec4::X, vec4(0.5, 0.5, 0.0, 0.0), Vec4::Y]);
        let (input, output) = (file.floats(&[0f32, 1.0]), file.floats(&[Vec3::ZERO, Vec3::Y * 2.0]));
        let channel = json!({"sampler": 0, "target": {"node": 2, "path": "translation"}});
        file.json["animations"] =
            json!([{"samplers": [{"input": input, "output": output}], "channels": [channel]}]);
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, array: &str, item: Value) -> usize {
        if self.json[array].is_null() {
            self.json[array] = json!([]);
        }
        let items = self.json[array].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        self.push("bufferViews", view)
    }

    pub fn typed<T: bytemuck::Pod>(
        &mut self,
        values: &[T],
        component: u32,
        shape: &str,
        count: usize,
    ) -> usize {
        let view = self.view(bytemuck::cast_slice(values));
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": shape, "count": count}),
        )
    }

    pub fn floats<T: bytemuck::Pod>(&mut self, values: &[T]) -> usize {
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(size_of::<T>() / 4 - 1).unwrap_or(&"MAT4");
        self.typed(values, 5126, shape, values.len())
    }

    pub fn attribute<T: bytemuck::Pod>(&mut self, name: &str, values: &[T]) {
        self.primitive()["attributes"][name] = self.floats(values).into();
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let length = word(28 + text.len() + self.binary.len());
        [
            b"glTF",
            &word(2),
            &length,
            &word(text.len()),
            b"JSON",
            &text[..],
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }

    /// As JSON, with the buffer at `uri`, or embedded.
    pub fn text(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        let embedded = || {
            format!(
                "data:application/octet-stream;base64,{}",
                base64::prelude::BASE64_STANDARD.encode(&self.binary)
            )
        };
        json["buffers"][0]["uri"] = uri.map_or_else(embedded, Into::into).into();
        json.to_string()
    }

    pub fn load(&self) -> Result<Model> {
        load_bytes("test.glb", &self.glb())
    }

    /// The vertices at rest, or at a time in the first clip.
    pub fn positions(&self, time: Option<f32>) -> Vec<Vec3> {
        let model = self.load().unwrap();
        let (mut scene, id) = time.map_or_else(|| scene_of(&model), |time| scene_at(&model, time));
        positions(&mut scene, id)
    }

    /// Gives the triangle a material whose base colour is the encoded image.
    pub fn textured(&mut self, image: &[u8]) {
        let view = self.view(image);
        self.json["images"] = json!([{"bufferView": view}]);
        self.json["textures"] = json!([{"source": 0}]);
        let pbr = json!({"baseColorTexture": {"index": 0}});
        self.json["materials"] =
            json!([{"pbrMetallicRoughness": pbr, "extensions": {"KHR_materials_unlit": {}}}]);
        self.primitive()["material"] = 0.into();
    }
}

pub fn load_bytes(name: &str, bytes: &[u8]) -> Result<Model> {
    Model::from_bytes(name, bytes, &LoadOptions::default(), |_| Err(std::io::ErrorKind::NotFound.into()))
}

pub fn encoded_image(color: [u8; 3], size: u32, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(size, size, color.into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A PNG of two pixels side by side.
pub fn png_of(pixels: [[u8; 4]; 2]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(2, 1, |x, _| pixels[x as usize].into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

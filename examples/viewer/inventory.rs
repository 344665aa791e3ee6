//! What a model is made of, and what each piece costs.

use rigl::{Image, Material, Model, Result, Texture};
use std::ops::AddAssign;

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub vertices: usize,
    pub triangles: usize,
    pub bytes: usize,
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.vertices += other.vertices;
        self.triangles += other.triangles;
        self.bytes += other.bytes;
    }
}

pub struct Map {
    image: Image,
    /// The first material and slot that use it, and how many do.
    pub first_use: String,
    pub use_count: usize,
    pub size: [u32; 2],
}

impl Map {
    /// On the GPU with its mipmaps, unless it is compressed there.
    pub fn bytes(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize * 4 * 4 / 3
    }
}

pub struct Inventory {
    /// By their indices.
    pub parts: Vec<Size>,
    pub materials: Vec<Size>,
    pub maps: Vec<Map>,
}

impl Inventory {
    pub fn of(model: &Model) -> Result<Self> {
        let mut parts = vec![Size::default(); model.parts().len()];
        let mut materials = vec![Size::default(); model.materials().len()];
        for mesh in model.mesh_stats().meshes {
            let size = Size { vertices: mesh.vertices, triangles: mesh.triangles, bytes: mesh.bytes };
            parts[mesh.part.index()] += size;
            materials[mesh.material.index()] += size;
        }

        let mut maps = Vec::<Map>::new();
        for (material, name) in model.materials().iter() {
            for (slot, Texture { image, .. }) in slots(model.material(material)?) {
                match maps.iter_mut().find(|map| map.image == *image) {
                    Some(map) => map.use_count += 1,
                    None => maps.push(Map {
                        image: image.clone(),
                        first_use: format!("{name}: {slot}"),
                        use_count: 1,
                        size: image.size().unwrap_or_default(),
                    }),
                }
            }
        }
        Ok(Self { parts, materials, maps })
    }
}

fn slots(material: &Material) -> impl Iterator<Item = (&str, &Texture)> {
    let mut slots = vec![
        ("base colour", &material.base_color_map),
        ("metal and roughness", &material.metallic_roughness_map),
        ("normals", &material.normal_map),
        ("occlusion", &material.occlusion_map),
        ("emission", &material.emissive_map),
    ];
    if let Some(lobe) = &material.specular {
        slots.extend([("specular", &lobe.map), ("specular colour", &lobe.color_map)]);
    }
    if let Some(lobe) = &material.clearcoat {
        slots.extend([
            ("coat", &lobe.map),
            ("coat roughness", &lobe.roughness_map),
            ("coat normals", &lobe.normal_map),
        ]);
    }
    if let Some(lobe) = &material.sheen {
        slots.extend([("sheen", &lobe.color_map), ("sheen roughness", &lobe.roughness_map)]);
    }
    if let Some(toon) = &material.toon {
        slots.extend([("shade", &toon.shade_map), ("shift", &toon.shift_map), ("matcap", &toon.matcap_map)]);
        slots.extend([
            ("rim", &toon.rim_map),
            ("outline", &toon.outline_map),
            ("UV speed", &toon.uv_speed_map),
        ]);
    }
    slots.into_iter().filter_map(|(slot, texture)| Some((slot, texture.as_ref()?)))
}

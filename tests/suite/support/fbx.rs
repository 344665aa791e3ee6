//! Writes FBX files in their text form. Their units are centimetres.

use super::*;
use base64::Engine;

pub const TICKS_PER_SECOND: i64 = 46_186_158_000;

pub const ROOT: usize = 0;

#[derive(Default)]
pub struct Fbx {
    pub settings: String,
    objects: Vec<String>,
    connections: String,
}

pub fn array(name: &str, values: &[impl ToString]) -> String {
    let listed: Vec<String> = values.iter().map(ToString::to_string).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), listed.join(","))
}

/// Each property is a name and its numbers.
pub fn properties(list: &[(&str, &str)]) -> String {
    let lines: String =
        list.iter().map(|(name, value)| format!("P: \"{name}\", \"\", \"\", \"A\",{value}\n")).collect();
    format!("Properties70: {{\n{lines}}}\n")
}

impl Fbx {
    /// `name` has its class in front, as in `Model::hips`. Returns the object's ID.
    pub fn add(&mut self, kind: &str, name: &str, subtype: &str, body: &str) -> usize {
        let id = self.objects.len() + 1;
        self.objects.push(format!("{kind}: {id}, \"{name}\", \"{subtype}\" {{\n{body}}}\n"));
        id
    }

    pub fn add_to(&mut self, owner: usize, kind: &str, name: &str, subtype: &str, body: &str) -> usize {
        let id = self.add(kind, name, subtype, body);
        self.connect(id, owner);
        id
    }

    pub fn connect(&mut self, from: usize, to: usize) {
        self.connections += &format!("C: \"OO\",{from},{to}\n");
    }

    pub fn connect_property(&mut self, from: usize, to: usize, property: &str) {
        self.connections += &format!("C: \"OP\",{from},{to}, \"{property}\"\n");
    }

    pub fn node(&mut self, parent: usize, name: &str, list: &[(&str, &str)]) -> usize {
        self.add_to(parent, "Model", &format!("Model::{name}"), "Null", &properties(list))
    }

    /// A right triangle with sides of a metre.
    pub fn triangle(&mut self, node: usize) -> usize {
        let uvs = format!(
            "LayerElementUV: 0 {{\nMappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"\n{}}}\n",
            array("UV", &[0, 0, 1, 0, 0, 1])
        );
        let body = array("Vertices", &[0, 0, 0, 100, 0, 0, 0, 100, 0])
            + &array("PolygonVertexIndex", &[0, 1, -3])
            + &uvs;
        self.add_to(node, "Geometry", "Geometry::", "Mesh", &body)
    }

    /// Returns the stack's layer.
    pub fn stack(&mut self, name: &str, [start, stop]: [i64; 2]) -> usize {
        let [start, stop] = [start, stop].map(|seconds| (seconds * TICKS_PER_SECOND).to_string());
        let body = properties(&[("LocalStart", &start), ("LocalStop", &stop)]);
        let stack = self.add("AnimationStack", &format!("AnimStack::{name}"), "", &body);
        self.add_to(stack, "AnimationLayer", "AnimLayer::base", "", "")
    }

    /// A straight line from 0 at time 0 to `value` at 4 seconds.
    pub fn animate(&mut self, layer: usize, object: usize, property: &str, channel: &str, value: f32) {
        let channel = format!("d|{channel}");
        let holder =
            self.add_to(layer, "AnimationCurveNode", "AnimCurveNode::", "", &properties(&[(&channel, "0")]));
        self.connect_property(holder, object, property);
        let body = array("KeyTime", &[0, 4 * TICKS_PER_SECOND])
            + &array("KeyValueFloat", &[0.0, value])
            + &array("KeyAttrFlags", &[4])
            + &array("KeyAttrDataFloat", &[0; 4])
            + &array("KeyAttrRefCount", &[2]);
        let curve = self.add("AnimationCurve", "AnimCurve::", "", &body);
        self.connect_property(curve, holder, &channel);
    }

    pub fn text(&self) -> String {
        format!(
            "; FBX 7.5.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7500\n}}\nGlobalSettings: {{\n{}}}\n\
            Objects: {{\n{}}}\nConnections: {{\n{}}}\n",
            self.settings,
            self.objects.concat(),
            self.connections
        )
    }

    pub fn load(&self) -> Result<Model> {
        load_among("a.fbx", &self.text(), &[])
    }
}

pub fn with_triangle(list: &[(&str, &str)]) -> (Fbx, usize, usize) {
    let mut file = Fbx::default();
    let node = file.node(ROOT, "body", list);
    let mesh = file.triangle(node);
    (file, node, mesh)
}

/// The last two vertices are shared by a still bone and one that turns by 120 degrees about z. The last has dual
/// quaternions, and the first has no weights.
pub fn skinned() -> Fbx {
    let (mut file, _, mesh) = with_triangle(&[]);
    let body =
        format!("SkinningType: \"Blend\"\n{}{}", array("Indexes", &[1, 2]), array("BlendWeights", &[0, 1]));
    let skin = file.add_to(mesh, "Deformer", "Deformer::", "Skin", &body);
    let layer = file.stack("turn", [0, 4]);
    for angle in [0.0, 120.0] {
        let bone = file.node(ROOT, "bone", &[]);
        let identity = Mat4::IDENTITY.to_cols_array();
        let body = array("Indexes", &[1, 2])
            + &array("Weights", &[0.5; 2])
            + &array("Transform", &identity)
            + &array("TransformLink", &identity);
        let cluster = file.add_to(skin, "Deformer", "SubDeformer::", "Cluster", &body);
        file.connect(bone, cluster);
        file.animate(layer, bone, "Lcl Rotation", "Z", angle);
    }
    file
}

/// The first vertex goes 3 m along z at half the weight, and 1 m back along x at the full one, which the clip reaches
/// after 2 seconds.
pub fn with_in_between() -> Fbx {
    let (mut file, _, mesh) = with_triangle(&[]);
    let deformer = file.add_to(mesh, "Deformer", "Deformer::shapes", "BlendShape", "");
    let channel = file.add_to(
        deformer,
        "Deformer",
        "SubDeformer::shapes.smile",
        "BlendShapeChannel",
        &array("FullWeights", &[50, 100]),
    );
    for offset in [[0, 0, 300], [-100, 0, 0]] {
        file.add_to(
            channel,
            "Geometry",
            "Geometry::",
            "Shape",
            &(array("Indexes", &[0]) + &array("Vertices", &offset)),
        );
    }
    let layer = file.stack("smile", [0, 4]);
    file.animate(layer, channel, "DeformPercent", "DeformPercent", 200.0);
    file
}

/// A material whose glow comes from the file `textures\glow.png`, which is embedded if `content` is given.
pub fn glowing(content: Option<&[u8]>) -> Fbx {
    let (mut file, node, _) = with_triangle(&[("Lcl Scaling", "3,3,3")]);
    let list = [("DiffuseColor", "0,0,0"), ("EmissiveFactor", "1"), ("Opacity", "0")];
    let material = file.add_to(
        node,
        "Material",
        "Material::lamp",
        "",
        &format!("ShadingModel: \"lambert\"\n{}", properties(&list)),
    );
    let path = "RelativeFilename: \"textures\\glow.png\"\n";
    let texture = file.add("Texture", "Texture::", "", path);
    file.connect_property(texture, material, "EmissiveColor");
    if let Some(bytes) = content {
        let body = format!("{path}Content: , \"{}\"\n", base64::prelude::BASE64_STANDARD.encode(bytes));
        file.add_to(texture, "Video", "Video::", "Clip", &body);
    }
    file
}

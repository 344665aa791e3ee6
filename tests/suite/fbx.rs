//! FBX files, written here in their text form. Their units are centimetres.

use crate::culling::assert_conservative;
use crate::support::gltf::encoded_image;
use crate::support::*;
use base64::Engine;

const TICKS_PER_SECOND: i64 = 46_186_158_000;
const ROOT: usize = 0;

#[derive(Default)]
pub struct Fbx {
    settings: String,
    objects: Vec<String>,
    connections: String,
}

fn array(name: &str, values: &[impl ToString]) -> String {
    let listed: Vec<String> = values.iter().map(ToString::to_string).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), listed.join(","))
}

/// Each property is a name and its numbers.
fn properties(list: &[(&str, &str)]) -> String {
    let lines: String =
        list.iter().map(|(name, value)| format!("P: \"{name}\", \"\", \"\", \"A\",{value}\n")).collect();
    format!("Properties70: {{\n{lines}}}\n")
}

impl Fbx {
    /// `name` has its class in front, as in `Model::hips`. Returns the object's ID.
    fn add(&mut self, kind: &str, name: &str, subtype: &str, body: &str) -> usize {
        let id = self.objects.len() + 1;
        self.objects.push(format!("{kind}: {id}, \"{name}\", \"{subtype}\" {{\n{body}}}\n"));
        id
    }

    fn add_to(&mut self, owner: usize, kind: &str, name: &str, subtype: &str, body: &str) -> usize {
        let id = self.add(kind, name, subtype, body);
        self.connect(id, owner);
        id
    }

    fn connect(&mut self, from: usize, to: usize) {
        self.connections += &format!("C: \"OO\",{from},{to}\n");
    }

    fn connect_property(&mut self, from: usize, to: usize, property: &str) {
        self.connections += &format!("C: \"OP\",{from},{to}, \"{property}\"\n");
    }

    fn node(&mut self, parent: usize, name: &str, list: &[(&str, &str)]) -> usize {
        self.add_to(parent, "Model", &format!("Model::{name}"), "Null", &properties(list))
    }

    /// A right triangle with sides of a metre.
    fn triangle(&mut self, node: usize) -> usize {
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
    fn stack(&mut self, name: &str, [start, stop]: [i64; 2]) -> usize {
        let [start, stop] = [start, stop].map(|seconds| (seconds * TICKS_PER_SECOND).to_string());
        let body = properties(&[("LocalStart", &start), ("LocalStop", &stop)]);
        let stack = self.add("AnimationStack", &format!("AnimStack::{name}"), "", &body);
        self.add_to(stack, "AnimationLayer", "AnimLayer::base", "", "")
    }

    /// A straight line from 0 at time 0 to `value` at 4 seconds.
    fn animate(&mut self, layer: usize, object: usize, property: &str, channel: &str, value: f32) {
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

    fn load(&self) -> Result<Model> {
        load_among("a.fbx", &self.text(), &[])
    }
}

fn with_triangle(list: &[(&str, &str)]) -> (Fbx, usize, usize) {
    let mut file = Fbx::default();
    let node = file.node(ROOT, "body", list);
    let mesh = file.triangle(node);
    (file, node, mesh)
}

fn positions_at(model: &Model, time: f32) -> Vec<Vec3> {
    let (mut scene, id) = scene_at(model, time);
    positions(&mut scene, id)
}

#[test]
fn units_and_axes_become_metres_with_y_up() -> Result<()> {
    let (mut file, ..) = with_triangle(&[("Lcl Translation", "0,0,10")]);
    let axes = [
        ("UpAxis", "2"),
        ("FrontAxis", "1"),
        ("FrontAxisSign", "-1"),
        ("CoordAxis", "0"),
        ("UnitScaleFactor", "10"),
    ];
    file.settings = properties(&axes);
    assert_near(rest_positions(&file.load()?)[2], vec3(0.0, 1.0, -10.0), 1e-4);
    Ok(())
}

#[test]
fn pivots_and_geometric_transforms_move_the_mesh_and_only_pivots_its_children() -> Result<()> {
    let list =
        [("RotationPivot", "100,0,0"), ("Lcl Rotation", "0,0,90"), ("GeometricTranslation", "0,0,300")];
    let (mut file, node, _) = with_triangle(&list);
    file.node(node, "child", &[]);
    let model = file.load()?;

    let (mut scene, id) = scene_of(&model);
    assert_near(positions(&mut scene, id)[0], vec3(1.0, -1.0, 3.0), 1e-4);
    assert_near(joint_position(&mut scene, id, "child"), vec3(1.0, -1.0, 0.0), 1e-4);
    assert_eq!(model.parts().name(0)?, "body");
    Ok(())
}

#[test]
fn a_child_can_ignore_its_parents_animated_scale_in_a_stack_that_starts_late() -> Result<()> {
    let mut file = Fbx::default();
    let parent = file.node(ROOT, "parent", &[]);
    let child = file.node(parent, "child", &[("InheritType", "2"), ("Lcl Translation", "100,0,0")]);
    file.triangle(child);
    file.stack("empty", [0, 1]);
    let layer = file.stack("grow", [2, 3]);
    file.animate(layer, parent, "Lcl Scaling", "X", 4.0);

    let model = file.load()?;
    assert_eq!(Vec::from_iter(model.clips().iter().map(|(_, name)| name)), ["grow", "empty"]);
    assert_eq!(model.clip_duration("grow")?, 1.0);
    assert_near(positions_at(&model, 0.5)[1], Vec3::X * 3.5, 1e-4);
    Ok(())
}

#[test]
fn a_file_may_hold_only_a_clip() -> Result<()> {
    let mut file = Fbx::default();
    let hips = file.node(ROOT, "mixamorig:Hips", &[]);
    let layer = file.stack("rise", [0, 4]);
    file.animate(layer, hips, "Lcl Translation", "Y", 200.0);

    let (mut scene, id) = scene_at(&file.load()?, 1.0);
    assert_near(joint_position(&mut scene, id, "mixamorig:Hips"), Vec3::Y * 0.5, 1e-5);
    Ok(())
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

#[test]
fn each_vertex_mixes_dual_quaternions_as_the_file_says() -> Result<()> {
    let (gpu, model) = (Gpu::new(), skinned().load()?);
    let halfway = Quat::from_rotation_z(PI / 3.0);
    for (found, expected) in
        positions_at(&model, 4.0).into_iter().zip([Vec3::ZERO, halfway * Vec3::X * 0.5, halfway * Vec3::Y])
    {
        assert_near(found, expected, 1e-4);
    }
    for config in every_path() {
        let (mut scene, id) = scene_at(&model, 4.0);
        gpu.assert_deforms_alike(&mut gpu.renderer(config), &mut scene, id);
    }
    Ok(())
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

#[test]
fn a_blend_shape_passes_through_its_in_between_and_stays_within_its_bounds() -> Result<()> {
    let (gpu, model) = (Gpu::new(), with_in_between().load()?);
    let mut renderer = gpu.renderer(Config::default());
    let rng = &mut fastrand::Rng::with_seed(1);
    for (weight, x, z) in [
        (-0.5, 0.0, -3.0),
        (0.25, 0.0, 1.5),
        (0.5, 0.0, 3.0),
        (0.75, -0.5, 1.5),
        (1.0, -1.0, 0.0),
        (2.0, -3.0, -6.0),
    ] {
        let (mut scene, id) = if weight < 0.0 { scene_of(&model) } else { scene_at(&model, 2.0 * weight) };
        if weight < 0.0 {
            scene.instance_mut(id)?.set_morph_weight("smile", weight)?;
        }
        assert_conservative(&mut renderer, (&mut scene, id, Mat4::IDENTITY), rng, &[vec3(x, 0.0, z)]);
        assert_near(positions(&mut scene, id)[0], vec3(x, 0.0, z), 1e-4);
        gpu.assert_deforms_alike(&mut renderer, &mut scene, id);
    }
    Ok(())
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

#[test]
fn textures_are_embedded_or_lie_beside_the_file() -> Result<()> {
    let (gpu, png) = (Gpu::new(), encoded_image(GREEN, 2, image::ImageFormat::Png));
    let external = glowing(None).text();
    for model in [
        glowing(Some(&png)).load()?,
        load_among("a.fbx", &external, &[("textures/glow.png", &png)])?,
        load_among("a.fbx", &external, &[("glow.png", &png)])?,
    ] {
        let [red, green, _] = gpu.portrait(&model).at(1.0, 1.0);
        assert!(green > 220 && red < 100, "{red} {green}");
        assert_eq!(model.material("lamp")?.alpha_mode, AlphaMode::Opaque);
        assert_eq!(model.warnings(), []);
    }
    assert_warns(&glowing(None).load()?, &["textures/glow.png"]);
    Ok(())
}

#[test]
fn damage_and_limits_are_errors() {
    let text = skinned().text();
    assert_fails(
        load_among("a.fbx", &text[..text.len() / 2], &[]),
        ErrorKind::Invalid,
        &["a.fbx", "damaged FBX"],
    );

    let load_with = |change: fn(&mut Limits)| {
        let mut options = LoadOptions::default();
        change(&mut options.limits);
        Model::from_bytes("a.fbx", text.as_bytes(), &options, |_| unreachable!())
    };
    assert_fails(load_with(|limits| limits.decoded_bytes = 10_000), ErrorKind::Limit, &["decoded_bytes"]);
    assert_fails(load_with(|limits| limits.vertices = 2), ErrorKind::Limit, &["mesh \"body\"", "vertices"]);
}

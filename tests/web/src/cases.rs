//! The pictures that the desktop and the browser both draw.

#[path = "../../../examples/common/shapes.rs"]
#[allow(dead_code, reason = "the examples use the rest")]
mod shapes;

use crate::support::*;

pub struct Case {
    pub name: &'static str,
    pub configure: fn(&mut Config),
    /// Gets the name of a green texture of the host's.
    pub draw: fn(&mut Renderer, u32) -> Result<()>,
}

pub const CASES: &[Case] = &[
    Case { name: "default", configure: |_| {}, draw: mixed },
    Case { name: "uniform", configure: |c| c.bones = Some(BoneStorage::Uniform), draw: mixed },
    Case { name: "cpu", configure: |c| c.bones = Some(BoneStorage::Cpu), draw: mixed },
    Case { name: "feedback", configure: |c| c.skin_once = true, draw: mixed },
    Case { name: "prepass", configure: |c| (c.depth_prepass, c.gpu_timing) = (true, true), draw: mixed },
    Case {
        name: "orphan",
        configure: |c| (c.upload, c.shading) = (UploadMode::Orphan, Shading::Lambert),
        draw: mixed,
    },
    Case {
        name: "subdata",
        configure: |c| (c.upload, c.normals) = (UploadMode::SubData, Normals::Accurate),
        draw: mixed,
    },
    Case { name: "unrestored", configure: |c| c.restore_state = false, draw: mixed },
    Case { name: "split", configure: |c| c.bones = Some(BoneStorage::Uniform), draw: huge_rig },
    Case { name: "strips", configure: |_| {}, draw: strips_and_arrays },
    Case { name: "far", configure: |_| {}, draw: far },
    Case { name: "shader", configure: |_| {}, draw: host_shader },
    Case { name: "cached-shader", configure: |c| c.skin_once = true, draw: host_shader },
    Case { name: "overlay", configure: |_| {}, draw: overlay },
    Case { name: "caster", configure: |_| {}, draw: near_caster },
    Case { name: "studio", configure: |_| {}, draw: studio },
    Case { name: "dual-quaternions", configure: |_| {}, draw: dual_quaternions },
];

impl Case {
    pub fn config(&self) -> Config {
        let mut config = Config::default();
        (self.configure)(&mut config);
        config
    }
}

pub fn character() -> Model {
    Soup { morphs: 2, influences: 6, ..Soup::SMALL }.build(14)
}

fn view() -> View {
    View::new(at(0.0, 0.0, -10.0), camera::rh::proj::opengl::orthographic(-4.0, 4.0, -4.0, 4.0, 1.0, 20.0))
}

fn textured(image: Image) -> Material {
    let mut material = unlit([255; 3]);
    material.base_color_map = Some(image.into());
    material
}

/// Rigged, morphed, recoloured, wind-blown, textured and blended things, and points.
fn mixed(renderer: &mut Renderer, green: u32) -> Result<()> {
    let mut scene = crowd(&character(), 4);
    scene.instances_mut().next().unwrap().set_flash(vec3(0.3, 0.0, 0.0));
    let blown = scene.spawn(&morphing_slider(), at(-3.0, 3.0, 2.0));
    scene.instance_mut(blown)?.set_effect(&Effect::wind(1.0), Vec4::ONE)?;

    let mut glass = textured(Image::from_rgba(3, 3, (0..36).map(|byte| byte * 7).collect())?);
    glass.alpha_mode = AlphaMode::Blend;
    let mut points = quad(vec3(-3.03, -3.03, 4.0), 0.5);
    points.topology = Topology::Points;
    let meshes = [
        (glass, quad(Vec3::Z * 5.0, 1.5)),
        (textured(Image::from_gl(green)), quad(vec3(3.0, -3.0, 4.0), 0.75)),
        (unlit([255, 0, 0]), points),
    ];
    scene.spawn(&still(meshes), Mat4::IDENTITY);
    renderer.draw(&mut scene, &view())
}

fn huge_rig(renderer: &mut Renderer, _: u32) -> Result<()> {
    renderer.draw(&mut crowd(&Soup { joints: 1500, triangles: 500, ..Soup::SMALL }.build(10), 4), &view())
}

fn strips_and_arrays(renderer: &mut Renderer, _: u32) -> Result<()> {
    let mut options = full_detail();
    (options.strips, options.texture_arrays) = (true, true);
    let mut builder = ModelBuilder::with_options(options);
    let part = builder.add_part("");
    for (x, color) in [(-2.0, [255, 0, 0, 255]), (2.0, [0, 0, 255, 255])] {
        let material = builder.add_material("", textured(Image::from_rgba(2, 2, color.repeat(4))?))?;
        for y in [-2.0, 2.0] {
            builder.add_mesh(part, Binding::Static, material, quad(vec3(x, y, 0.0), 1.0))?;
        }
    }
    let mut scene = Scene::new();
    scene.spawn(&builder.build(), Mat4::IDENTITY);
    renderer.draw(&mut scene, &view())
}

fn far(renderer: &mut Renderer, _: u32) -> Result<()> {
    let mut view = view();
    view.lod = Some(Lod::new(&view, 128, 2.0));
    let mut scene = Scene::new();
    let balls = [(Material::default(), ball(Vec3::ZERO, 0.6)), (unlit([0, 255, 0]), ball(Vec3::Y, 0.4))];
    let model = still_with(BuildOptions::default(), balls);
    for (x, color) in [(-2.5, Vec4::X), (0.0, Vec4::Z), (2.5, Vec4::Y)] {
        let id = scene.spawn(&model, at(x, 0.0, 0.0));
        scene.instance_mut(id)?.set_material_color(0, color + Vec4::W)?.set_part_visible(1, x < 1.0)?;
        let sliding = scene.spawn(&slider(), at(x, -2.5, 0.0));
        scene.instance_mut(sliding)?.play(0)?.seek(0.5);
    }
    renderer.draw(&mut scene, &view)?;
    assert!(renderer.stats().posed == 0 && renderer.stats().triangles < 1000, "{:?}", renderer.stats());
    Ok(())
}

fn host_shader(renderer: &mut Renderer, green: u32) -> Result<()> {
    const SHADER: &str = r#"#version 330 core
        #include "rigl/surface.glsl"
        #include "rigl/motion.glsl"
        uniform sampler2D paint;
        uniform vec2 gains;
        uniform bool is_off;
        out vec4 color;
        void main() {
            vec2 motion = abs(rigl_motion()) * gains;
            color = vec4(motion.x, texture(paint, vec2(0.5)).g * abs(rigl_normal().z), motion.y, is_off ? 0.0 : 1.0);
        }"#;
    let mut pass = Pass::opaque();
    renderer.set_shader(&mut pass, &ShaderSource::new("motion.frag", SHADER))?;
    pass.set_texture("paint", green).set_floats("gains", &[20.0, 30.0]);

    let mut scene = crowd(&character(), 4);
    scene.set_motion_history(true);
    // From further back, so that the two frames' depths do not fight.
    let mut distant = view();
    distant.view = at(0.0, 0.0, -17.0);
    renderer.frame().draw(&mut scene, &distant, &Pass::depth())?;
    scene.advance(0.0);
    scene.advance(0.02);
    renderer.frame().draw(&mut scene, &view(), &pass)
}

fn overlay(renderer: &mut Renderer, _: u32) -> Result<()> {
    let mut scene = crowd(&character(), 4);
    let mut frame = renderer.frame();
    frame.draw_overlay(&mut scene, &view(), Overlay::Batches)?;
    frame.draw_overlay(&mut scene, &view(), Overlay::Bounds)
}

fn near_caster(renderer: &mut Renderer, _: u32) -> Result<()> {
    let mut scene = Scene::new();
    scene.spawn(&still([(unlit([255; 3]), quad(Vec3::ZERO, 2.0))]), at(0.0, 0.0, 15.0));
    let mut view = view();
    view.near_plane_culls = false;
    renderer.draw(&mut scene, &view)
}

fn ball(center: Vec3, radius: f32) -> Mesh {
    shapes::ellipsoid(center, Vec3::splat(radius), 16)
}

/// A metal, a layered, a toon and a fading ball, which cast shadows on a wall under every kind of light.
fn studio(renderer: &mut Renderer, _: u32) -> Result<()> {
    let red = Material::from_color(vec4(0.8, 0.2, 0.1, 1.0));
    let mut metal = red.clone();
    metal.metallic = 1.0;
    metal.roughness = 0.3;

    let mut layered = red.clone();
    layered.specular.insert(Specular::default()).ior = 2.0;
    layered.clearcoat.insert(Clearcoat::default()).factor = 1.0;
    layered.sheen.insert(Sheen::default()).color = Vec3::Z;

    let mut toon = red.clone();
    toon.toon.insert(Toon::default()).outline = Outline::InModel(0.2);

    let mut scene = Scene::new();
    let meshes = [
        (Material::from_color(Vec4::ONE), quad(Vec3::NEG_Z, 4.0)),
        (metal, ball(vec3(-2.0, 2.0, 0.0), 1.2)),
        (layered, ball(vec3(2.0, 2.0, 0.0), 1.2)),
        (toon, ball(vec3(-2.0, -2.0, 0.0), 1.2)),
    ];
    scene.spawn(&still(meshes), Mat4::IDENTITY);
    let fading = scene.spawn(&still([(red, ball(Vec3::ZERO, 1.2))]), at(2.0, -2.0, 0.0));
    scene.instance_mut(fading)?.set_opacity(0.5);

    scene.lighting = Lighting::studio();
    scene.lighting.shadows = Some(Shadows::new(20.0));

    scene.lighting.spots.push(SpotLight::new(Vec3::Z * 4.0, Vec3::NEG_Z, Vec3::Y * 8.0, 0.4));
    renderer.draw(&mut scene, &view())
}

fn dual_quaternions(renderer: &mut Renderer, _: u32) -> Result<()> {
    renderer.draw(&mut crowd(&character().with_dual_quaternion_skinning(1.0)?, 4), &view())
}

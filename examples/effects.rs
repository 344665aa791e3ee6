//! Standard and accurate normals side by side, wind, a soft surface, and picking.

mod common;

use anyhow::Result;
use common::camera::Orbit;
use common::canvas::{BACKGROUND, Canvas};
use common::example::Example;
use common::flags::{CanvasFlags, NormalsChoice, RenderFlags};
use common::runner;
use common::shapes::{capsule, color, ellipsoid, painted, smoothstep, static_model};
use rigl::glam::{Mat4, Vec3, vec2, vec3};
use rigl::{
    Binding, ClipBuilder, Effect, InstanceId, Interpolation, JointId, Material, Model, ModelBuilder,
    Renderer, Scene, Transform,
};
use std::process::ExitCode;
use winit::event::{ElementState, MouseButton, WindowEvent};

// Layer masks. Normals are a renderer's setting, so each kind has its own renderer and its own layer.
const HIDDEN: u32 = 0;
const STANDARD_LAYER: u32 = 1;
const ACCURATE_LAYER: u32 = 2;
const ALL_LAYERS: u32 = u32::MAX;

const BLUE: u32 = 0x6fa8dc;
const GREEN: u32 = 0x79b55a;
const PINK: u32 = 0xf25f8c;
const YELLOW: u32 = 0xffe14d;

const COLUMN_HEIGHT: f32 = 1.7;
/// The seconds in which the jelly is shoved there and back.
const SHOVE_PERIOD: f32 = 4.0;

/// From the left: standard normals, accurate normals, wind and a soft surface. A click marks the picked
/// point.
#[derive(clap::Parser)]
#[command(name = "effects")]
struct Flags {
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    canvas: CanvasFlags,
}

struct Effects {
    standard_renderer: Renderer,
    accurate_renderer: Renderer,
    scene: Scene,
    jelly: InstanceId,
    marker: InstanceId,
    camera: Orbit,
    time: f32,
}

fn main() -> ExitCode {
    runner::main(|flags: Flags| {
        runner::run("rigl effects", &flags.canvas, |canvas| Effects::new(canvas, &flags))
    })
}

impl Effects {
    fn new(canvas: &Canvas, flags: &Flags) -> Result<Self> {
        let mut scene = Scene::new();
        spawn_columns(&mut scene)?;
        spawn_reeds(&mut scene)?;
        let jelly = spawn_jelly(&mut scene)?;
        let marker = spawn_marker(&mut scene)?;

        let config = |normals| RenderFlags { normals, ..flags.render.clone() }.config();
        Ok(Self {
            standard_renderer: canvas.renderer(config(NormalsChoice::Standard))?,
            accurate_renderer: canvas.renderer(config(NormalsChoice::Accurate))?,
            scene,
            jelly,
            marker,
            camera: Orbit::new(vec3(0.0, 1.6, 4.6), Vec3::Y),
            time: 0.0,
        })
    }

    fn shove_jelly(&mut self) -> Result<()> {
        let time = self.time % SHOVE_PERIOD;
        let shove = smoothstep(0.8, 1.1, time) - smoothstep(2.8, 3.1, time);
        self.scene.instance_mut(self.jelly)?.set_transform(along_x(1.8 + 0.8 * shove));
        Ok(())
    }

    /// Moves the marker to the surface under the cursor, or hides it if there is none.
    fn pick(&mut self, canvas: &Canvas) -> Result<()> {
        // The ray must not hit the marker itself.
        self.scene.instance_mut(self.marker)?.set_layer_mask(HIDDEN);

        let eye = self.camera.eye();
        let direction = self.point_under_cursor(canvas) - eye;
        let Some(hit) = self.scene.pick(eye, direction, ALL_LAYERS)? else { return Ok(()) };
        println!("{hit:?}");

        let marker = self.scene.instance_mut(self.marker)?;
        marker.set_layer_mask(STANDARD_LAYER);
        marker.set_transform(Mat4::from_translation(hit.point));
        Ok(())
    }

    /// A world-space point on the ray from the eye through the cursor.
    fn point_under_cursor(&self, canvas: &Canvas) -> Vec3 {
        let size = vec2(canvas.size.width as f32, canvas.size.height as f32);
        let in_clip_space = (self.camera.cursor / size * 2.0 - 1.0) * vec2(1.0, -1.0);

        let view = self.camera.view(canvas.aspect());
        let clip_to_world = (view.projection * view.view).inverse();
        clip_to_world.project_point3(in_clip_space.extend(0.5))
    }
}

impl Example for Effects {
    fn frame(&mut self, canvas: &Canvas, seconds: f32) -> Result<()> {
        self.time += seconds;
        self.scene.advance(seconds);
        self.shove_jelly()?;

        canvas.clear(BACKGROUND);
        let mut view = self.camera.view(canvas.aspect());
        view.layer_mask = STANDARD_LAYER;
        self.standard_renderer.draw(&mut self.scene, &view)?;
        view.layer_mask = ACCURATE_LAYER;
        self.accurate_renderer.draw(&mut self.scene, &view)?;
        Ok(())
    }

    fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        self.camera.event(canvas, event);

        if let WindowEvent::MouseInput { state: ElementState::Pressed, button: MouseButton::Left, .. } = event
        {
            let picked = self.pick(canvas);
            if let Err(error) = picked {
                eprintln!("error: {error}");
            }
        }
    }
}

fn along_x(x: f32) -> Mat4 {
    Mat4::from_translation(Vec3::X * x)
}

fn spawn_columns(scene: &mut Scene) -> Result<()> {
    let model = column_model()?;
    for (x, layer) in [(-2.3, STANDARD_LAYER), (-1.1, ACCURATE_LAYER)] {
        let column = scene.spawn(&model, along_x(x));
        scene.instance_mut(column)?.play("squeeze")?.set_layer_mask(layer);
    }
    Ok(())
}

fn spawn_reeds(scene: &mut Scene) -> Result<()> {
    for (index, x) in [0.0, 0.18, 0.36].into_iter().enumerate() {
        let mesh = capsule(vec2(0.06, 0.0), vec2(0.02, 2.0 - x), 20);
        let model = static_model([painted(mesh, GREEN)])?;
        let reed = scene.spawn(&model, along_x(x));

        let top_displacement = vec3(0.9, -0.15, 0.0);
        let gusts_per_second = 0.5 + 0.07 * index as f32;
        let parameters = top_displacement.extend(gusts_per_second);
        scene.instance_mut(reed)?.set_effect(&Effect::wind(1.0), parameters)?;
    }
    Ok(())
}

fn spawn_jelly(scene: &mut Scene) -> Result<InstanceId> {
    let mesh = capsule(vec2(0.42, 0.4), vec2(0.28, 1.1), 12);
    let model = static_model([painted(mesh, PINK)])?;
    let jelly = scene.spawn(&model, along_x(2.0));

    let patch_center = vec3(0.0, 1.5, 0.0);
    let patch_radius = 1.5;
    scene.instance_mut(jelly)?.set_effect(&Effect::soft(0.6), patch_center.extend(patch_radius))?;
    Ok(jelly)
}

fn spawn_marker(scene: &mut Scene) -> Result<InstanceId> {
    let mesh = ellipsoid(Vec3::ZERO, Vec3::splat(0.05), 8);
    let model = static_model([painted(mesh, YELLOW)])?;
    let marker = scene.spawn(&model, Mat4::IDENTITY);
    scene.instance_mut(marker)?.set_layer_mask(HIDDEN);
    Ok(marker)
}

/// A column whose top slides and shrinks. No bone turns, so standard normals do not either.
fn column_model() -> rigl::Result<Model> {
    let mut builder = ModelBuilder::new();
    let base = builder.add_joint("base", None, Transform::IDENTITY)?;
    let top = builder.add_joint("top", Some(base), Transform::from_translation(Vec3::Y * COLUMN_HEIGHT))?;
    let skin = builder.add_skin(&[base, top])?;

    let mut mesh = capsule(vec2(0.42, 0.3), vec2(0.42, COLUMN_HEIGHT), 24);
    for position in &mesh.positions {
        let weight = smoothstep(0.7, 1.3, position.y);
        mesh.influences.push([(base.index() as u32, 1.0 - weight), (top.index() as u32, weight)]);
    }

    let mut paint = Material::from_color(color(BLUE));
    paint.roughness = 0.45;
    let part = builder.add_part("column");
    let material = builder.add_material("", paint)?;
    builder.add_mesh(part, Binding::Skin(skin), material, mesh)?;

    builder.add_clip("squeeze", squeeze_clip(top))?;
    Ok(builder.build())
}

fn squeeze_clip(top: JointId) -> ClipBuilder {
    let times = [0.0, 1.0, 3.0, 4.0];
    let scales = [1.0, 0.35, 0.35, 1.0].map(|width| vec3(width, 1.0, width));
    let translations = [0.0, 0.25, -0.25, 0.0].map(|x| vec3(x, COLUMN_HEIGHT, 0.0));

    let mut clip = ClipBuilder::new();
    clip.add_scale(top, Interpolation::Linear, &times, &scales);
    clip.add_translation(top, Interpolation::Linear, &times, &translations);
    clip
}

//! Standard and accurate normals side by side, wind, a soft surface, and picking.

mod common;

use anyhow::Result;
use common::camera::Orbit;
use common::canvas::{BACKGROUND, Show, Stage, StageFlags};
use common::flags::{NormalsChoice, RenderFlags};
use common::shapes::{capsule, color, ellipsoid, painted, ramp, static_model};
use rigl::glam::{Mat4, Vec2, Vec3, vec2, vec3, vec4};
use rigl::{
    Binding, ClipBuilder, Effect, InstanceId, Interpolation, Material, Model, ModelBuilder, Renderer, Scene,
    Transform,
};
use winit::event::{ElementState, MouseButton, WindowEvent};

/// From the left: standard normals, accurate normals, wind and a soft surface. A click marks the picked
/// point.
#[derive(clap::Parser)]
#[command(name = "effects")]
struct Flags {
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    stage: StageFlags,
}

struct Effects {
    /// With standard normals for layer 1, and accurate ones for layer 2.
    renderers: [Renderer; 2],
    scene: Scene,
    jelly: InstanceId,
    marker: InstanceId,
    camera: Orbit,
    time: f32,
}

fn main() -> std::process::ExitCode {
    common::main(|flags: Flags| flags.stage.run("rigl effects", |stage| Effects::new(stage, &flags)))
}

/// A column whose top slides and shrinks. No bone turns, so standard normals do not either.
fn column() -> rigl::Result<Model> {
    let (mut builder, mut mesh, mut clip) =
        (ModelBuilder::new(), capsule(vec2(0.42, 0.3), vec2(0.42, 1.7), 24), ClipBuilder::new());
    let base = builder.add_joint("base", None, Transform::IDENTITY)?;
    let top = builder.add_joint("top", Some(base), Transform::from_translation(Vec3::Y * 1.7))?;
    mesh.influences = mesh
        .positions
        .iter()
        .map(|at| ramp(0.7, 1.3, at.y))
        .map(|share| [(0, 1.0 - share), (1, share)])
        .collect();
    let mut material = Material::from_color(color(0x6fa8dc));
    material.roughness = 0.45;
    let (skin, part, material) =
        (builder.add_skin(&[base, top])?, builder.add_part("column"), builder.add_material("", material)?);
    builder.add_mesh(part, Binding::Skin(skin), material, mesh)?;
    let times = [0.0, 1.0, 3.0, 4.0];
    clip.add_scale(
        top,
        Interpolation::Linear,
        &times,
        &[1.0, 0.35, 0.35, 1.0].map(|width| vec3(width, 1.0, width)),
    );
    clip.add_translation(
        top,
        Interpolation::Linear,
        &times,
        &[0.0, 0.25, -0.25, 0.0].map(|x| vec3(x, 1.7, 0.0)),
    );
    builder.add_clip("squeeze", clip)?;
    Ok(builder.build())
}

impl Effects {
    fn new(stage: &Stage, flags: &Flags) -> Result<Self> {
        let (mut scene, column, at) = (Scene::new(), column()?, |x: f32| Mat4::from_translation(Vec3::X * x));
        for (x, layer) in [(-2.3, 1), (-1.1, 2)] {
            let id = scene.spawn(&column, at(x));
            scene.instance_mut(id)?.play("squeeze")?.set_layer_mask(layer);
        }
        for (index, x) in [0.0, 0.18, 0.36].into_iter().enumerate() {
            let reed = scene.spawn(
                &static_model([painted(capsule(vec2(0.06, 0.0), vec2(0.02, 2.0 - x), 20), 0x79b55a)])?,
                at(x),
            );
            scene
                .instance_mut(reed)?
                .set_effect(&Effect::wind(1.0), vec4(0.9, -0.15, 0.0, 0.5 + 0.07 * index as f32))?;
        }
        let jelly = scene.spawn(
            &static_model([painted(capsule(vec2(0.42, 0.4), vec2(0.28, 1.1), 12), 0xf25f8c)])?,
            at(2.0),
        );
        scene.instance_mut(jelly)?.set_effect(&Effect::soft(0.6), vec4(0.0, 1.5, 0.0, 1.5))?;
        let marker = scene.spawn(
            &static_model([painted(ellipsoid(Vec3::ZERO, Vec3::splat(0.05), 8), 0xffe14d)])?,
            Mat4::IDENTITY,
        );
        scene.instance_mut(marker)?.set_layer_mask(0);

        let renderer = |normals| stage.renderer(RenderFlags { normals, ..flags.render.clone() }.config());
        let renderers = [renderer(NormalsChoice::Standard)?, renderer(NormalsChoice::Accurate)?];
        Ok(Self {
            renderers,
            scene,
            jelly,
            marker,
            camera: Orbit::new(vec3(0.0, 1.6, 4.6), Vec3::Y),
            time: 0.0,
        })
    }

    fn mark(&mut self, stage: &Stage) -> Result<()> {
        let (view, size) = (self.camera.view(stage.aspect()), Vec2::from(stage.size.map(|side| side as f32)));
        let on_screen = (self.camera.cursor / size * 2.0 - 1.0) * vec2(1.0, -1.0);
        let through = (view.projection * view.view).inverse().project_point3(on_screen.extend(0.5));
        self.scene.instance_mut(self.marker)?.set_layer_mask(0);
        if let Some(hit) = self.scene.pick(self.camera.eye(), through - self.camera.eye(), u32::MAX)? {
            println!("{hit:?}");
            self.scene
                .instance_mut(self.marker)?
                .set_layer_mask(1)
                .set_transform(Mat4::from_translation(hit.point));
        }
        Ok(())
    }
}

impl Show for Effects {
    fn frame(&mut self, stage: &Stage, seconds: f32) -> Result<()> {
        self.time += seconds;
        self.scene.advance(seconds);
        let shove = ramp(0.8, 1.1, self.time % 4.0) - ramp(2.8, 3.1, self.time % 4.0);
        self.scene
            .instance_mut(self.jelly)?
            .set_transform(Mat4::from_translation(Vec3::X * (1.8 + 0.8 * shove)));
        stage.clear(BACKGROUND);
        let mut view = self.camera.view(stage.aspect());
        for (renderer, layer) in self.renderers.iter_mut().zip([1, 2]) {
            view.layer_mask = layer;
            renderer.draw(&mut self.scene, &view)?;
        }
        Ok(())
    }

    fn event(&mut self, stage: &Stage, event: &WindowEvent) {
        self.camera.event(stage, event);
        if let WindowEvent::MouseInput { state: ElementState::Pressed, button: MouseButton::Left, .. } = event
        {
            self.mark(stage).unwrap_or_else(|error| eprintln!("error: {error}"));
        }
    }
}

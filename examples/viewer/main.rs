//! Shows one model, with what it takes to see why it looks wrong.

#[path = "../common/mod.rs"]
mod common;
mod joints;
mod loading;
mod panel;
mod session;

use anyhow::{Context, Result};
use common::canvas::{BACKGROUND, Show, Stage, StageFlags};
use common::flags::{ModelFlags, RenderFlags, by_name_or_index};
use egui_glow::EguiGlow;
use glow::HasContext;
use loading::Loading;
use panel::Panel;
use rigl::{Lod, Model, ModelBuilder, Pass, Renderer};
use session::{OverlayChoice, Session};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey};

/// Shows a model. Drag to orbit, drag with the right button to pan, and scroll to zoom. Space pauses,
/// F frames the model, Escape quits, and dropping a file on the window opens it.
#[derive(clap::Parser)]
#[command(name = "viewer")]
struct Flags {
    /// A .gltf, .glb, .vrm or .obj file [default: a built-in character]
    model: Option<PathBuf>,
    /// Draw this on top; may be repeated
    #[arg(long, value_name = "NAME")]
    overlay: Vec<OverlayChoice>,
    /// The joint whose weights the overlay shows [default: the middle one]
    #[arg(long, value_name = "NAME|INDEX")]
    joint: Option<String>,
    /// Simplify the model for as long as its error stays under this
    #[arg(long, value_name = "PIXELS", value_parser = common::flags::positive)]
    lod: Option<f32>,
    #[command(flatten)]
    load: ModelFlags,
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    stage: StageFlags,
}

/// The window opens without a model that takes longer than this to load, and shows its progress.
const PATIENCE: Duration = Duration::from_millis(300);

struct Viewer {
    flags: Flags,
    session: Session,
    renderer: Renderer,
    panel: Panel,
    /// The file on the command line, whose failure ends the program.
    first: Option<Loading>,
    /// A file that was asked for in the window.
    loading: Option<Loading>,
    egui: Option<EguiGlow>,
}

fn main() -> std::process::ExitCode {
    common::main(|flags: Flags| {
        let mut first = flags.model.clone().map(|path| Loading::start(path, flags.load.options()));
        let patience = if flags.stage.screenshot.is_some() { Duration::MAX } else { PATIENCE };
        let mut session = match first.as_ref().map(|loading| loading.wait(patience)) {
            None => flags.open(&common::character::build(flags.load.options().build)?)?,
            Some(None) => Session::new(&ModelBuilder::new().build(), flags.model.as_deref(), None, 0.0)?,
            Some(Some(loaded)) => {
                first = None;
                flags.open(&loaded?)?
            }
        };
        StageFlags { time: 0.0, ..flags.stage.clone() }.run("rigl viewer", |stage| {
            let renderer = stage.renderer(flags.render.config())?;
            let panel = Panel::new(flags.render.clone(), &flags.overlay, flags.lod);
            session.frame_model(panel.aspect(stage));
            Ok(Viewer { flags, session, renderer, panel, first, loading: None, egui: None })
        })
    })
}

impl Flags {
    /// Sets up the first model as the command line says.
    fn open(&self, model: &Model) -> Result<Session> {
        let clip = self.load.inspect(model, self.model.as_deref())?;
        let mut session = Session::new(model, self.model.as_deref(), clip, self.stage.time)?;
        if let Some(name) = &self.joint {
            let joint =
                by_name_or_index(name, |name| model.joints().find(name), |index| model.joints().find(index));
            session.joint = Some(joint.context("--joint")?);
        } else if self.overlay.contains(&OverlayChoice::Weights) {
            eprintln!("{}; --joint chooses another", session.weights_caption());
        }
        Ok(session)
    }
}

impl Viewer {
    fn replace_session(&mut self, stage: &Stage, session: Session) {
        (self.session, self.panel.error) = (session, None);
        self.session.frame_model(self.panel.aspect(stage));
        self.panel.path.clear();
    }

    /// Carries out what the panel asked for. A failure leaves the model and the renderer as they were.
    fn update(&mut self, stage: &Stage) -> Result<()> {
        if let Some(path) = self.panel.wanted_file.take() {
            (self.first, self.loading) = (None, Some(Loading::start(path, self.flags.load.options())));
        }
        if let Some(loaded) = self.loading.as_ref().and_then(|loading| loading.wait(Duration::ZERO)) {
            let path = self.loading.take().map(|loading| loading.path);
            self.replace_session(stage, Session::new(&loaded?, path.as_deref(), None, 0.0)?);
        }
        if self.panel.render != self.panel.applied {
            let wanted = std::mem::replace(&mut self.panel.render, self.panel.applied.clone());
            std::mem::replace(&mut self.renderer, stage.renderer(wanted.config())?).destroy();
            (self.panel.render, self.panel.applied) = (wanted.clone(), wanted);
        }
        Ok(())
    }

    fn draw(&mut self, stage: &Stage) -> rigl::Result<()> {
        let (Session { scene, ground, camera, joint, .. }, left) =
            (&mut self.session, self.panel.width_in_pixels(stage));
        stage.clear(BACKGROUND);
        // SAFETY: the stage's context is current.
        unsafe { stage.gl.viewport(left as i32, 0, (stage.size[0] - left) as i32, stage.size[1] as i32) };
        let mut view = camera.view(self.panel.aspect(stage));
        let lod = self.panel.lod.filter(|_| !self.panel.overlays.contains(&OverlayChoice::Weights));
        view.lod = lod.map(|pixels| Lod::new(&view, stage.size[1], pixels));
        let mut frame = self.renderer.frame();
        if self.panel.shows_grid {
            frame.draw(ground, &view, &Pass::opaque())?;
        }
        let passes =
            self.panel.applied.prepass.then(Pass::depth).into_iter().chain([Pass::opaque(), Pass::blended()]);
        passes.into_iter().try_for_each(|pass| frame.draw(scene, &view, &pass))?;
        self.panel
            .overlays
            .iter()
            .filter_map(|choice| choice.overlay(*joint))
            .try_for_each(|overlay| frame.draw_overlay(scene, &view, overlay))
    }
}

impl Show for Viewer {
    fn attach(&mut self, stage: &Stage, events: &ActiveEventLoop) {
        // SAFETY: the stage's context is current. egui has its own version of glow, over the same context.
        let gl = unsafe { egui_glow::glow::Context::from_loader_function_cstr(&stage.loader) };
        self.egui = Some(EguiGlow::new(
            events,
            Arc::new(gl),
            None,
            stage.window.as_ref().map(|window| window.scale_factor() as f32),
            true,
        ));
    }

    fn frame(&mut self, stage: &Stage, seconds: f32) -> Result<()> {
        if let Some(loaded) = self.first.as_ref().and_then(|loading| loading.wait(Duration::ZERO)) {
            self.first = None;
            self.replace_session(stage, self.flags.open(&loaded?)?);
        }
        if let Err(error) = self.update(stage) {
            self.panel.error = Some(format!("{error:#}"));
        }
        self.session.scene.advance(if self.session.is_playing { seconds } else { 0.0 });
        let drawn = self.draw(stage);
        let Some((egui, window)) = self.egui.as_mut().zip(stage.window.as_deref()) else { return Ok(drawn?) };
        self.panel.record(stage.frame_time, self.renderer.stats());
        let mut shown = Ok(());
        egui.run(window, |ui| {
            shown = self.panel.show(ui, &mut self.session, self.first.as_ref().or(self.loading.as_ref()))
        });
        egui.paint(window);
        // SAFETY: the stage's context is current. rigl inherits the scissor test, and so does clearing.
        unsafe { stage.gl.disable(glow::SCISSOR_TEST) };
        if let Err(error) = drawn.and(shown) {
            self.panel.error = Some(error.to_string());
        }
        Ok(())
    }

    fn is_typing(&self) -> bool {
        self.egui.as_ref().is_some_and(|egui| egui.egui_ctx.egui_wants_keyboard_input())
    }

    fn event(&mut self, stage: &Stage, event: &WindowEvent) {
        let Some((egui, window)) = self.egui.as_mut().zip(stage.window.as_deref()) else { return };
        let is_release = matches!(event, WindowEvent::MouseInput { state, .. } if !state.is_pressed());
        if egui.on_window_event(window, event).consumed && !is_release {
            return;
        }
        self.session.camera.event(stage, event);
        match event {
            WindowEvent::DroppedFile(path) => self.panel.wanted_file = Some(path.clone()),
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => {
                match event.logical_key.as_ref() {
                    Key::Named(NamedKey::Space) => self.session.is_playing ^= true,
                    Key::Character("f") => self.session.frame_model(self.panel.aspect(stage)),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.egui.iter_mut().for_each(EguiGlow::destroy);
    }
}

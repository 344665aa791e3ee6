//! The viewer's frame: finishing loads, drawing the model and the panel, and handling input.

use crate::common::canvas::{BACKGROUND, Canvas};
use crate::common::example::Example;
use crate::common::flags::Bones;
use crate::flags::{Flags, OverlayChoice};
use crate::loading::Loading;
use crate::marker::Marker;
use crate::opener::{Opened, Opener};
use crate::panel::Panel;
use crate::pointer::{Pointer, joint_near_ray};
use crate::session::Session;
use anyhow::Result;
use egui_glow::EguiGlow;
use glow::HasContext;
use rigl::glam::{Quat, Vec2, Vec3, vec2};
use rigl::{Lighting, Lod, Overlay, Pass, Renderer, View};
use std::sync::Arc;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey};

pub struct Viewer {
    flags: Flags,
    session: Session,
    renderer: Renderer,
    lighting: Lighting,
    panel: Panel,
    opener: Opener,
    pointer: Pointer,
    marker: Marker,
    /// `None` without a window.
    egui: Option<EguiGlow>,
}

impl Viewer {
    pub fn new(
        canvas: &Canvas,
        flags: Flags,
        mut session: Session,
        first_load: Option<Loading>,
    ) -> Result<Self> {
        let renderer = canvas.renderer(flags.render.config())?;
        let panel = Panel::new(&flags, Bones::of(&renderer));
        session.frame_model(panel.viewport_aspect(canvas));
        let lighting = flags.lighting()?;
        let opener = Opener::new(&session, first_load);
        Ok(Self {
            flags,
            session,
            renderer,
            lighting,
            panel,
            opener,
            pointer: Pointer::default(),
            marker: Marker::new()?,
            egui: None,
        })
    }

    /// Carries out what the panel asked for. A failure leaves the model and the renderer as they were.
    fn apply_requests(&mut self, canvas: &Canvas) -> Result<()> {
        match self.opener.poll(&self.session, &self.flags)? {
            Some(Opened::New(session)) => {
                self.session = session;
                self.session.frame_model(self.panel.viewport_aspect(canvas));
                self.panel.error = None;
                self.panel.typed_path.clear();
            }
            Some(Opened::Reloaded(session)) => {
                self.session = session;
                self.panel.error = None;
            }
            None => {}
        }
        self.apply_render_flags(canvas)
    }

    /// Replaces the renderer if the panel's switches have changed. A failure puts the switches back.
    fn apply_render_flags(&mut self, canvas: &Canvas) -> Result<()> {
        let panel = &mut self.panel;
        if panel.requested_render == panel.applied_render {
            return Ok(());
        }

        let replaced = canvas.replace_renderer(&mut self.renderer, panel.requested_render.config());
        match replaced {
            Ok(()) => panel.applied_render = panel.requested_render.clone(),
            Err(_) => panel.requested_render = panel.applied_render.clone(),
        }
        replaced
    }

    fn view(&self, canvas: &Canvas) -> View {
        let mut view = self.session.camera.view(self.panel.viewport_aspect(canvas));
        // Weights are shown at full detail.
        if !self.panel.overlays.contains(&OverlayChoice::Weights) {
            view.lod = self.panel.lod.map(|pixels| Lod::new(&view, canvas.size.height, pixels));
        }
        view
    }

    /// The world-space direction of the pointer from the camera, if it is over the model's view.
    fn pointer_direction(&self, canvas: &Canvas) -> Option<Vec3> {
        let left = self.panel.width_in_pixels(canvas) as f32;
        let size = vec2(canvas.size.width as f32 - left, canvas.size.height as f32);
        let place = (self.pointer.position? - Vec2::X * left) / size;
        let view = self.view(canvas);
        let in_world = (view.projection * view.view)
            .inverse()
            .project_point3(vec2(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y).extend(0.5));
        (in_world - self.session.camera.eye()).try_normalize().filter(|_| place.x >= 0.0)
    }

    fn aim_eyes(&mut self, canvas: &Canvas) -> rigl::Result<()> {
        if self.flags.gaze.is_some() {
            return Ok(());
        }
        let direction = self.pointer_direction(canvas);
        let Session { avatar, scene, id, camera, .. } = &mut self.session;
        avatar.aim_eyes(scene.instance_mut(*id)?, camera.eye(), direction)
    }

    fn shows_skeleton(&self) -> bool {
        self.session.model.batches().len() == 0 || self.panel.overlays.contains(&OverlayChoice::Skeleton)
    }

    /// Selects the joint of the skeleton under the pointer, or else the one that moves the surface there most.
    fn select_joint(&mut self, canvas: &Canvas) -> rigl::Result<()> {
        let Some(direction) = self.pointer_direction(canvas) else { return Ok(()) };
        let view = self.view(canvas);
        let eye = self.session.camera.eye();

        let mut joint = None;
        if self.shows_skeleton() {
            joint = joint_near_ray(self.session.scene.instance_mut(self.session.id)?, &view, eye, direction)?;
        }
        if joint.is_none() {
            joint = self.session.scene.pick(eye, direction, u32::MAX)?.and_then(|hit| hit.joint);
        }
        self.session.has_chosen_joint = joint.is_some();
        self.session.selected_joint = joint.or(self.session.selected_joint);
        Ok(())
    }

    fn draw_model(&mut self, canvas: &Canvas) -> rigl::Result<()> {
        canvas.clear(BACKGROUND);
        let left = self.panel.width_in_pixels(canvas);
        let width = canvas.size.width - left;
        // SAFETY: the canvas's context is current.
        unsafe { canvas.gl.viewport(left as i32, 0, width as i32, canvas.size.height as i32) };

        let view = self.view(canvas);
        let shows_skeleton = self.shows_skeleton();
        let marks_joint =
            self.session.has_chosen_joint || self.panel.overlays.contains(&OverlayChoice::Weights);
        let Session { id, scene, ground, camera, selected_joint, forward, .. } = &mut self.session;
        scene.lighting.clone_from(&self.lighting);
        // The light comes from the front, whichever way the model faces.
        scene.lighting.environment_rotation = forward.x.atan2(forward.z);
        scene.lighting.sun_direction =
            Quat::from_rotation_y(scene.lighting.environment_rotation) * self.lighting.sun_direction;
        scene.lighting.shadows = self.panel.shows_shadows.then(|| camera.shadows());
        ground.scene.lighting.shadows = scene.lighting.shadows;

        let mut frame = self.renderer.frame();
        frame.draw_shadows(scene, &view)?;
        if self.panel.shows_grid {
            frame.draw(&mut ground.scene, &view, &Pass::opaque())?;
        }
        frame.draw(&mut ground.scene, &view, &Pass::blended())?;

        frame.draw_builtin(scene, &view)?;

        if shows_skeleton && !self.panel.overlays.contains(&OverlayChoice::Skeleton) {
            frame.draw_overlay(scene, &view, Overlay::Skeleton)?;
        }
        for choice in &self.panel.overlays {
            if let Some(overlay) = choice.overlay(*selected_joint) {
                frame.draw_overlay(scene, &view, overlay)?;
            }
        }
        if let Some(joint) = selected_joint.filter(|_| marks_joint) {
            let position = scene.instance_mut(*id)?.joint_transform(joint)?.w_axis.truncate();
            self.marker.draw(&mut frame, &view, position)?;
        }
        Ok(())
    }

    fn draw_panel(&mut self, canvas: &Canvas) -> rigl::Result<()> {
        let Some(egui) = &mut self.egui else { return Ok(()) };
        let Some(window) = &canvas.window else { return Ok(()) };
        self.panel.statistics.record(canvas.frame_time, self.renderer.stats());

        let mut shown = Ok(());
        egui.run(window, |ui| shown = self.panel.show(ui, &mut self.session, &mut self.opener));
        egui.paint(window);

        // rigl inherits egui's scissor test, and so does clearing.
        // SAFETY: the canvas's context is current.
        unsafe { canvas.gl.disable(glow::SCISSOR_TEST) };
        shown
    }

    fn key_pressed(&mut self, canvas: &Canvas, key: &KeyEvent) {
        match key.logical_key.as_ref() {
            Key::Named(NamedKey::Space) => self.session.is_playing = !self.session.is_playing,
            Key::Character("f") => self.session.frame_model(self.panel.viewport_aspect(canvas)),
            _ => {}
        }
    }
}

impl Example for Viewer {
    fn window_opened(&mut self, canvas: &Canvas, event_loop: &ActiveEventLoop) {
        // SAFETY: the canvas's context is current. egui has its own version of glow, over the same context.
        let gl = unsafe { egui_glow::glow::Context::from_loader_function_cstr(&canvas.loader) };
        let shader_version = None;
        let scale = canvas.window.as_ref().map(|window| window.scale_factor() as f32);
        let dithering = true;
        self.egui = Some(EguiGlow::new(event_loop, Arc::new(gl), shader_version, scale, dithering));
    }

    fn frame(&mut self, canvas: &Canvas, seconds: f32) -> Result<()> {
        let must_succeed = self.opener.is_on_first_load();
        if let Err(error) = self.apply_requests(canvas) {
            if must_succeed && self.opener.loading().is_none() {
                return Err(error);
            }
            self.panel.error = Some(format!("{error:#}"));
        }

        self.session.advance(seconds)?;
        self.aim_eyes(canvas)?;

        let drawn = self.draw_model(canvas);
        // With no panel to show it in, an error ends the program.
        if self.egui.is_none() {
            return Ok(drawn?);
        }

        let shown = self.draw_panel(canvas);
        if let Err(error) = drawn.and(shown) {
            self.panel.error = Some(error.to_string());
        }
        Ok(())
    }

    fn is_typing(&self) -> bool {
        self.egui.as_ref().is_some_and(|egui| egui.egui_ctx.egui_wants_keyboard_input())
    }

    fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        let Some(egui) = &mut self.egui else { return };
        let Some(window) = &canvas.window else { return };

        let response = egui.on_window_event(window, event);
        let has_clicked = self.pointer.follow(event, response.consumed);
        if has_clicked && let Err(error) = self.select_joint(canvas) {
            self.panel.error = Some(error.to_string());
        }

        // The camera must see a drag end, even over the panel.
        let is_release = matches!(event, WindowEvent::MouseInput { state, .. } if !state.is_pressed());
        if response.consumed && !is_release {
            return;
        }

        self.session.camera.event(canvas, event);
        match event {
            WindowEvent::DroppedFile(path) => self.opener.requested_file = Some(path.clone()),
            WindowEvent::KeyboardInput { event: key, .. } if key.state.is_pressed() => {
                self.key_pressed(canvas, key);
            }
            _ => {}
        }
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        if let Some(egui) = &mut self.egui {
            egui.destroy();
        }
    }
}

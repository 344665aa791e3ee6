//! The viewer's frame: finishing loads, drawing the model and the panel, and handling input.

use crate::common::canvas::{Canvas, Size};
use crate::common::example::Example;
use crate::common::flags::Bones;
use crate::flags::{Flags, OverlayChoice};
use crate::loading::Loading;
use crate::opener::{Opened, Opener};
use crate::panel::Panel;
use crate::picture::{self, Backdrop};
use crate::pointer::{Click, Pointer, joint_near_ray};
use crate::session::Session;
use crate::travel::humanoid_strokes;
use crate::{marker, strokes};
use anyhow::Result;
use egui_glow::EguiGlow;
use glow::HasContext;
use rigl::glam::{Vec2, Vec3, Vec4, vec2};
use rigl::{Frame, Lod, Overlay, Pass, Renderer, View};
use std::sync::Arc;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey};

/// A double click leaves this share of the distance to its point.
const FOCUS_SHARE: f32 = 0.5;

pub struct Viewer {
    flags: Flags,
    session: Session,
    renderer: Renderer,

    panel: Panel,
    opener: Opener,
    pointer: Pointer,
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
        let panel = Panel::new(&flags, Bones::of(&renderer))?;
        session.frame_model(panel.viewport_aspect(canvas));

        let opener = Opener::new(&session, first_load);
        Ok(Self { flags, session, renderer, panel, opener, pointer: Pointer::default(), egui: None })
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
        self.apply_render_flags(canvas)?;
        self.panel.look.prepare(&mut self.renderer)?;

        if let Some(backdrop) = self.panel.requested_picture.take() {
            let size = Size::new(canvas.size.width - self.panel.width_in_pixels(canvas), canvas.size.height);
            let model = self.session.source.path.clone();
            let path = picture::save(canvas, size, backdrop, model.as_deref(), |size| {
                Ok(self.draw_model(canvas, 0, size, backdrop)?)
            })?;
            self.panel.saved_picture = Some(path.display().to_string());
        }
        Ok(())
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
        // These two are shown at full detail.
        if !self.panel.overlays.contains(&OverlayChoice::Weights)
            && !self.panel.overlays.contains(&OverlayChoice::Wireframe)
        {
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

    /// The point of the model under the pointer.
    fn pointed_at(&mut self, canvas: &Canvas) -> rigl::Result<Option<Vec3>> {
        let Some(direction) = self.pointer_direction(canvas) else { return Ok(None) };
        Ok(self.session.scene.pick(self.session.camera.eye(), direction, u32::MAX)?.map(|hit| hit.point))
    }

    /// Moves in on the point under the pointer and orbits it, or frames the model if there is none.
    fn focus(&mut self, canvas: &Canvas) -> rigl::Result<()> {
        self.session.has_chosen_joint = false;
        match self.pointed_at(canvas)? {
            Some(point) => {
                let camera = &mut self.session.camera;
                (camera.distance, camera.target) = (FOCUS_SHARE * camera.eye().distance(point), point);
            }
            None => self.session.frame_model(self.panel.viewport_aspect(canvas)),
        }
        Ok(())
    }

    /// What lies under the pointer stays there.
    fn zoom(&mut self, canvas: &Canvas, wheel: &WindowEvent) {
        let (direction, surface) = (self.pointer_direction(canvas), self.pointed_at(canvas).ok().flatten());
        let camera = &mut self.session.camera;
        let (eye, before) = (camera.eye(), camera.distance);
        let beside_target = direction.map(|way| eye + way * before * before / way.dot(camera.target - eye));
        let anchor = surface.or(beside_target).unwrap_or(camera.target);
        camera.event(canvas, wheel);
        camera.target = anchor.lerp(camera.target, camera.distance / before);
    }

    /// Draws to the right of `left` on a target of some size.
    fn draw_model(&mut self, canvas: &Canvas, left: u32, size: Size, backdrop: Backdrop) -> rigl::Result<()> {
        let is_solid = backdrop == Backdrop::Solid;
        let background = Vec3::from(self.panel.look.background.map(f32::from)) / 255.0;
        canvas.clear(if is_solid { background.extend(1.0) } else { Vec4::ZERO });
        // SAFETY: the canvas's context is current.
        unsafe { canvas.gl.viewport(left as i32, 0, (size.width - left) as i32, size.height as i32) };

        let (view, shows_skeleton) = (self.view(canvas), self.shows_skeleton());
        let Session { scene, ground, camera, forward, .. } = &mut self.session;
        scene.lighting = self.panel.look.lighting(*forward);
        scene.lighting.shadows = self.panel.shows_shadows.then(|| camera.shadows());
        ground.scene.lighting.shadows = scene.lighting.shadows;

        let mut frame = self.renderer.frame();
        frame.draw_shadows(scene, &view)?;
        if self.panel.shows_grid && is_solid {
            frame.draw(&mut ground.scene, &view, &Pass::opaque())?;
        }
        frame.draw(&mut ground.scene, &view, &Pass::blended())?;
        self.panel.look.draw(&mut frame, scene, &view)?;
        if shows_skeleton && !self.panel.overlays.contains(&OverlayChoice::Skeleton) {
            frame.draw_overlay(scene, &view, Overlay::Skeleton)?;
        }
        draw_overlays(&mut frame, &view, &mut self.session, &self.panel)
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

fn draw_overlays(frame: &mut Frame, view: &View, session: &mut Session, panel: &Panel) -> rigl::Result<()> {
    let Session { id, scene, model, travel, selected_joint, has_chosen_joint, .. } = session;
    for overlay in panel.overlays.iter().filter_map(|choice| choice.overlay(*selected_joint)) {
        frame.draw_overlay(scene, view, overlay)?;
    }
    let instance = scene.instance_mut(*id)?;
    if panel.overlays.contains(&OverlayChoice::Travel) {
        travel.follow(model, instance.clip())?;
        strokes::draw(frame, view, &travel.strokes)?;
    }
    if panel.overlays.contains(&OverlayChoice::Humanoid) {
        strokes::draw(frame, view, &humanoid_strokes(instance))?;
    }
    match selected_joint.filter(|_| *has_chosen_joint || panel.overlays.contains(&OverlayChoice::Weights)) {
        Some(joint) => marker::draw(frame, view, instance.joint_transform(joint)?.w_axis.truncate()),
        None => Ok(()),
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

        let drawn = self.draw_model(canvas, self.panel.width_in_pixels(canvas), canvas.size, self.backdrop());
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

    fn backdrop(&self) -> Backdrop {
        if self.flags.transparent { Backdrop::Transparent } else { Backdrop::Solid }
    }

    fn is_typing(&self) -> bool {
        self.egui.as_ref().is_some_and(|egui| egui.egui_ctx.egui_wants_keyboard_input())
    }

    fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        let Some(egui) = &mut self.egui else { return };
        let Some(window) = &canvas.window else { return };

        let response = egui.on_window_event(window, event);
        let clicked = match self.pointer.follow(event, response.consumed) {
            Some(Click::Single) => self.select_joint(canvas),
            Some(Click::Double) => self.focus(canvas),
            None => Ok(()),
        };
        if let Err(error) = clicked {
            self.panel.error = Some(error.to_string());
        }

        // The camera must see a drag end, even over the panel.
        let is_release = matches!(event, WindowEvent::MouseInput { state, .. } if !state.is_pressed());
        if response.consumed && !is_release {
            return;
        }

        if matches!(event, WindowEvent::MouseWheel { .. }) {
            return self.zoom(canvas, event);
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

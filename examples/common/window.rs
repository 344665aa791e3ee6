//! A winit window with a GL 3.3 core context.

use super::canvas::{Show, Stage};
use anyhow::{Context, Result, anyhow};
use glutin::config::ConfigTemplateBuilder;
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use std::num::NonZeroU32;
use std::rc::Rc;
use std::time::Instant;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{Window, WindowId};

/// Fields drop in this order: the show needs the context, and the surface needs the window.
struct Running<S> {
    show: S,
    stage: Stage,
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    window: Rc<Window>,
    last_frame: Instant,
}

struct App<'a, S, Open> {
    title: &'a str,
    size: [u32; 2],
    open: Option<Open>,
    running: Option<Running<S>>,
    outcome: Result<()>,
}

pub fn run<S: Show>(title: &str, size: [u32; 2], open: impl FnOnce(&Stage) -> Result<S>) -> Result<()> {
    let events = EventLoop::new()
        .map_err(|_| anyhow!("cannot reach a display; --screenshot F.png works without one"))?;
    let mut app = App { title, size, open: Some(open), running: None, outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

impl<S: Show> Running<S> {
    fn start(
        events: &ActiveEventLoop,
        title: &str,
        [width, height]: [u32; 2],
        open: impl FnOnce(&Stage) -> Result<S>,
    ) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title(title)
            .with_inner_size(winit::dpi::LogicalSize::new(width, height));
        let template = ConfigTemplateBuilder::new().with_depth_size(24).with_alpha_size(0);
        let (window, config) = DisplayBuilder::new()
            .with_window_attributes(Some(attributes))
            .build(events, template, |configs| {
                configs
                    .min_by_key(|config| config.num_samples().abs_diff(S::SAMPLES))
                    .expect("glutin offers at least one")
            })
            .map_err(|error| anyhow!("cannot open a GL window: {error}"))?;
        let window = Rc::new(window.context("cannot open a window")?);
        let handle = window.window_handle()?.as_raw();
        let version = |major, minor| {
            ContextAttributesBuilder::new()
                .with_context_api(ContextApi::OpenGl(Some(Version::new(major, minor))))
        };
        // An older context lets the renderer say what the driver has.
        let [wanted, older] = [version(3, 3).with_profile(GlProfile::Core), version(2, 1)]
            .map(|context| context.build(Some(handle)));
        let (display, surface) = (config.display(), window.build_surface_attributes(Default::default())?);
        // SAFETY: the window outlives the context and the surface.
        let (context, surface) = unsafe {
            (
                display.create_context(&config, &wanted).or_else(|_| display.create_context(&config, &older)),
                display.create_window_surface(&config, &surface)?,
            )
        };
        let context = context.context("this driver has no desktop OpenGL")?.make_current(&surface)?;
        // Without vertical sync the window merely draws faster.
        _ = surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN));
        let loader = Box::new(move |name: &_| display.get_proc_address(name));
        let stage = Stage::new(loader, window.inner_size().into(), Some(window.clone()));
        window.request_redraw();
        let mut show = open(&stage)?;
        show.attach(&stage, events);
        Ok(Self { show, stage, context, surface, window, last_frame: Instant::now() })
    }

    fn redraw(&mut self) -> Result<()> {
        self.stage.frame_time = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.show.frame(&self.stage, self.stage.frame_time.as_secs_f32().min(0.25))?;
        self.surface.swap_buffers(&self.context)?;
        self.window.request_redraw();
        Ok(())
    }
}

impl<S: Show, Open: FnOnce(&Stage) -> Result<S>> ApplicationHandler for App<'_, S, Open> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(open) = self.open.take() {
            self.outcome = Running::start(events, self.title, self.size, open)
                .map(|running| self.running = Some(running));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(running) = self.running.as_mut().filter(|_| self.outcome.is_ok()) else { return };
        running.show.event(&running.stage, &event);
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, .. }
                if event.logical_key == NamedKey::Escape
                    && event.state.is_pressed()
                    && !event.repeat
                    && !running.show.is_typing() =>
            {
                events.exit()
            }
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => {
                running.window.resize_surface(&running.surface, &running.context);
                running.stage.size = size.into();
            }
            WindowEvent::RedrawRequested => self.outcome = running.redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.outcome.is_err() {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}

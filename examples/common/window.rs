//! A winit window with a GL 3.3 core or an ES 3.0 context.

use super::canvas::{Canvas, ContextFlags, Loader, Size};
use super::example::Example;
use super::flags::CanvasFlags;
use anyhow::{Context, Result, anyhow};
use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext, Version,
};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use std::num::NonZeroU32;
use std::rc::Rc;
use std::time::Instant;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{Window, WindowId};

/// The most seconds that one frame advances an example by, however long it took.
const LONGEST_TIME_STEP: f32 = 0.25;

/// Opens a window, and draws the example that `create` makes until the window closes or a frame fails.
pub fn run<E: Example>(
    title: &str,
    flags: &CanvasFlags,
    create: impl FnOnce(&Canvas) -> Result<E>,
) -> Result<()> {
    let Ok(event_loop) = EventLoop::new() else {
        return Err(anyhow!("cannot reach a display; --screenshot F.png works without one"));
    };
    let mut app = App { title, flags, create: Some(create), running: None, outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

struct App<'a, E, Create> {
    title: &'a str,
    flags: &'a CanvasFlags,
    /// Waits here until winit allows a window to open.
    create: Option<Create>,
    running: Option<Running<E>>,
    outcome: Result<()>,
}

impl<E: Example, Create: FnOnce(&Canvas) -> Result<E>> ApplicationHandler for App<'_, E, Create> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(create) = self.create.take() else { return };

        match Running::start(event_loop, self.title, self.flags, create) {
            Ok(running) => self.running = Some(running),
            Err(error) => self.outcome = Err(error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(running) = &mut self.running else { return };
        if self.outcome.is_err() {
            return;
        }

        running.example.event(&running.canvas, &event);
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::KeyboardInput { event, .. } if running.is_quit_key(&event) => event_loop.exit(),
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => running.resize(size),
            WindowEvent::RedrawRequested => self.outcome = running.redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.outcome.is_err() {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}

/// An example in its open window.
///
/// Fields drop in this order: the example needs the context, and the surface needs the window.
struct Running<E> {
    example: E,
    canvas: Canvas,
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    window: Rc<Window>,
    last_frame: Instant,
}

impl<E: Example> Running<E> {
    fn start(
        event_loop: &ActiveEventLoop,
        title: &str,
        flags: &CanvasFlags,
        create: impl FnOnce(&Canvas) -> Result<E>,
    ) -> Result<Self> {
        let (window, config) = open_window(event_loop, title, flags.size, E::SAMPLES)?;
        let window = Rc::new(window);
        let display = config.display();

        let attributes = window.build_surface_attributes(Default::default())?;
        // SAFETY: the window outlives the surface.
        let surface = unsafe { display.create_window_surface(&config, &attributes) }?;
        let context = create_context(&window, &config, flags.context)?.make_current(&surface)?;
        // Without vertical sync the window merely draws faster, so a failure is ignored.
        surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN)).ok();

        let loader: Loader = Box::new(move |name| display.get_proc_address(name));
        let canvas = Canvas::new(loader, window.inner_size(), Some(window.clone()));
        window.request_redraw();

        let mut example = create(&canvas)?;
        example.window_opened(&canvas, event_loop);
        Ok(Self { example, canvas, context, surface, window, last_frame: Instant::now() })
    }

    fn is_quit_key(&self, key: &KeyEvent) -> bool {
        let is_new_press = key.state.is_pressed() && !key.repeat;
        key.logical_key == NamedKey::Escape && is_new_press && !self.example.is_typing()
    }

    fn resize(&mut self, size: Size) {
        self.window.resize_surface(&self.surface, &self.context);
        self.canvas.size = size;
    }

    fn redraw(&mut self) -> Result<()> {
        let now = Instant::now();
        self.canvas.frame_time = now - self.last_frame;
        self.last_frame = now;

        let seconds = self.canvas.frame_time.as_secs_f32().min(LONGEST_TIME_STEP);
        self.example.frame(&self.canvas, seconds)?;

        self.surface.swap_buffers(&self.context)?;
        self.window.request_redraw();
        Ok(())
    }
}

/// Opens a window whose framebuffer has as close to `samples` a pixel as the driver offers.
fn open_window(
    event_loop: &ActiveEventLoop,
    title: &str,
    size: Size,
    samples: u8,
) -> Result<(Window, Config)> {
    let logical_size = LogicalSize::new(size.width, size.height);
    let attributes = Window::default_attributes().with_title(title).with_inner_size(logical_size);
    let template = ConfigTemplateBuilder::new().with_depth_size(24).with_alpha_size(0);

    let builder = DisplayBuilder::new().with_window_attributes(Some(attributes));
    let built = builder.build(event_loop, template, |configs| {
        let closest = configs.min_by_key(|config| config.num_samples().abs_diff(samples));
        closest.expect("glutin offers at least one")
    });
    let (window, config) = built.map_err(|error| anyhow!("cannot open a GL window: {error}"))?;
    let window = window.context("cannot open a window")?;
    Ok((window, config))
}

/// Falls back to an older context, which lets the renderer say what the driver has.
fn create_context(window: &Window, config: &Config, flags: ContextFlags) -> Result<NotCurrentContext> {
    let handle = window.window_handle()?.as_raw();
    let version = |major, minor| {
        let api = ContextApi::OpenGl(Some(Version::new(major, minor)));
        ContextAttributesBuilder::new().with_context_api(api)
    };
    let wanted = version(3, 3).with_profile(GlProfile::Core).build(Some(handle));
    let older = version(2, 1).build(Some(handle));
    let es_30 = ContextApi::Gles(Some(Version::new(3, 0)));
    let es = ContextAttributesBuilder::new().with_context_api(es_30).build(Some(handle));

    // SAFETY: the window outlives the context.
    let create = |attributes| unsafe { config.display().create_context(config, attributes) };
    if flags.gles {
        return create(&es).context("this driver has no OpenGL ES 3.0");
    }
    create(&wanted).or_else(|_| create(&older)).context("this driver has no desktop OpenGL")
}

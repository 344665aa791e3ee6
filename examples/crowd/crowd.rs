//! Sets up the crowd and draws it.

use crate::army::{self, Army};
use crate::common::camera::Orbit;
use crate::common::canvas::{BACKGROUND, Canvas};
use crate::common::example::Example;
use crate::common::measure::exact_bounds;
use crate::flags::{Flags, SceneChoice, Viewpoint};
use crate::game::Game;
use crate::grid::{Grid, playback_speed, start_fraction};
use anyhow::Result;
use rigl::glam::{Mat4, Vec3, vec3};
use rigl::{ClipId, Lod, Model, RayonPool, Renderer, Scene, Shading};
use std::time::{Duration, Instant};
use winit::event::WindowEvent;
use winit::window::Window;

pub struct Crowd {
    scene: Scene,
    /// Both are `None` under `--scene clip`, where the characters need no calls once they play.
    game: Option<Game>,
    army: Option<Army>,
    pub renderer: Renderer,
    camera: Orbit,
    grid: Grid,
    /// The error that levels of detail may make, in pixels.
    lod: Option<f32>,
    /// How long the last call of `advance` took.
    advance_time: Duration,
}

impl Crowd {
    /// `chosen_clip` is the one that `--clip` names.
    pub fn new(
        canvas: &Canvas,
        flags: &Flags,
        models: &[Model],
        prop: Option<&Model>,
        chosen_clip: Option<ClipId>,
    ) -> Result<Self> {
        let model = &models[0];
        let mut scene = Scene::new();
        scene.lighting.sun = Vec3::splat(0.7);
        scene.lighting.sky = Vec3::splat(0.3);
        scene.lighting.ground = Vec3::splat(0.3);

        // The first pose sets the grid's spacing, and is the one that `--static` freezes.
        let clip = chosen_clip.or(model.clips().find(0).ok());
        let mut scratch = Scene::new();
        let probe = scratch.spawn(model, Mat4::IDENTITY);
        let first_pose = scratch.instance_mut(probe)?;
        if let Some(clip) = clip {
            first_pose.play(clip)?;
        }
        let size = exact_bounds(first_pose)?.diagonal();
        let spacing = if flags.scene == SceneChoice::Army {
            army::SPACING
        } else if size > 0.0 {
            size
        } else {
            1.0
        };
        let grid = Grid::new(flags.count, spacing);

        let mut game = None;
        let mut army = None;
        if flags.scene == SceneChoice::Army {
            army = Some(Army::spawn(&mut scene, &grid, models, prop)?);
        } else if flags.scene == SceneChoice::Game {
            game = Some(Game::spawn(&mut scene, &grid, model, chosen_clip)?);
        } else if flags.frozen {
            let frozen = first_pose.freeze(flags.load.options().build)?;
            spawn_characters(&mut scene, &grid, &frozen, None)?;
        } else {
            spawn_characters(&mut scene, &grid, model, clip)?;
        }

        let camera = create_camera(flags.view, &grid);
        let renderer = create_renderer(canvas, flags)?;
        Ok(Self { scene, game, army, renderer, camera, grid, lod: flags.lod, advance_time: Duration::ZERO })
    }

    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        let started = Instant::now();
        if let Some(game) = &mut self.game {
            game.update(&mut self.scene, seconds)?;
        }
        if let Some(army) = &mut self.army {
            army.update(&mut self.scene, seconds)?;
        }
        self.scene.advance(seconds);
        self.advance_time = started.elapsed();
        Ok(())
    }

    /// The time that the last frame took before its draw calls, the game's own calls included.
    pub fn cpu_time(&self) -> Duration {
        self.advance_time + self.renderer.stats().cpu_time
    }

    fn draw(&mut self, canvas: &Canvas) -> Result<()> {
        let near = 0.01 * self.grid.extent();
        let far = 4.0 * self.grid.extent();
        let mut view = self.camera.view_between(canvas.aspect(), near, far);
        view.lod = self.lod.map(|pixels| Lod::new(&view, canvas.size.height, pixels));

        canvas.clear(BACKGROUND);
        self.renderer.draw(&mut self.scene, &view)?;
        Ok(())
    }

    fn update_title(&self, window: &Window, frame_time: Duration) {
        let visible = self.renderer.stats().visible;
        let count = self.scene.instances().len();
        window.set_title(&format!("rigl crowd: {visible} of {count} in view, {frame_time:.1?} a frame"));
    }
}

impl Example for Crowd {
    const SAMPLES: u8 = 0;

    fn frame(&mut self, canvas: &Canvas, seconds: f32) -> Result<()> {
        self.advance(seconds)?;
        self.draw(canvas)?;
        if let Some(window) = &canvas.window {
            self.update_title(window, canvas.frame_time);
        }
        Ok(())
    }

    fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        self.camera.event(canvas, event);
        self.camera.fly(event);
    }
}

/// Fills the grid with characters that each loop `clip` at their own time and speed.
fn spawn_characters(scene: &mut Scene, grid: &Grid, model: &Model, clip: Option<ClipId>) -> Result<()> {
    for index in 0..grid.count {
        let id = scene.spawn(model, Mat4::from_translation(grid.position(index)));
        if let Some(clip) = clip {
            let start = start_fraction(index) * model.clip_duration(clip)?;
            scene.instance_mut(id)?.play(clip)?.set_speed(playback_speed(index)).seek(start);
        }
    }
    Ok(())
}

fn create_camera(viewpoint: Viewpoint, grid: &Grid) -> Orbit {
    match viewpoint {
        Viewpoint::All => Orbit::new(vec3(0.0, 0.8, 1.1) * grid.extent(), Vec3::ZERO),
        Viewpoint::Inside => Orbit::new(Vec3::Y * grid.spacing, Vec3::NEG_Z * grid.extent() / 4.0),
    }
}

fn create_renderer(canvas: &Canvas, flags: &Flags) -> Result<Renderer> {
    let mut config = flags.render.config();
    if flags.scene != SceneChoice::Army {
        config.shading = Shading::Lambert;
    }
    let mut renderer = canvas.renderer(config)?;

    if flags.threads > 1 {
        rayon::ThreadPoolBuilder::new().num_threads(flags.threads.into()).build_global()?;
        renderer.set_job_pool(Some(Box::new(RayonPool::default())));
    }
    Ok(renderer)
}

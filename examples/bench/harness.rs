//! What every row needs: a GL context, the model, a timer and the table.

use crate::common::canvas::{Canvas, ContextFlags, Size};
use crate::common::measure::milliseconds;
use crate::common::model_flags::{load_or_build, with_clips_of};
use anyhow::Result;
use rigl::{BuildOptions, Headless, LoadOptions, Model};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

const SIZE: Size = Size::new(1280, 720);

pub struct Harness {
    pub canvas: Canvas,
    pub context: Rc<Headless>,
    /// How many instances the drawing rows use.
    pub instance_count: u32,
    pub model_path: Option<PathBuf>,
    pub clips_path: Option<PathBuf>,
    clip_source: Option<Model>,
}

impl Harness {
    pub fn new(
        model_path: Option<PathBuf>,
        clips_path: Option<PathBuf>,
        instance_count: u32,
        flags: ContextFlags,
    ) -> Result<Self> {
        let (canvas, context) = Canvas::headless(SIZE, flags)?;
        let clip_source = clips_path.as_ref().map(Model::load).transpose()?;
        Ok(Self { canvas, context, instance_count, model_path, clips_path, clip_source })
    }

    pub fn load(&self) -> Result<Model> {
        self.load_with(|_| {})
    }

    /// Loads the model with the default options, as `change` leaves them.
    pub fn load_with(&self, change: impl FnOnce(&mut BuildOptions)) -> Result<Model> {
        let mut options = LoadOptions::default();
        change(&mut options.build);
        let model = load_or_build(self.model_path.as_deref(), &options)?;
        match &self.clip_source {
            Some(source) => with_clips_of(&model, source),
            None => Ok(model),
        }
    }
}

/// The fastest run in milliseconds, since other work on the machine only ever adds time.
pub fn fastest_ms<T>(runs: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let mut fastest = f64::INFINITY;
    for _ in 0..runs {
        let started = Instant::now();
        work()?;
        fastest = fastest.min(milliseconds(started.elapsed()));
    }
    Ok(fastest)
}

pub fn print_header() {
    println!("| A against B | Unit | A | B | A / B |");
    println!("|---|---|---|---|---|");
}

pub fn print_row(title: &str, unit: &str, a: f64, b: f64) {
    println!("| {title} | {unit} | {a:.2} | {b:.2} | {:.2} |", a / b);
}

//! The side panel.

use crate::common::canvas::Stage;
use crate::common::flags::{RenderFlags, SkinOnce, spelling};
use crate::loading::Loading;
use crate::session::{OverlayChoice, Session, label};
use clap::ValueEnum;
use egui::{CollapsingHeader, Color32, ScrollArea, Slider, TextEdit, Ui};
use rigl::{FrameStats, Result};
use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::time::Duration;

/// In points.
const WIDTH: f32 = 340.0;
const GRAPH_FRAMES: usize = 120;

pub struct Panel {
    /// What the switches say, and what the renderer was made with.
    pub render: RenderFlags,
    pub applied: RenderFlags,
    pub overlays: BTreeSet<OverlayChoice>,
    pub lod: Option<f32>,
    pub shows_grid: bool,
    pub wanted_file: Option<PathBuf>,
    pub error: Option<String>,
    pub path: String,
    search: String,
    fade: f32,
    /// egui's own zoom, on top of the display's scale.
    zoom: f32,
    frame_times: VecDeque<f32>,
    stats: FrameStats,
}

impl Panel {
    pub fn new(mut render: RenderFlags, overlays: &[OverlayChoice], lod: Option<f32>) -> Self {
        render.bones = Some(render.bones());
        let (wanted_file, error, path, search, frame_times, stats) = Default::default();
        Self {
            applied: render.clone(),
            render,
            overlays: overlays.iter().copied().collect(),
            lod,
            shows_grid: true,
            wanted_file,
            error,
            path,
            search,
            fade: 0.25,
            zoom: 1.0,

            frame_times,
            stats,
        }
    }

    pub fn width_in_pixels(&self, stage: &Stage) -> u32 {
        stage.window.as_ref().map_or(0, |window| {
            ((WIDTH * self.zoom * window.scale_factor() as f32) as u32).min(stage.size[0] - 1)
        })
    }

    /// Of what is left for the model.
    pub fn aspect(&self, stage: &Stage) -> f32 {
        (stage.size[0] - self.width_in_pixels(stage)) as f32 / stage.size[1] as f32
    }

    pub fn record(&mut self, frame_time: Duration, stats: &FrameStats) {
        self.frame_times.truncate(GRAPH_FRAMES - 1);
        self.frame_times.push_front(frame_time.as_secs_f32() * 1e3);
        self.stats = stats.clone();
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, loading: Option<&Loading>) -> Result<()> {
        self.zoom = ui.ctx().zoom_factor();
        let contents = |ui: &mut Ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
            self.file(ui, session, loading);
            let warnings = session.model.warnings().len();
            section(ui, &format!("Warnings ({warnings})"), false, |ui| {
                session
                    .model
                    .warnings()
                    .iter()
                    .take(200)
                    .for_each(|warning| _ = ui.label(warning.to_string()))
            });
            section(ui, "Overlays", true, |ui| self.overlays(ui, session));
            section(ui, "Renderer", false, |ui| self.switches(ui));
            section(ui, "Statistics", true, |ui| self.statistics(ui));
            section(ui, "Clips", true, |ui| self.clips(ui, session)).transpose()?;
            section(ui, "Blend shapes", false, |ui| shapes(ui, session)).transpose()?;
            section(ui, "Joints", false, |ui| self.joints(ui, session)).unwrap_or(Ok(()))
        };
        let panel = egui::Panel::left("panel").resizable(false).exact_size(WIDTH);
        panel.show(ui, |ui| ScrollArea::vertical().show(ui, contents).inner).inner
    }

    fn file(&mut self, ui: &mut Ui, session: &Session, loading: Option<&Loading>) {
        ui.heading(&session.title);
        let field = ui.add(
            TextEdit::singleline(&mut self.path).hint_text("Drop a file, or type a path and press Enter"),
        );
        if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            self.wanted_file = Some(self.path.trim().into());
        }
        if let Some(Loading { path, progress, .. }) = loading {
            ui.horizontal(|ui| {
                (
                    ui.spinner(),
                    ui.label(format!(
                        "{}: {:.1} MB read and decoded",
                        path.display(),
                        progress.bytes() as f32 / 1e6
                    )),
                )
            });
        }
        self.error.as_ref().inspect(|error| _ = ui.colored_label(Color32::LIGHT_RED, *error));
    }

    fn clips(
        &mut self,
        ui: &mut Ui,
        Session { model, scene, id, is_playing, speed, .. }: &mut Session,
    ) -> Result<()> {
        let instance = scene.instance_mut(*id)?;
        let (mut time, duration) =
            (instance.time(), instance.clip().map_or(Ok(0.0), |clip| model.clip_duration(clip))?);
        ui.horizontal(|ui| {
            *is_playing ^= ui.button(if *is_playing { "Pause" } else { "Play" }).clicked();
            if ui
                .add(
                    Slider::new(&mut time, 0.0..=duration)
                        .fixed_decimals(2)
                        .suffix(" s")
                        .clamping(egui::SliderClamping::Edits),
                )
                .changed()
            {
                instance.seek(time);
            }
        });
        ui.add(Slider::new(speed, -2.0..=3.0).text("speed"));
        instance.set_speed(*speed);
        ui.add(Slider::new(&mut self.fade, 0.0..=2.0).suffix(" s").text("cross-fade"));
        ui.add(TextEdit::singleline(&mut self.search).hint_text("Search clips"));
        // A paused clock would hold a fade at its start.
        let (fade, search) = (if *is_playing { self.fade } else { 0.0 }, self.search.to_lowercase());
        if ui.selectable_label(instance.clip().is_none(), "Rest pose").clicked() {
            instance.fade_out(fade);
        }
        let matches =
            Vec::from_iter(model.clips().iter().filter(|(_, name)| name.to_lowercase().contains(&search)));
        list(ui, "clips", 8, &matches, |ui, &(clip, name)| {
            let is_chosen =
                ui.selectable_label(instance.clip() == Some(clip), label(name, clip.index())).clicked();
            if is_chosen { instance.cross_fade(clip, fade).map(drop) } else { Ok(()) }
        })
    }

    fn joints(&mut self, ui: &mut Ui, session: &mut Session) -> Result<()> {
        if session.joints.show(ui, &mut session.joint)? {
            self.overlays.insert(OverlayChoice::Weights);
        }
        Ok(())
    }

    fn overlays(&mut self, ui: &mut Ui, session: &Session) {
        ui.horizontal_wrapped(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.toggle_value(&mut self.shows_grid, format!("grid of {}", session.grid_spacing));
            for &choice in OverlayChoice::value_variants() {
                if ui.selectable_label(self.overlays.contains(&choice), spelling(&choice)).clicked()
                    && !self.overlays.remove(&choice)
                {
                    self.overlays.insert(choice);
                }
            }
        });
        if self.overlays.contains(&OverlayChoice::Weights) {
            ui.label(session.weights_caption() + if self.lod.is_some() { ", at full detail" } else { "" });
        }
    }

    fn switches(&mut self, ui: &mut Ui) {
        let render = &mut self.render;
        choose(ui, "Bones", &mut render.bones, Some);
        choose(ui, "Upload", &mut render.upload, |choice| choice);
        choose(ui, "Normals", &mut render.normals, |choice| choice);
        ui.horizontal(|ui| {
            choose::<SkinOnce, _>(ui, "Skin cache", &mut render.skin_once, Some);
            ui.selectable_value(&mut render.skin_once, None, "off");
        });
        let (mut simplifies, mut pixels) = (self.lod.is_some(), self.lod.unwrap_or(1.0));
        ui.horizontal(|ui| {
            ui.checkbox(&mut render.prepass, "Pre-pass");
            ui.checkbox(&mut simplifies, "LOD");
            ui.add_enabled(
                simplifies,
                egui::DragValue::new(&mut pixels).range(0.1..=99.0).speed(0.1).suffix(" px"),
            );
        });
        self.lod = simplifies.then_some(pixels);
    }

    fn statistics(&self, ui: &mut Ui) {
        let FrameStats { triangles, draw_calls, stalls, cpu_time, uploaded_bytes, .. } = self.stats;
        let (mean, worst) = (
            self.frame_times.iter().sum::<f32>() / self.frame_times.len() as f32,
            self.frame_times.iter().fold(20.0, |a, &b| b.max(a)),
        );
        ui.label(format!("{mean:.1} ms a frame, {:.2} ms of it preparing", cpu_time.as_secs_f32() * 1e3));
        ui.label(format!(
            "{triangles} triangles in {draw_calls} draws\n{uploaded_bytes} bytes uploaded, {stalls} stalls"
        ));
        let (area, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 32.0), egui::Sense::hover());
        let point = |(age, time): (usize, &f32)| {
            area.right_bottom() - egui::vec2(age as f32 / GRAPH_FRAMES as f32, time / worst) * area.size()
        };
        ui.painter().rect_filled(area, 2.0, Color32::from_gray(16));
        ui.painter()
            .line(self.frame_times.iter().enumerate().map(point).collect(), (1.0, Color32::LIGHT_GREEN));
    }
}

fn shapes(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let instance = session.scene.instance_mut(session.id)?;
    if session.model.morphs().is_empty() {
        ui.weak("The model has none");
    } else if ui.button("Give back to the clips").clicked() {
        session
            .model
            .morphs()
            .iter()
            .try_for_each(|(morph, _)| instance.clear_morph_weight(morph).map(drop))?;
    }
    list(ui, "shapes", 8, &Vec::from_iter(session.model.morphs().iter()), |ui, &(morph, name)| {
        let mut weight = instance.pose().morph_weights[morph.index()];
        let slider = Slider::new(&mut weight, -1.0..=2.0)
            .clamping(egui::SliderClamping::Never)
            .text(label(name, morph.index()));
        if ui.add(slider).changed() { instance.set_morph_weight(morph, weight).map(drop) } else { Ok(()) }
    })
}

fn section<T>(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    CollapsingHeader::new(title).default_open(is_open).show_unindented(ui, contents).body_returned
}

/// A scrolling list that lays out only the rows in sight.
pub fn list<T>(
    ui: &mut Ui,
    name: &str,
    rows_in_sight: u8,
    items: &[T],
    mut row: impl FnMut(&mut Ui, &T) -> Result<()>,
) -> Result<()> {
    let height = f32::from(rows_in_sight) * (ui.spacing().interact_size.y + ui.spacing().item_spacing.y);
    let area = ScrollArea::vertical()
        .id_salt(name)
        .max_height(height)
        .min_scrolled_height(height)
        .auto_shrink([false, true]);
    let rows = |ui: &mut Ui, range: std::ops::Range<usize>| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        items[range].iter().try_for_each(|item| row(ui, item))
    };
    area.show_rows(ui, ui.spacing().interact_size.y, items.len(), rows).inner
}

fn choose<Choice: ValueEnum, T: PartialEq>(ui: &mut Ui, title: &str, value: &mut T, wrap: fn(Choice) -> T) {
    ui.horizontal(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.label(title);
        Choice::value_variants()
            .iter()
            .for_each(|choice| _ = ui.selectable_value(value, wrap(choice.clone()), spelling(choice)));
    });
}

//! What the colours of the overlays mean. The formulas repeat those of the library's overlays.

use egui::{Color32, Label, Rect, Rgba, RichText, Sense, Ui, vec2};
use std::f32::consts::TAU;

/// In points.
const BAR_SIZE: egui::Vec2 = vec2(200.0, 12.0);
const BAR_STEPS: u8 = 50;
const LEVELS_SHOWN: u8 = 10;

pub fn show_weights_legend(ui: &mut Ui) {
    ui.horizontal(|ui| {
        ui.label("0");
        let (bar, _) = ui.allocate_exact_size(BAR_SIZE, Sense::hover());
        let step_size = vec2(bar.width() / f32::from(BAR_STEPS), bar.height());
        for step in (0..BAR_STEPS).map(f32::from) {
            let place = Rect::from_min_size(bar.min + vec2(step * step_size.x, 0.0), step_size);
            ui.painter().rect_filled(place, 0.0, weight_color(step / f32::from(BAR_STEPS - 1)));
        }
        ui.label("1");
    });
}

/// `is_lod_on` says whether the view may use any level but the first.
pub fn show_lod_legend(ui: &mut Ui, is_lod_on: bool) {
    ui.label("Levels of detail, from the full model at 0 to coarser ones");
    ui.horizontal(|ui| {
        for level in 0..LEVELS_SHOWN {
            let swatch = RichText::new(format!(" {level} ")).monospace().color(Color32::BLACK);
            ui.add(Label::new(swatch.background_color(level_color(level))).extend());
        }
    });
    if !is_lod_on {
        ui.weak("Tick LOD under Renderer to see the coarser ones.");
    }
}

fn weight_color(weight: f32) -> Color32 {
    let heat = 2.0 * weight - 1.0;
    let [red, green, blue] =
        [heat.max(0.0), 1.0 - heat.abs(), (-heat).max(0.0)].map(|share| (255.0 * share) as u8);
    Color32::from_rgb(red, green, blue)
}

fn level_color(level: u8) -> Color32 {
    let channel = |phase: f32| (0.5 + 0.45 * (TAU * (0.382 * f32::from(level) + phase)).cos()).powi(2);
    Rgba::from_rgb(channel(0.67), channel(0.0), channel(0.33)).into()
}

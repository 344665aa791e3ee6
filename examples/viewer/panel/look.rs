//! The panel's section on the light and the background.

use crate::look::{Light, Look};
use crate::widgets::choice_row;
use egui::{Slider, SliderClamping, Ui};

pub fn show_light(ui: &mut Ui, look: &mut Look) {
    choice_row::<Light>(ui, "Light", &mut look.light);
    ui.add(Slider::new(&mut look.turn, -180.0..=180.0).suffix("°").text("turn"));
    ui.add(Slider::new(&mut look.lift, -45.0..=50.0).suffix("°").text("raise the sun"));
    ui.add(Slider::new(&mut look.sun, 0.0..=3.0).text("sun"));
    ui.add(Slider::new(&mut look.surroundings, 0.0..=3.0).text("surroundings"));
    ui.add(
        Slider::new(&mut look.exposure, 0.1..=10.0)
            .logarithmic(true)
            .clamping(SliderClamping::Edits)
            .text("exposure"),
    );
    ui.horizontal(|ui| {
        ui.color_edit_button_srgb(&mut look.background);
        ui.label("background");
    });
}

//! The panel's section on playback.

use crate::session::Session;
use crate::widgets::{list, name_or_index};
use egui::{Slider, SliderClamping, TextEdit, Ui};
use rigl::{Instance, Model, Result};

const ROWS_IN_SIGHT: u8 = 8;

pub struct ClipControls {
    search: String,
    fade_seconds: f32,
}

impl ClipControls {
    pub fn new() -> Self {
        Self { search: String::new(), fade_seconds: 0.25 }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) -> Result<()> {
        let instance = session.scene.instance_mut(session.id)?;
        show_timeline(ui, instance, &mut session.is_playing)?;

        ui.add(Slider::new(&mut session.speed, -2.0..=3.0).text("speed"));
        instance.set_speed(session.speed);

        ui.add(Slider::new(&mut self.fade_seconds, 0.0..=2.0).suffix(" s").text("cross-fade"));
        // A paused clock would hold a fade at its start.
        let fade_seconds = if session.is_playing { self.fade_seconds } else { 0.0 };
        self.show_list(ui, &session.model, instance, fade_seconds)
    }

    fn show_list(
        &mut self,
        ui: &mut Ui,
        model: &Model,
        instance: &mut Instance,
        fade_seconds: f32,
    ) -> Result<()> {
        ui.add(TextEdit::singleline(&mut self.search).hint_text("Search clips"));
        if ui.selectable_label(instance.clip().is_none(), "Rest pose").clicked() {
            instance.fade_out(fade_seconds);
        }

        let search = self.search.to_lowercase();
        let clips = model.clips().iter();
        let matches: Vec<_> = clips.filter(|(_, name)| name.to_lowercase().contains(&search)).collect();
        list(ui, "clips", ROWS_IN_SIGHT, &matches, |ui, &(clip, name)| {
            let is_current = instance.clip() == Some(clip);
            if ui.selectable_label(is_current, name_or_index(name, clip.index())).clicked() {
                instance.cross_fade(clip, fade_seconds)?;
            }
            Ok(())
        })
    }
}

/// The pause button, and a slider that seeks.
fn show_timeline(ui: &mut Ui, instance: &mut Instance, is_playing: &mut bool) -> Result<()> {
    let mut time = instance.time();
    let duration = match instance.clip() {
        Some(clip) => instance.model().clip_duration(clip)?,
        None => 0.0,
    };

    ui.horizontal(|ui| {
        let action = if *is_playing { "Pause" } else { "Play" };
        if ui.button(action).clicked() {
            *is_playing = !*is_playing;
        }

        let slider = Slider::new(&mut time, 0.0..=duration).fixed_decimals(2).suffix(" s");
        if ui.add(slider.clamping(SliderClamping::Edits)).changed() {
            instance.seek(time);
        }
    });
    Ok(())
}

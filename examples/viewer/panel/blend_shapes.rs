//! The panel's section with a slider for each blend shape.

use crate::session::Session;
use crate::widgets::{list, name_or_index};
use egui::{Slider, SliderClamping, Ui};
use rigl::Result;

const ROWS_IN_SIGHT: u8 = 8;

pub fn show_blend_shapes(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let instance = session.scene.instance_mut(session.id)?;
    let morphs: Vec<_> = session.model.morphs().iter().collect();

    if morphs.is_empty() {
        ui.weak("The model has none");
    } else if ui.button("Give back to the clips").clicked() {
        for &(morph, _) in &morphs {
            instance.clear_morph_weight(morph)?;
        }
    }

    list(ui, "shapes", ROWS_IN_SIGHT, &morphs, |ui, &(morph, name)| {
        let mut weight = instance.pose().morph_weights[morph.index()];
        let label = name_or_index(name, morph.index());
        let slider = Slider::new(&mut weight, -1.0..=2.0).clamping(SliderClamping::Never).text(label);
        if ui.add(slider).changed() {
            instance.set_morph_weight(morph, weight)?;
        }
        Ok(())
    })
}

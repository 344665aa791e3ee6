//! The panel's sections on expressions, springs and licence terms.

use crate::session::Session;
use crate::widgets::list;
use egui::{Slider, Ui};
use rigl::{Metadata, Result};

const FEWEST_ROWS_IN_SIGHT: u8 = 8;

pub fn show_expressions(ui: &mut Ui, session: &mut Session, top_of_panel: f32) -> Result<()> {
    let instance = session.scene.instance_mut(session.id)?;
    let expressions = Vec::from_iter(session.model.expressions().iter());
    if session.model.gaze().is_some() {
        ui.checkbox(&mut session.avatar.follows_pointer, "The eyes follow the pointer");
    }
    if !expressions.is_empty() && ui.button("Give back to the clips").clicked() {
        for &(expression, _) in &expressions {
            instance.clear_expression(expression)?;
        }
    }

    // Measured from the top of the panel's contents, so that scrolling it changes nothing.
    let room = ui.clip_rect().height() - (ui.cursor().top() - top_of_panel);
    let rows = (room / (ui.spacing().interact_size.y + ui.spacing().item_spacing.y)) as u8;
    list(ui, "expressions", rows.max(FEWEST_ROWS_IN_SIGHT), &expressions, |ui, &(expression, name)| {
        let mut weight = instance.expression(expression)?;
        if ui.add(Slider::new(&mut weight, 0.0..=1.0).text(name)).changed() {
            instance.set_expression(expression, weight)?;
        }
        Ok(())
    })
}

pub fn show_springs(ui: &mut Ui, session: &mut Session) {
    let avatar = &mut session.avatar;
    ui.horizontal(|ui| {
        ui.checkbox(&mut avatar.swings, "Swing");
        ui.checkbox(&mut avatar.sways, "Sway the model");
    });
    ui.add(Slider::new(&mut avatar.wind, 0.0..=2.0).text("wind"));
}

pub fn show_metadata(ui: &mut Ui, metadata: &Metadata) {
    ui.label(format!("{} {}", metadata.name, metadata.version));
    let authors = metadata.authors.join(", ");
    let credits = [
        ("By", &authors),
        ("Copyright", &metadata.copyright),
        ("Contact", &metadata.contact),
        ("Licence", &metadata.license),
    ];
    let terms = metadata.terms.iter().map(|(term, value)| (term.as_str(), value));
    for (title, text) in credits.into_iter().chain(terms).filter(|(_, text)| !text.is_empty()) {
        ui.label(format!("{title}: {text}"));
    }
}

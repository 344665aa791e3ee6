//! Pieces of user interface that the panel's sections share.

use crate::common::flags::spelling;
use clap::ValueEnum;
use egui::{ScrollArea, TextWrapMode, Ui};
use rigl::Result;

/// What to call a joint, a clip or a blend shape, which may have no name.
pub fn name_or_index(name: &str, index: usize) -> String {
    if name.is_empty() { format!("#{index}") } else { name.into() }
}

/// A scrolling list that lays out only the rows in sight.
pub fn list<T>(
    ui: &mut Ui,
    id: &str,
    rows_in_sight: u8,
    items: &[T],
    mut show_row: impl FnMut(&mut Ui, &T) -> Result<()>,
) -> Result<()> {
    let row_height = ui.spacing().interact_size.y;
    let height = f32::from(rows_in_sight) * (row_height + ui.spacing().item_spacing.y);
    let area = ScrollArea::vertical()
        .id_salt(id)
        .max_height(height)
        .min_scrolled_height(height)
        .auto_shrink(egui::Vec2b { x: false, y: true });

    let output = area.show_rows(ui, row_height, items.len(), |ui, in_sight| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        for item in &items[in_sight] {
            show_row(ui, item)?;
        }
        Ok(())
    });
    output.inner
}

/// A row with a button for each variant of `Choice`. `value` is a `Choice`, or an option of one.
pub fn choice_row<Choice: ValueEnum>(ui: &mut Ui, title: &str, value: &mut (impl From<Choice> + PartialEq)) {
    ui.horizontal(|ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        ui.label(title);
        for choice in Choice::value_variants() {
            ui.selectable_value(value, choice.clone().into(), spelling(choice));
        }
    });
}

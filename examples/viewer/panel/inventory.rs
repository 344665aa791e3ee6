//! The panel's lists of parts, materials and textures.

use crate::inventory::{Map, Size};
use crate::session::Session;
use crate::widgets::{list, name_or_index};
use egui::{Align, Layout, Ui};
use rigl::Result;

const ROWS_IN_SIGHT: u8 = 12;

fn memory(bytes: usize) -> String {
    if bytes < 1_000_000 {
        format!("{} kB", bytes.div_ceil(1000))
    } else {
        format!("{:.1} MB", bytes as f32 / 1e6)
    }
}

/// The figures stand at the right, and the name takes the room that is left.
fn row<T>(ui: &mut Ui, figures: &str, name: impl FnOnce(&mut Ui) -> T) -> T {
    let both = |ui: &mut Ui| {
        ui.weak(figures);
        ui.with_layout(Layout::left_to_right(Align::Center), name).inner
    };
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), both).inner).inner
}

fn show_total(ui: &mut Ui, sizes: &[Size]) {
    let mut total = Size::default();
    for &size in sizes {
        total += size;
    }
    ui.label(format!("{} vertices, {} triangles, {}", total.vertices, total.triangles, memory(total.bytes)));
}

/// Returns whether the box was clicked.
fn show_switch(ui: &mut Ui, name: String, size: Size, is_visible: &mut bool) -> bool {
    let figures = format!("{} vertices, {}", size.vertices, memory(size.bytes));
    row(ui, &figures, |ui| {
        ui.checkbox(is_visible, name).on_hover_text(format!("{} triangles", size.triangles)).changed()
    })
}

pub fn show_parts(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let (instance, sizes) = (session.scene.instance_mut(session.id)?, &session.inventory.parts);
    show_total(ui, sizes);
    list(ui, "parts", ROWS_IN_SIGHT, &Vec::from_iter(session.model.parts().iter()), |ui, &(part, name)| {
        let mut is_visible = instance.is_part_visible(part)?;
        if show_switch(ui, name_or_index(name, part.index()), sizes[part.index()], &mut is_visible) {
            instance.set_part_visible(part, is_visible)?;
        }
        Ok(())
    })
}

pub fn show_materials(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let (instance, sizes) = (session.scene.instance_mut(session.id)?, &session.inventory.materials);
    list(
        ui,
        "materials",
        ROWS_IN_SIGHT,
        &Vec::from_iter(session.model.materials().iter()),
        |ui, &(material, name)| {
            let mut is_visible = instance.is_material_visible(material)?;
            if show_switch(
                ui,
                name_or_index(name, material.index()),
                sizes[material.index()],
                &mut is_visible,
            ) {
                instance.set_material_visible(material, is_visible)?;
            }
            Ok(())
        },
    )
}

pub fn show_textures(ui: &mut Ui, maps: &[Map]) -> Result<()> {
    ui.label(format!("{} uncompressed, with mipmaps", memory(maps.iter().map(Map::bytes).sum())));
    list(
        ui,
        "textures",
        ROWS_IN_SIGHT,
        maps,
        |ui, map @ Map { first_use, use_count, size: [width, height], .. }| {
            let name = if *use_count > 1 {
                format!("{first_use}, and {} more", use_count - 1)
            } else {
                first_use.clone()
            };
            row(ui, &format!("{width}x{height}, {}", memory(map.bytes())), |ui| ui.label(name));
            Ok(())
        },
    )
}

//! The joint tree of the panel.

use crate::panel::list;
use crate::session::label;
use egui::{RichText, TextEdit, Ui};
use rigl::{JointId, Model, Result};

struct Row {
    joint: JointId,
    name: String,
    depth: usize,
    has_children: bool,
    has_weights: bool,
    is_folded: bool,
}

pub struct JointTree {
    /// Depth first.
    rows: Vec<Row>,
    search: String,
}

impl JointTree {
    pub fn new(model: &Model) -> Result<Self> {
        let (mut children, mut pending, mut rows) =
            (vec![Vec::new(); model.joints().len()], Vec::new(), Vec::new());
        for (joint, _) in model.joints().iter() {
            match model.joint_parent(joint)? {
                Some(parent) => children[parent.index()].push(joint),
                None => pending.push((joint, 0)),
            }
        }
        pending.reverse();
        while let Some((joint, depth)) = pending.pop() {
            let (name, below) = (label(model.joints().name(joint)?, joint.index()), &children[joint.index()]);
            let has_weights = model.joint_has_weights(joint)?;
            rows.push(Row {
                joint,
                name,
                depth,
                has_children: !below.is_empty(),
                has_weights,
                is_folded: false,
            });
            pending.extend(below.iter().rev().map(|&child| (child, depth + 1)));
        }
        Ok(Self { rows, search: String::new() })
    }

    /// The middle one of the joints that have weights.
    pub fn typical(&self) -> Option<JointId> {
        let weighted = Vec::from_iter(self.rows.iter().filter(|row| row.has_weights));
        weighted.get(weighted.len() / 2).map(|row| row.joint)
    }

    /// Joints with no weights are dim. Returns whether one was clicked.
    pub fn show(&mut self, ui: &mut Ui, selected: &mut Option<JointId>) -> Result<bool> {
        ui.add(TextEdit::singleline(&mut self.search).hint_text("Search joints"));
        let (shown, mut is_clicked) = (self.shown(), false);
        list(ui, "joints", 14, &shown, |ui, &index| {
            let row = &mut self.rows[index];
            ui.horizontal(|ui| {
                ui.add_space(if self.search.is_empty() { 8.0 * row.depth.min(20) as f32 } else { 0.0 });
                let fold = egui::Button::new(if row.is_folded { "+" } else { "-" })
                    .small()
                    .min_size(egui::vec2(16.0, 0.0));
                row.is_folded ^= ui.add_visible(row.has_children, fold).clicked();
                let name =
                    if row.has_weights { RichText::new(&row.name) } else { RichText::new(&row.name).weak() };
                is_clicked |= ui.selectable_value(selected, Some(row.joint), name).clicked();
            });
            Ok(())
        })?;
        Ok(is_clicked)
    }

    /// The rows that match the search or, with none, those outside the folded branches.
    fn shown(&self) -> Vec<usize> {
        let (search, mut deepest) = (self.search.to_lowercase(), usize::MAX);
        let is_shown = |&index: &usize| {
            let row = &self.rows[index];
            let is_open = row.depth <= deepest;
            if is_open {
                deepest = if row.is_folded { row.depth } else { usize::MAX };
            }
            if search.is_empty() { is_open } else { row.name.to_lowercase().contains(&search) }
        };
        (0..self.rows.len()).filter(is_shown).collect()
    }
}

//! The joint tree of the panel.

use crate::widgets::{list, name_or_index};
use egui::{Button, RichText, TextEdit, Ui};
use rigl::{JointId, Model, Result};

const ROWS_IN_SIGHT: u8 = 14;
/// In points, for each level of the tree.
const INDENT: f32 = 8.0;
/// Deeper joints are indented no further, so that their names stay in sight.
const DEEPEST_INDENT: usize = 20;
/// In points.
const FOLD_BUTTON_WIDTH: f32 = 16.0;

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
        let mut roots = Vec::new();
        let mut children = vec![Vec::new(); model.joints().len()];
        for (joint, _) in model.joints().iter() {
            match model.joint_parent(joint)? {
                Some(parent) => children[parent.index()].push(joint),
                None => roots.push(joint),
            }
        }

        let new_row = |joint: JointId, depth: usize| -> Result<Row> {
            Ok(Row {
                joint,
                name: name_or_index(model.joints().name(joint)?, joint.index()),
                depth,
                has_children: !children[joint.index()].is_empty(),
                has_weights: model.joint_has_weights(joint)?,
                is_folded: false,
            })
        };

        // Siblings go on the stack in reverse, so that they come off it in order.
        let mut stack = Vec::new();
        for &root in roots.iter().rev() {
            stack.push(new_row(root, 0)?);
        }
        let mut rows = Vec::new();
        while let Some(row) = stack.pop() {
            for &child in children[row.joint.index()].iter().rev() {
                stack.push(new_row(child, row.depth + 1)?);
            }
            rows.push(row);
        }
        Ok(Self { rows, search: String::new() })
    }

    /// The middle one of the joints that have weights.
    pub fn middle_weighted_joint(&self) -> Option<JointId> {
        let weighted: Vec<&Row> = self.rows.iter().filter(|row| row.has_weights).collect();
        weighted.get(weighted.len() / 2).map(|row| row.joint)
    }

    /// Returns whether a joint was clicked.
    pub fn show(&mut self, ui: &mut Ui, selected: &mut Option<JointId>) -> Result<bool> {
        ui.add(TextEdit::singleline(&mut self.search).hint_text("Search joints"));
        let is_searching = !self.search.is_empty();
        let shown = if is_searching { self.matching_rows() } else { self.unfolded_rows() };

        let mut is_clicked = false;
        list(ui, "joints", ROWS_IN_SIGHT, &shown, |ui, &index| {
            let row = &mut self.rows[index];
            let levels = if is_searching { 0 } else { row.depth.min(DEEPEST_INDENT) };
            ui.horizontal(|ui| {
                ui.add_space(INDENT * levels as f32);
                row.show_fold_button(ui);
                let response = ui.selectable_value(selected, Some(row.joint), row.label());
                is_clicked |= response.clicked();
            });
            Ok(())
        })?;
        Ok(is_clicked)
    }

    /// The indices of the rows whose names hold the search text, in any case.
    fn matching_rows(&self) -> Vec<usize> {
        let search = self.search.to_lowercase();
        (0..self.rows.len()).filter(|&index| self.rows[index].name.to_lowercase().contains(&search)).collect()
    }

    /// The indices of the rows outside the folded branches.
    fn unfolded_rows(&self) -> Vec<usize> {
        let mut shown = Vec::new();
        let mut folded_depth = None;
        for (index, row) in self.rows.iter().enumerate() {
            let is_hidden = folded_depth.is_some_and(|depth| row.depth > depth);
            if !is_hidden {
                shown.push(index);
                folded_depth = row.is_folded.then_some(row.depth);
            }
        }
        shown
    }
}

impl Row {
    fn show_fold_button(&mut self, ui: &mut Ui) {
        let symbol = if self.is_folded { "+" } else { "-" };
        let button = Button::new(symbol).small().min_size(egui::vec2(FOLD_BUTTON_WIDTH, 0.0));
        if ui.add_visible(self.has_children, button).clicked() {
            self.is_folded = !self.is_folded;
        }
    }

    /// The name, dim for a joint with no weights.
    fn label(&self) -> RichText {
        let text = RichText::new(&self.name);
        if self.has_weights { text } else { text.weak() }
    }
}

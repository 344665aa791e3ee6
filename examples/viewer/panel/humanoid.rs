//! The panel's section on the humanoid map.

use crate::session::Session;
use crate::widgets::list;
use egui::{Color32, Ui};
use rigl::Result;

const ROWS_IN_SIGHT: u8 = 14;

pub fn show_humanoid(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let humanoid = session.model.humanoid();
    let missing = Vec::from_iter(humanoid.missing().iter().map(|bone| format!("{bone:?}")));
    if missing.is_empty() {
        ui.label("It can play the clips of any humanoid.");
    } else {
        ui.colored_label(
            Color32::LIGHT_RED,
            format!("It is no humanoid, since it lacks {}.", missing.join(", ")),
        );
    }
    let bones = Vec::from_iter(rigl::HumanBone::all().filter_map(|bone| Some((bone, humanoid.joint(bone)?))));
    list(ui, "humanoid", ROWS_IN_SIGHT, &bones, |ui, &(bone, joint)| {
        let label = format!("{bone:?}: {}", session.joint_label(joint));
        if ui
            .selectable_label(session.has_chosen_joint && session.selected_joint == Some(joint), label)
            .clicked()
        {
            (session.selected_joint, session.has_chosen_joint) = (Some(joint), true);
        }
        Ok(())
    })
}

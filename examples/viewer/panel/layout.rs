//! The panel's settings, its order of sections, and the sections that change those settings.

use super::avatar::{show_expressions, show_metadata, show_springs};
use super::blend_shapes::show_blend_shapes;
use super::clips::ClipControls;
use super::humanoid::show_humanoid;
use super::inventory::{show_materials, show_parts, show_textures};
use super::legends::{show_lod_legend, show_weights_legend};
use super::look::show_light;
use super::statistics::Statistics;
use crate::common::canvas::Canvas;
use crate::common::flags::{Bones, NormalsChoice, RenderFlags, SkinOnce, Upload, spelling};
use crate::file_dialog::FileDialog;
use crate::flags::{Flags, OverlayChoice};
use crate::look::{Look, Surface};
use crate::opener::Opener;
use crate::picture::Backdrop;
use crate::session::Session;
use crate::widgets::choice_row;
use clap::ValueEnum;
use egui::{
    Button, CollapsingHeader, Color32, DragValue, Label, RichText, ScrollArea, TextEdit, TextWrapMode, Ui,
};
use rigl::{Result, Warning};
use std::collections::BTreeSet;

/// In points.
const WIDTH: f32 = 340.0;
const MOST_WARNINGS_SHOWN: usize = 200;
/// The error, in pixels, that levels of detail start with when they are switched on.
const DEFAULT_LOD: f32 = 1.0;

/// How a section starts out.
#[derive(PartialEq)]
enum Initially {
    Open,
    Closed,
}

pub struct Panel {
    /// What the switches say.
    pub requested_render: RenderFlags,
    /// What the renderer was made with.
    pub applied_render: RenderFlags,
    pub overlays: BTreeSet<OverlayChoice>,
    /// The error that levels of detail may make, in pixels.
    pub lod: Option<f32>,
    pub look: Look,
    /// A picture that is to be saved, and what became of the last.
    pub requested_picture: Option<Backdrop>,
    pub saved_picture: Option<String>,
    pub shows_grid: bool,
    pub shows_shadows: bool,
    pub error: Option<String>,
    pub typed_path: String,
    pub statistics: Statistics,
    clips: ClipControls,
    /// egui's own zoom, on top of the display's scale.
    zoom: f32,
}

impl Panel {
    pub fn new(flags: &Flags, bones: Bones) -> Result<Self> {
        let render = RenderFlags { bones: Some(bones), ..flags.render.clone() };
        Ok(Self {
            requested_render: render.clone(),
            applied_render: render,
            overlays: flags.overlay.iter().copied().collect(),
            lod: flags.lod,
            look: Look::new(flags)?,
            requested_picture: None,
            saved_picture: None,
            shows_grid: true,
            shows_shadows: !flags.plain_light,
            error: None,
            typed_path: String::new(),
            statistics: Statistics::default(),
            clips: ClipControls::new(),
            zoom: 1.0,
        })
    }

    /// 0 without a window. At least one pixel is left for the model.
    pub fn width_in_pixels(&self, canvas: &Canvas) -> u32 {
        let Some(window) = &canvas.window else { return 0 };

        let pixels = WIDTH * self.zoom * window.scale_factor() as f32;
        (pixels as u32).min(canvas.size.width - 1)
    }

    /// The aspect ratio of the part of the canvas that is left for the model.
    pub fn viewport_aspect(&self, canvas: &Canvas) -> f32 {
        let width = canvas.size.width - self.width_in_pixels(canvas);
        width as f32 / canvas.size.height as f32
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, opener: &mut Opener) -> Result<()> {
        self.zoom = ui.ctx().zoom_factor();

        let panel = egui::Panel::left("panel").resizable(false).exact_size(WIDTH);
        let response = panel.show(ui, |ui| {
            let output = ScrollArea::vertical().show(ui, |ui| self.show_sections(ui, session, opener));
            output.inner
        });
        response.inner
    }

    fn show_sections(&mut self, ui: &mut Ui, session: &mut Session, opener: &mut Opener) -> Result<()> {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Wrap);
        let top = ui.cursor().top();
        self.show_file(ui, session, opener);

        let warnings = session.model.warnings();
        let warnings_title = format!("Warnings ({})", warnings.len());
        section(ui, &warnings_title, Initially::Closed, |ui| show_warnings(ui, warnings));
        if !session.model.clips().is_empty() {
            section(ui, "Clips", Initially::Open, |ui| self.clips.show(ui, session)).transpose()?;
        }
        section(ui, "View", Initially::Open, |ui| self.show_overlays(ui, session));
        if !session.model.expressions().is_empty() || session.model.gaze().is_some() {
            section(ui, "Expressions", Initially::Open, |ui| show_expressions(ui, session, top))
                .transpose()?;
        }
        if !session.model.springs().is_empty() {
            section(ui, "Springs", Initially::Open, |ui| show_springs(ui, session));
        }

        section(ui, "Light and picture", Initially::Closed, |ui| self.show_picture(ui));
        section(ui, "Parts", Initially::Closed, |ui| show_parts(ui, session)).transpose()?;
        section(ui, "Materials", Initially::Closed, |ui| show_materials(ui, session)).transpose()?;
        section(ui, "Textures", Initially::Closed, |ui| show_textures(ui, &session.inventory.maps))
            .transpose()?;
        section(ui, "Humanoid", Initially::Closed, |ui| show_humanoid(ui, session)).transpose()?;
        section(ui, "Blend shapes", Initially::Closed, |ui| show_blend_shapes(ui, session)).transpose()?;
        section(ui, "Joints", Initially::Closed, |ui| self.show_joints(ui, session)).transpose()?;
        if let Some(metadata) = session.model.metadata() {
            section(ui, "Credits and licence", Initially::Closed, |ui| show_metadata(ui, metadata));
        }
        section(ui, "Statistics", Initially::Closed, |ui| self.statistics.show(ui));
        section(ui, "Renderer", Initially::Closed, |ui| self.show_renderer(ui));
        Ok(())
    }

    fn show_file(&mut self, ui: &mut Ui, session: &Session, opener: &mut Opener) {
        ui.add(Label::new(RichText::new(session.source.title()).heading()).truncate());

        ui.horizontal(|ui| {
            if ui.add_enabled(opener.dialog.is_none(), Button::new("Open…")).clicked() {
                opener.dialog = Some(FileDialog::open(session.source.path.as_deref()));
            }
            let hint = "or drop a file, or type a path and Enter";
            let field = ui.add(TextEdit::singleline(&mut self.typed_path).hint_text(hint));
            if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
                opener.requested_file = Some(self.typed_path.trim().into());
            }
        });

        ui.checkbox(&mut opener.wants_clips_only, "Keep this character, and take only a file's clips");

        if let Some(loading) = opener.loading() {
            let megabytes = loading.progress.bytes() as f32 / 1e6;
            ui.horizontal(|ui| {
                ui.spinner();
                ui.label(format!("{}: {megabytes:.1} MB read and decoded", loading.path.display()));
            });
        }
        if let Some(error) = &self.error {
            ui.colored_label(Color32::LIGHT_RED, error);
        }
    }

    fn show_picture(&mut self, ui: &mut Ui) {
        show_light(ui, &mut self.look);
        ui.horizontal(|ui| {
            for (title, backdrop) in
                [("Save a picture", Backdrop::Solid), ("Save it with no background", Backdrop::Transparent)]
            {
                if ui.button(title).clicked() {
                    self.requested_picture = Some(backdrop);
                }
            }
        });
        if let Some(path) = &self.saved_picture {
            ui.label(format!("Saved {path}"));
        }
    }

    fn show_overlays(&mut self, ui: &mut Ui, session: &Session) {
        choice_row::<Surface>(ui, "Surface", &mut self.look.surface);
        ui.horizontal_wrapped(|ui| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
            ui.toggle_value(&mut self.shows_grid, format!("grid of {}", session.ground.spacing));
            ui.toggle_value(&mut self.shows_shadows, "shadows");
            for &choice in OverlayChoice::value_variants() {
                self.show_overlay_toggle(ui, choice);
            }
        });

        if self.overlays.contains(&OverlayChoice::Weights) {
            let detail = if self.lod.is_some() { ", at full detail" } else { "" };
            ui.label(session.weights_caption() + detail);
            show_weights_legend(ui);
        } else if let Some(joint) = session.selected_joint.filter(|_| session.has_chosen_joint) {
            ui.label(format!("Selected joint: {}", session.joint_label(joint)));
        } else {
            ui.weak("Click the model to select a joint.");
        }
        if self.overlays.contains(&OverlayChoice::Travel) {
            ui.label(&session.travel.caption);
        }
        if self.overlays.contains(&OverlayChoice::Travel) || self.overlays.contains(&OverlayChoice::Humanoid)
        {
            ui.weak("Its left is blue, and its right is orange.");
        }
        if self.overlays.contains(&OverlayChoice::Lod) {
            show_lod_legend(ui, self.lod.is_some());
        }
    }

    fn show_overlay_toggle(&mut self, ui: &mut Ui, choice: OverlayChoice) {
        let is_on = self.overlays.contains(&choice);
        if ui.selectable_label(is_on, spelling(&choice)).clicked() {
            if is_on {
                self.overlays.remove(&choice);
            } else {
                self.overlays.insert(choice);
            }
        }
    }

    fn show_renderer(&mut self, ui: &mut Ui) {
        let render = &mut self.requested_render;
        choice_row::<Bones>(ui, "Bones", &mut render.bones);
        choice_row::<Upload>(ui, "Upload", &mut render.upload);
        choice_row::<NormalsChoice>(ui, "Normals", &mut render.normals);
        ui.horizontal(|ui| {
            choice_row::<SkinOnce>(ui, "Skin cache", &mut render.skin_once);
            ui.selectable_value(&mut render.skin_once, None, "off");
        });

        let mut uses_lod = self.lod.is_some();
        let mut pixels = self.lod.unwrap_or(DEFAULT_LOD);
        ui.horizontal(|ui| {
            ui.checkbox(&mut render.prepass, "Pre-pass");
            ui.checkbox(&mut uses_lod, "LOD");
            ui.add_enabled(uses_lod, DragValue::new(&mut pixels).range(0.1..=99.0).speed(0.1).suffix(" px"));
        });
        self.lod = uses_lod.then_some(pixels);
    }

    fn show_joints(&mut self, ui: &mut Ui, session: &mut Session) -> Result<()> {
        let is_clicked = session.joint_tree.show(ui, &mut session.selected_joint)?;
        if is_clicked {
            session.has_chosen_joint = true;
            self.overlays.insert(OverlayChoice::Weights);
        }
        Ok(())
    }
}

fn show_warnings(ui: &mut Ui, warnings: &[Warning]) {
    for warning in warnings.iter().take(MOST_WARNINGS_SHOWN) {
        ui.label(warning.to_string());
    }
}

/// Returns what `contents` returns, or `None` while the section is closed.
fn section<T>(
    ui: &mut Ui,
    title: &str,
    initially: Initially,
    contents: impl FnOnce(&mut Ui) -> T,
) -> Option<T> {
    let header = CollapsingHeader::new(title).default_open(initially == Initially::Open);
    header.show_unindented(ui, contents).body_returned
}

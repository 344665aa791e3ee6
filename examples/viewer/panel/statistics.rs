//! The panel's section with the last frame's counts and a graph of frame times.

use crate::common::measure::milliseconds;
use egui::{Color32, Sense, Ui};
use rigl::FrameStats;
use std::collections::VecDeque;
use std::time::Duration;

const GRAPH_FRAMES: usize = 120;
/// In points.
const GRAPH_HEIGHT: f32 = 32.0;
/// The top of the graph stands for this many milliseconds, or for the slowest frame if that is more.
const LEAST_GRAPH_RANGE: f32 = 20.0;

#[derive(Default)]
pub struct Statistics {
    /// In milliseconds, newest first.
    frame_times: VecDeque<f32>,
    last_frame: FrameStats,
}

impl Statistics {
    pub fn record(&mut self, frame_time: Duration, stats: &FrameStats) {
        self.frame_times.truncate(GRAPH_FRAMES - 1);
        self.frame_times.push_front(milliseconds(frame_time) as f32);
        self.last_frame = stats.clone();
    }

    pub fn show(&self, ui: &mut Ui) {
        let FrameStats { triangles, draw_calls, stalls, cpu_time, uploaded_bytes, .. } = self.last_frame;
        let mean_ms = self.frame_times.iter().sum::<f32>() / self.frame_times.len() as f32;
        let cpu_ms = milliseconds(cpu_time);

        ui.label(format!("{mean_ms:.1} ms a frame, {cpu_ms:.2} ms of it preparing"));
        ui.label(format!(
            "{triangles} triangles in {draw_calls} draws\n{uploaded_bytes} bytes uploaded, {stalls} stalls"
        ));
        self.show_graph(ui);
    }

    fn show_graph(&self, ui: &mut Ui) {
        let size = egui::vec2(ui.available_width(), GRAPH_HEIGHT);
        let (area, _) = ui.allocate_exact_size(size, Sense::hover());
        let range = self.frame_times.iter().copied().fold(LEAST_GRAPH_RANGE, f32::max);

        let points = self.frame_times.iter().enumerate().map(|(frames_ago, time)| {
            let fraction = egui::vec2(frames_ago as f32 / GRAPH_FRAMES as f32, time / range);
            area.right_bottom() - fraction * area.size()
        });

        let corner_radius = 2.0;
        ui.painter().rect_filled(area, corner_radius, Color32::from_gray(16));
        ui.painter().line(points.collect(), egui::Stroke::new(1.0, Color32::LIGHT_GREEN));
    }
}

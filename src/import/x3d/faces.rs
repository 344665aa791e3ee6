//! How each kind of face, line and point set connects its points.

use super::tree::Node;
use crate::error::{Result, ensure};
use crate::mesh::{Lists, Topology};

/// One corner of a face or of a line.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub point: u32,
    /// Its place in `coordIndex`, and so in the lists of indices that run beside that.
    pub place: u32,
}

/// The polygons, polylines or points of a geometry node, in the file's order.
pub(super) struct Faces {
    pub topology: Topology,
    pub corners: Lists<Corner>,
}

/// How a node divides its corners into runs.
enum Runs {
    /// By -1 in the indices.
    Terminated,
    /// By the lengths in this field.
    Counted(&'static str),
    OfLength(usize),
}

/// What a run of corners stands for.
#[derive(PartialEq)]
enum Run {
    Polygon,
    Strip,
    Fan,
    Polyline,
    Point,
}

/// How a geometry node lists its faces.
pub(super) struct Connectivity {
    /// The field that has the indices. Without one, the points are used in their order.
    pub index_field: Option<&'static str>,
    runs: Runs,
    run: Run,
}

impl Connectivity {
    /// `None` for a node that is no set of faces, lines or points.
    pub fn of(node: &Node) -> Option<Self> {
        let (index_field, runs, run) = match node.kind.as_str() {
            "IndexedFaceSet" => (Some("coordIndex"), Runs::Terminated, Run::Polygon),
            "IndexedTriangleSet" => (Some("index"), Runs::OfLength(3), Run::Polygon),
            "IndexedQuadSet" => (Some("index"), Runs::OfLength(4), Run::Polygon),
            "IndexedTriangleStripSet" => (Some("index"), Runs::Terminated, Run::Strip),
            "IndexedTriangleFanSet" => (Some("index"), Runs::Terminated, Run::Fan),
            "IndexedLineSet" => (Some("coordIndex"), Runs::Terminated, Run::Polyline),
            "TriangleSet" => (None, Runs::OfLength(3), Run::Polygon),
            "QuadSet" => (None, Runs::OfLength(4), Run::Polygon),
            "TriangleStripSet" => (None, Runs::Counted("stripCount"), Run::Strip),
            "TriangleFanSet" => (None, Runs::Counted("fanCount"), Run::Fan),
            "LineSet" => (None, Runs::Counted("vertexCount"), Run::Polyline),
            "PointSet" => (None, Runs::OfLength(1), Run::Point),
            _ => return None,
        };
        Some(Self { index_field, runs, run })
    }

    /// A bound on the corners of the faces, and on the work of listing them.
    pub fn most_corners(&self, node: &Node, point_count: usize) -> Result<usize> {
        let mut count = match self.index_field {
            Some(field) => node.numbers(field)?.len(),
            None => point_count,
        };
        if let Runs::Counted(field) = self.runs {
            count += node.numbers(field)?.len();
        }
        Ok(if matches!(self.run, Run::Strip | Run::Fan) { count.saturating_mul(3) } else { count })
    }

    pub fn faces(&self, node: &Node, point_count: usize) -> Result<Faces> {
        let mut corners = Lists::default();
        for run in self.split_into_runs(node, point_count)?.iter() {
            match self.run {
                Run::Strip => add_strip(run, &mut corners),
                Run::Fan => add_fan(run, &mut corners),
                Run::Polygon | Run::Polyline | Run::Point => corners.push(run.iter().copied()),
            }
        }

        let topology = match self.run {
            Run::Polygon | Run::Strip | Run::Fan => Topology::Triangles,
            Run::Polyline => Topology::Lines,
            Run::Point => Topology::Points,
        };
        Ok(Faces { topology, corners })
    }

    fn split_into_runs(&self, node: &Node, point_count: usize) -> Result<Lists<Corner>> {
        let listed = self.listed_corners(node, point_count)?;
        let mut runs = Lists::default();
        match self.runs {
            Runs::Terminated => {
                for run in listed.split(Option::is_none).filter(|run| !run.is_empty()) {
                    runs.push(run.iter().flatten().copied());
                }
            }
            Runs::OfLength(length) => {
                for run in listed.chunks_exact(length) {
                    runs.push(run.iter().flatten().copied());
                }
            }
            Runs::Counted(field) => {
                let mut rest = listed.as_slice();
                for &length in node.numbers(field)? {
                    ensure!(
                        length as usize <= rest.len(),
                        "{field} needs more than the {point_count} points"
                    );
                    let (run, after) = rest.split_at(length as usize);
                    runs.push(run.iter().flatten().copied());
                    rest = after;
                }
            }
        }
        Ok(runs)
    }

    /// `None` stands for a negative index, which ends a run.
    fn listed_corners(&self, node: &Node, point_count: usize) -> Result<Vec<Option<Corner>>> {
        let Some(field) = self.index_field else {
            return Ok((0..point_count as u32).map(|point| Some(Corner { point, place: point })).collect());
        };

        let mut corners = Vec::new();
        for (&index, place) in node.numbers(field)?.iter().zip(0..) {
            ensure!(
                index < point_count as f64,
                "{field}: index {place} is {index}, but there are {point_count} points"
            );
            corners.push((index >= 0.0).then_some(Corner { point: index as u32, place }));
        }
        Ok(corners)
    }
}

/// Every second triangle is flipped, so that all have the same winding.
fn add_strip(strip: &[Corner], faces: &mut Lists<Corner>) {
    for (triangle, &[a, b, c]) in strip.array_windows().enumerate() {
        faces.push(if triangle.is_multiple_of(2) { [a, b, c] } else { [b, a, c] });
    }
}

fn add_fan(fan: &[Corner], faces: &mut Lists<Corner>) {
    let Some((&center, rim)) = fan.split_first() else { return };
    for &[a, b] in rim.array_windows() {
        faces.push([center, a, b]);
    }
}

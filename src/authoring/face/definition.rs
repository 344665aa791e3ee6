//! Where a face's feature points are, and how far their influence reaches.

use crate::model::FaceUnits;
use glam::Vec3;
use std::collections::BTreeMap;
use std::f32::consts::PI;
use std::sync::Arc;

/// Spreads a FAP over a feature point's region.
pub trait InfluenceCalculator: Send + Sync {
    /// One factor for each vertex of a region, given where each lies relative to the control vertex.
    fn factors(&self, from_control: &[Vec3]) -> Vec<f32>;
}

/// The falloff `1 + cos(π d / d_max)`, where `d` is a vertex's distance from the control vertex.
struct RaisedCosine {
    /// 1 for each axis that distances are measured along, and 0 for the others.
    axes: Vec3,
}

impl InfluenceCalculator for RaisedCosine {
    fn factors(&self, from_control: &[Vec3]) -> Vec<f32> {
        let distances = from_control.iter().map(|offset| (offset * self.axes).length());
        // Starting above 0 keeps a region with no extent from dividing by 0.
        let farthest = distances.clone().fold(f32::MIN_POSITIVE, f32::max);
        distances.map(|distance| 1.0 + (PI * distance / farthest).cos()).collect()
    }
}

/// The source vertices that a feature point moves.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Region {
    /// The vertices with these numbers.
    Listed(Vec<u32>),
    /// All of the part's vertices within this distance of the control vertex.
    Radius(f32),
}

/// How one FAP moves a feature point's region.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FapInfluence {
    /// The FAP's number, from 3 to 68.
    pub fap: u8,
    /// A name in [`FaceDefinition::calculators`].
    pub calculator: String,
    /// Scales the movement. May be zero or negative.
    pub weight: f32,
    /// The file and line that define the influence, for messages.
    pub(crate) origin: Option<String>,
}

/// A point on a face that FAPs move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FeaturePoint {
    /// A name such as `8.3`. Names may repeat.
    pub name: String,
    /// The name of the part that it is on.
    pub part: String,
    /// The control vertex: the source vertex of that part at which the point lies.
    pub control: u32,
    /// The vertices that move with the point.
    pub region: Region,
    /// The FAPs that move the point.
    pub influences: Vec<FapInfluence>,
    /// The file and line that define the point, for messages.
    pub(crate) origin: Option<String>,
}

impl FeaturePoint {
    /// A feature point that nothing moves yet.
    pub fn new(name: &str, part: &str, control: u32, region: Region) -> Self {
        Self { name: name.into(), part: part.into(), control, region, influences: Vec::new(), origin: None }
    }

    /// Adds an influence.
    #[must_use]
    pub fn with_influence(mut self, fap: u8, calculator: &str, weight: f32) -> Self {
        self.influences.push(FapInfluence { fap, calculator: calculator.into(), weight, origin: None });
        self
    }
}

/// What turns when the head or an eye does.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FaceBinding {
    /// For the head, a joint named `head` or `Head`, or else a new joint that moves all static meshes.
    /// For an eye, nothing.
    #[default]
    Default,
    /// The joint of this name.
    Joint(String),
    /// A new joint in the middle of the static meshes whose part or material has one of these names.
    Meshes(Vec<String>),
}

/// How FAPs move one model, for [`Model::with_face`](crate::Model::with_face).
#[derive(Clone)]
#[non_exhaustive]
pub struct FaceDefinition {
    /// The face's distances.
    pub units: FaceUnits,
    /// The feature points.
    pub points: Vec<FeaturePoint>,
    /// What FAPs 48 to 50 turn.
    pub head: FaceBinding,
    /// What FAPs 23 to 26 turn: the face's left eye, then its right.
    pub eyes: [FaceBinding; 2],
    /// Where each eye that is made of meshes turns, in model space, if not in their middle.
    pub(crate) eye_pivots: [Option<Vec3>; 2],
    /// The blend shapes of visemes 1 to 14, by default `viseme_PP` to `viseme_U`. Missing ones are skipped.
    pub visemes: [String; 14],
    /// The blend shapes of expressions 1 to 6, by default `joy`, `sadness`, `anger`, `fear`, `disgust` and
    /// `surprise`.
    pub expressions: [String; 6],
    /// The calculators that influences can name. At first they are `RaisedCosInfluenceSph`, and
    /// `RaisedCosInfluenceWaveX`, `Y` and `Z`.
    pub calculators: BTreeMap<String, Arc<dyn InfluenceCalculator>>,
}

impl FaceDefinition {
    /// A face with no feature points yet.
    pub fn new(units: FaceUnits) -> Self {
        let sounds = ["PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "I", "O", "U"];
        let expressions = ["joy", "sadness", "anger", "fear", "disgust", "surprise"];
        Self {
            units,
            points: Vec::new(),
            head: FaceBinding::Default,
            eyes: Default::default(),
            eye_pivots: [None; 2],
            visemes: sounds.map(|sound| format!("viseme_{sound}")),
            expressions: expressions.map(String::from),
            calculators: built_in_calculators(),
        }
    }
}

fn built_in_calculators() -> BTreeMap<String, Arc<dyn InfluenceCalculator>> {
    let mut calculators = BTreeMap::<String, Arc<dyn InfluenceCalculator>>::new();
    for (suffix, axes) in [("Sph", Vec3::ONE), ("WaveX", Vec3::X), ("WaveY", Vec3::Y), ("WaveZ", Vec3::Z)] {
        calculators.insert(format!("RaisedCosInfluence{suffix}"), Arc::new(RaisedCosine { axes }));
    }
    calculators
}

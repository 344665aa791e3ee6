//! An arm with several clips, and a scene to play them in.

use super::*;
use Interpolation::Linear;

/// A chain "root", "elbow", "hand" of unit bones along x, with a square on the hand and these clips:
/// - "walk", 1 s: the root goes to x = 1, and "smile" to 1. Events "start", "step" at 0.25, and "end".
/// - "run", 3 s: the root goes to z = 6.
/// - "bend", 1 s: root and elbow turn a quarter about z. "flipped" has its last key, negated.
/// - "turn", 1 s: the root goes to (0, 5, 1) and turns a quarter about y.
pub fn arm() -> Model {
    let mut builder = ModelBuilder::new();
    let root = builder.add_joint("root", None, Transform::IDENTITY).unwrap();
    let elbow = builder.add_joint("elbow", Some(root), Transform::from_translation(Vec3::X)).unwrap();
    let hand = builder.add_joint("hand", Some(elbow), Transform::from_translation(Vec3::X)).unwrap();
    let smile = builder.add_morph("smile", 0.0).unwrap();
    add(&mut builder, "palm", Binding::Joint(hand), unlit(WHITE), quad(Vec3::ZERO, 0.5));
    let (second, quarter) = (&[0.0, 1.0], Quat::from_rotation_z(FRAC_PI_2));
    let mut clips: [ClipBuilder; 5] = Default::default();
    clips[0].add_translation(root, Linear, second, &[Vec3::ZERO, Vec3::X]).add_morph_weight(
        smile,
        Linear,
        second,
        &[0.0, 1.0],
    );
    clips[0].add_event(0.0, "start").add_event(0.25, "step").add_event(1.0, "end");
    clips[1].add_translation(root, Linear, &[0.0, 3.0], &[Vec3::ZERO, Vec3::Z * 6.0]);
    for joint in [root, elbow] {
        clips[2].add_rotation(joint, Linear, second, &[Quat::IDENTITY, quarter]);
        clips[3].add_rotation(joint, Interpolation::Cubic, &[0.0], &[-quarter; 3]);
    }
    clips[4].add_translation(root, Linear, second, &[Vec3::ZERO, vec3(0.0, 5.0, 1.0)]);
    clips[4].add_rotation(root, Linear, second, &[Quat::IDENTITY, Quat::from_rotation_y(FRAC_PI_2)]);
    for (name, clip) in ["walk", "run", "bend", "flipped", "turn"].into_iter().zip(clips) {
        _ = builder.add_clip(name, clip).unwrap();
    }
    builder.build()
}

pub struct Puppet(pub Scene, pub InstanceId);

impl Puppet {
    pub fn new() -> Self {
        let (scene, id) = scene_of(&arm());
        Self(scene, id)
    }

    pub fn get(&mut self) -> &mut Instance {
        self.0.instance_mut(self.1).unwrap()
    }

    #[track_caller]
    pub fn assert_after(&mut self, seconds: f32, joint: &str, expected: Vec3) {
        self.0.advance(seconds);
        assert_near(self.get().joint_transform(joint).unwrap().w_axis.truncate(), expected, 2e-4);
    }

    pub fn events_after(&mut self, seconds: f32) -> String {
        self.0.advance(seconds);
        let fractions = || self.0.events().iter().map(|event| event.fraction);
        assert!(fractions().is_sorted() && fractions().all(|fraction| (0.0..=1.0).contains(&fraction)));
        Vec::from_iter(self.0.events().iter().map(|event| &*event.name)).join(" ")
    }
}

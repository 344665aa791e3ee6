pub mod allocations;
pub mod busy;
pub mod characters;
pub mod drivers;
pub mod fbx;
pub mod gltf;
pub mod gpu;
pub mod humanoids;
pub mod loading;
pub mod materials;
pub mod puppet;
pub mod recipes;
pub mod rigs;
pub mod samples;
pub mod shaders;
pub mod spy;
pub mod vertices;
pub mod vrm;
pub mod walker;
pub mod watcher;

pub use busy::*;
pub use gpu::*;
pub use materials::*;
pub use puppet::*;
pub use rigl::glam::*;
pub use rigl::*;
pub use rigs::*;
pub use shaders::*;
pub use std::f32::consts::{FRAC_PI_2, PI};
pub use vertices::*;

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "found {found}, expected {expected}");
}

/// Asserts that `result` is an error of `kind` whose message has all of `words`.
#[track_caller]
pub fn assert_fails<T>(result: Result<T>, kind: ErrorKind, words: &[&str]) {
    let error = result.err().unwrap_or_else(|| panic!("expected an error with {words:?}"));
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is not in: {error}");
    }
}

pub fn scene_of(model: &Model) -> (Scene, InstanceId) {
    let mut scene = Scene::new();
    let id = scene.spawn(model, Mat4::IDENTITY);
    (scene, id)
}

/// A scene with one instance at `time` in its first clip.
pub fn scene_at(model: &Model, time: f32) -> (Scene, InstanceId) {
    let (mut scene, id) = scene_of(model);
    scene.instance_mut(id).unwrap().set_wrap(Wrap::Once).play(0).unwrap().seek(time);
    (scene, id)
}

/// The deformed positions, in the order of the source vertices.
pub fn by_source(model: &Model, deformed: &[Deformed], pick: impl Fn(&Deformed) -> &[Vec3]) -> Vec<Vec3> {
    let mut found = Vec::new();
    for (batch, result) in model.batches().zip(deformed) {
        found.extend(
            pick(result)
                .iter()
                .enumerate()
                .map(|(vertex, &value)| (batch.source_vertex(vertex).unwrap(), value)),
        );
    }
    found.sort_by_key(|&(source, _)| source);
    found.into_iter().map(|(_, value)| value).collect()
}

pub fn positions(scene: &mut Scene, id: InstanceId) -> Vec<Vec3> {
    let model = scene.instance(id).unwrap().model().clone();
    by_source(&model, scene.instance_mut(id).unwrap().deformed().unwrap(), |result| &result.positions)
}

/// How far a fade has come after a share of its time.
pub fn eased(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

pub fn at(x: f32, y: f32, z: f32) -> Mat4 {
    Mat4::from_translation(vec3(x, y, z))
}

pub fn joint_position(scene: &mut Scene, id: InstanceId, joint: impl Key<JointId>) -> Vec3 {
    scene.instance_mut(id).unwrap().joint_transform(joint).unwrap().w_axis.truncate()
}

pub fn rest_positions(model: &Model) -> Vec<Vec3> {
    let (mut scene, id) = scene_of(model);
    positions(&mut scene, id)
}

/// Loads `name`, with `files` as all that lies beside it.
pub fn load_among(name: &str, text: &str, files: &[(&str, &[u8])]) -> Result<Model> {
    Model::from_bytes(name, text.as_bytes(), &LoadOptions::default(), |path| {
        let found = files.iter().find(|(name, _)| *name == path);
        found.map(|(_, bytes)| bytes.to_vec()).ok_or(std::io::ErrorKind::NotFound.into())
    })
}

#[track_caller]
pub fn assert_warns(model: &Model, words: &[&str]) {
    let has_all = |warning: &Warning| words.iter().all(|word| warning.to_string().contains(word));
    assert!(model.warnings().iter().any(has_all), "{words:?} is not in {:?}", model.warnings());
}

//! What must hold for any file, however damaged.

use super::allocations::with_peak;
use super::*;

/// What a load takes before it has anything to count.
pub const FIXED_BYTES: usize = 200 << 10;

pub const MEMORY_LIMIT: usize = 1 << 24;

pub fn loads_and_poses(
    name: &str,
    bytes: &[u8],
    resolve: impl FnMut(&str) -> std::io::Result<Vec<u8>>,
) -> bool {
    let mut options = LoadOptions::default();
    options.limits.decoded_bytes = MEMORY_LIMIT;
    let (outcome, peak) = with_peak(|| Model::from_bytes(name, bytes, &options, resolve));
    assert!(peak <= MEMORY_LIMIT + FIXED_BYTES, "{peak} bytes");
    match outcome {
        Ok(model) => assert_poses(&model),
        Err(error) => return is_refused(name, &error),
    }
    true
}

pub fn assert_poses(model: &Model) {
    let (mut scene, id) = if model.clips().is_empty() { scene_of(model) } else { scene_at(model, 0.5) };
    let instance = scene.instance_mut(id).unwrap();

    if model.gaze().is_some() {
        instance.set_gaze(Some(Vec3::ONE)).unwrap();
    }
    for (expression, _) in model.expressions().iter() {
        instance.set_expression(expression, 0.5).unwrap();
    }
    instance.deformed().unwrap();

    scene.advance(0.04);
    assert_eq!(scene.instance_mut(id).unwrap().deformed().unwrap().len(), model.batches().len());
    scene.pick(Vec3::Z, Vec3::NEG_Z, u32::MAX).unwrap();
}

pub fn is_refused(name: &str, error: &Error) -> bool {
    assert!(error.to_string().starts_with(name), "{error}");
    false
}

/// Whatever loads must also pose; whatever fails must name the file. Returns whether it loaded.
pub fn survives(name: &str, bytes: &[u8]) -> bool {
    loads_and_poses(name, bytes, |_| Err(std::io::ErrorKind::NotFound.into()))
}

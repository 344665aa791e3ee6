//! Any bytes either load and pose, or fail with the file's name.

#![no_main]

use rigl::{FaceDefinition, FapAnimation, LoadOptions, Model, Scene, glam::Mat4};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = LoadOptions::default();
    let limits = &mut options.limits;
    (limits.decoded_bytes, limits.vertices, limits.indices, limits.objects) = (1 << 24, 50_000, 200_000, 20_000);
    _ = (FapAnimation::from_bytes("", bytes), FaceDefinition::from_bytes("", bytes));
    // A signature overrides the name, so only the formats that have none need one.
    let name = ["input.obj", "input.x3d", "input.fdp"][bytes.len() % 3];
    match Model::from_bytes(name, bytes, &options, |_| Ok(bytes.to_vec())) {
        Err(error) => assert!(error.to_string().starts_with(name)),
        Ok(model) => {
            let mut scene = Scene::new();
            let id = scene.spawn(&model, Mat4::IDENTITY);
            let instance = scene.instance_mut(id).unwrap();
            _ = instance.play(0).map(|instance| instance.seek(0.4));
            assert_eq!(instance.deformed().unwrap().len(), model.batches().len());
        }
    }
});

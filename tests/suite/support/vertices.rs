//! Reads and checks deformed vertices.

use super::*;
use fastrand::Rng;
use glow::HasContext;

/// Asserts the positions and normals of the source vertices, on every path and with no GL.
#[track_caller]
pub fn assert_deforms_to(scene: &mut Scene, id: InstanceId, expected: &[Vec3], normals: &[Vec3]) {
    let (gpu, model) = (Gpu::new(), scene.instance(id).unwrap().model().clone());
    let mut results = Vec::from_iter(
        paths()
            .into_iter()
            .map(|bones| gpu.minimal_renderer(on(bones)).unwrap().read_back(scene, id).unwrap()),
    );
    results.push(scene.instance_mut(id).unwrap().deformed().unwrap().to_vec());
    for result in results {
        let found = by_source(&model, &result, |result| &result.positions);
        assert_eq!(found.len(), expected.len());
        for (&found, &expected) in found.iter().zip(expected) {
            assert_near(found, expected, 2e-3);
        }
        let found = by_source(&model, &result, |result| &result.normals);
        for (vertex, &expected) in normals.iter().enumerate() {
            assert_near(found[vertex], expected, 4e-3);
        }
    }
}

/// Asserts that the posed box holds every vertex, and that a view of nothing but an outermost vertex
/// still draws the instance, which takes the unposed bound and the uploaded box to hold it as well.
#[track_caller]
pub fn assert_conservative(
    renderer: &mut Renderer,
    (scene, id, world): (&mut Scene, InstanceId, Mat4),
    rng: &mut Rng,
    expected: &[Vec3],
) {
    // Only the first frame poses in bulk, so the directions take turns at being first.
    let mut directions =
        [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z, random_vector(rng)];
    rng.shuffle(&mut directions);
    for direction in directions {
        let outermost = expected.iter().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap();
        let keyhole = camera::rh::proj::opengl::orthographic(-1e-3, 1e-3, -1e-3, 1e-3, -1e-3, 1e-3);
        let mut view = View::new(Mat4::from_translation(-world.transform_point3(*outermost)), keyhole);
        view.layer_mask = 1;
        renderer.frame().draw(scene, &view, &Pass::depth()).unwrap();
        assert_eq!(renderer.stats().visible, 1, "culled although {outermost} is in view");
    }
    let bounds = scene.instance_mut(id).unwrap().bounds();
    for &point in expected {
        assert!(bounds.contains(point), "{point} is outside {bounds:?}");
    }
}

/// The positions that the skin cache holds for an instance.
pub fn cached_positions(gpu: &Gpu, frame: &Frame, scene: &Scene, id: InstanceId) -> Vec<Vec3> {
    let cached = frame.cached_vertices(scene, id).unwrap();
    let mut floats = vec![0f32; cached.count * cached.stride / 4];
    let buffer = std::num::NonZeroU32::new(cached.buffer).map(glow::NativeBuffer);
    unsafe {
        gpu.gl.bind_buffer(glow::ARRAY_BUFFER, buffer);
        gpu.read_bound_buffer(
            glow::ARRAY_BUFFER,
            cached.offset as i32,
            bytemuck::cast_slice_mut(&mut floats),
        );
    }
    floats.chunks(cached.stride / 4).map(|vertex| Vec3::from_slice(&vertex[cached.position / 4..])).collect()
}

pub fn reference_positions(instance: &mut Instance) -> Vec<Vec3> {
    instance.deformed().unwrap().iter().flat_map(|batch| batch.positions.clone()).collect()
}

pub fn normals(model: &Model) -> Vec<Vec3> {
    let (mut scene, id) = scene_of(model);
    by_source(model, scene.instance_mut(id).unwrap().deformed().unwrap(), |result| &result.normals)
}

//! The ring never writes what the GPU may still read.

use crate::support::*;
use glow::HasContext;

/// llvmpipe has read the bones by the time a draw call returns, so only zink can show a missing fence.
#[test]
fn frames_in_flight_each_keep_their_own_bones() {
    assert_frames_keep_their_bones(&Gpu::new());
    drivers::on_driver("zink", assert_frames_keep_their_bones);
}

fn assert_frames_keep_their_bones(gpu: &Gpu) {
    for (bones, upload) in
        paths().into_iter().flat_map(|bones| upload_modes().into_iter().map(move |upload| (bones, upload)))
    {
        for ring_size in [1, 3] {
            let mut renderer =
                gpu.renderer(config(|c| (c.bones, c.upload, c.ring_size) = (Some(bones), upload, ring_size)));
            let (model, mut scene) = (slider(), Scene::new());
            let id = scene.spawn(&model, Mat4::IDENTITY);
            // Each frame gets one row of pixels, and nothing is read until all are queued.
            let picture = gpu.capture(|| {
                for frame in 0..SIZE {
                    unsafe { gpu.gl.viewport(0, frame as i32, SIZE as i32, 1) };
                    let instance = scene.instance_mut(id).unwrap();
                    instance.play(0).unwrap().seek((frame * 7 % 24) as f32 / 8.0).set_transform(at(
                        -((frame % 3) as f32),
                        0.0,
                        0.0,
                    ));
                    // These make the ring grow on the way. They face away, and so draw nothing.
                    for _ in 0..10 {
                        _ = scene.spawn(&model, Mat4::from_rotation_y(PI));
                    }
                    renderer.draw(&mut scene, &front()).unwrap();
                }
            });
            for (frame, row) in picture.0.rchunks(SIZE * 4).enumerate() {
                let first = 28 + frame * 7 % 24 - 8 * (frame % 3);
                let lit: Vec<usize> = (0..SIZE).filter(|column| row[column * 4] == 255).collect();
                assert_eq!(
                    lit,
                    Vec::from_iter(first..first + 8),
                    "frame {frame} on {bones:?} with {upload:?}"
                );
            }
            renderer.destroy();
        }
    }
}

#[test]
fn a_stall_is_counted_only_when_the_gpu_is_behind() {
    // Every frame below is finished before the next, so pretending to wait is safe.
    unsafe extern "system" fn busy_unless_waited_for(_: *const u8, _: u32, timeout: u64) -> u32 {
        if timeout == 0 { glow::TIMEOUT_EXPIRED } else { glow::CONDITION_SATISFIED }
    }
    let (gpu, (mut scene, _)) = (Gpu::new(), scene_of(&slider()));
    let stalls = |mut renderer: Renderer, scene: &mut Scene| {
        [0; 5].map(|_| {
            gpu.draw(&mut renderer, scene, &front());
            gpu.headless.finish();
            renderer.stats().stalls
        })
    };
    assert_eq!(stalls(gpu.renderer(Config::default()), &mut scene), [0; 5]);
    let slow = |name: &std::ffi::CStr| {
        if name == c"glClientWaitSync" {
            busy_unless_waited_for as _
        } else {
            gpu.headless.get_proc_address(name)
        }
    };
    assert_eq!(
        stalls(unsafe { Renderer::new(slow, config(|config| config.ring_size = 3)) }.unwrap(), &mut scene),
        [0, 0, 0, 1, 1]
    );
}

#[test]
fn an_empty_ring_is_refused() {
    assert_fails(
        Gpu::new().minimal_renderer(config(|c| c.ring_size = 0)),
        ErrorKind::Invalid,
        &["ring_size"],
    );
}

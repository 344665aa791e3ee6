//! What a frame costs, counted and never timed.

use crate::support::*;
use std::sync::atomic::{AtomicUsize, Ordering};

#[test]
fn a_steady_frame_allocates_nothing() {
    let (gpu, mut glass) = (Gpu::new(), unlit(RED));
    glass.alpha_mode = AlphaMode::Blend;
    for mut config in every_path() {
        (config.depth_prepass, config.gpu_timing, config.ring_size) = (true, true, 1);
        let (mut renderer, mut scene, mut view) =
            (gpu.renderer(config), crowd(&Soup::SMALL.build(29), 20), front());
        let id = scene.spawn(&morphing_slider().with_material(0, glass.clone()).unwrap(), Mat4::IDENTITY);
        scene.instance_mut(id).unwrap().play(0).unwrap().set_effect(&Effect::wind(1.0), Vec4::ONE).unwrap();
        view.lod = Some(Lod::new(&view, 64, 1.0));
        let allocations = allocations::in_steady_frames(|_| {
            scene.advance(0.1);
            renderer.draw(&mut scene, &view).unwrap();
            gpu.headless.finish();
        });
        assert_eq!((allocations, renderer.stats().visible), (0, 21), "{:?}", renderer.config());
        assert!(renderer.stats().gpu_time.is_some());
    }
}

#[test]
fn any_job_pool_poses_the_same_crowd() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    struct Threads(usize);
    impl JobPool for Threads {
        fn run(&self, job: &(dyn Fn() + Sync)) {
            RUNS.fetch_add(1, Ordering::Relaxed);
            std::thread::scope(|scope| (0..self.0).for_each(|_| _ = scope.spawn(job)));
        }
    }
    let (gpu, model) = (Gpu::new(), Soup::SMALL.build(30));
    let expected = gpu.picture(Config::default(), &mut crowd(&model, 1500));
    for pool in [Box::new(Threads(3)) as Box<dyn JobPool>, Box::new(Threads(0)), Box::new(RayonPool)] {
        let mut renderer = gpu.renderer(Config::default());
        renderer.set_job_pool(Some(pool));
        assert!(gpu.draw(&mut renderer, &mut crowd(&model, 1500), &front()) == expected);
    }
    assert_eq!(RUNS.load(Ordering::Relaxed), 4, "one run for each of two clips, on each of two pools");
}

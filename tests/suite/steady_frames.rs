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
        if renderer.config().skin_once {
            scene.lighting = Lighting::studio();
            scene.lighting.shadows = Some(small_shadows(2));
        }
        view.lod = Some(Lod::new(&view, 64, 1.0));
        let allocations = allocations::in_steady_frames(|_| {
            scene.advance(0.1);
            renderer.draw(&mut scene, &view).unwrap();
            gpu.headless.finish();
        });
        assert_eq!((allocations, renderer.stats().visible), (0, 21), "{:?}", renderer.config());
        assert_eq!(renderer.stats().gpu_time.is_some(), !gpu.is_es);
    }
}

#[test]
fn any_job_pool_poses_the_same_crowd() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    struct Threads(usize);
    impl JobPool for Threads {
        fn run(&self, job: &(dyn Fn() + Sync)) {
            RUNS.fetch_add(1, Ordering::Relaxed);
            std::thread::scope(|scope| {
                for _ in 0..self.0 {
                    scope.spawn(job);
                }
            });
        }
    }
    let (gpu, model) = (Gpu::new(), Soup::SMALL.build(30));
    let mixed = || {
        let mut scene = crowd(&model, 1500);
        for instance in scene.instances_mut().step_by(7) {
            instance.blend(&[(0, 1.0), (1, 2.0)]).unwrap();
        }
        scene
    };
    let expected = gpu.picture(Config::default(), &mut mixed());
    for pool in
        [Box::new(Threads(3)) as Box<dyn JobPool>, Box::new(Threads(0)), Box::new(RayonPool::default())]
    {
        let mut renderer = gpu.renderer(Config::default());
        renderer.set_job_pool(Some(pool));
        assert!(gpu.draw(&mut renderer, &mut mixed(), &front()) == expected);
        assert_eq!(renderer.stats().posed, 1500);
    }
    assert_eq!(RUNS.load(Ordering::Relaxed), 2, "one run for the whole crowd, on each of two pools");
}

#[test]
fn blend_shapes_that_a_clip_holds_still_are_drawn_and_bounded_in_bulk() {
    let (mut builder, mut mesh, mut clip) = (ModelBuilder::new(), quad(Vec3::ZERO, 0.5), ClipBuilder::new());
    let joint = builder.add_joint("", None, Transform::IDENTITY).unwrap();
    let morphs = [0.5, 0.0].map(|rest_weight| builder.add_morph("", rest_weight).unwrap());
    for (morph, offset) in morphs.into_iter().zip([Vec3::Y * 4.0, Vec3::X * -10.0]) {
        mesh.morphs.push(MorphTarget::new(morph, (0..4).map(|vertex| (vertex, offset))));
    }
    add(&mut builder, "", Binding::Joint(joint), unlit(WHITE), mesh);
    clip.add_translation(joint, Interpolation::Linear, &[0.0, 1.0], &[Vec3::ZERO, Vec3::X * 20.0]);
    clip.add_morph_weight(morphs[1], Interpolation::Linear, &[0.0, 1.0], &[1.0, 1.0]);
    builder.add_clip("", clip).unwrap();
    let (gpu, model) = (Gpu::new(), builder.build());
    for config in every_path() {
        let picture = gpu.picture(config, &mut scene_at(&model, 0.55).0);
        assert_eq!((picture.at(1.0, 2.0), picture.covered()), (WHITE, 64));
    }
}

#[test]
fn opaque_instances_are_drawn_from_front_to_back() {
    use glow::HasContext;
    let (gpu, mut scene, model) = (Gpu::desktop(), Scene::new(), slider());
    for z in [-8.0, 0.0, 8.0, 5.0, -4.0] {
        scene.spawn(&model, at(0.0, 0.0, z));
    }
    let shaded = unsafe {
        let query = gpu.gl.create_query().unwrap();
        gpu.gl.begin_query(glow::SAMPLES_PASSED, query);
        gpu.picture(Config::default(), &mut scene);
        gpu.gl.end_query(glow::SAMPLES_PASSED);
        gpu.gl.get_query_parameter_u32(query, glow::QUERY_RESULT)
    };
    assert_eq!(shaded, 64, "only the nearest square passes the depth test");
}

//! The shortcuts that far instances take, against exact posing.

use crate::support::dots::*;
use crate::support::recipes::*;
use crate::support::*;
use fastrand::Rng;

const BUDGET: f32 = 0.5;
const CROWD: usize = 48;
const GPU_PATHS: [BoneStorage; 3] = [BoneStorage::TextureBuffer, BoneStorage::Texture, BoneStorage::Uniform];

/// Looks along -z from the origin.
fn exact_view() -> View {
    View::new(Mat4::IDENTITY, camera::rh::proj::opengl::perspective(0.8, 1.0, 1.0, 2000.0))
}

fn far_view() -> View {
    let mut view = exact_view();
    view.lod = Some(Lod::new(&view, SIZE as u32, BUDGET));
    view
}

fn to_pixels(point: Vec3) -> Vec2 {
    exact_view().projection.project_point3(point).truncate() * SIZE as f32 / 2.0
}

/// Figures of several sizes, from some 30 pixels across down to one.
fn near_to_far(model: &Model, rng: &mut Rng) -> (Scene, Vec<InstanceId>) {
    let mut scene = Scene::new();
    let mut ids = Vec::new();
    for number in 0..CROWD {
        let scale = 0.5 + 2.0 * rng.f32();
        let depth = scale * 8.0 * 40f32.powf(number as f32 / CROWD as f32);
        let place = (random_vector(rng).truncate() * 0.1).extend(-1.0) * depth;
        let id = scene
            .spawn(model, Mat4::from_scale_rotation_translation(Vec3::splat(scale), random_turn(rng), place));
        scene.instance_mut(id).unwrap().set_user_data(Vec4::splat(number as f32));
        ids.push(id);
    }
    (scene, ids)
}

fn play_one_clip(instance: &mut Instance, rng: &mut Rng) -> Result<()> {
    instance.set_wrap([Wrap::Loop, Wrap::Once, Wrap::PingPong][rng.usize(..3)]);
    instance.set_speed(rng.f32() * 3.0 - 1.0).play(rng.usize(..CLIP_COUNT))?.seek(rng.f32());
    Ok(())
}

fn blend_two_clips(instance: &mut Instance, rng: &mut Rng) -> Result<()> {
    let first = rng.usize(..CLIP_COUNT);
    instance.set_phase_matching(rng.bool()).play(first)?.seek(rng.f32());
    instance.blend(&[(first, rng.f32()), ((first + 1) % CLIP_COUNT, rng.f32())])?;
    Ok(())
}

fn fade_between_clips(instance: &mut Instance, rng: &mut Rng) -> Result<()> {
    instance
        .play(rng.usize(..CLIP_COUNT))?
        .seek(rng.f32())
        .cross_fade(rng.usize(..2), 0.3 + 2.0 * rng.f32())?;
    Ok(())
}

fn aim_under_a_layer(instance: &mut Instance, rng: &mut Rng) -> Result<()> {
    instance.play(rng.usize(..CLIP_COUNT))?.set_aim(rng.usize(..20), Vec3::Z, Vec3::ZERO, 1.0)?;
    instance.animation_layer(0).set_branch_mask(2, 1.0)?.play(rng.usize(..CLIP_COUNT))?;
    Ok(())
}

/// What some frames of several crowds came to.
#[derive(Debug, Default)]
struct Outcome {
    /// The largest distance of a point from its exact place, in pixels.
    error: f32,
    /// Of the instances that were drawn.
    posed_share: f32,
    /// Against the same frames without levels of detail.
    upload_share: f32,
}

/// Checks every point of crowds that are `set_up` at random against the budget.
fn measure(
    config: &Config,
    seeds: std::ops::Range<u64>,
    set_up: fn(&mut Instance, &mut Rng) -> Result<()>,
) -> Result<Outcome> {
    let gpu = Gpu::new();
    let mut renderer = gpu.unrestricted_renderer(config.clone());
    let probe = DotProbe::new(&gpu, &mut renderer, false);
    let mut error = 0f32;
    let mut far_frames = Vec::new();
    let mut exact_frames = Vec::new();
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let (mut scene, ids) = near_to_far(&dotted_figure(seed), rng);
        for &id in &ids {
            set_up(scene.instance_mut(id)?, rng)?;
        }

        for _ in 0..6 {
            scene.advance(0.3 * rng.f32());
            let drawn = probe.draw(&gpu, &mut renderer.frame(), &mut scene, &far_view());
            far_frames.push(renderer.stats().clone());
            for (number, (&id, dots)) in ids.iter().zip(drawn).enumerate() {
                let off_by = error_of(scene.instance_mut(id)?, &dots);
                assert!(off_by <= BUDGET, "seed {seed}, instance {number}: off by {off_by} pixels");
                error = error.max(off_by);
            }
            scene.advance(0.001);
            probe.draw(&gpu, &mut renderer.frame(), &mut scene, &exact_view());
            exact_frames.push(renderer.stats().clone());
        }
    }

    let share = |count: fn(&FrameStats) -> usize| {
        far_frames.iter().map(count).sum::<usize>() as f32
            / exact_frames.iter().map(count).sum::<usize>() as f32
    };
    Ok(Outcome {
        error,
        posed_share: share(|stats| stats.posed),
        upload_share: share(|stats| stats.uploaded_bytes),
    })
}

/// How many pixels an instance's points are off. Those that belong well within the view must have been drawn.
fn error_of(instance: &mut Instance, dots: &[Option<Dot>]) -> f32 {
    let mut exact = vec![Vec3::ZERO; DOT_COUNT];
    let model = instance.model().clone();
    let batch = model.batches().next().unwrap();
    for (vertex, position) in reference_positions(instance).into_iter().enumerate() {
        exact[batch.source_vertex(vertex).unwrap().1 as usize] =
            instance.transform().transform_point3(position);
    }

    let mut error = 0f32;
    for (dot, exact) in dots.iter().zip(exact) {
        if to_pixels(exact).abs().max_element() < 0.4 * SIZE as f32 && exact.z < -2.0 {
            error =
                error.max(to_pixels(dot.expect("a point is missing").position).distance(to_pixels(exact)));
        }
    }
    error
}

#[test]
fn clips_play_from_tables_within_the_budget() -> Result<()> {
    for (bones, first_seed) in GPU_PATHS.into_iter().zip([0, 10, 20]) {
        let outcome = measure(&on(bones), first_seed..first_seed + 10, play_one_clip)?;
        assert!(outcome.posed_share < 0.3 && outcome.error > 0.02, "{bones:?}: {outcome:?}");
    }
    Ok(())
}

#[test]
fn blends_and_fades_mix_tables_within_the_budget() -> Result<()> {
    for (bones, first_seed) in GPU_PATHS.into_iter().zip([0, 6, 12]) {
        for set_up in [blend_two_clips, fade_between_clips] {
            let outcome = measure(&on(bones), first_seed..first_seed + 6, set_up)?;
            assert!(outcome.posed_share < 0.8 && outcome.error > 0.1, "{bones:?}: {outcome:?}");
        }
    }
    Ok(())
}

#[test]
fn those_that_are_posed_leave_out_joints_within_the_budget() -> Result<()> {
    for (bones, first_seed) in GPU_PATHS.into_iter().zip([0, 8, 16]) {
        let outcome = measure(&on(bones), first_seed..first_seed + 8, aim_under_a_layer)?;
        assert!(outcome.posed_share > 0.99 && outcome.error > 0.05, "{bones:?}: {outcome:?}");
        // Uniform palettes do not go through the ring.
        assert!(outcome.upload_share < 0.9 || bones == BoneStorage::Uniform, "{bones:?}: {outcome:?}");
    }
    Ok(())
}

#[test]
fn any_recipe_stays_within_the_budget() -> Result<()> {
    let outcome = measure(&Config::default(), 0..60, randomize_recipe)?;
    assert!(outcome.upload_share < 0.9, "{outcome:?}");
    Ok(())
}

#[test]
fn clips_beyond_the_memory_budget_are_posed() -> Result<()> {
    let outcome = measure(&config(|config| config.animation_table_bytes = 10_000), 0..3, play_one_clip)?;
    assert!(outcome.posed_share > 0.6, "{outcome:?}");
    Ok(())
}

#[test]
fn warming_up_bakes_tables_within_their_memory_and_dropping_the_model_frees_them() -> Result<()> {
    let gpu = Gpu::new();
    let budgets = [0, 200_000, Config::default().animation_table_bytes];
    let [without, tight, all] = budgets.map(|budget| {
        let model = dotted_figure(1);
        let mut renderer = gpu.unrestricted_renderer(config(|config| config.animation_table_bytes = budget));
        renderer.warm_up(&model, &Pass::opaque()).unwrap();
        let bytes = renderer.model_bytes();
        drop(model);
        renderer.draw(&mut Scene::new(), &far_view()).unwrap();
        assert_eq!(renderer.model_bytes(), 0);
        bytes
    });
    assert!(without < tight && tight <= without + 200_000 && tight < all, "{without} {tight} {all}");
    Ok(())
}

#[test]
fn a_far_instance_uploads_only_its_record_on_a_minimal_driver() -> Result<()> {
    let gpu = Gpu::new();
    let model = Soup::SMALL.build(4);
    let mut view = front();
    view.lod = Some(Lod::new(&view, SIZE as u32, 1000.0));
    for bones in GPU_PATHS.into_iter().filter(|bones| paths().contains(bones)) {
        // At the start of a clip, a table's frame is exact.
        let mut scene = crowd(&model, 9);
        for instance in scene.instances_mut() {
            instance.seek(0.0);
        }
        let expected = gpu.picture(Config::default(), &mut scene);
        let mut renderer = gpu
            .minimal_renderer(config(|config| (config.bones, config.depth_prepass) = (Some(bones), true)))?;
        gpu.draw(&mut renderer, &mut scene, &view).assert_like(&expected);
        assert_eq!(renderer.stats().posed, 0);
        renderer.frame().draw(&mut scene, &view, &Pass::opaque())?;
        assert!(renderer.stats().uploaded_bytes <= 9 * 128, "{:?}", renderer.stats());
    }
    Ok(())
}

#[test]
fn motion_vectors_stay_within_the_budget_of_both_frames() -> Result<()> {
    let gpu = Gpu::new();
    for (bones, seed) in GPU_PATHS.into_iter().zip(0..) {
        let mut renderers = [0, 1].map(|_| gpu.unrestricted_renderer(on(bones)));
        let probes = renderers.each_mut().map(|renderer| DotProbe::new(&gpu, renderer, true));
        let rng = &mut Rng::with_seed(seed);
        let (mut scene, ids) = near_to_far(&dotted_figure(seed), rng);
        scene.set_motion_history(true);
        let mut fastest = 0f32;
        for step in 0..12 {
            for (number, &id) in ids.iter().enumerate().filter(|(number, _)| step == 0 || number % 6 == step)
            {
                let set_up =
                    [play_one_clip, blend_two_clips, play_one_clip, fade_between_clips, aim_under_a_layer];
                set_up[number % 5](scene.instance_mut(id)?, rng)?;
            }
            scene.advance(0.2);
            let exact = probes[0].draw(&gpu, &mut renderers[0].frame(), &mut scene, &exact_view());
            let far = probes[1].draw(&gpu, &mut renderers[1].frame(), &mut scene, &far_view());
            for (far, exact) in
                far.concat().into_iter().zip(exact.concat()).filter_map(|(far, exact)| far.zip(exact))
            {
                let off_by = far.motion.distance(exact.motion) * SIZE as f32;
                assert!(off_by <= 2.0 * BUDGET, "{bones:?}, step {step}: off by {off_by} pixels");
                fastest = fastest.max(far.motion.length() * SIZE as f32);
            }
        }
        assert!(fastest > 8.0 * BUDGET, "too little moves: {fastest}");
        assert!(renderers[1].stats().posed < renderers[0].stats().posed, "{bones:?}: no table was used");
    }
    Ok(())
}

#[test]
fn a_view_without_levels_of_detail_gets_exact_poses_in_the_same_frame() -> Result<()> {
    let gpu = Gpu::new();
    let rng = &mut Rng::with_seed(5);
    let (mut scene, ids) = near_to_far(&dotted_figure(5), rng);
    for (&id, set_up) in ids.iter().zip([play_one_clip, aim_under_a_layer].into_iter().cycle()) {
        set_up(scene.instance_mut(id)?, rng)?;
    }
    let mut renderer = gpu.unrestricted_renderer(Config::default());
    let probe = DotProbe::new(&gpu, &mut renderer, false);
    let mut frame = renderer.frame();
    let [far, exact, far_again] =
        [far_view(), exact_view(), far_view()].map(|view| probe.draw(&gpu, &mut frame, &mut scene, &view));

    let mut largest = [0f32; 2];
    for (number, &id) in ids.iter().enumerate() {
        let instance = scene.instance_mut(id)?;
        largest[0] = largest[0].max(error_of(instance, &far[number]));
        largest[1] = largest[1].max(error_of(instance, &exact[number]));
        assert_eq!(error_of(instance, &far[number]), error_of(instance, &far_again[number]));
    }
    assert!(largest[0] > 0.02 && largest[1] < 0.002, "{largest:?}");
    Ok(())
}

#[test]
fn a_prop_stays_on_a_joint_that_its_far_carrier_leaves_out() -> Result<()> {
    let gpu = Gpu::new();
    let model = dotted_figure(2);
    let mut renderer = gpu.unrestricted_renderer(Config::default());
    let probe = DotProbe::new(&gpu, &mut renderer, false);
    for joint in 0..model.joints().len() {
        let mut scene = Scene::new();
        let carrier = scene.spawn(&model, at(0.0, 0.0, -400.0));
        scene.instance_mut(carrier)?.play(0)?;
        // The prop is so large that any turn of the joint shows.
        let prop = scene.spawn(&model, Mat4::from_scale(Vec3::splat(50.0)));
        scene.instance_mut(prop)?.set_user_data(Vec4::ONE);
        scene.attach(prop, carrier, joint)?;
        scene.advance(0.37);
        let drawn = probe.draw(&gpu, &mut renderer.frame(), &mut scene, &far_view());

        let in_world = scene.instance_mut(carrier)?.joint_transform(joint)?;
        scene.detach(prop)?;
        let prop = scene.instance_mut(prop)?.set_transform(in_world * Mat4::from_scale(Vec3::splat(50.0)));
        assert!(error_of(prop, &drawn[1]) <= BUDGET, "joint {joint}");
    }
    Ok(())
}

#[test]
fn a_job_pool_draws_the_same_far_crowd() {
    let gpu = Gpu::new();
    let mut scene = crowd(&Soup { triangles: 4, ..Soup::SMALL }.build(4), 20_000);
    let mut view = front();
    view.lod = Some(Lod::new(&view, SIZE as u32, 2.0));
    let expected = gpu.draw(&mut gpu.unrestricted_renderer(Config::default()), &mut scene, &view);
    let mut renderer = gpu.unrestricted_renderer(Config::default());
    renderer.set_job_pool(Some(Box::new(RayonPool::default())));
    assert!(gpu.draw(&mut renderer, &mut scene, &view) == expected && expected.covered() > 100);
    assert_eq!((renderer.stats().visible, renderer.stats().posed), (20_000, 0));
}

#[test]
fn a_brief_gesture_in_a_long_clip_stays_within_the_budget_when_blended() -> Result<()> {
    let gpu = Gpu::new();
    let mut builder = ModelBuilder::with_options(full_detail());
    let shoulder = builder.add_joint("", None, Transform::IDENTITY)?;
    add(&mut builder, "", Binding::Joint(shoulder), unlit(WHITE), quad(Vec3::X * 3.0, 0.5));
    for angle in [0.0, 2.8] {
        // The gesture lies within one 24th of the clip.
        let times = [0.0, 2.1, 2.5, 2.9, 24.0];
        let turns = [0.0, 0.0, angle, 0.0, 0.0].map(Quat::from_rotation_z);
        let mut clip = ClipBuilder::new();
        clip.add_rotation(shoulder, Interpolation::Linear, &times, &turns);
        builder.add_clip("", clip)?;
    }
    let (mut scene, id) = scene_of(&builder.build());
    scene.instance_mut(id)?.blend(&[(0, 1.0), (1, 1.0)])?;
    scene.advance(2.5);

    let mut view = front();
    view.lod = Some(Lod::new(&view, SIZE as u32, 4.0));
    let picture = gpu.draw(&mut gpu.unrestricted_renderer(Config::default()), &mut scene, &view);
    let hand = Vec2::from_angle(1.4) * 3.0;
    assert_eq!(picture.at(hand.x, hand.y), WHITE);
    Ok(())
}

#[test]
fn blended_meshes_that_play_from_tables_are_sorted_where_they_are() -> Result<()> {
    let gpu = Gpu::new();
    let mut builder = ModelBuilder::with_options(full_detail());
    let mut clip = ClipBuilder::new();
    for (color, rest_depth) in [(RED, 1.0), (BLUE, -1.0)] {
        let joint = builder.add_joint("", None, Transform::from_translation(Vec3::Z * rest_depth))?;
        let mut glass = unlit(color);
        glass.alpha_mode = AlphaMode::Blend;
        glass.base_color.w = 0.75;
        add(&mut builder, "", Binding::Joint(joint), glass, quad(Vec3::ZERO, 2.0));
        clip.add_translation(joint, Interpolation::Linear, &[0.0, 1.0], &[Vec3::NEG_Z * rest_depth; 2]);
    }
    builder.add_clip("", clip)?;
    let (mut scene, _) = scene_at(&builder.build(), 0.5);
    let expected = gpu.picture(Config::default(), &mut scene);

    let mut view = front();
    view.lod = Some(Lod::new(&view, SIZE as u32, 4.0));
    let mut renderer = gpu.unrestricted_renderer(Config::default());
    gpu.draw(&mut renderer, &mut scene, &view).assert_like(&expected);
    assert_eq!(renderer.stats().posed, 0);
    Ok(())
}

#[test]
fn skinned_vertices_stay_known_after_a_far_draw() -> Result<()> {
    let gpu = Gpu::new();
    let (mut scene, id) = scene_at(&slider(), 1.0);
    let mut view = front();
    view.lod = Some(Lod::new(&view, SIZE as u32, 100.0));
    let mut renderer = gpu.unrestricted_renderer(Config::default());
    let mut frame = renderer.frame();
    frame.draw(&mut scene, &view, &Pass::opaque())?;
    frame.skin(&mut scene, &[id])?;
    let skinned = frame.cached_vertices(&scene, id);
    frame.draw(&mut scene, &view, &Pass::opaque())?;
    assert!(skinned.is_some() && frame.cached_vertices(&scene, id) == skinned);
    Ok(())
}

//! The API under load: large numbers, long times, and values at the ends of their range.

use crate::support::allocations::{ALLOCATIONS, with_growth};
use crate::support::recipes::*;
use crate::support::watcher::CALLS;
use crate::support::*;
use fastrand::Rng;

const WEEK: f32 = 7.0 * 86_400.0;

fn avatar(shapes: &[&str]) -> (ModelBuilder, Vec<MorphId>) {
    let mut builder = ModelBuilder::new();
    let morphs = shapes.iter().map(|name| builder.add_morph(name, 0.0).unwrap()).collect();
    (builder, morphs)
}

#[test]
fn a_name_means_every_blend_shape_that_has_it() -> Result<()> {
    let model = avatar(&["jaw", "blink", "jaw"]).0.build();
    let (mut scene, id) = scene_of(&model);
    let instance = scene.instance_mut(id)?;
    assert_eq!(instance.set_morph_weight("jaw", 0.5)?.pose().morph_weights, [0.5, 0.0, 0.5]);
    assert_eq!(instance.set_morph_weight(2, 1.0)?.pose().morph_weights, [0.5, 0.0, 1.0]);
    assert_eq!(instance.clear_morph_weight("jaw")?.pose().morph_weights, [0.0; 3]);
    Ok(())
}

#[test]
fn an_imported_clip_moves_every_blend_shape_of_a_name() -> Result<()> {
    let (mut recording, morphs) = avatar(&["jaw"]);
    let mut speech = ClipBuilder::new();
    speech.add_morph_weight(morphs[0], Interpolation::Linear, &[0.0, 1.0], &[0.0, 2.0]);
    recording.add_clip("speech", speech)?;

    let (mut builder, morphs) = avatar(&["jaw", "blink", "jaw"]);
    for (morph, y) in [(morphs[0], 2.0), (morphs[2], -2.0)] {
        let mut mesh = quad(Vec3::Y * y, 0.5);
        mesh.morphs.push(MorphTarget::new(morph, (0..4).map(|vertex| (vertex, Vec3::X * 2.0))));
        add(&mut builder, "", Binding::Static, unlit(WHITE), mesh);
    }
    let (mut scene, id) = scene_at(&builder.build().with_retargeted_clips(&recording.build())?, 0.5);
    let picture = Gpu::new().picture(Config::default(), &mut scene);
    assert_eq!([picture.at(2.0, 2.0), picture.at(2.0, -2.0)], [WHITE; 2]);
    assert_eq!(scene.instance_mut(id)?.pose().morph_weights, [1.0, 0.0, 1.0]);
    Ok(())
}

#[test]
fn a_welded_vertex_ends_where_it_was_last_put() -> Result<()> {
    let twins = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Z, Vec3::Y], (0..6).collect());
    let model = still([(unlit(WHITE), twins)]).with_moved_vertices(0, &[(5, Vec3::Y * 2.0)])?;
    let model = model.with_moved_vertices(0, &[(2, Vec3::ONE)])?;
    assert!(model.batches().next().unwrap().positions().contains(&Vec3::ONE));
    Ok(())
}

#[test]
fn swapping_instances_crosses_no_handle() -> Result<()> {
    let gpu = Gpu::new();
    let (mut scene, left) = scene_at(&slider(), 0.0);
    let right = scene.spawn(&still([(unlit(RED), quad(Vec3::X * 2.0, 0.5))]), Mat4::IDENTITY);
    if let [first, second] = &mut Vec::from_iter(scene.instances_mut())[..] {
        std::mem::swap::<Instance>(first, second);
    }
    assert_eq!([scene.instance(left)?.id(), scene.instance(right)?.id()], [left, right]);

    let (mut other, stranger) = scene_of(&still([(unlit(BLUE), quad(Vec3::X * 2.0, 0.5))]));
    std::mem::swap(scene.instance_mut(right)?, other.instance_mut(stranger)?);
    scene.despawn(left)?;
    let picture = gpu.picture(Config::default(), &mut scene);
    assert_eq!([picture.at(0.0, 0.0), picture.at(2.0, 0.0)], [BLACK, BLUE]);
    assert_eq!(gpu.picture(Config::default(), &mut other).at(2.0, 0.0), RED);
    scene.despawn(right)?;
    other.despawn(stranger)?;
    assert_eq!(scene.instances().len() + other.instances().len(), 0);
    Ok(())
}

#[test]
fn clocks_stay_smooth_after_a_week_and_after_an_absurd_step() -> Result<()> {
    for leap in [WEEK, 1e15, -1e30] {
        let (mut scene, id) = scene_of(&slider());
        scene.instance_mut(id)?.play(0)?.set_effect(&Effect::wind(9.0), vec4(1.0, 0.0, 0.0, 0.7))?;
        scene.advance(leap);
        scene.instance_mut(id)?.seek(0.0);

        let mut bends = Vec::new();
        for _ in 0..60 {
            scene.advance(1.0 / 60.0);
            let corners = positions(&mut scene, id);
            bends.push(corners[3].x - corners[0].x);
        }
        bends.dedup();
        assert_eq!(bends.len(), 60, "after {leap} s");
        assert!((scene.instance(id)?.time() - 1.0).abs() < 1e-4, "after {leap} s");
    }
    Ok(())
}

#[test]
fn equal_effects_share_a_program_and_a_draw() -> Result<()> {
    const GLSL: &str = "vec3 rigl_effect(vec3 position, vec3 normal, RiglEffect effect) { return position; }";
    let makers: [fn() -> Effect; 2] =
        [|| Effect::wind(0.1), || Effect::from_glsl(ShaderSource::new("a", GLSL), 0.1)];
    for make in makers {
        let (gpu, mut scene) = (Gpu::new(), crowd(&slider(), 9));
        let mut renderer = gpu.watched_renderer(on(paths()[0]), |_, _| None);
        for _ in 0..2 {
            for instance in scene.instances_mut() {
                instance.set_effect(&make(), Vec4::ONE)?;
            }
            gpu.draw(&mut renderer, &mut scene, &front());
            assert_eq!(renderer.stats().draw_calls, 1);
        }
        assert_eq!(CALLS.take().iter().filter(|&&name| name == "glLinkProgram").count(), 1);
    }
    Ok(())
}

#[test]
fn memory_comes_back_after_a_spike() -> Result<()> {
    let (gpu, model) = (Gpu::new(), slider());
    let mut scene = crowd(&model, 4);
    let mut renderer = gpu.renderer(Config::default());
    renderer.draw(&mut scene, &front())?;

    let (ids, during) = with_growth(|| {
        let ids =
            Vec::from_iter((0..20_000).map(|_| scene.spawn(&model, Mat4::from_scale(Vec3::splat(0.01)))));
        renderer.draw(&mut scene, &front()).unwrap();
        ids
    });
    let ((), change) = with_growth(|| {
        for id in ids {
            scene.despawn(id).unwrap();
        }
        for _ in 0..750 {
            renderer.draw(&mut scene, &front()).unwrap();
        }
    });
    assert!(during + change < during / 10, "{} of {during} bytes stay", during + change);
    Ok(())
}

#[test]
fn derived_models_share_what_they_did_not_change() -> Result<()> {
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    let mut drawn = |model: Model| {
        renderer.draw(&mut scene_at(&model, 0.5).0, &front()).unwrap();
        model
    };
    drawn(Soup::SMALL.build(1));
    let (model, whole) = with_growth(|| drawn(Soup { joints: 200, triangles: 300, ..Soup::SMALL }.build(1)));
    let (_painted, painted) =
        with_growth(|| drawn(model.with_material(0, model.material(0).unwrap().clone()).unwrap()));
    assert!(painted < whole / 10, "{painted} of {whole} bytes");

    let mut all = model.clone();
    let mut allocations = Vec::new();
    for _ in 0..30 {
        let before = ALLOCATIONS.get();
        all = all.with_retargeted_clips(&model)?;
        allocations.push(ALLOCATIONS.get() - before);
    }
    assert!(allocations[29] < 2 * allocations[0], "{allocations:?}");
    Ok(())
}

#[test]
fn a_very_long_chain_of_attachments_is_built_drawn_and_taken_apart() -> Result<()> {
    let (gpu, model) = (Gpu::new(), still([(unlit(WHITE), quad(Vec3::ZERO, 0.5))]));
    let (mut scene, link) = (Scene::new(), animated_square(|_, _| {}));
    let mut ids = vec![scene.spawn(&link, at(-20_000.0, 0.0, 0.0))];
    for step in 0..20_000 {
        let next = scene.spawn(if step == 19_999 { &model } else { &link }, at(1.0, 0.0, 0.0));
        scene.attach(next, ids[step], 0)?;
        ids.push(next);
    }
    let picture = gpu.picture(Config::default(), &mut scene);
    assert_eq!([picture.at(0.0, 0.0), picture.at(1.0, 0.0)], [WHITE, BLACK]);
    for id in ids {
        scene.despawn(id)?;
    }
    Ok(())
}

fn extreme(rng: &mut Rng) -> f32 {
    const VALUES: [f32; 12] =
        [0.0, 1.0, 0.5, 3.0, 1e-20, 1e-44, 1e10, 1e20, f32::MAX, f32::INFINITY, f32::NAN, 0.25];
    rng.choice(VALUES).unwrap() * if rng.u8(..4) == 0 { -1.0 } else { 1.0 }
}

fn extreme_vector(rng: &mut Rng) -> Vec3 {
    if rng.bool() { Vec3::splat(extreme(rng)) } else { vec3(extreme(rng), extreme(rng), extreme(rng)) }
}

fn extreme_transform(rng: &mut Rng) -> Transform {
    let mut transform = random_transform(rng, 1.0);
    match rng.u8(..3) {
        0 => transform.translation = extreme_vector(rng),
        1 => transform.rotation = Quat::from_vec4(extreme_vector(rng).extend(extreme(rng))),
        _ => transform.scale = extreme_vector(rng),
    }
    transform
}

fn extreme_matrix(rng: &mut Rng) -> Mat4 {
    Mat4::from_translation(extreme_vector(rng)) * Mat4::from_diagonal(extreme_vector(rng).extend(1.0))
}

/// Handles may be out of range, and any call may fail.
fn make_extreme_call(instance: &mut Instance, rng: &mut Rng) -> Result<()> {
    let joint_count = instance.model().joints().len();
    let (joint, clip) = (rng.usize(..=joint_count), rng.usize(..=CLIP_COUNT));
    let (value, vector) = (extreme(rng), extreme_vector(rng));
    let weighted = [(clip, value), (rng.usize(..CLIP_COUNT), extreme(rng))];
    match rng.u8(..32) {
        0 => _ = instance.seek(value),
        1 => _ = instance.set_speed(value),
        2 => _ = instance.cross_fade(clip, value)?,
        3 => _ = instance.fade_out(value),
        4 => _ = instance.blend(&weighted)?,
        5 => {
            _ = instance
                .animation_layer(rng.u8(..))
                .set_additive(rng.bool())
                .set_weight(value)
                .blend(&weighted)?;
        }
        6 => {
            _ = instance
                .animation_layer(0)
                .set_speed(value)
                .seek(extreme(rng))
                .set_branch_mask(joint, value)?;
        }
        7 => _ = instance.set_joint(joint, extreme_transform(rng))?,
        8 => _ = instance.set_joint_offset(joint, extreme_transform(rng))?,
        9 => _ = instance.set_morph_weight(clip, value)?,
        10 => _ = instance.set_aim(joint, vector, extreme_vector(rng), value)?,
        11 => {
            _ = instance.set_two_bone_ik(
                [0, 1, 2],
                TwoBoneIk::default(),
                vector,
                extreme_vector(rng),
                value,
            )?;
        }
        12 => _ = instance.set_transform(extreme_matrix(rng)),
        13 => _ = instance.set_local_pose(&vec![extreme_transform(rng); joint_count])?,
        14 => _ = instance.set_model_pose(&vec![extreme_matrix(rng); joint_count])?,
        15 => _ = instance.set_effect(&Effect::wind(value), vector.extend(extreme(rng)))?,
        16 => {
            _ = instance
                .set_effect(&Effect::soft(1.0).with_spring(value), vector.extend(1.0))?
                .set_effect_anchor(joint)?;
        }
        17 => _ = instance.set_event_reporting(true).set_tint(vector.extend(value)),
        18 => _ = (instance.bounds(), instance.root_motion(), instance.joint_transform(joint)?),
        19 => _ = instance.deformed_with(Normals::Accurate)?,
        20 => _ = instance.freeze(BuildOptions::default())?,
        21 => _ = instance.model().with_moved_vertices(0, &[(rng.u32(..5), vector)])?,
        22 => instance.model().sample_clip(clip, value, &mut instance.model().rest_pose().clone())?,
        23 => _ = instance.play_once(clip, OneShot::new(value, extreme(rng), extreme(rng)))?,
        24 => _ = instance.stop_one_shot(value).set_time_scale(extreme(rng)),
        25 => _ = instance.set_chain_ik(0, 2, vector, value)?,
        26 => {
            let mut look = LookAt::new(extreme_vector(rng), Vec3::Y);
            (look.max_yaw, look.max_pitch, look.chain_length) = (extreme(rng), extreme(rng), rng.u32(..4));
            instance.set_look_at(joint, look, vector, value)?;
        }
        27 => _ = instance.blend_model_pose(&vec![extreme_matrix(rng); joint_count], &[], value)?,
        28 => {
            let places = [0, 1, 2, 3].map(|clip| (clip, vec2(extreme(rng), extreme(rng))));
            instance.blend_at(&BlendSpace::plane(instance.model(), &places)?, vector.truncate())?;
        }
        29 => {
            let mut part = instance.model().clip_builder(clip)?;
            part.trim(value..extreme(rng))?;
            instance.set_model(&instance.model().with_clip("part", part)?)?;
        }
        _ => _ = instance.set_skin_once(rng.bool()).pose(),
    }
    Ok(())
}

#[test]
fn extreme_values_harm_only_the_instance_that_gets_them() -> Result<()> {
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let model = tripods(seed).with_events(0, &[(0.0, "step")])?;
        let (mut scene, bystander) = scene_of(&slider());
        let ids = [(); 3].map(|()| scene.spawn(&model, Mat4::IDENTITY));
        for id in ids {
            scene.instance_mut(id)?.set_layer_mask(2);
        }
        scene.attach(ids[2], ids[0], 2)?;
        scene.set_motion_history(rng.bool());

        for _ in 0..40 {
            let instance = scene.instance_mut(ids[rng.usize(..3)])?;
            match rng.u8(..12) {
                0 => scene.advance(extreme(rng)),
                1 => _ = scene.pick(extreme_vector(rng), extreme_vector(rng), u32::MAX),
                2 => {
                    let mut view = if rng.bool() {
                        front()
                    } else {
                        View::new(extreme_matrix(rng), extreme_matrix(rng))
                    };
                    view.lod = Some(Lod::new(&view, rng.u32(..99), extreme(rng)));
                    _ = renderer.draw(&mut scene, &view);
                }
                3..=5 => change_recipe(instance, rng)?,
                _ => _ = make_extreme_call(instance, rng),
            }
        }

        scene.instance_mut(bystander)?.play(0)?;
        scene.advance(2.0);
        let mut view = front();
        view.layer_mask = 1;
        assert_eq!(gpu.draw(&mut renderer, &mut scene, &view).at(2.0, 0.0), WHITE, "seed {seed}");
    }
    Ok(())
}

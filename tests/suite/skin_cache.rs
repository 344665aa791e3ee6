//! Skinning once, and accurate normals.

use crate::support::*;
use glow::HasContext;

#[test]
fn cached_drawing_gives_the_same_picture_from_one_dispatch() {
    let gpu = Gpu::new();
    let scene = || {
        let mut scene = crowd(&Soup { morphs: 3, influences: 6, ..Soup::SMALL }.build(23), 4);
        scene.spawn(&Soup::SMALL.build(24), Mat4::IDENTITY);
        scene.spawn(&morphing_slider(), at(0.0, 3.0, 0.0));
        scene
    };
    let expected = gpu.picture(Config::default(), &mut scene());
    for (method, bones) in methods()
        .into_iter()
        .flat_map(|method| [paths()[0], BoneStorage::Uniform].map(|bones| (method, bones)))
    {
        let mut renderer = gpu.renderer(config(|c| {
            (c.skin_once, c.skin_method, c.bones, c.depth_prepass) = (true, Some(method), Some(bones), true);
        }));
        gpu.draw(&mut renderer, &mut scene(), &front()).assert_like(&expected);
        assert_eq!(
            (renderer.stats().skinned, renderer.stats().dispatches),
            (6, usize::from(method == SkinMethod::Compute))
        );
    }
    let mut minimal = gpu.minimal_renderer(config(|c| c.skin_once = true)).unwrap();
    gpu.draw(&mut minimal, &mut scene(), &front()).assert_like(&expected);
    assert_fails(
        gpu.minimal_renderer(skinning_once(SkinMethod::Compute)),
        ErrorKind::Unsupported,
        &["OpenGL 4.3"],
    );
}

#[test]
fn only_a_change_of_shape_skins_again() {
    let gpu = Gpu::new();
    for method in methods() {
        let (mut renderer, (mut scene, id)) =
            (gpu.renderer(config(|c| c.skin_method = Some(method))), scene_at(&morphing_slider(), 1.0));
        let mut after = |change: &dyn Fn(&mut Instance), x: f32| {
            change(scene.instance_mut(id).unwrap());
            assert_eq!(gpu.draw(&mut renderer, &mut scene, &front()).at(x, 0.0), WHITE);
            renderer.stats().skinned
        };
        assert_eq!(
            [after(&|_| {}, 1.0), after(&|one| _ = one.set_skin_once(true), 1.0), after(&|_| {}, 1.0)],
            [0, 1, 0]
        );
        assert_eq!(after(&|one| _ = one.set_transform(at(-3.0, 0.0, 0.0)), -2.0), 0);
        assert_eq!(
            [after(&|one| _ = one.seek(2.0), -1.0), after(&|one| _ = one.set_morph_weight(0, 5.0), 2.0)],
            [1, 1]
        );
        assert_eq!(after(&|one| _ = one.set_morph_weight(0, 5.0), 2.0), 0);
        let soft = Effect::soft(1.0);
        assert_eq!([0, 1].map(|_| after(&|one| _ = one.set_effect(&soft, Vec4::ONE), 2.0)), [1, 0]);
    }
}

#[test]
fn instances_beyond_the_budget_are_drawn_directly_until_there_is_room() {
    let (gpu, model) = (Gpu::new(), Soup::SMALL.build(25));
    let expected = gpu.picture(Config::default(), &mut crowd(&model, 9));
    for method in methods() {
        let mut tight = skinning_once(method);
        tight.skin_cache_bytes = 3 * 120 * 52;
        let (mut renderer, mut scenes) = (gpu.renderer(tight), [crowd(&model, 9), crowd(&model, 9)]);
        let skinned = [0, 0, 1, 1].map(|which| {
            gpu.draw(&mut renderer, &mut scenes[which], &front()).assert_like(&expected);
            renderer.stats().skinned
        });
        assert_eq!(skinned, [3, 0, 0, 3]);
        let ids = Vec::from_iter(scenes[0].instances().map(Instance::id));
        assert_fails(renderer.frame().skin(&mut scenes[0], &ids), ErrorKind::Limit, &["skin_cache_bytes"]);
    }
}

#[test]
fn the_host_reads_an_off_screen_instance_from_the_buffer() -> Result<()> {
    let gpu = Gpu::new();
    for config in every_path() {
        let (mut scene, first) = scene_at(&slider(), 1.0);
        let (id, mut renderer) =
            (scene.spawn(&Soup::SMALL.build(26), at(900.0, 0.0, 0.0)), gpu.renderer(config));
        scene.instance_mut(id)?.play(0)?.seek(0.7);
        let mut frame = renderer.frame();
        assert_eq!(frame.cached_vertices(&scene, id), None);
        frame.skin(&mut scene, &[id, first, id])?;
        let place = frame.cached_vertices(&scene, id).unwrap();
        let mut floats = vec![0f32; place.count * place.stride / 4];
        unsafe {
            gpu.gl.bind_buffer(
                glow::ARRAY_BUFFER,
                std::num::NonZeroU32::new(place.buffer).map(glow::NativeBuffer),
            );
            gpu.read_bound_buffer(
                glow::ARRAY_BUFFER,
                place.offset as i32,
                bytemuck::cast_slice_mut(&mut floats),
            );
        }
        let (mut found, vertices) = (Deformed::default(), || floats.chunks(place.stride / 4));
        found.positions.extend(vertices().map(|vertex| Vec3::from_slice(&vertex[place.position / 4..])));
        found.normals.extend(vertices().map(|vertex| Vec3::from_slice(&vertex[place.normal / 4..])));
        found.tangents.extend(vertices().map(|vertex| Vec4::from_slice(&vertex[place.tangent / 4..])));
        assert_same_vertices(&[found], scene.instance_mut(id)?.deformed()?);
    }
    Ok(())
}

/// Two squares that meet at a UV seam along x = 0, with a sliver. The second joint's weight rises from
/// 0 at x = -1 to 1 at x = 1, and its clip lifts it by 2.
fn ramp() -> Model {
    let mut builder = ModelBuilder::new();
    let joints = [0; 2].map(|_| builder.add_joint("", None, Transform::IDENTITY).unwrap());
    let (mut mesh, right, mut clip) =
        (quad(Vec3::NEG_X * 0.5, 0.5), quad(Vec3::X * 0.5, 0.5), ClipBuilder::new());
    mesh.positions.extend(right.positions);
    mesh.uvs[0].extend(&right.uvs[0]);
    mesh.indices.extend([4, 5, 6, 4, 6, 7, 0, 1, 5, 2, 2, 2]);
    (mesh.normals, mesh.tangents) = (vec![Vec3::Z; 8], vec![vec4(1.0, 0.0, 0.0, 1.0); 8]);
    mesh.influences = mesh.positions.iter().map(|at| [(0, 1.0 - at.x), (1, 1.0 + at.x)]).collect();
    let skin = builder.add_skin(&joints).unwrap();
    add(&mut builder, "", Binding::Skin(skin), unlit(WHITE), mesh);
    clip.add_translation(joints[1], Interpolation::Linear, &[0.0, 1.0], &[Vec3::ZERO, Vec3::Z * 2.0]);
    builder.add_clip("", clip).unwrap();
    builder.build()
}

#[test]
fn accurate_normals_follow_a_joint_translated_under_a_weight_ramp() -> Result<()> {
    let gpu = Gpu::new();
    for mut config in every_path() {
        for (normals, time, slope) in
            [(Normals::Accurate, 1.0, 1.0), (Normals::Accurate, 0.0, 0.0), (Normals::Standard, 1.0, 0.0)]
        {
            config.normals = normals;
            let (mut scene, id) = scene_at(&ramp(), time);
            let result = &gpu.renderer(config.clone()).read_back(&mut scene, id)?[0];
            assert_eq!(result.normals.len(), 8);
            for &normal in &result.normals {
                assert_near(normal, vec3(-slope, 0.0, 1.0).normalize(), 4e-3);
            }
            for tangent in &result.tangents {
                assert_near(tangent.truncate(), vec3(1.0, 0.0, slope).normalize(), 4e-3);
            }
        }
    }
    Ok(())
}

#[test]
fn accurate_normals_agree_when_palettes_are_split() -> Result<()> {
    let (gpu, model) = (Gpu::new(), Soup { joints: 300, triangles: 100, ..Soup::SMALL }.build(27));
    let (mut scene, id) = scene_at(&model, 0.4);
    let found = gpu
        .minimal_renderer(config(|c| (c.bones, c.normals) = (Some(BoneStorage::Uniform), Normals::Accurate)))?
        .read_back(&mut scene, id)?;
    let expected = gpu
        .renderer(config(|c| (c.bones, c.normals) = (Some(BoneStorage::Texture), Normals::Accurate)))
        .read_back(&mut scene, id)?;
    assert_same_vertices(&found, &expected);
    Ok(())
}

#[test]
fn a_cached_crowd_takes_as_many_calls_as_one_instance() -> Result<()> {
    let gpu = Gpu::desktop();
    // The second has two batches, so its captures are not in the order of the cache.
    let mut builder = ModelBuilder::new();
    let joint = builder.add_joint("", None, Transform::IDENTITY)?;
    for (x, color) in [(-0.5, RED), (0.5, GREEN)] {
        let mut material = unlit(color);
        material.double_sided = color == RED;
        add(&mut builder, "", Binding::Joint(joint), material, quad(Vec3::X * x, 0.5));
    }
    let mut clip = ClipBuilder::new();
    clip.add_translation(joint, Interpolation::Linear, &[0.0, 1.0], &[Vec3::ZERO, Vec3::Y]);
    builder.add_clip("", clip)?;

    for (model, batch_count) in [(Soup::SMALL.build(25), 1), (builder.build(), 2)] {
        assert_eq!(model.batches().len(), batch_count);
        for (method, calls_per_batch) in methods().into_iter().zip([2, 1]) {
            let mut renderer = gpu.renderer(skinning_once(method));
            let mut scene = crowd(&model, 36);
            let ids = Vec::from_iter(scene.instances().map(Instance::id));
            // Paused instances leave gaps among those that are skinned again.
            for &id in ids.iter().step_by(3) {
                scene.instance_mut(id)?.set_speed(0.0);
            }
            for skinned in [36, 24] {
                scene.advance(0.3);
                let expected = gpu.picture(Config::default(), &mut scene);
                gpu.draw(&mut renderer, &mut scene, &front()).assert_like(&expected);
                assert_eq!(renderer.stats().skinned, skinned);
                assert!(
                    renderer.stats().draw_calls <= calls_per_batch * batch_count,
                    "{:?}",
                    renderer.stats()
                );
            }

            let mut frame = renderer.frame();
            frame.skin(&mut scene, &ids)?;
            for &id in &ids {
                let cached = cached_positions(&gpu, &frame, &scene, id);
                for (found, exact) in cached.into_iter().zip(reference_positions(scene.instance_mut(id)?)) {
                    assert_near(found, exact, 1e-3);
                }
            }
        }
    }
    Ok(())
}

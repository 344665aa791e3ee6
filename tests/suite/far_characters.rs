//! Far characters, which are drawn as proxies.
//!
//! Most tests draw one person 50 pixels tall, under the budget that it would have at some smaller size.

use crate::support::characters::*;
use crate::support::*;
use fastrand::Rng;

const SCALE: f32 = 3.5;
const HEIGHT_PIXELS: f32 = 1.8 * SCALE * 8.0;

/// From a simplified mesh, through shells and blobs, to a single blob.
const SIZES: [f32; 8] = [60.0, 30.0, 16.0, 11.0, 8.0, 5.5, 4.0, 2.0];

/// Half a pixel, if the person were `pixels` tall.
fn budget(pixels: f32) -> f32 {
    0.5 * HEIGHT_PIXELS / pixels
}

fn within(pixels: f32) -> View {
    let mut view = front();
    view.lod = Some(Lod::new(&view, SIZE as u32, pixels));
    view
}

fn as_if(pixels: f32) -> View {
    within(budget(pixels))
}

fn large(model: &Model, yaw: f32) -> (Scene, InstanceId) {
    let mut scene = Scene::new();
    let place = Mat4::from_scale_rotation_translation(
        Vec3::splat(SCALE),
        Quat::from_rotation_y(yaw),
        Vec3::NEG_Y * 3.2,
    );
    let id = scene.spawn(model, place);
    (scene, id)
}

/// The sum of a measure over one turn.
fn from_all_sides<T: std::iter::Sum>(
    scene: &mut Scene,
    id: InstanceId,
    mut measure: impl FnMut(&mut Scene) -> T,
) -> T {
    let turned = |_| {
        let instance = scene.instance_mut(id).unwrap();
        instance.set_transform(instance.transform() * Mat4::from_rotation_y(PI / 4.0));
        measure(scene)
    };
    (0..8).map(turned).sum()
}

fn flat(color: [u8; 3]) -> impl Fn(&str, &mut Material) {
    move |_, material| *material = unlit(color)
}

fn plain_person(seed: u64) -> Model {
    person(seed, |_, _| {})
}

/// The sum of the colours, with the covered pixels in `w`.
fn totals(picture: &Picture) -> Vec4 {
    let sum: Vec3 =
        picture.0.chunks(4).map(|pixel| vec3(pixel[0].into(), pixel[1].into(), pixel[2].into())).sum();
    (sum / 255.0).extend(picture.covered() as f32)
}

fn mean_color(totals: Vec4) -> Vec3 {
    totals.truncate() / totals.w
}

fn covered_pixels(picture: &Picture) -> Vec<Vec2> {
    let pixels = picture.0.chunks(4).enumerate().filter(|(_, pixel)| pixel[..3] != BLACK);
    pixels.map(|(index, _)| vec2((index % SIZE) as f32, (index / SIZE) as f32)).collect()
}

/// The share of either silhouette that lies farther than `pixels` from the other.
fn stray_share(first: &Picture, second: &Picture, pixels: f32) -> f32 {
    let [first, second] = [first, second].map(covered_pixels);
    let strays = |own: &[Vec2], other: &[Vec2]| {
        own.iter().filter(|at| other.iter().all(|near| near.distance(**at) > pixels.max(1.0))).count() as f32
            / own.len() as f32
    };
    strays(&first, &second).max(strays(&second, &first))
}

fn play_something(instance: &mut Instance, rng: &mut Rng) -> Result<()> {
    instance.play(rng.usize(..2))?.seek(rng.f32());
    match rng.u8(..5) {
        0 => _ = instance.blend(&[("walk", rng.f32() + 0.1), ("run", rng.f32() + 0.1)])?,
        1 => _ = instance.cross_fade("run", 1.0)?,
        2 => _ = instance.animation_layer(0).set_branch_mask("chest", 1.0)?.play("run")?.seek(rng.f32()),
        3 => _ = instance.set_aim("left arm", Vec3::NEG_Y, random_vector(rng) * 20.0, 1.0)?,
        _ => {}
    }
    Ok(())
}

#[test]
fn every_kind_of_proxy_keeps_the_silhouette_and_the_colour_in_any_pose() -> Result<()> {
    let gpu = Gpu::new();
    for (seed, config) in (0..4).zip(every_path().into_iter().cycle().skip(1)) {
        let (model, rng, mut renderer) =
            (plain_person(seed), &mut Rng::with_seed(seed), gpu.renderer(config));
        let mut exact = Vec4::ZERO;
        let mut far = [(Vec4::ZERO, 0.0, 0); SIZES.len()];
        for pose in 0..12 {
            let (mut scene, id) = large(&model, pose as f32 * PI / 6.0);
            play_something(scene.instance_mut(id)?, rng)?;
            scene.advance(0.4);
            let expected = gpu.draw(&mut renderer, &mut scene, &front());
            exact += totals(&expected);
            for (pixels, (sum, strays, triangles)) in SIZES.into_iter().zip(&mut far) {
                let found = gpu.draw(&mut renderer, &mut scene, &as_if(pixels));
                *sum += totals(&found);
                *strays += stray_share(&found, &expected, budget(pixels)) / 12.0;
                *triangles = renderer.stats().triangles;
                assert!(pixels > 16.0 || renderer.stats().draw_calls == 1);
            }
        }

        for (pixels, (sum, strays, triangles)) in SIZES.into_iter().zip(far) {
            let (coverage, color) =
                (sum.w / exact.w, (mean_color(sum) - mean_color(exact)).abs().max_element());
            let outcome = format!(
                "seed {seed}, {pixels} pixels: {strays} stray, {coverage} covered, {color} off, {triangles} triangles"
            );
            assert!(strays < 0.04 && (coverage - 1.0).abs() < 0.15 && color < 0.04, "{outcome}");
            assert!(pixels > 16.0 || triangles as f32 <= 20.0 * pixels, "{outcome}");
        }
    }
    Ok(())
}

/// 144 people, each `pixels` tall, at random places.
fn specks(model: &Model, pixels: f32) -> Result<Scene> {
    let (mut scene, rng) = (Scene::new(), &mut Rng::with_seed(1));
    for cell in 0..144 {
        let place = vec3((cell % 12) as f32 + 0.4 * rng.f32(), (cell / 12) as f32 + 0.3 * rng.f32(), 0.0)
            * 0.62
            - 3.7;
        let turn = Quat::from_rotation_y(rng.f32() * 2.0 * PI);
        let id = scene
            .spawn(model, Mat4::from_scale_rotation_translation(Vec3::splat(pixels / 14.4), turn, place));
        scene.instance_mut(id)?.play("walk")?.seek(rng.f32());
    }
    Ok(scene)
}

#[test]
fn a_far_crowd_flickers_no_more_than_an_exact_one() -> Result<()> {
    let (gpu, model) = (Gpu::new(), plain_person(5));
    let mut renderer = gpu.unrestricted_renderer(Config::default());
    for pixels in [1.0, 2.0, 4.0] {
        let [exact, far] = [front(), within(0.5)].map(|view| {
            let mut scene = specks(&model, pixels).unwrap();
            let pictures = Vec::from_iter((0..24).map(|frame| {
                scene.advance(1.0 / 60.0);
                let mut panned = view;
                panned.view = at(frame as f32 * 0.004, frame as f32 * 0.003, -10.0);
                gpu.draw(&mut renderer, &mut scene, &panned)
            }));
            let change = |[before, after]: &[Picture; 2]| {
                before.0.iter().zip(&after.0).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>()
            };
            vec2(
                pictures.array_windows().map(change).sum(),
                pictures.iter().map(Picture::covered).sum::<usize>() as f32,
            )
        });
        let ratios = far / exact;
        assert!(ratios.x <= 1.0 && (ratios.y - 1.0).abs() < 0.2, "{pixels} pixels: {ratios}");
    }
    Ok(())
}

#[test]
fn team_colours_tints_and_flashes_show_at_every_distance_on_every_path() -> Result<()> {
    let (gpu, model) = (Gpu::new(), plain_person(1));
    for config in every_path() {
        let mut renderer = gpu.renderer(config);
        let (mut scene, id) = large(&model, 0.5);
        let mut seen = |scene: &mut Scene, view: &View| {
            mean_color(from_all_sides(scene, id, |scene| totals(&gpu.draw(&mut renderer, scene, view))))
        };
        let before = seen(&mut scene, &front());
        let instance = scene.instance_mut(id)?.set_tint(vec4(1.0, 0.6, 1.0, 1.0)).set_flash(Vec3::Z * 0.05);
        for material in ["chest", "left thigh", "hips"] {
            instance.set_material_color(material, vec4(1.0, 0.0, 0.0, 1.0))?;
        }
        let expected = seen(&mut scene, &front());
        assert!(expected.distance(before) > 0.1);
        for pixels in SIZES {
            assert_near(seen(&mut scene, &as_if(pixels)), expected, if pixels > 4.0 { 0.05 } else { 0.06 });
        }
    }
    Ok(())
}

#[test]
fn what_is_hidden_is_gone_and_uncovers_what_lay_beneath() -> Result<()> {
    let mut coat = ModelBuilder::new();
    let chest = coat.add_joint("chest", None, Transform::from_translation(Vec3::Y * 1.15))?;
    add(
        &mut coat,
        "cloth",
        Binding::Joint(chest),
        unlit(RED),
        ellipsoid(Vec3::ZERO, vec3(0.4, 0.5, 0.35), &mut Rng::with_seed(0)),
    );
    let (gpu, model) = (Gpu::new(), person(2, flat(GREEN)).with_garment("coat", &coat.build())?);

    for bones in paths() {
        let mut renderer = gpu.renderer(on(bones));
        for pixels in [16.0, 8.0, 4.0] {
            let (mut scene, id) = large(&model, 0.3);
            let dressed = mean_color(totals(&gpu.draw(&mut renderer, &mut scene, &as_if(pixels))));
            assert!(dressed.x > 0.5, "{pixels} pixels: {dressed}");

            scene.instance_mut(id)?.set_part_visible("coat", false)?;
            let [exact, bare] =
                [front(), as_if(pixels)].map(|view| gpu.draw(&mut renderer, &mut scene, &view));
            assert_eq!(bare.count(GREEN), bare.covered());
            assert!(
                stray_share(&bare, &exact, budget(pixels)) < 0.04
                    && bare.covered() * 10 > exact.covered() * 7
            );
            renderer.draw(&mut scene, &as_if(pixels))?;
            assert!(renderer.stats().triangles < 600, "{:?}", renderer.stats());
        }
    }
    Ok(())
}

#[test]
fn blended_materials_and_outlines_fold_into_one_draw() -> Result<()> {
    let model = person(3, |name, material| {
        let toon = material.toon.insert(Toon::default());
        (toon.outline, toon.outline_color, toon.shade_color) =
            (Outline::InModel(0.015), Vec3::splat(0.02), Vec3::splat(0.3));
        if name == "head" || name.ends_with("arm") {
            (material.alpha_mode, material.blends_with_depth) = (AlphaMode::Blend, true);
        }
    });
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    let [exact, far] = [front(), within(0.5)]
        .map(|view| totals(&gpu.draw(&mut renderer, &mut specks(&model, 4.5).unwrap(), &view)));
    assert_eq!(renderer.stats().draw_calls, 1);
    assert!((far.w / exact.w - 1.0).abs() < 0.15, "{far} against {exact}");
    assert_near(mean_color(far), mean_color(exact), 0.05);
    Ok(())
}

#[test]
fn a_ghost_stays_as_faint_as_it_was() {
    let ghost = person(3, |_, material| {
        *material =
            changed(unlit(WHITE), |faint| (faint.alpha_mode, faint.base_color.w) = (AlphaMode::Blend, 0.3));
    });
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    let exact = totals(&gpu.draw(&mut renderer, &mut large(&ghost, 0.3).0, &front())).x;
    for pixels in [16.0, 4.0] {
        let far = totals(&gpu.draw(&mut renderer, &mut large(&ghost, 0.3).0, &as_if(pixels))).x;
        assert!(
            (far / exact - 1.0).abs() < 0.25 && renderer.stats().draw_calls == 1,
            "{pixels} pixels: {far} against {exact}"
        );
    }
}

#[test]
fn a_far_character_casts_a_shadow_of_its_size() -> Result<()> {
    let (gpu, (mut scene, id)) = (Gpu::new(), large(&person(1, flat(RED)), 0.0));
    scene.spawn(&still([(Material::default(), quad(Vec3::NEG_Z * 3.0, 4.0))]), Mat4::IDENTITY);
    (scene.lighting.sky, scene.lighting.ground) = (Vec3::ZERO, Vec3::ZERO);
    scene.lighting.sun_direction = vec3(0.7, 0.0, 1.0);
    scene.lighting.shadows = Some(small_shadows(1));
    let mut renderer = gpu.renderer(Config::default());
    let mut shadowed = |view: &View| {
        let dark = |picture: Picture| picture.0.chunks(4).filter(|pixel| pixel[0] < 100).count() as f32;
        from_all_sides(&mut scene, id, |scene| dark(gpu.draw(&mut renderer, scene, view)))
    };
    let exact = shadowed(&front());
    assert!(exact > 1600.0);
    for pixels in [16.0, 8.0] {
        let far = shadowed(&as_if(pixels));
        assert!((far / exact - 1.0).abs() < 0.3, "{pixels} pixels: {far} against {exact}");
    }
    Ok(())
}

#[test]
fn a_hosts_shader_gets_the_colour_and_the_instance_but_no_uvs() -> Result<()> {
    let (gpu, (mut scene, id)) = (Gpu::new(), large(&person(1, flat(GREEN)), 0.0));
    scene.instance_mut(id)?.set_user_data(Vec4::splat(id.number() as f32));
    let mut renderer = gpu.renderer(Config::default());
    let color = "vec4(sign(rigl_uv(0).x + length(rigl_attribute(1))), rigl_base_color().g, float(rigl_instance_id()) == rigl_user_data().x, 1)";
    let pass = pass_of(&mut renderer, &shader("#include \"rigl/identity.glsl\"", color));

    let mut meshes_only = as_if(8.0);
    meshes_only.lod = meshes_only.lod.map(Lod::without_proxies);
    for (view, expected) in [(as_if(8.0), [0, 255, 255]), (meshes_only, WHITE)] {
        let picture = gpu.capture(|| renderer.frame().draw(&mut scene, &view, &pass).unwrap());
        assert!(picture.count(expected) == picture.covered() && picture.covered() > 300);
    }
    assert_eq!(scene.pick(vec3(0.0, 1.0, 5.0), Vec3::NEG_Z, u32::MAX)?.map(|hit| hit.instance), Some(id));
    Ok(())
}

#[test]
fn motion_vectors_follow_the_body_and_what_it_carries() -> Result<()> {
    let (gpu, model) = (Gpu::new(), plain_person(1));
    let mut step = ClipBuilder::new();
    step.add_translation(
        model.joints().find("hips")?,
        Interpolation::Linear,
        &[0.0, 2.0],
        &[Vec3::Y * 0.95, vec3(2.0 / SCALE, 0.95, 0.0)],
    );
    let model = model.with_clip("step", step)?;
    for bones in paths() {
        let mut renderer = gpu.renderer(on(bones));
        let (pass, (mut scene, id)) = (motion_pass(&mut renderer), large(&model, 0.0));
        let held = scene.spawn(&plain_person(2), Mat4::from_scale(Vec3::splat(0.3)));
        scene.attach(held, id, "left hand")?;
        scene.set_motion_history(true);
        scene.instance_mut(id)?.play("step")?;
        for expected in [100, 105] {
            let picture = gpu.capture(|| renderer.frame().draw(&mut scene, &as_if(8.0), &pass).unwrap());
            assert!(
                picture.count([expected, 100, 0]) == picture.covered() && renderer.stats().triangles < 200
            );
            scene.advance(0.5);
        }
    }
    Ok(())
}

#[test]
fn a_prop_stays_on_a_joint_that_its_far_carrier_leaves_out() -> Result<()> {
    let (gpu, rng) = (Gpu::new(), &mut Rng::with_seed(3));
    let spear = still_with(
        BuildOptions::default(),
        [(unlit(RED), ellipsoid(Vec3::Z * 0.4, vec3(0.06, 0.06, 0.5), rng))],
    );
    let mut renderer = gpu.renderer(Config::default());
    let mut strays = 0.0;
    for _ in 0..20 {
        let (mut scene, id) = large(&person(1, flat(GREEN)), FRAC_PI_2);
        play_something(scene.instance_mut(id)?.set_layer_mask(0), rng)?;
        let held = scene.spawn(&spear, Mat4::IDENTITY);
        scene.attach(held, id, "right hand")?;
        scene.advance(0.3);
        let [exact, far] = [front(), as_if(8.0)].map(|view| gpu.draw(&mut renderer, &mut scene, &view));
        assert!(far.covered() > 30 && renderer.stats().posed == 0, "{:?}", renderer.stats());
        strays += stray_share(&far, &exact, budget(8.0)) / 20.0;
    }
    assert!(strays < 0.04, "{strays}");
    Ok(())
}

#[test]
fn a_shape_or_a_joint_that_a_proxy_would_miss_keeps_its_instance_on_a_mesh() -> Result<()> {
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    assert_eq!(
        gpu.draw(&mut renderer, &mut scene_at(&morphing_slider(), 2.0).0, &within(1.0)).at(2.0, 0.0),
        WHITE
    );

    let (mut scene, id) = large(&person(1, flat(GREEN)), 0.0);
    let big_head = Transform::new(Vec3::ZERO, Quat::IDENTITY, Vec3::splat(5.0));
    scene.instance_mut(id)?.set_joint_offset("head", big_head)?;
    let [exact, far] = [front(), as_if(4.0)].map(|view| gpu.draw(&mut renderer, &mut scene, &view));
    assert!(stray_share(&far, &exact, budget(4.0)) < 0.04);
    Ok(())
}

/// A white ball, and in its middle a red one on a joint of its own.
fn nested_balls(outer: Material, inner_scale: f32) -> Result<Model> {
    let (mut builder, rng) = (ModelBuilder::new(), &mut Rng::with_seed(0));
    let body = builder.add_joint("body", None, Transform::IDENTITY)?;
    let rest = Transform::new(Vec3::ZERO, Quat::IDENTITY, Vec3::splat(inner_scale));
    let inner = builder.add_joint("inner", Some(body), rest)?;
    add(&mut builder, "outer", Binding::Joint(body), outer, ellipsoid(Vec3::ZERO, Vec3::splat(1.5), rng));
    add(&mut builder, "inner", Binding::Joint(inner), unlit(RED), ellipsoid(Vec3::ZERO, Vec3::ONE, rng));
    Ok(builder.build())
}

#[test]
fn a_part_that_comes_out_grows_or_is_mirrored_looks_as_it_should() -> Result<()> {
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    for (at_rest, joint, place, scale) in [
        (1.0, "inner", Vec3::X * 2.6, Vec3::ONE),
        (0.001, "inner", Vec3::X * 2.6, Vec3::ONE),
        (1.0, "body", Vec3::ZERO, vec3(-1.0, 1.0, 1.0)),
    ] {
        let (mut scene, id) = scene_of(&nested_balls(unlit(WHITE), at_rest)?);
        scene.instance_mut(id)?.set_joint(joint, Transform::new(place, Quat::IDENTITY, scale))?;
        let [exact, far] = [front(), within(0.7)].map(|view| gpu.draw(&mut renderer, &mut scene, &view));
        assert!(far.count(RED).abs_diff(exact.count(RED)) < 20, "{at_rest} {joint}");
        assert!(joint == "inner" || renderer.stats().draw_calls == 2, "{:?}", renderer.stats());
    }
    Ok(())
}

#[test]
fn what_lies_behind_glass_keeps_its_colour() -> Result<()> {
    let glass =
        changed(unlit(BLUE), |glass| (glass.alpha_mode, glass.base_color.w) = (AlphaMode::Blend, 0.3));
    let (gpu, (mut scene, _)) = (Gpu::new(), scene_of(&nested_balls(glass, 1.0)?));
    let mut renderer = gpu.renderer(Config::default());
    let [exact, far] =
        [front(), within(0.7)].map(|view| totals(&gpu.draw(&mut renderer, &mut scene, &view)).x);
    assert!((far / exact - 1.0).abs() < 0.3 && renderer.stats().draw_calls == 1, "{far} against {exact}");
    Ok(())
}

#[test]
fn a_lamp_on_a_lit_model_shines_in_the_dark() {
    let model = person(1, |name, material| {
        *material = if name == "head" { unlit(GREEN) } else { Material::default() }
    });
    let (gpu, (mut scene, _)) = (Gpu::new(), large(&model, 0.0));
    (scene.lighting.sky, scene.lighting.ground, scene.lighting.sun) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
    let far = gpu.draw(&mut gpu.renderer(Config::default()), &mut scene, &as_if(16.0));
    assert!(far.count(GREEN) > 20 && far.count(WHITE) == 0 && far.covered() > 300);
}

#[test]
fn a_far_prop_follows_a_constraint_that_only_a_derived_model_has() -> Result<()> {
    let (gpu, plain) = (Gpu::new(), plain_person(1));
    let [arm, head] = ["left arm", "head"].map(|name| plain.joints().find(name).unwrap());
    let constrained = plain.with_constraints(&[JointConstraint::new(arm, head, ConstraintKind::Rotation)])?;
    let ball = ellipsoid(Vec3::ZERO, Vec3::splat(0.15), &mut Rng::with_seed(0));
    let (ball, mut renderer) =
        (still_with(BuildOptions::default(), [(unlit(RED), ball)]), gpu.renderer(Config::default()));
    for model in [plain, constrained] {
        let (mut scene, id) = large(&model, 0.0);
        let nod = Transform::new(Vec3::ZERO, Quat::from_rotation_z(1.0), Vec3::ONE);
        scene.instance_mut(id)?.set_layer_mask(0).set_joint_offset(head, nod)?;
        let held = scene.spawn(&ball, Mat4::IDENTITY);
        scene.attach(held, id, "left hand")?;
        let [exact, far] = [front(), as_if(16.0)].map(|view| gpu.draw(&mut renderer, &mut scene, &view));
        assert!(far.covered() > 20 && stray_share(&far, &exact, budget(16.0)) < 0.1);
    }
    Ok(())
}

#[test]
fn a_crowd_on_one_clip_shares_its_palettes_even_on_a_minimal_driver() -> Result<()> {
    let (gpu, model) = (Gpu::new(), plain_person(1));
    let mut scene = crowd(&model, 30_000);
    let expected = gpu.draw(&mut gpu.unrestricted_renderer(Config::default()), &mut scene, &within(0.02));
    for bones in paths() {
        let mut renderer = gpu.minimal_renderer(on(bones))?;
        renderer.set_job_pool(Some(Box::new(RayonPool::default())));
        gpu.draw(&mut renderer, &mut scene, &within(0.02)).assert_like(&expected);
        let stats = renderer.stats();
        assert!(
            stats.posed == 0 && stats.visible == 30_000 && stats.uploaded_bytes < 30_000 * 70,
            "{stats:?}"
        );
    }
    assert!(expected.covered() > 50);
    Ok(())
}

#[test]
fn the_least_recently_drawn_table_makes_room_and_what_has_none_is_posed() -> Result<()> {
    let (gpu, models) = (Gpu::new(), [1, 2].map(plain_person));
    let posed_with = |budget: usize| {
        let mut renderer = gpu.renderer(config(|config| config.animation_table_bytes = budget));
        [0, 1].map(|model| {
            let mut scene = specks(&models[model], 4.5).unwrap();
            let pictures = [0; 4].map(|_| gpu.draw(&mut renderer, &mut scene, &within(0.5)));
            assert!(pictures[3].covered() > 300);
            renderer.stats().posed
        })
    };
    assert_eq!(posed_with(0), [144, 144]);
    let least = (1..40).map(|step| step * 2000).find(|&budget| posed_with(budget)[0] == 0).unwrap();
    assert_eq!(posed_with(least + least / 2), [0, 0]);
    Ok(())
}

#[test]
fn a_view_without_levels_of_detail_gets_the_exact_picture_in_the_same_frame() -> Result<()> {
    let (gpu, (mut scene, id)) = (Gpu::new(), large(&plain_person(1), 1.0));
    scene.instance_mut(id)?.play("run")?.seek(0.37);
    let mut renderer = gpu.renderer(Config::default());
    let views = [as_if(4.0), front(), as_if(16.0), as_if(4.0)];
    let alone = views.map(|view| gpu.draw(&mut gpu.renderer(Config::default()), &mut scene, &view));
    let mut frame = renderer.frame();
    for (view, expected) in views.iter().zip(&alone) {
        assert!(gpu.capture(|| frame.draw_builtin(&mut scene, view).unwrap()) == *expected);
    }

    frame.skin(&mut scene, &[id])?;
    let skinned = frame.cached_vertices(&scene, id);
    frame.draw(&mut scene, &views[0], &Pass::opaque())?;
    assert!(skinned.is_some() && frame.cached_vertices(&scene, id) == skinned);
    Ok(())
}

#[test]
fn levels_are_made_once_on_any_thread_and_never_without_a_need() -> Result<()> {
    use crate::support::allocations::with_peak;
    let (gpu, model) = (Gpu::new(), plain_person(1));
    let mut renderer = gpu.renderer(Config::default());
    renderer.draw(&mut large(&model, 0.0).0, &front())?;
    let copy = model.without_clips();
    let made = std::thread::spawn(move || with_peak(|| copy.make_levels()).1).join().unwrap();
    assert!(made > 1 << 20 && with_peak(|| model.make_levels()).1 < 1 << 12, "{made}");
    Ok(())
}

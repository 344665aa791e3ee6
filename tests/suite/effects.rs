//! Procedural effects and picking.

use crate::support::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Slides along x by the time, times the first parameter.
fn drift(margin: f32) -> Effect {
    let glsl = "#include \"axis.glsl\"\nvec3 rigl_effect(vec3 p, vec3 n, RiglEffect e) { return p + AXIS * e.time * e.parameters.x; }";
    Effect::from_glsl(
        ShaderSource::new("drift.glsl", glsl).with_file("axis.glsl", "#define AXIS vec3(1, 0, 0)"),
        margin,
    )
}

#[test]
fn an_effect_moves_colour_depth_and_motion_alike_within_its_margin() -> Result<()> {
    let (gpu, effect) =
        (Gpu::new(), drift(20.0).with_fn(|at, _, input| at + Vec3::X * input.time * input.parameters.x));
    for (config, model) in every_path().into_iter().flat_map(|config| {
        [(config.clone(), slider()), (config, still([(unlit(WHITE), quad(Vec3::ZERO, 0.5))]))]
    }) {
        let (mut renderer, (mut scene, id)) = (gpu.renderer(config), scene_of(&model));
        let (motion, (mut wall, _)) =
            (motion_pass(&mut renderer), scene_of(&still([(unlit(RED), quad(Vec3::NEG_Z, 4.0))])));
        scene.instance_mut(id)?.set_transform(at(-18.0, 0.0, 0.0)).set_effect(&effect, Vec4::X * 2.0)?;
        scene.set_motion_history(true);
        let mut after = |seconds: f32, pass: &Pass, x: f32| {
            scene.advance(seconds);
            let picture = gpu.capture(|| {
                let mut frame = renderer.frame();
                frame
                    .draw(&mut scene, &front(), pass)
                    .and_then(|()| frame.draw(&mut wall, &front(), &Pass::opaque()))
                    .unwrap();
            });
            picture.at(x, 0.0)
        };
        assert_eq!([after(8.0, &Pass::opaque(), -2.0), after(0.5, &Pass::depth(), -1.0)], [WHITE, BLACK]);
        assert_colors([after(0.5, &motion, 0.0), after(50.0, &Pass::opaque(), 2.0)], [[110, 100, 0], WHITE]);
    }
    Ok(())
}

#[test]
fn an_effect_needs_the_right_language() -> Result<()> {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&slider()));
    assert_fails(
        scene.instance_mut(id)?.set_effect(&drift(1.0), Vec4::X)?.deformed(),
        ErrorKind::Unsupported,
        &["with_fn"],
    );
    assert_fails(
        gpu.renderer(on(BoneStorage::Cpu)).draw(&mut scene, &front()),
        ErrorKind::Unsupported,
        &["only GLSL"],
    );
    scene
        .instance_mut(id)?
        .set_effect(&Effect::from_glsl(ShaderSource::new("bad.glsl", "\noops"), 1.0), Vec4::X)?;
    assert_fails(gpu.renderer(Config::default()).draw(&mut scene, &front()), ErrorKind::Shader, &[".glsl:"]);
    scene
        .instance_mut(id)?
        .set_effect(&Effect::from_fn(|at, _, _| at.with_z(at.x) + Vec3::Y * 2.0, 3.0), Vec4::ZERO)?;
    assert_eq!(gpu.picture(Config::default(), &mut scene).at(0.0, 2.0), WHITE);
    assert_near(scene.instance_mut(id)?.deformed()?[0].normals[0], vec3(-1.0, 0.0, 1.0).normalize(), 1e-3);
    Ok(())
}

#[test]
fn the_shipped_effects_agree_on_gpu_and_cpu_and_the_soft_one_lags_and_settles() -> Result<()> {
    let gpu = Gpu::new();
    for config in every_path() {
        let mut renderer = gpu.renderer(config);
        for effect in [Effect::wind(2.0), Effect::soft(2.0)] {
            let (mut scene, id) = scene_at(&slider(), 0.0);
            scene
                .instance_mut(id)?
                .set_effect(&effect, vec4(1.0, 0.0, 0.5, 9.0))?
                .set_effect_anchor("root")?
                .deformed()?;
            scene.advance(1.0);
            gpu.assert_deforms_alike(&mut renderer, &mut scene, id);
            assert!((positions(&mut scene, id)[2].x - 1.5).abs() > 0.02);
        }
    }
    let (mut scene, id) = scene_of(&slider());
    scene.instance_mut(id)?.set_effect(&Effect::soft(2.0), Vec4::W * 900.0)?.deformed()?;
    let lags = Vec::from_iter((1..400).map(|step| {
        scene.advance(0.02);
        scene.pick(vec3(0.1 * step as f32, 0.0, 1.0), Vec3::NEG_Z, 1).unwrap();
        scene.instance_mut(id).unwrap().set_transform(at(0.1 * step.min(150) as f32, 0.0, 0.0));
        positions(&mut scene, id)[2].x - 0.5
    }));
    // At a steady 5 units a second, the lag is 2 ζ v / ω.
    assert!(
        (lags[148] + 2.0 * 0.3 * 5.0 / (2.0 * PI * 2.5)).abs() < 1e-3
            && lags.iter().any(|&lag| lag > 0.01)
            && lags[398] == 0.0,
        "{lags:?}"
    );
    Ok(())
}

#[test]
fn a_ray_finds_the_nearest_posed_triangle() -> Result<()> {
    let Puppet(mut scene, id) = Puppet::new();
    let wall = scene.spawn(&still([(unlit(RED), quad(Vec3::NEG_Z, 9.0))]), Mat4::IDENTITY);
    scene.instance_mut(id)?.play("bend")?.set_transform(Mat4::from_scale(Vec3::splat(2.0)));
    scene.advance(1.0);
    let mut pick = |x: f32, layers| scene.pick(vec3(x, 2.0, 5.0), Vec3::NEG_Z * 3.0, layers).unwrap();
    let (hit, behind) = (pick(-2.5, 1).unwrap(), pick(4.0, 1).unwrap());
    assert_eq!(
        (hit.instance, hit.part.index(), hit.joint.map(JointId::index), behind.instance, behind.joint),
        (id, 0, Some(2), wall, None)
    );
    assert_near(hit.point + Vec3::Z * hit.distance, vec3(-2.5, 2.0, 5.0), 1e-4);
    assert_eq!((pick(-2.5, 2), pick(99.0, 1), behind.distance), (None, None, 6.0));
    let hidden = scene.spawn(&slider(), at(-2.5, 2.0, -20.0));
    scene.instance_mut(hidden)?.set_effect(&drift(1.0), Vec4::ZERO)?;
    assert_fails(scene.pick(vec3(-2.5, 2.0, -9.0), Vec3::NEG_Z, 1), ErrorKind::Unsupported, &["only GLSL"]);
    scene.instance_mut(id)?.set_part_visible("palm", false)?;
    assert_eq!(scene.pick(vec3(-2.5, 2.0, 5.0), Vec3::NEG_Z, 1)?.unwrap().instance, wall);
    Ok(())
}

#[test]
fn boxes_never_hide_a_triangle_from_a_ray() -> Result<()> {
    let rng = &mut fastrand::Rng::with_seed(28);
    for seed in 0..200 {
        let model = Soup { morphs: 2, influences: 2, triangles: 4, ..Soup::SMALL }.build(seed);
        let (mut scene, id) = scene_at(&model, rng.f32());
        let (vertices, indices) = (
            scene.instance_mut(id)?.deformed()?[0].positions.clone(),
            model.batches().next().unwrap().indices(),
        );
        let (target, from) = (
            indices[..3].iter().map(|&index| vertices[index as usize]).sum::<Vec3>() / 3.0,
            random_vector(rng).normalize() * 9.0,
        );
        let hit = scene.pick(target + from, -from, 1)?.unwrap();
        assert!(
            hit.distance < 9.001 && (hit.triangle != 0 || hit.point.distance(target) < 1e-3),
            "seed {seed}"
        );
    }
    Ok(())
}

#[test]
fn a_ray_deforms_only_what_it_may_hit() -> Result<()> {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let mut builder = ModelBuilder::new();
    let (part, material) = (builder.add_part(""), builder.add_material("", unlit(WHITE))?);
    for x in 0..50 {
        let joint = builder.add_joint("", None, Transform::from_translation(Vec3::X * x as f32))?;
        builder.add_mesh(
            part,
            Binding::Joint(joint),
            material,
            Mesh::new(gltf::TRIANGLE.into(), vec![0, 1, 2]),
        )?;
    }
    let (mut scene, id) = scene_of(&builder.build());
    let counting =
        Effect::from_fn(|at, _, _| at + Vec3::Z * 0.0 * CALLS.fetch_add(1, Ordering::Relaxed) as f32, 0.0);
    scene.instance_mut(id)?.set_effect(&counting, Vec4::ZERO)?;
    assert_eq!(scene.pick(vec3(7.3, 0.3, 1.0), Vec3::NEG_Z, 1)?.unwrap().joint.unwrap().index(), 7);
    assert_eq!(CALLS.load(Ordering::Relaxed), 3);
    Ok(())
}

#[test]
fn an_effect_of_the_hosts_can_have_a_spring_and_no_time_and_can_be_taken_away() -> Result<()> {
    let effect = Effect::from_fn(|at, _, input| at + input.lag + Vec3::Y * input.time, 9.0);
    let (mut scene, id) = scene_of(&slider());
    scene.instance_mut(id)?.set_effect(&effect.without_time().with_spring(1.0), Vec4::ZERO)?.deformed()?;
    scene.advance(10.0);
    scene.instance_mut(id)?.set_transform(at(10.0, 0.0, 0.0));
    assert_near(positions(&mut scene, id)[2], vec3(0.5 - 0.3 / PI, 0.5, 0.0), 1e-4);
    scene.instance_mut(id)?.clear_effect();
    assert_eq!(positions(&mut scene, id)[2], vec3(0.5, 0.5, 0.0));
    Ok(())
}

//! Toon materials, against the formulas of VRMC_materials_mtoon.

use crate::support::*;

/// Red where it is lit, and blue in the shade.
fn toon(change: impl FnOnce(&mut Toon)) -> Material {
    changed(unlit(RED), |material| {
        let toon = material.toon.insert(Toon::default());
        toon.shade_color = Vec3::Z;
        change(toon);
    })
}

/// A scene under a white sun from +z and no other light.
fn sunlit(model: &Model) -> Scene {
    let (mut scene, _) = scene_of(model);
    let lighting = &mut scene.lighting;
    (lighting.sun, lighting.sun_direction, lighting.sky, lighting.ground) =
        (Vec3::ONE, Vec3::Z, Vec3::ZERO, Vec3::ZERO);
    scene
}

fn linear_picture(gpu: &Gpu, config: Config, scene: &mut Scene) -> Picture {
    let mut view = front();
    view.linear_output = true;
    gpu.draw(&mut gpu.renderer(config), scene, &view)
}

fn shade(gpu: &Gpu, material: Material, normal: Vec3, light: impl FnOnce(&mut Lighting)) -> [u8; 3] {
    let mut mesh = quad(Vec3::ZERO, 2.0);
    (mesh.normals, mesh.colors) = (vec![normal; 4], vec![Vec4::W; 4]);
    let mut scene = sunlit(&still([(material, mesh)]));
    light(&mut scene.lighting);
    linear_picture(gpu, Config::default(), &mut scene).at(0.0, 0.0)
}

#[test]
fn the_tones_part_by_the_shift_and_its_map_over_a_ramp() {
    let (gpu, normal) = (Gpu::new(), vec3(0.8, 0.0, 0.6));
    for (shift, expected) in [(0.0, RED), (-0.35, [191, 0, 64]), (-1.2, BLUE)] {
        assert_color(
            shade(&gpu, toon(|toon| (toon.shift, toon.sharpness) = (shift, 0.5)), normal, |_| {}),
            expected,
        );
    }
    let mapped = toon(|toon| {
        (toon.shift_map, toon.shift_scale) = (Some(image(1, &[[255, 0, 0, 0]])), -0.6);
        toon.shade_map = Some(image(1, &[[0, 0, 188, 0]]));
    });
    assert_color(shade(&gpu, mapped, normal, |_| {}), [128, 0, 64]);
}

#[test]
fn the_ambient_light_is_evened_out() {
    let sky = |lighting: &mut Lighting| (lighting.sun, lighting.sky) = (Vec3::ZERO, Vec3::ONE);
    assert_color(
        shade(&Gpu::new(), toon(|toon| toon.ambient_evenness = 0.75), vec3(0.0, 0.8, 0.6), sky),
        [153, 0, 0],
    );
}

#[test]
fn the_two_tones_stay_apart_and_a_face_is_bright_under_the_default_light_and_the_studio() {
    let gpu = Gpu::new();
    for lighting in [Lighting::default(), Lighting::studio()] {
        let seen = |material: Material| {
            let (mut scene, _) = scene_of(&still([(material, quad(Vec3::ZERO, 2.0))]));
            scene.lighting = lighting.clone();
            gpu.picture(Config::default(), &mut scene).at(0.0, 0.0)[1]
        };
        let white = |shift| {
            changed(toon(|toon| (toon.shade_color, toon.shift) = (Vec3::splat(0.5), shift)), |material| {
                material.base_color = Vec4::ONE;
            })
        };
        let [lit, shade, matt] = [white(0.0), white(-2.0), Material::default()].map(seen);
        // three-vrm shows 255 and 188.
        assert!(lit >= 240 && shade.abs_diff(188) <= 8 && matt >= 228, "{lit}, {shade} and {matt}");
    }
}

#[test]
fn the_rim_and_the_matcap_are_added() {
    let (gpu, normal) = (Gpu::new(), vec3(0.48, 0.64, 0.6));
    let dim = |lighting: &mut Lighting| lighting.sun = Vec3::splat(0.2);
    let rim = toon(|toon| {
        (toon.rim_color, toon.rim_power, toon.rim_lift, toon.rim_lighting) = (Vec3::Y, 2.0, 0.3, 0.5);
    });
    assert_color(shade(&gpu, rim, normal, dim), [51, 75, 0]);

    let matcap = toon(|toon| {
        (toon.matcap_map, toon.matcap_color, toon.rim_lighting) =
            (Some(four_colors()), Vec3::splat(0.4), 0.0);
    });
    assert_color(shade(&gpu, matcap, normal, dim), [51, 102, 0]);
}

/// Two squares back to back, with normals that lean outwards by 1 along x and y for each unit of their length.
fn pillow() -> Mesh {
    let mut mesh = quad(Vec3::ZERO, 1.0);
    mesh.indices.extend([2, 1, 0, 3, 2, 0]);
    mesh.normals = mesh.positions.iter().map(|corner| (*corner - Vec3::Z * 0.01).normalize()).collect();
    mesh
}

#[test]
fn an_outline_has_its_width_in_the_model_or_on_the_screen() {
    let gpu = Gpu::new();
    let half = 0.5 * 2f32.sqrt();
    let outlined = |outline: Outline, green: u8| {
        toon(|toon| {
            (toon.outline, toon.outline_color, toon.outline_lighting) = (outline, Vec3::Y, 0.0);
            toon.outline_map = Some(image(1, &[[0, green, 0, 0]]));
        })
    };
    for (outline, green, scale, side) in [
        (Outline::InModel(half), 255, 1.0, 24),
        (Outline::InModel(half), 255, 2.0, 48),
        (Outline::InModel(2.0 * half), 128, 1.0, 24),
        (Outline::InModel(half), 0, 1.0, 16),
        (Outline::OnScreen { width: half / 8.0, max_distance: f32::INFINITY }, 255, 2.0, 40),
    ] {
        let mut scene = sunlit(&still([(outlined(outline, green), pillow())]));
        scene.instances_mut().next().unwrap().set_transform(Mat4::from_scale(Vec3::splat(scale)));
        for config in every_path() {
            let surface = (16.0 * scale * 16.0 * scale) as usize;
            assert_eq!(
                linear_picture(&gpu, config, &mut scene).count(GREEN),
                side * side - surface,
                "{outline:?}"
            );
        }
    }
}

#[test]
fn uvs_scroll_and_spin_with_the_scenes_clock_as_far_as_their_map_allows() {
    let gpu = Gpu::new();
    for (scroll, spin, blue, top_left) in
        [(0.25, 0.0, 255, GREEN), (0.0, PI / 4.0, 255, BLUE), (0.25, 0.0, 0, RED)]
    {
        let mut material = toon(|toon| {
            (toon.uv_scroll.x, toon.uv_spin, toon.uv_speed_map) =
                (scroll, spin, Some(image(1, &[[0, 0, blue, 0]])));
        });
        (material.base_color, material.base_color_map) = (Vec4::ONE, Some(four_colors()));
        let mut scene = sunlit(&still([(material, quad(Vec3::ZERO, 2.0))]));
        scene.advance(2.0);
        assert_eq!(linear_picture(&gpu, Config::default(), &mut scene).at(-1.0, 1.0), top_left);
    }
}

#[test]
fn queues_come_before_depth_and_a_blended_material_can_write_depth() {
    let gpu = Gpu::new();
    let glass = |color: Vec3, queue: i32, blends_with_depth: bool| {
        changed(toon(|_| {}), |material| {
            (material.base_color, material.alpha_mode) = (color.extend(0.6), AlphaMode::Blend);
            (material.render_queue, material.blends_with_depth) = (queue, blends_with_depth);
        })
    };
    for (queue, writes_depth, expected) in
        [(0, false, [153, 61, 0]), (-1, false, [61, 153, 0]), (-1, true, [153, 0, 0])]
    {
        let model = still([
            (glass(Vec3::X, queue, writes_depth), quad(Vec3::Z, 1.0)),
            (glass(Vec3::Y, 0, false), quad(Vec3::ZERO, 1.0)),
        ]);
        assert_color(linear_picture(&gpu, Config::default(), &mut sunlit(&model)).at(0.0, 0.0), expected);
    }
}

#[test]
fn an_expression_changes_the_shade_colour() {
    let model = still([(toon(|toon| toon.shift = -2.0), quad(Vec3::ZERO, 1.0))]);
    let mut pale = Expression::new("pale");
    pale.add_color(model.materials().find(0).unwrap(), MaterialColor::Shade, Vec4::Y);
    let mut scene = sunlit(&model.with_expressions(&[pale]).unwrap());
    scene.instances_mut().next().unwrap().set_expression("pale", 0.2).unwrap();
    assert_color(linear_picture(&Gpu::new(), Config::default(), &mut scene).at(0.0, 0.0), [0, 51, 204]);
}

#[test]
fn an_outline_is_drawn_when_only_it_is_in_view() {
    let gpu = Gpu::new();
    for outline in
        [Outline::InModel(3.0), Outline::OnScreen { width: 3.0 / 8.0, max_distance: f32::INFINITY }]
    {
        let material =
            toon(|toon| (toon.outline, toon.outline_color, toon.outline_lighting) = (outline, Vec3::Y, 0.0));
        let mut scene = sunlit(&still([(material, pillow())]));
        scene.instances_mut().next().unwrap().set_transform(at(6.0, 0.0, 0.0));
        assert_color(linear_picture(&gpu, Config::default(), &mut scene).at(3.5, 0.0), GREEN);
    }
}

#[test]
fn the_map_of_an_outlines_width_moves_with_the_uvs() {
    let gpu = Gpu::new();
    let mut mesh = pillow();
    mesh.uvs[0] = vec![Vec2::splat(0.25); 4];
    let material = toon(|toon| {
        (toon.outline, toon.outline_color, toon.outline_lighting) = (Outline::InModel(1.0), Vec3::Y, 0.0);
        (toon.outline_map, toon.uv_scroll.x) = (Some(image(2, &[[0; 4], [255; 4]])), 0.5);
    });
    let mut scene = sunlit(&still([(material, mesh)]));
    assert_eq!(linear_picture(&gpu, Config::default(), &mut scene).count(GREEN), 0);
    scene.advance(1.0);
    assert!(linear_picture(&gpu, Config::default(), &mut scene).count(GREEN) > 300);
}

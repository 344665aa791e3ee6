//! Every bone path, upload mode and the pre-pass draw the same.

use crate::support::*;

#[test]
fn a_clip_moves_the_pixels_on_every_path() {
    let gpu = Gpu::new();
    for bones in paths() {
        let picture = gpu.picture(on(bones), &mut scene_at(&slider(), 2.0).0);
        assert_eq!(
            (picture.at(2.0, 0.0), picture.at(0.0, 0.0), picture.covered()),
            (WHITE, BLACK, 64),
            "{bones:?}"
        );
    }
}

#[test]
fn all_paths_and_upload_modes_draw_one_picture() {
    let gpu = Gpu::new();
    for soup in [Soup::SMALL, Soup { morphs: 5, influences: 7, ..Soup::SMALL }] {
        let model = soup.build(4);
        let expected = gpu.picture(on(BoneStorage::Cpu), &mut crowd(&model, 21));
        for (bones, upload) in paths()
            .into_iter()
            .flat_map(|bones| upload_modes().into_iter().map(move |upload| (bones, upload)))
        {
            gpu.picture(config(|c| (c.bones, c.upload) = (Some(bones), upload)), &mut crowd(&model, 21))
                .assert_like(&expected);
        }
    }
}

#[test]
fn the_prepass_changes_no_pixel() {
    let gpu = Gpu::new();
    for bones in paths() {
        let picture = |prepass| {
            let mut scene = crowd(&Soup::SMALL.build(5), 9);
            scene.spawn(
                &still([(unlit(RED), quad(Vec3::ZERO, 3.0)), (unlit(BLUE), quad(Vec3::X, 2.0))]),
                Mat4::IDENTITY,
            );
            gpu.picture(config(|c| (c.bones, c.depth_prepass) = (Some(bones), prepass)), &mut scene)
        };
        assert!(picture(true) == picture(false) && picture(true).covered() > 2304, "{bones:?}");
    }
}

#[test]
fn a_depth_pass_hides_what_is_behind_it_and_writes_no_colour() {
    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    let picture = gpu.capture(|| {
        let mut frame = renderer.frame();
        frame.draw(&mut scene_at(&slider(), 1.0).0, &front(), &Pass::depth()).unwrap();
        frame
            .draw(&mut scene_of(&still([(unlit(RED), quad(Vec3::NEG_Z, 3.0))])).0, &front(), &Pass::opaque())
            .unwrap();
    });
    assert_eq!((picture.at(1.0, 0.0), picture.at(0.0, 0.0)), (BLACK, RED));
}

#[test]
fn a_crowd_is_one_draw_for_each_batch() {
    let gpu = Gpu::new();
    for bones in [paths()[0], BoneStorage::Texture] {
        let mut renderer = gpu.renderer(on(bones));
        gpu.draw(&mut renderer, &mut crowd(&Soup { morphs: 3, ..Soup::SMALL }.build(6), 400), &front());
        let stats = renderer.stats();
        assert!(
            stats.visible > 390 && stats.draw_calls == 1 && stats.triangles == stats.visible * 40,
            "{stats:?}"
        );
    }
}

#[test]
fn the_feature_changes_only_the_default_path() {
    let expected =
        if cfg!(feature = "uniform-fallback") { BoneStorage::Uniform } else { BoneStorage::TextureBuffer };
    let gpu = Gpu::desktop();
    assert_eq!(gpu.unrestricted_renderer(Config::default()).config().bones, Some(expected));
    for (bones, uses_buffer) in
        [(BoneStorage::Uniform, false), (BoneStorage::Texture, false), (BoneStorage::TextureBuffer, true)]
    {
        let mut renderer = gpu.minimal_renderer(on(bones)).unwrap();
        assert!(
            gpu.draw(&mut renderer, &mut crowd(&Soup { morphs: 2, ..Soup::SMALL }.build(7), 4), &front())
                .covered()
                > 0
        );
        assert_eq!(spy::SHADERS.take().concat().contains("samplerBuffer"), uses_buffer, "{bones:?}");
    }
}

#[test]
fn only_the_mirrored_instance_flips_its_winding() {
    let (gpu, model) = (Gpu::new(), slider());
    let mut scene = Scene::new();
    scene.spawn(&model, at(-2.0, 0.0, 0.0));
    scene.spawn(&model, Mat4::from_scale(vec3(-1.0, 1.0, 1.0)));
    scene.spawn(&model, at(2.0, 0.0, 0.0) * Mat4::from_rotation_y(PI));
    for bones in paths() {
        let picture = gpu.picture(on(bones), &mut scene);
        assert_eq!([-2.0, 0.0, 2.0].map(|x| picture.at(x, 0.0)), [WHITE, WHITE, BLACK], "{bones:?}");
    }
}

#[test]
fn a_joint_that_turns_inside_out_flips_its_mesh() {
    let stepped = [Vec3::ONE, vec3(-1.0, 1.0, 1.0)];
    // No key is negative, but half way the in-tangent has pulled x down by 8 × 2 / 8.
    let overshooting = [Vec3::ZERO, Vec3::ONE, Vec3::ZERO, Vec3::X * 8.0, Vec3::ONE, Vec3::ZERO];
    let gpu = Gpu::new();
    for (how, end, keys) in
        [(Interpolation::Step, 1.0, &stepped[..]), (Interpolation::Cubic, 2.0, &overshooting)]
    {
        let model = animated_square(|clip, root| _ = clip.add_scale(root, how, &[0.0, end], keys));
        for time in [0.0, 1.0] {
            assert_eq!(
                gpu.picture(Config::default(), &mut scene_at(&model, time).0).covered(),
                64,
                "{how:?} at {time}"
            );
        }
    }
}

//! Views and passes that share a frame.

use crate::support::*;
use camera::rh::proj::{directx, opengl};
use glow::HasContext;

#[test]
fn cascades_split_screen_and_several_scenes_pose_and_upload_each_instance_once() {
    let gpu = Gpu::new();
    for config in every_path() {
        let (mut first, mut second) = (scene_at(&slider(), 2.0).0, scene_at(&slider(), 1.0).0);
        let mut renderer = gpu.renderer(config);
        let picture = gpu.capture(|| {
            let mut frame = renderer.frame();
            for left in [0, 32] {
                unsafe { gpu.gl.viewport(left, 16, 32, 32) };
                for pass in [Pass::depth(), Pass::depth(), Pass::opaque()] {
                    for scene in [&mut first, &mut second] {
                        frame.draw(scene, &front(), &pass).unwrap();
                    }
                }
            }
        });
        let stats = renderer.stats();
        assert_eq!((stats.posed, stats.uploaded, stats.visible, stats.triangles), (2, 2, 2, 24));
        assert_eq!(([-1.5, -1.0, 2.5, 3.0].map(|x| picture.at(x, 0.0)), picture.covered()), ([WHITE; 4], 64));
    }
}

#[test]
fn an_instance_changed_between_draws_is_drawn_as_it_is_now() {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_at(&slider(), 0.0));
    let mut renderer = gpu.renderer(Config::default());
    let picture = gpu.capture(|| {
        let mut frame = renderer.frame();
        frame.draw(&mut scene, &front(), &Pass::opaque()).unwrap();
        scene.advance(2.0);
        frame.draw(&mut scene, &front(), &Pass::opaque()).unwrap();
        scene.instance_mut(id).unwrap().set_transform(at(0.0, 2.0, 0.0));
        frame.draw(&mut scene, &front(), &Pass::opaque()).unwrap();
    });
    assert_eq!([(0.0, 0.0), (2.0, 0.0), (2.0, 2.0)].map(|(x, y)| picture.at(x, y)), [WHITE; 3]);
}

#[test]
fn every_depth_convention_culls_and_orders_correctly() {
    let gpu = Gpu::new();
    let negate_depth = Mat4::from_scale(vec3(1.0, 1.0, -1.0));
    // The projection, zero to one, reversed, and whether it reaches 1,000 units.
    for (projection, zero_to_one, reversed, infinite) in [
        (opengl::perspective(1.0, 1.0, 1.0, 100.0), false, false, false),
        (negate_depth * opengl::perspective(1.0, 1.0, 1.0, 100.0), false, true, false),
        (directx::perspective(1.0, 1.0, 1.0, 100.0), true, false, false),
        (directx::perspective(1.0, 1.0, 100.0, 1.0), true, true, false),
        (directx::perspective_infinite(1.0, 1.0, 1.0), true, false, true),
        (directx::perspective_infinite_reverse(1.0, 1.0, 1.0), true, true, true),
        (opengl::orthographic(-4.0, 4.0, -4.0, 4.0, 1.0, 100.0), false, false, false),
        (directx::orthographic(-4.0, 4.0, 4.0, -4.0, 100.0, 1.0), true, true, false),
    ] {
        let mut view = View::new(Mat4::IDENTITY, projection);
        (view.zero_to_one_depth, view.reversed_depth) = (zero_to_one, reversed);
        let mut scene = Scene::new();
        for (color, x, z) in [
            (BLUE, 0.0, -0.7),
            (GREEN, 0.0, -5.0),
            (RED, 0.0, -50.0),
            (BLUE, 0.0, -1000.0),
            (BLUE, 0.0, 5.0),
            (BLUE, 30.0, -5.0),
        ] {
            scene.spawn(&still([(unlit(color), quad(Vec3::ZERO, 1.0))]), at(x, 0.0, z));
        }
        unsafe { gpu.gl.clear_depth_f32(if reversed { 0.0 } else { 1.0 }) };
        let mut renderer = gpu.renderer(Config::default());
        assert_eq!(gpu.draw(&mut renderer, &mut scene, &view).at(0.0, 0.0), GREEN, "{projection}");
        assert_eq!(renderer.stats().visible, 2 + usize::from(infinite), "{projection}");
    }
}

#[test]
fn a_shadow_view_keeps_casters_before_its_near_plane_and_layers_filter() {
    let (gpu, (mut scene, id), mut view) = (Gpu::new(), scene_of(&slider()), front());
    scene.instance_mut(id).unwrap().set_transform(at(0.0, 0.0, 50.0)).set_layer_mask(0b110);
    let mut renderer = gpu.renderer(Config::default());
    for (near_plane_culls, layers, covered) in [(true, 0b010, 0), (false, 0b010, 64), (false, 0b001, 0)] {
        (view.near_plane_culls, view.layer_mask) = (near_plane_culls, layers);
        assert_eq!(gpu.draw(&mut renderer, &mut scene, &view).covered(), covered);
    }
}

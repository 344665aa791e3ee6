//! Keys are sampled as glTF says.

use crate::support::*;
use Interpolation::{Cubic, Linear, Step};

/// Where the square's corner (0.5, 0.5) is, on the CPU and through the GPU's bulk posing.
fn corner(model: &Model, time: f32) -> Vec3 {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_at(model, time));
    gpu.assert_deforms_alike(&mut gpu.renderer(Config::default()), &mut scene, id);
    positions(&mut scene, id)[2]
}

const REST: Vec3 = vec3(0.5, 0.5, 0.0);

#[test]
fn keys_hold_before_the_first_and_after_the_last() {
    for (how, middle) in [(Step, 1.0), (Linear, 2.5)] {
        let model = animated_square(|clip, root| {
            _ = clip.add_translation(root, how, &[1.0, 3.0], &[Vec3::X, Vec3::X * 3.0]);
        });
        for (time, x) in [(0.0, 1.0), (1.0, 1.0), (2.5, middle), (3.0, 3.0), (9.0, 3.0)] {
            assert_near(corner(&model, time), REST + Vec3::X * x, 1e-6);
        }
    }
}

#[test]
fn linear_rotation_is_slerp_along_the_shorter_arc() {
    let keys = [Quat::IDENTITY, -Quat::from_rotation_z(3.0)];
    let model = animated_square(|clip, root| _ = clip.add_rotation(root, Linear, &[0.0, 1.0], &keys));
    for time in [0.07, 0.21, 0.5, 0.79] {
        assert_near(corner(&model, time), Quat::from_rotation_z(3.0 * time) * REST, 4e-5);
    }
}

#[test]
fn cubic_rotation_is_hermite_with_tangents_times_the_interval_then_normalised() {
    let (zero, leaving) = (Quat::from_vec4(Vec4::ZERO), Quat::from_xyzw(0.0, 0.0, 2.0, 0.0));
    let keys = [zero, Quat::IDENTITY, leaving, zero, Quat::IDENTITY, zero];
    let model = animated_square(|clip, root| _ = clip.add_rotation(root, Cubic, &[0.0, 4.0], &keys));
    // Half way, the tangent weighs 4 / 8: (0, 0, 1, 1) is a quarter turn.
    assert_near(corner(&model, 2.0), vec3(-0.5, 0.5, 0.0), 1e-6);
}

#[test]
fn a_looping_clip_shows_its_last_key_at_its_duration_and_then_starts_again() {
    let (mut scene, id) = scene_of(&slider());
    scene.instance_mut(id).unwrap().play("move").unwrap();
    for (step, x) in [(3.0, 3.0), (0.5, 0.5), (-1.0, 2.5), (3000.0, 2.5), (f32::NAN, 2.5)] {
        scene.advance(step);
        assert_eq!(scene.instance(id).unwrap().time(), x);
        assert_near(positions(&mut scene, id)[2], REST + Vec3::X * x, 1e-5);
    }
}

#[test]
fn a_clip_of_zero_length_gives_its_one_pose() {
    let model = animated_square(|clip, root| _ = clip.add_translation(root, Linear, &[0.0], &[Vec3::Y]));
    for wrap in [Wrap::Loop, Wrap::Once, Wrap::PingPong] {
        let (mut scene, id) = scene_of(&model);
        scene.instance_mut(id).unwrap().set_wrap(wrap).play(0).unwrap();
        scene.advance(1.7);
        assert_eq!(positions(&mut scene, id)[2], REST + Vec3::Y);
    }
}

#[test]
fn a_clip_that_stops_at_its_end_runs_back_from_there_though_nobody_looked() {
    let (mut scene, id) = scene_at(&slider(), 0.0);
    for step in [10.0, -1.0] {
        scene.advance(step);
    }
    assert_eq!(scene.instance(id).unwrap().time(), 2.0);
}

#[test]
fn bad_keys_are_refused() {
    let try_adding = |times: &[f32], keys: &[Vec3]| {
        let (mut builder, mut clip) = (ModelBuilder::new(), ClipBuilder::new());
        clip.add_scale(builder.add_joint("", None, Transform::IDENTITY)?, Linear, times, keys);
        builder.add_clip("", clip)
    };
    assert_fails(try_adding(&[], &[]), ErrorKind::Invalid, &["track 0", "no keys"]);
    assert_fails(try_adding(&[1.0, 0.5], &[Vec3::ONE; 2]), ErrorKind::Invalid, &["backwards at key 1"]);
    assert_fails(try_adding(&[0.0, 1.0], &[Vec3::ONE]), ErrorKind::Invalid, &["need 2 values"]);
    assert_fails(try_adding(&[0.0], &[Vec3::NAN]), ErrorKind::Invalid, &["not finite"]);
}

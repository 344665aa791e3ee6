//! Spring bones.

use crate::support::*;

const STEP: f32 = 1.0 / 60.0;
const LINK: Vec3 = vec3(0.0, -0.5, 0.0);

/// Under the joint "body" hang "a", "b" and "tip", each 0.5 below the last and with a square. The first two swing.
fn pendulum(change: impl FnOnce(&mut SpringChain, JointId)) -> Model {
    let mut builder = ModelBuilder::new();
    let body = builder.add_joint("body", None, Transform::IDENTITY).unwrap();
    let mut parent = body;
    for name in ["a", "b", "tip"] {
        parent = builder.add_joint(name, Some(parent), Transform::from_translation(LINK)).unwrap();
        add(&mut builder, name, Binding::Joint(parent), unlit(WHITE), quad(Vec3::ZERO, 0.2));
    }
    let mut clip = ClipBuilder::new();
    clip.add_rotation(
        body,
        Interpolation::Linear,
        &[0.0, 0.5, 1.0],
        &[Quat::IDENTITY, Quat::from_rotation_z(1.0), Quat::IDENTITY],
    );
    builder.add_clip("", clip).unwrap();

    let model = builder.build();
    let mut chain = model.spring_chain("a").unwrap();
    chain.joints.pop();
    for spring in &mut chain.joints {
        (spring.stiffness, spring.drag) = (2.0, 0.2);
    }
    change(&mut chain, body);
    model.with_springs(&[chain]).unwrap()
}

struct Swinger {
    scene: Scene,
    id: InstanceId,
}

impl Swinger {
    fn new(model: &Model, transform: Mat4) -> Self {
        let (mut scene, id) = scene_of(model);
        // The springs start from the first pose that is read.
        scene.instance_mut(id).unwrap().set_transform(transform).model_pose(&mut Vec::new());
        Self { scene, id }
    }

    fn plain() -> Self {
        Self::new(&pendulum(|_, _| {}), Mat4::IDENTITY)
    }

    fn instance(&mut self) -> &mut Instance {
        self.scene.instance_mut(self.id).unwrap()
    }

    /// Moves on, and returns the tip in model space.
    fn step(&mut self, seconds: f32, transform: Mat4) -> Vec3 {
        self.scene.advance(seconds);
        let mut joints = Vec::new();
        self.instance().set_transform(transform).model_pose(&mut joints);
        joints[3].w_axis.truncate()
    }

    fn settle(&mut self, transform: Mat4) -> Vec3 {
        (0..300).map(|_| self.step(STEP, transform)).last().unwrap()
    }

    /// The tip at each tenth of a second, while the instance sways under `placed`.
    fn sway(&mut self, rate: usize, placed: Mat4) -> Vec<Vec3> {
        let mut tip_at = |frame: usize| {
            self.step(
                1.0 / rate as f32,
                placed * at(0.3 * (frame as f32 / rate as f32 * 6.0).sin(), 0.0, 0.0),
            )
        };
        let tips: Vec<Vec3> = (1..=2 * rate).map(&mut tip_at).collect();
        tips.chunks(rate / 10).map(|tenth| tenth[tenth.len() - 1]).collect()
    }
}

#[track_caller]
fn assert_same_path(found: &[Vec3], expected: &[Vec3], tolerance: f32) {
    assert!(expected.iter().any(|tip| tip.x.abs() > 0.2), "it hardly swings");
    assert_eq!(found.len(), expected.len());
    for (&found, &expected) in found.iter().zip(expected) {
        assert_near(found, expected, tolerance);
    }
}

#[test]
fn a_spring_follows_the_verlet_steps_of_the_specification() {
    let gravity = vec3(0.0, -0.3, 0.4);
    let mut swinger = Swinger::new(&pendulum(|chain, _| chain.joints[0].gravity = gravity), Mat4::IDENTITY);
    let (mut current, mut previous) = (2.0 * LINK, 2.0 * LINK);
    for step in 1..=90 {
        let place = Vec3::X * (step as f32 * 0.1).sin();
        let next = current + (current - previous) * 0.8 + STEP * (Vec3::NEG_Y * 2.0 + gravity);
        (previous, current) = (current, place + LINK + (next - place - LINK).normalize() * 0.5);
        swinger.step(STEP, Mat4::from_translation(place));
        assert_near(joint_position(&mut swinger.scene, swinger.id, "b"), current, 1e-4);
    }
}

#[test]
fn placing_an_instance_before_its_first_pose_swings_nothing() {
    let (scene, id) = scene_of(&pendulum(|_, _| {}));
    let mut swinger = Swinger { scene, id };
    for _ in 0..3 {
        assert_near(swinger.step(STEP, at(50.0, 0.0, 0.0) * Mat4::from_rotation_y(3.0)), 3.0 * LINK, 1e-4);
    }
}

#[test]
fn springs_that_are_turned_off_stay_off_on_another_model() {
    let mut swinger = Swinger::plain();
    swinger.instance().set_springs(false).set_model(&pendulum(|_, _| {})).unwrap();
    assert!(swinger.sway(60, Mat4::IDENTITY).iter().all(|&tip| tip == 3.0 * LINK));
    swinger.instance().set_springs(true);
    assert!(swinger.sway(60, Mat4::IDENTITY).iter().any(|tip| tip.x.abs() > 0.2));
}

#[test]
fn springs_move_alike_at_any_frame_rate_size_and_place() {
    let expected = Swinger::plain().sway(60, Mat4::IDENTITY);
    for rate in [30, 50, 140, 240] {
        assert_same_path(&Swinger::plain().sway(rate, Mat4::IDENTITY), &expected, 0.01);
    }
    for placed in [
        Mat4::from_scale(Vec3::splat(100.0)),
        Mat4::from_scale(vec3(-0.01, 0.01, 0.01)),
        at(0.0, 0.0, 50_000.0),
    ] {
        assert_same_path(&Swinger::new(&pendulum(|_, _| {}), placed).sway(60, placed), &expected, 1e-3);
    }
}

#[test]
fn frames_between_steps_move_smoothly() {
    let mut swinger = Swinger::plain();
    swinger.instance().set_wind(Vec3::X).unwrap();
    let tips: Vec<f32> = (0..24).map(|_| swinger.step(STEP / 4.0, Mat4::IDENTITY).x).collect();
    assert!(tips.array_windows().all(|[before, after]| (1e-3..0.03).contains(&(after - before))), "{tips:?}");
}

#[test]
fn a_teleport_a_long_step_and_a_reset_jolt_nothing() {
    for (seconds, distance, resets) in
        [(STEP, 100.0, false), (1e9, 1.0, false), (-5.0, 1.0, false), (STEP, 0.5, true)]
    {
        let mut swinger = Swinger::plain();
        swinger.instance().set_wind(Vec3::Z).unwrap();
        let settled = swinger.settle(Mat4::IDENTITY);
        if resets {
            swinger.instance().reset_motion();
        }
        assert_near(swinger.step(seconds, at(distance, 0.0, 0.0)), settled, 1e-3);
        assert!(swinger.step(STEP, at(distance + 0.2, 0.0, 0.0)).x < -0.1, "it swings on");
    }
}

#[test]
fn springs_recover_from_a_transform_that_has_no_inverse() {
    for broken in [Mat4::from_scale(Vec3::ZERO), Mat4::NAN] {
        let mut swinger = Swinger::plain();
        assert!(swinger.step(STEP, broken).is_finite());
        swinger.instance().set_wind(Vec3::X * 2.0).unwrap();
        assert!(swinger.settle(Mat4::IDENTITY).x > 0.7);
    }
}

#[test]
fn gravity_and_wind_pull_in_world_space() {
    let turned = Mat4::from_rotation_y(FRAC_PI_2);
    let mut swinger = Swinger::new(&pendulum(|chain, _| chain.joints[0].gravity = Vec3::X * 1.5), turned);
    swinger.instance().set_wind(Vec3::X * 0.5).unwrap();
    swinger.settle(turned);
    assert_near(
        joint_position(&mut swinger.scene, swinger.id, "b"),
        LINK + vec3(1.0, -1.0, 0.0).normalize() * 0.5,
        1e-3,
    );
}

#[test]
fn a_centre_hides_its_own_motion_from_the_springs() {
    let model = pendulum(|chain, body| chain.center = Some(body));
    for tip in Swinger::new(&model, Mat4::IDENTITY).sway(60, Mat4::IDENTITY) {
        assert_near(tip, 3.0 * LINK, 1e-4);
    }
}

#[test]
fn each_collider_stops_a_tail_at_its_surface() {
    let sphere = |center: Vec3, radius: f32| ColliderShape::Sphere { center, radius };
    let capsule = |center: Vec3, radius: f32| ColliderShape::Capsule {
        start: center - Vec3::Z,
        end: center + Vec3::Z * 3.0,
        radius,
    };
    // The tail is to stop here, on its way along x.
    let stop = LINK + vec3(0.3, -0.4, 0.0);
    let ahead = vec3(0.8, 0.6, 0.0);
    for (shape, is_inside) in [
        (sphere(stop + ahead * 0.3, 0.25), false),
        (capsule(stop + ahead * 0.3, 0.25), false),
        (sphere(stop - ahead * 0.6, 0.65), true),
        (capsule(stop - ahead * 0.6, 0.65), true),
        (ColliderShape::Plane { point: stop + ahead * 0.05, normal: -ahead }, false),
    ] {
        let model = pendulum(|chain, body| {
            chain.joints.truncate(1);
            chain.joints[0].radius = 0.05;
            chain.colliders.push_mut(Collider::new(body, shape)).is_inside = is_inside;
        });
        let mut swinger = Swinger::new(&model, Mat4::IDENTITY);
        swinger.instance().set_wind(Vec3::X * 3.0).unwrap();
        swinger.settle(Mat4::IDENTITY);
        assert_near(joint_position(&mut swinger.scene, swinger.id, "b"), stop, 2e-3);
    }
}

#[test]
fn a_joint_between_two_springs_rides_along() {
    let model = pendulum(|_, _| {});
    let mut chain = model.spring_chain("a").unwrap();
    chain.joints.remove(1);
    let mut swinger = Swinger::new(&model.with_springs(&[chain]).unwrap(), Mat4::IDENTITY);
    swinger.instance().set_wind(Vec3::X).unwrap();
    assert_near(swinger.settle(Mat4::IDENTITY), LINK + vec3(1.0, -1.0, 0.0).normalize(), 1e-3);

    // The last spring starts from 45 degrees, and is pulled halfway on to level.
    let last = swinger.instance().joint_transform("tip").unwrap().transform_vector3(Vec3::NEG_Y);
    assert_near(last, Quat::from_rotation_z(3.0 * PI / 8.0) * Vec3::NEG_Y, 1e-3);
}

#[test]
fn draws_step_springs_as_queries_do_within_their_bounds_and_with_no_allocation() {
    let (gpu, model) = (Gpu::new(), pendulum(|_, _| {}));
    for config in every_path() {
        let mut renderer = gpu.renderer(config);
        let [mut drawn, mut asked] = [0; 2].map(|_| Swinger::new(&model, at(-5.0, 0.0, 0.0)));
        drawn.scene.set_motion_history(true);
        for swinger in [&mut drawn, &mut asked] {
            swinger.instance().play(0).unwrap().set_wind(Vec3::X * 30.0).unwrap();
        }
        drawn.instance().pose();
        asked.instance().pose();
        let allocations = allocations::in_steady_frames(|_| {
            drawn.scene.advance(0.011);
            renderer.draw(&mut drawn.scene, &front()).unwrap();
            gpu.headless.finish();
            asked.scene.advance(0.011);
            asked.instance().pose();
        });
        assert_eq!(allocations, 0);
        assert_same_vertices(
            &renderer.read_back(&mut drawn.scene, drawn.id).unwrap(),
            asked.instance().deformed().unwrap(),
        );
    }

    let mut blown_in = Swinger::new(&model, at(-4.6, 0.0, 0.0));
    let mut renderer = gpu.renderer(Config::default());
    assert_eq!(gpu.draw(&mut renderer, &mut blown_in.scene, &front()).covered(), 0);
    blown_in.instance().set_wind(Vec3::X * 30.0).unwrap();
    blown_in.scene.advance(0.15);
    assert!(gpu.draw(&mut renderer, &mut blown_in.scene, &front()).covered() > 0);
}

#[test]
fn springs_sleep_out_of_view() {
    let (gpu, mut swinger) = (Gpu::new(), Swinger::new(&pendulum(|_, _| {}), at(50.0, 0.0, 0.0)));
    let mut renderer = gpu.renderer(Config::default());
    swinger.scene.advance(STEP);
    gpu.draw(&mut renderer, &mut swinger.scene, &front());
    assert_eq!(renderer.stats().posed, 0);
}

#[test]
fn a_garment_brings_its_springs_and_the_overlay_shows_them() {
    let mut builder = ModelBuilder::new();
    builder.add_joint("body", None, Transform::IDENTITY).unwrap();
    let ball = ColliderShape::Sphere { center: Vec3::Y * 2.0, radius: 1.0 };
    let garment = pendulum(|chain, body| chain.colliders.push(Collider::new(body, ball)));
    let dressed = builder.build().with_garment("tail", &garment).unwrap();
    let mut swinger = Swinger::new(&dressed, Mat4::IDENTITY);

    let gpu = Gpu::new();
    let mut renderer = gpu.renderer(Config::default());
    let picture = gpu
        .capture(|| renderer.frame().draw_overlay(&mut swinger.scene, &front(), Overlay::Springs).unwrap());
    assert!((40..100).contains(&picture.covered()), "{}", picture.covered());
    assert_same_path(&swinger.sway(60, Mat4::IDENTITY), &Swinger::plain().sway(60, Mat4::IDENTITY), 1e-4);
}

#[test]
fn impossible_springs_are_refused() {
    let model = pendulum(|_, _| {});
    let mut chain = model.springs()[0].clone();
    chain.joints[1].drag = f32::NAN;
    assert_fails(model.with_springs(&[chain]), ErrorKind::Invalid, &["chain 0", "\"b\""]);
}

#[test]
fn a_change_of_scale_or_handedness_is_not_felt_as_motion() {
    let mut swinger = Swinger::new(&pendulum(|chain, _| chain.joints[0].gravity = Vec3::Z), Mat4::IDENTITY);
    let settled = swinger.settle(Mat4::IDENTITY);
    for scale in [Vec3::splat(1.5), Vec3::splat(0.2), vec3(-0.2, 0.2, 0.2)] {
        for _ in 0..3 {
            assert_near(swinger.step(STEP, Mat4::from_scale(scale)), settled, 1e-3);
        }
    }
}

#[test]
fn a_collider_pushes_alike_wherever_it_stands_among_distant_ones() {
    let swing_among = |before: usize, after: usize| {
        let model = pendulum(|chain, body| {
            let far =
                |index: usize| ColliderShape::Sphere { center: Vec3::splat(5.0 + index as f32), radius: 0.5 };
            let near = ColliderShape::Capsule {
                start: vec3(0.4, -1.5, -0.1),
                end: vec3(0.4, -1.5, 9.0),
                radius: 0.3,
            };
            let shapes = (0..before).map(far).chain([near]).chain((0..after).map(far));
            chain.colliders.extend(shapes.map(|shape| Collider::new(body, shape)));
        });
        Swinger::new(&model, Mat4::IDENTITY).sway(60, Mat4::IDENTITY)
    };
    let alone = swing_among(0, 0);
    assert_ne!(alone, Swinger::plain().sway(60, Mat4::IDENTITY));
    for (before, after) in [(3, 0), (4, 1), (6, 7)] {
        assert_eq!(swing_among(before, after), alone);
    }
}

#[test]
fn slow_motion_takes_the_same_path_at_any_frame_rate() {
    let path = |rate| Swinger::plain().sway(rate, Mat4::IDENTITY);
    assert_same_path(&path(20_000), &path(60), 0.01);
}

#[test]
fn a_freeze_keeps_the_swing_and_feels_nothing_of_a_move() {
    let (mut steady, mut frozen) = (Swinger::plain(), Swinger::plain());
    for frame in 1..60 {
        let sway = at(0.3 * (frame as f32 * 0.2).sin(), 0.0, 0.0);
        let shift = |frame: i32| at(0.0, 0.0, if frame >= 30 { 0.4 } else { 0.0 });
        let expected = steady.step(0.7 * STEP, sway);
        assert_near(frozen.step(0.7 * STEP, shift(frame) * sway), expected, 0.01);
        assert_near(frozen.step(0.0, shift(frame + 1) * sway), expected, 0.01);
    }
}

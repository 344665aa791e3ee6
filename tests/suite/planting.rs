//! Feet on the host's ground.

use crate::support::allocations::in_steady_frames;
use crate::support::humanoids::{BOOT_VERTICES, Figure};
use crate::support::walker::*;
use crate::support::*;
use HumanBone::*;
use std::ops::Range;

/// How high a plain figure's toes' joints stand.
const TOES_HEIGHT: f32 = 0.02;

/// The ends of a long boot, from its ankle.
const HEEL: Vec3 = vec3(0.0, -0.08, -0.15);
const TIP: Vec3 = vec3(0.0, -0.08, 0.35);

fn booted(axes_seed: u64) -> Model {
    Figure { axes_seed, sole: Some([HEEL, TIP]), ..Figure::PLAIN }.build().model
}

fn level(height: f32) -> Option<Ground> {
    Some(Ground::new(height, Vec3::Y))
}

/// Takes a step of time, and stands the instance on the ground.
fn step(mover: &mut Mover, ground: impl Fn(Vec3) -> Option<Ground>) {
    let place = mover.run(1).position();
    let mut transform = mover.get().transform();
    transform.w_axis.y = ground(place).unwrap().height;
    mover.get().set_transform(transform).plant_feet(ground, 1.0).unwrap();
}

#[test]
fn a_planted_foot_does_not_slide_and_the_hips_do_not_jump_at_any_speed_on_stairs() -> Result<()> {
    for (model, metre) in odd_bodies(&plain_walker()) {
        let space = BlendSpace::by_velocity(&model, &["idle", "walk", "jog"])?;
        for (riser, speed) in
            [0.0, 0.17, -0.17].into_iter().flat_map(|riser| [0.3, 1.0, 1.5, 2.2].map(|speed| (riser, speed)))
        {
            let height = |point: Vec3| riser * (point.z / 0.3).floor();
            let mut mover = Mover::new(&model, metre, RootMotion::Translation);
            mover.get().blend_at(&space, Vec2::Y * speed * metre)?;
            let path = Vec::from_iter((0..240).map(|_| {
                step(&mut mover, |point| level(height(point)));
                [LeftToes, RightToes, Hips].map(|bone| mover.at(bone))
            }));

            let mut planted_frames = 0;
            for [before, now, after] in path[30..].array_windows() {
                for side in 0..2 {
                    // It may stand on its heel, or on the tips of its toes.
                    let tread = |toes: Vec3| height(toes - Vec3::Z * 0.12).max(height(toes + Vec3::Z * 0.06));
                    let is_down =
                        |frame: &[Vec3; 3]| (frame[side].y - TOES_HEIGHT - tread(frame[side])).abs() < 0.01;
                    if [before, now, after].into_iter().all(is_down) {
                        planted_frames += 1;
                        let slide = (now[side] - before[side]).xz().length() / FRAME;
                        assert!(slide < 0.05, "{slide} m/s at {speed} m/s on {riser}, {metre}");
                    }
                }
                let jolt = (after[2] - 2.0 * now[2] + before[2]).length() / FRAME;
                assert!(jolt < 1.5, "{jolt} m/s at {speed} m/s on {riser}");
            }
            assert!(
                planted_frames > if riser == 0.0 { 120 } else { 60 },
                "{planted_frames} at {speed} m/s on {riser}"
            );
        }
    }
    Ok(())
}

#[test]
fn on_a_level_floor_the_legs_keep_to_their_clip() -> Result<()> {
    for (model, metre) in odd_bodies(&plain_walker()) {
        let [mut planted, mut free] = [0, 1].map(|_| Mover::new(&model, metre, RootMotion::Translation));
        let space = BlendSpace::by_velocity(&model, &["walk"])?;
        for mover in [&mut planted, &mut free] {
            mover.get().blend_at(&space, Vec2::Y * metre)?;
        }
        for frame in 0..60 {
            step(&mut planted, |_| level(0.0));
            free.run(1);
            for part in [LeftUpperLeg, LeftLowerLeg, RightUpperLeg, RightLowerLeg] {
                assert_near(planted.turn_of(part) * Vec3::X, free.turn_of(part) * Vec3::X, 0.02);
                assert!(planted.turn_of(part).angle_between(free.turn_of(part)) < 0.3, "{part:?} in {frame}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_long_boot_neither_sinks_nor_slides_as_its_foot_rolls() -> Result<()> {
    for (axes_seed, pitch) in [(0, 0.35), (7, 0.35), (8, -0.5)] {
        let model = booted(axes_seed);
        let mut mover = Mover::new(&model, 1.0, RootMotion::Off);
        let (foot, standing) = (bone(&model, LeftFoot), mover.get().bone_transform(LeftFoot)?);
        let axis = mover.get().joint_transform(foot)?.inverse().transform_vector3(Vec3::X);
        let end = if pitch > 0.0 { TIP } else { HEEL };
        for frame in 0..=60 {
            let tilt = Quat::from_axis_angle(axis, pitch * frame as f32 / 60.0);
            mover.get().set_joint_offset(foot, Transform::from_rotation(tilt))?;
            step(&mut mover, |_| level(0.0));
            let now = mover.get().bone_transform(LeftFoot)?.transform_point3(end);
            assert_near(now, standing.transform_point3(end), 5e-3);
        }
    }
    Ok(())
}

#[test]
fn a_foot_that_swivels_beside_a_riser_finds_a_tread_and_stays_on_it() {
    let model = booted(0);
    for edge in (-20..20).map(|place| 0.02 * place as f32) {
        let mut mover = Mover::new(&model, 1.0, RootMotion::Off);
        let height = |point: Vec3| if point.z > edge { 0.17 } else { 0.0 };
        let path = Vec::from_iter((0..90).map(|frame| {
            let turn = Transform::from_rotation(Quat::from_rotation_y(0.002 * frame as f32));
            mover.get().set_joint_offset(bone(&model, LeftFoot), turn).unwrap();
            step(&mut mover, |point| level(height(point)));
            mover.get().bone_transform(LeftFoot).unwrap().transform_point3(HEEL.lerp(TIP, 0.75))
        }));
        assert!(path[50..].iter().all(|&ball| (ball.y - height(ball)).abs() < 2e-3), "{path:?} at {edge}");
    }
}

/// A round boot on each foot, whose heel partly follows the shin and whose front follows the toes. Gives the vertices of each.
fn with_round_boots(figure: Figure) -> (Model, [Range<usize>; 2]) {
    let model = Figure { has_round_boots: true, ..figure }.build().model;
    let (mut scene, id) = scene_of(&model);
    let count = positions(&mut scene, id).len();
    (model, [2, 1].map(|boots| count - boots * BOOT_VERTICES..count - (boots - 1) * BOOT_VERTICES))
}

#[test]
fn the_skin_of_a_rolling_foot_neither_slides_nor_sinks_nor_kicks_a_riser() -> Result<()> {
    let plain = Figure::PLAIN.build().model;
    let gaits = [
        ("idle", IDLE),
        ("walk", Walk { roll: 0.5, twist: 0.1, ..WALK }),
        ("jog", Walk { roll: 0.7, ..JOG }),
    ];
    let source = gaits
        .iter()
        .try_fold(plain.clone(), |model, (name, walk)| model.with_clip(name, walk.clip(&plain)))?;
    for figure in [Figure::PLAIN, Figure { axes_seed: 5, leg: [0.3, 0.25], ..Figure::PLAIN }] {
        let (model, boots) = with_round_boots(figure);
        let model = model.with_retargeted_clips(&source)?;
        let space = BlendSpace::by_velocity(&model, &["idle", "walk", "jog"])?;
        let grounds = [(0.0, 0.0), (0.16, 0.0), (-0.16, 0.0), (0.0, 0.35), (0.0, -0.35)];
        for ((riser, slope), share) in
            grounds.into_iter().flat_map(|ground| [0.2, 0.45, 0.7].map(|share| (ground, share)))
        {
            let height = |point: Vec3| riser * (point.z / 0.3).floor() + slope * point.z;
            let mut mover = Mover::new(&model, 1.0, RootMotion::Translation);
            mover.get().blend_at(&space, model.clip_velocity("jog")?.xz() * share)?;
            let frames = Vec::from_iter((0..200).map(|_| {
                step(&mut mover, |point| Some(Ground::new(height(point), vec3(0.0, 1.0, -slope))));
                let world = mover.get().transform();
                Vec::from_iter(
                    positions(&mut mover.scene, mover.id)
                        .into_iter()
                        .map(|point| world.transform_point3(point)),
                )
            }));

            let (mut contacts, case) =
                (0, format!("{share} of a jog on {riser} and {slope}, {:?}", figure.leg));
            for ([before, now], boot) in
                frames[30..].array_windows().flat_map(|pair| boots.clone().map(|boot| (pair, boot)))
            {
                let touches = |point: Vec3| point.y - height(point) < 0.005;
                let touching = boot.clone().filter(|&vertex| touches(before[vertex]) && touches(now[vertex]));
                if let Some(slide) =
                    touching.map(|vertex| (now[vertex] - before[vertex]).xz().length()).reduce(f32::min)
                {
                    contacts += 1;
                    assert!(slide / FRAME < 0.05, "{} m/s at {case}", slide / FRAME);
                }
                let is_buried = |point: &&Vec3| {
                    [-0.02, 0.02].iter().all(|aside| point.y < height(**point + Vec3::Z * aside) - 0.005)
                };
                assert_eq!(now[boot].iter().find(is_buried), None, "{case}");
            }
            assert!(contacts > 60, "{contacts} at {case}");
        }
    }
    Ok(())
}

#[test]
fn a_sprint_on_stairs_keeps_the_feet_below_the_hips_and_the_knees_ahead() -> Result<()> {
    for riser in [0.16, -0.16] {
        let mut mover = Mover::new(&plain_walker(), 1.0, RootMotion::Off);
        mover.get().play("jog")?.set_speed(2.5);
        for frame in 0..150 {
            mover.get().set_transform(at(0.0, 0.0, 2.5 * JOG.speed * frame as f32 * FRAME));
            step(&mut mover, |point| level(riser * (point.z / 0.3).floor()));
            let [thigh, knee, ankle] = [LeftUpperLeg, LeftLowerLeg, LeftFoot].map(|bone| mover.at(bone));
            assert!(frame < 30 || ankle.y < thigh.y - 0.1, "{ankle} and {thigh} in {frame} on {riser}");
            assert!((knee - thigh).cross(ankle - thigh).x > 0.0, "{frame} on {riser}");
        }
    }
    Ok(())
}

#[test]
fn a_body_that_stands_at_a_ledge_comes_to_rest_on_it() {
    let model = booted(0);
    for (edge, drop) in (1..12).flat_map(|edge| [0.62, 3.0].map(|drop| (0.03 * edge as f32, drop))) {
        let mut mover = Mover::new(&model, 1.0, RootMotion::Off);
        let path = Vec::from_iter((0..120).map(|_| {
            step(&mut mover, |point| level(if point.z > edge { -drop } else { 0.0 }));
            mover.get().bone_transform(LeftFoot).unwrap().transform_point3(HEEL)
        }));
        for heel in &path[60..] {
            assert_near(*heel, path[60].with_y(0.0), 2e-3);
        }
    }
}

#[test]
fn a_foot_that_lies_on_its_side_is_not_lifted() -> Result<()> {
    let (model, [boot, _]) = with_round_boots(Figure { leg: [0.2, 0.2], ..Figure::PLAIN });
    let mut mover = Mover::new(&model, 1.0, RootMotion::Off);
    let lowest = |mover: &mut Mover| {
        positions(&mut mover.scene, mover.id)[boot.clone()].iter().map(|point| point.y).fold(1.0, f32::min)
    };
    let turn = Quat::from_rotation_z(FRAC_PI_2);
    mover.get().set_joint_offset(bone(&model, LeftFoot), Transform::from_rotation(turn))?;
    let down = Vec3::NEG_Y * lowest(&mut mover);
    mover.get().set_joint_offset(bone(&model, LeftUpperLeg), Transform::from_translation(down))?;
    for _ in 0..30 {
        step(&mut mover, |_| level(0.0));
    }
    assert!(lowest(&mut mover).abs() < 5e-3, "{}", lowest(&mut mover));
    Ok(())
}

#[test]
fn planting_again_before_time_has_passed_changes_nothing() -> Result<()> {
    let model = with_round_boots(Figure::PLAIN).0;
    let model = model.with_clip("walk", Walk { roll: 0.5, ..WALK }.clip(&model))?;
    let mut mover = Mover::new(&model, 1.0, RootMotion::Translation);
    mover.get().blend_at(&BlendSpace::by_velocity(&model, &["walk"])?, Vec2::Y)?;
    let stairs = |point: Vec3| level(0.16 * (point.z / 0.3).floor());
    for _ in 0..120 {
        step(&mut mover, stairs);
        let first = positions(&mut mover.scene, mover.id);
        mover.get().plant_feet(stairs, 1.0)?;
        assert_eq!(positions(&mut mover.scene, mover.id), first);
    }
    Ok(())
}

#[test]
fn a_body_stays_still_while_either_foot_is_on_a_lift() -> Result<()> {
    for (side, other) in [(1.0, RightToes), (-1.0, LeftToes)] {
        let mut mover = Mover::new(&plain_walker(), 1.0, RootMotion::Off);
        mover.get().play("idle")?;
        let standing = [Hips, other].map(|bone| mover.at(bone));
        for frame in 0..30 {
            let mut lift = Ground::new(0.4 * frame as f32 * FRAME, Vec3::Y);
            lift.velocity = 0.4 * Vec3::Y;
            step(&mut mover, |point| if side * point.x > 0.01 { Some(lift) } else { level(0.0) });
            for (bone, place) in [Hips, other].into_iter().zip(standing) {
                assert_near(mover.at(bone), place, 2e-3);
            }
        }
    }
    Ok(())
}

#[test]
fn a_body_that_turns_on_the_spot_keeps_a_foot_on_the_floor() -> Result<()> {
    for rate in [1.0, 2.0, 3.0] {
        let mut mover = Mover::new(&plain_walker(), 1.0, RootMotion::Off);
        mover.get().play("idle")?;
        for frame in 0..180 {
            mover.get().set_transform(Mat4::from_rotation_y(rate * frame as f32 * FRAME));
            step(&mut mover, |_| level(0.0));
            let lower = mover.at(LeftToes).y.min(mover.at(RightToes).y) - TOES_HEIGHT;
            assert!(lower < 0.012, "{lower} in {frame} at {rate}");
        }
    }
    Ok(())
}

#[test]
fn a_foot_that_skims_the_floor_while_the_other_is_in_the_air_is_not_held_back() -> Result<()> {
    let mut mover = Mover::new(&plain_walker(), 1.0, RootMotion::Off);
    let model = mover.get().play("idle")?.model().clone();
    mover.get().set_joint_offset(
        bone(&model, RightUpperLeg),
        Transform::from_rotation(Quat::from_rotation_x(-0.8)),
    )?;
    let start = mover.at(LeftToes);
    for frame in 0..12 {
        let seconds = frame as f32 * FRAME;
        let swing = Transform::from_translation(Vec3::Z * 1.5 * seconds);
        mover.get().set_joint_offset(bone(&model, LeftUpperLeg), swing)?.set_transform(at(
            0.0,
            0.0,
            2.0 * seconds,
        ));
        step(&mut mover, |_| level(0.0));
    }
    assert_near(mover.at(LeftToes).with_y(start.y), start + Vec3::Z * 3.5 * 11.0 * FRAME, 0.03);
    Ok(())
}

#[test]
fn feet_stand_on_a_slope_and_a_weight_of_zero_lets_go() -> Result<()> {
    let normal = vec3(-0.3, 1.0, -0.2).normalize();
    let slope = |point: Vec3| Some(Ground::new(0.3 * point.x + 0.2 * point.z, normal));
    for (model, metre) in odd_bodies(&plain_walker()) {
        let mut mover = Mover::new(&model, metre, RootMotion::Translation);
        mover.get().play("idle")?;
        let animated = mover.at(LeftToes);
        for _ in 0..40 {
            step(&mut mover, slope);
        }
        for (foot, toes) in [(LeftFoot, LeftToes), (RightFoot, RightToes)] {
            assert!((mover.at(toes).dot(normal) - TOES_HEIGHT).abs() < 3e-3);
            assert_near(mover.turn_of(foot) * Vec3::Y, normal, 0.02);
        }
        let mut joints = Vec::new();
        mover.get().model_pose_before_ik(&mut joints);
        assert_near(joints[bone(&model, LeftToes).index()].w_axis.truncate() / metre, animated, 1e-4);
        mover.get().plant_feet(slope, 0.0)?;
        assert_near(mover.at(LeftToes), animated, 1e-4);
    }
    assert_fails(Puppet::new().get().plant_feet(slope, 1.0), ErrorKind::NotFound, &["no humanoid"]);
    Ok(())
}

#[test]
fn a_body_that_is_turned_and_pushed_steps_after_itself() -> Result<()> {
    let mut mover = Mover::new(&plain_walker(), 1.0, RootMotion::Off);
    mover.get().play("idle")?;
    let animated = [LeftToes, RightToes].map(|toes| mover.at(toes));
    let (mut last, mut place) = (animated, Mat4::IDENTITY);
    for frame in 0..240 {
        let seconds = frame.min(120) as f32 * FRAME;
        place = at(0.2 * seconds, 0.0, 0.0) * Mat4::from_rotation_y(seconds);
        mover.run(1).get().set_transform(place).plant_feet(|_| level(0.0), 1.0)?;
        let now = [LeftToes, RightToes].map(|toes| mover.at(toes));
        assert!((0..2).any(|side| (now[side] - last[side]).xz().length() < 1e-3), "frame {frame}");
        last = now;
    }
    for (toes, animated) in last.into_iter().zip(animated) {
        assert_near(toes, place.transform_point3(animated), 0.1);
    }
    Ok(())
}

#[test]
fn feet_ride_a_platform_leave_the_ground_with_the_body_and_survive_a_teleport() -> Result<()> {
    let mut mover = Mover::new(&plain_walker(), 1.0, RootMotion::Off);
    mover.get().play("idle")?;
    let animated = mover.at(LeftToes);
    let velocity = vec3(2.0, 1.0, 0.0);
    for frame in 0..60 {
        let place = velocity * frame as f32 * FRAME;
        let mut platform = Ground::new(place.y, Vec3::Y);
        platform.velocity = velocity;
        mover
            .run(1)
            .get()
            .set_transform(Mat4::from_translation(place))
            .plant_feet(|_| Some(platform), 1.0)?;
        assert_near(mover.at(LeftToes), place + animated, 2e-3);
    }
    for frame in 0..30 {
        let place = vec3(50.0, 3.0 + 0.1 * frame as f32, 0.0);
        mover
            .run(1)
            .get()
            .set_transform(Mat4::from_translation(place))
            .plant_feet(|_| level(if frame < 15 { 0.0 } else { f32::NAN }), 1.0)?;
        assert_near(mover.at(LeftToes), place + animated, 2e-3);
    }
    Ok(())
}

#[test]
fn planted_feet_are_drawn_where_they_are_read_and_allocate_nothing() -> Result<()> {
    let (gpu, mut mover) = (Gpu::new(), Mover::new(&plain_walker(), 1.0, RootMotion::Off));
    mover.get().play("walk")?;
    let allocations =
        in_steady_frames(|_| step(&mut mover, |point| level(if point.x > 0.05 { 0.3 } else { 0.0 })));
    assert_eq!(allocations, 0);
    assert!(mover.at(LeftToes).y > 0.3);
    for path in paths() {
        gpu.assert_deforms_alike(&mut gpu.renderer(on(path)), &mut mover.scene, mover.id);
    }
    Ok(())
}

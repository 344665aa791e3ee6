//! Roll, aim and rotation constraints.

use crate::support::*;

/// The joints "twist", "copy" and "source" in a row, each with its own turn at rest. Only the first two carry squares.
fn rig(rests: [Quat; 3]) -> (Model, [JointId; 3]) {
    let mut builder = ModelBuilder::new();
    let joints = [0, 1, 2].map(|index| {
        let rest = Transform::new(Vec3::X * index as f32, rests[index], Vec3::ONE);
        builder.add_joint(["twist", "copy", "source"][index], None, rest).unwrap()
    });
    for &joint in &joints[..2] {
        add(&mut builder, "", Binding::Joint(joint), unlit(WHITE), quad(Vec3::Y * 9.0, 0.5));
    }
    let mut clip = ClipBuilder::new();
    clip.add_rotation(
        joints[2],
        Interpolation::Linear,
        &[0.0, 1.0],
        &[Quat::IDENTITY, Quat::from_rotation_z(3.0)],
    );
    builder.add_clip("", clip).unwrap();
    (builder.build(), joints)
}

#[track_caller]
fn assert_turns(rests: [Quat; 3], kind: ConstraintKind, weight: f32, source: Quat, expected: Quat) {
    let (model, [twist, _, leader]) = rig(rests);
    let mut constraint = JointConstraint::new(twist, leader, kind);
    constraint.weight = weight;
    let (mut scene, id) = scene_of(&model.with_constraints(&[constraint]).unwrap());
    let instance = scene
        .instance_mut(id)
        .unwrap()
        .set_joint(leader, Transform::new(Vec3::X * 2.0, source, Vec3::ONE))
        .unwrap();
    let found = instance.pose().joints[0].rotation;
    assert!(found.dot(expected).abs() > 1.0 - 1e-6, "found {found}, expected {expected}");
}

#[test]
fn each_kind_turns_its_joint_as_the_specification_says() {
    let [x, y, z] = [Quat::from_rotation_x, Quat::from_rotation_y, Quat::from_rotation_z];
    let rests = [y(FRAC_PI_2), Quat::IDENTITY, z(0.3)];
    assert_turns(rests, ConstraintKind::Rotation, 0.5, z(0.3) * x(1.0), y(FRAC_PI_2) * x(0.5));
    // The joint's z lies along the parent's x. The source rolls about that, and then bends.
    assert_turns(rests, ConstraintKind::Roll(Vec3::Z), 1.0, y(0.7) * x(1.0) * z(0.3), y(FRAC_PI_2) * z(1.0));
    assert_turns(rests, ConstraintKind::Aim(Vec3::Y), 0.5, x(2.0), z(-PI / 4.0) * y(FRAC_PI_2));
}

#[test]
fn constraints_are_solved_in_order_and_drawn_where_the_clip_alone_would_be_culled() {
    let (model, [twist, copy, source]) = rig([Quat::IDENTITY; 3]);
    let chained = [
        JointConstraint::new(twist, copy, ConstraintKind::Rotation),
        JointConstraint::new(copy, source, ConstraintKind::Rotation),
    ];
    let (gpu, (mut scene, id)) =
        (Gpu::new(), scene_at(&model.with_constraints(&chained).unwrap(), FRAC_PI_2 / 3.0));
    scene.instance_mut(id).unwrap().set_transform(at(9.0, 0.0, 0.0));
    for config in every_path() {
        let mut view = front();
        view.lod = Some(Lod::new(&view, 64, 1.0));
        assert_eq!(gpu.draw(&mut gpu.renderer(config), &mut scene, &view).covered(), 128);
    }
}

#[test]
fn a_circle_and_a_second_constraint_are_refused() {
    let (model, [twist, copy, source]) = rig([Quat::IDENTITY; 3]);
    let follow = |joint, source| JointConstraint::new(joint, source, ConstraintKind::Rotation);
    assert_fails(
        model.with_constraints(&[follow(twist, copy), follow(copy, twist)]),
        ErrorKind::Invalid,
        &["circle"],
    );
    assert_fails(
        model.with_constraints(&[follow(twist, copy), follow(twist, source)]),
        ErrorKind::Invalid,
        &["\"twist\""],
    );
}

//! Overlays.

use crate::support::*;

fn overlaid(scene: &mut Scene, overlay: Overlay) -> Picture {
    let gpu = Gpu::new();
    gpu.capture(|| gpu.renderer(Config::default()).frame().draw_overlay(scene, &front(), overlay).unwrap())
}

#[test]
fn lines_show_the_skeleton_the_boxes_and_the_normals() -> Result<()> {
    let Puppet(mut scene, id) = Puppet::new();
    scene.instance_mut(id)?.play("bend")?.seek(1.0).set_transform(at(0.06, 0.06, 0.0));
    let skeleton = overlaid(&mut scene, Overlay::Skeleton);
    assert!(skeleton.at(0.06, 0.5) != BLACK && skeleton.at(-0.5, 1.06) != BLACK && skeleton.covered() <= 20);
    for overlay in [Overlay::JointBoxes, Overlay::Bounds] {
        let picture = overlaid(&mut scene, overlay);
        assert!(
            picture.at(-1.44, 1.0) != BLACK
                && picture.at(-1.0, 1.56) != BLACK
                && picture.at(-1.0, 1.0) == BLACK,
            "{overlay:?}"
        );
    }
    let (mut scene, id) = scene_of(&slider());
    scene.instance_mut(id)?.set_transform(
        at(0.0, 0.06, 0.0) * Mat4::from_rotation_y(FRAC_PI_2) * Mat4::from_scale(vec3(1.0, 1.0, 100.0)),
    );
    assert_color(overlaid(&mut scene, Overlay::Normals).at(1.0, 0.56), [128, 128, 255]);
    Ok(())
}

#[test]
fn colours_show_weights_batches_and_levels() -> Result<()> {
    let Puppet(mut scene, id) = Puppet::new();
    let joints = scene.instance(id)?.model().joints().clone();
    for (joint, color) in [("hand", RED), ("root", BLUE)] {
        assert_eq!(overlaid(&mut scene, Overlay::Weights(joints.find(joint)?)).at(2.0, 0.0), color);
    }
    let (mut scene, _) = scene_of(&still([-2.0, 2.0].map(|x| (unlit(WHITE), quad(Vec3::X * x, 1.0)))));
    let [batches, levels] = [Overlay::Batches, Overlay::Lod].map(|overlay| overlaid(&mut scene, overlay));
    assert!(
        batches.at(-2.0, 0.0) != batches.at(2.0, 0.0)
            && levels.at(-2.0, 0.0) == levels.at(2.0, 0.0)
            && levels.covered() == 512
    );
    Ok(())
}

#[test]
fn surface_overlays_leave_out_hidden_parts_and_show_flat_normals() -> Result<()> {
    let (mut builder, mut flat) = (ModelBuilder::new(), quad(Vec3::ZERO, 2.0));
    flat.normals.clear();
    let joint = builder.add_joint("carrier", None, Transform::IDENTITY)?;
    builder.add_joint("idle", None, Transform::IDENTITY)?;
    let part = add(&mut builder, "", Binding::Joint(joint), unlit(WHITE), flat);
    let model = builder.build();
    assert_eq!([model.joint_has_weights("carrier")?, model.joint_has_weights("idle")?], [true, false]);
    let (mut scene, _) = scene_of(&model);
    for is_visible in [true, false] {
        for instance in scene.instances_mut() {
            instance.set_transform(Mat4::from_rotation_y(0.5) * Mat4::from_scale(vec3(1.0, 1.0, 40.0)));
            instance.set_part_visible(part, is_visible)?;
        }
        for overlay in [Overlay::Normals, Overlay::Weights(joint)] {
            assert_eq!(overlaid(&mut scene, overlay).covered() > 10, is_visible, "{overlay:?}");
        }
    }
    Ok(())
}

#[test]
fn a_wireframe_lies_on_the_edges_of_the_posed_surface() -> Result<()> {
    let (gpu, (mut scene, id)) = (Gpu::new(), scene_of(&still([(unlit(RED), quad(Vec3::ZERO, 2.0))])));
    scene.instance_mut(id)?.set_transform(at(0.06, 0.06, 0.0));
    let mut renderer = gpu.renderer(Config::default());
    let picture = gpu.capture(|| {
        renderer.draw(&mut scene, &front()).unwrap();
        renderer.frame().draw_overlay(&mut scene, &front(), Overlay::Wireframe).unwrap();
    });
    assert!(
        picture.at(1.06, 1.06)[1] > 200 && picture.at(0.0, 2.06)[1] > 200 && picture.at(1.0, -1.0) == RED
    );
    Ok(())
}

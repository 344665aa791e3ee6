//! Models without meshes, and the boxes that stand for those.

use crate::support::allocations::with_growth;
use crate::support::characters::person;
use crate::support::gltf::*;
use crate::support::walker::*;
use crate::support::*;

#[test]
fn a_server_retargets_walks_and_plants_as_its_client_does() -> Result<()> {
    let source = plain_walker();
    for (client, metre) in odd_bodies(&source) {
        let server = client.without_clips().without_meshes().with_retargeted_clips(&source)?;
        let client = client.without_clips().with_retargeted_clips(&source)?;
        assert_eq!((server.batches().len(), server.bounds()), (0, client.bounds()));
        let [on_server, on_client] = [&server, &client].map(|model| {
            let mut mover = Mover::new(model, metre, RootMotion::Full);
            let gaits = BlendSpace::by_velocity(model, &["idle", "walk", "jog"]).unwrap();
            for _ in 0..30 {
                mover.get().blend_at(&gaits, Vec2::Y * metre).unwrap();
                mover.run(1).get().plant_feet(|_| Some(Ground::new(0.05, Vec3::Y)), 1.0).unwrap();
            }
            (mover.position(), mover.get().pose().clone(), mover.get().playback())
        });
        assert_eq!(on_server, on_client);
    }
    Ok(())
}

#[test]
fn a_ray_meets_the_box_of_a_posed_joint() -> Result<()> {
    let client = person(1, |_, _| {});
    let server = client.without_meshes();
    let head = server.hit_box("head")?;
    assert_eq!(head, client.hit_box("head")?);
    assert_near(head.center(), Vec3::Y * 0.13, 1e-4);

    let (mut scene, id) = scene_at(&server, 0.0);
    let shin = scene.instance_mut(id)?.joint_transform("left shin")?.transform_point3(vec3(0.0, -0.4, 0.0));
    let hit = scene.pick(shin + Vec3::X * 5.0, Vec3::NEG_X, 1)?.unwrap();
    assert_eq!(hit.joint, Some(server.joints().find("left shin")?));
    assert!((hit.distance - (5.0 - server.hit_box("left shin")?.max.x)).abs() < 1e-3);
    assert_eq!(scene.pick(vec3(0.7, 1.7, 5.0), Vec3::NEG_Z, 1)?, None);
    assert_eq!(Gpu::new().picture(Config::default(), &mut scene).covered(), 0);
    assert_fails(server.with_garment("coat", &client), ErrorKind::Invalid, &["without_meshes"]);
    Ok(())
}

#[test]
fn a_load_without_meshes_reads_no_image_and_keeps_little() -> Result<()> {
    let mut file = Gltf::skinned();
    file.textured(&vec![7; 300_000]);
    let (bytes, mut options) = (file.glb(), LoadOptions::default());
    options.without_meshes = true;
    let (model, held) =
        with_growth(|| Model::from_bytes("a.glb", &bytes, &options, |_| unreachable!()).unwrap());
    assert!(held < 20_000 && model.warnings().is_empty(), "{held} bytes, {:?}", model.warnings());
    assert_eq!(model.bounds(), file.load()?.bounds());
    Ok(())
}

#[test]
fn a_ray_passes_hidden_parts_and_meets_meshes_without_joints() -> Result<()> {
    let mut builder = ModelBuilder::new();
    for (name, z) in [("near", 1.0), ("far", 0.0)] {
        add(&mut builder, name, Binding::Static, Material::default(), quad(Vec3::Z * z, 1.0));
    }
    let server = builder.build().without_meshes();
    let (mut scene, id) = scene_of(&server);
    for (name, distance) in [("near", 4.0), ("far", 5.0)] {
        let hit = scene.pick(Vec3::Z * 5.0, Vec3::NEG_Z, 1)?.unwrap();
        assert_eq!((hit.part, hit.distance), (server.parts().find(name)?, distance));
        scene.instance_mut(id)?.set_part_visible(name, false)?;
    }
    assert_eq!(scene.pick(Vec3::Z * 5.0, Vec3::NEG_Z, 1)?, None);
    Ok(())
}

//! A scene and a run of calls that reach every kind of GL work.

use super::*;

/// Something of every kind: static, rigged, morphed, textured and blended.
pub fn busy_scene() -> (Scene, InstanceId) {
    let mut scene = crowd(&Soup { morphs: 2, influences: 6, ..Soup::SMALL }.build(14), 4);
    let mut glass = unlit(WHITE);
    glass.base_color_map =
        Some(Image::from_rgba(3, 3, (0..36).map(|byte| byte * 7).collect()).unwrap().into());
    glass.alpha_mode = AlphaMode::Blend;
    scene.spawn(
        &still([(glass, quad(Vec3::Z * 3.0, 3.0)), (unlit(WHITE), quad(Vec3::ZERO, 1.0))]),
        Mat4::IDENTITY,
    );
    let id = scene.spawn(&slider(), at(0.0, 2.0, 0.0));
    (scene, id)
}

pub fn do_everything(mut renderer: Renderer) {
    let (mut scene, id) = busy_scene();
    renderer.warm_up(&slider(), &Lighting::default(), WarmUp::default()).unwrap();
    renderer.read_back(&mut scene, id).unwrap();
    renderer.draw(&mut scene, &front()).unwrap();

    let (mut lit, _) = scene_of(&still([(Material::default(), quad(Vec3::Z * 5.0, 0.8))]));
    lit.lighting = Lighting::studio();
    lit.lighting.shadows = Some(small_shadows(1));
    renderer.draw(&mut lit, &front()).unwrap();
    let mut styled = Pass::opaque();
    styled.set_blend(Blend::Add).set_depth_test(DepthTest::Always).set_cull(Cull::None);
    styled.set_alpha_to_coverage(true).set_color_mask([true, false, true, true]);
    renderer.frame().draw(&mut lit, &front(), &styled).unwrap();

    renderer.frame().draw_overlay(&mut scene, &front(), Overlay::Bounds).unwrap();
    renderer.destroy();
}

pub fn small_shadows(cascades: u32) -> Shadows {
    let mut shadows = Shadows::new(14.0);
    (shadows.cascades, shadows.size) = (cascades, 256);
    shadows
}

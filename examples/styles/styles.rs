//! The passes and materials of each style.

use rigl::{Blend, Cull, DepthTest, Material, MaterialShader, Model, Pass, Renderer, Result, ShaderSource};

/// The tags of materials: the default one, and that of hair.
pub const PLAIN: u32 = 1;
pub const HAIR: u32 = 2;

const OUTLINE_WIDTH: f32 = 0.012;

macro_rules! shader {
    ($file:literal) => {
        ShaderSource::new($file, include_str!($file))
    };
}

pub fn toon(renderer: &mut Renderer) -> Result<Pass> {
    let mut pass = Pass::opaque();
    renderer.set_shader(&mut pass, &shader!("toon.frag"))?;
    Ok(pass)
}

pub fn outline(renderer: &mut Renderer) -> Result<Pass> {
    let mut pass = Pass::opaque();
    pass.set_cull(Cull::Front).set_floats("width", &[OUTLINE_WIDTH]);
    renderer.set_vertex_hook(&mut pass, &shader!("outline.glsl"), OUTLINE_WIDTH)?;
    renderer.set_shader(&mut pass, &shader!("ink.frag"))?;
    Ok(pass)
}

/// Draw it after the walls and before the character itself, which would otherwise count as a wall.
pub fn x_ray(renderer: &mut Renderer) -> Result<Pass> {
    let mut pass = Pass::opaque();
    pass.set_depth_test(DepthTest::Farther).set_depth_write(false).set_blend(Blend::Add);
    renderer.set_shader(&mut pass, &shader!("x_ray.frag"))?;
    Ok(pass)
}

/// The model with a shader on each of its materials, which the built-in passes then use.
pub fn dissolving(model: &Model) -> Result<Model> {
    let shader = MaterialShader::new(&shader!("dissolve.frag"))?;
    let mut dissolving = model.clone();
    for (id, _) in model.materials().iter() {
        let mut material: Material = model.material(id)?.clone();
        material.shader = Some(shader.clone());
        material.double_sided = true;
        material.values.set_floats("ember", &[6.0, 1.5, 0.2]);
        dissolving = dissolving.with_material(id, material)?;
    }
    Ok(dissolving)
}

/// Everything but hair.
pub fn plain() -> Pass {
    let mut pass = Pass::opaque();
    pass.set_material_tags(PLAIN);
    pass
}

pub fn hair() -> Pass {
    let mut pass = Pass::opaque();
    pass.set_material_tags(HAIR).set_alpha_to_coverage(true);
    pass
}

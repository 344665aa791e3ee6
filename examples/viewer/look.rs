//! The light, the background, and what the surface shows.

use crate::common::canvas::BACKGROUND;
use crate::flags::Flags;
use rigl::glam::{Quat, Vec3};
use rigl::{Environment, Frame, Lighting, Pass, Renderer, Result, Scene, ShaderSource, View};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Surface {
    Shaded,
    BaseColor,
    /// The shading normals in the world, with any normal map
    Normals,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Light {
    Studio,
    Plain,
}

pub struct Look {
    pub surface: Surface,
    pub light: Light,
    /// It takes the place of the studio's.
    environment: Option<Environment>,
    /// By how many degrees the light is turned about the model, and the sun is raised.
    pub turn: f32,
    pub lift: f32,
    /// These multiply the light's own values.
    pub sun: f32,
    pub surroundings: f32,
    pub exposure: f32,
    /// In sRGB.
    pub background: [u8; 3],
    /// The opaque and the blended pass of a surface that is not shaded.
    passes: Option<(Surface, [Pass; 2])>,
}

impl Look {
    pub fn new(flags: &Flags) -> Result<Self> {
        Ok(Self {
            surface: flags.show,
            light: if flags.plain_light { Light::Plain } else { Light::Studio },
            environment: flags.environment.as_ref().map(Environment::load).transpose()?,
            turn: 0.0,
            lift: 0.0,
            sun: 1.0,
            surroundings: 1.0,
            exposure: flags.exposure,
            background: BACKGROUND.truncate().to_array().map(|channel| (channel * 255.0).round() as u8),
            passes: None,
        })
    }

    /// The light comes from the front, whichever way the model faces.
    pub fn lighting(&self, forward: Vec3) -> Lighting {
        let mut lighting = if self.light == Light::Studio { Lighting::studio() } else { Lighting::default() };
        lighting.environment = lighting.environment.map(|studio| self.environment.clone().unwrap_or(studio));
        lighting.environment_rotation = forward.x.atan2(forward.z) + self.turn.to_radians();
        let raised =
            Quat::from_axis_angle(lighting.sun_direction.cross(Vec3::Y).normalize(), self.lift.to_radians());
        lighting.sun_direction =
            Quat::from_rotation_y(lighting.environment_rotation) * raised * lighting.sun_direction;

        lighting.sun *= self.sun;
        lighting.sky *= self.surroundings;
        lighting.ground *= self.surroundings;
        lighting.environment_intensity = self.surroundings;
        lighting.exposure = self.exposure;
        lighting
    }

    /// Compiles the shader of the chosen surface, if that has changed.
    pub fn prepare(&mut self, renderer: &mut Renderer) -> Result<()> {
        self.passes.take_if(|(surface, _)| *surface != self.surface);
        if self.surface != Surface::Shaded && self.passes.is_none() {
            let source = ShaderSource::new("surface.frag", include_str!("surface.frag"));
            let source = source.with_define("SHOWS_NORMALS", u8::from(self.surface == Surface::Normals));
            let mut passes = [Pass::opaque(), Pass::blended()];
            for pass in &mut passes {
                renderer.set_shader(pass, &source)?;
            }
            self.passes = Some((self.surface, passes));
        }
        Ok(())
    }

    pub fn draw(&self, frame: &mut Frame, scene: &mut Scene, view: &View) -> Result<()> {
        match &self.passes {
            Some((_, passes)) => passes.iter().try_for_each(|pass| frame.draw(scene, view, pass)),
            None => frame.draw_builtin(scene, view),
        }
    }
}

//! Two armed teams of several kinds of character, who play all their clips under the sun's shadows.

use crate::grid::{Grid, cycle_offset, start_fraction};
use anyhow::{Context, Result};
use rigl::glam::{Mat4, Quat, Vec3, vec4};
use rigl::{HumanBone, InstanceId, Model, Scene, Shadows};
use std::f32::consts::TAU;

const HEIGHT: f32 = 1.8;
pub const SPACING: f32 = 2.5;

/// One in so many blends two clips with new weights in every frame, and one in so many has a layer on the upper body.
const BLENDING_ONE_IN: u32 = 5;
const LAYERED_ONE_IN: u32 = 7;

/// They share the first few clips, as the units of a game do.
const MOST_CLIPS: usize = 6;

pub struct Army {
    blending: Vec<(InstanceId, u32)>,
    seconds: f32,
}

impl Army {
    pub fn spawn(scene: &mut Scene, grid: &Grid, models: &[Model], prop: Option<&Model>) -> Result<Self> {
        scene.lighting.shadows = Some(Shadows::new(grid.extent()));
        let humanoids: Vec<_> = models.iter().map(Model::humanoid).collect();

        let mut blending = Vec::new();
        for index in 0..grid.count {
            let kind = (cycle_offset(index) * models.len() as f32) as usize;
            let (model, place) = (&models[kind], grid.position(index));
            let scale = Vec3::splat(HEIGHT / (model.bounds().max.y - model.bounds().min.y));
            let turn = Quat::from_rotation_y(start_fraction(index) * TAU);
            let id = scene.spawn(model, Mat4::from_scale_rotation_translation(scale, turn, place));

            let clip_count = model.clips().len().min(MOST_CLIPS);
            let unit = scene.instance_mut(id)?;
            if clip_count > 0 {
                unit.play(index as usize % clip_count)?.seek(start_fraction(index));
            }
            unit.set_material_color(
                0,
                if place.x < 0.0 { vec4(0.8, 0.1, 0.1, 1.0) } else { vec4(0.1, 0.2, 0.8, 1.0) },
            )?;
            if let Some(spine) = humanoids[kind]
                .joint(HumanBone::Spine)
                .filter(|_| index % LAYERED_ONE_IN == 0 && clip_count > 0)
            {
                unit.animation_layer(0).set_branch_mask(spine, 1.0)?.play(clip_count - 1)?;
            }
            if index % BLENDING_ONE_IN == 0 && clip_count > 1 {
                blending.push((id, index));
            }

            if let Some(prop) = prop {
                let hand = humanoids[kind]
                    .joint(HumanBone::RightHand)
                    .context("--prop needs models with a right hand")?;
                let unit_scale = unit.transform().x_axis.length();
                let scale = 0.5 * HEIGHT / (prop.bounds().diagonal() * unit_scale);
                let held = scene.spawn(prop, Mat4::from_scale(Vec3::splat(scale)));
                scene.attach(held, id, hand)?;
            }
        }
        Ok(Self { blending, seconds: 0.0 })
    }

    pub fn update(&mut self, scene: &mut Scene, seconds: f32) -> Result<()> {
        self.seconds += seconds;
        for &(id, index) in &self.blending {
            let pace = 0.5 + 0.4 * (self.seconds + start_fraction(index) * TAU).sin();
            scene.instance_mut(id)?.blend(&[(0, 1.0 - pace), (1, pace)])?;
        }
        Ok(())
    }
}

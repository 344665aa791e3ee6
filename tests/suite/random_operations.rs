//! A scene that is drawn and questioned between random changes, against a twin that has only had the changes.
//!
//! The twin is built afresh for each comparison, so nothing that it or its renderer keeps can be stale.

use crate::support::recipes::*;
use crate::support::*;
use fastrand::Rng;

const SEEDS: u64 = 30;
const FRAMES: usize = 25;

/// A scene, and the seeds of the changes that made it.
struct Story {
    /// Two builds of one rig, so that an instance can switch between them.
    models: [Model; 2],
    scene: Scene,
    ids: Vec<InstanceId>,
    changes: Vec<u64>,
}

impl Story {
    fn new(models: [Model; 2]) -> Self {
        Self { models, scene: Scene::new(), ids: Vec::new(), changes: Vec::new() }
    }

    fn twin(&self) -> Result<Self> {
        let mut twin = Self::new(self.models.clone());
        for &seed in &self.changes {
            twin.change(seed)?;
        }
        Ok(twin)
    }

    /// Makes the one change that `seed` stands for.
    fn change(&mut self, seed: u64) -> Result<()> {
        self.changes.push(seed);
        let rng = &mut Rng::with_seed(seed);
        if self.ids.len() < 6 {
            return self.spawn(rng);
        }

        let index = rng.usize(..self.ids.len());
        let id = self.ids[index];
        match rng.u8(..20) {
            0 => self.spawn(rng)?,
            1 => self.scene.despawn(self.ids.remove(index))?,
            2 | 3 => {
                // A cycle is refused, in both scenes alike.
                let carrier = self.ids[rng.usize(..self.ids.len())];
                if self.scene.attach(id, carrier, rng.usize(..4)).is_ok() {
                    self.scene.instance_mut(id)?.set_transform(random_transform(rng, 0.5).to_mat4());
                }
            }
            4 => self.scene.detach(id)?,
            5..=8 => self.scene.advance(rng.f32() * 0.8 - 0.2),
            9 => self.scene.set_motion_history(rng.u8(..3) == 0),
            10 => {
                for instance in self.scene.instances_mut() {
                    instance.set_transform(instance.transform() * at(0.1, 0.0, 0.0));
                }
            }
            _ => change_instance(self.scene.instance_mut(id)?, &self.models, rng)?,
        }
        Ok(())
    }

    fn spawn(&mut self, rng: &mut Rng) -> Result<()> {
        let id = self.scene.spawn(&self.models[0], random_place(rng));
        self.ids.push(id);
        randomize_recipe(self.scene.instance_mut(id)?.set_tint(random_tint(rng)), rng)
    }
}

/// Mostly in the front view, and often across its edge.
fn random_place(rng: &mut Rng) -> Mat4 {
    random_transform(rng, 4.0).to_mat4() * Mat4::from_scale(Vec3::splat(3.0))
}

fn random_tint(rng: &mut Rng) -> Vec4 {
    random_vector(rng).abs().extend(1.0)
}

fn change_instance(instance: &mut Instance, models: &[Model; 2], rng: &mut Rng) -> Result<()> {
    match rng.u8(..20) {
        0 => instance.set_transform(random_place(rng)),
        1 => instance.set_tint(random_tint(rng)),
        2 => instance.set_model(&models[rng.usize(..2)])?,
        3 => instance.set_part_visible(0, rng.bool())?,
        4 => instance.set_skin_once(rng.bool()),
        5 => instance.set_layer_mask(rng.u32(..4)),
        6 => instance.set_speed(0.0),
        7 => instance.set_visible(rng.u8(..4) > 0),
        8 => instance.set_material_color(0, random_tint(rng))?,
        9 => instance.set_flash(random_tint(rng).truncate() * 0.1),
        10 => instance.set_material_visible(0, rng.u8(..4) > 0)?,
        11 => instance.set_event_reporting(rng.bool()).reset_motion(),
        _ => return change_recipe(instance, rng),
    };
    Ok(())
}

/// Allows for a few pixels on edges, since the twin steps its clips in other strides.
#[track_caller]
fn assert_same_picture(found: &Picture, expected: &Picture, context: &str) {
    let pixels = found.0.chunks(4).zip(expected.0.chunks(4));
    let wrong = pixels.filter(|(found, expected)| found != expected).count();
    assert!(wrong <= 3, "{context}: {wrong} of {} pixels differ", expected.covered());
}

#[track_caller]
fn assert_same_positions(found: &[Vec3], expected: &mut Instance, context: &str) {
    let distances = found.iter().zip(reference_positions(expected)).map(|(a, b)| a.distance(b));
    let error = distances.fold(0.0, f32::max) / expected.bounds().diagonal();
    assert!(error < 1e-3, "{context}: off by {error} of its size");
}

#[test]
fn a_long_lived_scene_draws_as_a_fresh_twin_does() -> Result<()> {
    let gpu = Gpu::new();
    let mut renderers = [Config::default(), on(BoneStorage::Uniform)].map(|config| gpu.renderer(config));
    let mut twin_renderer = gpu.renderer(on(BoneStorage::Cpu));
    let mut covered = 0;
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let mut story = Story::new([tripods(seed), tripods(seed)]);
        while story.ids.len() < 6 {
            story.change(rng.u64(..))?;
        }

        for frame_number in 0..FRAMES {
            let context = format!("seed {seed}, frame {frame_number}");
            let mut frame = renderers[rng.usize(..2)].frame();
            // Earlier draws of the frame see other instances, and changes come between the draws.
            for _ in 0..rng.usize(..3) {
                let mut aside = front();
                aside.view *= Mat4::from_translation(random_vector(rng) * 6.0);
                frame.draw(&mut story.scene, &aside, &Pass::opaque())?;
                for _ in 0..rng.usize(..4) {
                    story.change(rng.u64(..))?;
                }
            }
            let index = rng.usize(..story.ids.len());
            let id = story.ids[index];
            if rng.u8(..4) == 0 {
                story.scene.instance_mut(id)?.joint_transform(2)?;
            }

            let mut twin = story.twin()?;
            let found = gpu.capture(|| frame.draw(&mut story.scene, &front(), &Pass::opaque()).unwrap());
            let expected = gpu.draw(&mut twin_renderer, &mut twin.scene, &front());
            assert_same_picture(&found, &expected, &context);
            covered += expected.covered();

            let origin = (random_vector(rng).truncate() * 3.0).extend(50.0);
            let [found, expected] = [&mut story.scene, &mut twin.scene].map(|scene| {
                scene.pick(origin, Vec3::NEG_Z, u32::MAX).unwrap().map_or(0.0, |hit| hit.distance)
            });
            assert!((found - expected).abs() < 0.05, "{context}: picked at {found} for {expected}");

            if rng.u8(..3) == 0 {
                frame.skin(&mut story.scene, &[id])?;
                let cached = cached_positions(&gpu, &frame, &story.scene, id);
                assert_same_positions(&cached, twin.scene.instance_mut(twin.ids[index])?, &context);
            }
        }
    }
    assert!(covered > 50 * FRAMES * SEEDS as usize, "the pictures show too little to compare");
    Ok(())
}

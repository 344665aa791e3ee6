//! Times each feature from Rust and from C, at a usual size and at ten times that.

use crate::c_host::*;
use crate::common::runner::TIME_STEP;
use crate::harness::{Harness, fastest_ms};
use crate::scenes::{Grid, STAGGER, empty_pass};
use anyhow::{Result, ensure};
use rigl::glam::{Mat4, Quat, Vec3, vec3};
use rigl::{
    ARKIT_NAMES, Config, Ground, HumanBone, Instance, JointId, Lod, Model, Playback, Renderer, Shadows,
    TrackedBone,
};
use std::ffi::CString;
use std::hint::black_box;
use std::ptr::null;

/// Rust and C take turns, with this many frames in each.
const TURNS: usize = 4;
const FRAMES: usize = 4;
const RAYS: usize = 10;

/// What is done with a crowd in each frame, after its step.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Blending,
    FarBlending,
    Queries,
    Planting,
    Picking,
    Springs,
    Tracking,
    Saving,
    Shadows,
}

const CROWDS: [(Work, &str, u32); 9] = [
    (Work::Blending, "Moving and blending", 10_000),
    (Work::FarBlending, "The same under a `Lod`", 10_000),
    (Work::Queries, "Reading each one's deepest joint", 1000),
    (Work::Planting, "Planting each one's feet", 1000),
    (Work::Picking, "Picking with ten rays", 1000),
    (Work::Springs, "Posing with springs in the wind", 1000),
    (Work::Tracking, "Setting 55 bones and 52 face values on each", 100),
    (Work::Saving, "Saving and restoring each", 1000),
    (Work::Shadows, "A whole frame with shadows under a `Lod`", 1000),
];

/// Milliseconds.
struct Timing {
    rust: f64,
    c: f64,
}

/// The same models on both sides.
struct Models {
    rust: Model,
    c: Owned,
}

pub fn print_table(harness: &Harness) -> Result<()> {
    // C has no way to reach the built-in character.
    let Some(path) = &harness.model_path else { return Ok(()) };
    println!(
        "\n| Feature | Usual size | From Rust, ms | Ten times the size / that | From C / Rust | The same at ten times |"
    );
    println!("|---|---|---|---|---|---|");

    let mut models = Models { rust: Model::load(path)?, c: Owned::load(path)? };
    print_sizes("Adding garments, each a copy of the model", 2, |count| time_garments(&models, count))?;
    if let Some(clips) = &harness.clips_path {
        let source = Models { rust: Model::load(clips)?, c: Owned::load(clips)? };
        print_sizes("Retargeting the clips", 1, |count| time_retargeting(&models, &source, count))?;
        let c = Owned::new(rigl_model_with_retargeted_clips(models.c.0, source.c.0))?;
        models = Models { rust: models.rust.with_retargeted_clips(&source.rust)?, c };
    }

    for (work, title, count) in CROWDS {
        let is_possible = match work {
            Work::Springs => !models.rust.springs().is_empty(),
            Work::Planting | Work::Tracking => models.rust.humanoid().joint(HumanBone::LeftFoot).is_some(),
            _ => true,
        };
        if is_possible && models.rust.clips().len() >= 2 {
            print_sizes(title, count, |count| time_crowd(harness, &models, work, count))?;
        }
    }
    Ok(())
}

fn print_sizes(title: &str, count: u32, time: impl Fn(u32) -> Result<Timing>) -> Result<()> {
    let (usual, large) = (time(count)?, time(10 * count)?);
    let [growth, c, large_c] = [large.rust / usual.rust, usual.c / usual.rust, large.c / large.rust];
    println!("| {title} | {count} | {:.2} | {growth:.1} | {c:.2} | {large_c:.2} |", usual.rust);
    Ok(())
}

fn in_turns(
    runs: usize,
    mut rust: impl FnMut() -> Result<()>,
    mut c: impl FnMut() -> Result<()>,
) -> Result<Timing> {
    let mut fastest = Timing { rust: f64::INFINITY, c: f64::INFINITY };
    for _ in 0..TURNS {
        fastest.rust = fastest.rust.min(fastest_ms(runs, &mut rust)?);
        fastest.c = fastest.c.min(fastest_ms(runs, &mut c)?);
    }
    Ok(fastest)
}

fn time_garments(models: &Models, count: u32) -> Result<Timing> {
    let rust = || {
        let mut dressed = models.rust.clone();
        for number in 0..count {
            dressed = dressed.with_garment(&number.to_string(), &models.rust)?;
        }
        Ok(())
    };
    let c = || {
        let mut dressed: Option<Owned> = None;
        for number in 0..count {
            let (name, wearer) = (CString::new(number.to_string())?, dressed.as_ref().unwrap_or(&models.c));
            // SAFETY: the name is a C string.
            dressed =
                Some(Owned::new(unsafe { rigl_model_with_garment(wearer.0, name.as_ptr(), models.c.0) })?);
        }
        Ok(())
    };
    in_turns(1, rust, c)
}

/// Each result is dropped, so that the next cannot share its clips.
fn time_retargeting(models: &Models, source: &Models, count: u32) -> Result<Timing> {
    let rust =
        || (0..count).try_for_each(|_| Ok(models.rust.with_retargeted_clips(&source.rust).map(drop)?));
    let c = || {
        (0..count)
            .try_for_each(|_| Owned::new(rigl_model_with_retargeted_clips(models.c.0, source.c.0)).map(drop))
    };
    in_turns(1, rust, c)
}

/// What the game has worked out for a frame.
struct Input {
    places: Vec<Mat4>,
    clips: Vec<[u32; 2]>,
    weights: Vec<[f32; 2]>,
    joint: JointId,
    /// From the eye, through the middles of some characters.
    eye: Vec3,
    rays: Vec<Vec3>,
    bones: Vec<TrackedBone>,
    /// For C, the names of those and of the face's values.
    names: [Vec<CString>; 2],
}

impl Input {
    fn new(model: &Model, grid: &Grid) -> Result<Self> {
        let places: Vec<Mat4> = grid.scene.instances().map(Instance::transform).collect();
        let depth = |&joint: &JointId| {
            std::iter::successors(Some(joint), |&joint| model.joint_parent(joint).ok()?).count()
        };
        let joint = model.joints().iter().map(|(joint, _)| joint).max_by_key(depth);
        let eye = grid.view.view.inverse().transform_point3(Vec3::ZERO);
        let targets = places.iter().step_by(places.len() / RAYS);
        let weights = (0..places.len()).map(|index| 0.4 * (index as f32).sin());
        Ok(Self {
            clips: vec![[0, 1]; places.len()],
            weights: weights.map(|lean| [0.5 + lean, 0.5 - lean]).collect(),
            joint: joint.map_or_else(|| model.joints().find(0), Ok)?,
            eye,
            rays: targets.map(|place| place.transform_point3(model.bounds().center()) - eye).collect(),
            places,
            bones: HumanBone::all().map(|bone| TrackedBone::new(bone, BEND, 1.0)).collect(),
            names: [
                HumanBone::all().map(|bone| CString::new(format!("{bone:?}"))).collect::<Result<_, _>>()?,
                ARKIT_NAMES.into_iter().map(CString::new).collect::<Result<_, _>>()?,
            ],
        })
    }
}

fn time_crowd(harness: &Harness, models: &Models, work: Work, count: u32) -> Result<Timing> {
    let mut grid = Grid::new(&models.rust, count)?;
    if matches!(work, Work::FarBlending | Work::Shadows) {
        grid.view.lod = Some(Lod::new(&grid.view, LOD_HEIGHT, LOD_PIXELS));
    }
    let input = Input::new(&models.rust, &grid)?;
    let times: Vec<f32> = (0..count).map(|index| index as f32 * STAGGER).collect();
    let c_grid = CGrid::new(&models.c, &input.places, &times, &grid.view)?;
    if work == Work::Shadows {
        let far = 2.0 * input.eye.length();
        grid.scene.lighting.shadows = Some(Shadows::new(far));
        c_grid.set_shadows(far)?;
    }

    let mut renderer = harness.canvas.renderer(Config::default())?;
    let finish = |()| harness.context.finish();
    let timing = in_turns(
        FRAMES,
        || rust_frame(work, &mut grid, &mut renderer, &input).map(finish),
        || c_frame(work, &c_grid, &input).map(finish),
    );
    renderer.destroy();
    timing
}

const BEND: Quat = Quat::from_xyzw(0.0, 0.0, 0.28, 0.96);
const WIND: Vec3 = vec3(1.0, 0.0, 0.0);

fn rust_frame(
    work: Work,
    Grid { scene, view }: &mut Grid,
    renderer: &mut Renderer,
    input: &Input,
) -> Result<()> {
    scene.advance(TIME_STEP);
    match work {
        Work::Blending | Work::FarBlending => {
            for ((instance, &place), &[first, second]) in
                scene.instances_mut().zip(&input.places).zip(&input.weights)
            {
                instance.set_transform(place).blend(&[(0, first), (1, second)])?;
            }
            renderer.frame().draw(scene, view, &empty_pass())?;
        }
        Work::Queries => {
            for instance in scene.instances_mut() {
                black_box(instance.joint_transform(input.joint)?);
            }
        }
        Work::Planting => {
            for instance in scene.instances_mut() {
                instance.plant_feet(|_| Some(Ground::new(0.0, Vec3::Y)), 1.0)?;
            }
        }
        Work::Picking => {
            for &ray in &input.rays {
                black_box(scene.pick(input.eye, ray, u32::MAX)?);
            }
        }
        Work::Springs => {
            for instance in scene.instances_mut() {
                instance.set_wind(WIND)?;
            }
            renderer.frame().draw(scene, view, &empty_pass())?;
        }
        Work::Tracking => {
            let face = ARKIT_NAMES.map(|name| (name, 0.5));
            for instance in scene.instances_mut() {
                instance.set_bones(&input.bones)?.set_arkit(&face)?;
            }
        }
        Work::Saving => {
            let mut playback = Playback::default();
            for instance in scene.instances_mut() {
                instance.save_playback(&mut playback);
                instance.set_playback(&playback)?;
            }
        }
        Work::Shadows => renderer.draw(scene, view)?,
    }
    Ok(())
}

fn c_frame(work: Work, grid: &CGrid, input: &Input) -> Result<()> {
    extern "C" fn floor(_: &Vec3, ground: &mut RiglGround, _: usize) -> bool {
        *ground = RiglGround { height: 0.0, normal: Vec3::Y, velocity: Vec3::ZERO };
        true
    }

    let scene = grid.scene.0;
    let for_each =
        |call: &mut dyn FnMut(Handle) -> bool| check(grid.instances.iter().all(|&instance| call(instance)));
    check(rigl_scene_advance(scene, TIME_STEP))?;
    match work {
        Work::Blending | Work::FarBlending => {
            let crowd = RiglCrowd {
                size: size_of::<RiglCrowd>(),
                count: grid.instances.len(),
                instances: grid.instances.as_ptr(),
                transforms: input.places.as_ptr().cast(),
                fade_out_seconds: null(),
                clips_per_instance: 2,
                clips: input.clips.as_ptr(),
                weights: input.weights.as_ptr(),
                blend_space: 0,
                unused: [null(); 5],
            };
            // SAFETY: each array has an entry for each instance.
            check(unsafe { rigl_scene_set_crowd(scene, &crowd) })?;
            grid.upload()
        }
        Work::Queries => {
            let mut transform = [0.0; 16];
            for_each(&mut |instance| {
                rigl_instance_joint_transform(instance, rigl_index(input.joint.index()), &mut transform)
            })
        }
        Work::Planting => for_each(&mut |instance| rigl_instance_plant_feet(instance, floor, 0, 1.0)),
        Work::Picking => {
            for ray in &input.rays {
                let mut hit = [0usize; 6];
                // SAFETY: the size is that of the memory.
                let found = unsafe {
                    rigl_scene_pick(scene, &input.eye, ray, u32::MAX, hit.as_mut_ptr(), size_of_val(&hit))
                };
                ensure!(found >= 0, "picking failed");
            }
            Ok(())
        }
        Work::Springs => {
            for_each(&mut |instance| rigl_instance_set_wind(instance, &WIND))?;
            grid.upload()
        }
        Work::Tracking => {
            let [bones, face] =
                input.names.each_ref().map(|names| Vec::from_iter(names.iter().map(|name| name.as_ptr())));
            let (rotations, values) = (vec![BEND; bones.len()], vec![0.5; face.len()]);
            // SAFETY: each array has an entry for each name.
            for_each(&mut |instance| unsafe {
                rigl_instance_set_bones(
                    instance,
                    bones.as_ptr(),
                    rotations.as_ptr().cast(),
                    null(),
                    bones.len(),
                ) && rigl_instance_set_arkit(instance, face.as_ptr(), values.as_ptr(), face.len())
            })
        }
        Work::Saving => {
            let mut bytes = vec![0; 1 << 16];
            // SAFETY: neither length is past that of the bytes.
            for_each(&mut |instance| unsafe {
                let length = rigl_instance_playback(instance, bytes.as_mut_ptr(), bytes.len()) as usize;
                length <= bytes.len() && rigl_instance_set_playback(instance, bytes.as_ptr(), length)
            })
        }
        Work::Shadows => check(rigl_renderer_draw(grid.renderer.0, scene, &grid.view)),
    }
}

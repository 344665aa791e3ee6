//! Rows on the CPU's whole side of a game's frame: the host's calls, the step, and a pass that draws nothing.

use crate::c_host::{LOD_HEIGHT, LOD_PIXELS};
use crate::common::runner::TIME_STEP;
use crate::harness::{Harness, fastest_ms, print_row};
use crate::scenes::{Grid, empty_pass};
use anyhow::{Context, Result};
use rigl::glam::{Mat4, Vec3};
use rigl::{Config, HumanBone, Instance, JointId, Lod, Model, Playback, TwoBoneIk};

const COUNT: u32 = 10_000;
const FRAMES: usize = 60;
const FRAMES_PER_FADE: usize = 30;

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Looping,
    Blending,
    Fading,
    Layered,
    Reaching,
    Mixed,
}

struct Body {
    spine: JointId,
    head: JointId,
    leg: [JointId; 3],
    size: f32,
}

pub fn print_rows(harness: &Harness) -> Result<()> {
    let model = harness.load()?;
    let looping = frame_ms(harness, &model, Activity::Looping, COUNT)?;
    for (activity, title) in [
        (Activity::Blending, "blend two clips"),
        (Activity::Fading, "cross-fade twice a second"),
        (Activity::Layered, "play a masked layer"),
        (Activity::Reaching, "have an aim and a two-bone IK"),
        (Activity::Mixed, "mix those"),
    ] {
        let title = format!("10,000 that move and {title}, against looping one clip");
        print_row(&title, "ms", frame_ms(harness, &model, activity, COUNT)?, looping);
    }
    print_saving_row(harness, &model)?;
    for (activity, title) in [
        (Activity::Looping, "loop one clip"),
        (Activity::Blending, "move and blend"),
        (Activity::Mixed, "play the mix"),
    ] {
        let title = format!("100,000 that {title} under a `Lod`, against those 10,000");
        print_row(&title, "ms", frame_ms(harness, &model, activity, 10 * COUNT)?, looping);
    }
    Ok(())
}

fn print_saving_row(harness: &Harness, model: &Model) -> Result<()> {
    const SAVED: u32 = 1000;
    let (body, Grid { mut scene, .. }) = (Body::of(model)?, Grid::new(model, SAVED)?);
    for (index, instance) in scene.instances_mut().enumerate() {
        act(instance, Activity::Mixed, &body, index, 0)?;
    }
    let mut saves = vec![Playback::default(); SAVED as usize];
    let saving = fastest_ms(FRAMES, || {
        for (instance, save) in scene.instances().zip(&mut saves) {
            instance.save_playback(save);
        }
        for (instance, save) in scene.instances_mut().zip(&saves) {
            instance.set_playback(save)?;
        }
        scene.advance(TIME_STEP);
        Ok(())
    })?;
    let posing = frame_ms(harness, model, Activity::Mixed, SAVED)?;
    print_row("Saving and restoring 1,000 that play the mix, against their frame", "ms", saving, posing);
    Ok(())
}

impl Body {
    fn of(model: &Model) -> Result<Self> {
        let humanoid = model.humanoid();
        let bone = |bone| humanoid.joint(bone).context("these rows need a humanoid");
        let leg =
            [bone(HumanBone::LeftUpperLeg)?, bone(HumanBone::LeftLowerLeg)?, bone(HumanBone::LeftFoot)?];
        Ok(Self {
            spine: bone(HumanBone::Spine)?,
            head: bone(HumanBone::Head)?,
            leg,
            size: model.bounds().diagonal(),
        })
    }
}

/// A crowd of more than [`COUNT`] has a level of detail.
fn frame_ms(harness: &Harness, model: &Model, activity: Activity, count: u32) -> Result<f64> {
    let body = Body::of(model)?;

    let Grid { mut scene, mut view } = Grid::new(model, count)?;
    view.lod = (count > COUNT).then(|| Lod::new(&view, LOD_HEIGHT, LOD_PIXELS));
    let mut renderer = harness.canvas.renderer(Config::default())?;
    let mut frame = 0;
    let time = fastest_ms(FRAMES, || {
        if activity != Activity::Looping {
            for (index, instance) in scene.instances_mut().enumerate() {
                act(instance, activity, &body, index, frame)?;
            }
        }
        frame += 1;
        scene.advance(TIME_STEP);
        Ok(renderer.frame().draw(&mut scene, &view, &empty_pass())?)
    });
    renderer.destroy();
    time
}

/// In the mix, a fifth fade and the rest blend, a quarter have a layer, and a tenth have IK.
fn act(instance: &mut Instance, activity: Activity, body: &Body, index: usize, frame: usize) -> Result<()> {
    let does = |own: Activity, one_in: usize| {
        activity == own || (activity == Activity::Mixed && index.is_multiple_of(one_in))
    };
    let place = instance.transform().w_axis.truncate() + Vec3::Z * (1e-3 * body.size);
    instance.set_transform(Mat4::from_translation(place));

    if does(Activity::Fading, 5) {
        if frame == 0 || (frame + index / 5).is_multiple_of(FRAMES_PER_FADE) {
            instance.cross_fade(((frame + index / 5) / FRAMES_PER_FADE + 1) % 2, 0.4)?;
        }
    } else if does(Activity::Blending, 1) {
        let share = 0.1 + ((frame + index) % 80) as f32 / 100.0;
        instance.blend(&[(0, share), (1, 1.0 - share)])?;
    }
    if frame == 0 && does(Activity::Layered, 4) {
        instance.animation_layer(0).set_branch_mask(body.spine, 1.0)?.play(1)?;
    }
    if does(Activity::Reaching, 10) {
        let ahead = place + Vec3::Z * body.size;
        instance.set_aim(body.head, Vec3::Z, ahead, 0.8)?;
        instance.set_two_bone_ik(
            body.leg,
            TwoBoneIk::default(),
            place + Vec3::Y * (0.1 * body.size),
            ahead,
            1.0,
        )?;
    }
    Ok(())
}

//! The order of a stored playback's values. Users keep these bytes, so any change needs a new version.

use super::values::{Reader, Stored, Writer, chosen, place_of, store_fields};
use crate::anim::{
    Fade, Layer, MOST_SHOTS, Mixer, OneShotState, Playhead, Role, RootMotion, Shot, Transform, Wrap,
};
use crate::error::{Error, Result, ensure};
use crate::handle::Renumbering;
use crate::pose::{
    BlendedJoint, Constraint, Damped, Foot, Footing, Goal, Ground, Hips, Look, Phase, Planter, Sole,
    SpringMoment, Springs, Stance, TrackedJoint,
};
use crate::scene::instance::instance::Instance;
use glam::Vec3;
use std::cell::RefCell;
use std::sync::Arc;

/// What follows the instance's own clips. Each part begins with its place here, and is left out if it is at its default.
const PARTS: [Part; 19] = {
    use Part::*;
    [
        Events, SpringsOff, TimeScale, Layers, RootSource, LastMotion, LocalPose, Channels, Joints, Offsets,
        Planting, Ik, Ragdoll, Gaze, ModelPose, Feet, Swing, Tracked, Arkit,
    ]
};
const WRAPS: [Wrap; 3] = [Wrap::Loop, Wrap::Once, Wrap::PingPong];
const ROLES: [Role; 4] = [Role::Own, Role::InStep, Role::Travelling, Role::Standing];
const OUTCOMES: [OneShotState; 2] = [OneShotState::Finished, OneShotState::Interrupted];
const ROOT_MOTIONS: [RootMotion; 3] =
    [RootMotion::Translation, RootMotion::TranslationAndYaw, RootMotion::Full];
const PHASES: [Phase; 4] = [Phase::Swinging, Phase::Locked, Phase::Settling, Phase::Seeking];
const MOST_LAYERS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Events,
    SpringsOff,
    TimeScale,
    Layers,
    RootSource,
    LastMotion,
    LocalPose,
    Channels,
    Joints,
    Offsets,
    Planting,
    Ik,
    Ragdoll,
    Gaze,
    ModelPose,
    Feet,
    Swing,
    Tracked,
    Arkit,
}

store_fields! {
    Fade { seconds_left, length, is_under_way }
    BlendedJoint { joint, local, weight }
    TrackedJoint { rotation, weight, translation }
    Look { forward, up, has_axes_of_rig, max_yaw, max_pitch }
    Damped<f32> { value, velocity }
    Damped<Vec3> { value, velocity }
    Sole { joints, lowest, clearance, landmark_clearance }
    Ground { height, normal, velocity }
    Footing { corners, ground, overhangs, coming_height, way_out, swung }
    Foot { sole, placed, velocity, footing, phase, offset, yaw, detour, nudge, tilt, level, lift }
    Hips { floor, climb }
}

impl Stored for Phase {
    fn write(&self, out: &mut Writer) {
        out.choice(*self, &PHASES);
    }

    fn read(&mut self, input: &mut Reader) -> Result<()> {
        *self = input.choice(&PHASES)?;
        Ok(())
    }
}

#[inline]
fn bit(flags: u8, place: u8) -> bool {
    flags >> place & 1 != 0
}

/// Writes an instance as it is at the scene's time, without making it catch up.
pub(super) fn write(instance: &Instance, out: &mut Writer) {
    let (controls, behind) = (instance.recipe.controls(), instance.seconds_behind());
    instance.last_step().write(out);
    write_mixer(&instance.recipe.mixer, behind, out);

    let begin = |part: Part, is_there: bool, out: &mut Writer| {
        if is_there {
            out.choice(part, &PARTS);
        }
        is_there
    };
    let put = |part: Part, is_there: bool, value: &dyn Stored, out: &mut Writer| {
        if begin(part, is_there, out) {
            value.write(out);
        }
    };
    begin(Part::Events, instance.event_reporting(), out);
    begin(Part::SpringsOff, instance.has_springs_off(), out);
    put(Part::TimeScale, controls.time_scale != 1.0, &controls.time_scale, out);
    if let Some(last) = controls.layers.iter().rposition(|layer| !layer.is_untouched()) {
        begin(Part::Layers, true, out);
        out.count(last + 1);
        for layer in &controls.layers[..=last] {
            write_layer(layer, behind, out);
        }
    }
    if let Some((joint, mode)) = instance.root_motion_source() {
        put(Part::RootSource, true, &joint, out);
        out.choice(mode, &ROOT_MOTIONS);
    }
    put(Part::LastMotion, instance.root_motion() != Transform::IDENTITY, &instance.root_motion(), out);
    put(Part::LocalPose, !controls.local_pose.is_empty(), &controls.local_pose, out);
    put(Part::Channels, !controls.channels.is_empty(), &controls.channels, out);
    put(Part::Joints, !controls.joints.is_empty(), &controls.joints, out);
    put(Part::Offsets, !controls.joint_offsets.is_empty(), &controls.joint_offsets, out);
    put(Part::Planting, !controls.planting.is_empty(), &controls.planting, out);
    if begin(Part::Ik, !controls.constraints.is_empty(), out) {
        out.count(controls.constraints.len());
        for constraint in &controls.constraints {
            write_constraint(constraint, out);
        }
    }
    if begin(Part::Ragdoll, !controls.blended_joints.is_empty(), out) {
        out.count(controls.blended_joints.len());
        for blended in &controls.blended_joints {
            blended.write(out);
        }
    }
    if let Some(target) = &controls.gaze_target {
        put(Part::Gaze, true, target, out);
    }
    put(Part::ModelPose, !controls.model_pose.is_empty(), &controls.model_pose, out);
    if let Some(Planter { last: Some(last), feet, hips, .. }) =
        instance.extras.as_ref().and_then(|extras| extras.planter.as_deref())
    {
        put(Part::Feet, true, &(instance.clock.now() - last.time), out);
        last.place.write(out);
        last.heading.write(out);
        feet.write(out);
        hips.write(out);
    }
    if let Some(springs) = &controls.springs {
        begin(Part::Swing, true, out);
        write_springs(instance, springs, out);
    }
    put(Part::Tracked, !controls.tracked.is_empty(), &controls.tracked, out);
    put(Part::Arkit, !controls.arkit.is_empty(), &controls.arkit, out);
}

/// After an error, the instance must be read again from good bytes.
pub(super) fn read(instance: &mut Instance, input: &mut Reader) -> Result<()> {
    instance.clear_playback();
    instance.set_last_step(input.value()?);
    read_mixer(&mut instance.recipe.mixer, input)?;

    let (mut root_source, mut has_springs_off, mut least) = (None, false, 0);
    while !input.bytes.is_empty() {
        let place = input.byte()?;
        ensure!(place >= least, "part {place} is out of order");
        let part = chosen(place, &PARTS)?;
        least = place + 1;
        input.is_strict =
            !matches!(part, Part::LastMotion | Part::Planting | Part::ModelPose | Part::Feet | Part::Swing);
        match part {
            Part::Events => _ = instance.set_event_reporting(true),
            Part::SpringsOff => has_springs_off = true,
            Part::RootSource => root_source = Some((input.value()?, input.choice(&ROOT_MOTIONS)?)),
            Part::LastMotion => instance.extras_mut().reports.root_motion.read(input)?,
            Part::Feet => read_feet(instance, input)?,
            Part::Swing => {
                let steps = instance.clock.steps();
                match instance.set_springs(true).recipe.springs_mut() {
                    Some(springs) => read_springs(springs, steps, input)?,
                    None => read_springs(&mut Springs::default(), steps, input)?,
                }
            }
            _ => read_control(part, instance, input)?,
        }
    }

    // These count as changes to the pose, which the springs must not hear of.
    let is_queried = instance.recipe.springs_mut().is_some_and(|springs| springs.simulation_mut().is_queried);
    instance.set_springs(!has_springs_off);
    if root_source != instance.root_motion_source() {
        instance.take_model(instance.model().clone(), root_source);
    }
    instance.renew_outfit();
    if let Some(springs) = instance.recipe.springs_mut() {
        let swinging = Arc::downgrade(springs.rig(&instance.model.rig()));
        let simulation = springs.simulation_mut();
        (simulation.rig, simulation.is_queried) = (swinging, is_queried);
    }
    Ok(())
}

fn read_control(part: Part, instance: &mut Instance, input: &mut Reader) -> Result<()> {
    let (controls, joint_count) = (instance.recipe.controls_mut(), input.model.joints().len());
    match part {
        Part::TimeScale => {
            controls.time_scale.read(input)?;
            ensure!(controls.time_scale >= 0.0, "the time scale is negative");
        }
        Part::Layers => {
            let count = input.count(MOST_LAYERS)?;
            controls.layers.resize_with(count.max(controls.layers.len()), Layer::default);
            for layer in &mut controls.layers[..count] {
                read_layer(layer, input)?;
            }
        }
        Part::LocalPose => controls.local_pose.read(input)?,
        Part::Channels => controls.channels.read(input)?,
        Part::Joints => controls.joints.read(input)?,
        Part::Offsets => controls.joint_offsets.read(input)?,
        Part::Tracked => controls.tracked.read(input)?,
        Part::Arkit => controls.arkit.read(input)?,
        Part::Planting => controls.planting.read(input)?,
        Part::Ik => {
            for _ in 0..input.count(2 * joint_count)? {
                let constraint = read_constraint(input)?;
                let is_in_order = controls.constraints.last().is_none_or(|last| last.top <= constraint.top);
                ensure!(is_in_order, "its IK is out of order");
                controls.constraints.push(constraint);
            }
        }
        Part::Ragdoll => {
            for _ in 0..input.count(joint_count)? {
                controls.blended_joints.push(input.value()?);
            }
        }
        Part::Gaze => controls.gaze_target = Some(input.value()?),
        _ => controls.model_pose.read(input)?,
    }
    Ok(())
}

/// Writes a mixer as it is after `seconds` more.
fn write_mixer(mixer: &Mixer, seconds: f64, out: &mut Writer) {
    thread_local! {
        static CAUGHT_UP: RefCell<Mixer> = RefCell::default();
    }
    if seconds != 0.0 {
        return CAUGHT_UP.with_borrow_mut(|copy| {
            copy.copy_from(mixer);
            copy.advance(seconds);
            write_mixer(copy, 0.0, out);
        });
    }

    let shots = mixer.shots.as_deref().filter(|shots| !shots.is_empty());
    let is_fading = mixer.fade.is_running();
    out.byte(
        place_of(mixer.wrap, &WRAPS)
            | u8::from(mixer.matches_phase) << 2
            | u8::from(is_fading) << 3
            | u8::from(shots.is_some()) << 4,
    );
    mixer.speed.write(out);
    if is_fading {
        mixer.fade.write(out);
    }
    out.count(mixer.playheads.len());
    for playhead in &mixer.playheads {
        write_playhead(playhead, mixer.speed, out);
    }
    let Some(shots) = shots else { return };
    out.count(shots.playing.len());
    for shot in &shots.playing {
        write_playhead(&shot.playhead, 1.0, out);
        shot.is_interrupted.write(out);
        [shot.speed, shot.age, shot.length, shot.fade_in, shot.fade_out].write(out);
        shot.first_gain.write(out);
        [shot.stopping[0], shot.stopping[1], shot.covered_at]
            .map(|age| age.is_finite().then_some(age))
            .write(out);
    }
    out.count(shots.outcomes.len());
    for &(clip, outcome) in &shots.outcomes {
        out.clip(clip);
        out.choice(outcome, &OUTCOMES);
    }
}

/// The mixer must be clear.
fn read_mixer(mixer: &mut Mixer, input: &mut Reader) -> Result<()> {
    let clip_count = input.model.clips().len();
    let flags = input.byte()?;
    (mixer.wrap, mixer.matches_phase) = (chosen(flags & 3, &WRAPS)?, bit(flags, 2));
    mixer.speed.read(input)?;
    if bit(flags, 3) {
        mixer.fade.read(input)?;
        ensure!(mixer.fade.is_running() && mixer.fade.length > 0.0, "a fade has no length");
    }
    for _ in 0..input.count(Mixer::most_playheads(clip_count))? {
        mixer.playheads.push(read_playhead(mixer.speed, input)?);
    }
    if !bit(flags, 4) {
        return Ok(());
    }
    let shots = mixer.shots.get_or_insert_default();
    for _ in 0..input.count(MOST_SHOTS)? {
        let (playhead, is_interrupted) = (read_playhead(1.0, input)?, input.value()?);
        let ([speed, age, length, fade_in, fade_out], first_gain) = (input.value()?, input.value()?);
        let [start, end, covered_at] =
            input.value::<[Option<f64>; 3]>()?.map(|age| age.unwrap_or(f64::INFINITY));
        ensure!((0.0..=1.0).contains(&first_gain), "the gain of a one-shot is {first_gain}");
        let stopping = [start, end];
        shots.playing.push(Shot {
            playhead,
            is_interrupted,
            speed,
            age,
            length,
            fade_in,
            fade_out,
            stopping,
            first_gain,
            covered_at,
        });
    }
    for _ in 0..input.count(input.bytes.len())? {
        let (clip, outcome) = (input.clip_if_known()?, input.choice(&OUTCOMES)?);
        shots.outcomes.extend(clip.map(|clip| (clip, outcome)));
    }
    Ok(())
}

#[inline]
fn write_playhead(playhead: &Playhead, usual_speed: f32, out: &mut Writer) {
    let (has_speed, has_cycles) = (playhead.speed != usual_speed, playhead.cycles != 1);
    out.clip(playhead.clip);
    let choices = place_of(playhead.wrap, &WRAPS) | place_of(playhead.role, &ROLES) << 2;
    out.byte(
        choices | u8::from(playhead.is_fresh) << 4 | u8::from(has_speed) << 5 | u8::from(has_cycles) << 6,
    );
    playhead.elapsed.write(out);
    [playhead.start_weight, playhead.end_weight].write(out);
    if has_speed {
        playhead.speed.write(out);
    }
    if has_cycles {
        out.byte(playhead.cycles);
    }
}

#[inline]
fn read_playhead(usual_speed: f32, input: &mut Reader) -> Result<Playhead> {
    let (clip, flags, elapsed) = (input.clip()?, input.byte()?, input.value()?);
    let [start_weight, end_weight]: [f32; 2] = input.value()?;
    let speed = if bit(flags, 5) { input.value()? } else { usual_speed };
    let cycles = if bit(flags, 6) { input.byte()? } else { 1 };
    // Sums of weights may pass 1 by rounding.
    let are_weights = [start_weight, end_weight].iter().all(|weight| (0.0..2.0).contains(weight));
    ensure!(are_weights && cycles > 0, "a clip has a weight that is no share, or no cycles");
    Ok(Playhead {
        clip,
        duration: input.model.asset().clips[clip.index()].duration,
        elapsed,
        start_weight,
        end_weight,
        wrap: chosen(flags & 3, &WRAPS)?,
        speed,
        role: chosen(flags >> 2 & 3, &ROLES)?,
        cycles,
        is_fresh: bit(flags, 4),
    })
}

/// A mask lists only the joints whose weights differ from their parents'.
fn write_layer(layer: &Layer, seconds: f64, out: &mut Writer) {
    let weights = layer.mask.weights();
    let kinds = u8::from(layer.is_additive)
        | u8::from(layer.is_in_model_space) << 1
        | u8::from(layer.has_root_motion) << 2;
    out.byte(kinds | u8::from(!weights.is_empty()) << 3);
    layer.weight.write(out);
    write_mixer(&layer.mixer, seconds, out);
    if weights.is_empty() {
        return;
    }
    for (joint, (weight, parent)) in weights.iter().zip(&out.model.asset().skeleton.parents).enumerate() {
        if *weight != parent.map_or(0.0, |parent| weights[parent.index()]) {
            out.count(joint + 1);
            weight.write(out);
        }
    }
    out.count(0);
}

fn read_layer(layer: &mut Layer, input: &mut Reader) -> Result<()> {
    let flags = input.byte()?;
    (layer.is_additive, layer.is_in_model_space, layer.has_root_motion) =
        (bit(flags, 0), bit(flags, 1), bit(flags, 2));
    layer.weight.read(input)?;
    read_mixer(&mut layer.mixer, input)?;
    if !bit(flags, 3) {
        return Ok(());
    }
    let parents = &input.model.asset().skeleton.parents;
    layer.mask.change(|weights| {
        weights.resize(parents.len(), 0.0);
        let mut next = input.count(parents.len())?;
        for (joint, parent) in parents.iter().enumerate() {
            if joint + 1 == next {
                weights[joint].read(input)?;
                ensure!((0.0..=1.0).contains(&weights[joint]), "a mask has a weight that is no share");
                next = input.count(parents.len())?;
            } else if let Some(parent) = parent {
                weights[joint] = weights[parent.index()];
            }
        }
        ensure!(next == 0, "a mask is out of order");
        Ok(())
    })
}

fn write_constraint(constraint: &Constraint, out: &mut Writer) {
    [constraint.top, constraint.joint].write(out);
    constraint.target.write(out);
    constraint.weight.write(out);
    match &constraint.goal {
        Goal::TwoBone { middle, pole, softness, end_rotation } => {
            out.byte(0);
            middle.write(out);
            pole.write(out);
            softness.write(out);
            end_rotation.write(out);
        }
        Goal::Chain => out.byte(1),
        Goal::Aim { forward } => {
            out.byte(2);
            forward.write(out);
        }
        Goal::LookAt(look) => {
            out.byte(3);
            look.write(out);
        }
    }
}

fn read_constraint(input: &mut Reader) -> Result<Constraint> {
    let (top, joint, target, weight) = (input.value()?, input.value()?, input.value()?, input.value()?);
    let goal = match input.byte()? {
        0 => Goal::TwoBone {
            middle: input.value()?,
            pole: input.value()?,
            softness: input.value()?,
            end_rotation: input.value()?,
        },
        1 => Goal::Chain,
        2 => Goal::Aim { forward: input.value()? },
        3 => Goal::LookAt(input.value()?),
        other => return Err(Error::invalid(format_args!("{other} is no kind of IK"))),
    };
    let is_sound = match goal {
        Goal::TwoBone { softness, .. } => (0.0..=1.0).contains(&softness),
        Goal::Chain => top != joint,
        Goal::Aim { .. } => top == joint,
        Goal::LookAt(look) => look.max_yaw >= 0.0 && look.max_pitch >= 0.0,
    };
    let whole = Constraint { top, joint, goal, target, weight }
        .renumbered(&Renumbering::Kept, &input.model.asset().skeleton);
    whole
        .filter(|_| is_sound && weight > 0.0)
        .ok_or_else(|| Error::invalid("an IK chain is impossible on this rig"))
}

fn read_feet(instance: &mut Instance, input: &mut Reader) -> Result<()> {
    let time = instance.clock.now() - input.value::<f64>()?;
    let planter = instance.extras_mut().planter.get_or_insert_default();
    planter.last = Some(Stance { time, place: input.value()?, heading: input.value()? });
    planter.feet.read(input)?;
    planter.hips.read(input)
}

/// Times count back from the present, so that they mean the same in any scene. The earlier moment matters only while the
/// latest is the present one.
fn write_springs(instance: &Instance, springs: &Springs, out: &mut Writer) {
    let now = springs.time_after(instance.seconds_behind());
    let simulation = springs.simulation();
    let (earlier, latest) = (&simulation.earlier, &simulation.latest);
    let has_begun =
        simulation.rig.as_ptr() == Arc::as_ptr(springs.rig(&instance.model.rig())) && !latest.rows.is_empty();
    let is_present = (latest.time, latest.scene_step) == (now, instance.clock.steps());
    let count = if has_begun { 1 + usize::from(is_present) } else { 0 };

    springs.wind.write(out);
    out.count(count);
    (count == 2 && simulation.is_queried).write(out);
    for moment in [latest, earlier].into_iter().take(count) {
        out.count(moment.rows.len());
        if moment.rows.is_empty() {
            continue;
        }
        [now - moment.time, moment.phase].write(out);
        (moment.jumps != springs.jumps).write(out);
        moment.world.write(out);
        out.bytes.extend(moment.rows.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
    }
}

/// The springs must be clear. `steps` is the scene's count.
fn read_springs(springs: &mut Springs, steps: u32, input: &mut Reader) -> Result<()> {
    springs.wind.read(input)?;
    springs.scene_step = steps;
    let count = input.count(2)?;
    let simulation = springs.simulation_mut();
    simulation.is_queried.read(input)?;
    simulation.latest.scene_step = if count == 2 { steps } else { steps.wrapping_sub(1) };
    for moment in [&mut simulation.latest, &mut simulation.earlier].into_iter().take(count) {
        read_moment(moment, input)?;
    }
    Ok(())
}

fn read_moment(moment: &mut SpringMoment, input: &mut Reader) -> Result<()> {
    const ROW_BYTES: usize = size_of::<[f32; 4]>();
    let row_count = input.count(input.bytes.len() / ROW_BYTES)?;
    if row_count == 0 {
        return Ok(());
    }
    let [age, phase]: [f64; 2] = input.value()?;
    ensure!(
        (0.0..=f64::MAX).contains(&age) && (-1.0..=1.0).contains(&phase),
        "the springs have an impossible time"
    );
    (moment.time, moment.phase) = (-age, phase);
    moment.jumps = if input.value()? { u32::MAX } else { 0 };
    moment.world.read(input)?;

    let bytes =
        input.bytes.split_off(..row_count * ROW_BYTES).ok_or_else(|| Error::invalid("it ends too early"))?;
    moment.rows.resize(row_count, [0.0; 4]);
    for (number, &bytes) in moment.rows.as_flattened_mut().iter_mut().zip(bytes.as_chunks().0) {
        *number = f32::from_le_bytes(bytes);
    }
    Ok(())
}

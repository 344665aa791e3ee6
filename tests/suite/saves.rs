//! Saving, restoring and storing what an instance plays.

use crate::support::allocations::in_steady_frames;
use crate::support::characters::person;
use crate::support::recipes::*;
use crate::support::walker::{FRAME, bone, plain_walker};
use crate::support::*;
use fastrand::Rng;

/// A walker with events and a swinging forearm.
fn hero() -> Model {
    let walker = plain_walker();
    let walker =
        walker.with_springs(&[walker.spring_chain(bone(&walker, HumanBone::LeftLowerArm)).unwrap()]).unwrap();
    with_events(walker)
}

fn with_events(model: Model) -> Model {
    (0..model.clips().len()).fold(model, |model, clip| {
        let duration = model.clip_duration(clip).unwrap();
        model.with_events(clip, &[(0.0, "start"), (0.37 * duration, "step"), (duration, "end")]).unwrap()
    })
}

/// One instance among some others, and all that a game sees of it.
struct Game {
    scene: Scene,
    id: InstanceId,
}

type Sight = (Vec<Mat4>, Vec<f32>, Vec<(String, f32, f32)>, Transform, Vec<Option<OneShotState>>);

impl Game {
    fn new(model: &Model, others: usize, clock: f32) -> Self {
        let mut scene = crowd(model, others);
        scene.advance(clock);
        let id = scene.spawn(model, Mat4::IDENTITY);
        Self { scene, id }
    }

    fn get(&mut self) -> &mut Instance {
        self.scene.instance_mut(self.id).unwrap()
    }

    /// The same seed makes the same calls.
    fn step(&mut self, seed: u64) -> Result<Sight> {
        let rng = &mut Rng::with_seed(seed);
        let model = self.get().model().clone();
        let is_walker = model.clips().find("jog").is_ok();
        if is_walker {
            walk(self.get(), &model, rng)?;
        } else if rng.bool() {
            change_recipe(self.get(), rng)?;
        }
        if rng.u8(..10) == 0 {
            self.get().set_event_reporting(rng.u8(..4) > 0);
        }
        self.scene.advance([FRAME, FRAME, 0.0, rng.f32() * 0.3, -0.02][rng.usize(..5)]);

        let events = self
            .scene
            .events()
            .iter()
            .map(|event| (event.name.to_string(), event.weight, event.fraction))
            .collect();
        let instance = self.get();
        let motion = instance.root_motion();
        if is_walker {
            instance.set_transform(instance.transform() * motion.to_mat4());
            instance.plant_feet(|point| Some(Ground::new((4.0 * point.z).floor() * 0.01, Vec3::Y)), 1.0)?;
        }
        let mut joints = Vec::new();
        instance.model_pose(&mut joints);
        let shots = (0..model.clips().len()).map(|clip| instance.one_shot_state(clip).unwrap()).collect();
        Ok((joints, instance.drawn_morph_weights().to_vec(), events, motion, shots))
    }
}

fn walk(instance: &mut Instance, model: &Model, rng: &mut Rng) -> Result<()> {
    let gaits = BlendSpace::by_velocity(model, &["idle", "walk", "jog"])?;
    match rng.u8(..30) {
        0..8 => instance.blend_at(&gaits, Vec2::Y * (0.6 + rng.f32() * rng.f32()))?,
        8 => instance.set_root_motion(
            bone(model, HumanBone::Hips),
            [RootMotion::Off, RootMotion::Full][rng.usize(..2)],
        )?,
        9 => instance.play_once("jog", OneShot::default())?,
        10 => instance.set_wind(random_vector(rng))?,
        11 => instance.reset_motion(),
        12 => instance.set_springs(rng.u8(..4) > 0),
        13 => instance.set_look_at(
            bone(model, HumanBone::Head),
            LookAt::default(),
            random_vector(rng),
            rng.f32(),
        )?,
        15 => instance.set_bones(&[TrackedBone::new(HumanBone::Spine, random_turn(rng), rng.f32())])?,
        14 => instance.set_time_scale(rng.f32() + 0.5),
        _ => instance,
    };
    Ok(())
}

#[test]
fn random_rollbacks_replay_bit_for_bit_like_a_twin_that_was_never_disturbed() -> Result<()> {
    const STEPS: usize = 40;
    let (gpu, hero) = (Gpu::new(), hero());
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let model = if seed % 2 == 0 { hero.clone() } else { with_events(tripods(seed)) };
        let mut twin = Game::new(&model, 0, 0.0);
        let expected =
            (0..STEPS).map(|step| twin.step(seed * 100 + step as u64)).collect::<Result<Vec<_>>>()?;

        let mut renderer = gpu.renderer(Config::default());
        renderer.set_job_pool((seed % 4 < 2).then(|| Box::new(RayonPool::default()) as _));
        let (mut game, mut saves, mut rollbacks) = (Game::new(&model, 3, 5.0), Vec::new(), 12);
        while saves.len() < STEPS {
            saves.push((game.get().transform(), game.scene.instance(game.id)?.playback()));
            if rollbacks > 0 && rng.u8(..5) == 0 {
                rollbacks -= 1;
                saves.truncate(saves.len() - rng.usize(..saves.len().min(8)));
                if rng.bool() {
                    game = Game::new(&model, rng.usize(..9), rng.f32() * 200.0 - 100.0);
                }
                let (transform, saved) = saves.last().unwrap();
                let saved = if rng.bool() { &Playback::from_bytes(&saved.to_bytes())? } else { saved };
                game.get().set_playback(saved)?.set_transform(*transform);
                assert_eq!(game.get().playback(), *saved, "seed {seed}");
            }
            let step = saves.len() - 1;
            assert_eq!(game.step(seed * 100 + step as u64)?, expected[step], "seed {seed}, step {step}");
            if rng.u8(..3) == 0 {
                gpu.draw(&mut renderer, &mut game.scene, &front());
            }
        }
    }
    Ok(())
}

#[test]
fn it_does_not_matter_how_often_an_instance_was_looked_at() -> Result<()> {
    let model = plain_walker();
    let [mut watched, mut unseen] = [0.0, 77.7].map(|clock| Game::new(&model, 0, clock));
    for game in [&mut watched, &mut unseen] {
        game.get().set_phase_matching(true).play("walk")?.set_speed(1.1).cross_fade("jog", 0.7)?;
    }
    for _ in 0..30 {
        watched.scene.advance(FRAME);
        watched.get().pose();
        unseen.scene.advance(FRAME);
    }
    let saved = unseen.scene.instance(unseen.id)?.playback();
    assert_eq!(watched.get().pose(), unseen.get().pose());
    assert_eq!(saved, unseen.get().playback());
    Ok(())
}

#[test]
fn far_instances_draw_the_same_after_a_restore() -> Result<()> {
    let (gpu, model) = (Gpu::new(), person(1, |_, _| {}));
    let mut view = front();
    view.lod = Some(Lod::new(&view, SIZE as u32, 1.0));
    let place = |index: usize| {
        at((index % 5) as f32 - 2.0, (index / 5) as f32 - 2.0, 0.0) * Mat4::from_scale(Vec3::splat(0.5))
    };
    let [mut first, mut second] = [Scene::new(), Scene::new()];
    second.advance(3.3);
    let ids = Vec::from_iter(
        (0..20).map(|index| [&mut first, &mut second].map(|scene| scene.spawn(&model, place(index)))),
    );
    for (index, &[id, _]) in ids.iter().enumerate() {
        first
            .instance_mut(id)?
            .blend(&[("walk", 1.0), ("run", (index % 3) as f32)])?
            .seek(0.13 * index as f32);
    }
    first.advance(0.4);
    for &[from, to] in &ids {
        second.instance_mut(to)?.set_playback(&first.instance(from)?.playback())?;
    }
    let [expected, found] = [&mut first, &mut second].map(|scene| {
        let mut renderer = gpu.renderer(Config::default());
        scene.advance(0.1);
        let picture = gpu.draw(&mut renderer, scene, &view);
        assert_eq!(renderer.stats().posed, 0);
        picture
    });
    assert!(expected.covered() > 100 && found == expected);
    Ok(())
}

fn blend_with_a_layer(instance: &mut Instance) -> Result<()> {
    let spine = bone(instance.model(), HumanBone::Spine);
    instance.blend(&[("walk", 0.3), ("jog", 0.7)])?.set_speed(1.2);
    instance.animation_layer(0).set_branch_mask(spine, 0.8)?.set_weight(0.9).play("idle")?;
    Ok(())
}

#[test]
fn a_blend_with_a_layer_is_small_and_survives_added_clips() -> Result<()> {
    let model = plain_walker();
    let mut game = Game::new(&model, 0, 0.0);
    blend_with_a_layer(game.get())?;
    game.scene.advance(0.123);
    let bytes = game.get().playback().to_bytes();
    assert!(bytes.len() <= 128, "{}", bytes.len());

    let mut grown = model.without_clips().with_clip("new", model.clip_builder("walk")?)?;
    for name in ["jog", "idle", "walk"] {
        grown = grown.with_clip(name, model.clip_builder(name)?)?;
    }
    let mut later = Game::new(&grown, 0, 0.0);
    later.get().set_playback(&Playback::from_bytes(&bytes)?)?;
    assert_near(
        joint_position(&mut later.scene, later.id, 9),
        joint_position(&mut game.scene, game.id, 9),
        1e-4,
    );
    assert_eq!(later.get().clip_weight("jog")?, 0.7);
    Ok(())
}

#[test]
fn an_endless_limit_and_a_finished_clip_that_the_model_lacks_block_no_restore() -> Result<()> {
    let (model, mut look) = (plain_walker(), LookAt::default());
    let mut game = Game::new(&model, 0, 0.0);
    look.max_yaw = f32::INFINITY;
    game.get().play_once("jog", OneShot::default())?.set_look_at(
        bone(&model, HumanBone::Head),
        look,
        Vec3::X,
        1.0,
    )?;
    game.scene.advance(30.0);
    let mut other = Game::new(&model.without_clip("jog")?, 0, 0.0);
    assert_eq!(other.get().set_playback(&game.get().playback())?.pose(), game.get().pose());
    Ok(())
}

#[test]
fn equal_springs_save_equal_bytes_however_long_they_have_swung() -> Result<()> {
    let [mut old, mut new] = [(); 2].map(|()| Game::new(&hero(), 0, 0.0));
    old.get().set_time_scale(0.3);
    for step in 0..300 {
        if step == 250 {
            new.get().set_playback(&old.get().playback())?;
        }
        for game in [&mut old, &mut new] {
            game.scene.advance(1.0 / 60.0);
            game.get().pose();
        }
        assert!(step < 250 || old.get().playback() == new.get().playback(), "step {step}");
    }
    Ok(())
}

#[test]
fn saving_and_restoring_allocate_nothing() -> Result<()> {
    let mut games = [hero(), plain_walker()].map(|model| (Game::new(&model, 0, 0.0), Playback::default()));
    for (game, _) in &mut games {
        blend_with_a_layer(game.get())?;
        (0..20).try_for_each(|seed| game.step(seed).map(drop))?;
    }
    let allocations = in_steady_frames(|_| {
        for (game, saved) in &mut games {
            game.scene.advance(FRAME);
            game.scene.instance(game.id).unwrap().save_playback(saved);
            game.get().set_playback(saved).unwrap();
        }
    });
    assert_eq!(allocations, 0);
    Ok(())
}

fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let (content, sum) = bytes.split_last_chunk_mut().unwrap();
    let mut crc = flate2::Crc::new();
    crc.update(content);
    *sum = crc.sum().to_le_bytes();
    bytes
}

#[test]
fn what_does_not_fit_is_refused_and_changes_nothing() -> Result<()> {
    let model = plain_walker();
    let mut game = Game::new(&model, 0, 0.0);
    blend_with_a_layer(game.get())?;
    let bytes = game.get().playback().to_bytes();
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 4;
        assert_fails(Playback::from_bytes(&damaged), ErrorKind::Invalid, &["damaged"]);
        assert_fails(Playback::from_bytes(&bytes[..place]), ErrorKind::Invalid, &["playback"]);
    }
    let later = sealed([&[2], &bytes[1..]].concat());
    assert_fails(Playback::from_bytes(&later), ErrorKind::Unsupported, &["version is 2"]);

    for (other, kind, words) in [
        (tripods(1), ErrorKind::Invalid, "another rig"),
        (model.without_clip("idle")?, ErrorKind::NotFound, "a clip that the model lacks"),
    ] {
        let mut other = Game::new(&other, 0, 0.0);
        let before = other.get().play(1)?.seek(0.2).playback();
        assert_fails(other.get().set_playback(&Playback::from_bytes(&bytes)?), kind, &[words]);
        assert_fails(other.get().set_playback(&Playback::default()), ErrorKind::Invalid, &["empty"]);
        assert_eq!(other.get().playback(), before);
    }
    Ok(())
}

#[test]
fn mutants_with_a_right_checksum_are_refused_or_play() {
    let samples = Vec::from_iter((0..8).map(|seed| {
        let mut game = Game::new(&if seed < 2 { hero() } else { with_events(tripods(seed)) }, 0, 0.0);
        (0..25).for_each(|step| drop(game.step(seed * 100 + step)));
        (game.get().model().clone(), game.get().playback())
    }));
    crate::fuzzing::fuzz(|rng| {
        let (model, saved) = rng.choice(&samples).unwrap();
        let mut bytes = saved.to_bytes();
        for _ in 0..rng.usize(1..3) {
            let place = rng.usize(5..bytes.len().min(600) - 4);
            let float = rng.choice([-1.0, 1e-40, 1e20, f32::MAX, f32::MIN, f32::NAN]).unwrap().to_le_bytes();
            match rng.u8(..5) {
                0 => bytes[place] = rng.u8(..6),
                1 => bytes[place] = rng.u8(..),
                2 => drop(bytes.remove(place)),
                3 => bytes[place..][..4].copy_from_slice(&float),
                _ => drop(bytes.splice(place..=place, [2].into_iter().chain(float))),
            }
        }
        let mut game = Game::new(model, 0, 0.0);
        game.get().set_playback(saved).unwrap();
        let is_taken = game.get().set_playback(&Playback::from_bytes(&sealed(bytes)).unwrap()).is_ok();
        assert!(is_taken || game.get().playback() == *saved);
        (0..3).for_each(|step| drop(game.step(rng.u64(..) + step)));
        is_taken
    });
}

/// The rig of the stored sample. Neither may ever change.
fn sample_rig() -> Result<Model> {
    let (mut builder, mut joints) = (ModelBuilder::new(), Vec::new());
    for name in ["hips", "spine", "arm", "hand", "tail", "tip"] {
        joints.push(builder.add_joint(
            name,
            joints.last().copied(),
            Transform::from_translation(Vec3::Y * 0.5),
        )?);
    }
    builder.add_morph("smile", 0.0)?;
    for (name, joint, angle) in [("walk", 0, 0.4), ("run", 1, -0.8), ("wave", 2, 1.0)] {
        let mut clip = ClipBuilder::new();
        clip.add_rotation(
            joints[joint],
            Interpolation::Linear,
            &[0.0, 2.0],
            &[Quat::IDENTITY, Quat::from_rotation_z(angle)],
        );
        clip.add_translation(
            joints[0],
            Interpolation::Linear,
            &[0.0, 2.0],
            &[Vec3::Y * 0.5, vec3(0.0, 0.5, 3.0)],
        );
        clip.add_event(0.6, "step");
        builder.add_clip(name, clip)?;
    }
    let model = builder.build();
    model.with_springs(&[model.spring_chain("tail")?])
}

#[test]
fn version_1_opens_and_plays_on_as_the_calls_that_made_it_do() -> Result<()> {
    let [mut made, mut opened] = [0.0, 9.0].map(|clock| Game::new(&sample_rig().unwrap(), 0, clock));
    let instance = made.get().set_event_reporting(true).set_root_motion("hips", RootMotion::Translation)?;
    instance
        .play("walk")?
        .seek(0.3)
        .cross_fade("run", 1.0)?
        .set_time_scale(0.9)
        .play_once("wave", OneShot::new(1.5, 0.5, 0.2))?;
    instance.animation_layer(1).set_branch_mask("arm", 0.5)?.set_additive(true).play("wave")?;
    instance
        .set_morph_weight("smile", 0.25)?
        .set_joint_offset("spine", Transform::from_translation(Vec3::X * 0.1))?;
    instance
        .set_two_bone_ik(["spine", "arm", "hand"], TwoBoneIk::default(), vec3(0.5, 1.5, 0.2), Vec3::Z, 0.7)?
        .set_wind(Vec3::X)?;
    for _ in 0..12 {
        made.scene.advance(FRAME);
        made.get().pose();
    }
    opened.get().set_playback(&Playback::from_bytes(include_bytes!("support/version_1.playback"))?)?;

    let mut event_count = 0;
    for _ in 0..60 {
        assert_near(
            joint_position(&mut opened.scene, opened.id, "tip"),
            joint_position(&mut made.scene, made.id, "tip"),
            1e-3,
        );
        assert_near(opened.get().root_motion().translation, made.get().root_motion().translation, 1e-5);
        made.scene.advance(FRAME);
        opened.scene.advance(FRAME);
        assert_eq!(opened.scene.events().len(), made.scene.events().len());
        event_count += opened.scene.events().len();
    }
    assert_eq!((event_count, opened.get().morph_weight("smile")?), (3, 0.25));
    Ok(())
}

//! What costs little on a software driver and much on a real one, counted through the loader.

use crate::support::characters::person;
use crate::support::materials::{changed, four_colors};
use crate::support::watcher::{CALLS, answer};
use crate::support::*;
use fastrand::Rng;
use glow::{COMPLETION_STATUS, HasContext, SYNC_FLUSH_COMMANDS_BIT, TIMEOUT_EXPIRED};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

/// How often the driver was called by these names since the last count.
fn count(names: &[&str]) -> usize {
    CALLS.take().iter().filter(|name| names.contains(name)).count()
}

/// It has a map, outlines and a blended part, so every built-in pass draws it.
fn avatar() -> Model {
    person(1, |part, material| {
        let mut toon = Toon::default();
        toon.outline = Outline::InModel(0.01);
        (material.toon, material.base_color_map) = (Some(toon), Some(four_colors()));
        if part == "head" {
            material.alpha_mode = AlphaMode::Blend;
        }
    })
}

fn shadowed(model: &Model) -> (Scene, InstanceId) {
    let (mut scene, id) = scene_at(model, 0.0);
    scene.instance_mut(id).unwrap().set_transform(Mat4::from_scale(Vec3::splat(2.0)));
    scene.lighting.shadows = Some(small_shadows(3));
    (scene, id)
}

#[test]
fn a_draw_of_many_passes_asks_for_each_setting_once() {
    let (gpu, (mut scene, _)) = (Gpu::new(), shadowed(&avatar()));
    let asked = Rc::new(RefCell::new(Vec::new()));
    let seen = asked.clone();
    let mut renderer =
        gpu.watched_renderer(config(|config| config.depth_prepass = true), move |name, arguments| {
            if matches!(name, "glGetIntegerv" | "glIsEnabled") {
                seen.borrow_mut().push(arguments[0] as u32);
            }
            None
        });
    gpu.draw(&mut renderer, &mut scene, &front());
    asked.take();
    gpu.draw(&mut renderer, &mut scene, &front());

    // These have a value for each texture unit.
    let per_unit = [
        glow::TEXTURE_BINDING_2D,
        glow::TEXTURE_BINDING_2D_ARRAY,
        glow::TEXTURE_BINDING_BUFFER,
        glow::SAMPLER_BINDING,
    ];
    let mut asked = asked.take();
    assert!((20..=110).contains(&asked.len()), "{}", asked.len());
    asked.retain(|name| !per_unit.contains(name));
    asked.sort_unstable();
    let repeated = Vec::from_iter(asked.array_windows().filter(|[a, b]| a == b));
    assert!(repeated.is_empty(), "{repeated:x?}");
}

/// Counts the waits and flushes in the last ten of twenty shown frames, each of four views, on a GPU that is two of them behind.
fn waits_in_split_screen(config: Config) -> usize {
    let (gpu, (mut scene, _)) = (Gpu::desktop(), scene_at(&slider(), 0.0));
    let (shown, waits) = (Rc::new(Cell::new(0)), Rc::new(Cell::new(0)));
    let (now, counted, mut made_in) = (shown.clone(), waits.clone(), VecDeque::new());
    let mut renderer = gpu.watched_renderer(config, move |name, arguments| {
        match (name, arguments) {
            ("glFenceSync", _) => made_in.push_back(now.get()),
            ("glClientWaitSync", &[_, flags, timeout]) => {
                let is_pending = made_in.front().is_some_and(|made| made + 2 > now.get());
                let blocks = (is_pending && timeout > 0) || flags == SYNC_FLUSH_COMMANDS_BIT as usize;
                counted.set(counted.get() + usize::from(blocks && now.get() >= 10));
                if is_pending && timeout == 0 {
                    return Some(TIMEOUT_EXPIRED as usize);
                }
                made_in.pop_front();
            }
            _ => {}
        }
        None
    });
    for frame in 0..20 {
        shown.set(frame);
        for _ in 0..4 {
            scene.advance(0.01);
            // Reading the picture lets the real GPU catch up, so only the pretence lags.
            gpu.draw(&mut renderer, &mut scene, &front());
        }
    }
    waits.get()
}

#[test]
fn the_ring_grows_instead_of_waiting_or_flushing_up_to_its_size() {
    assert_eq!(waits_in_split_screen(Config::default()), 0);
    assert!(waits_in_split_screen(config(|config| config.ring_size = 3)) >= 10);
}

#[test]
fn exposure_and_lamps_link_nothing() {
    let (gpu, (mut scene, _)) = (Gpu::new(), shadowed(&avatar()));
    let mut renderer = gpu.watched_renderer(Config::default(), |_, _| None);
    let mut before = gpu.draw(&mut renderer, &mut scene, &front());
    assert!(count(&["glLinkProgram"]) > 0);
    let changes: [fn(&mut Lighting); 2] = [
        |lighting| lighting.exposure = 0.3,
        |lighting| {
            lighting.spots.push(SpotLight::new(vec3(0.0, 1.0, 2.0), Vec3::NEG_Z, Vec3::ONE * 9.0, 0.8));
        },
    ];
    for change in changes {
        change(&mut scene.lighting);
        let after = gpu.draw(&mut renderer, &mut scene, &front());
        assert!(after.0 != before.0 && count(&["glLinkProgram"]) == 0);
        before = after;
    }
}

#[test]
fn after_one_warm_up_nothing_is_linked_or_uploaded_at_any_distance_flash_or_fade() -> Result<()> {
    let (gpu, model) = (Gpu::new(), avatar());
    for config in every_path().into_iter().chain([config(|config| config.depth_prepass = true)]) {
        let mut renderer = gpu.watched_renderer(config.clone(), |_, _| None);
        let (mut scene, id) = shadowed(&model);
        assert!(renderer.warm_up(&model, &scene.lighting, WarmUp::default())?);
        let bytes = renderer.model_bytes();
        CALLS.take();

        let changes: [fn(&mut Instance) -> &mut Instance; 4] = [
            |instance| instance,
            |instance| instance.set_flash(Vec3::ONE),
            |instance| instance.set_opacity(0.5),
            |instance| instance.set_skin_once(true),
        ];
        for (step, change) in changes.into_iter().enumerate() {
            change(scene.instance_mut(id)?);
            for height in [4_000, 800, 256, 64, 16, 4] {
                let mut view = front();
                view.lod = Some(Lod::new(&view, height, 1.0));
                scene.advance(0.01);
                gpu.draw(&mut renderer, &mut scene, &view);
                let made = (count(&["glLinkProgram"]), renderer.model_bytes());
                assert_eq!(made, (0, bytes), "change {step} at {height} pixels under {config:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn under_a_budget_warming_up_does_a_piece_a_call_and_waits_for_no_program() -> Result<()> {
    let (gpu, model, is_held_up) = (Gpu::new(), avatar(), Rc::new(Cell::new(true)));
    let holds_up = is_held_up.clone();
    let mut renderer = gpu.watched_renderer(Config::default(), move |name, arguments| {
        let is_poll = name == "glGetProgramiv" && arguments[1] == COMPLETION_STATUS as usize;
        if is_poll { answer(arguments, i32::from(!holds_up.get())) } else { None }
    });
    let ((mut scene, _), mut options) = (shadowed(&model), WarmUp::default());
    options.budget = Some(Duration::ZERO);

    // The watcher says that no program is ready, until all have been begun and polled for a while.
    let (mut calls, mut idle_calls, mut links) = (0, 0, 0);
    while !renderer.warm_up(&model, &scene.lighting, options)? {
        let new_links = count(&["glLinkProgram"]);
        assert!(new_links <= 1);
        (calls, links) = (calls + 1, links + new_links);
        idle_calls += usize::from(links > 0 && new_links == 0);
        is_held_up.set(idle_calls < 200);
    }
    let polls = ["GL_KHR_parallel_shader_compile", "GL_ARB_parallel_shader_compile"];
    let can_poll = polls.iter().any(|&name| gpu.gl.supported_extensions().contains(name));
    assert!(links > 5 && calls > 2 * links && is_held_up.get() != can_poll, "{calls} calls, {links} links");

    let picture = gpu.draw(&mut renderer, &mut scene, &front());
    assert_eq!(count(&["glLinkProgram"]), 0);
    picture.assert_like(&gpu.picture(Config::default(), &mut scene));
    Ok(())
}

#[test]
fn no_program_has_a_flat_output() -> Result<()> {
    let (gpu, model, sources) = (Gpu::new(), avatar(), Rc::new(RefCell::new(Vec::new())));
    let seen = sources.clone();
    let mut renderer = gpu.watched_renderer(Config::default(), move |name, arguments| {
        if let ("glShaderSource", &[_, 1, texts, lengths]) = (name, arguments) {
            // SAFETY: the two arrays of a call with one text.
            let text = unsafe {
                std::slice::from_raw_parts(*(texts as *const *const u8), *(lengths as *const i32) as usize)
            };
            seen.borrow_mut().push(String::from_utf8_lossy(text).into_owned());
        }
        None
    });
    renderer.warm_up(&model, &shadowed(&model).0.lighting, WarmUp::default())?;
    let sources = sources.take();
    let mut code =
        sources.iter().flat_map(|text| text.lines()).filter(|line| !line.trim_start().starts_with("//"));
    assert!(sources.len() > 10);
    assert_eq!(code.find(|line| line.split(' ').any(|word| word == "flat")), None);
    Ok(())
}

/// Four panes of different colours, one behind the other.
fn panes() -> Model {
    still([RED, GREEN, BLUE, WHITE].into_iter().zip(0..).map(|(color, place)| {
        let glass = changed(unlit(color), |material| {
            (material.alpha_mode, material.base_color.w) = (AlphaMode::Blend, 0.5);
        });
        (glass, quad(Vec3::Z * place as f32 * 1e-3, 0.12))
    }))
}

#[test]
fn blended_characters_share_draws_and_keep_their_order_where_they_overlap() {
    let (gpu, model, mut rng) = (Gpu::new(), panes(), Rng::with_seed(3));
    let mut renderer = gpu.watched_renderer(Config::default(), |_, _| None);
    let places = Vec::from_iter(
        (0..200).map(|index| at(rng.f32() * 7.0 - 3.5, rng.f32() * 7.0 - 3.5, index as f32 * 0.02)),
    );
    let scene_with = |places: &[Mat4]| {
        let mut scene = Scene::new();
        for &place in places.iter().rev() {
            scene.spawn(&model, place);
        }
        scene
    };
    let together = gpu.draw(&mut renderer, &mut scene_with(&places), &front());
    let draws = count(&["glDrawElementsInstanced"]);
    assert!((5..=100).contains(&draws), "{draws}");

    let from_back_to_front = gpu.capture(|| {
        for place in places.chunks(1) {
            renderer.draw(&mut scene_with(place), &front()).unwrap();
        }
    });
    assert!(together.0 == from_back_to_front.0 && together.covered() > 300);
}

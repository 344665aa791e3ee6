//! The keyboard, and the script that plays until a key is pressed.

use rigl::glam::{Vec2, vec2};
use std::collections::HashSet;
use winit::event::KeyEvent;
use winit::keyboard::{KeyCode, PhysicalKey};

#[derive(Clone, Copy)]
pub enum Action {
    Dodge,
    Attack,
    Aim,
    ChangeClothes,
    Fall,
    Hide,
}

/// What the player asks for in one frame.
pub struct Input {
    /// +x is the hero's left and +y ahead. Its length is 1 or 0.
    pub direction: Vec2,
    pub runs: bool,
    /// From -1 for right to 1 for left.
    pub turn: f32,
    pub actions: Vec<Action>,
    pub rewinds: bool,
}

/// The script starts again after this many seconds.
const SCRIPT_SECONDS: f32 = 18.0;

/// From each time on, the direction that the script asks for, and whether it runs.
const SCRIPTED_MOVEMENTS: [(f32, Vec2, bool); 5] = [
    (0.0, Vec2::Y, false),
    (7.0, Vec2::Y, true),
    (9.5, Vec2::X, false),
    (11.0, Vec2::NEG_X, false),
    (12.5, Vec2::ZERO, false),
];

const SCRIPTED_ACTIONS: [(f32, Action); 7] = [
    (2.8, Action::Attack),
    (7.8, Action::Dodge),
    (9.5, Action::Aim),
    (10.5, Action::ChangeClothes),
    (12.7, Action::Aim),
    (14.0, Action::Fall),
    (17.0, Action::ChangeClothes),
];

#[derive(Default)]
pub struct Controls {
    held_keys: HashSet<KeyCode>,
    /// Those since the last frame.
    actions: Vec<Action>,
    has_player: bool,
    script_time: f32,
}

impl Controls {
    pub fn key_event(&mut self, key: &KeyEvent) {
        let PhysicalKey::Code(code) = key.physical_key else { return };
        self.has_player = true;
        if !key.state.is_pressed() {
            self.held_keys.remove(&code);
            return;
        }

        let is_new_press = self.held_keys.insert(code);
        if is_new_press && let Some(action) = action_of(code) {
            self.actions.push(action);
        }
    }

    pub fn advance(&mut self, seconds: f32) -> Input {
        if self.has_player { self.read_keys() } else { self.play_script(seconds) }
    }

    fn read_keys(&mut self) -> Input {
        let held = |code| f32::from(self.held_keys.contains(&code));
        let direction =
            vec2(held(KeyCode::KeyA) - held(KeyCode::KeyD), held(KeyCode::KeyW) - held(KeyCode::KeyS));
        Input {
            direction: direction.normalize_or_zero(),
            runs: self.held_keys.contains(&KeyCode::ShiftLeft),
            turn: held(KeyCode::KeyQ) - held(KeyCode::KeyE),
            actions: std::mem::take(&mut self.actions),
            rewinds: self.held_keys.contains(&KeyCode::Backspace),
        }
    }

    fn play_script(&mut self, seconds: f32) -> Input {
        let step = self.script_time..self.script_time + seconds;
        self.script_time = step.end % SCRIPT_SECONDS;

        let latest = SCRIPTED_MOVEMENTS.iter().rfind(|(start, ..)| *start <= step.start);
        let due = SCRIPTED_ACTIONS.iter().filter(|(time, _)| step.contains(time));
        Input {
            direction: latest.map_or(Vec2::ZERO, |&(_, direction, _)| direction),
            runs: latest.is_some_and(|&(.., runs)| runs),
            turn: 0.0,
            actions: due.map(|&(_, action)| action).collect(),
            rewinds: false,
        }
    }
}

fn action_of(code: KeyCode) -> Option<Action> {
    match code {
        KeyCode::Space => Some(Action::Dodge),
        KeyCode::KeyF => Some(Action::Attack),
        KeyCode::KeyG => Some(Action::Aim),
        KeyCode::KeyC => Some(Action::ChangeClothes),
        KeyCode::KeyR => Some(Action::Fall),
        KeyCode::KeyH => Some(Action::Hide),
        _ => None,
    }
}

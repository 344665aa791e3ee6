//! The keyboard, and the script that plays until a key is pressed.

use rigl::glam::{Vec2, vec2};
use std::collections::HashSet;
use winit::event::KeyEvent;
use winit::keyboard::{KeyCode, PhysicalKey};

#[derive(Clone, Copy)]
pub enum Action {
    Jump,
    Attack,
    ChangeClothes,
    Fall,
    Hide,
}

/// What the player asks for in one frame.
pub struct Input {
    /// +x is the hero's left and +y ahead. A walk has a length of 1, and a run of 2.
    pub movement: Vec2,
    /// From -1 for right to 1 for left.
    pub turn: f32,
    pub actions: Vec<Action>,
}

/// The script starts again after this many seconds.
const SCRIPT_SECONDS: f32 = 12.0;

/// From each time on, the movement that the script asks for.
const SCRIPTED_MOVEMENTS: [(f32, Vec2); 4] =
    [(0.0, Vec2::Y), (2.3, vec2(0.0, 2.0)), (4.5, Vec2::X), (6.0, Vec2::ZERO)];

const SCRIPTED_ACTIONS: [(f32, Action); 5] = [
    (1.0, Action::Attack),
    (3.0, Action::Jump),
    (5.2, Action::ChangeClothes),
    (7.5, Action::Fall),
    (11.0, Action::ChangeClothes),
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
            movement: direction.normalize_or_zero() * (1.0 + held(KeyCode::ShiftLeft)),
            turn: held(KeyCode::KeyQ) - held(KeyCode::KeyE),
            actions: std::mem::take(&mut self.actions),
        }
    }

    fn play_script(&mut self, seconds: f32) -> Input {
        let step = self.script_time..self.script_time + seconds;
        self.script_time = step.end % SCRIPT_SECONDS;

        let latest = SCRIPTED_MOVEMENTS.iter().rfind(|(start, _)| *start <= step.start);
        let due = SCRIPTED_ACTIONS.iter().filter(|(time, _)| step.contains(time));
        Input {
            movement: latest.map_or(Vec2::ZERO, |&(_, movement)| movement),
            turn: 0.0,
            actions: due.map(|&(_, action)| action).collect(),
        }
    }
}

fn action_of(code: KeyCode) -> Option<Action> {
    match code {
        KeyCode::Space => Some(Action::Jump),
        KeyCode::KeyF => Some(Action::Attack),
        KeyCode::KeyC => Some(Action::ChangeClothes),
        KeyCode::KeyR => Some(Action::Fall),
        KeyCode::KeyH => Some(Action::Hide),
        _ => None,
    }
}

//! The keyboard, and the autopilot that takes over from it.

use winit::event::KeyEvent;
use winit::keyboard::{KeyCode, PhysicalKey};

/// After this many seconds without a key, the car drives itself.
const AUTOPILOT_DELAY: f32 = 3.0;

/// What the driver asks of the car.
#[derive(Clone, Copy)]
pub struct Input {
    /// From -1 for reverse to 1 for forward.
    pub throttle: f32,
    /// From -1 for right to 1 for left.
    pub turn: f32,
}

pub struct Controls {
    forward: bool,
    back: bool,
    left: bool,
    right: bool,
    seconds_without_key: f32,
}

impl Controls {
    /// Starts with the autopilot driving.
    pub fn new() -> Self {
        Self { forward: false, back: false, left: false, right: false, seconds_without_key: AUTOPILOT_DELAY }
    }

    pub fn key_event(&mut self, key: &KeyEvent) {
        let PhysicalKey::Code(code) = key.physical_key else { return };

        let is_held = key.state.is_pressed();
        match code {
            KeyCode::ArrowUp | KeyCode::KeyW => self.forward = is_held,
            KeyCode::ArrowDown | KeyCode::KeyS => self.back = is_held,
            KeyCode::ArrowLeft | KeyCode::KeyA => self.left = is_held,
            KeyCode::ArrowRight | KeyCode::KeyD => self.right = is_held,
            _ => {}
        }
    }

    pub fn advance(&mut self, seconds: f32) {
        if self.forward || self.back || self.left || self.right {
            self.seconds_without_key = 0.0;
        } else {
            self.seconds_without_key += seconds;
        }
    }

    pub fn input(&self) -> Input {
        if self.seconds_without_key < AUTOPILOT_DELAY {
            Input { throttle: axis(self.forward, self.back), turn: axis(self.left, self.right) }
        } else {
            Input { throttle: 0.6, turn: (0.4 * self.seconds_without_key).sin() }
        }
    }
}

/// The value of two opposite keys.
fn axis(positive: bool, negative: bool) -> f32 {
    match (positive, negative) {
        (true, false) => 1.0,
        (false, true) => -1.0,
        _ => 0.0,
    }
}

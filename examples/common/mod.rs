//! What the examples share: flags, a window or a screenshot, a camera and a character.

#![allow(dead_code, reason = "each example uses a part of this module")]

pub mod camera;
pub mod canvas;
pub mod character;
pub mod example;
pub mod flags;
pub mod measure;
pub mod model_flags;
pub mod output;
pub mod runner;
pub mod shapes;
mod window;

//! VRM 0.x and 1.0, and VRM animations. Each file reads one feature in both versions, and damage costs only that feature.

mod avatar;
mod expressions;
mod gaze;
mod springs;
mod toon;
mod unity;

//! The C calls on scenes, and on many instances at once.

mod attach;
mod clock;
mod crowd;
mod environment;
mod lighting;
mod pick;

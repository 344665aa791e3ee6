//! The catch-up stage: brings the visible instances up to the scene's clock, and queues those that need a pose.

pub(super) mod queue;
mod stage;

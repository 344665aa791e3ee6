//! The cheaper forms of a model, which are made when a view first needs them.

mod access;
pub(super) mod details;
pub(super) mod fidelity;
mod levels;
pub(super) mod proxy;
pub(super) mod reductions;
pub(super) mod rung;

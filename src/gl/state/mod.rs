pub(super) mod guard;
pub(super) mod setting;

pub(super) mod link;
pub(super) mod reflection;

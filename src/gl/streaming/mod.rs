pub(super) mod ring;
pub(super) mod stream;

//! MPEG-4 face files, as the Xface toolkit stores them.

mod fap;
mod fdp;
mod head;

pub(super) use head::read_head;

//! MPEG-4 face files, as the Xface toolkit stores them.

mod fap;
mod fdp;

pub(super) use fdp::read_head;

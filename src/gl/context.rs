//! The handle on the host's context. The other files of `gl` add its methods.

use super::capabilities::Capabilities;
use super::platform::{Connection, Platform, functions::Functions};
use super::state::journal::Journal;
use std::cell::RefCell;
use std::marker::PhantomData;

pub(crate) struct Gl {
    pub capabilities: Capabilities,
    pub platform: Platform,
    pub(super) raw: glow::Context,
    pub(super) functions: Functions,
    pub(super) journal: RefCell<Journal>,
    /// A context belongs to one thread.
    not_send: PhantomData<*const ()>,
}

impl Gl {
    /// Whoever made the connection has vouched that its context is current whenever the result is used.
    pub fn new(connection: Connection) -> Self {
        let Connection { capabilities, platform, raw, functions } = connection;
        Self { capabilities, platform, raw, functions, journal: RefCell::default(), not_send: PhantomData }
    }
}

//! Gives equal sources one address, by which renderers tell whether they can share a program.

use super::source::{Contents, ShaderSource};
use foldhash::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

static SHARED: LazyLock<Mutex<HashMap<Contents, Weak<ShaderSource>>>> = LazyLock::new(Mutex::default);

impl ShaderSource {
    /// The one live copy of this source.
    pub(crate) fn into_shared(self) -> Arc<Self> {
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = shared.get(&self.contents()).and_then(Weak::upgrade) {
            return known;
        }

        // Looking for dropped sources only when the table would grow keeps the time linear.
        if shared.len() == shared.capacity() {
            shared.retain(|_, source| source.strong_count() > 0);
            let live_count = shared.len();
            shared.reserve(live_count);
        }
        let source = Arc::new(self);
        shared.insert(source.contents(), Arc::downgrade(&source));
        source
    }
}

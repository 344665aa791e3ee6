//! The objects behind C handles. The table's lock is the last that a call takes, and is held only for a lookup.

use crate::error::{Error, ErrorKind, Result};
use slotmap::{DefaultKey, Key, KeyData, SlotMap};
use std::any::Any;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

/// Any of rigl's objects. 0 is never a valid handle. Free each with `rigl_destroy`.
pub type RiglHandle = u64;

pub(crate) const NO_HANDLE: RiglHandle = 0;

/// What a handle can stand for.
pub(crate) trait Object: Any + Send + Sync {
    /// Its kind in messages, with an article.
    const NOUN: &'static str;
}

type AnyObject = Arc<dyn Any + Send + Sync>;

/// All kinds share one table, so that a handle of the wrong kind is caught too.
static OBJECTS: LazyLock<Mutex<SlotMap<DefaultKey, AnyObject>>> = LazyLock::new(Mutex::default);

pub(crate) fn register(object: impl Object) -> RiglHandle {
    let key = lock(&OBJECTS).insert(Arc::new(object));
    key.data().as_ffi()
}

/// Two integers decode to each key, and only one of them was ever handed out.
fn key_of(handle: RiglHandle) -> DefaultKey {
    let key = KeyData::from_ffi(handle);
    if key.as_ffi() == handle { key.into() } else { DefaultKey::null() }
}

pub(crate) fn unregister(handle: RiglHandle) {
    let removed = lock(&OBJECTS).remove(key_of(handle));
    // Freeing a model takes a while, so it happens after the lock is released.
    drop(removed);
}

pub(crate) fn find_any(handle: RiglHandle) -> Option<AnyObject> {
    lock(&OBJECTS).get(key_of(handle)).cloned()
}

pub(crate) fn find<T: Object>(handle: RiglHandle) -> Result<Arc<T>> {
    find_any(handle).and_then(|object| object.downcast().ok()).ok_or_else(|| stale_handle(T::NOUN))
}

/// Finds an object that the host may leave out with a handle of 0.
pub(crate) fn find_optional<T: Object>(handle: RiglHandle) -> Result<Option<Arc<T>>> {
    if handle == NO_HANDLE { Ok(None) } else { find(handle).map(Some) }
}

/// The error for a handle that does not stand for the `expected` kind of object.
pub(crate) fn stale_handle(expected: &str) -> Error {
    Error::new(ErrorKind::StaleHandle, format_args!("the handle is null, destroyed, or not {expected}"))
}

/// Ignores poisoning, so that one call's panic does not make all later calls fail.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

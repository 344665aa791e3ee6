//! Long work that can be done bit by bit. It is written as an `async` function that pauses now and then, and waits for nothing.

use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

/// Lets whoever runs the work stop here for a while.
pub(crate) async fn pause() {
    let mut has_paused = false;
    std::future::poll_fn(|_| {
        if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

/// Works up to the next pause.
pub(crate) fn resume<T>(work: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Poll<T> {
    work.poll(&mut Context::from_waker(Waker::noop()))
}

pub(crate) fn without_pauses<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(result) = resume(work.as_mut()) {
            return result;
        }
    }
}

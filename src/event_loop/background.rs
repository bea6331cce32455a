//! A call that can only block, made on a short-lived thread that wakes the loop when it is done.

use std::io;
use std::sync::{Arc, mpsc};

use mio::Waker;

pub struct BackgroundTask<T>(mpsc::Receiver<T>);

impl<T: Send + 'static> BackgroundTask<T> {
    pub fn start(
        waker: &Arc<Waker>,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> io::Result<Self> {
        let ((sender, receiver), waker) = (mpsc::channel(), Arc::clone(waker));
        std::thread::Builder::new().spawn(move || {
            // Either fails only if the player has given up meanwhile.
            let _ = sender.send(work());
            let _ = waker.wake();
        })?;
        Ok(Self(receiver))
    }

    pub fn poll(&self) -> Option<T> {
        self.0.try_recv().ok()
    }
}

//! Runs a call that blocks on another thread, and wakes the loop when it is done.

use std::io;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use mio::Waker;

/// Runs one job at a time. Its thread ends with the job, so an idle program has only one thread.
pub struct Worker<T> {
    waker: Arc<Waker>,
    result: Option<mpsc::Receiver<T>>,
}

impl<T: Send + 'static> Worker<T> {
    pub fn new(waker: &Arc<Waker>) -> Self {
        Self { waker: Arc::clone(waker), result: None }
    }

    /// The result of a job that is still running is discarded.
    pub fn run(&mut self, job: impl FnOnce() -> T + Send + 'static) -> io::Result<()> {
        let ((sender, receiver), waker) = (mpsc::channel(), Arc::clone(&self.waker));
        self.result = Some(receiver);
        let finish = move || sender.send(job()).is_ok() && waker.wake().is_ok();
        std::thread::Builder::new().spawn(finish).map(drop)
    }

    /// Whether a job's result is still to be taken.
    pub fn is_busy(&self) -> bool {
        self.result.is_some()
    }

    pub fn poll(&mut self) -> Option<T> {
        self.result.as_ref()?.try_recv().ok().inspect(|_| self.result = None)
    }

    /// Blocks until the job's result or the deadline. Use it only at shutdown.
    pub fn wait(&mut self, deadline: Instant) -> Option<T> {
        let result = self.result.as_ref()?.recv_timeout(deadline - Instant::now());
        result.ok().inspect(|_| self.result = None)
    }
}
